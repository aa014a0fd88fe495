//! Materials made from painted surfaces, and those that several parts of the track share.

use glam::{Vec2, Vec4};

use crate::forza::{Encoding, Family, Material, Parent, Track, Value};
use crate::paint::signs::{self, Sign};
use crate::paint::surfaces::{self, Texel};
use crate::paint::{Image, rgb};
use crate::random::{ease, tiling};

pub trait TexelFn: Fn(Vec2) -> Texel + Copy + Sync + 'static {}
impl<F: Fn(Vec2) -> Texel + Copy + Sync + 'static> TexelFn for F {}

/// A surface's colour for each season, with `alpha` beside it. In winter a share `snow` of it is covered.
pub fn colour_maps(
    track: &mut Track,
    name: &str,
    size: usize,
    surface: impl TexelFn,
    snow: f32,
    alpha: fn(Texel) -> f32,
) -> [Value; 4] {
    let mut map = |name: String, snow: f32| {
        track.texture(&name, Encoding::Colour, move || {
            Image::paint(size, |uv| {
                let cover =
                    if snow > 0.0 { ease(-0.25, 0.25, tiling(uv, [5, 5], 4, 90) + 2.0 * snow - 1.0) } else { 0.0 };
                let texel = surface(uv).snowed(cover * 0.95);
                texel.colour.extend(alpha(texel))
            })
        })
    };
    let bare = map(format!("{name}_bclr"), 0.0);
    [bare, bare, bare, if snow > 0.0 { map(format!("{name}_xwinterx_bclr"), snow) } else { bare }]
}

pub fn normal_map(track: &mut Track, name: &str, size: usize, surface: impl TexelFn) -> Value {
    track.texture(&format!("{name}_nrml"), Encoding::Normal, move || Image::normals(size, |uv| surface(uv).height))
}

/// A parent of one of the `environment` families.
pub fn surfaced(
    track: &mut Track,
    name: &str,
    family: Family,
    size: usize,
    surface: impl TexelFn,
    snow: f32,
) -> Parent {
    let roughness = move || Image::paint(64, |uv| Vec4::new(surface(uv).roughness, 0.0, 1.0, 1.0));
    Parent::new(name, family)
        .seasonal("DiffAlphaTex_A", colour_maps(track, name, size, surface, snow, |texel| texel.tint))
        .with("NormHeightTex_A", normal_map(track, name, size, surface))
        .with("RoughMetAoPorTex_A", track.texture(&format!("{name}_extra"), Encoding::Data, roughness))
}

/// A parent of a family that keeps roughness in the colour's alpha: rock or bark.
pub fn natural(track: &mut Track, name: &str, family: Family, size: usize, surface: impl TexelFn) -> Parent {
    Parent::new(name, family)
        .seasonal("DiffuseA", colour_maps(track, name, size, surface, 0.0, |texel| texel.roughness))
        .with("NormalA", normal_map(track, name, size, surface))
}

/// A copy that bends along a spline.
pub fn bent(material: &Material, name: &str) -> Material {
    material.derive(name).with("SplineDeform", Value::ON)
}

pub struct Materials {
    pub concrete: Material,
    pub paving: Material,
    pub gravel: Material,
    pub white_steel: Material,
    pub dark_steel: Material,
    pub timber: Material,
    pub boards: Material,
    pub plaster: Material,
    pub roof_tiles: Material,
    pub windows: Material,
    pub glass: Material,
    pub stains: Material,
    pub masonry: Material,
    pub rock: Material,
    gloss_paint: Material,
    signs: Material,
}

/// The palette's columns, as a vertex's green mask selects them.
pub const ROOF_COLUMN: u8 = 255;
const WALL_TINTS: [u32; 8] = [0xFFFFFF, 0xF2E6CE, 0xDCC8A4, 0xFAF4E6, 0xCFC6B4, 0xE8D6B8, 0xC8AE8A, 0xFFFFFF];
const ROOF_TINTS: [u32; 8] = [0x6A6E76, 0x55585E, 0x94604C, 0x5A6E88, 0x7A7C7E, 0x4E5258, 0x7C5A4A, 0x5E6268];

