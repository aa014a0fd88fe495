//! One drive of a race, from its start line, and the marks along it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::{DQuat, DVec3, Vec3, Vec3Swizzles};
use rstar::RTree;
use rstar::primitives::GeomWithData;
use trackside_scene::{Curve, CurveKind, Error, Fixtures, Line, Marker, Polyline, Report, Result, disk};

use crate::format::marks::Marks;
use crate::format::owt::{Node, RaceLine};
use crate::install::{self, Install};
use crate::{axes, roads};

pub const MARKS: &str = "Race Marks";
/// A start and a finish that are nearer than this, in metres, are one line.
const SAME_LINE: f32 = 1.0;

/// The race line of each route.
pub fn files(install: &Install) -> BTreeMap<u32, PathBuf> {
    let relative = format!("OpenWorld/{}/AITracks", install.track_name());
    let folder = install.media.as_deref().and_then(|media| install::find(media, &relative));
    let id = |path: &Path| {
        disk::file_name(path).to_ascii_lowercase().strip_prefix("route")?.strip_suffix(".owt")?.parse().ok()
    };
    folder.iter().flat_map(|folder| install::children(folder)).filter_map(|path| Some((id(&path)?, path))).collect()
}

/// The marks that lie beside a race line's file.
pub fn marks_beside(line: &Path) -> Result<Marks> {
    let path = install::require(line.parent().unwrap_or(line), &disk::file_name(&line.with_extension("nav")))?;
    Marks::parse(&install::read(&path)?).map_err(|cause| Error::at(&path, cause))
}

pub struct Drive {
    /// From the start line to the finish, or round to the node before the start.
    pub nodes: Vec<Node>,
    pub closed: bool,
    /// With the lead-in, on which the grid stands, and the run-out.
    whole: Vec<[f32; 3]>,
    pub marks: Option<Marks>,
}

impl Drive {
    /// Damaged or missing marks cost a warning, and the line then runs to its last node.
    pub fn read(path: &Path, report: &mut Report) -> Result<Self> {
        let line = RaceLine::parse(&install::read(path)?).map_err(|cause| Error::at(path, cause))?;
        let marks = marks_beside(path).map_err(|error| report.warn("Race marks that cannot be read", error));
        Ok(Self::new(line, marks.ok()))
    }

    pub fn new(RaceLine { mut nodes, start, is_loop, .. }: RaceLine, marks: Option<Marks>) -> Self {
        let closed =
            marks.as_ref().map_or(is_loop, |own| Vec3::from(own.start).distance(own.finish.into()) < SAME_LINE);
        let whole = nodes.iter().map(|node| node.position).collect();
        if closed {
            nodes.rotate_left(start);
            nodes.dedup_by_key(|node| node.position);
            if nodes.len() > 2 && nodes[0].position == nodes[nodes.len() - 1].position {
                nodes.pop();
            }
        } else {
            nodes.drain(..start.min(nodes.len() - 2));
            if let Some(marks) = &marks {
                let gap = |at: &usize| Vec3::from(nodes[*at].position).distance_squared(marks.finish.into());
                let last = (1..nodes.len()).min_by(|a, b| gap(a).total_cmp(&gap(b)));
                nodes.truncate(last.unwrap_or(1) + 1);
            }
        }
        Self { nodes, closed, whole, marks }
    }

    /// In absolute metres.
    pub fn line(&self, name: String) -> Line {
        Line { name, points: self.nodes.iter().map(|node| axes::point(node.position)).collect(), closed: self.closed }
    }

    /// The middle of the race's corridor.
    pub fn whole_line(&self, name: String) -> Line {
        Line { name, points: self.whole.iter().copied().map(axes::point).collect(), closed: self.closed }
    }

    /// From edge to edge. A node without a width takes its neighbour's, and a line without any has none.
    fn widths(&self) -> Vec<f32> {
        let width =
            |node: &Node| Some(2.0 * Vec3::from(node.to_left_edge).length()).filter(|own| *own > 0.0 && *own < 1e3);
        let Some(mut last) = self.nodes.iter().find_map(width) else { return Vec::new() };
        let filled = |node| {
            last = width(node).unwrap_or(last);
            last
        };
        self.nodes.iter().map(filled).collect()
    }

    /// The line, called `name`, and its marks, relative to `origin`.
    pub fn fixtures(&self, route: u32, name: String, origin: DVec3) -> Fixtures {
        let points = self.nodes.iter().map(|node| axes::point(node.position) - origin).collect();
        let mut line = Polyline { points, widths: self.widths(), closed: self.closed, ..Polyline::default() };
        line.tilts = roads::tilts(&line, self.nodes.iter().map(|node| axes::point(node.normal)));
        let markers = self.marks.as_ref().map(|marks| markers(route, marks, &line, origin)).unwrap_or_default();
        let (id, kind) = (format!("Route {route}"), CurveKind::RaceLine);
        let curves = vec![Curve { id, name, category: String::new(), kind, road: None, polylines: vec![line] }];
        Fixtures { curves, markers, ..Fixtures::default() }
    }
}

fn markers(route: u32, marks: &Marks, line: &Polyline, origin: DVec3) -> Vec<Marker> {
    let marker = |what: String, position: [f32; 3], direction: DVec3, width| Marker {
        id: format!("Route {route} {what}"),
        name: format!("Route {route} {what}"),
        category: MARKS.into(),
        position: axes::point(position) - origin,
        rotation: DQuat::from_rotation_z(-direction.x.atan2(direction.y))
            * DQuat::from_rotation_x(direction.z.atan2(direction.xy().length())),
        width,
    };
    let nodes = line.points.iter().zip(0..).map(|(point, at)| GeomWithData::new(point.to_array(), at));
    let nodes = RTree::bulk_load(nodes.collect());
    let across = |what: String, position: [f32; 3]| {
        let at: usize = nodes.nearest_neighbor((axes::point(position) - origin).to_array()).map_or(0, |node| node.data);
        let before = if line.closed { (at + line.steps() - 1) % line.steps() } else { at.saturating_sub(1) };
        let direction = line.step(at.min(line.steps() - 1))[1] - line.points[before];
        marker(what, position, direction, line.widths.get(at).copied())
    };
    let mut markers = vec![across("Start Line".into(), marks.start)];
    markers.extend((!line.closed).then(|| across("Finish Line".into(), marks.finish)));
    markers.extend(marks.gates.iter().zip(1..).map(|(&gate, number)| across(format!("Gate {number:02}"), gate)));
    markers.extend(marks.grid.iter().map(|(number, own)| {
        marker(format!("Grid {:02}", number + 1), own.position, axes::point(own.direction), None)
    }));
    markers
}
