//! What a game's crate offers to the rest of Trackside.

use std::path::{Path, PathBuf};

use glam::Vec3Swizzles;
use serde::Serialize;

use crate::{
    Area, Audit, Catalogue, Line, OptionSpec, Overview, Places, Progress, Region, Request, Result, Scene, Season,
    Track, disk, plain_name,
};

/// The facts about a game that need no files.
#[derive(Debug, Serialize)]
pub struct Game {
    /// As on its box.
    pub title: &'static str,
    /// The kinds of file to show in a file browser, without the dot.
    pub extensions: &'static [&'static str],
    /// Those of `extensions` whose files are each a source of their own, so that several can be imported at once.
    pub standalone: &'static [&'static str],
    /// The kinds of file that hold a race line.
    pub race_lines: &'static [&'static str],
    /// The import options that only this game has.
    pub options: &'static [OptionSpec],
}

/// How sure a reader is that a path is its own. The surest reader gets the path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// It is not.
    No,
    /// Only the extension fits, and other programs use it too.
    Maybe,
    /// It is, or it lies in or beside the game.
    Yes,
}

impl From<bool> for Claim {
    fn from(is_own: bool) -> Self {
        if is_own { Self::Yes } else { Self::No }
    }
}

/// A folder in which a store keeps its games.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoreLibrary {
    /// `Steam` or `Xbox`.
    pub store: &'static str,
    /// The folder that holds a folder for each game.
    pub folder: PathBuf,
}

/// A game on this computer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Install {
    /// The game's title.
    pub game: &'static str,
    /// Where it came from, such as `Steam`.
    pub store: &'static str,
    /// The game's folder.
    pub path: PathBuf,
    /// Its tracks, if each is a source of its own, in the order of a menu.
    pub tracks: Vec<InstalledTrack>,
}

/// One track of an [`Install`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct InstalledTrack {
    /// The name that the game shows.
    pub name: String,
    /// The heading under which a menu lists it.
    pub heading: &'static str,
    /// What to import.
    pub path: PathBuf,
}

/// The reader of one game.
pub trait Reader: Sync {
    /// The game that it reads.
    fn game(&self) -> &'static Game;

    /// Whether `path` is this game's. It must be quick, as a dialog asks while it draws.
    fn recognise(&self, path: &Path) -> Claim;

    /// Whether `folder` belongs to the game, so that nothing may be written below it.
    /// `is_source` tells that the user chose this very folder to read.
    fn protects(&self, folder: &Path, is_source: bool) -> bool;

    /// Prepares to read a path that it recognises. It must be quick too, and leave indexes until they are needed.
    fn open(&self, path: &Path) -> Result<Box<dyn Opened>>;

    /// The game's installs. By default, the folders with its title in the stores' libraries.
    fn installs(&self, libraries: &[StoreLibrary]) -> Vec<Install> {
        installs_by_title(self, libraries)
    }

    /// The race line at `path`, in absolute coordinates; `None` if this game keeps none in such a file.
    fn race_line(&self, _path: &Path) -> Option<Result<Line>> {
        None
    }
}

/// The folders in the stores' libraries that have the title of a reader's game, and that it recognises.
pub fn installs_by_title(reader: &(impl Reader + ?Sized), libraries: &[StoreLibrary]) -> Vec<Install> {
    let game = reader.game().title;
    let folders =
        libraries.iter().flat_map(|own| disk::children(&own.folder).into_iter().map(|path| (own.store, path)));
    folders
        .filter(|(_, path)| plain_name(&disk::file_name(path)) == plain_name(game))
        .filter(|(_, path)| reader.recognise(path) == Claim::Yes)
        .map(|(store, path)| Install { game, store, path, tracks: Vec::new() })
        .collect()
}

/// A track, a level, a folder of levels or one model, ready to be read.
pub trait Opened: Send + Sync {
    /// The names of the options that change its import: the game's own, and those of [`Request`] that apply.
    /// `focus` stands for choosing by place, race or cell.
    fn options(&self) -> Vec<&'static str>;

    /// What it is, and the names by which part of it can be chosen. `language` is as in a [`Request`].
    fn describe(&self, language: &str, progress: &Progress) -> Result<Places>;

    /// Plans an import.
    fn plan(&self, request: &Request, progress: &Progress) -> Result<Scene>;

    /// Reads all of it, strictly. Damage is a finding, and no error.
    fn verify(&self, progress: &Progress) -> Result<Audit>;

    /// The files in its archives.
    fn catalogue(&self) -> Result<Catalogue>;

    /// The track, and the ground of it that a request covers, for cutting it into tiles.
    fn area(&self, request: &Request, progress: &Progress) -> Result<(Track, Area)> {
        let plan = self.plan(&Request { texture_limit: 0, ..request.clone() }, progress)?.plan;
        let feet = plan.groups.iter().flat_map(|group| group.placements()).map(|one| one.transform.translation.xy());
        let region = request.region.unwrap_or_else(|| Region::around(feet).grown(1.0));
        Ok((plan.track, region.into()))
    }

    /// A picture of all of it, from above.
    fn overview(&self, _season: Season, progress: &Progress) -> Result<Overview> {
        Overview::draw(&self.plan(&Request { texture_limit: 0, ..Request::default() }, progress)?, progress)
    }
}
