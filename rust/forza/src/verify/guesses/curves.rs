//! The guesses about bending. Which extent of a model the game maps onto a curve is stored nowhere, but the right one
//! matches the curves' lengths.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rstar::RTree;
use rstar::primitives::GeomWithData;
use trackside_scene::{Bend, Cubic, Guess, Progress, Result, Season, Verdict};

use super::{Tally, guess};
use crate::assemble::can_bend;
use crate::format::pgeo::Block;
use crate::install::Install;
use crate::material::Materials;
use crate::model::{self, Store, TrackModels};
use crate::options::XRange;
use crate::shared::Log;
use crate::textures::Textures;
use crate::world::rule_placed::rigid_transform;
use crate::world::templates::Libraries;
use crate::{axes, look};

/// Between a range and a curve's length, in metres.
const TOLERANCE: f64 = 0.002;
/// Between the ends of two pieces that follow each other, in metres.
const WIDEST_JOINT: f64 = 0.1;
const PUBLISHED_CURVES: u64 = 172_719;
/// The default comes first.
const CANDIDATES: [(XRange, &str, u64); 4] = [
    (XRange::LodFiles, "lod-files", 148_401),
    (XRange::AllFiles, "all-files", 148_370),
    (XRange::Lod0, "lod0", 147_564),
    (XRange::Library, "library", 128_377),
];

/// The records of one template that are in blocks with curves.
#[derive(Default)]
pub struct Pieces {
    paths: Vec<Cubic>,
    /// Those whose curve is the sentinel, or cannot be followed.
    rigid: Vec<DAffine3>,
}

impl Pieces {
    pub fn add_block(&mut self, block: &Block) {
        for (record, curve) in block.instances.iter().zip(block.curves.iter()) {
            let [path, up] = [curve.path, curve.up].map(|cubic| Cubic(cubic.map(axes::point)));
            if !curve.is_sentinel() && can_bend(&path, &up) {
                self.paths.push(path);
            } else {
                self.rigid.push(rigid_transform(record));
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.paths.extend(other.paths);
        self.rigid.extend(other.rigid);
    }

    /// For each rigid piece, whether one of its ends meets an end of another piece.
    fn joined(&self, x_range: [f64; 2]) -> Tally<bool> {
        let rigid = self.rigid.iter().map(|transform| x_range.map(|x| transform.transform_point3(DVec3::X * x)));
        let ends = rigid.clone().chain(self.paths.iter().map(|path| [path.at(0.0), path.at(1.0)]));
        let points = ends.enumerate().flat_map(|(piece, ends)| ends.map(|end| (piece, end)));
        let points = points.filter(|(_, end)| end.abs().cmplt(DVec3::splat(1e9)).all());
        let tree = RTree::bulk_load(points.map(|(piece, end)| GeomWithData::new(end.to_array(), piece)).collect());
        let meets_another = |own: usize, end: &DVec3| {
            tree.locate_within_distance(end.to_array(), WIDEST_JOINT.powi(2)).any(|other| other.data != own)
        };
        rigid.enumerate().map(|(own, ends)| ends.iter().any(|end| end.is_finite() && meets_another(own, end))).collect()
    }
}

/// Only models that bend count, since the curves of others can be nonsense.
pub fn guesses(
    install: &Install,
    libraries: &Libraries,
    models: &Arc<TrackModels>,
    pieces: &BTreeMap<TemplateName, Pieces>,
    progress: &Progress,
) -> Result<[Guess; 2]> {
    let (store, log) = (Store::Track(models.clone()), Log::default());
    let textures = Textures::open(install, None, 0, &log);
    let materials = Materials::new(install, &textures, DVec3::ZERO, &log);
    let (mut matches, mut total, mut joined) = ([0; 4], 0, Tally::default());
    progress.begin("Scoring module ranges", pieces.len())?;
    for ((season, category, name), pieces) in pieces {
        progress.step()?;
        let Ok(source) = libraries.source(models, *season, category, name, 0) else { continue };
        let drawn = CANDIDATES.map(|(x_range, ..)| model::load(&store, &source, 0, x_range, &log));
        let layers = look::of(&drawn[0], 0, *season, &materials).layers;
        if layers.iter().flat_map(|layer| &layer.parts).all(|part| part.bend == Bend::Rigid) {
            continue;
        }
        let (lengths, ranges) = (Vec::from_iter(pieces.paths.iter().map(length)), drawn.map(|drawn| drawn.x_range));
        total += lengths.len();
        for (count, range) in matches.iter_mut().zip(ranges) {
            let fits = |length: &&f64| range.is_some_and(|[start, end]| (end - start - **length).abs() <= TOLERANCE);
            *count += lengths.iter().filter(fits).count();
        }
        ranges[0].into_iter().for_each(|range| joined.merge(pieces.joined(range)));
    }
    Ok([module_range(matches, total), rigid_pieces(&joined)])
}

fn module_range(matches: [usize; 4], total: usize) -> Guess {
    // The published scores of three candidates lie within half a percent, so a small lead proves nothing.
    let is_beaten = matches.iter().any(|&other| other > matches[0] + total / 100);
    let verdict = match is_beaten {
        true => Verdict::Contradicted,
        false if 2 * matches[0] > total => Verdict::BorneOut,
        false => Verdict::CannotTell,
    };
    let line = |((_, name, published), count): (&(XRange, &str, u64), usize)| {
        format!(
            "{name}: {count} of {total} curve lengths match within 2 mm (published: {published} of {PUBLISHED_CURVES})"
        )
    };
    let figures = Vec::from_iter(CANDIDATES.iter().zip(matches).map(line));
    guess("The range that a bend maps", "That of the model's LOD files", verdict, figures)
}

fn rigid_pieces(joined: &Tally<bool>) -> Guess {
    let (joined, alone) = (joined.get(true), joined.get(false));
    guess(
        "A sentinel, non-finite or zero-length curve",
        "The piece is placed rigidly",
        Verdict::of_most(joined, alone),
        [format!("{joined} of {} such pieces then meet another of their model, end to end", joined + alone)],
    )
}

/// By Simpson's rule.
fn length(path: &Cubic) -> f64 {
    const STEPS: u8 = 8;
    let speed = |step: u8, share: f64| path.slope((f64::from(step) + share) / f64::from(STEPS)).length();
    (0..STEPS).map(|step| speed(step, 0.0) + 4.0 * speed(step, 0.5) + speed(step, 1.0)).sum::<f64>()
        / f64::from(6 * STEPS)
}

/// A season, a category and a name.
pub type TemplateName = (Season, String, String);
