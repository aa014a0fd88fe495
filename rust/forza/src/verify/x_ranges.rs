//! Which extent of a model the game maps onto a curve is stored nowhere. The right one matches the curves' lengths.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use trackside_scene::{Bend, Note, Progress, Result, Season, Seasons};

use crate::archive::Chunk;
use crate::install::Install;
use crate::look;
use crate::material::{Materials, Textures};
use crate::model::{self, Store};
use crate::options::XRange;
use crate::shared::Log;
use crate::world::templates::Libraries;

const TOLERANCE: f64 = 0.002;
const PUBLISHED_CURVES: u64 = 172_719;
const CANDIDATES: [(XRange, &str, u64); 4] = [
    (XRange::LodFiles, "lod-files", 148_401),
    (XRange::AllFiles, "all-files", 148_370),
    (XRange::Lod0, "lod0", 147_564),
    (XRange::Library, "library", 128_377),
];

/// A season, a category and a name.
pub type Template = (Season, String, String);
/// The lengths of each template's curves.
pub type Curves = BTreeMap<Template, Vec<f64>>;

/// `None` if the libraries cannot be read, which another check reports.
pub fn score(
    install: &Install,
    track: &Path,
    chunk: Arc<Chunk>,
    curves: &Curves,
    progress: &Progress,
) -> Result<Option<Note>> {
    let Ok(libraries) = Libraries::read(track, Seasons::ALL) else { return Ok(None) };
    let (store, log) = (Store::Chunk(chunk.clone()), Log::default());
    let textures = Textures::open(install, None, 0, &log);
    let materials = Materials::new(install, &textures, &[], std::iter::empty(), DVec3::ZERO, &log);
    let (mut matches, mut total) = ([0; 4], 0);
    progress.begin("Scoring module ranges", curves.len())?;
    for ((season, category, name), lengths) in curves {
        progress.step()?;
        let Ok(source) = libraries.source(&chunk, *season, category, name, 0) else { continue };
        let drawn = CANDIDATES.map(|(x_range, ..)| model::load(&store, &source, 0, x_range, &log));
        let layers = look::layers(&drawn[0], 0, *season, &materials);
        if layers.iter().flat_map(|layer| &layer.parts).all(|part| part.bend == Bend::Rigid) {
            continue;
        }
        total += lengths.len();
        for (count, range) in matches.iter_mut().zip(drawn.map(|drawn| drawn.x_range)) {
            let fits = |length: &&f64| range.is_some_and(|[start, end]| (end - start - **length).abs() <= TOLERANCE);
            *count += lengths.iter().filter(fits).count();
        }
    }
    let line = |((_, name, published), count): (&(XRange, &str, u64), usize)| {
        format!("{name}: {count} of {total} (published: {published} of {PUBLISHED_CURVES})")
    };
    let heading = "Curves of bending models whose length each x range matches within 2 mm";
    Ok(Some(Note { heading, lines: CANDIDATES.iter().zip(matches).map(line).collect() }))
}
