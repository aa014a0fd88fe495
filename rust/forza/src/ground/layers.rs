//! Finding the files of ground layers, and turning each layer into one block-compressed picture.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use trackside_scene::{Encoding, Result, Texture};

use crate::archive::Chunk;
use crate::format::contents::{Resource, file_name};
use crate::format::ground_layer::{LayerFile, Record, Role};
use crate::format::splat::LayerNames;
use crate::shared::{Cache, Log};

const LOST: &str = "Ground layers that are missing, left out of the close-up ground";
/// Texels to the metre at level 0, which is record 0 of an `.hqdxt`. Each level has half of the one before.
const FINEST: u32 = 512;
/// Later records may show something else, such as treetops in place of the forest floor.
const COARSEST_LEVEL: u32 = 3;
/// Most layers repeat over this many metres, which turns a limit on pixels into a level.
const USUAL_METRES: u32 = 4;
/// An atlas has room for 16 of these in each direction, or for 8 of twice the width.
pub const WIDEST_IN_A_FULL_ATLAS: u32 = Texture::MAX_SIDE / 16;

/// Half of each BC3 block of a layer, row by row from the north-west.
type Blocks = Arc<[[u8; 8]]>;

/// The splat maps and the layer files of all chunks.
pub struct Files {
    by_name: FxHashMap<String, (Arc<Chunk>, usize)>,
    /// By stem, level and width. Layers that differ in colour often share a height.
    heights: Cache<(String, u32, usize), Result<Blocks>>,
}

impl Files {
    pub fn index(chunks: &[Arc<Chunk>]) -> Self {
        let kinds = [Resource::SPLAT_MAP, Resource::GROUND_LAYER, Resource::FINE_GROUND_LAYER];
        let entries = chunks.iter().flat_map(|chunk| {
            let own = kinds.into_iter().flat_map(|kind| chunk.entries_of(kind));
            own.map(|(entry, _)| (file_name(chunk.path(entry)).into(), (chunk.clone(), entry)))
        });
        Self { by_name: entries.collect(), heights: Cache::default() }
    }

    pub fn has_splat_maps(&self) -> bool {
        self.by_name.keys().any(|name| name.ends_with(".mtxmoddxt"))
    }

    /// `None` if there is no such file.
    pub fn read<T>(&self, name: &str, parse: impl FnOnce(Vec<u8>) -> crate::format::Parsed<T>) -> Option<Result<T>> {
        let (chunk, entry) = self.by_name.get(name)?;
        Some(chunk.read(*entry).and_then(|bytes| parse(bytes).map_err(|cause| chunk.fault(*entry, cause))))
    }

    /// What `convert` makes of a record, if it is there. The `.hqdxt` has twice the texels in each.
    fn record<T>(
        &self,
        (stem, extension, number): (&str, &str, u32),
        role: Role,
        convert: impl FnOnce(&LayerFile, &Record) -> Option<T>,
    ) -> Result<Option<T>> {
        let name = format!("{stem}_{}.{extension}", if number < 2 { "top" } else { "chain" });
        let converted = self.read(&name, |bytes| {
            let file = LayerFile::parse(&bytes)?;
            if file.role != role {
                return Err("it holds another kind of map than its splat map lists it as".into());
            }
            let record = file.records.iter().find(|record| record.number == number);
            Ok(record.and_then(|record| convert(&file, record)))
        });
        Ok(converted.transpose()?.flatten())
    }

    fn heights(&self, stem: &str, level: u32, width: usize) -> Result<Blocks> {
        self.heights.get((stem.into(), level, width), || {
            for number in [level.max(1), 2] {
                let convert = |_: &LayerFile, record: &Record| Some(height_blocks(record, level, width));
                if let Some(blocks) = self.record((stem, "hqdxt", number), Role::Height, convert)? {
                    return Ok(blocks);
                }
            }
            Ok(vec![alpha_block([128; 16]); width * width / 16].into())
        })
    }
}

/// One repeat of a layer.
#[derive(Debug)]
pub struct Layer {
    pub name: String,
    /// A power of two.
    pub width: usize,
    /// Its texels to the metre are [`Layer::density`].
    pub level: u32,
    pub colours: Blocks,
    pub heights: Blocks,
}

