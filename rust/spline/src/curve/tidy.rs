//! Reading a spline as it was meant, where it came from a mesh's edge or from a CAD or map file.

use std::borrow::Cow;

use glam::DVec3;

use super::trace::smooth;
use super::{Basis, Point, Spline};

/// Points this close, in metres, are one.
const REPEATED: f64 = 1e-3;
/// The turns, in degrees, of the points of an arc. A sharper one is a corner whatever its neighbours do.
const TURNS: std::ops::RangeInclusive<f64> = 0.25..=40.0;
/// Longer sides than this, in metres, belong to an arc only if they are all alike.
const SHORT: f64 = 8.0;

impl Spline {
    /// The spline as a loop if its ends meet, and with the arcs that a poly spline samples made round.
    pub fn tidied(&self, close_loops: bool, smooth_arcs: bool) -> Cow<'_, Self> {
        let looped = close_loops.then(|| self.as_loop()).flatten().map_or(Cow::Borrowed(self), Cow::Owned);
        smooth_arcs.then(|| looped.with_round_arcs()).flatten().map_or(looped, Cow::Owned)
    }

    fn without_repeats(&self) -> Self {
        let mut spline = self.clone();
        if self.basis == Basis::Poly {
            spline.points.dedup_by(|a, b| a.position.distance(b.position) < REPEATED);
            let first = spline.points.first().map(|point| point.position).filter(|_| self.closed);
            spline.points.pop_if(|last| first.is_some_and(|first| first.distance(last.position) < REPEATED));
        }
        spline
    }

    fn as_loop(&self) -> Option<Self> {
        let open = if self.basis == Basis::Poly { self.without_repeats() } else { self.to_bezier() };
        // A line out and back encloses nothing.
        let enough = if self.basis == Basis::Poly { 4 } else { 3 };
        let (first, last) = (open.points.first()?, open.points.last()?);
        let meets = open.points.len() >= enough && first.position.distance(last.position) < REPEATED;
        (meets && !self.closed).then(|| open.closed())
    }

    fn with_round_arcs(&self) -> Option<Self> {
        let poly = (self.basis == Basis::Poly).then(|| self.without_repeats()).filter(|poly| poly.points.len() > 3)?;
        let (count, arcs) = (poly.points.len(), Polygon(&poly).arcs());
        let mut spline = (!arcs.is_empty()).then(|| poly.to_bezier())?;
        for (first, sides) in arcs {
            let is_ring = sides == count && Polygon(&poly).is_curved((first + count - 1) % count);
            let places = || (first..first + sides + usize::from(!is_ring)).map(|place| place % count);
            let round = smooth(&places().map(|place| poly.points[place].position).collect::<Vec<_>>(), is_ring);
            for (step, (place, Point { left, right, .. })) in places().zip(round.points).enumerate() {
                let point = &mut spline.points[place];
                point.left = if is_ring || step > 0 { left } else { point.left };
                point.right = if step < sides { right } else { point.right };
            }
        }
        Some(spline)
    }
}

/// A poly spline without repeated points. A side has the number of its first point.
struct Polygon<'a>(&'a Spline);

impl Polygon<'_> {
    fn side(&self, first: usize) -> DVec3 {
        self.0.points[self.0.neighbours(first)[1]].position - self.0.points[first].position
    }

    /// The turn at a point as an axis times degrees; nothing at an open end.
    fn turn(&self, point: usize) -> Option<DVec3> {
        let [before, after] = self.0.neighbours(point);
        let (arriving, leaving) = (self.side(before), self.side(point));
        let angle = || arriving.angle_between(leaving).to_degrees();
        (before != point && after != point).then(|| arriving.cross(leaving).normalize_or_zero() * angle())
    }

    /// Whether a side is part of an arc: whether the polygon turns gently, and alike, at both its ends.
    fn is_curved(&self, side: usize) -> bool {
        let ([before, after], length) = (self.0.neighbours(side), self.side(side).length());
        let is_like = |other: usize| other != side && (0.9..1.1).contains(&(self.side(other).length() / length));
        let is_even = is_like(before) || is_like(after);
        let gentle = |point: usize| self.turn(point).filter(|turn| TURNS.contains(&turn.length()));
        match [gentle(side), gentle(after)] {
            // Where an arc meets a straight, the turn is half of its others.
            [Some(a), Some(b)] => {
                let is_alike = a.angle_between(b) < 1.0 && (0.4..2.5).contains(&(a.length() / b.length()));
                is_alike && (is_even || length <= SHORT)
            }
            [Some(_), None] => is_like(before) && self.turn(after).is_none_or(|turn| turn.length() > *TURNS.end()),
            [None, Some(_)] => is_like(after) && self.turn(side).is_none_or(|turn| turn.length() > *TURNS.end()),
            [None, None] => false,
        }
    }

    /// The first side and the number of sides of each arc.
    fn arcs(&self) -> Vec<(usize, usize)> {
        let count = self.0.points.len();
        let curved: Vec<bool> =
            (0..count).map(|side| (self.0.closed || side + 1 < count) && self.is_curved(side)).collect();
        let starts = (0..count).filter(|&side| curved[side] && !curved[(side + count - 1) % count]);
        let length = |first: usize| (first..first + count).take_while(|side| curved[side % count]).count();
        let arcs = starts.chain((!curved.contains(&false)).then_some(0)).map(|first| (first, length(first)));
        arcs.filter(|&(_, sides)| sides >= 3).collect()
    }
}
