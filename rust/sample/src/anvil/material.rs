//! `SKGenericMaterial` and `TextureMap`.

use glam::{Vec3, Vec4};

use super::Id;
use crate::bytes::Bytes;
use crate::paint::{Image, blocks};

/// What a texture holds, which decides its format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pixels {
    /// BC1, sRGB.
    Opaque,
    /// BC3, sRGB.
    WithAlpha,
    /// BC3, with x in alpha and y in green.
    Normal,
}

pub fn texture(mut image: Image, pixels: Pixels) -> Vec<u8> {
    let (size, srgb) = (image.size, pixels != Pixels::Normal);
    if !srgb {
        image.texels.iter_mut().for_each(|texel| *texel = Vec4::new(0.0, texel.y, 0.0, texel.x));
    }
    let bc3 = |block: &blocks::Block| {
        (u128::from(u64::from_le_bytes(blocks::bc1(block))) << 64
            | u128::from(u64::from_le_bytes(blocks::bc4(block, 3))))
        .to_le_bytes()
    };
    let mut levels = Vec::new();
    while image.size >= 4 {
        levels.push(match pixels {
            Pixels::Opaque => blocks::compress(&image.quantise(srgb), image.size, blocks::bc1),
            _ => blocks::compress(&image.quantise(srgb), image.size, bc3),
        });
        image = image.halved();
    }
    let format = [2, 5, 12][pixels as usize];
    let sampler = Bytes::of(|out| out.zeros(12).u32(1).u32(1).u32(1));
    let data = levels.concat();
    Bytes::of(|out| {
        out.size(size).size(size).u32(1).u32(format).u32(1).u32(srgb.into()).size(levels.len()).raw(&sampler);
        out.u32((!srgb).into()).zeros(11).u8(0).inline("CompiledTextureMap").size(data.len()).raw(&data);
        out.u32(2).u32(32).size(size).size(size).u32(1).size(levels.len()).u32(format).u32(1).u32(srgb.into());
        out.raw(&sampler)
    })
}

/// The state of the world in which a material is not drawn.
#[derive(Clone, Copy, Default)]
pub enum Hidden {
    #[default]
    Never,
    WhenGrey,
    WhenRestored,
}

#[derive(Clone, Copy)]
pub struct Material {
    pub diffuse: Id,
    pub normal: Id,
    /// A texture that the green of the vertex colour mixes in.
    pub second: Id,
    /// How often the textures repeat in a unit of UV.
    pub repeats: [f32; 2],
    /// Linear; it is stored as sRGB.
    pub tint: Vec3,
    /// The level and the power of the highlight.
    pub specular: [f32; 2],
    pub glow: f32,
    /// Alpha-tested and two-sided.
    pub cut_out: bool,
    pub water: bool,
    pub hidden: Hidden,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            diffuse: Id::default(),
            normal: Id::default(),
            second: Id::default(),
            repeats: [1.0; 2],
            tint: Vec3::ONE,
            specular: [0.25, 6.0],
            glow: 0.0,
            cut_out: false,
            water: false,
            hidden: Hidden::Never,
        }
    }
}

fn to_srgb(value: f32) -> f32 {
    if value < 0.003_130_8 { 12.92 * value } else { 1.0 + 1.055 * (value.powf(1.0 / 2.4) - 1.0) }
}

impl Material {
    pub(super) fn fields(&self) -> Vec<u8> {
        let floats = |values: &[f32]| Bytes::of(|out| out.floats(values));
        let slot = |spec: Id| Bytes::of(|out| out.u32(spec.0).floats(&self.repeats));
        let by_offset = [
            (26, vec![self.cut_out.into(), 128]),
            (36, vec![self.cut_out.into()]),
            (87, floats(&[self.glow])),
            (91, vec![self.water.into()]),
            (110, floats(&self.specular)),
            (168, floats(&self.tint.map(to_srgb).extend(1.0).to_array())),
            (192, slot(self.diffuse)),
            (233, slot(self.normal)),
            (265, floats(&[1.0])),
            (332, floats(&[1.0; 4])),
            (360, slot(self.second)),
            (525, vec![self.hidden as u8]),
        ];
        let mut body = vec![0; 647];
        by_offset.iter().for_each(|(offset, bytes)| body[*offset..][..bytes.len()].copy_from_slice(bytes));
        body.split_off(9)
    }
}
