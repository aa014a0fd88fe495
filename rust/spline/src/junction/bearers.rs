//! The long sleepers that two tracks share where they cross.

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use super::anchors::Arm;
use crate::infill::Placed;

/// Widths are measured to this many metres, or in this many steps either way if that is coarser.
const GRAIN: f64 = 0.05;
const MOST_STEPS: f64 = 200.0;
/// Stubs narrower than this share of a curve's width are left out.
const STUB: f64 = 0.2;

/// Bearers square to the line halfway between the curves, each as wide as the cut bands are at its place.
///
/// The bearers stand `height` above the curves, and keep half a spacing clear of what lies beyond the cuts.
pub(super) fn bearers(arms: &[Arm; 2], spacing: f64, height: f64) -> Vec<Placed> {
    let cuts = arms.map(|arm| arm.cut);
    let middles = cuts.map(|cut| cut.ends[0].midpoint(cut.ends[1]));
    let [own, other] = [0, 1].map(|side| cuts[side].at(middles[side]));
    let sense = 1f64.copysign(own.tangent.dot(other.tangent));
    let along = (own.tangent + other.tangent * sense).xy().normalize_or(DVec2::X);
    let (centre, across) = (own.position.midpoint(other.position).xy(), along.perp());

    // The height of the curve under which a point lies, if there is one.
    let bed = |point: DVec2| {
        [0, 1].into_iter().find_map(|side| {
            let (cut, distance) = (cuts[side], cuts[side].abreast(point, middles[side]));
            let (position, room) = (cut.at(distance).position, (distance - cut.ends[0]).min(cut.ends[1] - distance));
            (room >= spacing / 2.0 && position.xy().distance(point) <= arms[side].corridor.half_width)
                .then_some(position.z)
        })
    };
    let half_width = arms[0].corridor.half_width.max(arms[1].corridor.half_width);
    let radius = cuts.iter().map(|cut| (cut.ends[1] - cut.ends[0]) / 2.0).fold(0.0, f64::max) + half_width;
    let spread = (radius * across.dot(own.tangent.xy()).abs() + 2.0 * half_width).min(radius);
    let (grain, rows) = (GRAIN.max(spread / MOST_STEPS), (radius / spacing).min(MOST_STEPS) as i32);
    let steps = (spread / grain) as i32;

    let mut placed = Vec::new();
    for row in -rows..=rows {
        let points = (-steps..=steps).map(|step| {
            let point = centre + along * spacing * f64::from(row) + across * grain * f64::from(step);
            bed(point).map(|z| point.extend(z + height))
        });
        for run in points.collect::<Vec<_>>().split(Option::is_none) {
            let [Some(right), .., Some(left)] = *run else { continue };
            let (y, width) = (left - right).normalize_and_length();
            let z = along.extend(0.0).cross(y).normalize_or(DVec3::Z);
            let transform = DAffine3::from_cols(y.cross(z), y, z, right.midpoint(left));
            placed.extend((width > STUB * 2.0 * half_width).then_some(Placed { transform, width: Some(width) }));
        }
    }
    placed
}
