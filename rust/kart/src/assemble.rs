//! From a track's contents to the models and groups of a plan.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use trackside_scene::*;

use crate::contents::{Category, Contents, Placed, Used};
use crate::files::Files;
use crate::format::spm::Spm;
use crate::geometry::{self, Slot};
use crate::pictures::{self, Pictures};
use crate::shading;
use crate::surfaces::{MaterialSpec, Surfaces};

const GREY: [f32; 3] = [0.5; 3];

/// A model's file, with the surface of each buffer.
struct Loaded {
    path: PathBuf,
    spm: Spm,
    content: Key,
    surfaces: Vec<MaterialSpec>,
}

struct TrackAssets {
    files: Arc<Files>,
    meshes: Vec<(Arc<Loaded>, Vec<Slot>)>,
    pictures: Pictures,
}

impl Assets for TrackAssets {
    fn mesh(&self, id: MeshId, _: &mut Report) -> Result<Mesh> {
        let (model, slots) = &self.meshes[id.0];
        geometry::mesh(&model.spm, slots).map_err(|cause| Error::at(&model.path, cause))
    }

    fn texture(&self, id: TextureId) -> Result<Texture> {
        self.pictures.read(&self.files, id)
    }

    fn archives(&self) -> Vec<(PathBuf, u64)> {
        self.files.zip.iter().map(|zip| (zip.path.clone(), zip.file_size)).collect()
    }
}

/// A plan being filled.
pub struct Assembly<'a> {
    pub plan: Plan,
    pub pictures: Pictures,
    pub surfaces: Surfaces<'a>,
    files: &'a Arc<Files>,
    request: &'a Request,
    meshes: Vec<(Arc<Loaded>, Vec<Slot>)>,
    materials: FxHashMap<MaterialSpec, MaterialId>,
    /// Unseen walls and triggers, whose picture is wholly clear.
    unseen: FxHashSet<MaterialSpec>,
    /// The colour of each picture, if the pictures themselves are not imported.
    plain_colours: FxHashMap<PathBuf, [f32; 3]>,
}

impl<'a> Assembly<'a> {
    pub fn new(mut plan: Plan, files: &'a Arc<Files>, contents: &Contents, request: &'a Request) -> Self {
        let (surfaces, pictures) =
            (Surfaces::new(files, contents, &mut plan.report), Pictures::new(request.texture_limit));
        let (meshes, materials, unseen, plain_colours) = Default::default();
        Self { plan, pictures, surfaces, files, request, meshes, materials, unseen, plain_colours }
    }

    pub fn finish(self) -> Scene {
        let Self { mut plan, files, meshes, pictures, .. } = self;
        plan.textures = pictures.describe(files);
        Scene { plan, assets: Arc::new(TrackAssets { files: files.clone(), meshes, pictures }) }
    }

    /// Adds the models and their groups. A damaged main or only model is an error, and any other a warning.
    pub fn place(&mut self, contents: &Contents, progress: &Progress) -> Result<()> {
        let wanted = self.wanted(contents);
        let models = self.load(contents, &wanted.iter().map(|(_, placed)| placed.model).collect(), progress)?;
        self.look_at_pictures(models.values().flat_map(|model| &model.surfaces).collect());

        let bounds: FxHashMap<_, _> =
            models.iter().map(|(&own, model)| (own, geometry::bounds(model.spm.buffers.iter()))).collect();
        let mut groups = BTreeMap::<(usize, Category), Vec<Placement>>::new();
        for (id, &Placed { model, category, mut transform, .. }) in wanted {
            if bounds.get(&model).is_some_and(|bounds| self.is_in_region(bounds, &transform)) {
                transform.translation -= self.plan.origin;
                groups.entry((model, category)).or_default().push(Placement {
                    id,
                    transform,
                    variation: [0.0; 2],
                    frame: 0,
                });
            }
        }
        let mut ids = FxHashMap::default();
        for ((number, category), placements) in groups {
            let Some(model) = *ids.entry(number).or_insert_with(|| self.model(&models[&number])) else { continue };
            let plan = &mut self.plan;
            let bounds = plan[plan[model].mesh].bounds;
            plan.bounds = placements.iter().fold(plan.bounds, |all, one| all.union(bounds.transformed(&one.transform)));
            plan.groups.push(Group {
                name: plan[model].name.clone(),
                category: vec![Category::NAMES[category as usize].into()],
                layout: Arrangement::rigid(placements, bounds.reach()),
                shown: vec![Shown { model, seasons: Seasons::ALL }],
            });
        }
        self.plan.groups.sort_by_cached_key(|group| group.name.to_lowercase());
        Ok(())
    }

