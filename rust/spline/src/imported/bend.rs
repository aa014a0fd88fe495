use glam::{DMat3, DVec3, Vec3};
use rayon::prelude::*;
use trackside_scene::{Bend, Piece};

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
    pub fn bend(&self, pieces: &[Piece], zero: DVec3) -> (Vec<Vec3>, Vec<Vec3>) {
        // A modelled piece has few distinct X, and each is one frame of the curve.
        let mut stations: Vec<f32> = self.positions.iter().map(|position| position.x).collect();
        stations.sort_unstable_by(f32::total_cmp);
        stations.dedup();
        let station = |position: &Vec3| stations.partition_point(|x| *x < position.x);
        let places: Vec<usize> = self.positions.iter().map(station).collect();

        let count = self.positions.len();
        let zeros = || bytemuck::zeroed_vec::<Vec3>(count * pieces.len());
        let (mut positions, mut normals) = (zeros(), zeros());
        let copies = positions.par_chunks_mut(count.max(1)).zip(normals.par_chunks_mut(count.max(1))).zip(pieces);
        copies.for_each_init(Vec::new, |frames, ((positions, normals), piece)| {
            frames.clear();
            frames.extend(stations.iter().map(|&x| Frame::at(piece, self.x_range, x.into())));
            for (vertex, (position, normal)) in positions.iter_mut().zip(normals).enumerate() {
                let (point, facing) = (self.positions[vertex].as_dvec3(), self.normals[vertex].as_dvec3());
                let (point, facing) = match self.bends.get(vertex).copied().unwrap_or_default() {
                    Bend::Rigid => place_rigidly(piece, point, facing),
                    bend => frames[places[vertex]].place(bend, point, facing),
                };
                (*position, *normal) = ((point - zero).as_vec3(), facing.as_vec3().normalize_or_zero());
            }
        });
        (positions, normals)
    }
}

/// A piece at one place along it.
struct Frame {
    origin: DVec3,
    along: DVec3,
    side: DVec3,
    up: DVec3,
    height: f64,
}

impl Frame {
    fn at(piece: &Piece, x_range: [f64; 2], x: f64) -> Self {
        let t = ((x - x_range[0]) / (x_range[1] - x_range[0])).clamp(0.0, 1.0);
        let (along, stored_up) = (piece.path.slope(t).normalize_or_zero(), piece.up.at(t));
        let up = stored_up.normalize_or_zero();
        Self { origin: piece.path.at(t), along, side: up.cross(along), up, height: stored_up.length() }
    }

    /// The normal is not yet of unit length.
    fn place(&self, bend: Bend, point: DVec3, normal: DVec3) -> (DVec3, DVec3) {
        let rise = if bend == Bend::Upright { DVec3::Z } else { self.up };
        let position = self.origin + point.y * self.side + point.z * self.height * rise;
        (position, normal.x * self.along + normal.y * self.side + normal.z * rise)
    }
}

fn place_rigidly(piece: &Piece, point: DVec3, normal: DVec3) -> (DVec3, DVec3) {
    let transform = &piece.placement.transform;
    let [x, y, z] = [0, 1, 2].map(|axis| transform.matrix3.col(axis).normalize_or_zero());
    (transform.transform_point3(point), DMat3::from_cols(x, y, z) * normal)
}

/// Where a model's vertex and its normal go on a piece. The add-on's run node group is the same formula.
///
/// `t` is not arc length and the side vector is not normalised, because the game does neither.
pub fn bend_vertex(piece: &Piece, x_range: [f64; 2], bend: Bend, point: DVec3, normal: DVec3) -> (DVec3, DVec3) {
    let (position, normal) = match bend {
        Bend::Rigid => place_rigidly(piece, point, normal),
        bend => Frame::at(piece, x_range, point.x).place(bend, point, normal),
    };
    (position, normal.normalize_or_zero())
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;
    use crate::imported::straight;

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
