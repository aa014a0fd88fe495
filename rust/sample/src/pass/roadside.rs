//! Signs, utility poles and their cables, and the props that only a race or a tag brings out.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::barriers::GUARD_RAIL;
use super::ground::Ground;
use super::materials::Materials;
use super::site::{ASPHALT, Site, VERGE};
use super::{RACE, detailed, inset, place_one_off, placed, world};
use crate::forza::{Category, Family, Gate, Instance, Model, Parent, Placement, Track, Value};
use crate::modelling::{Mesh, Vertex, facing};
use crate::paint::signs::Sign;

/// Where cables hang from a pole: across the road, and up.
const INSULATORS: [[f32; 2]; 4] = [[-0.8, 9.2], [0.8, 9.2], [0.35, 9.2], [0.2, 7.0]];

pub fn add(track: &mut Track, site: &Site, ground: &Ground, materials: &Materials) {
    signs(track, site, materials);
    power_line(track, site, ground, materials);
    gated_props(track, site, materials);
}

/// A regular plate on a post, with the atlas's cell spread over the square round it.
fn sign_post(corners: usize, turn: f32, radius: f32, height: f32, faces: &[Sign], materials: &Materials) -> Model {
    let outline: Vec<_> =
        (0..corners).map(|corner| Vec2::from_angle(turn - TAU * corner as f32 / corners as f32)).collect();
    let extent = outline.iter().fold(0.0f32, |extent, corner| extent.max(corner.x));
    let plate = Mesh::polygon(&outline.iter().map(|corner| (*corner * radius).extend(0.0)).collect::<Vec<_>>());
    let plate = plate.edited(|vertex: &mut Vertex| {
        vertex.overlay_uv = vertex.position.xy() * vec2(0.5, -0.5) / (radius * extent) + 0.5
    });
    let plate = plate.moved(vec3(0.0, height, -0.05));
    let post = [
        Mesh::rod([0.0, -0.6, 0.0], [0.0, height + 0.2, 0.0], 0.035, 8),
        plate.clone().flipped().moved(Vec3::Z * 0.008),
    ];
    let looks: Vec<_> = faces.iter().map(|&face| materials.sign(face)).collect();
    detailed().variants(plate, &looks).part(post.into_iter().collect(), &materials.white_steel)
}

fn signs(track: &mut Track, site: &Site, materials: &Materials) {
    let road = &site.road;
    let chevron = sign_post(4, TAU / 8.0, 0.45, 1.5, &[Sign::ChevronLeft, Sign::ChevronRight], materials);
    let chevron = track.template(Category::Signs, "sgn_chevron", [chevron]);
    let warning =
        track.template(Category::Signs, "sgn_bends", [sign_post(4, 0.0, 0.55, 2.3, &[Sign::Bends], materials)]);
    let limit = track.template(
        Category::Signs,
        "sgn_speed_limit",
        [sign_post(20, 0.0, 0.33, 2.4, &[Sign::SpeedLimit], materials)],
    );
    // Traffic keeps left. `way` is 1 for that which climbs.
    let mut face_traffic = |template, at: f32, way: f32| {
        track.place(template, placed(road.point(at, way * (VERGE - 0.2)), facing(road.along(at, 0.0).xz() * -way)));
    };
    for way in [1.0, -1.0] {
        site.hairpins.iter().for_each(|apex| face_traffic(warning, apex - way * 52.0, way));
        face_traffic(limit, if way > 0.0 { site.village.start + 56.0 } else { site.village.end }, way);
    }
    for &apex in &site.hairpins {
        let outside = -road.curvature(apex).signum();
        for step in -4..=4 {
            // They face the two streams of traffic by turns.
            let (at, way) = (apex + step as f32 * 4.0, if step % 2 == 0 { 1.0 } else { -1.0 });
            let front = road.left(at).xz() * -outside - road.along(at, 0.0).xz() * way * 1.2;
            let placement = placed(road.point(at, outside * (GUARD_RAIL + 0.3)), facing(front));
            track.place(chevron, Placement { variant: u8::from(outside * way > 0.0), ..placement });
        }
    }
}

