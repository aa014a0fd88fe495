//! Which of the surfaces over and under a line is its ground.
//!
//! The ground is what a walker along the line would stand on: over a hill or a bridge that rises from it, through a
//! tunnel, and under a bridge that crosses it. Where that leaves a choice, the surface nearest the line wins.

use glam::{DVec3, Vec3Swizzles};

use crate::ground::{Footing, Hit, KERB};

/// Steeper ground than this, in metres for each metre, is a wall.
const STEEPEST: f64 = 3.0;
/// A surface carries on across a gap this many metres wide, as between planks or tiles.
const CRACK: f64 = 1.2;
/// Leaving a surface costs as much as this many metres spent far from the line.
const JUMP: f64 = 15.0;
/// A surface more than this many metres above the line is taken for a roof, unless the ground leads onto it.
const HEADROOM: f64 = 2.0;
/// A surface whose normal rises less than this is a hillside, and no deck.
const HILLSIDE: f64 = 0.96;
/// The cost of each metre on something other than the track's terrain and roads.
const MINOR: f64 = 0.5;

/// The surfaces at each point of a line, from the lowest up.
struct Survey<'a> {
    points: &'a [DVec3],
    columns: Vec<Vec<Hit>>,
}

/// The ground at each of some points, which follow each other closely along a line.
pub(crate) fn follow(points: &[DVec3], footing: &Footing) -> Vec<Option<Hit>> {
    let mut survey = Survey { points, columns: points.iter().map(|&point| footing.column(point)).collect() };
    if survey.columns.iter().any(|column| column.len() != 1) {
        survey.bridge_cracks();
        survey.drop_buried();
    }
    survey.cheapest()
}

