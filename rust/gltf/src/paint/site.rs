//! The points of a model at which a material is worked out.

use glam::{Vec2, Vec4};
use trackside_scene::material::{Column, Op};
use trackside_scene::{Mesh, Placement};

/// Some vertices of one placement, or one vertex of some placements.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub mesh: &'a Mesh,
    pub vertices: &'a [u32],
    pub placements: &'a [Placement],
}

impl Site<'_> {
    fn by_vertex(&self, value: impl Fn(usize) -> Vec4) -> Column {
        self.vertices.iter().map(|&vertex| value(vertex as usize)).collect()
    }

    fn by_placement(&self, value: impl Fn(&Placement) -> Vec4) -> Column {
        self.placements.iter().map(value).collect()
    }

    pub fn input(&self, op: Op) -> Column {
        let (mesh, transform) = (self.mesh, self.placements[0].transform);
        let plane = |point: Vec2| point.extend(0.0).extend(0.0);
        match op {
            Op::Uv { set } => mesh.uvs().get(&set).map_or(vec![Vec4::ZERO], |uvs| self.by_vertex(|v| plane(uvs[v]))),
            Op::VertexColour if mesh.colours().is_empty() => vec![Vec4::ONE],
            Op::VertexColour => self.by_vertex(|v| Vec4::from(mesh.colours()[v].map(f32::from)) / 255.0),
            Op::Variation => self.by_placement(|placement| plane(placement.variation.into())),
            Op::PlacementScale => vec![Vec4::splat(transform.matrix3.x_axis.length() as f32)],
            Op::MeshPosition => self.by_vertex(|v| mesh.positions()[v].extend(0.0)),
            Op::ScenePosition => {
                self.by_vertex(|v| transform.transform_point3(mesh.positions()[v].into()).as_vec3().extend(0.0))
            }
            // Every kind of shading normal is taken as the vertex's.
            _ => self.by_vertex(|v| {
                (transform.matrix3 * mesh.normals()[v].as_dvec3()).as_vec3().normalize_or_zero().extend(0.0)
            }),
        }
    }
}
