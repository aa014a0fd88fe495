//! NURBS with Blender's knot vectors, turned into Bézier segments.

use glam::{DVec3, DVec4};

use super::{Point, segment};

const TOLERANCE: f64 = 1e-5;
const MAX_DEPTH: u32 = 8;

struct Nurbs {
    degree: usize,
    knots: Vec<f64>,
    /// Homogeneous position, and tilt and radius times the weight.
    controls: Vec<[DVec4; 2]>,
}

pub(super) fn to_bezier(points: &[Point], closed: bool, order: usize, endpoint: bool, bezier: bool) -> Vec<Point> {
    let order = order.clamp(2, points.len().min(64));
    let count = points.len() + if closed { order - 1 } else { 0 };
    let controls = points.iter().cycle().take(count).map(|point| {
        [point.position.extend(1.0), DVec4::new(point.tilt, point.radius, 0.0, 0.0)].map(|v| v * point.weight.max(1e-6))
    });
    let nurbs =
        Nurbs { degree: order - 1, knots: knots(count, order, closed, endpoint, bezier), controls: controls.collect() };

    let mut result = Vec::new();
    for span in (nurbs.degree..count).filter(|&span| nurbs.knots[span] < nurbs.knots[span + 1]) {
        nurbs.fit(span, nurbs.knots[span], nurbs.knots[span + 1], 0, &mut result);
    }
    if closed && let Some(last) = result.pop() {
        result[0].left = last.left;
    }
    result
}

fn knots(count: usize, order: usize, closed: bool, endpoint: bool, bezier: bool) -> Vec<f64> {
    let repeats = if bezier { order - 1 } else { 1 };
    let lead = match (endpoint, closed) {
        (true, true) => vec![1, order - 1],
        (true, false) => vec![order],
        (false, _) => vec![repeats.min(2)],
    };
    // The tail repeats the spacing of the head, which clamps an open spline and makes a closed one periodic.
    let tail = if closed { 2 * order - 1 } else { order * usize::from(endpoint) };
    let multiplicities = lead.into_iter().chain(std::iter::repeat(repeats));
    let values = multiplicities.zip(0..).flat_map(|(times, value)| std::iter::repeat_n(f64::from(value), times));
    let body = count + order - tail;
    let mut knots: Vec<f64> = values.take(body + 1).collect();
    let next = knots.pop().unwrap_or_default();
    (0..tail).for_each(|index| knots.push(next + knots[index]));
    knots
}

impl Nurbs {
    /// The point at `u` by de Boor's algorithm, with the handles of a segment that is `width` wide in `u`.
    fn point(&self, span: usize, u: f64, width: f64) -> Point {
        let first = span - self.degree;
        let mut level = self.controls[first..=span].to_vec();
        let mut rate = DVec4::ZERO;
        for round in 1..=self.degree {
            for j in (round..=self.degree).rev() {
                let (low, high) = (self.knots[first + j], self.knots[span + 1 + j - round]);
                rate = (level[j][0] - level[j - 1][0]) * self.degree as f64 / (high - low);
                level[j] = [0, 1].map(|half| level[j - 1][half].lerp(level[j][half], (u - low) / (high - low)));
            }
        }
        let [place, extras] = level[self.degree];
        let position = place.truncate() / place.w;
        let handle: DVec3 = (rate.truncate() - position * rate.w) / place.w * width / 3.0;
        let (tilt, radius) = (extras.x / place.w, extras.y / place.w);
        Point { position, left: position - handle, right: position + handle, tilt, radius, weight: 1.0 }
    }

    fn fit(&self, span: usize, from: f64, to: f64, depth: u32, result: &mut Vec<Point>) {
        let [start, end] = [from, to].map(|u| self.point(span, u, to - from));
        let cubic = segment(&start, &end);
        let strays = |t: f64| {
            let exact = self.point(span, from + (to - from) * t, 0.0);
            let off = |a: f64, b: f64, value: f64| (a + (b - a) * t - value).abs() > 2e-3;
            cubic.at(t).distance(exact.position) > TOLERANCE
                || off(start.tilt, end.tilt, exact.tilt)
                || off(start.radius, end.radius, exact.radius)
        };
        if depth < MAX_DEPTH && [0.25, 0.5, 0.75].into_iter().any(strays) {
            self.fit(span, from, from.midpoint(to), depth + 1, result);
            self.fit(span, from.midpoint(to), to, depth + 1, result);
            return;
        }
        match result.last_mut() {
            Some(last) => last.right = start.right,
            None => result.push(start),
        }
        result.push(end);
    }
}
