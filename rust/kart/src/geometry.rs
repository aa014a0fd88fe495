//! From a model's buffers to a mesh.

use std::sync::LazyLock;

use glam::{Vec2, Vec3Swizzles};
use trackside_scene::{Bounds, Mesh, Part, from_srgb};

use crate::axes;
use crate::format::spm::{Buffer, Spm};

/// The buffers of a model that share one material.
#[derive(Debug, Clone)]
pub struct Slot {
    pub buffers: Vec<usize>,
    pub uses_vertex_colours: bool,
    /// Whether the back of a face is not like its front, so that back-to-back twins must both stay.
    pub is_one_sided: bool,
}

/// The game also decodes vertex colours to linear bytes before it blends them.
static LINEAR: LazyLock<[u8; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| (from_srgb(byte as f32 / 255.0) * 255.0).round() as u8));

pub fn bounds<'a>(buffers: impl Iterator<Item = &'a Buffer>) -> Bounds {
    buffers.flat_map(|buffer| &buffer.positions).map(|position| axes::point(position.as_dvec3())).collect()
}

/// The slots must be in the order in which coplanar faces are stacked.
pub fn mesh(spm: &Spm, slots: &[Slot]) -> Result<Mesh, &'static str> {
    let mut parts: Vec<Part> = slots.iter().zip(0..).map(|(slot, number)| part(spm, slot, number)).collect();
    Part::separate_twins(&mut parts, |part| slots[part].is_one_sided);
    let mut mesh = Mesh::split_at_seams();
    parts.into_iter().try_for_each(|part| mesh.add(part))?;
    Ok(mesh)
}

fn part(spm: &Spm, slot: &Slot, number: u16) -> Part {
    let mut part = Part { slot: number, ..Part::default() };
    for buffer in slot.buffers.iter().map(|&index| &spm.buffers[index]) {
        let start = part.positions.len();
        // Swapping two axes mirrors, so each triangle is reversed.
        part.triangles
            .extend(buffer.triangles.iter().map(|&[a, b, c]| [a, c, b].map(|own| start as u32 + u32::from(own))));
        part.positions.extend(buffer.positions.iter().map(|position| axes::point(position.as_dvec3())));
        part.normals.extend(buffer.normals.iter().map(|normal| normal.xzy()));
        for (uvs, set) in buffer.uvs.iter().zip(0..).filter(|(uvs, _)| !uvs.is_empty()) {
            let own = part.uvs.entry(set).or_default();
            own.resize(start, Vec2::ZERO);
            own.extend(uvs.iter().map(|uv| Vec2::new(uv.x, 1.0 - uv.y)));
        }
        part.uvs.values_mut().for_each(|uvs| uvs.resize(part.positions.len(), Vec2::ZERO));
        if slot.uses_vertex_colours {
            let linear = |colour: &[u8; 3]| colour.map(|byte| LINEAR[usize::from(byte)]);
            part.colours.extend(buffer.colours.iter().map(linear).map(|[red, green, blue]| [red, green, blue, 255]));
        }
    }
    part
}
