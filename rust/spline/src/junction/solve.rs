//! The places where two strands come within reach of each other.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rstar::RTreeObject;
use rustc_hash::FxHashMap;

use super::corridor::{Corridor, Strand, shifted};
use crate::path::Path;

/// Segments are this many times shorter than the reach, unless a strand would then have more than the most.
const SEGMENTS_IN_REACH: f64 = 8.0;
const MOST_SEGMENTS: f64 = 200_000.0;
/// Ranges of this many segments are compared pair by pair.
const BLOCK: u32 = 8;
/// Within this many reaches along a curve, or through a joint, closeness is only the curve itself.
const NEIGHBOURLY: f64 = 4.0;
/// Height ranges this close, in metres, overlap: a flat ribbon has no height at all.
const HEIGHT_SLACK: f64 = 0.05;
/// Away from where two curves touch they may part by this much height per metre, as they do on a hillside.
const HILLSIDE: f64 = 0.3;
const PRECISION: f64 = 1e-4;

/// Where two strands meet.
#[derive(Debug, Clone, Copy)]
pub(super) struct Meeting {
    /// On the line of each. On a loop the end may pass its length.
    pub cuts: [[f64; 2]; 2],
    /// In the world.
    pub midpoint: DVec3,
    /// In degrees.
    pub angle: f64,
}

/// A strand in equal segments, in the coordinates of the first of the pair.
struct Grid<'a> {
    line: &'a Path,
    shift: DVec3,
    heights: [f64; 2],
    count: u32,
    step: f64,
}

impl Grid<'_> {
    fn point(&self, distance: f64) -> DVec3 {
        self.line.at(distance).position + self.shift
    }

    fn node(&self, index: f64) -> DVec3 {
        self.point(index * self.step)
    }

    /// The segments that start within a span.
    fn segments(&self, span: [f64; 2]) -> Range<u32> {
        let [from, to] = span.map(|distance| ((distance / self.step).round() as u32).min(self.count));
        from..to
    }

    fn neighbour(&self, segment: u32, by: i32) -> Option<u32> {
        let (moved, count) = (i64::from(segment) + i64::from(by), i64::from(self.count));
        (self.line.is_closed() || (0..count).contains(&moved)).then(|| moved.rem_euclid(count) as u32)
    }

    fn clamp(&self, distance: f64) -> f64 {
        if self.line.is_closed() { distance } else { distance.clamp(0.0, self.line.length()) }
    }
}

/// Two segments that are within reach.
struct Hit {
    middle: DVec3,
    weight: f64,
    /// Whether their height ranges overlap.
    touches: bool,
}

struct Pair<'a> {
    grids: [Grid<'a>; 2],
    reach: f64,
    is_one_strand: bool,
    hits: FxHashMap<[u32; 2], Hit>,
}

