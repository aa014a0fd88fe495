//! Choosing the files and meshes of one level of detail. The cluster number is not the level: only the content tells.

use std::sync::Arc;

use glam::{DVec3, IVec2};
use rustc_hash::FxHashMap;
use trackside_scene::{Bounds, Season};

use super::{Instance, ModelFile, Store};
use crate::cells::{TERRAIN_CELL, terrain_cell};
use crate::format::contents::model_key;
use crate::format::model::{Draw, MaterialGroup, NO_LOD};
use crate::options::XRange;
use crate::shared::Log;

pub const DAMAGED_MATERIAL: &str =
    "Missing or damaged materials, for which defaults stand in (such barriers may not bend)";
pub const DAMAGED: &str = "Damaged models, left out";
pub const BAD_VARIANT: &str = "Variants that are out of range, shown as the base look";

/// What one source draws, without its vertices.
#[derive(Debug, Default)]
pub struct Drawn {
    pub name: String,
    pub files: Vec<DrawnFile>,
    /// Relative to the model's origin.
    pub bounds: Bounds,
    /// Subtracted from the vertices of a model in world space, to keep them precise and its object's origin near it.
    pub pivot: DVec3,
    /// `None` if the model is too short to bend.
    pub x_range: Option<[f64; 2]>,
    /// Whether its vertices are where they belong on the map.
    pub in_place: bool,
    pub terrain_cell: Option<IVec2>,
}

#[derive(Debug)]
pub struct DrawnFile {
    pub entry: usize,
    pub meshes: Vec<DrawnMesh>,
    pub instances: FxHashMap<i16, Arc<Instance>>,
}

#[derive(Debug)]
pub struct DrawnMesh {
    /// Its place among the file's meshes.
    pub index: usize,
    pub triangles: usize,
    pub vertices: usize,
    pub surface: MeshTraits,
    /// The materials of each variant.
    pub variants: Vec<MaterialGroup>,
}

impl DrawnMesh {
    /// The id of its material instance. A variant that is out of range counts as 0, and -1 means summer's.
    pub fn material(&self, variant: u8, season: Season) -> i16 {
        let group = self.variants.get(usize::from(variant)).unwrap_or(&self.variants[0]);
        Some(group[season as usize]).filter(|&id| id != -1).unwrap_or(group[Season::Summer as usize])
    }
}

/// Reads a source's files and keeps what the requested level draws.
pub fn load(store: &Store, source: &ModelSource, lod: u8, extent: XRange, log: &Log) -> Drawn {
    let (entries, in_place, lod) = match source {
        ModelSource::Template { files, lod, .. } => (&files[..], false, *lod),
        ModelSource::File { entry, in_place } => (std::slice::from_ref(entry), *in_place, lod),
    };
    let contents: Vec<_> = entries.iter().map(|&entry| (entry, store.read(entry))).collect();
    let mut files = Vec::new();
    for (entry, bytes) in &contents {
        let bytes = bytes.as_ref().map_err(Clone::clone);
        match bytes.and_then(|bytes| ModelFile::parse(bytes).map_err(|cause| store.fault(*entry, cause))) {
            Ok(file) => files.push((*entry, file)),
            Err(error) => log.warn(DAMAGED, error),
        }
    }

    let name = store.name(entries[0]);
    let x_range = x_range(files.iter().map(|(_, file)| file), source, extent);
    // Files without a level are breakage fragments if any file has one, as a damaged file may have had.
    if files.len() < entries.len() || files.iter().any(|(_, file)| file.header.has_lod) {
        files.retain(|(_, file)| file.header.has_lod);
    }
    let masks = files.iter().flat_map(|(_, file)| file.draws.iter().flatten().filter(|draw| draw.is_visible()));
    let level = level_bit(masks.map(|draw| draw.lod_mask).filter(|&mask| mask != NO_LOD).fold(0, |a, b| a | b), lod);

    let mut drawn = Drawn { x_range, in_place, terrain_cell: terrain_cell(&name.to_lowercase()), ..Drawn::default() };
    for (entry, file) in files.iter().filter(|(_, file)| entries.len() == 1 || file.header.lod_mask & level != 0) {
        let summary = summarise(store, *entry, file, level, log);
        if !summary.meshes.is_empty() {
            drawn.bounds = drawn.bounds.union(file.bounds);
            drawn.files.push(summary);
        }
    }
    if drawn.bounds.is_empty() {
        drawn.bounds = Bounds::from_iter([DVec3::ZERO]);
    }
    if matches!(source, ModelSource::File { .. }) {
        drawn.pivot = pivot(drawn.bounds, drawn.terrain_cell.filter(|_| in_place));
    }
    drawn.name = if drawn.terrain_cell.is_some() { name } else { model_key(&name).into() };
    drawn
}

