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

/// What an install says of a guess.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The files agree with it.
    BorneOut,
    /// The files disagree with it. That is Trackside's mistake, and no fault of the install.
    Contradicted,
    /// The files hold no case of it, or only the running game could show it.
    CannotTell,
}

impl Verdict {
    /// For a rule that should hold of every case: `agreeing` cases keep it, and `disagreeing` break it.
    pub fn of_all(agreeing: u64, disagreeing: u64) -> Self {
        match (agreeing, disagreeing) {
            (0, 0) => Self::CannotTell,
            (_, 0) => Self::BorneOut,
            _ => Self::Contradicted,
        }
    }

    /// For evidence with some noise in it: nine cases in ten must fall on one side.
    pub fn of_most(agreeing: u64, disagreeing: u64) -> Self {
        if agreeing > 0 && agreeing / 9 >= disagreeing {
            Self::BorneOut
        } else if disagreeing > 0 && disagreeing / 9 >= agreeing {
            Self::Contradicted
        } else {
            Self::CannotTell
        }
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BorneOut => "borne out",
            Self::Contradicted => "contradicted",
            Self::CannotTell => "cannot be told from the files",
        })
    }
}

/// A choice that Trackside has had to make without the game, and what this install says of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Guess {
    /// What is unknown, in the words of the manual's table of guesses.
    pub question: &'static str,
    /// What Trackside does.
    pub choice: &'static str,
    /// What the install says.
    pub verdict: Verdict,
    /// The figures behind the verdict, one to a line.
    pub figures: Vec<String>,
}

/// Findings that are neither a check, a count nor a verdict.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Note {
    /// What they are about.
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
    /// A verdict on each guess.
    pub guesses: Vec<Guess>,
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
        if !self.guesses.is_empty() {
            writeln!(f, "\nGuesses (a contradiction is Trackside's mistake, and no fault of the install)")?;
        }
        for Guess { question, choice, verdict, figures } in &self.guesses {
            writeln!(f, "\n{question}: {verdict}\n    Choice: {choice}")?;
            figures.iter().try_for_each(|line| writeln!(f, "    {line}"))?;
        }
        for note in &self.notes {
            writeln!(f, "\n{}", note.heading)?;
            note.lines.iter().try_for_each(|line| writeln!(f, "    {line}"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{BorneOut, CannotTell, Contradicted};
    use super::*;

    #[test]
    fn one_exception_contradicts_a_rule_and_noisy_evidence_needs_nine_in_ten() {
        let of_all = [(0, 0), (5, 0), (1000, 1)].map(|(yes, no)| Verdict::of_all(yes, no));
        assert_eq!(of_all, [CannotTell, BorneOut, Contradicted]);
        let of_most = [(0, 0), (1, 0), (90, 10), (89, 11), (10, 90), (0, 1)].map(|(yes, no)| Verdict::of_most(yes, no));
        assert_eq!(of_most, [CannotTell, BorneOut, BorneOut, CannotTell, Contradicted, Contradicted]);
    }

    #[test]
    fn a_contradicted_guess_is_printed_with_its_figures_and_is_no_fault() {
        let mut audit = Audit::of("A game");
        let figures = vec!["3 of 4 point down".into()];
        audit.guesses.push(Guess { question: "Which way is up", choice: "Z", verdict: Contradicted, figures });
        let text = audit.to_string();
        assert!(text.contains("Which way is up: contradicted\n    Choice: Z\n    3 of 4 point down\n"), "{text}");
        assert_eq!(audit.faults(), 0);
    }
}