fn power_line(track: &mut Track, site: &Site, ground: &Ground, materials: &Materials) {
    let road = &site.road;
    let mut fittings = Mesh::cuboid([-0.95, 8.95, -0.04], [0.95, 9.04, 0.04]);
    fittings.add(Mesh::lathe(&[[0.0, 7.5], [0.24, 7.5], [0.24, 8.25], [0.0, 8.3]], 10).moved(Vec3::X * -0.36));
    let insulator =
        |[x, y]: [f32; 2]| Mesh::lathe(&[[0.06, y - 0.17], [0.07, y - 0.05], [0.0, y + 0.02]], 6).moved(Vec3::X * x);
    let pole = detailed()
        .part(Mesh::lathe(&[[0.16, -1.0], [0.1, 9.6], [0.0, 9.62]], 10), &materials.concrete)
        .part(fittings, &materials.dark_steel)
        .part(INSULATORS.map(insulator).into_iter().collect(), &materials.white_steel);
    let pole = track.template(Category::Infrastructure, "inf_utility_pole", [pole]);
    let distances = road.spaced(0.0..site.hairpins[0] - 50.0, -VERGE, 31.0).into_iter();
    let poles: Vec<_> = distances
        .map(|at| (road.point(at, -VERGE - 0.35).xz(), facing(road.along(at, 0.0).xz())))
        .filter(|&(foot, _)| inset(foot) > 2.0)
        .map(|(foot, rotation)| (ground.point(foot), rotation))
        .collect();
    poles.iter().for_each(|&(foot, rotation)| track.place(pole, placed(foot, rotation)));

    let cable =
        track.material(Parent::new("cables", Family::Cables).with("Color", Value::Colour([0.02, 0.02, 0.02, 1.0])));
    for (index, run) in poles.windows(2).collect::<Vec<_>>().chunks(6).enumerate() {
        let start = run[0][0].0.round();
        let wire = |ends: &[(Vec3, Quat)], [x, y]: [f32; 2]| {
            let [from, to] = [ends[0], ends[1]].map(|(foot, rotation)| foot + rotation * vec3(x, y, 0.0) - start);
            let sagging = |step: usize| (step as f32 / 8.0, step as f32 * (8.0 - step as f32) * 0.04);
            Mesh::tube(
                &(0..=8).map(sagging).map(|(t, sag)| (from.lerp(to, t) - Vec3::Y * sag, 0.016)).collect::<Vec<_>>(),
                3,
            )
        };
        let wires: Mesh = run.iter().flat_map(|ends| INSULATORS.map(|insulator| wire(ends, insulator))).collect();
        // The game's generated pieces are stored a quarter turn from where they stand.
        let model = detailed().part(wires.turned(-FRAC_PI_2), &cable);
        place_one_off(track, &format!("hda_cables_{index}"), model, start, Quat::from_rotation_y(FRAC_PI_2));
    }
}

fn gated_props(track: &mut Track, site: &Site, materials: &Materials) {
    let road = &site.road;
    let orange = materials.paint(track, "cone_orange", 0xE0561A);
    let cone =
        [Mesh::lathe(&[[0.15, 0.03], [0.03, 0.7], [0.0, 0.7]], 10), Mesh::cuboid([-0.2, 0.0, -0.2], [0.2, 0.04, 0.2])];
    let cone = Model::new(crate::forza::Lod::None).part(cone.into_iter().collect(), &orange);
    let cone = track.template(Category::Props, "prp_cone", [cone]);
    let race = Gate { route: Some(RACE as u16), ..Gate::default() };
    let rows = [
        (Gate { route: Some(0), ..Gate::default() }, site.village.end + 14.0, ASPHALT + 0.2),
        (race, site.village.start + 10.0, 0.0),
        (Gate { tag: "[DRIFT_ZONE_01]", ..Gate::default() }, site.hairpins[1] - 8.0, 0.0),
    ];
    for (gate, start, offset) in rows {
        for at in (0..6).map(|index| start + index as f32 * 3.0) {
            track.place(cone, Placement { gate, ..placed(road.point(at, offset), Quat::IDENTITY) });
        }
    }
    let legs = [-1.0, 1.0].map(|side| Mesh::cuboid([side * 4.4, -0.3, -0.2], [side * 4.8, 5.0, 0.2]));
    let arch = legs.into_iter().chain([Mesh::cuboid([-4.8, 5.0, -0.2], [4.8, 6.0, 0.2])]).collect();
    let arch = track.asset(r"models\landmarks\race_arch", [detailed().part(arch, &orange)]);
    let at = site.village.start + 8.0;
    let transform =
        Affine3A::from_rotation_translation(facing(road.along(at, 0.0).xz()), world(road.point(at, 0.0)).as_vec3());
    track.place_by_hand(&arch, Instance { transform, gate: race, ..Instance::default() });
}