impl Survey<'_> {
    fn away(&self, a: usize, b: usize) -> f64 {
        self.points[a].xy().distance(self.points[b].xy())
    }

    /// Whether one can walk from a surface at one point to a surface at another.
    fn links(&self, (from, a): (usize, &Hit), (to, b): (usize, &Hit)) -> bool {
        let step = (self.points[to] - self.points[from]).xy();
        let most = STEEPEST * step.length();
        let [first, second] = [a, b].map(|hit| (-hit.normal.xy().dot(step) / hit.normal.z).clamp(-most, most));
        (first.min(second) - KERB..=first.max(second) + KERB).contains(&(b.height - a.height))
    }

    /// The surface at the point `to` onto which a walker steps: the highest, and of the track's own if there is one.
    fn onward(&self, from: usize, hit: &Hit, to: usize) -> Option<usize> {
        let linked = self.columns[to].iter().enumerate().filter(|(_, next)| self.links((from, hit), (to, next)));
        linked.max_by_key(|(place, next)| (!next.is_minor, *place)).map(|(place, _)| place)
    }

    fn bridge_cracks(&mut self) {
        for from in 0..self.points.len().saturating_sub(2) {
            for hit in self.columns[from].clone() {
                if self.onward(from, &hit, from + 1).is_some() {
                    continue;
                }
                let near = (from + 2..self.points.len()).take(64).take_while(|&to| self.away(from, to) <= CRACK + 0.5);
                let mut resumed = near.filter_map(|to| Some((to, self.columns[to][self.onward(from, &hit, to)?])));
                let Some((to, far)) = resumed.find(|(to, far)| self.onward(*to, far, to - 1).is_none()) else {
                    continue;
                };
                for between in from + 1..to {
                    let share = self.away(from, between) / self.away(from, to).max(1e-9);
                    let height = hit.height + (far.height - hit.height) * share.min(1.0);
                    let place = self.columns[between].partition_point(|other| other.height < height);
                    self.columns[between].insert(place, Hit { height, ..hit });
                }
            }
        }
    }

    /// Drops each surface for as long as it runs under another that rose from it, as a plain does under a hill.
    fn drop_buried(&mut self) {
        let mut buried: Vec<Vec<bool>> = self.columns.iter().map(|column| vec![false; column.len()]).collect();
        let forwards: Vec<usize> = (0..self.points.len()).collect();
        for order in [forwards.clone(), forwards.into_iter().rev().collect()] {
            let mut covers: Vec<Option<usize>> = vec![None; self.columns[order[0]].len()];
            for pair in order.windows(2) {
                covers = self.covers(pair[0], &covers, pair[1]);
                buried[pair[1]].iter_mut().zip(&covers).for_each(|(buried, cover)| *buried |= cover.is_some());
            }
        }
        for (column, buried) in self.columns.iter_mut().zip(buried) {
            let mut buried = buried.into_iter();
            column.retain(|_| buried.next() == Some(false));
        }
    }

    /// For each surface at the point `to`, the one that has closed over it, given those at the point before.
    fn covers(&self, from: usize, earlier: &[Option<usize>], to: usize) -> Vec<Option<usize>> {
        let before = &self.columns[from];
        let onward: Vec<Option<usize>> = before.iter().map(|hit| self.onward(from, hit, to)).collect();
        let cover = |(place, hit): (usize, &Hit)| {
            let leading = (0..before.len()).filter(|&at| self.links((from, &before[at]), (to, hit)));
            let is_over = |&cover: &usize| cover > place && (hit.is_minor || !self.columns[to][cover].is_minor);
            // One way onto it that is open to the sky leaves it open.
            leading.map(|at| onward[earlier[at].unwrap_or(at)].filter(is_over)).min().flatten()
        };
        self.columns[to].iter().enumerate().map(cover).collect()
    }

    /// Whether the line is inside a hill at a point, and the surface at `place` is what that hill stands on.
    ///
    /// Whatever can be passed under has a ceiling, or else is flat and has the line on the floor below it.
    fn is_inside_hill(&self, at: usize, place: usize) -> bool {
        let floor = &self.columns[at][place];
        self.columns[at].get(place + 1).is_some_and(|cover| {
            let is_passage = cover.normal.z > HILLSIDE && self.points[at].z - floor.height <= HEADROOM;
            !cover.has_underside && !is_passage && (floor.is_minor || !cover.is_minor)
        })
    }

    /// The choice of surfaces with the fewest jumps that stays nearest the line.
    fn cheapest(&self) -> Vec<Option<Hit>> {
        // For each surface, the cost of reaching it and the surface that it is reached from.
        let mut ways: Vec<Vec<(f64, usize)>> = Vec::with_capacity(self.points.len());
        for (at, column) in self.columns.iter().enumerate() {
            let length = (self.away(at.saturating_sub(1), (at + 1).min(self.points.len() - 1)) / 2.0).max(1e-6);
            let way = |(place, hit): (usize, &Hit)| {
                let rise = hit.height - self.points[at].z;
                let is_roof = rise > HEADROOM && !(place > 0 && self.is_inside_hill(at, place - 1));
                let faults = f64::from(is_roof) + f64::from(self.is_inside_hill(at, place));
                let cost = rise.abs() / (rise.abs() + HEADROOM) + faults + MINOR * f64::from(hit.is_minor);
                let earlier = ways.last().into_iter().flatten().enumerate().map(|(place, (total, _))| {
                    let is_linked = self.links((at - 1, &self.columns[at - 1][place]), (at, hit));
                    (total + JUMP * f64::from(!is_linked), place)
                });
                let (total, place) = earlier.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
                (total + cost * length, place)
            };
            ways.push(column.iter().enumerate().map(way).collect());
        }
        let (mut chosen, mut next) = (vec![None; self.points.len()], None);
        for (at, ways) in ways.iter().enumerate().rev() {
            let best = || (0..ways.len()).min_by(|&a, &b| ways[a].0.total_cmp(&ways[b].0));
            let place = next.filter(|_| !ways.is_empty()).or_else(best);
            (chosen[at], next) = (place.map(|place| self.columns[at][place]), place.map(|place| ways[place].1));
        }
        chosen
    }
}
