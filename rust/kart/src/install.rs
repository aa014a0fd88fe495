//! Where the game and its add-ons are, and what a path that the user picked stands for.

use std::env;
use std::path::{Path, PathBuf};

use trackside_scene::disk::{self, child, children, is_named};
use trackside_scene::{Install, InstalledTrack, StoreLibrary};

use crate::format::track::{About, Kind};

pub const TRACK_FILE: &str = "track.xml";
const FLATPAK: &str = "net.supertuxkart.SuperTuxKart";

pub fn is_track(folder: &Path) -> bool {
    child(folder, TRACK_FILE).is_some()
}

/// Whether a folder is the game's `data`, or a developer's `stk-assets`.
fn is_data(folder: &Path) -> bool {
    let names = children(folder);
    ["tracks", "library", "textures"].iter().all(|name| names.iter().any(|path| is_named(path, name)))
}

/// The `data` folder that `folder` is, or holds.
pub fn data_at(folder: &Path) -> Option<PathBuf> {
    [Some(folder.into()), child(folder, "data")].into_iter().flatten().find(|folder| is_data(folder))
}

/// The tracks of the game, if `folder` is the game's, or of a `tracks` folder.
pub fn tracks_at(folder: &Path) -> Vec<PathBuf> {
    let home = data_at(folder).and_then(|data| child(&data, "tracks"));
    let home = home.or_else(|| is_named(folder, "tracks").then(|| folder.into()));
    home.iter().flat_map(|home| children(home)).filter(|track| is_track(track)).collect()
}

/// The `data` folder whose libraries and textures serve a track's folder: the one that it lies in, or any installed.
pub fn data_for(folder: &Path) -> Option<PathBuf> {
    let above = |folder: &Path| folder.parent()?.parent().filter(|own| is_data(own)).map(PathBuf::from);
    let around = above(folder).or_else(|| above(&disk::resolve(folder)));
    around.or_else(|| data_folders(&[]).into_iter().next().map(|(_, data)| data))
}

/// The folders in `parent` whose names start with the game's, as they do with a version after it.
fn versions_in(parent: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    children(parent).into_iter().rev().filter(|path| disk::file_name(path).to_lowercase().starts_with("supertuxkart"))
}

/// Each installed `data` folder, with where it came from.
fn data_folders(libraries: &[StoreLibrary]) -> Vec<(&'static str, PathBuf)> {
    // As for the game itself, the variable takes the place of every other home.
    if let Some(chosen) = env::var_os("SUPERTUXKART_DATADIR").filter(|folder| !folder.is_empty()) {
        return Vec::from_iter(data_at(Path::new(&chosen)).map(|data| ("SUPERTUXKART_DATADIR", data)));
    }
    let shares = ["/usr/share/games", "/usr/share", "/usr/local/share/games", "/usr/local/share"];
    let mut games = Vec::from(shares.map(|share| ("System", Path::new(share).join("supertuxkart"))));
    let flatpaks = [Some("/var/lib/flatpak".into()), env::home_dir().map(|home| home.join(".local/share/flatpak"))];
    let in_flatpak = format!("app/{FLATPAK}/current/active/files/share/supertuxkart");
    games.extend(flatpaks.into_iter().flatten().map(|root: PathBuf| ("Flatpak", root.join(&in_flatpak))));
    games.push(("Snap", "/snap/supertuxkart/current/usr/share/supertuxkart".into()));
    games.push(("Applications", "/Applications/SuperTuxKart.app/Contents/Resources".into()));
    let programs = ["ProgramFiles", "ProgramFiles(x86)"].into_iter().filter_map(env::var_os);
    games.extend(programs.flat_map(|folder| versions_in(Path::new(&folder))).map(|game| ("Program Files", game)));
    games.extend(libraries.iter().flat_map(|own| versions_in(&own.folder).map(|game| (own.store, game))));
    games.into_iter().filter_map(|(store, game)| Some((store, data_at(&game)?))).collect()
}

fn add_ons() -> Vec<PathBuf> {
    let sandboxes = [format!(".var/app/{FLATPAK}/data"), "snap/supertuxkart/current/.local/share".into()];
    let sandboxed = env::home_dir().into_iter().flat_map(|home| sandboxes.clone().map(|own| home.join(own)));
    let homes = dirs::data_dir().into_iter().chain(sandboxed);
    let tracks =
        |home: PathBuf| ["supertuxkart", "addons", "tracks"].iter().try_fold(home, |at, name| child(&at, name));
    homes.filter_map(tracks).flat_map(|folder| tracks_at(&folder)).collect()
}

/// Race tracks, arenas, add-ons and then story scenes, each in name order.
fn listed(own: Vec<PathBuf>, add_ons: &[PathBuf]) -> Vec<InstalledTrack> {
    let describe = |(path, is_add_on): (PathBuf, bool)| {
        let about = About::parse(&disk::read(&child(&path, TRACK_FILE)?).ok()?).ok();
        let name = about.as_ref().and_then(|about| about.name.clone()).unwrap_or_else(|| disk::file_name(&path));
        let (rank, heading) = match about.map(|about| about.kind) {
            _ if is_add_on => (2, "Add-ons"),
            Some(Kind::Race) | None => (0, "Race Tracks"),
            Some(Kind::Arena) => (1, "Arenas"),
            Some(Kind::Story) => (3, "Story Scenes"),
        };
        Some((rank, InstalledTrack { name, heading, path }))
    };
    let paths = own.into_iter().map(|path| (path, false)).chain(add_ons.iter().map(|path| (path.clone(), true)));
    let mut tracks: Vec<_> = paths.filter_map(describe).collect();
    tracks.sort_by_cached_key(|(rank, track)| (*rank, track.name.to_lowercase()));
    let names: Vec<String> = tracks.iter().map(|(_, track)| track.name.clone()).collect();
    let tell_apart = |(_, mut track): (u8, InstalledTrack)| {
        if names.iter().filter(|name| **name == track.name).count() > 1 {
            track.name = format!("{} ({})", track.name, disk::file_name(&track.path));
        }
        track
    };
    tracks.into_iter().map(tell_apart).collect()
}

pub fn installs(libraries: &[StoreLibrary]) -> Vec<Install> {
    let add_ons = add_ons();
    let install = |(store, path): (_, PathBuf)| Install {
        game: crate::GAME,
        store,
        tracks: listed(tracks_at(&path), &add_ons),
        path,
    };
    data_folders(libraries).into_iter().map(install).collect()
}
