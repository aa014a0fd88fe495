//! A traced line, put on the ground and drawn with few points.

use std::ops::Range;

use glam::DVec3;
use rayon::prelude::*;

use super::edge::{Station, link};
use crate::curve::{Basis, Point, handle_lengths, segment};
use crate::{Ground, Spline};

/// How far the spline may stray from the line, in metres, and from ground, which is rougher.
const TOLERANCE: f64 = 0.025;
const ON_GROUND: f64 = 0.05;
/// A shorter stretch between two openings, in metres, has no room for a barrier.
const SHORTEST: f64 = 3.0;
/// Ground must lie under most of this many stations on each side, or it is not the road's own surface.
const NEIGHBOURS: usize = 20;
/// The most length times turn of one segment, in metres and radians. Blender draws each in 24 straight parts.
const MOST_BULGE: f64 = 70.0;
/// Stations that are fitted on one thread.
const BATCH: usize = 2048;

/// The line that a trace found.
#[derive(Debug, Clone)]
pub struct Course {
    pub(super) stations: Vec<Station>,
    pub(super) openings: Vec<Range<f64>>,
}

/// From the first station to each.
pub(super) fn distances(stations: &[Station]) -> Vec<f64> {
    let mut distances = vec![0.0];
    for pair in stations.windows(2) {
        distances.push(distances[distances.len() - 1] + pair[0].position.distance(pair[1].position));
    }
    distances
}

/// As many values on each side of one, so that a slope does not shift their middle.
fn centred<T>(values: &[T], at: usize, reach: usize) -> &[T] {
    window(values, at, reach.min(at).min(values.len() - 1 - at))
}

fn window<T>(values: &[T], at: usize, reach: usize) -> &[T] {
    &values[at.saturating_sub(reach)..values.len().min(at + reach + 1)]
}

/// How far each station must rise to lie on the ground. Kerbs, props and holes in the mesh are passed over.
fn lifts(stations: &[Station], ground: &Ground) -> Vec<f64> {
    let lift = |&Station { position, slack: [below, above], .. }: &Station| {
        let height = ground.cast_from(position + DVec3::Z * above)?.height;
        Some(height - position.z).filter(|lift| *lift >= -below)
    };
    let found: Vec<Option<f64>> = stations.par_iter().map(lift).collect();
    let usual = |at: usize| {
        let around = window(&found, at, NEIGHBOURS);
        if 2 * around.iter().flatten().count() <= around.len() {
            return 0.0;
        }
        let windows = std::iter::once(centred(&found, at, 2)).chain((2..).map(|reach| window(&found, at, reach)));
        let near = windows.map(|own| Vec::from_iter(own.iter().flatten().copied())).find(|own| !own.is_empty());
        let mut near = near.unwrap_or_default();
        near.sort_by(f64::total_cmp);
        near[near.len() / 2]
    };
    let usual: Vec<f64> = (0..found.len()).map(usual).collect();
    (0..usual.len()).map(|at| centred(&usual, at, 1)).map(|own| own.iter().sum::<f64>() / own.len() as f64).collect()
}

/// The inner handles of one segment that stands for all of `stations`, if there is one.
fn merge(stations: &[Station], tolerance: f64) -> Option<[DVec3; 2]> {
    let (from, to) = (stations[0], stations[stations.len() - 1]);
    let mut times = distances(stations);
    let length = times[times.len() - 1];
    let turn: f64 = stations.windows(2).map(|pair| pair[0].tangent.distance(pair[1].tangent)).sum();
    if length * turn > MOST_BULGE {
        return None;
    }
    times.iter_mut().for_each(|time| *time /= length);
    let (samples, mut cubic) = (Vec::from_iter(stations.iter().map(|own| own.position)), link(&from, &to));
    for round in 0..6 {
        let mut worst = 0.0f64;
        for (time, &sample) in times.iter_mut().zip(&samples) {
            let slope = cubic.slope(*time);
            *time = (*time + (sample - cubic.at(*time)).dot(slope) / slope.length_squared().max(1e-12)).clamp(0.0, 1.0);
            worst = worst.max(cubic.at(*time).distance_squared(sample));
        }
        if worst <= tolerance * tolerance {
            return Some([cubic.bezier()[1], cubic.bezier()[2]]);
        }
        // A few samples do not pin the handles down, and a fit that is far out will not come right.
        if samples.len() < 5 || (round > 0 && worst.sqrt() > 4.0 * tolerance) {
            break;
        }
        let reach = handle_lengths(&samples, &times, [from.tangent, to.tangent])?;
        let leaving = Point { right: from.position + from.tangent * reach.x, ..from.position.into() };
        cubic = segment(&leaving, &Point { left: to.position - to.tangent * reach.y, ..to.position.into() });
    }
    None
}

