//! Finding textures by path hash across the chunks and the library zips, in the best tier that fits the size limit.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use trackside_scene::material::Wrap;
use trackside_scene::{Encoding, Key, Report, Result, Texture, TextureId, TextureInfo};

use crate::archive::{Chunk, Zip};
use crate::format::contents::{file_name, tierless, without_extension};
use crate::format::manifest::Manifest;
use crate::format::material::path_hash;
use crate::format::texture::{Header, Mip, read_mip};
use crate::install::{self, Install};
use crate::shared::{Cache, Log};

const UNREADABLE: &str = "Textures and texture archives that cannot be read";

#[derive(Debug, Clone)]
enum Location {
    Chunk(Arc<Chunk>, usize),
    Zip(Arc<Zip>, String),
}

impl Location {
    fn path(&self) -> &str {
        match self {
            Self::Chunk(chunk, entry) => chunk.path(*entry),
            Self::Zip(_, name) => name,
        }
    }

    fn header(&self) -> Result<Header> {
        match self {
            Self::Chunk(chunk, entry) => chunk.peek(*entry, Header::parse),
            Self::Zip(zip, name) => Header::parse(&zip.read(name)?).map_err(|cause| zip.fault(name, cause)),
        }
    }
}

/// A file, one of its levels, and its header.
type StoredLevel = (Location, usize, Header);

/// Where the pixels of a texture come from.
#[derive(Clone)]
pub struct TextureChoice(Source);

#[derive(Clone)]
enum Source {
    /// One level of one file.
    Stored(Location, usize),
    Made(Arc<dyn Fn() -> Texture + Send + Sync>),
}

impl TextureChoice {
    /// Its archive, unless that is a chunk.
    pub fn zip(&self) -> Option<&Zip> {
        if let Source::Stored(Location::Zip(zip, _), _) = &self.0 { Some(zip) } else { None }
    }
}

/// What a recipe needs to know of a texture.
#[derive(Debug, Clone, Copy)]
pub struct Found {
    /// For [`Textures::describe`]; not yet a place in the plan.
    pub handle: TextureId,
    pub encoding: Encoding,
    pub wrap: Wrap,
}

/// Where a texture was found, and by which form of its game path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    Chunks,
    /// In a zip of `TexturesPG` whose own name is a folder of the path.
    NamedLibrary,
    /// In a zip of `TexturesPG` whose name is not.
    Library,
    TexturesZip,
    Swatchbins,
    /// In any zip, by its file name alone.
    FileName,
}

/// The textures outside the chunks, which are indexed only when something is not in the chunks.
#[derive(Default)]
struct Libraries {
    by_hash: FxHashMap<u32, (Home, Vec<Location>)>,
    by_file_name: FxHashMap<String, Vec<Location>>,
}

pub struct Textures {
    /// 0 means that no textures are wanted.
    pub limit: u32,
    install: Install,
    pub chunks: Vec<Arc<Chunk>>,
    libraries: OnceLock<Libraries>,
    manifest_names: OnceLock<FxHashMap<u32, String>>,
    choices: Cache<(u32, u32), Option<StoredLevel>>,
    in_use: Mutex<BTreeMap<TextureId, (TextureInfo, TextureChoice)>>,
}

impl Textures {
    /// Opens the chunks after the first, which hold the larger tiers.
    pub fn open(install: &Install, first_chunk: Option<Arc<Chunk>>, limit: u32, log: &Log) -> Self {
        let mut report = Report::default();
        let mut chunks = Vec::from_iter(first_chunk.filter(|_| limit > 0));
        if let Some(track) = install.track.as_deref().filter(|_| limit > 0) {
            for number in Chunk::numbers(track).skip(chunks.len()) {
                chunks
                    .extend(Chunk::open(track, number, &mut report).map(Arc::new).map_err(|e| log.warn(UNREADABLE, e)));
            }
        }
        log.merge(report);
        Self {
            limit,
            install: install.clone(),
            chunks,
            libraries: OnceLock::new(),
            manifest_names: OnceLock::new(),
            choices: Cache::default(),
            in_use: Mutex::default(),
        }
    }

