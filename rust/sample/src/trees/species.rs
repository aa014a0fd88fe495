//! The three kinds of tree, and the metal tree that stands in for each in the grey world.

use glam::{Vec2, Vec3, vec2};

use super::foliage::{self, Spray};
use super::growing::Habit;
use super::materials::{Materials, surface};
use crate::anvil::{Id, Level, Material, Pixels, RealTree};
use crate::modelling::Mesh;
use crate::paint::surfaces::Texel;

/// The number of cards in every crown.
const LEAVES: usize = 400;

#[derive(Clone, Copy)]
pub enum Species {
    Plane,
    Cherry,
    Birch,
}

const HABITS: [Habit; 3] = [
    Habit {
        trunk: 3.0,
        leader: 0.3,
        girth: 0.3,
        centre: 7.2,
        extent: [3.9, 3.0, 2.9],
        clumps: (20, 1.1),
        step: 0.36,
        rise: 0.18,
        card: 0.78,
        droop: 0.35,
        seed: 3,
    },
    Habit {
        trunk: 1.35,
        leader: 0.0,
        girth: 0.21,
        centre: 4.0,
        extent: [3.3, 3.3, 1.45],
        clumps: (22, 0.85),
        step: 0.26,
        rise: 0.05,
        card: 0.54,
        droop: -0.1,
        seed: 11,
    },
    Habit {
        trunk: 2.8,
        leader: 6.4,
        girth: 0.15,
        centre: 6.7,
        extent: [2.1, 1.2, 3.9],
        clumps: (26, 0.8),
        step: 0.28,
        rise: 0.35,
        card: 0.66,
        droop: 1.7,
        seed: 5,
    },
];

const SPRAYS: [Spray; 3] = [
    Spray { colours: [0x4A7535, 0x6C9442], twig: 0x55492F, spread: 0.85, spacing: 0.062, leaf: foliage::palmate },
    Spray { colours: [0xF2AABB, 0xFAC8D0], twig: 0x3A2A28, spread: 0.7, spacing: 0.046, leaf: foliage::blossom },
    Spray { colours: [0x7F9E40, 0xA6B851], twig: 0x3E2C24, spread: 0.5, spacing: 0.027, leaf: foliage::ovate },
];

const BARKS: [fn(Vec2) -> Texel; 3] = [foliage::plane_bark, foliage::cherry_bark, foliage::birch_bark];

impl Species {
    pub const ALL: [Self; 3] = [Self::Plane, Self::Cherry, Self::Birch];

    /// Adds the tree and its metal stand-in, and returns what an entity shows.
    pub fn add(self, level: &mut Level, materials: &Materials) -> [Id; 2] {
        let (index, name) = (self as usize, ["Plane", "Cherry", "Birch"][self as usize]);
        let bark = surface(level, &format!("{name}_Bark"), 256, BARKS[index]);
        let bark = level.material(&format!("{name}_Bark"), &bark);
        let diffuse = level.texture(&format!("{name}_Leaves"), SPRAYS[index].atlas(), Pixels::WithAlpha);
        let leaves =
            level.material(&format!("{name}_Leaves"), &Material { diffuse, cut_out: true, ..Material::default() });

        let (habit, skeleton) = (&HABITS[index], HABITS[index].grow());
        let quarters = [vec2(0.0, 0.0), vec2(0.5, 0.0), vec2(0.0, 0.5), vec2(0.5, 0.5)];
        let tree = RealTree {
            branches: skeleton.branches(habit),
            leaves: skeleton.leaves(habit, LEAVES),
            kinds: quarters.map(|corner| [corner, corner + 0.5]).into(),
            materials: [bark, leaves],
        };
        let [steel, lights] = metal(&tree.branches, habit.girth);
        let parts = [(steel, materials.steel), (lights, materials.light)];
        [level.tree(&format!("Tree_{name}"), &tree), level.mesh(&format!("Metal_{name}"), &parts, false)]
    }
}

/// Steel that runs inside the main limbs, and a strip of light at the end of each.
fn metal(branches: &[Vec<(Vec3, f32)>], girth: f32) -> [Mesh; 2] {
    let [mut steel, mut lights]: [Mesh; 2] = Default::default();
    for branch in branches {
        let thick = branch.iter().take_while(|node| node.1 > 0.17 * girth);
        let spine: Vec<_> = thick.map(|&(position, radius)| (position, radius * 0.55)).collect();
        if let [_, _, .., (before, _), (end, _)] = spine[..] {
            steel.add(Mesh::tube(&spine, 6));
            lights.add(Mesh::rod(end, end + (end - before).normalize() * 0.6, 0.028, 6));
        }
    }
    [steel, lights]
}
