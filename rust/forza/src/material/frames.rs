//! The frames of a track's buildings as an image, in which a material looks up its placement's by number.
//!
//! A frame is four pixels: the high and the low bytes of its origin, then each axis with the logarithm of its scale in
//! alpha, which is 0 where there is no grime. They are bytes because EEVEE would round floats more coarsely still.

use trackside_scene::{Encoding, Texture, TextureId, TextureInfo};

use crate::format::pvs::Frame;
use crate::textures::Textures;

/// Frames in a row. The first row is the lowest.
pub const ACROSS: usize = 256;
pub const ORIGIN_STEP: f32 = 0.5;
pub const LOWEST_ORIGIN: f32 = -16_384.0;
pub const STEPS_PER_DOUBLING: f32 = 16.0;
pub const LOWEST_EXPONENT: f32 = -13.0;

#[derive(Debug, Clone, Copy)]
pub struct FrameTable {
    pub image: TextureId,
    pub rows: usize,
}

fn pixels([origin, a, b]: &Frame) -> [[u8; 4]; 4] {
    if a[3] * b[3] <= 0.0 {
        return [[0; 4]; 4];
    }
    let steps = origin.map(|metres| (((metres - LOWEST_ORIGIN) / ORIGIN_STEP).round() as u16).to_be_bytes());
    let axis = |&[x, y, z, scale]: &[f32; 4]| {
        let [x, y, z] = [x, y, z].map(|part| ((part + 1.0) * 127.0).round() as u8);
        [x, y, z, (((scale.abs().log2() - LOWEST_EXPONENT) * STEPS_PER_DOUBLING).round() as u8).max(1)]
    };
    [steps.map(|[high, _]| high), steps.map(|[_, low]| low), axis(a), axis(b)]
}

impl FrameTable {
    /// `None` if there is no frame but the first, which stands for none.
    pub fn new(frames: &[Frame], textures: &Textures) -> Option<Self> {
        if frames.len() < 2 {
            return None;
        }
        let mut cells: Vec<_> = frames.iter().map(pixels).collect();
        let rows = cells.len().div_ceil(ACROSS).min(256);
        cells.resize(rows * ACROSS, [[0; 4]; 4]);
        let bytes: Vec<u8> = cells.rchunks(ACROSS).flatten().flatten().flatten().copied().collect();
        let size = bytes.len() as u64;
        let info = TextureInfo { name: "building_frames".into(), neutral: [0.0; 4], pixels: size / 4, bytes: size };
        let make = move || {
            Texture::new(4 * ACROSS as u32, rows as u32, Encoding::Rgba8, false, bytes.clone()).expect("its pixels fit")
        };
        Some(Self { image: textures.add(info, make), rows })
    }
}
