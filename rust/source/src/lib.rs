//! Tells which game a path holds. This is the only route from the command and from Python to the readers.

mod installs;

use std::path::Path;

use glam::{DVec3, Vec3Swizzles};
use trackside_scene::{
    Area, Audit, Catalogue, Error, Overview, Places, Progress, Region, Request, Result, Scene, Season, Track,
    catch_panic,
};

pub use installs::{Install, installs};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Track,
    Model,
    Level,
}

/// Runs `work` on whatever is at `path`. A bug in a reader comes back as an error.
fn with<T>(path: &Path, work: impl FnOnce(Kind) -> Result<T>) -> Result<T> {
    const NOTHING: &str = "there is no track here; choose the game's folder, the one that holds \"media\", or a .forge";
    path.metadata().map_err(|error| Error::io(path, &error))?;
    catch_panic(&path.display().to_string(), || match path {
        _ if trackside_anvil::recognises(path) => work(Kind::Level),
        _ if trackside_forza::is_model(path) => work(Kind::Model),
        _ if trackside_forza::is_track(path) => work(Kind::Track),
        _ => Err(Error::at(path, NOTHING)),
    })
}

/// Plans the import of whatever is at `path`.
pub fn load(path: &Path, request: &Request, progress: &Progress) -> Result<Scene> {
    let mut scene = with(path, |kind| {
        request.check().map_err(|cause| Error::at(path, cause))?;
        match kind {
            Kind::Track => trackside_forza::load_track(path, request, progress),
            _ if request.focus.is_some() => Err(Error::at(path, "it has no named places, races or terrain cells")),
            Kind::Model => trackside_forza::load_model(path, request, progress),
            Kind::Level => trackside_anvil::load(path, request, progress),
        }
    })?;
    scene.check_archives()?;
    if let Some(budget) = request.bend_budget {
        scene.plan.limit_bending(budget);
    }
    Ok(scene)
}

/// What is at `path`, and the names by which part of it can be chosen.
pub fn places(path: &Path, progress: &Progress) -> Result<Places> {
    with(path, |kind| match kind {
        Kind::Track => trackside_forza::places(path, progress),
        Kind::Level => trackside_anvil::places(path),
        Kind::Model => {
            let name = trackside_forza::load_model(path, &Request::default(), progress)?.plan.track.name;
            Ok(Places { game: "Forza", name, ..Places::default() })
        }
    })
}

/// The track, and the ground of it that a request covers, for cutting it into tiles.
pub fn area(path: &Path, request: &Request, progress: &Progress) -> Result<(Track, Area)> {
    with(path, |kind| match kind {
        Kind::Track => {
            request.check().map_err(|cause| Error::at(path, cause))?;
            trackside_forza::area(path, request, progress)
        }
        Kind::Model => Err(Error::at(path, "one model cannot be cut into tiles")),
        Kind::Level => {
            let plan = load(path, &Request { texture_limit: 0, ..request.clone() }, progress)?.plan;
            let feet =
                plan.groups.iter().flat_map(|group| group.placements()).map(|one| one.transform.translation.xy());
            let region = request.region.unwrap_or_else(|| Region::around(feet).grown(1.0));
            Ok((plan.track, region.into()))
        }
    })
}

/// A picture of all that is at `path`, from above.
pub fn overview(path: &Path, season: Season, progress: &Progress) -> Result<Overview> {
    with(path, |kind| match kind {
        Kind::Track => trackside_forza::overview(path, season, progress),
        _ => Overview::draw(&load(path, &Request { texture_limit: 0, ..Request::default() }, progress)?, progress),
    })
}

/// The files in the archives at `path`.
pub fn catalogue(path: &Path) -> Result<Catalogue> {
    with(path, |kind| match kind {
        Kind::Track => trackside_forza::catalogue(path),
        Kind::Level => trackside_anvil::catalogue(path),
        Kind::Model => Err(Error::at(path, "it is one model, and no archive")),
    })
}

/// Reads all that is at `path`, strictly. Damage is a finding, and no error.
pub fn verify(path: &Path, progress: &Progress) -> Result<Audit> {
    with(path, |kind| match kind {
        Kind::Track | Kind::Model => trackside_forza::verify(path, progress),
        Kind::Level => trackside_anvil::verify(path, progress),
    })
}

/// The points of a race line file in absolute scene coordinates, and whether they form a loop.
pub fn race_line(path: &Path) -> Result<(Vec<DVec3>, bool)> {
    trackside_forza::race_line(path)
}
