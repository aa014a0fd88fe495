//! Tells which game a path holds. This is the only route from the command and from Python to the readers.

use std::path::Path;

use glam::DVec3;
use trackside_scene::{Error, Progress, Request, Result, Scene, catch_panic};

/// Plans the import of whatever is at `path`.
pub fn load(path: &Path, request: &Request, progress: &Progress) -> Result<Scene> {
    path.metadata().map_err(|error| Error::io(path, &error))?;
    if request.seasons.is_empty() {
        return Err(Error::at(path, "no season is chosen"));
    }
    if request.region.is_some_and(|region| !(region.min.is_finite() && region.min.cmplt(region.max).all())) {
        return Err(Error::at(path, "the region is empty, as it has no width or no depth"));
    }
    catch_panic(&path.display().to_string(), || {
        if trackside_anvil::recognises(path) {
            trackside_anvil::load(path, request, progress)
        } else if trackside_forza::is_model(path) {
            trackside_forza::load_model(path, request, progress)
        } else if trackside_forza::is_track(path) {
            trackside_forza::load_track(path, request, progress)
        } else {
            Err(Error::at(
                path,
                "there is no track here; choose the game's folder, the one that holds \"media\", or a .forge",
            ))
        }
    })
}

/// The points of a race line file in absolute scene coordinates, and whether they form a loop.
pub fn race_line(path: &Path) -> Result<(Vec<DVec3>, bool)> {
    trackside_forza::race_line(path)
}
