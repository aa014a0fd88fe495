//! Static and skinned meshes.

use binrw::BinRead;

use super::object::{Class, MANAGED_HEADER};
use super::{Parsed, Reader};

/// Opens the compiled data, and is followed by the vertex streams, the indices and the ranges.
#[derive(BinRead, Debug)]
struct CompiledHeader {
    /// Morph targets, which follow the stream that is drawn.
    #[br(pad_before = 4)]
    extra_streams: u32,
    stride: u32,
    stream_bytes: u32,
    #[br(pad_before = 8)]
    index_bytes: u32,
    #[br(pad_before = 4)]
    flags: u32,
    #[br(pad_after = 8)]
    ranges: u32,
}

/// The triangles of one material. Indices count from the start of the whole stream.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct DrawRange {
    #[br(assert(_primitive == 4, "it has a range of primitive {_primitive}, which is not a triangle list"))]
    _primitive: u32,
    #[br(pad_before = 8)]
    pub first_index: u32,
    pub triangles: u32,
}

/// Where the elements of a vertex are. It opens with three floats of position and four bytes of normal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct VertexLayout {
    pub stride: usize,
    /// Bytes B, G, R, A.
    pub colour: Option<usize>,
    pub uvs: [Option<usize>; 2],
}

trackside_scene::key_bytes!(struct VertexLayout { stride, colour, uvs });

impl VertexLayout {
    fn of(header: &CompiledHeader) -> Parsed<Self> {
        let size = |present: bool, bytes: usize| if present { bytes } else { 0 };
        let colour = size(header.flags & 64 != 0, 4);
        let second_uv = size(header.flags & 4 != 0 && header.extra_streams == 0, 8);
        let (stride, skin) = (header.stride as usize, size(header.flags & 3 != 0, 8));
        // What is left over is a tangent, and then a third float of the first UV.
        let Some(spare @ (0 | 4 | 8)) = stride.checked_sub(24 + colour + second_uv + skin) else {
            return Err(format!("its vertices of {stride} bytes do not fit the flags {}", header.flags));
        };
        let after_tangent = 16 + spare.min(4);
        let uvs = [Some(after_tangent + colour), (second_uv > 0).then_some(24 + spare + colour)];
        Ok(Self { stride, colour: (colour > 0).then_some(after_tangent), uvs })
    }
}

#[derive(Debug)]
pub struct MeshBody<'a> {
    pub layout: VertexLayout,
    pub is_character: bool,
    pub vertices: &'a [u8],
    /// For each range, its material id and its u16 indices.
    pub ranges: Vec<(u32, &'a [u8])>,
}

/// Each may span all the vertices, so their number multiplies the work.
const MOST_RANGES: u32 = 1024;

impl<'a> MeshBody<'a> {
    /// Finds the compiled data behind the editor's copies of the ranges and the bones.
    pub fn parse(body: &'a [u8]) -> Parsed<Self> {
        Self::walk(body).or_else(|cause| {
            // The editor's copies are the least known part, and nothing in them is drawn.
            let class = Class::COMPILED_MESH.0.to_le_bytes();
            let mut starts = body.windows(4).enumerate().filter(|(_, word)| *word == class).take(16);
            starts.find_map(|(at, _)| Self::compiled(Reader::at(body, at)).ok()).ok_or(cause)
        })
    }

    fn walk(body: &'a [u8]) -> Parsed<Self> {
        let mut reader = Reader::at(body, MANAGED_HEADER + 5);
        for _ in 0..reader.read::<u32>()? {
            reader.read::<u8>()?;
            skip_sub_mesh(&mut reader, 0)?;
        }
        reader.array(76, "bones")?;
        reader.read::<[u8; 11]>()?;
        Self::compiled(reader)
    }

