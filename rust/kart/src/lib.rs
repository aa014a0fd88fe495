//! Reads SuperTuxKart's tracks, its add-ons and its `.spm` models into a scene.
//!
//! `format` mirrors the files. `contents` lists what a track places, `surfaces` and `shading` resolve what it looks
//! like, and `assemble` turns that into a plan.

mod assemble;
mod axes;
mod contents;
mod description;
mod driveline;
mod files;
mod format;
mod geometry;
mod install;
mod lighting;
mod loose_model;
#[doc(hidden)]
pub mod parsers;
mod pictures;
mod shading;
mod surfaces;
mod track;
mod verify;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use trackside_scene::disk::{self, has_extension};
use trackside_scene::{
    Audit, Catalogue, Claim, Error, Game, Install, Line, Opened, Places, Progress, Reader, Request, Result, Scene,
    StoreLibrary, Zip,
};

use files::Files;
use loose_model::LooseModel;
use track::OpenTrack;

const GAME: &str = "SuperTuxKart";
const NO_ARCHIVE: &str = "its files lie loose in the folder, and are in no archive";

/// The reader.
pub struct Kart;

/// What a path stands for.
enum Picked {
    Model,
    Zip,
    Track(PathBuf),
    /// The game's folder, or a folder of tracks.
    Tracks(PathBuf),
}

impl Picked {
    fn at(path: &Path) -> Option<Self> {
        let folder = if path.is_dir() { path } else { path.parent()? };
        match path.is_file() {
            true if has_extension(path, "spm") || has_extension(path, "b3d") => Some(Self::Model),
            true if has_extension(path, "zip") => Some(Self::Zip),
            // A track's own libraries lie two folders down.
            _ => match folder.ancestors().take(3).find(|folder| install::is_track(folder)) {
                Some(track) => Some(Self::Track(track.into())),
                None => (!install::tracks_at(folder).is_empty()).then(|| Self::Tracks(folder.into())),
            },
        }
    }

    fn track(self, path: &Path) -> Option<Result<OpenTrack>> {
        match self {
            Self::Zip => Some(Files::in_zip(path).map(|files| OpenTrack(Arc::new(files)))),
            Self::Track(folder) => Some(Ok(OpenTrack(Arc::new(Files::in_folder(&folder))))),
            Self::Model | Self::Tracks(_) => None,
        }
    }
}

/// A bare file name has no folder to search.
fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

impl Reader for Kart {
    fn game(&self) -> &'static Game {
        &Game {
            title: GAME,
            extensions: &["xml", "spm", "zip"],
            standalone: &["spm", "zip"],
            race_lines: &["xml"],
            options: &[],
        }
    }

    fn recognise(&self, path: &Path) -> Claim {
        match Picked::at(&absolute(path)) {
            Some(Picked::Zip) if !Zip::open(path).is_ok_and(|zip| !files::tracks_in(&zip).is_empty()) => Claim::Maybe,
            picked => picked.is_some().into(),
        }
    }

    fn protects(&self, folder: &Path, _: bool) -> bool {
        install::is_track(folder) || !install::tracks_at(folder).is_empty()
    }

    fn open(&self, path: &Path) -> Result<Box<dyn Opened>> {
        let path = absolute(path);
        Ok(match Picked::at(&path) {
            Some(Picked::Model) => Box::new(LooseModel(path)),
            Some(Picked::Tracks(folder)) => Box::new(Tracks(folder)),
            picked => {
                Box::new(picked.and_then(|own| own.track(&path)).ok_or_else(|| Error::at(&path, "it is no track"))??)
            }
        })
    }

    fn installs(&self, libraries: &[StoreLibrary]) -> Vec<Install> {
        install::installs(libraries)
    }

    fn race_line(&self, path: &Path) -> Option<Result<Line>> {
        let path = absolute(path);
        Some(Picked::at(&path)?.track(&path)?.and_then(|track| track.race_line()))
    }
}

/// The game's folder, or a folder of tracks. It can be listed and verified, but only one track can be imported.
struct Tracks(PathBuf);

impl Opened for Tracks {
    fn options(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn describe(&self, _: &str, _: &Progress) -> Result<Places> {
        let levels = install::tracks_at(&self.0).iter().map(|track| disk::file_name(track)).collect();
        Ok(Places { game: GAME, name: disk::file_name(&self.0), levels, ..Places::default() })
    }

    fn plan(&self, _: &Request, _: &Progress) -> Result<Scene> {
        let tracks = install::tracks_at(&self.0);
        let example = tracks.first().and_then(|track| track.strip_prefix(&self.0).ok()).unwrap_or(&self.0);
        Err(Error::at(&self.0, format!("choose the folder of one of its tracks, such as {}", example.display())))
    }

    fn verify(&self, progress: &Progress) -> Result<Audit> {
        verify::game(&self.0, progress)
    }

    fn catalogue(&self) -> Result<Catalogue> {
        Err(Error::at(&self.0, NO_ARCHIVE))
    }
}
