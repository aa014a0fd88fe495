//! Spline pieces beside the road. Each model runs along +x and shows the road its -z side.

use std::ops::Range;

use glam::{Vec3, Vec3Swizzles, vec2};

use super::materials::{self, Materials, bent};
use super::site::{ASPHALT, SIDES, Site, VERGE, WALL_TOP};
use super::{detailed, inset, landform, world};
use crate::forza::{Category, Family, Knot, Lod, Model, Placement, Template, Track, Value};
use crate::modelling::{Mesh, Path, Vertex};
use crate::paint::surfaces;

pub const PIECE: f32 = 4.0;
pub const GUARD_RAIL: f32 = 4.45;
const WALL_HEIGHT: f32 = 3.0;
/// The guard rail's section.
const BEAM: [[f32; 2]; 10] = [
    [0.0, 0.43],
    [-0.012, 0.455],
    [-0.07, 0.49],
    [-0.07, 0.535],
    [-0.005, 0.58],
    [-0.005, 0.63],
    [-0.07, 0.675],
    [-0.07, 0.72],
    [-0.012, 0.755],
    [0.0, 0.78],
];

/// The ends of pieces of one length, in the order that turns their backs away from the path. `shape` gives the lift and
/// Up at a distance.
fn knots(path: &Path, stretch: Range<f32>, offset: f32, length: f32, shape: impl Fn(f32) -> (f32, Vec3)) -> Vec<Knot> {
    let direction = if offset < 0.0 { -1.0 } else { 1.0 };
    let knot = |at: f32| {
        let (lift, up) = shape(at);
        let climb = (shape(at + 1.0).0 - shape(at - 1.0).0) / 2.0;
        let along = (path.along(at, offset) + Vec3::Y * climb).normalize() * direction;
        Knot { position: world(path.point(at, offset) + Vec3::Y * lift), along, up }
    };
    let mut knots: Vec<_> = path.spaced(stretch, offset, length).into_iter().map(knot).collect();
    if offset < 0.0 {
        knots.reverse();
    }
    knots
}

/// Lays a template's pieces end to end beside a path.
pub fn lay(
    track: &mut Track,
    (template, length): (Template, f32),
    path: &Path,
    stretch: Range<f32>,
    offset: f32,
    shape: impl Fn(f32) -> (f32, Vec3),
) {
    Placement::chain(&knots(path, stretch, offset, length, shape)).for_each(|piece| track.place(template, piece));
}

pub fn add(track: &mut Track, site: &Site, materials: &Materials) {
    let road = &site.road;
    let (rail, wall) = (guard_rail(track, materials), retaining_wall(track, materials));
    let (fence, strip) = (rockfall_fence(track, materials), rumble_strip(track));
    let terminals = terminals(track, materials);
    let banked = |offset: f32| move |at: f32| (0.0, road.up(at, offset));
    let long = |stretch: &Range<f32>| stretch.end - stretch.start > 14.0;
    for side in SIDES {
        let walled = |at: f32| site.wall_height(at, side);
        let exposed = |at: f32| {
            let edge = road.point(at, side * VERGE);
            let drop = edge.y - landform::height(road.point(at, side * 14.0).xz());
            let in_country =
                !(site.village.start - 8.0..site.village.end + 8.0).contains(&at) && inset(edge.xz()) > 6.0;
            let is_lane = side < 0.0 && (at - site.junction).abs() < 5.0;
            in_country && !is_lane && walled(at) < 0.8 && (drop > 0.15 || road.curvature(at) * side < -0.008)
        };
        for stretch in road.stretches(exposed).into_iter().filter(long) {
            let knots = knots(road, stretch, side * GUARD_RAIL, PIECE, banked(side * GUARD_RAIL));
            for (terminal, knot) in terminals.into_iter().zip([knots[0], knots[knots.len() - 1]]) {
                track.place(terminal, Placement::on(knot));
            }
            for (index, piece) in Placement::chain(&knots).enumerate() {
                // As in the game, some straight pieces have a sentinel in place of a curve.
                let straight = piece.curve.is_some_and(|curve| curve[2].length() + curve[5].length() < 0.004);
                track.place(rail, if straight && index % 8 == 4 { Placement { curve: None, ..piece } } else { piece });
            }
        }
        for stretch in road.stretches(|at| walled(at) > 0.1).into_iter().filter(long) {
            let shape = |at| (0.0, Vec3::Y * (walled(at) + 0.12) / WALL_HEIGHT);
            lay(track, (wall, PIECE), road, stretch, side * VERGE, shape);
        }
        for stretch in road.stretches(|at| walled(at) > 2.6).into_iter().filter(long) {
            let shape = |at| (walled(at), road.up(at, side * WALL_TOP));
            lay(track, (fence, PIECE), road, stretch, side * WALL_TOP, shape);
        }
        for stretch in road.stretches(|at| road.curvature(at) * side > 0.025) {
            let offset = side * (ASPHALT - 0.4);
            lay(track, (strip, PIECE / 2.0), road, stretch, offset, banked(offset));
        }
    }
}

