//! A square image in linear light.

use std::sync::LazyLock;

use glam::{Vec2, Vec3, Vec4, vec2};
use rayon::prelude::*;

/// Linear light from an sRGB colour written `0xRRGGBB`.
pub fn rgb(code: u32) -> Vec3 {
    let linear = |shift: u32| match (code >> shift & 0xFF) as f32 / 255.0 {
        dark if dark <= 0.04045 => dark / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    };
    Vec3::new(linear(16), linear(8), linear(0))
}

const SRGB_STEPS: usize = 8191;

static TO_SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let encode = |light: f32| if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (0..=SRGB_STEPS).map(|step| (encode(step as f32 / SRGB_STEPS as f32) * 255.0 + 0.5) as u8).collect()
});

#[derive(Clone)]
pub struct Image {
    pub size: usize,
    /// Row by row from the top.
    pub texels: Vec<Vec4>,
}

impl Image {
    /// Shades the centre of each texel, given in 0..1 from the top left.
    pub fn paint(size: usize, shade: impl Fn(Vec2) -> Vec4 + Sync) -> Self {
        let mut texels = vec![Vec4::ZERO; size * size];
        texels.par_chunks_mut(size).enumerate().for_each(|(y, row)| {
            for (x, texel) in row.iter_mut().enumerate() {
                *texel = shade((vec2(x as f32, y as f32) + 0.5) / size as f32);
            }
        });
        Self { size, texels }
    }

    pub fn flat(value: Vec4) -> Self {
        Self { size: 4, texels: vec![value; 16] }
    }

    /// A tiling normal map, green up, of a relief whose heights are in widths of the image.
    pub fn normals(size: usize, height: impl Fn(Vec2) -> f32 + Sync) -> Self {
        let relief = Self::paint(size, |uv| Vec4::splat(height(uv)));
        let at = |x: usize, y: usize| relief.texels[y % size * size + x % size].x * size as f32 / 2.0;
        Self::paint(size, |uv| {
            let (x, y) = ((uv.x * size as f32) as usize + size, (uv.y * size as f32) as usize + size);
            let normal = Vec3::new(at(x - 1, y) - at(x + 1, y), at(x, y + 1) - at(x, y - 1), 1.0).normalize();
            (normal * 0.5 + 0.5).extend(1.0)
        })
    }

    pub fn halved(&self) -> Self {
        let size = self.size / 2;
        let average = |index: usize| {
            let first = index / size * 2 * self.size + index % size * 2;
            [0, 1, self.size, self.size + 1].map(|step| self.texels[first + step]).iter().sum::<Vec4>() / 4.0
        };
        Self { size, texels: (0..size * size).map(average).collect() }
    }

    /// Eight bits a channel. Alpha is always linear.
    pub fn quantise(&self, srgb: bool) -> Vec<[u8; 4]> {
        let table = &*TO_SRGB;
        let encode = |texel: &Vec4| {
            let texel = texel.clamp(Vec4::ZERO, Vec4::ONE);
            std::array::from_fn(|channel| match channel {
                0..3 if srgb => table[(texel[channel] * SRGB_STEPS as f32 + 0.5) as usize],
                _ => (texel[channel] * 255.0 + 0.5) as u8,
            })
        };
        self.texels.iter().map(encode).collect()
    }
}
