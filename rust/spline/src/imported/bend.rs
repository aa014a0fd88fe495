use glam::{DMat3, DVec3};
use trackside_scene::{Bend, Piece};

/// Where a model's vertex and its normal go on a piece. The add-on's run node group is the same formula.
///
/// `t` is not arc length and the side vector is not normalised, because the game does neither.
pub fn bend_vertex(piece: &Piece, x_range: [f64; 2], bend: Bend, point: DVec3, normal: DVec3) -> (DVec3, DVec3) {
    if bend == Bend::Rigid {
        let transform = &piece.placement.transform;
        let [x, y, z] = [0, 1, 2].map(|axis| transform.matrix3.col(axis).normalize_or_zero());
        return (transform.transform_point3(point), (DMat3::from_cols(x, y, z) * normal).normalize_or_zero());
    }
    let t = ((point.x - x_range[0]) / (x_range[1] - x_range[0])).clamp(0.0, 1.0);
    let along = piece.path.slope(t).normalize_or_zero();
    let up = piece.up.at(t);
    let side = up.normalize_or_zero().cross(along);
    let rise = if bend == Bend::Upright { DVec3::Z } else { up.normalize_or_zero() };
    let position = piece.path.at(t) + point.y * side + point.z * up.length() * rise;
    (position, (normal.x * along + normal.y * side + normal.z * rise).normalize_or_zero())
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
