//! Textures that are PNG or JPEG files. Blender reads those itself, so they stay undecoded unless they must shrink.

use std::io::{BufRead, Cursor, Seek};

use glam::Vec4;
use image::{DynamicImage, ImageFormat, ImageReader, RgbaImage};

use super::{Encoding, Texture, from_srgb};

/// Enough texels to tell a picture's colour.
const ENOUGH_TEXELS: usize = 4096;

fn damaged(error: impl std::fmt::Display) -> String {
    format!("it is damaged ({error})")
}

/// The encoding and the size in a file's header.
fn header(file: impl BufRead + Seek) -> Result<(Encoding, [u32; 2]), String> {
    let reader = ImageReader::new(file).with_guessed_format().map_err(damaged)?;
    let encoding = match reader.format() {
        Some(ImageFormat::Png) => Encoding::Png,
        Some(ImageFormat::Jpeg) => Encoding::Jpeg,
        _ => return Err("it is neither a PNG nor a JPEG".into()),
    };
    Ok((encoding, reader.into_dimensions().map_err(damaged)?.into()))
}

/// The size of a picture that is scaled to fit within `limit`.
fn fitted(size: [u32; 2], limit: u32) -> [u32; 2] {
    let longest = u64::from(size[0].max(size[1]).max(1));
    size.map(|side| (u64::from(side) * longest.min(limit.into()) / longest).max(1) as u32)
}

pub(super) fn decode(file: &[u8]) -> Result<RgbaImage, String> {
    image::load_from_memory(file).map(DynamicImage::into_rgba8).map_err(damaged)
}

/// Finds a PNG that was cut short or changed, many times faster than decoding would.
fn check_png(file: &[u8]) -> Result<(), String> {
    let mut rest = file.get(8..).unwrap_or_default();
    while let Some((length, after)) = rest.split_first_chunk()
        && let Some((chunk, after)) = after.split_at_checked(4 + u32::from_be_bytes(*length) as usize)
        && let Some((sum, after)) = after.split_first_chunk()
    {
        // A chunk whose name starts in lower case is optional, and readers pass over a bad one.
        if chunk[0].is_ascii_uppercase() && crc32fast::hash(chunk) != u32::from_be_bytes(*sum) {
            return Err(damaged("a checksum is wrong"));
        }
        if chunk.starts_with(b"IEND") {
            return Ok(());
        }
        rest = after;
    }
    Err(damaged("it is cut short"))
}

/// The texels of a PNG that are not wholly clear, from the top, until there are about `wanted`.
fn first_visible_texels(file: impl BufRead + Seek, wanted: usize) -> Result<Vec<[u8; 4]>, png::DecodingError> {
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_ignore_text_chunk(true);
    let (mut reader, mut texels) = (decoder.read_info()?, Vec::new());
    let samples = reader.output_color_type().0.samples();
    while texels.len() < wanted
        && let Some(row) = reader.next_row()?
    {
        let rgba = row.data().chunks_exact(samples).filter_map(|texel| match *texel {
            [grey] => Some([grey, grey, grey, 255]),
            [grey, alpha] => Some([grey, grey, grey, alpha]),
            [red, green, blue] => Some([red, green, blue, 255]),
            _ => texel.try_into().ok(),
        });
        texels.extend(rgba.filter(|texel| texel[3] > 0));
    }
    Ok(texels)
}

impl Texture {
    /// The picture in a PNG or JPEG file, no larger than `limit` pixels a side. A refusal gives its cause as a clause.
    pub fn from_file(file: Vec<u8>, srgb: bool, limit: u32) -> Result<Self, String> {
        let (encoding, size) = header(Cursor::new(&file))?;
        Self::check_size(size[0], size[1])?;
        let [width, height] = fitted(size, limit);
        if [width, height] != size {
            let shrunk = image::imageops::thumbnail(&decode(&file)?, width, height);
            return Self::new(width, height, Encoding::Rgba8, srgb, shrunk.into_raw());
        }
        if encoding == Encoding::Png {
            check_png(&file)?;
        } else if !file.windows(2).rev().any(|marker| marker == [0xFF, 0xD9]) {
            return Err(damaged("it is cut short"));
        }
        Ok(Self { width, height, encoding, srgb, data: file })
    }

