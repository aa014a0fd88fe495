//! The `pass` preset.

use glam::{DVec3, Quat, Vec3, dvec3, vec3};

use crate::forza::{Category, Encoding, Family, Instance, Knot, Lod, Model, Parent, Placement, Track, Value};
use crate::modelling::Mesh;
use crate::paint::{Image, rgb};
use crate::{File, Summary, View};

const ORIGIN: DVec3 = dvec3(6144.0, 256.0, -8704.0);

pub fn build(scale: f32) -> (Vec<File>, Summary) {
    let mut track = Track::new("Pass");
    let green = track.texture("green", Encoding::Colour, || Image::paint(256, |_| rgb(0x557733).extend(1.0)));
    let plain = track.material(Parent::new("plain", Family::Environment).with("DiffAlphaTex_A", green));
    let ground = Mesh::card(vec3(256.0, 0.0, 256.0), 256.0 * Vec3::X, 256.0 * Vec3::Z);
    let ground = Model::in_world(Lod::Level(0), ORIGIN).part(ground, &plain);
    let ground = track.asset(r"tbheightfield\autoterrain_x12276_z-17391", [ground]);
    track.place_by_hand(&ground, Instance::default());
    let beam = Mesh::faceted(&[[0.0, 0.0], [0.0, 1.0], [0.3, 1.0], [0.3, 0.0]], 4.0, 4);
    let bent = plain.derive("bent").with("SplineDeform", Value::ON);
    let wall = track.template(Category::Barriers, "bar_wall", [Model::new(Lod::Level(0)).part(beam, &bent)]);
    let knot = |index: u32| {
        let turn = Quat::from_rotation_y(index as f32 * 0.1);
        let position = ORIGIN + (vec3(256.0, 0.0, 256.0) + turn * Vec3::Z * 40.0).as_dvec3();
        Knot { position, along: turn * Vec3::X, up: Vec3::Y }
    };
    for index in 0..(50.0 * scale.min(1.0)).ceil() as u32 {
        track.place(wall, Placement::between(knot(index), knot(index + 1)));
    }
    let [eye, target] = [dvec3(256.0, 50.0, 150.0), dvec3(256.0, 0.0, 256.0)].map(|at| (ORIGIN + at).to_array());
    let views = vec![View { name: "hero".to_owned(), eye, target, lens_mm: 35.0 }];
    let region = [ORIGIN.x, ORIGIN.z, ORIGIN.x + 1024.0, ORIGIN.z + 1024.0];
    (track.into_files(), Summary { format: 1, region, race: 101, views })
}
