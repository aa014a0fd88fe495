use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

/// How much a report section matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Something that should have been imported is missing or changed.
    Warning,
    /// Normal in a healthy install, but worth knowing.
    Note,
}

/// Findings of one kind.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Section {
    /// A total, for findings that are only counted.
    pub count: usize,
    /// Distinct findings, sorted, so that a report does not depend on thread timing.
    pub lines: BTreeSet<String>,
}

/// What an import left out or had to guess, grouped under headings.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Report {
    sections: BTreeMap<(Severity, &'static str), Section>,
}

impl Report {
    /// Records a loss. `line` names the file and the cause.
    pub fn warn(&mut self, heading: &'static str, line: impl Display) {
        self.sections.entry((Severity::Warning, heading)).or_default().lines.insert(line.to_string());
    }

    /// Records something that is normal but worth knowing.
    pub fn note(&mut self, heading: &'static str, line: impl Display) {
        self.sections.entry((Severity::Note, heading)).or_default().lines.insert(line.to_string());
    }

    /// Adds to the total of a note.
    pub fn count(&mut self, heading: &'static str, count: usize) {
        if count > 0 {
            self.sections.entry((Severity::Note, heading)).or_default().count += count;
        }
    }

    /// Takes over the findings of another report.
    pub fn merge(&mut self, other: Self) {
        for (key, section) in other.sections {
            let own = self.sections.entry(key).or_default();
            own.count += section.count;
            own.lines.extend(section.lines);
        }
    }

    /// The section under a heading, if anything was recorded there.
    pub fn section(&self, heading: &str) -> Option<&Section> {
        self.sections.iter().find(|((_, own), _)| *own == heading).map(|(_, section)| section)
    }

    /// Every warning line.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        let sections = self.sections.iter().filter(|((severity, _), _)| *severity == Severity::Warning);
        sections.flat_map(|(_, section)| section.lines.iter().map(String::as_str))
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ((severity, heading), section) in &self.sections {
            let prefix = if *severity == Severity::Warning { "WARNING: " } else { "" };
            let count = if section.count > 0 { section.count } else { section.lines.len() };
            writeln!(f, "{prefix}{heading}: {count}")?;
            section.lines.iter().try_for_each(|line| writeln!(f, "    {line}"))?;
        }
        Ok(())
    }
}
