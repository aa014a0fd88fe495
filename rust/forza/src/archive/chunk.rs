use std::path::Path;

use trackside_scene::{Cache, Error, Key, Report, Result};

use super::names::Names;
use super::pgzp::Pgzp;
use crate::format::Parsed;
use crate::format::contents::{Contents, Resource, chunk_map};
use crate::install;

/// A GeoChunk with the names and types of its entries.
#[derive(Debug)]
pub struct Chunk {
    pub archive: Pgzp,
    pub names: Names,
    /// For tables that are made from it.
    pub cache: Cache,
    resources: Vec<Resource>,
}

impl Chunk {
    /// Opens chunk `number` of a track.
    pub fn open(track: &Path, number: usize, report: &mut Report) -> Result<Self> {
        let is_in_game = |folder: &Path| install::is_in_game(folder, track);
        Self::open_with(track, number, report, |archive, entries, key| Cache::of(archive, entries, key, is_in_game))
    }

    /// As [`open`](Self::open), from the game's files alone.
    pub fn open_afresh(track: &Path, number: usize, report: &mut Report) -> Result<Self> {
        Self::open_with(track, number, report, |_, _, _| Cache::default())
    }

    fn open_with(
        track: &Path,
        number: usize,
        report: &mut Report,
        cache: impl Fn(&Path, usize, Key) -> Cache,
    ) -> Result<Self> {
        let archive = Pgzp::open(&install::require(track, &format!("GeoChunk{number}.minizip"))?)?;
        if !archive.has_usual_constants {
            report.warn(crate::UNUSUAL_VALUES, archive.path.display());
        }
        let count = archive.entries.len();
        let path = install::require(track, &format!("ChunkMap{number}.dat"))?;
        let resources = chunk_map(&install::read(&path)?, count).map_err(|cause| Error::at(&path, cause))?;
        let list = install::require(track, &format!("ChunkContentsMiniZip{number}.txt"))?;
        let cache = cache(&archive.path, count, archive.fingerprint).depending_on(&path).depending_on(&list);
        let names = cache.table("names", || {
            let contents = Contents::parse(install::read(&list)?, count).map_err(|cause| Error::at(&list, cause))?;
            Ok(Names::new(contents, &resources))
        })?;
        Ok(Self { archive, names, cache, resources })
    }

    /// The numbers of a track's chunks. Those after the first only add larger textures, and may be absent.
    pub fn numbers(track: &Path) -> impl Iterator<Item = usize> {
        (0..10).filter(|number| install::find(track, &format!("GeoChunk{number}.minizip")).is_some())
    }

    /// What an entry is.
    pub fn kind(&self, entry: usize) -> u8 {
        self.resources[entry].kind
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
        self.names.contents.path(entry)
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
