//! Joining the vertices that a game split at seams, so that an artist can select and edit whole surfaces.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::{Edges, Lists};

/// The same triangles on shared vertices. Everything else about a vertex then belongs to each corner.
pub struct Welded {
    /// The vertices.
    pub positions: Vec<Vec3>,
    /// In the order of the original's.
    pub triangles: Vec<[u32; 3]>,
    /// The edges.
    pub edges: Edges,
    /// For each edge, whether its faces have different normals along it. Cycles keeps one normal for each vertex,
    /// and parts a mesh only at these edges.
    pub is_sharp: Vec<bool>,
}

fn bits(vector: Vec3) -> [u32; 3] {
    // Adding zero turns -0 into 0.
    (vector + 0.0).to_array().map(f32::to_bits)
}

fn next(corner: usize) -> usize {
    corner - corner % 3 + (corner + 1) % 3
}

impl Lists {
    /// `None` if a triangle would collapse, as one can whose corners differ only past single precision.
    pub fn welded(&self) -> Option<Welded> {
        let mut numbers = FxHashMap::with_capacity_and_hasher(self.positions.len(), Default::default());
        let mut positions = Vec::new();
        let number = |&position: &Vec3| {
            *numbers.entry(bits(position)).or_insert_with(|| {
                positions.push(position);
                positions.len() as u32 - 1
            })
        };
        let numbers: Vec<u32> = self.positions.iter().map(number).collect();
        let triangles: Vec<_> = self.triangles.iter().map(|corners| corners.map(|own| numbers[own as usize])).collect();
        if triangles.iter().any(|[a, b, c]| a == b || b == c || c == a) {
            return None;
        }
        let edges = Edges::of(&triangles, positions.len());
        let mut welded = Welded { is_sharp: vec![false; edges.vertices.len()], positions, triangles, edges };
        let normal = |corner: usize| self.normals[self.triangles.as_flattened()[corner] as usize];
        welded.mark_sharp_edges(normal);
        welded.part_touching_surfaces(normal);
        Some(welded)
    }
}

impl Welded {
    fn mark_sharp_edges(&mut self, normal: impl Fn(usize) -> Vec3) {
        let (vertices, mut first) = (self.triangles.as_flattened(), vec![None; self.is_sharp.len()]);
        for (corner, &edge) in self.edges.of_corners.iter().enumerate() {
            let ends =
                if vertices[corner] < vertices[next(corner)] { [corner, next(corner)] } else { [next(corner), corner] };
            let normals = ends.map(&normal);
            self.is_sharp[edge as usize] |= *first[edge as usize].get_or_insert(normals) != normals;
        }
    }

    /// Surfaces that share only a vertex have no edge there to mark, so each normal gets a vertex of its own again.
    fn part_touching_surfaces(&mut self, normal: impl Fn(usize) -> Vec3) {
        let (mut is_parted, mut first) = (vec![false; self.positions.len()], vec![None; self.positions.len()]);
        let sharp = self.edges.vertices.iter().zip(&self.is_sharp).filter(|(_, is_sharp)| **is_sharp);
        sharp.flat_map(|(ends, _)| ends).for_each(|&end| is_parted[end as usize] = true);
        let (vertices, mut copies) = (self.triangles.as_flattened_mut(), FxHashMap::default());
        for (corner, vertex) in vertices.iter_mut().enumerate() {
            let own = *vertex as usize;
            if !is_parted[own] && *first[own].get_or_insert(normal(corner)) != normal(corner) {
                *vertex = *copies.entry((own, bits(normal(corner)))).or_insert_with(|| {
                    self.positions.push(self.positions[own]);
                    self.positions.len() as u32 - 1
                });
            }
        }
        for (corner, &edge) in self.edges.of_corners.iter().enumerate().filter(|_| !copies.is_empty()) {
            self.edges.vertices[edge as usize] = [vertices[corner], vertices[next(corner)]];
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, dvec3};

    use crate::{Mesh, Part};

    use super::*;

    /// The counts of vertices and of sharp edges, for two triangles that each have their own corners and normal.
    fn counts(second: [DVec3; 3], normal: Vec3) -> (usize, usize) {
        let (positions, normals) =
            ([[DVec3::ZERO, DVec3::X, DVec3::Y], second].concat(), [[Vec3::Z; 3], [normal; 3]].concat());
        let mut mesh = Mesh::split_at_seams();
        mesh.add(Part { positions, normals, triangles: vec![[0, 1, 2], [3, 4, 5]], ..Part::default() }).unwrap();
        let welded = mesh.into_lists().welded().unwrap();
        for (corner, &edge) in welded.edges.of_corners.iter().enumerate() {
            let (ends, vertices) = (welded.edges.vertices[edge as usize], welded.triangles.as_flattened());
            assert!(ends.contains(&vertices[corner]) && ends.contains(&vertices[next(corner)]));
        }
        (welded.positions.len(), welded.is_sharp.iter().filter(|is_sharp| **is_sharp).count())
    }

    #[test]
    fn a_seam_is_joined_a_crease_is_marked_and_a_mere_touch_stays_apart() {
        let (beside, touching) = ([DVec3::X, dvec3(1.0, 1.0, 0.0), DVec3::Y], [DVec3::ZERO, -DVec3::X, -DVec3::Y]);
        assert_eq!([counts(beside, Vec3::Z), counts(beside, Vec3::X)], [(4, 0), (4, 1)]);
        assert_eq!([counts(touching, Vec3::Z), counts(touching, Vec3::X)], [(5, 0), (6, 0)]);
    }
}
