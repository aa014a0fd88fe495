//! The curves on which loose rigid pieces stand.

use glam::DVec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::{Basis, Point, Spline};

/// Ends link when they lie within this share of a piece's length: rigid pieces overlap, or leave gaps.
const REACH: f64 = 0.4;
/// A sharper turn between two pieces, in radians, is a corner and not part of a bend.
const CORNER: f64 = 0.9;

/// A spline through the ends of some pieces.
#[derive(Debug, Clone, PartialEq)]
pub struct Traced {
    /// The spline, with a point at each joint.
    pub spline: Spline,
    /// The pieces on it, in order.
    pub pieces: Vec<usize>,
}

/// Links pieces, each given by its start and end in any order, and draws a smooth spline through each chain.
///
/// A piece may face backwards in its chain, which then runs the way that most of its pieces do.
pub fn trace(pieces: &[[DVec3; 2]]) -> Vec<Traced> {
    let ends = pieces.as_flattened();
    let links = link(pieces);
    let mut taken: Vec<bool> = pieces.iter().map(|[start, end]| !start.distance(*end).is_normal()).collect();
    let mut chains = Vec::new();
    // Whatever the open chains leave over is a loop.
    for first in (0..ends.len()).filter(|&end| links[end].is_none()).chain((0..ends.len()).step_by(2)) {
        let (mut entries, mut at) = (Vec::new(), Some(first));
        while let Some(entry) = at.filter(|entry| !taken[entry / 2]) {
            taken[entry / 2] = true;
            entries.push(entry);
            at = links[entry ^ 1];
        }
        if entries.is_empty() {
            continue;
        }
        if 2 * entries.iter().filter(|&entry| entry % 2 == 1).count() > entries.len() {
            entries = entries.into_iter().rev().map(|entry| entry ^ 1).collect();
        }
        let closed = at.is_some() && entries.len() > 2;
        let last = ends[entries[entries.len() - 1] ^ 1];
        let mut joints = vec![if closed { last.midpoint(ends[entries[0]]) } else { ends[entries[0]] }];
        joints.extend(entries.windows(2).map(|pair| ends[pair[0] ^ 1].midpoint(ends[pair[1]])));
        joints.extend((!closed).then_some(last));
        chains.push(Traced { spline: smooth(&joints, closed), pieces: entries.iter().map(|end| end / 2).collect() });
    }
    chains
}

/// For each end, numbered twice the piece plus 0 or 1, the end that it meets. The best matches are made first.
fn link(pieces: &[[DVec3; 2]]) -> Vec<Option<usize>> {
    let ends = pieces.as_flattened();
    let usable = (0..ends.len()).filter(|&end| ends[end].is_finite() && ends[end ^ 1].is_finite());
    let tree = RTree::bulk_load(usable.clone().map(|end| GeomWithData::new(ends[end].to_array(), end)).collect());
    let outward = |end: usize| ends[end] - ends[end ^ 1];
    let mut pairs = Vec::new();
    for end in usable {
        let reach = REACH * outward(end).length();
        // The cap bounds the work on a pile of equal pieces.
        for other in tree.locate_within_distance(ends[end].to_array(), reach * reach).take(16).map(|near| near.data) {
            let turn = outward(end).angle_between(-outward(other));
            if end / 2 < other / 2 && turn < 2.6 {
                pairs.push((ends[end].distance(ends[other]) / reach + turn / 4.0, end, other));
            }
        }
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut links = vec![None; ends.len()];
    for (_, end, other) in pairs {
        if links[end].is_none() && links[other].is_none() {
            (links[end], links[other]) = (Some(other), Some(end));
        }
    }
    links
}

/// A spline whose tangent at each joint is that of the circle through it and its neighbours.
pub(super) fn smooth(joints: &[DVec3], closed: bool) -> Spline {
    let mut spline = Spline { basis: Basis::Bezier, ..Spline::poly(joints.iter().copied(), closed) };
    let tangents: Vec<Option<DVec3>> = (0..joints.len())
        .map(|index| {
            let [before, after] = spline.neighbours(index).map(|other| joints[other] - joints[index]);
            let tangent = after * before.length_squared() - before * after.length_squared();
            tangent.try_normalize().filter(|_| (-before).angle_between(after) < CORNER)
        })
        .collect();
    for (index, &position) in joints.iter().enumerate() {
        let handle = |other: usize, sign: f64| {
            let chord = (joints[other] - position) * sign;
            let along = chord.normalize_or_zero();
            // Ends and corners mirror the tangent at the segment's other end, as an arc does.
            let tangent = tangents[index].or(tangents[other].map(|far| -far.reflect(along))).unwrap_or(along);
            position + tangent * sign * chord.length() / (1.5 * (1.0 + tangent.dot(along)))
        };
        let [before, after] = spline.neighbours(index);
        let (left, right) = (handle(before, -1.0), handle(after, 1.0));
        spline.points[index] = Point {
            left: if before == index { 2.0 * position - right } else { left },
            right: if after == index { 2.0 * position - left } else { right },
            ..position.into()
        };
    }
    spline
}

impl Spline {
    /// The Bézier spline with the tilt and radius at each point that give it these Up vectors, lengths included.
    pub fn banked(&self, ups: &[DVec3]) -> Self {
        let mut spline = self.to_bezier();
        let mut previous = 0.0;
        for (point, up) in spline.points.iter_mut().zip(ups) {
            let tangent = (point.right - point.left).normalize_or_zero();
            let left = DVec3::Z.cross(tangent).normalize_or_zero();
            let tilt = (-up.dot(left)).atan2(up.dot(tangent.cross(left)));
            previous = tilt + ((previous - tilt) / std::f64::consts::TAU).round() * std::f64::consts::TAU;
            (point.tilt, point.radius) = (previous, up.length());
        }
        spline
    }
}