fn post(sides: usize) -> Mesh {
    let pipe = Mesh::lathe(&[[0.065, -0.6], [0.065, 0.78], [0.04, 0.81], [0.0, 0.815]], sides);
    [pipe.moved([0.12, 0.0, 0.11].into()), Mesh::cuboid([0.08, 0.56, 0.0], [0.16, 0.65, 0.07])].into_iter().collect()
}

/// The wings that curl away from the road at the start and the end of a guard rail. The second brings the last post.
fn terminals(track: &mut Track, materials: &Materials) -> [Template; 2] {
    let wing = |start: f32| {
        let beam = Mesh::extrusion(&BEAM, 0.8, 5).tiled(2.0).moved(Vec3::X * start);
        beam.edited(|vertex| vertex.position.z += 0.8 * vertex.position.x.abs().powi(3)).smoothed()
    };
    [("bar_guard_rail_start", wing(-0.8)), ("bar_guard_rail_end", [wing(0.0), post(10)].into_iter().collect())]
        .map(|(name, mesh)| track.template(Category::Barriers, name, [detailed().part(mesh, &materials.white_steel)]))
}

/// A W-beam that bends, on a post that does not.
fn guard_rail(track: &mut Track, materials: &Materials) -> Template {
    let (steel, amber) =
        (bent(&materials.white_steel, "guard_rail_beam"), materials.paint(track, "reflector", 0xE07A14));
    let level = |level: u8, segments, sides| {
        let reflector = Mesh::cuboid([0.11, 0.81, 0.075], [0.13, 0.89, 0.145]);
        let beam = Mesh::extrusion(&BEAM, PIECE, segments).tiled(2.0);
        Model::new(Lod::Level(level))
            .part(beam, &steel)
            .part(post(sides), &materials.white_steel)
            .part(reflector, &amber)
    };
    let fragment =
        Model::new(Lod::None).part(Mesh::extrusion(&BEAM, 1.3, 1).moved(Vec3::X * -0.3), &materials.white_steel);
    track.template(Category::Barriers, "bar_guard_rail", [level(0, 8, 10), fragment, level(1, 3, 5)])
}

fn retaining_wall(track: &mut Track, materials: &Materials) -> Template {
    let depth = WALL_TOP - VERGE;
    let face = Mesh::extrusion(&[[-0.12, -0.3], [0.2, 1.2], [0.62, WALL_HEIGHT - 0.1]], PIECE, 6).tiled(PIECE);
    let top = WALL_HEIGHT + 0.04;
    let coping = [[0.62, top - 0.16], [0.56, top - 0.16], [0.56, top], [depth + 0.15, top], [depth + 0.15, top - 0.8]];
    let coping = Mesh::faceted(&coping, PIECE, 6).tiled(PIECE).edited(|vertex: &mut Vertex| vertex.masks[1] = 255);
    let model = detailed().part([face, coping].into_iter().collect(), &bent(&materials.masonry, "retaining_wall"));
    track.template(Category::Barriers, "bar_retaining_wall", [model])
}

/// Its posts stay upright on any slope.
fn rockfall_fence(track: &mut Track, materials: &Materials) -> Template {
    let posts = [1.0, 3.0].map(|x| Mesh::cuboid([x - 0.04, -0.3, -0.04], [x + 0.04, 1.35, 0.04]));
    let wire = |y: f32| Mesh::tube(&[0.0, 1.0, 2.0, 3.0, PIECE].map(|x| (Vec3::new(x, y, -0.05), 0.012)), 4);
    let mesh = posts.into_iter().chain([0.35, 0.65, 0.95, 1.25].map(wire)).collect();
    let steel = bent(&materials.dark_steel, "rockfall_fence").with("VertexSkew", Value::ON);
    track.template(Category::Barriers, "bar_rockfall_fence", [detailed().part(mesh, &steel)])
}

fn rumble_strip(track: &mut Track) -> Template {
    let parent = materials::surfaced(track, "rumble_strip", Family::Environment, 128, surfaces::rumble_strip, 0.55);
    let material = track.material(parent.with("SplineDeform", Value::ON));
    let mesh = Mesh::extrusion(&[[0.0, -0.02], [0.08, 0.035], [0.62, 0.06], [0.7, -0.03]], PIECE / 2.0, 4);
    let mesh = mesh.edited(|vertex| vertex.uv /= vec2(PIECE / 2.0, 2.0));
    track.template(Category::Barriers, "bar_rumble_strip", [detailed().part(mesh, &material)])
}
