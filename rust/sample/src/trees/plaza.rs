//! The square: paving, lawns, a fountain, furniture to skate on, and the houses round it.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

use super::materials::Materials;
use super::species::Species;
use crate::anvil::{Component, Id, Lamp, Level};
use crate::modelling::{Mesh, Vertex, facing, raised};
use crate::random::{Random, ease, fractal};

/// Half the side of the paved town.
pub const TOWN: f32 = 52.0;
/// Half the side of the square between the houses.
const SQUARE: f32 = 36.0;
/// The corners of the north-east lawn, which the other three mirror.
const LAWN: [Vec2; 2] = [vec2(8.0, 7.0), vec2(24.0, 20.0)];
/// The height of the lawns, whose kerbs are ledges.
const LEDGE: f32 = 0.4;
const QUARTERS: [Vec2; 4] = [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, -1.0)];
/// Where the lamp posts of the north-east quarter stand.
const LAMP_POSTS: [(f32, f32); 2] = [(6.4, 5.6), (25.5, 21.5)];

/// Where the fifty trees of the square stand. The first three are one of each kind.
pub fn planting() -> Vec<(Species, Vec3)> {
    use Species::*;
    let on_lawn = [
        (Cherry, 11.5, 10.5),
        (Birch, 10.5, 17.5),
        (Plane, 20.0, 15.5),
        (Birch, 13.4, 18.2),
        (Birch, 22.0, 9.0),
        (Cherry, 17.5, 9.8),
    ];
    let in_street = [(6.0, 28.0), (17.0, 28.0), (29.0, 27.0), (29.5, 16.0), (29.5, 5.5)].map(|(x, z)| vec3(x, 0.0, z));
    let quarter = on_lawn.map(|(species, x, z)| (species, vec3(x, LEDGE, z))).into_iter();
    let quarter = quarter.chain(in_street.map(|foot| (Plane, foot)));
    let mirrored =
        QUARTERS.into_iter().flat_map(|side| quarter.clone().map(move |(kind, at)| (kind, at * raised(side, 1.0))));
    let singles =
        [(Birch, -13.0, 0.0), (Birch, 13.0, 0.0), (Cherry, -21.0, 0.0), (Cherry, 21.0, 0.0), (Cherry, 0.0, 20.0)];
    mirrored.chain(singles.map(|(kind, x, z)| (kind, vec3(x, 0.0, z)))).chain([(Birch, vec3(0.0, 0.0, 32.0))]).collect()
}

fn at(position: Vec3, front: Vec2) -> Affine3A {
    Affine3A::from_rotation_translation(facing(front), position)
}

fn slab(half: f32, y: f32) -> Mesh {
    Mesh::polygon(&[vec3(-half, y, -half), vec3(-half, y, half), vec3(half, y, half), vec3(half, y, -half)])
}

fn lawn(level: &mut Level, m: &Materials) -> Id {
    let half = (LAWN[1] - LAWN[0]) / 2.0;
    let grass = Mesh::grid(27, 33, |row, column| {
        let plan = (vec2(column as f32 / 16.0, row as f32 / 13.0) - 1.0) * half;
        let worn = ease(1.0, 0.0, (half - plan.abs()).min_element() + fractal(plan * 0.6, 2, 1));
        Vertex { masks: [0, (worn * 200.0) as u8, 0, 255], ..Vertex::new(raised(plan, LEDGE), Vec3::Y, plan) }
    });
    let (inner, outer, top) = (half, half + 0.45, LEDGE + 0.06);
    let kerb = [1.0, -1.0].into_iter().flat_map(|side: f32| {
        [
            Mesh::cuboid([-outer.x, 0.0, side * inner.y], [outer.x, top, side * outer.y]),
            Mesh::cuboid([side * inner.x, 0.0, -inner.y], [side * outer.x, top, inner.y]),
        ]
    });
    let kerb = kerb.collect::<Mesh>().edited(|vertex| vertex.masks[0] = 255);
    level.mesh("Lawn", &[(grass, m.lawn), (kerb, m.stone)], true)
}