    /// The placements to import, with their ids.
    fn wanted<'c>(&mut self, contents: &'c Contents) -> Vec<(Key, &'c Placed)> {
        let (mut seen, mut wanted) = (FxHashSet::default(), Vec::new());
        let is_asked_for = |placed: &&Placed| self.request.categories.allow(Category::NAMES[placed.category as usize]);
        for placed in contents.placed.iter().filter(is_asked_for) {
            // To a tenth of a millimetre, since sines differ in their last digit from one system to another.
            let numbers = placed.transform.to_cols_array();
            let id = Key::of((&*placed.name, numbers.map(|number| (number * 1e4).round() as i64 as u64)));
            let left_out = match () {
                () if !placed.is_shown => "Placements that only another race mode shows, left out",
                () if placed.transform.matrix3.determinant().abs() < 1e-18 => "Placements of no size, left out",
                () if !numbers.iter().all(|number| number.abs() < 1e9) => "Placements far out of range, left out",
                () if !seen.insert((id, placed.model)) => "Placements that repeat another exactly, merged",
                () => {
                    wanted.push((id, placed));
                    continue;
                }
            };
            self.plan.report.count(left_out, 1);
        }
        wanted
    }

    fn is_in_region(&self, bounds: &Bounds, transform: &DAffine3) -> bool {
        let (placed, foot, region) = (bounds.transformed(transform), transform.translation.xy(), self.request.region);
        region.is_none_or(|region| region.meets(placed.min.xy(), placed.max.xy()))
            && self.request.owns(foot, region.unwrap_or(Region::around([foot]).grown(1.0)))
    }

    fn load(
        &mut self,
        contents: &Contents,
        wanted: &FxHashSet<usize>,
        progress: &Progress,
    ) -> Result<FxHashMap<usize, Arc<Loaded>>> {
        progress.begin("Reading models", wanted.len())?;
        let load = |used: &Used, report: &mut Report| {
            let (spm, content) =
                self.files.parse(&used.path, |bytes| Ok((Spm::parse(bytes)?, Key::of_bytes(bytes))))?;
            let textures = spm.buffers.iter().map(|own| (&spm.materials[own.material], !own.colours.is_empty()));
            let surfaces =
                textures.map(|(names, has_colours)| self.surfaces.of(used, names, has_colours, report)).collect();
            Ok(Arc::new(Loaded { path: used.path.clone(), spm, content, surfaces }))
        };
        let results = wanted.par_iter().map(|&number| {
            let mut report = Report::default();
            progress.step().map(|()| (number, load(&contents.models[number], &mut report), report))
        });
        let mut models = FxHashMap::default();
        for (number, loaded, report) in results.collect::<Result<Vec<(usize, Result<_>, Report)>>>()? {
            self.plan.report.merge(report);
            match loaded {
                Ok(loaded) => _ = models.insert(number, loaded),
                Err(error) if contents.models[number].is_main || contents.models.len() == 1 => return Err(error),
                Err(error) => self.plan.report.warn("Damaged or unsupported models, left out", error),
            }
        }
        Ok(models)
    }

    fn look_at_pictures(&mut self, surfaces: FxHashSet<&MaterialSpec>) {
        let files = self.files;
        let is_unseen = |surface: &&MaterialSpec| {
            let picture = surface.first.as_ref().filter(|_| surface.shader.uses_alpha() && surface.mask.is_none());
            picture.is_some_and(|path| pictures::is_clear(files, path))
        };
        self.unseen = surfaces.par_iter().copied().filter(is_unseen).cloned().collect();
        if self.request.texture_limit == 0 {
            let paths: FxHashSet<&PathBuf> = surfaces.iter().filter_map(|surface| surface.first.as_ref()).collect();
            self.plain_colours =
                paths.into_par_iter().map(|path| (path.clone(), pictures::mean_colour(files, path))).collect();
        }
    }

    /// None if nothing of it shows.
    fn model(&mut self, loaded: &Arc<Loaded>) -> Option<ModelId> {
        let mut numbers = FxHashMap::<&MaterialSpec, usize>::default();
        let mut slots = Vec::<(&MaterialSpec, Slot)>::new();
        for (index, (buffer, surface)) in loaded.spm.buffers.iter().zip(&loaded.surfaces).enumerate() {
            if self.unseen.contains(surface) {
                self.plan.report.count("Triangles of unseen walls and triggers, left out", buffer.triangles.len());
            } else if !buffer.triangles.is_empty() {
                let number = *numbers.entry(surface).or_insert_with(|| {
                    slots.push((
                        surface,
                        Slot {
                            buffers: Vec::new(),
                            uses_vertex_colours: surface.has_vertex_colours,
                            is_one_sided: surface.is_one_sided,
                        },
                    ));
                    slots.len() - 1
                });
                slots[number].1.buffers.push(index);
            }
        }
        slots.first()?;
        slots.sort_by_key(|(surface, _)| surface.shader);
        let (materials, slots): (Vec<_>, Vec<_>) =
            slots.into_iter().map(|(own, slot)| (self.material(own), slot)).unzip();

        let buffers = || slots.iter().flat_map(|slot| &slot.buffers).map(|&index| &loaded.spm.buffers[index]);
        let (name, bounds) = (loaded.path.file_stem()?.to_string_lossy().into_owned(), geometry::bounds(buffers()));
        let layout: Vec<_> =
            slots.iter().map(|slot| (&slot.buffers, slot.uses_vertex_colours, slot.is_one_sided)).collect();
        self.plan.meshes.push(MeshInfo {
            name: name.clone(),
            key: Key::of((loaded.content, layout)),
            triangles: buffers().map(|buffer| buffer.triangles.len()).sum(),
            vertices: buffers().map(|buffer| buffer.positions.len()).sum(),
            uv_sets: buffers().map(|buffer| buffer.uvs.iter().filter(|uvs| !uvs.is_empty()).count() as u8).max()?,
            bounds,
        });
        self.meshes.push((loaded.clone(), slots));
        self.plan.models.push(Model::new(name, MeshId(self.meshes.len() - 1), materials, [bounds.min.x, bounds.max.x]));
        Some(ModelId(self.plan.models.len() - 1))
    }

    fn material(&mut self, surface: &MaterialSpec) -> MaterialId {
        *self.materials.entry(surface.clone()).or_insert_with(|| {
            let plain = surface.first.as_ref().map_or([1.0; 3], |path| *self.plain_colours.get(path).unwrap_or(&GREY));
            self.plan.materials.push(shading::material(surface, &mut self.pictures, plain));
            MaterialId(self.plan.materials.len() - 1)
        })
    }
}
