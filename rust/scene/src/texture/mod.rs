mod picture_file;
mod writers;

use ddsfile::DxgiFormat;
use glam::Vec4;
use half::f16;

use crate::Key;

/// How pixels are stored. Blocks are the standard Direct3D ones, and channels are in the order of their names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Encoding {
    Bc1,
    Bc2,
    Bc3,
    Bc4,
    Bc4Signed,
    Bc5,
    Bc5Signed,
    Bc6,
    Bc6Signed,
    Bc7,
    RgbaF32,
    RgbaF16,
    Rgba16,
    Rgba8,
    Bgra8,
    B5G6R5,
    B5G5R5A1,
    Rg8,
    R8,
    A8,
    /// A whole file, and no blocks.
    Png,
    /// A whole file, and no blocks.
    Jpeg,
}

crate::key_bytes!(
    enum Encoding {
        Bc1 = 0,
        Bc2 = 1,
        Bc3 = 2,
        Bc4 = 3,
        Bc4Signed = 4,
        Bc5 = 5,
        Bc5Signed = 6,
        Bc6 = 7,
        Bc6Signed = 8,
        Bc7 = 9,
        RgbaF32 = 10,
        RgbaF16 = 11,
        Rgba16 = 12,
        Rgba8 = 13,
        Bgra8 = 14,
        B5G6R5 = 15,
        B5G5R5A1 = 16,
        Rg8 = 17,
        R8 = 18,
        A8 = 19,
        Png = 20,
        Jpeg = 21,
    }
);

impl Encoding {
    /// The side of a block in pixels, and its size in bytes.
    fn block(self) -> (usize, usize) {
        use Encoding::*;
        match self {
            Bc1 | Bc4 | Bc4Signed => (4, 8),
            Bc2 | Bc3 | Bc5 | Bc5Signed | Bc6 | Bc6Signed | Bc7 => (4, 16),
            RgbaF32 => (1, 16),
            RgbaF16 | Rgba16 => (1, 8),
            Rgba8 | Bgra8 | Png | Jpeg => (1, 4),
            B5G6R5 | B5G5R5A1 | Rg8 => (1, 2),
            R8 | A8 => (1, 1),
        }
    }

    fn is_file(self) -> bool {
        matches!(self, Self::Png | Self::Jpeg)
    }

    /// The bytes that an image of this size takes.
    pub fn byte_size(self, width: u32, height: u32) -> u64 {
        let (side, bytes) = self.block();
        let blocks = |pixels: u32| u64::from(pixels).div_ceil(side as u64);
        (blocks(width) * blocks(height)).saturating_mul(bytes as u64)
    }

    /// How many of red, green and blue it stores. Blender makes up the others, where a game reads 0.
    pub fn colour_channels(self) -> usize {
        match self {
            Self::A8 => 0,
            Self::Bc4 | Self::Bc4Signed | Self::R8 => 1,
            Self::Bc5 | Self::Bc5Signed | Self::Rg8 => 2,
            _ => 3,
        }
    }

    /// Whether Direct3D has an sRGB form of it.
    pub fn has_srgb_form(self) -> bool {
        matches!(self, Self::Bc1 | Self::Bc2 | Self::Bc3 | Self::Bc7 | Self::Rgba8 | Self::Bgra8)
    }

    /// The DXGI format, if Blender loads it faithfully.
    fn dxgi(self, srgb: bool) -> Option<DxgiFormat> {
        use DxgiFormat::*;
        match self {
            Self::Bc1 => Some(if srgb { BC1_UNorm_sRGB } else { BC1_UNorm }),
            Self::Bc2 => Some(if srgb { BC2_UNorm_sRGB } else { BC2_UNorm }),
            Self::Bc3 => Some(if srgb { BC3_UNorm_sRGB } else { BC3_UNorm }),
            Self::Bc7 => Some(if srgb { BC7_UNorm_sRGB } else { BC7_UNorm }),
            Self::Rgba8 => Some(if srgb { R8G8B8A8_UNorm_sRGB } else { R8G8B8A8_UNorm }),
            Self::Bc4 => Some(BC4_UNorm),
            Self::Bc5 => Some(BC5_UNorm),
            Self::Bc6 => Some(BC6H_UF16),
            _ => None,
        }
    }
}

