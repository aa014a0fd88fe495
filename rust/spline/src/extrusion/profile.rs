//! The cross-section of an extrusion, from a mesh or from 2D splines.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3, Vec2, Vec3Swizzles};
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::rings::{Limits, rings};
use crate::curve::Spline;
use crate::mesh::{PolyMesh, area, contains};
use crate::path::{Path, PathOptions};

/// Vertices this close to the plane, or to each other, in metres, are on it or are one.
const SLACK: f64 = 1.0001e-4;
/// The cosine of 30°: where no face says otherwise, sharper points of a profile are hard.
const SMOOTH: f64 = 0.866;
const CURVE_LIMITS: Limits = Limits { chord_error: 5e-4, turn: 0.21, step: f64::MAX };

/// From one point of a chain to the next. Its face shows on the right.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Edge {
    pub material: u32,
    /// The normals at its two ends; zero until known.
    pub normals: [DVec2; 2],
    pub uvs: Option<[Vec2; 2]>,
    /// 1 if it runs as its face is wound, -1 if against it, and 0 if no face says.
    winding: i32,
}

impl Edge {
    fn reversed(self) -> Self {
        let ([a, b], uvs) = (self.normals, self.uvs.map(|[a, b]| [b, a]));
        Self { normals: [b, a], uvs, winding: -self.winding, ..self }
    }
}

/// Points in (y, z), in order.
#[derive(Debug, Clone, Default)]
pub(super) struct Chain {
    pub points: Vec<DVec2>,
    /// As many as there are points if the chain is closed, and otherwise one fewer.
    pub edges: Vec<Edge>,
}

impl Chain {
    pub fn is_closed(&self) -> bool {
        self.points.len() == self.edges.len()
    }

    pub fn step(&self, edge: usize) -> DVec2 {
        self.points[(edge + 1) % self.points.len()] - self.points[edge]
    }

    /// The edge that arrives at a point, if it has one on both sides.
    fn before(&self, point: usize) -> Option<usize> {
        let inner = self.is_closed() || (point > 0 && point < self.edges.len());
        inner.then(|| (point + self.edges.len() - 1) % self.edges.len())
    }

    pub fn is_hard(&self, point: usize) -> bool {
        self.before(point).is_some_and(|edge| self.edges[edge].normals[1].dot(self.edges[point].normals[0]) < 0.9998)
    }

    /// The chain with more points, so that no edge is wider than `step`.
    pub fn divided(self, step: f64) -> Self {
        let mut chain = Self::default();
        for (index, edge) in self.edges.iter().enumerate() {
            let parts = (self.step(index).x.abs() / step).ceil().clamp(1.0, 256.0);
            for shares in (0..parts as u32).map(|part| [part, part + 1].map(|end| f64::from(end) / parts)) {
                let normals = shares.map(|share| edge.normals[0].lerp(edge.normals[1], share).normalize_or_zero());
                let uvs = edge.uvs.map(|[a, b]| shares.map(|share| a.lerp(b, share as f32)));
                chain.points.push(self.points[index] + self.step(index) * shares[0]);
                chain.edges.push(Edge { normals, uvs, ..*edge });
            }
        }
        chain.points.extend(self.points.get(self.edges.len()));
        chain
    }

    fn reverse(&mut self) {
        let kept = usize::from(self.is_closed());
        self.points[kept..].reverse();
        self.edges = self.edges.iter().rev().map(|edge| edge.reversed()).collect();
    }

    fn finish_normals(&mut self) {
        let flat: Vec<DVec2> = (0..self.edges.len()).map(|edge| -self.step(edge).perp().normalize()).collect();
        for (edge, end) in (0..flat.len()).flat_map(|edge| [(edge, 0), (edge, 1)]) {
            let point = (edge + end) % self.points.len();
            let neighbour = self.before(point).map(|before| flat[if end == 0 { before } else { point }]);
            let smooth = neighbour.filter(|other| other.dot(flat[edge]) > SMOOTH).unwrap_or_default() + flat[edge];
            let normal = self.edges[edge].normals[end].normalize_or(smooth.normalize());
            self.edges[edge].normals[end] = if normal.dot(flat[edge]) < 0.0 { -normal } else { normal };
        }
    }
}

