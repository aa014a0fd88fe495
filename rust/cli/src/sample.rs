//! `trackside sample`.

use std::path::PathBuf;
use std::time::Duration;
use std::{fmt, fs, thread};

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
    let earlier =
        fs::read(folder.join("sample.json")).ok().and_then(|json| serde_json::from_slice::<Summary>(&json).ok());
    let summary = console.watch(|progress| {
        progress.begin("Making the sample", 1)?;
        // Making cannot be stopped, so Ctrl-C leaves its thread behind.
        let making = thread::spawn(move || trackside_sample::make(preset, scale, factors));
        while !making.is_finished() {
            progress.check()?;
            thread::sleep(Duration::from_millis(5));
        }
        let sample = making.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(failure)?;
        let mut steps = sample.write(&folder);
        progress.begin("Writing", steps.len())?;
        steps.try_for_each(|written| written.map_err(failure).and_then(|()| Ok(progress.step()?)))?;
        Outcome::Ok(sample.summary.clone())
    })?;
    if earlier.is_some_and(|earlier| earlier.region != summary.region) {
        console.say("warning: the folder still holds another sample, which may be read in place of this one");
    }
    console.print(&Written { folder: folder.display().to_string(), summary })
}

fn failure(error: Error) -> Failure {
    match error {
        Error::Scale(_) | Error::TooLarge(_) | Error::Factors => Failure::Usage(error.to_string()),
        _ => Failure::Error(error.to_string()),
    }
}
