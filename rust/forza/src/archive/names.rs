//! From the ways in which files refer to each other to the entries of a chunk.

use serde::{Deserialize, Serialize};
use trackside_scene::Key;

use crate::format::contents::{Contents, Resource, model_key, tierless, without_extension};
use crate::format::material::path_hash;

/// Keys and entries, sorted by key. Unlike a hash map it is ready as soon as it is read.
#[derive(Debug, Serialize, Deserialize)]
struct Lookup(Vec<(u64, u32)>);

impl Lookup {
    fn get(&self, key: u64) -> impl DoubleEndedIterator<Item = usize> {
        let [start, end] = [u64::lt, u64::le].map(|before| self.0.partition_point(|(own, _)| before(own, &key)));
        self.0[start..end].iter().map(|&(_, entry)| entry as usize)
    }
}

/// A chunk's paths, and what they stand for.
#[derive(Debug, Serialize, Deserialize)]
pub struct Names {
    pub contents: Contents,
    models_by_number: Lookup,
    models_by_path: Lookup,
    textures: Lookup,
}

impl Names {
    pub fn new(contents: Contents, resources: &[Resource]) -> Self {
        let lookup = |kind: u8, key: &dyn Fn(&str, u32) -> u64| {
            let own = resources.iter().zip(0..).filter(|(resource, _)| resource.kind == kind);
            let mut pairs: Vec<(u64, u32)> =
                own.map(|(resource, entry)| (key(contents.path(entry as usize), resource.id), entry)).collect();
            pairs.sort_unstable();
            Lookup(pairs)
        };
        let game_hash = |path: &str, _| path_hash(&format!("game:\\media\\{}.swatchbin", tierless(path))).into();
        Self {
            models_by_number: lookup(Resource::MODEL, &|_, number| number.into()),
            models_by_path: lookup(Resource::MODEL, &|path, _| Key::of_bytes(model_key(path).as_bytes()).0),
            textures: lookup(Resource::TEXTURE, &game_hash),
            contents,
        }
    }

    /// The entry of a `.pvs` model number, if it was shipped.
    pub fn model(&self, number: u32) -> Option<usize> {
        self.models_by_number.get(number.into()).next_back()
    }

    /// Every file of the model at a normalised authoring path, in name order.
    pub fn model_files(&self, path: &str) -> Vec<usize> {
        let key = Key::of_bytes(without_extension(path).as_bytes());
        let mut files: Vec<usize> = self.models_by_path.get(key.0).collect();
        files.sort_by_key(|&entry| self.contents.path(entry));
        files
    }

    /// The tiers of the texture of a path hash.
    pub fn texture(&self, hash: u32) -> impl Iterator<Item = usize> {
        self.textures.get(hash.into())
    }
}