/// Splines in the XY plane as loose edges.
pub(super) fn trace_outlines(splines: &[Spline]) -> PolyMesh {
    let mut mesh = PolyMesh::default();
    let options = PathOptions { corner_angle: 0.0, ..PathOptions::default() };
    for path in splines.iter().filter_map(|spline| Path::new(spline, &options).ok()) {
        for leg in Arc::new(path).spans(&[]).iter().flat_map(|span| &span.legs) {
            let first = mesh.positions.len() as u32;
            let distances = rings(leg, &[[0.0; 2]], false, CURVE_LIMITS);
            mesh.positions.extend(distances.iter().map(|&distance| leg.at(distance).position.with_z(0.0)));
            mesh.loose_edges.extend((first + 1..mesh.positions.len() as u32).map(|vertex| [vertex - 1, vertex]));
        }
    }
    mesh.rigid.resize(mesh.positions.len(), false);
    mesh
}

/// Why a mesh gives no profile.
pub(super) enum Fault {
    Empty(String),
    Branching(String),
}

/// The profile of a mesh that runs along X, scaled across and up by `scale`. Closed chains face outward.
///
/// A mesh that lies flat along X gives its outline if asked to or if it has no slice, as seen looking along the curve.
pub(super) fn profile(mesh: &PolyMesh, scale: DVec3, outline: bool) -> Result<Vec<Chain>, Fault> {
    let scale = DMat3::from_diagonal(scale.with_x(1.0));
    let size = mesh.bounds().max - mesh.bounds().min;
    let stood_up = match size.to_array().map(|extent| extent <= SLACK) {
        [false, _, true] | [true, _, true] if outline || size.x > SLACK => {
            Some(DMat3::from_cols(-DVec3::Y, DVec3::Z, -DVec3::X))
        }
        [false, true, _] => Some(DMat3::from_cols(-DVec3::Y, DVec3::X, DVec3::Z)),
        _ => None,
    };
    match (slice(&mesh.transformed(scale)), stood_up) {
        (found, Some(turn)) if outline || found.is_err() => slice(&mesh.transformed(scale * turn)),
        (found, _) => found,
    }
}

fn list(vertices: impl Iterator<Item = usize>) -> String {
    let mut names: Vec<String> = vertices.take(9).map(|vertex| vertex.to_string()).collect();
    if let Some(ninth) = names.get_mut(8) {
        *ninth = "and more".into();
    }
    format!("{} {}", if names.len() == 1 { "vertex" } else { "vertices" }, names.join(", "))
}

/// The distinct points on the lowest-X plane in sorted order, and each vertex's place among them.
fn weld(mesh: &PolyMesh) -> (Vec<DVec2>, Vec<Option<usize>>) {
    let low = mesh.bounds().min.x;
    let spot = |vertex: usize| mesh.positions[vertex].yz() + 0.0;
    let mut on_plane: Vec<usize> = (0..mesh.positions.len()).filter(|&v| mesh.positions[v].x <= low + SLACK).collect();
    on_plane.sort_by(|&a, &b| spot(a).x.total_cmp(&spot(b).x).then(spot(a).y.total_cmp(&spot(b).y)));
    let tree = RTree::bulk_load(on_plane.iter().map(|&v| GeomWithData::new(spot(v).to_array(), v)).collect());
    let (mut points, mut places) = (Vec::new(), vec![None; mesh.positions.len()]);
    for vertex in on_plane {
        if places[vertex].is_none() {
            for near in tree.locate_within_distance(spot(vertex).to_array(), SLACK * SLACK) {
                places[near.data].get_or_insert(points.len());
            }
            points.push(spot(vertex));
        }
    }
    (points, places)
}

