//! The blobs of a `.modelbin`, from Forza Horizon 2 to Forza Horizon 6.

use std::io::Cursor;

use binrw::BinRead;

use super::{List, Parsed, Skipped, Str32, Version, expect_end, read, read_with, slice};

/// The LOD mask of something that belongs to no level: a breakage fragment, or a simple model.
pub const NO_LOD: u16 = 0xFFFF;

#[derive(BinRead)]
#[br(import(version: Version))]
struct ModelFields {
    mesh_count: u16,
    #[br(pad_before = 6)]
    has_lod: u8,
    #[br(pad_before = 3)]
    lod_mask: u16,
    #[br(if(version >= Version(1, 4)))]
    _flags: [u8; 4],
    #[br(if(version >= Version(1, 5)))]
    variant_count: u32,
}

/// The `Modl` blob.
#[derive(Debug, Clone)]
pub struct ModelHeader {
    /// Whether the file holds one or more levels of a model, as opposed to a fragment or a simple model.
    pub has_lod: bool,
    /// Bit `k + 1` means LOD `k`.
    pub lod_mask: u16,
    /// For each variant, the material group of each mesh.
    pub variants: Vec<Vec<u8>>,
}

impl ModelHeader {
    /// Reads the blob.
    pub fn parse(bytes: &[u8], version: Version) -> Parsed<Self> {
        let mut cursor = Cursor::new(bytes);
        let fields: ModelFields = read_with(&mut cursor, (version,))?;
        let size = u64::from(fields.variant_count) * u64::from(fields.mesh_count);
        let table = slice(bytes, cursor.position(), size).ok_or("its variant table is cut short")?;
        if version > Version(1, 5) {
            cursor.set_position(cursor.position() + size);
            expect_end(&cursor).map_err(|cause| format!("Modl version {version} is unknown: {cause}"))?;
        }
        Ok(Self {
            has_lod: fields.has_lod != 0 && fields.lod_mask != NO_LOD,
            lod_mask: fields.lod_mask,
            // A placement's variant is one byte.
            variants: table.chunks(fields.mesh_count.max(1).into()).take(256).map(Vec::from).collect(),
        })
    }
}

/// The `MatI` id for spring, summer, autumn and winter. -1 means summer's.
pub type MaterialGroup = [i16; 4];

#[binrw::parser(reader, endian)]
fn material_groups(version: Version) -> binrw::BinResult<Vec<MaterialGroup>> {
    Ok(match version {
        _ if version >= Version(1, 13) => List::<MaterialGroup>::read_options(reader, endian, ())?.0,
        _ if version >= Version(1, 9) => vec![MaterialGroup::read_options(reader, endian, ())?],
        _ => vec![[-1, i16::read_options(reader, endian, ())?, -1, -1]],
    })
}

/// A `Mesh` blob: one index range, one layout and one choice of material.
#[derive(BinRead, Debug, Clone)]
#[br(import(version: Version))]
#[allow(dead_code)]
pub struct Draw {
    /// The variant table picks one.
    #[br(parse_with = material_groups, args(version))]
    pub groups: Vec<MaterialGroup>,
    /// The bone that a car importer would apply.
    pub bone: i16,
    /// Bit `k + 1` means LOD `k`.
    #[br(pad_after = 2)]
    pub lod_mask: u16,
    /// Passes; see the constants. Old versions do not store the two shadow bits.
    #[br(map = |passes: u16| if version < Version(1, 7) { passes | 0x18 } else { passes })]
    pub passes: u16,
    /// The order within a pass.
    pub order: u8,
    /// Not 0 on a skinned mesh.
    #[br(if(version >= Version(1, 2)))]
    pub skin_influences: u8,
    #[br(if(version >= Version(1, 10)))]
    morph_count: u32,
    #[br(if(version >= Version(1, 2) && version < Version(1, 10)))]
    narrow_morph_count: u8,
    #[br(if(version >= Version(1, 3)))]
    morph_is_damage: u8,
    /// Not 0 for 32-bit indices.
    pub wide_indices: u8,
    /// 4 is a triangle list.
    pub topology: u16,
    /// An `IndB` id.
    pub index_buffer: i32,
    /// Bytes into the index data.
    pub index_offset: i32,
    /// Indices past that offset.
    pub first_index: i32,
    /// Added to every index; negative outside the first vertex run.
    pub base_vertex: i32,
    /// Three for each triangle.
    pub index_count: u32,
    triangle_count: i32,
    #[br(if(version >= Version(1, 6)))]
    statistics: [u32; 2],
    #[br(if(version >= Version(1, 11)))]
    referenced_vertices: Skipped<4>,
    /// A `VLay` id.
    pub layout: i32,
    /// The vertex buffers.
    #[br(args(version))]
    pub bindings: List<Binding>,
    #[br(if(version >= Version(1, 4)))]
    morph_and_skin_buffers: [i32; 2],
    constant_buffers: Skipped<4>,
    #[br(if(version >= Version(1, 1)))]
    source_mesh: u32,
    /// For each UV set: u offset, u scale, v offset, v scale.
    #[br(if(version >= Version(1, 5), [[0.0, 1.0, 0.0, 1.0]; 5]))]
    pub uv_transforms: [[f32; 4]; 5],
    /// Of quantised positions.
    #[br(if(version >= Version(1, 8), [1.0; 4]))]
    pub scale: [f32; 4],
    /// Of quantised positions.
    #[br(if(version >= Version(1, 8)))]
    pub translate: [f32; 4],
}

