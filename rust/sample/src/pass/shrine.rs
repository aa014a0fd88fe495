//! One-off models placed by hand: a gate, and steps up to a pagoda.

use glam::{Quat, Vec2, Vec3, vec3};

use super::ground::Ground;
use super::materials::Materials;
use super::site::{PAGODA, SHRINE_GATE};
use super::{detailed, place_one_off, village};
use crate::forza::Track;
use crate::modelling::Mesh;
use crate::modelling::buildings::{Building, Roof};
use crate::random::Random;

const TERRACE: f32 = 7.5;

pub fn add(track: &mut Track, ground: &Ground, materials: &Materials) {
    let vermilion = materials.paint(track, "vermilion", 0xAE3A1E);
    let (frame, cap) = gate();
    let gate = detailed().part(frame, &vermilion).part(cap, &materials.dark_steel);
    place_one_off(track, "shrine_gate", gate, ground.point(SHRINE_GATE), Quat::IDENTITY);

    let terrace = ground.point(PAGODA + Vec2::Y * TERRACE * 0.6).with_z(PAGODA.y);
    let (building, spire) = pagoda();
    let bronze = materials.paint(track, "bronze", 0x8A7440);
    let pagoda = village::model(&building, 0, materials, &vermilion).part(spire, &bronze);
    place_one_off(track, "pagoda", pagoda, terrace, Quat::IDENTITY);

    // Each tread rests on the slope, until the flight has to leave it to reach the terrace.
    let (first, last) = (SHRINE_GATE.y - 7.5, PAGODA.y - TERRACE);
    let tread = |index: usize| {
        let z = first + index as f32 * 0.5;
        let top = (ground.point(Vec2::new(PAGODA.x, z + 0.5)).y + 0.1).max(terrace.y - (last - z) * 0.6) - terrace.y;
        Mesh::cuboid([-1.6, top - 5.0, z - PAGODA.y], [1.6, top, z + 0.5 - PAGODA.y])
    };
    let steps: Mesh = (0..((last - first) / 0.5) as usize).map(tread).collect();
    place_one_off(track, "shrine_steps", detailed().part(steps.tiled(2.0), &materials.paving), terrace, Quat::IDENTITY);
}

/// A torii: its painted frame, and its dark cap and feet.
fn gate() -> (Mesh, Mesh) {
    let swept = |profile: &[[f32; 2]], reach: f32| {
        let mut beam = Mesh::faceted(profile, 2.0 * reach, 10).moved(Vec3::X * -reach);
        let end = Mesh::polygon(&profile[..4].iter().map(|&[z, y]| vec3(reach, y, z)).collect::<Vec<_>>());
        beam.add([end.clone(), end.turned(std::f32::consts::PI)].into_iter().collect());
        beam.edited(|vertex| vertex.position.y += 0.006 * vertex.position.x.abs().powi(3))
    };
    let section =
        |half: f32, low: f32, high: f32| [[-half, low], [-half, high], [half, high], [half, low], [-half, low]];
    let mut frame = swept(&section(0.22, 5.6, 6.0), 3.9);
    let mut cap = swept(&section(0.34, 6.0, 6.22), 4.2);
    frame.add(Mesh::cuboid([-3.4, 4.4, -0.12], [3.4, 4.78, 0.12]));
    frame.add(Mesh::cuboid([-0.2, 4.78, -0.1], [0.2, 5.6, 0.1]));
    for side in [-1.0, 1.0] {
        frame.add(Mesh::tube(&[(vec3(side * 2.55, 0.0, 0.0), 0.29), (vec3(side * 2.3, 5.75, 0.0), 0.24)], 12));
        cap.add(Mesh::lathe(&[[0.36, -0.8], [0.36, 0.7], [0.2, 0.75]], 12).moved(Vec3::X * side * 2.54));
    }
    (frame, cap)
}

/// Five storeys on a stone terrace, and their spire.
fn pagoda() -> (Building, Mesh) {
    let (mut building, mut random) = (Building::default(), Random::new(17));
    building
        .footing
        .add(Mesh::cuboid([-TERRACE, -8.0, -TERRACE], [TERRACE, 0.0, TERRACE]).edited(|vertex| vertex.masks[1] = 220));
    let mut floor = 0.0;
    for storey in 0..5 {
        let half = Vec2::splat(3.3 - 0.3 * storey as f32);
        building.storey(half, floor, false, &mut random);
        building.frame.add(std::mem::take(&mut building.boards));
        let (top, rise) = if storey < 4 { (half - 0.3, 1.3) } else { (Vec2::splat(0.25), 2.4) };
        building.roof(Roof { eaves: half + 2.5, top, rise, sweep: 0.6 }, floor + 2.45);
        floor += 3.7;
    }
    let ring = |index: usize| {
        let (radius, y) = (0.55 - 0.035 * index as f32, 2.2 + 0.45 * index as f32);
        [[0.1, y], [radius, y + 0.08], [0.1, y + 0.2]]
    };
    let outline: Vec<_> =
        [[0.6, 0.8], [0.5, 1.6]].into_iter().chain((0..9).flat_map(ring)).chain([[0.0, 8.0]]).collect();
    (building, Mesh::lathe(&outline, 10).moved(Vec3::Y * floor))
}