    /// Chooses a texture for a recipe. `whole` ignores the size limit, as palettes must.
    pub fn find(&self, hash: u32, whole: bool, neutral: [f32; 4], log: &Log) -> Option<Found> {
        let limit = if whole { u32::MAX } else { self.limit };
        let (location, level, header) = self.choices.get((hash, limit), || self.choose(hash, limit, log))?;
        let handle = TextureId(hash as usize * 2 + usize::from(whole));
        let Mip { width, height, .. } = header.mips[level];
        let (pixels, bytes) = (u64::from(width * height), header.encoding.byte_size(width, height));
        let info = TextureInfo { name: readable_name(location.path()), neutral, pixels, bytes };
        let mut in_use = self.in_use.lock().unwrap_or_else(PoisonError::into_inner);
        let (known, _) = in_use.entry(handle).or_insert((info, TextureChoice(Source::Stored(location, level))));
        // Whichever thread comes first, a texture that serves two slots gets the same stand-in.
        known.neutral = if neutral < known.neutral { neutral } else { known.neutral };
        Some(Found { handle, encoding: header.encoding, wrap: header.wrap })
    }

    /// Gives a handle to an image that is in no texture file, and is made when it is streamed. Its name is its identity.
    pub fn add(&self, info: TextureInfo, make: impl Fn() -> Texture + Send + Sync + 'static) -> TextureId {
        const MADE: usize = 1 << (usize::BITS - 1);
        let handle = TextureId(Key::of(&info.name).0 as usize | MADE);
        let choice = TextureChoice(Source::Made(Arc::new(make)));
        self.in_use.lock().unwrap_or_else(PoisonError::into_inner).insert(handle, (info, choice));
        handle
    }

    /// Which archives list a texture, if any do.
    pub fn home(&self, hash: u32, log: &Log) -> Option<Home> {
        self.locate(hash, log).map(|(home, _)| home)
    }

    /// What [`find`](Self::find) chose.
    pub fn describe(&self, handle: TextureId) -> (TextureInfo, TextureChoice) {
        self.in_use.lock().unwrap_or_else(PoisonError::into_inner)[&handle].clone()
    }

    /// The file name of a texture, or its hash if nothing knows it.
    pub fn file_name(&self, hash: u32, log: &Log) -> String {
        let tiers = self.tiers(hash, log);
        let stored = tiers.first().map(|location| file_name(tierless(location.path())));
        let name = stored.or_else(|| self.manifest_names().get(&hash).map(String::as_str));
        name.map_or_else(|| format!("path hash {hash:#010X}"), Into::into)
    }

    pub fn read(&self, choice: &TextureChoice) -> Result<Texture> {
        match &choice.0 {
            Source::Stored(Location::Chunk(chunk, entry), level) => {
                read_mip(&chunk.read(*entry)?, *level).map_err(|cause| chunk.fault(*entry, cause))
            }
            Source::Stored(Location::Zip(zip, name), level) => {
                read_mip(&zip.read(name)?, *level).map_err(|cause| zip.fault(name, cause))
            }
            Source::Made(make) => Ok(make()),
        }
    }

    /// A tier number is not a size, so every header is read. If nothing fits, the smallest level is taken.
    fn choose(&self, hash: u32, limit: u32, log: &Log) -> Option<(Location, usize, Header)> {
        let tiers = self.tiers(hash, log);
        let tiers: Vec<_> = tiers
            .iter()
            .filter_map(|tier| Some((tier, tier.header().map_err(|e| log.warn(UNREADABLE, e)).ok()?)))
            .collect();
        let levels =
            tiers.iter().flat_map(|(tier, header)| (0..header.mips.len()).map(move |level| (*tier, header, level)));
        let (location, header, level) = levels.min_by_key(|(_, header, level)| {
            let side = header.mips[*level].width.max(header.mips[*level].height);
            (side > limit, side.abs_diff(limit), *level)
        })?;
        Some((location.clone(), level, header.clone()))
    }

