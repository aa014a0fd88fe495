//! The two images that tell a material which layers lie where in a cell.
//!
//! A *square* is the space between four neighbouring weights. It keeps the three layers that weigh most at any of its
//! corners, in three pixels. The first has their slots in red, green and blue, and an alpha of 0 where there is no layer.
//! The others have the shares of the second and the third layer at the south-west, south-east, north-west and north-east
//! corners. Those need whole bytes, since a sharp blend turns on a difference of a few percent.
//!
//! A *page* holds the squares of a tile, or of a quarter of a fine tile. The *index* has a pixel for every 8 m: its
//! page's column and row, and in blue whether that is fine. So tiles of one layer share a page, and tiles that the
//! import does not reach have none.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{IVec2, ivec2};
use rustc_hash::FxHashMap;
use trackside_scene::{Encoding, Key, Texture};

use crate::format::splat::{Reading, Splat, TILES, Tile};

/// Weights along a page's side.
pub const TEXELS: usize = 32;
/// Squares along a page's side. The outer ones reach halfway into the next page.
pub const SQUARES: usize = TEXELS + 1;
/// Pixels along the index's side.
pub const INDEX_SIDE: usize = 2 * TILES;
const CORNERS: usize = TEXELS + 2;
/// A page's squares are numbered by their south-west corners, so the last of each row is a spare.
const SPREAD: usize = SQUARES * CORNERS - 1;
const PAGES_ACROSS: usize = 32;
/// A tile's side in the texels of a fine one, in which all positions are counted.
const FINE_SIDE: i32 = 64;
const CELL_TILES: IVec2 = IVec2::splat(TILES as i32);

type Square = [[u8; 4]; 3];
const NOTHING: Square = [[0; 4]; 3];

/// The splat maps of a season by cell, each with the atlas slots of its layers.
pub struct Field(pub FxHashMap<IVec2, (Arc<Splat>, Vec<Option<u8>>)>);

/// A place and its eight neighbours.
fn around(at: IVec2) -> impl Iterator<Item = IVec2> {
    (0..9).map(move |near| at + ivec2(near % 3 - 1, near / 3 - 1))
}

impl Field {
    /// Tiles are counted from the world's origin.
    fn tile(&self, at: IVec2) -> Option<(Tile<'_>, &[Option<u8>])> {
        let ((splat, slots), within) = (self.0.get(&at.div_euclid(CELL_TILES))?, at.rem_euclid(CELL_TILES));
        Some((splat.tile(within.x as usize, within.y as usize), slots))
    }

    /// Equal for two seasons in which a cell has the same control images.
    pub fn key(&self, cell: IVec2, tiles: &BTreeSet<[usize; 2]>) -> Key {
        let own = |at: IVec2| {
            let slots = |slots: &[Option<u8>]| Vec::from_iter(slots.iter().map(|slot| slot.map(u32::from)));
            self.0.get(&at).map(|(splat, own)| (splat.weights_key, slots(own)))
        };
        let near = Vec::from_iter(around(cell).map(own));
        Key::of((near, Vec::from_iter(tiles.iter().map(|[row, column]| (row * TILES + column) as u32))))
    }

