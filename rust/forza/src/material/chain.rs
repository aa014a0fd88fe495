//! Following a material instance to its parent and on to its shader.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use trackside_scene::{Error, Key, Result, Season};

use super::DAMAGED;
use super::parameters::{Parameters, Shader};
use crate::archive::Zip;
use crate::format::Parsed;
use crate::format::contents::{file_name, normalise, without_extension};
use crate::format::manifest::Manifest;
use crate::format::material::{MaterialFile, ShaderFile};
use crate::install::{self, Install};
use crate::model::Instance;
use crate::shared::{Cache, Log};

pub const SPARE_BIN: &str = "Stripped/gs/bin.zip";
pub const SHARED_PARENTS: &str = "_library/MaterialsPG/objects.zip";
/// Horizon 6 has one parent; older games may have more.
const MOST_PARENTS: usize = 8;

/// A parent material, with a key of its content.
type Parent = (Key, Arc<MaterialFile>);

/// A `bin.zip`, whose entry names are opaque and must be looked up in its manifest.
struct Bin {
    zip: Zip,
    entries: FxHashMap<String, String>,
}

impl Bin {
    fn open(path: &std::path::Path) -> Result<Self> {
        const MANIFEST: &str = "assetmanifest.xml";
        let zip = Zip::open(path)?;
        let manifest = Manifest::parse(&zip.read(MANIFEST)?[..]).map_err(|cause| zip.fault(MANIFEST, cause))?;
        Ok(Self { zip, entries: manifest.entries.into_iter().collect() })
    }
}

pub struct Chains<'a> {
    install: &'a Install,
    log: &'a Log,
    bins: Vec<Bin>,
    shared_parents: OnceLock<Option<Zip>>,
    parents: Cache<(String, Season), Option<Parent>>,
    shaders: Cache<String, Arc<Shader>>,
    merged: Cache<(Key, Season), Arc<Parameters>>,
}

impl<'a> Chains<'a> {
    pub fn open(install: &'a Install, log: &'a Log) -> Self {
        let own = install.track.iter().map(|track| install::require(track, "bin.zip"));
        let spare = install.media.iter().filter_map(|media| install::find(media, SPARE_BIN)).map(Ok);
        let bins = own
            .chain(spare)
            .filter_map(|path| path.and_then(|path| Bin::open(&path)).map_err(|e| log.warn(DAMAGED, e)).ok());
        Self {
            install,
            log,
            bins: bins.collect(),
            shared_parents: OnceLock::new(),
            parents: Cache::default(),
            shaders: Cache::default(),
            merged: Cache::default(),
        }
    }

    /// The season picks the parent even when the mesh fell back to its summer instance.
    pub fn merge(&self, instance: &Instance, season: Season) -> Arc<Parameters> {
        self.merged.get((instance.key, season), || {
            let (mut key, mut levels) = (instance.key, Vec::from_iter(instance.material.clone()));
            if let Some(fault) = levels.first().and_then(|level| level.fault.as_ref()) {
                self.log.warn(DAMAGED, Error::named(&instance.name, fault));
            }
            let (mut family, mut shader) = (String::new(), Arc::default());
            while let Some(path) =
                levels.last().filter(|_| levels.len() <= MOST_PARENTS).map(|level| normalise(&level.parent))
            {
                let path = path.strip_prefix("game:\\media\\").unwrap_or(&path);
                if path.ends_with(".shaderbin") {
                    (family, shader) = (without_extension(file_name(path)).into(), self.shader(path));
                    break;
                }
                let Some((parent_key, parent)) = self.parent(path, season) else { break };
                key = Key::of((key, parent_key));
                levels.push(parent);
            }
            Arc::new(Parameters { key, family, levels, shader })
        })
    }

    fn parent(&self, path: &str, season: Season) -> Option<Parent> {
        if path.is_empty() {
            return None;
        }
        self.parents.get((path.into(), season), || {
            let parse = |bytes: &[u8]| Ok((Key::of_bytes(bytes), Arc::new(MaterialFile::parse(bytes)?)));
            let found = self.find(path, &[format!("{}.material", without_extension(path))], season, parse);
            let found = found.unwrap_or_else(|| Err(Error::named(path, "it is in none of the game's archives")));
            let parent = found.map_err(|error| self.log.warn(DAMAGED, error)).ok()?;
            parent.1.fault.iter().for_each(|fault| self.log.warn(DAMAGED, Error::named(path, fault)));
            Some(parent)
        })
    }

    fn shader(&self, path: &str) -> Arc<Shader> {
        self.shaders.get(path.into(), || {
            // The game path repeats the family as a folder, and the manifest's source does not.
            let folder = path.rsplit_once('\\').map_or("", |(folder, _)| folder);
            let sources = [folder, without_extension(path)].map(|stem| format!("{stem}.shader"));
            let file = match self.find(path, &sources, Season::Summer, ShaderFile::parse) {
                Some(found) => found.map_err(|error| self.log.warn(DAMAGED, error)).unwrap_or_default(),
                None => {
                    self.log.note("Shaders that are not shipped, whose parameters are known by hash", path);
                    ShaderFile::default()
                }
            };
            file.fault.iter().for_each(|fault| self.log.warn(DAMAGED, Error::named(path, fault)));
            Arc::new(Shader::new(file))
        })
    }

    /// Looks in the `bin.zip`s, then among the shared parents, then for a loose file, as older games have.
    fn find<T>(
        &self,
        path: &str,
        sources: &[String],
        season: Season,
        parse: impl Fn(&[u8]) -> Parsed<T>,
    ) -> Option<Result<T>> {
        let from_zip = |zip: &Zip, name: &str| parse(&zip.read(name)?).map_err(|cause| zip.fault(name, cause));
        for bin in &self.bins {
            if let Some(summer) = sources.iter().find_map(|source| bin.entries.get(source)) {
                let seasonal = summer.replacen("materials\\", &format!("materials\\{}\\", season.name()), 1);
                return Some(from_zip(&bin.zip, if bin.zip.contains(&seasonal) { &seasonal } else { summer }));
            }
        }
        let media = self.install.media.as_deref()?;
        let shared = self.shared_parents.get_or_init(|| Zip::open(&install::find(media, SHARED_PARENTS)?).ok());
        if let Some((zip, name)) =
            shared.as_ref().and_then(|zip| Some((zip, zip.names().find(|name| file_name(name) == file_name(path))?)))
        {
            return Some(from_zip(zip, name));
        }
        let loose = install::find(media, path)?;
        Some(install::read(&loose).and_then(|bytes| parse(&bytes).map_err(|cause| Error::at(&loose, cause))))
    }
}
