//! Drawing on an image and reading it back. Points are in 0..1 from the top left.

use glam::{IVec2, Vec2, Vec4, ivec2};

use super::Image;
use crate::random::cell_of;

impl Image {
    /// Reads with bilinear filtering, clamped at the edges.
    pub fn sample(&self, uv: Vec2) -> Vec4 {
        let at = (uv * self.size as f32 - 0.5).clamp(Vec2::ZERO, Vec2::splat(self.size as f32 - 1.001));
        let (x, y) = (at.x as usize, at.y as usize);
        let row = |y: usize| self.texels[y * self.size + x].lerp(self.texels[y * self.size + x + 1], at.x - x as f32);
        row(y).lerp(row(y + 1), at.y - y as f32)
    }

    /// Edits the texels of a rectangle, given each one's centre.
    pub fn edit(&mut self, low: Vec2, high: Vec2, mut edit: impl FnMut(Vec2, &mut Vec4)) {
        let size = self.size as f32;
        let (first, last) =
            (cell_of(low * size).max(IVec2::ZERO), cell_of(high * size).min(IVec2::splat(self.size as i32 - 1)));
        for y in first.y..=last.y {
            for x in first.x..=last.x {
                edit((ivec2(x, y).as_vec2() + 0.5) / size, &mut self.texels[y as usize * self.size + x as usize]);
            }
        }
    }

    /// Edits the texels within `reach` of a line, given how far along it (in 0..1) and how far from it each lies.
    pub fn near_line(&mut self, from: Vec2, to: Vec2, reach: f32, mut edit: impl FnMut(f32, f32, &mut Vec4)) {
        let along = (to - from) / from.distance_squared(to).max(1e-12);
        self.edit(from.min(to) - reach, from.max(to) + reach, |at, texel| {
            let t = (at - from).dot(along).clamp(0.0, 1.0);
            edit(t, at.distance(from.lerp(to, t)), texel);
        });
    }

    /// A line with round ends, whose half width is `radius` times `shape` of the way along it.
    pub fn shaped_stroke(&mut self, [from, to]: [Vec2; 2], radius: f32, shape: impl Fn(f32) -> f32, colour: Vec4) {
        let size = self.size as f32;
        self.near_line(from, to, radius + 1.0 / size, |t, distance, texel| {
            *texel = texel.lerp(colour, ((radius * shape(t) - distance) * size + 0.5).clamp(0.0, 1.0));
        });
    }

    pub fn stroke(&mut self, ends: [Vec2; 2], radius: f32, colour: Vec4) {
        self.shaped_stroke(ends, radius, |_| 1.0, colour);
    }

    /// Fills a triangle, blending the values at its corners.
    pub fn triangle(&mut self, [a, b, c]: [Vec2; 3], values: [Vec4; 3]) {
        let area = (b - a).perp_dot(c - a);
        self.edit(a.min(b).min(c), a.max(b).max(c), |at, texel| {
            let (to_b, to_c) = ((at - a).perp_dot(c - a) / area, (b - a).perp_dot(at - a) / area);
            if to_b >= -1e-3 && to_c >= -1e-3 && to_b + to_c <= 1.001 {
                *texel = values[0] * (1.0 - to_b - to_c) + values[1] * to_b + values[2] * to_c;
            }
        });
    }

    /// Equal cells in rows of `across`, from the top left.
    pub fn atlas(across: usize, cells: &[Self]) -> Self {
        let (cell, size) = (cells[0].size, cells[0].size * across);
        let texel = |at: usize| {
            let (x, y) = (at % size, at / size);
            cells.get(y / cell * across + x / cell).map_or(Vec4::W, |image| image.texels[y % cell * cell + x % cell])
        };
        Self { size, texels: (0..size * size).map(texel).collect() }
    }
}
