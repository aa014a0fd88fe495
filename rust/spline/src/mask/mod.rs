//! Curves to and from PNG masks, in which they are lines on a plain or clear background.
//!
//! A point's radius is half the width of its line there.

mod draw;
mod skeleton;
mod trace;

use std::io::Cursor;

use glam::{DVec2, IVec4, UVec4};
use png::Transformations;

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

/// The centre lines of a mask, broken at branches, and simplified to a pixel. The background is the colour along the
/// picture's edges, and a pixel belongs to a line if it has at least half of the strongest contrast with that.
///
/// Lines shorter than `min_length` metres are left out.
pub fn read(png: &[u8], area: Area, min_length: f64) -> Result<Vec<Spline>> {
    let (bitmap, pixel) = decode(png, area)?;
    if !bitmap.pixels.contains(&true) {
        return Err(Error::Mask("it is blank: nothing stands out from its background".into()));
    }
    let lines = skeleton::lines(&bitmap).into_iter();
    let splines = lines.filter_map(|line| trace::spline(&bitmap, &line, area.top_left(), pixel));
    let length = |spline: &Spline| spline.segments().map(|(a, b)| a.position.distance(b.position)).sum::<f64>();
    let splines: Vec<Spline> = splines.filter(|spline| length(spline) >= min_length).collect();
    if splines.is_empty() {
        return Err(Error::Mask(format!("it has no line of {min_length} m or more")));
    }
    Ok(splines)
}

fn median(mut colours: Vec<IVec4>) -> IVec4 {
    let middle = colours.len() / 2;
    IVec4::from_array([0, 1, 2, 3].map(|part| colours.select_nth_unstable_by_key(middle, |own| own[part]).1[part]))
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
    // Colours are weighed by their alpha, so that all clear pixels are alike.
    let colour = |pixel: &[u8]| {
        let [red, green, blue, alpha] = match *pixel {
            [grey] => [grey, grey, grey, 255],
            [grey, alpha] => [grey, grey, grey, alpha],
            [red, green, blue] => [red, green, blue, 255],
            _ => pixel.try_into().unwrap_or_default(),
        };
        (UVec4::new(red.into(), green.into(), blue.into(), 255) * u32::from(alpha) / 255).as_ivec4()
    };
    let samples = frame.color_type.samples();
    let rows = || bytes.chunks_exact(frame.line_size).take(frame.height as usize);
    let ends = rows().take(1).chain(rows().next_back()).flat_map(|row| row.chunks_exact(samples));
    let sides = rows().flat_map(|row| [&row[..samples], &row[row.len() - samples..]]);
    let background = median(ends.chain(sides).map(colour).collect());
    let contrast = |pixel: &[u8]| (colour(pixel) - background).abs().max_element();
    let strongest = rows().flat_map(|row| row.chunks_exact(samples)).map(contrast).fold(1, i32::max);
    let is_set = |pixel: &[u8]| 2 * contrast(pixel) >= strongest;
    let stride = width as usize + 2;
    let mut pixels = vec![false; stride * (height as usize + 2)];
    for (row, source) in pixels.chunks_exact_mut(stride).skip(1).zip(rows()) {
        let values = source.chunks_exact(samples).map(is_set);
        row[1..].iter_mut().zip(values).for_each(|(set, value)| *set = value);
    }
    Ok((Bitmap { stride, pixels }, pixel))
}
