//! Whether what one file names is in another. Every file can be sound and an import still come out bare.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use trackside_scene::{Audit, Key, Season, Seasons};

use super::census::Census;
use crate::archive::Chunk;
use crate::format::material::{MaterialFile, Value};
use crate::install::Install;
use crate::material::{Materials, Textures};
use crate::model::Instance;
use crate::shared::Log;
use crate::world::templates::Libraries;

#[derive(Default)]
pub struct References {
    pub libraries: BTreeSet<(Season, String)>,
    parents: BTreeSet<String>,
    textures: BTreeSet<u32>,
}

impl References {
    pub fn add_material(&mut self, material: &MaterialFile) {
        self.parents.extend((!material.parent.is_empty()).then(|| material.parent.clone()));
        let hash = |value: &Value| if let Value::Texture(hash @ 1..) = *value { Some(hash) } else { None };
        self.textures.extend(material.parameters.iter().filter_map(|parameter| hash(&parameter.value)));
    }

    pub fn merge(&mut self, other: Self) {
        self.libraries.extend(other.libraries);
        self.parents.extend(other.parents);
        self.textures.extend(other.textures);
    }

    pub fn verify(
        mut self,
        install: &Install,
        track: &Path,
        chunk: Arc<Chunk>,
        audit: &mut Audit,
        census: &mut Census,
    ) {
        // Libraries that cannot be read fail a check of their own.
        if let Ok(libraries) = Libraries::read(track, Seasons::ALL) {
            for (season, category) in &self.libraries {
                let outcome = libraries.covers(*season, category).then_some(()).ok_or("a category has none".into());
                audit.check("Placements have a template library", season.name(), outcome);
            }
        }
        let log = Log::default();
        let textures = Textures::open(install, Some(chunk), u32::MAX, &log);
        let materials = Materials::new(install, &textures, &[], std::iter::empty(), DVec3::ZERO, &log);
        for (number, parent) in std::mem::take(&mut self.parents).into_iter().enumerate() {
            let key = Key::of(&parent);
            let material = Some(Arc::new(MaterialFile { parent, ..MaterialFile::default() }));
            let instance = Instance { key, material, ..Instance::default() };
            let chains = Season::ALL.map(|season| materials.parameters(&instance, season));
            chains.iter().flat_map(|chain| &chain.levels).for_each(|level| self.add_material(level));
            let is_whole = chains.iter().all(|chain| !chain.family.is_empty());
            let outcome = is_whole.then_some(()).ok_or("it is in no archive, or cannot be read".into());
            audit.check("Parent materials lead to a shader", format_args!("parent {number}"), outcome);
        }
        census.add("Textures that materials name", self.textures.len());
        let missing = self.textures.iter().filter(|&&hash| !textures.contains(hash, &log));
        census.add("Textures that are in no archive (a few are normal)", missing.count());
    }
}
