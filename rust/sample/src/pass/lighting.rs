//! The sky of each season, and the street lamps.

use glam::{Vec3Swizzles, vec3};

use super::ground::Ground;
use super::materials::Materials;
use super::site::{Site, VERGE};
use super::{detailed, placed};
use crate::forza::{Category, DownLight, Sky, Track};
use crate::modelling::{Mesh, facing};

const SKIES: [Sky; 4] = [
    Sky { label: "Forte_Spring_01", day: [320.0, 1085.0], noon_lux: 60_000.0 },
    Sky { label: "Forte_Summer_01", day: [257.0, 1107.0], noon_lux: 65_000.0 },
    Sky { label: "Forte_Autumn_01", day: [355.0, 1025.0], noon_lux: 52_000.0 },
    Sky { label: "Forte_Winter_01", day: [405.0, 1010.0], noon_lux: 45_000.0 },
];
const LAMP_SPACING: f32 = 26.0;

pub fn add(track: &mut Track, site: &Site, ground: &Ground, materials: &Materials) {
    track.skies(&SKIES);
    let post =
        [Mesh::rod([0.0, -0.6, 0.0], [0.0, 6.2, 0.0], 0.06, 8), Mesh::rod([0.0, 6.1, 0.0], [0.0, 6.5, -1.4], 0.04, 6)];
    let model = detailed()
        .part(post.into_iter().collect(), &materials.white_steel)
        .part(Mesh::cuboid([-0.14, 6.44, -2.0], [0.14, 6.56, -1.3]), &materials.dark_steel);
    let light = DownLight {
        position: vec3(0.0, 6.3, -1.65),
        colour: vec3(1.0, 0.8, 0.55),
        candela: 1200.0,
        cone_degrees: 150.0,
    };
    let asset = track.lit_asset(Category::Infrastructure, "inf_street_lamp", &model, &light);
    let lamp = track.seasonal_template(Category::Infrastructure, "inf_street_lamp", [&asset; 4], None);
    let road = &site.road;
    for at in road.spaced(site.village.start - 2.0 * LAMP_SPACING..site.village.end, VERGE, LAMP_SPACING) {
        let foot = ground.point(road.point(at, VERGE + 0.3).xz());
        track.place(lamp, placed(foot, facing(-road.left(at).xz())));
    }
}
