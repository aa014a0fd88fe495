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
const PAGES_ACROSS: usize = 32;
/// A tile's side in the texels of a fine one, in which all positions are counted.
const FINE_SIDE: i32 = 64;
const CELL_TILES: IVec2 = IVec2::splat(TILES as i32);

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
        let mut squares = vec![[0; 12]; columns * rows * SQUARES * SQUARES];
        let mut decoded = FxHashMap::default();
        for (number, page) in self.pages.iter().enumerate() {
            let own = match *page {
                Page::Plain(slot) => vec![plain_square(slot); SQUARES * SQUARES],
                Page::Mixed { corner, step } => {
                    // Pages run from south to north, so what lies further south is done with.
                    decoded.retain(|at: &IVec2, _| at.y >= corner.y.div_euclid(FINE_SIDE) - 1);
                    strongest(&self.corners(corner, step, &mut decoded))
                }
            };
            for (y, line) in own.chunks(SQUARES).enumerate() {
                let row = (rows - number / PAGES_ACROSS) * SQUARES - 1 - y;
                squares[(row * columns + number % PAGES_ACROSS) * SQUARES..][..SQUARES].copy_from_slice(line);
            }
        }
        let [width, height] = self.size();
        Texture::new(width, height, Encoding::Rgba8, false, squares.into_flattened()).expect("its pixels fit its size")
    }

    /// The weights at the corners of a page's squares. The outermost are a neighbour's, or without one the page's own.
    fn corners(&self, corner: IVec2, step: i32, decoded: &mut FxHashMap<IVec2, Vec<u8>>) -> Vec<Plane> {
        const LAST: usize = CORNERS - 1;
        let mut planes = Vec::<Plane>::new();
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
                    planes.push(Plane { slot, weights: [0; CORNERS * CORNERS] });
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

fn plain_square(slot: u8) -> [u8; 12] {
    [slot, slot, slot, 255, 0, 0, 0, 0, 0, 0, 0, 0]
}

/// The three pixels of each square.
fn strongest(planes: &[Plane]) -> Vec<[u8; 12]> {
    /// Squares are numbered by their south-west corners, so the last of each row is a spare.
    const COUNT: usize = SQUARES * CORNERS - 1;
    // A weight above a plane's number, less an offset that suits the processor's signed comparisons.
    let mut ranks = [[i16::MIN; COUNT]; 3];
    for (Plane { weights, .. }, number) in planes.iter().zip(0u16..) {
        let [first, second, third] = &mut ranks;
        for at in 0..COUNT {
            let most = weights[at].max(weights[at + 1]).max(weights[at + CORNERS]).max(weights[at + CORNERS + 1]);
            let rank = ((u16::from(most) << 8 | number) ^ 0x8000) as i16;
            third[at] = third[at].max(rank.min(second[at]));
            second[at] = second[at].max(rank.min(first[at]));
            first[at] = first[at].max(rank);
        }
    }
    // A layer that weighs nothing has no corners, and the first layer's slot.
    let (mut slots, mut corners) = ([[0; 4]; COUNT], [[[0; 4]; COUNT]; 3]);
    for (place, (ranks, corners)) in ranks.iter().zip(&mut corners).enumerate() {
        for (at, (&rank, corners)) in ranks.iter().zip(corners).enumerate() {
            if let [number, 1..=255] = (rank as u16 ^ 0x8000).to_le_bytes() {
                let Plane { slot, weights } = &planes[usize::from(number)];
                *corners = [weights[at], weights[at + 1], weights[at + CORNERS], weights[at + CORNERS + 1]];
                match place {
                    0 => slots[at] = [*slot, *slot, *slot, 255],
                    _ => slots[at][place] = *slot,
                }
            }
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
    let mut squares = Vec::with_capacity(SQUARES * SQUARES);
    for start in (0..SQUARES).map(|row| row * CORNERS) {
        squares.extend((start..start + SQUARES).map(|at| [slots[at], second[at], third[at]]));
    }
    bytemuck::cast_vec(squares)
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
        let squares = strongest(&planes);
        assert_eq!(squares[0], [9, 10, 8, 255, 0, 255, 102, 255, 0, 0, 51, 0]);
        assert_eq!(squares[2], [0; 12]);
    }
}
