//! Grows a skeleton towards points of light scattered through the crown, so that branches share out its volume.

use glam::Vec3;

use crate::anvil::LeafCard;
use crate::random::Random;

/// The radius of every tip.
const TIP: f32 = 0.01;

/// The way a species grows.
pub struct Habit {
    /// The height of the bare trunk.
    pub trunk: f32,
    /// How far a straight leader carries on above it.
    pub leader: f32,
    /// The radius of the trunk above its flare.
    pub girth: f32,
    /// The middle of the crown.
    pub centre: f32,
    /// The radius of the crown at its bottom and at its top, and half its height.
    pub extent: [f32; 3],
    /// The crown is made of this many clumps, of this radius.
    pub clumps: (usize, f32),
    /// The length of a shoot.
    pub step: f32,
    /// How strongly shoots turn upwards.
    pub rise: f32,
    /// Half the side of a leaf card.
    pub card: f32,
    /// How strongly sprays hang down.
    pub droop: f32,
    pub seed: u32,
}

struct Node {
    position: Vec3,
    parent: usize,
    children: Vec<usize>,
    /// How many tips it carries.
    tips: f32,
}

pub struct Skeleton {
    nodes: Vec<Node>,
}

impl Habit {
    fn light(&self, random: &mut Random) -> Vec<Vec3> {
        let ([bottom, top, height], (count, radius)) = (self.extent, self.clumps);
        let clump = |index: usize| {
            // A golden-angle spiral spreads the clumps evenly; chance then spoils the symmetry.
            let level = (index as f32 + 0.5) / count as f32;
            let (y, angle) = (level * 1.75 - 0.75, index as f32 * 2.4 + random.spread(0.4));
            let out = (1.0 - y * y).sqrt() * (bottom + (top - bottom) * level) * random.range(0.7, 1.1);
            let middle = Vec3::new(out * angle.cos(), self.centre + y * height, out * angle.sin());
            let size = radius * random.range(0.75, 1.2);
            Vec::from_iter((0..36).map(|_| middle + random.direction() * size * random.unit().cbrt()))
        };
        (0..count).flat_map(clump).collect()
    }

    pub fn grow(&self) -> Skeleton {
        let mut random = Random::new(self.seed);
        let mut tree = Skeleton { nodes: Vec::new() };
        let mut position = Vec3::Y * -0.2;
        while position.y < self.trunk + self.leader {
            tree.sprout(tree.nodes.len().saturating_sub(1), position);
            position += (Vec3::Y + random.direction() * 0.13).normalize() * self.step;
        }

        // Each point of light remembers its nearest node, so only new nodes are compared with it.
        let mut light: Vec<_> = self.light(&mut random).into_iter().map(|point| (point, 0, f32::MAX)).collect();
        let mut known = tree.nodes.iter().take_while(|node| node.position.y < self.trunk - self.step).count();
        while known < tree.nodes.len() {
            for (point, nearest, distance) in &mut light {
                for (index, node) in tree.nodes.iter().enumerate().skip(known) {
                    if node.position.distance(*point) < *distance {
                        (*nearest, *distance) = (index, node.position.distance(*point));
                    }
                }
            }
            known = tree.nodes.len();
            light.retain(|&(.., distance)| distance > 1.3 * self.step);
            let mut pulls = vec![Vec3::ZERO; known];
            light.iter().for_each(|&(point, at, distance)| pulls[at] += (point - tree.nodes[at].position) / distance);
            for (index, pull) in pulls.into_iter().enumerate().filter(|(_, pull)| *pull != Vec3::ZERO) {
                let bias = tree.heading(index) * 0.6 + Vec3::Y * self.rise + random.direction() * 0.35;
                if tree.nodes[index].children.len() < 3 {
                    let direction = (pull.normalize() + bias).normalize();
                    tree.sprout(index, tree.nodes[index].position + direction * self.step);
                }
            }
        }
        for index in (1..tree.nodes.len()).rev() {
            let (parent, tips) = (tree.nodes[index].parent, tree.nodes[index].tips.max(1.0));
            tree.nodes[parent].tips += tips;
        }
        tree
    }
}

impl Skeleton {
    fn sprout(&mut self, parent: usize, position: Vec3) {
        let index = self.nodes.len();
        self.nodes.push(Node { position, parent, children: Vec::new(), tips: 0.0 });
        if index > 0 {
            self.nodes[parent].children.push(index);
        }
    }

    fn heading(&self, index: usize) -> Vec3 {
        (self.nodes[index].position - self.nodes[self.nodes[index].parent].position).normalize_or(Vec3::Y)
    }

    /// Runs of nodes that follow the strongest shoot. A limb is as thick as the tips that it carries require.
    pub fn branches(&self, habit: &Habit) -> Vec<Vec<(Vec3, f32)>> {
        let power = (habit.girth / TIP).ln() / self.nodes[0].tips.ln();
        let ring = |node: &Node| {
            let flare = 1.0 + 0.45 * (-2.5 * node.position.y.max(0.0)).exp();
            (node.position, TIP * node.tips.max(1.0).powf(power) * flare)
        };
        let (mut branches, mut waiting) = (Vec::new(), vec![(None, 0)]);
        while let Some((base, mut index)) = waiting.pop() {
            let first = ring(&self.nodes[index]);
            // A shoot starts a little thicker than it goes on, as a collar.
            let mut branch = Vec::from_iter(base.map(|(at, radius): (Vec3, f32)| (at, radius.min(first.1 * 1.35))));
            loop {
                let node = &self.nodes[index];
                branch.push(ring(node));
                let strength = |child: &&usize| self.nodes[**child].tips as u32;
                let Some(&strongest) = node.children.iter().max_by_key(strength) else { break };
                let others = node.children.iter().filter(|&&child| child != strongest);
                waiting.extend(others.map(|&child| (Some(ring(node)), child)));
                index = strongest;
            }
            branches.push(branch);
        }
        branches
    }

    /// Sprays whose stalks start on twigs, spread as evenly as the twigs allow.
    pub fn leaves(&self, habit: &Habit, count: usize) -> Vec<LeafCard> {
        let mut random = Random::new(habit.seed + 1);
        let twigs = (1..self.nodes.len()).filter(|&index| self.nodes[index].tips <= 3.0);
        let mut room: Vec<(usize, f32)> = twigs.map(|index| (index, f32::MAX)).collect();
        let spray = |_| {
            let (index, _) = *room.iter().max_by(|a, b| a.1.total_cmp(&b.1)).expect("a tree has twigs");
            let foot = self.nodes[index].position;
            room.iter_mut().for_each(|(other, room)| *room = room.min(self.nodes[*other].position.distance(foot)));

            let outward = (foot - Vec3::Y * habit.centre).normalize_or(Vec3::Y);
            let along = self.heading(index) * 0.6 + outward * 0.4 + random.direction() * 0.6 - Vec3::Y * habit.droop;
            let (along, size) = (along.normalize(), habit.card * random.range(0.8, 1.2));
            let face = outward + Vec3::Y * 0.3 + random.direction() * 0.9;
            let right = along.cross(face).normalize_or(along.any_orthonormal_vector());
            // The lighter pictures go where the sun reaches.
            let kind = (1.7 + outward.y * 1.2 + random.spread(1.4)).clamp(0.0, 3.0) as u8;
            LeafCard { centre: foot + along * size * 0.94, right: right * size, up: along * size, kind }
        };
        (0..count).map(spray).collect()
    }
}