    fn tiers(&self, hash: u32, log: &Log) -> Vec<Location> {
        self.locate(hash, log).map(|(_, tiers)| tiers).unwrap_or_default()
    }

    fn locate(&self, hash: u32, log: &Log) -> Option<(Home, Vec<Location>)> {
        let entries = self.chunks.iter().flat_map(|chunk| chunk.names.texture(hash).map(move |entry| (chunk, entry)));
        let in_chunks: Vec<_> = entries.map(|(chunk, entry)| Location::Chunk(chunk.clone(), entry)).collect();
        if !in_chunks.is_empty() {
            return Some((Home::Chunks, in_chunks));
        }
        let libraries = || self.libraries.get_or_init(|| self.open_libraries(log));
        // File names hold a unique id, so they serve where the folder of the game path is not known.
        let by_name =
            || Some((Home::FileName, libraries().by_file_name.get(self.manifest_names().get(&hash)?)?.clone()));
        libraries().by_hash.get(&hash).cloned().or_else(by_name)
    }

    fn open_libraries(&self, log: &Log) -> Libraries {
        let mut libraries = Libraries::default();
        for (path, folders) in library_zips(&self.install) {
            let Ok(zip) = Zip::open(&path).map(Arc::new).map_err(|error| log.warn(UNREADABLE, error)) else { continue };
            for name in zip.names() {
                let location = Location::Zip(zip.clone(), name.into());
                for (home, folder) in &folders {
                    let hash = path_hash(&format!("game:\\media\\{folder}{}.swatchbin", tierless(name)));
                    libraries.by_hash.entry(hash).or_insert((*home, Vec::new())).1.push(location.clone());
                }
                libraries.by_file_name.entry(file_name(tierless(name)).into()).or_default().push(location);
            }
        }
        libraries
    }

    /// From the loose manifest, which is optional.
    fn manifest_names(&self) -> &FxHashMap<u32, String> {
        self.manifest_names.get_or_init(|| {
            let read = || -> Option<Manifest> {
                let path = install::find(self.install.track.as_deref()?, "AssetManifest.xml")?;
                Manifest::parse(BufReader::new(File::open(path).ok()?)).ok()
            };
            let textures = read().unwrap_or_default().textures.into_iter();
            textures.map(|(hash, source)| (hash, file_name(without_extension(&source)).into())).collect()
        })
    }
}

/// The zips of textures outside the track, each with what may come before its entries' names in a game path.
pub fn library_zips(install: &Install) -> Vec<(PathBuf, Vec<(Home, String)>)> {
    let find = |relative| install::find(install.media.as_deref()?, relative);
    let shared = find("_library/TexturesPG").map(|folder| install::children(&folder)).unwrap_or_default();
    let shared = shared.into_iter().filter(|path| install::has_extension(path, "zip")).map(|path| {
        // It is not known whether the zip's own name is a folder of the game path.
        let own = format!("_library\\texturespg\\{}\\", path.file_stem().unwrap_or_default().display());
        (path, vec![(Home::NamedLibrary, own), (Home::Library, "_library\\texturespg\\".into())])
    });
    let more =
        find("_library/Textures.zip").map(|path| (path, vec![(Home::TexturesZip, "_library\\textures\\".into())]));
    let stripped = find("Stripped/gs/swatchbins.zip").map(|path| (path, vec![(Home::Swatchbins, String::new())]));
    shared.chain(more).chain(stripped).collect()
}

/// A file name without the GUID or seven-character id at its end.
fn readable_name(path: &str) -> String {
    let name = file_name(tierless(path));
    name.rsplit_once('_').filter(|(_, id)| matches!(id.len(), 7 | 36)).map_or(name, |(name, _)| name).into()
}
