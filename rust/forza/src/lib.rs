//! Reads Forza Horizon 6 tracks, and loose models of any Forza since Horizon 2, into a [`Scene`].
//!
//! `format` mirrors the disk. `world` selects what a region draws, `model` and `material` resolve what it looks like,
//! and `assemble` turns that into a plan.

mod archive;
mod assemble;
mod assets;
mod axes;
mod format;
mod index;
mod install;
mod look;
mod material;
mod model;
mod shared;
mod world;

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use trackside_scene::{Error, Key, Plan, Progress, Report, Request, Result, Scene, Seasons, Track};

use archive::Chunk;
use index::Index;
use install::Install;
use model::Store;
use world::Selection;

const UNUSUAL_VALUES: &str = "Files with unusual values in fields thought constant, read anyway";

/// Whether `path` is a loose model.
pub fn is_model(path: &Path) -> bool {
    install::has_extension(path, "modelbin") && path.is_file()
}

/// Whether `path` is an install, a track folder, or a file in either.
pub fn is_track(path: &Path) -> bool {
    Install::discover(path).is_some()
}

/// Plans the import of a region of the track at `path`.
pub fn load_track(path: &Path, request: &Request, progress: &Progress) -> Result<Scene> {
    let install = Install::discover(path).unwrap_or_default();
    let folder = install.track.as_deref().ok_or_else(|| Error::at(path, "it holds no Forza Horizon 6 track"))?;
    progress.begin("Reading the track's index", 1)?;
    let mut report = Report::default();
    let index = Index::new(Arc::new(Chunk::open(folder, 0, &mut report)?));
    let track = identify(folder, index.chunk.fingerprint());
    let region = request.region.unwrap_or_else(|| index.default_region());

    let mut selection = Selection::new(request.present(&track), report);
    world::select(folder, &index, region, request, progress, &mut selection)?;
    if selection.is_empty() {
        let advice = match selection.report.section(world::GATED) {
            Some(_) => " but for Gated Content, which is turned off".into(),
            None => format!("; try {}", index.default_region()),
        };
        return Err(Error::at(folder, format!("the region from {region} is empty{advice}")));
    }
    let plan = Plan { track, region: Some(region), seasons: request.seasons, ..Plan::default() };
    let scene = assemble::scene(plan, selection, Store::Chunk(index.chunk), &install, request, progress)?;
    let plan = &scene.plan;
    if plan.groups.is_empty() && plan.report.section(world::PRESENT).is_none() {
        let cause = plan.report.warnings().next().unwrap_or("it holds only things that the game does not draw");
        return Err(Error::at(folder, format!("nothing in the region from {region} could be imported ({cause})")));
    }
    Ok(scene)
}

/// Plans the import of one `.modelbin`. Materials come from the install that it lies in, if there is one.
pub fn load_model(path: &Path, request: &Request, progress: &Progress) -> Result<Scene> {
    let bytes = install::read(path)?;
    let store = Store::Loose { path: path.into(), bytes: bytes.into() };
    let around = Install::around(path);
    let install =
        around.media.as_deref().filter(|_| around.track.is_none()).and_then(Install::discover).unwrap_or(around);
    let track = Track { name: store.name(0), ..identify(path, store.fingerprint()) };
    let plan = Plan { track, seasons: request.seasons, ..Plan::default() };
    let mut scene =
        assemble::scene(plan, Selection::of_loose_model(request.seasons), store, &install, request, progress)?;
    let plan = &mut scene.plan;
    if plan.groups.is_empty() {
        // The warning already names the file.
        let cause = plan.report.warnings().next().and_then(|line| line.strip_prefix(&format!("{}: ", path.display())));
        return Err(Error::at(path, cause.unwrap_or("it has no mesh that the game draws")));
    }
    // A model that never changes needs no view layers.
    if plan.groups.iter().flat_map(|group| &group.shown).all(|shown| shown.seasons == request.seasons) {
        plan.seasons = Seasons::NONE;
        plan.groups.iter_mut().flat_map(|group| &mut group.shown).for_each(|shown| shown.seasons = Seasons::ALL);
    }
    Ok(scene)
}

/// The nodes of a `Route<id>.owt` in absolute scene coordinates, and whether they form a loop.
pub fn race_line(path: &Path) -> Result<(Vec<DVec3>, bool)> {
    let line = format::owt::RaceLine::parse(&install::read(path)?).map_err(|cause| Error::at(path, cause))?;
    Ok((line.nodes.into_iter().map(axes::point).collect(), line.is_loop))
}

fn identify(path: &Path, fingerprint: Key) -> Track {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    // In title case, because the case on disk differs between installs.
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    Track { name: world::title_case(&name), location: Key::of_bytes(path.as_os_str().as_encoded_bytes()), fingerprint }
}