/// Every meeting of two strands, or of one with itself, in order along the first.
pub(super) fn meetings(corridors: [&Corridor; 2], strands: [&Strand; 2]) -> Vec<Meeting> {
    let reach = corridors[0].half_width + corridors[1].half_width;
    let grids = [0, 1].map(|side| {
        let line = &*strands[side].line;
        let count = (line.length() * SEGMENTS_IN_REACH / reach).ceil().clamp(1.0, MOST_SEGMENTS);
        let (shift, heights) = (corridors[side].origin - corridors[0].origin, corridors[side].heights);
        Grid { line, shift, heights, count: count as u32, step: line.length() / count }
    });
    let mut pair = Pair { grids, reach, is_one_strand: std::ptr::eq(strands[0], strands[1]), hits: Default::default() };
    // The segments of a span stick out of it by up to half their length.
    let (shift, slack) = (pair.grids[1].shift.xy(), pair.grids[0].step + pair.grids[1].step);
    let grown = |extent: rstar::AABB<[f64; 2]>| {
        rstar::AABB::from_corners(extent.lower().map(|low| low - slack), extent.upper().map(|high| high + slack))
    };
    for own in
        strands[0].spans.locate_in_envelope_intersecting(grown(shifted(&strands[1].spans.root().envelope(), shift)))
    {
        for other in strands[1].spans.locate_in_envelope_intersecting(grown(shifted(&own.envelope(), -shift))) {
            pair.search([pair.grids[0].segments(own.data), pair.grids[1].segments(other.data)]);
        }
    }

    let mut cells: Vec<[u32; 2]> = pair.hits.keys().copied().collect();
    cells.sort_unstable();
    let mut found = Vec::new();
    for cell in cells {
        let group = pair.take_group(cell);
        // One strand meets itself twice over, with the sides swapped.
        let lowest = |side: usize| group.iter().map(|(cell, _)| cell[side]).min();
        if group.iter().any(|(_, hit)| hit.touches) && !(pair.is_one_strand && lowest(1) < lowest(0)) {
            found.push(pair.meeting(&group, corridors[0].origin));
        }
    }
    found.retain(|meeting| !pair.is_joint(meeting));
    found
}

