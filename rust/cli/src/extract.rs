//! `trackside extract`.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::HumanBytes;
use rayon::prelude::*;
use serde::Serialize;
use trackside_scene::catch_panic;

use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::list::Files;
use crate::output::{self, Folder, SafePaths};

const EXAMPLES: &str = "\
Examples:
  trackside extract demo \"*.modelbin\" -o models
  trackside extract DataPC_Level.forge -o level";

/// Unpack files from a track's or a level's archives, as they are stored
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    /// The folder to write into; it is created if need be
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
}

#[derive(Serialize)]
struct Written {
    name: String,
    /// Below the folder.
    path: String,
    size: u64,
}

#[derive(Serialize)]
struct Extracted {
    folder: String,
    files: Vec<Written>,
    /// Why each of the others could not be read.
    damaged: Vec<String>,
}

impl fmt::Display for Extracted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = HumanBytes(self.files.iter().map(|file| file.size).sum());
        writeln!(f, "Wrote {} files ({size}) to {}", self.files.len(), self.folder)
    }
}

pub fn run(Arguments { files, output }: Arguments, console: &Console) -> Outcome {
    output::refuse_game_folder(&output, Some(&files.source.path))?;
    let (catalogue, chosen) = files.find(console)?;
    // Paths are given to every entry, so that a file lands in the same place whichever others are chosen.
    let mut safe = SafePaths::default();
    let paths: Vec<String> = catalogue.entries.iter().map(|entry| safe.claim(&entry.name)).collect();
    let folder = Folder::create(&output, &files.source.path)?;
    let outcomes = console.watch(|progress| {
        progress.begin("Extracting", chosen.len())?;
        let extract = |&index: &usize| {
            progress.step()?;
            let (name, path) = (catalogue.entries[index].name.clone(), paths[index].clone());
            Ok(match catch_panic(&name, || (catalogue.read)(index)) {
                Ok(bytes) => {
                    folder.file(Path::new(&path))?.commit_with(&bytes)?;
                    Ok(Written { name, path, size: bytes.len() as u64 })
                }
                Err(error) => Err(error.to_string()),
            })
        };
        chosen.par_iter().map(extract).collect::<Outcome<Vec<_>>>()
    })?;
    let (files, damaged): (Vec<_>, Vec<_>) = outcomes.into_par_iter().partition_map(|outcome| match outcome {
        Ok(file) => rayon::iter::Either::Left(file),
        Err(cause) => rayon::iter::Either::Right(cause),
    });
    let extracted = Extracted { folder: output.display().to_string(), files, damaged };
    console.print(&extracted)?;
    match &extracted.damaged[..] {
        [] => Ok(()),
        [only] => Err(Failure::Error(only.clone())),
        [first, more @ ..] => Err(Failure::Error(format!("{first} ({} more files cannot be read either)", more.len()))),
    }
}
