//! Curves to and from PNG masks, in which they are white lines on black.
//!
//! A point's radius is half the width of its line there.

mod draw;
mod skeleton;
mod trace;

use std::io::Cursor;

use glam::DVec2;
use png::{ColorType, Transformations};

pub(crate) use draw::encode;
pub use draw::write;

use crate::curve::Spline;
use crate::{Error, Result};

/// The most pixels in a mask: those of a square of 8,192.
const MOST_PIXELS: u64 = 1 << 26;

/// The rectangle of the world that a mask covers, with north at its top.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Area {
    /// The corner at the bottom left of the picture.
    pub min: DVec2,
    /// The corner at its top right.
    pub max: DVec2,
}

impl Area {
    /// The size of a pixel, negative in Y since rows go down.
    fn pixel(&self, size: [u32; 2]) -> Result<DVec2> {
        let extent = self.max - self.min;
        if !(extent.is_finite() && extent.min_element() > 1e-3 && extent.max_element() <= 1e6) {
            return Err(Error::Mask("its rectangle must be from 1 mm to 1,000 km wide and high".into()));
        }
        let [width, height] = size;
        if !(1..=MOST_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
            let most = "a mask has from one pixel to as many as 8192 x 8192";
            return Err(Error::Mask(format!("it is {width} x {height} pixels, and {most}")));
        }
        Ok(extent / DVec2::new(width.into(), -f64::from(height)))
    }

    fn top_left(&self) -> DVec2 {
        DVec2::new(self.min.x, self.max.y)
    }
}

/// Which pixels are set, inside a border of one that is not.
#[derive(Clone)]
struct Bitmap {
    stride: usize,
    pixels: Vec<bool>,
}

impl Bitmap {
    /// The centre of a pixel, in pixels from the picture's top left corner.
    fn centre(&self, pixel: usize) -> DVec2 {
        DVec2::new((pixel % self.stride) as f64, (pixel / self.stride) as f64) - 0.5
    }

    fn covers(&self, point: DVec2) -> bool {
        let [x, y] = (point + 1.0).to_array().map(|value| value as usize);
        x < self.stride && self.pixels.get(y * self.stride + x).is_some_and(|&set| set)
    }

    /// The eight pixels round one, clockwise from the one above.
    fn ring(&self, pixel: usize) -> [usize; 8] {
        let (above, below) = (pixel - self.stride, pixel + self.stride);
        [above, above + 1, pixel + 1, below + 1, below, below - 1, pixel - 1, above - 1]
    }
}

/// The centre lines of a mask's pixels that are at least half bright, broken at branches, and simplified to a pixel.
///
/// Lines shorter than `min_length` metres are left out.
pub fn read(png: &[u8], area: Area, min_length: f64) -> Result<Vec<Spline>> {
    let (bitmap, pixel) = decode(png, area)?;
    if !bitmap.pixels.contains(&true) {
        return Err(Error::Mask("it is blank: no pixel is at least half bright and opaque".into()));
    }
    let lines = skeleton::lines(&bitmap).into_iter();
    let splines = lines.filter_map(|line| trace::spline(&bitmap, &line, area.top_left(), pixel));
    let length = |spline: &Spline| spline.segments().map(|(a, b)| a.position.distance(b.position)).sum::<f64>();
    let splines: Vec<Spline> = splines.filter(|spline| length(spline) >= min_length).collect();
    if splines.is_empty() {
        return Err(Error::Mask(format!("it has no line of {min_length} m or more; lines must be white on black")));
    }
    Ok(splines)
}

/// The bitmap, and the size of its pixels.
fn decode(png: &[u8], area: Area) -> Result<(Bitmap, DVec2)> {
    let unreadable = |error: png::DecodingError| Error::Mask(format!("it is not a readable PNG: {error}"));
    let mut decoder = png::Decoder::new(Cursor::new(png));
    decoder.set_transformations(Transformations::EXPAND | Transformations::STRIP_16);
    let (width, height) = decoder.read_header_info().map_err(unreadable)?.size();
    let pixel = area.pixel([width, height])?;
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut bytes).map_err(unreadable)?;
    let is_set = |pixel: &[u8]| {
        let channel = |index: usize| u32::from(pixel[index]);
        let (sum, alpha) = match frame.color_type {
            ColorType::Grayscale | ColorType::Indexed => (3 * channel(0), 255),
            ColorType::GrayscaleAlpha => (3 * channel(0), channel(1)),
            ColorType::Rgb => ((0..3).map(channel).sum(), 255),
            ColorType::Rgba => ((0..3).map(channel).sum(), channel(3)),
        };
        2 * sum * alpha >= 3 * 255 * 255
    };
    let stride = width as usize + 2;
    let mut pixels = vec![false; stride * (height as usize + 2)];
    let rows = bytes.chunks_exact(frame.line_size).take(frame.height as usize);
    for (row, source) in pixels.chunks_exact_mut(stride).skip(1).zip(rows) {
        let values = source.chunks_exact(frame.color_type.samples()).map(is_set);
        row[1..].iter_mut().zip(values).for_each(|(set, value)| *set = value);
    }
    Ok((Bitmap { stride, pixels }, pixel))
}