/// One image, with its top row first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Texture {
    width: u32,
    height: u32,
    encoding: Encoding,
    srgb: bool,
    data: Vec<u8>,
}

impl Texture {
    /// The longest side that Direct3D allows.
    pub const MAX_SIDE: u32 = 16_384;

    /// Checks the size of `data`, and gives the cause of a refusal as a clause.
    pub fn new(width: u32, height: u32, encoding: Encoding, srgb: bool, data: Vec<u8>) -> Result<Self, String> {
        Self::check_size(width, height)?;
        let expected = encoding.byte_size(width, height);
        if data.len() as u64 != expected {
            return Err(format!("it has {} bytes of pixels where {width} x {height} takes {expected}", data.len()));
        }
        Ok(Self { width, height, encoding, srgb: srgb && encoding.has_srgb_form(), data })
    }

    /// An empty list for this many pixels or blocks, which [`into_file`](Self::into_file) need not move to add a header.
    pub fn buffer<T>(count: usize) -> Vec<T> {
        Vec::with_capacity(count + writers::DDS_HEADER.div_ceil(size_of::<T>()))
    }

    fn check_size(width: u32, height: u32) -> Result<(), String> {
        let is_possible = width.min(height) > 0 && width.max(height) <= Self::MAX_SIDE;
        is_possible.then_some(()).ok_or_else(|| format!("its size of {width} x {height} pixels is impossible"))
    }

    /// One image of equal tiles, given row by row from the top left. Their blocks are copied, not decoded.
    pub fn tiled(tiles: &[Self], across: usize) -> Result<Self, String> {
        let form = |tile: &Self| (tile.width, tile.height, tile.encoding, tile.srgb);
        let fits =
            |first: &&Self| first.width % 4 + first.height % 4 == 0 && tiles.iter().all(|t| form(t) == form(first));
        let first = tiles.first().filter(fits).ok_or("its tiles differ in size or kind")?;
        let stride = first.encoding.byte_size(first.width, 1) as usize;
        let mut data = Vec::with_capacity(first.data.len() * tiles.len());
        for row in tiles.chunks(across) {
            for start in (0..first.data.len()).step_by(stride) {
                row.iter().for_each(|tile| data.extend(&tile.data[start..start + stride]));
            }
        }
        let [width, height] = [first.width * across as u32, first.height * (tiles.len() / across) as u32];
        Self::new(width, height, first.encoding, first.srgb, data)
    }

