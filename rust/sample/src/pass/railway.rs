//! A single line across the valley, its fence, and a train.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Quat, Vec3, Vec3Swizzles, vec2, vec3};

use super::barriers::{PIECE, lay};
use super::materials::{Materials, bent};
use super::site::{Site, TRACK_BED};
use super::{detailed, inset, place_one_off};
use crate::forza::{Category, Model, Template, Track};
use crate::modelling::Mesh;

const PANEL: f32 = 6.0;
const HALF_GAUGE: f32 = 0.56;
const RAIL_TOP: f32 = 0.5;
const CAR: f32 = 17.0;

/// The distance of the train's middle along the line.
pub fn train_position(site: &Site) -> f32 {
    site.railway.nearest(vec2(560.0, 300.0))
}

pub fn add(track: &mut Track, site: &Site, materials: &Materials) {
    let line = &site.railway;
    let (panel, fence) = (track_panel(track, materials), lineside_fence(track, materials));
    let level = |_| (0.0, Vec3::Y);
    for stretch in line.stretches(|at| inset(line.point(at, 0.0).xz()) > 1.0) {
        lay(track, (panel, PANEL), line, stretch, 0.0, level);
    }
    // These pieces carry curves, but their model does not bend.
    for stretch in line.stretches(|at| (20.0..1000.0).contains(&line.point(at, 0.0).x)) {
        lay(track, (fence, PIECE), line, stretch, TRACK_BED - 0.3, level);
    }
    let liveries = [("train_cream", 0xCCBC94), ("train_red", 0x8C3020), ("train_window", 0x141A1E)];
    let [cream, red, window] = liveries.map(|(name, colour)| materials.paint(track, name, colour));
    for (name, shift) in [("railcar_front", 0.5), ("railcar_rear", -0.5)] {
        let middle = train_position(site) + shift * (CAR + 0.6);
        let [back, front] = [-6.0, 6.0].map(|bogie| line.point(middle + bogie, 0.0));
        let rotation = Quat::from_rotation_arc(Vec3::X, (front - back).normalize());
        let parts = railcar().into_iter().zip([
            &red,
            &cream,
            &window,
            &materials.glass,
            &materials.concrete,
            &materials.dark_steel,
        ]);
        let model = parts.fold(detailed(), |model: Model, (mesh, material)| model.part(mesh, material));
        place_one_off(track, name, model, back.midpoint(front) + Vec3::Y * RAIL_TOP, rotation);
    }
}

fn track_panel(track: &mut Track, materials: &Materials) -> Template {
    let ballast =
        Mesh::extrusion(&[[-2.4, -0.1], [-1.5, 0.28], [0.0, 0.3], [1.5, 0.28], [2.4, -0.1]], PANEL, 3).tiled(2.0);
    let sleeper =
        |index: usize| Mesh::cuboid([0.2, 0.2, -1.05], [0.42, 0.36, 1.05]).moved(Vec3::X * 0.6 * index as f32);
    let section = [[-0.06, 0.35], [-0.015, 0.39], [-0.035, RAIL_TOP], [0.035, RAIL_TOP], [0.015, 0.39], [0.06, 0.35]];
    let rails = [-HALF_GAUGE, HALF_GAUGE].map(|z| Mesh::faceted(&section, PANEL, 3).moved(Vec3::Z * z));
    let rust = materials.paint(track, "rail_steel", 0x6A5446);
    let model = detailed()
        .part(ballast, &bent(&materials.gravel, "ballast"))
        .part((0..10).map(sleeper).collect(), &bent(&materials.timber, "sleepers"))
        .part(rails.into_iter().collect(), &bent(&rust, "rails"));
    track.template(Category::Infrastructure, "inf_railway_track", [model])
}

fn lineside_fence(track: &mut Track, materials: &Materials) -> Template {
    let posts = [1.0, 3.0].map(|x| Mesh::cuboid([x - 0.06, -0.4, -0.06], [x + 0.06, 1.05, 0.06]));
    let rails = [0.45, 0.85].map(|y| Mesh::cuboid([0.0, y, -0.1], [PIECE, y + 0.09, -0.06]));
    let model = detailed().part(posts.into_iter().chain(rails).collect(), &materials.boards);
    track.template(Category::Barriers, "bar_lineside_fence", [model])
}

