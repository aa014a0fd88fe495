//! One side of a route as close-set stations, with its corners rounded.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};
use trackside_scene::Cubic;

use super::network::{Kind, Leg, Shapes};
use super::{Side, Trace};
use crate::curve::{Point, segment};
use crate::{Error, Result};

/// The most metres between two stations.
pub const SPACING: f64 = 2.0;
/// The banking goes on this far past an edge, in metres, and the ground beyond is taken as level.
const VERGE: f64 = 2.0;
/// What is more than this far above or below a line, in metres, passes it without meeting it.
pub const HEADROOM: f64 = 2.5;
/// The least radius of a rounded corner, and the length over which a slight one is spread, in metres.
const KERB_RADIUS: f64 = 4.0;
const EASING: f64 = 6.0;
/// A corner that turns by more radians than this is sharp.
pub const SHARP: f64 = 0.5;
/// How many stations a rounded corner may replace on each side.
const MOST_REPLACED: usize = 5;
/// How many stations away the inside of a sharp fork can still overlap a station.
const OVERLAP: usize = 40;
const MOST_STATIONS: usize = 500_000;

/// A point of the traced line.
#[derive(Debug, Clone, Copy)]
pub struct Station {
    pub position: DVec3,
    /// Of unit length.
    pub tangent: DVec3,
    /// How far the ground may lie below it and above it, and still be the road's.
    pub slack: [f64; 2],
    /// Whether it lies in the rounding of a sharp corner, which cuts across the road.
    pub cuts_corner: bool,
}

#[derive(Clone, Copy)]
struct Sample {
    station: Station,
    middle: DVec3,
    /// From the middle, seen from above.
    reach: f64,
    /// Goes up by one at each corner or sudden change of width.
    stretch: usize,
    runs_forward: bool,
}

/// A value between the middle two of four points, which changes smoothly and never overshoots.
fn eased(points: &[Point; 4], value: fn(&Point) -> f64) -> impl Fn(f64) -> f64 + use<> {
    let length = |at: usize| points[at].position.distance(points[at + 1].position);
    let rate = |at: usize| (value(&points[at + 1]) - value(&points[at])) / length(at);
    let (from, change) = (value(&points[1]), value(&points[2]) - value(&points[1]));
    let [leaving, arriving] = [0, 2].map(|beside| match rate(beside) * rate(1) {
        product if product > 0.0 && product.is_finite() => 2.0 * product / (rate(beside) + rate(1)) * length(1),
        product if product <= 0.0 => 0.0,
        // The line ends here.
        _ => change,
    });
    move |t| from + change * t * t * (3.0 - 2.0 * t) + t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t)
}

fn samples(legs: &[Leg], trace: &Trace, shapes: &mut Shapes) -> Result<Vec<Sample>> {
    let (mut samples, mut stretch) = (Vec::<Sample>::new(), 0);
    let (edge, offset) = match trace.side {
        Side::Left => (1.0, trace.offset),
        Side::Centre => (0.0, trace.offset),
        Side::Right => (-1.0, -trace.offset),
    };
    for &Leg { step, span: [first, last] } in legs {
        let points = shapes.around(step)?;
        let (cubic, way) = (segment(&points[1], &points[2]), (last - first).signum());
        let (half_width, tilt) = (eased(&points, |point| point.radius), eased(&points, |point| point.tilt));
        let place = |t: f64| {
            // The slope is zero at a handle that lies on its point.
            let along = cubic.slope(t).try_normalize().or_else(|| cubic.slope(t.clamp(1e-3, 0.999)).try_normalize());
            let along = along.unwrap_or(DVec3::X);
            let left = DVec3::Z.cross(along).normalize_or(DVec3::Y);
            let (half_width, (rise, run)) = (half_width(t), tilt(t).sin_cos());
            let across = (edge * half_width + offset) * way;
            let banked = across.signum() * across.abs().min(half_width + VERGE);
            let position = cubic.at(t) + (left * run + along.cross(left) * rise) * banked + left * (across - banked);
            (position, along * way, (across.abs() - half_width).max(0.0))
        };
        let length =
            cubic.bezier().windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f64>() * (last - first).abs();
        let count = (length / SPACING).ceil().max(1.0);
        if samples.len() as f64 + count > MOST_STATIONS as f64 {
            return Err(Error::Curve("the way is longer than 1,000 km".into()));
        }
        // A race's line is drawn for the drivers, and often floats above the road.
        let slack = if shapes.kind(step) == Kind::Race { [1.5, 1.0] } else { [0.5, 0.5] };
        for number in 0..=count as usize {
            let t = first + (last - first) * number as f64 / count;
            let ((position, along, outside), middle) = (place(t), cubic.at(t));
            let nudge = if (t + 1e-4 * way - 0.5).abs() > 0.5 { -1e-4 } else { 1e-4 };
            let tangent = ((place(t + nudge * way).0 - position) * nudge).normalize_or(along);
            if let Some(before) = samples.last().filter(|_| number == 0).map(|own| own.station) {
                if before.position.distance(position) < 0.02 && before.tangent.dot(tangent) > 0.9998 {
                    continue;
                }
                stretch += 1;
            }
            let station =
                Station { position, tangent, slack: slack.map(|own| own + outside.min(VERGE)), cuts_corner: false };
            let reach = position.xy().distance(middle.xy());
            samples.push(Sample { station, middle, reach, stretch, runs_forward: tangent.dot(along) > 0.1 });
        }
    }
    Ok(samples)
}

