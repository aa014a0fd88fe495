//! The image files in which Blender receives pixels.

use std::io::Cursor;

use ddsfile::{AlphaMode, D3D10ResourceDimension, Dds, DxgiFormat, Header, Header10};
use tiff::TiffResult;
use tiff::encoder::colortype::RGBA32Float;
use tiff::encoder::{TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::Tag;

pub const DDS_HEADER: usize = 148;

pub fn dds([width, height]: [u32; 2], format: DxgiFormat, mut data: Vec<u8>) -> Vec<u8> {
    let header = Header::new_dxgi(height, width, None, format, Some(1), None, None).expect("the format has a size");
    let header10 = Some(Header10::new(format, false, D3D10ResourceDimension::Texture2D, 1, AlphaMode::Unknown));
    let mut headers = Vec::new();
    Dds { header, header10, data: Vec::new() }.write(&mut headers).expect("writing to memory succeeds");
    // In place, since touching new memory costs more than moving the pixels.
    data.reserve_exact(headers.len());
    data.splice(..0, headers);
    data
}

/// Blender reads no uncompressed float DDS.
pub fn float_tiff(size: [u32; 2], pixels: &[[f32; 4]]) -> Vec<u8> {
    // The tags and the table of strips take less than this.
    let capacity = size_of_val(pixels) + 1024 + 16 * size[1] as usize;
    let write = if u32::try_from(capacity).is_ok() { tiff::<TiffKindStandard> } else { tiff::<TiffKindBig> };
    let mut file = Vec::with_capacity(capacity);
    write(&mut file, size, pixels).expect("writing to memory succeeds");
    file
}

fn tiff<K: TiffKind>(file: &mut Vec<u8>, [width, height]: [u32; 2], pixels: &[[f32; 4]]) -> TiffResult<()> {
    // Loaders leave colours with an associated alpha alone.
    const ASSOCIATED_ALPHA: u16 = 1;
    let mut encoder = TiffEncoder::<_, K>::new_generic(Cursor::new(file))?;
    let mut image = encoder.new_image::<RGBA32Float>(width, height)?;
    image.encoder().write_tag(Tag::ExtraSamples, ASSOCIATED_ALPHA)?;
    image.write_data(pixels.as_flattened())
}
