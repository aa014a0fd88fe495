//! Triangles that lie on others. A game draws whichever faces the camera, or comes last, but in Cycles they shade each
//! other black.

use glam::{DVec3, IVec3, Vec3};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use rustc_hash::FxHashMap;

use super::Part;
use super::clean::bits;

/// Metres between one triangle of a stack and the next.
const GAP: f64 = 0.001;
/// Triangles nearer than this lie on each other.
const TOUCHING: f64 = 0.0003;
/// Parallel triangles are found by their normals, rounded to this many steps.
const NORMAL_STEPS: f64 = 60.0;
/// Up to this many parallel triangles are simply compared in pairs, and no more than this with any one.
const FEW: usize = 48;

struct Face {
    part: usize,
    triangle: usize,
    corners: [DVec3; 3],
    normal: DVec3,
}

impl Face {
    /// A point inside that lies on no median, since the twin of a quad may be cut along its other diagonal.
    fn probe(&self) -> DVec3 {
        self.corners[0] * 0.29 + self.corners[1] * 0.33 + self.corners[2] * 0.38
    }

    fn holds(&self, point: DVec3) -> bool {
        let [a, b, c] = self.corners.map(|corner| corner - point);
        let is_inside = |(from, to): (DVec3, DVec3)| from.cross(to).dot(self.normal) >= 0.0;
        a.dot(self.normal).abs() < TOUCHING && [(a, b), (b, c), (c, a)].into_iter().all(is_inside)
    }

    /// Its vertices in the order of their positions, with those.
    fn sorted(&self, parts: &[Part]) -> [([u64; 3], u32); 3] {
        let vertices = parts[self.part].triangles[self.triangle];
        let mut sorted = [0, 1, 2].map(|corner| (bits(self.corners[corner]), vertices[corner]));
        sorted.sort_unstable();
        sorted
    }
}

