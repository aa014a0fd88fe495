//! `trackside list`, and the choice of files that it shares with `extract`.

use std::fmt;

use clap::Args;
use serde::Serialize;
use trackside_scene::{Catalogue, Entry};
use trackside_source::GameFiles;
use wildmatch::WildMatch;

use crate::console::{Console, printable};
use crate::failure::{Failure, Outcome};
use crate::selection::SourcePath;

const EXAMPLES: &str = "\
Examples:
  trackside list demo
  trackside list demo \"*.modelbin\" --json";

/// List the files in a track's or a level's archives
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
}

/// Some files of a source.
#[derive(Args)]
pub struct Files {
    #[command(flatten)]
    pub source: SourcePath,
    /// Only the files whose path, or whose name alone, matches; * and ? are wildcards, and case does not matter
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,
}

impl Files {
    /// The catalogue, and the places in it of the chosen files. Patterns that match nothing are a failure.
    pub fn find(&self, console: &Console) -> Outcome<(Catalogue, Vec<usize>)> {
        let catalogue = GameFiles::open(&self.source.path)?.catalogue()?;
        console.warn(&catalogue.report);
        let patterns: Vec<_> =
            self.patterns.iter().map(|text| WildMatch::new_case_insensitive(&text.replace('\\', "/"))).collect();
        let is_chosen = |entry: &Entry| {
            let last = entry.name.rsplit('/').next().unwrap_or_default();
            patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(&entry.name) || pattern.matches(last))
        };
        let chosen: Vec<usize> =
            (0..catalogue.entries.len()).filter(|&index| is_chosen(&catalogue.entries[index])).collect();
        if chosen.is_empty() && !patterns.is_empty() {
            return Err(Failure::at(&self.source.path, format_args!("no file matches {}", self.patterns.join(" or "))));
        }
        Ok((catalogue, chosen))
    }
}

#[derive(Serialize)]
struct Listing<'a> {
    files: Vec<&'a Entry>,
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line =
            |file: &&Entry| writeln!(f, "{:>11}  {}  {}", file.size, printable(&file.archive), printable(&file.name));
        self.files.iter().try_for_each(line)
    }
}

pub fn run(Arguments { files }: Arguments, console: &Console) -> Outcome {
    let (catalogue, chosen) = files.find(console)?;
    console.print(&Listing { files: chosen.into_iter().map(|index| &catalogue.entries[index]).collect() })
}
