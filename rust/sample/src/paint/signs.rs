//! An atlas of road and shop signs.

use glam::Vec2;

use super::{Image, rgb};

pub const ACROSS: usize = 4;

/// The atlas's cells, in order.
#[derive(Clone, Copy)]
pub enum Sign {
    ChevronLeft,
    ChevronRight,
    SpeedLimit,
    Bends,
    RiceShop,
    Inn,
    DrinksMachine,
}

/// Lines through points of the unit square.
type Glyph = &'static [&'static [[f32; 2]]];

const CHEVRON: Glyph = &[&[[0.75, 0.0], [0.25, 0.5], [0.75, 1.0]]];
const THREE: Glyph = &[
    &[[0.1, 0.15], [0.35, 0.0], [0.7, 0.02], [0.88, 0.2], [0.75, 0.42], [0.45, 0.48]],
    &[[0.45, 0.48], [0.8, 0.56], [0.92, 0.78], [0.72, 0.98], [0.35, 1.0], [0.08, 0.85]],
];
const NOUGHT: Glyph =
    &[&[[0.5, 0.0], [0.8, 0.1], [0.92, 0.5], [0.8, 0.9], [0.5, 1.0], [0.2, 0.9], [0.08, 0.5], [0.2, 0.1], [0.5, 0.0]]];
const BENDS: Glyph = &[
    &[[0.5, 1.0], [0.5, 0.82], [0.8, 0.66], [0.2, 0.44], [0.5, 0.28], [0.5, 0.0]],
    &[[0.3, 0.16], [0.5, 0.0], [0.7, 0.16]],
];
/// The character for rice.
const RICE: Glyph = &[
    &[[0.5, 0.0], [0.5, 1.0]],
    &[[0.05, 0.44], [0.95, 0.44]],
    &[[0.18, 0.1], [0.3, 0.3]],
    &[[0.82, 0.1], [0.7, 0.3]],
    &[[0.03, 0.88], [0.3, 0.7], [0.5, 0.46], [0.7, 0.7], [0.97, 0.88]],
];
/// The character for mountain.
const MOUNTAIN: Glyph = &[&[[0.5, 0.0], [0.5, 0.9]], &[[0.1, 0.3], [0.1, 0.9], [0.9, 0.9]], &[[0.9, 0.3], [0.9, 1.0]]];

fn board(colour: u32) -> Image {
    Image::paint(128, |_| rgb(colour).extend(1.0))
}

/// Draws a glyph into the box from one corner to the other.
fn lettered(mut image: Image, glyph: Glyph, from: [f32; 2], to: [f32; 2], weight: f32, colour: u32) -> Image {
    let place = |point: [f32; 2]| Vec2::from(from) + Vec2::from(point) * (Vec2::from(to) - Vec2::from(from));
    for ends in glyph.iter().flat_map(|line| line.windows(2)) {
        image.stroke([place(ends[0]), place(ends[1])], weight, rgb(colour).extend(1.0));
    }
    image
}

fn drinks_machine() -> Image {
    const CANS: [u32; 5] = [0x2F6FB0, 0x3E8B4A, 0xD9A521, 0x4A2E20, 0xC8372D];
    Image::paint(128, |uv| {
        let shelf = (uv - Vec2::new(0.1, 0.08)) / Vec2::new(0.1, 0.16);
        let colour = match (shelf.x, shelf.y) {
            (0.0..8.0, 0.0..3.0) if shelf.x.fract() > 0.3 && shelf.y.fract() > 0.4 => {
                CANS[(shelf.x as usize * 3 + shelf.y as usize) % 5]
            }
            (0.0..8.0, 0.0..3.2) => 0xE9EDF0,
            (1.0..7.0, 4.5..5.1) => 0x1C1C1E,
            _ => 0xB3261E,
        };
        rgb(colour).extend(1.0)
    })
}

pub fn atlas() -> Image {
    const YELLOW: u32 = 0xEDB91C;
    const INK: u32 = 0x1A1A1A;
    let ring =
        Image::paint(128, |uv| rgb(if uv.distance(Vec2::splat(0.5)) > 0.38 { 0xC4231C } else { 0xEEEEEA }).extend(1.0));
    let limit = lettered(ring, THREE, [0.26, 0.32], [0.47, 0.68], 0.028, 0x1B4A9C);
    let cells = [
        lettered(board(YELLOW), CHEVRON, [0.15, 0.18], [0.85, 0.82], 0.1, INK),
        lettered(board(YELLOW), CHEVRON, [0.85, 0.18], [0.15, 0.82], 0.1, INK),
        lettered(limit, NOUGHT, [0.53, 0.32], [0.74, 0.68], 0.028, 0x1B4A9C),
        lettered(board(YELLOW), BENDS, [0.33, 0.22], [0.67, 0.78], 0.03, INK),
        lettered(board(0xE9E1CC), RICE, [0.18, 0.16], [0.82, 0.84], 0.04, INK),
        lettered(board(0x22345A), MOUNTAIN, [0.2, 0.2], [0.8, 0.8], 0.045, 0xF0ECE0),
        drinks_machine(),
    ];
    Image::atlas(ACROSS, &cells)
}
