//! Styles, and the models for them, that need no game.

mod pictures;
mod shapes;

use std::sync::Arc;

use glam::DVec3;

pub use pictures::{PICTURES, Picture};
use shapes::{Along, Modeller, disc, mirrored};

use crate::mesh::PolyMesh;
use crate::style::Style;
use crate::{Library, Source, SourceParts};

const STYLES: [(&str, &str); 13] = [
    ("guard_rail", include_str!("guard_rail.json")),
    ("wall", include_str!("wall.json")),
    ("fence", include_str!("fence.json")),
    ("railway", include_str!("railway.json")),
    ("power_line", include_str!("power_line.json")),
    ("rail_crossing", include_str!("rail_crossing.json")),
    ("barrier_t_junction", include_str!("barrier_t_junction.json")),
    ("barrier_opening", include_str!("barrier_opening.json")),
    ("dashed_line", include_str!("dashed_line.json")),
    ("solid_line", include_str!("solid_line.json")),
    ("arrows", include_str!("arrows.json")),
    ("patches", include_str!("patches.json")),
    ("tyre_marks", include_str!("tyre_marks.json")),
];

/// A plain material of a built-in model.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Finish {
    /// The name shown to the user.
    pub name: &'static str,
    /// Linear RGB.
    pub colour: [f32; 3],
    /// From 0 to 1.
    pub roughness: f32,
    /// From 0 to 1.
    pub metallic: f32,
    /// The size of the mottling on it, in metres.
    pub grain: f32,
}

const fn finish(name: &'static str, colour: [f32; 3], roughness: f32, metallic: f32, grain: f32) -> Finish {
    Finish { name, colour, roughness, metallic, grain }
}

const STEEL: Finish = finish("Galvanised Steel", [0.52, 0.54, 0.56], 0.45, 0.8, 0.25);
const CONCRETE: Finish = finish("Cast Concrete", [0.42, 0.41, 0.38], 0.9, 0.0, 0.4);
const TIMBER: Finish = finish("Weathered Timber", [0.23, 0.14, 0.075], 0.8, 0.0, 0.2);
const BALLAST: Finish = finish("Ballast Stone", [0.17, 0.16, 0.15], 0.95, 0.0, 0.04);
const RUST: Finish = finish("Rusted Steel", [0.13, 0.06, 0.035], 0.75, 0.2, 0.15);
const BRIGHT: Finish = finish("Polished Steel", [0.6, 0.6, 0.62], 0.25, 1.0, 1.0);
const REFLECTOR: Finish = finish("Amber Reflector", [0.9, 0.35, 0.02], 0.3, 0.0, 1.0);
const CABLE: Finish = finish("Black Cable", [0.02, 0.02, 0.02], 0.5, 0.0, 1.0);

/// Every material that a preset names.
pub const FINISHES: [Finish; 8] = [STEEL, CONCRETE, TIMBER, BALLAST, RUST, BRIGHT, REFLECTOR, CABLE];

