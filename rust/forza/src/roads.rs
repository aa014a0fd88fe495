//! The road network and the train line, as curves.

use std::path::PathBuf;

use glam::{DVec3, Vec3};
use trackside_scene::{Curve, CurveKind, Error, Key, Polyline, Report, Result, RoadFacts, smooth_handles};

use crate::axes;
use crate::format::nav::{Graph, Road};
use crate::format::{Parsed, envelope};
use crate::install::{self, Install};

pub const CATEGORY: &str = "Roads";
const TRAIN_FILE: &str = "Ambient_RuralTrain_RuralLine.owcp";
const UNREADABLE: &str = "Files of roads that cannot be read";
/// A longer step, in metres, only leads the game's drivers from one place to another, and is no road.
const LONGEST_STEP: f32 = 60.0;
/// Stands in for a width that is no sensible number.
const USUAL_WIDTH: f32 = 10.0;

fn relative_folder(install: &Install) -> String {
    format!("OpenWorld/{}/Freeroam", crate::world::title_case(&install.track_name()).replace(' ', "_"))
}

fn folder(install: &Install) -> Option<PathBuf> {
    install::find(install.media.as_deref()?, &relative_folder(install))
}

pub fn graph_file(install: &Install) -> Option<PathBuf> {
    install::find(&folder(install)?, &format!("{}_00.nav", install.track_name()))
}

pub fn train_file(install: &Install) -> Option<PathBuf> {
    install::find(&folder(install)?, TRAIN_FILE)
}

/// The runs of a road's nodes between the steps that are no road. A loop ends with its first node.
pub fn pieces(graph: &Graph, road: &Road) -> Vec<Vec<usize>> {
    let position = |node: &usize| Vec3::from(graph.nodes[*node].position);
    let mut nodes = road.nodes.clone();
    nodes.dedup_by_key(|node| position(node));
    let runs = nodes.chunk_by(|a, b| position(a).distance(position(b)) <= LONGEST_STEP);
    runs.filter(|run| run.len() > 1).map(Vec::from).collect()
}

/// The roll at each point of a line whose surface has these normals.
pub fn tilts(line: &Polyline, normals: impl Iterator<Item = DVec3>) -> Vec<f32> {
    let tilt = |([before, after], normal): ([DVec3; 2], DVec3)| {
        let along = (after - before).normalize_or_zero();
        let left = DVec3::Z.cross(along).normalize_or_zero();
        let rise = normal.dot(along.cross(left));
        if rise > 0.0 && normal.is_finite() { (-normal.dot(left)).atan2(rise) as f32 } else { 0.0 }
    };
    smooth_handles(&line.points, line.closed).into_iter().zip(normals).map(tilt).collect()
}

/// Its id goes by its shape, since a patch can number the roads anew.
fn way(name: String, kind: CurveKind, road: Option<RoadFacts>, line: Polyline) -> Curve {
    let shape = Key::of_bytes(bytemuck::cast_slice(&line.points));
    Curve { id: format!("way {shape}"), name, category: CATEGORY.into(), kind, road, polylines: vec![line] }
}

/// Each piece of each road that has a step for which `is_wanted` is true.
pub fn of_graph(graph: &Graph, is_wanted: impl Fn([DVec3; 2]) -> bool) -> Vec<Curve> {
    let mut curves = Vec::new();
    for (number, road) in graph.roads.iter().enumerate() {
        for mut piece in pieces(graph, road) {
            let closed = piece.len() > 3 && piece[0] == piece[piece.len() - 1];
            piece.truncate(piece.len() - usize::from(closed));
            let nodes = || piece.iter().map(|&node| &graph.nodes[node]);
            let points = nodes().map(|node| axes::point(node.position)).collect();
            let mut line = Polyline { points, closed, ..Polyline::default() };
            if !(0..line.steps()).any(|step| is_wanted(line.step(step))) {
                continue;
            }
            let sensible = |width: f32| if width > 0.0 && width < 1000.0 { width } else { USUAL_WIDTH };
            line.widths = nodes().map(|node| sensible(node.width.0)).collect();
            line.tilts = tilts(&line, nodes().map(|node| axes::point(node.normal)));
            let name = if road.class.is_empty() {
                format!("Road {number}")
            } else {
                format!("Road {number} ({})", road.class)
            };
            let facts = RoadFacts { road_type: road.class.clone(), is_one_way: road.is_one_way };
            curves.push(way(name, CurveKind::Road, Some(facts), line));
        }
    }
    curves
}

fn read<T>(path: PathBuf, parse: fn(&[u8]) -> Parsed<T>) -> Result<T> {
    parse(&install::read(&path)?).map_err(|cause| Error::at(&path, cause))
}

/// The roads as [`of_graph`] gives them, and the train line, whole and in absolute metres.
///
/// A file that cannot be read costs a warning. So does a missing one, unless the track is no open world.
pub fn ways(install: &Install, is_wanted: impl Fn([DVec3; 2]) -> bool, report: &mut Report) -> Vec<Curve> {
    let Some(folder) = folder(install) else {
        match install.media.as_deref().filter(|_| install.is_open_world()) {
            Some(media) => report.warn(UNREADABLE, install::missing(&media.join(relative_folder(install)))),
            None => report.note("Tracks without a road network", crate::world::title_case(&install.track_name())),
        }
        return Vec::new();
    };
    let graph = install::require(&folder, &format!("{}_00.nav", install.track_name()));
    let roads = graph.and_then(|path| read(path, Graph::parse)).map(|graph| of_graph(&graph, is_wanted));
    let train = install::require(&folder, TRAIN_FILE).and_then(|path| read(path, envelope::train_line)).map(|points| {
        let line = Polyline { points: points.into_iter().map(axes::point).collect(), ..Polyline::default() };
        vec![way("Train Line".into(), CurveKind::TrainLine, None, line)]
    });
    let readable = |curves: Result<_>| curves.map_err(|error| report.warn(UNREADABLE, error)).ok();
    [roads, train].into_iter().filter_map(readable).flatten().collect()
}
