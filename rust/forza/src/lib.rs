//! Reads Forza Horizon 6 tracks, and loose models of any Forza since Horizon 2, into a [`Scene`].
//!
//! `format` mirrors the disk. `world` selects what a region draws, `model` and `material` resolve what it looks like,
//! and `assemble` turns that into a plan.

mod archive;
mod assemble;
mod assets;
mod axes;
mod cache;
mod catalogue;
mod cells;
mod format;
mod install;
mod look;
mod material;
mod model;
#[doc(hidden)]
pub mod parsers;
mod pause_map;
mod places;
mod shared;
mod verify;
mod world;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec3;
use trackside_scene::{
    Categories, Error, Focus, Key, Overview, Places, Plan, Progress, Region, Report, Request, Result, Scene, Season,
    Seasons, Track,
};

pub use catalogue::catalogue;
pub use verify::verify;

use archive::Chunk;
use install::Install;
use model::Store;
use world::race::Race;
use world::{Scope, Selection};

/// The game's title.
pub const GAME: &str = "Forza Horizon 6";

const UNUSUAL_VALUES: &str = "Files with unusual values in fields thought constant, read anyway";

/// Whether `path` is a loose model.
pub fn is_model(path: &Path) -> bool {
    install::has_extension(path, "modelbin") && path.is_file()
}

/// Whether `path` is an install, a track folder, or a file in either.
pub fn is_track(path: &Path) -> bool {
    Install::discover(path).is_some()
}

/// A track whose first chunk is open.
struct Opened {
    install: Install,
    folder: PathBuf,
    chunk: Arc<Chunk>,
    track: Track,
    report: Report,
}

fn find_track(path: &Path) -> Result<(Install, PathBuf)> {
    let install = Install::discover(path).unwrap_or_default();
    let folder = install.track.clone().ok_or_else(|| Error::at(path, "it holds no Forza Horizon 6 track"))?;
    Ok((install, folder))
}

fn open(path: &Path, progress: &Progress) -> Result<Opened> {
    let ((install, folder), mut report) = (find_track(path)?, Report::default());
    progress.begin("Reading the track's index", 1)?;
    let chunk = Arc::new(Chunk::open(&folder, 0, &mut report)?);
    Ok(Opened { track: identify(&folder, chunk.fingerprint()), install, folder, chunk, report })
}

/// Plans the import of a region of the track at `path`.
pub fn load_track(path: &Path, request: &Request, progress: &Progress) -> Result<Scene> {
    let Opened { install, folder, chunk, track, mut report } = open(path, progress)?;
    let (area, line) = places::area(&install, &folder, request)?;
    let area = area.unwrap_or_else(|| chunk.default_region().into());
    let race = match request.focus {
        Some(Focus::Route { id, .. }) => Race::read(&install, id, &mut report),
        _ => Race::default(),
    };

    let mut selection = Selection::new(request.present(&track), report);
    world::select(&folder, &chunk, &Scope::new(request, &area, race), progress, &mut selection)?;
    if selection.is_empty() && request.tile.is_none() {
        let advice = match selection.report.section(world::GATED) {
            Some(_) => " but for Gated Content, which is turned off".into(),
            None if request.categories != Categories::default() => " of the chosen categories".into(),
            None => format!("; try {}", chunk.default_region()),
        };
        return Err(Error::at(&folder, format!("{area} is empty{advice}")));
    }
    let plan = Plan { track, area: Some(area.clone()), line, seasons: request.seasons, ..Plan::default() };
    let scene = assemble::scene(plan, selection, Store::Chunk(chunk), &install, request, progress)?;
    let plan = &scene.plan;
    if plan.groups.is_empty() && plan.report.section(world::PRESENT).is_none() && request.tile.is_none() {
        let cause = plan.report.warnings().next().unwrap_or("it holds only things that the game does not draw");
        return Err(Error::at(&folder, format!("nothing in {area} could be imported ({cause})")));
    }
    Ok(scene)
}

/// The names by which a region of the track at `path` can be chosen.
pub fn places(path: &Path, progress: &Progress) -> Result<Places> {
    let Opened { install, folder, chunk, track, mut report } = open(path, progress)?;
    Ok(Places {
        game: GAME,
        name: track.name,
        extent: Some(chunk.extent()),
        default_region: Some(chunk.default_region()),
        places: places::named(&folder, &mut report),
        routes: places::routes(&install, &mut report),
        categories: world::categories(&world::rule_placed::Files::default()),
        cell_size: Some(cells::TERRAIN_CELL),
        levels: Vec::new(),
        report,
    })
}

/// The track at `path`, and the ground of it that a request covers.
pub fn area(path: &Path, request: &Request, progress: &Progress) -> Result<(Track, trackside_scene::Area)> {
    let Opened { install, folder, chunk, track, .. } = open(path, progress)?;
    Ok((track, places::area(&install, &folder, request)?.0.unwrap_or_else(|| chunk.default_region().into())))
}

/// The pause menu's map of the track at `path`, or else a drawing of its coarsest models.
pub fn overview(path: &Path, season: Season, progress: &Progress) -> Result<Overview> {
    /// On a wider track, anything but the terrain would be smaller than a pixel and take minutes.
    const WIDEST_IN_FULL: f64 = 2048.0;
    let Opened { install, chunk, track, mut report, .. } = open(path, progress)?;
    let (extent, suggested): (Region, _) = (chunk.extent(), chunk.default_region());
    match pause_map::read(&install, season, extent) {
        Ok(Some((picture, region))) => {
            return Ok(Overview { track, region, suggested, picture, is_game_map: true, report });
        }
        Ok(None) => {}
        Err(error) => report.warn("The game's map cannot be read, so the terrain is drawn", error),
    }
    let is_wide = (extent.max - extent.min).max_element() > WIDEST_IN_FULL;
    let request = Request {
        region: Some(extent),
        seasons: season.into(),
        lod: Request::COARSEST,
        texture_limit: 0,
        categories: Categories { only: Vec::from_iter(is_wide.then(|| "Terrain".into())), without: Vec::new() },
        ..Request::default()
    };
    let drawn = Overview::draw(&load_track(path, &request, progress)?, progress)?;
    Ok(Overview { suggested, report, ..drawn })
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