fn fountain(level: &mut Level, m: &Materials) -> Id {
    let basin = [[4.3, 0.0], [4.3, 0.14], [3.8, 0.14], [3.8, 0.5], [3.9, 0.5], [3.9, 0.62], [3.4, 0.62], [3.4, 0.2]];
    let bowl = [[0.7, 0.2], [0.6, 0.7], [0.28, 0.9], [0.22, 1.5], [0.9, 1.68], [1.35, 1.98], [1.2, 1.98], [1.1, 1.9]];
    let finial = [[0.2, 1.9], [0.12, 2.5], [0.5, 2.72], [0.14, 2.74], [0.18, 2.95], [0.01, 3.15]];
    let stone = [&basin[..], &bowl, &finial].into_iter().map(|outline| Mesh::lathe(outline, 40));
    let stone = stone.collect::<Mesh>().edited(|vertex| vertex.uv.x *= 16.0);
    let water = [[3.45, 0.45], [1.2, 1.94]].into_iter().map(|[radius, y]| Mesh::lathe(&[[radius, y], [0.1, y]], 40));
    level.mesh("Fountain", &[(stone, m.stone), (water.collect(), m.water)], false)
}

fn bench(level: &mut Level, m: &Materials) -> Id {
    let legs =
        || [-0.8, 0.8].into_iter().map(|x| Mesh::cuboid([x - 0.08, 0.0, -0.22], [x + 0.08, 0.4, 0.22])).collect();
    let slat = |z: f32| Mesh::cuboid([-1.1, 0.4, z - 0.05], [1.1, 0.46, z + 0.05]);
    let slats = [-0.19, -0.065, 0.065, 0.19].into_iter().map(slat).collect();
    let near = level.mesh("Bench", &[(slats, m.timber), (legs(), m.stone)], false);
    let seat = Mesh::cuboid([-1.1, 0.4, -0.24], [1.1, 0.46, 0.24]);
    let far = level.mesh("Bench_Far", &[(seat, m.timber), (legs(), m.stone)], false);
    level.lod_selector("Bench_LODs", &[near, far])
}

/// A lamp that carries a notice in the grey world, and coloured flags in the restored one.
fn lamp(level: &mut Level, m: &Materials) -> Id {
    let mut post = Mesh::lathe(&[[0.12, 0.0], [0.1, 0.8], [0.055, 0.9], [0.04, 4.6], [0.13, 4.7]], 10);
    post.add(Mesh::lathe(&[[0.01, 5.1], [0.28, 5.1], [0.01, 5.3]], 10));
    post.add(Mesh::rod([-0.75, 4.3, 0.0], [0.75, 4.3, 0.0], 0.018, 6));
    let banner = |x: f32| Mesh::card(vec3(x, 3.48, 0.0), Vec3::X * 0.3, Vec3::Y * 0.8);
    let pennant = |x: f32| Mesh::polygon(&[vec3(x - 0.3, 4.28, 0.0), vec3(x + 0.3, 4.28, 0.0), vec3(x, 2.9, 0.0)]);
    let parts = [
        (post, m.steel),
        (Mesh::lathe(&[[0.12, 4.7], [0.2, 5.1]], 10), m.walls[2]),
        ([banner(-0.42), banner(0.42)].into_iter().collect(), m.notice),
        (pennant(-0.42), m.festive[0]),
        (pennant(0.42), m.festive[1]),
    ];
    level.mesh("Lamp", &parts, false)
}

/// A bank with a grind rail beside it.
fn ramp(level: &mut Level, m: &Materials) -> Id {
    let profile = [[-2.6, 0.0], [-0.8, 0.55], [0.8, 0.55], [2.6, 0.0]];
    let mut bank = Mesh::faceted(&profile, 2.2, 1);
    let side = |x: f32| Mesh::polygon(&profile.map(|[z, y]| vec3(x, y, z)));
    bank.add(side(2.2));
    bank.add(side(0.0).flipped());
    let mut rail = Mesh::rod([-0.9, 0.5, -2.2], [-0.9, 0.5, 2.2], 0.03, 8);
    [-1.9, 0.0, 1.9].into_iter().for_each(|z| rail.add(Mesh::rod([-0.9, 0.0, z], [-0.9, 0.5, z], 0.025, 8)));
    level.mesh("Bank", &[(bank, m.stone), (rail, m.steel)], false)
}

