//! Close-up ground under the city, with as many layers in its tiles as the game has, and other weights in each season.

use glam::{IVec2, Vec2, Vec3Swizzles, Vec4};

use super::ORIGIN;
use crate::forza::{Encoding, Family, Material, NEUTRAL_MODULATE, Parent, Season, Splat, Track};
use crate::paint::Image;
use crate::random::{hash, noise, tiling};

const CELL: f32 = 512.0;
const TILE: f32 = 16.0;
/// In one season.
const LAYERS: usize = 40;
/// The share of the game's tiles that have up to about so many layers.
const DEPTHS: [(f32, usize); 4] = [(0.21, 1), (0.35, 3), (0.51, 6), (1.0, 16)];

fn weights(at: Vec2, seed: u32) -> [f32; LAYERS] {
    let tile = (at / TILE).floor().as_ivec2();
    let depth = DEPTHS.iter().find(|(share, _)| hash(tile, seed) <= *share).map_or(1, |(_, depth)| *depth);
    let (first, mut weights) = ((hash(tile, seed + 1) * LAYERS as f32) as usize, [0.0; LAYERS]);
    for layer in (first..first + depth).map(|layer| layer % LAYERS) {
        weights[layer] = (noise(at / 3.0, seed + 2 + layer as u32) + 0.1).max(1e-4).powi(2);
    }
    let sum: f32 = weights.iter().sum();
    weights.map(|weight| weight / sum)
}

/// Adds the files for a city of this side, and gives the terrain's material.
pub fn add(track: &mut Track, side: f32) -> Material {
    let cell_of = |corner: Vec2| ((ORIGIN.xz().as_vec2() + corner) / CELL).floor().as_ivec2();
    let (first, last) = (cell_of(Vec2::ZERO), cell_of(Vec2::splat(side)));
    let modulate = Image::paint(1024, |_| Vec4::splat(NEUTRAL_MODULATE));
    for season in Season::ALL {
        let seed = 1000 * season as u32;
        let layer = |number: u32| {
            let name = format!("gen_layer_{number}_{}", season.name());
            let image = Image::paint(512, |uv| Vec4::splat(0.3 + 0.2 * tiling(uv, [60, 60], 1, seed + number)));
            track.layer_colour(&name, &image);
            track.layer_height(&name, &image);
            [name.clone(), name]
        };
        let layers: Vec<_> = (0..LAYERS as u32).map(layer).collect();
        for cell in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z))) {
            let splat = Splat::new(|at| weights(cell.as_vec2() * CELL + at, seed), &modulate);
            track.splat(&format!("x{}_z{}_{}", cell.x * 1023, cell.y * 1023, season.name()), &layers, &splat);
        }
    }
    let [main, hue] = [("mainmap", Encoding::GroundData), ("submap", Encoding::GroundColour)]
        .map(|(name, encoding)| track.texture(name, encoding, || Image::paint(256, |_| Vec4::splat(0.5))));
    let ground = track.material(Parent::new("ground", Family::Ground));
    ground.derive("turf").with("TerrainColourTexture", main).with("TerrainNormalTexture", hue)
}
