//! From a survey to a plan: which placements are wanted, and the models that they show.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use trackside_scene::tree::{Crown, Tree};
use trackside_scene::*;

use crate::archive::{Object, Place};
use crate::dome::{SKY, Spread};
use crate::format::object::Class;
use crate::geometry::{self, Lift, Summary};
use crate::install::Install;
use crate::materials::Materials;
use crate::rules::{self, Optional};
use crate::shading::MeshTraits;
use crate::survey::{Shape, Standing, Survey, Target};
use crate::textures::Planned;
use crate::tree::RealTree;
use crate::{Content, Options};

/// The heading under which placements that the destination already has are counted.
const SCENERY: &str = "Scenery";

enum MeshSource {
    /// Some ranges of a stored mesh.
    Ranges(Place, Vec<usize>, Option<Lift>),
    Tree(String, Tree),
}

/// What a placement decides about the models of its mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Setting {
    lift: Lift,
    /// Whether its self-lit ranges are the sky.
    has_sky: bool,
}

struct LevelAssets {
    meshes: Vec<MeshSource>,
    textures: Vec<Planned>,
    archives: Vec<(PathBuf, u64)>,
}

impl Assets for LevelAssets {
    fn archives(&self) -> Vec<(PathBuf, u64)> {
        self.archives.clone()
    }

    fn mesh(&self, id: MeshId, _: &mut Report) -> Result<Mesh> {
        match &self.meshes[id.0] {
            MeshSource::Ranges(place, ranges, lift) => {
                place.open()?.parse(|body| geometry::decode(body, ranges, *lift))
            }
            MeshSource::Tree(name, tree) => tree.mesh(Tree::SIDES).map_err(|cause| Error::named(name, cause)),
        }
    }

    fn texture(&self, id: TextureId) -> Result<Texture> {
        self.textures[id.0].read()
    }
}

struct Assembly<'a> {
    request: &'a Request,
    options: Options,
    plan: Plan,
    materials: Materials<'a>,
    sources: Vec<MeshSource>,
    mesh_of: FxHashMap<Key, MeshId>,
    model_of: FxHashMap<(MeshId, Vec<MaterialId>), ModelId>,
}

/// Fills a plan that already names its track.
pub fn assemble(
    install: &Install,
    survey: &Survey,
    request: &Request,
    progress: &Progress,
    plan: Plan,
) -> Result<Scene> {
    let materials = Materials::new(install, request.texture_limit);
    let (sources, mesh_of, model_of) = Default::default();
    let options = Options::of(request);
    let mut assembly = Assembly { request, options, plan, materials, sources, mesh_of, model_of };
    if options.content == Content::TreeAssets {
        let setting = Setting { lift: Lift::new(0.0, &glam::DAffine3::IDENTITY), has_sky: false };
        survey.targets.iter().filter(|target| target.is_tree()).for_each(|target| _ = assembly.models(target, setting));
    } else {
        assembly.place(survey, progress)?;
    }

    let Assembly { mut plan, materials, sources, .. } = assembly;
    if plan.realizes_crowns() {
        let (leaves, most) = (plan.placed_leaves(), Tree::MOST_INSTANCED_LEAVES);
        plan.report.note(
            "Realize Crown is on",
            format!("{leaves} leaves are placed, and over {most} are slow to render one by one"),
        );
    }
    let textures;
    (plan.textures, textures) = materials.textures.planned.into_iter().unzip();
    Ok(Scene { plan, assets: Arc::new(LevelAssets { meshes: sources, textures, archives: install.archives() }) })
}

impl Target {
    fn is_tree(&self) -> bool {
        self.object.class == Class::TREE
    }
}

