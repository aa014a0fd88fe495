//! Signs, utility poles and their cables, and the props that only a race or a tag brings out.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::barriers::GUARD_RAIL;
use super::ground::Ground;
use super::materials::Materials;
use super::site::{ASPHALT, Site, VERGE};
use super::{RACE, detailed, inset, place_one_off, placed, world};
use crate::forza::{Category, Family, Gate, Instance, Lod, Model, Parent, Placement, Track, Value};
use crate::modelling::{Mesh, Vertex, facing};
use crate::paint::signs::Sign;

/// Where cables hang from a pole: across the road, and up.
const INSULATORS: [[f32; 2]; 4] = [[-0.8, 9.2], [0.8, 9.2], [0.35, 9.2], [0.2, 7.0]];

pub fn add(track: &mut Track, site: &Site, ground: &Ground, materials: &Materials) {
    signs(track, site, materials);
    power_line(track, site, ground, materials);
    gated_props(track, site, materials);
}

/// A regular polygon before a post, with the atlas's cell spread over the square round it.
fn plate(corners: usize, turn: f32, radius: f32) -> Mesh {
    let outline: Vec<_> =
        (0..corners).map(|corner| Vec2::from_angle(turn - TAU * corner as f32 / corners as f32) * radius).collect();
    let extent = outline.iter().fold(0.0f32, |extent, corner| extent.max(corner.x));
    let plate = Mesh::polygon(&outline.iter().map(|corner| corner.extend(-0.04)).collect::<Vec<_>>());
    plate.edited(|vertex: &mut Vertex| vertex.overlay_uv = vertex.position.xy() * vec2(0.5, -0.5) / extent + 0.5)
}

/// Each of `faces` is a material variant.
fn sign_post(plate: Mesh, height: f32, faces: &[Sign], materials: &Materials) -> Model {
    let plate = plate.moved(Vec3::Y * height);
    let back = plate.clone().flipped().edited(|vertex| vertex.position.z *= 0.9);
    let post = [Mesh::rod([0.0, -0.6, 0.0], [0.0, height + 0.2, 0.0], 0.033, 8), back];
    let looks: Vec<_> = faces.iter().map(|&face| materials.sign(face)).collect();
    detailed().variants(plate, &looks).part(post.into_iter().collect(), &materials.white_steel)
}

fn signs(track: &mut Track, site: &Site, materials: &Materials) {
    let road = &site.road;
    // Seen from behind, the same chevron points the way for the other stream of traffic.
    let square = plate(4, TAU / 8.0, 0.4);
    let both_ways = [square.clone().flipped().moved(Vec3::Z * 0.08), square].into_iter().collect();
    let chevron = sign_post(both_ways, 1.45, &[Sign::ChevronLeft, Sign::ChevronRight], materials);
    let chevron = track.template(Category::Signs, "sgn_chevron", [chevron]);
    let warning =
        track.template(Category::Signs, "sgn_bends", [sign_post(plate(4, 0.0, 0.55), 2.3, &[Sign::Bends], materials)]);
    let limit = track.template(
        Category::Signs,
        "sgn_speed_limit",
        [sign_post(plate(20, 0.0, 0.33), 2.4, &[Sign::SpeedLimit], materials)],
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
        for at in (-3..=3).map(|step| apex + step as f32 * 5.5) {
            let placement = placed(road.point(at, outside * (GUARD_RAIL + 0.36)), facing(-road.along(at, 0.0).xz()));
            track.place(chevron, Placement { variant: u8::from(outside > 0.0), ..placement });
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
    let distances = road.spaced(site.junction + 12.0..site.hairpins[0] - 50.0, -VERGE, 31.0).into_iter();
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
    let cone = Model::new(Lod::None).part(cone.into_iter().collect(), &orange);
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
