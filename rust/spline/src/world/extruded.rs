//! What a curve extrudes, as ground for decals.

use std::sync::{Arc, OnceLock};

use glam::DVec3;
use trackside_scene::{Bounds, Key};

use super::curve::Curve;
use crate::mesh::PolyMesh;
use crate::style::LayerKind;
use crate::{Geometry, Layout, Surface, Terrain};

#[derive(Debug, Default)]
pub(super) struct Extruded {
    /// Each with where its zero lies in the world.
    surfaces: Vec<(DVec3, Surface)>,
    /// Made when a decal first comes near.
    terrain: OnceLock<Vec<Arc<Terrain>>>,
}

impl Extruded {
    pub fn of(curve: &Curve, solids: &Layout) -> Self {
        let surfaces = solids.parts.iter().filter_map(|part| {
            let Geometry::Mesh(surface) = &part.geometry else { return None };
            let is_ground = curve.style.layers[part.layer].kind == LayerKind::Extrusion
                && !curve.not_ground.contains(&(part.source.clone()?, part.mesh));
            is_ground.then(|| (curve.origin + part.origin, surface.clone()))
        });
        Self { surfaces: surfaces.collect(), terrain: OnceLock::new() }
    }

    fn meshes(&self) -> impl Iterator<Item = (DVec3, &PolyMesh)> {
        self.surfaces.iter().filter_map(|(origin, surface)| Some((*origin, surface.content.finished()?)))
    }

    /// Equal keys mean equal ground.
    pub fn key(&self) -> Key {
        let keys =
            self.surfaces.iter().map(|(origin, surface)| (origin.to_array().map(f64::to_bits), surface.vertices_key));
        Key::of(keys.collect::<Vec<_>>())
    }

    pub fn bounds(&self) -> Bounds {
        self.meshes().flat_map(|(origin, mesh)| mesh.positions.iter().map(move |position| origin + *position)).collect()
    }

    pub fn terrain(&self) -> &[Arc<Terrain>] {
        let terrain = |(origin, mesh): (DVec3, &PolyMesh)| {
            // Its faces are triangles and quads, which Blender splits in the same way.
            let fan = |face: usize| {
                let corners = &mesh.corners[mesh.face(face)];
                corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]])
            };
            let positions = mesh.positions.iter().map(|position| position.as_vec3()).collect();
            Terrain::new(positions, (0..mesh.face_starts.len()).flat_map(fan).collect(), origin).ok().map(Arc::new)
        };
        self.terrain.get_or_init(|| self.meshes().filter_map(terrain).collect())
    }
}
