//! Writes one season of a scene as a `.glb` file, and bakes material graphs for other writers.

mod baker;
mod document;
mod export;
mod flat;
mod materials;
mod meshes;
mod model;
mod nodes;
mod paint;
mod plain;
mod roads;
mod tangents;

use std::io;

use serde::{Deserialize, Serialize};

pub use baker::{BakedModel, Baker, Look};
pub use export::export;
pub use paint::{Geometry, Spot};
pub use plain::Plain;

/// How to write.
#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Whether repeats use `EXT_mesh_gpu_instancing`, or are a node each.
    pub instancing: bool,
    /// The longest side to which a baked texture may grow past those that it is made from.
    pub texture_limit: u32,
    /// What the light of lamps, signs and windows is multiplied by.
    pub emission: f32,
    /// The largest file. The format's lengths have 32 bits.
    pub most_bytes: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { instancing: true, texture_limit: 1024, emission: 1.0, most_bytes: u32::MAX }
    }
}

/// What a file holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// Copies of models.
    pub placements: u64,
    /// Triangles, counting every copy.
    pub triangles: u64,
    /// Stretches of road or train line.
    #[serde(default)]
    pub roads: u64,
    /// glTF meshes.
    pub meshes: u64,
    /// glTF materials.
    pub materials: u64,
    /// Images.
    pub textures: u64,
    /// The file's size.
    pub bytes: u64,
}

/// Why nothing was exported.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The scene shows nothing.
    #[error("there is nothing to export")]
    Empty,
    /// The file would pass [`Options::most_bytes`].
    #[error("it would be larger than the 4 GB that a .glb can hold")]
    TooLarge,
    /// The system refused.
    #[error("it cannot be written: {0}")]
    Writing(#[from] io::Error),
    /// The work was cancelled.
    #[error(transparent)]
    Reading(#[from] trackside_scene::Error),
}
