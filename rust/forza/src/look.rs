//! What a model looks like in one variant and season: which of its meshes show, how each bends, and with what material.

use std::sync::Arc;

use trackside_scene::{Material, Season};

use crate::assets::MeshPart;
use crate::material::{Materials, Role};
use crate::model::{Drawn, Instance, MeshTraits};

const COLLAPSED: &str = "Meshes that their material hides (MeshHidingOnOff), left out";

/// The meshes that become one object. Decals are kept apart so that they can cast no shadow.
#[derive(Debug, Default)]
pub struct Layer {
    pub is_decal: bool,
    pub parts: Vec<MeshPart>,
    /// One for each slot.
    pub materials: Vec<Arc<Material>>,
    pub triangles: usize,
    pub vertices: usize,
    /// Bit `n` is set if any part has UV set `n`.
    pub uv_sets: u8,
}

pub struct Look {
    /// The solid layer and the decal layer, as far as the model has them.
    pub layers: Vec<Layer>,
    /// What it paints on the surfaces inside its unit box.
    pub projected: Option<Arc<Material>>,
}

impl Look {
    pub fn materials(&self) -> impl Iterator<Item = &Arc<Material>> {
        self.layers.iter().flat_map(|layer| &layer.materials).chain(&self.projected)
    }
}

pub fn of(model: &Drawn, variant: u8, season: Season, materials: &Materials) -> Look {
    let mut layers = [Layer::default(), Layer { is_decal: true, ..Layer::default() }];
    // Meshes share a slot only if they agree in every variant and season, so that all looks can share one mesh.
    let mut slots = [Vec::new(), Vec::new()];
    let (none, mut projected) = (Instance::default(), None);
    for file in &model.files {
        for mesh in &file.meshes {
            let instance = file.instances.get(&mesh.material(variant, season)).map_or(&none, |instance| instance);
            let parameters = materials.parameters(instance, season);
            let side = match parameters.role() {
                Role::Collapsed => {
                    materials
                        .log
                        .note(COLLAPSED, format_args!("{}: mesh {}, {}", model.name, mesh.index, instance.name));
                    continue;
                }
                Role::Projector => {
                    let surface = MeshTraits { uv_sets: 1, blended: true, ..MeshTraits::default() };
                    projected = Some(materials.material(&instance.name, &parameters, surface, model, season));
                    continue;
                }
                Role::Solid => 0,
                Role::Decal => 1,
            };
            let (layer, slots) = (&mut layers[side], &mut slots[side]);
            let identity = (file.entry, &mesh.variants, mesh.surface);
            let slot = slots.iter().position(|own| *own == identity).unwrap_or_else(|| {
                slots.push(identity);
                layer.materials.push(materials.material(&instance.name, &parameters, mesh.surface, model, season));
                slots.len() - 1
            });
            let bend = model.x_range.map(|_| parameters.bend()).unwrap_or_default();
            layer.parts.push(MeshPart { entry: file.entry, index: mesh.index, slot: slot.min(32_766) as u16, bend });
            layer.triangles += mesh.triangles;
            layer.vertices += mesh.vertices;
            layer.uv_sets |= mesh.surface.uv_sets;
        }
    }
    Look { layers: layers.into_iter().filter(|layer| !layer.parts.is_empty()).collect(), projected }
}