/// The mask bit of the level wanted, or else of the nearest finer one, or else of the nearest coarser one.
fn level_bit(available: u16, lod: u8) -> u16 {
    let lod = lod.min(14);
    (0..=lod).rev().chain(lod..15).map(|level| 2 << level).find(|bit| available & bit != 0).unwrap_or(NO_LOD)
}

/// The clusters of a cell share a pivot, so that they can share a material whose maps are fixed to the mesh.
fn pivot(bounds: Bounds, terrain_cell: Option<IVec2>) -> DVec3 {
    let centre = bounds.centre().round();
    match terrain_cell {
        Some(cell) => ((cell.as_dvec2() + 0.5) * TERRAIN_CELL).extend(centre.z),
        None if centre.length() > bounds.min.distance(bounds.max).max(100.0) => centre,
        None => DVec3::ZERO,
    }
}

/// One range serves every mesh and level, including the levels that are not imported.
fn x_range<'a>(
    files: impl Iterator<Item = &'a ModelFile<'a>> + Clone,
    source: &ModelSource,
    choice: XRange,
) -> Option<[f64; 2]> {
    let span = |wanted: &dyn Fn(&ModelFile) -> bool| {
        let bounds = files.clone().filter(|file| wanted(file)).map(|file| file.bounds).reduce(Bounds::union)?;
        Some([bounds.min.x, bounds.max.x])
    };
    let levels = files.clone().filter(|file| file.header.has_lod).fold(0, |levels, file| levels | file.header.lod_mask);
    let range = match (choice, source) {
        (XRange::Library, ModelSource::Template { library_range, .. }) => {
            Some(library_range.map(|bits| f32::from_bits(bits).into()))
        }
        (XRange::Lod0, _) => span(&|file| file.header.has_lod && file.header.lod_mask & level_bit(levels, 0) != 0),
        (XRange::AllFiles, _) => None,
        _ => span(&|file| file.header.has_lod),
    };
    range.or_else(|| span(&|_| true)).filter(|[start, end]| (1e-6..1e9).contains(&(end - start)))
}

fn summarise(store: &Store, entry: usize, file: &ModelFile, level: u16, log: &Log) -> DrawnFile {
    let mut summary = DrawnFile { entry, meshes: Vec::new(), instances: FxHashMap::default() };
    for (index, draw) in file.draws.iter().enumerate() {
        let fault = |cause: &str| store.fault(entry, format!("mesh {index}: {cause}"));
        let draw = match draw {
            Ok(draw) if draw.is_visible() && draw.lod_mask & level != 0 && draw.index_count >= 3 => draw,
            Ok(_) => continue,
            Err(cause) => {
                log.warn(DAMAGED, fault(cause));
                continue;
            }
        };
        let Ok(layout) = file.layout(draw).map_err(|cause| log.warn(DAMAGED, fault(&cause))) else { continue };
        if file.has_posed_bone(draw) {
            log.warn(
                "Meshes on a posed bone, imported without it as tracks are",
                fault("its bone is not the identity"),
            );
        }
        let (variants, all_in_range) = variants(draw, file.header.variants.iter().map(|row| row.get(index).copied()));
        if !all_in_range {
            log.warn(BAD_VARIANT, fault("it has no such material group"));
        }
        for &id in variants.iter().flatten().filter(|&&id| id != -1) {
            summary.instances.entry(id).or_insert_with(|| {
                let lost = |cause| log.warn(DAMAGED_MATERIAL, store.fault(entry, format!("material {id}: {cause}")));
                Arc::new(file.instance(id).map_err(lost).unwrap_or_default())
            });
        }
        let surface = MeshTraits {
            uv_sets: (0..5).filter(|&set| layout.has("TEXCOORD", set)).fold(0, |sets, set| sets | 1 << set),
            has_colour: layout.has("COLOR", 0),
            cut_out: draw.passes & Draw::CUT_OUT != 0,
            blended: draw.passes & Draw::BLENDED != 0,
        };
        let (triangles, vertices) = (draw.index_count as usize / 3, draw.likely_vertices());
        summary.meshes.push(DrawnMesh { index, triangles, vertices, surface, variants });
    }
    summary
}

