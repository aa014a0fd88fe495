//! The points of a model at which a material is worked out.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, Vec2, Vec3, Vec4};
use trackside_scene::material::{Column, Op};
use trackside_scene::{Bend, Mesh, Placement};

/// Triangles, and what materials read at their vertices. Every list from `colours` to `bends` may be empty.
#[derive(Default)]
#[allow(missing_docs)]
pub struct Geometry {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: BTreeMap<u8, Vec<Vec2>>,
    pub colours: Vec<[u8; 4]>,
    /// Where many placements have become one mesh, as in a barrier.
    pub variations: Vec<Vec3>,
    pub bends: Vec<Bend>,
    pub triangles: Vec<[u32; 3]>,
    /// The material slot of each triangle.
    pub slots: Vec<u16>,
    pub two_sided: BTreeSet<u16>,
}

impl From<Mesh> for Geometry {
    fn from(mesh: Mesh) -> Self {
        let two_sided = mesh.slots().iter().copied().filter(|&slot| mesh.is_two_sided(slot)).collect();
        let lists = mesh.into_lists();
        Self {
            positions: lists.positions,
            normals: lists.normals,
            uvs: lists.uvs,
            colours: lists.colours,
            variations: Vec::new(),
            bends: lists.bends,
            triangles: lists.triangles,
            slots: lists.slots,
            two_sided,
        }
    }
}

/// What materials read of a placement.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Spot {
    pub transform: DAffine3,
    pub variation: Vec3,
}

impl From<&Placement> for Spot {
    fn from(placement: &Placement) -> Self {
        let part = |index| placement.variation.get(index).copied().unwrap_or_default();
        Self { transform: placement.transform, variation: std::array::from_fn(part).into() }
    }
}

/// Some vertices of one placement, or one vertex of some placements.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub mesh: &'a Geometry,
    pub vertices: &'a [u32],
    pub placements: &'a [Spot],
}

impl Site<'_> {
    fn by_vertex(&self, value: impl Fn(usize) -> Vec4) -> Column {
        self.vertices.iter().map(|&vertex| value(vertex as usize)).collect()
    }

    pub fn input(&self, op: Op) -> Column {
        let (mesh, transform) = (self.mesh, self.placements[0].transform);
        let plane = |point: Vec2| point.extend(0.0).extend(0.0);
        match op {
            Op::Uv { set } => mesh.uvs.get(&set).map_or(vec![Vec4::ZERO], |uvs| self.by_vertex(|v| plane(uvs[v]))),
            Op::VertexColour if mesh.colours.is_empty() => vec![Vec4::ONE],
            Op::VertexColour => self.by_vertex(|v| Vec4::from(mesh.colours[v].map(f32::from)) / 255.0),
            Op::Variation if mesh.variations.is_empty() => {
                self.placements.iter().map(|placement| placement.variation.extend(0.0)).collect()
            }
            Op::Variation => self.by_vertex(|v| mesh.variations[v].extend(0.0)),
            Op::PlacementScale => vec![Vec4::splat(transform.matrix3.x_axis.length() as f32)],
            Op::MeshPosition => self.by_vertex(|v| mesh.positions[v].extend(0.0)),
            Op::ScenePosition => {
                self.by_vertex(|v| transform.transform_point3(mesh.positions[v].into()).as_vec3().extend(0.0))
            }
            // Every kind of shading normal is taken as the vertex's.
            _ => self.by_vertex(|v| {
                (transform.matrix3 * mesh.normals[v].as_dvec3()).as_vec3().normalize_or_zero().extend(0.0)
            }),
        }
    }
}
