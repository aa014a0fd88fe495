//! What an install says of each guess in `docs/reference/formats.md`. Questions are worded as they are there.

pub mod curves;
pub mod materials;
pub mod placements;
pub mod stores;
pub mod textures;

use std::collections::BTreeMap;

use trackside_scene::{Guess, Verdict};

pub fn guess(question: &'static str, choice: &'static str, verdict: Verdict, figures: impl Into<Vec<String>>) -> Guess {
    Guess { question, choice, verdict, figures: figures.into() }
}

/// Counts by kind.
#[derive(Clone)]
pub struct Tally<K>(BTreeMap<K, u64>);

impl<K> Default for Tally<K> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord> Tally<K> {
    pub fn add(&mut self, kind: K, count: impl TryInto<u64>) {
        *self.0.entry(kind).or_default() += count.try_into().unwrap_or_default();
    }

    pub fn get(&self, kind: K) -> u64 {
        self.0.get(&kind).copied().unwrap_or_default()
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(kind, count)| self.add(kind, count));
    }
}

impl<K: Ord> FromIterator<K> for Tally<K> {
    fn from_iter<I: IntoIterator<Item = K>>(kinds: I) -> Self {
        let mut tally = Self::default();
        kinds.into_iter().for_each(|kind| tally.add(kind, 1));
        tally
    }
}
