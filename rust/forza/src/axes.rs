//! From the game's left-handed, Y-up axes to the scene's. Swapping y and z is the whole change, so north stays +Y.

use glam::{DAffine3, DMat3, DVec3};

/// The swap, which is its own inverse.
pub const SWAP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::Y);

/// A point or direction.
pub fn point([x, y, z]: [impl Into<f64>; 3]) -> DVec3 {
    DVec3::new(x.into(), z.into(), y.into())
}

/// A transform given by the images of the model's x, y and z, and a position.
pub fn transform([x, y, z]: [[impl Into<f64>; 3]; 3], position: [impl Into<f64>; 3]) -> DAffine3 {
    DAffine3::from_cols(point(x), point(z), point(y), point(position))
}