/// The pairs of faces that lie on each other, as the later and the earlier, in order.
fn stacked(faces: &[Face]) -> Vec<(usize, usize)> {
    let direction = |face: &Face| {
        let steps: IVec3 = (face.normal * NORMAL_STEPS).round().as_ivec3();
        let packed = (steps.x << 16) + (steps.y << 8) + steps.z;
        packed.abs()
    };
    let mut order: Vec<(i32, usize)> = faces.iter().map(direction).zip(0..).collect();
    order.sort_unstable();
    let mut pairs = Vec::new();
    for parallel in order.chunk_by(|a, b| a.0 == b.0).filter(|parallel| parallel.len() > 1) {
        let numbers = || parallel.iter().map(|&(_, number)| number);
        let boxed = |number: usize| {
            let [a, b, c] = faces[number].corners;
            let [low, high] = [a.min(b).min(c) - TOUCHING, a.max(b).max(c) + TOUCHING].map(|corner| corner.to_array());
            GeomWithData::new(Rectangle::from_corners(low, high), number)
        };
        let tree = (parallel.len() > FEW).then(|| RTree::bulk_load(numbers().map(boxed).collect()));
        for own in numbers() {
            let probe = faces[own].probe();
            let mut compare = |other: usize| {
                pairs.extend((other != own && faces[other].holds(probe)).then_some((own.max(other), own.min(other))));
            };
            match &tree {
                Some(tree) => tree.locate_all_at_point(probe.to_array()).take(FEW).for_each(|near| compare(near.data)),
                None => numbers().for_each(compare),
            }
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

impl Part {
    /// Moves each triangle that lies on an earlier one a millimetre along its own normal. One that repeats the earlier
    /// and looks the same is left for [`Mesh::add`](super::Mesh::add) to drop, unless it is the earlier one's back and
    /// `keeps_backs` is true of its part's number.
    ///
    /// Each part must have passed [`check`](Self::check). Those that belong on top come last.
    pub fn separate_twins(parts: &mut [Self], keeps_backs: impl Fn(usize) -> bool) {
        let mut faces = Vec::with_capacity(parts.iter().map(|part| part.triangles.len()).sum());
        for (part, own) in parts.iter().enumerate() {
            for (triangle, vertices) in own.triangles.iter().enumerate() {
                let corners @ [a, b, c] = vertices.map(|vertex| own.positions[vertex as usize]);
                faces.extend((b - a).cross(c - a).try_normalize().map(|normal| Face {
                    part,
                    triangle,
                    corners,
                    normal,
                }));
            }
        }
        let (mut heights, mut lifted) = (FxHashMap::<usize, u32>::default(), vec![Vec::new(); parts.len()]);
        for under in stacked(&faces).chunk_by(|a, b| a.0 == b.0) {
            let (number, face) = (under[0].0, &faces[under[0].0]);
            let repeats = |other: &Face| {
                let is_kept = keeps_backs(face.part) && other.normal.dot(face.normal) < 0.0;
                other.part == face.part
                    && !is_kept
                    && parts[face.part].look_alike(face.sorted(parts), other.sorted(parts))
            };
            let height = |other: usize| heights.get(&other).copied().unwrap_or(0);
            // A repeat moves with its original, if they face the same way, so that it is still dropped.
            let height = match under.iter().find(|(_, other)| repeats(&faces[*other])) {
                Some(&(_, other)) if height(other) == 0 || faces[other].normal.dot(face.normal) > 0.0 => height(other),
                _ => {
                    let above = |&(_, other): &(usize, usize)| match faces[other].normal.dot(face.normal) > 0.0 {
                        true => height(other) + 1,
                        false => 1,
                    };
                    under.iter().map(above).fold(0, u32::max)
                }
            };
            if height > 0 {
                heights.insert(number, height);
                lifted[face.part].push((face.triangle, face.normal, height));
            }
        }
        parts.iter_mut().zip(lifted).for_each(|(part, lifted)| part.lift(&lifted));
    }

    /// Blender turns the normal round on the back of a face, so opposite normals look alike too.
    fn look_alike(&self, a: [([u64; 3], u32); 3], b: [([u64; 3], u32); 3]) -> bool {
        let agree = |(a, b): (&Vec3, &Vec3)| a.normalize_or_zero().dot(b.normalize_or_zero()).abs() > 0.9;
        a.into_iter().zip(b).all(|((place, a), (other_place, b))| {
            let (a, b) = (a as usize, b as usize);
            place == other_place
                && self.uvs.values().all(|uvs| uvs[a].abs_diff_eq(uvs[b], 2e-3))
                && self.colours.get(a) == self.colours.get(b)
                && (a == b || self.normals.get(a).zip(self.normals.get(b)).is_none_or(agree))
        })
    }

    /// Gives some triangles vertices of their own, moved along their normals by a number of gaps.
    fn lift(&mut self, triangles: &[(usize, DVec3, u32)]) {
        // By position, so that what was one vertex in the artist's file still is.
        let mut directions = FxHashMap::<([u64; 3], u32), DVec3>::default();
        let mut copies = FxHashMap::<(u32, u32), u32>::default();
        for &(triangle, normal, height) in triangles {
            self.triangles[triangle] = self.triangles[triangle].map(|vertex| {
                *directions.entry((bits(self.positions[vertex as usize]), height)).or_default() += normal;
                *copies.entry((vertex, height)).or_insert_with(|| self.copy(vertex))
            });
        }
        for ((_, height), copy) in copies {
            let position = &mut self.positions[copy as usize];
            *position += directions[&(bits(*position), height)].normalize_or_zero() * GAP * f64::from(height);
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
    use glam::{Vec2, dvec3};

    use super::*;
    use crate::Mesh;

    const FRONT: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

    /// A row of unit squares, each with its corners twice. The second four have other UVs.
    fn squares(count: u32, triangles: &[[u32; 3]]) -> Part {
        let corners = |x: u32| [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(u, v)| dvec3((2 * x + u).into(), v.into(), 0.0));
        Part {
            positions: (0..count).flat_map(|x| [corners(x); 2]).flatten().collect(),
            uvs: [(0, [[Vec2::ZERO; 4], [Vec2::ONE; 4]].as_flattened().repeat(count as usize))].into(),
            triangles: (0..count).flat_map(|x| triangles.iter().map(move |own| own.map(|v| v + 8 * x))).collect(),
            ..Part::default()
        }
    }

    /// Those of the triangles that are left, in millimetres.
    fn heights(mut parts: Vec<Part>) -> Vec<i32> {
        let mut mesh = Mesh::default();
        Part::separate_twins(&mut parts, |part| part > 0);
        parts.into_iter().for_each(|part| mesh.add(part).unwrap());
        mesh.triangles().iter().map(|corners| (mesh.positions()[corners[0] as usize].z * 1e3).round() as i32).collect()
    }

    #[test]
    fn twins_that_look_alike_become_one_and_others_part() {
        for count in [1, 100] {
            let with_back = |back: [[u32; 3]; 2]| heights(vec![squares(count, &[FRONT, back].concat())]);
            assert_eq!(with_back([[2, 1, 0], [3, 2, 0]]), [0, 0].repeat(count as usize));
            assert_eq!(with_back([[6, 5, 4], [7, 6, 4]]), [0, 0, -1, -1].repeat(count as usize));
            assert_eq!(with_back([[3, 1, 0], [3, 2, 1]]), [0, 0, -1, -1].repeat(count as usize), "the other diagonal");
        }
    }

    #[test]
    fn a_part_can_keep_its_backs() {
        assert_eq!(heights(vec![Part::default(), squares(1, &[[0, 1, 2], [2, 1, 0], [1, 2, 0]])]), [0, -1]);
    }

    #[test]
    fn later_parts_are_stacked_on_earlier_ones_even_if_they_are_smaller() {
        let mut small = squares(1, &FRONT[..1]);
        small.positions.iter_mut().for_each(|position| *position = *position * 0.1 + dvec3(0.6, 0.1, 0.0));
        assert_eq!(heights(vec![squares(1, &FRONT), squares(1, &FRONT), small]), [0, 0, 1, 1, 2]);
    }
}
