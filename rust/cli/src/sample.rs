//! `trackside sample`.

use std::fmt;
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use trackside_sample::{Error, Factors, Preset, Summary};

use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::output;
use crate::selection::positive;

const EXAMPLES: &str = "\
Examples:
  trackside sample demo
  trackside sample plaza --preset trees --scale 2";

/// Write a synthetic install in the real formats, and its region in DIR/sample.json
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The folder to write into; it is created if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Which track to write
    #[arg(long, value_enum, default_value = "pass")]
    preset: Preset,
    /// Multiply every count by this
    #[arg(long, value_name = "F", default_value_t = 1.0, value_parser = positive)]
    scale: f64,
    #[command(flatten)]
    factors: Factors,
}

#[derive(Serialize)]
struct Written {
    folder: String,
    #[serde(flatten)]
    summary: Summary,
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Wrote the sample to {}", self.folder)
    }
}

pub fn run(Arguments { folder, preset, scale, factors }: Arguments, console: &Console) -> Outcome {
    output::refuse_game_folder(&folder, None)?;
    let summary = trackside_sample::write_with(&folder, preset, scale, factors).map_err(|error| match error {
        Error::Scale(_) | Error::TooLarge(_) | Error::Factors => Failure::Usage(error.to_string()),
        _ => Failure::Error(error.to_string()),
    })?;
    console.print(&Written { folder: folder.display().to_string(), summary })
}
