//! The city's models, and how often each is placed. As in the game, the small ones are placed most.

use std::f32::consts::PI;

use glam::Vec3;

use super::finishes::Finishes;
use super::{Counts, MEAN_TRIANGLES, Spent};
use crate::forza::{Asset, Category, Family, Lod, Model, Template, Track, Value};
use crate::modelling::nature::{self, Crown};
use crate::modelling::{Mesh, Vertex};
use crate::random::Random;

/// The width and height of a facade module, and the length of a barrier.
pub const BAY: f32 = 4.0;
pub const STOREY: f32 = 3.4;
/// Triangle counts are spread evenly by their logarithm between these, which gives the game's mean of 2,300.
const TRIANGLES: [f32; 2] = [60.0, 12_000.0];
const BARRIER_TRIANGLES: usize = 960;

/// Templates, each with the number of its placements.
pub type Deck = Vec<(Template, usize)>;

pub struct Kit {
    pub facades: Deck,
    pub props: Deck,
    pub trees: Deck,
    pub barriers: Deck,
    /// Each is placed once, by hand.
    pub landmarks: Vec<Asset>,
}

impl Kit {
    pub fn new(track: &mut Track, counts: Counts, spent: Spent, finishes: &mut Finishes) -> Self {
        let mut random = Random::new(12);
        let models = counts.models.saturating_sub(spent.models).max(6);
        let [trees, barriers, landmarks] = [100, 70, 8].map(|share| (models / share).max(1));
        let modules = models - trees - barriers - landmarks;
        let tree_placements = counts.placements / 40;
        let mut triangles = spent.triangles + counts.pieces * BARRIER_TRIANGLES;

        let trees = shares(tree_placements, &vec![1.0; trees]).into_iter().enumerate().map(|(index, count)| {
            let crown = Crown { fork: 2.6, height: 8.0, radius: 3.0, boughs: 12, card: 0.8, seed: index as u32 };
            let plant = nature::broadleaf(crown, 14);
            triangles += count * (plant.wood.triangles.len() + plant.leaves.triangles.len());
            let model =
                Model::new(Lod::Level(0)).part(plant.wood, &finishes.take()).part(plant.leaves, &finishes.leaves);
            let name = format!("tre_plane_{index:04}");
            let asset = track.library_asset(Category::Trees, &name, [model]);
            (track.seasonal_template(Category::Trees, &name, [&asset; 4], Some(&asset)), count)
        });
        let trees = trees.collect();

        let parts = finishes.share(barriers + landmarks + modules);
        let barriers = shares(counts.pieces, &vec![1.0; barriers]).into_iter().enumerate().map(|(index, count)| {
            let model = assemble(parts, finishes, true, |part| rail(part, parts));
            (track.template(Category::Barriers, &format!("bar_railing_{index:04}"), [model]), count)
        });
        let barriers = barriers.collect();

        let mut size = || (TRIANGLES[0] * (TRIANGLES[1] / TRIANGLES[0]).powf(random.unit())) as usize;
        let landmarks: Vec<_> = (0..landmarks).map(|_| size()).collect();
        let sizes: Vec<_> = (0..modules).map(|_| size()).collect();
        triangles += landmarks.iter().sum::<usize>();
        let placements = counts.placements.saturating_sub(spent.placements + tree_placements + counts.pieces);
        let placements = placements.saturating_sub(landmarks.len()).max(modules);
        let mean = (counts.placements * MEAN_TRIANGLES).saturating_sub(triangles) as f64 / placements as f64;

        let landmarks = landmarks.into_iter().enumerate().map(|(index, size)| {
            let model = assemble(parts, finishes, false, |part| turned(part, parts, size, [2.0, 7.0], &mut random));
            track.asset(&format!(r"models\landmarks\lmk_tank_{index:04}"), [model])
        });
        let mut kit = Self { facades: vec![], props: vec![], trees, barriers, landmarks: landmarks.collect() };
        for (index, (size, count)) in sizes.iter().zip(popularity(&sizes, placements, mean)).enumerate() {
            if index % 4 == 1 {
                let model =
                    assemble(parts, finishes, false, |part| turned(part, parts, *size, [0.3, 1.4], &mut random));
                kit.props.push((track.template(Category::Props, &format!("prp_bollard_{index:05}"), [model]), count));
            } else {
                let model = assemble(parts, finishes, false, |part| facade(part, parts, *size, &mut random));
                let template = track.template(Category::Buildings, &format!("bld_facade_{index:05}"), [model]);
                kit.facades.push((template, count));
            }
        }
        kit
    }
}

