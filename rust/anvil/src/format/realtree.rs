//! `RealTreeMesh`: two material references and a dump of 32-bit memory, the image.
//!
//! Where the image starts is in doubt. The published reader takes it to be the tail of the body; its own observations
//! suggest 60 bytes earlier, where the records fall on multiples of 16. The header is the same bytes either way, and
//! offsets here count from the earlier, aligned start. Pointers lead to different bytes, so each array has two records.

use std::io::SeekFrom::Start;

use binrw::BinRead;
use glam::{Vec2, Vec3};

use super::object::{Class, MANAGED_HEADER};
use super::{Parsed, Reader};

/// How much earlier the aligned image starts than the tail one.
pub const SHIFT: usize = 60;

#[derive(BinRead, Debug)]
struct PartHeader {
    #[br(pad_before = 6, assert(_class == Class::TREE_PART, "it has a part of class {_class}"))]
    _class: Class,
    material: u32,
    /// 0 for wood and 1 for leaves. An array of distances follows.
    #[br(pad_before = 4, assert(role < 2, "it has a part of role {role}, which is neither wood nor leaves"))]
    role: u32,
}

#[derive(BinRead, Debug)]
struct CompiledHeader {
    #[br(pad_before = 5, assert(_class == Class::COMPILED_TREE, "it has no compiled tree"))]
    _class: Class,
    size: u32,
}

/// The fields of the image that are understood. All but the counts and the centre are pointers.
#[derive(BinRead, Debug)]
pub struct ImageHeader {
    #[br(seek_before = Start(0x140))]
    pub node_count: u32,
    pub nodes: u32,
    node_backups: u32,
    pub branch_count: u32,
    branches: u32,
    #[br(pad_before = 4)]
    pub leaf_count: u32,
    pub leaves: u32,
    #[br(seek_before = Start(0x190))]
    to_0x3b0: u32,
    to_0x390: u32,
    #[br(seek_before = Start(0x210), map = Vec3::from_array)]
    pub crown_centre: Vec3,
    #[br(seek_before = Start(0x2BC))]
    to_0x3d0: u32,
    #[br(seek_before = Start(0x390))]
    counts_again: [u32; 2],
    #[br(seek_before = Start(0x3A0))]
    node_states: u32,
    leaf_states: u32,
    #[br(seek_before = Start(0x3BC))]
    pub rings: u32,
    pub leaf_centres: u32,
}

/// A point of the skeleton, 80 bytes.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct Node {
    #[br(map = Vec3::from_array)]
    pub position: Vec3,
    #[br(pad_before = 0x28)]
    pub branch: u16,
}

/// The ring of a node, or the centre of a leaf with a scale that is not used; 32 bytes.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct Sphere {
    #[br(map = Vec3::from_array)]
    pub position: Vec3,
    pub radius: f32,
}

/// The sizes and vectors of a leaf that both readings use.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct LeafShape {
    /// `s`, which multiplies the vectors in the tail reading.
    pub size: f32,
    /// `h`, half the diagonal in the aligned reading.
    #[br(pad_before = 4)]
    pub half_diagonal: f32,
    /// The four points of the tail reading. Aligned, the last two are opposite corners.
    #[br(map = |vectors: [[f32; 3]; 4]| vectors.map(Vec3::from_array))]
    pub vectors: [Vec3; 4],
}

/// The rest of a leaf.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct LeafCard {
    /// Aligned, the other two corners.
    #[br(map = |vectors: [[f32; 3]; 2]| vectors.map(Vec3::from_array))]
    pub vectors: [Vec3; 2],
    /// A place in the table of kinds.
    pub kind: u8,
    /// The UV corner of each point.
    #[br(pad_before = 2, pad_after = 1)]
    pub permutation: [u8; 4],
}

/// A leaf in the aligned reading, 92 bytes.
pub type AlignedLeaf = (LeafShape, LeafCard);
/// A leaf in the tail reading, 92 bytes.
pub type TailLeaf = (LeafCard, LeafShape);

