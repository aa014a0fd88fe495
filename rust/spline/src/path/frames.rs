//! Which way is up at each node.

use glam::{DQuat, DVec3};

use super::{Node, locate};
use crate::style::FrameMode;

/// Beyond this share of vertical, a level frame has no steady sideways direction.
const VERTICAL: f64 = 0.999;
/// The frame turns through a slight break over at most this many metres either side.
const EASE: f64 = 2.0;
/// A point that strays from a dense line turns it by less than this, in radians.
const STRAY_TURN: f64 = 0.7;
/// It has a neighbour within this many metres, and the line heads on as before over four times as many.
const STRAY_SIDE: f64 = 0.25;

/// Carries `normal` from one point and unit tangent to the next with the least twist.
///
/// This is the double reflection method of Wang, Jüttler, Zheng and Liu (2008), whose error is of fourth order.
pub fn double_reflection(normal: DVec3, from: (DVec3, DVec3), to: (DVec3, DVec3)) -> DVec3 {
    // At a break the points coincide, and the first mirror is the plane that bisects it.
    let Some(first) = (to.0 - from.0).try_normalize().or((from.1 + to.1).try_normalize()) else {
        // A reversal turns about the vertical, as a hairpin does.
        let axis = DVec3::Z.reject_from_normalized(from.1).normalize_or(normal);
        return -normal.reflect(axis);
    };
    normal.reflect(first).reflect((to.1 - from.1.reflect(first)).normalize_or_zero())
}

/// Marks corners and gives each node its tangent and left. `normals` replace Z if given.
pub(super) fn orient(nodes: &mut [Node], closed: bool, frame: FrameMode, corner_angle: f64, normals: Option<&[DVec3]>) {
    nodes.iter_mut().for_each(|node| (node.tangent, node.after_corner) = (node.direction, false));
    let last = nodes.len() - 1;
    let mut breaks: Vec<(usize, usize)> =
        (0..last).filter(|&index| nodes[index].distance == nodes[index + 1].distance).map(|i| (i, i + 1)).collect();
    breaks.extend(closed.then_some((last, 0)));

    let sky = |index: usize| normals.map_or(DVec3::Z, |normals| normals[index]);
    let mut vertical = false;
    for &(before, after) in &breaks {
        let (arriving, leaving) = (nodes[before].direction, nodes[after].direction);
        let angle = arriving.angle_between(leaving);
        let swept = |step: u8| arriving.lerp(leaving, f64::from(step) / 64.0).normalize_or_zero();
        vertical |= angle > 0.02 && (1..64).any(|step| swept(step).dot(sky(after)).abs() > VERTICAL);
        // A reversal has no gradual way round, whatever the corner angle.
        let sharpest = corner_angle.clamp(super::sample::SMOOTH, 3.0) + 1e-6;
        if angle > sharpest && !(angle < STRAY_TURN && is_stray(nodes, before, after, sharpest)) {
            nodes[after].after_corner = true;
        } else {
            ease(nodes, before, after);
        }
    }
    vertical |= nodes.iter().enumerate().any(|(index, node)| node.tangent.dot(sky(index)).abs() > VERTICAL);

    if vertical || frame == FrameMode::MinimalTwist {
        minimise_twist(nodes, closed);
    } else {
        nodes.iter_mut().enumerate().for_each(|(index, node)| node.left = sky(index).cross(node.tangent).normalize());
    }
    for node in nodes.iter_mut().filter(|node| node.tilt != 0.0) {
        node.left = DQuat::from_axis_angle(node.tangent, node.tilt) * node.left;
    }
}

/// Whether a break comes from a point that is a little out of line, as in a survey or a scan, and so is no corner.
fn is_stray(nodes: &[Node], before: usize, after: usize, corner_angle: f64) -> bool {
    let Node { distance, position, .. } = nodes[after];
    let within = |reach: f64| {
        let place = |at: f64| nodes.partition_point(|node| node.distance < at).min(nodes.len() - 1);
        &nodes[place(distance - reach)..=place(distance + reach)]
    };
    let is_other_break = |pair: &[Node]| pair[0].distance == pair[1].distance && pair[0].distance != distance;
    let ends = [-4.0, 4.0].map(|sides| position_at(nodes, distance + sides * STRAY_SIDE));
    before < after
        && within(STRAY_SIDE).windows(2).any(is_other_break)
        && (position - ends[0]).angle_between(ends[1] - position) < corner_angle / 2.0
}

/// On the chord between two nodes, which need no frames yet.
fn position_at(nodes: &[Node], distance: f64) -> DVec3 {
    let (a, b, t) = locate(nodes, distance, |node| node.distance);
    a.position.lerp(b.position, t)
}

/// Spreads the turn of a slight break over the nodes around it, so that both sides share one frame there.
fn ease(nodes: &mut [Node], before: usize, after: usize) {
    let shared = (nodes[before].direction + nodes[after].direction).normalize();
    let count = nodes.len();
    let mut spread = |from: usize, others: &mut dyn Iterator<Item = usize>| {
        let (origin, turn) = (nodes[from], shared - nodes[from].direction);
        let away = |node: &Node| (node.distance - origin.distance).abs();
        let mut near = vec![from];
        let mut reach = EASE;
        for index in others {
            let previous = away(&nodes[near[near.len() - 1]]);
            // The next break eases its own side.
            if away(&nodes[index]) == previous || previous >= EASE {
                reach = reach.min(previous);
                break;
            }
            near.push(index);
        }
        reach = reach.min(away(&nodes[near[near.len() - 1]]));
        for index in near.into_iter().skip(1) {
            let share = (1.0 - away(&nodes[index]) / reach).max(0.0);
            nodes[index].tangent = (nodes[index].tangent + turn * share).normalize();
        }
        nodes[from].tangent = shared;
    };
    spread(before, &mut (0..before).rev());
    spread(after, &mut (after + 1..count));
}

fn minimise_twist(nodes: &mut [Node], closed: bool) {
    let carry = |from: &Node, to: &Node| {
        let left = double_reflection(from.left, (from.position, from.tangent), (to.position, to.tangent));
        left.reject_from_normalized(to.tangent).try_normalize().unwrap_or_else(|| to.tangent.any_orthonormal_vector())
    };
    let sky = if nodes[0].tangent.z.abs() > VERTICAL { DVec3::X } else { DVec3::Z };
    nodes[0].left = sky.cross(nodes[0].tangent).normalize();
    for index in 1..nodes.len() {
        nodes[index].left = carry(&nodes[index - 1], &nodes[index]);
    }
    if closed {
        let (first, last) = (nodes[0], nodes[nodes.len() - 1]);
        let arrived = carry(&last, &first);
        let closing = arrived.cross(first.left).dot(first.tangent).atan2(arrived.dot(first.left));
        for node in nodes {
            node.left = DQuat::from_axis_angle(node.tangent, closing * node.distance / last.distance) * node.left;
        }
    }
}
