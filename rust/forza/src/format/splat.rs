//! A `.mtxmoddxt`: how much of each ground layer lies where in one terrain cell, and a map that tints the result.

use std::io::Cursor;

use trackside_scene::Key;

use super::contents::{file_name, normalise, without_extension};
use super::{Parsed, Str32, read, wrong_magic};

/// Tiles along a cell's side.
pub const TILES: usize = 32;
/// The side of the modulate map in pixels.
pub const MODULATE_SIDE: u32 = 1024;
pub const MODULATE_BYTES: usize = 524_288;
const CUT_SHORT: &str = "it is cut short or damaged, as a tile runs past its end";

/// The stems of the files that a layer's colour and height are in. Neither follows from the other.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LayerNames {
    pub diffuse: String,
    pub height: String,
}

/// The two points on which the published description can be read either way. The default is what imports use.
#[derive(Debug, Clone, Copy, Default)]
pub struct Reading {
    /// Whether a grey block's selectors count up from one end to the other, and not as in BC1.
    pub even_selectors: bool,
    /// Whether the parts of a split block are in the order of the tile's list, and not red, green, blue.
    pub split_in_list_order: bool,
}

/// A square of 16 m.
#[derive(Debug, Clone, Copy)]
pub struct Tile<'a> {
    /// Places in [`Splat::layers`].
    pub layers: &'a [u8],
    /// Texels along a side: 32, or 64 in a fine tile.
    pub side: usize,
    planes: &'a [u8],
}

