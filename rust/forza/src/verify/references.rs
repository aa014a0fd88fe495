//! Whether what one file names is in another. Every file can be sound and an import still come out bare.

use std::collections::BTreeSet;
use std::sync::Arc;

use trackside_scene::{Audit, Guess, Key, Season};

use super::census::Census;
use super::guesses::{Tally, textures};
use crate::archive::Chunk;
use crate::format::material::{MaterialFile, Value};
use crate::install::Install;
use crate::material::{Chains, Parameters};
use crate::model::Instance;
use crate::shared::Log;
use crate::textures::{Home, Textures};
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

    pub fn verify_libraries(&self, libraries: &Libraries, audit: &mut Audit) {
        for (season, category) in &self.libraries {
            let outcome = libraries.covers(*season, category).then_some(()).ok_or_else(|| {
                // Only a name that every build has can be passed on.
                let mut usual = world::categories(&Default::default()).into_iter();
                let name = usual.find(|own| *own == world::title_case(category));
                format!("there is none for {}", name.as_deref().unwrap_or("one category"))
            });
            audit.check("Placements have a template library", season.name(), outcome);
        }
    }

    /// Follows materials to their parents, shaders and textures.
    pub fn verify_materials(
        mut self,
        install: &Install,
        chunk: Arc<Chunk>,
        audit: &mut Audit,
        census: &mut Census,
    ) -> [Guess; 2] {
        let (log, mut tags) = (Log::default(), Tally::default());
        let (library, chains) = (Textures::open(install, Some(chunk), u32::MAX, &log), Chains::open(install, &log));
        for (number, parent) in std::mem::take(&mut self.parents).into_iter().enumerate() {
            // Those of opening the archives, which have checks of their own.
            log.take_warnings();
            let key = Key::of(&parent);
            let material = Some(Arc::new(MaterialFile { parent, ..MaterialFile::default() }));
            let instance = Instance { key, material, ..Instance::default() };
            let by_season = Season::ALL.map(|season| chains.follow(&instance, season));
            by_season.iter().flat_map(|chain| &chain.levels).for_each(|level| self.add_material(level));
            let cause = "it or its shader is in no archive, or cannot be read";
            let outcome = if log.take_warnings() { Err(cause.into()) } else { Ok(()) };
            audit.check("Parent materials and their shaders are there", format_args!("parent {number}"), outcome);

            let hashes = |chain: &Parameters| BTreeSet::from_iter(chain.textures().iter().map(|texture| texture.hash));
            for season in Season::ALL {
                let own = &hashes(&by_season[season as usize]) - &hashes(&by_season[Season::Summer as usize]);
                let names = own.into_iter().map(|hash| library.file_name(hash, &log));
                tags.merge(names.filter_map(|name| textures::is_tagged_for(season, &name)).collect());
            }
        }
        let homes: Tally<Option<Home>> = self.textures.iter().map(|&hash| library.home(hash, &log)).collect();
        census.add("Textures that materials name", self.textures.len());
        census.add("Textures that are in no archive (a few are normal)", homes.get(None) as usize);
        [textures::game_paths(&homes), textures::seasonal_parents(&tags)]
    }
}
