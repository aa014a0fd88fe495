//! The order of the work: a few models at a time are decoded, painted and written, so memory stays bounded.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};

use glam::DAffine3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use trackside_scene::{Arrangement, Group, ModelId, Placement, Plan, Progress, Report, RunPiece, Scene, WorldState};

use crate::document::Document;
use crate::materials::{Dress, Materials};
use crate::meshes::{self, Copies, Shape};
use crate::model::{Coat, Cut};
use crate::nodes::{Nodes, Pose};
use crate::paint::{Images, MaterialAnalysis, Picture};
use crate::{Error, Options, Summary};

/// The triangles that are decoded at once, and the most that one mesh of baked copies has.
const BATCH: usize = 1_000_000;
const MODELS_AT_ONCE: usize = 32;
const PICTURES_AT_ONCE: usize = 16;

/// A model and the groups that show it.
type Use<'a> = (ModelId, Vec<&'a Group>);

/// Writes `scene`, which must have been loaded for one season. A level is written in its restored state.
///
/// `spool` is an empty temporary file. Assets that turn out to be damaged are left out and go in `report`.
pub fn export(
    scene: &Scene,
    options: Options,
    spool: File,
    to: &mut impl Write,
    progress: &Progress,
    report: &mut Report,
) -> Result<Summary, Error> {
    let plan = &scene.plan;
    let mut document = Document::new(spool, options.most_bytes.into());
    let uses = uses(plan);
    document.reserve(least_bytes(plan, &uses))?;
    document.root.asset.generator = Some(concat!("Trackside ", env!("CARGO_PKG_VERSION")).into());
    let extras = serde_json::json!({ "trackside_origin": plan.origin });
    document.root.asset.extras = Some(serde_json::value::to_raw_value(&extras).map_err(io::Error::from)?);

    let images = Images::read(scene, progress, report)?;
    let surfaces: Vec<MaterialAnalysis> = plan.materials.iter().map(MaterialAnalysis::new).collect();
    let nodes = Nodes::new(&mut document, &plan.track.name, options.instancing);
    let mut writer = Writer { plan, document, nodes, materials: Materials::default(), summary: Summary::default() };
    let mut counted = FxHashSet::default();
    progress.begin("Exporting", uses.len())?;
    for batch in batches(plan, &uses) {
        let decode = |(model, _): &Use| {
            let mut losses = Report::default();
            (scene.mesh(plan[*model].mesh, &mut losses), losses)
        };
        let (meshes, losses): (Vec<_>, Vec<_>) = batch.par_iter().map(decode).unzip();
        losses.into_iter().for_each(|lost| report.merge(lost));
        let cuts = batch.par_iter().zip(&meshes).filter_map(|(used, mesh)| {
            let placements: Vec<Placement> = used.1.iter().flat_map(|group| group.placements()).copied().collect();
            Some((used, Cut::new(&plan[used.0], mesh.as_ref()?, &placements, &surfaces, &images)))
        });
        let cuts: Vec<(&Use, Cut)> = cuts.collect();
        let coats: Vec<Vec<[Coat; 3]>> = cuts.par_iter().map(|(_, cut)| all_coats(cut)).collect();
        writer.bake(
            coats.iter().flatten().flatten().filter_map(|coat| coat.picture.as_ref()),
            options.texture_limit,
            progress,
        )?;
        for ((used, cut), coats) in cuts.iter().zip(&coats) {
            progress.step()?;
            writer.model(used, cut, coats)?;
            // A group can show two models, such as a wall and its decals.
            let new = used.1.iter().filter(|&&group| counted.insert(std::ptr::from_ref(group)));
            writer.summary.placements += new.map(|group| group.count() as u64).sum::<u64>();
        }
    }
    scene.check_archives()?;
    let Writer { document, summary, .. } = writer;
    if summary.placements == 0 {
        return Err(Error::Empty);
    }
    let root = &document.root;
    let [meshes, materials, textures] =
        [root.meshes.len(), root.materials.len(), root.images.len()].map(|count| count as u64);
    Ok(Summary { meshes, materials, textures, bytes: document.write(to)?, ..summary })
}

fn uses(plan: &Plan) -> Vec<Use<'_>> {
    let mut uses = BTreeMap::<ModelId, Vec<&Group>>::new();
    for group in plan.groups.iter().filter(|group| group.count() > 0) {
        let shown = group.shown.iter().filter(|shown| plan[shown.model].only_in != Some(WorldState::Grey));
        shown.for_each(|shown| uses.entry(shown.model).or_default().push(group));
    }
    uses.into_iter().collect()
}

