//! The road's surface, its verges and pavements, and the paint on it.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4, vec2};

use super::materials::{self, Materials};
use super::site::{ASPHALT, KERB, SIDES, Site, VERGE};
use crate::forza::{Encoding, Family, Material, Parent, Track, Value};
use crate::modelling::{Mesh, Path};
use crate::paint::{Image, rgb, surfaces};
use crate::random::{Random, ease, tiling};

/// Heights above the asphalt, as measured in the game.
const PAINT_LIFT: f32 = 0.0176;
const PATCH_LIFT: f32 = 0.0107;
const EDGE_LINE: f32 = 3.15;
/// The length of road over which its wear repeats.
const WEAR_LENGTH: f32 = 64.0;

pub struct Roadway {
    /// The stretches that take their colour from the ground's maps.
    pub rural: Mesh,
    /// The asphalt comes first.
    pub surfaces: Vec<(Mesh, Material)>,
    pub decals: Vec<(Mesh, Material)>,
}

impl Roadway {
    pub fn new(track: &mut Track, site: &Site, materials: &Materials) -> Self {
        let (road, village) = (&site.road, site.village.clone());
        // Narrow quads keep the twist of a banked bend well below the paint.
        let lanes: Vec<_> = (0..=8).map(|column| [ASPHALT * (1.0 - column as f32 / 4.0), 0.0]).collect();
        let climb_end = road.nearest(vec2(560.0, 760.0));
        let rural = [0.0..village.start - 30.0, climb_end..road.length()].map(|stretch| road.ribbon(stretch, &lanes));
        let made = road
            .ribbon(village.start - 30.0..climb_end, &lanes)
            .edited(|vertex| vertex.overlay_uv.y = vertex.uv.y / WEAR_LENGTH);

        let (mut verges, mut pavements, mut kerbs) = (Mesh::default(), Mesh::default(), Mesh::default());
        for side in SIDES {
            let strip = |stretch: Range<f32>, inner: [f32; 2], outer: [f32; 2]| {
                let [inner, outer] = [inner, outer].map(|[offset, lift]| [side * offset, lift]);
                road.ribbon(stretch, &if side > 0.0 { [outer, inner] } else { [inner, outer] }).tiled(2.0)
            };
            for stretch in [0.0..village.start, village.end..road.length()] {
                // Where it meets a pavement, the verge's outer edge rises with the ground.
                verges.add(strip(stretch, [ASPHALT, 0.0], [VERGE, 0.0]).edited(|vertex| {
                    for end in [village.start, village.end] {
                        if vertex.position.distance(road.point(end, side * VERGE)) < 0.01 {
                            vertex.position = site.verge(end, side);
                        }
                    }
                }));
            }
            kerbs.add(strip(village.clone(), [ASPHALT, 0.0], [ASPHALT + 0.03, KERB]).smoothed());
            kerbs.add(strip(village.clone(), [ASPHALT + 0.03, KERB], [ASPHALT + 0.2, KERB]));
            pavements.add(strip(village.clone(), [ASPHALT + 0.2, KERB], [VERGE, KERB]));
            for (end, turn) in [(village.start, side), (village.end, -side)] {
                let [foot, top] = [0.0, KERB].map(|lift| road.point(end, side * ASPHALT) + Vec3::Y * lift);
                let cap = Mesh::polygon(&[foot, site.verge(end, side), top]);
                kerbs.add(if turn > 0.0 { cap } else { cap.flipped() });
            }
        }
        let surfaces = vec![
            (made, asphalt(track)),
            (verges, materials.gravel.clone()),
            (pavements, materials.paving.clone()),
            (kerbs, materials.concrete.clone()),
        ];
        Self { rural: rural.into_iter().collect(), surfaces, decals: decals(track, site) }
    }
}

fn asphalt(track: &mut Track) -> Material {
    let [dry, wintry] = [("road_tint", 0.0), ("road_xwinterx_tint", 1.0)].map(|(name, slush): (_, f32)| {
        track.texture(name, Encoding::Data, move || {
            Image::paint(256, |uv| {
                let offset = (uv.x - 0.5).abs() * 2.0 * ASPHALT;
                let between_wheels = (offset * 3.9).cos() * (0.7 + 0.5 * tiling(uv, [4, 6], 2, 95));
                let mottle = tiling(uv, [10, 24], 4, 94);
                let edge = ease(3.0, ASPHALT, offset + 0.5 * mottle);
                let wear = 0.5 - 0.05 * between_wheels + 0.07 * mottle + 0.1 * edge;
                let snow = slush * (edge + 0.5 * ease(0.3, 1.1, between_wheels + mottle)).min(1.0);
                Vec3::splat(wear - 0.12 * slush + 0.6 * snow).extend(1.0)
            })
        })
    });
    let parent = Parent::new("asphalt", Family::CityRoad)
        .seasonal(
            "UberRoadADiffuseTexture",
            materials::colour_maps(track, "asphalt", 512, surfaces::asphalt, 0.0, |texel| texel.roughness),
        )
        .with("UberRoadANormalTexture", materials::normal_map(track, "asphalt", 512, surfaces::asphalt))
        .with("UberRoadAUVTiling", Value::Pair([0.25; 2]))
        .seasonal("TintTexture", [dry, dry, dry, wintry]);
    track.material(parent)
}