    fn only_slot(&self, at: IVec2) -> Option<u8> {
        let (tile, slots) = self.tile(at)?;
        if let [only] = tile.layers { slots[usize::from(*only)] } else { None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Page {
    /// One slot all over.
    Plain(u8),
    /// `step` is 1 in a fine tile and otherwise 2.
    Mixed { corner: IVec2, step: i32 },
}

pub struct Control {
    field: Arc<Field>,
    pages: Vec<Page>,
    index: Vec<[u8; 4]>,
}

impl Control {
    /// `tiles` are at least one, as row and column within the cell.
    pub fn new(field: Arc<Field>, cell: IVec2, tiles: &BTreeSet<[usize; 2]>) -> Self {
        let (mut pages, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut index = vec![[0; 4]; INDEX_SIDE * INDEX_SIDE];
        for &[row, column] in tiles {
            let at = cell * CELL_TILES + ivec2(column as i32, row as i32);
            let is_alike =
                |slot| around(at).all(|near| field.tile(near).is_none() || field.only_slot(near) == Some(slot));
            let plain = field.only_slot(at).filter(|&slot| is_alike(slot));
            let is_fine = field.tile(at).is_some_and(|(tile, _)| tile.side > TEXELS);
            for [x, y] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
                let within = if is_fine { ivec2(x as i32, y as i32) * TEXELS as i32 } else { IVec2::ZERO };
                let mixed = Page::Mixed { corner: at * FINE_SIDE + within, step: if is_fine { 1 } else { 2 } };
                let page = plain.map_or(mixed, Page::Plain);
                let number = *numbers.entry(page).or_insert_with(|| {
                    pages.push(page);
                    pages.len() - 1
                });
                index[(INDEX_SIDE - 1 - 2 * row - y) * INDEX_SIDE + 2 * column + x] =
                    [(number % PAGES_ACROSS) as u8, (number / PAGES_ACROSS) as u8, 255 * u8::from(is_fine), 255];
            }
        }
        Self { field, pages, index }
    }

    /// The columns and rows of pages.
    pub fn grid(&self) -> [usize; 2] {
        [self.pages.len().min(PAGES_ACROSS), self.pages.len().div_ceil(PAGES_ACROSS)]
    }

    pub fn size(&self) -> [u32; 2] {
        let [columns, rows] = self.grid();
        [3 * SQUARES * columns, SQUARES * rows].map(|pixels| pixels as u32)
    }

    pub fn index(&self) -> Texture {
        let (side, pixels) = (INDEX_SIDE as u32, self.index.as_flattened().into());
        Texture::new(side, side, Encoding::Rgba8, false, pixels).expect("its pixels fit its size")
    }

    pub fn picture(&self) -> Texture {
        let [columns, rows] = self.grid();
        let mut pixels = Texture::buffer::<Square>(columns * rows * SQUARES * SQUARES);
        let (mut band, mut decoded) = (vec![[NOTHING; SPREAD]; columns], FxHashMap::default());
        for pages in self.pages.chunks(PAGES_ACROSS).rev() {
            for (page, squares) in pages.iter().zip(&mut band) {
                match *page {
                    Page::Plain(slot) => squares.fill([[slot, slot, slot, 255], [0; 4], [0; 4]]),
                    Page::Mixed { corner, step } => strongest(self.corners(corner, step, &mut decoded), squares),
                }
            }
            for start in (0..SQUARES).rev().map(|row| row * CORNERS) {
                band.iter().for_each(|squares| pixels.extend_from_slice(&squares[start..][..SQUARES]));
            }
            // The bands run from north to south, so what lies further north is done with.
            if let Some(Page::Mixed { corner, .. }) = pages.iter().find(|page| matches!(page, Page::Mixed { .. })) {
                decoded.retain(|at: &IVec2, _| at.y <= corner.y.div_euclid(FINE_SIDE) + 1);
            }
        }
        let ([width, height], bytes) = (self.size(), pixels.into_flattened().into_flattened());
        Texture::new(width, height, Encoding::Rgba8, false, bytes).expect("its pixels fit its size")
    }

    /// The weights at the corners of a page's squares. The outermost are a neighbour's, or without one the page's own.
    fn corners(&self, corner: IVec2, step: i32, decoded: &mut FxHashMap<IVec2, Vec<u8>>) -> Vec<Plane> {
        const LAST: usize = CORNERS - 1;
        let mut planes = Vec::<Plane>::with_capacity(16);
        let spans = [0..1, 1..LAST, LAST..CORNERS];
        for (xs, ys) in spans.iter().flat_map(|ys| spans.iter().map(move |xs| (xs, ys))) {
            let mut first = corner + (ivec2(xs.start as i32, ys.start as i32) - 1) * step;
            if self.field.tile(first.div_euclid(IVec2::splat(FINE_SIDE))).is_none() {
                first = first.clamp(corner, corner + (TEXELS as i32 - 1) * step);
            }
            let at = first.div_euclid(IVec2::splat(FINE_SIDE));
            let Some((tile, slots)) = self.field.tile(at) else { continue };
            let weights = decoded.entry(at).or_insert_with(|| tile.weights(Reading::default()));
            let (within, shift) = (first - at * FINE_SIDE, usize::from(tile.side == TEXELS));
            let texel = |start: i32, count: usize| (start as usize + count * step as usize) >> shift;
            for (&layer, weights) in tile.layers.iter().zip(weights.chunks(tile.side * tile.side)) {
                let Some(slot) = slots[usize::from(layer)] else { continue };
                let known = planes.iter().position(|plane| plane.slot == slot).unwrap_or_else(|| {
                    planes.push(Plane::empty(slot));
                    planes.len() - 1
                });
                for (count, y) in ys.clone().enumerate() {
                    let from = &weights[texel(within.y, count) * tile.side..][..tile.side];
                    let to = planes[known].weights[y * CORNERS..][xs.clone()].iter_mut();
                    if step as usize >> shift == 1 {
                        to.zip(&from[texel(within.x, 0)..]).for_each(|(to, from)| *to = to.saturating_add(*from));
                    } else {
                        to.zip(0..).for_each(|(to, count)| *to = to.saturating_add(from[texel(within.x, count)]));
                    }
                }
            }
        }
        planes
    }
}

struct Plane {
    slot: u8,
    weights: [u8; CORNERS * CORNERS],
}

impl Plane {
    fn empty(slot: u8) -> Self {
        Self { slot, weights: [0; CORNERS * CORNERS] }
    }
}

/// Fills in the three pixels of each square.
fn strongest(mut planes: Vec<Plane>, squares: &mut [Square; SPREAD]) {
    planes.resize_with(planes.len().max(3), || Plane::empty(0));
    // A weight above a plane's number, less an offset that suits the processor's signed comparisons.
    let mut ranks = [[i16::MIN; SPREAD]; 3];
    for (Plane { weights, .. }, number) in planes.iter().zip(0u16..) {
        let [first, second, third] = &mut ranks;
        for at in 0..SPREAD {
            let most = weights[at].max(weights[at + 1]).max(weights[at + CORNERS]).max(weights[at + CORNERS + 1]);
            let rank = ((u16::from(most) << 8 | number) ^ 0x8000) as i16;
            third[at] = third[at].max(rank.min(second[at]));
            second[at] = second[at].max(rank.min(first[at]));
            first[at] = first[at].max(rank);
        }
    }
    let (mut slots, mut corners) = ([[0; SPREAD]; 3], [[[0; 4]; SPREAD]; 3]);
    for ((ranks, slots), corners) in ranks.iter().zip(&mut slots).zip(&mut corners) {
        for at in 0..SPREAD {
            let Plane { slot, weights } = &planes[usize::from(ranks[at] as u8)];
            let pair = |at: usize| u32::from(u16::from_le_bytes([weights[at], weights[at + 1]]));
            (slots[at], corners[at]) = (*slot, (pair(at) | pair(at + CORNERS) << 16).to_le_bytes());
        }
    }
    let [first, second, third] = &mut corners;
    for ((a, b), c) in first.as_flattened().iter().zip(second.as_flattened_mut()).zip(third.as_flattened_mut()) {
        // Adding this leaves the nearest whole number in the low bits, and unlike a cast it is done four at a time.
        let byte = |share: f32| (share + 8_388_608.0).to_bits() as u8;
        let both = f32::from(*b) + f32::from(*c);
        let scale = 255.0 / (f32::from(*a) + both + 1e-6);
        *b = byte(f32::from(*b) * scale);
        *c = byte(both * scale).wrapping_sub(*b);
    }
    // A layer that weighs nothing takes the first layer's slot.
    let mut pixels = [0; SPREAD];
    for at in 0..SPREAD {
        let slot = |place: usize, otherwise| match ranks[place][at] >= i16::MIN + 256 {
            true => u32::from(slots[place][at]) | 0xFF00_0000,
            false => otherwise,
        };
        let main = slot(0, 0);
        pixels[at] = main | slot(1, main) << 8 | slot(2, main) << 16;
    }
    for (at, square) in squares.iter_mut().enumerate() {
        *square = [pixels[at].to_le_bytes(), second[at], third[at]];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_square_keeps_the_three_layers_that_weigh_most_at_any_corner() {
        let plane = |slot, [south_west, south_east, north_west, north_east]: [u8; 4]| {
            let mut weights = [0; CORNERS * CORNERS];
            weights[..2].copy_from_slice(&[south_west, south_east]);
            weights[CORNERS..][..2].copy_from_slice(&[north_west, north_east]);
            Plane { slot, weights }
        };
        let planes =
            [plane(7, [20; 4]), plane(8, [0, 0, 47, 0]), plane(9, [235, 0, 94, 0]), plane(10, [0, 234, 94, 234])];
        let mut squares = [[[1; 4]; 3]; SPREAD];
        strongest(planes.into(), &mut squares);
        assert_eq!(squares[0], [[9, 10, 8, 255], [0, 255, 102, 255], [0, 0, 51, 0]]);
        assert_eq!(squares[1][0], [10, 7, 10, 255]);
        assert_eq!(squares[2], NOTHING);
    }
}
