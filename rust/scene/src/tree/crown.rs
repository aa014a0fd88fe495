use glam::{Affine3A, Mat3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::part_of;
use crate::Part;

/// A flat unit square or triangle with one layout of UVs.
#[derive(Debug, Clone, PartialEq)]
pub struct Card {
    /// Three or four UVs, in the order of [`Card::corners`], with v running up the image.
    pub uvs: Vec<Vec2>,
}

impl Card {
    /// Its corners, anticlockwise.
    pub fn corners(&self) -> &'static [Vec3] {
        const SQUARE: [Vec3; 4] = [
            Vec3::new(-0.5, -0.5, 0.0),
            Vec3::new(0.5, -0.5, 0.0),
            Vec3::new(0.5, 0.5, 0.0),
            Vec3::new(-0.5, 0.5, 0.0),
        ];
        &SQUARE[..self.uvs.len()]
    }
}

/// One copy of a card.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Leaf {
    /// A place in [`Crown::cards`].
    pub card: usize,
    /// From the card to the tree. It may shear, and can always be inverted.
    pub transform: Affine3A,
    /// The joint from which it sprouts.
    pub anchor: Vec3,
    /// The [`birth`](super::Joint::birth) of that joint.
    pub birth: f32,
}

/// A leaf as a game stores it: four points in order round its edge, each with a UV.
pub type Quad = [(Vec3, Vec2); 4];

/// What became of a [`Quad`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// It is one copy of a square.
    Parallelogram,
    /// It is a copy of a triangle for each half that has an area.
    Triangles,
    /// It has no area, so nothing was added.
    Collapsed,
}

/// The leaves of a tree.
#[derive(Debug, Clone, PartialEq)]
pub struct Crown {
    pub(super) centre: Vec3,
    pub(super) cards: Vec<Card>,
    pub(super) leaves: Vec<Leaf>,
    pub(crate) quads: usize,
    card_of: FxHashMap<Vec<[u32; 2]>, usize>,
}

impl Crown {
    /// How far a corner may move, as a share of the longer diagonal, for a quad to count as a parallelogram.
    const TOLERANCE: f32 = 0.01;

    /// A crown without leaves, shaded as a dome round `centre`.
    pub fn new(centre: Vec3) -> Self {
        Self { centre, cards: Vec::new(), leaves: Vec::new(), quads: 0, card_of: FxHashMap::default() }
    }

    /// The point that shading normals lead away from.
    pub fn centre(&self) -> Vec3 {
        self.centre
    }

    /// One card for each layout of UVs in use.
    pub fn cards(&self) -> &[Card] {
        &self.cards
    }

    /// The copies of the cards.
    pub fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    /// The shading normal of both faces of a leaf at `point`: away from the centre, and always well upwards.
    pub fn normal(&self, point: Vec3) -> Vec3 {
        let outward = (point - self.centre).normalize_or(Vec3::Z);
        outward.with_z(outward.z.max(0.6)).normalize()
    }

    /// Adds a leaf: as one square if it is a parallelogram, else as two triangles.
    pub fn add(&mut self, quad: Quad) -> Fit {
        let error = |[a, c, b, d]: Quad| (a.0 + b.0 - c.0 - d.0).length() / 4.0;
        let rounds = [[0, 1, 2, 3], [0, 2, 1, 3], [0, 1, 3, 2]].map(|order| order.map(|corner| quad[corner]));
        let best = rounds.into_iter().min_by(|one, other| error(*one).total_cmp(&error(*other))).unwrap_or(quad);
        let [a, c, b, d] = best.map(|corner| corner.0);
        let before = self.leaves.len();
        let fit = if error(best) <= Self::TOLERANCE * a.distance(b).max(c.distance(d)) {
            self.place(&best, (c - a + b - d) / 2.0, (d - a + b - c) / 2.0, (a + b + c + d) / 4.0);
            Fit::Parallelogram
        } else {
            for half in [[quad[0], quad[1], quad[2]], [quad[0], quad[2], quad[3]]] {
                let [a, b, c] = half.map(|corner| corner.0);
                self.place(&half, b - a, c - b, a.midpoint(c));
            }
            Fit::Triangles
        };
        if self.leaves.len() == before {
            return Fit::Collapsed;
        }
        self.quads += 1;
        fit
    }

