//! Flip, split, join, close and attach. A NURBS spline becomes a Bézier one wherever it could not keep its shape.

use glam::DVec3;

use crate::curve::{Basis, Point, Spline, end_tangents, segment};
use crate::path::{Path, PathOptions};
use crate::style::FrameMode;
use crate::{Error, Result};

/// Ends this close, in metres, merge into one point when joined.
const MERGE: f64 = 1e-3;

/// An end of an open spline.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// Its first point.
    Start,
    /// Its last point.
    End,
}

impl Spline {
    /// The same shape and banking, run the other way. A loop keeps its first point.
    pub fn flipped(&self) -> Self {
        let symmetric = match self.basis {
            Basis::Nurbs { endpoint, bezier, .. } => !(bezier || (endpoint && self.closed)),
            _ => true,
        };
        let mut spline = if symmetric { self.clone() } else { self.to_bezier() };
        spline.points.reverse();
        if spline.closed && !spline.points.is_empty() {
            spline.points.rotate_right(1);
        }
        for point in &mut spline.points {
            *point = Point { left: point.right, right: point.left, tilt: -point.tilt, ..*point };
        }
        spline
    }

    /// The two parts either side of `distance`, or one open spline that starts and ends there if this is a loop.
    pub fn split(&self, distance: f64) -> Result<Vec<Self>> {
        let path = Path::new(self, &PathOptions::default())?;
        if !(0.0..=path.length()).contains(&distance) {
            return Err(Error::Curve(format!(
                "{distance} m is not on the curve, which is {:.3} m long",
                path.length()
            )));
        }
        let mut spline = self.to_bezier();
        let parameter = path.parameter_at(distance);
        let mut index = parameter.round() as usize % spline.points.len();
        if spline.points[index].position.distance(path.at(distance).position) > MERGE {
            index = spline.insert(parameter);
        }
        if self.basis == Basis::Poly {
            spline.basis = Basis::Poly;
        }
        let Self { basis, mut points, closed } = spline;
        if closed {
            points.rotate_left(index);
            points.push(points[0]);
            return Ok(vec![Self { basis, points, closed: false }]);
        }
        if index == 0 || index + 1 == points.len() {
            return Err(Error::Curve("it cannot be split at its end".into()));
        }
        Ok([&points[..=index], &points[index..]].map(|part| Self { basis, points: part.into(), closed }).into())
    }

    /// How far along the spline it comes closest to `position`, and how close.
    pub fn nearest(&self, position: DVec3) -> Result<(f64, f64)> {
        let path = Path::new(self, &PathOptions::default())?;
        let distance = path.nearest(position);
        Ok((distance, path.at(distance).position.distance(position)))
    }

    /// Adds a point to a Bézier spline without changing its shape, and returns its place.
    fn insert(&mut self, parameter: f64) -> usize {
        let (index, t) = (parameter as usize, parameter.fract());
        let next = (index + 1) % self.points.len();
        let (from, to) = (self.points[index], self.points[next]);
        let cubic = segment(&from, &to);
        let (position, third) = (cubic.at(t), cubic.slope(t) / 3.0);
        self.points[index].right = from.position.lerp(from.right, t);
        self.points[next].left = to.left.lerp(to.position, t);
        let point = Point {
            left: position - third * t,
            right: position + third * (1.0 - t),
            tilt: from.tilt + (to.tilt - from.tilt) * t,
            radius: from.radius + (to.radius - from.radius) * t,
            ..position.into()
        };
        self.points.insert(index + 1, point);
        index + 1
    }

