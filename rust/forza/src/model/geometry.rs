//! Decoding one mesh's indices and vertices.

use glam::{DVec3, Vec2, Vec3};
use half::f16;
use rayon::prelude::*;
use trackside_scene::Part;

use super::ModelFile;
use crate::axes;
use crate::format::model::{Draw, VertexFormat};
use crate::format::{Parsed, slice};

const SNORM16_X4: u32 = 13;
const SNORM16_X2: u32 = 37;
const UNORM16_X2: u32 = 35;
const UNORM8_X4: u32 = 28;
const UNORM10_X3: u32 = 24;
const FLOAT_X4: u32 = 2;
const FLOAT_X3: u32 = 6;
const FLOAT_X2: u32 = 16;
const HALF_X4: u32 = 10;
const HALF_X2: u32 = 34;

fn format_size(format: u32) -> Parsed<i64> {
    match format {
        SNORM16_X2 | UNORM16_X2 | UNORM8_X4 | UNORM10_X3 | HALF_X2 => Ok(4),
        SNORM16_X4 | HALF_X4 | FLOAT_X2 => Ok(8),
        FLOAT_X3 => Ok(12),
        FLOAT_X4 => Ok(16),
        _ => Err(format!("vertex format {format} is unknown")),
    }
}

fn word(bytes: &[u8], index: usize) -> u16 {
    u16::from_le_bytes([bytes[2 * index], bytes[2 * index + 1]])
}

fn snorm(bytes: &[u8], index: usize) -> f64 {
    (f64::from(word(bytes, index) as i16) / 32_767.0).max(-1.0)
}

fn unorm(bytes: &[u8], index: usize) -> f32 {
    f32::from(word(bytes, index)) / 65_535.0
}

fn half(bytes: &[u8], index: usize) -> f32 {
    f16::from_bits(word(bytes, index)).to_f32()
}

fn float(bytes: &[u8], index: usize) -> f32 {
    f32::from_le_bytes(bytes.as_chunks().0[index])
}

/// Mapping an array would cost a call for each vertex.
fn three<T>(value: impl Fn(&[u8], usize) -> T, bytes: &[u8]) -> [T; 3] {
    [value(bytes, 0), value(bytes, 1), value(bytes, 2)]
}

/// The change of axes is a mirror, so the winding turns round.
fn stored_triangles<const WIDTH: usize>(bytes: &[u8], index: impl Fn([u8; WIDTH]) -> u32 + Sync) -> Vec<[u32; 3]> {
    let stored = bytes.as_chunks().0.as_chunks().0.par_iter().with_min_len(Part::GRAIN);
    stored.map(|&[a, b, c]| [index(a), index(c), index(b)]).collect()
}

/// One attribute of the vertices that a mesh uses. Every address has been checked.
struct Column<'a> {
    format: u32,
    data: &'a [u8],
    start: i64,
    stride: i64,
    vertices: &'a [u32],
}

impl Column<'_> {
    fn value(&self, vertex: u32) -> &[u8] {
        &self.data[(self.start + i64::from(vertex) * self.stride) as usize..]
    }

    fn each_vertex<T: Send>(&self, decode: impl Fn(u32) -> T + Sync) -> Vec<T> {
        self.vertices.par_iter().with_min_len(Part::GRAIN).map(|&vertex| decode(vertex)).collect()
    }

    fn decode<T: Send>(&self, decode: impl Fn(&[u8]) -> T + Sync) -> Vec<T> {
        self.each_vertex(|vertex| decode(self.value(vertex)))
    }

    fn unsupported<T>(&self, name: &str) -> Parsed<T> {
        Err(format!("its {name} have vertex format {}, which is not supported", self.format))
    }
}

