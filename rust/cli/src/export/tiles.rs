//! A large region as one file for each cell, with a list that lets an interrupted export go on.

use std::fmt;
use std::path::Path;

use glam::IVec2;
use serde::{Deserialize, Serialize};
use trackside_gltf::Summary;
use trackside_scene::{Area, Key, Region, Report};
use trackside_source::GameFiles;

use super::{Job, sizes};
use crate::failure::{Failure, Outcome};
use crate::output::Folder;

const LIST: &str = "tiles.json";
/// The side of a terrain cell.
const SIDE: f64 = 512.0;
/// More than any map has: the real one is 40 cells across.
const MOST_CELLS: f64 = 1_000_000.0;

#[derive(Serialize, Deserialize)]
struct Tile {
    cell: [i32; 2],
    /// None for a cell that holds nothing.
    file: Option<String>,
    #[serde(flatten)]
    summary: Summary,
}

#[derive(Default, Serialize, Deserialize)]
struct List {
    /// A key of the version, the track and the options. Tiles are kept only while it stays the same.
    settings: String,
    cell_size: f64,
    /// The absolute position of zero in every tile.
    origin: [f64; 3],
    complete: bool,
    tiles: Vec<Tile>,
}

#[derive(Serialize)]
struct Exported {
    folder: String,
    area: String,
    /// How many files an earlier run had already written.
    kept: usize,
    #[serde(flatten)]
    list: List,
}

impl fmt::Display for Exported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files: Vec<Summary> = self.list.files().map(|tile| tile.summary).collect();
        let kept = if self.kept > 0 { format!(" ({} were already there)", self.kept) } else { String::new() };
        writeln!(f, "{} holds {} tiles{kept}: {}\nOf {}", self.folder, files.len(), sizes(&files), self.area)
    }
}

impl List {
    fn files(&self) -> impl Iterator<Item = &Tile> {
        self.tiles.iter().filter(|tile| tile.file.is_some())
    }

    /// The earlier run's list, without the tiles that have since been lost.
    fn resume(folder: &Path, settings: String) -> Outcome<Self> {
        let path = folder.join(LIST);
        let Ok(bytes) = std::fs::read(&path) else { return Ok(Self { settings, cell_size: SIDE, ..Self::default() }) };
        let same = serde_json::from_slice::<Self>(&bytes).ok().filter(|earlier| earlier.settings == settings);
        let cause = "it is of an export with other options, or of another version of the track; choose an empty folder";
        let mut list = same.ok_or_else(|| Failure::at(&path, cause))?;
        let size = |file: &String| folder.join(file).metadata().map(|own| own.len()).ok();
        list.tiles.retain(|tile| tile.file.as_ref().is_none_or(|file| size(file) == Some(tile.summary.bytes)));
        Ok(Self { complete: false, ..list })
    }

    /// Not before there is a file, since a list claims the folder for its options.
    fn save(&self, folder: &Folder) -> Outcome {
        if self.files().next().is_none() {
            return Ok(());
        }
        folder.file(LIST)?.commit_with(&serde_json::to_vec_pretty(self).unwrap_or_default())
    }
}

fn cells(area: &Area) -> Outcome<Vec<IVec2>> {
    let [first, last] =
        [area.bounds().min, area.bounds().max.map(f64::next_down)].map(|corner| (corner / SIDE).floor());
    if (last - first + 1.0).element_product() > MOST_CELLS {
        return Err(Failure::Usage(
            "the region is far larger than any track; `trackside info` shows its extent".into(),
        ));
    }
    let (first, last) = (first.as_ivec2(), last.as_ivec2());
    Ok((first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))).collect())
}

pub(super) fn export(mut job: Job, output: &Path) -> Outcome {
    let (console, source) = (job.console, GameFiles::open(job.source)?);
    let (track, area) = console.watch(|progress| source.area(&job.request, progress))?;
    let cells = cells(&area)?;
    let settings =
        Key::of((env!("CARGO_PKG_VERSION"), track.fingerprint, format!("{:?}{:?}", job.request, job.options)));
    let mut list = List::resume(output, settings.to_string())?;
    let (folder, kept, mut report) = (Folder::create(output, job.source)?, list.files().count(), Report::default());
    folder.remove_partial_files();
    for (number, &cell) in cells.iter().enumerate() {
        if list.tiles.iter().any(|tile| IVec2::from(tile.cell) == cell) {
            continue;
        }
        job.request.tile = Some(Region::cell(cell, SIDE));
        let name = format!("tile_{}_{}.glb", cell.x, cell.y);
        let summary = console.watch(|progress| {
            let scene = source.plan(&job.request, progress)?;
            let summary = job.write(&scene, folder.file(&name)?, progress, &mut report)?;
            list.origin = summary.map_or(list.origin, |_| scene.plan.origin.into());
            Outcome::Ok(summary)
        })?;
        if let Some(summary) = summary {
            console.say(format_args!("[{}/{}] {name}: {}", number + 1, cells.len(), sizes(&[summary])));
        }
        list.tiles.push(Tile { cell: cell.into(), file: summary.map(|_| name), summary: summary.unwrap_or_default() });
        list.save(&folder)?;
    }
    console.warn(&report);
    list.tiles.sort_by_key(|tile| [tile.cell[1], tile.cell[0]]);
    list.complete = true;
    list.save(&folder)?;
    if list.files().next().is_none() {
        return Err(Failure::at(job.source, format_args!("{area} holds nothing to export")));
    }
    console.print(&Exported { folder: output.display().to_string(), area: area.to_string(), kept, list })
}
