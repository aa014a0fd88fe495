//! Triangles that lie exactly on others. A game draws whichever faces the camera, but in Cycles they shade each other.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::Part;
use super::clean::bits;

/// Metres between one triangle of a stack and the next.
const GAP: f64 = 0.001;

/// A triangle, as its part and its corners in the order of their positions.
type Sorted = (usize, [u32; 3]);

impl Part {
    /// Moves each triangle that lies on an earlier one, but looks different, a millimetre along its own normal.
    /// One that looks the same is left for [`Mesh::add`](super::Mesh::add) to drop.
    ///
    /// Each part must have passed [`check`](Self::check). Those that belong on top come last.
    pub fn separate_twins(parts: &mut [Self]) {
        let count = parts.iter().map(|part| part.triangles.len()).sum();
        let mut first = FxHashMap::<[[u64; 3]; 3], (Sorted, u32)>::with_capacity_and_hasher(count, Default::default());
        for (number, part) in parts.iter_mut().enumerate() {
            let mut lifted = Vec::new();
            for (triangle, &corners) in part.triangles.iter().enumerate() {
                let mut sorted = corners.map(|vertex| (bits(part.positions[vertex as usize]), vertex));
                sorted.sort_unstable();
                let own = (number, sorted.map(|corner| corner.1));
                let (earlier, height) = first.entry(sorted.map(|corner| corner.0)).or_insert((own, 0));
                if earlier.0 != number || !part.look_alike(earlier.1, own.1) {
                    *height += 1;
                    lifted.push((triangle, *height));
                }
            }
            part.lift(&lifted);
        }
    }

    /// Blender turns the normal round on the back of a face, so opposite normals look alike too.
    fn look_alike(&self, a: [u32; 3], b: [u32; 3]) -> bool {
        a.into_iter().zip(b).map(|(a, b)| (a as usize, b as usize)).all(|(a, b)| {
            let agree =
                |(a, b): (&glam::Vec3, &glam::Vec3)| a.normalize_or_zero().dot(b.normalize_or_zero()).abs() > 0.9;
            a == b
                || self.uvs.values().all(|uvs| uvs[a].abs_diff_eq(uvs[b], 2e-3))
                    && self.colours.get(a) == self.colours.get(b)
                    && self.normals.get(a).zip(self.normals.get(b)).is_none_or(agree)
        })
    }

    /// Gives some triangles vertices of their own, raised by their number of gaps.
    fn lift(&mut self, triangles: &[(usize, u32)]) {
        let mut copies = FxHashMap::<(u32, u32), (u32, DVec3)>::default();
        for &(triangle, height) in triangles {
            let corners = self.triangles[triangle];
            let [a, b, c] = corners.map(|vertex| self.positions[vertex as usize]);
            self.triangles[triangle] = corners.map(|vertex| {
                let (copy, normals) =
                    copies.entry((vertex, height)).or_insert_with(|| (self.copy(vertex), DVec3::ZERO));
                *normals += (b - a).cross(c - a).normalize_or_zero();
                *copy
            });
        }
        for ((_, height), (copy, normals)) in copies {
            self.positions[copy as usize] += normals.normalize_or_zero() * GAP * f64::from(height);
        }
    }

    fn copy(&mut self, vertex: u32) -> u32 {
        fn repeat<T: Copy>(list: &mut Vec<T>, index: u32) {
            list.extend(list.get(index as usize).copied());
        }
        repeat(&mut self.positions, vertex);
        repeat(&mut self.normals, vertex);
        repeat(&mut self.colours, vertex);
        self.uvs.values_mut().for_each(|uvs| repeat(uvs, vertex));
        self.positions.len() as u32 - 1
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;
    use crate::Mesh;

    /// The heights of the triangles that are left of a flat one and its reversed twin.
    fn heights(back_u: f32, second_part: bool) -> Vec<f32> {
        let corners = [DVec3::ZERO, DVec3::X, DVec3::Y];
        let uvs = [(0, [[Vec2::ZERO; 3], [Vec2::new(back_u, 0.0); 3]].concat())].into();
        let both = Part { positions: corners.repeat(2), uvs, triangles: vec![[0, 1, 2], [5, 4, 3]], ..Part::default() };
        let overlay = Part { positions: corners.into(), triangles: vec![[0, 1, 2]], slot: 1, ..Part::default() };
        let (mut parts, mut mesh) =
            (Vec::from_iter([both].into_iter().chain(second_part.then_some(overlay))), Mesh::default());
        Part::separate_twins(&mut parts);
        parts.into_iter().for_each(|part| mesh.add(part).unwrap());
        mesh.triangles().iter().map(|corners| mesh.positions()[corners[0] as usize].z).collect()
    }

    #[test]
    fn twins_that_look_alike_become_one_and_others_part() {
        assert_eq!(heights(0.0, false), [0.0]);
        assert_eq!(heights(0.5, false), [0.0, -0.001]);
        assert_eq!(heights(0.0, true), [0.0, 0.001]);
    }
}
