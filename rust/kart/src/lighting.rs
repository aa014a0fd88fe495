//! A track's sun, sky and lamps.

use std::f32::consts::PI;
use std::path::{Path, PathBuf};

use glam::{DQuat, DVec3, Vec3};
use trackside_scene::{Glow, Lamp, Report, Sky, SkyFace, Sun, Surround, from_srgb};

use crate::assemble::Assembly;
use crate::axes;
use crate::files::Files;
use crate::format::scene::{Light, Lighting};
use crate::pictures::{self, Role};

pub const LIGHTS: &str = "Lights";

/// The game's tone curve is near Blender's Standard view with this exposure.
const EXPOSURE: f32 = 0.65;
/// The strengths at which a world lights a surface as the game's two kinds of ambient light do.
const AMBIENT_BOX_STRENGTH: f32 = 0.74;
const AMBIENT_COLOUR_STRENGTH: f32 = 2.9;
const USUAL_AMBIENT: [f32; 3] = [120.0 / 255.0; 3];
/// A white surface shows 20 e (1 − d/R) / (1 + d²). At d = R/2 that takes these watts for each unit of e.
const WATTS: f64 = 400.0;

/// Where each of a box's six pictures lies, its right, and its up.
const FACES: [[Vec3; 3]; 6] = [
    [Vec3::Z, Vec3::NEG_Y, Vec3::NEG_X],
    [Vec3::NEG_Z, Vec3::Y, Vec3::NEG_X],
    [Vec3::X, Vec3::NEG_Y, Vec3::Z],
    [Vec3::NEG_X, Vec3::Y, Vec3::Z],
    [Vec3::NEG_Y, Vec3::NEG_X, Vec3::Z],
    [Vec3::Y, Vec3::X, Vec3::Z],
];

/// `lighting` is from the file at `path`.
pub fn sky(lighting: &Lighting, path: &Path, files: &Files, assembly: &mut Assembly) -> Sky {
    let stored = lighting.to_sun.unwrap_or(DVec3::new(0.0, 10.0, 10.0));
    let to_sun = if stored.length_squared() < 0.03 { DVec3::new(500.0, 250.0, 250.0) } else { stored };
    let direction = axes::point(to_sun).normalize().as_vec3();
    let plain_ambient = lighting.ambient.unwrap_or(USUAL_AMBIENT).map(|own| from_srgb(own) * AMBIENT_COLOUR_STRENGTH);
    let mut cube = |names: &Option<[String; 6]>, strength| cube(names.as_ref()?, strength, path, files, assembly);
    Sky {
        sun: Sun { direction, colour: lighting.sun_colour.unwrap_or([1.0; 3]), strength: PI },
        backdrop: cube(&lighting.sky_box, 1.0)
            .unwrap_or(Surround::plain(lighting.sky_colour.map_or(plain_ambient, |own| own.map(from_srgb)))),
        ambient: cube(&lighting.ambient_box, AMBIENT_BOX_STRENGTH).unwrap_or(Surround::plain(plain_ambient)),
        exposure: EXPOSURE,
    }
}

/// None if all six pictures are missing. Otherwise one that is there stands in for any that is not.
fn cube(names: &[String; 6], strength: f32, path: &Path, files: &Files, assembly: &mut Assembly) -> Option<Surround> {
    let found = names.each_ref().map(|name| assembly.surfaces.picture(name, &[], path, &mut assembly.plan.report));
    let spare = found.iter().flatten().next()?;
    let paths = found.each_ref().map(|path| path.as_ref().unwrap_or(spare));
    let face = |(path, [towards, right, up]): (&PathBuf, [Vec3; 3])| {
        Some(SkyFace { texture: assembly.pictures.id(path, Role::Colour)?, towards, right, up })
    };
    Some(match paths.into_iter().zip(FACES).map(face).collect() {
        Some(faces) => Surround { colour: [strength; 3], faces },
        None => {
            let sum: Vec3 = paths.iter().map(|path| Vec3::from(pictures::mean_colour(files, path))).sum();
            Surround::plain((sum / 6.0 * strength).into())
        }
    })
}

pub fn lamps(lights: &[(DVec3, Light)], origin: DVec3, report: &mut Report) -> Vec<Lamp> {
    let spots = lights.iter().filter(|(_, light)| light.is_spot).count();
    report.count("Spot lamps that shine all round, as their direction is not published", spots);
    let lamp = |(position, light): &(DVec3, Light)| Lamp {
        id: format!("lamp {} at {position:.2}", light.name),
        name: light.name.clone(),
        category: LIGHTS.into(),
        position: position - origin,
        rotation: DQuat::IDENTITY,
        glow: Glow {
            waits_for_dusk: false,
            colour: light.colour,
            watts: (WATTS * light.energy) as f32,
            range: light.distance as f32,
            // Blender's falloff is then 1 / (1 + d²), like the game's.
            radius: 1.0,
            // Many stand inside their lantern.
            casts_shadow: false,
            cone: None,
        },
    };
    let shines =
        |(position, light): &&(DVec3, Light)| light.energy.min(light.distance) > 0.0 && position.length() < 1e9;
    lights.iter().filter(shines).map(lamp).collect()
}
