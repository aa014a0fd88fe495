//! Roads and train lines, of which an import takes the steps that meet its area and that the scene lacks.
//!
//! The id of such a stretch is `<way> <first step>+<steps>/<steps of the way>`, so the ids in a scene tell which steps
//! it has.

use glam::{DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::{Area, Curve, Polyline, Request, Track};

/// A turn of more than this, in radians, is a corner unless it is part of a bend.
const CORNER: f64 = 0.8;

/// The Bézier handles before and after each point of a smooth line through `points`. Points on a circle give that circle.
///
/// A sharp turn between two far gentler ones stays a corner.
pub fn smooth_handles(points: &[DVec3], closed: bool) -> Vec<[DVec3; 2]> {
    let count = points.len();
    let beside = |at: usize| match closed {
        true => [(at + count - 1) % count, (at + 1) % count],
        false => [at.saturating_sub(1), (at + 1).min(count - 1)],
    };
    let steps = |at: usize| [points[at] - points[beside(at)[0]], points[beside(at)[1]] - points[at]];
    let turn = |[arriving, leaving]: [DVec3; 2]| arriving.cross(leaving).length().atan2(arriving.dot(leaving));
    let turns: Vec<f64> = (0..count).map(|at| if beside(at).contains(&at) { 0.0 } else { turn(steps(at)) }).collect();
    let tangent = |at: usize| {
        let is_corner = turns[at] > CORNER && beside(at).iter().all(|&other| turns[other] < turns[at] / 4.0);
        let [arriving, leaving] = steps(at);
        let along = arriving * leaving.length_squared() + leaving * arriving.length_squared();
        along.try_normalize().filter(|_| !is_corner)
    };
    let tangents: Vec<Option<DVec3>> = (0..count).map(tangent).collect();
    let handles = |at: usize| {
        let reach = |other: usize, step: DVec3| {
            let (chord, length) = (step.normalize_or_zero(), step.length());
            // An end or a corner mirrors the tangent at the far end of its step, as an arc does.
            let along = tangents[at].or(tangents[other].map(|far| -far.reflect(chord))).unwrap_or(chord);
            along * length / (1.5 * (1.0 + along.dot(chord).max(0.0)))
        };
        let ([before, after], [arriving, leaving]) = (beside(at), steps(at));
        let (back, ahead) = (reach(before, arriving), reach(after, leaving));
        [points[at] - if before == at { ahead } else { back }, points[at] + if after == at { back } else { ahead }]
    };
    (0..count).map(handles).collect()
}

impl Polyline {
    /// How many segments it has.
    pub fn steps(&self) -> usize {
        self.points.len().saturating_sub(usize::from(!self.closed))
    }

    /// The two ends of a segment.
    pub fn step(&self, step: usize) -> [DVec3; 2] {
        [self.points[step], self.points[(step + 1) % self.points.len()]]
    }

    /// Moves all of it.
    pub fn translate(&mut self, offset: DVec3) {
        self.points.iter_mut().chain(self.handles.as_flattened_mut()).for_each(|point| *point += offset);
    }

    /// `steps` segments from `first` on, round the end of a loop if need be.
    fn stretch(&self, first: usize, steps: usize) -> Self {
        fn taken<T: Copy>(all: &[T], first: usize, steps: usize) -> Vec<T> {
            all.iter().cycle().skip(first).take(steps + 1).copied().collect()
        }
        if steps == self.steps() {
            return self.clone();
        }
        Self {
            points: taken(&self.points, first, steps),
            handles: taken(&self.handles, first, steps),
            widths: taken(&self.widths, first, steps),
            tilts: taken(&self.tilts, first, steps),
            closed: false,
        }
    }
}

/// The way that an id names, with its first step and its number of steps.
fn parse_id(id: &str) -> Option<(&str, usize, usize)> {
    let (way, span) = id.rsplit_once(' ')?;
    let (first, steps) = span.split_once('/')?.0.split_once('+')?;
    Some((way, first.parse().ok()?, steps.parse().ok()?))
}

/// The first step and the length of each run of wanted steps.
fn runs(is_wanted: &[bool], closed: bool) -> Vec<(usize, usize)> {
    let (mut runs, mut first) = (Vec::new(), 0);
    for alike in is_wanted.chunk_by(|a, b| a == b) {
        runs.extend(alike[0].then_some((first, alike.len())));
        first += alike.len();
    }
    if closed && runs.len() > 1 && is_wanted[0] && is_wanted[is_wanted.len() - 1] {
        let (_, steps) = runs.remove(0);
        runs.last_mut().into_iter().for_each(|last| last.1 += steps);
    }
    runs
}

/// What an area takes of some ways.
#[derive(Debug, Default)]
pub struct Stretches {
    /// Smooth, and in absolute metres.
    pub curves: Vec<Curve>,
    /// Whether any way meets the area, even where the scene has it already.
    pub is_met: bool,
}

impl Stretches {
    /// Each of `ways` has one polyline, in absolute metres. A stretch ends on its first point outside the area.
    pub fn of(ways: Vec<Curve>, area: &Area, request: &Request, track: &Track) -> Self {
        let mut present = FxHashMap::<&str, Vec<(usize, usize)>>::default();
        for (way, first, steps) in request.present_fixtures(track).into_iter().filter_map(parse_id) {
            present.entry(way).or_default().push((first, steps));
        }
        let mut found = Self::default();
        for mut way in ways {
            let Some(mut line) = way.polylines.pop() else { continue };
            let meets = |[from, to]: [DVec3; 2]| {
                area.meets_segment(from.xy(), to.xy()) && request.owns(from.midpoint(to).xy(), area.bounds())
            };
            let mut is_wanted: Vec<bool> = (0..line.steps()).map(|step| meets(line.step(step))).collect();
            if !is_wanted.contains(&true) {
                continue;
            }
            found.is_met = true;
            let count = is_wanted.len();
            for &(first, steps) in present.get(way.id.as_str()).into_iter().flatten() {
                (0..steps.min(count)).for_each(|step| is_wanted[(first % count + step) % count] = false);
            }
            line.handles = smooth_handles(&line.points, line.closed);
            found.curves.extend(runs(&is_wanted, line.closed).into_iter().map(|(first, steps)| Curve {
                id: format!("{} {first}+{steps}/{count}", way.id),
                polylines: vec![line.stretch(first, steps)],
                ..way.clone()
            }));
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec2, dvec3};

    use super::*;

    #[test]
    fn points_on_a_circle_give_the_circle_and_a_lone_sharp_turn_stays_a_corner() {
        let arc = [0.0, 0.3, 1.4, 2.4, 2.7].map(|angle| DVec2::from_angle(angle).extend(0.0) * 15.0);
        let handles = smooth_handles(&arc, false);
        for at in 0..4 {
            let middle = (arc[at] + arc[at + 1] + 3.0 * (handles[at][1] + handles[at + 1][0])) / 8.0;
            assert!((middle.length() - 15.0).abs() < 1e-9, "{at}");
        }
        let corner = [(0, 0), (21, 0), (42, 0), (42, 21), (42, 42)].map(|(x, y)| dvec3(x.into(), y.into(), 0.0));
        assert_eq!(smooth_handles(&corner, false)[2], [dvec3(35.0, 0.0, 0.0), dvec3(42.0, 7.0, 0.0)]);
    }

    #[test]
    fn a_run_goes_on_round_the_end_of_a_loop() {
        let is_wanted = [true, false, true, false, true, true];
        assert_eq!(runs(&is_wanted, false), [(0, 1), (2, 1), (4, 2)]);
        assert_eq!(runs(&is_wanted, true), [(2, 1), (4, 3)]);
    }
}
