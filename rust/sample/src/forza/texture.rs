//! `.pb` textures, in quality tiers.

use super::grub::{Blob, bundle};
use crate::bytes::Bytes;
use crate::paint::{Image, blocks};

/// The lowest tier is no larger than this.
const LOWEST_TIER: usize = 128;

/// How an image is stored, named after its use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// BC1, sRGB, no alpha.
    Opaque,
    /// BC7, sRGB.
    Colour,
    /// BC7, linear.
    Data,
    /// BC4, red only.
    Mask,
    /// BC5, red and green.
    Normal,
    /// Uncompressed sRGB, clamped, one mip.
    Palette,
    /// BC7, sRGB, clamped, one mip.
    GroundColour,
    /// BC7, linear, clamped, one mip.
    GroundData,
    /// As `Opaque`, with tiers down to one block: many files in little space.
    Placeholder,
}

impl Encoding {
    fn is_srgb(self) -> bool {
        matches!(self, Self::Opaque | Self::Placeholder | Self::Colour | Self::Palette | Self::GroundColour)
    }

    fn is_clamped(self) -> bool {
        matches!(self, Self::Palette | Self::GroundColour | Self::GroundData)
    }

    fn code(self) -> u32 {
        match self {
            Self::Opaque | Self::Placeholder => 0,
            Self::Mask => 3,
            Self::Normal => 5,
            Self::Palette => 13,
            Self::Colour | Self::Data | Self::GroundColour | Self::GroundData => 9,
        }
    }

    fn encode(self, image: &Image) -> Vec<u8> {
        let texels = image.quantise(self.is_srgb());
        match self {
            Self::Opaque | Self::Placeholder => blocks::compress(&texels, image.size, blocks::bc1),
            Self::Mask => blocks::compress(&texels, image.size, |block| blocks::bc4(block, 0)),
            Self::Normal => blocks::compress(&texels, image.size, blocks::bc5),
            Self::Palette => texels.into_flattened(),
            _ => blocks::compress(&texels, image.size, blocks::bc7),
        }
    }
}

/// One file per quality tier, smallest first.
pub fn tiers(mut image: Image, encoding: Encoding, guid: [u8; 16]) -> Vec<Vec<u8>> {
    let size = image.size;
    let lowest = if encoding == Encoding::Placeholder { 4 } else { LOWEST_TIER };
    let tiers = ((size / lowest).max(1).ilog2() as usize + 1).min(5);
    let mut mips = vec![encoding.encode(&image)];
    while if encoding.is_clamped() { mips.len() < tiers } else { image.size > 4 } {
        image = image.halved();
        mips.push(encoding.encode(&image));
    }
    let tier = |top: usize| {
        let end = if encoding.is_clamped() { top + 1 } else { mips.len() };
        file(&mips[top..end], size >> top, encoding, guid)
    };
    (0..tiers).rev().map(tier).collect()
}

fn file(mips: &[Vec<u8>], size: usize, encoding: Encoding, guid: [u8; 16]) -> Vec<u8> {
    const FIRST_MIP: usize = 0x4C;
    let profile = u32::from(encoding.is_srgb());
    let mut header = Bytes::default();
    header.u32(0x38).size(FIRST_MIP + 4).raw(&guid).size(size).size(size).u32(1).u16(1).u8(mips.len() as u8).u8(0);
    header.u32(0).u32(profile).u32(profile).u32(encoding.is_clamped().into()).u32(0x40).u32(0x44);
    header.u32(encoding.code()).size(FIRST_MIP).i32(-1);
    let mut offset = 0;
    for (level, mip) in mips.iter().enumerate() {
        let link = if level + 1 < mips.len() { (FIRST_MIP + 12 * (level + 1) + 4) as i32 } else { -1 };
        header.size(mip.len()).size(offset).i32(link);
        offset += mip.len();
    }
    bundle(&[Blob::new(b"TXCB", [0, 0], mips.concat()).with(b"TXCH", 0, &header.0)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::hex;

    #[test]
    fn a_red_block_matches_the_worked_example() {
        let guid = hex("03 5D 7C 2B D7 E9 23 40 89 70 B2 4F EB 22 A4 99").try_into().unwrap();
        let written = file(&[hex("00 F8 1F 00 00 00 00 00")], 4, Encoding::Opaque, guid);
        assert_eq!((written.len(), crc32fast::hash(&written)), (148, 0xBB43_07FB));
        assert_eq!(crate::forza::guid_text(guid), "2b7c5d03-e9d7-4023-8970-b24feb22a499");
    }
}
