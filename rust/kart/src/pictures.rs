//! The pictures of a plan.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use trackside_scene::{Error, Result, Texture, TextureId, TextureInfo};

use crate::files::Files;

/// What a picture's values mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Colour,
    Mask,
    Gloss,
    Normal,
    Weights,
}

#[derive(Default)]
pub struct Pictures {
    list: Vec<(PathBuf, Role)>,
    ids: FxHashMap<(PathBuf, Role), TextureId>,
    /// The longest side.
    limit: u32,
}

impl Pictures {
    pub fn new(limit: u32) -> Self {
        Self { limit, ..Self::default() }
    }

    /// None if no textures are to be imported.
    pub fn id(&mut self, path: &Path, role: Role) -> Option<TextureId> {
        (self.limit > 0).then(|| {
            *self.ids.entry((path.into(), role)).or_insert_with(|| {
                self.list.push((path.into(), role));
                TextureId(self.list.len() - 1)
            })
        })
    }

    /// Reads only the files' headers. Damage is reported when the pixels are read.
    pub fn describe(&self, files: &Files) -> Vec<TextureInfo> {
        let describe = |(path, role): &(PathBuf, Role)| {
            let size = files.stream(path).and_then(|file| Texture::size_of_file(file, self.limit).ok());
            TextureInfo {
                name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
                neutral: match role {
                    Role::Colour | Role::Mask => [1.0; 4],
                    Role::Gloss | Role::Weights => [0.0, 0.0, 0.0, 1.0],
                    Role::Normal => [0.5, 0.5, 1.0, 1.0],
                },
                pixels: size.map_or(1, |[width, height]| u64::from(width) * u64::from(height)),
                bytes: files.size(path),
            }
        };
        self.list.par_iter().map(describe).collect()
    }

    pub fn read(&self, files: &Files, id: TextureId) -> Result<Texture> {
        let (path, role) = &self.list[id.0];
        Texture::from_file(files.read(path)?, *role == Role::Colour, self.limit).map_err(|cause| Error::at(path, cause))
    }
}

/// The linear mean of a colour picture; white if it is damaged.
pub fn mean_colour(files: &Files, path: &Path) -> [f32; 3] {
    files.parse(path, Texture::mean_of_file).map_or([1.0; 3], |mean| mean.truncate().into())
}

pub fn is_clear(files: &Files, path: &Path) -> bool {
    files.stream(path).is_some_and(Texture::is_clear_file)
}