    /// The size that [`from_file`](Self::from_file) would give, from the header alone.
    pub fn size_of_file(file: impl BufRead + Seek, limit: u32) -> Result<[u32; 2], String> {
        Ok(fitted(header(file)?.1, limit))
    }

    /// Whether a file is a PNG whose every texel has an alpha of 0.
    pub fn is_clear_file(file: impl BufRead + Seek) -> bool {
        first_visible_texels(file, 1).is_ok_and(|texels| texels.is_empty())
    }

    /// Decodes every pixel of a PNG or JPEG file, and gives the linear mean of those that show.
    pub fn mean_of_file(file: &[u8]) -> Result<Vec4, String> {
        Ok(mean(decode(file)?.as_raw().as_chunks().0, true))
    }

    /// Decoding whole PNGs would take most of an import's time, so the top of one stands for all of it.
    pub(super) fn rough_mean_of_file(&self) -> Vec4 {
        match self.encoding {
            Encoding::Png => {
                mean(&first_visible_texels(Cursor::new(&self.data), ENOUGH_TEXELS).unwrap_or_default(), self.srgb)
            }
            _ => mean(decode(&self.data).unwrap_or_default().as_raw().as_chunks().0, self.srgb),
        }
    }
}

fn mean(texels: &[[u8; 4]], srgb: bool) -> Vec4 {
    let linear = |texel: &[u8; 4]| {
        let stored = Vec4::from(texel.map(f32::from)) / 255.0;
        if srgb { stored.map(from_srgb).with_w(stored.w) } else { stored }
    };
    // An odd step, so that it does not keep to a few columns.
    let spread = texels.iter().step_by((texels.len() / 256) | 1);
    let shown: Vec<Vec4> = spread.filter(|texel| texel[3] > 0).map(linear).collect();
    if shown.is_empty() { Vec4::ONE } else { shown.iter().sum::<Vec4>() / shown.len() as f32 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn png(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
        let mut file = Cursor::new(Vec::new());
        RgbaImage::from_fn(width, height, |x, y| texel(x, y).into()).write_to(&mut file, ImageFormat::Png).unwrap();
        file.into_inner()
    }

    #[test]
    fn a_file_within_the_limit_is_kept_and_a_larger_one_is_averaged() {
        let file = png(8, 4, |x, _| [if x % 2 == 0 { 0 } else { 200 }, 10, 20, 255]);
        assert_eq!(Texture::from_file(file.clone(), false, 8).unwrap().into_file(), (file.clone(), "png"));
        let shrunk = Texture::from_file(file, false, 4).unwrap();
        assert_eq!((shrunk.size(), shrunk.pixels()[5]), ([4, 2], [100.0, 10.0, 20.0, 255.0].map(|byte| byte / 255.0)));
    }

    #[test]
    fn a_cut_or_changed_file_is_refused() {
        let mut file = png(8, 8, |x, y| [x as u8, y as u8, 0, 255]);
        assert!(Texture::from_file(file[..file.len() - 20].into(), true, 8).unwrap_err().contains("cut short"));
        *file.iter_mut().nth_back(20).unwrap() ^= 1;
        assert!(Texture::from_file(file, true, 8).unwrap_err().contains("checksum"));
        assert!(Texture::from_file(b"GIF89a".into(), true, 8).unwrap_err().contains("neither"));
    }

    #[test]
    fn one_visible_texel_keeps_a_picture_from_being_clear() {
        let is_clear =
            |alpha| Texture::is_clear_file(Cursor::new(png(9, 9, |x, y| [9, 9, 9, alpha * u8::from(x + y == 16)])));
        assert_eq!([is_clear(0), is_clear(1)], [true, false]);
    }
}
