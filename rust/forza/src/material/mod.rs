//! From a model's material instance to a [`Material`]: the chain of parents, the merged parameters, then the recipe.

mod chain;
mod files;
mod frames;
mod parameters;
mod recipes;

use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{DVec3, IVec2, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};
use trackside_scene::{Key, Material, Progress, Region, Result, Season};

pub use chain::Chains;
pub use files::{SHARED_PARENTS, SPARE_BIN};
pub use parameters::{Parameters, Role, Shader};
pub use recipes::Mapping;

use crate::cells::TERRAIN_CELL;
use crate::format::ocean::Sea;
use crate::format::pvs::Frame;
use crate::ground::Ground;
use crate::install::Install;
use crate::model::{Drawn, Instance, MeshTraits};
use crate::shared::{Cache, Log};
use crate::textures::Textures;
use frames::FrameTable;

/// Builds each distinct material once, from any thread.
pub struct Materials<'a> {
    chains: Chains<'a>,
    textures: &'a Textures,
    origin: DVec3,
    pub log: &'a Log,
    /// For each terrain cell and season, the ground's parameters, from which rural roads borrow.
    grounds: FxHashMap<(IVec2, Season), Arc<Parameters>>,
    close_up: Ground,
    frames: Option<FrameTable>,
    /// By season.
    pub seas: [Sea; 4],
    built: Cache<Key, Arc<Material>>,
}

impl<'a> Materials<'a> {
    pub fn new(install: &'a Install, textures: &'a Textures, origin: DVec3, log: &'a Log) -> Self {
        let chains = Chains::open(install, log);
        let (grounds, close_up) = (FxHashMap::default(), Ground::default());
        Self {
            chains,
            textures,
            origin,
            log,
            grounds,
            close_up,
            frames: None,
            seas: Default::default(),
            built: Cache::default(),
        }
    }

    /// Lets materials show grime, which the frames of the track's buildings lay out.
    pub fn use_frames(&mut self, frames: &[Frame]) {
        self.frames = FrameTable::new(frames, self.textures);
    }

    /// The first material of a model whose family starts so.
    fn of_family(&self, model: &Drawn, variant: u8, season: Season, family: &str) -> Option<Arc<Parameters>> {
        let instances = model
            .files
            .iter()
            .flat_map(|file| file.meshes.iter().filter_map(|mesh| file.instances.get(&mesh.material(variant, season))));
        instances.map(|own| self.chains.merge(own, season)).find(|merged| merged.family.starts_with(family))
    }

    /// Reads the close-up ground under the models that will be asked for, and gives a material for each of its layers.
    pub fn read_close_up<'m>(
        &mut self,
        uses: impl Iterator<Item = (&'m Drawn, u8, Season)>,
        progress: &Progress,
    ) -> Result<Vec<Arc<Material>>> {
        let terrain = uses.filter_map(|(model, variant, season)| {
            let cell = model.terrain_cell?;
            recipes::CLOSE_UP_FAMILIES.iter().find_map(|family| self.of_family(model, variant, season, family))?;
            let under = Region::between(model.bounds.min.xy(), model.bounds.max.xy());
            Some((cell, season, if model.in_place { under } else { Region::cell(cell, TERRAIN_CELL) }))
        });
        self.close_up = Ground::read(&Vec::from_iter(terrain), self.textures, progress, self.log)?;
        let (layers, origin) = (self.close_up.layers.values(), self.origin.xy().as_vec2().into());
        Ok(layers.map(|(layer, image)| Arc::new(recipes::layer_material(layer, *image, origin))).collect())
    }

    /// Finds each cell's ground for its rural roads. `uses` are the models that will be asked for, each with a
    /// variant and a season. Where none of them is ground, `whole_cell` reads the cell's other terrain.
    pub fn find_grounds<'m, Cell: Iterator<Item = Drawn>>(
        &mut self,
        uses: impl Iterator<Item = (&'m Drawn, u8, Season)>,
        whole_cell: impl Fn(IVec2, Season) -> Cell,
    ) {
        let find = |model: &Drawn, variant, season, family| self.of_family(model, variant, season, family);
        let (mut grounds, mut with_roads) = (FxHashMap::default(), FxHashSet::default());
        for (model, variant, season) in uses {
            let Some(cell) = model.terrain_cell else { continue };
            with_roads.extend(find(model, variant, season, "uber_megaroad").map(|_| (cell, season)));
            if let Some(ground) = find(model, variant, season, "terr_mega") {
                grounds.entry((cell, season)).or_insert(ground);
            }
        }
        for (cell, season) in with_roads {
            if let Entry::Vacant(vacant) = grounds.entry((cell, season))
                && let Some(ground) = whole_cell(cell, season).find_map(|model| find(&model, 0, season, "terr_mega"))
            {
                vacant.insert(ground);
            }
        }
        self.grounds = grounds;
    }

    /// The instance's values over its season's parent's, over its shader's defaults.
    pub fn parameters(&self, instance: &Instance, season: Season) -> Arc<Parameters> {
        self.chains.merge(instance, season)
    }

    pub fn material(
        &self,
        name: &str,
        parameters: &Parameters,
        surface: MeshTraits,
        model: &Drawn,
        season: Season,
    ) -> Arc<Material> {
        let site = recipes::Site {
            origin: self.origin,
            pivot: model.in_place.then_some(model.pivot.xy()),
            cell: model.terrain_cell,
            ground: model.terrain_cell.and_then(|cell| self.grounds.get(&(cell, season))).map(|ground| &**ground),
            close_up: model.terrain_cell.and_then(|cell| self.close_up.cells.get(&(cell, season))),
            frames: self.frames,
            sea: self.seas[season as usize],
        };
        let place = (site.pivot.map(|pivot| pivot.as_ivec2()), site.cell, site.ground.map(|ground| ground.key));
        let seasonal = (site.close_up.is_some() || parameters.family.starts_with("ocean")).then_some(season);
        self.built.get(Key::transient((parameters.key, surface, place, seasonal)), || {
            Arc::new(recipes::build(
                if name.is_empty() { "Default" } else { name },
                parameters,
                surface,
                site,
                self.textures,
                self.log,
            ))
        })
    }
}
