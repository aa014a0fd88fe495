//! Dropping nodes onto the ground.

use std::sync::Arc;

use glam::DVec3;

use super::sample::SMOOTH;
use super::{Node, Path, follow, frames, measure, offset, rates};
use crate::ground::Footing;
use crate::style::FrameMode;

/// The ground is read at least this often, in metres.
pub(crate) const STEP: f64 = 0.5;
/// The steepest that a dropped path heads, as the sine of its climb. At a cliff it must not turn vertical.
const STEEPEST: f64 = 0.99;
/// Ground normals are averaged over this many metres either way, or the frame would jump at every triangle.
const NORMAL_REACH: f64 = 1.0;

/// A path as it was drawn, from which the line of each layer is dropped.
#[derive(Debug)]
pub(super) struct Drawn {
    pub path: Path,
    pub frame: FrameMode,
    pub corner_angle: f64,
}

impl Drawn {
    /// The line `side` metres to the left, framed on the ground under itself, and moved there if `drop`.
    pub fn landed(&self, side: f64, footing: Footing, drop: bool) -> Path {
        let Path { nodes, closed, mut notes, .. } =
            if side == 0.0 { self.path.clone() } else { self.path.offset(side, 0.0, true) };
        let mut nodes = if side == 0.0 { nodes } else { closer(&nodes) };
        let Landing { normals, misses } = land(&mut nodes, &footing, drop, closed);
        measure(&mut nodes);
        let normals = (self.frame == FrameMode::Surface).then_some(&normals[..]);
        frames::orient(&mut nodes, closed, self.frame, self.corner_angle, normals);
        if let Some(&first) = misses.first() {
            let message = format!("{} of {} samples found no ground and keep their height", misses.len(), nodes.len());
            notes.push((nodes[first].base, message));
        }
        nodes.iter_mut().for_each(|node| node.position.z += footing.lift);
        Path { notes, footing: drop.then(|| Arc::new(footing)), ..Path::from_nodes(nodes, closed) }
    }
}

/// The nodes with more between any that the outside of a bend or a corner has spread apart.
pub(super) fn closer(nodes: &[Node]) -> Vec<Node> {
    let between = |pair: &[Node]| {
        let (from, length) = (pair[0].distance, pair[1].distance - pair[0].distance);
        let parts = (length / STEP - 0.1).ceil();
        let added = (1..parts as usize).map(|part| offset::node_at(pair, from + length * part as f64 / parts));
        added.chain([pair[1]]).collect::<Vec<_>>()
    };
    [nodes[0]].into_iter().chain(nodes.windows(2).flat_map(between)).collect()
}

/// What lies under the nodes.
struct Landing {
    /// The ground's normal under each node, or Z.
    normals: Vec<DVec3>,
    /// The nodes with no ground under them.
    misses: Vec<usize>,
}

/// Finds the ground under each node, and moves the node there if `drop`.
fn land(nodes: &mut [Node], footing: &Footing, drop: bool, closed: bool) -> Landing {
    measure(nodes);
    let mut hits = follow(&nodes.iter().map(|node| node.position).collect::<Vec<_>>(), footing);
    let last = nodes.len() - 1;
    if closed {
        hits[last] = hits[0];
    }
    if drop {
        let falls: Vec<DVec3> = (nodes.iter().zip(&hits))
            .map(|(node, hit)| DVec3::Z * hit.map_or(0.0, |hit| hit.height - node.position.z))
            .collect();
        let wraps = closed && nodes[0].direction.distance(nodes[last].direction) <= SMOOTH;
        let slopes = rates(nodes, &falls, wraps);
        for ((node, fall), slope) in nodes.iter_mut().zip(falls).zip(slopes) {
            let heading = (node.direction + slope).normalize_or(node.direction);
            let climb = heading.z.clamp(-STEEPEST, STEEPEST);
            let plan = heading.with_z(0.0).try_normalize();
            node.position += fall;
            node.direction = plan.map_or(heading, |plan| plan * (1.0 - climb * climb).sqrt() + DVec3::Z * climb);
        }
    }

    let normal = |index: usize| hits[index].map_or(DVec3::Z, |hit| hit.normal);
    let average = |index: usize| {
        let weighted = |other: usize| {
            let weight = NORMAL_REACH - (nodes[other].distance - nodes[index].distance).abs();
            (weight > 0.0).then(|| normal(other) * weight)
        };
        (0..index).rev().map_while(weighted).chain((index..=last).map_while(weighted)).sum::<DVec3>().normalize()
    };
    let mut normals: Vec<DVec3> = (0..=last).map(average).collect();
    if closed {
        normals[0] = (normals[0] + normals[last]).normalize();
        normals[last] = normals[0];
    }
    Landing { normals, misses: (0..=last).filter(|&index| hits[index].is_none()).collect() }
}
