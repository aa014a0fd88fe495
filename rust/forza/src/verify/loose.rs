//! The checks and counts of the files beside the chunks.

use std::collections::BTreeMap;
use std::path::Path;

use trackside_scene::disk::is_named;
use trackside_scene::{Audit, Error, PlaceKind, Report, Season};

use super::census::Census;
use super::guesses::placements::PlacementFacts;
use super::{USUAL, usual};
use crate::archive::Chunk;
use crate::format::contents::below_media;
use crate::format::manifest::Manifest;
use crate::format::places::RouteDefinition;
use crate::format::{Parsed, parse, parse_whole, plib, pvs};
use crate::install::{self, Install};
use crate::names::{ENGLISH, Names};
use crate::world::hand_placed::{self, Instances, Kind};
use crate::world::race;
use crate::{drive, places};

/// Gives the facts of the hand-placed instances, and the definitions of the races.
pub fn verify(
    install: &Install,
    track: &Path,
    chunk: Option<&Chunk>,
    audit: &mut Audit,
    census: &mut Census,
) -> (PlacementFacts, Vec<RouteDefinition>) {
    let (by_hand, mut races) = (world(track, chunk, audit, census).unwrap_or_default(), Vec::new());
    libraries(track, chunk, audit, census);
    if let Some(path) = install::find(track, "AssetManifest.xml") {
        let parsed = read(&path).and_then(|bytes| Manifest::parse(&bytes[..]));
        audit.check("The asset manifest can be read", "AssetManifest.xml", parsed);
    }
    for id in drive::files(install).into_keys() {
        let definition = race::definition(install, id).map_err(Error::cause);
        let name = "Race definitions can be read, where there are any";
        races.extend(audit.check(name, format_args!("route {id}"), definition).flatten());
    }
    let mut report = Report::default();
    let named = places::named(track, &mut Names::open(install, ENGLISH), &mut report);
    for (name, kind) in [("Landmarks", PlaceKind::Landmark), ("Map regions", PlaceKind::Region)] {
        census.add(name, named.iter().filter(|place| place.kind == kind).count());
    }
    let outcome = match report.warnings().count() {
        0 => Ok(()),
        damaged => Err(format!("{damaged} cannot be read")),
    };
    audit.check("Named places can be read", "their files", outcome);
    (by_hand, races)
}

pub fn read(path: &Path) -> Parsed<Vec<u8>> {
    install::read(path).map_err(Error::cause)
}

fn world(track: &Path, chunk: Option<&Chunk>, audit: &mut Audit, census: &mut Census) -> Option<PlacementFacts> {
    let bytes = hand_placed::locate(track).and_then(|path| install::read(&path)).map_err(Error::cause);
    let whole = bytes.as_ref().map_err(Clone::clone).and_then(|bytes| parse_whole::<(pvs::World, pvs::Tail)>(bytes));
    audit.check("The .pvs walks to its last byte", "the .pvs", whole);
    let world = audit.check("Every index of the .pvs is in range", "the .pvs", pvs::World::parse(&bytes.ok()?))?;
    audit.check(USUAL, "the .pvs", usual(world.has_usual_constants()));
    census.add("Hand-placed instances", world.instances.len());
    census.add("Transforms", world.transforms.len());
    census.add("LOD rows", world.rows.len());
    census.add("Model numbers", world.bounds.len());
    census.add("Gameplay records", world.gameplay.len());
    let instances = Instances::new(&world, chunk?);
    census.add("Backdrops", instances.placed.iter().filter(|placed| placed.kind == Kind::Backdrop).count());
    for season in Season::ALL {
        let shown = instances.placed.iter().filter(|placed| instances.seasons(placed).contains(season));
        let count = |kinds: &[Kind]| shown.clone().filter(|placed| kinds.contains(&placed.kind)).count();
        census.add(format!("Terrain drawn in {}", season.name()), count(&[Kind::Terrain]));
        let objects = format!("Objects drawn in {}, gated ones too (published: without)", season.name());
        census.add(objects, count(&[Kind::Object, Kind::Backdrop]));
    }
    Some(PlacementFacts::of_instances(&world, &instances))
}

fn libraries(track: &Path, chunk: Option<&Chunk>, audit: &mut Audit, census: &mut Census) {
    for season in Season::ALL {
        let folder = install::require(track, &format!("Ribbon_00/instancetemplates/{}/objects", season.name()));
        audit.check("Each season has its template libraries", season.name(), folder.map_err(Error::cause));
    }
    let mut folders = Vec::from_iter(install::find(track, "Ribbon_00/instancetemplates"));
    let mut numbers = BTreeMap::new();
    // The depth is limited because a link may lead back up.
    for _ in 0..4 {
        folders = folders.iter().flat_map(|folder| install::children(folder)).collect();
        for path in folders.iter().filter(|path| install::has_extension(path, "plib")) {
            let bytes = read(path);
            if bytes.as_deref().is_ok_and(|bytes| parse(bytes) == Ok(plib::PLACEMENT_LIBRARY_VERSION)) {
                continue;
            }
            let set = path.ancestors().nth(2).unwrap_or(path);
            let set = Season::ALL.map(Season::name).into_iter().find(|name| is_named(set, name)).unwrap_or("no season");
            let number = numbers.entry(set).and_modify(|number| *number += 1).or_insert(1);
            let whole = bytes.and_then(|bytes| parse_whole::<(plib::Library, plib::Tail)>(&bytes));
            let library = audit.check(
                "Template libraries walk to their last byte",
                format_args!("library {number} of {set}"),
                whole,
            );
            census.add("Template libraries", 1);
            let templates = library.map(|(library, _)| library.templates.0).unwrap_or_default();
            census.add("Model templates", templates.len());
            let has_files = |path| chunk.is_some_and(|chunk| !chunk.names.model_files(&below_media(path)).is_empty());
            let shipped = templates.iter().filter(|template| has_files(template.path()));
            census.add("Model templates with files in chunk 0", shipped.count());
        }
    }
}