    /// One pixel of a linear colour.
    pub fn solid(colour: [f32; 4]) -> Self {
        Self { width: 1, height: 1, encoding: Encoding::Rgba8, srgb: false, data: colour.map(to_byte).into() }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// Whether red, green and blue are sRGB-encoded. Alpha never is.
    pub fn is_srgb(&self) -> bool {
        self.srgb
    }

    /// Whether it is block-compressed.
    pub fn is_in_blocks(&self) -> bool {
        self.encoding.block().0 > 1
    }

    /// Equal keys mean equal pixels.
    pub fn key(&self) -> Key {
        Key::of((self.width, self.height, self.encoding, self.srgb, Key::of_bytes(&self.data)))
    }

    /// A file that Blender loads, with its extension: the stored file or blocks where possible, else decoded pixels.
    pub fn into_file(self) -> (Vec<u8>, &'static str) {
        use Encoding::*;
        match (self.encoding.dxgi(self.srgb), self.encoding) {
            (_, Png) => (self.data, "png"),
            (_, Jpeg) => (self.data, "jpg"),
            (Some(format), _) => (writers::dds(self.size(), format, self.data), "dds"),
            (None, Bc6Signed | RgbaF32 | RgbaF16 | Rgba16) => (writers::float_tiff(self.size(), &self.pixels()), "tif"),
            (None, _) => {
                let bytes = self.decode(|pixel| pixel.map(to_byte));
                let format = if self.srgb { DxgiFormat::R8G8B8A8_UNorm_sRGB } else { DxgiFormat::R8G8B8A8_UNorm };
                (writers::dds(self.size(), format, bytes.into_flattened()), "dds")
            }
        }
    }

    /// The texture in a DDS file that [`into_file`](Self::into_file) wrote.
    pub fn from_dds(file: &[u8], srgb: bool) -> Result<Self, String> {
        use Encoding::*;
        let dds = ddsfile::Dds::read(file).map_err(|error| error.to_string())?;
        let format = dds.header10.as_ref().map(|header| header.dxgi_format).ok_or("it is an older kind of DDS")?;
        let fits = |encoding: &Encoding| [false, true].iter().any(|&srgb| encoding.dxgi(srgb) == Some(format));
        let encoding =
            [Bc1, Bc2, Bc3, Bc4, Bc5, Bc6, Bc7, Rgba8].into_iter().find(fits).ok_or("its format is unknown")?;
        Self::new(dds.get_width(), dds.get_height(), encoding, srgb, dds.data)
    }

    /// RGBA as stored, with no sRGB decoding. Missing colours are 0, a missing alpha is 1, and negatives become 0.
    pub fn pixels(&self) -> Vec<[f32; 4]> {
        self.decode(|pixel| pixel)
    }

    /// As [`pixels`](Self::pixels), with sRGB decoded.
    pub fn linear_pixels(&self) -> Vec<[f32; 4]> {
        if !self.srgb {
            return self.pixels();
        }
        let table: [f32; 256] = std::array::from_fn(|byte| from_srgb(byte as f32 / 255.0));
        let linear = |value: f32| table[usize::from(to_byte(value))];
        self.decode(|[r, g, b, a]| [linear(r), linear(g), linear(b), a])
    }

    /// Roughly the mean of its linear pixels, from a few blocks all over it.
    pub fn mean(&self) -> Vec4 {
        const BLOCKS: usize = 61;
        if self.encoding.is_file() {
            return self.rough_mean_of_file();
        }
        let (bytes, mut block) = (self.encoding.block().1, [[0.0; 4]; 16]);
        let count = self.data.len() / bytes;
        let texel = |number: usize| {
            decode_block(self.encoding, &self.data[number * count / BLOCKS * bytes..][..bytes], &mut block);
            let stored = Vec4::from(block[0]).max(Vec4::ZERO).min(Vec4::ONE);
            if self.srgb { stored.map(from_srgb).with_w(stored.w) } else { stored }
        };
        (0..BLOCKS).map(texel).sum::<Vec4>() / BLOCKS as f32
    }

    fn decode<T: Copy + Default>(&self, convert: impl Fn([f32; 4]) -> T) -> Vec<T> {
        let (width, height) = (self.width as usize, self.height as usize);
        if self.encoding.is_file() {
            let texels = picture_file::texels(&self.data, self.size());
            return texels.iter().map(|texel| convert(texel.map(|byte| f32::from(byte) / 255.0))).collect();
        }
        let (side, bytes) = self.encoding.block();
        let mut pixels = vec![T::default(); width * height];
        let across = width.div_ceil(side);
        let mut block = [[0.0; 4]; 16];
        for (index, data) in self.data.chunks_exact(bytes).enumerate() {
            decode_block(self.encoding, data, &mut block);
            for (texel, pixel) in block[..side * side].iter().enumerate() {
                let (x, y) = (index % across * side + texel % side, index / across * side + texel / side);
                if x < width && y < height {
                    pixels[y * width + x] =
                        convert(pixel.map(|value| if value > 0.0 { value.min(65_504.0) } else { 0.0 }));
                }
            }
        }
        pixels
    }
}

/// Decodes an sRGB value from 0 to 1.
pub fn from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

/// Decodes one block, or one pixel of an uncompressed encoding, into the start of `out`.
fn decode_block(encoding: Encoding, data: &[u8], out: &mut [[f32; 4]; 16]) {
    use Encoding::*;
    let byte = |at: usize| f32::from(data[at]) / 255.0;
    let word = |at: usize| u16::from_le_bytes([data[2 * at], data[2 * at + 1]]);
    let field = |shift: u16, max: u16| f32::from(word(0) >> shift & max) / f32::from(max);
    let from_bytes = |decode: fn(&[u8], &mut [u8], usize), out: &mut [[f32; 4]; 16]| {
        let mut bytes = [[0u8; 4]; 16];
        decode(data, bytes.as_flattened_mut(), 16);
        *out = bytes.map(|pixel| pixel.map(|value| f32::from(value) / 255.0));
    };
    let from_floats = |decode: fn(&[u8], &mut [f32], usize, bool), channels: usize, out: &mut [[f32; 4]; 16]| {
        let mut floats = [0.0; 48];
        decode(data, &mut floats, 4 * channels, matches!(encoding, Bc4Signed | Bc5Signed | Bc6Signed));
        for (pixel, values) in out.iter_mut().zip(floats.chunks(channels)) {
            *pixel = [0.0, 0.0, 0.0, 1.0];
            pixel[..channels].copy_from_slice(values);
        }
    };
    match encoding {
        Bc1 => from_bytes(bcdec_rs::bc1, out),
        Bc2 => from_bytes(bcdec_rs::bc2, out),
        Bc3 => from_bytes(bcdec_rs::bc3, out),
        Bc7 => from_bytes(bcdec_rs::bc7, out),
        Bc4 | Bc4Signed => from_floats(bcdec_rs::bc4_float, 1, out),
        Bc5 | Bc5Signed => from_floats(bcdec_rs::bc5_float, 2, out),
        Bc6 | Bc6Signed => from_floats(bcdec_rs::bc6h_float, 3, out),
        RgbaF32 => out[0] = [0, 1, 2, 3].map(|at| f32::from_le_bytes(data.as_chunks().0[at])),
        RgbaF16 => out[0] = [0, 1, 2, 3].map(|at| f16::from_bits(word(at)).to_f32()),
        Rgba16 => out[0] = [0, 1, 2, 3].map(|at| f32::from(word(at)) / 65_535.0),
        Rgba8 | Png | Jpeg => out[0] = [0, 1, 2, 3].map(byte),
        Bgra8 => out[0] = [2, 1, 0, 3].map(byte),
        B5G6R5 => out[0] = [field(11, 31), field(5, 63), field(0, 31), 1.0],
        B5G5R5A1 => out[0] = [field(10, 31), field(5, 31), field(0, 31), field(15, 1)],
        Rg8 => out[0] = [byte(0), byte(1), 0.0, 1.0],
        R8 => out[0] = [byte(0), 0.0, 0.0, 1.0],
        A8 => out[0] = [0.0, 0.0, 0.0, byte(0)],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_pixel(encoding: Encoding, data: &[u8]) -> [f32; 4] {
        Texture::new(1, 1, encoding, false, data.into()).unwrap().pixels()[0]
    }

    #[test]
    fn signed_blocks_are_clamped_and_not_remapped() {
        let block = |endpoint: i8| [endpoint as u8, 0x81, 0, 0, 0, 0, 0, 0];
        assert_eq!(first_pixel(Encoding::Bc4Signed, &block(127)), [1.0, 0.0, 0.0, 1.0]);
        let [red, green, ..] = first_pixel(Encoding::Bc5Signed, &[block(64), block(-64)].concat());
        assert!((red - 64.0 / 127.0).abs() < 1e-6 && green == 0.0);
    }

    #[test]
    fn packed_pixels_have_blue_in_the_low_bits() {
        assert_eq!(first_pixel(Encoding::B5G6R5, &[0x1F, 0x00]), [0.0, 0.0, 1.0, 1.0]);
        assert_eq!(first_pixel(Encoding::B5G5R5A1, &[0x00, 0x7C]), [1.0, 0.0, 0.0, 0.0]);
    }

    #[test]
    fn blocks_reach_a_dds_unchanged() {
        let block = [0x00, 0xF8, 0x1F, 0, 0, 0, 0, 0];
        let (file, extension) = Texture::new(4, 4, Encoding::Bc1, true, block.into()).unwrap().into_file();
        assert_eq!((extension, &file[..4], &file[84..88], file[128]), ("dds", &b"DDS "[..], &b"DX10"[..], 72));
        assert_eq!(file[148..], block);
    }

    #[test]
    fn a_wrong_byte_count_is_refused() {
        assert!(Texture::new(5, 4, Encoding::Bc7, false, vec![0; 16]).unwrap_err().contains("takes 32"));
    }
}