/// A size that the file is sure to pass, so that a hopeless export is refused before it starts.
fn least_bytes(plan: &Plan, uses: &[Use]) -> u64 {
    // Three short indices, and half a vertex's position and normal.
    const TRIANGLE: u64 = 18;
    const INSTANCE: u64 = 40;
    let bytes = |(model, groups): &Use| {
        let count = |is_run| {
            groups
                .iter()
                .filter(|group| matches!(group.layout, Arrangement::Run { .. }) == is_run)
                .map(|group| group.count() as u64)
                .sum::<u64>()
        };
        count(true).max(1) * plan[plan[*model].mesh].triangles as u64 * TRIANGLE + count(false) * INSTANCE
    };
    uses.iter().map(bytes).sum()
}

fn batches<'a, 'b>(plan: &Plan, mut rest: &'a [Use<'b>]) -> impl Iterator<Item = &'a [Use<'b>]> {
    std::iter::from_fn(move || {
        let mut triangles = 0;
        let taken = rest.iter().take(MODELS_AT_ONCE).take_while(|(model, _)| {
            let has_room = triangles < BATCH;
            triangles += plan[plan[*model].mesh].triangles;
            has_room
        });
        let count = taken.count();
        rest.split_off(..count).filter(|batch| !batch.is_empty())
    })
}

/// Every patch in the first look, then in the next.
fn all_coats<'a>(cut: &'a Cut<'a>) -> Vec<[Coat<'a>; 3]> {
    (0..cut.looks.len()).flat_map(|look| cut.patches.iter().map(move |patch| cut.coats(patch, look))).collect()
}

struct Writer<'a> {
    plan: &'a Plan,
    document: Document,
    materials: Materials,
    nodes: Nodes,
    summary: Summary,
}

impl Writer<'_> {
    fn bake<'p>(
        &mut self,
        pictures: impl Iterator<Item = &'p Picture<'p>>,
        limit: u32,
        progress: &Progress,
    ) -> Result<(), Error> {
        let mut seen = FxHashSet::default();
        let new: Vec<&Picture> =
            pictures.filter(|picture| !self.materials.has(picture) && seen.insert(picture.key)).collect();
        for some in new.chunks(PICTURES_AT_ONCE) {
            progress.check()?;
            let baked: Vec<_> = some.par_iter().map(|picture| picture.bake(limit)).collect();
            for (picture, baked) in some.iter().zip(baked) {
                self.materials.store(&mut self.document, picture, &baked.map_err(io::Error::from)?)?;
            }
        }
        Ok(())
    }

    fn model(&mut self, (id, groups): &Use, cut: &Cut, coats: &[[Coat; 3]]) -> Result<(), Error> {
        let Self { plan, document, materials, nodes, summary } = self;
        let (model, triangles) = (&plan[*id], cut.mesh.triangles().len());
        let reach = plan[model.mesh].bounds.reach();
        let at_once = (BATCH / triangles).max(1);
        summary.triangles += (cut.look_of.len() * triangles) as u64;

        let mut shapes = Vec::new();
        for (look, coats) in coats.chunks(cut.patches.len()).enumerate() {
            let dress = |(patch, coats)| materials.dress(document, patch, coats, cut.ior(patch));
            let dresses: Vec<Dress> = cut.patches.iter().zip(coats).map(dress).collect();
            let (mut itself, mut looks) = (None, cut.look_of.iter());
            let mut is_next_in_look = || looks.next() == Some(&look);
            for group in groups {
                let mut bake = |copies: Copies, zero| {
                    let shapes = Shape::all(document, cut, &copies)?;
                    let mesh = meshes::write(document, &group.name, &shapes, &dresses)?;
                    nodes.place(document, group, mesh, &[Pose::at(zero)])
                };
                if let Arrangement::Run { chains, .. } = &group.layout {
                    let pieces: Vec<RunPiece> =
                        chains.iter().flat_map(|chain| &chain.pieces).filter(|_| is_next_in_look()).copied().collect();
                    for pieces in pieces.chunks(at_once) {
                        let zero = pieces[0].path.at(0.0).round();
                        bake(Copies::Bent(pieces, model.x_range, zero), zero)?;
                    }
                    continue;
                }
                let (mut poses, mut sheared) = (Vec::new(), Vec::new());
                for Placement { transform, .. } in group.placements().filter(|_| is_next_in_look()) {
                    Pose::of(transform, reach).map_or_else(|| sheared.push(*transform), |pose| poses.push(pose));
                }
                for sheared in sheared.chunks_mut(at_once) {
                    let zero = sheared[0].translation.round();
                    sheared
                        .iter_mut()
                        .for_each(|transform| *transform = DAffine3::from_translation(-zero) * *transform);
                    bake(Copies::Moved(sheared), zero)?;
                }
                if poses.is_empty() {
                    continue;
                }
                if shapes.is_empty() {
                    shapes = Shape::all(document, cut, &Copies::Itself)?;
                }
                let mesh = itself.map_or_else(|| meshes::write(document, &model.name, &shapes, &dresses), Ok)?;
                itself = Some(mesh);
                nodes.place(document, group, mesh, &poses)?;
            }
        }
        Ok(())
    }
}
