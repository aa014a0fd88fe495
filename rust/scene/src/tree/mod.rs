//! Trees that stay adjustable: a skeleton that becomes tubes, and a crown of leaves that are copies of a few cards.

mod crown;
mod growth;
mod skeleton;

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

pub use crown::{Card, Crown, Fit, Leaf, Quad};
pub use skeleton::{Branch, Joint};

use crate::{Bounds, Key, Mesh, Part};

/// One kind of tree, in its own frame. Slot 0 of its model is the bark and slot 1 the leaves.
///
/// The model's mesh is [`Tree::mesh`], so a consumer that knows nothing of trees still draws them.
#[derive(Debug, Clone, PartialEq)]
pub struct Tree {
    branches: Vec<Branch>,
    crown: Crown,
}

impl Tree {
    /// The number of sides that tubes have until the artist changes it.
    pub const SIDES: usize = 8;
    /// Above this many placed leaves, crowns start realized: Cycles needs about 1.6 GB for a million instances.
    pub const MOST_INSTANCED_LEAVES: usize = 500_000;

    /// Joins a skeleton and a crown, and works out in which order their parts grow.
    pub fn new(mut branches: Vec<Branch>, mut crown: Crown) -> Self {
        growth::schedule(&mut branches, &mut crown.leaves);
        Self { branches, crown }
    }

    /// The trunk and the branches.
    pub fn branches(&self) -> &[Branch] {
        &self.branches
    }

    /// The leaves.
    pub fn crown(&self) -> &Crown {
        &self.crown
    }

    /// Equal keys mean equal shapes.
    pub fn key(&self) -> Key {
        let bits = |vector: Vec3| vector.to_array().map(f32::to_bits);
        let joints = |branch: &Branch| branch.joints().iter().map(|j| (bits(j.position), j.radius.to_bits())).collect();
        let corners = self.crown.leaves.iter().flat_map(|leaf| self.crown.corners(leaf));
        let corners = corners.map(|(position, uv)| (bits(position), bits(uv.extend(0.0))));
        let branches: Vec<Vec<_>> = self.branches.iter().map(joints).collect();
        Key::of((branches, corners.collect::<Vec<_>>(), bits(self.crown.centre)))
    }

    /// A box that holds the grown tree.
    pub fn bounds(&self) -> Bounds {
        let joints = self.branches.iter().flat_map(Branch::joints);
        let wood = joints.flat_map(|joint| [joint.position - joint.radius, joint.position + joint.radius]);
        let leaves = self.crown.leaves.iter().flat_map(|leaf| self.crown.corners(leaf)).map(|(position, _)| position);
        wood.chain(leaves).map(|point| point.as_dvec3()).collect()
    }

    /// How many triangles the grown tree has, with tubes of `sides` sides.
    pub fn triangles(&self, sides: usize) -> usize {
        let wood: usize = self.branches.iter().map(|branch| branch.joints().len().saturating_sub(1)).sum();
        let leaves: usize = self.crown.leaves.iter().map(|leaf| self.crown.cards[leaf.card].uvs.len() - 2).sum();
        2 * sides * wood + leaves
    }

    /// The grown tree as plain triangles, with the crown normal at the corners of the leaves.
    pub fn mesh(&self, sides: usize) -> Result<Mesh, &'static str> {
        let mut mesh = Mesh::default();
        for branch in &self.branches {
            mesh.add(branch.tube(sides))?;
        }
        mesh.add(Part { slot: 1, ..self.crown.part() })?;
        Ok(mesh)
    }
}

/// A part of the given vertices: position, normal and UV.
fn part_of(vertices: Vec<(Vec3, Vec3, Vec2)>, triangles: Vec<[u32; 3]>) -> Part {
    Part {
        positions: vertices.iter().map(|vertex| vertex.0.as_dvec3()).collect(),
        normals: vertices.iter().map(|vertex| vertex.1).collect(),
        uvs: BTreeMap::from([(0, vertices.iter().map(|vertex| vertex.2).collect())]),
        triangles,
        ..Part::default()
    }
}