impl Pair<'_> {
    /// Whether two distances are on one strand, and too close along it to count.
    fn are_neighbours(&self, apart: f64) -> bool {
        let line = self.grids[0].line;
        let round = apart.rem_euclid(line.length());
        let apart = if line.is_closed() { round.min(line.length() - round) } else { apart.abs() };
        self.is_one_strand && apart <= NEIGHBOURLY * self.reach
    }

    /// The clear height between the two bands at these points.
    fn clearance(&self, [a, b]: [DVec3; 2]) -> f64 {
        let [own, other] = [self.grids[0].heights, self.grids[1].heights];
        (a.z + own[0] - b.z - other[1]).max(b.z + other[0] - a.z - own[1])
    }

    fn is_near(&self, points: [DVec3; 2]) -> bool {
        let apart = points[0].xy().distance(points[1].xy());
        apart < self.reach && self.clearance(points) <= HEIGHT_SLACK + HILLSIDE * apart
    }

    /// Halves two ranges of segments until they are out of reach, or short enough to compare.
    fn search(&mut self, ranges: [Range<u32>; 2]) {
        let middles = [0, 1].map(|side| f64::from(ranges[side].start + ranges[side].end) / 2.0);
        let radii: f64 = (0..2).map(|side| ranges[side].len() as f64 * self.grids[side].step / 2.0).sum();
        let centres = [0, 1].map(|side| self.grids[side].node(middles[side]));
        let apart = centres[0].xy().distance(centres[1].xy());
        let along = (middles[0] - middles[1]).abs() * self.grids[0].step;
        let all_neighbours = self.is_one_strand && along + radii <= NEIGHBOURLY * self.reach;
        if ranges.iter().any(Range::is_empty) || all_neighbours || apart - radii >= self.reach {
            return;
        }
        let longer = usize::from(ranges[1].len() > ranges[0].len());
        let Range { start, end } = ranges[longer];
        if end - start <= BLOCK {
            return self.compare(&ranges);
        }
        for half in [start..start.midpoint(end), start.midpoint(end)..end] {
            let mut ranges = ranges.clone();
            ranges[longer] = half;
            self.search(ranges);
        }
    }

    fn compare(&mut self, ranges: &[Range<u32>; 2]) {
        let nodes = [0, 1].map(|side| {
            let indices = ranges[side].start..=ranges[side].end;
            indices.map(|index| self.grids[side].node(index.into())).collect::<Vec<_>>()
        });
        for (i, own) in ranges[0].clone().zip(nodes[0].windows(2)) {
            for (k, other) in ranges[1].clone().zip(nodes[1].windows(2)) {
                if self.is_one_strand && self.are_neighbours((f64::from(i) - f64::from(k)) * self.grids[0].step) {
                    continue;
                }
                let points = closest([own[0], own[1]], [other[0], other[1]]);
                if self.is_near(points) {
                    let touches = self.clearance(points) <= HEIGHT_SLACK;
                    let centres = [own, other].map(|ends| ends[0].midpoint(ends[1]));
                    let (middle, weight) = (centres[0].midpoint(centres[1]), self.weight(centres));
                    self.hits.insert([i, k], Hit { middle, weight, touches });
                }
            }
        }
    }

    /// The share of two segments in the midpoint, from their centres.
    ///
    /// Their closest points, or a hard edge to the reach, would shift it by where the segments happen to start.
    fn weight(&self, [a, b]: [DVec3; 2]) -> f64 {
        let (apart, sigma, steps) =
            (a.xy().distance(b.xy()), self.reach / 2.0, self.grids.each_ref().map(|grid| grid.step));
        let within = ((self.reach - apart) / steps[0].max(steps[1]) + 0.5).min(1.0);
        ((-apart * apart / (2.0 * sigma * sigma)).exp() * within).max(1e-12) * steps[0] * steps[1]
    }

    /// Removes the hits that adjoin one, directly or through others.
    fn take_group(&mut self, first: [u32; 2]) -> Vec<([u32; 2], Hit)> {
        let mut group: Vec<_> = self.hits.remove_entry(&first).into_iter().collect();
        let mut next = 0;
        while let Some(&(cell, _)) = group.get(next) {
            for i in (-1..=1).filter_map(|by| self.grids[0].neighbour(cell[0], by)) {
                for k in (-1..=1).filter_map(|by| self.grids[1].neighbour(cell[1], by)) {
                    group.extend(self.hits.remove_entry(&[i, k]));
                }
            }
            next += 1;
        }
        group
    }

    fn meeting(&self, group: &[([u32; 2], Hit)], origin: DVec3) -> Meeting {
        let total: f64 = group.iter().map(|(_, hit)| hit.weight).sum();
        let midpoint = group.iter().map(|(_, hit)| hit.middle * hit.weight).sum::<DVec3>() / total;
        let cuts = [0, 1].map(|side| self.cut(group, side));
        let [own, other] = [0, 1].map(|side| {
            let (grid, [from, to]) = (&self.grids[side], cuts[side]);
            let away = |distance: f64| grid.point(distance).xy().distance_squared(midpoint.xy());
            grid.line.at(least(away, from, to, grid.step)).tangent
        });
        Meeting { cuts, midpoint: midpoint + origin, angle: own.angle_between(other).to_degrees() }
    }

    /// The stretch of one strand that a group covers.
    fn cut(&self, group: &[([u32; 2], Hit)], side: usize) -> [f64; 2] {
        let grid = &self.grids[side];
        let mut covered: Vec<u32> = group.iter().map(|(cell, _)| cell[side]).collect();
        covered.sort_unstable();
        covered.dedup();
        if grid.line.is_closed() && covered.len() == grid.count as usize {
            return [0.0, grid.line.length()];
        }
        // A gap can only mean that it runs over the start of a loop.
        let gap = covered.windows(2).find(|pair| pair[1] > pair[0] + 1);
        let [first, last] = gap.map_or([covered[0], covered[covered.len() - 1]], |pair| [pair[1], pair[0]]);
        let lap = if gap.is_some() { grid.line.length() } else { 0.0 };
        let [from, to] = [self.refine(group, side, first, -1.0), self.refine(group, side, last, 1.0) + lap];
        let back = if from < 0.0 { grid.line.length() } else { 0.0 };
        [from + back, to.max(from) + back]
    }

    /// Where a strand passes out of reach, in or next to the group's outermost segment.
    fn refine(&self, group: &[([u32; 2], Hit)], side: usize, segment: u32, outward: f64) -> f64 {
        let (own, other) = (&self.grids[side], &self.grids[1 - side]);
        let facing = group.iter().filter(|(cell, _)| cell[side] == segment);
        let facing: Vec<f64> = facing.map(|(cell, _)| (f64::from(cell[1 - side]) + 0.5) * other.step).collect();
        let is_inside = |distance: f64| {
            let point = own.point(distance);
            let away = |along: f64| other.point(along).xy().distance_squared(point.xy());
            let start = facing.iter().copied().min_by(|a, b| away(*a).total_cmp(&away(*b))).unwrap_or_default();
            let [from, to] = [-4.0, 4.0].map(|steps| other.clamp(start + steps * other.step));
            let nearest = other.point(least(away, from, to, other.step));
            self.is_near(if side == 0 { [point, nearest] } else { [nearest, point] })
        };
        let edge = (f64::from(segment) + 0.5 + outward / 2.0) * own.step;
        let probe = |steps: i32| own.clamp(edge + outward * f64::from(steps) * own.step / 2.0);
        let Some(first) = (-4..=2).rev().find(|&steps| is_inside(probe(steps))).filter(|&steps| steps < 2) else {
            return own.clamp(edge);
        };
        let (mut inside, mut outside) = (probe(first), probe(first + 1));
        while (inside - outside).abs() > PRECISION {
            let middle = inside.midpoint(outside);
            *(if is_inside(middle) { &mut inside } else { &mut outside }) = middle;
        }
        inside.midpoint(outside)
    }

    /// Whether the meeting is just two ends that touch, as they do after a split.
    fn is_joint(&self, meeting: &Meeting) -> bool {
        let [own, other] = [0, 1].map(|side| {
            let (grid, [from, to]) = (&self.grids[side], meeting.cuts[side]);
            let is_short = !grid.line.is_closed() && to - from <= NEIGHBOURLY * self.reach;
            let ends = [0.0, grid.line.length()].into_iter();
            let held = ends.filter(|end| is_short && (from - PRECISION..=to + PRECISION).contains(end));
            held.map(|end| grid.point(end).xy()).collect::<Vec<_>>()
        });
        own.iter().any(|a| other.iter().any(|b| a.distance(*b) < self.reach))
    }
}

