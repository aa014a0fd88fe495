//! Textures, and the specs through which materials name them.

use binrw::BinRead;
use trackside_scene::{Encoding, Texture};

use super::Parsed;
use super::object::Class;

#[derive(BinRead, Debug)]
pub struct TextureSpec {
    #[br(pad_before = 28)]
    pub texture: u32,
}

/// Followed by the pixels: every level from the largest down, and for a cube five more such chains.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct TextureHeader {
    #[br(pad_before = 9)]
    pub width: u32,
    pub height: u32,
    #[br(pad_before = 4)]
    pub format: u32,
    /// The game ignores it.
    #[br(pad_before = 4, map = |word: u32| word == 1)]
    pub srgb: bool,
    /// 0 means 1.
    pub levels: u32,
    #[br(pad_before = 44, assert(_class == Class::COMPILED_TEXTURE, "it has no compiled texture"))]
    _class: Class,
    pub pixel_bytes: u32,
}

/// One level of a texture.
#[derive(Debug, Clone, Copy)]
pub struct Level {
    pub width: u32,
    pub height: u32,
    pub encoding: Encoding,
    /// Its place in the body.
    pub start: u64,
    pub size: u64,
}

impl TextureHeader {
    pub const SIZE: u64 = 89;

    /// Whether it is a normal map with x in its alpha.
    pub fn has_x_in_alpha(&self) -> bool {
        self.format == 12
    }

    /// The largest level with no side over `limit`, or else the smallest.
    pub fn level(&self, limit: u32) -> Parsed<Level> {
        let encoding = match self.format {
            0 => Encoding::Bgra8,
            2 | 3 => Encoding::Bc1,
            4 => Encoding::Bc2,
            5 | 12 => Encoding::Bc3,
            other => return Err(format!("its pixel format {other} is unknown")),
        };
        let (mut width, mut height, mut start) = (self.width, self.height, Self::SIZE);
        if width.min(height) == 0 || width.max(height) > Texture::MAX_SIDE {
            return Err(format!("it claims to be {width} x {height} pixels"));
        }
        for _ in 1..self.levels {
            if width.max(height) <= limit.max(1) {
                break;
            }
            start += encoding.byte_size(width, height);
            (width, height) = ((width / 2).max(1), (height / 2).max(1));
        }
        let size = encoding.byte_size(width, height);
        if start + size > Self::SIZE + u64::from(self.pixel_bytes) {
            return Err(format!("it has too few bytes for {} x {} pixels", self.width, self.height));
        }
        Ok(Level { width, height, encoding, start, size })
    }
}