/// A node in the tail reading.
#[derive(BinRead, Debug)]
pub struct TailNode(#[br(pad_before = 0x14)] pub Node);

/// A sphere in the tail reading.
#[derive(BinRead, Debug)]
pub struct TailSphere(#[br(pad_before = 4)] pub Sphere);

/// A patch of the leaf texture.
#[derive(Debug, Clone, Copy)]
pub struct Kind {
    pub code: f32,
    /// With v running down the image. The diagonals are 0 to 3 and 1 to 2.
    pub uvs: [Vec2; 4],
}

#[derive(Debug)]
pub struct TreeBody<'a> {
    /// The material ids of the wood and of the leaves.
    pub materials: [u32; 2],
    pub header: ImageHeader,
    /// The address at which the image was dumped.
    pub base: u32,
    /// The bytes between the word that gives the image's size and the tail; 60 if the aligned image starts there.
    pub gap: usize,
    /// From the aligned start to the end of the body.
    image: &'a [u8],
}

impl<'a> TreeBody<'a> {
    /// Parses the header, and checks that every array lies within the image.
    pub fn parse(body: &'a [u8]) -> Parsed<Self> {
        let mut reader = Reader::at(body, MANAGED_HEADER + 5);
        let mut materials = [None; 2];
        let parts = reader.read()?;
        reader.clone().take(parts, 26, "parts")?;
        for _ in 0..parts {
            let part: PartHeader = reader.read()?;
            reader.array(4, "distances")?;
            materials[part.role as usize].get_or_insert(part.material);
        }
        let [Some(wood), Some(leaves)] = materials else { return Err("it lacks either wood or leaves".into()) };

        let size = reader.read::<CompiledHeader>()?.size;
        if Reader(reader.0).read::<[u32; 2]>()? != [154, 12_345] {
            return Err("its image is of an unknown version".into());
        }
        reader.take(size, 1, "bytes of image")?;
        let image = Reader::at(body, (body.len() - size as usize).saturating_sub(SHIFT)).0;
        let header: ImageHeader = Reader(image).read()?;

        let base = header.to_0x390.wrapping_sub(0x390);
        if [header.to_0x3b0, header.to_0x3d0] != [0x3B0, 0x3D0].map(|offset| base.wrapping_add(offset)) {
            return Err("the pointers in its header disagree about where it was in memory".into());
        }
        let tree = Self { materials: [wood, leaves], header, base, gap: reader.0.len(), image };
        tree.check_arrays(size.into())?;
        Ok(tree)
    }

    fn check_arrays(&self, size: u64) -> Parsed<()> {
        let h = &self.header;
        let arrays = [
            ("nodes", h.nodes, h.node_count, 80),
            ("node backups", h.node_backups, h.node_count, 32),
            ("branches", h.branches, h.branch_count, 44),
            ("leaves", h.leaves, h.leaf_count, 92),
            ("node states", h.node_states, h.node_count, 72),
            ("leaf states", h.leaf_states, h.leaf_count, 24),
            ("rings", h.rings, h.node_count, 32),
            ("leaf centres", h.leaf_centres, h.leaf_count, 32),
        ];
        for (what, pointer, count, record) in arrays.into_iter().filter(|array| array.2 > 0) {
            let Some(start) = pointer.checked_sub(self.base).map(u64::from).filter(|&start| start < size) else {
                return Err(format!("the pointer to its {what}, {pointer:#010X}, leads outside its image"));
            };
            if start + u64::from(count) * record > size {
                return Err(format!("it claims {count} {what}, more than its image has room for"));
            }
        }
        if h.counts_again != [h.node_count, h.leaf_count] {
            return Err("its two sets of counts disagree".into());
        }
        Ok(())
    }

    /// Whether the arrays follow one another as they do in every known tree. Drawing does not depend on it.
    pub fn has_usual_order(&self) -> bool {
        let h = &self.header;
        let gap = |from: u32, bytes: u32, to: u32| to.wrapping_sub(from).wrapping_sub(bytes);
        let (nodes, leaves) = (h.node_count, h.leaf_count);
        let tight = [gap(h.nodes, 80 * nodes, h.node_backups), gap(h.node_backups, 32 * nodes, h.leaves)];
        let padded = [
            gap(h.node_states, 72 * nodes, h.leaf_states),
            gap(h.leaf_states, 24 * leaves, h.rings),
            gap(h.rings, 32 * nodes, h.leaf_centres),
        ];
        tight == [0; 2] && padded.iter().all(|&gap| gap < 16)
    }

    /// The records that a pointer leads to, `shift` bytes after their aligned place.
    pub fn array<T>(&self, pointer: u32, shift: usize, count: u32, size: usize) -> Parsed<Vec<T>>
    where
        T: BinRead<Args<'static> = ()>,
    {
        Reader::at(self.image, pointer.wrapping_sub(self.base) as usize + shift).list(count, size, "records")
    }

    /// The layout of this table is unknown, so its records are found by the grey vertex colour in each.
    pub fn kinds(&self) -> Parsed<Vec<Kind>> {
        const GREY: u32 = 0x3F00_8081;
        let (mut kinds, mut at) = (Vec::new(), 0x33C);
        while at < 0x4DC {
            let Ok(([GREY, GREY, GREY], code)) = Reader::at(self.image, at).read::<([u32; 3], f32)>() else {
                at += 4;
                continue;
            };
            let stored = if code >= 100.0 { 3 } else { 4 };
            let uvs: Vec<[f32; 2]> = Reader::at(self.image, at - 8 * stored).list(stored as u32, 8, "UVs")?;
            if !uvs.as_flattened().iter().all(|value| (-0.001..=1.001).contains(value)) {
                return Err(format!("its leaf kind {} has UVs outside the texture", kinds.len()));
            }
            let uv = |corner: usize| Vec2::from(uvs[corner]).clamp(Vec2::ZERO, Vec2::ONE);
            kinds.push(Kind {
                code,
                uvs: [uv(0), uv(1), uv(2), if stored == 4 { uv(3) } else { uv(1) + uv(2) - uv(0) }],
            });
            at += 16;
        }
        if kinds.is_empty() { Err("it has no table of leaf kinds".into()) } else { Ok(kinds) }
    }
}
