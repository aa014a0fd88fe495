//! Tiling surfaces, each a function of a point in the unit square.

use std::f32::consts::{PI, TAU};

use glam::{IVec2, Vec2, Vec3, ivec2, vec2};

use super::rgb;
use crate::random::{cell_of, ease, hash, mix, tiling};

/// The mean sRGB colour of a road.
pub const ASPHALT: u32 = 0x4A4A4C;

#[derive(Clone, Copy)]
pub struct Texel {
    pub colour: Vec3,
    pub roughness: f32,
    /// In widths of the image.
    pub height: f32,
    /// How much of a palette's tint it takes.
    pub tint: f32,
}

fn texel(colour: Vec3, roughness: f32, height: f32) -> Texel {
    Texel { colour, roughness, height, tint: 1.0 }
}

impl Texel {
    /// Under a share `cover` of snow.
    pub fn snowed(self, cover: f32) -> Self {
        Self { colour: self.colour.lerp(rgb(0xE6EAF0), cover), tint: self.tint * (1.0 - cover), ..self }
    }
}

/// Irregular stones in staggered courses: a number in 0..1 for the stone here, and the distance to its joint.
fn stones(uv: Vec2, count: [i32; 2], jitter: f32) -> (f32, f32) {
    let count = IVec2::from(count);
    let point = uv * count.as_vec2();
    let (mut nearest, mut second, mut stone) = (9.0f32, 9.0f32, 0.0);
    for near in 0..12 {
        let cell = cell_of(point) + ivec2(near % 4 - 2, near / 4 - 1);
        let wrapped = cell.rem_euclid(count);
        let stagger = vec2(0.5 + 0.5 * (wrapped.y % 2) as f32, 0.5);
        let distance =
            point.distance(cell.as_vec2() + stagger + (vec2(hash(wrapped, 1), hash(wrapped, 2)) - 0.5) * jitter);
        second = second.min(distance.max(nearest));
        if distance < nearest {
            (nearest, stone) = (distance, hash(wrapped, 3));
        }
    }
    (stone, second - nearest)
}

/// 4 m square.
pub fn asphalt(uv: Vec2) -> Texel {
    let grit = tiling(uv, [256, 256], 1, 1);
    let shade = 1.0 + 0.5 * grit + 0.14 * tiling(uv, [6, 4], 4, 2);
    texel(rgb(ASPHALT) * shade, 0.88 + 0.1 * grit, grit * 0.0008)
}

/// Loose stone, 2 m square.
pub fn gravel(uv: Vec2) -> Texel {
    let (stone, joint) = stones(uv, [34, 34], 0.9);
    let colour = rgb(0x6B6359).lerp(rgb(0x9C968A), stone) * mix(0.45, 1.0, ease(0.0, 0.25, joint));
    texel(colour * (1.0 + 0.25 * tiling(uv, [4, 4], 3, 3)), 0.92, joint.min(0.4) * 0.015)
}

/// A dry-laid retaining wall, 4 m square.
pub fn masonry(uv: Vec2) -> Texel {
    let (stone, joint) = stones(uv, [9, 14], 0.5);
    let grain = tiling(uv, [48, 48], 3, 4);
    let face = rgb(0x625F5A).lerp(rgb(0x8E897E), stone) * (1.0 + 0.3 * grain + 0.35 * tiling(uv, [9, 2], 3, 5));
    let moss = ease(-0.05, 0.5, tiling(uv, [4, 4], 4, 6) + 0.2 - joint * 0.5);
    let colour = face.lerp(rgb(0x515C36), moss * 0.7) * mix(0.25, 1.0, ease(0.01, 0.09, joint));
    texel(colour, 0.88, ease(0.0, 0.25, joint) * 0.012 + grain * 0.0015)
}

pub fn rock(uv: Vec2) -> Texel {
    let (strata, grain) = (tiling(uv, [3, 9], 4, 7), tiling(uv, [32, 32], 3, 8));
    let colour = rgb(0x5E5B56).lerp(rgb(0x928C80), 0.5 + 0.7 * strata) * (1.0 + 0.35 * grain);
    texel(colour, 0.85, strata * 0.03 + grain * 0.004)
}

pub fn concrete(uv: Vec2) -> Texel {
    let grain = tiling(uv, [48, 48], 2, 9);
    texel(rgb(0x9A978F) * (1.0 + 0.12 * grain + 0.25 * tiling(uv, [5, 3], 4, 10)), 0.88, grain * 0.0008)
}