/// A town house 12 m wide, whose front is at z = 0.
fn house(level: &mut Level, m: &Materials, style: usize) -> Id {
    let storeys = 3 + style % 2;
    let eaves = 1.2 + 3.1 * storeys as f32;
    let [mut trim, mut glass, mut awnings]: [Mesh; 3] = Default::default();
    for y in [3.7, eaves - 0.3] {
        trim.add(Mesh::cuboid([-6.0, y, -0.22], [6.0, y + 0.3, 0.0]));
    }
    for (storey, x) in (0..storeys).flat_map(|storey| [-4.5, -1.5, 1.5, 4.5].map(|x| (storey, x))) {
        let (half, sill, height) = if storey == 0 { (1.1, 0.4, 2.5) } else { (0.6, 1.6 + 3.1 * storey as f32, 1.8) };
        glass.add(Mesh::card(vec3(x, sill + height / 2.0, -0.02), Vec3::X * half, Vec3::Y * height / 2.0));
        for (y, thickness, depth) in
            [(sill, 0.07, 0.2), (sill + height * 0.7, 0.025, 0.05), (sill + height, 0.09, 0.16)]
        {
            trim.add(Mesh::cuboid([x - half - 0.1, y - thickness, -depth], [x + half + 0.1, y + thickness, 0.0]));
        }
        for (x, width, depth) in [(x - half, 0.07, 0.1), (x, 0.025, 0.06), (x + half, 0.07, 0.1)] {
            trim.add(Mesh::cuboid([x - width, sill, -depth], [x + width, sill + height, 0.0]));
        }
        if storey == 0 {
            awnings.add(Mesh::faceted(&[[-1.3, 2.5], [-1.3, 2.75], [0.0, 3.5]], 2.6, 1).moved(Vec3::X * (x - 1.3)));
        }
    }
    let pitch = [[-0.4, eaves], [5.0, eaves + 3.0], [10.4, eaves]];
    let mut walls = Mesh::cuboid([-6.0, 0.0, 0.0], [6.0, eaves, 10.0]);
    let gable = |x: f32| Mesh::polygon(&pitch.map(|[z, y]| vec3(x, y, z)));
    walls.add(gable(6.0));
    walls.add(gable(-6.0).flipped());
    walls.add(Mesh::cuboid([3.0, eaves, 3.5], [4.4, eaves + 3.9, 4.3]));
    let roof = Mesh::faceted(&pitch, 12.0, 1).moved(Vec3::X * -6.0);
    let parts =
        [(walls, m.walls[style]), (trim, m.stone), (glass, m.glass), (roof, m.roof), (awnings, m.festive[style % 4])];
    level.mesh(&format!("House_{}", style + 1), &parts, false)
}

