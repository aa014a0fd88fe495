use std::path::Path;

use trackside_scene::{Error, Key, Report, Result};

use super::pgzp::Pgzp;
use crate::format::Parsed;
use crate::format::contents::{Contents, Resource, chunk_map};
use crate::install;

/// A GeoChunk with the names and types of its entries.
#[derive(Debug)]
pub struct Chunk {
    archive: Pgzp,
    contents: Contents,
    resources: Vec<Resource>,
}

impl Chunk {
    /// Opens chunk `number` of a track.
    pub fn open(track: &Path, number: usize, report: &mut Report) -> Result<Self> {
        let archive = Pgzp::open(&install::require(track, &format!("GeoChunk{number}.minizip"))?)?;
        if !archive.has_usual_constants {
            report.warn(crate::UNUSUAL_VALUES, archive.path.display());
        }
        let count = archive.entries.len();
        let path = install::require(track, &format!("ChunkMap{number}.dat"))?;
        let resources = chunk_map(&install::read(&path)?, count).map_err(|cause| Error::at(&path, cause))?;
        let path = install::require(track, &format!("ChunkContentsMiniZip{number}.txt"))?;
        let contents = Contents::parse(install::read(&path)?, count).map_err(|cause| Error::at(&path, cause))?;
        Ok(Self { archive, contents, resources })
    }

    /// A key that changes when the game is patched.
    pub fn fingerprint(&self) -> Key {
        self.archive.fingerprint
    }

    /// The number and resource id of each entry of a kind.
    pub fn entries_of(&self, kind: u8) -> impl Iterator<Item = (usize, u32)> {
        let all = self.resources.iter().enumerate();
        all.filter(move |(_, resource)| resource.kind == kind).map(|(entry, resource)| (entry, resource.id))
    }

    /// An entry's normalised path below `media`.
    pub fn path(&self, entry: usize) -> &str {
        self.contents.path(entry)
    }

    /// Unpacks an entry.
    pub fn read(&self, entry: usize) -> Result<Vec<u8>> {
        self.archive.read(entry, None).map_err(|cause| self.fault(entry, cause))
    }

    /// Parses something that lies at the start of an entry, and unpacks the whole entry only if it has to.
    pub fn peek<T>(&self, entry: usize, parse: impl Fn(&[u8]) -> Parsed<T>) -> Result<T> {
        let parse_first = |limit| self.archive.read(entry, limit).and_then(|bytes| parse(&bytes));
        parse_first(Some(512)).or_else(|_| parse_first(None)).map_err(|cause| self.fault(entry, cause))
    }

    /// An error that names an entry and its archive.
    pub fn fault(&self, entry: usize, cause: String) -> Error {
        let archive = self.archive.path.file_name().unwrap_or_default().display();
        Error::named(format_args!("{} in {archive}", self.path(entry)), cause)
    }
}
