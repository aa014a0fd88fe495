//! Results on standard output; progress, warnings and errors on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use trackside_scene::{Progress, Report};

use crate::failure::{Failure, Outcome};
use crate::interrupt::Interrupt;

const TICK: Duration = Duration::from_millis(50);
const BAR_STEPS: u64 = 10_000;
const WARNINGS_SHOWN: usize = 10;

/// Where a command speaks, and how.
pub struct Console {
    json: bool,
    quiet: bool,
    interrupt: Interrupt,
}

impl Console {
    pub(crate) fn new(json: bool, quiet: bool, interrupt: Interrupt) -> Self {
        Self { json, quiet, interrupt }
    }

    /// Runs `work`, with a bar on a terminal for each stage that it begins. Ctrl-C cancels its [`Progress`].
    pub fn watch<T>(&self, work: impl FnOnce(&Progress) -> T) -> T {
        let progress = &Progress::default();
        let (running, finished) = channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let bar = self.bar();
                while finished.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    let (stage, fraction) = progress.current();
                    if self.interrupt.is_raised() {
                        progress.cancel();
                        bar.set_message("Stopping");
                    } else if bar.message() != stage {
                        bar.reset();
                        bar.set_message(stage);
                    }
                    bar.set_position((fraction * BAR_STEPS as f32) as u64);
                }
                bar.finish_and_clear();
            });
            let _running = running;
            work(progress)
        })
    }

    fn bar(&self) -> ProgressBar {
        if self.quiet || !io::stderr().is_terminal() {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template("{msg} [{wide_bar}] {percent:>3}% {elapsed}");
        ProgressBar::new(BAR_STEPS).with_style(style.expect("the template is valid").progress_chars("=> "))
    }

    /// Fails if Ctrl-C was pressed. For the last moment before a result is put in place.
    pub fn check(&self) -> Outcome {
        if self.interrupt.is_raised() { Err(Failure::Interrupted) } else { Ok(()) }
    }

    /// Writes a result as text, or as JSON if that was asked for. The text brings its own line ends.
    pub fn write(&self, to: &mut impl Write, result: &(impl Serialize + Display)) -> io::Result<()> {
        if self.json {
            serde_json::to_writer_pretty(&mut *to, result)?;
            writeln!(to)
        } else {
            write!(to, "{result}")
        }
    }

    /// Prints the command's result; see [`write`](Self::write).
    pub fn print(&self, result: &(impl Serialize + Display)) -> Outcome {
        let mut out = BufWriter::new(io::stdout().lock());
        self.write(&mut out, result).and_then(|()| out.flush()).map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::BrokenPipe,
            _ => Failure::Error(format!("the output cannot be written: {error}")),
        })
    }

    /// Shows the first warnings of a report.
    pub fn warn(&self, report: &Report) {
        report.warnings().take(WARNINGS_SHOWN).for_each(|line| self.say(format_args!("warning: {line}")));
        if let more @ 1.. = report.warnings().skip(WARNINGS_SHOWN).count() {
            self.say(format_args!("warning: and {more} more"));
        }
    }

    /// Says something that is no part of the result.
    pub fn say(&self, line: impl Display) {
        if !self.quiet {
            let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
        }
    }

    /// Tells why the command failed, and gives the exit code.
    pub(crate) fn fail(&self, failure: &Failure) -> u8 {
        if let Some(message) = failure.message() {
            let _ = writeln!(io::stderr(), "error: {}", printable(message));
        }
        failure.code()
    }
}

/// Text from a file, with the characters that would steer a terminal written as escapes.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() { shown.extend(letter.escape_default()) } else { shown.push(letter) }
    }
    shown
}
