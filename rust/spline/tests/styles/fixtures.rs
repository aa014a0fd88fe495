use std::collections::HashMap;
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DAffine3, DVec3, dvec3};
use serde_json::{Value, json};
use trackside_spline::curve::{Basis, Point};
use trackside_spline::mesh::{Attribute, PolyMesh, Topology};
use trackside_spline::{Geometry, Ground, Layout, Library, Result, Source, SourceParts, Spline, Style, Terrain};

#[track_caller]
pub fn near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn same_place(point: DVec3, expected: DVec3, tolerance: f64) {
    assert!(point.distance(expected) <= tolerance, "{point} is not within {tolerance} of {expected}");
}

pub fn line(length: f64) -> Spline {
    Spline::poly([DVec3::ZERO, DVec3::X * length], false)
}

pub fn poly(points: &[[f64; 3]], closed: bool) -> Spline {
    Spline::poly(points.iter().map(|&point| point.into()), closed)
}

/// Hermite segments through a function at the given parameters.
pub fn through(function: impl Fn(f64) -> DVec3, parameters: &[f64], closed: bool) -> Spline {
    let point = |(index, &u): (usize, &f64)| {
        let slope = (function(u + 1e-6) - function(u - 1e-6)) / 2e-6;
        let step =
            |from: usize| parameters.get(from + 1).map_or(parameters[1] - parameters[0], |u| u - parameters[from]);
        let position = function(u);
        let [left, right] = [-step(index.saturating_sub(1)), step(index)].map(|step| position + slope * step / 3.0);
        Point { left, right, ..position.into() }
    };
    Spline { basis: Basis::Bezier, points: parameters.iter().enumerate().map(point).collect(), closed }
}

pub fn steps(from: f64, to: f64, count: u32) -> Vec<f64> {
    (0..=count).map(|step| from + (to - from) * f64::from(step) / f64::from(count)).collect()
}

pub fn circle(radius: f64) -> Spline {
    through(|u| dvec3(u.cos(), u.sin(), 0.0) * radius, &steps(0.0, TAU, 64)[..64], true)
}

pub const HAIRPIN_PLAN: f64 = 42.0 + 8.0 * PI;

/// Two 21 m straights and a left half turn of radius 8 at a 10% grade, by distance in plan.
pub fn hairpin_at(u: f64) -> DVec3 {
    let angle = ((u - 21.0) / 8.0).clamp(0.0, PI);
    let x = u.min(21.0) + 8.0 * angle.sin() - (u - 21.0 - 8.0 * PI).max(0.0);
    dvec3(x, 8.0 - 8.0 * angle.cos(), 0.1 * u)
}

pub fn hairpin() -> Spline {
    through(hairpin_at, &[&[0.0], &steps(21.0, 21.0 + 8.0 * PI, 16)[..], &[HAIRPIN_PLAN]].concat(), false)
}

/// Boxes of eight vertices each, numbered by their bits: X is 4, Y is 2 and Z is 1. The UV is (x, z).
pub fn boxes(extents: &[([f64; 3], [f64; 3])]) -> PolyMesh {
    let mut mesh = PolyMesh::default();
    for (low, high) in extents {
        let first = mesh.positions.len() as u32;
        let pick = |bits: usize, axis: usize| if bits >> (2 - axis) & 1 == 1 { high[axis] } else { low[axis] };
        mesh.positions.extend((0..8).map(|bits| dvec3(pick(bits, 0), pick(bits, 1), pick(bits, 2))));
        for face in [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]] {
            mesh.face_starts.push(mesh.corners.len() as u32);
            mesh.corners.extend(face.map(|vertex| first + vertex));
        }
    }
    let uvs = (0..mesh.corners.len()).flat_map(|corner| [mesh.place(corner).x as f32, mesh.place(corner).z as f32]);
    mesh.attributes = vec![Attribute::uv(uvs.collect())];
    mesh
}

pub fn bar(length: f64) -> PolyMesh {
    boxes(&[([0.0, -0.1, 0.0], [length, 0.1, 1.0])])
}

pub fn source(mesh: PolyMesh) -> Arc<Source> {
    Arc::new(Source::new(SourceParts { meshes: vec![mesh], ..SourceParts::default() }).unwrap())
}

/// Bars named by their lengths, "1" to "4", and the given mesh as "it".
pub fn library(mesh: PolyMesh) -> Library {
    let bars = (1..=4).map(|length| (length.to_string(), source(bar(length.into()))));
    bars.chain([("it".into(), source(mesh))]).collect()
}

pub fn try_build(layer: Value, spline: &Spline, library: &Library) -> Result<Layout> {
    let style = Style::from_json(&json!({ "layers": [layer] }).to_string())?;
    Layout::build(&style, std::slice::from_ref(spline), library, None)
}

/// Lays `mesh` with these module settings.
pub fn lay(mut modules: Value, spline: &Spline, mesh: PolyMesh) -> Layout {
    modules.as_object_mut().unwrap().entry("sources").or_insert(json!([{ "source": "it" }]));
    try_build(json!({ "modules": modules }), spline, &library(mesh)).unwrap()
}

