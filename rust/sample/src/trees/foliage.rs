//! Leaf atlases and barks. A spray grows from the bottom of each quarter of its atlas, the darkest first.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, Vec4, ivec2, vec2};

use crate::paint::surfaces::Texel;
use crate::paint::{Image, rgb};
use crate::random::{Random, ease, hash, mix, tiling};

const CELL: usize = 512;

/// A kind of spray.
pub struct Spray {
    /// The sRGB colours of the darkest and the lightest quarter.
    pub colours: [u32; 2],
    pub twig: u32,
    /// How far side shoots turn from the main one, in radians.
    pub spread: f32,
    /// The distance between leaves along a shoot, as a share of the card.
    pub spacing: f32,
    /// Paints what grows at a point of a shoot, in a direction and a colour.
    pub leaf: fn(&mut Image, Vec2, Vec2, Vec3, &mut Random),
}

impl Spray {
    /// Draws a curved shoot and its side shoots, and collects the places of their leaves.
    fn shoot(
        &self,
        image: &mut Image,
        start: [Vec2; 2],
        length: f32,
        order: u32,
        buds: &mut Vec<[Vec2; 2]>,
        random: &mut Random,
    ) {
        let [mut at, mut heading] = start;
        let (steps, bend) = ((length / self.spacing).ceil() as u32, random.spread(0.5));
        for step in 0..steps {
            let (along, side) = (step as f32 / steps as f32, if step % 2 == 0 { 1.0 } else { -1.0 });
            let next = at + heading * self.spacing;
            // Leaves reach beyond their shoot, and must not be cut by the edge of the card.
            if order > 0 && (next - 0.5).abs().max_element() > 0.39 {
                return;
            }
            image.stroke([at, next], 0.0014 + 0.0045 * length * (1.0 - along), rgb(self.twig).extend(1.0));
            heading = Vec2::from_angle(bend / steps as f32 + random.spread(0.08)).rotate(heading);
            at = next;
            let aside = Vec2::from_angle(side * self.spread * random.range(0.75, 1.25)).rotate(heading);
            if order < 2 && along > 0.12 && random.chance(self.spacing / [0.055, 0.11][order as usize]) {
                let length = length * (0.62 - 0.4 * along) * random.range(0.8, 1.2);
                self.shoot(image, [at, aside], length, order + 1, buds, random);
            }
            if order > 0 || along > 0.35 {
                buds.push([at, if step + 1 == steps { heading } else { aside }]);
            }
        }
    }

    pub fn atlas(&self) -> Image {
        let quarter = |index: u32| {
            let (colour, mut random) =
                (rgb(self.colours[0]).lerp(rgb(self.colours[1]), index as f32 / 3.0), Random::new(index));
            let (mut image, mut buds) = (Image::paint(CELL, |_| colour.extend(0.0)), Vec::new());
            self.shoot(&mut image, [vec2(0.5, 0.98), -Vec2::Y], 0.8, 0, &mut buds, &mut random);
            buds.sort_by_cached_key(|_| random.word());
            for (drawn, &[at, heading]) in buds.iter().enumerate() {
                // Leaves that are drawn first lie behind, in the shade of the others.
                let shade = mix(0.62, 1.15, drawn as f32 / buds.len() as f32) * random.range(0.85, 1.15);
                let hue = Vec3::new(random.range(0.88, 1.12), 1.0, 1.0);
                (self.leaf)(&mut image, at, heading, colour * shade * hue, &mut random);
            }
            image
        };
        Image::atlas(2, &[0, 1, 2, 3].map(quarter))
    }
}

/// Fills an outline whose radius, as a share of `size`, depends on the angle from `heading`. It is squashed sideways,
/// as if tilted, and shaded by the angle and by the share of the way to the edge.
fn blade(
    image: &mut Image,
    [at, heading]: [Vec2; 2],
    size: Vec2,
    outline: impl Fn(f32) -> f32,
    shade: impl Fn(f32, f32) -> Vec3,
) {
    image.edit(at - size.x, at + size.x, |point, texel| {
        let local = vec2(heading.dot(point - at), heading.perp_dot(point - at)) / size;
        let (angle, radius) = (local.to_angle(), local.length());
        let edge = outline(angle.abs());
        let cover = ((edge - radius) * size.y * CELL as f32 + 0.5).clamp(0.0, 1.0);
        *texel = Vec4::lerp(*texel, shade(angle, radius / edge.max(1e-3)).extend(1.0), cover);
    });
}

