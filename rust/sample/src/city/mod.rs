//! The `city` preset: a downtown as dense as the game's, for measuring speed and memory.
//!
//! Everything is laid out in metres east and north of the south-west corner, and moved to `ORIGIN` as it is placed.

mod finishes;
mod ground;
mod kit;
mod streets;
mod turf;

use glam::{DVec3, Vec3, dvec3, vec3};

use crate::forza::{Landmark, Race, RaceNode, Track};
use crate::{Factors, File, Summary, View};
use finishes::Finishes;
use streets::{PITCH, Streets};

/// The south-west corner, which is a corner of the terrain's clusters.
const ORIGIN: DVec3 = dvec3(-1792.0, 32.0, -5120.0);
const RACE: u32 = 201;
/// Placed triangles for each placement.
const MEAN_TRIANGLES: usize = 600;

/// What the city holds in summer.
#[derive(Clone, Copy)]
struct Counts {
    blocks: usize,
    placements: usize,
    pieces: usize,
    models: usize,
    materials: usize,
    textures: usize,
}

impl Counts {
    fn new(scale: f64, factors: Factors) -> Self {
        let scaled = |count: f64, least: usize| ((count * scale).round() as usize).max(least);
        Self {
            blocks: scaled(144.0, 1),
            placements: scaled(100_000.0 * factors.placements, 50),
            pieces: scaled(5000.0, 4),
            models: scaled(1500.0 * factors.models, 10),
            materials: scaled(6000.0 * factors.materials, 10),
            textures: scaled(2500.0, 10),
        }
    }
}

fn world(local: Vec3) -> DVec3 {
    ORIGIN + local.as_dvec3()
}

pub fn build(scale: f64, factors: Factors, has_turf: bool) -> (Vec<File>, Summary) {
    let mut track = Track::new("City");
    let summary = add(&mut track, scale, factors, has_turf);
    (track.into_files(), summary)
}

/// Adds the city to a track.
pub fn add(track: &mut Track, scale: f64, factors: Factors, has_turf: bool) -> Summary {
    let counts = Counts::new(scale, factors);
    let streets = Streets::new(counts.blocks);
    let side = streets.side();
    let mut finishes = Finishes::new(track, counts);
    let surface = if has_turf { turf::add(track, side) } else { finishes.asphalt.clone() };
    let ground = ground::add(track, &streets, &surface, &mut finishes);
    let kit = kit::Kit::new(track, counts, ground, &mut finishes);
    streets.fill(track, &kit);

    let crossing = vec3(1.0, 0.0, 1.0) * (side / PITCH / 2.0).floor() * PITCH;
    track.landmarks.push(Landmark {
        name: "crossing",
        title: ["Crossing", "Kreuzung", "交差点"],
        centre: world(crossing),
        radius: f64::from(side) / 4.0,
    });
    let node = |step: usize| RaceNode {
        position: world(crossing.with_x(4.0 * step as f32)),
        to_left_edge: Vec3::Z * 5.0,
        up: Vec3::Y,
    };
    let title = ["Downtown Dash", "Innenstadt-Sprint", "都心スプリント"];
    track.races.push(Race { id: RACE, title, nodes: (0..=side as usize / 4).map(node).collect() });
    let view = |name: &str, eye: Vec3, target: Vec3| {
        let [eye, target] = [eye, target].map(|at| world(at).round().to_array());
        View { name: name.to_owned(), eye, target, lens_mm: 24.0 }
    };
    let views = vec![
        view("downtown", vec3(-0.1, 0.4, -0.15) * side, vec3(0.4, 0.0, 0.4) * side),
        view("street", crossing + vec3(-12.0, 2.0, 1.0), crossing + vec3(40.0, 8.0, 0.0)),
    ];
    let region = [ORIGIN.x, ORIGIN.z, ORIGIN.x + f64::from(side), ORIGIN.z + f64::from(side)];
    Summary { format: 1, region, race: RACE, views }
}

/// What part of the city's counts is used up.
#[derive(Clone, Copy)]
pub struct Spent {
    pub models: usize,
    pub placements: usize,
    pub triangles: usize,
}
