//! The materials that meshes and trees name, each read once.

use rustc_hash::FxHashMap;
use trackside_scene::{Material, MaterialId, Plan, Report, WorldState};

use crate::archive::{Object, Place};
use crate::format::material::GenericMaterial;
use crate::format::object::Class;
use crate::install::Install;
use crate::shading::{self, FAMILY, MeshTraits};
use crate::textures::Textures;

/// A material as it was found.
pub struct Found {
    pub name: String,
    /// Its fields if their layout is known, or why it is lost.
    stored: trackside_scene::Result<(Place, Option<GenericMaterial>)>,
}

impl Found {
    fn read(install: &Install, user: &Object, id: u32) -> Self {
        let mut name = format!("Material {id:08X}");
        let stored = install.follow(user, id, Class::MATERIAL, "material").and_then(|mut object| {
            name.clone_from(&object.name);
            let stored = object.parse(GenericMaterial::parse)?;
            Ok((object.place, stored))
        });
        Self { name, stored }
    }

    fn fields(&self) -> Option<&GenericMaterial> {
        self.stored.as_ref().ok()?.1.as_ref()
    }

    pub fn may_be_decal(&self) -> bool {
        self.fields().is_some_and(GenericMaterial::may_be_decal)
    }

    pub fn is_self_lit(&self) -> bool {
        self.fields().is_some_and(|fields| fields.self_illumination > 0.0)
    }

    /// The one state of the world in which it shows, if it is hidden in the other.
    pub fn only_in(&self) -> Option<WorldState> {
        match self.fields()?.hide_mode {
            1 => Some(WorldState::Restored),
            2 => Some(WorldState::Grey),
            _ => None,
        }
    }
}

/// Copies of a material in other cells are identical, so ids are enough.
pub struct Materials<'a> {
    install: &'a Install,
    found: FxHashMap<u32, Found>,
    planned: FxHashMap<(u32, MeshTraits), MaterialId>,
    /// What each material became, on any surface.
    variants: FxHashMap<u32, Vec<MaterialId>>,
    pub textures: Textures,
}

impl<'a> Materials<'a> {
    pub fn new(install: &'a Install, texture_limit: u32) -> Self {
        let (found, planned, variants) = Default::default();
        Self { install, found, planned, variants, textures: Textures::new(texture_limit) }
    }

    /// Reads the materials that `user` names, unless that was done before.
    pub fn find(&mut self, user: &Object, ids: impl Iterator<Item = u32>) {
        for id in ids {
            self.found.entry(id).or_insert_with(|| Found::read(self.install, user, id));
        }
    }

    /// A material that [`find`](Self::find) was given.
    pub fn get(&self, id: u32) -> &Found {
        &self.found[&id]
    }

    /// Adds a material that was found to the plan, with its textures.
    pub fn plan(&mut self, id: u32, surface: MeshTraits, plan: &mut Plan) -> MaterialId {
        if let Some(&planned) = self.planned.get(&(id, surface)) {
            return planned;
        }
        let material = self.build(id, surface, &mut plan.report);
        let variants = self.variants.entry(id).or_default();
        let planned = variants.iter().copied().find(|&variant| plan[variant] == material).unwrap_or_else(|| {
            plan.materials.push(material);
            variants.push(MaterialId(plan.materials.len() - 1));
            MaterialId(plan.materials.len() - 1)
        });
        *self.planned.entry((id, surface)).or_insert(planned)
    }

    fn build(&mut self, id: u32, surface: MeshTraits, report: &mut Report) -> Material {
        let Found { name, stored } = &self.found[&id];
        match stored.as_ref().map_err(Clone::clone).and_then(|(place, stored)| Ok((place.open()?, stored))) {
            Ok((object, Some(stored))) => {
                for slot in shading::slots(stored) {
                    self.textures.find(self.install, &object, slot.spec, report);
                }
                return shading::build(name, stored, surface, &mut self.textures);
            }
            Ok((object, None)) => {
                let cause = format!("its layout of {} bytes is unknown", object.size());
                report.note("Materials of an unknown layout, drawn grey", object.fault(cause));
            }
            // An id of 0 is no reference at all, and so no loss.
            Err(_) if id == 0 => {}
            Err(error) => report.warn("Materials replaced by a plain one", error),
        }
        Material::flat(name, FAMILY, [0.5; 3])
    }
}
