//! From a stored mesh to a scene mesh. The game's axes are Blender's, so only v is flipped.

use glam::{Vec2, Vec3};
use trackside_scene::{Bounds, Key, Mesh, Part};

use crate::format::Parsed;
use crate::format::mesh::{MeshBody, VertexLayout};

/// What planning needs to know of a mesh.
#[derive(Debug)]
pub struct Summary {
    /// Equal for equal geometry, whatever its materials.
    pub key: Key,
    pub layout: VertexLayout,
    pub is_character: bool,
    pub vertices: usize,
    pub bounds: Bounds,
    /// For each range, its material id and its number of triangles.
    pub ranges: Vec<(u32, usize)>,
}

fn floats<const N: usize>(vertex: &[u8], at: usize) -> [f32; N] {
    std::array::from_fn(|index| f32::from_le_bytes(vertex[at..].as_chunks().0[index]))
}

fn position(vertex: &[u8]) -> glam::DVec3 {
    Vec3::from(floats(vertex, 0)).as_dvec3()
}

pub fn summarise(body: &[u8]) -> Parsed<Summary> {
    let mesh = MeshBody::parse(body)?;
    let indices: Vec<Key> = mesh.ranges.iter().map(|(_, indices)| Key::of_bytes(indices)).collect();
    Ok(Summary {
        key: Key::of((Key::of_bytes(mesh.vertices), mesh.layout, indices)),
        layout: mesh.layout,
        is_character: mesh.is_character,
        vertices: mesh.vertices.len() / mesh.layout.stride,
        bounds: mesh.vertices.chunks_exact(mesh.layout.stride).map(position).filter(|p| p.is_finite()).collect(),
        ranges: mesh.ranges.iter().map(|(material, indices)| (*material, indices.len() / 6)).collect(),
    })
}

/// A mesh of some of the ranges, with a material slot for each.
pub fn decode(body: &[u8], ranges: &[usize]) -> Parsed<Mesh> {
    let stored = MeshBody::parse(body)?;
    let VertexLayout { stride, colour, uvs } = stored.layout;
    let mut mesh = Mesh::default();
    for (&range, slot) in ranges.iter().zip(0..=u16::MAX) {
        let (_, indices) = stored.ranges.get(range).ok_or("it changed while it was being read")?;
        let indices: Vec<u32> = indices.as_chunks().0.iter().map(|&index| u16::from_le_bytes(index).into()).collect();
        let (Some(&first), Some(&last)) = (indices.iter().min(), indices.iter().max()) else { continue };
        let used = stored.vertices.get(first as usize * stride..(last as usize + 1) * stride);
        let vertices = used.ok_or("a triangle names a vertex that does not exist")?.chunks_exact(stride);

        let normal = |vertex: &[u8]| Vec3::from([12, 13, 14].map(|at| f32::from(vertex[at]) - 127.5));
        let uv_set = |at: usize| {
            let stored = vertices.clone().map(|vertex| floats(vertex, at).map(|x| if x.is_finite() { x } else { 0.0 }));
            stored.map(|[u, v]| Vec2::new(u, 1.0 - v)).collect()
        };
        let colours = |at: usize| vertices.clone().map(|vertex| [2, 1, 0, 3].map(|byte| vertex[at + byte])).collect();
        mesh.add(Part {
            positions: vertices.clone().map(position).collect(),
            normals: vertices.clone().map(normal).collect(),
            uvs: uvs.into_iter().zip(0..).filter_map(|(at, set)| Some((set, uv_set(at?)))).collect(),
            colours: colour.map_or_else(Vec::new, colours),
            triangles: indices.as_chunks().0.iter().map(|corners| corners.map(|index| index - first)).collect(),
            slot,
            ..Part::default()
        })?;
    }
    Ok(mesh)
}
