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
use crate::world::{self, templates::Libraries};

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
                let outcome = libraries.covers(*season, category).then_some(()).ok_or_else(|| {
                    // Only a name that every build has can be passed on.
                    let usual = world::categories(&Default::default())
                        .into_iter()
                        .find(|own| *own == world::title_case(category));
                    format!("there is none for {}", usual.as_deref().unwrap_or("one category"))
                });
                audit.check("Placements have a template library", season.name(), outcome);
            }
        }
        let log = Log::default();
        let textures = Textures::open(install, Some(chunk), u32::MAX, &log);
        let materials = Materials::new(install, &textures, &[], std::iter::empty(), DVec3::ZERO, &log);
        // Those of opening the archives, which have checks of their own.
        log.take_warnings();
        for (number, parent) in std::mem::take(&mut self.parents).into_iter().enumerate() {
            let key = Key::of(&parent);
            let material = Some(Arc::new(MaterialFile { parent, ..MaterialFile::default() }));
            let instance = Instance { key, material, ..Instance::default() };
            let chains = Season::ALL.map(|season| materials.parameters(&instance, season));
            chains.iter().flat_map(|chain| &chain.levels).for_each(|level| self.add_material(level));
            let cause = "it or its shader is in no archive, or cannot be read";
            let outcome = if log.take_warnings() { Err(cause.into()) } else { Ok(()) };
            audit.check("Parent materials and their shaders are there", format_args!("parent {number}"), outcome);
        }
        census.add("Textures that materials name", self.textures.len());
        let missing = self.textures.iter().filter(|&&hash| textures.home(hash, &log).is_none());
        census.add("Textures that are in no archive (a few are normal)", missing.count());
    }
}
