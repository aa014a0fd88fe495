//! The `trackside` command. It is a library too, so that the Python wheel can install it.
//!
//! Each subcommand is a module with its `Arguments` and a `run`.

pub mod console;
mod export;
mod extract;
pub mod failure;
mod game_options;
mod info;
mod interrupt;
mod list;
pub mod output;
mod sample;
pub mod selection;
mod verify;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use console::Console;
use failure::Outcome;
use interrupt::Interrupt;

const EXAMPLES: &str = "\
Examples:
  trackside sample demo
  trackside info demo
  trackside export demo -o demo.glb
  trackside verify demo -o report.txt

Exit codes: 0 success, 1 failure, 2 wrong usage, 130 interrupted.";

/// Game tracks for Blender and beyond: Forza Horizon 6, Shaun White Skateboarding and SuperTuxKart.
#[derive(Parser)]
#[command(name = "trackside", bin_name = "trackside", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
    /// Show no progress and no warnings
    #[arg(long, short, global = true, help_heading = "Output")]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    Info(info::Arguments),
    List(list::Arguments),
    Extract(extract::Arguments),
    Sample(sample::Arguments),
    Export(export::Arguments),
    Verify(verify::Arguments),
}

impl Command {
    fn run(self, console: &Console) -> Outcome {
        match self {
            Self::Info(arguments) => info::run(arguments, console),
            Self::List(arguments) => list::run(arguments, console),
            Self::Extract(arguments) => extract::run(arguments, console),
            Self::Sample(arguments) => sample::run(arguments, console),
            Self::Export(arguments) => export::run(arguments, console),
            Self::Verify(arguments) => verify::run(arguments, console),
        }
    }
}

/// Runs the command, whose name is the first argument, inside another program, whose signals it leaves alone.
///
/// The exit code is 0, 1 for a failure, or 2 for wrong usage.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    run_until(arguments, Interrupt::default())
}

/// As [`run`], for a process of its own: Ctrl-C stops the work, removes unfinished files and ends the process.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let interrupt = Interrupt::from_signals();
    let code = run_until(arguments, interrupt.clone());
    interrupt.end_process_if_raised();
    code
}

fn run_until(arguments: impl IntoIterator<Item = OsString>, interrupt: Interrupt) -> u8 {
    match Arguments::try_parse_from(arguments) {
        Ok(Arguments { command, json, quiet }) => {
            let console = Console::new(json, quiet, interrupt);
            command.run(&console).map_or_else(|failure| console.fail(&failure), |()| 0)
        }
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() { 2 } else { 0 }
        }
    }
}
