//! The pictures of the decal presets, drawn from formulas.

use glam::{DVec2, dvec2};

use crate::mask::encode;
use crate::random::{Dice, Purpose};

/// The material of a decal preset.
#[derive(Debug, Clone, Copy)]
pub struct Picture {
    /// The name by which the presets know it.
    pub name: &'static str,
    /// From 0 to 1.
    pub roughness: f32,
    /// The rows and columns of its atlas.
    pub grid: [u32; 2],
    /// The width and height of a cell, in pixels.
    cell: [u32; 2],
    /// The sRGB grey and the alpha of a frame, at a place from 0 to 1 rightward and upward.
    shade: fn(u32, DVec2) -> [f64; 2],
}

/// Every picture that a preset names.
pub const PICTURES: [Picture; 4] = [
    Picture { name: "Road Line", roughness: 0.6, grid: [1, 1], cell: [32, 512], shade: line },
    Picture { name: "Road Arrows", roughness: 0.6, grid: [1, 4], cell: [160, 512], shade: arrow },
    Picture { name: "Road Patches", roughness: 0.85, grid: [2, 2], cell: [192, 256], shade: patch },
    Picture { name: "Tyre Marks", roughness: 0.55, grid: [1, 2], cell: [64, 512], shade: tyre },
];

impl Picture {
    /// The atlas, with alpha.
    pub fn png(&self) -> Vec<u8> {
        let ([rows, columns], [width, height]) = (self.grid, self.cell);
        let pixel = |(x, y): (u32, u32)| {
            let at = (dvec2((x % width).into(), (height - 1 - y % height).into()) + 0.5)
                / dvec2(width.into(), height.into());
            let [grey, alpha] = (self.shade)(y / height * columns + x / width, at).map(|value| (value * 255.0) as u8);
            [grey, grey, grey, alpha]
        };
        let places = (0..rows * height).flat_map(|y| (0..columns * width).map(move |x| (x, y)));
        encode(&places.flat_map(pixel).collect::<Vec<_>>(), [columns * width, rows * height], png::ColorType::Rgba)
    }
}

fn ramp(value: f64, from: f64, to: f64) -> f64 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// Smooth noise from 0 to 1 on a grid of `cells`, which repeats from one decal to the next.
fn noise(at: DVec2, cells: [u32; 2], seed: u32) -> f64 {
    let scaled = at * dvec2(cells[0].into(), cells[1].into());
    let corner = |x: usize, y: usize| {
        let dice = Dice { seed, spline: scaled.x as usize + x };
        dice.unit((scaled.y as usize + y) % cells[1] as usize, Purpose::Variant)
    };
    let [across, along] = scaled.fract().to_array().map(|t| t * t * (3.0 - 2.0 * t));
    let row = |y: usize| corner(0, y) + (corner(1, y) - corner(0, y)) * across;
    row(0) + (row(1) - row(0)) * along
}

/// Paint that reaches `inside` metres beyond this place, with a rough edge and a little wear.
fn paint(inside: f64, at: DVec2, grain: [u32; 2]) -> [f64; 2] {
    let (fine, broad) = (noise(at, grain, 1), noise(at, grain.map(|cells| cells.div_ceil(10)), 2));
    [0.86 + 0.07 * fine, ramp(inside - 0.006 * fine, 0.0, 0.008) * ramp(0.6 * fine + 0.4 * broad, 0.12, 0.26)]
}

fn line(_: u32, at: DVec2) -> [f64; 2] {
    paint(0.15 * (0.5 - (at.x - 0.5).abs()) + 0.002, at, [10, 200])
}

/// How far a point lies inside a convex polygon that runs anticlockwise.
fn inside(point: DVec2, corners: &[[f64; 2]]) -> f64 {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| (DVec2::from(a), DVec2::from(b)));
    edges.map(|(a, b)| (b - a).normalize().perp_dot(point - a)).fold(f64::MAX, f64::min)
}

/// Ahead, left, right, and ahead or left, on 5 m by 1.56 m: drawn long, for a driver's low eye.
fn arrow(frame: u32, at: DVec2) -> [f64; 2] {
    let point = dvec2((at.x - 0.5) * if frame == 2 { -1.5625 } else { 1.5625 }, at.y * 5.0);
    let shaft =
        |x: f64, top: f64| inside(point, &[[x - 0.09, 0.05], [x + 0.09, 0.05], [x + 0.09, top], [x - 0.09, top]]);
    let ahead = |x: f64| shaft(x, 3.2).max(inside(point, &[[x - 0.33, 3.1], [x + 0.33, 3.1], [x, 4.95]]));
    let turn = |x: f64, y: f64| {
        let arm = [[x + 0.09, y - 0.7], [x + 0.09, y - 0.05], [x - 0.6, y + 0.75], [x - 0.6, y + 0.1]];
        let head = [[x - 0.55, y - 0.5], [x - 0.55, y + 1.3], [x - 1.0, y + 0.6]];
        shaft(x, y - 0.1).max(inside(point, &arm)).max(inside(point, &head))
    };
    let depth = match frame {
        0 => ahead(0.0),
        1 | 2 => turn(0.4, 3.6),
        _ => ahead(0.35).max(turn(0.35, 1.6)),
    };
    paint(depth, at, [70, 220])
}

/// Newer or older asphalt inside a seam of tar.
fn patch(frame: u32, at: DVec2) -> [f64; 2] {
    let half = [dvec2(0.45, 0.46), dvec2(0.3, 0.46), dvec2(0.44, 0.3), dvec2(0.36, 0.38)][frame as usize];
    let beyond = (at - 0.5).abs() - half + 0.04;
    let edge = beyond.max(DVec2::ZERO).length() + beyond.max_element().min(0.0) - 0.04;
    let depth = -edge + 0.02 * (noise(at, [7, 9], frame) - 0.5) + 0.008 * (noise(at, [40, 50], frame) - 0.5);
    let asphalt = [0.2, 0.24, 0.18, 0.33][frame as usize] + 0.07 * (noise(at, [96, 128], 5) - 0.5);
    [0.1 + (asphalt - 0.1) * ramp(depth, 0.012, 0.022), ramp(depth, 0.0, 0.006)]
}

/// Rubber in the ribs of a tread, heavy or light. Both are alike at their ends, so that they follow in any order.
fn tyre(frame: u32, at: DVec2) -> [f64; 2] {
    let ribs = 0.45 + 0.55 * ramp(((at.x * 4.0).fract() - 0.5).abs(), 0.46, 0.34);
    let middle = (std::f64::consts::PI * at.y).sin().powi(2);
    let weight = 0.65 + middle * if frame == 0 { 0.25 } else { -0.35 };
    let streaks = 0.55 + 0.3 * noise(at, [24, 3], 7) + 0.15 * noise(at, [32, 160], 8);
    [0.06, ramp((at.x - 0.5).abs(), 0.49, 0.4) * ribs * weight * streaks]
}
