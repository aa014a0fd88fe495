//! Where side roads cross a traced line.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashSet;

use super::Side;
use super::course::distances;
use super::edge::{HEADROOM, SHARP, Station, crossing};
use super::network::{Kind, Leg, Network, Shapes, Step};
use crate::Result;
use crate::curve::segment;

/// Left free on each side of a side road, in metres.
const MARGIN: f64 = 1.0;
/// A side road that crosses this far beyond an end of the line, in metres, may still reach it.
const OVERRUN: f64 = 8.0;
/// The sine of the shallowest angle for which an opening grows. A slip road's would otherwise have no end.
const SHALLOWEST: f64 = 0.2;
/// The farthest that the corner of a fork lies from its junction, in metres.
const FORK_REACH: f64 = 40.0;
/// Straight parts stand for each step of a side road, and this many stations share a box in the index.
const PARTS: u32 = 8;
const BATCH: usize = 16;

/// An opening takes all of a corner in which it starts or ends, or the barrier would curl into the road there.
fn with_corners(Range { start, end }: Range<f64>, stations: &[Station], along: &[f64]) -> Range<f64> {
    let is_straight = |at: &usize| !stations[*at].cuts_corner;
    let corner_around = |distance: f64| {
        let next = along.partition_point(|own| *own < distance);
        let (first, last) = ((0..next).rfind(is_straight)?, (next..stations.len()).find(is_straight)?);
        (last - first > 1).then(|| along[first]..along[last])
    };
    corner_around(start).map_or(start, |corner| corner.start)..corner_around(end).map_or(end, |corner| corner.end)
}

/// The junctions at which the way turns sharply and leaves a road behind on the traced side.
///
/// The rounded corner blocks that road, even where it turns before it reaches the junction.
fn forks(network: &Network, legs: &[Leg], side: Side, shapes: &Shapes) -> Vec<DVec3> {
    let fork = |pair: &[Leg]| {
        let node = pair[1].step.nodes[pair[1].span[0] as usize];
        let (at, far) = (pair[1].span[0] as usize, |step: Step| usize::from(step.nodes[0] == node));
        let place = network.ends(pair[1].step)[at];
        let away = |step: Step| (network.ends(step)[far(step)] - place).xy();
        let to_left = |step: Step| away(pair[1].step).angle_to(away(step)).rem_euclid(TAU);
        let is_left_behind = |step: Step| {
            let is_driven = pair.iter().any(|leg| leg.step.nodes[far(leg.step)] == step.nodes[far(step)]);
            let is_on_side = side == Side::Centre || (to_left(step) < to_left(pair[0].step)) == (side == Side::Left);
            !is_driven && is_on_side && shapes.kind(step) != Kind::Crossover
        };
        ((to_left(pair[0].step) - PI).abs() > SHARP && network.steps_at(node).any(is_left_behind)).then_some(place)
    };
    legs.windows(2).filter_map(fork).collect()
}

/// The distances along the line at which each opening starts and ends, in order of their starts. They may overlap.
pub fn find(
    network: &Network,
    legs: &[Leg],
    stations: &[Station],
    side: Side,
    shapes: &mut Shapes,
) -> Result<Vec<Range<f64>>> {
    let sorted = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    let driven: FxHashSet<[u32; 2]> = legs.iter().map(|leg| sorted(leg.step.nodes)).collect();
    let passed: FxHashSet<u32> = legs.iter().skip(1).map(|leg| leg.step.nodes[leg.span[0] as usize]).collect();
    let joined: FxHashSet<u32> = network
        .steps
        .iter()
        .filter(|step| step.nodes.iter().any(|node| passed.contains(node)))
        .map(|step| step.line)
        .collect();
    let (along, last) = (distances(stations), stations.len() - 2);
    let boxes = (0..=last).step_by(BATCH).map(|first| {
        let points = stations[first..stations.len().min(first + BATCH + 1)].iter().map(|own| own.position.xy());
        let (low, high) = points.fold((DVec2::MAX, DVec2::MIN), |(low, high), own| (low.min(own), high.max(own)));
        GeomWithData::new(Rectangle::from_corners((low - OVERRUN).to_array(), (high + OVERRUN).to_array()), first)
    });
    let (index, mut openings) = (RTree::bulk_load(boxes.collect()), Vec::new());
    let corners = Vec::from_iter((0..stations.len()).filter(|&at| stations[at].cuts_corner));
    for fork in forks(network, legs, side, shapes) {
        let gap = |at: &usize| stations[*at].position.distance(fork);
        let nearest = corners.iter().filter(|at| gap(at) < FORK_REACH).min_by(|a, b| gap(a).total_cmp(&gap(b)));
        openings.extend(nearest.map(|&at| with_corners(along[at]..along[at], stations, &along)));
    }
    for &step in &network.steps {
        let [from, to] = network.ends(step).map(|end| end.xy());
        let bulge = from.distance(to) / 3.0;
        let around = AABB::from_corners((from.min(to) - bulge).to_array(), (from.max(to) + bulge).to_array());
        let batches: Vec<usize> = index.locate_in_envelope_intersecting(around).map(|batch| batch.data).collect();
        let is_side_road = || match side {
            _ if shapes.kind(step) == Kind::Crossover => false,
            // Lines that only run along the same road weave across its centre.
            Side::Centre => step.nodes.iter().any(|node| passed.contains(node)),
            _ => shapes.kind(step) != Kind::Race || joined.contains(&step.line),
        };
        if batches.is_empty() || driven.contains(&sorted(step.nodes)) || !is_side_road() {
            continue;
        }
        let [_, from, to, _] = shapes.around(step)?;
        let cubic = segment(&from, &to);
        for part in 0..PARTS {
            let [a, b] = [part, part + 1].map(|end| cubic.at(f64::from(end) / f64::from(PARTS)));
            for at in batches.iter().flat_map(|&first| first..(first + BATCH).min(last + 1)) {
                let [c, d] = [at, at + 1].map(|own| stations[own].position);
                let (on_road, on_line, sine) = crossing([a.xy(), b.xy()], [c.xy(), d.xy()]);
                let distance = along[at] + on_line * (along[at + 1] - along[at]);
                let [before, after] = [at == 0, at == last].map(|is_end| if is_end { OVERRUN } else { 1e-6 });
                // A side road starts on the centre line, give or take rounding.
                let meets = (-0.05..=1.05).contains(&on_road)
                    && (along[at] - before..=along[at + 1] + after).contains(&distance);
                if meets && (a.lerp(b, on_road).z - c.lerp(d, on_line).z).abs() < HEADROOM {
                    let t = (f64::from(part) + on_road) / f64::from(PARTS);
                    let half = (from.radius + (to.radius - from.radius) * t + MARGIN) / sine.max(SHALLOWEST);
                    openings.push(with_corners(distance - half..distance + half, stations, &along));
                }
            }
        }
    }
    openings.sort_by(|a, b| a.start.total_cmp(&b.start));
    Ok(openings)
}
