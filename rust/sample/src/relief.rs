//! The `model` preset: one loose model of two million triangles.

use glam::{Vec3, vec2};

use crate::forza::{Family, Lod, Model, Parent, Track};
use crate::modelling::{Mesh, Vertex, raised};
use crate::random::fractal;
use crate::{File, Summary};

const SIDE: f32 = 100.0;

pub fn build(scale: f64) -> (Vec<File>, Summary) {
    let quads = (1000.0 * scale.sqrt()).ceil() as usize;
    let mesh = Mesh::grid(quads + 1, quads + 1, |row, column| {
        let uv = vec2(column as f32, row as f32) / quads as f32;
        Vertex::new(raised((uv - 0.5) * SIDE, 6.0 * fractal(uv * 5.0, 4, 1)), Vec3::Y, uv)
    });
    let material = Track::new("Relief").material(Parent::new("relief", Family::Branch));
    let file = Model::new(Lod::Level(0)).part(mesh.smoothed(), &material).modelbin();
    let half = f64::from(SIDE) / 2.0;
    let summary = Summary { format: 1, region: [-half, -half, half, half], race: 0, views: Vec::new() };
    (vec![("relief.modelbin".to_owned(), file)], summary)
}
