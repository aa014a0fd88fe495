use std::fmt;

use glam::{DVec2, IVec2};
use serde::Serialize;

/// A box on the ground plan, in absolute metres east and north. The minimum is inside it and the maximum is not.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(into = "[f64; 4]")]
pub struct Region {
    /// The south-west corner.
    pub min: DVec2,
    /// The north-east corner.
    pub max: DVec2,
}

impl Region {
    /// The box between two opposite corners, given in either order.
    pub fn between(a: DVec2, b: DVec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    /// The smallest box round some points; a point at zero if there are none.
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Self {
        let boxes = points.into_iter().map(|point| Self { min: point, max: point });
        let all = boxes.reduce(|a, b| Self { min: a.min.min(b.min), max: a.max.max(b.max) });
        all.unwrap_or(Self { min: DVec2::ZERO, max: DVec2::ZERO })
    }

    /// The box with a margin on every side.
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The square of a grid whose lines cross at zero.
    pub fn cell(number: IVec2, side: f64) -> Self {
        Self::between(number.as_dvec2() * side, (number.as_dvec2() + 1.0) * side)
    }

    /// Whether a point lies in the box.
    pub fn contains(&self, point: DVec2) -> bool {
        self.meets(point, point)
    }

    /// Whether the box shares a point with the closed box from `min` to `max`.
    pub fn meets(&self, min: DVec2, max: DVec2) -> bool {
        max.cmpge(self.min).all() && min.cmplt(self.max).all()
    }

    /// The middle of the box.
    pub fn centre(&self) -> DVec2 {
        self.min.midpoint(self.max)
    }
}

impl From<Region> for [f64; 4] {
    fn from(Region { min, max }: Region) -> Self {
        [min.x, min.y, max.x, max.y]
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({:.0}, {:.0}) to ({:.0}, {:.0})", self.min.x, self.min.y, self.max.x, self.max.y)
    }
}
