//! Finding a track from whatever the user picked. Letter case on disk is mixed, so every name is matched without it.

use std::fs;
use std::path::{Component, Path, PathBuf};

use trackside_scene::disk::{child, is_named, resolve};
pub use trackside_scene::disk::{children, has_extension, read};
use trackside_scene::{Error, Result};

const FIRST_CHUNK: &str = "GeoChunk0.minizip";

/// What is at `relative`, which may use either slash, below `folder`. Only listed names match, so `..` never does.
///
/// The game spells some folders in two ways, and on Linux those can be two folders, so each is searched.
pub fn find(folder: &Path, relative: &str) -> Option<PathBuf> {
    let descend = |folders: Vec<PathBuf>, name: &str| {
        folders.iter().flat_map(|folder| children(folder)).filter(|path| is_named(path, name)).collect()
    };
    relative.split(['/', '\\']).fold(vec![folder.into()], descend).into_iter().next()
}

/// As [`find`], for something that an import cannot do without.
pub fn require(folder: &Path, relative: &str) -> Result<PathBuf> {
    find(folder, relative).ok_or_else(|| missing(&folder.join(relative)))
}

pub fn missing(path: &Path) -> Error {
    Error::at(path, "it is missing from the install")
}

/// Whether a folder is a track's, the `media` above one, or the game's own.
pub fn is_game_folder(folder: &Path) -> bool {
    let is_track = |folder: &Path| child(folder, FIRST_CHUNK).is_some();
    let is_media =
        |folder: &Path| child(folder, "Tracks").is_some_and(|all| children(&all).iter().any(|t| is_track(t)));
    is_track(folder) || is_media(folder) || child(folder, "media").is_some_and(|media| is_media(&media))
}

/// The folder that holds `Tracks`, unless the track was copied out of the game.
fn media_of(track: &Path) -> Option<&Path> {
    track.parent()?.parent().filter(|folder| find(folder, "Tracks").is_some())
}

/// Whether `path` lies in the game of a track, by whichever links either is reached.
pub fn is_in_game(path: &Path, track: &Path) -> bool {
    let path = resolve(path);
    [track, &resolve(track)].into_iter().any(|track| {
        let game = media_of(track).filter(|media| is_named(media, "media")).and_then(Path::parent);
        path.starts_with(resolve(game.unwrap_or(track)))
    })
}

/// Where a track's files are.
#[derive(Debug, Clone, Default)]
pub struct Install {
    /// The folder that holds `GeoChunk0.minizip`.
    pub track: Option<PathBuf>,
    /// The game's `media` folder. A track copied out of the game has none.
    pub media: Option<PathBuf>,
}

impl Install {
    /// The name of the track's folder in lower case, which other folders and files repeat.
    pub fn track_name(&self) -> String {
        self.track.as_deref().and_then(Path::file_name).unwrap_or_default().to_string_lossy().to_lowercase()
    }

    /// Whether the track has roads and races. A garage or a home has none.
    pub fn is_open_world(&self) -> bool {
        let has_folder = |media: &Path| find(media, &format!("OpenWorld/{}", self.track_name())).is_some();
        self.track_name() == "brio" || self.media.as_deref().is_some_and(has_folder)
    }

    /// The track and `media` folder that `path` lies in, as far as there are any.
    pub fn around(path: &Path) -> Self {
        let climbs = path.components().any(|part| part == Component::ParentDir);
        let named = std::path::absolute(path).ok().filter(|_| !climbs).map(|path| Self::above(&path));
        // A link may lead to the track's folder alone.
        named.filter(|named| named.media.is_some()).unwrap_or_else(|| Self::above(&resolve(path)))
    }

    fn above(path: &Path) -> Self {
        let track = path.ancestors().find(|folder| find(folder, FIRST_CHUNK).is_some());
        let media = track.and_then(media_of).or_else(|| path.ancestors().find(|folder| is_named(folder, "media")));
        Self { track: track.map(Path::to_path_buf), media: media.map(Path::to_path_buf) }
    }

    /// The install at a game folder, its parent, `media`, `Tracks`, a track folder, or a file in any of them.
    ///
    /// Of several tracks the largest is taken, which is the open world and not an interior.
    pub fn discover(path: &Path) -> Option<Self> {
        let around = Self::around(path);
        if around.track.is_some() {
            return Some(around);
        }
        let folder = if path.is_dir() { path } else { path.parent()? };
        let mut games = vec![folder.to_path_buf()];
        games
            .extend(["Content", "ForzaHorizon6", "Forza Horizon 6/Content"].iter().filter_map(|own| find(folder, own)));
        let medias = games.iter().filter_map(|game| find(game, "media")).chain([folder.into()]).chain(around.media);
        let mut homes = medias.filter_map(|media| find(&media, "Tracks"));
        let chunk = homes.find_map(|tracks| {
            let chunks = children(&tracks).into_iter().filter_map(|track| find(&track, FIRST_CHUNK));
            chunks.max_by_key(|chunk| fs::metadata(chunk).map_or(0, |metadata| metadata.len()))
        });
        let is_tracks = is_named(folder, "Tracks");
        match chunk {
            Some(chunk) => Some(Self::around(&chunk)),
            None if is_tracks => Self::discover(folder.parent()?),
            None => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_pointing_at_a_track_finds_the_largest_one() {
        let root = tempfile::tempdir().unwrap();
        let media = root.path().join("content/MEDIA");
        for (track, size) in [("a_interior", 1), ("World", 9), ("zz", 2)] {
            fs::create_dir_all(media.join("tracks").join(track).join("Ribbon_00")).unwrap();
            fs::write(media.join("tracks").join(track).join("geochunk0.MINIZIP"), vec![0; size]).unwrap();
        }
        fs::write(root.path().join("content/game.exe"), "").unwrap();
        let inside = ["", "content", "content/game.exe", "content/MEDIA", "content/MEDIA/tracks"];
        for picked in inside.into_iter().chain(["content/MEDIA/tracks/World/Ribbon_00"]) {
            let install = Install::discover(&root.path().join(picked)).unwrap();
            assert_eq!((install.track, install.media), (Some(media.join("tracks/World")), Some(media.clone())));
        }
        assert_eq!(Install::discover(&media.join("tracks/zz")).unwrap().track, Some(media.join("tracks/zz")));
        assert!(Install::discover(tempfile::tempdir().unwrap().path()).is_none());
    }

    fn game_in(root: &Path, game: &str) -> PathBuf {
        let track = root.join(game).join("MEDIA/Tracks/World");
        fs::create_dir_all(&track).unwrap();
        fs::write(track.join(FIRST_CHUNK), "").unwrap();
        resolve(&track)
    }

    #[test]
    fn a_path_that_climbs_out_of_one_track_finds_the_other() {
        let root = tempfile::tempdir().unwrap();
        let (one, other) = (game_in(root.path(), "one"), game_in(root.path(), "Xbox/Forza Horizon 6/Content"));
        // On Windows a resolved path takes `..` as a name.
        let climbing = root.path().join("one/MEDIA/Tracks/World/../../../../Xbox");
        assert_eq!(Install::discover(&climbing).unwrap().track, Some(other.clone()));
        for (path, expected) in [("one/cache", true), ("x/../one/a/b", true), ("cache", false), ("one2", false)] {
            assert_eq!(is_in_game(&root.path().join(path), &one), expected, "{path}");
        }
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink(&other, root.path().join("link")).unwrap();
            assert_eq!(Install::discover(&root.path().join("link")).unwrap().media.as_deref(), media_of(&other));
            assert!(is_in_game(&root.path().join("link/cache"), &other));
        }
    }
}
