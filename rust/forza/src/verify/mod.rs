//! A strict read of a whole track.

mod census;
mod entries;
mod ground;
mod guesses;
mod light;
mod loose;
mod references;
mod roads;
mod zips;

use std::collections::BTreeSet;
use std::fmt::Arguments;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use trackside_scene::{Audit, Error, Progress, Report, Result, Seasons};

use crate::archive::Chunk;
use crate::cells::terrain_cell;
use crate::format::contents::Resource;
use crate::format::places::RouteDefinition;
use crate::install::{self, Install};
use crate::material::Chains;
use crate::model::TrackModels;
use crate::shared::Log;
use crate::world::templates::Libraries;
use census::Census;
use entries::Findings;
use ground::GroundFacts;
use guesses::materials::MaterialFacts;
use guesses::placements::{self, Models, PlacementFacts};
use guesses::{curves, stores};
use references::References;

const OPENS: &str = "Archives open, and their companions fit them";
const USUAL: &str = "Fields that are thought constant have their usual values";
/// How many entries are read between two merges of their findings.
const BATCH: usize = 4096;

/// Reads every byte of the track or the loose model at `path`.
pub fn verify(path: &Path, progress: &Progress) -> Result<Audit> {
    // Faults of materials have a check of their own, so this log is not read.
    let (mut survey, log) = (Survey { audit: Audit::of(crate::GAME), ..Survey::default() }, Log::default());
    if crate::is_model(path) {
        let install = Install::default();
        let found = Findings::of(Resource::MODEL, Ok(install::read(path)?), None, &Chains::open(&install, &log));
        survey.merge(format_args!("the model"), 0, found);
        return Ok(Audit { census: survey.census.counts(false), ..survey.audit });
    }

    let ((install, track), mut first) = (crate::find_track(path)?, None);
    let chains = Chains::open(&install, &log);
    // An archive whose list is there has gone missing, which is not the same as never having been installed.
    let listed = (0..10).filter(|number| install::find(&track, &format!("ChunkMap{number}.dat")).is_some());
    for number in BTreeSet::from_iter(Chunk::numbers(&track).chain(listed)) {
        let chunk = survey.read_chunk(&track, number, &chains, progress)?;
        first = first.or(chunk.filter(|_| number == 0).map(Arc::new));
    }
    progress.begin("Reading the loose files", 1)?;
    let (by_hand, races) = loose::verify(&install, &track, first.as_deref(), &mut survey.audit, &mut survey.census);
    survey.placements.merge(by_hand);
    roads::verify(&install, &track, &mut survey.audit, &mut survey.census);
    zips::verify(&install, &mut survey.audit, &mut survey.census, progress)?;
    if let Some(chunk) = first {
        survey.follow_references(&install, &track, chunk, &races, &chains, progress)?;
    }
    Ok(Audit { census: survey.census.counts(true), ..survey.audit })
}

/// All that has been found so far.
#[derive(Default)]
struct Survey {
    audit: Audit,
    census: Census,
    references: References,
    placements: PlacementFacts,
    materials: MaterialFacts,
    ground: GroundFacts,
    models: Models,
}

impl Survey {
    fn merge(&mut self, subject: Arguments, file: usize, found: Findings) {
        found.checks.into_iter().for_each(|(name, outcome)| _ = self.audit.check(name, subject, outcome));
        found.counts.into_iter().for_each(|(name, count)| self.census.add(name, count));
        self.references.merge(found.references);
        self.placements.merge(found.placements);
        self.materials.merge(found.materials);
        self.ground.merge(found.ground);
        self.models.extend(found.model.map(|facts| (file, facts)));
    }

