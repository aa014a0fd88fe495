//! From a block's name to its model files, season by season.

use std::path::Path;

use rustc_hash::FxHashMap;
use trackside_scene::{Error, Result, Season, Seasons};

use super::ModelSource;
use crate::format::parse;
use crate::format::plib::{Library, PLACEMENT_LIBRARY_VERSION, Template};
use crate::install;
use crate::model::TrackModels;

/// Why a block has no model. Both happen in a healthy install.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Absent {
    NoTemplate,
    NoFiles,
}

/// Templates by season, category and name. One name can mean different models in two categories.
#[derive(Default)]
pub struct Libraries([FxHashMap<String, FxHashMap<String, Vec<Template>>>; 4]);

impl Libraries {
    /// Reads every library of the seasons wanted. File names are not dependable, so the category comes from inside.
    pub fn read(track: &Path, seasons: Seasons) -> Result<Self> {
        let mut libraries = Self::default();
        for season in seasons.iter() {
            let folder = install::require(track, &format!("Ribbon_00/instancetemplates/{}/objects", season.name()))?;
            for path in install::children(&folder).iter().filter(|path| install::has_extension(path, "plib")) {
                let bytes = install::read(path)?;
                if parse(&bytes) == Ok(PLACEMENT_LIBRARY_VERSION) {
                    continue;
                }
                let library: Library = parse(&bytes).map_err(|cause| Error::at(path, cause))?;
                let by_name = libraries.0[season as usize].entry(library.category).or_default();
                for template in library.templates.0 {
                    by_name.entry(template.name.clone()).or_default().push(template);
                }
            }
        }
        Ok(libraries)
    }

    /// Whether a season has a library for a category at all.
    pub fn covers(&self, season: Season, category: &str) -> bool {
        self.0[season as usize].contains_key(category)
    }

    /// The templates of one name.
    pub fn named(&self, season: Season, category: &str, name: &str) -> Option<&[Template]> {
        Some(self.0[season as usize].get(category)?.get(name)?)
    }

    /// The templates of each name, in each library.
    pub fn all(&self) -> impl Iterator<Item = &[Template]> {
        self.0.iter().flat_map(FxHashMap::values).flat_map(FxHashMap::values).map(Vec::as_slice)
    }

    /// The first template of a name that has files.
    pub fn source(
        &self,
        models: &TrackModels,
        season: Season,
        category: &str,
        name: &str,
        lod: u8,
    ) -> std::result::Result<ModelSource, Absent> {
        let source = |template: &Template| {
            let files = Some(models.files(template.path())).filter(|files| !files.is_empty())?;
            Some(ModelSource::Template { files, library_range: template.x_range.map(f32::to_bits), lod })
        };
        self.named(season, category, name).ok_or(Absent::NoTemplate)?.iter().find_map(source).ok_or(Absent::NoFiles)
    }
}
