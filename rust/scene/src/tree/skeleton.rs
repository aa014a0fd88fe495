use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::part_of;
use crate::Part;

/// A point of a branch, and the ring of its tube.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Joint {
    /// The middle of the ring.
    pub position: Vec3,
    /// The radius of the ring.
    pub radius: f32,
    /// The unit direction of the branch.
    pub axis: Vec3,
    /// The unit direction of the ring's first vertex. The ring runs anticlockwise about the axis.
    pub side: Vec3,
    /// The bark's v, running up the image.
    pub v: f32,
    /// When growth arrives here: 0 at the root and 1 at the farthest tip.
    pub birth: f32,
}

/// Joints from base to tip.
#[derive(Debug, Clone, PartialEq)]
pub struct Branch {
    pub(super) joints: Vec<Joint>,
}

impl Branch {
    /// A branch through positions, each with a radius. Its rings do not twist, and its bark is square at the base.
    pub fn new(nodes: &[(Vec3, f32)]) -> Self {
        let mut joints = Vec::<Joint>::with_capacity(nodes.len());
        for (index, &(position, radius)) in nodes.iter().enumerate() {
            let (before, after) = (nodes[index.saturating_sub(1)].0, nodes[(index + 1).min(nodes.len() - 1)].0);
            let axis = if after.distance(before) < 1e-9 { Vec3::Z } else { (after - before).normalize() };
            let carried = joints.last().map(|last| last.side.reject_from_normalized(axis));
            let fresh = || axis.cross(if axis.x.abs() >= 0.9 { Vec3::Y } else { Vec3::X });
            let side = carried.filter(|side| side.length() > 1e-4).unwrap_or_else(fresh).normalize();
            let girth = TAU * nodes[0].1.max(0.01);
            let v = joints.last().map_or(1.0, |last| last.v - position.distance(before) / girth);
            joints.push(Joint { position, radius, axis, side, v, birth: 0.0 });
        }
        Self { joints }
    }

    /// From base to tip.
    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    /// An open tube. Each ring repeats its first vertex, so that u ends at 1.
    pub(super) fn tube(&self, sides: usize) -> Part {
        let ring = |&joint: &Joint| {
            (0..=sides).map(move |step| {
                let (sin, cos) = (TAU * (step % sides) as f32 / sides as f32).sin_cos();
                let normal = joint.side * cos + joint.axis.cross(joint.side) * sin;
                (joint.position + joint.radius * normal, normal, Vec2::new(step as f32 / sides as f32, joint.v))
            })
        };
        let up = sides as u32 + 1;
        let quads = (1..self.joints.len() as u32).flat_map(|ring| (0..up - 1).map(move |step| (ring - 1) * up + step));
        let triangles = quads.flat_map(|at| [[at, at + 1, at + up + 1], [at, at + up + 1, at + up]]);
        part_of(self.joints.iter().flat_map(ring).collect(), triangles.collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rings_keep_their_side_where_the_branch_turns_along_x() {
        let arc = (0..=10).map(|step| (step as f32 * TAU / 40.0).sin_cos());
        let nodes: Vec<_> = arc.map(|(sin, cos)| (Vec3::new(1.0 - cos, 0.0, sin), 0.1)).collect();
        assert!(Branch::new(&nodes).joints().iter().all(|joint| joint.side.abs_diff_eq(Vec3::Y, 1e-6)));
    }

    #[test]
    fn bark_repeats_once_in_each_girth_of_the_base() {
        let branch = Branch::new(&[(Vec3::ZERO, 0.5), (Vec3::Z * TAU, 0.1)]);
        assert_eq!([branch.joints[0].v, branch.joints[1].v], [1.0, -1.0]);
    }

    #[test]
    fn tubes_face_outwards() {
        let tube = Branch::new(&[(Vec3::ZERO, 1.0), (Vec3::Z, 1.0)]).tube(5);
        assert_eq!(tube.triangles.len(), 10);
        for [a, b, c] in tube.triangles.iter().map(|corners| corners.map(|at| tube.positions[at as usize])) {
            assert!((b - a).cross(c - a).dot(a.with_z(0.0)) > 0.0);
        }
    }

    #[test]
    fn a_branch_that_stands_still_or_doubles_back_has_unit_frames() {
        let nodes = [Vec3::ZERO, Vec3::ZERO, Vec3::Y, Vec3::ZERO].map(|position| (position, 0.1));
        assert!(Branch::new(&nodes).joints().iter().all(|j| j.axis.cross(j.side).is_normalized()));
    }
}
