//! Joining the vertices that a game split at seams, so that an artist can select and edit whole surfaces.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::Lists;

/// The same triangles on shared vertices. Everything else about a vertex then belongs to each corner.
pub struct Welded {
    /// All different.
    pub positions: Vec<Vec3>,
    /// In the order of the original's.
    pub triangles: Vec<[u32; 3]>,
}

impl Lists {
    /// `None` if a triangle would collapse, as one can whose corners differ only past single precision.
    pub fn welded(&self) -> Option<Welded> {
        let mut numbers = FxHashMap::with_capacity_and_hasher(self.positions.len(), Default::default());
        let mut positions = Vec::new();
        let mut number = |position: &Vec3| {
            // Adding zero turns -0 into 0.
            *numbers.entry((position + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
                positions.push(*position);
                positions.len() as u32 - 1
            })
        };
        let numbers: Vec<u32> = self.positions.iter().map(&mut number).collect();
        let triangles: Vec<_> = self.triangles.iter().map(|corners| corners.map(|own| numbers[own as usize])).collect();
        triangles.iter().all(|[a, b, c]| a != b && b != c && c != a).then_some(Welded { positions, triangles })
    }
}
