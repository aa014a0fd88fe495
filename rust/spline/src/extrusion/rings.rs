//! Where along a leg the rings of an extrusion go.

use glam::DVec3;

use crate::path::Leg;

/// Rings come no closer than this, in metres, however sharply the path turns.
const CLOSEST: f64 = 1e-3;

/// What the stretch between two rings may do.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    pub chord_error: f64,
    /// Turn or roll, in radians.
    pub turn: f64,
    pub step: f64,
}

/// The distances of the rings, with both ends and every slight break among them.
pub(crate) fn rings(leg: &Leg, outline: &[[f64; 2]], upright: bool, limits: Limits) -> Vec<f64> {
    let mut rings = vec![leg.start];
    for end in leg.breaks().into_iter().chain([leg.end]) {
        divide(leg, outline, upright, limits, end, &mut rings);
    }
    rings
}

/// Adds rings from the last one up to `to`.
fn divide(leg: &Leg, outline: &[[f64; 2]], upright: bool, limits: Limits, to: f64, rings: &mut Vec<f64>) {
    let from = rings[rings.len() - 1];
    let parts = if to - from > limits.step + 1e-5 {
        ((to - from) / limits.step - 1e-6).ceil()
    } else {
        let frames = [from, from.midpoint(to), to].map(|distance| leg.at(distance));
        let via_middle = |[a, middle, b]: [DVec3; 3]| a.angle_between(middle) + middle.angle_between(b);
        let turn = via_middle(frames.map(|frame| frame.tangent)).max(via_middle(frames.map(|frame| frame.left)));
        // Chord error falls with the square of the step.
        let needed =
            (turn / limits.turn).max((leg.chord_error(from, to, outline, upright) / limits.chord_error).sqrt());
        if to - from < 2.0 * CLOSEST || needed <= 1.0 {
            return rings.push(to);
        }
        needed.ceil().min((to - from) / CLOSEST).floor().clamp(2.0, 16.0)
    };
    for part in 1..parts as usize {
        divide(leg, outline, upright, limits, from + (to - from) * part as f64 / parts, rings);
    }
    divide(leg, outline, upright, limits, to, rings);
}
