//! A track's landmarks, map regions, named spots and races, and the area that a request means.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use trackside_scene::{
    Area, Error, Focus, Place, PlaceKind, Region, Report, Request, Result, Route, find_place, plain_name,
};

use crate::axes;
use crate::cells::TERRAIN_CELL;
use crate::drive::{self, Drive};
use crate::format::Parsed;
use crate::format::places::{Named, game_objects, locators, trigger_zones};
use crate::install::{self, Install};
use crate::names::{ENGLISH, Names};
use crate::world::title_case;

const UNREADABLE: &str = "Files of places and routes that cannot be read";

/// The spheres of the landmarks; none if the track has no such file.
pub fn zones(track: &Path) -> Result<Vec<Named>> {
    read(install::find(track, "triggerzones/tz_world_constraints/landmark_triggers.tz"), trigger_zones)
}

fn read(path: Option<PathBuf>, parse: fn(&[u8]) -> Parsed<Vec<Named>>) -> Result<Vec<Named>> {
    path.map_or(Ok(Vec::new()), |path| parse(&install::read(&path)?).map_err(|cause| Error::at(&path, cause)))
}

/// Every named place. Each file is optional, and a damaged one costs its own places.
pub fn named(track: &Path, names: &mut Names, report: &mut Report) -> Vec<Place> {
    let mut readable =
        |found: Result<Vec<Named>>| found.map_err(|error| report.warn(UNREADABLE, error)).unwrap_or_default();
    let point = |kind, shown: Option<String>, Named { name, position, radius }| {
        let (id, centre) = (title_case(&name), axes::point(position));
        Place { name: shown.unwrap_or_else(|| id.clone()), id, kind, centre, radius, outline: Vec::new() }
    };
    let landmarks = readable(zones(track)).into_iter();
    let mut places: Vec<Place> =
        landmarks.map(|zone| point(PlaceKind::Landmark, names.landmark(&zone.name), zone)).collect();
    for path in install::find(track, "trackroutes").iter().flat_map(|folder| install::children(folder)) {
        if let Some(name) = between(&path, "map_region_", ".nt") {
            places.extend(region(&name, readable(read(Some(path), locators))));
        }
    }
    let mut spots = readable(read(install::find(track, "trackroutes/route0.nt"), locators));
    spots.extend(readable(read(install::find(track, "Ribbon_00/GameObjs.xml"), game_objects)));
    places.extend(
        spots.into_iter().filter(|spot| spot.position != [0.0; 3]).map(|spot| point(PlaceKind::Spot, None, spot)),
    );

    places.sort_by(|a, b| (a.kind, &a.id).cmp(&(b.kind, &b.id)));
    number_repeats(&mut places, |place| &mut place.id);
    places.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
    number_repeats(&mut places, |place| &mut place.name);
    places
}

fn number_repeats(places: &mut [Place], text: fn(&mut Place) -> &mut String) {
    let mut uses = BTreeMap::<String, usize>::new();
    for place in places {
        let (kind, text) = (place.kind.name(), text(place));
        let count = uses.entry(plain_name(text)).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            *text = format!("{text} ({kind} {count})");
        }
    }
}

/// The corners are numbered in their order round the outline.
fn region(name: &str, mut corners: Vec<Named>) -> Option<Place> {
    corners.retain(|corner| corner.name.to_ascii_lowercase().starts_with("arena_"));
    corners.sort_by_key(|corner| corner.name.rsplit('_').next().and_then(|number| number.parse::<u32>().ok()));
    let corners: Vec<DVec3> = corners.iter().map(|corner| axes::point(corner.position)).collect();
    let outline: Vec<DVec2> = corners.iter().map(|corner| corner.xy()).collect();
    let centre = Region::around(outline.iter().copied()).centre().extend(corners.get(2)?.z);
    let radius = outline.iter().map(|corner| corner.distance(centre.xy())).fold(0.0, f64::max);
    Some(Place { name: title_case(name), id: title_case(name), kind: PlaceKind::Region, centre, radius, outline })
}

/// The middle of a file's name in lower case, if it starts and ends so.
fn between(path: &Path, start: &str, end: &str) -> Option<String> {
    Some(path.file_name()?.to_str()?.to_ascii_lowercase().strip_prefix(start)?.strip_suffix(end)?.into())
}

/// Every race that has a readable line.
pub fn routes(install: &Install, names: &mut Names, report: &mut Report) -> Vec<Route> {
    let read = |(id, path): (u32, PathBuf)| {
        let mut losses = Report::default();
        let line = Drive::read(&path, &mut losses).map(|drive| drive.line(format!("Route {id}")));
        let route = line.map_err(|error| losses.warn(UNREADABLE, error)).ok().map(|line| {
            let (start, length, bounds) = (line.points[0], line.length(), line.bounds());
            Route { id, name: line.name, start, length, closed: line.closed, bounds }
        });
        (route, losses)
    };
    let (routes, losses): (Vec<_>, Vec<_>) = drive::files(install).into_par_iter().map(read).unzip();
    losses.into_iter().for_each(|lost| report.merge(lost));
    routes
        .into_iter()
        .flatten()
        .map(|route| Route { name: names.race(route.id).unwrap_or(route.name), ..route })
        .collect()
}

/// The race that a request names.
pub struct Chosen {
    pub id: u32,
    /// With its number, which is the same in every language.
    pub name: String,
    pub drive: Drive,
}

/// A place by its name in the request's language, or else in English.
fn place(install: &Install, track: &Path, request: &Request, name: &str) -> Result<Place> {
    let find = |language: &str| {
        let (mut names, mut report) = (Names::open(install, language), Report::default());
        let places = named(track, &mut names, &mut report);
        let fault = report.warnings().chain(names.report.warnings()).next();
        let fault = fault.map(|fault| format!(" ({fault})")).unwrap_or_default();
        find_place(&places, name).cloned().map_err(|cause| Error::at(track, cause + &fault))
    };
    find(&request.language).or_else(|error| find(ENGLISH).or(Err(error)))
}

/// The area that a request names, if it names one, and its race.
pub fn area(
    install: &Install,
    track: &Path,
    request: &Request,
    report: &mut Report,
) -> Result<(Option<Area>, Option<Chosen>)> {
    let mut race = None;
    let area = match &request.focus {
        None => return Ok((request.region.map(Area::from), None)),
        Some(Focus::Place { name, radius }) => place(install, track, request, name)?.area(*radius),
        &Some(Focus::Route { id, width }) => {
            let path =
                drive::files(install).remove(&id).ok_or_else(|| Error::at(track, format!("it has no route {id}")));
            let (drive, mut names) = (Drive::read(&path?, report)?, Names::open(install, &request.language));
            let name = names.race(id).map_or_else(|| format!("Route {id}"), |name| format!("Route {id} ({name})"));
            names.report_absent();
            report.merge(names.report);
            let line = drive.whole_line(name.clone());
            race = Some(Chosen { id, name, drive });
            Area::corridor(&line, width)
        }
        Some(Focus::Cells(cells)) => {
            let numbers: Vec<String> = cells.iter().map(|cell| format!("({}, {})", cell.x, cell.y)).collect();
            let phrase = format!("the terrain at cell {}", numbers.join(", "));
            Area::boxes(phrase, cells.iter().map(|&cell| Region::cell(cell, TERRAIN_CELL)).collect())
        }
    };
    Ok((Some(request.region.into_iter().fold(area, Area::within)), race))
}
