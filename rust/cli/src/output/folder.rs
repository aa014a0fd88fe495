use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use trackside_scene::disk;

use super::AtomicFile;
use crate::failure::{Failure, Outcome};

/// A folder that the user named. Nothing written through it lands outside it, or in the game that is being read.
pub struct Folder {
    path: PathBuf,
    /// The way from the folder to the game, in lower case, if the folder holds the game.
    game: Option<PathBuf>,
}

fn lowered(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}

impl Folder {
    /// Creates the folder if need be.
    pub fn create(path: &Path, source: &Path) -> Outcome<Self> {
        fs::create_dir_all(path).map_err(Failure::writing(path))?;
        let game = super::guard::protected(source).strip_prefix(disk::resolve(path)).ok().map(lowered);
        Ok(Self { path: path.into(), game })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes what a run that was killed had half written there.
    pub fn remove_partial_files(&self) {
        disk::children(&self.path)
            .iter()
            .filter(|path| AtomicFile::is_partial(path))
            .for_each(|path| _ = fs::remove_file(path));
    }

    /// Starts a file below the folder. A path that climbs out, or that leads through a link, is refused.
    pub fn file(&self, relative: impl AsRef<Path>) -> Outcome<AtomicFile> {
        let relative = relative.as_ref();
        if !relative.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(Failure::at(relative, format_args!("it would lie outside {}", self.path.display())));
        }
        if self.game.as_ref().is_some_and(|game| lowered(relative).starts_with(game)) {
            return Err(Failure::at(&self.path.join(relative), "it would lie in the game's folder; choose another"));
        }
        let mut folder = self.path.clone();
        for part in relative.parent().into_iter().flatten() {
            folder.push(part);
            match fs::create_dir(&folder) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(Failure::writing(&folder)(error)),
                _ if fs::symlink_metadata(&folder).is_ok_and(|own| own.is_dir()) => {}
                _ => return Err(Failure::at(&folder, "it is a link or a file, where a folder is to be written")),
            }
        }
        AtomicFile::create(&self.path.join(relative))
    }
}
