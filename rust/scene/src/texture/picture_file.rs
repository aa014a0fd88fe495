//! Textures that are PNG or JPEG files. Blender reads those itself, so they stay undecoded unless they must shrink.

use std::io::{BufRead, Cursor, Seek};

use glam::Vec4;
use jpeg_decoder::PixelFormat;

use super::{Encoding, Texture, from_srgb};

/// Enough texels to tell a picture's colour.
const ENOUGH_TEXELS: usize = 4096;
/// Eight pixels to a byte, deflated as far as they go. A file that claims more is damaged.
const MOST_PIXELS_A_BYTE: u64 = 8 * 1032;

/// Decoded texels, row by row.
struct Picture {
    size: [u32; 2],
    texels: Vec<[u8; 4]>,
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("it is damaged ({error})")
}

/// The encoding and the size in a file's header.
fn header(mut file: impl BufRead + Seek) -> Result<(Encoding, [u32; 2]), String> {
    match file.fill_buf().map_err(damaged)? {
        [0x89, b'P', b'N', b'G', ..] => {
            Ok((Encoding::Png, png::Decoder::new(file).read_header_info().map_err(damaged)?.size().into()))
        }
        [0xFF, 0xD8, ..] => {
            let mut decoder = jpeg_decoder::Decoder::new(file);
            decoder.read_info().map_err(damaged)?;
            Ok((Encoding::Jpeg, decoder.info().map_or([0; 2], |info| [info.width, info.height].map(u32::from))))
        }
        _ => Err("it is neither a PNG nor a JPEG".into()),
    }
}

fn checked_header(file: &[u8]) -> Result<(Encoding, [u32; 2]), String> {
    let (encoding, [width, height]) = header(Cursor::new(file))?;
    Texture::check_size(width, height)?;
    if u64::from(width) * u64::from(height) > MOST_PIXELS_A_BYTE * file.len() as u64 {
        return Err(damaged(format_args!("it is too short for {width} x {height} pixels")));
    }
    Ok((encoding, [width, height]))
}

/// The size of a picture that is scaled to fit within `limit`.
fn fitted(size: [u32; 2], limit: u32) -> [u32; 2] {
    let longest = u64::from(size[0].max(size[1]).max(1));
    size.map(|side| (u64::from(side) * longest.min(limit.into()) / longest).max(1) as u32)
}

fn rgba(row: &[u8], samples: usize) -> impl Iterator<Item = [u8; 4]> {
    row.chunks_exact(samples).map(|texel| match *texel {
        [grey] => [grey, grey, grey, 255],
        [grey, alpha] => [grey, grey, grey, alpha],
        [red, green, blue] => [red, green, blue, 255],
        _ => texel.try_into().unwrap_or_default(),
    })
}

fn png_reader<R: BufRead + Seek>(file: R) -> Result<png::Reader<R>, png::DecodingError> {
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_ignore_text_chunk(true);
    decoder.read_info()
}

impl Picture {
    /// A JPEG comes at a half, a quarter or an eighth of its size, if that is still as large as `enough`.
    fn decode(file: &[u8], enough: [u32; 2]) -> Result<Self, String> {
        let (encoding, size) = checked_header(file)?;
        if encoding == Encoding::Png {
            let mut reader = png_reader(Cursor::new(file)).map_err(damaged)?;
            let mut bytes = vec![0; reader.output_buffer_size().unwrap_or_default()];
            let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
            let mut texels = Vec::from_iter(rgba(&bytes, frame.color_type.samples()));
            texels.resize(size[0] as usize * size[1] as usize, [0; 4]);
            return Ok(Self { size, texels });
        }
        let mut decoder = jpeg_decoder::Decoder::new(file);
        let [width, height] = enough.map(|side| side.min(Texture::MAX_SIDE) as u16);
        let size = <[u16; 2]>::from(decoder.scale(width, height).map_err(damaged)?).map(u32::from);
        let bytes = decoder.decode().map_err(damaged)?;
        let texels = match decoder.info().map(|info| info.pixel_format) {
            Some(PixelFormat::L8) => Vec::from_iter(rgba(&bytes, 1)),
            Some(PixelFormat::RGB24) => Vec::from_iter(rgba(&bytes, 3)),
            _ => return Err("it is a JPEG that is neither grey nor RGB".into()),
        };
        let is_whole = texels.len() == size[0] as usize * size[1] as usize;
        is_whole.then_some(Self { size, texels }).ok_or_else(|| damaged("it is cut short"))
    }

