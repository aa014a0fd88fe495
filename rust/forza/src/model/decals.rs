//! Decal heights. The stored ones give the order, and are kept.

use glam::{DMat2, DVec3, Vec3Swizzles};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use trackside_scene::Part;

/// A fifth of the step between stored layers, so that no decal passes the layer above.
const TIE_STEP: f64 = 0.0002;

/// Moves a decal away from its surface.
pub fn lift(part: &mut Part, metres: f64) {
    for (vertex, position) in part.positions.iter_mut().enumerate() {
        *position +=
            part.normals.get(vertex).map_or(DVec3::Z, |normal| normal.as_dvec3().normalize_or(DVec3::Z)) * metres;
    }
}

/// Raises a road decal by a hair where it lies exactly on an earlier one. The game uses a depth bias for this.
///
/// `parts` are in drawing order.
pub fn break_ties(parts: &mut [Part]) {
    if parts.len() < 2 {
        return;
    }
    let triangles = parts.iter().enumerate().flat_map(|(index, part)| {
        part.triangles.iter().map(move |corners| (index, corners.map(|vertex| part.positions[vertex as usize])))
    });
    let boxes = triangles.filter(|(_, corners)| corners.iter().all(|corner| corner.as_vec3().is_finite())).map(
        |(index, [a, b, c])| {
            let plan = Rectangle::from_corners(a.min(b).min(c).xy().to_array(), a.max(b).max(c).xy().to_array());
            GeomWithData::new(plan, (index, [a, b, c]))
        },
    );
    let tree = RTree::bulk_load(boxes.collect());
    let mut ties = std::collections::BTreeSet::new();
    for &GeomWithData { data: (own, [a, b, c]), .. } in &tree {
        let centre = (a + b + c) / 3.0;
        // The cap bounds the work on a damaged file whose triangles all overlap.
        for (other, corners) in tree.locate_all_at_point(centre.xy().to_array()).take(64).map(|found| found.data) {
            if other != own
                && height_at(corners, centre).is_some_and(|height| (height - centre.z).abs() < TIE_STEP / 2.0)
            {
                ties.insert((own.max(other), own.min(other)));
            }
        }
    }
    let mut levels = vec![0u8; parts.len()];
    for (upper, lower) in ties {
        levels[upper] = levels[upper].max(levels[lower] + 1).min(4);
    }
    parts.iter_mut().zip(levels).for_each(|(part, level)| lift(part, f64::from(level) * TIE_STEP));
}

/// The height of a triangle above or below `point`, if it covers it in plan.
fn height_at([a, b, c]: [DVec3; 3], point: DVec3) -> Option<f64> {
    let weights = DMat2::from_cols((b - a).xy(), (c - a).xy()).inverse() * (point - a).xy();
    (weights.min_element() >= 0.0 && weights.element_sum() <= 1.0)
        .then_some(a.z + weights.x * (b.z - a.z) + weights.y * (c.z - a.z))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_decal_that_lies_on_an_earlier_one_moves() {
        let decal = |x: f64, z: f64| Part {
            positions: [DVec3::ZERO, DVec3::X, DVec3::Y].map(|corner| corner + DVec3::new(x, 0.0, z)).into(),
            triangles: vec![[0, 1, 2]],
            ..Part::default()
        };
        let mut parts = [decal(0.0, 0.0), decal(0.1, 0.0), decal(0.0, 0.001), decal(5.0, 0.0)];
        break_ties(&mut parts);
        assert_eq!(parts.map(|part| part.positions[0].z), [0.0, TIE_STEP, 0.001, 0.0]);
    }
}
