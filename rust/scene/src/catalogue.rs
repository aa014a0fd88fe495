//! What a source's archives hold, as files.

use serde::Serialize;

use crate::{Report, Result};

/// One file of an archive.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Entry {
    /// The archive's file name.
    pub archive: String,
    /// Its path in the archive, with `/` between the parts. It is the game's text, and no safe path on disk.
    pub name: String,
    /// Its unpacked size in bytes.
    pub size: u64,
}

type Reader = Box<dyn Fn(usize) -> Result<Vec<u8>> + Send + Sync>;

/// Every file of a source's archives.
pub struct Catalogue {
    /// In the order in which they are stored.
    pub entries: Vec<Entry>,
    /// Unpacks the entry at a place in `entries`.
    pub read: Reader,
    /// What could not be listed.
    pub report: Report,
}
