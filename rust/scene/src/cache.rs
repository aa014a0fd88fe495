//! Tables that are slow to make from a large track, kept in the user's cache folder.
//!
//! A file is a stamp, a checksum and the table. Anything wrong with it, or with the folder, only means that the table
//! is made again.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Key, Result};

/// Raise it when a table's layout or meaning changes.
const FORMAT: u32 = 2;
/// A track with fewer entries is indexed in a few milliseconds.
const FEWEST_ENTRIES: usize = 10_000;

/// The tables that are made from one archive. The default stores none.
#[derive(Debug, Clone, Default)]
pub struct Cache {
    /// The start of its files' paths. A patch leaves it alone, so that new tables replace the old.
    prefix: Option<PathBuf>,
    stamp: Key,
}

impl Cache {
    /// `fingerprint` is a key of the archive's directory. Nothing is stored in a folder that `is_in_game`.
    pub fn of(archive: &Path, entries: usize, fingerprint: Key, is_in_game: impl Fn(&Path) -> bool) -> Self {
        let chosen = env::var_os("TRACKSIDE_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("trackside")));
        let is_outside = |folder: &PathBuf| !is_in_game(folder);
        let archive = archive.canonicalize().unwrap_or_else(|_| archive.into());
        let name = Key::of_bytes(archive.as_os_str().as_encoded_bytes()).to_string();
        let prefix = folder.filter(|_| entries >= FEWEST_ENTRIES).filter(is_outside).map(|folder| folder.join(name));
        Self { prefix, stamp: Key::of((FORMAT, env!("CARGO_PKG_VERSION"), fingerprint)) }.depending_on(&archive)
    }

    /// The same, for tables that a change to another file outdates too.
    pub fn depending_on(&self, file: &Path) -> Self {
        let state = fs::metadata(file).ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        Self { prefix: self.prefix.clone(), stamp: Key::transient((self.stamp, state)) }
    }

    /// The stored table of this name, or else what `make` gives, which is then stored.
    pub fn table<T: Serialize + DeserializeOwned>(&self, name: &str, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(path) = self.prefix.as_ref().map(|prefix| prefix.with_extension(name)) else { return make() };
        self.read(&path).map_or_else(|| make().inspect(|table| _ = self.write(&path, table)), Ok)
    }

    fn header(&self, payload: &[u8]) -> [[u8; 8]; 2] {
        [self.stamp, Key::of_bytes(payload)].map(|key| key.0.to_le_bytes())
    }

    fn read<T: DeserializeOwned>(&self, path: &Path) -> Option<T> {
        let bytes = fs::read(path).ok()?;
        let (header, payload) = bytes.split_at_checked(16)?;
        (header == self.header(payload).as_flattened()).then(|| postcard::from_bytes(payload).ok())?
    }

    /// By renaming, so that another process sees the old file or the new one and never a part.
    fn write(&self, path: &Path, table: &impl Serialize) -> Option<()> {
        let (folder, payload) = (path.parent()?, postcard::to_stdvec(table).ok()?);
        fs::create_dir_all(folder).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(folder).ok()?;
        file.write_all(self.header(&payload).as_flattened()).and_then(|()| file.write_all(&payload)).ok()?;
        file.persist(path).ok().map(drop)
    }
}
