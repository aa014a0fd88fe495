//! A finished mesh as Blender stores it, in two halves: what moves with the curve, and what seldom changes.

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::{Attribute, PolyMesh};

/// Positions and normals.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Vertices {
    /// Relative to the origin of the part.
    pub positions: Vec<Vec3>,
    /// One for each corner if [`Vertices::normals_at_corners`], and otherwise one for each vertex.
    pub normals: Vec<Vec3>,
    /// Whether a vertex may have more than one normal.
    pub normals_at_corners: bool,
}

/// Everything about a mesh but its positions and normals.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Topology {
    /// The number of vertices.
    pub vertex_count: usize,
    /// The first corner of each face.
    pub face_starts: Vec<u32>,
    /// The vertex of each corner.
    pub corner_vertices: Vec<u32>,
    /// The edge from each corner to the next.
    pub corner_edges: Vec<u32>,
    /// The two vertices of each edge.
    pub edges: Vec<[u32; 2]>,
    /// Whether each edge is marked sharp.
    pub sharp_edges: Vec<bool>,
    /// The material slot of each face.
    pub materials: Vec<u32>,
    /// UV maps, colours and the like.
    pub attributes: Vec<Attribute>,
    /// The tint values of each vertex, or none.
    pub variation: Vec<Vec2>,
}

impl Topology {
    /// The topology of a checked mesh.
    pub fn of(mesh: &PolyMesh) -> Self {
        let mut topology = Self {
            vertex_count: mesh.positions.len(),
            face_starts: mesh.face_starts.clone(),
            corner_vertices: mesh.corners.clone(),
            materials: mesh.materials.clone(),
            attributes: mesh.attributes.clone(),
            ..Self::default()
        };
        let mut known = FxHashMap::with_capacity_and_hasher(mesh.corners.len() * 2 / 3, Default::default());
        for [corner, next] in (0..mesh.face_starts.len()).flat_map(|face| mesh.sides(face)) {
            let [a, b] = [mesh.corners[corner], mesh.corners[next]];
            let edge = *known.entry((a.min(b), a.max(b))).or_insert_with(|| {
                topology.edges.push([a.min(b), a.max(b)]);
                topology.sharp_edges.push(false);
                topology.edges.len() as u32 - 1
            });
            topology.corner_edges.push(edge);
            topology.sharp_edges[edge as usize] |= mesh.sharp[corner];
        }
        topology
    }

    /// Meshes with the same attributes, one after another.
    pub(crate) fn concat(parts: &[&Self]) -> Self {
        fn numbers<T: Copy>(
            parts: &[&Topology],
            list: impl Fn(&Topology) -> &[T],
            counted: impl Fn(&Topology) -> usize,
            shift: impl Fn(T, u32) -> T,
        ) -> Vec<T> {
            let mut all = Vec::with_capacity(parts.iter().map(|part| list(part).len()).sum());
            let mut first = 0;
            for part in parts {
                all.extend(list(part).iter().map(|&number| shift(number, first)));
                first += counted(part) as u32;
            }
            all
        }
        fn values<T: Copy>(parts: &[&Topology], list: impl Fn(&Topology) -> &[T]) -> Vec<T> {
            numbers(parts, list, |_| 0, |value, _| value)
        }
        let attribute = |(index, first): (usize, &Attribute)| Attribute {
            name: first.name.clone(),
            values: values(parts, |part| &part.attributes[index].values),
            ..*first
        };
        Self {
            vertex_count: parts.iter().map(|part| part.vertex_count).sum(),
            face_starts: numbers(parts, |part| &part.face_starts, |part| part.corner_edges.len(), |a, b| a + b),
            corner_vertices: numbers(parts, |part| &part.corner_vertices, |part| part.vertex_count, |a, b| a + b),
            corner_edges: numbers(parts, |part| &part.corner_edges, |part| part.edges.len(), |a, b| a + b),
            edges: numbers(parts, |part| &part.edges, |part| part.vertex_count, |[a, b], by| [a + by, b + by]),
            sharp_edges: values(parts, |part| &part.sharp_edges),
            materials: values(parts, |part| &part.materials),
            attributes: parts
                .iter()
                .take(1)
                .flat_map(|part| part.attributes.iter().enumerate())
                .map(attribute)
                .collect(),
            variation: Vec::new(),
        }
    }
}
