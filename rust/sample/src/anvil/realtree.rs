//! `RealTreeMesh`, in the aligned form: the memory image, and 60 bytes after it.

use glam::{Vec2, Vec3};

use super::Id;
use crate::bytes::Bytes;

const BASE: u32 = 0x7230_0000;
const ARRAYS: usize = 0x500;
const DISTANCES: [f32; 6] = [4.0, 8.0, 15.0, 20.0, 25.0, 100.0];

/// A rectangle that shows one kind of leaf. `right` and `up` are half its sides.
pub struct LeafCard {
    pub centre: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    pub kind: u8,
}

pub struct RealTree {
    /// Positions with their radii, from base to tip. The trunk is first.
    pub branches: Vec<Vec<(Vec3, f32)>>,
    pub leaves: Vec<LeafCard>,
    /// For at most five kinds of leaf, the top left and bottom right of its picture.
    pub kinds: Vec<[Vec2; 2]>,
    /// Of the wood and of the leaves.
    pub materials: [Id; 2],
}

impl RealTree {
    pub(super) fn fields(&self) -> Vec<u8> {
        let image = self.image();
        Bytes::of(|out| {
            out.zeros(5).list(0..2, |out, role| {
                out.raw(&[0, 1]).inline("SubRealTreeMesh").u32(self.materials[role].0).u32(0).size(role);
                out.list(&DISTANCES[..6 - role], |out, &distance| out.f32(distance))
            });
            out.u8(0).inline("CompiledRealTreeMesh").size(image.len()).raw(&image).zeros(60)
        })
    }

    /// The arrays in stored order. Those whose content is unknown are zeros.
    fn arrays(&self) -> [Vec<u8>; 9] {
        let [mut nodes, mut rings, mut leaves, mut centres]: [Bytes; 4] = Default::default();
        for (number, branch) in self.branches.iter().enumerate() {
            for (index, &(position, radius)) in branch.iter().enumerate() {
                let along = branch[(index + 1).min(branch.len() - 1)].0 - branch[index.saturating_sub(1)].0;
                nodes.z_up(position).zeros(0x28).short(number).zeros(26);
                rings.z_up(position).f32(radius).z_up(along.normalize_or(Vec3::Y)).zeros(4);
            }
        }
        for &LeafCard { centre, right, up, kind } in &self.leaves {
            let (top_left, top_right) = (up - right, up + right);
            let half_diagonal = top_left.length();
            leaves.f32(1.0).f32(0.0).f32(half_diagonal).z_up(top_left.normalize()).z_up(up.cross(right).normalize());
            leaves.each([top_left, -top_left, top_right, -top_right], Bytes::z_up).raw(&[kind, 100, 4, 0, 3, 1, 2, 0]);
            centres.z_up(centre).f32(half_diagonal).zeros(16);
        }
        let (n, m, l) = (nodes.0.len() / 80, self.branches.len(), self.leaves.len());
        let [backups, branches, more, node_states, leaf_states] =
            [32 * n, 44 * m, 44 * m, 72 * n, 24 * l].map(|size| vec![0; size]);
        [nodes.0, backups, leaves.0, branches, more, node_states, leaf_states, rings.0, centres.0]
    }

    fn image(&self) -> Vec<u8> {
        let mut image = Bytes::default();
        image.zeros(ARRAYS);
        let [a, b, c, branches, more, f, g, r, e] = self.arrays().map(|array| {
            let pointer = BASE + image.0.len() as u32;
            image.raw(&array).align(16);
            pointer
        });
        let [n, m, l] =
            [self.branches.iter().map(Vec::len).sum(), self.branches.len(), self.leaves.len()].map(|n| n as u32);
        let centre = self.leaves.iter().map(|leaf| leaf.centre).sum::<Vec3>() / l.max(1) as f32;
        let radius = self.leaves.iter().map(|leaf| leaf.centre.distance(centre)).fold(0.0, f32::max);

        let words = |words: &[u32]| Bytes::of(|out| out.each(words.iter().copied(), Bytes::u32));
        let mut kinds = Bytes::default();
        for &[low, high] in &self.kinds {
            kinds.floats(&[low.x, low.y, high.x, low.y, low.x, high.y]).raw(&words(&[0x3F00_8081; 3])).f32(100.0);
        }
        let header = [
            (0, words(&[154, 12_345, 0])),
            (0x140, words(&[n, a, b, m, branches, more, l, c])),
            (0x190, words(&[BASE + 0x3B0, BASE + 0x390])),
            (0x210, Bytes::of(|out| out.z_up(centre).f32(radius))),
            (0x2BC, words(&[BASE + 0x3D0])),
            (0x350, Bytes::of(|out| out.floats(&DISTANCES))),
            (0x390, words(&[n, l, 0, 0, f, g, 0, 0, n, l, 0, r, e])),
            (0x3D0, kinds.0),
        ];
        header.iter().for_each(|(offset, bytes)| image.0[*offset..][..bytes.len()].copy_from_slice(bytes));
        image.0
    }
}
