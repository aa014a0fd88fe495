use crate::{Bend, RunPiece};
use glam::{Affine3A, DAffine3, DMat3, DVec3, Mat3A, Vec3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The vertices of a model that is laid on pieces.
pub struct Module<'a> {
    /// In the model's own axes.
    pub positions: &'a [Vec3],
    /// One for each position.
    pub normals: &'a [Vec3],
    /// One for each position, or none if all are rigid.
    pub bends: &'a [Bend],
    /// The extent along X that is mapped onto a piece.
    pub x_range: [f64; 2],
}

impl Module<'_> {
    /// The positions, relative to `zero`, and the normals of one copy for each piece, one copy after the other.
    pub fn bend(&self, pieces: &[RunPiece], zero: DVec3) -> (Vec<Vec3>, Vec<Vec3>) {
        // A modelled piece has few distinct X, and all the vertices at one share a frame.
        let (mut stations, mut numbers) = (Vec::new(), FxHashMap::default());
        let station = |(vertex, position): (usize, &Vec3)| {
            let bend = self.bends.get(vertex).copied().unwrap_or_default();
            let x = if bend == Bend::Rigid { 0.0 } else { position.x };
            *numbers.entry((bend, x.to_bits())).or_insert_with(|| {
                stations.push((bend, x));
                stations.len() - 1
            })
        };
        let places: Vec<usize> = self.positions.iter().enumerate().map(station).collect();

        let count = self.positions.len();
        let zeros = || bytemuck::zeroed_vec::<Vec3>(count * pieces.len());
        let (mut positions, mut normals) = rayon::join(zeros, zeros);
        let copies = positions.par_chunks_mut(count.max(1)).zip(normals.par_chunks_mut(count.max(1))).zip(pieces);
        copies.for_each_init(Vec::new, |frames, ((positions, normals), piece)| {
            frames.clear();
            frames.extend(stations.iter().map(|&(bend, x)| {
                let (place, turn) = frame(piece, self.x_range, bend, x.into());
                let place =
                    Affine3A::from_mat3_translation(place.matrix3.as_mat3(), (place.translation - zero).as_vec3());
                (place, Mat3A::from(turn.as_mat3()))
            }));
            let sources = self.positions.iter().zip(self.normals).zip(&places);
            for ((position, normal), ((&point, &facing), &station)) in positions.iter_mut().zip(normals).zip(sources) {
                let (place, turn) = &frames[station];
                (*position, *normal) =
                    (place.transform_point3(point), (*turn * Vec3A::from(facing)).normalize_or_zero().into());
            }
        });
        (positions, normals)
    }
}

/// What places the vertices at one X of a model on a piece, and what turns their normals.
///
/// `t` is not arc length and the side vector is not normalised, because the game does neither.
fn frame(piece: &RunPiece, x_range: [f64; 2], bend: Bend, x: f64) -> (DAffine3, DMat3) {
    if bend == Bend::Rigid {
        let transform = piece.placement.transform;
        let [x, y, z] = [0, 1, 2].map(|axis| transform.matrix3.col(axis).normalize_or_zero());
        return (transform, DMat3::from_cols(x, y, z));
    }
    let t = ((x - x_range[0]) / (x_range[1] - x_range[0])).clamp(0.0, 1.0);
    let (along, up) = (piece.path.slope(t).normalize_or_zero(), piece.up.at(t));
    let side = up.normalize_or_zero().cross(along);
    let rise = if bend == Bend::Upright { DVec3::Z } else { up.normalize_or_zero() };
    (DAffine3::from_cols(DVec3::ZERO, side, up.length() * rise, piece.path.at(t)), DMat3::from_cols(along, side, rise))
}

/// Where a model's vertex and its normal go on a piece. The add-on's run node group is the same formula.
pub fn bend_vertex(piece: &RunPiece, x_range: [f64; 2], bend: Bend, point: DVec3, normal: DVec3) -> (DVec3, DVec3) {
    let (place, turn) = frame(piece, x_range, bend, point.x);
    (place.transform_point3(point), (turn * normal).normalize_or_zero())
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;
    use crate::runs::straight;

    #[test]
    fn heights_scale_with_up_and_stay_vertical_when_upright() {
        let mut piece = straight(DVec3::ZERO, DVec3::X * 8.0);
        piece.up.0[0] = dvec3(0.0, -1.2, 1.6);
        let bent = |bend| bend_vertex(&piece, [0.0, 4.0], bend, dvec3(1.0, 0.5, 1.0), DVec3::Z);
        let (position, normal) = bent(Bend::Banked);
        assert!(position.abs_diff_eq(dvec3(2.0, 0.4 - 1.2, 0.3 + 1.6), 1e-12));
        assert!(normal.abs_diff_eq(dvec3(0.0, -0.6, 0.8), 1e-12));
        let (position, normal) = bent(Bend::Upright);
        assert!(position.abs_diff_eq(dvec3(2.0, 0.4, 0.3 + 2.0), 1e-12) && normal == DVec3::Z);
        assert_eq!(bent(Bend::Rigid).0, dvec3(1.0, 0.5, 1.0));
    }

    #[test]
    fn the_side_vector_shrinks_on_a_slope_and_overhang_is_clamped() {
        let piece = straight(DVec3::ZERO, dvec3(4.0, 0.0, 3.0));
        let (position, _) = bend_vertex(&piece, [0.0, 4.0], Bend::Banked, dvec3(9.0, 1.0, 0.0), DVec3::Y);
        assert!(position.abs_diff_eq(dvec3(4.0, 0.8, 3.0), 1e-12));
    }
}
