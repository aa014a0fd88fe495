//! Repeatable random numbers and noise.

use glam::{IVec2, Vec2, Vec3, ivec2, vec3};

fn scramble(mut word: u32) -> u32 {
    word = (word ^ (word >> 16)).wrapping_mul(0x7FEB_352D);
    word = (word ^ (word >> 15)).wrapping_mul(0x846C_A68B);
    word ^ (word >> 16)
}

fn to_unit(word: u32) -> f32 {
    (word >> 8) as f32 / (1 << 24) as f32
}

pub struct Random(u32);

impl Random {
    pub fn new(seed: u32) -> Self {
        Self(scramble(seed))
    }

    pub fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9);
        scramble(self.0)
    }

    /// A number in 0..1.
    pub fn unit(&mut self) -> f32 {
        to_unit(self.word())
    }

    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// A number within `reach` of zero.
    pub fn spread(&mut self, reach: f32) -> f32 {
        self.range(-reach, reach)
    }

    pub fn angle(&mut self) -> f32 {
        self.range(0.0, std::f32::consts::TAU)
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.unit() < probability
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.word() as usize % choices.len()]
    }

    pub fn direction(&mut self) -> Vec3 {
        let y = self.spread(1.0);
        let flat = Vec2::from_angle(self.angle()) * (1.0 - y * y).sqrt();
        vec3(flat.x, y, flat.y)
    }
}

/// A number in 0..1 for each lattice point.
pub fn hash(cell: IVec2, seed: u32) -> f32 {
    let (x, y) = (cell.x as u32, cell.y as u32);
    to_unit(scramble(x.wrapping_mul(0x8DA6_B343) ^ y.wrapping_mul(0xD816_3841) ^ seed.wrapping_mul(0xCB1A_B31F)))
}

/// Rounds down without the library call that `floor` costs on baseline x86-64.
pub fn cell_of(point: Vec2) -> IVec2 {
    let down = |value: f32| value as i32 - i32::from(value < value as i32 as f32);
    ivec2(down(point.x), down(point.y))
}

fn interpolate(point: Vec2, corner: impl Fn(IVec2) -> f32) -> f32 {
    let cell = cell_of(point);
    let t = point - cell.as_vec2();
    let t = t * t * (3.0 - 2.0 * t);
    let row = |y| mix(corner(cell + ivec2(0, y)), corner(cell + ivec2(1, y)), t.x);
    mix(row(0), row(1), t.y) * 2.0 - 1.0
}

/// Smooth noise in -1..1 with features one unit apart.
pub fn noise(point: Vec2, seed: u32) -> f32 {
    interpolate(point, |cell| hash(cell, seed))
}

/// Octaves of noise, each turned to hide the lattice.
pub fn fractal(mut point: Vec2, octaves: u32, seed: u32) -> f32 {
    let (mut sum, mut weight) = (0.0, 0.6);
    for octave in 0..octaves {
        point = Vec2::new(0.8, 0.6).rotate(point);
        sum += weight * noise(point, seed + octave);
        point *= 2.03;
        weight *= 0.5;
    }
    sum
}

/// Octaves of noise that repeat over the unit square, the first with `cells` features along each axis.
pub fn tiling(uv: Vec2, cells: [i32; 2], octaves: u32, seed: u32) -> f32 {
    let octave = |octave: u32| {
        let period = IVec2::from(cells) << octave;
        let value = interpolate(uv * period.as_vec2(), |cell| hash(cell.rem_euclid(period), seed + octave));
        value * 0.6 / (1 << octave) as f32
    };
    (0..octaves).map(octave).sum()
}

pub fn mix(from: f32, to: f32, t: f32) -> f32 {
    from + (to - from) * t
}

/// Eases from 0 at `from` to 1 at `to`, which may be the smaller.
pub fn ease(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