/// The edges of the profile, each from its lower point to its higher.
fn edges(mesh: &PolyMesh, places: &[Option<usize>]) -> BTreeMap<[usize; 2], Edge> {
    let flat = places.iter().all(Option::is_some);
    let place = |corner: usize| places[mesh.corners[corner] as usize];
    let mut found: BTreeMap<[usize; 2], (Edge, usize)> = BTreeMap::new();
    let mut add = |ends: [Option<usize>; 2], edge: Edge| {
        if let [Some(a), Some(b)] = ends
            && a != b
        {
            found.entry([a.min(b), a.max(b)]).or_insert((if a < b { edge } else { edge.reversed() }, 0)).1 += 1;
        }
    };
    for face in 0..mesh.face_starts.len() {
        let leaves = mesh.face(face).any(|corner| place(corner).is_none());
        for side in mesh.sides(face).filter(|_| flat || leaves) {
            let mut edge = Edge { material: mesh.materials[face], winding: leaves.into(), ..Edge::default() };
            if leaves {
                edge.normals = side.map(|corner| mesh.normals[corner].yz().as_dvec2());
                edge.uvs = mesh.uv_map().map(|map| side.map(|corner| Vec2::from_slice(map.value(corner))));
            }
            add(side.map(place), edge);
        }
    }
    for ends in mesh.loose_edges.iter().filter(|_| flat) {
        add(ends.map(|vertex| places[vertex as usize]), Edge::default());
    }
    // Within a flat mesh, an edge between two faces is not part of the outline.
    let kept = found.into_iter().filter(|(_, (_, uses))| !flat || *uses == 1 || mesh.corners.is_empty());
    kept.map(|(ends, (edge, _))| (ends, edge)).collect()
}

fn slice(mesh: &PolyMesh) -> Result<Vec<Chain>, Fault> {
    let (points, places) = weld(mesh);
    let mut edges = edges(mesh, &places);
    let mut neighbours = vec![Vec::new(); points.len()];
    for &[a, b] in edges.keys() {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    let vertices_where =
        |test: &dyn Fn(usize) -> bool| list((0..places.len()).filter(|&v| places[v].is_some_and(test)));
    if points.is_empty() {
        return Err(Fault::Empty("is empty".into()));
    } else if edges.is_empty() {
        return Err(Fault::Empty(format!("has no edge on its lowest-X plane, only {}", vertices_where(&|_| true))));
    } else if neighbours.iter().any(|others| others.len() > 2) {
        return Err(Fault::Branching(format!("branches at {}", vertices_where(&|point| neighbours[point].len() > 2))));
    }

    let mut chains = Vec::new();
    // Whatever the open chains leave over is a loop.
    for first in (0..points.len()).filter(|&point| neighbours[point].len() == 1).chain(0..points.len()) {
        let (mut chain, mut at) = (Chain::default(), first);
        let mut take = |at: usize, next: usize| edges.remove(&[at.min(next), at.max(next)]).map(|edge| (next, edge));
        while let Some((next, edge)) = neighbours[at].iter().find_map(|&next| take(at, next)) {
            chain.points.push(points[at]);
            chain.edges.push(if at < next { edge } else { edge.reversed() });
            at = next;
        }
        chain.points.extend((at != first).then_some(points[at]));
        chains.extend((!chain.edges.is_empty()).then_some(chain));
    }

    let loops: Vec<Vec<DVec2>> = chains.iter().filter(|c| c.is_closed()).map(|c| c.points.clone()).collect();
    for chain in &mut chains {
        let enclosed = area(&chain.points);
        let winding: i32 = chain.edges.iter().map(|edge| edge.winding).sum();
        let wrong_way = if chain.is_closed() {
            let around =
                |other: &&Vec<DVec2>| **other != chain.points && chain.points.iter().all(|&p| contains(other, p));
            (enclosed < 0.0) != (loops.iter().filter(around).count() % 2 == 1)
        } else if winding != 0 {
            winding < 0
        } else {
            // A bare chain faces away from its hollow, and a straight one faces up.
            enclosed < 1e-12
        };
        if wrong_way {
            chain.reverse();
        }
        chain.finish_normals();
    }
    Ok(chains)
}
