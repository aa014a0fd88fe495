//! A track's own sun and sky.

use glam::Vec3;
use serde::Serialize;

use crate::TextureId;

/// A distant light.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Sun {
    /// A unit vector towards it.
    pub direction: Vec3,
    /// Linear.
    pub colour: [f32; 3],
    /// Its irradiance. At π, a white surface that faces it shows `colour`.
    pub strength: f32,
}

/// One side of a cube round the scene, seen from inside.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct SkyFace {
    /// Its picture.
    pub texture: TextureId,
    /// The axis on which it lies.
    pub towards: Vec3,
    /// The direction of the picture's right.
    pub right: Vec3,
    /// The direction of the picture's top.
    pub up: Vec3,
}

/// The radiance that comes from each direction.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Surround {
    /// Linear. It multiplies the pictures.
    pub colour: [f32; 3],
    /// Six, or none for one colour all round.
    pub faces: Vec<SkyFace>,
}

impl Surround {
    /// One colour all round.
    pub fn plain(colour: [f32; 3]) -> Self {
        Self { colour, faces: Vec::new() }
    }
}

/// The light in which the game shows a track.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Sky {
    /// The sun.
    pub sun: Sun,
    /// What the camera and reflections see.
    pub backdrop: Surround,
    /// What lights surfaces from all round. As in games, it reaches indoors.
    pub ambient: Surround,
    /// The stops by which the game's picture is brighter than Blender's Standard view.
    pub exposure: f32,
}
