//! From `.modelbin` files to what a placement draws.

mod decals;
mod file;
mod geometry;
mod levels;
mod track;

use std::path::PathBuf;
use std::sync::Arc;

use trackside_scene::{Error, Key, Result};

pub use decals::{break_ties, lift};
pub use file::{Instance, ModelFile};
pub use levels::{BAD_VARIANT, DAMAGED, DAMAGED_MATERIAL, Drawn, MeshTraits, ModelSource, load};
pub use track::TrackModels;

use crate::archive::Chunk;

/// Where model files are read from. A loose model is entry 0.
pub enum Store {
    Track(Arc<TrackModels>),
    Loose { path: PathBuf, bytes: Arc<Vec<u8>> },
}

impl Store {
    pub fn read(&self, entry: usize) -> Result<Arc<Vec<u8>>> {
        match self {
            Self::Track(models) => models.read(entry).map(Arc::new),
            Self::Loose { bytes, .. } => Ok(bytes.clone()),
        }
    }

    /// An error that names an entry.
    pub fn fault(&self, entry: usize, cause: String) -> Error {
        match self {
            Self::Track(models) => models.fault(entry, cause),
            Self::Loose { path, .. } => Error::at(path, cause),
        }
    }

    /// An entry's file name without its extensions.
    pub fn name(&self, entry: usize) -> String {
        let name = match self {
            Self::Track(models) => models.file_name(entry).into(),
            Self::Loose { path, .. } => path.file_stem().unwrap_or_default().to_string_lossy(),
        };
        let name = name.trim_end_matches(".modelbin");
        name.strip_suffix(".i").or(name.strip_suffix(".a")).unwrap_or(name).into()
    }

    pub fn fingerprint(&self) -> Key {
        match self {
            Self::Track(models) => models.chunk.fingerprint(),
            Self::Loose { bytes, .. } => Key::of_bytes(bytes),
        }
    }

    pub fn chunk(&self) -> Option<Arc<Chunk>> {
        match self {
            Self::Track(models) => Some(models.chunk.clone()),
            Self::Loose { .. } => None,
        }
    }
}
