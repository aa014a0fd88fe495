//! Terraced rice paddies: a lattice of fields, warped to follow the valley, with a gap for the railway.

use glam::{Vec2, Vec3, vec2};

use super::{SIZE, landform, materials};
use crate::forza::{Encoding, Family, Material, Parent, Track, Value};
use crate::modelling::{Mesh, raised};
use crate::paint::{Image, rgb, surfaces};
use crate::random::{Random, ease, hash};

/// The railway's z on the lattice.
const RAILWAY: f32 = 292.0;
pub const BANK_HEIGHT: f32 = 0.32;

/// Tints that tell one field from the next.
const RIPENESS: [u32; 8] = [0xFFFFFF, 0xCCDCC4, 0xF4ECE0, 0xD8CCC8, 0xE4F0D8, 0xFFF4E8, 0xBCC8B8, 0xECE4D0];

pub struct Paddy {
    pub centre: Vec2,
    /// The height of the water.
    pub level: f32,
    /// The water's edge and the top of the bank round it, anticlockwise from above.
    pub shore: Vec<Vec2>,
    pub bank: Vec<Vec2>,
}

fn warped(at: Vec2) -> Vec2 {
    let contours = 7.0 * (at.x / 37.0 + at.y / 60.0).sin() * ease(10.0, 90.0, (at.y - RAILWAY).abs());
    at + vec2(11.0 * (at.y / 55.0 + at.x / 170.0).sin(), 19.0 * (at.x / 105.0 + 2.6).sin() + contours)
}

pub fn railway_line() -> Vec<Vec2> {
    (-30..SIZE as i32 + 30).map(|x| warped(vec2(x as f32, RAILWAY))).collect()
}

fn outline(low: Vec2, high: Vec2, margin: f32) -> Vec<Vec2> {
    let steps = ((high - low) / 5.0).ceil();
    let (low, high) = (low + margin, high - margin);
    let corners = [low, vec2(high.x, low.y), high, vec2(low.x, high.y), low];
    let side = |side: usize| {
        let steps = steps[side % 2];
        (0..steps as usize).map(move |step| warped(corners[side].lerp(corners[side + 1], step as f32 / steps)))
    };
    (0..4).flat_map(side).collect()
}

/// The fields that lie wholly where `free` allows.
pub fn lay_out(free: impl Fn(Vec2) -> bool) -> Vec<Paddy> {
    let (mut paddies, mut random) = (Vec::new(), Random::new(3));
    for side in [1.0, -1.0] {
        let mut near = 6.0;
        while near < 190.0 {
            let far = near + random.range(15.0, 25.0);
            let (a, b) = (RAILWAY + side * near, RAILWAY + side * far);
            let mut x = random.range(-20.0, 0.0);
            while x < SIZE {
                // Where a field does not fit, a narrower one may.
                let width = random.range(26.0, 52.0);
                let fitted = [width, width * 0.6, 13.0].into_iter().find_map(|width| {
                    let (low, high) = (vec2(x, a.min(b)), vec2(x + width, a.max(b)));
                    let (centre, bank) = (warped((low + high) / 2.0), outline(low, high, 0.65));
                    let fits = free(centre) && bank.iter().all(|&at| free(at) && free(at.midpoint(centre)));
                    fits.then(|| {
                        (
                            width,
                            Paddy {
                                centre,
                                level: landform::height(centre) - 0.3,
                                shore: outline(low, high, 1.2),
                                bank,
                            },
                        )
                    })
                });
                x += fitted.as_ref().map_or(4.0, |(width, _)| *width);
                paddies.extend(fitted.map(|(_, paddy)| paddy));
            }
            near = far;
        }
    }
    paddies
}

/// What stands in a field, and how far above the water line.
struct Crop {
    material: Material,
    depth: f32,
    /// The water over it.
    flood: Option<Material>,
}

