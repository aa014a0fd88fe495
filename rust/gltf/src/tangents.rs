//! The tangents that go with a normal map.

use glam::{Vec2, Vec3, Vec4};

/// For each vertex, the way in which u grows, and in `w` whether v grows to its left (1) or its right (-1).
///
/// Faces count by their angle at the vertex, as in MikkTSpace. Their v runs up the image.
pub fn tangents(positions: &[Vec3], normals: &[Vec3], uvs: &[Vec2], triangles: &[[u32; 3]]) -> Vec<Vec4> {
    let mut sums = vec![[Vec3::ZERO; 2]; positions.len()];
    for &[a, b, c] in triangles {
        for [own, next, last] in [[a, b, c], [b, c, a], [c, a, b]].map(|corners| corners.map(|own| own as usize)) {
            let [(first, first_uv), (second, second_uv)] =
                [next, last].map(|other| (positions[other] - positions[own], uvs[other] - uvs[own]));
            let weight = first.normalize_or_zero().dot(second.normalize_or_zero()).clamp(-1.0, 1.0).acos()
                * first_uv.perp_dot(second_uv).signum();
            let ways = [first * second_uv.y - second * first_uv.y, second * first_uv.x - first * second_uv.x];
            for (sum, way) in sums[own].iter_mut().zip(ways) {
                *sum += way.reject_from_normalized(normals[own]).normalize_or_zero() * weight;
            }
        }
    }
    let tangent = |([along_u, along_v], normal): ([Vec3; 2], &Vec3)| {
        let tangent = along_u.normalize_or(normal.any_orthonormal_vector());
        tangent.extend(if normal.cross(tangent).dot(along_v) < 0.0 { -1.0 } else { 1.0 })
    };
    sums.into_iter().zip(normals).map(tangent).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tangent_follows_u_and_a_mirrored_picture_has_the_other_hand() {
        let of = |uvs: [Vec2; 3]| tangents(&[Vec3::ZERO, Vec3::X, Vec3::Y], &[Vec3::Z; 3], &uvs, &[[0, 1, 2]])[0];
        assert_eq!(of([Vec2::ZERO, Vec2::X, Vec2::Y]), Vec3::X.extend(1.0));
        assert_eq!(of([Vec2::ZERO, -Vec2::X, Vec2::Y]), Vec3::NEG_X.extend(-1.0));
        assert_eq!(of([Vec2::ZERO, -Vec2::Y, Vec2::X]), Vec3::Y.extend(1.0));
        assert!(of([Vec2::ZERO; 3]).truncate().is_normalized());
    }
}
