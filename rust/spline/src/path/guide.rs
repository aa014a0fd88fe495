//! Cross-sections along a leg, leaning towards the mitre as they near a corner.

use glam::{DVec3, Vec3, Vec3A};
use trackside_scene::{KeyBytes, KeyHasher};

use super::leg::MITRE_LIMIT;
use super::{Axes, GROUND_STEP, Leg};
use crate::ground::Footing;

/// Places cross-sections on a leg. Bent modules and extrusions share it.
#[derive(Debug, Clone)]
pub(crate) struct Guide {
    pub leg: Leg,
    pub upright: bool,
    mitres: Vec<Mitre>,
}

#[derive(Debug, Clone, Copy)]
struct Mitre {
    corner: f64,
    /// The change of its weight per metre; the weight is 1 at the corner.
    rate: f64,
    shift: Axes,
}

/// A cross-section, and how it changes per metre.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Section {
    pub position: DVec3,
    pub tangent: DVec3,
    pub axes: Axes,
    pub rates: Axes,
}

impl Guide {
    /// A guide that mitres the `mitred` ends, over at least `fade` metres and enough for `outline` not to fold.
    pub fn new(leg: &Leg, upright: bool, mitred: [bool; 2], outline: &[[f64; 2]], fade: f64) -> Self {
        let mitre = |end: usize| {
            let (shared, own) = (leg.mitre(end, upright), leg.corner(end)[1 - end].axes(upright));
            let shift = Axes { side: shared.side - own.side, rise: shared.rise - own.rise };
            let slide = outline.iter().map(|&[y, z]| (shift.side * y + shift.rise * z).length()).fold(0.0, f64::max);
            let fade = fade.max(2.0 * slide).min(leg.length());
            Mitre { corner: [leg.start, leg.end][end], rate: [-1.0, 1.0][end] / fade, shift }
        };
        Self { leg: leg.clone(), upright, mitres: (0..2).filter(|&end| mitred[end]).map(mitre).collect() }
    }

    pub fn at(&self, distance: f64) -> Section {
        let frame = self.leg.at(distance);
        let mut axes = frame.axes(self.upright);
        let rise = if self.upright { DVec3::ZERO } else { frame.spin.cross(axes.rise) };
        let mut rates = Axes { side: frame.spin.cross(axes.side), rise };
        for Mitre { corner, rate, shift } in &self.mitres {
            let weight = (1.0 + (distance - corner) * rate).min(1.0);
            if weight > 0.0 {
                axes = Axes { side: axes.side + shift.side * weight, rise: axes.rise + shift.rise * weight };
                rates = Axes { side: rates.side + shift.side * rate, rise: rates.rise + shift.rise * rate };
            }
        }
        Section { position: frame.position, tangent: frame.tangent, axes, rates }
    }

    /// Feeds `hasher` everything that decides the sections between two distances.
    pub fn hash_between(&self, from: f64, to: f64, hasher: &mut KeyHasher) {
        self.leg.path.hash_between(from, to, hasher);
        (self.upright, self.leg.limits.map(|limit| limit.clamp(from, to).to_bits())).feed(hasher);
        for Mitre { corner, rate, shift } in &self.mitres {
            let values = [shift.side.to_array(), shift.rise.to_array(), [*corner, *rate, 0.0]];
            values.map(|values| values.map(f64::to_bits)).feed(hasher);
        }
    }
}

impl Section {
    /// The section with its points slid along the tangent onto a plane, by at most ten times their distance from it.
    pub fn sheared(self, normal: DVec3) -> Self {
        let facing = self.tangent.dot(normal);
        let slide = |axis: DVec3| {
            let (share, most) =
                (axis.dot(normal) / facing.abs().max(1e-9).copysign(facing), MITRE_LIMIT * axis.length());
            axis - self.tangent * share.clamp(-most, most)
        };
        Self { axes: Axes { side: slide(self.axes.side), rise: slide(self.axes.rise) }, ..self }
    }

    pub fn place(&self, y: f64, z: f64) -> DVec3 {
        self.position + self.axes.side * y + self.axes.rise * z
    }

    /// How far up the points at `y` must move to stand on the ground as the path does.
    pub fn fall(&self, footing: &Footing, y: f64) -> f64 {
        footing.fall(self.position, self.position + self.axes.side * y)
    }

    /// The section as it is draped at `y`: its points there move to the ground, and its axes lean with it.
    pub fn draped(&self, footing: &Footing, y: f64) -> Self {
        let (reach, fall) = (GROUND_STEP / 2.0, self.fall(footing, y));
        let rate = |at: &dyn Fn(f64) -> f64| DVec3::Z * (at(reach) - at(-reach)) / GROUND_STEP;
        let across = rate(&|step| self.fall(footing, y + step));
        let along = rate(&|step| Self { position: self.position + self.tangent * step, ..*self }.fall(footing, y));
        let axes = Axes { side: self.axes.side + across, ..self.axes };
        Self { position: self.position + DVec3::Z * fall - across * y, tangent: self.tangent + along, axes, ..*self }
    }

    /// Where the source's X, Y and Z point at a place in the section.
    pub fn basis(&self, y: f64, z: f64) -> [Vec3A; 3] {
        [self.tangent + self.rates.side * y + self.rates.rise * z, self.axes.side, self.axes.rise]
            .map(|v| v.as_vec3().into())
    }

    /// The normal of a surface after its axes have gone to `basis`, which may stretch and shear it.
    pub fn turn_normal([x, y, z]: [Vec3A; 3], normal: Vec3) -> Vec3 {
        (y.cross(z) * normal.x + z.cross(x) * normal.y + x.cross(y) * normal.z).normalize_or(Vec3A::Z).into()
    }
}
