//! The `pass` preset: a road that leaves a village among rice paddies and climbs to a saddle by five hairpins.
//!
//! Everything is laid out in metres east and north of the south-west corner, and moved to `ORIGIN` as it is placed.

mod backdrop;
mod barriers;
mod cover;
mod ground;
mod landform;
mod lane;
mod lighting;
mod materials;
mod paddies;
mod railway;
mod road;
mod roadside;
mod shrine;
mod site;
mod terrain;
mod turf;
mod village;
mod woods;

use glam::{Affine3A, DVec3, Quat, Vec2, Vec3, Vec3Swizzles, dvec3, vec2, vec3};

use crate::forza::{Instance, Landmark, Lod, Model, Placement, Race, RaceNode, Track};
use crate::{File, Summary, View};
use ground::Ground;
use materials::Materials;
use site::Site;

/// The south-west corner, which is a corner of the terrain's cells.
const ORIGIN: DVec3 = dvec3(6144.0, 256.0, -8704.0);
const SIZE: f32 = 1024.0;
const RACE: u32 = 101;

fn world(local: Vec3) -> DVec3 {
    ORIGIN + local.as_dvec3()
}

fn placed(local: Vec3, rotation: Quat) -> Placement {
    Placement::new(world(local), rotation)
}

/// How far a point lies inside the track's square; negative outside it.
fn inset(point: Vec2) -> f32 {
    point.min(SIZE - point).min_element()
}

fn detailed() -> Model {
    Model::new(Lod::Level(0))
}

fn place_one_off(track: &mut Track, name: &str, model: Model, local: Vec3, rotation: Quat) {
    let asset = track.asset(&format!(r"models\landmarks\{name}"), [model]);
    let transform = Affine3A::from_rotation_translation(rotation, world(local).as_vec3());
    track.place_by_hand(&asset, Instance { transform, ..Instance::default() });
}

pub fn build(scale: f32) -> (Vec<File>, Summary) {
    let site = Site::new();
    let ground = Ground::new(&site);
    let mut track = Track::new("Pass");
    let materials = Materials::new(&mut track);
    terrain::add(&mut track, &site, &ground, &materials);
    turf::add(&mut track, &site);
    backdrop::add(&mut track, &site, &ground);
    barriers::add(&mut track, &site, &materials);
    roadside::add(&mut track, &site, &ground, &materials);
    railway::add(&mut track, &site, &materials);
    village::add(&mut track, &site, &ground, &materials);
    lighting::add(&mut track, &site, &ground, &materials);
    shrine::add(&mut track, &ground, &materials);
    woods::add(&mut track, &site, &ground, &materials, scale);
    track.races.push(Race {
        id: RACE,
        title: ["Five Hairpins", "Fünf Kehren", "五連ヘアピン"],
        nodes: race_line(&site),
    });
    let places = [
        ("village", ["Village", "Dorf", "村"], vec2(470.0, 432.0), 150.0),
        ("hairpins", ["Hairpins", "Kehren", "ヘアピン"], vec2(635.0, 590.0), 160.0),
        ("shrine", ["Shrine", "Schrein", "神社"], site::PAGODA, 50.0),
    ];
    track.landmarks.extend(places.map(|(name, title, at, radius)| Landmark {
        name,
        title,
        centre: world(ground.point(at)),
        radius,
    }));
    let region = [ORIGIN.x, ORIGIN.z, ORIGIN.x + f64::from(SIZE), ORIGIN.z + f64::from(SIZE)];
    (track.into_files(), Summary { format: 1, region, race: RACE, views: views(&site) })
}

fn race_line(site: &Site) -> Vec<RaceNode> {
    let road = &site.road;
    let node = |at: f32| RaceNode {
        position: world(road.point(at, 0.0)),
        to_left_edge: road.left(at) * site::ASPHALT,
        up: road.up(at, 0.0),
    };
    let distances = road.spaced(0.0..road.length(), 0.0, 4.0).into_iter();
    distances.filter(|&at| inset(road.point(at, 0.0).xz()) > 20.0).map(node).collect()
}

fn views(site: &Site) -> Vec<View> {
    let view = |name: &str, eye: Vec3, target: Vec3, lens_mm| {
        let [eye, target] = [eye, target].map(|at| world(at).to_array().map(|metres| (metres * 100.0).round() / 100.0));
        View { name: name.to_owned(), eye, target, lens_mm }
    };
    let on_road = |distance: f32, offset: f32, height: f32| site.road.point(distance, offset) + Vec3::Y * height;
    let (bend, train) = (site.hairpins[2], railway::train_position(site));
    vec![
        view("pass", vec3(806.0, 104.0, 604.0), vec3(560.0, 46.0, 480.0), 24.0),
        view("hairpin", on_road(bend - 6.5, -3.2, 1.15), on_road(bend - 28.0, -5.0, 1.9), 24.0),
        view("village", vec3(561.0, 36.0, 501.0), vec3(470.0, 24.5, 455.0), 26.0),
        view(
            "railway",
            site.railway.point(train + 33.0, -6.0) + Vec3::Y * 3.0,
            site.railway.point(train, -1.0) + Vec3::Y * 3.6,
            26.0,
        ),
    ]
}
