//! Which placements a region draws. The world is the sum of the hand-placed set and the rule-placed set.

mod gate;
pub mod hand_placed;
pub mod race;
pub mod rule_placed;
pub mod templates;

use std::collections::BTreeMap;
use std::path::Path;

use glam::{DAffine3, DVec2, IVec2};
use rustc_hash::FxHashMap;
use trackside_scene::{Area, Cubic, Error, Key, Placement, Progress, RaceChanges, Report, Request, Result, Seasons};

pub use gate::LEFT_OUT as GATED;

use crate::format::pvs::Frame;
use crate::model::{ModelSource, TrackModels};
use crate::options::{Include, Options};
use race::Race;

/// The one category that a view should not frame.
pub const BACKDROPS: &str = "Backdrops";

/// What placements must share to be drawn alike.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Batch {
    pub category: Vec<String>,
    /// For each season, a place in [`Selection::sources`].
    pub sources: [Option<usize>; 4],
    pub variant: u8,
}

/// A placement in absolute scene coordinates, with its path and Up if it has a curve.
#[derive(Debug, Clone)]
pub struct Item {
    pub placement: Placement,
    pub curve: Option<Box<[Cubic; 2]>>,
}

/// A placement with its seasons and its variant.
type Candidate = (Seasons, u8, Item);

/// The placements to import.
#[derive(Debug, Default)]
pub struct Selection {
    pub sources: Vec<ModelSource>,
    pub batches: BTreeMap<Batch, Vec<Item>>,
    /// All terrain of the track by cell, selected or not, with the seasons in which each file shows.
    pub terrain: FxHashMap<IVec2, Vec<(ModelSource, Seasons)>>,
    pub frames: Vec<Frame>,
    pub race: RaceChanges,
    pub report: Report,
    source_numbers: FxHashMap<ModelSource, usize>,
    taken: FxHashMap<Key, Seasons>,
    has_content: bool,
}

impl Selection {
    pub fn new(report: Report) -> Self {
        Self { report, ..Self::default() }
    }

    /// Entry 0 at the origin.
    pub fn of_loose_model(seasons: Seasons) -> Self {
        let mut selection = Self::default();
        let placement = Placement { id: Key::default(), transform: DAffine3::IDENTITY, variation: [1.0; 2], frame: 0 };
        let source = ModelSource::File { entry: 0, in_place: true };
        selection.add(&[], [Some(&source); 4], [(seasons, 0, Item { placement, curve: None })]);
        selection
    }

    /// Whether the region held nothing but backdrops.
    pub fn is_empty(&self) -> bool {
        !self.has_content && self.report.warnings().next().is_none()
    }

    /// Adds placements. A placement is never drawn twice in one season.
    fn add(
        &mut self,
        category: &[String],
        sources: [Option<&ModelSource>; 4],
        items: impl IntoIterator<Item = Candidate>,
    ) {
        let available: Seasons = Seasons::ALL.iter().filter(|&season| sources[season as usize].is_some()).collect();
        let mut fresh = BTreeMap::<(Seasons, u8), Vec<Item>>::new();
        let mut repeats = 0;
        for (seasons, variant, item) in items {
            let (id, seasons) = (item.placement.id, seasons & available);
            if seasons.is_empty() {
                continue;
            }
            self.has_content |= category.first().is_none_or(|name| name != BACKDROPS);
            let taken = self.taken.entry(id).or_default();
            let unseen = seasons - *taken;
            *taken |= seasons;
            match unseen {
                Seasons::NONE => repeats += 1,
                seasons => fresh.entry((seasons, variant)).or_default().push(item),
            }
        }
        self.report.count("Placements that repeat another exactly, merged", repeats);
        for ((seasons, variant), items) in fresh {
            let mut numbers = [None; 4];
            for season in seasons.iter() {
                numbers[season as usize] = sources[season as usize].map(|source| self.number(source));
            }
            self.batches
                .entry(Batch { category: category.into(), sources: numbers, variant })
                .or_default()
                .extend(items);
        }
    }

