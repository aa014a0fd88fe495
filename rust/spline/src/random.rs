//! Random values that depend on a piece's number alone, so that lengthening a curve reshuffles nothing.

use xxhash_rust::xxh3::xxh3_64;

/// What a value is drawn for. The numbers are part of every saved result.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Purpose {
    Variant = 0,
    Roll = 1,
    Pitch = 2,
    Yaw = 3,
}

/// The draws of one layer on one spline.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Dice {
    pub seed: u32,
    pub spline: usize,
}

impl Dice {
    /// A value from 0 up to 1.
    pub fn unit(self, index: usize, purpose: Purpose) -> f64 {
        let words = [self.seed, self.spline as u32, index as u32, purpose as u32].map(u32::to_le_bytes);
        (xxh3_64(words.as_flattened()) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A value from -1 up to 1.
    pub fn signed(self, index: usize, purpose: Purpose) -> f64 {
        2.0 * self.unit(index, purpose) - 1.0
    }

    /// A place in `weights`, in turn or by weight. Zero means never, unless all are zero.
    pub fn choose(self, index: usize, weights: &[f64], at_random: bool) -> usize {
        let all_zero = weights.iter().all(|&weight| weight == 0.0);
        let weight = |place: usize| if all_zero { 1.0 } else { weights[place] };
        let live = || (0..weights.len()).filter(|&place| weight(place) > 0.0);
        if !at_random {
            return live().nth(index % live().count().max(1)).unwrap_or(0);
        }
        let mut left = self.unit(index, Purpose::Variant) * live().map(weight).sum::<f64>();
        let drawn = live().find(|&place| {
            left -= weight(place);
            left < 0.0
        });
        drawn.or_else(|| live().next_back()).unwrap_or(0)
    }
}