/// A mesh's materials in each variant, given its column of the variant table, and whether every group exists.
fn variants(draw: &Draw, column: impl Iterator<Item = Option<u8>>) -> (Vec<MaterialGroup>, bool) {
    let base = draw.groups.first().copied().unwrap_or([-1; 4]);
    let groups: Vec<_> = column.map(|group| draw.groups.get(usize::from(group?)).copied()).collect();
    let variants = groups.iter().map(|group| group.unwrap_or(base)).chain(groups.is_empty().then_some(base));
    (variants.collect(), groups.iter().all(Option::is_some))
}

/// Where a placement's model comes from.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ModelSource {
    /// Every file of a template, the bits of the library's x range, and the level to draw.
    Template { files: Vec<usize>, library_range: [u32; 2], lod: u8 },
    /// One file. `in_place` means that its vertices are already where they belong on the map.
    File { entry: usize, in_place: bool },
}

/// What a recipe needs to know of the mesh that it is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct MeshTraits {
    /// Bit `n` is set if it has UV set `n`.
    pub uv_sets: u8,
    pub has_colour: bool,
    pub cut_out: bool,
    pub blended: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUAD: &[u8] = include_bytes!("../../../../tests/data/models/quad.modelbin");

    #[test]
    fn a_missing_level_falls_to_the_finer_and_then_to_the_coarser() {
        let levels_1_and_3 = 0x04 | 0x10;
        assert_eq!([0, 1, 2, 3, 5].map(|lod| level_bit(levels_1_and_3, lod)), [0x04, 0x04, 0x04, 0x10, 0x10]);
    }

    #[test]
    fn the_variant_example() {
        let mut draw = ModelFile::parse(QUAD).unwrap().draws.remove(0).unwrap();
        draw.groups = vec![[-1, 0, -1, 3], [-1, 1, -1, -1]];
        let (variants, _) = variants(&draw, [Some(0), Some(1)].into_iter());
        let mesh = DrawnMesh { index: 0, triangles: 0, vertices: 0, surface: MeshTraits::default(), variants };
        let picks = [(0, Season::Winter), (0, Season::Autumn), (1, Season::Winter), (9, Season::Winter)];
        assert_eq!(picks.map(|(variant, season)| mesh.material(variant, season)), [3, 0, 1, 3]);
    }

    #[test]
    fn the_x_range_example_under_each_candidate() {
        let files = [(0x02, -0.002, 3.998), (0x04, 0.0, 4.001), (NO_LOD, -0.3, 1.0)].map(|(mask, start, end)| {
            let mut file = ModelFile::parse(QUAD).unwrap();
            (file.header.has_lod, file.header.lod_mask, file.bounds.min.x, file.bounds.max.x) =
                (mask != NO_LOD, mask, start, end);
            file
        });
        let source = ModelSource::Template { files: Vec::new(), library_range: [0.0, 4.5].map(f32::to_bits), lod: 0 };
        let ranges = [XRange::LodFiles, XRange::AllFiles, XRange::Lod0, XRange::Library]
            .map(|choice| x_range(files.iter(), &source, choice).unwrap());
        assert_eq!(ranges, [[-0.002, 4.001], [-0.3, 4.001], [-0.002, 3.998], [0.0, 4.5]]);
        assert_eq!(x_range(files[2..].iter(), &source, XRange::LodFiles), Some([-0.3, 1.0]));
    }
}