impl ModelFile<'_> {
    /// Decodes a mesh in scene axes, relative to `pivot`.
    pub fn part(&self, draw: &Draw, pivot: DVec3) -> Parsed<Part> {
        let (vertices, triangles) = self.triangles(draw)?;
        let mut part = Part { triangles, ..Part::default() };
        if vertices.is_empty() {
            return Ok(part);
        }
        let layout = self.layout(draw)?;
        let column = |name, index| self.column(draw, &layout, &vertices, name, index);

        let positions = column("POSITION", 0)?.ok_or("it has no positions")?;
        let [scale, translate] = [draw.scale, draw.translate].map(|[x, y, z, _]| axes::point([x, y, z]));
        part.positions = match positions.format {
            SNORM16_X4 => positions.decode(|b| axes::point(three(snorm, b)) * scale + (translate - pivot)),
            FLOAT_X3 | FLOAT_X4 => positions.decode(|b| axes::point(three(float, b)) - pivot),
            _ => positions.unsupported("positions")?,
        };
        if let Some(normals) = column("NORMAL", 0)? {
            let normal = |xyz: [f32; 3]| Vec3::new(xyz[0], xyz[2], xyz[1]);
            part.normals = match normals.format {
                // The normal's x is in the position's w.
                SNORM16_X2 if positions.format == SNORM16_X4 => normals.each_vertex(|vertex| {
                    let (p, n) = (positions.value(vertex), normals.value(vertex));
                    normal([snorm(p, 3) as f32, snorm(n, 0) as f32, snorm(n, 1) as f32])
                }),
                HALF_X4 => normals.decode(|b| normal(three(half, b))),
                FLOAT_X3 | FLOAT_X4 => normals.decode(|b| normal(three(float, b))),
                _ => normals.unsupported("normals")?,
            };
        }
        for (&[u_offset, u_scale, v_offset, v_scale], set) in draw.uv_transforms.iter().zip(0u8..) {
            let Some(uvs) = column("TEXCOORD", set.into())? else { continue };
            let uv = |[u, v]: [f32; 2]| Vec2::new(u * u_scale + u_offset, 1.0 - (v * v_scale + v_offset));
            let decoded = match uvs.format {
                UNORM16_X2 => uvs.decode(|b| uv([unorm(b, 0), unorm(b, 1)])),
                HALF_X2 => uvs.decode(|b| uv([half(b, 0), half(b, 1)])),
                FLOAT_X2 => uvs.decode(|b| uv([float(b, 0), float(b, 1)])),
                _ => uvs.unsupported("UVs")?,
            };
            part.uvs.insert(set, decoded);
        }
        if let Some(colours) = column("COLOR", 0)?.filter(|colours| colours.format == UNORM8_X4) {
            part.colours = colours.decode(|b| [b[0], b[1], b[2], b[3]]);
        }
        Ok(part)
    }

    /// The stored numbers of the vertices to decode, in order, and triangles that count within that list.
    fn triangles(&self, draw: &Draw) -> Parsed<(Vec<u32>, Vec<[u32; 3]>)> {
        if draw.topology != 4 {
            return Err(format!("topology {} is not a triangle list", draw.topology));
        }
        let width = if draw.wide_indices == 0 { 2 } else { 4 };
        let start =
            u64::try_from(i64::from(draw.index_offset) + i64::from(draw.first_index) * width).unwrap_or(u64::MAX);
        let bytes = slice(self.buffer(b"IndB", draw.index_buffer)?, start, u64::from(draw.index_count) * width as u64)
            .ok_or("its indices lie outside the index buffer")?;
        let mut triangles = match width {
            2 => stored_triangles(bytes, |index| u16::from_le_bytes(index).into()),
            _ => stored_triangles(bytes, u32::from_le_bytes),
        };
        let indices = triangles.as_flattened_mut();
        if indices.is_empty() {
            return Ok(Default::default());
        }
        let both = |a: (u32, u32), b: (u32, u32)| (a.0.min(b.0), a.1.max(b.1));
        let span = |own: &[u32]| own.iter().map(|&index| (index, index)).fold((u32::MAX, 0), both);
        let (low, high) = indices.par_chunks(3 * Part::GRAIN).map(span).reduce(|| (u32::MAX, 0), both);
        let mut vertices: Vec<u32>;
        if ((high - low) as usize) < 2 * indices.len() {
            vertices = (low..=high).collect();
            if low > 0 {
                indices.iter_mut().for_each(|index| *index -= low);
            }
        } else {
            vertices = indices.to_vec();
            vertices.sort_unstable();
            vertices.dedup();
            indices.iter_mut().for_each(|index| *index = vertices.partition_point(|vertex| vertex < index) as u32);
        }
        Ok((vertices, triangles))
    }

    fn column<'a>(
        &'a self,
        draw: &Draw,
        layout: &VertexFormat,
        vertices: &'a [u32],
        name: &str,
        index: u16,
    ) -> Parsed<Option<Column<'a>>> {
        let Some(position) = layout.elements.iter().position(|element| layout.is(element, name, index)) else {
            return Ok(None);
        };
        let element = layout.elements[position];
        let (mut offset, mut end) = (0, 0);
        for earlier in layout.elements[..=position].iter().filter(|earlier| earlier.slot == element.slot) {
            offset = if earlier.offset < 0 { end } else { earlier.offset.into() };
            end = offset + format_size(earlier.format)?;
        }
        let binding = draw.bindings.iter().find(|binding| binding.slot == u32::from(element.slot));
        let binding = binding.ok_or_else(|| format!("it binds no buffer to slot {}", element.slot))?;
        let data = self.buffer(b"VerB", binding.buffer)?;
        // Both the base vertex and the binding's offset apply, in every slot; one alone breaks all but the first run.
        let stride = i64::from(binding.stride.min(u16::MAX.into()));
        let base = i64::from(binding.offset) + i64::from(draw.base_vertex) * stride;
        let address = |vertex: u32| base + i64::from(vertex) * stride;
        if address(vertices[0]) + offset < 0 || address(vertices[vertices.len() - 1]) + end > data.len() as i64 {
            return Err("its vertices lie outside the vertex buffer".into());
        }
        Ok(Some(Column { format: element.format, data, start: base + offset, stride, vertices }))
    }
}

#[cfg(test)]
mod tests;
