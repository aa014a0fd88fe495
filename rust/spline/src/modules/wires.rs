//! Wires from each rigid or point piece to the next.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec3};

use super::kit::Member;
use super::rigid::standing;
use crate::mesh::{Attribute, PolyMesh};
use crate::style::Wire;

const SIDES: usize = 6;
const SEGMENTS: usize = 12;

/// The two ends of each wire along a row of pieces. A piece without the anchor is passed over.
pub(super) fn spans(wire: &Wire, row: &[(&Member, DAffine3)], closed: bool) -> Vec<[DVec3; 2]> {
    let names = [&wire.anchor, if wire.end_anchor.is_empty() { &wire.anchor } else { &wire.end_anchor }];
    let anchors = |(member, transform): &(&Member, DAffine3)| {
        let [leaving, arriving] = names.map(|name| member.source.parts.anchors.get(name));
        Some([leaving?, arriving?].map(|anchor| transform.transform_point3(*anchor)))
    };
    let posts: Vec<[DVec3; 2]> = row.iter().filter_map(anchors).collect();
    let following = posts.iter().skip(1).chain(posts.first().filter(|_| closed && posts.len() > 2));
    posts.iter().zip(following).map(|(a, b)| [a[0], b[1]]).filter(|[a, b]| a.distance(*b) > 1e-4).collect()
}

/// Round wires that hang in parabolas.
pub(super) fn tubes(wire: &Wire, spans: &[[DVec3; 2]]) -> PolyMesh {
    let (mut mesh, mut uvs) = (PolyMesh::default(), Vec::new());
    let segments = if wire.sag > 0.0 { SEGMENTS } else { 1 };
    for &[from, to] in spans {
        let (first, length) = (mesh.positions.len(), from.distance(to));
        let fall = DVec3::Z * 4.0 * wire.sag * (to - from).truncate().length();
        let left = standing(to - from, DVec3::Y, true).y_axis;
        let mut normals = Vec::new();
        for t in (0..=segments).map(|ring| ring as f64 / segments as f64) {
            let axes = standing(to - from - fall * (1.0 - 2.0 * t), left, false);
            for (sin, cos) in (0..SIDES).map(|side| (TAU * side as f64 / SIDES as f64).sin_cos()) {
                let normal = axes.y_axis * cos + axes.z_axis * sin;
                mesh.positions.push(from.lerp(to, t) - fall * t * (1.0 - t) + normal * wire.radius);
                normals.push(normal.as_vec3());
            }
        }
        for (ring, side) in (0..segments).flat_map(|ring| (0..SIDES).map(move |side| (ring, side))) {
            let corners = [(ring, side), (ring, side + 1), (ring + 1, side + 1), (ring + 1, side)];
            let vertices = corners.map(|(ring, side)| ring * SIDES + side % SIDES);
            mesh.push_face(0, vertices.map(|vertex| (first + vertex, normals[vertex], false)));
            let uv = |(ring, side)| [side as f32 / SIDES as f32, length as f32 * ring as f32 / segments as f32];
            uvs.extend(corners.into_iter().flat_map(uv));
        }
    }
    mesh.attributes.push(Attribute::uv(uvs));
    mesh
}