/// For each season, what covers the paddies. `floors` are their flat meshes.
pub fn surfaces(track: &mut Track, paddies: &[Paddy], floors: &[Mesh]) -> [Vec<(Mesh, Material)>; 4] {
    crops(track).map(|crops| {
        let sown = |(index, crop): (usize, Crop)| {
            let fields = paddies
                .iter()
                .zip(floors)
                .filter(|(paddy, _)| usize::from(hash(paddy.centre.as_ivec2(), 6) < 0.15) == index);
            let layer = |depth| fields.clone().map(|(paddy, floor)| field(paddy, floor, depth)).collect();
            [(layer(crop.depth), crop.material)].into_iter().chain(crop.flood.map(|water| (layer(0.0), water)))
        };
        crops.into_iter().enumerate().flat_map(sown).collect()
    })
}

fn field(paddy: &Paddy, floor: &Mesh, depth: f32) -> Mesh {
    let mut mesh = floor.clone().moved(Vec3::Y * depth);
    for (index, &from) in paddy.shore.iter().enumerate().filter(|_| depth != 0.0) {
        let to = paddy.shore[(index + 1) % paddy.shore.len()];
        let (low, high) = (paddy.level, paddy.level + depth);
        mesh.add(Mesh::polygon(&[raised(from, low), raised(from, high), raised(to, high), raised(to, low)]));
    }
    let rows = (paddy.shore[2] - paddy.shore[0]).normalize();
    let column = (hash(paddy.centre.as_ivec2(), 5) * 255.0) as u8;
    mesh.edited(|vertex| {
        let plan = vec2(vertex.position.x, vertex.position.z) - paddy.centre;
        vertex.uv = vec2(plan.dot(rows), plan.perp_dot(rows) + vertex.position.y - paddy.level) / 8.0;
        vertex.masks[1] = column;
    })
}

/// For each season, what most fields hold and what the few others do.
fn crops(track: &mut Track) -> [[Crop; 2]; 4] {
    let water = Parent::new("paddy_water", Family::Water)
        .with("InScatterColourA", Value::Colour(rgb(0x6C7F80).extend(1.0).to_array()))
        .with("ExtinctionA", Value::Colour([2.057, 1.204, 1.204, 1.0]))
        .with("ExctinctionScaleA", Value::Float(0.25))
        .with("ScatteringA", Value::Float(1.5));
    let flood = Some(track.material(water));
    let ripeness = track.texture("paddy_swatchtint", Encoding::Palette, || {
        Image::paint(8, |uv| rgb(RIPENESS[(uv.x * 8.0) as usize]).extend(1.0))
    });
    let mut crop = |name, colours, fullness, tint, depth| {
        let surface = move |uv| surfaces::Texel { tint, ..surfaces::rice(uv, colours, fullness) };
        let parent = materials::surfaced(track, name, Family::Plot, 256, surface, 0.0);
        Crop {
            material: track.material(parent.with("SwatchTint", Value::ON).with("SwatchTintTexture", ripeness)),
            depth,
            flood: None,
        }
    };
    [
        [
            Crop { flood, ..crop("seedlings", [0x5A4C38, 0x5E7434], 0.1, 0.0, -0.1) },
            crop("rapeseed", [0x3E5A20, 0xB8B43A], 0.6, 1.0, 0.5),
        ],
        [crop("rice_green", [0x1E3C10, 0x668630], 0.65, 1.0, 0.4), crop("soya", [0x3C3824, 0x4C7434], 0.3, 1.0, 0.3)],
        [
            crop("rice_gold", [0x544214, 0xC2A238], 0.75, 1.0, 0.55),
            crop("stubble", [0x4A3C2A, 0x9C865A], 0.2, 0.5, 0.05),
        ],
        [crop("snow", [0xC4C8D0, 0xEAEDF3], 0.6, 0.0, 0.15), crop("thin_snow", [0x8E8C88, 0xE2E6EE], 0.3, 0.0, 0.05)],
    ]
}
