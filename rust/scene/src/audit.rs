//! The result of reading a whole install strictly. It is made to be passed on, so it holds counts, entry numbers and
//! causes, and never a path on the user's disk, a name from the game or any of its content.

use std::fmt::{self, Display};

use serde::Serialize;

/// One thing that should hold of every build of a game.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Check {
    /// What should hold.
    pub name: &'static str,
    /// How many things it holds for.
    pub passed: u64,
    /// How many it fails for.
    pub failed: u64,
    /// The first of those, each with its cause.
    pub faults: Vec<String>,
}

/// A count, beside the one published for a known build. A patch changes counts, so a difference is no fault.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Count {
    /// What is counted.
    pub name: String,
    /// In this install.
    pub found: u64,
    /// In the known build.
    pub published: Option<u64>,
}

/// Figures that bear on a choice that Trackside has had to make without the game.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Note {
    /// The choice.
    pub heading: &'static str,
    /// The figures.
    pub lines: Vec<String>,
}

/// All that was found.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Audit {
    /// The version of Trackside.
    pub version: &'static str,
    /// The operating system.
    pub system: &'static str,
    /// The game's title.
    pub game: &'static str,
    /// The invariants.
    pub checks: Vec<Check>,
    /// The counts.
    pub census: Vec<Count>,
    /// The rest.
    pub notes: Vec<Note>,
}

impl Audit {
    const MOST_FAULTS: usize = 20;

    /// An audit that has found nothing yet.
    pub fn of(game: &'static str) -> Self {
        Self { version: env!("CARGO_PKG_VERSION"), system: std::env::consts::OS, game, ..Self::default() }
    }

    /// Records how `subject` fared in a check, and gives the value if it passed.
    pub fn check<T>(&mut self, name: &'static str, subject: impl Display, outcome: Result<T, String>) -> Option<T> {
        let index = self.checks.iter().position(|check| check.name == name).unwrap_or_else(|| {
            self.checks.push(Check { name, ..Check::default() });
            self.checks.len() - 1
        });
        let check = &mut self.checks[index];
        match &outcome {
            Ok(_) => check.passed += 1,
            Err(cause) => {
                check.failed += 1;
                check.faults.extend((check.faults.len() < Self::MOST_FAULTS).then(|| format!("{subject}: {cause}")));
            }
        }
        outcome.ok()
    }

    /// How many faults were found.
    pub fn faults(&self) -> u64 {
        self.checks.iter().map(|check| check.failed).sum()
    }
}

impl Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Trackside {} on {}: {}", self.version, self.system, self.game)?;
        match self.faults() {
            0 => writeln!(f, "No faults found")?,
            faults => writeln!(f, "Faults found: {faults}")?,
        }
        writeln!(f, "\n{:<64}{:>12}{:>12}", "Check", "Passed", "Failed")?;
        for check in &self.checks {
            writeln!(f, "{:<64}{:>12}{:>12}", check.name, check.passed, check.failed)?;
            check.faults.iter().try_for_each(|fault| writeln!(f, "    {fault}"))?;
        }
        writeln!(f, "\n{:<64}{:>12}{:>12}", "Census (a difference is no fault)", "Found", "Published")?;
        for Count { name, found, published } in &self.census {
            let verdict = if published.is_some_and(|count| count != *found) { "  differs" } else { "" };
            let published = published.map(|count| format!("{count:>12}")).unwrap_or_default();
            writeln!(f, "{name:<64}{found:>12}{published}{verdict}")?;
        }
        for note in &self.notes {
            writeln!(f, "\n{}", note.heading)?;
            note.lines.iter().try_for_each(|line| writeln!(f, "    {line}"))?;
        }
        Ok(())
    }
}