    fn compiled(mut reader: Reader<'a>) -> Parsed<Self> {
        if reader.read::<Class>()? != Class::COMPILED_MESH {
            return Err("it has no compiled mesh".into());
        }
        let mut data = Reader(reader.array(1, "bytes of mesh data")?);
        let [_, _, count] = reader.read::<[u32; 3]>()?;
        if count > MOST_RANGES {
            return Err(format!("it has {count} materials, and at most {MOST_RANGES} can be read"));
        }
        let materials: Vec<u32> = reader.list(count, 4, "materials")?;
        if !reader.0.is_empty() {
            return Err("it goes on after its list of materials".into());
        }

        let header: CompiledHeader = data.read()?;
        let layout = VertexLayout::of(&header)?;
        let vertices = data.take(header.stream_bytes, 1, "bytes of vertices")?;
        data.take(header.extra_streams, vertices.len(), "morph targets")?;
        let indices = data.take(header.index_bytes, 1, "bytes of indices")?;
        let ranges: Vec<DrawRange> = data.list(header.ranges, 24, "draw ranges")?;
        if ranges.len() != materials.len() {
            return Err(format!("it has {} draw ranges but {count} materials", ranges.len()));
        }
        if ranges.iter().map(|range| 6 * u64::from(range.triangles)).sum::<u64>() > indices.len() as u64 {
            return Err("its draw ranges claim more triangles than it has".into());
        }
        let ranges = materials.into_iter().zip(ranges).map(|(material, range)| {
            Ok((material, Reader::at(indices, 2 * range.first_index as usize).take(range.triangles, 6, "triangles")?))
        });
        Ok(Self { layout, is_character: header.flags & 1 != 0, vertices, ranges: ranges.collect::<Parsed<_>>()? })
    }
}

fn skip_sub_mesh(reader: &mut Reader, depth: usize) -> Parsed<()> {
    /// Steps over arrays of these record sizes; 0 stands for a lone word.
    fn skip(reader: &mut Reader, sizes: &[usize]) -> Parsed<()> {
        sizes.iter().try_for_each(|&size| reader.array(size, "records in a sub-mesh").map(drop))
    }
    reader.read::<[u8; MANAGED_HEADER]>()?;
    skip(reader, &[0, 2, 4, 0, 4, 1, 12, 12, 12, 12, 4, 4, 4, 0, 4, 0, 0])?;
    for _uv_channel in 0..reader.read::<u32>()? {
        reader.read::<[u8; 13]>()?;
        skip(reader, &[8, 4])?;
    }
    reader.read::<u32>()?;
    for _morph in 0..reader.read::<u32>()? {
        skip(reader, &[0, 0, 0, 12, 12, 8])?;
    }
    match reader.read::<[u8; 8]>()? {
        [.., 3] => {}
        [.., 0] if depth < 8 => skip_sub_mesh(reader, depth + 1)?,
        _ => return Err("a sub-mesh has an unknown layout".into()),
    }
    reader.read::<u32>().map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout(flags: u32, stride: u32, extra_streams: u32) -> Parsed<(Option<usize>, [Option<usize>; 2])> {
        let header = CompiledHeader { extra_streams, stride, stream_bytes: 0, index_bytes: 0, flags, ranges: 0 };
        VertexLayout::of(&header).map(|layout| (layout.colour, layout.uvs))
    }

    #[test]
    fn every_vertex_layout_of_the_game() {
        let known = [
            ((0, 28, 0), None, 20, None),
            ((1, 36, 0), None, 20, None),
            ((1, 40, 0), None, 20, None),
            ((4, 36, 0), None, 20, Some(28)),
            ((6, 44, 0), None, 20, Some(28)),
            ((6, 48, 0), None, 20, Some(32)),
            ((64, 32, 0), Some(20), 24, None),
            ((65, 44, 0), Some(20), 24, None),
            ((68, 40, 0), Some(20), 24, Some(32)),
            ((70, 48, 0), Some(20), 24, Some(32)),
            ((4, 24, 2), None, 16, None),
            ((68, 28, 1), Some(16), 20, None),
        ];
        for ((flags, stride, morphs), colour, first, second) in known {
            assert_eq!(layout(flags, stride, morphs), Ok((colour, [Some(first), second])), "{flags} {stride}");
        }
        assert!(layout(68, 28, 0).is_err() && layout(0, 0, 0).is_err() && layout(0, 30, 0).is_err());
    }

    #[test]
    fn sub_meshes_are_walked_without_the_search() {
        let forge = crate::archive::Forge::open(
            concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/data/anvil/DataPC_01.forge").as_ref(),
        )
        .unwrap();
        let meshes = forge.objects().filter_map(|object| object.open().ok()).filter(|o| o.class == Class::MESH);
        let bodies: Vec<_> = meshes.map(|mut mesh| mesh.body().unwrap()).collect();
        assert!(bodies.iter().any(|body| body[14] > 0));
        assert!(bodies.iter().all(|body| MeshBody::walk(body).is_ok()));
    }
}
