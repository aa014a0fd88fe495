//! `Mesh`, without the editor's sub-meshes and without bones.

use glam::{Vec3, Vec3Swizzles};

use super::Id;
use crate::bytes::Bytes;
use crate::modelling::Mesh;

pub fn fields(parts: &[(Mesh, Id)], painted: bool) -> Vec<u8> {
    let packed = |direction: Vec3| (direction.xzy() * 127.5 + 128.0).to_array().map(|value| value as u8);
    let [mut vertices, mut indices, mut ranges, mut palettes]: [Bytes; 4] = Default::default();
    let mut first = 0;
    for (number, (part, _)) in parts.iter().enumerate() {
        for (vertex, tangent) in part.vertices.iter().zip(part.tangents()) {
            let ([red, green, blue, alpha], handedness) = (vertex.masks, if tangent.w < 0.0 { 255 } else { 0 });
            vertices.z_up(vertex.position).raw(&packed(vertex.normal)).u8(0);
            vertices.raw(&packed(tangent.truncate())).u8(handedness);
            vertices.raw(&[blue, green, red, alpha][..if painted { 4 } else { 0 }]).floats(&vertex.uv.to_array());
        }
        ranges.u32(4).size(first).size(part.vertices.len()).size(indices.0.len() / 2).size(part.triangles.len()).u32(0);
        palettes.raw(&[3, 1, 0]).short(number).short(part.vertices.len());
        // Exchanging two axes mirrors the mesh, so its triangles are turned round.
        indices.each(part.triangles.iter().flat_map(|&[a, b, c]| [a, c, b]), |out, at| out.short(first + at as usize));
        first += part.vertices.len();
    }
    let (stride, flags) = if painted { (32, 64) } else { (28, 0) };
    let streams = [&vertices.0[..], &indices.0, &ranges.0].concat();
    let data = Bytes::of(|out| {
        out.u32(16).u32(0).u32(stride).size(vertices.0.len()).u32(stride).size(vertices.0.len()).size(indices.0.len());
        out.u32(0).u32(flags).size(parts.len()).u32(0).size(streams.len()).raw(&streams);
        out.raw(&palettes.0).zeros(40 * parts.len() - palettes.0.len())
    });
    Bytes::of(|out| {
        out.zeros(13).raw(&[1, 1]).zeros(5).inline("CompiledMesh").size(data.len()).raw(&data);
        out.u32(16).u32(32).list(parts, |out, (_, material)| out.u32(material.0))
    })
}
