//! The counts of the close-up ground's files, and what they say of the two readings that are in doubt.

use trackside_scene::{Guess, Note, Verdict};

use super::guesses::{Tally, guess};
use crate::format::ground_layer::LayerFile;
use crate::format::splat::{Reading, Splat, Tile};

/// Only every so many tiles are decoded, since a track has four million. It is odd, so that they lie in no column.
const TILE_STRIDE: usize = 13;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    Selectors,
    Split,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sum {
    /// Of the tiles that the other reading changes: those that it makes rougher, or not.
    Tiles(Doubt, bool),
    /// Their steps between neighbouring weights, under our reading or not.
    Steps(Doubt, bool),
    Weights(Doubt),
    ThreeLayerWeight,
    ThreeLayerTexels,
    RoughnessChannel(usize),
    RoughnessBlocks,
}

#[derive(Default)]
pub struct GroundFacts(Tally<Sum>);

/// The census's name for a tile.
pub fn tile_class(tile: &Tile) -> &'static str {
    match tile.layers.len() {
        1 => "Ground tiles of 1 layer",
        2..=4 => "Ground tiles of 2 to 4 layers",
        5..=8 => "Ground tiles of 5 to 8 layers",
        _ => "Ground tiles of 9 or more layers",
    }
}

fn steps(weights: &[u8], side: usize) -> u64 {
    weights.chunks(side).flat_map(|row| row.windows(2)).map(|pair| u64::from(pair[0].abs_diff(pair[1]))).sum()
}

impl GroundFacts {
    pub fn add_splat(&mut self, splat: &Splat) {
        let others = [
            (Doubt::Selectors, Reading { even_selectors: true, ..Reading::default() }),
            (Doubt::Split, Reading { split_in_list_order: true, ..Reading::default() }),
        ];
        for tile in splat.tiles().filter(|tile| tile.layers.len() > 1).step_by(TILE_STRIDE) {
            let weights = tile.weights(Reading::default());
            if tile.layers.len() == 3 {
                self.0.add(Sum::ThreeLayerWeight, weights.iter().map(|&weight| u64::from(weight)).sum::<u64>());
                self.0.add(Sum::ThreeLayerTexels, tile.side * tile.side);
            }
            let ours = steps(&weights, tile.side);
            let theirs = others.map(|(doubt, reading)| (doubt, steps(&tile.weights(reading), tile.side)));
            for (doubt, theirs) in theirs.into_iter().filter(|(_, theirs)| *theirs != ours) {
                self.0.add(Sum::Tiles(doubt, ours < theirs), 1);
                self.0.add(Sum::Steps(doubt, true), ours);
                self.0.add(Sum::Steps(doubt, false), theirs);
                self.0.add(Sum::Weights(doubt), weights.len());
            }
        }
    }

    /// One texel of each block of its last record.
    pub fn add_roughness(&mut self, file: &LayerFile) {
        let Some(record) = file.records.last() else { return };
        let (blocks, mut rgba, mut sums) = (record.width * record.width / 16, [0; 64], [0u64; 3]);
        for block in 0..blocks {
            bcdec_rs::bc1(&file.bc1(record, block), &mut rgba, 16);
            sums.iter_mut().zip(rgba).for_each(|(sum, value)| *sum += u64::from(value));
        }
        sums.into_iter().zip(0..).for_each(|(sum, channel)| self.0.add(Sum::RoughnessChannel(channel), sum));
        self.0.add(Sum::RoughnessBlocks, blocks);
    }

    pub fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    /// Of bytes, from 0 to 1.
    fn mean(&self, sum: Sum, count: Sum) -> f64 {
        self.0.get(sum) as f64 / 255.0 / self.0.get(count).max(1) as f64
    }

    pub fn guesses(&self) -> [Guess; 2] {
        let doubts = [
            (Doubt::Selectors, "The order of the selectors in a splat map's grey blocks", "As in BC1"),
            (Doubt::Split, "The order of the parts of a splat map's split blocks", "Red, green, blue"),
        ];
        doubts.map(|(doubt, question, choice)| {
            let [smoother, rougher] = [true, false].map(|side| self.0.get(Sum::Tiles(doubt, side)));
            let [ours, theirs] = [true, false].map(|side| self.mean(Sum::Steps(doubt, side), Sum::Weights(doubt)));
            let figures = [
                format!("{smoother} of {} sampled tiles are smoother so than in the other order", smoother + rougher),
                format!("The mean step between their weights is {ours:.4}, against {theirs:.4}"),
            ];
            guess(question, choice, Verdict::of_most(smoother, rougher), figures)
        })
    }

    pub fn note(&self) -> Option<Note> {
        let total = self.mean(Sum::ThreeLayerWeight, Sum::ThreeLayerTexels);
        let [red, green, blue] =
            [0, 1, 2].map(|channel| self.mean(Sum::RoughnessChannel(channel), Sum::RoughnessBlocks));
        let lines = [
            (Sum::ThreeLayerTexels, format!("Weights in tiles of three layers sum to {total:.4} (published: 0.9998)")),
            (
                Sum::RoughnessBlocks,
                format!("The channels of roughness layers average {red:.3}, {green:.3} and {blue:.3}"),
            ),
        ];
        let lines: Vec<_> =
            lines.into_iter().filter(|(count, _)| self.0.get(*count) > 0).map(|(_, line)| line).collect();
        (!lines.is_empty()).then_some(Note { heading: "The close-up ground", lines })
    }
}
