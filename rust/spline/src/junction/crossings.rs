//! Lines within a junction, and the exact places where two cross in plan.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::lane::SAME_PLACE;
use crate::path::{Frame, Path};

const STEP: f64 = 0.25;
const MOST_STEPS: f64 = 512.0;
/// The sine of the least angle at which lines cross. Those that lie along each other never do.
const GRAZING: f64 = 2e-3;

/// A path, and the stretch of it that a junction holds.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stretch<'a> {
    pub path: &'a Path,
    /// From the path's coordinates to those of whoever is looking.
    pub shift: DVec3,
    /// On a loop they may lie before its start or past its end.
    pub ends: [f64; 2],
}

impl<'a> Stretch<'a> {
    pub fn at(&self, distance: f64) -> Frame {
        let frame = self.path.at(distance);
        Frame { position: frame.position + self.shift, ..frame }
    }

    /// The same stretch of another line of the same spline.
    pub fn on(&self, path: &'a Path) -> Self {
        let across = |distance: f64| {
            let laps = if path.is_closed() { (distance / self.path.length()).floor() } else { 0.0 };
            path.distance_at(self.path.base_at(distance - laps * self.path.length())) + laps * path.length()
        };
        Self { path, shift: self.shift, ends: self.ends.map(across) }
    }

    /// Longer at both ends, even beyond those of the path, which goes straight on there.
    pub fn grown(&self, by: f64) -> Self {
        let room = (self.path.length() - (self.ends[1] - self.ends[0])).max(0.0) / 2.0;
        let by = if self.path.is_closed() { by.min(room) } else { by };
        Self { ends: [self.ends[0] - by, self.ends[1] + by], ..*self }
    }

    /// Without what lies beyond the ends of the path.
    pub fn clamped(&self) -> Self {
        let clamp = |end: f64| if self.path.is_closed() { end } else { end.clamp(0.0, self.path.length()) };
        Self { ends: self.ends.map(clamp), ..*self }
    }

    /// Whether the stretch holds the path's start, and its end.
    pub fn holds_ends(&self) -> [bool; 2] {
        [self.ends[0], self.path.length() - self.ends[1]].map(|rest| !self.path.is_closed() && rest < SAME_PLACE)
    }

    fn samples(&self) -> Vec<(f64, DVec2)> {
        let [from, to] = self.ends;
        let count = ((to - from) / STEP).ceil().clamp(1.0, MOST_STEPS);
        let distances = (0..=count as usize).map(|index| from + (to - from) * index as f64 / count);
        distances.map(|distance| (distance, self.at(distance).position.xy())).collect()
    }

    /// The distance at which it passes a point in plan, looking from near `guess`.
    pub fn abreast(&self, point: DVec2, guess: f64) -> f64 {
        (0..4).fold(guess, |distance, _| {
            let frame = self.at(distance);
            let heading = frame.tangent.xy();
            distance + (point - frame.position.xy()).dot(heading) / heading.length_squared().max(0.01)
        })
    }

    /// The distance at which it comes closest to a point in plan.
    pub fn nearest(&self, point: DVec2) -> f64 {
        let sample = self.samples().into_iter().min_by(|a, b| a.1.distance(point).total_cmp(&b.1.distance(point)));
        self.abreast(point, sample.map_or(self.ends[0], |(distance, _)| distance)).clamp(self.ends[0], self.ends[1])
    }

    /// The distances on this and on `other` at which they cross, in order along this.
    pub fn crossings(&self, other: &Self) -> Vec<[f64; 2]> {
        let (mut found, others) = (Vec::new(), other.samples());
        for own in self.samples().windows(2) {
            for theirs in others.windows(2) {
                let shares = meet([own[0].1, own[1].1 - own[0].1], [theirs[0].1, theirs[1].1 - theirs[0].1]);
                if let Some([s, t]) = shares.filter(|shares| shares.iter().all(|s| (-1e-6..=1.0 + 1e-6).contains(s))) {
                    let along = |pair: &[(f64, DVec2)], share: f64| pair[0].0 + (pair[1].0 - pair[0].0) * share;
                    found.extend(self.polish(other, [along(own, s), along(theirs, t)]));
                }
            }
        }
        found.sort_by(|a, b| a[0].total_cmp(&b[0]));
        found.dedup_by(|a, b| (a[0] - b[0]).abs() < SAME_PLACE);
        found
    }

    /// Newton's method, from a crossing of chords to that of the lines themselves.
    fn polish(&self, other: &Self, [mut s, mut t]: [f64; 2]) -> Option<[f64; 2]> {
        for _ in 0..8 {
            let [own, theirs] = [self.at(s), other.at(t)].map(|frame| [frame.position.xy(), frame.tangent.xy()]);
            let [ahead, beside] = meet(own, theirs)?;
            (s, t) = (s + ahead, t + beside);
        }
        (self.at(s).position.xy().distance(other.at(t).position.xy()) < SAME_PLACE).then_some([s, t])
    }
}

/// How far along each of two lines, given as a point and a step, they cross.
fn meet([a, u]: [DVec2; 2], [b, v]: [DVec2; 2]) -> Option<[f64; 2]> {
    let turn = u.perp_dot(v);
    let is_clear = turn * turn > GRAZING * GRAZING * u.length_squared() * v.length_squared();
    is_clear.then(|| [v, u].map(|step| (b - a).perp_dot(step) / turn))
}
