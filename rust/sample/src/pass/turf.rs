//! The close-up ground: seven layers in each season's colours, laid out as the far-field maps show them.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, vec2};
use rayon::prelude::*;

use super::cover::{self, Palette};
use super::site::Site;
use super::{ORIGIN, SIZE};
use crate::forza::{NEUTRAL_MODULATE, Season, Splat, Track};
use crate::paint::{Image, surfaces};
use crate::random::{ease, noise, tiling};

const CELL: f32 = 512.0;
/// Pixels over two metres.
const WIDTH: usize = 512;

/// A factor on a layer's colour, and its height.
type Pattern = fn(Vec2) -> Vec4;

const PATTERNS: [(&str, Pattern); 4] = [("grass", grass), ("leaves", leaves), ("stones", stones), ("grit", grit)];
/// In the order of [`cover::shares`], each with its place in `PATTERNS`.
const LAYERS: [(&str, usize); cover::LAYERS] =
    [("grass_lush", 0), ("grass", 0), ("grass_dry", 0), ("bank", 0), ("leaf_litter", 1), ("earth", 2), ("asphalt", 3)];

fn grass(uv: Vec2) -> Vec4 {
    let (tufts, blades) = (tiling(uv, [14, 14], 2, 110), tiling(uv, [200, 50], 1, 112) + tiling(uv, [60, 180], 1, 113));
    let straw = Vec3::new(1.0, 0.5, 0.4) * 0.7 * ease(0.45, 0.8, blades);
    (straw + 0.95 + 0.5 * tufts + 0.75 * blades).extend(0.5 + 0.5 * tufts + 0.25 * blades)
}

fn leaves(uv: Vec2) -> Vec4 {
    let (leaf, kind) = (ease(-0.1, 0.2, tiling(uv, [44, 44], 2, 114)), tiling(uv, [30, 30], 1, 116));
    (Vec3::new(1.0 + 0.5 * kind, 1.0, 1.0) * (0.55 + 1.0 * leaf)).extend(0.25 + 0.4 * leaf + 0.3 * kind)
}

fn stones(uv: Vec2) -> Vec4 {
    let stone = surfaces::gravel(uv);
    Vec3::splat(0.35 + 3.6 * stone.colour.y).extend(0.15 + stone.height * 90.0)
}

fn grit(uv: Vec2) -> Vec4 {
    let grit = tiling(uv, [200, 200], 1, 117);
    Vec3::splat(1.0 + 0.7 * grit + 0.1 * tiling(uv, [9, 9], 2, 118)).extend(0.5 + 0.2 * grit)
}

pub fn add(track: &mut Track, site: &Site) {
    let patterns = PATTERNS.map(|(_, pattern)| Image::paint(WIDTH, pattern));
    PATTERNS.iter().zip(&patterns).for_each(|((name, _), image)| track.layer_height(&format!("gen_{name}"), image));
    let names = Season::ALL.map(|season| {
        let colours = Palette::of(season).colours();
        let layer = |((name, pattern), colour): ((&str, usize), Vec3)| {
            let is_asphalt = name == "asphalt";
            let name = if is_asphalt { format!("road_{name}") } else { format!("gen_{name}_{}", season.name()) };
            if !is_asphalt || season == Season::Summer {
                let contrast = if season == Season::Winter && colour.y > 0.5 { 0.12 } else { 1.0 };
                let shade = |texel: &Vec4| (colour * Vec3::ONE.lerp(texel.truncate(), contrast)).extend(1.0);
                track.layer_colour(
                    &name,
                    &Image { size: WIDTH, texels: patterns[pattern].texels.par_iter().map(shade).collect() },
                );
            }
            [name, format!("gen_{}", PATTERNS[pattern].0)]
        };
        LAYERS.into_iter().zip(colours).map(layer).collect::<Vec<_>>()
    });
    for corner in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|quarter| quarter * (SIZE - CELL)) {
        let mottle = |uv: Vec2| noise((corner + vec2(uv.x, 1.0 - uv.y) * CELL) / 3.1, 119);
        let modulate = Image::paint(1024, |uv| Vec4::splat(NEUTRAL_MODULATE + 0.035 * mottle(uv)));
        let splat = Splat::new(|at| cover::shares(site, corner + at), &modulate);
        let cell = ((ORIGIN.xz().as_vec2() + corner) / CELL).as_ivec2() * 1023;
        for (season, layers) in Season::ALL.iter().zip(&names) {
            track.splat(&format!("x{}_z{}_{}", cell.x, cell.y, season.name()), layers, &splat);
        }
    }
}