/// A diesel railcar standing on the rails' top: its lower body, upper body, windows, their glass, its roof and its running gear.
fn railcar() -> [Mesh; 6] {
    let half = CAR / 2.0;
    let band = |low: f32, high: f32, proud: f32| {
        Mesh::cuboid([-half - proud, low, -1.35 - proud], [half + proud, high, 1.35 + proud])
    };
    let mut lower: Mesh = [band(0.85, 1.85, 0.0), band(2.95, 3.15, 0.0)].into_iter().collect();
    let mut upper = band(1.85, 2.95, 0.0);
    let mut windows: Mesh = (-4..=4)
        .map(|bay| Mesh::cuboid([-0.5, 2.02, -1.36], [0.5, 2.78, 1.36]).moved(Vec3::X * 1.32 * bay as f32))
        .collect();
    let arch = [[-1.35, 3.15], [-1.15, 3.42], [-0.6, 3.6], [0.0, 3.65], [0.6, 3.6], [1.15, 3.42], [1.35, 3.15]];
    let mut roof = Mesh::extrusion(&arch, CAR, 1).moved(Vec3::X * -half);
    roof.add(
        (-2..=2)
            .map(|vent| Mesh::cuboid([-0.4, 3.55, -0.3], [0.4, 3.8, 0.3]).moved(Vec3::X * 3.0 * vent as f32))
            .collect(),
    );
    let mut gear = Mesh::cuboid([-3.6, 0.3, -1.15], [3.6, 0.85, 1.15]);
    for turn in [0.0, PI] {
        let at_end = |mesh: Mesh| mesh.turned(turn);
        lower.add(at_end(Mesh::polygon(&arch.map(|[z, y]| vec3(half, y, z)))));
        upper.add(at_end(Mesh::cuboid([6.5, 0.95, -1.365], [7.4, 2.9, 1.365])));
        windows.add(at_end(Mesh::cuboid([6.68, 2.02, -1.375], [7.22, 2.72, 1.375])));
        for z in [-0.85, 0.0, 0.85] {
            windows.add(at_end(Mesh::cuboid([half, 2.05, z - 0.34], [half + 0.015, 2.8, z + 0.34])));
        }
        for z in [-0.9, 0.9] {
            let lamp = |outline: &[[f32; 2]]| {
                at_end(
                    Mesh::lathe(outline, 12)
                        .transformed(Affine3A::from_rotation_z(-FRAC_PI_2))
                        .moved(vec3(half, 1.45, z)),
                )
            };
            gear.add(lamp(&[[0.15, 0.0], [0.15, 0.06], [0.11, 0.06]]));
            upper.add(lamp(&[[0.11, 0.06], [0.0, 0.1]]));
        }
        // The gangway door's frame, and the destination blind over it.
        gear.add(
            [-0.43, 0.43]
                .map(|z| at_end(Mesh::cuboid([half, 0.9, z - 0.025], [half + 0.05, 2.9, z + 0.025])))
                .into_iter()
                .collect(),
        );
        gear.add(at_end(Mesh::cuboid([half, 0.88, -1.3], [half + 0.12, 0.95, 1.3])));
        windows.add(at_end(Mesh::cuboid([half, 3.08, -0.4], [half + 0.04, 3.34, 0.4])));
        gear.add(at_end(Mesh::cuboid([4.6, 0.3, -0.95], [7.4, 0.85, 0.95])));
        gear.add(at_end(Mesh::cuboid([half - 0.3, 0.25, -1.1], [half, 0.85, 1.1])));
        gear.add(at_end(Mesh::cuboid([half, 0.65, -0.15], [half + 0.3, 0.9, 0.15])));
        gear.add(
            [5.1, 6.9].map(|x| at_end(Mesh::rod([x, 0.42, -0.65], [x, 0.42, 0.65], 0.42, 12))).into_iter().collect(),
        );
    }
    let glass = windows.clone().edited(|vertex| vertex.position += vertex.normal * 0.004);
    [lower, upper, windows, glass, roof, gear]
}