    /// Each new texel is the mean of those that it covers.
    fn shrunk(self, size: [u32; 2]) -> Vec<[u8; 4]> {
        if size == self.size {
            return self.texels;
        }
        let [columns, rows] = [0, 1].map(|axis| {
            let start = |new: u32| (u64::from(new) * u64::from(self.size[axis]) / u64::from(size[axis])) as usize;
            Vec::from_iter((0..size[axis]).map(|new| start(new)..start(new + 1).max(start(new) + 1)))
        });
        let mut texels = Vec::with_capacity(rows.len() * columns.len());
        for rows in rows {
            for columns in &columns {
                let (mut sum, count) = ([0u64; 4], (rows.len() * columns.len()) as u64);
                for row in rows.clone().map(|row| &self.texels[row * self.size[0] as usize..]) {
                    for texel in &row[columns.clone()] {
                        sum = std::array::from_fn(|part| sum[part] + u64::from(texel[part]));
                    }
                }
                texels.push(sum.map(|sum| ((sum + count / 2) / count) as u8));
            }
        }
        texels
    }
}

/// Every texel of a file; white if it turns out to be damaged.
pub(super) fn texels(file: &[u8], size: [u32; 2]) -> Vec<[u8; 4]> {
    Picture::decode(file, size)
        .map_or_else(|_| vec![[u8::MAX; 4]; size[0] as usize * size[1] as usize], |own| own.texels)
}

/// A progressive JPEG up to its second scan, which is a whole picture at an eighth of the size. Any other has one scan.
fn first_scan(jpeg: &[u8]) -> Vec<u8> {
    const START_OF_SCAN: u8 = 0xDA;
    let mut start = 2;
    while let Some(&[0xFF, marker, high, low]) = jpeg.get(start..start + 4) {
        start += 2 + usize::from(u16::from_be_bytes([high, low]));
        if marker == START_OF_SCAN {
            break;
        }
    }
    // Within a scan, 0xFF is followed only by a zero or by a restart marker.
    let ends_scan = |pair: &[u8]| pair[0] == 0xFF && !matches!(pair[1], 0 | 0xD0..=0xD7);
    let length = jpeg.get(start..).and_then(|scan| scan.windows(2).position(ends_scan));
    length.map_or_else(|| jpeg.into(), |length| [&jpeg[..start + length], &[0xFF, 0xD9]].concat())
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
    let (mut reader, mut texels) = (png_reader(file)?, Vec::new());
    let samples = reader.output_color_type().0.samples();
    while texels.len() < wanted
        && let Some(row) = reader.next_row()?
    {
        texels.extend(rgba(row.data(), samples).filter(|texel| texel[3] > 0));
    }
    Ok(texels)
}

impl Texture {
    /// The picture in a PNG or JPEG file, no larger than `limit` pixels a side. A refusal gives its cause as a clause.
    pub fn from_file(file: Vec<u8>, srgb: bool, limit: u32) -> Result<Self, String> {
        let (encoding, size) = checked_header(&file)?;
        let fit @ [width, height] = fitted(size, limit);
        if fit != size {
            let shrunk = Picture::decode(&file, fit)?.shrunk(fit);
            return Self::new(width, height, Encoding::Rgba8, srgb, shrunk.into_flattened());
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

    /// Decodes all of a PNG or JPEG file, and gives the linear mean of those that show.
    pub fn mean_of_file(file: &[u8]) -> Result<Vec4, String> {
        Ok(mean(&Picture::decode(file, [1; 2])?.texels, true))
    }

    /// Decoding whole files would take most of an import's time, so the start of one stands for all of it.
    pub(super) fn rough_mean_of_file(&self) -> Vec4 {
        match self.encoding {
            Encoding::Png => {
                mean(&first_visible_texels(Cursor::new(&self.data), ENOUGH_TEXELS).unwrap_or_default(), self.srgb)
            }
            _ => mean(
                &Picture::decode(&first_scan(&self.data), [1; 2]).map(|own| own.texels).unwrap_or_default(),
                self.srgb,
            ),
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
        let (mut file, texels) = (Vec::new(), (0..width * height).flat_map(|at| texel(at % width, at / width)));
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header().unwrap().write_image_data(&Vec::from_iter(texels)).unwrap();
        file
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
