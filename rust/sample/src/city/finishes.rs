//! The city's materials and textures. No two are equal, so that an importer can merge none.

use std::sync::LazyLock;

use glam::{Vec2, Vec3, Vec4};

use super::Counts;
use crate::forza::{Encoding, Family, Material, Parent, Season, Track, Value};
use crate::paint::surfaces::{self, Texel};
use crate::paint::{Image, foliage, rgb};
use crate::random::Random;

const SURFACES: [fn(Vec2) -> Texel; 6] =
    [surfaces::concrete, surfaces::plaster, surfaces::paving, surfaces::boards, surfaces::screens, surfaces::masonry];
const SIZES: [usize; 3] = [128, 256, 512];
const LEAVES: [[u32; 2]; 4] = [[0x628434, 0x9CB450], [0x42662A, 0x789A40], [0x9A7026, 0xD0AE44], [0x6A5E58, 0xC8CAD2]];

/// The colour, normal and roughness maps that all others are variations of, by size and then by surface.
static MASTERS: LazyLock<[[[Image; 3]; 6]; 3]> = LazyLock::new(|| {
    SIZES.map(|size| {
        SURFACES.map(|surface| {
            [
                Image::paint(size, |uv| surface(uv).colour.extend(1.0)),
                Image::normals(size, |uv| surface(uv).height),
                Image::paint(size, |uv| Vec4::new(surface(uv).roughness, 0.0, 1.0, 1.0)),
            ]
        })
    })
});

#[derive(Clone, Copy)]
enum Map {
    Colour,
    Normal,
    Roughness,
}

/// Hands out the materials in turn, and starts again when all are in use.
pub struct Finishes {
    materials: Vec<Material>,
    next: usize,
    pub asphalt: Material,
    pub leaves: Material,
}

impl Finishes {
    /// The road's and the leaves' textures, and the palette.
    const FIXED_TEXTURES: usize = 3;

    pub fn new(track: &mut Track, counts: Counts) -> Self {
        // Here, because a worker that waited for them could be the one that is to paint them.
        LazyLock::force(&MASTERS);
        let mut random = Random::new(11);
        let textures = counts.textures - Self::FIXED_TEXTURES;
        let (normals, roughnesses) = (textures * 28 / 100, textures * 22 / 100);
        let colours = textures - normals - roughnesses;
        let snowy = maps(track, "xwinterx_bclr", Map::Colour, colours / 10 + 1, 3.0, &mut random);
        let colours = maps(track, "bclr", Map::Colour, colours, 1.0, &mut random);
        let normals = maps(track, "nrml", Map::Normal, normals, 1.0, &mut random);
        let roughnesses = maps(track, "extra", Map::Roughness, roughnesses, 1.0, &mut random);
        let palette = track.texture("city_swatchtint", Encoding::Palette, || {
            Image::paint(8, |uv| rgb(0xFFFFFF).lerp(rgb(0xC8AE8A), uv.y).extend(1.0))
        });
        let [wall, plot, sign, glass] = [Family::Environment, Family::Plot, Family::Signage, Family::Glass]
            .map(|family| track.material(Parent::new(family.name(), family)));

        let mut textured = 0;
        let material = |index: usize| {
            let name = format!("finish_{index:05}");
            let kind = index % 25;
            if kind >= 23 {
                let tint = [random.range(0.05, 0.2), random.range(0.1, 0.2), random.range(0.1, 0.3), 1.0];
                return glass.derive(&name).with("TintColor", Value::Colour(tint));
            }
            let pick = |maps: &[Value]| maps[textured % maps.len()];
            let (colour, tiling) = (pick(&colours), Value::Pair([random.range(0.2, 0.6), random.range(0.2, 0.6)]));
            let winter = if index % 10 == 3 { pick(&snowy) } else { colour };
            let base = match kind {
                0..2 => &plot,
                2..5 => &sign,
                _ => &wall,
            };
            let base = (base.derive(&name).seasonal("DiffAlphaTex_A", [colour, colour, colour, winter]))
                .with("NormHeightTex_A", pick(&normals))
                .with("RoughMetAoPorTex_A", pick(&roughnesses))
                .with("BaseColorAlpha_A_UVTiling", tiling)
                .with("NormalHeight_A_UVTiling", tiling);
            textured += 1;
            match kind {
                2..5 => base.with("Signage", Value::ON).with("Signage_DiffTex", *random.pick(&colours)),
                5..10 => base.with("SwatchTint", Value::ON).with("SwatchTintTexture", palette),
                10..12 => base.with("Emissive", Value::ON).with("EmissiveTexture", *random.pick(&colours)),
                _ => base,
            }
        };
        let materials = (0..counts.materials - 2).map(material).collect();

        let road = track.texture("asphalt_bclr", Encoding::Colour, || {
            Image::paint(256, |uv| surfaces::asphalt(uv).colour.extend(0.8))
        });
        let leaves = Season::ALL.map(|season| {
            let paint = move || foliage::leaves(LEAVES[season as usize], 0.062);
            track.texture(&format!("plane_x{}x_diff", season.name()), Encoding::Colour, paint)
        });
        Self {
            materials,
            next: 0,
            asphalt: track.material(Parent::new("asphalt", Family::CityRoad).with("UberRoadADiffuseTexture", road)),
            leaves: track.material(Parent::new("plane", Family::Foliage).seasonal("DiffuseTexture", leaves)),
        }
    }

    pub fn take(&mut self) -> Material {
        self.next += 1;
        self.materials[(self.next - 1) % self.materials.len()].clone()
    }

    /// How many materials each of `models` must take, for all to be used.
    pub fn share(&self, models: usize) -> usize {
        self.materials.len().saturating_sub(self.next).div_ceil(models).max(4)
    }
}

/// Variations of the masters, each shifted by its own amount.
fn maps(track: &mut Track, ending: &str, map: Map, count: usize, brightness: f32, random: &mut Random) -> Vec<Value> {
    let texture = |index: usize| {
        let size = match index % 20 {
            19 => 2,
            12.. => 1,
            _ => 0,
        };
        let (encoding, tint) = match map {
            Map::Colour => {
                let tint = (random.direction() * 0.2 + random.range(0.6, 1.2)) * brightness;
                (if index.is_multiple_of(3) { Encoding::Opaque } else { Encoding::Colour }, tint)
            }
            Map::Normal => (Encoding::Normal, Vec3::ONE),
            Map::Roughness => (Encoding::Data, Vec3::new(random.range(0.6, 1.0), 1.0, 1.0)),
        };
        track.texture(&format!("city_{index:05}_{ending}"), encoding, move || {
            let mut image = MASTERS[size][index % SURFACES.len()][map as usize].clone();
            let shift = index % image.texels.len();
            image.texels.rotate_left(shift);
            image.texels.iter_mut().for_each(|texel| *texel *= tint.extend(1.0));
            image
        })
    };
    (0..count).map(texture).collect()
}
