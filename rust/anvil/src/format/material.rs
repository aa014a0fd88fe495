//! `SKGenericMaterial`, the game's one material.

use std::io::SeekFrom::Start;

use binrw::BinRead;

use super::flag;

/// A texture and the way it lies on the surface: turned, scaled, then offset, with v running down the image.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct Slot {
    /// The id of a [`TextureSpec`](super::texture::TextureSpec), or 0.
    pub spec: u32,
    pub scale: [f32; 2],
    pub offset: [f32; 2],
    pub degrees: f32,
    /// For u and v: 0 wraps, 1 clamps and 2 has a border.
    pub addressing: [u32; 2],
}

/// The second or third layer.
#[derive(BinRead, Debug)]
pub struct Layer {
    pub tint: [f32; 4],
    pub uv_set: u32,
    #[br(pad_before = 8)]
    pub diffuse: Slot,
    #[br(map = flag)]
    pub uses_alpha: bool,
}

#[derive(BinRead, Debug)]
pub struct GenericMaterial {
    /// 0 copy, 1 additive, 2 subtractive, 3 modulate, 4 alpha, 5 dodge, 6 additive by alpha.
    #[br(seek_before = Start(21))]
    pub blend: u32,
    #[br(map = flag)]
    pub blended: bool,
    #[br(map = flag)]
    pub alpha_test: bool,
    pub alpha_reference: u8,
    #[br(seek_before = Start(36), map = flag)]
    pub two_sided: bool,
    #[br(seek_before = Start(87))]
    pub self_illumination: f32,
    #[br(map = flag)]
    pub water: bool,
    #[br(seek_before = Start(110))]
    pub specular_level: f32,
    pub specular_power: f32,
    /// Times the vertex colour, it weighs the three layers.
    #[br(seek_before = Start(132))]
    pub mask: Slot,
    pub mask_uv_set: u32,
    pub tint: [f32; 4],
    #[br(seek_before = Start(192))]
    pub diffuse: Slot,
    #[br(seek_before = Start(233))]
    pub normal: Slot,
    pub normal_strength: f32,
    #[br(seek_before = Start(277))]
    pub specular: Slot,
    #[br(seek_before = Start(332))]
    pub second: Layer,
    #[br(seek_before = Start(401))]
    pub second_specular: Slot,
    #[br(seek_before = Start(434))]
    pub third: Layer,
    /// 0 never hidden, 1 hidden in the grey world, 2 hidden in the restored one.
    #[br(seek_before = Start(525))]
    pub hide_mode: u32,
}

impl GenericMaterial {
    const SIZE: usize = 647;

    /// `None` for a body of another size. Every install has a few, and their layout is unknown.
    pub fn parse(body: &[u8]) -> super::Parsed<Option<Self>> {
        (body.len() == Self::SIZE).then(|| super::Reader(body).read()).transpose()
    }

    /// Nothing marks a decal, but all are blended by alpha, as glass is.
    pub fn may_be_decal(&self) -> bool {
        self.blend == 4
    }
}
