//! `.pb` and `.swatchbin`: one `TXCB` blob of pixels, described by its `TXCH` metadata.

use std::ops::Range;

use binrw::BinRead;
use trackside_scene::material::Wrap;
use trackside_scene::{Encoding, Texture};

use super::bundle::Bundle;
use super::{Parsed, Version, parse, slice};

#[derive(BinRead)]
struct Fields {
    #[br(pad_before = 0x18)]
    width: u32,
    height: u32,
    depth: u32,
    _slices: u16,
    #[br(pad_after = 1)]
    mip_count: u8,
    transcoding: u32,
    #[br(pad_before = 4)]
    colour_profile: u32,
    addressing: u32,
    first_slice: u32,
}

/// One level of slice 0, layer 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mip {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    bytes: Range<usize>,
}

/// What a texture file holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Header {
    /// How its pixels are stored.
    pub encoding: Encoding,
    /// The colour space comes from here, never from the slot that uses the texture.
    pub srgb: bool,
    /// How it continues past its edges.
    pub wrap: Wrap,
    /// Largest first; at least one.
    pub mips: Vec<Mip>,
}

fn encoding(code: u32) -> Parsed<Encoding> {
    use Encoding::*;
    const FIRST: [Encoding; 16] = [
        Bc1, Bc2, Bc3, Bc4, Bc4Signed, Bc5, Bc5Signed, Bc6, Bc6Signed, Bc7, RgbaF32, Rgba16, RgbaF16, Rgba8, B5G6R5,
        B5G5R5A1,
    ];
    match code {
        0..16 => Ok(FIRST[code as usize]),
        19..23 => Ok([R8, A8, Rg8, Bc7][code as usize - 19]),
        _ => Err(format!("pixel encoding {code} is unknown")),
    }
}

impl Header {
    /// Whether a whole file is sound. A healthy install has a few for consoles, which no track uses.
    pub fn check(bytes: &[u8]) -> Parsed<()> {
        Bundle::check(bytes)?;
        let is_for_console = Bundle::parse(bytes)?.require(b"TXCB")?.version == Version(2, 0);
        if is_for_console { Ok(()) } else { Self::parse(bytes).map(drop) }
    }

    /// Reads the header. The pixels need not follow in `bytes`.
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let bundle = Bundle::parse(bytes)?;
        let blob = bundle.require(b"TXCB")?;
        match blob.version {
            Version(0, 0) => {}
            Version(2, 0) => return Err("its pixels are tiled for a console, which is not supported".into()),
            version => return Err(format!("texture version {version} is unknown")),
        }
        let header = bundle.metadata(blob, b"TXCH").ok_or("it has no texture header")?;
        let record = |at: u64| parse::<[u32; 2]>(slice(header, at, 8).unwrap_or_default());
        let fields: Fields = parse(header)?;
        let [code, first_mip] = record(fields.first_slice.into())?;
        let encoding = match fields.transcoding {
            0 => encoding(code)?,
            1 => return Err("its pixels are run-length coded, which is not supported".into()),
            transcoding => encoding(transcoding - 2)?,
        };
        if fields.width.min(fields.height) == 0 || fields.width.max(fields.height) > Texture::MAX_SIDE {
            return Err(format!("its size of {} x {} pixels is impossible", fields.width, fields.height));
        }
        let mips = (0..fields.mip_count.clamp(1, 15)).map(|level| {
            let [size, offset] = record(u64::from(first_mip) + 12 * u64::from(level))?.map(u64::from);
            let [width, height] = [fields.width, fields.height].map(|side| (side >> level).max(1));
            let layer = encoding.byte_size(width, height);
            if size != layer.saturating_mul(fields.depth.max(1).into()) || offset + size > blob.size.into() {
                return Err(format!("the size of mip {level} does not fit {width} x {height} pixels"));
            }
            Ok(Mip { width, height, bytes: offset as usize..(offset + layer) as usize })
        });
        Ok(Self {
            encoding,
            srgb: fields.colour_profile == 1,
            wrap: [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror]
                .get(fields.addressing as usize)
                .map_or(Wrap::Repeat, |w| *w),
            mips: mips.collect::<Parsed<_>>()?,
        })
    }
}

/// Reads one level of a whole file.
pub fn read_mip(bytes: &[u8], level: usize) -> Parsed<Texture> {
    let (header, bundle) = (Header::parse(bytes)?, Bundle::parse(bytes)?);
    let mip = header.mips.get(level).ok_or("it changed while it was being read")?;
    let pixels = &bundle.data(bundle.require(b"TXCB")?)?[mip.bytes.clone()];
    Texture::new(mip.width, mip.height, header.encoding, header.srgb, pixels.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::hex;

    fn example() -> Vec<u8> {
        hex("62 75 72 47 01 01 00 00 8C 00 00 00 94 00 00 00 01 00 00 00 42 43 58 54 00 00 01 00 2C 00 00 00
             8C 00 00 00 08 00 00 00 08 00 00 00 48 43 58 54 80 05 08 00 38 00 00 00 50 00 00 00 03 5D 7C 2B
             D7 E9 23 40 89 70 B2 4F EB 22 A4 99 04 00 00 00 04 00 00 00 01 00 00 00 01 00 01 00 00 00 00 00
             01 00 00 00 01 00 00 00 00 00 00 00 40 00 00 00 44 00 00 00 00 00 00 00 4C 00 00 00 FF FF FF FF
             08 00 00 00 00 00 00 00 FF FF FF FF 00 F8 1F 00 00 00 00 00")
    }

    #[test]
    fn the_red_example() {
        assert_eq!(crc32fast::hash(&example()), 0xBB43_07FB);
        let texture = read_mip(&example(), 0).unwrap();
        assert_eq!((texture.size(), texture.is_srgb()), ([4, 4], true));
        assert_eq!(texture.pixels(), [[1.0, 0.0, 0.0, 1.0]; 16]);
        assert_eq!(Header::parse(&example()[..0x8C]).unwrap().encoding, Encoding::Bc1);
    }

    #[test]
    fn console_tiling_and_a_wrong_mip_size_are_refused() {
        for (offset, value, cause) in [(0x18, 2, "tiled for a console"), (0x4C, 8, "does not fit 8 x 4")] {
            let mut bytes = example();
            bytes[offset] = value;
            assert!(Header::parse(&bytes).unwrap_err().contains(cause));
            assert_eq!(Header::check(&bytes).is_ok(), cause.contains("console"));
        }
    }
}
