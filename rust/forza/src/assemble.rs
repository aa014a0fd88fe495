//! From a selection to a plan: reads its models and materials, and shares whatever turns out to be equal.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use trackside_scene::runs::{chain, pack};
use trackside_scene::*;

use crate::assets::{MeshRecipe, TrackAssets};
use crate::axes;
use crate::install::Install;
use crate::light;
use crate::look::{self, Layer, Look};
use crate::material::Materials;
use crate::model::{self, Drawn, Store};
use crate::options::{GroundMaps, Options};
use crate::projection::{self, Painting, Projector};
use crate::shared::Log;
use crate::textures::{TextureChoice, Textures};
use crate::world::{BACKDROPS, Batch, Item, Selection};

/// The base look comes first, so that it gets the plain names and the mesh's own material slots.
const SUMMER_FIRST: [Season; 4] = [Season::Summer, Season::Spring, Season::Autumn, Season::Winter];

/// Completes `plan`, which names the track, the region and the seasons.
pub fn scene(
    mut plan: Plan,
    selection: Selection,
    store: Store,
    install: &Install,
    request: &Request,
    progress: &Progress,
) -> Result<Scene> {
    let Selection { sources, batches, terrain, frames, race, report, .. } = selection;
    plan.race = race;
    let (log, options) = (Log::default(), Options::of(request));
    log.merge(report);

    progress.begin("Reading models", sources.len())?;
    let load = || {
        sources
            .par_iter()
            .map(|source| progress.step().map(|()| model::load(&store, source, request.lod, options.x_range, &log)))
            .collect::<Result<Vec<_>>>()
    };
    let (models, textures) = rayon::join(load, || Textures::open(install, store.chunk(), request.texture_limit, &log));
    let models = models?;
    frame(&mut plan, &batches, &models, request);

    let uses =
        |batch: &Batch| SUMMER_FIRST.map(|season| Some((batch.sources[season as usize]?, batch.variant, season)));
    let wanted: BTreeSet<(usize, u8, Season)> = batches.keys().flat_map(uses).flatten().collect();
    let mut materials = Materials::new(install, &textures, plan.origin, &log);
    materials.use_frames(&frames);
    materials.seas = light::readable(light::seas(install), &log).unwrap_or_default();
    let lamps: Vec<_> = models.par_iter().map(|model| light::lamps_of(model, &store, &log)).collect();
    let wanted_models = || wanted.iter().map(|&(source, variant, season)| (&models[source], variant, season));
    let ground_layers = match options.ground {
        GroundMaps::CloseUp => materials.read_close_up(wanted_models(), progress)?,
        GroundMaps::FarField => Vec::new(),
    };
    progress.begin("Reading materials", wanted.len())?;
    // Damage to these is not reported, since they are not imported.
    let read = |source| model::load(&store, source, 0, options.x_range, &Log::default());
    materials.find_grounds(wanted_models(), |cell, season| {
        let shown = terrain.get(&cell).into_iter().flatten().filter(move |(_, seasons)| seasons.contains(season));
        shown.map(|(source, _)| read(source))
    });
    let looks = wanted.into_par_iter().map(|(source, variant, season)| {
        progress.step().map(|()| ((source, variant, season), look::of(&models[source], variant, season, &materials)))
    });
    let looks: FxHashMap<_, _> = looks.collect::<Result<_>>()?;

    progress.begin("Arranging placements", batches.len())?;
    let shown = looks.values().flat_map(Look::materials);
    let distinct: FxHashMap<usize, &Arc<Material>> =
        shown.chain(&ground_layers).map(|own| (address(own), own)).collect();
    // Copying, hashing and freeing thousands of graphs is most of the work here, so it is shared out.
    let copy = |(address, own): (usize, &Arc<Material>)| {
        (address, (own.key(|handle| Key(handle.0 as u64)), Material::clone(own)))
    };
    let (copies, ()) = rayon::join(|| distinct.into_par_iter().map(copy).collect(), || drop(materials));
    let mut tables = Tables::new(plan, request.decal_lift, &textures, copies);
    let mut groups = BTreeMap::<(Vec<String>, Vec<(ModelId, Seasons)>), Vec<Item>>::new();
    let mut projectors = Vec::new();
    for (batch, mut items) in batches {
        progress.step()?;
        let mut shown = BTreeMap::<ModelId, Seasons>::new();
        let (mut pivot, mut projected) = (DVec3::ZERO, Vec::new());
        for key @ (source, variant, season) in uses(&batch).into_iter().flatten() {
            let model = &models[source];
            // Only lone files have a pivot, and those are the same in every season.
            pivot = model.pivot;
            if model
                .files
                .iter()
                .flat_map(|file| &file.meshes)
                .any(|mesh| (2..=variant.into()).contains(&mesh.variants.len()))
            {
                log.warn(model::BAD_VARIANT, format_args!("{}: it has no variant {variant}", model.name));
            }
            let paint = looks[&key].projected.as_ref();
            projected.extend(paint.map(|paint| (model, (season, paint))));
            for layer in &looks[&key].layers {
                *shown.entry(tables.model(model, variant, season, layer, &lamps[source])).or_default() |= season.into();
            }
        }
        for item in &mut items {
            move_to_scene(item, pivot, tables.plan.origin);
            if usize::from(item.placement.frame) >= frames.len() {
                item.placement.frame = 0;
            }
            let placement = item.placement;
            projectors.extend(projected.first().map(|(model, _)| Projector {
                name: model.name.clone(),
                category: batch.category.clone(),
                placement: Placement {
                    transform: placement.transform * DAffine3::from_translation(-pivot),
                    ..placement
                },
                materials: projected.iter().map(|&(_, (season, paint))| (season, paint.clone())).collect(),
            }));
        }
        if !shown.is_empty() {
            groups.entry((batch.category, shown.into_iter().collect())).or_default().append(&mut items);
        }
    }
    for ((category, shown), items) in groups {
        progress.check()?;
        tables.add_groups(
            category,
            shown.into_iter().map(|(model, seasons)| Shown { model, seasons }).collect(),
            items,
        );
    }

    projectors.iter().skip(projection::MOST).for_each(|projector| log.warn(projection::TOO_MANY, &projector.name));
    let mut painted = Vec::new();
    for projector in projectors.into_iter().take(projection::MOST) {
        progress.check()?;
        painted.extend(tables.add_projected(projector, &store));
    }
    ground_layers.iter().for_each(|layer| _ = tables.material(layer, "layer", Season::Summer));

    let Tables { mut plan, mesh_recipes: meshes, texture_choices, .. } = tables;
    rayon::spawn(move || drop((looks, models)));
    if plan.area.is_some() {
        plan.daylight = light::readable(light::time_of_day(install), &log).and_then(light::daylight);
    }
    plan.groups.sort_by(|a, b| a.name.cmp(&b.name));
    plan.to_game = axes::SWAP;
    plan.report = log.into_report();
    Ok(Scene {
        plan,
        assets: Arc::new(TrackAssets { store, meshes, painted, library: textures, textures: texture_choices }),
    })
}

