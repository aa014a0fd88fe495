//! The `vista_*` mountains, which carry the land on from the track's edge to the horizon.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, vec2};

use super::cover::{self, MapArea, Palette};
use super::ground::{self, Ground, HORIZON};
use super::site::Site;
use super::{ORIGIN, SIZE, inset, woods};
use crate::forza::{Encoding, Family, Instance, Lod, Model, Parent, Season, Track};
use crate::modelling::{Mesh, Vertex, raised};
use crate::paint::{Image, rgb};
use crate::random::{Random, ease, fractal, noise};

/// How far the inner ring reaches beyond the track.
const FOOTHILLS: f32 = 900.0;
/// How far beyond the track its woods go on as simple shapes.
const CANOPY: f32 = 640.0;

/// The four pieces of a mesh that lie between two distances beyond the track's square.
fn ring(mesh: &Mesh, inner: f32, outer: f32) -> [(&'static str, Mesh); 4] {
    [("north", Vec2::Y), ("east", Vec2::X), ("south", Vec2::NEG_Y), ("west", Vec2::NEG_X)].map(|(name, out)| {
        let reach = |at: Vec3, direction: Vec2| (at.xz() - SIZE / 2.0).dot(direction) - SIZE / 2.0;
        let band = mesh.clipped(|at| reach(at, out) - inner).clipped(|at| outer - reach(at, out));
        // Each piece takes the corner on one side and leaves the other to its neighbour.
        (name, band.clipped(|at| outer - reach(at, out.perp())).clipped(|at| inner - reach(at, -out.perp())))
    })
}

pub fn add<'a>(track: &mut Track<'a>, site: &'a Site, ground: &'a Ground) {
    let matt = track.texture("autoglossf0_vista_glos", Encoding::GroundData, || Image::flat(Vec4::ONE));
    let base = track.material(Parent::new("vista", Family::DistantGround).with("TerrainGlossTexture", matt));
    for (label, inner, outer) in [("foothills", 0.0, FOOTHILLS), ("mountains", FOOTHILLS, HORIZON)] {
        let area = MapArea { corner: Vec2::splat(-outer), metres: SIZE + 2.0 * outer };
        let relief = Arc::new(ground::relief(&ground.whole, area.corner, area.metres, 512));
        let grain = area.metres / 400.0;
        let mut pieces = ring(&ground.whole, inner, outer);
        if inner == 0.0 {
            pieces.iter_mut().for_each(|(_, mesh)| mesh.add(canopy(site, mesh)));
        }
        let shape = Arc::clone(&relief);
        let main = track.texture(&format!("mainmap_vista_{label}_diff"), Encoding::GroundData, move || {
            area.paint(1024, |at| {
                let rough = site.around(at).woods * (1.0 - haze(at));
                let bump = vec2(noise(at / grain, 80), noise(at / grain, 81)) * rough
                    + vec2(noise(at / 60.0, 88), noise(at / 60.0, 89)) * rough * 0.5;
                cover::main_texel(
                    read(&shape, area, at).0,
                    bump * 0.5,
                    1.0 + 0.4 * rough * noise(at / grain, 82) + 0.45 * rough * fractal(at / 45.0, 2, 86),
                )
            })
        });
        let canopies = Season::ALL.map(woods::canopy_colours);
        let colour = area.colour_maps(track, &format!("vista_{label}"), move |season, palette, at| {
            colour(site, season, palette, &canopies[season as usize], raised(at, read(&relief, area, at).1), grain)
        });
        let material = area.material(&base, &format!("vista_{label}"), [main; 4], colour);
        for (side, mesh) in pieces {
            let model = Model::in_world(Lod::Level(0), ORIGIN).part(mesh, &material);
            let asset = track.asset(&format!(r"models\vista\vista_{label}_{side}"), [model]);
            track.place_by_hand(&asset, Instance::default());
        }
    }
}

/// The normal and the height at a point.
fn read(relief: &Image, area: MapArea, at: Vec2) -> (Vec3, f32) {
    let texel = relief.sample((at - area.corner) / area.metres);
    (texel.truncate(), texel.w)
}

/// How much of the land's colour the air has taken, which is painted in as the game's backdrops have it.
fn haze(at: Vec2) -> f32 {
    1.0 - (-(at.distance(Vec2::splat(SIZE / 2.0)) - 1000.0).max(0.0) / 2600.0).exp()
}

fn colour(site: &Site, season: Season, palette: &Palette, canopy: &[Vec3; 3], at: Vec3, grain: f32) -> Vec3 {
    let plan = at.xz();
    let broadleaf =
        canopy[1].lerp(canopy[2], ease(-0.4, 0.4, noise(plan / (grain * 1.6), 83) + 0.6 * noise(plan / 90.0, 84)));
    let trees = broadleaf.lerp(canopy[0], woods::cedar_share(plan));
    let land = palette.colour(site, plan).lerp(trees, site.around(plan).woods);
    let snow_line = [660.0, 2000.0, 760.0, 470.0][season as usize];
    let snow = ease(-25.0, 25.0, at.y - snow_line + 130.0 * fractal(plan / 130.0, 2, 85));
    land.lerp(rgb(if season == Season::Winter { 0x7E90AE } else { 0x4E6C94 }), haze(plan)).lerp(rgb(0xD8E0EE), snow)
}

/// Tree-sized spires and domes on a piece of ground, which carry the outline of the woods past the last real tree.
fn canopy(site: &Site, land: &Mesh) -> Mesh {
    const SIDES: usize = 5;
    let (mut mesh, mut random) = (Mesh::default(), Random::new(9));
    for &triangle in &land.triangles {
        let [a, b, c] = land.corners(triangle).map(|corner| corner.position);
        let beyond = -inset(a.xz());
        let area = (b - a).cross(c - a).y / 2.0;
        let expected = area / 60.0 * site.around(a.xz()).woods * ease(CANOPY, CANOPY * 0.3, beyond);
        for _ in 0..(expected + random.unit()) as usize {
            let foot = a.lerp(b.lerp(c, random.unit()), random.unit().sqrt());
            if inset(foot.xz()) > -6.0 {
                continue;
            }
            let cedar = random.chance(woods::cedar_share(foot.xz()));
            let (radius, height) = if cedar { (4.2, random.range(13.0, 19.0)) } else { (6.5, random.range(6.0, 10.0)) };
            let (first, turn) = (mesh.vertices.len() as u32, random.angle());
            mesh.vertices.push(Vertex::new(foot + Vec3::Y * height, Vec3::Y, Vec2::ZERO));
            for side in 0..SIDES as u32 {
                let out = raised(Vec2::from_angle(turn + side as f32 * std::f32::consts::TAU / SIDES as f32), 0.0);
                mesh.vertices.push(Vertex::new(
                    foot + out * radius - Vec3::Y * 1.5,
                    (out + Vec3::Y * 0.3).normalize(),
                    Vec2::ZERO,
                ));
                mesh.triangles.push([first, first + 1 + (side + 1) % SIDES as u32, first + 1 + side]);
            }
        }
    }
    mesh
}