    fn read_chunk(
        &mut self,
        track: &Path,
        number: usize,
        chains: &Chains,
        progress: &Progress,
    ) -> Result<Option<Chunk>> {
        let opened = Chunk::open_afresh(track, number, &mut Report::default()).map_err(Error::cause);
        let Some(chunk) = self.audit.check(OPENS, format_args!("chunk {number}"), opened) else { return Ok(None) };
        self.audit.check(USUAL, format_args!("chunk {number}"), usual(chunk.archive.has_usual_constants));
        let end = if chunk.archive.has_stray_bytes() { Err("it has stray bytes".into()) } else { Ok(()) };
        self.audit.check("Archives end with their last entry", format_args!("chunk {number}"), end);
        let count = chunk.archive.entries.len();
        self.census.add(format!("Entries of chunk {number}"), count);
        progress.begin(if number == 0 { "Reading models and placements" } else { "Reading textures" }, count)?;
        let read = |entry| {
            Findings::of(chunk.kind(entry), chunk.archive.read(entry, None), terrain_cell(chunk.path(entry)), chains)
        };
        for start in (0..count).step_by(BATCH) {
            let batch = (start..count.min(start + BATCH)).into_par_iter();
            let batch: Vec<Findings> =
                batch.map(|entry| progress.step().map(|()| read(entry))).collect::<Result<_>>()?;
            for (found, entry) in batch.into_iter().zip(start..) {
                self.merge(format_args!("chunk {number}, entry {entry}"), entry, found);
            }
        }
        Ok(Some(chunk))
    }

    fn read_second_store(
        &mut self,
        files: BTreeSet<usize>,
        models: &TrackModels,
        chains: &Chains,
        progress: &Progress,
    ) -> Result<()> {
        progress.begin("Reading the second store", files.len())?;
        self.census.add("Model files of the second store that a library or a race names", files.len());
        let read = |file| Findings::of(Resource::MODEL, models.read(file).map_err(Error::cause), None, chains);
        let all = files.into_par_iter().map(|file| progress.step().map(|()| (file, read(file))));
        for (number, (file, found)) in all.collect::<Result<Vec<_>>>()?.into_iter().enumerate() {
            // The published counts are of the chunks alone.
            self.merge(format_args!("the second store, file {number}"), file, Findings { counts: Vec::new(), ..found });
        }
        Ok(())
    }

    /// Checks that what one file names is in another, and gives each guess its verdict, in the order of the manual.
    fn follow_references(
        &mut self,
        install: &Install,
        track: &Path,
        chunk: Arc<Chunk>,
        races: &[RouteDefinition],
        chains: &Chains,
        progress: &Progress,
    ) -> Result<()> {
        progress.begin("Following references", 1)?;
        // Libraries that cannot be read have failed a check of their own.
        let libraries = Libraries::read(track, Seasons::ALL);
        libraries.iter().for_each(|libraries| self.references.verify_libraries(libraries, &mut self.audit));
        let (libraries, models) = (libraries.unwrap_or_default(), Arc::new(TrackModels::new(install, chunk.clone())));
        let paths = stores::Paths::resolve(&libraries, races, &models);
        self.read_second_store(paths.zipped(), &models, chains, progress)?;
        let references = std::mem::take(&mut self.references);
        let of_textures = references.verify_materials(install, chunk, &mut self.audit, &mut self.census);

        let (facts, guesses) = (&self.placements, &mut self.audit.guesses);
        guesses.extend([facts.gating(), placements::namesakes(&libraries, &models)]);
        guesses.extend([facts.lacking_variants(&libraries, &models, &self.models), facts.variation(&self.models)]);
        guesses.extend(curves::guesses(install, &libraries, &models, &facts.pieces, progress)?);
        guesses.extend([paths.second_store(), paths.hidden_ground(races)]);
        guesses.extend(self.materials.guesses().into_iter().chain(of_textures));
        guesses.extend(self.ground.guesses());
        self.audit.notes.extend(self.ground.note());
        let of_skies = light::verify(install, &mut self.audit, &mut self.census);
        self.audit.guesses.push(of_skies);
        Ok(())
    }
}

fn usual(is_usual: bool) -> std::result::Result<(), String> {
    is_usual.then_some(()).ok_or_else(|| "one has another value".into())
}