/// The control points of segments that each reach as far as they can.
fn segments(stations: &[Station], tolerance: f64) -> Vec<[DVec3; 4]> {
    let (mut segments, mut from, last) = (Vec::new(), 0, stations.len() - 1);
    while from < last {
        let [_, leaving, arriving, _] = link(&stations[from], &stations[from + 1]).bezier();
        let (mut to, mut handles, mut stride, mut has_failed) = (from + 1, [leaving, arriving], 8, false);
        while stride > 0 && to < last {
            let farther = last.min(to + stride);
            let merged = merge(&stations[from..=farther], tolerance);
            has_failed |= merged.is_none();
            (to, handles) = merged.map_or((to, handles), |merged| (farther, merged));
            stride = if has_failed { stride / 2 } else { stride * 2 };
        }
        segments.push([stations[from].position, handles[0], handles[1], stations[to].position]);
        from = to;
    }
    segments
}

fn fit(stations: &[Station], tolerance: f64) -> Spline {
    let firsts = (0..stations.len() - 1).into_par_iter().step_by(BATCH);
    let all: Vec<[DVec3; 4]> = firsts
        .flat_map_iter(|first| segments(&stations[first..stations.len().min(first + BATCH + 1)], tolerance))
        .collect();
    let mut points = vec![Point { left: 2.0 * all[0][0] - all[0][1], ..all[0][0].into() }];
    for [_, leaving, arriving, position] in all {
        points.last_mut().into_iter().for_each(|point| point.right = leaving);
        points.push(Point { left: arriving, right: 2.0 * position - arriving, ..position.into() });
    }
    Spline { basis: Basis::Bezier, points, closed: false }
}

impl Course {
    /// Points all along it, at the heights of the roads.
    pub fn points(&self) -> impl Iterator<Item = DVec3> {
        self.stations.iter().map(|station| station.position)
    }

    /// A spline for each stretch between its openings. They lie on the ground where that is about as high as the road.
    pub fn splines(&self, ground: &Ground) -> Vec<Spline> {
        let (along, mut stations, mut tolerance) = (distances(&self.stations), self.stations.clone(), TOLERANCE);
        let last = stations.len() - 1;
        if !ground.terrain.is_empty() {
            let lifts = lifts(&stations, ground);
            for (at, station) in stations.iter_mut().enumerate() {
                let [before, after] = [at.saturating_sub(2), (at + 2).min(last)];
                let climb = (lifts[after] - lifts[before]) / (along[after] - along[before]);
                station.position.z += lifts[at];
                station.tangent = (station.tangent + DVec3::Z * climb).normalize_or(station.tangent);
            }
            tolerance = if lifts.iter().any(|lift| *lift != 0.0) { ON_GROUND } else { TOLERANCE };
        }
        if self.openings.is_empty() {
            return vec![fit(&stations, tolerance)];
        }
        let before = |distance: f64| along.partition_point(|own| *own <= distance).clamp(1, last) - 1;
        let station_at = |distance: f64| {
            let at = before(distance);
            let (cubic, t) =
                (link(&stations[at], &stations[at + 1]), (distance - along[at]) / (along[at + 1] - along[at]));
            Station {
                position: cubic.at(t),
                tangent: cubic.slope(t).normalize_or(stations[at].tangent),
                ..stations[at]
            }
        };
        let (mut splines, mut from) = (Vec::new(), 0.0f64);
        for opening in self.openings.iter().cloned().chain(std::iter::once(along[last]..along[last])) {
            let to = opening.start.min(along[last]);
            if to - from >= SHORTEST {
                let inner = stations.get(before(from + 0.1) + 1..=before(to - 0.1)).unwrap_or_default();
                splines.push(fit(&[&[station_at(from)], inner, &[station_at(to)]].concat(), tolerance));
            }
            from = from.max(opening.end);
        }
        splines
    }
}
