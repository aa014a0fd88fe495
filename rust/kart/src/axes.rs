//! From the game's axes to the scene's: y and z change places, which also changes the handedness.

use glam::{DAffine3, DMat3, DVec3, Vec3Swizzles};

pub const SWAP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::Y);

pub fn point(own: DVec3) -> DVec3 {
    own.xzy()
}

pub fn transform(own: DAffine3) -> DAffine3 {
    DAffine3::from_mat3_translation(SWAP * own.matrix3 * SWAP, point(own.translation))
}