/// A built-in module or profile.
#[derive(Debug, Clone)]
pub struct Model {
    /// The name by which the presets know it.
    pub name: &'static str,
    /// Its geometry.
    pub mesh: PolyMesh,
    /// One for each material slot.
    pub finishes: Vec<Finish>,
    /// Points for wires.
    pub anchors: Vec<(&'static str, DVec3)>,
}

/// The names of the presets.
pub fn names() -> [&'static str; 13] {
    STYLES.map(|(name, _)| name)
}

/// A preset by name.
pub fn style(name: &str) -> Option<Style> {
    let (_, json) = STYLES.iter().find(|(known, _)| *known == name)?;
    Some(Style::from_json(json).expect("the presets are tested"))
}

/// The sources of all presets.
pub fn library() -> Library {
    let source = |model: Model| {
        let anchors = model.anchors.iter().map(|&(name, point)| (name.into(), point)).collect();
        let parts = SourceParts { meshes: vec![model.mesh], anchors, ..SourceParts::default() };
        (model.name.into(), Arc::new(Source::new(parts).expect("the presets are tested")))
    };
    models().into_iter().map(source).collect()
}

/// The models of all presets.
pub fn models() -> Vec<Model> {
    let model = |name, finishes: &[Finish], build: &dyn Fn(&mut Modeller)| {
        let mut modeller = Modeller::default();
        build(&mut modeller);
        Model { name, mesh: modeller.finish(), finishes: finishes.into(), anchors: Vec::new() }
    };
    let anchors = [("Wire Left", 0.7), ("Wire Right", -0.7)].map(|(name, y)| (name, DVec3::new(0.0, y, 6.72)));
    vec![
        model("Guard Rail", &[STEEL, REFLECTOR], &guard_rail),
        model("Guard Rail Start", &[STEEL], &|modeller| terminal(modeller, [-3.0, 0.0])),
        model("Guard Rail End", &[STEEL], &|modeller| terminal(modeller, [0.0, 3.0])),
        model("Concrete Wall", &[CONCRETE], &wall),
        model("Fence Panel", &[TIMBER], &fence_panel),
        model("Fence Post", &[TIMBER], &fence_post),
        model("Rail Profile", &[RUST, BRIGHT], &rail),
        model("Ballast Profile", &[BALLAST], &ballast),
        model("Sleeper", &[CONCRETE, RUST], &sleeper),
        model("Check Rail End", &[RUST, BRIGHT], &check_rail_end),
        model("Crossing Bearer", &[CONCRETE], &|modeller| bearer(modeller, 0.21)),
        model("Concrete Pier", &[CONCRETE], &pier),
        Model { anchors: anchors.into(), ..model("Power Pole", &[TIMBER, CONCRETE], &pole) },
    ]
}

/// A W-beam, 310 mm deep, whose corrugations face the road on its right.
fn beam(modeller: &mut Modeller, extent: [f64; 2]) {
    let face = (0..=16).map(|step| f64::from(step) / 16.0).map(|t| {
        let wave = (1.0 - (2.0 * std::f64::consts::TAU * t).cos()) / 2.0;
        [-0.08 * wave, 0.44 + 0.31 * t]
    });
    let outline: Vec<[f64; 2]> = face.clone().chain(face.rev().map(|[y, z]| [y + 0.006, z])).collect();
    modeller.prism(Along::X, extent, &outline);
}

fn guard_rail(modeller: &mut Modeller) {
    beam(modeller, [0.0, 4.0]);
    modeller.rigid = true;
    for x in [1.0, 3.0] {
        let channel = [[-0.03, 0.1], [0.03, 0.1], [0.03, 0.108], [-0.022, 0.108]];
        let channel = channel.into_iter().chain(channel.into_iter().rev().map(|[a, y]| [a, 0.31 - y]));
        modeller.prism(Along::Z, [-0.3, 0.72], &channel.map(|[a, y]| [x + a, y]).collect::<Vec<_>>());
        modeller.block([x - 0.03, 0.004, 0.5], [x + 0.03, 0.1, 0.69]);
        modeller.prism(Along::Y, [-0.018, 0.003], &disc([0.595, x], 0.016, 6));
    }
    modeller.material = 1;
    modeller.block([1.96, -0.05, 0.568], [2.04, -0.02, 0.622]);
}

/// The beam ramps into the ground at the end of `extent` that is not zero.
fn terminal(modeller: &mut Modeller, extent: [f64; 2]) {
    beam(modeller, extent);
    let far = extent[0] + extent[1];
    modeller.shear(DVec3::new(0.0, 0.15, -0.76) / far);
    modeller.rigid = true;
    modeller.block([far / 3.0 - 0.03, 0.056, -0.3], [far / 3.0 + 0.03, 0.16, 0.45]);
}

/// A safety-shape barrier, with a 20 mm joint between castings and drainage slots under it.
fn wall(modeller: &mut Modeller) {
    let body = mirrored(&[[0.3, 0.07], [0.3, 0.1], [0.125, 0.33], [0.08, 0.79], [0.06, 0.81]]);
    modeller.prism(Along::X, [0.01, 2.99], &body);
    for [from, to] in [[0.01, 0.5], [1.0, 2.0], [2.5, 2.99]] {
        modeller.block([from, -0.3, -0.1], [to, 0.3, 0.07]);
    }
    modeller.block([0.0, -0.04, -0.1], [3.0, 0.04, 0.72]);
}

fn fence_panel(modeller: &mut Modeller) {
    for z in [0.3, 0.85] {
        modeller.block([0.0, -0.02, z], [2.0, 0.02, z + 0.08]);
    }
    modeller.rigid = true;
    for x in (0..12).map(|picket| 0.175 + 0.15 * f64::from(picket)) {
        let outline = [[0.08, x - 0.045], [0.08, x + 0.045], [1.08, x + 0.045], [1.15, x], [1.08, x - 0.045]];
        modeller.prism(Along::Y, [-0.04, -0.02], &outline);
    }
}

fn fence_post(modeller: &mut Modeller) {
    modeller.block([-0.055, -0.055, -0.3], [0.055, 0.055, 1.22]).block([-0.07, -0.07, 1.22], [0.07, 0.07, 1.25]);
}

/// A flat-bottomed rail, 172 mm high, with a 72 mm head whose top is worn bright.
fn rail(modeller: &mut Modeller) {
    let half =
        [[0.075, 0.0], [0.075, 0.011], [0.02, 0.028], [0.009, 0.04], [0.009, 0.115], [0.036, 0.13], [0.036, 0.16]];
    modeller.prism(Along::X, [0.0, 1.0], &mirrored(&half));
    modeller.material = 1;
    modeller.prism(Along::X, [0.0, 1.0], &mirrored(&[[0.0355, 0.1605], [0.033, 0.167], [0.025, 0.171], [0.0, 0.172]]));
}

fn ballast(modeller: &mut Modeller) {
    modeller.prism(Along::X, [0.0, 1.0], &mirrored(&[[2.5, -0.15], [1.8, 0.28], [1.6, 0.33], [1.3, 0.3]]));
}

/// The rail's end flares away from the running rail on its left, to gather a wheel's flange.
fn check_rail_end(modeller: &mut Modeller) {
    rail(modeller);
    modeller.scale(DVec3::new(0.45, 1.0, 1.0)).shear(DVec3::new(0.0, -0.14, 0.0));
}

fn bearer(modeller: &mut Modeller, height: f64) {
    let section = mirrored(&[[0.13, 0.0], [0.11, height - 0.01], [0.095, height]]);
    modeller.prism(Along::Y, [-1.25, 1.25], &section.iter().map(|&[x, z]| [z, x]).collect::<Vec<_>>());
}

/// The pier covers the joint between walls that meet at any angle.
fn pier(modeller: &mut Modeller) {
    modeller.prism(Along::Z, [-0.1, 0.9], &disc([0.0; 2], 0.62, 24)).prism(
        Along::Z,
        [0.9, 0.97],
        &disc([0.0; 2], 0.66, 24),
    );
}

fn sleeper(modeller: &mut Modeller) {
    bearer(modeller, 0.2);
    modeller.material = 1;
    for y in [-0.7535, 0.7535] {
        modeller.block([-0.08, y - 0.15, 0.2], [0.08, y + 0.15, 0.21]);
        for clip in [y - 0.09, y + 0.09] {
            modeller.block([-0.04, clip - 0.03, 0.21], [0.04, clip + 0.03, 0.24]);
        }
    }
}

fn pole(modeller: &mut Modeller) {
    modeller.prism(Along::Z, [-0.5, 7.0], &disc([0.0; 2], 0.11, 12)).block([-0.05, -0.85, 6.5], [0.05, 0.85, 6.6]);
    modeller.material = 1;
    for y in [-0.7, 0.7] {
        modeller.prism(Along::Z, [6.6, 6.72], &disc([0.0, y], 0.035, 10));
    }
}