impl Draw {
    /// Drawn in the blended pass.
    pub const BLENDED: u16 = 0x04;
    /// Drawn with alpha to coverage.
    pub const CUT_OUT: u16 = 0x20;

    /// Reads the blob, which must end with its last field. A newer version is accepted on that condition.
    pub fn parse(bytes: &[u8], version: Version) -> Parsed<Self> {
        let mut cursor = Cursor::new(bytes);
        let draw = read_with(&mut cursor, (version,)).and_then(|draw| expect_end(&cursor).map(|()| draw));
        let state = if version > Version(1, 13) { "is unknown" } else { "does not fit it" };
        draw.map_err(|cause| format!("Mesh version {version} {state}: {cause}"))
    }

    /// For estimates only: the stored count where it is possible, or else the game's mean of 0.92 for each triangle.
    pub fn likely_vertices(&self) -> usize {
        let stored = Some(self.statistics[1]).filter(|count| (3..=self.index_count).contains(count));
        stored.map_or(self.index_count as usize * 92 / 300, |count| count as usize)
    }

    /// Whether it has a colour pass, and is neither an occluder nor only a shadow caster.
    pub fn is_visible(&self) -> bool {
        self.passes & 0x40 == 0 && self.passes & 0x10 != 0 && self.passes & 0x27 != 0
    }
}

/// A vertex buffer bound to an input slot.
#[derive(BinRead, Debug, Clone)]
#[br(import(version: Version))]
pub struct Binding {
    /// A `VerB` id.
    pub buffer: i32,
    /// Matches [`Element::slot`].
    pub slot: u32,
    /// Bytes from one vertex to the next.
    pub stride: u32,
    /// Bytes into the buffer's elements.
    pub offset: u32,
    #[br(if(version >= Version(1, 12)))]
    _zero: u32,
}

/// A `VLay` blob, as far as its elements.
#[derive(BinRead, Debug)]
pub struct VertexFormat {
    /// Semantic names, such as `POSITION`.
    pub names: List<Str32, u16>,
    /// In the order in which they are stored in each slot.
    pub elements: List<Element, u16>,
}

/// One vertex attribute.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct Element {
    /// A place in [`VertexFormat::names`].
    pub name: u16,
    /// The 1 of `TEXCOORD1`.
    pub index: u16,
    /// The input slot.
    pub slot: u16,
    /// Not 0 for per-instance data.
    pub per_instance: u16,
    /// A DXGI format.
    pub format: u32,
    /// Bytes into the vertex; -1 for directly after the slot's previous element.
    pub offset: i32,
    _step_rate: u32,
}

impl VertexFormat {
    /// Whether an element is the per-vertex attribute of this name and index.
    pub fn is(&self, element: &Element, name: &str, index: u16) -> bool {
        (element.index, element.per_instance) == (index, 0)
            && self.names.get(usize::from(element.name)).is_some_and(|own| own.0 == name)
    }

    /// Whether it has an attribute.
    pub fn has(&self, name: &str, index: u16) -> bool {
        self.elements.iter().any(|element| self.is(element, name, index))
    }
}

/// The elements of an `IndB` or `VerB` blob.
pub fn buffer_elements(bytes: &[u8], version: Version) -> Parsed<&[u8]> {
    let [_count, size]: [u32; 2] = read(&mut Cursor::new(bytes))?;
    let start = if version < Version(1, 0) { 12 } else { 16 };
    slice(bytes, start, size.into()).ok_or_else(|| "a buffer is shorter than it says".into())
}

/// A `Skel` blob.
#[derive(BinRead, Debug)]
pub struct Skeleton {
    /// Each bone's name, links and local matrix.
    pub bones: List<(Skipped<1>, [i16; 3], [f32; 16]), u16>,
}