/// Chooses the origin, in the middle of what is imported, and the box to look at.
fn frame(plan: &mut Plan, batches: &BTreeMap<Batch, Vec<Item>>, models: &[Drawn], request: &Request) {
    let (mut bounds, mut heights) = (Bounds::EMPTY, Vec::new());
    for (batch, items) in batches.iter().filter(|(batch, _)| !batch.category.iter().any(|name| name == BACKDROPS)) {
        let Some(model) = batch.sources.iter().flatten().map(|&source| &models[source]).find(|m| !m.files.is_empty())
        else {
            continue;
        };
        for placed in items.iter().map(|item| model.bounds.transformed(&item.placement.transform)) {
            bounds = bounds.union(placed);
            heights.push(placed.centre().z);
        }
    }
    let mut origin = plan.region().map_or_else(|| models[0].pivot, |region| region.centre().round().extend(0.0));
    if let (Some(region), false) = (plan.region(), bounds.is_empty()) {
        let clip = |corner: DVec3| corner.xy().clamp(region.min, region.max).extend(corner.z);
        bounds = Bounds { min: clip(bounds.min), max: clip(bounds.max) };
        let middle = heights.len() / 2;
        let own = bounds.centre().with_z(*heights.select_nth_unstable_by(middle, f64::total_cmp).1).round();
        origin = if request.tile.is_some() { origin } else { own };
    }
    if plan.area.is_none() && origin != DVec3::ZERO {
        // Loose files in world space, such as terrain clusters, line up with whatever else is from the map.
        origin = request.earlier.iter().map(|earlier| earlier.origin).find(|o| *o != DVec3::ZERO).unwrap_or(origin);
    }
    plan.origin = request.earlier_origin(&plan.track).unwrap_or(origin);
    plan.bounds = Bounds { min: bounds.min - plan.origin, max: bounds.max - plan.origin };
}