impl Materials {
    pub fn new(track: &mut Track) -> Self {
        let mut plain = |name, family, size, surface: fn(Vec2) -> Texel, snow| {
            let parent = surfaced(track, name, family, size, surface, snow);
            track.material(parent)
        };
        let concrete = plain("concrete", Family::Environment, 128, surfaces::concrete, 0.0);
        let paving = plain("paving", Family::Plot, 256, surfaces::paving, 0.62);
        let gravel = plain("gravel", Family::Environment, 256, surfaces::gravel, 0.8);
        let white_steel = plain("white_steel", Family::Environment, 128, surfaces::painted_steel, 0.0);
        let boards = plain("boards", Family::Environment, 256, surfaces::boards, 0.0);
        let plaster = plain("plaster", Family::Environment, 128, surfaces::plaster, 0.0);
        let roof_tiles = plain("roof_tiles", Family::Environment, 256, surfaces::roof_tiles, 0.95);
        let windows = plain("windows", Family::Environment, 128, surfaces::screens, 0.0);

        let palette = track.texture("village_swatchtint", Encoding::Palette, || {
            Image::paint(8, |uv| {
                rgb((if uv.x < 0.5 { WALL_TINTS } else { ROOF_TINTS })[(uv.y * 8.0) as usize]).extend(1.0)
            })
        });
        let tinted = |material: Material| material.with("SwatchTint", Value::ON).with("SwatchTintTexture", palette);
        let lamplight =
            track.texture("windows_emis", Encoding::Opaque, || Image::paint(32, |uv| Vec4::splat(1.0 - 0.5 * uv.y)));
        let windows = windows
            .with("Emissive", Value::ON)
            .with("EmissiveTexture", lamplight)
            .with("EmissiveTint", Value::Colour([1.0, 0.62, 0.28, 1.0]))
            .with("GIEmissiveScale", Value::Float(6.0));
        let glass = Parent::new("glass", Family::Glass)
            .with("TintColor", Value::Colour([0.1, 0.13, 0.14, 1.0]))
            .with("Roughness", Value::Float(0.05));
        let streaks = track.texture("rain_streaks_bclr", Encoding::Colour, || {
            Image::paint(128, |uv| {
                let reach = 0.55 + 0.7 * tiling(uv, [14, 1], 3, 91);
                rgb(0x4C483C).extend(0.5 * ease(reach.clamp(0.1, 1.0), 0.0, uv.y) * ease(0.5, 0.4, (uv.x - 0.5).abs()))
            })
        });

        let satin = track.texture("paint_extra", Encoding::Data, || Image::flat(Vec4::new(0.5, 0.0, 1.0, 1.0)));
        let gloss_paint = track.material(Parent::new("paint", Family::Environment).with("RoughMetAoPorTex_A", satin));
        let signs = Parent::new("signs", Family::Signage)
            .with("Signage", Value::ON)
            .with("Signage_DiffTex", track.texture("signs_bclr", Encoding::Colour, signs::atlas))
            .with("AtlasImages", Value::Pair([signs::ACROSS as f32; 2]))
            .with("RoughMetAoPorTex_A", satin);

        let masonry = natural(track, "masonry", Family::Rock, 512, surfaces::masonry);
        let moss =
            |uv| Texel { colour: rgb(0x4E5A30) * (1.0 + 0.6 * tiling(uv, [24, 24], 3, 92)), ..surfaces::concrete(uv) };
        let top_cover = colour_maps(track, "moss", 128, moss, 1.0, |texel| texel.roughness);
        let capped = |parent: Parent| {
            let parent = parent.with("UpMaskOnOffOnOff", Value::ON).seasonal("DiffuseC", top_cover);
            let angles = |angles: [f32; 4]| angles.map(Value::Float);
            parent
                .seasonal("UpMaskMinAngle", angles([70.0, 70.0, 70.0, 40.0]))
                .seasonal("UpMaskMaxAngle", angles([100.0, 100.0, 100.0, 52.0]))
        };
        let rock = natural(track, "rock", Family::Rock, 256, surfaces::rock);
        Self {
            concrete,
            paving,
            gravel,
            white_steel,
            dark_steel: painted(track, &gloss_paint, "dark_steel", 0x4A4C4E),
            timber: painted(track, &boards, "timber", 0x3A2A1F),
            boards,
            plaster: tinted(plaster),
            roof_tiles: tinted(roof_tiles),
            windows,
            glass: track.material(glass),
            stains: track.material(Parent::new("rain_streaks", Family::WallDecal).with("DiffAlphaTex", streaks)),
            masonry: track.material(capped(masonry)),
            rock: track.material(capped(rock)),
            gloss_paint,
            signs: track.material(signs),
        }
    }

    /// Plain paint in an sRGB colour.
    pub fn paint(&self, track: &mut Track, name: &str, colour: u32) -> Material {
        painted(track, &self.gloss_paint, name, colour)
    }

    pub fn sign(&self, sign: Sign) -> Material {
        let cell = sign as usize;
        let index = [cell % signs::ACROSS + 1, cell / signs::ACROSS + 1].map(|index| index as f32);
        self.signs.derive(&format!("sign_{cell}")).with("AtlasIndex", Value::Pair(index))
    }
}

fn painted(track: &mut Track, base: &Material, name: &str, colour: u32) -> Material {
    let map = track.texture(&format!("{name}_bclr"), Encoding::Opaque, move || {
        Image::paint(32, |uv| (rgb(colour) * (1.0 + 0.15 * tiling(uv, [4, 4], 2, 93))).extend(1.0))
    });
    base.derive(name).with("DiffAlphaTex_A", map)
}