/// A leaf of five pointed lobes, with a pale vein in each.
pub fn palmate(image: &mut Image, at: Vec2, heading: Vec2, colour: Vec3, random: &mut Random) {
    let size = random.range(0.05, 0.074);
    let from_vein = |angle: f32| ((angle.abs() / 0.85 + 0.5).fract() - 0.5).abs() * 2.0;
    let outline = |angle: f32| mix(1.0, 0.62, from_vein(angle).powf(0.8)) * mix(1.0, 0.3, ease(0.3, 2.9, angle));
    let shade = |angle: f32, out: f32| {
        colour * if angle > 0.0 { 1.08 } else { 0.9 } * mix(1.35, 1.0, ease(0.0, 0.09, from_vein(angle) * out))
    };
    let heading = Vec2::from_angle(random.spread(0.5)).rotate(heading);
    blade(image, [at + heading * 0.03, heading], vec2(size, size * random.range(0.65, 1.0)), outline, shade);
}

/// A small leaf that is broad at its base and drawn to a point.
pub fn ovate(image: &mut Image, at: Vec2, heading: Vec2, colour: Vec3, random: &mut Random) {
    let (size, heading) = (random.range(0.028, 0.04), Vec2::from_angle(random.spread(0.6)).rotate(heading));
    let outline = |angle: f32| 0.42 + 0.58 * (-2.2 * angle).exp();
    let shade = |angle: f32, _| colour * if angle > 0.0 { 1.1 } else { 0.9 };
    blade(image, [at + heading * 0.022, heading], vec2(size, size * random.range(0.6, 1.0)), outline, shade);
}

/// A bunch of five-petalled flowers with crimson hearts, sometimes beside a young bronze leaf.
pub fn blossom(image: &mut Image, at: Vec2, heading: Vec2, colour: Vec3, random: &mut Random) {
    if random.chance(0.12) {
        ovate(image, at + heading * 0.02, heading, rgb(0x8A7A34), random);
    }
    let colour = colour.lerp(colour.normalize() * 1.25, 0.55).min(Vec3::splat(0.92));
    for _ in 0..4 {
        let (middle, size) =
            (at + Vec2::from_angle(random.angle()) * random.range(0.008, 0.036), random.range(0.014, 0.02));
        let petal = colour.lerp(rgb(0xFAF0F0), random.range(0.0, 0.5));
        let outline = |angle: f32| 0.62 + 0.38 * (angle * 2.5).cos().abs().sqrt();
        let shade = |_, out: f32| rgb(0xC2456E).lerp(petal, ease(0.05, 0.42, out));
        blade(
            image,
            [middle, Vec2::from_angle(random.angle())],
            vec2(size, size * random.range(0.6, 1.0)),
            outline,
            shade,
        );
    }
}

fn bark(colour: Vec3, height: f32) -> Texel {
    Texel { colour, roughness: 0.9, height, tint: 1.0 }
}

/// Short dark dashes that run round a trunk, in `rows` rows.
fn lenticels(uv: Vec2, rows: i32, seed: u32) -> f32 {
    let row = (uv.y * rows as f32) as i32;
    let along = (uv.x + hash(ivec2(row, 0), seed)) * 7.0;
    let length = hash(ivec2(along as i32 % 7, row), seed + 1) - 0.35;
    ease(0.0, 0.15, length - (along.fract() - 0.5).abs() * 1.4) * ((uv.y * rows as f32).fract() * PI).sin().powi(4)
}

/// Olive and grey plates that flake off to show cream.
pub fn plane_bark(uv: Vec2) -> Texel {
    let [outer, inner] = [31, 37].map(|seed| ease(0.0, 0.03, tiling(uv, [7, 4], 4, seed) + 0.04));
    let colour = rgb(0xB9B08C).lerp(rgb(0x858464), inner).lerp(rgb(0x665E50), outer);
    bark(colour * (1.0 + 0.25 * tiling(uv, [48, 24], 2, 41)), 0.004 * (outer + 0.5 * inner))
}

/// Dark and banded.
pub fn cherry_bark(uv: Vec2) -> Texel {
    let (band, dash) = (tiling(uv, [3, 22], 3, 43), lenticels(uv, 36, 47));
    let colour = rgb(0x33272A).lerp(rgb(0x5C4840), 0.5 + 0.7 * band).lerp(rgb(0x8A7258), dash * 0.8);
    bark(colour, 0.004 * band + 0.003 * dash)
}

/// Chalk white, with black scars.
pub fn birch_bark(uv: Vec2) -> Texel {
    let scar = ease(0.3, 0.4, tiling(uv, [3, 6], 4, 53) + 0.2 * tiling(uv, [8, 48], 1, 59));
    let white = rgb(0xD8D4C8) * (0.92 + 0.15 * tiling(uv, [2, 16], 3, 61));
    bark(white.lerp(rgb(0x24201E), scar.max(0.8 * lenticels(uv, 28, 67))), -0.004 * scar)
}