fn move_to_scene(item: &mut Item, pivot: DVec3, origin: DVec3) {
    let transform = &mut item.placement.transform;
    *transform = DAffine3::from_translation(-origin) * *transform * DAffine3::from_translation(pivot);
    if let Some(curve) = &mut item.curve {
        curve[0].0[0] -= origin;
    }
}

fn address(material: &Arc<Material>) -> usize {
    Arc::as_ptr(material).addr()
}

/// A plan being filled, with the look-ups that keep each thing in it once.
struct Tables<'a> {
    plan: Plan,
    decal_lift: f64,
    library: &'a Textures,
    mesh_recipes: Vec<MeshRecipe>,
    texture_choices: Vec<TextureChoice>,
    textures: FxHashMap<TextureId, TextureId>,
    materials: FxHashMap<Key, MaterialId>,
    /// The key and a copy of each material that is not yet in the plan, by its address.
    unplaced: FxHashMap<usize, (Key, Material)>,
    materials_by_address: FxHashMap<usize, MaterialId>,
    material_names: FxHashSet<String>,
    meshes: FxHashMap<Key, MeshId>,
    models: FxHashMap<(MeshId, Vec<MaterialId>, [u64; 2]), ModelId>,
}

impl<'a> Tables<'a> {
    fn new(plan: Plan, decal_lift: f64, library: &'a Textures, unplaced: FxHashMap<usize, (Key, Material)>) -> Self {
        Self {
            plan,
            decal_lift,
            library,
            unplaced,
            mesh_recipes: Vec::new(),
            texture_choices: Vec::new(),
            textures: FxHashMap::default(),
            materials: FxHashMap::default(),
            materials_by_address: FxHashMap::default(),
            material_names: FxHashSet::default(),
            meshes: FxHashMap::default(),
            models: FxHashMap::default(),
        }
    }

    /// Recipes name textures by handle, because they run in parallel. Here each gets its place in the plan.
    fn texture(&mut self, handle: TextureId) -> TextureId {
        *self.textures.entry(handle).or_insert_with(|| {
            let (info, choice) = self.library.describe(handle);
            self.plan.textures.push(info);
            self.texture_choices.push(choice);
            TextureId(self.plan.textures.len() - 1)
        })
    }

    fn material(&mut self, material: &Arc<Material>, model: &str, season: Season) -> MaterialId {
        let Some((key, mut own)) = self.unplaced.remove(&address(material)) else {
            return self.materials_by_address[&address(material)];
        };
        own.nodes
            .iter_mut()
            .filter_map(|node| node.texture.as_mut())
            .for_each(|texture| *texture = self.texture(*texture));
        let id = *self.materials.entry(key).or_insert_with(|| {
            // Names such as Material__27 repeat between models, and stay when only the parent changes with the season.
            if !self.material_names.insert(own.name.clone()) {
                let season = if season == Season::Summer { String::new() } else { format!(", {}", season.name()) };
                own.name = format!("{} ({model}{season})", own.name);
            }
            self.plan.materials.push(own);
            MaterialId(self.plan.materials.len() - 1)
        });
        self.materials_by_address.insert(address(material), id);
        id
    }

