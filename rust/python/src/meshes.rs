//! A mesh as Blender's attributes.

use rayon::prelude::*;
use trackside_scene::{Mesh, Part};

use crate::attributes::Buffer;

pub struct MeshBuffers {
    /// Vertices, edges and triangles.
    pub counts: [usize; 3],
    /// What the add-on's `meshes.stamp` gives until the mesh is edited.
    pub stamp: String,
    pub buffers: Vec<Buffer>,
}

impl MeshBuffers {
    /// The positions come first in `buffers`.
    pub fn new(counts: [usize; 3], buffers: Vec<Buffer>) -> Self {
        let crc = buffers.first().and_then(Buffer::crc).unwrap_or_default();
        Self { counts, stamp: format!("{} {} {crc:08x}", counts[0], counts[2]), buffers }
    }

    pub fn of(mesh: Mesh) -> Self {
        // A worker that waits for another takes up a later mesh meanwhile, which only pays for a large one.
        let (edges, optional) = match mesh.triangles().len() > Part::GRAIN {
            true => rayon::join(|| mesh.edges(), || optional_attributes(&mesh)),
            false => (mesh.edges(), optional_attributes(&mesh)),
        };
        let (positions, normals, triangles) = mesh.into_geometry();
        let counts = [positions.len(), edges.vertices.len(), triangles.len()];
        let mut buffers = vec![
            Buffer::rows::<3>("position", "POINT", bytemuck::cast_vec(positions)),
            Buffer::ints(".edge_verts", "EDGE", edges.vertices),
            Buffer::ints(".corner_vert", "CORNER", triangles.into_flattened()),
            Buffer::ints(".corner_edge", "CORNER", edges.of_corners),
            Buffer::rows::<3>("custom_normal", "POINT", bytemuck::cast_vec(normals)),
        ];
        buffers.extend(optional);
        Self::new(counts, buffers)
    }
}

fn optional_attributes(mesh: &Mesh) -> Vec<Buffer> {
    let mut buffers = Vec::new();
    for (set, uvs) in mesh.uvs() {
        let corners = mesh.triangles().as_flattened().par_iter().with_min_len(3 * Part::GRAIN);
        let values: Vec<_> = corners.map(|&vertex| uvs[vertex as usize].to_array()).collect();
        buffers.push(Buffer::rows::<2>(&format!("TEXCOORD{set}"), "CORNER", values.into_flattened()));
    }
    if mesh.slots().iter().any(|&slot| slot > 0) {
        let slots = mesh.slots().iter().map(|&slot| i32::from(slot));
        buffers.push(Buffer::ints("material_index", "FACE", slots.collect()));
    }
    if !mesh.colours().is_empty() {
        // As floats, because Blender's byte colours are sRGB and would shift a mask's values.
        let values = mesh.colours().iter().map(|colour| colour.map(|byte| f32::from(byte) / 255.0));
        buffers.push(Buffer::floats("trackside_masks", "POINT", values));
    }
    if !mesh.bends().is_empty() {
        buffers.push(Buffer::bytes("trackside_bend", "POINT", mesh.bends().iter().map(|&bend| bend as i8)));
    }
    buffers
}
