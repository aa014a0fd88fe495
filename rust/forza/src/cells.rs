//! What the paths of chunk 0 tell of where things are.

use glam::{DVec2, IVec2};
use trackside_scene::Region;

use crate::archive::Chunk;
use crate::format::contents::{Resource, file_name};

/// The side of a terrain cell, in metres.
pub const TERRAIN_CELL: f64 = 512.0;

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
    Some(Region::cell(IVec2::new(x.parse().ok()?, z.parse().ok()?), size.into()))
}

impl Chunk {
    fn paths(&self, kind: u8) -> impl Iterator<Item = &str> {
        self.entries_of(kind).map(|(entry, _)| self.path(entry))
    }

    /// The box round the terrain's cells, or without any round those of the placement files.
    pub fn extent(&self) -> Region {
        let terrain = self.paths(Resource::MODEL).filter_map(terrain_cell);
        let mut cells: Vec<Region> = terrain.map(|cell| Region::cell(cell, TERRAIN_CELL)).collect();
        if cells.is_empty() {
            cells.extend(self.paths(Resource::PLACEMENTS).filter_map(placement_cell));
        }
        Region::around(cells.iter().flat_map(|cell| [cell.min, cell.max]))
    }

    /// A modest box, for when the user names none: all of a small and light track, or else 500 m in the thick of it.
    pub fn default_region(&self) -> Region {
        let cells = self.paths(Resource::MODEL).filter_map(terrain_cell);
        let mut centres: Vec<DVec2> = cells.map(|cell| (cell.as_dvec2() + 0.5) * TERRAIN_CELL).collect();
        let [low, high] = [DVec2::min, DVec2::max].map(|pick| centres.iter().copied().reduce(pick));
        let is_light = self.archive.entries.len() < 2000;
        if let Some((low, high)) =
            low.zip(high).filter(|(low, high)| is_light && (high - low).max_element() <= TERRAIN_CELL)
        {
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
}
