//! The `trees` preset: a town plaza with planes, cherries and birches, as a level of Shaun White Skateboarding.

mod foliage;
mod growing;
mod materials;
mod plaza;
mod species;

use glam::{Affine3A, Quat, Vec2, Vec3, vec2};

use crate::anvil::Level;
use crate::modelling::raised;
use crate::random::Random;
use crate::{File, Summary, View};
use materials::Materials;
use species::Species;

/// How many trees stand at scale 1. More go into a wood round the town.
const TREES: f32 = 50.0;
/// The distance between the trees of that wood, in metres.
const SPACING: f32 = 8.0;

/// Points of a square grid outside the town, nearest first.
fn wood() -> impl Iterator<Item = Vec2> {
    let ring = |ring: i32| {
        let side = (-ring..ring).map(move |step| vec2(ring as f32, step as f32) * SPACING);
        side.flat_map(|point| [point, point.perp(), -point, -point.perp()])
    };
    (8..).flat_map(ring)
}

pub fn build(scale: f32) -> (Vec<File>, Summary) {
    let mut level = Level::default();
    let materials = Materials::add(&mut level);
    let visuals = Species::ALL.map(|species| species.add(&mut level, &materials));

    let mut random = Random::new(7);
    let wild = wood().zip(Species::ALL.into_iter().cycle());
    let wild = wild.map(|(at, species)| (species, raised(at + Vec2::from_angle(at.x * at.y) * 2.0, 0.0)));
    let mut reach = plaza::TOWN;
    let count = (TREES * scale).ceil() as usize;
    for (number, (species, foot)) in plaza::planting().into_iter().chain(wild).take(count).enumerate() {
        let (size, turn) = (Vec3::splat(random.range(0.88, 1.1)), Quat::from_rotation_y(random.angle()));
        let transform = Affine3A::from_scale_rotation_translation(size, turn, foot);
        level.place(&format!("Plaza_Tree_{number:04}"), transform, &visuals[species as usize]);
        reach = reach.max(foot.abs().max_element() + SPACING);
    }
    plaza::build(&mut level, &materials, reach);

    let view = |name: &str, eye, target, lens_mm| View { name: name.into(), eye, target, lens_mm };
    let views = vec![
        view("plaza", [-4.2, -20.5, 2.1], [4.5, 2.0, 3.9], 26.0),
        view("roofs", [-24.0, -27.0, 17.0], [2.0, 2.0, 1.0], 30.0),
    ];
    let region = [-reach, -reach, reach, reach].map(f64::from);
    (vec![("DataPC_01.forge".into(), level.finish())], Summary { format: 1, region, race: 0, views })
}
