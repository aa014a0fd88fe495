//! The checks and counts of the roads, the races' lines and marks, and their names.

use std::path::Path;

use glam::Vec3;
use rustc_hash::FxHashSet;
use trackside_scene::{Audit, Error, Note, disk};

use super::census::Census;
use super::loose::read;
use crate::archive::Zip;
use crate::drive::{self, Drive};
use crate::format::envelope;
use crate::format::nav::Graph;
use crate::format::owt::RaceLine;
use crate::format::strings::StringTable;
use crate::install::Install;
use crate::names::{self, Names, RaceList};
use crate::{places, roads};

pub fn verify(install: &Install, track: &Path, audit: &mut Audit, census: &mut Census) {
    network(install, audit, census);
    races(install, audit, census);
    texts(install, track, audit, census);
}

fn network(install: &Install, audit: &mut Audit, census: &mut Census) -> Option<()> {
    const SUBJECT: &str = "the road graph";
    if let Some(path) = roads::train_file(install) {
        let points = read(&path).and_then(|bytes| envelope::train_line(&bytes));
        let points = audit.check("The train line can be read", "the train line", points);
        census.add("Points of the train line", points.map_or(0, |points| points.len()));
    }
    let parsed = read(&roads::graph_file(install)?).and_then(|bytes| Ok((Graph::parse(&bytes)?, bytes)));
    let (graph, bytes) = audit.check("Every index of the road graph is in range", SUBJECT, parsed)?;
    audit.check("The road graph walks to its last byte, and its links fit", SUBJECT, graph.check(&bytes));
    let counted = graph.has_counted_properties.then_some(()).ok_or_else(|| "they do not".into());
    audit.check("The road graph's counts of properties add up", SUBJECT, counted);

    let tables = ["nodes", "roads", "members", "links", "properties", "keys", "values"];
    for (table, count) in tables.into_iter().zip(graph.counts) {
        census.add(format!("Road graph: {table}"), count as usize);
    }
    graph.roads.iter().for_each(|road| census.add(format!("Roads with {} properties", road.property_count), 1));
    let pieces: Vec<Vec<usize>> = graph.roads.iter().flat_map(|road| roads::pieces(&graph, road)).collect();
    let steps = pieces.iter().flat_map(|piece| piece.windows(2));
    let steps: FxHashSet<[usize; 2]> = steps.map(|ends| [ends[0].min(ends[1]), ends[0].max(ends[1])]).collect();
    let position = |node: usize| Vec3::from(graph.nodes[node].position);
    let metres: f64 = steps.iter().map(|&[from, to]| f64::from(position(from).distance(position(to)))).sum();
    census.add("Pieces of road", pieces.len());
    census.add("Distinct steps of road", steps.len());
    census.add("Nodes on no road", graph.nodes.len() - pieces.iter().flatten().collect::<FxHashSet<_>>().len());
    census.add("Length of the roads, in tens of kilometres", (metres / 1e4).round() as usize);

    let corner = |pick: fn(Vec3, Vec3) -> Vec3| (0..graph.nodes.len()).map(position).reduce(pick);
    let (low, high) = corner(Vec3::min).zip(corner(Vec3::max))?;
    let published = ["-8052 to 6717", "93 to 1150", "-9492 to 9274"];
    let line = |axis| {
        format!("{}: {:.0} to {:.0} (published: {})", ["x", "y", "z"][axis], low[axis], high[axis], published[axis])
    };
    audit.notes.push(Note { heading: "The extent of the roads", lines: (0..3).map(line).collect() });
    Some(())
}

fn races(install: &Install, audit: &mut Audit, census: &mut Census) {
    let mut metres = 0.0;
    for (id, path) in drive::files(install) {
        census.add("Race lines", 1);
        let subject = format_args!("route {id}");
        let line = read(&path).and_then(|bytes| RaceLine::check(&bytes));
        let line = audit.check("Race lines walk to their last byte", subject, line);
        let is_there = disk::child(path.parent().unwrap_or(&path), &format!("Route{id}.nav")).is_some();
        census.add("Races without marks", (!is_there).into());
        let marks = if is_there { drive::marks_beside(&path).map(Some).map_err(Error::cause) } else { Ok(None) };
        let marks = audit.check("Race marks can be read, where there are any", subject, marks).flatten();
        let Some(line) = line else { continue };
        census.add("Race lines with several sections", (line.sections > 1).into());
        let drive = Drive::new(line, marks);
        census.add(if drive.closed { "Circuits" } else { "Races from point to point" }, 1);
        let length = drive.line(String::new()).length();
        metres += length;
        match id {
            132 | 5555 => {
                census.add(format!("Length of route {id}, in hundreds of metres"), (length / 100.0).round() as usize)
            }
            11045 => census.add(format!("Length of route {id}, in metres"), length.round() as usize),
            _ => {}
        }
        if let Some(marks) = &drive.marks {
            let gap = |node: usize, mark: [f32; 3]| Vec3::from(drive.nodes[node].position).distance(mark.into());
            census
                .add("Races whose first node is 1 m or more from the start line", (gap(0, marks.start) >= 1.0).into());
            let stops_short = !drive.closed && gap(drive.nodes.len() - 1, marks.finish) >= 3.0;
            census.add("Races whose last node is 3 m or more from the finish", stops_short.into());
        }
    }
    census.add("Length of one drive of each race, in kilometres", (metres / 1e3).round() as usize);
}

fn texts(install: &Install, track: &Path, audit: &mut Audit, census: &mut Census) {
    const TABLES: &str = "String tables can be read";
    let list = RaceList::read(install).map_err(Error::cause);
    if let Some(list) = audit.check("The list of races can be read, if there is one", "the list", list).flatten() {
        let counted = ["Entries in the list of races", "Routes in the list of races", "Documents of the object model"];
        counted.into_iter().zip(list.sizes).for_each(|(name, count)| census.add(name, count));
    }
    for ((code, path), language) in names::languages(install).into_iter().zip(1..) {
        census.add("Languages", 1);
        let zip = Zip::open(&path).map_err(Error::cause);
        let Some(zip) = audit.check(TABLES, format_args!("language {language}"), zip) else { continue };
        for (number, name) in zip.names().filter(|name| name.ends_with(".str")).enumerate() {
            census.add("String tables in English", (code == names::ENGLISH).into());
            let table = zip.read(name).map_err(Error::cause).and_then(|bytes| StringTable::parse(&bytes));
            audit.check(TABLES, format_args!("language {language}, table {number}"), table);
        }
    }
    let mut english = Names::open(install, names::ENGLISH);
    let zones = places::zones(track).unwrap_or_default();
    census.add("Landmarks with a name", zones.iter().filter_map(|zone| english.landmark(&zone.name)).count());
}
