//! Dropping nodes onto the ground.

use glam::DVec3;

use super::sample::SMOOTH;
use super::{Node, measure, rates};
use crate::ground::Ground;

/// Ground normals are averaged over this many metres either way, or the frame would jump at every triangle.
const NORMAL_REACH: f64 = 1.0;

/// What lies under the nodes.
pub(super) struct Landing {
    /// The ground's normal under each node, or Z.
    pub normals: Vec<DVec3>,
    /// The nodes with no ground under them.
    pub misses: Vec<usize>,
}

/// Finds the ground under each node, and moves the node there if `drop`.
pub(super) fn land(nodes: &mut [Node], ground: &Ground, drop: bool, closed: bool) -> Landing {
    measure(nodes);
    let hits: Vec<_> = nodes.iter().map(|node| ground.cast(node.position)).collect();
    let last = nodes.len() - 1;
    if drop {
        let falls: Vec<DVec3> = (nodes.iter().zip(&hits))
            .map(|(node, hit)| DVec3::Z * hit.map_or(0.0, |hit| hit.height - node.position.z))
            .collect();
        let wraps = closed && nodes[0].direction.distance(nodes[last].direction) <= SMOOTH;
        let slopes = rates(nodes, &falls, wraps);
        for ((node, fall), slope) in nodes.iter_mut().zip(falls).zip(slopes) {
            node.position += fall;
            node.direction = (node.direction + slope).normalize_or(node.direction);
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
