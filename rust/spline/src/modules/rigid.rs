//! The transforms of pieces that do not bend.

use glam::{DAffine3, DMat3, DVec3};

use super::fit::{Portion, Slot};
use super::kit::{Kit, Member};
use crate::path::{Frame, Leg};
use crate::random::{Dice, Purpose};
use crate::style::Shape;

/// The rotation that faces `forward` with its Y towards `left`; if `upright`, about the vertical alone.
pub(super) fn standing(forward: DVec3, left: DVec3, upright: bool) -> DMat3 {
    if upright {
        let x = forward.with_z(0.0).try_normalize().unwrap_or_else(|| left.cross(DVec3::Z).normalize_or(DVec3::X));
        return DMat3::from_cols(x, DVec3::Z.cross(x), DVec3::Z);
    }
    let x = forward.normalize_or(DVec3::X);
    let z = x.cross(left).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
    DMat3::from_cols(x, z.cross(x), z)
}

/// The transform that puts the ends of `range` along X on two points. If `upright`, a slope shears it.
pub(super) fn spanning([from, to]: [DVec3; 2], range: [f64; 2], left: DVec3, upright: bool) -> DAffine3 {
    let along = (to - from) / (range[1] - range[0]).max(1e-9);
    let axes = standing(along, left, upright);
    DAffine3::from_cols(along, axes.y_axis, axes.z_axis, from - along * range[0])
}

/// From a member's axes to the curve's, for a rigid or point piece. `number` decides its jitter.
pub(super) fn transform(kit: &Kit, member: &Member, leg: &Leg, slot: &Slot, dice: Dice, number: usize) -> DAffine3 {
    let settings = kit.settings;
    let upright = settings.upright || settings.stepped;
    let middle = member.range[0].midpoint(member.range[1]);
    let stand = |frames: [Frame; 2], pivot: f64| {
        let forward = (frames[0].tangent + frames[1].tangent).normalize_or(frames[1].tangent);
        let axes = standing(forward, frames[0].left + frames[1].left, upright);
        DAffine3::from_mat3_translation(axes, frames[1].position - axes.x_axis * pivot)
    };
    let frames = [slot.start, slot.end].map(|distance| leg.at(distance));
    let on_corner = leg.cornered[0] && slot.start == leg.start;
    let (mut placed, pivot) = match (settings.shape, slot.portion) {
        (Shape::Point, _) => (stand(if on_corner { leg.corner(0) } else { frames }, 0.0), 0.0),
        (_, Portion::SecondHalf) => (stand(leg.corner(0), middle), middle),
        (_, portion) => {
            let mut ends = frames.map(|frame| frame.position);
            if settings.stepped {
                ends = ends.map(|end| end.with_z(ends[0].z.min(ends[1].z)));
            }
            let length = if let Portion::Trimmed(length) = portion { length } else { member.length() };
            (
                spanning(ends, [member.range[0], member.range[0] + length], frames[0].left + frames[1].left, upright),
                middle,
            )
        }
    };
    if let Some(footing) = leg.path.footing().filter(|_| settings.shape == Shape::Point) {
        placed.translation.z += footing.fall(placed.translation, placed.translation);
    }
    placed.matrix3.z_axis *= frames[0].radius.midpoint(frames[1].radius);
    if settings.jitter == [0.0; 3] {
        return placed;
    }

    let [roll, pitch, yaw] = [Purpose::Roll, Purpose::Pitch, Purpose::Yaw]
        .map(|purpose| dice.signed(number, purpose) * settings.jitter[purpose as usize - 1].to_radians());
    let turn = DMat3::from_rotation_z(yaw) * DMat3::from_rotation_y(pitch) * DMat3::from_rotation_x(roll);
    // The finished piece turns as a whole, or its stretch would skew it.
    let axes = standing(placed.x_axis, placed.y_axis, upright);
    let about = DAffine3::from_translation(placed.transform_point3(DVec3::X * pivot));
    about * DAffine3::from_mat3(axes * turn * axes.transpose()) * about.inverse() * placed
}
