//! Fewer points for the same shape.

use glam::{DMat2, DVec2, DVec3};

use super::{Basis, Point, Spline, end_tangents, segment};

const SAMPLES: u32 = 8;
/// Breaks sharper than this, in radians, keep their point.
const CORNER: f64 = 0.26;
/// Tilt in radians, and radius, may stray this far.
const DRIFT: f64 = 0.01;

impl Spline {
    /// The spline without the points that it can lose while staying within `tolerance` metres of its shape.
    ///
    /// Corners, ends and changes of tilt and radius stay.
    pub fn simplified(&self, tolerance: f64) -> Self {
        self.simplified_within(tolerance, DRIFT)
    }

    /// As [`Spline::simplified`], with how far tilt and radius may stray.
    pub(crate) fn simplified_within(&self, tolerance: f64, drift: f64) -> Self {
        let mut points = self.to_bezier().points;
        if points.len() < 3 {
            return self.clone();
        }
        if self.closed {
            points.push(points[0]);
        }
        let straight = self.basis == Basis::Poly;
        let last = points.len() - 1;
        let is_corner = |index: usize| {
            let arriving = end_tangents(&points[index - 1], &points[index])[1];
            !straight && arriving.angle_between(end_tangents(&points[index], &points[index + 1])[0]) > CORNER
        };
        // A loop needs two points.
        let kept = |&index: &usize| index == last || is_corner(index) || (self.closed && index == last / 2);
        let (mut result, mut from) = (vec![points[0]], 0);
        for limit in (1..=last).filter(kept) {
            while from < limit {
                // The reach doubles while one segment still fits, and then halves its way to the farthest that does.
                let (mut to, mut handles) = (from + 1, [points[from].right, points[from + 1].left]);
                let (mut step, mut growing) = (1, true);
                while step > 0 && to < limit {
                    let farther = limit.min(to + step);
                    match merge(&points[from..=farther], straight, tolerance, drift) {
                        Some(merged) => (to, handles) = (farther, merged),
                        None => growing = false,
                    }
                    step = if growing { step * 2 } else { step / 2 };
                }
                let previous = result.len() - 1;
                result[previous].right = handles[0];
                result.push(Point { left: handles[1], ..points[to] });
                from = to;
            }
        }
        if self.closed {
            result[0].left = result.remove(result.len() - 1).left;
        }
        if result.len() >= self.points.len() {
            return self.clone();
        }
        Self { basis: if straight { Basis::Poly } else { Basis::Bezier }, points: result, closed: self.closed }
    }
}

/// The handles of one segment that stands for all of `points`, if there is one.
fn merge(points: &[Point], straight: bool, tolerance: f64, most_drift: f64) -> Option<[DVec3; 2]> {
    let last = points.len() - 1;
    let (mut from, mut to) = (points[0], points[last]);
    let mut samples = vec![from.position];
    for pair in points.windows(2) {
        let cubic = segment(&pair[0], &pair[1]);
        samples.extend((1..=SAMPLES).map(|step| cubic.at(f64::from(step) / f64::from(SAMPLES))));
    }
    let mut times = vec![0.0];
    samples.windows(2).for_each(|pair| times.push(times[times.len() - 1] + pair[0].distance(pair[1])));
    let length = times[times.len() - 1].max(f64::MIN_POSITIVE);
    times.iter_mut().for_each(|time| *time /= length);

    let tangents = [end_tangents(&from, &points[1])[0], end_tangents(&points[last - 1], &to)[1]];
    (from.right, to.left) = (from.position.lerp(to.position, 1.0 / 3.0), to.position.lerp(from.position, 1.0 / 3.0));
    for _ in 0..24 {
        if !straight {
            let reach = handle_lengths(&samples, &times, tangents).unwrap_or(DVec2::splat(length / 3.0));
            (from.right, to.left) = (from.position + tangents[0] * reach.x, to.position - tangents[1] * reach.y);
        }
        let cubic = segment(&from, &to);
        for (time, sample) in times.iter_mut().zip(&samples) {
            let slope = cubic.slope(*time);
            *time =
                (*time + (*sample - cubic.at(*time)).dot(slope) / slope.length_squared().max(1e-12)).clamp(0.0, 1.0);
        }
    }

    let cubic = segment(&from, &to);
    let excess = |index: usize| {
        let (time, point) = (times[index], &points[index / SAMPLES as usize]);
        let drift = |a: f64, b: f64, value: f64| (a + (b - a) * time - value).abs() / most_drift;
        let stray = cubic.at(time).distance(samples[index]) / tolerance.max(1e-9);
        if !index.is_multiple_of(SAMPLES as usize) {
            return stray;
        }
        stray.max(drift(from.tilt, to.tilt, point.tilt)).max(drift(from.radius, to.radius, point.radius))
    };
    (0..samples.len()).all(|index| excess(index) <= 1.0).then_some([from.right, to.left])
}

/// The handle lengths that bring a segment closest to the samples, by least squares.
pub(crate) fn handle_lengths(samples: &[DVec3], times: &[f64], [leaving, arriving]: [DVec3; 2]) -> Option<DVec2> {
    let (start, end) = (samples[0], samples[samples.len() - 1]);
    let (mut normal, mut target) = (DMat2::ZERO, DVec2::ZERO);
    for (&sample, &t) in samples.iter().zip(times) {
        let (a, b) = (leaving * 3.0 * t * (1.0 - t).powi(2), -arriving * 3.0 * t * t * (1.0 - t));
        let rest = sample - start.lerp(end, t * t * (3.0 - 2.0 * t));
        normal += DMat2::from_cols_array(&[a.dot(a), a.dot(b), a.dot(b), b.dot(b)]);
        target += DVec2::new(a.dot(rest), b.dot(rest));
    }
    Some(normal.try_inverse()? * target).filter(|lengths| lengths.min_element() > 1e-3 * start.distance(end))
}
