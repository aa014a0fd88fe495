//! The terrain's files: four cells of four clusters each, with their seasonal twins and their hidden stand-ins.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec3};

use super::cover::{self, MapArea};
use super::ground::Ground;
use super::materials::Materials;
use super::road::Roadway;
use super::site::Site;
use super::{ORIGIN, lane, paddies};
use crate::forza::{Encoding, Family, Gate, Instance, Lod, Material, Model, Parent, Role, Season, Track};
use crate::modelling::{Mesh, Vertex};
use crate::paint::Image;

const CELL: f32 = 512.0;
const QUARTERS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];

/// The part of a mesh over a square.
fn within(mesh: &Mesh, corner: Vec2, size: f32) -> Mesh {
    let strip = mesh.clipped(|at| at.x - corner.x).clipped(|at| corner.x + size - at.x);
    strip.clipped(|at| at.z - corner.y).clipped(|at| corner.y + size - at.z)
}

/// Moved onto a lattice that every cluster's file can store exactly, so that no crack opens between two of them.
fn snapped(mesh: Mesh) -> Mesh {
    let steps = vec3(128.0, 256.0, 128.0);
    mesh.edited(|vertex| vertex.position = (vertex.position * steps).round() / steps)
}

fn cluster(level: u8) -> Model {
    Model::in_world(Lod::Level(level), ORIGIN)
}

pub fn add<'a>(track: &mut Track<'a>, site: &'a Site, ground: &'a Ground, materials: &Materials) {
    let roadway = Roadway::new(track, site, materials);
    lane::add(track, site, materials, &roadway.surfaces[0].1);
    let fields = paddies::surfaces(track, &site.paddies, &ground.paddy_floors);
    let bases =
        [("ground", Family::Ground, 0.9), ("rural_road", Family::RuralRoad, 0.77)].map(|(name, family, roughness)| {
            let gloss = track.texture(&format!("autoglossf0_{name}_glos"), Encoding::GroundData, move || {
                Image::flat(Vec4::splat(roughness))
            });
            track.material(Parent::new(name, family).with("TerrainGlossTexture", gloss))
        });
    for corner in QUARTERS.map(|quarter| quarter * CELL) {
        let index = ((ORIGIN.xz().as_vec2() + corner) / CELL).as_ivec2() * 1023;
        let label = format!("x{}_z{}", index.x, index.y);
        let path = format!(r"tbheightfield\autoterrain_{label}");
        let [land, rural_road] = cell_materials(track, site, ground, corner, &label, &bases);
        let open = within(&ground.open, corner, CELL);
        let mut surfaces = vec![(&open, &land), (&roadway.rural, &rural_road)];
        surfaces.extend(roadway.surfaces.iter().map(|(mesh, material)| (mesh, material)));
        for corner in QUARTERS.map(|quarter| corner + quarter * CELL / 2.0) {
            let here = |mesh: &Mesh| within(mesh, corner, CELL / 2.0);
            let parts: Vec<_> = surfaces.iter().map(|&(mesh, material)| (snapped(here(mesh)), material)).collect();
            let [bare, far] = [0, 1].map(|level| {
                parts.iter().fold(cluster(level), |model, (mesh, material)| model.part(mesh.clone(), material))
            });
            let near = roadway.decals.iter().fold(bare, |model, (mesh, material)| model.part(here(mesh), material));
            let asset = track.asset(&path, [far, near]);
            track.place_by_hand(&asset, Instance::default());
            for season in Season::ALL {
                let twin = fields[season as usize]
                    .iter()
                    .fold(cluster(0), |model, (mesh, material)| model.part(snapped(here(mesh)), material));
                if !twin.is_empty() {
                    let asset = track.asset(&path, [twin]);
                    track.place_by_hand(&asset, Instance { gate: Gate::only(&[season]), ..Instance::default() });
                }
            }
        }
        for (ending, role, quads, drop) in [("cb", Role::Underlay, 32, 0.5), ("ul", Role::Proxy, 16, 0.0)] {
            let coarse = Mesh::grid(quads + 1, quads + 1, |row, column| {
                let at = corner + vec2(column as f32, row as f32) * CELL / quads as f32;
                Vertex::new(ground.point(at), ground.normal(at).normalize(), Vec2::ZERO)
            });
            let asset = track.asset(&format!("{path}_{ending}"), [cluster(0).part(coarse, &land)]);
            let transform = Affine3A::from_translation(Vec3::NEG_Y * drop);
            track.place_by_hand(&asset, Instance { transform, role, ..Instance::default() });
        }
    }
}

fn cell_materials<'a>(
    track: &mut Track<'a>,
    site: &'a Site,
    ground: &'a Ground,
    corner: Vec2,
    label: &str,
    bases: &[Material; 2],
) -> [Material; 2] {
    let area = MapArea { corner, metres: CELL };
    let [bare, snowy] = [(Season::Summer, 1024), (Season::Winter, 512)].map(|(season, size)| {
        track.texture(&format!("mainmap_{label}_x{}x_diff", season.name()), Encoding::GroundData, move || {
            area.paint(size, |at| cover::detail(site, ground.normal(at), at, season == Season::Winter))
        })
    });
    let colour = area.colour_maps(track, label, |_, palette, at| palette.colour(site, at));
    [(0, "ground"), (1, "road")]
        .map(|(base, name)| area.material(&bases[base], &format!("{name}_{label}"), [bare, bare, bare, snowy], colour))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pass::SIZE;

    #[test]
    fn each_season_covers_the_square_once() {
        let (site, mut track) = (Site::new(), Track::new("Pass"));
        let (ground, materials) = (Ground::new(&site), Materials::new(&mut track));
        let roadway = Roadway::new(&mut track, &site, &materials);
        // Areas are unsigned, so a fold would add to the sum just as an overlap does.
        let area = |mesh: &Mesh| {
            let mesh = within(mesh, Vec2::ZERO, SIZE);
            let corners =
                mesh.triangles.iter().map(|&triangle| mesh.corners(triangle).map(|at| at.position.xz().as_dvec2()));
            corners.map(|[a, b, c]| (b - a).perp_dot(c - a).abs() / 2.0).sum::<f64>()
        };
        for fields in paddies::surfaces(&mut track, &site.paddies, &ground.paddy_floors) {
            let covers = roadway
                .surfaces
                .iter()
                .chain(&fields)
                .filter(|(_, material)| material.family != Family::Water)
                .map(|(mesh, _)| mesh);
            let total: f64 = covers.chain([&ground.open, &roadway.rural]).map(area).sum();
            assert!((total - 1024.0 * 1024.0).abs() < 0.1, "{total} square metres");
        }
    }
}
