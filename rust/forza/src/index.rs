//! From references in the world files to entries of chunk 0.

use std::sync::Arc;

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;
use trackside_scene::{Key, Region};

use crate::archive::Chunk;
use crate::format::contents::{Resource, file_name, normalise, without_extension};

/// The side of a terrain cell, in metres.
pub const TERRAIN_CELL: f64 = 512.0;

/// An entry path without its `_clusterNNN.<letter>.modelbin`: what all files of one model share.
pub fn model_key(path: &str) -> &str {
    path.rsplit_once("_cluster").map_or(path, |(key, _)| key)
}

/// The cell of a terrain file. The labels in its name are not metres but 1,023 times the cell's numbers.
pub fn terrain_cell(path: &str) -> Option<IVec2> {
    let mut words = file_name(path).strip_prefix("autoterrain_")?.split('_');
    let mut number = |axis: char| Some(words.next()?.strip_prefix(axis)?.parse::<i32>().ok()? / 1023);
    Some(IVec2::new(number('x')?, number('z')?))
}

/// The middle of the cell that a placement file is kept in.
fn placement_cell_centre(path: &str) -> Option<DVec2> {
    placement_cell(path).map(|cell| cell.centre())
}

/// The cell that a placement file is kept in. Its records can lie hundreds of metres outside.
pub fn placement_cell(path: &str) -> Option<Region> {
    let mut folders = path.split_once("\\cellsize\\")?.1.split('\\');
    let size: u16 = folders.next()?.parse().ok()?;
    let (x, z) = folders.next()?.split_once('_')?;
    let cell = IVec2::new(x.parse().ok()?, z.parse().ok()?).as_dvec2();
    Some(Region::between(cell * f64::from(size), (cell + 1.0) * f64::from(size)))
}

pub struct Index {
    pub chunk: Arc<Chunk>,
    by_number: FxHashMap<u32, usize>,
    by_key: FxHashMap<Key, Vec<usize>>,
}

impl Index {
    pub fn new(chunk: Arc<Chunk>) -> Self {
        let (mut by_number, mut by_key) = (FxHashMap::default(), FxHashMap::<Key, Vec<usize>>::default());
        for (entry, number) in chunk.entries_of(Resource::MODEL) {
            by_number.insert(number, entry);
            by_key.entry(Key::of_bytes(model_key(chunk.path(entry)).as_bytes())).or_default().push(entry);
        }
        by_key.values_mut().for_each(|entries| entries.sort_by_key(|&entry| chunk.path(entry)));
        Self { chunk, by_number, by_key }
    }

    /// The entry of a `.pvs` model number, if it was shipped.
    pub fn model(&self, number: u32) -> Option<usize> {
        self.by_number.get(&number).copied()
    }

    /// Every file of the model at an authoring path.
    pub fn model_files(&self, path: &str) -> &[usize] {
        self.by_key.get(&Key::of_bytes(without_extension(&normalise(path)).as_bytes())).map_or(&[], Vec::as_slice)
    }

    fn paths(&self, kind: u8) -> impl Iterator<Item = &str> {
        self.chunk.entries_of(kind).map(|(entry, _)| self.chunk.path(entry))
    }

    /// A modest box, for when the user names none: all of a small track, or 500 m in the thick of a large one.
    pub fn default_region(&self) -> Region {
        let cells = self.paths(Resource::MODEL).filter_map(terrain_cell);
        let mut centres: Vec<DVec2> = cells.map(|cell| (cell.as_dvec2() + 0.5) * TERRAIN_CELL).collect();
        let [low, high] = [DVec2::min, DVec2::max].map(|pick| centres.iter().copied().reduce(pick));
        if let Some((low, high)) = low.zip(high).filter(|(low, high)| (high - low).max_element() <= TERRAIN_CELL) {
            return Region::between(low - TERRAIN_CELL / 2.0, high + TERRAIN_CELL / 2.0);
        }
        centres.extend(self.paths(Resource::PLACEMENTS).filter_map(placement_cell_centre));
        let median = |axis: usize| {
            let mut values: Vec<f64> = centres.iter().map(|centre| centre[axis]).collect();
            values.sort_unstable_by(f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or_default()
        };
        let middle = DVec2::new(median(0), median(1));
        // The median of a ring or a coast may be empty.
        let nearest = centres.iter().min_by(|a, b| a.distance_squared(middle).total_cmp(&b.distance_squared(middle)));
        let centre = nearest.copied().unwrap_or_default().round();
        Region::between(centre - 250.0, centre + 250.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_from_names() {
        assert_eq!(terrain_cell(r"a\autoterrain_x-1023_z-10230_cb_cluster001.i.modelbin"), Some(IVec2::new(-1, -10)));
        assert_eq!(placement_cell_centre(r"a\cellsize\75\-36_105\c75.pgeo"), Some(DVec2::new(-2662.5, 7912.5)));
    }

    #[test]
    fn only_the_last_cluster_word_is_dropped() {
        assert_eq!(model_key(r"a\tower_cluster_a_cluster003.i.modelbin"), r"a\tower_cluster_a");
    }
}