    fn place(&mut self, corners: &[(Vec3, Vec2)], x: Vec3, y: Vec3, origin: Vec3) {
        // A sliver that is only rounding error wide has no usable inverse.
        let area = x.cross(y).length();
        if area.is_normal() && area > 1e-10_f32.max(1e-5 * x.length_squared().max(y.length_squared())) {
            let layout = corners.iter().map(|corner| corner.1.to_array().map(f32::to_bits)).collect();
            let card = *self.card_of.entry(layout).or_insert_with(|| {
                self.cards.push(Card { uvs: corners.iter().map(|corner| corner.1).collect() });
                self.cards.len() - 1
            });
            let transform = Affine3A::from_mat3_translation(Mat3::from_cols(x, y, x.cross(y) / area), origin);
            self.leaves.push(Leaf { card, transform, anchor: origin, birth: 0.0 });
        }
    }

    /// The corners of a leaf in the tree's frame, with their UVs.
    pub fn corners(&self, leaf: &Leaf) -> impl Iterator<Item = (Vec3, Vec2)> + use<'_> {
        let (card, transform) = (&self.cards[leaf.card], leaf.transform);
        card.corners().iter().zip(&card.uvs).map(move |(corner, uv)| (transform.transform_point3(*corner), *uv))
    }

    pub(super) fn part(&self) -> Part {
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        for leaf in &self.leaves {
            let first = vertices.len() as u32;
            vertices.extend(self.corners(leaf).map(|(position, uv)| (position, self.normal(position), uv)));
            triangles.extend((first + 2..vertices.len() as u32).map(|last| [first, last - 1, last]));
        }
        part_of(vertices, triangles)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quad(points: [[f32; 3]; 4]) -> Quad {
        let uvs = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
        std::array::from_fn(|corner| (points[corner].into(), uvs[corner]))
    }

    fn corners(crown: &Crown) -> Vec<(Vec3, Vec2)> {
        crown.leaves().iter().flat_map(|leaf| crown.corners(leaf)).collect()
    }

    #[test]
    fn sheared_leaves_of_one_layout_share_a_card() {
        let sheared = quad([[0.0, 0.0, 1.0], [2.0, 0.0, 1.0], [3.0, 1.0, 2.0], [1.0, 1.0, 2.0]]);
        let moved = sheared.map(|(position, uv)| (position + 4.0, uv));
        let mut crown = Crown::new(Vec3::ZERO);
        assert_eq!([crown.add(sheared), crown.add(moved)], [Fit::Parallelogram; 2]);
        assert_eq!(crown.cards().len(), 1);
        assert_eq!(corners(&crown), [sheared, moved].concat());
    }

    #[test]
    fn any_other_leaf_is_two_exact_triangles() {
        let bent = quad([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.25], [0.0, 1.0, 0.0]]);
        let mut crown = Crown::new(Vec3::ZERO);
        assert_eq!(crown.add(bent), Fit::Triangles);
        assert_eq!(corners(&crown), [0, 1, 2, 0, 2, 3].map(|corner| bent[corner]));
    }

    #[test]
    fn halves_without_area_are_skipped() {
        let mut crown = Crown::new(Vec3::ZERO);
        assert_eq!(crown.add(quad([[0.0; 3], [0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])), Fit::Triangles);
        assert_eq!(crown.add(quad([[0.0; 3], [1.0; 3], [2.0; 3], [1.0; 3]])), Fit::Collapsed);
        assert_eq!((crown.leaves().len(), crown.quads), (1, 1));
    }

    #[test]
    fn the_normal_leans_outwards_and_never_down() {
        let crown = Crown::new(Vec3::Z * 3.0);
        assert!(crown.normal(Vec3::new(2.0, 0.0, 3.0)).abs_diff_eq(Vec3::new(0.8575, 0.0, 0.5145), 1e-4));
        assert_eq!([crown.normal(Vec3::ZERO), crown.normal(Vec3::Z * 3.0)], [Vec3::Z; 2]);
    }
}
