//! Finding the file of a parent material or of a shader.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use trackside_scene::{Error, Result, Season};

use crate::archive::Zip;
use crate::format::Parsed;
use crate::format::manifest::Manifest;
use crate::install::{self, Install};
use crate::model::DAMAGED_MATERIAL;
use crate::shared::{Cache, Log};

pub const SPARE_BIN: &str = "Stripped/gs/bin.zip";
/// It holds `Default.materialbin`, whose game path does not lead there.
pub const SHARED_PARENTS: &str = "_library/MaterialsPG/objects.zip";
/// Real paths have fewer than ten, and the zips to try grow with the square of this.
const MOST_FOLDERS: usize = 16;

/// A `bin.zip`, whose entry names are opaque and must be looked up in its manifest.
struct Bin {
    zip: Zip,
    entries: FxHashMap<String, String>,
}

impl Bin {
    fn open(path: &Path) -> Result<Self> {
        const MANIFEST: &str = "assetmanifest.xml";
        let zip = Zip::open(path)?;
        let manifest = parse_entry(&zip, MANIFEST, |bytes| Manifest::parse(bytes))?;
        Ok(Self { zip, entries: manifest.entries.into_iter().collect() })
    }
}

pub struct Files<'a> {
    media: Option<&'a Path>,
    log: &'a Log,
    bins: Vec<Bin>,
    zips: Cache<PathBuf, Option<Arc<Zip>>>,
}

impl<'a> Files<'a> {
    pub fn open(install: &'a Install, log: &'a Log) -> Self {
        let own = install.track.iter().map(|track| install::require(track, "bin.zip"));
        let spare = install.media.iter().filter_map(|media| install::find(media, SPARE_BIN)).map(Ok);
        let open = |path: Result<PathBuf>| Bin::open(&path?);
        let bins =
            own.chain(spare).filter_map(|path| open(path).map_err(|error| log.warn(DAMAGED_MATERIAL, error)).ok());
        Self { media: install.media.as_deref(), log, bins: bins.collect(), zips: Cache::default() }
    }

    /// Reads the file that a `bin.zip` lists under one of these source paths, in the season's version if it has one.
    pub fn listed<T>(
        &self,
        sources: &[String],
        season: Season,
        parse: impl Fn(&[u8]) -> Parsed<T>,
    ) -> Option<Result<T>> {
        self.bins.iter().find_map(|Bin { zip, entries }| {
            let summer = sources.iter().find_map(|source| entries.get(source))?;
            let seasonal = summer.replacen("materials\\", &format!("materials\\{}\\", season.name()), 1);
            Some(parse_entry(zip, if zip.contains(&seasonal) { &seasonal } else { summer }, &parse))
        })
    }

    /// Reads a file that is loose at its path, or in a zip named after one of its folders, or among the shared parents.
    pub fn unlisted<T>(&self, path: &str, parse: impl Fn(&[u8]) -> Parsed<T>) -> Option<Result<T>> {
        let media = self.media?;
        if let Some(loose) = install::find(media, path) {
            return Some(install::read(&loose).and_then(|bytes| parse(&bytes).map_err(|why| Error::at(&loose, why))));
        }
        let zips = zips_named_after_folders(path).into_iter().chain([SHARED_PARENTS.into()]);
        zips.filter_map(|relative| self.zip(install::find(media, &relative)?))
            .find_map(|zip| Some(parse_entry(&zip, closest_entry(zip.names(), path)?, &parse)))
    }

    fn zip(&self, path: PathBuf) -> Option<Arc<Zip>> {
        let open = || Zip::open(&path).map(Arc::new).map_err(|error| self.log.warn(DAMAGED_MATERIAL, error)).ok();
        self.zips.get(path.clone(), open)
    }
}

fn parse_entry<T>(zip: &Zip, name: &str, parse: impl Fn(&[u8]) -> Parsed<T>) -> Result<T> {
    parse(&zip.read(name)?).map_err(|cause| zip.fault(name, cause))
}

/// The innermost folder comes first. Its zip may stand in its place or in any folder above.
fn zips_named_after_folders(path: &str) -> Vec<String> {
    let mut folders: Vec<&str> = path.split('\\').take(MOST_FOLDERS).collect();
    folders.pop();
    let places = (0..folders.len()).rev().flat_map(|named| (0..=named).rev().map(move |depth| (named, depth)));
    places.map(|(named, depth)| [&folders[..depth], &[folders[named]]].concat().join("\\") + ".zip").collect()
}

/// Of the entries with the path's file name, the one that shares the most folders with it, counted from the end.
fn closest_entry<'z>(names: impl Iterator<Item = &'z str>, path: &str) -> Option<&'z str> {
    let shared = |name: &str| name.rsplit('\\').zip(path.rsplit('\\')).take_while(|(a, b)| a == b).count();
    let candidates = names.filter(|name| shared(name) > 0);
    candidates.min_by_key(|name| (std::cmp::Reverse(shared(name)), name.len()))
}
