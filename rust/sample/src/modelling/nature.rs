//! Trees, bushes and boulders. Leaf cards show one quarter of a 2 x 2 atlas, whose later quarters are lighter.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::{Mesh, Vertex, raised};
use crate::random::{Random, fractal, mix};

/// The turn between neighbours that spreads them most evenly round a stem.
const GOLDEN_ANGLE: f32 = 2.399_963;

#[derive(Default)]
pub struct Plant {
    pub wood: Mesh,
    pub leaves: Mesh,
}

/// The outline of a broadleaf tree or a bush.
#[derive(Clone, Copy)]
pub struct Crown {
    /// The height at which the trunk forks.
    pub fork: f32,
    pub height: f32,
    pub radius: f32,
    pub boughs: usize,
    /// Half the side of a leaf card.
    pub card: f32,
    pub seed: u32,
}

fn in_quarter(card: Mesh, lightness: f32) -> Mesh {
    let quarter = ((lightness * 4.0) as u32).min(3);
    card.edited(|vertex| vertex.uv = (vertex.uv + vec2((quarter % 2) as f32, (quarter / 2) as f32)) / 2.0)
}

/// A trunk that forks into boughs, each ending in a clump of `cards` cards.
pub fn broadleaf(crown: Crown, cards: usize) -> Plant {
    let mut random = Random::new(crown.seed);
    let girth = crown.radius * 0.06;
    let fork = vec3(random.spread(0.3), crown.fork, random.spread(0.3));
    let trunk = [(Vec3::NEG_Y, girth * 1.6), (fork * 0.2, girth * 1.1), (fork, girth * 0.85)];
    let mut plant = Plant { wood: Mesh::tube(&trunk, 7), leaves: Mesh::default() };
    let centre = Vec3::Y * mix(crown.fork, crown.height, 0.35);
    let clump = crown.radius * 0.31;
    let reach = vec3(crown.radius - clump, crown.height - centre.y - clump, crown.radius - clump);
    for bough in 0..crown.boughs {
        let rise = 1.0 - 1.35 * (bough as f32 + 0.5) / crown.boughs as f32;
        let heading = Vec2::from_angle(bough as f32 * GOLDEN_ANGLE + random.spread(0.4));
        let outward = raised(heading * (1.0 - rise * rise).sqrt(), rise);
        let tip = centre + outward * reach * random.range(0.62, 1.25);
        let elbow = fork.lerp(tip, 0.5) + random.direction() * clump * 0.3;
        plant.wood.add(Mesh::tube(&[(fork * 0.9, girth * 0.42), (elbow, girth * 0.22), (tip, girth * 0.06)], 4));
        for _ in 0..3 {
            let end = tip + (random.direction() + outward * 0.4) * clump * 0.8;
            plant
                .wood
                .add(Mesh::tube(&[(elbow.lerp(tip, random.range(0.0, 0.5)), girth * 0.11), (end, girth * 0.03)], 3));
        }
        let lightness = 0.35 + 0.3 * rise + random.spread(0.25);
        // A generator of its own keeps the boughs the same whatever the number of cards.
        let mut random = Random::new(random.word());
        for _ in 0..cards {
            let out = (random.direction() + outward * 0.5 + Vec3::Y * 0.3).normalize();
            let normal = (out + random.direction() * 0.55 + Vec3::Y * 0.35).normalize();
            let up = (outward + random.direction()).reject_from_normalized(normal).normalize();
            let size = crown.card * random.range(0.8, 1.2);
            let at = tip + out * vec3(1.0, 0.7, 1.0) * clump * random.range(0.55, 1.0);
            let card = Mesh::card(at, normal.cross(up) * size, up * size).edited(|vertex| {
                vertex.normal = (normal + (vertex.position - tip).normalize() * 0.6 + outward * 0.4).normalize();
            });
            plant.leaves.add(in_quarter(card, lightness + random.spread(0.25)));
        }
    }
    plant
}

