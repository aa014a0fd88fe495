//! Collects a track's assets and placements.

use std::collections::{BTreeMap, BTreeSet};

use super::archive::Entry;
use super::model::Bounds;
use super::placement::FileKey;
use super::{
    Category, Encoding, Instance, Landmark, Lod, Material, Model, Network, Parent, Placement, Race, Role, Value,
};
use crate::paint::Image;

/// A model and its files.
#[derive(Clone)]
pub struct Asset {
    /// The authoring path, by which libraries refer to it.
    pub(super) source: String,
    /// The model numbers of its levels, finest first.
    pub(super) levels: Vec<usize>,
    pub(super) bounds: Bounds,
}

/// Something that can be rule-placed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Template(pub(super) usize);

pub(super) struct TemplateEntry {
    pub category: Category,
    pub stem: String,
    pub seasons: [Asset; 4],
    pub impostor: Option<Asset>,
}

pub(super) struct TextureEntry<'a> {
    /// The path below `media`, without an ending.
    pub stem: String,
    pub guid: [u8; 16],
    pub encoding: Encoding,
    pub paint: Box<dyn Fn() -> Image + Sync + 'a>,
}

impl TextureEntry<'_> {
    pub fn hash(&self) -> u32 {
        super::path_hash(&format!(r"game:\media\{}.swatchbin", self.stem))
    }
}

pub(super) struct ModelEntry {
    /// The path below `media`, without an ending.
    pub stem: String,
    pub cluster: usize,
    pub model: Model,
}

#[derive(Default)]
pub struct Track<'a> {
    pub(super) name: &'static str,
    pub(super) textures: Vec<TextureEntry<'a>>,
    texture_hashes: BTreeSet<u32>,
    pub(super) parents: Vec<Parent>,
    /// Files outside the track's folder, by their paths in the install.
    pub(super) loose: Vec<crate::File>,
    /// The files of the close-up ground, each with the number of its chunk.
    pub(super) ground: Vec<(usize, Entry)>,
    /// By model number.
    pub(super) models: Vec<ModelEntry>,
    clusters: BTreeMap<String, usize>,
    pub(super) templates: Vec<TemplateEntry>,
    pub(super) placements: BTreeMap<FileKey, BTreeMap<Template, Vec<Placement>>>,
    pub(super) instances: Vec<(Instance, Vec<usize>)>,
    pub races: Vec<Race>,
    pub network: Network,
    pub landmarks: Vec<Landmark>,
    /// The first chunk is filled up to this with empty collision files.
    pub least_entries: usize,
}

impl<'a> Track<'a> {
    pub fn new(name: &'static str) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn texture_count(&self) -> usize {
        self.textures.len()
    }

    pub fn model_count(&self) -> usize {
        self.models.len()
    }

    pub fn instance_count(&self) -> usize {
        self.instances.len()
    }

    /// A path in the track's folder, as archives spell it.
    pub(super) fn path(&self, below: &str) -> String {
        format!(r"tracks\{}\{below}", self.name.to_ascii_lowercase())
    }

    /// Adds a texture. All textures are painted together, in parallel, when the track is finished.
    pub fn texture(&mut self, name: &str, encoding: Encoding, paint: impl Fn() -> Image + Sync + 'a) -> Value {
        let mut texture = TextureEntry { stem: String::new(), guid: [0; 16], encoding, paint: Box::new(paint) };
        // Among tens of thousands of paths two may share a hash, and one then needs another GUID.
        let mut seed = name.to_owned();
        while texture.stem.is_empty() || !self.texture_hashes.insert(texture.hash()) {
            texture.guid = super::guid(&seed);
            texture.stem = self.path(&format!(r"textures\swatches\{name}_{}", super::guid_text(texture.guid)));
            seed.push('+');
        }
        let value = Value::Texture(texture.hash());
        self.textures.push(texture);
        value
    }

    /// Adds a parent material and returns an instance that overrides nothing.
    pub fn material(&mut self, parent: Parent) -> Material {
        let material = Material::of(&parent, format!(r"Game:\Media\{}.materialbin", self.parent_stem(&parent)));
        self.parents.push(parent);
        material
    }

    pub(super) fn parent_stem(&self, parent: &Parent) -> String {
        self.path(&format!(r"materials\{}", parent.name))
    }

    /// Adds a model's files at `path` below `scene`. They take the next free cluster numbers, in the order given.
    pub fn asset(&mut self, path: &str, files: impl IntoIterator<Item = Model>) -> Asset {
        let stem = self.path(&format!(r"scene\{path}"));
        let mut levels = Vec::new();
        for model in files {
            levels.push((if let Lod::Level(level) = model.lod { Some(level) } else { None }, self.models.len()));
            let next = self.clusters.entry(stem.clone()).or_default();
            self.models.push(ModelEntry { stem: stem.clone(), cluster: *next, model });
            *next += 1;
        }
        if levels.iter().any(|(level, _)| level.is_some()) {
            levels.retain(|(level, _)| level.is_some());
        }
        levels.sort_unstable();
        let levels: Vec<_> = levels.into_iter().map(|(_, number)| number).collect();
        Asset { source: format!("{stem}.max"), bounds: self.models[levels[0]].model.bounds(), levels }
    }

    /// Adds the files of a template's model, with the unplaced copy that the game keeps of each.
    pub fn library_asset(&mut self, category: Category, name: &str, files: impl IntoIterator<Item = Model>) -> Asset {
        let asset = self.asset(&format!(r"models\{}\{name}", category.name().to_ascii_lowercase()), files);
        self.place_by_hand(&asset, Instance { role: Role::Catalogue, ..Instance::default() });
        asset
    }

    /// Adds a template that is the same model all year.
    pub fn template(&mut self, category: Category, name: &str, files: impl IntoIterator<Item = Model>) -> Template {
        let asset = self.library_asset(category, name, files);
        self.seasonal_template(category, name, [&asset; 4], None)
    }

    pub fn seasonal_template(
        &mut self,
        category: Category,
        name: &str,
        seasons: [&Asset; 4],
        impostor: Option<&Asset>,
    ) -> Template {
        assert_eq!(category.has_impostors(), impostor.is_some(), "trees and bushes, and only they, have impostors");
        let (seasons, impostor) = (seasons.map(Asset::clone), impostor.cloned());
        self.templates.push(TemplateEntry { category, stem: name.to_owned(), seasons, impostor });
        Template(self.templates.len() - 1)
    }

    pub fn place(&mut self, template: Template, placement: Placement) {
        let file = FileKey::of(self.templates[template.0].category, &placement);
        self.placements.entry(file).or_default().entry(template).or_default().push(placement);
    }

    pub fn place_by_hand(&mut self, asset: &Asset, instance: Instance) {
        self.instances.push((instance, asset.levels.clone()));
    }
}
