//! From a stored mesh to a scene mesh. The game's axes are Blender's, so only v is flipped.

use glam::{DAffine3, DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;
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
    pub ranges: Vec<Range>,
}

/// The triangles of one material.
#[derive(Debug, Clone, Copy)]
pub struct Range {
    pub material: u32,
    pub triangles: usize,
    pub bounds: Bounds,
    /// Their areas as seen along each axis, added up.
    pub areas: DVec3,
}

/// How far decals move along their normals. The game draws them in their surface's plane, which a path tracer cannot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lift {
    micrometres: i32,
    /// The placement's scale along each axis, as the nearest power of two, so that most placements share a mesh.
    doublings: [i8; 3],
}

trackside_scene::key_bytes!(struct Lift { micrometres, doublings });

impl Lift {
    /// 2 mm and `extra` metres, in the world.
    pub fn new(extra: f64, placement: &DAffine3) -> Self {
        let doublings =
            [0, 1, 2].map(|axis| placement.matrix3.col(axis).length().log2().round().clamp(-8.0, 8.0) as i8);
        Self { micrometres: ((0.002 + extra) * 1e6).round() as i32, doublings }
    }

    /// The back of a two-sided face follows its front, so that they remain one face.
    fn apply(self, part: &mut Part) {
        let scale = DVec3::from(self.doublings.map(|power| f64::from(power).exp2()));
        let mut fronts = FxHashMap::<[u64; 3], Vec<Vec3>>::default();
        for (position, normal) in part.positions.iter_mut().zip(&part.normals) {
            let (here, normal) = (fronts.entry(position.to_array().map(f64::to_bits)).or_default(), normal.normalize());
            let front =
                here.iter().take(16).copied().find(|front| front.dot(normal).abs() > 0.99).unwrap_or_else(|| {
                    here.push(normal);
                    normal
                });
            *position += (front.as_dvec3() / scale).normalize() / scale * f64::from(self.micrometres) / 1e6;
        }
    }
}

fn floats<const N: usize>(vertex: &[u8], at: usize) -> [f32; N] {
    std::array::from_fn(|index| f32::from_le_bytes(vertex[at..].as_chunks().0[index]))
}

fn position(vertex: &[u8]) -> DVec3 {
    Vec3::from(floats(vertex, 0)).as_dvec3()
}

pub fn summarise(body: &[u8]) -> Parsed<Summary> {
    let mesh = MeshBody::parse(body)?;
    let indices: Vec<Key> = mesh.ranges.iter().map(|(_, indices)| Key::of_bytes(indices)).collect();
    let range = |&(material, indices): &(u32, &[u8])| {
        let vertex =
            |&index: &[u8; 2]| mesh.vertices.chunks_exact(mesh.layout.stride).nth(u16::from_le_bytes(index).into());
        let bounds = indices.as_chunks().0.iter().filter_map(vertex).map(position).filter(|p| p.is_finite()).collect();
        let area = |corners: &[[u8; 2]; 3]| {
            let [a, b, c] = corners.each_ref().map(|index| vertex(index).map(position));
            Some((b? - a?).cross(c? - a?).abs() / 2.0).filter(|area| area.is_finite())
        };
        let areas = indices.as_chunks().0.as_chunks().0.iter().filter_map(area).sum();
        Range { material, triangles: indices.len() / 6, bounds, areas }
    };
    Ok(Summary {
        key: Key::of((Key::of_bytes(mesh.vertices), mesh.layout, indices)),
        layout: mesh.layout,
        is_character: mesh.is_character,
        vertices: mesh.vertices.len() / mesh.layout.stride,
        bounds: mesh.vertices.chunks_exact(mesh.layout.stride).map(position).filter(|p| p.is_finite()).collect(),
        ranges: mesh.ranges.iter().map(range).collect(),
    })
}

/// A mesh of some of the ranges, with a material slot for each.
pub fn decode(body: &[u8], ranges: &[usize], lift: Option<Lift>) -> Parsed<Mesh> {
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
        let mut part = Part {
            positions: vertices.clone().map(position).collect(),
            normals: vertices.clone().map(normal).collect(),
            uvs: uvs.into_iter().zip(0..).filter_map(|(at, set)| Some((set, uv_set(at?)))).collect(),
            colours: colour.map_or_else(Vec::new, colours),
            triangles: indices.as_chunks().0.iter().map(|corners| corners.map(|index| index - first)).collect(),
            slot,
            ..Part::default()
        };
        lift.into_iter().for_each(|lift| lift.apply(&mut part));
        mesh.add(part)?;
    }
    Ok(mesh)
}
