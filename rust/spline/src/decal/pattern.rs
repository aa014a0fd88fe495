//! Which decals a line holds, and where their centres are.

use std::ops::Range;

use crate::lane::LaneId;
use crate::path::Path;
use crate::random::Dice;
use crate::style::{Layer, Phase};

/// A decal that overshoots by less than this, in metres, fits: curves are stored in single precision.
const SLACK: f64 = 5e-4;
/// Decals before the first count down from here. Any cycle of up to 16 components divides it.
const NUMBERS: i64 = 720_720_000;

/// The phase that a lane has been given, or that of a pattern that starts with it.
pub(super) fn phase_of(layer: &Layer, spline: usize, copy: usize) -> Phase {
    let (spline, copy) = (spline as u32, copy as u32);
    let given = layer.decals.phases.iter().find(|phase| (phase.spline, phase.copy) == (spline, copy));
    given.cloned().unwrap_or(Phase { spline, copy, draws: spline, ..Phase::default() })
}

/// A layer's trims on one lane. They belong to the ends of the whole pattern, and not to those that a split made.
pub(crate) fn trims(layer: &Layer, lane: LaneId) -> [f64; 2] {
    let phase = phase_of(layer, lane.spline, lane.copy);
    [(layer.trim_start - phase.before).max(0.0), (layer.trim_end - phase.after).max(0.0)]
}

pub(super) struct Pattern {
    pub pitch: f64,
    pub dice: Dice,
    /// Whether the pattern goes on beyond the line's start, and beyond its end.
    pub goes_on: [bool; 2],
    /// The centre of decal 0.
    first: f64,
    /// The decals that fit.
    fitting: Range<i64>,
    /// After this many the decals repeat.
    period: i64,
}

impl Pattern {
    pub fn new(layer: &Layer, lane: LaneId, path: &Path) -> Self {
        let (phase, length) = (phase_of(layer, lane.spline, lane.copy), layer.decals.length);
        let (pitch, start) = (length + layer.decals.spacing, phase.zero + layer.trim_start);
        let (dice, first) = (Dice { seed: layer.decals.seed, spline: phase.draws as usize }, start + length / 2.0);
        let lap = if path.is_closed() { path.length() } else { phase.lap };
        if lap > 0.0 {
            let (count, fitting) = ((lap / pitch).round().max(1.0), i64::MIN..i64::MAX);
            return Self { pitch: lap / count, dice, goes_on: [true; 2], first, fitting, period: count as i64 };
        }
        let from = (layer.trim_start - phase.before - start - SLACK) / pitch;
        let to = (path.length() + phase.after - layer.trim_end - start + layer.decals.spacing + SLACK) / pitch;
        let goes_on = [phase.before > layer.trim_start, phase.after > layer.trim_end];
        Self { pitch, dice, goes_on, first, fitting: from.ceil() as i64..to.floor() as i64, period: NUMBERS }
    }

    /// The decals whose centres lie from one distance up to another.
    pub fn between(&self, from: f64, to: f64) -> Range<i64> {
        let [from, to] = [from, to].map(|distance| ((distance - SLACK - self.first) / self.pitch).ceil() as i64);
        from.max(self.fitting.start)..to.min(self.fitting.end)
    }

    pub fn centre(&self, place: i64) -> f64 {
        self.first + place as f64 * self.pitch
    }

    /// The number that decides a decal's component and jitter.
    pub fn number(&self, place: i64) -> usize {
        place.rem_euclid(self.period) as usize
    }
}