    /// The end of this spline and the end of `other` that lie closest together, and the distance between them.
    pub fn nearest_ends(&self, other: &Self) -> Result<(End, End, f64)> {
        let ends = |spline: &Self| match &spline.to_bezier().points[..] {
            [first, .., last] if !spline.closed => Ok([(End::End, last.position), (End::Start, first.position)]),
            [_, _, ..] => Err(Error::Curve("a closed spline has no ends".into())),
            _ => Err(Error::Curve("it has fewer than two points".into())),
        };
        let (own, others) = (ends(self)?, ends(other)?);
        let pairs = own.iter().flat_map(|a| others.iter().rev().map(|b| (a.0, b.0, a.1.distance(b.1))));
        Ok(pairs.min_by(|a, b| a.2.total_cmp(&b.2)).expect("there are four pairs"))
    }

    /// One spline through both, linked at their nearest ends and running this one's way.
    pub fn joined(&self, other: &Self) -> Result<Self> {
        let (own_end, other_end, _) = self.nearest_ends(other)?;
        let other = if own_end == other_end { other.flipped() } else { other.clone() };
        let basis = if self.basis == Basis::Poly && other.basis == Basis::Poly { Basis::Poly } else { Basis::Bezier };
        let (first, second) = if own_end == End::End { (self, &other) } else { (&other, self) };
        let (mut points, mut rest) = (first.to_bezier().points, second.to_bezier().points);
        let count = points.len();
        let (tail, head) = ([points[count - 2], points[count - 1]], [rest[0], rest[1]]);
        match link(tail, head) {
            Some(handles) => [points[count - 1].right, rest[0].left] = handles,
            None => points[count - 1].right = rest.remove(0).right,
        }
        points.extend(rest);
        Ok(Self { basis, points, closed: false })
    }

    /// The spline as a loop. Ends that meet become one point; others are linked smoothly.
    pub fn closed(&self) -> Self {
        let mut spline = Self { closed: true, ..self.clone() };
        let count = self.points.len();
        if self.closed || count < 2 {
            return spline;
        }
        let points = &mut spline.points;
        match link([points[count - 2], points[count - 1]], [points[0], points[1]]) {
            Some(handles) if self.basis == Basis::Bezier => [points[count - 1].right, points[0].left] = handles,
            None if count > 2 => points[0].left = points.remove(count - 1).left,
            _ => {}
        }
        spline
    }

    /// This spline with its nearest end moved onto that of `target`, sharing its tangent and its roll.
    ///
    /// `frames` are the frame modes of this spline and of the target, on which the tilt for that roll depends.
    pub fn attached(&self, target: &Self, frames: [FrameMode; 2]) -> Result<Self> {
        let (own_end, target_end, _) = self.nearest_ends(target)?;
        let frame_at = |spline: &Self, end: End, frame: FrameMode| -> Result<_> {
            let path = Path::new(spline, &PathOptions { frame, ..PathOptions::default() })?;
            Ok(path.at(if end == End::Start { 0.0 } else { path.length() }))
        };
        let goal = frame_at(target, target_end, frames[1])?;
        let mut spline = self.to_bezier();
        let last = spline.points.len() - 1;
        let (index, neighbour) = if own_end == End::Start { (0, 1) } else { (last, last - 1) };
        let tangent = if own_end == target_end { -goal.tangent } else { goal.tangent };
        let handle = tangent * spline.points[neighbour].position.distance(goal.position) / 3.0;
        let position = goal.position;
        let point = &mut spline.points[index];
        *point = Point { position, left: position - handle, right: position + handle, ..*point };
        let own = frame_at(&spline, own_end, frames[0])?;
        spline.points[index].tilt += own.roll_to(goal.up);
        Ok(spline)
    }
}

/// The handles of a smooth link from the end of one segment to the start of another, unless the two already meet.
fn link(tail: [Point; 2], head: [Point; 2]) -> Option<[DVec3; 2]> {
    let (from, to) = (tail[1].position, head[0].position);
    let (leaving, arriving) = (end_tangents(&tail[0], &tail[1])[1], end_tangents(&head[0], &head[1])[0]);
    let gap = from.distance(to);
    (gap > MERGE).then(|| [from + leaving * gap / 3.0, to - arriving * gap / 3.0])
}
