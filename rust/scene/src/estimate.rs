//! What a plan will cost in Blender, and the budget that lowers it.

use glam::Vec3Swizzles;
use serde::Serialize;

use crate::{Arrangement, Group, MeshInfo, Plan, Season};

/// Bytes that Blender 4.5 takes for each thing, evaluated in one view layer. `build.py bench estimate` checks them.
mod cost {
    pub const IMPORT: u64 = 6_000_000;
    /// Geometry Nodes, once anything is scattered or bent.
    pub const NODES: u64 = 17_000_000;
    pub const MATERIAL: u64 = 30_000;
    /// An operation of a material's graph, constants included.
    pub const NODE: u64 = 11_000;
    pub const MESH: u64 = 8_000;
    pub const OBJECT: u64 = 10_000;
    pub const EVALUATED_OBJECT: u64 = 20_000;
    pub const RUN: u64 = 100_000;
    /// A position, a normal and masks.
    pub const VERTEX: u64 = 44;
    /// Its corners, its share of the edges and its material.
    pub const TRIANGLE: u64 = 48;
    pub const TRIANGLE_UVS: u64 = 24;
    pub const POINT: u64 = 250;
    pub const INSTANCE: u64 = 100;
    pub const PIECE: u64 = 800;
    /// What bending keeps beside the mesh itself.
    pub const BENT_VERTEX: u64 = 30;
    /// A decoded image with its smaller levels.
    pub const PIXEL: u64 = 6;
}

/// The size of an import.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Estimate {
    /// Copies of models, over all seasons.
    pub placements: u64,
    /// The triangles drawn in the fullest season, counting every copy.
    pub triangles: u64,
    /// The triangles stored, counting each mesh once.
    pub unique_triangles: u64,
    /// Those of `triangles` that runs bend. Each takes memory, as the triangles of an instance do not.
    pub bent_triangles: u64,
    /// The pieces that the budget leaves rigid.
    pub rigid_pieces: u64,
    /// Distinct materials.
    pub materials: u64,
    /// Distinct textures.
    pub textures: u64,
    /// The bytes that Blender needs to import it and evaluate one season.
    pub memory: u64,
    /// The bytes more that it needs once it shows or renders the textures.
    pub texture_memory: u64,
}

impl MeshInfo {
    fn memory(&self) -> u64 {
        let triangle = cost::TRIANGLE + cost::TRIANGLE_UVS * u64::from(self.uv_sets);
        self.vertices as u64 * cost::VERTEX + self.triangles as u64 * triangle
    }
}

impl Plan {
    /// What importing it will take.
    pub fn estimate(&self) -> Estimate {
        let mut estimate = Estimate {
            unique_triangles: self.meshes.iter().map(|mesh| mesh.triangles as u64).sum(),
            materials: self.materials.len() as u64,
            textures: self.textures.len() as u64,
            texture_memory: self.textures.iter().map(|texture| texture.pixels * cost::PIXEL).sum(),
            ..Estimate::default()
        };
        let mut stored = cost::IMPORT + estimate.materials * cost::MATERIAL + self.models.len() as u64 * cost::OBJECT;
        stored += self.materials.iter().map(|material| material.nodes.len() as u64 * cost::NODE).sum::<u64>();
        stored += if self.groups.iter().any(|group| group.count() > 1) { cost::NODES } else { 0 };
        // The largest mesh is in the core's buffers too while Blender copies it.
        stored += self.meshes.iter().map(MeshInfo::memory).max().unwrap_or(0) * 2 / 3;
        stored += self.textures.iter().map(|texture| texture.bytes).sum::<u64>();
        stored += self.meshes.iter().map(|mesh| cost::MESH + mesh.memory()).sum::<u64>();
        let (mut drawn, mut bent, mut evaluated) = ([0; 4], [0; 4], [0; 4]);
        for group in &self.groups {
            let (count, is_run) = (group.count() as u64, matches!(group.layout, Arrangement::Run { .. }));
            let bends = matches!(group.layout, Arrangement::Run { is_rigid: false, .. });
            estimate.placements += count;
            estimate.rigid_pieces += if is_run && !bends { count } else { 0 };
            stored += group.shown.len() as u64 * cost::OBJECT + count * if is_run { cost::PIECE } else { cost::POINT };
            for shown in &group.shown {
                let mesh = &self[self[shown.model].mesh];
                let each =
                    if bends { mesh.memory() + mesh.vertices as u64 * cost::BENT_VERTEX } else { cost::INSTANCE };
                for season in shown.seasons.iter().map(|season| season as usize) {
                    drawn[season] += count * mesh.triangles as u64;
                    bent[season] += if bends { count * mesh.triangles as u64 } else { 0 };
                    evaluated[season] += count * each + if is_run { cost::RUN } else { cost::EVALUATED_OBJECT };
                }
            }
        }
        let [triangles, bent_triangles, evaluated] =
            [drawn, bent, evaluated].map(|of| of.into_iter().fold(0, u64::max));
        Estimate { triangles, bent_triangles, memory: stored + evaluated, ..estimate }
    }

    /// Lets the runs nearest the middle of the area, or its route, bend up to `budget` triangles in all. The rest are
    /// left rigid.
    pub fn limit_bending(&mut self, budget: u64) {
        let distance = |group: &Group| {
            let places = group.placements().map(|placement| (placement.transform.translation + self.origin).xy());
            let from_middle = |place| self.area.as_ref().map_or(0.0, |area| area.distance(place, place));
            places.map(from_middle).fold(f64::INFINITY, f64::min)
        };
        let runs = self.groups.iter().enumerate().filter(|(_, group)| matches!(group.layout, Arrangement::Run { .. }));
        let mut runs: Vec<(f64, usize)> = runs.map(|(index, group)| (distance(group), index)).collect();
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut spent = [0; 4];
        let affordable = runs.iter().take_while(|(_, index)| {
            let group = &self.groups[*index];
            for season in Season::ALL {
                let shown = group.shown.iter().filter(|shown| shown.seasons.contains(season));
                let triangles: usize = shown.map(|shown| self[self[shown.model].mesh].triangles).sum();
                spent[season as usize] += (triangles * group.count()) as u64;
            }
            spent.iter().all(|&triangles| triangles <= budget)
        });
        let past_budget = &runs[affordable.count()..];
        for (_, index) in past_budget {
            if let Arrangement::Run { is_rigid, .. } = &mut self.groups[*index].layout {
                *is_rigid = true;
            }
        }
        self.report.count("Runs past the budget, left rigid until they are promoted", past_budget.len());
    }
}
