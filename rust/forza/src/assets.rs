//! Decoding the meshes and textures that a plan names.

use std::collections::BTreeSet;

use glam::DVec3;
use trackside_scene::{Assets, Bend, Mesh, MeshId, Report, Result, Texture, TextureId};

use crate::model::{self, ModelFile, Store};
use crate::textures::{TextureChoice, Textures};

/// One stored mesh, and what it becomes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MeshPart {
    pub entry: usize,
    pub index: usize,
    pub slot: u16,
    pub bend: Bend,
}

trackside_scene::key_bytes!(struct MeshPart { entry, index, slot, bend });

/// How to make one scene mesh.
#[derive(Debug, Clone)]
pub struct MeshRecipe {
    /// Those of one entry are together.
    pub parts: Vec<MeshPart>,
    pub pivot: DVec3,
    /// For decals, the extra lift in metres.
    pub decal_lift: Option<f64>,
}

impl MeshRecipe {
    pub fn read(&self, store: &Store, report: &mut Report) -> Result<Mesh> {
        let mut mesh = Mesh::default();
        for wanted in self.parts.chunk_by(|a, b| a.entry == b.entry) {
            let entry = wanted[0].entry;
            let bytes = store.read(entry)?;
            let file = ModelFile::parse(&bytes).map_err(|cause| store.fault(entry, cause))?;
            let mut lose = |index: usize, cause: &str| {
                report.warn(model::DAMAGED, store.fault(entry, format!("mesh {index}: {cause}")));
            };
            let mut decoded = Vec::new();
            for &MeshPart { index, slot, bend, .. } in wanted {
                let draw = file.draws.get(index).cloned().unwrap_or(Err("it changed while it was being read".into()));
                match draw.and_then(|draw| Ok((draw.order, file.part(&draw, self.pivot)?))) {
                    Ok((order, part)) => decoded.push(((order, index), trackside_scene::Part { slot, bend, ..part })),
                    Err(cause) => lose(index, &cause),
                }
            }
            if self.decal_lift.is_some() {
                decoded.sort_by_key(|(order, _)| *order);
            }
            let (orders, mut parts): (Vec<_>, Vec<_>) = decoded.into_iter().unzip();
            if let Some(lift) = self.decal_lift {
                model::break_ties(&mut parts);
                parts.iter_mut().for_each(|part| model::lift(part, lift));
            }
            for ((_, index), part) in orders.into_iter().zip(parts) {
                mesh.add(part).unwrap_or_else(|cause| lose(index, cause));
            }
        }
        Ok(mesh)
    }
}

pub struct TrackAssets {
    pub store: Store,
    pub meshes: Vec<MeshRecipe>,
    /// The meshes of projected decals, which follow those.
    pub painted: Vec<Mesh>,
    pub library: Textures,
    pub textures: Vec<TextureChoice>,
}

impl Assets for TrackAssets {
    fn archives(&self) -> Vec<(std::path::PathBuf, u64)> {
        let chunks = self.store.chunk().into_iter().chain(self.library.chunks.iter().cloned());
        let chunks = chunks.map(|chunk| (chunk.archive.path.clone(), chunk.archive.file_size));
        let zips = self.textures.iter().filter_map(TextureChoice::zip).map(|zip| (zip.path.clone(), zip.file_size));
        BTreeSet::from_iter(chunks.chain(zips)).into_iter().collect()
    }

    fn mesh(&self, id: MeshId, report: &mut Report) -> Result<Mesh> {
        match self.meshes.get(id.0) {
            Some(recipe) => recipe.read(&self.store, report),
            None => Ok(self.painted[id.0 - self.meshes.len()].clone()),
        }
    }

    fn texture(&self, id: TextureId) -> Result<Texture> {
        self.library.read(&self.textures[id.0])
    }
}