/// Adds everything but the trees, on ground that extends `reach` from the middle.
pub fn build(level: &mut Level, m: &Materials, reach: f32) {
    let paving = level.mesh("Paving", &[(slab(TOWN, 0.0), m.paving)], false);
    let fields =
        level.mesh("Fields", &[(slab(reach + 40.0, -0.05).edited(|vertex| vertex.masks[1] = 0), m.lawn)], true);
    let (lawn, fountain, bench) = (lawn(level, m), fountain(level, m), bench(level, m));
    let (lamp, ramp) = (lamp(level, m), ramp(level, m));
    level.place("Plaza_Ground", Affine3A::IDENTITY, &[paving, fields]);
    level.place("Plaza_Fountain", Affine3A::IDENTITY, &[fountain]);
    let rail = Component::rail(&[-2.2, 0.0, 2.2].map(|z| vec3(-0.9, 0.53, z)));
    level.place_with("Plaza_Bank", at(vec3(-0.5, 0.0, -13.5), Vec2::NEG_Y), &[Component::Visual(ramp), rail]);
    let kerb = [0, 1, 3, 2].map(|corner| raised(((LAWN[1] - LAWN[0]) / 2.0 + 0.45) * QUARTERS[corner], LEDGE + 0.06));
    let lawn = [Component::Visual(lawn), Component::ledge_round(&kerb)];
    for side in QUARTERS {
        let spot = |x: f32, z: f32| raised(vec2(x, z) * side, 0.0);
        level.place_with(
            "Plaza_Lawn",
            Affine3A::from_translation(raised(LAWN[0].midpoint(LAWN[1]) * side, 0.0)),
            &lawn,
        );
        for z in [10.5, 16.5] {
            level.place("Plaza_Bench", at(spot(6.7, z), Vec2::X), &[bench]);
        }
        for (x, z) in LAMP_POSTS {
            level.place("Plaza_Lamp", at(spot(x, z), Vec2::NEG_Y), &[lamp]);
        }
    }

    let ring = Mesh::lathe(&[[1.0, 0.0], [1.0, 0.1], [0.85, 0.1], [0.85, 0.04]], 20);
    let soil = Mesh::lathe(&[[0.86, 0.05], [0.02, 0.07]], 20)
        .edited(|vertex| vertex.uv = vec2(vertex.position.x, vertex.position.z));
    let pit = level.mesh("Tree_Pit", &[(ring, m.stone), (soil, m.lawn)], false);
    for (_, foot) in planting().into_iter().filter(|(_, foot)| foot.y == 0.0) {
        level.place("Plaza_Pit", Affine3A::from_translation(foot), &[pit]);
    }

    let (houses, mut random) = ([0, 1, 2, 3, 4].map(|style| house(level, m, style)), Random::new(2));
    let mut style = 0;
    for turn in [0.0, FRAC_PI_2, PI, TAU - FRAC_PI_2].map(Quat::from_rotation_y) {
        for x in [-30.0, -18.0, -6.0, 6.0, 18.0, 30.0] {
            style = (style + 1 + random.word() as usize % 3) % houses.len();
            level.place(
                "Plaza_House",
                Affine3A::from_rotation_translation(turn, turn * vec3(x, 0.0, SQUARE)),
                &[houses[style]],
            );
        }
    }

    // What an import leaves out unless it is asked for.
    let volume = level.mesh("Volume", &[(Mesh::cuboid([-5.0, 0.0, -5.0], [5.0, 4.0, 5.0]), m.placeholder)], false);
    level.place("Plaza_Trig_Fountain", Affine3A::IDENTITY, &[volume]);
    level.place_in("Mission01", "Mission_Bank", at(vec3(-1.0, 0.0, 12.0), Vec2::Y), &[Component::Visual(ramp)]);
    light(level);
    level.start("CH_GAME_StartPosition", at(vec3(0.0, 0.0, -20.0), Vec2::Y));
}

/// An afternoon sun, a bulb in each lamp post, and a spot over the fountain.
fn light(level: &mut Level) {
    level.sun(vec3(-0.55, 0.72, -0.42), vec3(1.0, 0.94, 0.84), 2.5, vec3(0.95, 1.3, 1.85));
    let warm = Lamp { colour: vec3(1.0, 0.8, 0.55), intensity: 0.3, range: [0.0, 7.0], angles: None };
    let bulb = level.lamp("Bulb", &warm);
    for (side, (x, z)) in QUARTERS.into_iter().flat_map(|side| LAMP_POSTS.map(|post| (side, post))) {
        level.place("Plaza_Bulb", Affine3A::from_translation(raised(vec2(x, z) * side, 4.9)), &[bulb]);
    }
    let spot = level.lamp("Spot", &Lamp { range: [0.0, 16.0], angles: Some([0.25, 0.5]), ..warm });
    level.place(
        "Plaza_Spot",
        Affine3A::from_rotation_translation(Quat::from_rotation_x(FRAC_PI_2), Vec3::Y * 8.0),
        &[spot],
    );
}
