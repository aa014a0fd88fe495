//! The line across an extrusion to which the terrain under it is pressed.

use glam::DVec2;

use super::profile::Chain;

/// Terrain stays this many metres under the top of the profile, so that it never shows through.
const COVER: f64 = 0.02;
/// The most points across a bed, apart from those that follow a hollow in the profile.
const MOST_POINTS: f64 = 32.0;

/// Points in (y, z) from the right edge to the left. At an edge that is a wall, the bed is as near the curve's own
/// level as that wall reaches.
pub(super) fn across(chains: &[Chain]) -> Vec<DVec2> {
    let points = || chains.iter().flat_map(|chain| chain.points.iter().copied());
    let edge = |sign: f64| {
        let y = points().map(|point| point.x * sign).reduce(f64::max)? * sign;
        let heights = || points().filter(|point| (point.x - y).abs() < 1e-3).map(|point| point.y);
        Some(DVec2::new(y, 0f64.clamp(heights().reduce(f64::min)?, heights().reduce(f64::max)?)))
    };
    let (Some(right), Some(left)) = (edge(-1.0), edge(1.0)) else { return Vec::new() };
    let left = left.with_x(left.x.max(right.x + 1e-3));
    let top = |y: f64| {
        let sides = chains.iter().flat_map(|chain| (0..chain.edges.len()).map(|at| (chain.points[at], chain.step(at))));
        let over =
            sides.filter(|(from, step)| step.x != 0.0 && (-1e-9..=1.0 + 1e-9).contains(&((y - from.x) / step.x)));
        over.map(|(from, step)| from.y + step.y * (y - from.x) / step.x).reduce(f64::max).unwrap_or(f64::MAX)
    };
    let straight = |y: f64| right.y + (left.y - right.y) * (y - right.x) / (left.x - right.x);
    let count = (left.x - right.x).ceil().clamp(1.0, MOST_POINTS);
    let even = (0..=count as u32).map(|step| right.x + (left.x - right.x) * f64::from(step) / count);
    let hollows = points().map(|point| point.x).filter(|&y| top(y) - COVER < straight(y));
    let mut places: Vec<f64> = even.chain(hollows.take(256)).collect();
    places.sort_by(f64::total_cmp);
    places.dedup_by(|a, b| *a - *b < 1e-4);
    places.into_iter().map(|y| DVec2::new(y, straight(y).min(top(y) - COVER))).collect()
}
