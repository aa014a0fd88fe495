//! What a race adds to the free-roam world, and what it takes away.

use std::fs::File;
use std::io::BufReader;

use glam::{DAffine3, DVec3, Vec3Swizzles};
use rstar::RTree;
use trackside_scene::{Bounds, Error, Key, Placement, Report, Result};

use super::{Item, ModelSource, Scope, Selection, UNUSABLE, is_usable};
use crate::archive::Zip;
use crate::axes;
use crate::format::contents::{below_media, file_name};
use crate::format::places::{Addition, RouteDefinition, rows_of_guids};
use crate::install::{self, Install};
use crate::model::{ModelFile, TrackModels};

/// The category of a race's own objects.
pub const CATEGORY: &str = "Race";
pub const REMOVED: &str = "Placements that the race removes";
pub const KEPT: &str = "Ground that the race hides, kept because a model that it adds is not in the game's files";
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
    lacks_a_model: bool,
}

impl Race {
    /// A race whose definition is missing or damaged still has its corridor.
    pub fn read(install: &Install, models: &TrackModels, id: u32, report: &mut Report) -> Self {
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
        let lacks_a_model = additions.iter().any(|addition| models.files(&addition.model).is_empty());
        Self { id: Some(id), additions, removed_positions: RTree::bulk_load(positions), removed_rows, lacks_a_model }
    }

    /// Whether a model that it hides stays. Nothing links an addition to what it replaces, so any missing one may have
    /// been the race's own ground.
    pub fn spares(&self, model_path: &str) -> bool {
        let is_ground = |folder: &str| matches!(folder, "plots" | "plinths");
        self.lacks_a_model && below_media(model_path).rsplit('\\').skip(1).any(is_ground)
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
pub fn select(models: &TrackModels, scope: &Scope, selection: &mut Selection) {
    const ABSENT: &str = "Objects of the race whose model is not in the game's files, as in a healthy install";
    let (category, request) = ([CATEGORY.to_string()], scope.request);
    for addition in scope.race.additions.iter().filter(|_| request.categories.allow(CATEGORY)) {
        let path = addition.model.as_str();
        let transform = addition.rows.map(|[x, y, z, position]| axes::transform([x, y, z], position));
        let Some(transform) = transform.filter(is_usable) else {
            selection.report.warn(UNUSABLE, format_args!("the race's {}", file_name(path)));
            continue;
        };
        let files = models.files(path);
        let reach = reach(models, &files, &transform);
        let (low, high) = (reach.min.xy(), reach.max.xy());
        if request.region.is_some_and(|region| !region.meets(low, high)) || !scope.owns(low.midpoint(high)) {
            continue;
        }
        if files.is_empty() {
            selection.report.count(ABSENT, 1);
            selection.report.note(ABSENT, file_name(path));
            continue;
        }
        let source = ModelSource::Template { files, library_range: [0; 2], lod: scope.lod(low, high) };
        let id = Key::of((&category, path, transform.to_cols_array().map(f64::to_bits)));
        let item = Item { placement: Placement { id, transform, variation: [1.0; 2], frame: 0 }, curve: None };
        selection.race.added.push(id);
        selection.add(&category, [Some(&source); 4], [(request.seasons, addition.variant, item)]);
    }
}

/// Where an addition is: its position, unless that is the origin and its vertices are in world space.
fn reach(models: &TrackModels, files: &[usize], transform: &DAffine3) -> Bounds {
    let in_world_space = files.iter().filter(|_| transform.translation.length() <= TOLERANCE);
    let boxes = in_world_space.filter_map(|&file| Some(ModelFile::parse(&models.read(file).ok()?).ok()?.bounds));
    let bounds = boxes.filter(|bounds| !bounds.is_empty()).reduce(Bounds::union);
    bounds.map_or_else(|| Bounds::from_iter([transform.translation]), |bounds| bounds.transformed(transform))
}