fn decals(track: &mut Track, site: &Site) -> Vec<(Mesh, Material)> {
    let (road, village) = (&site.road, &site.village);
    let line = |stretch, offset: f32, width: f32| {
        road.ribbon(stretch, &[[offset + width / 2.0, PAINT_LIFT], [offset - width / 2.0, PAINT_LIFT]]).tiled(2.0)
    };
    let crossings = [village.start + 62.0, road.nearest(super::site::SHRINE_GATE)];
    let clear = |at: f32| crossings.iter().all(|crossing| (at - crossing).abs() > 5.0);
    let no_overtaking = |at: f32| site.hairpins.iter().any(|apex| (at - apex).abs() < 44.0);

    let mut white: Mesh = SIDES.into_iter().map(|side| line(0.0..road.length(), side * EDGE_LINE, 0.16)).collect();
    let dashes = (0..(road.length() / 10.0) as usize).map(|dash| dash as f32 * 10.0);
    for start in dashes.filter(|&start| [start, start + 5.0].iter().all(|&at| clear(at) && !no_overtaking(at))) {
        white.add(line(start..start + 5.0, 0.0, 0.16));
    }
    for crossing in crossings {
        white.add((-3..=3).map(|bar| line(crossing - 1.8..crossing + 1.8, bar as f32 * 0.88, 0.45)).collect());
        white.add(
            SIDES
                .into_iter()
                .map(|side| line(crossing - side * 4.0 - 0.2..crossing - side * 4.0 + 0.2, side * 1.55, 2.8))
                .collect(),
        );
    }
    let yellow = road.stretches(no_overtaking).into_iter().map(|stretch| line(stretch, 0.0, 0.18)).collect();

    let mut decal = |name: &str, colour: u32, mask: fn(Vec2) -> f32| {
        let diffuse =
            move || Image::paint(128, |uv| (rgb(colour) * (1.0 + 0.2 * tiling(uv, [32, 32], 2, 96))).extend(0.75));
        let parent = Parent::new(name, Family::RoadDecal)
            .with("AlphaMask", Value::ON)
            .with("DecalDiffuseATexture", track.texture(&format!("{name}_diff"), Encoding::Colour, diffuse))
            .with(
                "DecalMaskATexture",
                track.texture(&format!("{name}_mask"), Encoding::Mask, move || {
                    Image::paint(256, |uv| Vec4::splat(mask(uv)))
                }),
            );
        track.material(parent)
    };
    let worn = |uv| ease(0.75, 0.4, tiling(uv, [48, 48], 2, 97) + 0.5 * tiling(uv, [4, 4], 2, 98));
    let ragged = |uv: Vec2| ease(0.49, 0.46, (uv - 0.5).abs().max_element() + 0.015 * tiling(uv, [16, 16], 2, 99));
    vec![
        (white, decal("white_line", 0xDEDDD6, worn)),
        (yellow, decal("yellow_line", 0xDC9A22, worn)),
        (patches(road), decal("asphalt_patch", 0x3E3E41, ragged)),
    ]
}

/// Repairs, on stretches that are nearly straight.
fn patches(road: &Path) -> Mesh {
    let mut random = Random::new(11);
    let starts = (1..(road.length() / 36.0) as usize).map(|index| index as f32 * 36.0);
    let patch = |start: f32| {
        let (length, offset, half) =
            (random.range(2.0, 7.0), random.pick(&SIDES) * random.range(1.3, 1.9), random.range(0.5, 1.0));
        let columns = [offset + half, offset, offset - half].map(|offset| [offset, PATCH_LIFT]);
        road.ribbon(start..start + length, &columns).edited(|vertex| vertex.uv = vertex.overlay_uv)
    };
    starts.filter(|&at| [at, at + 7.0].iter().all(|&at| road.curvature(at).abs() < 0.004)).map(patch).collect()
}
