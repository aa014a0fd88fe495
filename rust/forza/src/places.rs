//! A track's landmarks, map regions, named spots and races, and the area that a request means.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use trackside_scene::{
    Area, Error, Focus, Line, Place, PlaceKind, Region, Report, Request, Result, Route, find_place, plain_name,
};

use crate::axes;
use crate::cells::TERRAIN_CELL;
use crate::format::Parsed;
use crate::format::places::{Named, game_objects, locators, trigger_zones};
use crate::install::{self, Install};
use crate::world::title_case;

const UNREADABLE: &str = "Files of places and routes that cannot be read";

/// The races of the open world whose names are published. The game's own list is in formats that are not.
const RACE_NAMES: [(u32, &str); 5] = [
    (281, "Highway Circuit"),
    (1023, "The Titan"),
    (4341, "Rainbow Bridge Descent"),
    (5411, "Hakone Nanamagari"),
    (5555, "Goliath"),
];

/// Every named place. Each file is optional, and a damaged one costs its own places.
pub fn named(track: &Path, report: &mut Report) -> Vec<Place> {
    let mut read = |path: Option<PathBuf>, parse: fn(&[u8]) -> Parsed<Vec<Named>>| {
        let parsed = path.map(|path| parse(&install::read(&path)?).map_err(|cause| Error::at(&path, cause)));
        parsed.and_then(|parsed| parsed.map_err(|error| report.warn(UNREADABLE, error)).ok()).unwrap_or_default()
    };
    let point = |kind| {
        move |Named { name, position, radius }| {
            let (name, centre) = (title_case(&name), axes::point(position));
            Place { name, kind, centre, radius, outline: Vec::new() }
        }
    };
    let landmarks = read(install::find(track, "triggerzones/tz_world_constraints/landmark_triggers.tz"), trigger_zones);
    let mut places: Vec<Place> = landmarks.into_iter().map(point(PlaceKind::Landmark)).collect();
    for path in install::find(track, "trackroutes").iter().flat_map(|folder| install::children(folder)) {
        if let Some(name) = between(&path, "map_region_", ".nt") {
            places.extend(region(&name, read(Some(path), locators)));
        }
    }
    let mut spots = read(install::find(track, "trackroutes/route0.nt"), locators);
    spots.extend(read(install::find(track, "Ribbon_00/GameObjs.xml"), game_objects));
    places.extend(spots.into_iter().filter(|spot| spot.position != [0.0; 3]).map(point(PlaceKind::Spot)));

    places.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
    let mut uses = BTreeMap::<String, usize>::new();
    for place in &mut places {
        let count = uses.entry(plain_name(&place.name)).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            place.name = format!("{} ({} {count})", place.name, place.kind.name());
        }
    }
    places
}

/// The corners are numbered in their order round the outline.
fn region(name: &str, mut corners: Vec<Named>) -> Option<Place> {
    corners.retain(|corner| corner.name.to_ascii_lowercase().starts_with("arena_"));
    corners.sort_by_key(|corner| corner.name.rsplit('_').next().and_then(|number| number.parse::<u32>().ok()));
    let corners: Vec<DVec3> = corners.iter().map(|corner| axes::point(corner.position)).collect();
    let outline: Vec<DVec2> = corners.iter().map(|corner| corner.xy()).collect();
    let centre = Region::around(outline.iter().copied()).centre().extend(corners.get(2)?.z);
    let radius = outline.iter().map(|corner| corner.distance(centre.xy())).fold(0.0, f64::max);
    Some(Place { name: title_case(name), kind: PlaceKind::Region, centre, radius, outline })
}

/// The middle of a file's name in lower case, if it starts and ends so.
fn between(path: &Path, start: &str, end: &str) -> Option<String> {
    Some(path.file_name()?.to_str()?.to_ascii_lowercase().strip_prefix(start)?.strip_suffix(end)?.into())
}

pub fn route_files(install: &Install) -> BTreeMap<u32, PathBuf> {
    let relative = format!("OpenWorld/{}/AITracks", install.track_name());
    let folder = install.media.as_deref().and_then(|media| install::find(media, &relative));
    let files = folder.iter().flat_map(|folder| install::children(folder));
    files.filter_map(|path| Some((between(&path, "route", ".owt")?.parse().ok()?, path))).collect()
}

fn line(install: &Install, id: u32, path: &Path) -> Result<Line> {
    let Line { points, closed, .. } = crate::race_line(path)?;
    if points.iter().any(|point| point.abs().max_element() > 1e6) {
        return Err(Error::at(path, "it is damaged, as a node lies far off the map"));
    }
    let known = RACE_NAMES.iter().find(|(own, _)| *own == id && install.track_name() == "brio");
    let name = known.map_or_else(|| format!("Route {id}"), |(_, name)| format!("Route {id} ({name})"));
    Ok(Line { name, points, closed })
}

/// Every race that has a readable line.
pub fn routes(install: &Install, report: &mut Report) -> Vec<Route> {
    let read = |(id, path): (u32, PathBuf)| {
        let line = line(install, id, &path)?;
        Ok(Route { id, length: line.length(), closed: line.closed, bounds: line.bounds(), name: line.name })
    };
    let routes: Vec<Result<Route>> = route_files(install).into_par_iter().map(read).collect();
    routes.into_iter().filter_map(|route| route.map_err(|error| report.warn(UNREADABLE, error)).ok()).collect()
}

/// The area that a request names, if it names one, and the line of its race.
pub fn area(install: &Install, track: &Path, request: &Request) -> Result<(Option<Area>, Option<Line>)> {
    let mut race_line = None;
    let area = match &request.focus {
        None => return Ok((request.region.map(Area::from), None)),
        Some(Focus::Place { name, radius }) => {
            let mut report = Report::default();
            let places = named(track, &mut report);
            let fault = report.warnings().next().map(|fault| format!(" ({fault})")).unwrap_or_default();
            find_place(&places, name).map_err(|cause| Error::at(track, cause + &fault))?.area(*radius)
        }
        Some(Focus::Route { id, width }) => {
            let path = route_files(install).remove(id).ok_or_else(|| Error::at(track, format!("it has no route {id}")));
            Area::corridor(race_line.insert(line(install, *id, &path?)?), *width)
        }
        Some(Focus::Cells(cells)) => {
            let numbers: Vec<String> = cells.iter().map(|cell| format!("({}, {})", cell.x, cell.y)).collect();
            let phrase = format!("the terrain at cell {}", numbers.join(", "));
            Area::boxes(phrase, cells.iter().map(|&cell| Region::cell(cell, TERRAIN_CELL)).collect())
        }
    };
    Ok((Some(request.region.into_iter().fold(area, Area::within)), race_line))
}
