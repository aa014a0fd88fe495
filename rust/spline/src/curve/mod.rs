//! Splines as the artist draws them, and the commands that edit them.

mod nurbs;
mod simplify;
mod tidy;
mod trace;

use glam::DVec3;
use trackside_scene::Cubic;

pub(crate) use simplify::handle_lengths;
pub use trace::{Traced, trace};

use crate::{Error, Result};

/// Points closer than this, in metres, are one point.
pub(crate) const SAME_POINT: f64 = 1e-5;
/// Bounds the memory that sampling a spline takes.
const MAX_LENGTH: f64 = 1e6;

/// A control point.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point {
    /// The position, in metres.
    pub position: DVec3,
    /// The Bézier handle before it.
    pub left: DVec3,
    /// The Bézier handle after it.
    pub right: DVec3,
    /// Roll about the tangent, in radians.
    pub tilt: f64,
    /// Scales heights, if the style asks.
    pub radius: f64,
    /// Its NURBS weight.
    pub weight: f64,
}

impl From<DVec3> for Point {
    fn from(position: DVec3) -> Self {
        Self { position, left: position, right: position, tilt: 0.0, radius: 1.0, weight: 1.0 }
    }
}

/// How a spline passes its points.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// Cubic segments with handles.
    Bezier,
    /// Straight segments.
    Poly,
    /// A rational B-spline with Blender's knots.
    Nurbs {
        /// The degree plus one.
        order: usize,
        /// Whether the spline reaches its end points.
        endpoint: bool,
        /// Whether inner knots repeat, so that points act as Bézier points and handles.
        bezier: bool,
    },
}

/// One spline of a curve.
#[derive(Debug, Clone, PartialEq)]
pub struct Spline {
    /// How it passes its points.
    pub basis: Basis,
    /// Its control points.
    pub points: Vec<Point>,
    /// Whether the last point leads back to the first.
    pub closed: bool,
}

impl Spline {
    /// Straight segments through `positions`.
    pub fn poly(positions: impl IntoIterator<Item = DVec3>, closed: bool) -> Self {
        Self { basis: Basis::Poly, points: positions.into_iter().map(Point::from).collect(), closed }
    }

    /// Refuses values that no geometry can be built from.
    pub fn check(&self) -> Result<()> {
        let mut length = 0.0;
        for (index, point) in self.points.iter().enumerate() {
            let finite = [point.position, point.left, point.right].iter().all(|vector| vector.is_finite())
                && [point.tilt, point.radius, point.weight].iter().all(|value| value.is_finite());
            if !finite {
                return Err(Error::Curve(format!("point {} has a value that is not a finite number", index + 1)));
            }
            if point.tilt.abs() > 1e3 {
                return Err(Error::Curve(format!("point {} is tilted by more than 150 turns", index + 1)));
            }
            length += point.position.distance(self.points[index.saturating_sub(1)].position);
            if self.basis == Basis::Bezier {
                length += point.left.distance(point.position) + point.right.distance(point.position);
            }
        }
        if length > MAX_LENGTH {
            return Err(Error::Curve("it is longer than 1,000 km".into()));
        }
        Ok(())
    }

    /// The same shape as Bézier segments: exact for poly splines, and within 0.01 mm for NURBS.
    pub fn to_bezier(&self) -> Self {
        let mut points = self.points.clone();
        match self.basis {
            Basis::Bezier => {}
            Basis::Nurbs { order, endpoint, bezier } if points.len() > 1 => {
                points = nurbs::to_bezier(&points, self.closed, order, endpoint, bezier);
            }
            _ => {
                for (index, point) in points.iter_mut().enumerate() {
                    let [before, after] = self.neighbours(index).map(|other| self.points[other].position);
                    point.left = point.position.lerp(before, 1.0 / 3.0);
                    point.right = point.position.lerp(after, 1.0 / 3.0);
                }
            }
        }
        Self { basis: Basis::Bezier, points, closed: self.closed }
    }

    /// The points before and after one; at an open end, the point itself.
    pub(crate) fn neighbours(&self, index: usize) -> [usize; 2] {
        let count = self.points.len();
        if self.closed {
            [(index + count - 1) % count, (index + 1) % count]
        } else {
            [index.saturating_sub(1), (index + 1).min(count - 1)]
        }
    }

    /// The two points of each segment.
    pub(crate) fn segments(&self) -> impl Iterator<Item = (&Point, &Point)> {
        let closing = self.points.first().filter(|_| self.closed && self.points.len() > 1);
        self.points.iter().zip(self.points.iter().skip(1).chain(closing))
    }
}

/// The Bézier segment between two points.
pub(crate) fn segment(from: &Point, to: &Point) -> Cubic {
    let [a, b, c] = [from.right, to.left, to.position].map(|point| point - from.position);
    Cubic([from.position, 3.0 * a, 3.0 * (b - 2.0 * a), c + 3.0 * (a - b)])
}

/// The unit tangents with which a segment leaves and arrives, also where a handle lies on its point.
pub(crate) fn end_tangents(from: &Point, to: &Point) -> [DVec3; 2] {
    let first = |steps: [DVec3; 3]| {
        steps.into_iter().find(|step| step.length() > SAME_POINT).unwrap_or(steps[2]).normalize_or(DVec3::X)
    };
    [
        first([from.right, to.left, to.position].map(|point| point - from.position)),
        first([to.left, from.right, from.position].map(|point| to.position - point)),
    ]
}