    fn model(&mut self, model: &Drawn, variant: u8, season: Season, layer: &Layer, lamps: &[ModelLamp]) -> ModelId {
        let suffix = if layer.is_decal { " decals" } else { "" };
        let recipe = MeshRecipe {
            parts: layer.parts.clone(),
            pivot: model.pivot,
            decal_lift: layer.is_decal.then_some(self.decal_lift),
        };
        let pivot_bits = recipe.pivot.to_array().map(f64::to_bits);
        let key =
            Key::of((self.plan.track.fingerprint, &recipe.parts, pivot_bits, recipe.decal_lift.map(f64::to_bits)));
        let mesh = *self.meshes.entry(key).or_insert_with(|| {
            let bounds = Bounds { min: model.bounds.min - model.pivot, max: model.bounds.max - model.pivot };
            self.plan.meshes.push(MeshInfo {
                name: format!("{}{suffix}", model.name),
                key,
                triangles: layer.triangles,
                vertices: layer.vertices,
                uv_sets: layer.uv_sets.count_ones() as u8,
                bounds,
            });
            self.mesh_recipes.push(recipe);
            MeshId(self.plan.meshes.len() - 1)
        });
        let materials: Vec<MaterialId> =
            layer.materials.iter().map(|material| self.material(material, &model.name, season)).collect();
        let x_range = model.x_range.unwrap_or([0.0, 1.0]).map(|x| x - model.pivot.x);
        *self.models.entry((mesh, materials.clone(), x_range.map(f64::to_bits))).or_insert_with(|| {
            let variant = if variant > 0 { format!(" v{variant}") } else { String::new() };
            let name = format!("{}{variant}{suffix}", model.name);
            let plain = Model::new(name, mesh, materials, x_range);
            let lamps = if layer.is_decal { Vec::new() } else { lamps.into() };
            self.plan.models.push(Model { casts_shadow: !layer.is_decal, pivot: model.pivot, lamps, ..plain });
            ModelId(self.plan.models.len() - 1)
        })
    }

    /// Gives the meshes that it has added to the plan. They come after all that have a recipe.
    fn add_projected(&mut self, projector: Projector, store: &Store) -> Vec<Mesh> {
        // Damage to a surface is reported with its own mesh.
        let read = |id: MeshId| self.mesh_recipes[id.0].read(store, &mut Report::default()).ok();
        let paintings = projector.paintings(&self.plan, self.decal_lift, read);
        let (mut shown, mut meshes) = (Vec::new(), Vec::new());
        for Painting { info, mesh, material, seasons } in paintings {
            let material = self.material(&material, &projector.name, Season::Summer);
            let model = Model::new(projector.name.clone(), MeshId(self.plan.meshes.len()), vec![material], [0.0, 1.0]);
            shown.push(Shown { model: ModelId(self.plan.models.len()), seasons });
            self.plan.models.push(Model { casts_shadow: false, ..model });
            self.plan.meshes.push(info);
            meshes.push(mesh);
        }
        self.plan.groups.extend((!shown.is_empty()).then(|| projector.into_group(shown)));
        meshes
    }

    /// A curve alone bends nothing: placements become runs only if some mesh of theirs bends in some season.
    fn add_groups(&mut self, category: Vec<String>, shown: Vec<Shown>, items: Vec<Item>) {
        let meshes = || shown.iter().map(|shown| self.plan[shown.model].mesh);
        let bends = meshes().flat_map(|mesh| &self.mesh_recipes[mesh.0].parts).any(|part| part.bend != Bend::Rigid);
        let reach = meshes().map(|mesh| self.plan[mesh].bounds.reach()).fold(0.0, f64::max);
        let (mut rigid, mut pieces) = (Vec::new(), Vec::new());
        for Item { placement, curve } in items {
            match curve.as_deref() {
                Some(&[path, up]) if bends && can_bend(&path, &up) => pieces.push(RunPiece { placement, path, up }),
                _ => rigid.push(placement),
            }
        }
        let summer = shown.iter().find(|shown| shown.seasons.contains(Season::Summer)).unwrap_or(&shown[0]);
        let name = self.plan[summer.model].name.clone();
        let runs = pack(chain(&pieces)).into_iter().map(|chains| Arrangement::Run { chains, is_rigid: false });
        for layout in runs.chain((!rigid.is_empty()).then(|| Arrangement::rigid(rigid, reach))) {
            self.plan.groups.push(Group {
                name: name.clone(),
                category: category.clone(),
                layout,
                shown: shown.clone(),
            });
        }
    }
}

pub fn can_bend(path: &Cubic, up: &Cubic) -> bool {
    let is_sane = path.0.iter().chain(&up.0).flat_map(|vector| vector.to_array()).all(|value| value.abs() < 1e6);
    is_sane && path.at(0.0).distance(path.at(1.0)) > 1e-3 && up.at(0.0) != DVec3::ZERO
}
