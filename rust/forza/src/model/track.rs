//! A track's model files: those of its first chunk, and those of the second store, where each model is a zip.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use trackside_scene::{Error, Key, Result};

use crate::archive::{Chunk, Zip};
use crate::format::contents::{below_media, file_name, without_extension};
use crate::install::{self, Install};
use crate::shared::Cache;

const SECOND_STORE: &str = "Stripped/gs";
const EXTENSION: &str = ".i.modelbin";
/// Set in the number of a zipped file, and in no entry of a chunk.
const ZIPPED: usize = 1 << (usize::BITS - 1);

/// An entry of a zip of the second store.
struct Zipped {
    zip: PathBuf,
    entry: String,
    /// What a chunk would call it.
    name: String,
}

/// Files are known by number. That of a zipped file comes from its path and content, so that a mesh has the same key
/// in every import.
pub struct TrackModels {
    pub chunk: Arc<Chunk>,
    media: Option<PathBuf>,
    by_path: Cache<String, Vec<usize>>,
    zipped: Mutex<FxHashMap<usize, Arc<Zipped>>>,
}

impl TrackModels {
    pub fn new(install: &Install, chunk: Arc<Chunk>) -> Self {
        Self { chunk, media: install.media.clone(), by_path: Cache::default(), zipped: Mutex::default() }
    }

    pub fn is_zipped(file: usize) -> bool {
        file & ZIPPED != 0
    }

    /// Every file of the model at an authoring path, in name order. The chunk comes before the second store.
    pub fn files(&self, path: &str) -> Vec<usize> {
        let path = below_media(path);
        let in_chunk = self.chunk.names.model_files(&path);
        if !in_chunk.is_empty() {
            return in_chunk;
        }
        let stem = without_extension(&path);
        self.by_path.get(stem.into(), || {
            let zip =
                self.media.as_deref().and_then(|media| install::find(media, &format!("{SECOND_STORE}/{stem}.i.zip")));
            zip.map(|zip| self.number_entries(stem, &zip)).unwrap_or_default()
        })
    }

    fn number_entries(&self, stem: &str, path: &Path) -> Vec<usize> {
        let zip = Zip::open(path).ok();
        let is_model = |name: &&str| file_name(name).strip_suffix(EXTENSION).is_some_and(|n| n.parse::<u16>().is_ok());
        // A zip that does not open still gets a file, so that reading it reports the damage.
        let entries = zip.as_ref().map_or(vec!["000.i.modelbin"], |zip| zip.names().filter(is_model).collect());
        let number = |entry: &str| {
            let content = zip.as_ref().and_then(|zip| Some(Key::of_bytes(&zip.read(entry).ok()?)));
            let number = Key::of((stem, entry, content)).0 as usize | ZIPPED;
            let name = format!("{}_cluster{}", file_name(stem), file_name(entry));
            let file = Arc::new(Zipped { zip: path.into(), entry: entry.into(), name });
            self.zipped.lock().unwrap_or_else(PoisonError::into_inner).insert(number, file);
            number
        };
        entries.into_iter().map(number).collect()
    }

    fn zipped(&self, file: usize) -> Option<Arc<Zipped>> {
        Self::is_zipped(file).then(|| self.zipped.lock().unwrap_or_else(PoisonError::into_inner)[&file].clone())
    }

    /// Zips are opened for each read, since there can be more of them than a process may have open.
    pub fn read(&self, file: usize) -> Result<Vec<u8>> {
        self.zipped(file).map_or_else(|| self.chunk.read(file), |own| Zip::open(&own.zip)?.read(&own.entry))
    }

    /// The archive of a file of the second store.
    pub fn zip(&self, file: usize) -> Option<Result<Zip>> {
        self.zipped(file).map(|own| Zip::open(&own.zip))
    }

    /// An error that names a file and its archive.
    pub fn fault(&self, file: usize, cause: String) -> Error {
        match self.zipped(file) {
            Some(own) => Error::named(format_args!("{} in {}", own.entry, own.zip.display()), cause),
            None => self.chunk.fault(file, cause),
        }
    }

    pub fn file_name(&self, file: usize) -> String {
        self.zipped(file).map_or_else(|| file_name(self.chunk.path(file)).into(), |own| own.name.clone())
    }
}
