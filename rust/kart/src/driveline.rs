//! The lap, its shortcuts and the start grid.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use trackside_scene::{Curve, CurveKind, Marker, Polyline, Result};

use crate::axes;
use crate::files::Files;
use crate::format::driveline::{self, Graph, Quad};
use crate::format::scene::Grid;
use crate::format::track::About;

pub const DRIVELINE: &str = "Driveline";
pub const START_GRID: &str = "Start Grid";
/// How many places are marked on a grid, which in the game goes on for as many karts as there are.
const KARTS: usize = 10;
/// From the start line to the first place, less the gap between places.
const FIRST_GAP: f64 = 0.75;

/// Quads in the scene's axes.
pub struct Driveline {
    quads: Vec<Quad>,
    graph: Graph,
}

impl Driveline {
    /// None for a track without one, such as an arena.
    pub fn read(files: &Files, about: &About) -> Result<Option<Self>> {
        let Some(path) = files.find(&[&files.track], &about.quads) else { return Ok(None) };
        let quads: Vec<Quad> = files.parse(&path, driveline::quads)?.iter().map(|quad| quad.map(axes::point)).collect();
        if quads.len() < 2 {
            return Ok(None);
        }
        let graph = files.find(&[&files.track], &about.graph);
        let graph = graph.map(|path| files.parse(&path, |bytes| Graph::parse(bytes, quads.len()))).transpose()?;
        let driveline = Self { graph: graph.unwrap_or(Graph::one_lap(quads.len())), quads };
        Ok(Some(driveline).filter(|own| own.lap().points.len() > 1))
    }

    pub fn lap(&self) -> Polyline {
        self.through(self.graph.lap.clone(), true)
    }

    /// Through the middle of each quad's near edge.
    fn through(&self, quads: impl IntoIterator<Item = usize>, closed: bool) -> Polyline {
        let mut line = Polyline { closed, ..Polyline::default() };
        for [left, right, ..] in quads.into_iter().map(|quad| self.quads[quad]) {
            if line.points.last() != Some(&left.midpoint(right)) {
                line.points.push(left.midpoint(right));
                line.widths.push(left.distance(right) as f32);
                line.tilts.push((left.z - right.z).atan2((left - right).truncate().length()) as f32);
            }
        }
        line
    }

    /// Each starts and ends on a point of the lap, or of an earlier shortcut.
    fn shortcuts(&self) -> Vec<Polyline> {
        let mut unused = BTreeMap::<usize, Vec<usize>>::new();
        self.graph.links.iter().rev().for_each(|&(from, to)| unused.entry(from).or_default().push(to));
        let (mut is_reached, mut lines) =
            (Vec::from_iter((0..self.quads.len()).map(|own| self.graph.lap.contains(&own))), Vec::new());
        let (from_the_lap, others): (Vec<_>, Vec<_>) = self.graph.links.iter().partition(|(from, _)| is_reached[*from]);
        for &(start, _) in from_the_lap.into_iter().chain(others) {
            let mut quads = vec![start];
            while let Some(next) = unused.get_mut(&quads[quads.len() - 1]).and_then(Vec::pop) {
                quads.push(next);
                if std::mem::replace(&mut is_reached[next], true) {
                    break;
                }
            }
            lines.extend(Some(self.through(quads, false)).filter(|line| line.points.len() > 1));
        }
        lines
    }

    pub fn curves(&self, origin: DVec3) -> Vec<Curve> {
        let shortcuts = self.shortcuts().into_iter().zip(1..);
        let shortcuts = shortcuts.map(|(line, number)| (format!("Shortcut {number}"), CurveKind::Shortcut, line));
        let curve = |(name, kind, mut line): (String, _, Polyline)| {
            line.points.iter_mut().for_each(|point| *point -= origin);
            Curve { id: name.clone(), name, category: DRIVELINE.into(), kind, road: None, polylines: vec![line] }
        };
        [(DRIVELINE.into(), CurveKind::RaceLine, self.lap())].into_iter().chain(shortcuts).map(curve).collect()
    }

    /// The point `distance` metres before the start line, and the direction of travel there.
    fn before_start(&self, mut distance: f64) -> Option<(DVec3, DVec3)> {
        let [.., far_right, far_left] = self.quads[*self.graph.lap.end()];
        let mut ahead = far_left.midpoint(far_right);
        for behind in self.lap().points.into_iter().rev() {
            let (forward, length) = (ahead - behind).normalize_and_length();
            if distance <= length && length > 0.0 {
                return Some((ahead - forward * distance, forward));
            }
            (ahead, distance) = (behind, distance - length);
        }
        None
    }
}

/// The listed places, and behind them those that the lap gives.
pub fn start_grid(grid: &Grid, driveline: Option<&Driveline>, origin: DVec3) -> Vec<Marker> {
    let on_the_lap = |kart: usize| {
        let (middle, forward) = driveline?.before_start(FIRST_GAP + (kart + 1) as f64 * grid.forwards)?;
        let (row, column) = (kart / grid.karts_per_row, kart % grid.karts_per_row);
        let across = column as f64 - grid.karts_per_row as f64 / 2.0 + 0.25 + if row % 2 == 0 { 0.5 } else { 0.0 };
        let right = forward.cross(DVec3::Z).normalize_or_zero();
        Some((middle + right * across * grid.sidewards + DVec3::Z * grid.upwards, forward.x.atan2(forward.y)))
    };
    let listed = grid.listed.iter().map(|&(position, heading)| (axes::point(position), heading.to_radians()));
    let marker = |((position, clockwise), number): ((DVec3, f64), usize)| Marker {
        id: format!("start {number}"),
        name: format!("Start {number:02}"),
        category: START_GRID.into(),
        position: position - origin,
        rotation: DQuat::from_rotation_z(-clockwise),
        width: None,
    };
    listed.chain((grid.listed.len()..KARTS).map_while(on_the_lap)).zip(1..).map(marker).collect()
}
