//! Which leaf records are drawn, and the four points of each.

use glam::{Vec2, Vec3};
use trackside_scene::Bounds;
use trackside_scene::tree::{Crown, Fit};

use super::{Findings, is_near};
use crate::format::realtree::{Kind, LeafCard, LeafShape};

/// Why a leaf is dropped.
type Reason = &'static str;

const NO_AREA: Reason = "no area";
const LONG_VECTOR: Reason = "overlong vector";

/// Where the points of a leaf come from.
pub enum Points {
    /// The aligned corners, times `s` if `scaled`.
    Corners { scaled: bool },
    /// The published vectors of an aligned record.
    Vectors,
    /// The published vectors of a tail record, whose centre must be near this box of the nodes.
    Tail(Bounds),
}

pub struct Record {
    pub shape: LeafShape,
    pub card: LeafCard,
    pub centre: Vec3,
}

fn require(holds: bool, otherwise: Reason) -> Result<(), Reason> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn longest(vectors: &[Vec3]) -> f32 {
    vectors.iter().map(|vector| vector.length()).fold(0.0, f32::max)
}

impl Record {
    fn check(&self, kinds: &[Kind], points: &Points) -> Result<(), Reason> {
        let LeafShape { size, half_diagonal, vectors } = self.shape;
        let mut corners = self.card.permutation;
        corners.sort_unstable();
        require(usize::from(self.card.kind) < kinds.len(), "unknown kind")?;
        require(corners == [0, 1, 2, 3], "bad permutation")?;
        let is_tail = matches!(points, Points::Tail(_));
        let all = [&vectors[..], if is_tail { &[] } else { &self.card.vectors }].concat();
        let is_finite = all.iter().all(|vector| vector.is_finite()) && size.is_finite() && half_diagonal.is_finite();
        require(is_finite && self.centre.is_finite(), "not finite")?;

        let Points::Tail(nodes) = points else {
            require(half_diagonal > 0.0, "h out of range")?;
            return require(longest(&all) <= (1.5 * half_diagonal).max(2.0), LONG_VECTOR);
        };
        require(size > 0.0, "s out of range")?;
        require((0.5..=2.0).contains(&half_diagonal), "h out of range")?;
        require(longest(&all) <= 2.0, LONG_VECTOR)?;
        let (centre, margin) = (self.centre.as_dvec3(), f64::from(size * longest(&all)) + 0.5);
        require(centre.cmpge(nodes.min - margin).all() && centre.cmple(nodes.max + margin).all(), "far from the wood")
    }

    /// The points as stored, and their order round the card.
    fn outline(&self, points: &Points) -> Result<([Vec3; 4], [usize; 4]), Reason> {
        let LeafShape { size, vectors, .. } = self.shape;
        let (offsets, order) = if let Points::Corners { scaled } = *points {
            let corners = [vectors[2], vectors[3], self.card.vectors[0], self.card.vectors[1]];
            (corners.map(|corner| if scaled { corner * size } else { corner }), [0, 2, 1, 3])
        } else {
            let offsets = vectors.map(|vector| vector * size);
            (offsets, order_by_angle(offsets))
        };
        require(offsets.iter().all(|&offset| is_near(self.centre + offset)), "far from the wood")?;
        let [a, b, c, d] = order.map(|point| offsets[point]);
        let area = ((b - a).cross(c - a).length() + (c - a).cross(d - a).length()) / 2.0;
        require(area >= 1e-8 || matches!(points, Points::Tail(_)), NO_AREA)?;
        Ok((offsets.map(|offset| self.centre + offset), order))
    }
}

fn order_by_angle(points: [Vec3; 4]) -> [usize; 4] {
    let mean = points.iter().sum::<Vec3>() / 4.0;
    let normal = (points[2] - points[0]).cross(points[3] - points[1]).normalize_or(Vec3::Z);
    let first = points[0] - mean;
    let angles = points.map(|point| f32::atan2(first.cross(point - mean).dot(normal), first.dot(point - mean)));
    let mut order = [0, 1, 2, 3];
    order.sort_by(|&one, &other| angles[one].total_cmp(&angles[other]));
    order
}

/// The medians, in units of `h`, of `v2 + v3`, of `w0 + w1` and of `w0`, over the aligned records that are sound.
pub fn corner_figures(records: &[Record], kinds: &[Kind]) -> Option<[f32; 3]> {
    let sound = records.iter().filter(|record| record.check(kinds, &Points::Vectors).is_ok());
    let figures = sound.map(|Record { shape, card, .. }| {
        let vectors = [shape.vectors[2] + shape.vectors[3], card.vectors[0] + card.vectors[1], card.vectors[0]];
        vectors.map(|vector| vector.length() / shape.half_diagonal)
    });
    let mut figures: Vec<[f32; 3]> = figures.collect();
    let middle = [figures.len().checked_sub(1)? / 2, figures.len() / 2];
    Some([0, 1, 2].map(|which| {
        figures.sort_by(|one, other| one[which].total_cmp(&other[which]));
        figures[middle[0]][which].midpoint(figures[middle[1]][which])
    }))
}

/// The crown of the records that pass, with what became of each in `findings`.
pub fn crown(centre: Vec3, records: &[Record], kinds: &[Kind], points: &Points, findings: &mut Findings) -> Crown {
    let mut crown = Crown::new(centre);
    for record in records {
        let added = record.check(kinds, points).and_then(|()| record.outline(points)).and_then(|(points, order)| {
            let corners = order.map(|point| record.card.permutation[point]);
            let uvs = corners.map(|corner| kinds[usize::from(record.card.kind)].uvs[usize::from(corner)]);
            let fit = crown.add(std::array::from_fn(|at| (points[order[at]], Vec2::new(uvs[at].x, 1.0 - uvs[at].y))));
            require(fit != Fit::Collapsed, NO_AREA)?;
            findings.not_affine += usize::from(fit == Fit::Triangles);
            findings.twisted += usize::from(corners[0] + corners[2] != 3);
            Ok(())
        });
        match added {
            Ok(()) => findings.keep(record.shape.size, record.shape.half_diagonal, record.card.permutation),
            Err(reason) => *findings.dropped.entry(reason).or_default() += 1,
        }
    }
    crown
}
