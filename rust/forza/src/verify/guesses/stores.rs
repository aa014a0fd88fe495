//! The guesses about models that the first chunk lacks.

use std::collections::{BTreeMap, BTreeSet};

use trackside_scene::{Guess, Verdict};

use super::{Tally, guess};
use crate::format::contents::below_media;
use crate::format::places::RouteDefinition;
use crate::model::TrackModels;
use crate::world::templates::Libraries;

/// Where a path's model is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stored {
    Chunk,
    Zip,
    Nowhere,
}

/// The files of each distinct model path.
type Resolved = BTreeMap<String, Vec<usize>>;

/// The models that the libraries and the races name.
pub struct Paths {
    of_libraries: Resolved,
    of_races: Resolved,
}

impl Paths {
    pub fn resolve(libraries: &Libraries, races: &[RouteDefinition], models: &TrackModels) -> Self {
        let resolve = |paths: &mut dyn Iterator<Item = &str>| {
            paths.filter(|path| !path.is_empty()).map(|path| (below_media(path), models.files(path))).collect()
        };
        Self {
            of_libraries: resolve(&mut libraries.all().flatten().map(|template| template.path())),
            of_races: resolve(&mut races.iter().flat_map(|race| &race.additions).map(|added| added.model.as_str())),
        }
    }

    /// The files of the second store that an import can reach.
    pub fn zipped(&self) -> BTreeSet<usize> {
        let files = self.of_libraries.values().chain(self.of_races.values()).flatten().copied();
        files.filter(|&file| TrackModels::is_zipped(file)).collect()
    }

    pub fn second_store(&self) -> Guess {
        let place = |files: &Vec<usize>| match files.first() {
            None => Stored::Nowhere,
            Some(&file) if TrackModels::is_zipped(file) => Stored::Zip,
            Some(_) => Stored::Chunk,
        };
        let [of_libraries, of_races] =
            [&self.of_libraries, &self.of_races].map(|paths| paths.values().map(place).collect::<Tally<_>>());
        let total = |place| of_libraries.get(place) + of_races.get(place);
        let line = |(owner, paths): (&str, &Tally<Stored>)| {
            let [chunk, zip, nowhere] = [Stored::Chunk, Stored::Zip, Stored::Nowhere].map(|place| paths.get(place));
            format!("Paths of {owner}: {chunk} in GeoChunk0, {zip} in the second store, {nowhere} in neither")
        };
        guess(
            "Where the models are that GeoChunk0 lacks",
            "Some are in the second store, and the rest are left out",
            match (total(Stored::Zip), total(Stored::Nowhere)) {
                (0, 0) => Verdict::CannotTell,
                (0, _) => Verdict::Contradicted,
                _ => Verdict::BorneOut,
            },
            [("the libraries", &of_libraries), ("the races", &of_races)].map(line),
        )
    }

    pub fn hidden_ground(&self, races: &[RouteDefinition]) -> Guess {
        let is_missing = |path: &String| self.of_races.get(path).is_none_or(Vec::is_empty);
        let lacking = races.iter().filter(|race| race.additions.iter().any(|added| is_missing(&added.model)));
        let hiding = lacking.clone().filter(|race| !race.removals.is_empty());
        guess(
            "What replaces the ground that a race hides",
            "If a model that the race adds is missing, its hidden plots and plinths stay",
            Verdict::CannotTell,
            [
                format!("{} of {} races add a model that is in neither store", lacking.count(), races.len()),
                format!("{} of those hide something", hiding.count()),
            ],
        )
    }
}