/// Paving blocks, 2 m square.
pub fn paving(uv: Vec2) -> Texel {
    let course = (uv.y * 8.0) as i32;
    let block = vec2(uv.x * 4.0 + 0.5 * course as f32, uv.y * 8.0);
    let face = ease(0.0, 0.03, block.x.fract()).min(ease(0.0, 0.06, block.y.fract()));
    let shade = mix(0.8, 1.1, hash(ivec2(block.x as i32 % 4, course), 11)) * mix(0.5, 1.0, face);
    texel(concrete(uv).colour * shade, 0.85, face * 0.003)
}

/// Lime render, nearly white so that it can be tinted.
pub fn plaster(uv: Vec2) -> Texel {
    let grain = tiling(uv, [32, 32], 2, 12);
    texel(rgb(0xE4E1D8) * (0.95 + 0.04 * grain + 0.08 * tiling(uv, [5, 2], 3, 13)), 0.9, grain * 0.0008)
}

/// Weathered upright boards, 2 m square.
pub fn boards(uv: Vec2) -> Texel {
    let (board, grain) = (uv.x * 10.0, tiling(uv, [80, 3], 2, 14));
    let face = ease(0.0, 0.12, board.fract());
    let colour = rgb(0x4A3628).lerp(rgb(0x73573E), hash(ivec2(board as i32, 0), 15));
    texel(colour * (1.0 + 0.35 * grain) * mix(0.4, 1.0, face), 0.75, face * 0.004 + grain * 0.0005)
}

/// Glazed pantiles, 2 m square, pale so that they can be tinted.
pub fn roof_tiles(uv: Vec2) -> Texel {
    let tile = uv * 7.0;
    let (roll, lap) = ((tile.x.fract() * PI).sin().powi(3), tile.y.fract());
    let shade = mix(0.78, 1.05, hash(cell_of(tile), 16)) * mix(0.55, 1.0, ease(0.0, 0.2, lap)) * mix(0.7, 1.0, roll);
    texel(rgb(0xD8D8D8) * shade, 0.65 + 0.15 * tiling(uv, [8, 8], 2, 17), roll * 0.022 + lap * 0.01)
}

/// A pair of sliding paper screens.
pub fn screens(uv: Vec2) -> Texel {
    let from_bar = |value: f32, bars: f32| ((value * bars + 0.5).fract() - 0.5).abs() / bars;
    let frame = from_bar(uv.x, 2.0) < 0.022 || from_bar(uv.y, 1.0) < 0.035;
    if frame || from_bar(uv.x, 8.0) < 0.007 || from_bar(uv.y, 4.0) < 0.009 {
        return texel(rgb(0x33261C), 0.7, 0.01);
    }
    texel(rgb(0x9C9888) * (0.55 + 0.45 * uv.y), 0.25, 0.0)
}

/// White road-barrier paint with streaks of dirt.
pub fn painted_steel(uv: Vec2) -> Texel {
    let dirt = ease(0.1, 0.8, tiling(uv, [24, 2], 3, 18) + 0.5 * tiling(uv, [3, 3], 2, 19));
    texel(rgb(0xDCDDDA).lerp(rgb(0xA59D8E), dirt * 0.45), 0.4 + 0.3 * dirt, 0.0)
}

/// One red and one white block of a ribbed kerb.
pub fn rumble_strip(uv: Vec2) -> Texel {
    let worn = ease(0.2, 0.7, tiling(uv, [16, 16], 3, 20));
    let colour = rgb(if uv.x < 0.5 { 0xA83228 } else { 0xD6D3CA }).lerp(rgb(0x6A6864), worn * 0.5);
    texel(colour, 0.7, (uv.x * TAU * 8.0).sin() * 0.004)
}

pub fn bark(uv: Vec2) -> Texel {
    let furrow = tiling(uv, [14, 2], 3, 21);
    texel(rgb(0x3E332A).lerp(rgb(0x75665A), 0.5 + 0.7 * furrow), 0.9, furrow * 0.02)
}

/// Rows of rice, 8 m square, in sRGB colours from the gaps to the ears. `fullness` is how far the rows have closed.
pub fn rice(uv: Vec2, colours: [u32; 2], fullness: f32) -> Texel {
    let row = (uv.y * TAU * 12.0).sin() * 0.5 + 0.5;
    let blades = tiling(uv, [64, 96], 2, 22);
    let plant = (mix(row, 0.7, fullness)
        + 0.6 * blades
        + 0.55 * tiling(uv, [14, 14], 2, 24)
        + 0.25 * tiling(uv, [3, 3], 2, 23))
    .clamp(0.0, 1.0);
    texel(rgb(colours[0]).lerp(rgb(colours[1]), plant), 0.95, plant * 0.008)
}
