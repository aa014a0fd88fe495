//! What the city stands on: terrain at the game's million triangles to the square kilometre, and pavements.

use glam::{Vec3, Vec3Swizzles, vec2};

use super::finishes::Finishes;
use super::streets::Streets;
use super::{ORIGIN, Spent, world};
use crate::forza::{Category, Instance, Lod, Material, Model, Placement, Track};
use crate::modelling::{Mesh, Vertex, raised};
use crate::random::noise;

const CELL: f32 = 512.0;
const CLUSTER: f32 = 128.0;
const QUADS_PER_METRE: f32 = 0.7;

pub fn add(track: &mut Track, streets: &Streets, surface: &Material, finishes: &mut Finishes) -> Spent {
    let (side, mut triangles) = (streets.side(), 0);
    let across = (side / CLUSTER).ceil() as usize;
    for index in 0..across * across {
        let corner = vec2((index % across) as f32, (index / across) as f32) * CLUSTER;
        let size = (side - corner).min(vec2(CLUSTER, CLUSTER));
        let quads = (size * QUADS_PER_METRE).ceil();
        let mesh = Mesh::grid(quads.y as usize + 1, quads.x as usize + 1, |row, column| {
            let at = corner + vec2(column as f32, row as f32) / quads * size;
            Vertex::new(raised(at, 0.02 * noise(at / 5.0, 1)), Vec3::Y, at / 4.0)
        });
        triangles += mesh.triangles.len();
        let label = ((ORIGIN.xz().as_vec2() + corner) / CELL).floor().as_ivec2() * 1023;
        let model = Model::in_world(Lod::Level(0), ORIGIN).part(mesh, surface);
        let asset = track.asset(&format!(r"tbheightfield\autoterrain_x{}_z{}", label.x, label.y), [model]);
        track.place_by_hand(&asset, Instance::default());
    }

    let slab = Model::new(Lod::Level(0)).part(Mesh::cuboid([-23.0, -0.2, -23.0], [23.0, 0.12, 23.0]), &finishes.take());
    let pavement = track.template(Category::Infrastructure, "inf_pavement", [slab]);
    for centre in &streets.blocks {
        track.place(pavement, Placement::new(world(raised(*centre, 0.0)), glam::Quat::IDENTITY));
    }
    Spent { models: across * across + 1, placements: across * across + streets.blocks.len(), triangles }
}
