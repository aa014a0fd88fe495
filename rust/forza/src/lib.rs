//! Reads Forza Horizon 6 tracks, and loose models of any Forza since Horizon 2, into a scene.
//!
//! `format` mirrors the disk. `world` selects what a region draws, `model` and `material` resolve what it looks like,
//! and `assemble` turns that into a plan.

mod archive;
mod assemble;
mod assets;
mod axes;
mod catalogue;
mod cells;
mod drive;
mod format;
mod ground;
mod install;
mod light;
mod look;
mod loose_model;
mod material;
mod model;
mod names;
mod options;
#[doc(hidden)]
pub mod parsers;
mod pause_map;
mod places;
mod projection;
mod roads;
mod shared;
mod textures;
mod track;
mod verify;
mod world;

use std::path::{Path, PathBuf};

use trackside_scene::{Claim, Error, Game, Key, Line, Opened, Reader, Report, Result, Track};

use install::Install;

const GAME: &str = "Forza Horizon 6";
const UNUSUAL_VALUES: &str = "Files with unusual values in fields thought constant, read anyway";

/// The reader.
pub struct Forza;

impl Reader for Forza {
    fn game(&self) -> &'static Game {
        &Game {
            title: GAME,
            extensions: &["minizip", "pvs", "modelbin"],
            standalone: &["modelbin"],
            race_lines: &["owt"],
            options: options::SPECS,
        }
    }

    fn recognise(&self, path: &Path) -> Claim {
        (is_model(path) || Install::discover(path).is_some()).into()
    }

    fn protects(&self, folder: &Path, _: bool) -> bool {
        install::is_game_folder(folder)
    }

    fn open(&self, path: &Path) -> Result<Box<dyn Opened>> {
        if is_model(path) {
            return Ok(Box::new(loose_model::LooseModel(path.into())));
        }
        Ok(Box::new(track::OpenTrack::at(path)?))
    }

    fn race_line(&self, path: &Path) -> Option<Result<Line>> {
        install::has_extension(path, "owt").then(|| race_line(path))
    }
}

fn is_model(path: &Path) -> bool {
    install::has_extension(path, "modelbin") && path.is_file()
}

fn find_track(path: &Path) -> Result<(Install, PathBuf)> {
    let install = Install::discover(path).unwrap_or_default();
    let folder = install.track.clone().ok_or_else(|| Error::at(path, "it holds no Forza Horizon 6 track"))?;
    Ok((install, folder))
}

/// One drive along a `Route<id>.owt`.
fn race_line(path: &Path) -> Result<Line> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    Ok(drive::Drive::read(path, &mut Report::default())?.line(name))
}

fn identify(path: &Path, fingerprint: Key) -> Track {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    // In title case, because the case on disk differs between installs.
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    Track::at(&path, world::title_case(&name), fingerprint)
}
