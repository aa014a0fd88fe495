//! A strict read of a whole track.

mod census;
mod entries;
mod loose;
mod references;
mod x_ranges;
mod zips;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use trackside_scene::{Audit, Error, Progress, Report, Result};

use crate::archive::Chunk;
use crate::format::contents::Resource;
use crate::install;
use census::Census;
use entries::Findings;

const OPENS: &str = "Archives open, and their companions fit them";
const USUAL: &str = "Fields that are thought constant have their usual values";
/// How many entries are read between two merges of their findings.
const BATCH: usize = 4096;

/// Reads every byte of the track or the loose model at `path`.
pub fn verify(path: &Path, progress: &Progress) -> Result<Audit> {
    let (mut audit, mut census) = (Audit::of(crate::GAME), Census::default());
    let (mut curves, mut references) = (x_ranges::Curves::default(), references::References::default());
    let mut merge = |audit: &mut Audit, census: &mut Census, subject: std::fmt::Arguments, found: Findings| {
        found.checks.into_iter().for_each(|(name, outcome)| _ = audit.check(name, subject, outcome));
        found.counts.into_iter().for_each(|(name, count)| census.add(name, count));
        found.curves.into_iter().for_each(|(template, lengths)| curves.entry(template).or_default().extend(lengths));
        references.merge(found.references);
    };
    if crate::is_model(path) {
        merge(
            &mut audit,
            &mut census,
            format_args!("the model"),
            Findings::of(Resource::MODEL, Ok(install::read(path)?)),
        );
        audit.census = census.counts(false);
        return Ok(audit);
    }

    let ((install, track), mut first) = (crate::find_track(path)?, None);
    // An archive whose list is there has gone missing, which is not the same as never having been installed.
    let listed = (0..10).filter(|number| install::find(&track, &format!("ChunkMap{number}.dat")).is_some());
    for number in BTreeSet::from_iter(Chunk::numbers(&track).chain(listed)) {
        let opened = Chunk::open_afresh(&track, number, &mut Report::default()).map_err(Error::cause);
        let Some(chunk) = audit.check(OPENS, format_args!("chunk {number}"), opened) else { continue };
        audit.check(USUAL, format_args!("chunk {number}"), usual(chunk.archive.has_usual_constants));
        let end = if chunk.archive.has_stray_bytes() { Err("it has stray bytes".into()) } else { Ok(()) };
        audit.check("Archives end with their last entry", format_args!("chunk {number}"), end);
        let count = chunk.archive.entries.len();
        census.add(format!("Entries of chunk {number}"), count);
        progress.begin(if number == 0 { "Reading models and placements" } else { "Reading textures" }, count)?;
        for start in (0..count).step_by(BATCH) {
            let read = |entry| Findings::of(chunk.kind(entry), chunk.archive.read(entry, None));
            let batch = (start..count.min(start + BATCH)).into_par_iter();
            let batch: Vec<Findings> =
                batch.map(|entry| progress.step().map(|()| read(entry))).collect::<Result<_>>()?;
            for (found, entry) in batch.into_iter().zip(start..) {
                merge(&mut audit, &mut census, format_args!("chunk {number}, entry {entry}"), found);
            }
        }
        first = first.or((number == 0).then(|| Arc::new(chunk)));
    }
    progress.begin("Reading the loose files", 1)?;
    loose::verify(&install, &track, first.as_deref(), &mut audit, &mut census);
    zips::verify(&install, &mut audit, &mut census, progress)?;
    if let Some(chunk) = first {
        progress.begin("Following references", 1)?;
        references.verify(&install, &track, chunk.clone(), &mut audit, &mut census);
        audit.notes.extend(x_ranges::score(&install, &track, chunk, &curves, progress)?);
    }
    audit.census = census.counts(true);
    Ok(audit)
}

fn usual(is_usual: bool) -> std::result::Result<(), String> {
    is_usual.then_some(()).ok_or_else(|| "one has another value".into())
}