impl Assembly<'_> {
    fn place(&mut self, survey: &Survey, progress: &Progress) -> Result<()> {
        let (spread, extra_lift) = (Spread::of(survey), self.request.decal_lift);
        let mut models = FxHashMap::<(usize, Setting), Vec<ModelId>>::default();
        let mut groups = BTreeMap::<(&str, ModelId), Vec<Placement>>::new();
        progress.begin("Reading materials", survey.entities.len())?;
        for entity in &survey.entities {
            progress.step()?;
            let has_tree = entity.targets.iter().any(|&target| survey.targets[target].is_tree());
            if self.options.content == Content::Trees && !has_tree {
                continue;
            }
            for &number in &entity.targets {
                let target = &survey.targets[number];
                let id = Key::of((entity.id, target.shown_as));
                if !self.is_in_region(entity, target) || !self.is_in_tile(entity) {
                    continue;
                }
                let Some(category) = self.category(entity, target, has_tree) else { continue };
                let has_sky = self.has_sky(entity, target, &spread);
                let category = if has_sky && category == SCENERY { SKY } else { category };
                if !self.request.categories.allow(category) {
                    continue;
                }
                let mut transform = entity.transform;
                transform.translation -= self.plan.origin;
                let setting = Setting { lift: Lift::new(extra_lift, &transform), has_sky };
                for &model in models.entry((number, setting)).or_insert_with(|| self.models(target, setting)).iter() {
                    groups.entry((category, model)).or_default().push(Placement {
                        id,
                        transform,
                        variation: [0.0; 2],
                        frame: 0,
                    });
                }
            }
        }
        groups.into_iter().for_each(|((category, model), placements)| self.group(category, model, placements));
        Ok(())
    }

    /// A mesh counts if any of it is in the region, and a tree if its foot is.
    fn is_in_region(&self, entity: &Standing, target: &Target) -> bool {
        self.request.region.is_none_or(|region| match &target.shape {
            Ok(Shape::Mesh(mesh)) => {
                let bounds = mesh.bounds.transformed(&entity.transform);
                region.meets(bounds.min.truncate(), bounds.max.truncate())
            }
            _ => region.contains(entity.transform.translation.truncate()),
        })
    }

    fn is_in_tile(&self, entity: &Standing) -> bool {
        let place = entity.transform.translation.truncate();
        self.request.owns(place, self.request.region.unwrap_or(Region::around([place]).grown(1.0)))
    }

    /// Whether the self-lit ranges of a target, whose materials have been found, are the level's sky.
    fn has_sky(&self, entity: &Standing, target: &Target, spread: &Spread) -> bool {
        let Ok(Shape::Mesh(mesh)) = &target.shape else { return false };
        spread
            .is_covered_by(entity, mesh.ranges.iter().filter(|range| self.materials.get(range.material).is_self_lit()))
    }

    /// The collection of a placement, or `None` if it is of a kind that was not asked for.
    fn category(&mut self, entity: &Standing, target: &Target, has_tree: bool) -> Option<&'static str> {
        let (ids, is_character) = match &target.shape {
            Ok(Shape::Mesh(mesh)) => (mesh.ranges.iter().map(|range| range.material).collect(), mesh.is_character),
            Ok(Shape::Tree(tree)) => (tree.materials.to_vec(), false),
            _ => (Vec::new(), false),
        };
        self.materials.find(&target.object, ids.iter().copied());
        let names: Vec<&str> = ids.iter().map(|&id| self.materials.get(id).name.as_str()).collect();
        let kinds = [
            entity.in_mission.then_some(Optional::Missions),
            rules::classify(&entity.name, &target.object.name, &names),
            is_character.then_some(Optional::Characters),
        ];
        if let Some(unwanted) = kinds.into_iter().flatten().find(|kind| !kind.is_wanted(&self.options)) {
            self.plan.report.count(unwanted.heading(), 1);
            return None;
        }
        Some(match kinds.into_iter().flatten().next() {
            Some(kind) => kind.name(),
            None if target.is_tree() => "Trees",
            None if has_tree => "Metal Trees",
            None => SCENERY,
        })
    }

    fn group(&mut self, category: &str, model: ModelId, placements: Vec<Placement>) {
        let plan = &mut self.plan;
        let bounds = plan[plan[model].mesh].bounds;
        if category != SKY {
            plan.bounds = placements.iter().fold(plan.bounds, |all, one| all.union(bounds.transformed(&one.transform)));
        }
        let mut category = vec![category.to_owned()];
        // Even a lone tree is a copy of its kind, which is the one place where its switches are applied.
        let layout = if plan[model].tree.is_some() {
            Arrangement::Scatter(placements)
        } else {
            category.extend(plan[model].only_in.map(|state| format!("{state:?} Only")));
            Arrangement::rigid(placements, bounds.reach())
        };
        let shown = vec![Shown { model, seasons: Seasons::ALL }];
        plan.groups.push(Group { name: plan[model].name.clone(), category, layout, shown });
    }

    /// The models of a target: one for each state of the world in which some of it shows, with its decals and
    /// its sky apart, since those cast no shadow.
    fn models(&mut self, target: &Target, setting: Setting) -> Vec<ModelId> {
        match &target.shape {
            Ok(Shape::Mesh(mesh)) => self.mesh_models(&target.object, mesh, setting),
            Ok(Shape::Lamp(_)) => Vec::new(),
            Ok(Shape::Tree(tree)) => self.tree_model(&target.object, tree).into_iter().collect(),
            Err(error) => {
                let heading = if target.is_tree() { "Damaged trees, left out" } else { "Damaged models, left out" };
                self.plan.report.warn(heading, error);
                Vec::new()
            }
        }
    }

    fn mesh_models(&mut self, object: &Object, mesh: &Summary, setting: Setting) -> Vec<ModelId> {
        let mut parts = BTreeMap::<(Option<WorldState>, bool, bool), Vec<usize>>::new();
        for (number, range) in mesh.ranges.iter().enumerate().filter(|(_, range)| range.triangles > 0) {
            let found = self.materials.get(range.material);
            let is_sky = setting.has_sky && found.is_self_lit();
            parts.entry((found.only_in(), is_sky, found.may_be_decal())).or_default().push(number);
        }
        let (has_colours, has_second_uv) = (mesh.layout.colour.is_some(), mesh.layout.uvs[1].is_some());
        let is_split = parts.len() > 1;
        let models = parts.into_iter().map(|((state, is_sky, is_decal), ranges)| {
            let mut name = object.name.clone();
            if is_split {
                name.extend(state.map(|state| format!(" {state:?}")));
                name.extend([is_sky.then_some(" Sky"), is_decal.then_some(" Decals")].into_iter().flatten());
            }
            let surface = MeshTraits { has_colours, has_second_uv, is_leaves: false, is_sky };
            let stored = ranges.iter().map(|&range| mesh.ranges[range]);
            let materials =
                stored.clone().map(|own| self.materials.plan(own.material, surface, &mut self.plan)).collect();
            let (triangles, lift) = (stored.map(|range| range.triangles).sum(), is_decal.then_some(setting.lift));
            let key = Key::of((mesh.key, &ranges));
            let key = lift.map_or(key, |lift| Key::of((key, lift)));
            let uv_sets = mesh.layout.uvs.iter().flatten().count() as u8;
            let info = MeshInfo { name, key, triangles, vertices: mesh.vertices, uv_sets, bounds: mesh.bounds };
            let model = self.model(info, MeshSource::Ranges(object.place.clone(), ranges, lift), materials, state);
            self.plan[model].casts_shadow = !(is_sky || is_decal);
            model
        });
        models.collect()
    }

    fn tree_model(&mut self, object: &Object, stored: &RealTree) -> Option<ModelId> {
        self.plan.report.note("Trees, and how each was read", format_args!("{}: {}", object.name, stored.findings));
        self.materials.find(object, stored.materials.into_iter());
        // A tree stands only in the restored world, so a part that is hidden there never shows.
        let [has_wood, has_leaves] =
            stored.materials.map(|id| self.materials.get(id).only_in() != Some(WorldState::Grey));
        let branches = if has_wood { stored.branches.clone() } else { Vec::new() };
        let crown = if has_leaves { stored.crown.clone() } else { Crown::new(stored.crown.centre()) };
        let tree = Tree::new(branches, crown);
        let triangles = Some(tree.triangles(Tree::SIDES)).filter(|&triangles| triangles > 0)?;

        let surfaces = [false, true].map(|is_leaves| MeshTraits { is_leaves, ..MeshTraits::default() });
        let parts = stored.materials.into_iter().zip(surfaces);
        let materials = parts.map(|(id, surface)| self.materials.plan(id, surface, &mut self.plan)).collect();
        let (name, vertices) = (object.name.clone(), triangles);
        let info = MeshInfo { name, key: tree.key(), triangles, vertices, uv_sets: 1, bounds: tree.bounds() };
        let source = MeshSource::Tree(object.name.clone(), tree.clone());
        let model = self.model(info, source, materials, Some(WorldState::Restored));
        self.plan[model].tree = Some(tree);
        Some(model)
    }

    /// Adds a model, unless a copy in another cell already gave an equal one.
    fn model(
        &mut self,
        info: MeshInfo,
        source: MeshSource,
        materials: Vec<MaterialId>,
        state: Option<WorldState>,
    ) -> ModelId {
        let (plan, name, x_range) = (&mut self.plan, info.name.clone(), [info.bounds.min.x, info.bounds.max.x]);
        let mesh = *self.mesh_of.entry(info.key).or_insert_with(|| {
            plan.meshes.push(info);
            self.sources.push(source);
            MeshId(plan.meshes.len() - 1)
        });
        *self.model_of.entry((mesh, materials.clone())).or_insert_with(|| {
            plan.models.push(Model { only_in: state, ..Model::new(name, mesh, materials, x_range) });
            ModelId(plan.models.len() - 1)
        })
    }
}