/// Where `value` is least between two distances: the best of samples a `step` apart, then a golden-section search.
fn least(value: impl Fn(f64) -> f64, from: f64, to: f64, step: f64) -> f64 {
    let samples = (0..=((to - from) / step).ceil() as usize).map(|index| (from + index as f64 * step).min(to));
    let best = samples.map(|at| (value(at), at)).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(from, |(_, at)| at);
    let (mut ends, mut inner) = ([(best - step).max(from), (best + step).min(to)], (best, value(best)));
    while ends[1] - ends[0] > PRECISION {
        let wider = usize::from(ends[1] - inner.0 > inner.0 - ends[0]);
        let probe = inner.0 + (ends[wider] - inner.0) * 0.382;
        match value(probe) {
            lower if lower < inner.1 => (ends[1 - wider], inner) = (inner.0, (probe, lower)),
            _ => ends[wider] = probe,
        }
    }
    inner.0
}

/// The points of two segments that are closest in plan.
fn closest(a: [DVec3; 2], b: [DVec3; 2]) -> [DVec3; 2] {
    let (u, v, between) = ((a[1] - a[0]).xy(), (b[1] - b[0]).xy(), (a[0] - b[0]).xy());
    let onto = |along: DVec2, offset: DVec2| (offset.dot(along) / along.length_squared().max(1e-18)).clamp(0.0, 1.0);
    let turn = u.perp_dot(v);
    let is_parallel = turn * turn <= 1e-18 * u.length_squared() * v.length_squared();
    let s = if is_parallel { 0.5 } else { (v.perp_dot(between) / turn).clamp(0.0, 1.0) };
    let t = onto(v, between + u * s);
    [a[0].lerp(a[1], onto(u, v * t - between)), b[0].lerp(b[1], t)]
}