/// Divides `total` by weight, giving each at least one if it can.
fn shares(total: usize, weights: &[f64]) -> Vec<usize> {
    let least = usize::from(total >= weights.len());
    let per_weight = (total - least * weights.len()) as f64 / weights.iter().sum::<f64>();
    let (mut due, mut given) = (0.0, 0);
    let share = |weight: &f64| {
        due += weight * per_weight;
        let before = std::mem::replace(&mut given, due.round() as usize);
        least + given - before
    };
    weights.iter().map(share).collect()
}

/// Placements for each model, falling with its size so that a placement has `mean` triangles.
fn popularity(sizes: &[usize], placements: usize, mean: f64) -> Vec<usize> {
    let with = |power: f64| shares(placements, &Vec::from_iter(sizes.iter().map(|&size| (size as f64).powf(-power))));
    let (mut low, mut high) = (0.0, 2.0);
    for _ in 0..20 {
        let middle = f64::midpoint(low, high);
        let triangles: usize = with(middle).iter().zip(sizes).map(|(count, size)| count * size).sum();
        (low, high) = if triangles as f64 > mean * placements as f64 { (middle, high) } else { (low, middle) };
    }
    with(low)
}

fn assemble(parts: usize, finishes: &mut Finishes, bends: bool, mut mesh: impl FnMut(usize) -> Mesh) -> Model {
    (0..parts).fold(Model::new(Lod::Level(0)), |model, part| {
        let mut material = finishes.take();
        while bends && material.family == Family::Glass {
            material = finishes.take();
        }
        model.part(mesh(part), &if bends { material.with("SplineDeform", Value::ON) } else { material })
    })
}

/// One band of a wall that faces -z: mouldings with a crease at each, so that it has about a vertex to a triangle.
fn facade(part: usize, parts: usize, triangles: usize, random: &mut Random) -> Mesh {
    let quads = (triangles / parts / 2).max(1);
    let rows = (quads / 16).clamp(1, 24);
    let step = STOREY / (parts * rows) as f32;
    let depth = |row: usize| if row.is_multiple_of(rows) { 0.0 } else { -random.range(0.0, step.min(0.1)) };
    let profile: Vec<_> = (0..=rows).map(depth).zip(part * rows..).map(|(z, row)| [z, row as f32 * step]).collect();
    Mesh::faceted(&profile, BAY, quads / rows)
}

/// One stretch of something turned on a lathe, within a radius and a height.
fn turned(part: usize, parts: usize, triangles: usize, [radius, height]: [f32; 2], random: &mut Random) -> Mesh {
    let quads = (triangles / parts / 2).max(3);
    let rows = (quads / 16).clamp(1, 48);
    let point = |row: usize| {
        let share = (part * rows + row) as f32 / (parts * rows) as f32;
        let bulge = if row.is_multiple_of(rows) { 1.0 } else { random.range(0.95, 1.05) };
        [radius * bulge * (0.05 + (PI * (0.3 + 0.7 * share)).sin()), height * share]
    };
    Mesh::lathe(&Vec::from_iter((0..=rows).map(point)), quads / rows)
}

/// One rail of a railing.
fn rail(part: usize, parts: usize) -> Mesh {
    let segments = (BARRIER_TRIANGLES / parts / 16).max(1);
    let height = (part + 1) as f32 / parts as f32;
    let spine = (0..=segments).map(|step| (Vec3::new(BAY * step as f32 / segments as f32, height, 0.0), 0.03));
    Mesh::tube(&Vec::from_iter(spine), 8).edited(|vertex: &mut Vertex| vertex.uv.y /= BAY)
}
