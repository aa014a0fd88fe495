//! `trackside verify`.

use std::path::PathBuf;

use clap::Args;
use trackside_source::GameFiles;

use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::output::{self, AtomicFile};
use crate::selection::SourcePath;

const EXAMPLES: &str = "\
The report holds no game data and no path of yours, so it can be attached to a bug report.
The exit code is 1 if a check fails. A count that differs from the published census is no failure.

Examples:
  trackside verify demo
  trackside verify demo --json -o report.json";

/// Read an install strictly, to the last byte, and report what does not fit
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    source: SourcePath,
    /// Write the report to this file too
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(Arguments { source, output }: Arguments, console: &Console) -> Outcome {
    // A real install takes many minutes, so a file that cannot be written is refused first.
    let start = |path: PathBuf| {
        output::refuse_game_folder(&path, Some(&source.path))?;
        Outcome::Ok((AtomicFile::create(&path)?, path))
    };
    let file = output.map(start).transpose()?;
    let audit = console.watch(|progress| GameFiles::open(&source.path)?.verify(progress))?;
    if let Some((mut file, path)) = file {
        console.write(&mut file, &audit).map_err(Failure::writing(&path))?;
        file.commit()?;
    }
    console.print(&audit)?;
    if audit.faults() == 0 { Ok(()) } else { Err(Failure::Faults) }
}
