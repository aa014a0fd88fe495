//! `trackside export`.

mod tiles;

use std::fmt;
use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::{HumanBytes, HumanCount};
use serde::Serialize;
use trackside_gltf::{Error, Options, Summary};
use trackside_scene::{Progress, Report, Request, Scene, Season};
use trackside_source::GameFiles;

use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::output::{self, AtomicFile};
use crate::selection::{Selection, SourcePath};

const EXAMPLES: &str = "\
The file holds one season, summer unless another is named. Without a region it holds 500 m in the middle of a large
track, with --tiles too; `trackside info` gives the whole track's extent.

Examples:
  trackside export demo -o shrine.glb --place shrine --radius 80 --season autumn
  trackside export demo -o race.glb --route 101 --width 60 --lod-distance 20
  trackside export demo -o tiles --tiles --region=6144,-8704,7168,-7680";

/// Write a region as glTF
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    source: SourcePath,
    /// The .glb to write, or with --tiles the folder
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// Write one file for each 512 m cell, and list them in tiles.json. Run it again to resume
    #[arg(long)]
    tiles: bool,
    /// Write a node for each repeat, for programs without EXT_mesh_gpu_instancing
    #[arg(long)]
    plain_nodes: bool,
    /// How brightly lamps, signs and windows glow. 0 turns them off
    #[arg(long, default_value_t = 1.0, value_name = "STRENGTH", value_parser = strength)]
    emission: f32,
    #[command(flatten)]
    selection: Selection,
}

fn strength(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1000.0).contains(value)).ok_or("give a number from 0 to 1000")
}

#[derive(Serialize)]
struct Written {
    file: String,
    area: Option<String>,
    origin: [f64; 3],
    #[serde(flatten)]
    summary: Summary,
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Wrote {}: {}", self.file, sizes(&[self.summary]))?;
        self.area.iter().try_for_each(|area| writeln!(f, "Of {area}"))
    }
}

fn sizes(files: &[Summary]) -> String {
    let sum = |of: fn(&Summary) -> u64| files.iter().map(of).sum();
    let (placements, triangles) = (HumanCount(sum(|file| file.placements)), HumanCount(sum(|file| file.triangles)));
    let roads = Some(sum(|file| file.roads)).filter(|count| *count > 0);
    let roads = roads.map(|count| format!("{} stretches of road, ", HumanCount(count))).unwrap_or_default();
    format!("{placements} placements, {triangles} triangles, {roads}{}", HumanBytes(sum(|file| file.bytes)))
}

/// One export, of one file or of many.
struct Job<'a> {
    source: &'a Path,
    request: Request,
    options: Options,
    console: &'a Console,
}

impl Job<'_> {
    /// Writes a scene and puts the file in place, unless the scene shows nothing.
    fn write(
        &self,
        scene: &Scene,
        mut file: AtomicFile,
        progress: &Progress,
        report: &mut Report,
    ) -> Outcome<Option<Summary>> {
        report.merge(scene.plan.report.clone());
        let advice = match self.request.tile.is_none() {
            true => "write one file for each cell with --tiles",
            false => "choose a coarser --lod or a smaller --texture-size",
        };
        match trackside_gltf::export(scene, self.options, file.spool()?, &mut file, progress, report) {
            Ok(summary) => self.console.check().and_then(|()| file.commit()).map(|()| Some(summary)),
            Err(Error::Empty) => Ok(None),
            Err(Error::Reading(error)) => Err(error.into()),
            Err(error @ Error::TooLarge) => Err(Failure::at(file.path(), format_args!("{error}; {advice}"))),
            Err(error @ Error::Writing(_)) => Err(Failure::at(file.path(), error)),
        }
    }
}

pub fn run(
    Arguments { source, output, tiles, plain_nodes, emission, selection }: Arguments,
    console: &Console,
) -> Outcome {
    let is_glb = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb"));
    if is_glb == tiles {
        let wanted = if tiles { "a folder, as --tiles writes many files" } else { "a file that ends in .glb" };
        return Err(Failure::Usage(format!("--output must name {wanted}")));
    }
    output::refuse_game_folder(&output, Some(&source.path))?;
    let request = selection.request(Season::Summer.into());
    let options =
        Options { instancing: !plain_nodes, texture_limit: request.texture_limit, emission, ..Options::default() };
    let job = Job { source: &source.path, request, options, console };
    if tiles {
        return tiles::export(job, &output);
    }
    let mut report = Report::default();
    let written = console.watch(|progress| {
        let scene = GameFiles::open(job.source)?.plan(&job.request, progress)?;
        let summary = job.write(&scene, AtomicFile::create(&output)?, progress, &mut report)?;
        let summary = summary.ok_or_else(|| Failure::at(job.source, Error::Empty))?;
        let area = scene.plan.area.as_ref().map(ToString::to_string);
        Outcome::Ok(Written { file: output.display().to_string(), area, origin: scene.plan.origin.into(), summary })
    });
    console.warn(&report);
    console.print(&written?)
}

#[cfg(test)]
mod tests {
    use trackside_sample::Preset;

    use super::*;
    use crate::interrupt::Interrupt;

    #[test]
    fn a_file_past_the_limit_is_refused_with_advice_and_leaves_nothing() {
        let (game, out) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        trackside_sample::write(game.path(), Preset::Trees, 0.05).unwrap();
        let (request, progress) = (Request::default(), Progress::default());
        let scene = GameFiles::open(game.path()).unwrap().plan(&request, &progress).unwrap();
        let (console, path) = (Console::new(false, true, Interrupt::default()), out.path().join("plaza.glb"));
        let write = |most_bytes| {
            let options = Options { most_bytes, ..Options::default() };
            let job = Job { source: game.path(), request: request.clone(), options, console: &console };
            job.write(&scene, AtomicFile::create(&path)?, &progress, &mut Report::default())
        };
        write(u32::MAX).unwrap();
        let size = u32::try_from(path.metadata().unwrap().len()).unwrap();
        assert!(write(size).is_ok());
        std::fs::remove_file(&path).unwrap();
        // Before anything is decoded, part of the way through, and at the last byte.
        for most_bytes in [100, size / 2, size - 1] {
            let failure = write(most_bytes).unwrap_err();
            assert!(["plaza.glb", "4 GB", "--tiles"].iter().all(|word| failure.message().unwrap().contains(word)));
            assert_eq!(out.path().read_dir().unwrap().count(), 0);
        }
    }
}
