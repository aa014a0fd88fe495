//! Finding a track from whatever the user picked. Letter case on disk is mixed, so every name is matched without it.

use std::fs;
use std::path::{Path, PathBuf};

use trackside_scene::{Error, Result};

use crate::archive::{MAX_ENTRY_SIZE, too_large};

const FIRST_CHUNK: &str = "GeoChunk0.minizip";

/// The files and folders in `folder`, in name order; none if it cannot be listed.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).into_iter().flatten().flatten().map(|e| e.path()).collect();
    paths.sort();
    paths
}

/// Whether a path has this extension, in any case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// What is at `relative`, which may use either slash, below `folder`. Only listed names match, so `..` never does.
pub fn find(folder: &Path, relative: &str) -> Option<PathBuf> {
    relative.split(['/', '\\']).try_fold(folder.to_path_buf(), |folder, name| {
        children(&folder).into_iter().find(|child| child.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)))
    })
}

/// As [`find`], for something that an import cannot do without.
pub fn require(folder: &Path, relative: &str) -> Result<PathBuf> {
    find(folder, relative).ok_or_else(|| Error::at(&folder.join(relative), "it is missing from the install"))
}

/// Reads a whole file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    match fs::metadata(path) {
        Ok(found) if found.len() > MAX_ENTRY_SIZE => Err(Error::at(path, too_large(found.len()))),
        // A pipe or a device might never end.
        Ok(found) if !found.is_file() => Err(Error::at(path, "it is not a file")),
        _ => fs::read(path).map_err(|error| Error::io(path, &error)),
    }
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

    /// The track and `media` folder that `path` lies in, as far as there are any.
    pub fn around(path: &Path) -> Self {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let track = path.ancestors().find(|folder| find(folder, FIRST_CHUNK).is_some());
        let is_media = |folder: &&Path| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("media"));
        let above_tracks = track.and_then(|track| track.parent()?.parent()).filter(|f| find(f, "Tracks").is_some());
        let media = above_tracks.or_else(|| path.ancestors().find(is_media));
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
        games.extend(find(folder, "Content").into_iter().chain(find(folder, "ForzaHorizon6")));
        let medias = games.iter().filter_map(|game| find(game, "media")).chain([folder.into()]).chain(around.media);
        let mut homes = medias.filter_map(|media| find(&media, "Tracks"));
        let chunk = homes.find_map(|tracks| {
            let chunks = children(&tracks).into_iter().filter_map(|track| find(&track, FIRST_CHUNK));
            chunks.max_by_key(|chunk| fs::metadata(chunk).map_or(0, |metadata| metadata.len()))
        });
        let is_tracks = folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("Tracks"));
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
}
