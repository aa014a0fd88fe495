//! Drawing curves into a mask.

use glam::{DVec2, Vec3Swizzles};

use super::Area;
use crate::curve::Spline;
use crate::path::{Path, PathOptions};
use crate::{Error, Result};

/// Half the width of the thinnest line, in pixels. A thinner one would break up.
const THINNEST: f64 = 0.75;
const MOST_STEPS: f64 = 1e6;

/// An 8-bit grey PNG of `size` pixels. Lines are `width` metres wide, or else twice their radius.
pub fn write(splines: &[Spline], area: Area, size: [u32; 2], width: Option<f64>) -> Result<Vec<u8>> {
    let pixel = area.pixel(size)?;
    let (fine, coarse) = (pixel.abs().min_element(), pixel.abs().max_element());
    let mut grey = vec![0u8; size[0] as usize * size[1] as usize];
    let options = PathOptions { use_radius: true, ..PathOptions::default() };
    for path in splines.iter().filter_map(|spline| Path::new(spline, &options).ok()) {
        let sample = |distance: f64| {
            let frame = path.at(distance);
            let radius = width.map_or(frame.radius, |width| width / 2.0).max(THINNEST * coarse);
            (frame.position.xy() - area.top_left(), radius)
        };
        let (mut distance, mut from) = (0.0, sample(0.0));
        while distance < path.length() {
            // Wide lines take longer strokes, which is as true to a pixel and far quicker.
            distance += (from.1 * fine).sqrt().max(fine).max(path.length() / MOST_STEPS);
            let to = sample(distance.min(path.length()));
            stroke(&mut grey, size, pixel, [from, to]);
            from = to;
        }
    }
    if grey.iter().all(|&value| value == 0) {
        return Err(Error::Mask("no curve lies within its rectangle".into()));
    }
    Ok(encode(&grey, size, png::ColorType::Grayscale))
}

/// A line with round ends between two points, each with its radius.
fn stroke(grey: &mut [u8], size: [u32; 2], pixel: DVec2, [(a, a_radius), (b, b_radius)]: [(DVec2, f64); 2]) {
    let (softness, step) = (pixel.abs().max_element(), b - a);
    let reach = (a_radius.max(b_radius) + softness) / pixel.abs();
    let limit = DVec2::new(size[0].into(), size[1].into());
    let corners = [(a / pixel).min(b / pixel) - reach, (a / pixel).max(b / pixel) + reach + 1.0];
    let [low, high] = corners.map(|corner| corner.clamp(DVec2::ZERO, limit).to_array().map(|value| value as usize));
    for y in low[1]..high[1] {
        for x in low[0]..high[0] {
            let offset = (DVec2::new(x as f64, y as f64) + 0.5) * pixel - a;
            let along = (offset.dot(step) / step.length_squared().max(1e-18)).clamp(0.0, 1.0);
            let inside = a_radius + (b_radius - a_radius) * along - offset.distance(step * along);
            let value = &mut grey[y * size[0] as usize + x];
            *value = (*value).max(((0.5 + inside / softness) * 255.0).round() as u8);
        }
    }
}

/// A PNG of 8 bits a channel.
pub(crate) fn encode(pixels: &[u8], [width, height]: [u32; 2], colour: png::ColorType) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(colour);
    encoder.set_compression(png::Compression::Fast);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels).and(writer.finish()));
    written.expect("the pixels fill the size, and memory takes any write");
    file
}