impl Layer {
    /// The finest record within `limit` pixels, or else the coarsest. `None` if the layer has no colour.
    pub fn read(files: &Files, names: &LayerNames, limit: u32, log: &Log) -> Result<Option<Self>> {
        let limit = limit.min(2 * WIDEST_IN_A_FULL_ATLAS);
        let first = (0..COARSEST_LEVEL).find(|level| (FINEST >> level) * USUAL_METRES <= limit);
        for level in first.unwrap_or(COARSEST_LEVEL)..=COARSEST_LEVEL {
            let widest = if level < COARSEST_LEVEL { limit } else { WIDEST_IN_A_FULL_ATLAS };
            let place = if level == 0 { (&*names.diffuse, "hqdxt", 0) } else { (&*names.diffuse, "dxt", level - 1) };
            let colour = files.record(place, Role::Diffuse, |file, record| {
                let fits = record.width.is_power_of_two() && record.width <= widest as usize;
                fits.then(|| (record.width, colour_blocks(file, record)))
            })?;
            if let Some((width, colours)) = colour {
                let (name, heights) =
                    (names.diffuse.trim_end_matches("_diffuse").into(), files.heights(&names.height, level, width)?);
                return Ok(Some(Self { name, width, level, colours, heights }));
            }
        }
        log.warn(LOST, format_args!("{}: no file of it has a record that can be used", names.diffuse));
        Ok(None)
    }

    /// Texels to the metre.
    pub fn density(&self) -> f32 {
        (FINEST >> self.level) as f32
    }

    /// Its colour alone.
    pub fn picture(&self) -> Texture {
        let (side, blocks) = (self.width as u32, self.colours.as_flattened().into());
        Texture::new(side, side, Encoding::Bc1, true, blocks).expect("its blocks fit its width")
    }
}

fn colour_blocks(file: &LayerFile, record: &Record) -> Blocks {
    let across = record.width / 4;
    let mut blocks = Vec::with_capacity(across * across);
    for row in (0..across).rev() {
        blocks.extend((row * across..(row + 1) * across).map(|block| file.bc1(record, block)));
    }
    blocks.into()
}

/// The heights under a layer of this level and width.
fn height_blocks(heights: &Record, level: u32, width: usize) -> Blocks {
    let under: Vec<usize> = (0..width).map(|at| (at << level >> heights.number) % heights.width).collect();
    let quarters = under.as_chunks::<4>().0;
    let mut blocks = Vec::with_capacity(quarters.len() * quarters.len());
    for rows in quarters.iter().rev() {
        let rows = [3, 2, 1, 0].map(|row| &heights.texels[rows[row] * heights.width..][..heights.width]);
        let block = |columns: &[usize; 4]| alpha_block(std::array::from_fn(|at| rows[at / 4][columns[at % 4]]));
        blocks.extend(quarters.iter().map(block));
    }
    blocks.into()
}

/// The alpha half of a BC3 block: eight even steps from the highest value to the lowest.
fn alpha_block(values: [u8; 16]) -> [u8; 8] {
    const CODE_OF_STEP: [u64; 8] = [0, 2, 3, 4, 5, 6, 7, 1];
    let (low, high) = values.iter().fold((255, 0), |(low, high), &value| (value.min(low), value.max(high)));
    let per_unit = (7 << 16) / u32::from(high - low).max(1);
    let code = |value: u8| CODE_OF_STEP[((u32::from(high - value) * per_unit + (1 << 15)) >> 16) as usize & 7];
    let codes = values.iter().rev().fold(0, |codes, &value| codes << 3 | code(value));
    (u64::from(high) | u64::from(low) << 8 | codes << 16).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heights_survive_within_half_a_step() {
        let (heights, mut decoded) = (std::array::from_fn(|at| 30 + (at * 37 % 141) as u8), [0; 16]);
        bcdec_rs::bc4(&alpha_block(heights), &mut decoded, 4, false);
        assert!(heights.iter().zip(decoded).all(|(own, read)| own.abs_diff(read) <= 10), "{decoded:?}");
    }
}
