//! A mesh as Blender's attributes. Those of a large mesh arrive one by one, so that Blender fills it meanwhile.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, channel};

use rayon::prelude::*;
use trackside_scene::{Edges, Lists, Mesh, Part, Welded};

use crate::attributes::Buffer;

pub struct MeshBuffers {
    /// Vertices and triangles.
    pub counts: [usize; 2],
    /// What the add-on's `meshes.stamp` gives until the mesh is edited.
    pub stamp: String,
    /// `None` follows the last. If it never comes, the mesh is incomplete.
    pub buffers: Receiver<Option<Buffer>>,
}

fn stamp(counts: [usize; 2], positions: &Buffer) -> String {
    format!("{} {} {:08x}", counts[0], counts[1], positions.crc)
}

impl MeshBuffers {
    /// The positions come first in `all`.
    pub fn new(counts: [usize; 2], all: Vec<Buffer>) -> Self {
        let ((sender, buffers), stamp) = (channel(), stamp(counts, &all[0]));
        all.into_iter().map(Some).chain([None]).for_each(|buffer| drop(sender.send(buffer)));
        Self { counts, stamp, buffers }
    }

    pub fn of(mesh: Mesh) -> Self {
        let mut lists = mesh.into_lists();
        if let Some(welded) = lists.is_split_at_seams.then(|| lists.welded()).flatten() {
            return Self::of_welded(&lists, welded);
        }
        let counts = [lists.positions.len(), lists.triangles.len()];
        let positions =
            Buffer::rows::<3>("position", "POINT", bytemuck::cast_vec(std::mem::take(&mut lists.positions)));
        let ((sender, buffers), stamp) = (channel(), stamp(counts, &positions));
        let is_large = counts[1] > 8 * Part::GRAIN;
        let work = move || {
            let send = |buffer| drop(sender.send(Some(buffer)));
            send(positions);
            send(Buffer::rows::<3>("custom_normal", "POINT", bytemuck::cast_vec(std::mem::take(&mut lists.normals))));
            // These take Blender longest to store, and the edges are found meanwhile.
            send_optional(&lists, send);
            let edges = Edges::of(&lists.triangles, counts[0]);
            send(Buffer::ints(".edge_verts", "EDGE", edges.vertices));
            send(Buffer::ints(".corner_edge", "CORNER", edges.of_corners));
            send(Buffer::ints(".corner_vert", "CORNER", lists.triangles.into_flattened()));
            drop(sender.send(None));
        };
        // A panic that left a rayon job would abort the process.
        if is_large {
            rayon::spawn(|| drop(catch_unwind(AssertUnwindSafe(work))))
        } else {
            work()
        }
        Self { counts, stamp, buffers }
    }

    /// Normals and colours go on the corners, where seams keep them apart.
    fn of_welded(mesh: &Lists, Welded { positions, triangles, edges, is_sharp }: Welded) -> Self {
        let (counts, corners) = ([positions.len(), triangles.len()], mesh.triangles.as_flattened());
        let mut all = vec![
            Buffer::rows::<3>("position", "POINT", bytemuck::cast_vec(positions)),
            Buffer::floats("custom_normal", "CORNER", corners.iter().map(|&own| mesh.normals[own as usize].to_array())),
            Buffer::ints(".edge_verts", "EDGE", edges.vertices),
            Buffer::bools("sharp_edge", "EDGE", is_sharp),
            Buffer::ints(".corner_edge", "CORNER", edges.of_corners),
            Buffer::ints(".corner_vert", "CORNER", triangles.into_flattened()),
        ];
        all.extend(uvs_and_slots(mesh));
        all.extend(
            (!mesh.colours.is_empty()).then(|| masks("CORNER", corners.iter().map(|&own| &mesh.colours[own as usize]))),
        );
        Self::new(counts, all)
    }
}

fn uvs_and_slots(mesh: &Lists) -> impl Iterator<Item = Buffer> {
    let uvs = mesh.uvs.iter().map(|(set, uvs)| {
        let corners = mesh.triangles.as_flattened().par_iter().with_min_len(3 * Part::GRAIN);
        let values: Vec<_> = corners.map(|&vertex| uvs[vertex as usize].to_array()).collect();
        Buffer::rows::<2>(&format!("TEXCOORD{set}"), "CORNER", values.into_flattened())
    });
    let slots = || Buffer::ints("material_index", "FACE", mesh.slots.iter().map(|&slot| i32::from(slot)).collect());
    uvs.chain(mesh.slots.iter().any(|&slot| slot > 0).then(slots))
}

/// As floats, because Blender's byte colours are sRGB and would shift a mask's values.
fn masks<'a>(domain: &'static str, colours: impl Iterator<Item = &'a [u8; 4]>) -> Buffer {
    Buffer::floats("trackside_masks", domain, colours.map(|colour| colour.map(|byte| f32::from(byte) / 255.0)))
}

fn send_optional(mesh: &Lists, send: impl Fn(Buffer)) {
    uvs_and_slots(mesh).for_each(&send);
    if !mesh.colours.is_empty() {
        send(masks("POINT", mesh.colours.iter()));
    }
    if !mesh.bends.is_empty() {
        send(Buffer::bytes("trackside_bend", "POINT", mesh.bends.iter().map(|&bend| bend as i8)));
    }
}