/// Whether a sample lies on the road itself, as on the inside of a corner, where the two edges run past each other.
fn is_covered(samples: &[Sample], at: usize) -> bool {
    let own = &samples[at];
    let covers = |other: &Sample| {
        // A road that merely widens does not cover its own edge.
        let reach = 0.97 * if other.stretch == own.stretch { other.reach.min(own.reach) } else { other.reach };
        let apart = own.station.position - other.middle;
        apart.xy().length_squared() < reach * reach && (own.middle.z - other.middle.z).abs() < HEADROOM
    };
    !own.runs_forward || samples[at.saturating_sub(OVERLAP)..samples.len().min(at + OVERLAP)].iter().any(covers)
}

/// The parameters at which the lines through two pairs of points cross, and the sine of their angle.
pub fn crossing([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> (f64, f64, f64) {
    let area = (b - a).perp_dot(d - c);
    ((c - a).perp_dot(d - c) / area, (c - a).perp_dot(b - a) / area, area.abs() / a.distance(b) / c.distance(d))
}

/// The samples past the point where the edges cross inside a sharp corner. A narrow road does not cover all of a wide one's.
fn overshoot(samples: &[Sample], corner: usize) -> Option<Range<usize>> {
    let step = |at: usize| [at, at + 1].map(|own| samples[own].station.position);
    if samples[corner - 1].station.tangent.angle_between(samples[corner].station.tangent) < SHARP {
        return None;
    }
    let cross = |&(before, after): &(usize, usize)| {
        let ([a, b], [c, d]) = (step(before), step(after));
        let (on_first, on_second, _) = crossing([a.xy(), b.xy()], [c.xy(), d.xy()]);
        [on_first, on_second].iter().all(|t| (0.0..=1.0).contains(t)) && (a.z - c.z).abs() < HEADROOM
    };
    let afters = corner..(corner + 2 * OVERLAP).min(samples.len() - 1);
    let befores = (corner.saturating_sub(2 * OVERLAP)..corner - 1).rev();
    let (before, after) = befores.flat_map(|before| afters.clone().map(move |after| (before, after))).find(cross)?;
    Some(before + 1..after + 1)
}

/// The cubic that leaves one station and arrives at another along their tangents, as an arc if it can.
pub fn link(from: &Station, to: &Station) -> Cubic {
    let (chord, length) = (to.position - from.position).normalize_and_length();
    let reach = |tangent: DVec3| tangent * length / (1.5 * (1.0 + tangent.dot(chord).max(0.0)));
    let leaving = Point { right: from.position + reach(from.tangent), ..from.position.into() };
    segment(&leaving, &Point { left: to.position - reach(to.tangent), ..to.position.into() })
}

fn is_gentle(from: &Station, to: &Station) -> bool {
    let cubic = link(from, to);
    let radius = (EASING / from.tangent.angle_between(to.tangent)).clamp(KERB_RADIUS, 30.0);
    let is_wide = |t: f64| {
        let (slope, bend) = (cubic.slope(t), 2.0 * cubic.0[2] + 6.0 * t * cubic.0[3]);
        slope.cross(bend).length() * radius <= 1.02 * slope.length().powi(3)
    };
    let chord = to.position - from.position;
    chord.dot(from.tangent) > 0.0 && chord.dot(to.tangent) > 0.0 && (0..=8).all(|t| is_wide(f64::from(t) / 8.0))
}

pub fn follow(legs: &[Leg], trace: &Trace, shapes: &mut Shapes) -> Result<Vec<Station>> {
    let samples = samples(legs, trace, shapes)?;
    let mut is_kept = Vec::from_iter((0..samples.len()).map(|at| !is_covered(&samples, at)));
    for corner in (1..samples.len()).filter(|&at| samples[at].stretch != samples[at - 1].stretch) {
        overshoot(&samples, corner).into_iter().for_each(|samples| is_kept[samples].fill(false));
    }
    let kept: Vec<usize> = (0..samples.len()).filter(|&at| is_kept[at]).collect();
    let (mut stations, mut next) = (Vec::<Station>::with_capacity(kept.len()), 0);
    while next < kept.len() {
        let follows_on = next == 0
            || (kept[next] == kept[next - 1] + 1 && samples[kept[next]].stretch == samples[kept[next - 1]].stretch);
        if !follows_on {
            for _ in 0..MOST_REPLACED {
                if is_gentle(&stations[stations.len() - 1], &samples[kept[next]].station) {
                    break;
                }
                stations.truncate((stations.len() - 1).max(1));
                next = (next + 1).min(kept.len() - 1);
            }
            let (from, to) = (stations[stations.len() - 1], samples[kept[next]].station);
            let (cubic, count) = (link(&from, &to), (2.0 * from.position.distance(to.position) / SPACING).ceil());
            let cuts_corner = from.tangent.angle_between(to.tangent) > SHARP;
            stations.extend((1..count as usize).map(|number| {
                let t = number as f64 / count;
                Station {
                    position: cubic.at(t),
                    tangent: cubic.slope(t).normalize_or(from.tangent),
                    cuts_corner,
                    ..from
                }
            }));
        }
        stations.push(samples[kept[next]].station);
        next += 1;
    }
    stations.dedup_by(|a, b| a.position.distance(b.position) < 1e-3);
    if stations.len() < 2 {
        return Err(Error::Curve("the two places are too close together for a line on that side".into()));
    }
    Ok(stations)
}