enum Block<'a> {
    Empty,
    Grey(&'a [u8]),
    Split(&'a [u8]),
    Colour(&'a [u8]),
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> Result<&'a [u8], &'static str> {
    rest.split_off(..count).ok_or(CUT_SHORT)
}

fn grey_texels(block: &[u8], reading: Reading) -> [u8; 16] {
    let thirds: [u16; 4] = if reading.even_selectors { [0, 1, 2, 3] } else { [0, 3, 1, 2] };
    let levels = thirds.map(|third| ((u16::from(block[0]) * (3 - third) + u16::from(block[1]) * third + 1) / 3) as u8);
    // Selecting by masks does the four texels of a row at once.
    let [none, low, high, both] = levels.map(|level| u32::from(level) * 0x0101_0101);
    let choose = |mask: u32, off: u32, on: u32| off ^ (off ^ on) & mask;
    let row = |selectors: u8| {
        let spread = u32::from(selectors) | u32::from(selectors) << 12;
        let spread = (spread | spread << 6) & 0x0303_0303;
        let [is_odd, is_high] = [spread, spread >> 1].map(|bits| (bits & 0x0101_0101) * 255);
        choose(is_high, choose(is_odd, none, low), choose(is_odd, high, both)).to_le_bytes()
    };
    bytemuck::cast([block[2], block[3], block[4], block[5]].map(row))
}

impl<'a> Tile<'a> {
    fn at(mut rest: &'a [u8]) -> Result<Self, &'static str> {
        let first = take(&mut rest, 1)?[0];
        if first & 0x80 != 0 || first & 0x3F == 0 {
            return Err("a tile has an impossible number of layers");
        }
        let layers = take(&mut rest, usize::from(first & 0x3F))?;
        Ok(Self { layers, side: if first & 0x40 == 0 { 32 } else { 64 }, planes: rest })
    }

    /// In tiles of one, two and four layers, the last weight is what the others leave.
    fn stored_channels(&self) -> usize {
        self.layers.len() - usize::from(matches!(self.layers.len(), 1 | 2 | 4))
    }

    /// Visits each block with its plane's first channel and its number, and gives what follows the tile.
    fn walk(&self, mut visit: impl FnMut(usize, usize, Block<'a>)) -> Result<&'a [u8], &'static str> {
        let (mut rest, stored) = (self.planes, self.stored_channels());
        for channel in (0..stored).step_by(3) {
            for number in 0..self.side * self.side / 16 {
                let block = match rest {
                    _ if channel + 1 == stored => Block::Grey(take(&mut rest, 6)?),
                    [0, ..] => take(&mut rest, 1).map(|_| Block::Empty)?,
                    [1, 2, ..] => Block::Split(&take(&mut rest, 20)?[2..]),
                    [1, 0 | 1, ..] => Block::Colour(&take(&mut rest, 9)?[1..]),
                    [1, _, ..] => return Err("a block of weights is of an unknown kind"),
                    _ => Block::Colour(take(&mut rest, 8)?),
                };
                visit(channel, number, block);
            }
        }
        Ok(rest)
    }

    /// One plane for each of its layers, from 0 to 255, row by row from the south-west. They sum to about 255.
    pub fn weights(&self, reading: Reading) -> Vec<u8> {
        const POSITION_OF_RGB: [usize; 3] = [1, 0, 2];
        let (side, stored) = (self.side, self.stored_channels());
        let mut weights = vec![0; self.layers.len() * side * side];
        let walked = self.walk(|first, number, block| {
            let corner = number / (side / 4) * 4 * side + number % (side / 4) * 4;
            let mut put = |channel: usize, texels: [u8; 16]| {
                for (row, texels) in texels.as_chunks::<4>().0.iter().enumerate().filter(|_| channel < stored) {
                    weights[channel * side * side + corner + row * side..][..4].copy_from_slice(texels);
                }
            };
            match block {
                Block::Empty => {}
                Block::Grey(block) => put(first, grey_texels(block, reading)),
                Block::Split(parts) => {
                    let positions = if reading.split_in_list_order { [0, 1, 2] } else { POSITION_OF_RGB };
                    parts.chunks(6).zip(positions).for_each(|(part, at)| put(first + at, grey_texels(part, reading)));
                }
                Block::Colour(block) => {
                    let mut rgba = [0; 64];
                    bcdec_rs::bc1(block, &mut rgba, 16);
                    for (colour, at) in POSITION_OF_RGB.into_iter().enumerate() {
                        put(first + at, std::array::from_fn(|texel| rgba[texel * 4 + colour]));
                    }
                }
            }
        });
        debug_assert!(walked.is_ok());
        let (known, implied) = weights.split_at_mut(stored * side * side);
        implied.fill(255);
        for plane in known.chunks(side * side) {
            implied.iter_mut().zip(plane).for_each(|(left, weight)| *left = left.saturating_sub(*weight));
        }
        weights
    }
}

/// A file that has been walked to its end.
#[derive(Debug)]
pub struct Splat {
    pub layers: Vec<LayerNames>,
    /// Equal for files with the same tiles, whatever their layers are called.
    pub weights_key: Key,
    pub modulate_key: Key,
    tile_starts: Vec<usize>,
    bytes: Vec<u8>,
}

impl Splat {
    pub fn parse(bytes: Vec<u8>) -> Parsed<Self> {
        let mut cursor = Cursor::new(&bytes[..]);
        let [version, texels, tiles, count]: [u32; 4] = read(&mut cursor)?;
        if [version, texels, tiles] != [111, 1024, TILES as u32] {
            return Err(wrong_magic("a splat map of version 111"));
        }
        let stem = |name: &Str32| without_extension(file_name(&normalise(&name.0))).to_owned();
        let mut layer = |_| {
            let [diffuse, _normal, _roughness, height]: [Str32; 4] = read(&mut cursor)?;
            Ok(LayerNames { diffuse: stem(&diffuse), height: stem(&height) })
        };
        let layers = (0..count).map(&mut layer).collect::<Parsed<Vec<_>>>()?;
        let (mut rest, mut tile_starts) = (&bytes[cursor.position() as usize..], Vec::with_capacity(TILES * TILES));
        for _ in 0..TILES * TILES {
            tile_starts.push(bytes.len() - rest.len());
            let tile = Tile::at(rest)?;
            if tile.layers.iter().any(|&layer| usize::from(layer) >= layers.len()) {
                return Err("a tile names a layer that the file does not list".into());
            }
            rest = tile.walk(|_, _, _| ())?;
        }
        match (bytes.len() - rest.len()).next_multiple_of(4) + MODULATE_BYTES {
            size if size == bytes.len() => {
                let weights_key = Key::of_bytes(&bytes[tile_starts[0]..bytes.len() - rest.len()]);
                let modulate_key = Key::of_bytes(&bytes[size - MODULATE_BYTES..]);
                Ok(Self { layers, weights_key, modulate_key, tile_starts, bytes })
            }
            size => Err(format!("its fields take {size} bytes, but it has {}", bytes.len())),
        }
    }

    /// Counted from the south-west.
    pub fn tile(&self, column: usize, row: usize) -> Tile<'_> {
        Tile::at(&self.bytes[self.tile_starts[row * TILES + column]..]).expect("it has been walked")
    }

    pub fn tiles(&self) -> impl Iterator<Item = Tile<'_>> {
        (0..TILES * TILES).map(|number| self.tile(number % TILES, number / TILES))
    }

    /// BC1 blocks, with the northern row first.
    pub fn modulate(&self) -> &[u8] {
        &self.bytes[self.bytes.len() - MODULATE_BYTES..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::hex;

    #[test]
    fn a_tile_of_four_layers_matches_the_worked_example() {
        let mut bytes = hex("04 03 00 04 01  00  E0 07 1F 00 E4 00 00 00  01 00 F8 00 F8 00 00 00 00
            01 02 33 33 00 00 00 00 80 80 00 00 00 00 1A 1A 00 00 00 00");
        bytes.resize(103, 0);
        let tile = Tile::at(&bytes).unwrap();
        assert_eq!((tile.layers, tile.walk(|_, _, _| ())), (&[3, 0, 4, 1][..], Ok(&[][..])));
        let weights = tile.weights(Reading::default());
        let at = |x: usize| [0, 1, 2, 3].map(|layer| weights[layer * 1024 + x]);
        let expected =
            [[0, 0, 0, 255], [255, 0, 0, 0], [0, 0, 255, 0], [170, 0, 85, 0], [0, 255, 0, 0], [128, 51, 26, 50]];
        assert_eq!([0, 4, 5, 6, 8, 12].map(at), expected);
        assert!(Tile::at(&bytes[..102]).unwrap().walk(|_, _, _| ()).is_err());
    }

    #[test]
    fn a_grey_block_matches_the_worked_example() {
        assert_eq!(grey_texels(&hex("F0 3C E4 00 00 00"), Reading::default())[..5], [240, 60, 180, 120, 240]);
    }
}
