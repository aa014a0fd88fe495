//! From a line of pixels to a spline with widths.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::Bitmap;
use super::skeleton::{PixelChain, clearance};
use crate::curve::{Basis, Point, Spline};

/// All in pixels: the step of a ray, how far a simplified line may stray, and over what a direction is taken.
const RAY_STEP: f64 = 0.25;
const TOLERANCE: f64 = 1.0;
const HEADING: usize = 4;
const CAP_RAYS: u32 = 15;

/// How far the mask goes on from a point in a direction, up to a limit.
fn ray(mask: &Bitmap, from: DVec2, way: DVec2, limit: f64) -> f64 {
    let steps = (1..).map(|step| f64::from(step) * RAY_STEP);
    steps.take_while(|&length| length < limit && mask.covers(from + way * length)).last().unwrap_or(0.0)
        + RAY_STEP / 2.0
}

/// A place on a line, and the step from there to its edge.
#[derive(Clone, Copy)]
struct Sample {
    centre: DVec2,
    half: DVec2,
}

/// `pixel` is the size of one in the world, where the picture starts at `top_left`.
pub(super) fn spline(mask: &Bitmap, line: &PixelChain, top_left: DVec2, pixel: DVec2) -> Option<Spline> {
    let points: Vec<DVec2> = line.pixels.iter().map(|&pixel| mask.centre(pixel)).collect();
    let closed = line.pixels[0] == line.pixels[points.len() - 1];
    let mut samples: Vec<Sample> = (0..points.len()).map(|index| centred(mask, &points, index)).collect();
    for is_free in line.free {
        if is_free {
            settle_start(mask, &mut samples);
        }
        samples.reverse();
    }
    // Lines that meet keep the very point where they do.
    let last = samples.len() - 1;
    for (end, at, point) in [(0, 0, points[0]), (1, last, points[points.len() - 1])] {
        samples[at].centre = if line.free[end] { samples[at].centre } else { point };
    }

    let mut kept = simplify(&smoothed(&samples));
    kept.truncate(kept.len() - usize::from(closed));
    let point = |sample: &Sample| Point {
        radius: (sample.half * pixel).length(),
        ..Point::from((top_left + sample.centre * pixel).extend(0.0))
    };
    (kept.len() >= 2 + usize::from(closed)).then(|| Spline {
        basis: Basis::Poly,
        points: kept.iter().map(point).collect(),
        closed,
    })
}

/// Thinning leaves a point up to a pixel off the middle. This moves it there, unless another line opens beside it.
fn centred(mask: &Bitmap, points: &[DVec2], index: usize) -> Sample {
    let (point, radius) = (points[index], clearance(mask, points[index]));
    let reach = HEADING + radius as usize / 2;
    let heading = points[(index + reach).min(points.len() - 1)] - points[index.saturating_sub(reach)];
    let (across, limit) = (heading.normalize_or(DVec2::X).perp(), 1.2 * radius + 3.0);
    match [across, -across].map(|way| ray(mask, point, way, limit)) {
        [a, b] if a.max(b) < limit - RAY_STEP => {
            Sample { centre: point + across * (a - b) / 2.0, half: across * (a + b) / 2.0 }
        }
        _ => Sample { centre: point, half: across * radius },
    }
}

/// Thinning bends and shortens a line's end. This puts it at the centre of the line's round cap.
fn settle_start(mask: &Bitmap, samples: &mut Vec<Sample>) {
    let near_end = &samples[..samples.len().min(4 * HEADING)];
    let unsure = near_end.iter().map(|sample| sample.half.length()).fold(0.0, f64::max) as usize + 2;
    if samples.len() <= 2 * (unsure + HEADING) {
        return;
    }
    samples.drain(..unsure);
    let inner = &samples[..HEADING + unsure / 2];
    let radius = inner.iter().map(|sample| sample.half.length()).sum::<f64>() / inner.len() as f64;
    let (ahead, limit) = ((inner[0].centre - samples[inner.len()].centre).normalize_or(DVec2::X), 4.0 * unsure as f64);
    let mut centre = inner[0].centre + ahead * (ray(mask, inner[0].centre, ahead, limit) - radius).max(0.0);
    // One ray is out by up to a pixel, so a fan of them fits a half circle to the cap.
    for _ in 0..3 {
        let ways = (0..CAP_RAYS)
            .map(|way| DVec2::from_angle(TAU / 2.0 * ((f64::from(way) + 0.5) / f64::from(CAP_RAYS) - 0.5)));
        let misses = ways.map(|way| way.rotate(ahead)).map(|way| way * (ray(mask, centre, way, limit) - radius));
        centre += misses.sum::<DVec2>() * 2.0 / f64::from(CAP_RAYS);
    }
    samples.insert(0, Sample { centre, half: ahead.perp() * radius });
}

/// Without the steps of the pixels. The ends stay where they are.
fn smoothed(samples: &[Sample]) -> Vec<Sample> {
    let average = |index: usize| {
        let reach = 2.min(index.saturating_sub(1)).min(samples.len().saturating_sub(index + 2));
        let near = &samples[index - reach..=index + reach];
        let wide = &samples[index.saturating_sub(HEADING)..samples.len().min(index + HEADING + 1)];
        let half_width = wide.iter().map(|sample| sample.half.length()).sum::<f64>() / wide.len() as f64;
        let centre = near.iter().map(|sample| sample.centre).sum::<DVec2>() / near.len() as f64;
        Sample { centre, half: samples[index].half.normalize_or(DVec2::X) * half_width }
    };
    (0..samples.len()).map(average).collect()
}

/// Douglas and Peucker's simplification, with the half-width as a third coordinate.
fn simplify(samples: &[Sample]) -> Vec<Sample> {
    let place = |index: usize| -> DVec3 { samples[index].centre.extend(samples[index].half.length()) };
    let (mut kept, mut waiting) = (vec![0], vec![samples.len() - 1]);
    while let (Some(&from), Some(&to)) = (kept.last(), waiting.last()) {
        let (start, chord) = (place(from), place(to) - place(from));
        let stray = |index: usize| {
            let along = ((place(index) - start).dot(chord) / chord.length_squared().max(1e-12)).clamp(0.0, 1.0);
            (place(index).distance(start + chord * along), index)
        };
        match (from + 1..to).map(stray).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((stray, index)) if stray > TOLERANCE => waiting.push(index),
            _ => kept.extend(waiting.pop()),
        }
    }
    kept.into_iter().map(|index| samples[index]).collect()
}