/// The mesh parts of a layout as one mesh in the curve's coordinates, with normals at corners.
pub fn merged(layout: &Layout) -> PolyMesh {
    let mut all = PolyMesh::default();
    let mut uvs = Vec::new();
    for part in &layout.parts {
        let Geometry::Mesh(surface) = &part.geometry else { continue };
        let (topology, vertices) = (surface.topology(), surface.vertices());
        check_edges(&topology);
        assert_eq!(vertices.positions.len(), topology.vertex_count);
        all.face_starts.extend(topology.face_starts.iter().map(|start| start + all.corners.len() as u32));
        all.corners.extend(topology.corner_vertices.iter().map(|vertex| vertex + all.positions.len() as u32));
        all.positions.extend(vertices.positions.iter().map(|position| position.as_dvec3() + part.origin));
        match vertices.normals_at_corners {
            true => all.normals.extend(vertices.normals),
            false => all.normals.extend(topology.corner_vertices.iter().map(|&v| vertices.normals[v as usize])),
        }
        all.sharp.extend(topology.corner_edges.iter().map(|&edge| topology.sharp_edges[edge as usize]));
        all.materials.extend(topology.materials);
        uvs.extend(topology.attributes.into_iter().take(1).flat_map(|attribute| attribute.values));
    }
    all.attributes.push(Attribute::uv(uvs));
    all
}

/// Blender crashes on edges that disagree with their faces.
fn check_edges(topology: &Topology) {
    let ends = topology.face_starts.iter().skip(1).map(|&start| start as usize).chain([topology.corner_vertices.len()]);
    for (start, end) in topology.face_starts.iter().map(|&start| start as usize).zip(ends) {
        assert!(end - start >= 3);
        for corner in start..end {
            let [a, b] =
                [corner, if corner + 1 == end { start } else { corner + 1 }].map(|c| topology.corner_vertices[c]);
            assert_ne!(a, b);
            assert_eq!(topology.edges[topology.corner_edges[corner] as usize], [a.min(b), a.max(b)]);
        }
    }
}

pub fn instances(layout: &Layout) -> Vec<DAffine3> {
    let of_part = |part: &trackside_spline::Part| match &part.geometry {
        Geometry::Instances(instances) => (instances.transforms.iter())
            .map(|transform| DAffine3::from_translation(part.origin) * DAffine3::from_mat4(transform.as_dmat4()))
            .collect(),
        Geometry::Mesh(_) => Vec::new(),
    };
    layout.parts.iter().flat_map(of_part).collect()
}

pub fn volume(mesh: &PolyMesh) -> f64 {
    let fan = |face: usize| {
        let centre = mesh.face(face).map(|corner| mesh.place(corner)).sum::<DVec3>() / mesh.face(face).len() as f64;
        mesh.sides(face).map(|[a, b]| centre.dot(mesh.place(a).cross(mesh.place(b))) / 6.0).sum::<f64>()
    };
    (0..mesh.face_starts.len()).map(fan).sum()
}

/// Whether every edge is used once in each direction.
pub fn is_manifold(mesh: &PolyMesh) -> bool {
    let mut uses = HashMap::new();
    for side in (0..mesh.face_starts.len()).flat_map(|face| mesh.sides(face)) {
        *uses.entry(side.map(|corner| mesh.corners[corner])).or_insert(0) += 1;
    }
    uses.iter().all(|(&[a, b], &count)| count == 1 && uses.get(&[b, a]) == Some(&1))
}

/// The vertices whose U, which the fixtures set to the module's X, is `x`.
pub fn section(mesh: &PolyMesh, x: f32) -> Vec<DVec3> {
    let at = (0..mesh.corners.len()).filter(|&corner| mesh.attributes[0].value(corner)[0] == x);
    let mut vertices: Vec<u32> = at.map(|corner| mesh.corners[corner]).collect();
    vertices.sort_unstable();
    vertices.dedup();
    vertices.iter().map(|&vertex| mesh.positions[vertex as usize]).collect()
}

/// The widest gap between the end of one bar and the start of the next.
pub fn widest_joint(mesh: &PolyMesh, length: f32, closed: bool) -> f64 {
    let (starts, ends) = (section(mesh, 0.0), section(mesh, length));
    let gap = |end: &DVec3| starts.iter().map(|start| start.distance(*end)).fold(f64::MAX, f64::min);
    ends[..ends.len() - if closed { 0 } else { 4 }].iter().map(gap).fold(0.0, f64::max)
}

/// Rectangles of ground, each given by its X range and a plane `z = a + b x + c y`.
pub fn ground(patches: &[([f32; 2], [f32; 3])]) -> Ground {
    let patch = |&([x0, x1], [a, b, c]): &([f32; 2], [f32; 3])| {
        let corners =
            [[x0, -50.0], [x1, -50.0], [x1, 50.0], [x0, 50.0]].map(|[x, y]| glam::vec3(x, y, a + b * x + c * y));
        Arc::new(Terrain::new(corners.into(), vec![[0, 1, 2], [0, 2, 3]], DVec3::ZERO).unwrap())
    };
    Ground { terrain: patches.iter().map(patch).collect(), origin: DVec3::ZERO }
}
