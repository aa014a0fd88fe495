use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use super::AtomicFile;
use crate::failure::{Failure, Outcome};

/// A folder that the user named. Nothing written through it lands outside it.
pub struct Folder(PathBuf);

impl Folder {
    /// Creates the folder if need be.
    pub fn create(path: &Path) -> Outcome<Self> {
        fs::create_dir_all(path).map_err(Failure::writing(path))?;
        Ok(Self(path.into()))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Starts a file below the folder. A path that climbs out, or that leads through a link, is refused.
    pub fn file(&self, relative: impl AsRef<Path>) -> Outcome<AtomicFile> {
        let relative = relative.as_ref();
        if !relative.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(Failure::at(relative, format_args!("it would lie outside {}", self.0.display())));
        }
        let mut folder = self.0.clone();
        for part in relative.parent().into_iter().flatten() {
            folder.push(part);
            match fs::create_dir(&folder) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(Failure::writing(&folder)(error)),
                _ if fs::symlink_metadata(&folder).is_ok_and(|own| own.is_dir()) => {}
                _ => return Err(Failure::at(&folder, "it is a link or a file, where a folder is to be written")),
            }
        }
        AtomicFile::create(&self.0.join(relative))
    }
}
