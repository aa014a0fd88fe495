//! What a race adds to the free-roam world, and what it takes away.

use std::fs::File;
use std::io::BufReader;

use glam::{DVec3, Vec3Swizzles};
use rstar::RTree;
use trackside_scene::{Error, Key, Placement, Report, Result};

use super::{Item, Scope, Selection, Source, UNUSABLE, is_usable};
use crate::archive::{Chunk, Zip};
use crate::axes;
use crate::format::contents::{file_name, normalise};
use crate::format::places::{Addition, RouteDefinition, rows_of_guids};
use crate::install::{self, Install};

/// The category of a race's own objects.
pub const CATEGORY: &str = "Race";
pub const REMOVED: &str = "Placements that the race removes";
const UNREADABLE: &str = "Changes of the race that cannot be read, left unmade";
/// A removal names its object by a position within this many metres.
const TOLERANCE: f64 = 0.1;

/// The changes of one race; by default, none.
#[derive(Default)]
pub struct Race {
    pub id: Option<u32>,
    additions: Vec<Addition>,
    removed_positions: RTree<[f64; 3]>,
    /// Models in world space all stand at the origin, so they are named by their rows of the `.pvs`.
    pub removed_rows: Vec<usize>,
}

impl Race {
    /// A race whose definition is missing or damaged still has its corridor.
    pub fn read(install: &Install, id: u32, report: &mut Report) -> Self {
        let definition = definition(install, id).map_err(|error| report.warn(UNREADABLE, error));
        if definition == Ok(None) {
            report.note("Races with no definition, which add and remove nothing", format_args!("Route {id}"));
        }
        let RouteDefinition { additions, removals } = definition.ok().flatten().unwrap_or_default();
        let (by_guid, by_position): (Vec<_>, Vec<_>) =
            removals.iter().partition(|removal| DVec3::from(removal.position).length() <= TOLERANCE);
        let guids: Vec<&str> = by_guid.iter().map(|removal| removal.guid.as_str()).collect();
        let removed_rows = rows(install, &guids).map_err(|error| report.warn(UNREADABLE, error)).unwrap_or_default();
        let positions = by_position.iter().map(|removal| axes::point(removal.position).to_array()).collect();
        Self { id: Some(id), additions, removed_positions: RTree::bulk_load(positions), removed_rows }
    }

    /// Whether it takes away what stands at a position.
    pub fn removes(&self, position: DVec3) -> bool {
        self.removed_positions.locate_within_distance(position.to_array(), TOLERANCE * TOLERANCE).next().is_some()
    }
}

pub fn definition(install: &Install, id: u32) -> Result<Option<RouteDefinition>> {
    let track = install.track_name();
    let relative = format!("Stripped/gs/{track}/routedefinitions.zip");
    let Some(path) = install.media.as_deref().and_then(|media| install::find(media, &relative)) else {
        return Ok(None);
    };
    let (zip, wanted) = (Zip::open(&path)?, format!("route{id}_{track}.rtd"));
    let read = |name| RouteDefinition::parse(&zip.read(name)?).map_err(|cause| zip.fault(name, cause));
    zip.names().find(|name| file_name(name) == wanted).map(read).transpose()
}

/// The manifest is about 90 MB, so it is read only if it has to be.
fn rows(install: &Install, guids: &[&str]) -> Result<Vec<usize>> {
    let Some(track) = install.track.as_deref().filter(|_| !guids.is_empty()) else { return Ok(Vec::new()) };
    let path = install::require(track, "AssetManifest.xml")?;
    let file = File::open(&path).map_err(|error| Error::io(&path, &error))?;
    rows_of_guids(BufReader::new(file), guids).map_err(|cause| Error::at(&path, cause))
}

/// Adds the race's own objects, however narrow its corridor. Only a box leaves some out.
pub fn select(chunk: &Chunk, scope: &Scope, selection: &mut Selection) {
    const ABSENT: &str = "Objects of the race whose model is not in the game's files, as in a healthy install";
    let (category, request) = ([CATEGORY.to_string()], scope.request);
    for addition in scope.race.additions.iter().filter(|_| request.categories.allow(CATEGORY)) {
        let path = normalise(&addition.model);
        let path = path.strip_prefix("game:\\media\\").unwrap_or(&path);
        if !path.ends_with(".model") || path.split('\\').any(|folder| folder == "crowd_proxies") {
            continue;
        }
        let transform = addition.rows.map(|[x, y, z, position]| axes::transform([x, y, z], position));
        let Some(transform) = transform.filter(is_usable) else {
            selection.report.warn(UNUSABLE, format_args!("the race's {}", file_name(path)));
            continue;
        };
        let (files, place) = (chunk.names.model_files(path), transform.translation.xy());
        if request.region.is_some_and(|region| !region.contains(place)) || !scope.owns(place) {
            continue;
        }
        if files.is_empty() {
            selection.report.count(ABSENT, 1);
            selection.report.note(ABSENT, file_name(path));
            continue;
        }
        let source = Source::Template { files, library_range: [0; 2], lod: scope.lod(place, place) };
        let id = Key::of((&category, path, transform.to_cols_array().map(f64::to_bits)));
        let item = Item { placement: Placement { id, transform, variation: [1.0; 2] }, curve: None };
        selection.add(&category, [Some(&source); 4], [(request.seasons, addition.variant, item)]);
    }
}
