//! The order of the work: a few models at a time are decoded, painted and written, so memory stays bounded.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};

use glam::DAffine3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use trackside_scene::{Arrangement, Group, ModelId, Placement, Plan, Progress, Report, RunPiece, Scene, WorldState};

use crate::document::Document;
use crate::materials::{self, Dress, Materials};
use crate::meshes::{self, Copies, Shape};
use crate::model::{Coats, Cut, Limits};
use crate::nodes::{Nodes, Pose};
use crate::paint::{Geometry, Images, MaterialAnalysis, Spot};
use crate::plain::Gallery;
use crate::{Error, Options, Summary, roads};

/// The triangles that are decoded at once, and the most that one mesh of baked copies has.
const BATCH: usize = 1_000_000;
const MODELS_AT_ONCE: usize = 32;
/// The most tints of one model. A palette's column seldom has more pixels.
const MOST_LOOKS: usize = 1024;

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
    let surfaces: Vec<MaterialAnalysis> =
        plan.materials.iter().map(|material| MaterialAnalysis::new(material, options.emission)).collect();
    let limits = Limits { looks: MOST_LOOKS, is_flat: false, ground_size: options.texture_limit.max(1) };
    let nodes = Nodes::new(&mut document, &plan.track.name, options.instancing);
    let mut writer = Writer {
        plan,
        document,
        nodes,
        gallery: Gallery::default(),
        materials: Materials::default(),
        summary: Summary::default(),
    };
    let mut counted = FxHashSet::default();
    progress.begin("Exporting", uses.len())?;
    for batch in batches(plan, &uses) {
        let decode = |(model, _): &Use| {
            let mut losses = Report::default();
            (scene.mesh(plan[*model].mesh, &mut losses).map(Geometry::from), losses)
        };
        let (meshes, losses): (Vec<_>, Vec<_>) = batch.par_iter().map(decode).unzip();
        losses.into_iter().for_each(|lost| report.merge(lost));
        let cuts = batch.par_iter().zip(&meshes).filter_map(|(used, mesh)| {
            let spots: Vec<Spot> = used.1.iter().flat_map(|group| group.placements()).map(Spot::from).collect();
            let slots: Vec<_> = plan[used.0].materials.iter().map(|material| surfaces.get(material.0)).collect();
            Some((used, Cut::new(mesh.as_ref()?, &slots, &spots, &images, limits)))
        });
        let cuts: Vec<(&Use, Cut)> = cuts.collect();
        let coats: Vec<Vec<Vec<Coats>>> = cuts.par_iter().map(|(_, cut)| cut.coats()).collect();
        writer.gallery.bake(coats.iter().flatten().flatten(), options.texture_limit, |name, png| {
            progress.check()?;
            materials::store(&mut writer.document, name, &png)
        })?;
        for ((used, cut), coats) in cuts.iter().zip(&coats) {
            progress.step()?;
            writer.model(used, cut, coats)?;
            // A group can show two models, such as a wall and its decals.
            let new = used.1.iter().filter(|&&group| counted.insert(std::ptr::from_ref(group)));
            writer.summary.placements += new.map(|group| group.count() as u64).sum::<u64>();
        }
    }
    scene.check_archives()?;
    let Writer { mut document, mut nodes, mut summary, .. } = writer;
    // Roads do not stand in for models that were all lost.
    summary.roads =
        if summary.placements > 0 || uses.is_empty() { roads::write(plan, &mut document, &mut nodes)? } else { 0 };
    if summary.placements + summary.roads == 0 {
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

struct Writer<'a> {
    plan: &'a Plan,
    document: Document,
    gallery: Gallery,
    materials: Materials,
    nodes: Nodes,
    summary: Summary,
}

impl Writer<'_> {
    fn model(&mut self, (id, groups): &Use, cut: &Cut, coats: &[Vec<Coats>]) -> Result<(), Error> {
        let Self { plan, document, gallery, materials, nodes, summary } = self;
        let (model, triangles) = (&plan[*id], cut.mesh.triangles.len());
        let reach = plan[model.mesh].bounds.reach();
        let at_once = (BATCH / triangles).max(1);
        summary.triangles += (cut.look_of.len() * triangles) as u64;

        let mut shapes = Vec::new();
        for (look, coats) in coats.iter().enumerate() {
            let dress = |(patch, coats)| materials.dress(document, gallery.plain(patch, coats));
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
