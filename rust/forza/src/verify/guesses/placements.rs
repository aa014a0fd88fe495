//! The guesses about placements and their templates.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use trackside_scene::{Guess, Season, Seasons, Verdict};

use super::curves::{Pieces, TemplateName};
use super::{Tally, guess};
use crate::format::pgeo::Whole;
use crate::format::pvs::World;
use crate::model::ModelSource;
use crate::model::TrackModels;
use crate::world::hand_placed::{Instances, Kind};
use crate::world::templates::Libraries;

/// What the guesses need of a model file.
#[derive(Clone, Copy, Default)]
pub struct ModelFacts {
    /// The rows of its variant table.
    pub variants: usize,
    /// Whether a mesh takes a colour from the palette.
    pub is_tinted: bool,
}

/// By file number.
pub type Models = FxHashMap<usize, ModelFacts>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gate {
    FreeRoam,
    OtherRoute,
    BridgePillars,
    OtherTag,
}

/// A hand-placed object.
struct Object {
    file: usize,
    variant: u8,
    tint: [f32; 2],
}

#[derive(Default)]
pub struct PlacementFacts {
    pub pieces: BTreeMap<TemplateName, Pieces>,
    /// How often each variant other than the base look is asked for.
    variants: BTreeMap<TemplateName, Tally<u8>>,
    gates: Tally<Gate>,
    objects: Vec<Object>,
}

impl PlacementFacts {
    pub fn of_instances(world: &World, instances: &Instances) -> Self {
        let mut facts = Self::default();
        for placed in instances.placed.iter().filter(|placed| placed.kind == Kind::Object) {
            if let Some(record) = instances.gameplay(placed) {
                facts.add_gates(record.routes.iter().map(|&route| route == 0), &record.tag, 1);
            }
            let [row, light, ..] = world.transforms[world.instances[placed.number].transform as usize].tint;
            let object = |&file: &u32| Object { file: file as usize, variant: placed.variant, tint: [row, light] };
            facts.objects.extend(placed.entries.iter().flatten().next().map(object));
        }
        facts
    }

    pub fn add_file(&mut self, file: &Whole) {
        let (header, [_, blocks]) = (&file.header, &file.lists);
        let seasons = Seasons::from_bits(!header.hidden_in).iter().filter(|_| header.kind == 0);
        let Some(season) = seasons.min_by_key(|&season| season != Season::Summer) else { return };
        let routes = header.route.split(';').filter(|route| !route.is_empty()).map(|route| route == "0");
        self.add_gates(routes, &header.tag, blocks.iter().map(|block| block.instances.len()).sum());
        for block in blocks.iter() {
            let name = || (season, header.category.clone(), block.name.clone());
            let variants = block.instances.iter().map(|record| record.variant).filter(|&variant| variant > 0);
            if variants.clone().next().is_some() {
                self.variants.entry(name()).or_default().merge(variants.collect());
            }
            if !block.curves.is_empty() {
                self.pieces.entry(name()).or_default().add_block(block);
            }
        }
    }

    /// `routes` tells of each route whether it is 0.
    fn add_gates(&mut self, routes: impl Iterator<Item = bool>, tag: &str, count: usize) {
        if let Some(has_zero) = routes.max() {
            self.gates.add(if has_zero { Gate::FreeRoam } else { Gate::OtherRoute }, count);
        }
        if !tag.is_empty() {
            self.gates.add(if tag == "[BRIDGE_PILLARS]" { Gate::BridgePillars } else { Gate::OtherTag }, count);
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.pieces.into_iter().for_each(|(name, pieces)| self.pieces.entry(name).or_default().merge(pieces));
        other.variants.into_iter().for_each(|(name, uses)| self.variants.entry(name).or_default().merge(uses));
        self.gates.merge(other.gates);
        self.objects.extend(other.objects);
    }

    pub fn gating(&self) -> Guess {
        let count = |gate| self.gates.get(gate);
        guess(
            "Which routes and tags are on",
            "Route 0 and [BRIDGE_PILLARS]",
            Verdict::CannotTell,
            [
                format!(
                    "{} placements have route 0, and {} only others",
                    count(Gate::FreeRoam),
                    count(Gate::OtherRoute)
                ),
                format!("{} have that tag, and {} another", count(Gate::BridgePillars), count(Gate::OtherTag)),
            ],
        )
    }

    pub fn lacking_variants(&self, libraries: &Libraries, models: &TrackModels, facts: &Models) -> Guess {
        let rows = |file: &usize| facts.get(file).map_or(0, |own| own.variants);
        let objects = self.objects.iter().filter(|object| object.variant > 0);
        let mut has_it: Tally<bool> = objects.map(|object| usize::from(object.variant) < rows(&object.file)).collect();
        for ((season, category, name), uses) in &self.variants {
            if let Ok(ModelSource::Template { files, .. }) = libraries.source(models, *season, category, name, 0) {
                let rows = files.iter().map(rows).max().unwrap_or_default();
                uses.0.iter().for_each(|(&variant, &count)| has_it.add(usize::from(variant) < rows, count));
            }
        }
        let (lacking, all) = (has_it.get(false), has_it.get(false) + has_it.get(true));
        guess(
            "A variant that the model lacks",
            "The base look",
            Verdict::CannotTell,
            [format!("{lacking} of {all} placements with a variant ask for one that is lacking")],
        )
    }

    /// A palette's row lies between 0 and 1. Values that are all 1 would be a plain white tint, and show nothing.
    pub fn variation(&self, facts: &Models) -> Guess {
        let tinted = self.objects.iter().filter(|object| facts.get(&object.file).is_some_and(|own| own.is_tinted));
        let varied = tinted.clone().filter(|object| object.tint != [1.0; 2]);
        let in_range: Tally<bool> = varied.map(|object| object.tint.iter().all(|v| (0.0..=1.0).contains(v))).collect();
        let (inside, outside) = (in_range.get(true), in_range.get(false));
        guess(
            "The variation of a hand-placed object",
            "Its first two tint values",
            Verdict::of_most(inside, outside),
            [
                format!("{} of {} objects with a palette have values other than 1", inside + outside, tinted.count()),
                format!("{inside} of those have them between 0 and 1"),
            ],
        )
    }
}

pub fn namesakes(libraries: &Libraries, models: &TrackModels) -> Guess {
    let repeated = libraries.all().filter(|templates| templates.len() > 1);
    let matters: Tally<bool> = repeated
        .map(|templates| BTreeSet::from_iter(templates.iter().map(|template| models.files(template.path()))))
        .map(|choices| choices.iter().filter(|files| !files.is_empty()).count() > 1)
        .collect();
    let (open, settled) = (matters.get(true), matters.get(false));
    guess(
        "Which of two templates with one name",
        "The first that has files",
        if open == 0 && settled > 0 { Verdict::BorneOut } else { Verdict::CannotTell },
        [format!("{open} of {} repeated names, over all seasons, offer more than one model", open + settled)],
    )
}
