//! Spline pieces as a game places them: one cubic for each piece, bent by the game's own formula.

mod bend;
mod chains;
mod path;

pub use bend::{Module, bend_vertex};
pub use chains::{JOIN_DISTANCE, chain, pack};
pub use path::{PathPoint, RunPath};

#[cfg(test)]
pub(crate) fn straight(from: glam::DVec3, to: glam::DVec3) -> crate::RunPiece {
    use crate::{Cubic, Key, Placement, RunPiece};
    use glam::{DAffine3, DVec3};
    let id = Key::of(from.to_array().map(f64::to_bits));
    RunPiece {
        placement: Placement { id, transform: DAffine3::from_translation(from), variation: [0.0; 2], frame: 0 },
        path: Cubic([from, to - from, DVec3::ZERO, DVec3::ZERO]),
        up: Cubic([DVec3::Z, DVec3::ZERO, DVec3::ZERO, DVec3::ZERO]),
    }
}
