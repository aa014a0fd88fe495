//! The files that one track can name: its own, in a folder or a zip, and the game's shared ones.
//!
//! A zip acts as a folder, so every file has a path. Only listed names match, so no name leads out of its folder.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use trackside_scene::{Error, Result, Zip, disk};

use crate::format::{self, Parsed};
use crate::install::{self, TRACK_FILE};

/// The names in a folder, by their lower case.
type Listing = FxHashMap<String, Vec<(String, PathBuf)>>;

pub trait Stream: BufRead + Seek {}
impl<T: BufRead + Seek> Stream for T {}

pub struct Files {
    /// The track's folder.
    pub track: PathBuf,
    /// The game's `data` folder, if it was found.
    pub data: Option<PathBuf>,
    pub zip: Option<Zip>,
    listings: Mutex<FxHashMap<PathBuf, Arc<Listing>>>,
}

/// The outermost folders of a zip that hold a `track.xml`: its top, or the folders that were zipped.
pub fn tracks_in(zip: &Zip) -> Vec<&str> {
    let depth = |folder: &&str| folder.matches('\\').count();
    let folders = zip.names().filter_map(|name| name.strip_suffix(TRACK_FILE));
    let folders: Vec<&str> = folders.filter(|folder| folder.is_empty() || folder.ends_with('\\')).collect();
    let least = folders.iter().map(depth).min();
    folders.into_iter().filter(|folder| Some(depth(folder)) == least).collect()
}

impl Files {
    pub fn in_folder(folder: &Path) -> Self {
        Self { track: folder.into(), data: install::data_for(folder), zip: None, listings: Mutex::default() }
    }

    pub fn in_zip(path: &Path) -> Result<Self> {
        let zip = Zip::open(path)?;
        let leaves =
            |name: &&str| name.starts_with('\\') || name.contains(':') || name.split('\\').any(|own| own == "..");
        if let Some(name) = zip.names().find(leaves) {
            return Err(Error::at(path, format!("it has a path that leads outside its folder ({name})")));
        }
        let inside = match tracks_in(&zip)[..] {
            [] => return Err(Error::at(path, "it is no track, as it holds no track.xml")),
            [only] => only,
            _ => return Err(Error::at(path, "it holds several tracks; unpack it, and choose the folder of one")),
        };
        let track = inside.split_terminator('\\').fold(path.to_path_buf(), |folder, name| folder.join(name));
        Ok(Self { track, zip: Some(zip), ..Self::in_folder(path) })
    }

    /// The zip and the name of a path in it.
    fn zipped(&self, path: &Path) -> Option<(&Zip, String)> {
        let zip = self.zip.as_ref()?;
        Some((zip, Zip::normalise(&path.strip_prefix(&zip.path).ok()?.to_string_lossy())))
    }

    /// The files and folders in a folder, in name order.
    pub fn children(&self, folder: &Path) -> Vec<PathBuf> {
        let Some((zip, name)) = self.zipped(folder) else { return disk::children(folder) };
        let prefix = if name.is_empty() { name } else { name + "\\" };
        let names = zip.names_from(&prefix).filter_map(|name| name[prefix.len()..].split('\\').next());
        let mut paths: Vec<PathBuf> = names.filter(|name| !name.is_empty()).map(|name| folder.join(name)).collect();
        paths.dedup();
        paths
    }

    fn listing(&self, folder: &Path) -> Arc<Listing> {
        let list = || {
            let mut listing = Listing::default();
            for path in self.children(folder) {
                // Decoded as the names in the game's files are, so that equal bytes match.
                let name = format::text(path.file_name().unwrap_or_default().as_encoded_bytes());
                listing.entry(name.to_ascii_lowercase()).or_default().push((name, path));
            }
            Arc::new(listing)
        };
        self.listings.lock().unwrap_or_else(PoisonError::into_inner).entry(folder.into()).or_insert_with(list).clone()
    }

    fn below(&self, folder: &Path, relative: &str, any_case: bool) -> Option<PathBuf> {
        // A zip's names have lost their case.
        let any_case = any_case || self.zipped(folder).is_some();
        relative.split(['/', '\\']).filter(|name| *name != ".").try_fold(folder.to_path_buf(), |folder, name| {
            let listing = self.listing(&folder);
            let alike = listing.get(&name.to_ascii_lowercase())?;
            alike.iter().find(|(own, _)| any_case || own == name).map(|(_, path)| path.clone())
        })
    }

    /// The first file of this name in some folders. Failing that, the first in another letter case.
    pub fn find(&self, folders: &[&Path], name: &str) -> Option<PathBuf> {
        [false, true].into_iter().find_map(|any_case| folders.iter().find_map(|own| self.below(own, name, any_case)))
    }

    /// Something of the game's, such as `textures/skybox`.
    pub fn shared(&self, relative: &str) -> Option<PathBuf> {
        self.find(&[self.data.as_deref()?], relative)
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.zipped(path).map_or_else(|| disk::read(path), |(zip, name)| zip.read(&name))
    }

    /// For reading only the start of a file.
    pub fn stream(&self, path: &Path) -> Option<Box<dyn Stream>> {
        Some(match self.zipped(path) {
            None if path.is_file() => Box::new(BufReader::new(File::open(path).ok()?)),
            _ => Box::new(Cursor::new(self.read(path).ok()?)),
        })
    }

    pub fn size(&self, path: &Path) -> u64 {
        self.zipped(path).map_or_else(|| path.metadata().map_or(0, |own| own.len()), |(zip, name)| zip.size(&name))
    }

    pub fn parse<T>(&self, path: &Path, parse: impl FnOnce(&[u8]) -> Parsed<T>) -> Result<T> {
        parse(&self.read(path)?).map_err(|cause| Error::at(path, cause))
    }

    /// A file of the track's own that it cannot do without.
    pub fn require(&self, name: &str) -> Result<PathBuf> {
        self.find(&[&self.track], name).ok_or_else(|| Error::at(&self.track.join(name), "it is missing from the track"))
    }
}
