//! The `trackside` command. It is a library too, so that the Python wheel can install it.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Parser, Subcommand};
use trackside_sample::Preset;

/// Game tracks for Blender and beyond.
#[derive(Parser)]
#[command(name = "trackside", bin_name = "trackside", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a synthetic install in the real formats, and its region in DIR/sample.json
    Sample {
        /// The folder to write into; it is created if need be
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Which track to write
        #[arg(long, value_enum, default_value = "pass")]
        preset: Preset,
        /// Multiply every count by this
        #[arg(long, value_name = "F", default_value_t = 1.0, value_parser = positive)]
        scale: f64,
    },
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite() && *value > 0.0).ok_or("it must be a number above 0")
}

/// Runs the command, whose name is the first argument. The exit code is 0, 1 for a failure, or 2 for wrong usage.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let outcome = match Arguments::try_parse_from(arguments) {
        Ok(Arguments { command: Command::Sample { folder, preset, scale } }) => {
            trackside_sample::write(&folder, preset, scale)
                .map(|_| println!("Wrote the sample to {}", folder.display()))
        }
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    outcome.map_err(|error| eprintln!("error: {error}")).map_or(1, |()| 0)
}