/// A straight trunk under a spire of drooping fronds.
pub fn conifer(height: f32, radius: f32, fronds: usize, seed: u32) -> Plant {
    let mut random = Random::new(seed);
    let trunk = [(Vec3::NEG_Y, 0.4), (Vec3::Y, 0.27), (Vec3::Y * height * 0.95, 0.03)];
    let mut plant = Plant { wood: Mesh::tube(&trunk, 6), leaves: Mesh::default() };
    for frond in 0..fronds {
        let down = ((frond as f32 + 0.3) / fronds as f32).powf(0.75);
        let root = Vec3::Y * height * (1.0 - 0.76 * down);
        let out = raised(Vec2::from_angle(frond as f32 * GOLDEN_ANGLE + random.spread(0.3)), 0.0);
        let reach = radius * (0.08 + (down * 1.9).sin().powf(1.1) * 0.92) * random.range(0.75, 1.15);
        let droop = (0.5 + reach * 0.6) * random.range(0.7, 1.3);
        let side = (out.cross(Vec3::Y) + Vec3::Y * random.spread(0.35)) * (0.2 + reach * 0.36);
        let card = Mesh::grid(3, 2, |row, column| {
            let (t, across) = (row as f32 / 2.0, column as f32);
            let position = root + out * reach * t - Vec3::Y * droop * t * (0.4 + 0.6 * t) + side * (1.0 - 2.0 * across);
            Vertex::new(position, (out * (0.4 + t) + Vec3::Y).normalize(), vec2(across, 1.0 - t))
        });
        plant.leaves.add(in_quarter(card, 0.7 - 0.45 * down + random.spread(0.3)));
    }
    plant
}

/// Upright cards that cross at the origin.
pub fn crossed_cards(half_width: f32, height: f32, count: usize) -> Mesh {
    let card = Mesh::card(Vec3::Y * height * 0.45, Vec3::X * half_width, Vec3::Y * height * 0.55);
    (0..count).map(|index| card.clone().turned(PI * index as f32 / count as f32)).collect()
}

/// A clump of grass about a metre high: cards that lean out from its middle, with their fronts to the sky.
pub fn tussock(cards: usize, seed: u32) -> Mesh {
    let mut random = Random::new(seed);
    let card = |index: usize| {
        let out = raised(Vec2::from_angle(index as f32 * GOLDEN_ANGLE), 0.0);
        let up = (Vec3::Y + out * random.range(0.2, 0.9)).normalize() * random.range(0.4, 0.65);
        Mesh::card(out * random.range(0.0, 0.45) + up - Vec3::Y * 0.1, Vec3::Y.cross(out) * 0.55, up)
    };
    (0..cards).map(card).collect()
}

/// A ball of about 1 m radius with flat faces knocked off it.
pub fn boulder(rings: usize, seed: u32) -> Mesh {
    let mut random = Random::new(seed);
    let faces: Vec<_> = (0..22).map(|_| (random.direction(), random.range(0.6, 0.95))).collect();
    let surface = |out: Vec3| {
        let radius =
            faces.iter().fold(1.1f32, |radius, &(normal, depth)| radius.min(depth / out.dot(normal).max(0.01)));
        out * (radius + 0.05 * fractal(out.xz() * 3.0 + out.y * 2.0, 2, seed))
    };
    Mesh::grid(rings + 1, 2 * rings + 1, |row, column| {
        let uv = vec2(column as f32 / (2 * rings) as f32, 1.0 - row as f32 / rings as f32);
        let pitch = PI * mix(0.001, 0.999, uv.y);
        let out = raised(Vec2::from_angle(uv.x * TAU) * pitch.sin(), pitch.cos());
        let (first, second) = out.any_orthonormal_pair();
        let [a, b] = [first, second].map(|step| surface((out + step * 0.05).normalize()) - surface(out));
        Vertex { masks: [0, 255, 0, 255], ..Vertex::new(surface(out), a.cross(b).normalize(), uv * vec2(2.0, 1.0)) }
    })
}
