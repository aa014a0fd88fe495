//! From a survey to a plan: which placements are wanted, and the models that they show.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use trackside_scene::tree::{Crown, Tree};
use trackside_scene::*;

use crate::archive::{Object, Place};
use crate::format::object::Class;
use crate::geometry::{self, Summary};
use crate::install::Install;
use crate::materials::Materials;
use crate::rules::{self, Optional};
use crate::shading::Surface;
use crate::survey::{Shape, Standing, Survey, Target};
use crate::textures::Planned;
use crate::tree::RealTree;
use crate::{Content, Options};

/// The heading under which placements that the destination already has are counted.
pub const PRESENT: &str = "Placements that an earlier import made, left as they are";

enum MeshSource {
    /// Some ranges of a stored mesh.
    Ranges(Place, Vec<usize>),
    Tree(String, Tree),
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
            MeshSource::Ranges(place, ranges) => place.open()?.parse(|body| geometry::decode(body, ranges)),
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
        survey.targets.iter().filter(|target| target.is_tree()).for_each(|target| _ = assembly.models(target));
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
        let present = self.request.present(&self.plan.track);
        let mut models = FxHashMap::<usize, Vec<ModelId>>::default();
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
                if !self.request.categories.allow(category) {
                    continue;
                }
                if present.contains_key(&id) {
                    self.plan.report.count(PRESENT, 1);
                    continue;
                }
                let mut transform = entity.transform;
                transform.translation -= self.plan.origin;
                for &model in models.entry(number).or_insert_with(|| self.models(target)).iter() {
                    groups.entry((category, model)).or_default().push(Placement { id, transform, variation: [0.0; 2] });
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

    /// The collection of a placement, or `None` if it is of a kind that was not asked for.
    fn category(&mut self, entity: &Standing, target: &Target, has_tree: bool) -> Option<&'static str> {
        let (ids, is_character) = match &target.shape {
            Ok(Shape::Mesh(mesh)) => (mesh.ranges.iter().map(|range| range.0).collect(), mesh.is_character),
            Ok(Shape::Tree(tree)) => (tree.materials.to_vec(), false),
            Err(_) => (Vec::new(), false),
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
            None => "Scenery",
        })
    }

    fn group(&mut self, category: &str, model: ModelId, placements: Vec<Placement>) {
        let plan = &mut self.plan;
        let bounds = plan[plan[model].mesh].bounds;
        plan.bounds = placements.iter().fold(plan.bounds, |all, one| all.union(bounds.transformed(&one.transform)));
        let mut category = vec![category.to_owned()];
        // Even a lone tree is a copy of its kind, which is the one place where its switches are applied.
        let layout = if plan[model].tree.is_some() {
            Layout::Scatter(placements)
        } else {
            category.extend(plan[model].only_in.map(|state| format!("{state:?} Only")));
            Layout::rigid(placements, bounds.reach())
        };
        let shown = vec![Shown { model, seasons: Seasons::ALL }];
        plan.groups.push(Group { name: plan[model].name.clone(), category, layout, shown });
    }

    /// The models of a target: one for each state of the world in which some of it shows.
    fn models(&mut self, target: &Target) -> Vec<ModelId> {
        match &target.shape {
            Ok(Shape::Mesh(mesh)) => self.mesh_models(&target.object, mesh),
            Ok(Shape::Tree(tree)) => self.tree_model(&target.object, tree).into_iter().collect(),
            Err(error) => {
                let heading = if target.is_tree() { "Damaged trees, left out" } else { "Damaged models, left out" };
                self.plan.report.warn(heading, error);
                Vec::new()
            }
        }
    }

    fn mesh_models(&mut self, object: &Object, mesh: &Summary) -> Vec<ModelId> {
        let mut by_state = BTreeMap::<Option<WorldState>, Vec<usize>>::new();
        for (range, &(material, _)) in mesh.ranges.iter().enumerate().filter(|(_, range)| range.1 > 0) {
            by_state.entry(self.materials.get(material).only_in()).or_default().push(range);
        }
        let (has_colours, has_second_uv) = (mesh.layout.colour.is_some(), mesh.layout.uvs[1].is_some());
        let surface = Surface { has_colours, has_second_uv, is_leaves: false };
        let is_split = by_state.len() > 1;
        let models = by_state.into_iter().map(|(state, ranges)| {
            let name = match state.filter(|_| is_split) {
                Some(state) => format!("{} {state:?}", object.name),
                None => object.name.clone(),
            };
            let stored = ranges.iter().map(|&range| mesh.ranges[range]);
            let materials = stored.clone().map(|(id, _)| self.materials.plan(id, surface, &mut self.plan)).collect();
            let triangles = stored.map(|(_, triangles)| triangles).sum();
            let (key, uv_sets) = (Key::of((mesh.key, &ranges)), mesh.layout.uvs.iter().flatten().count() as u8);
            let info = MeshInfo { name, key, triangles, vertices: mesh.vertices, uv_sets, bounds: mesh.bounds };
            self.model(info, MeshSource::Ranges(object.place.clone(), ranges), materials, state)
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

        let surfaces = [false, true].map(|is_leaves| Surface { is_leaves, ..Surface::default() });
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