    /// Notes placements that the race takes away.
    fn remove(&mut self, ids: &[Key]) {
        self.report.count(race::REMOVED, ids.len());
        self.race.removed.extend(ids);
    }

    fn number(&mut self, source: &ModelSource) -> usize {
        self.source_numbers.get(source).copied().unwrap_or_else(|| {
            self.sources.push(source.clone());
            self.source_numbers.insert(source.clone(), self.sources.len() - 1);
            self.sources.len() - 1
        })
    }
}

/// What a request means in one track.
pub struct Scope<'a> {
    request: &'a Request,
    area: &'a Area,
    race: Race,
    include: Include,
}

impl<'a> Scope<'a> {
    pub fn new(request: &'a Request, area: &'a Area, race: Race) -> Self {
        Self { request, area, race, include: Options::of(request).include }
    }

    /// The level of detail of what fills a box.
    fn lod(&self, min: DVec2, max: DVec2) -> u8 {
        self.request.lod_at(|| self.area.distance(min, max))
    }

    fn owns(&self, place: DVec2) -> bool {
        self.request.owns(place, self.area.bounds())
    }

    /// Whether something for these routes shows in the chosen race, but not in free roam.
    fn is_race_only<'r>(&self, routes: impl Iterator<Item = &'r str>) -> bool {
        let routes: Vec<u32> = routes.filter_map(|route| route.parse().ok()).collect();
        self.race.id.is_some_and(|id| routes.contains(&id)) && !routes.contains(&0)
    }

    fn collections<'r>(&self, category: &str, routes: impl Iterator<Item = &'r str>, tag: &str) -> Option<Vec<String>> {
        gate::collections(category.into(), routes, tag, self.include, self.race.id)
    }
}

/// The names that a filter can use, sorted: those of every build of the game, and any others that the track has.
pub fn categories(files: &rule_placed::Files) -> Vec<String> {
    let usual = "Backdrops,Barriers,Bridges,Buildings,Bushes,Evolving World,Grass,Hand-Placed,Infrastructure,Props,\
                 Race,Race Marks,Roads,Rocks,Signs,Smashables,Terrain,Trees,Underlays";
    let all = usual.split(',').map(String::from).chain(files.categories.iter().cloned());
    std::collections::BTreeSet::from_iter(all).into_iter().collect()
}

/// Adds everything that the scope draws to `selection`.
pub fn select(
    track: &Path,
    models: &TrackModels,
    scope: &Scope,
    progress: &Progress,
    selection: &mut Selection,
) -> Result<()> {
    let chunk = &*models.chunk;
    let read_rules =
        || Ok((templates::Libraries::read(track, scope.request.seasons)?, rule_placed::Files::of(chunk, progress)?));
    let (by_hand, by_rule) = rayon::join(|| hand_placed::Instances::of(track, chunk), read_rules);
    let (by_hand, (libraries, files)) = (by_hand?, by_rule?);
    scope.request.categories.check(&categories(&files)).map_err(|cause| Error::at(track, cause))?;
    by_hand.select(&hand_placed::locate(track)?, chunk, scope, selection);
    race::select(models, scope, selection);
    files.select(&libraries, models, scope, progress, selection)
}

/// `EVOLVING_WORLD` as `Evolving World`.
pub fn title_case(name: &str) -> String {
    let word = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters.flat_map(char::to_lowercase)).collect()
    };
    name.split('_').map(word).collect::<Vec<String>>().join(" ")
}

/// The seasons in which an exclusion mask shows something.
fn shown_in(hidden_in: u8) -> Seasons {
    Seasons::from_bits(!hidden_in)
}

/// Whether a transform can place anything: finite, and not flattened to nothing.
fn is_usable(transform: &DAffine3) -> bool {
    let columns = transform.to_cols_array();
    columns.iter().all(|value| value.abs() < 1e9) && transform.matrix3.determinant() != 0.0
}

const UNUSABLE: &str = "Placements with a broken transform, left out";
