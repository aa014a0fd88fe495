//! Shader families: the parameters that each declares, and its `.shaderbin`.

use super::grub::{Blob, bundle};
use crate::bytes::Bytes;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Vector([f32; 4]),
    Colour([f32; 4]),
    Float(f32),
    Int(i32),
    /// A path hash, or 0 for none.
    Texture(u32),
    Sampler,
    Pair([f32; 2]),
}

impl Value {
    pub const ON: Self = Self::Int(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Environment,
    Plot,
    Signage,
    WallDecal,
    Glass,
    Ground,
    DistantGround,
    CityRoad,
    RuralRoad,
    RoadDecal,
    Rock,
    Foliage,
    Branch,
    Water,
    Cables,
}

const OFF: Value = Value::Int(0);
const NO_TEXTURE: Value = Value::Texture(0);
const UNTILED: Value = Value::Pair([1.0; 2]);
const NO_OFFSET: Value = Value::Pair([0.0; 2]);
const ONE: Value = Value::Float(1.0);
const ZERO: Value = Value::Float(0.0);
const WHITE: Value = Value::Colour([1.0; 4]);

/// Defaults, each with the names that share it.
type Declarations = &'static [(Value, &'static str)];

const ENVIRONMENT: Declarations = &[
    (NO_TEXTURE, "DiffAlphaTex_A NormHeightTex_A RoughMetAoPorTex_A SwatchTintTexture EmissiveTexture"),
    (OFF, "SplineDeform VertexSkew MeshHidingOnOff AlphaTest AlphaBlend SwatchTint Emissive Modulate"),
    (OFF, "LightEmisVariationOnOff EmissiveAltUV DualUv WorldSpaceUV_Modulate WorldSpaceUV_A"),
    (UNTILED, "DualUV_BaseColorAlpha_A_UVTiling ModulateUVTiling WorldSpaceUVTiling_Modulate"),
    (UNTILED, "BaseColorAlpha_A_UVTiling NormalHeight_A_UVTiling RoughMetAoPoros_A_UVTiling"),
    (NO_OFFSET, "Uv0Offset"),
    (WHITE, "EmissiveTint"),
    (ONE, "GIEmissiveScale EmissiveVariationMax"),
    (ZERO, "EmissiveVariationMin"),
];
const SIGNAGE: Declarations =
    &[(NO_TEXTURE, "Signage_DiffTex"), (OFF, "Signage ColorMask"), (UNTILED, "AtlasImages AtlasIndex")];
const WALL_DECAL: Declarations = &[
    (NO_TEXTURE, "DiffAlphaTex RoughMetAOTex"),
    (OFF, "Projected VertexAlphaOnOff SwatchTint NormalAO"),
    (Value::ON, "DiffRough"),
    (UNTILED, "DiffAlphaUVTiling RMAOUVTiling"),
    (NO_OFFSET, "Uv0Offset"),
    (ONE, "DiffRoughIntensity NormalAOIntensity"),
];
const GLASS: Declarations = &[
    (WHITE, "TintColor"),
    (NO_TEXTURE, "BaseColour"),
    (OFF, "BaseColorTexOnOff RoughnessTexOnOff NormalTexOnOff AlphaTestTexOnOff"),
    (ZERO, "Roughness Cloudyness"),
    (ONE, "Alpha"),
];
const GROUND: Declarations = &[
    (NO_TEXTURE, "TerrainColourTexture TerrainNormalTexture TerrainGlossTexture"),
    (Value::Vector([0.0; 4]), "BlendMapScale BlendMapOffset"),
];
const CITY_ROAD: Declarations = &[
    (NO_TEXTURE, "UberRoadADiffuseTexture UberRoadANormalTexture TintTexture"),
    (OFF, "Blend2 Blend3 Blend4 UberRoadAUVSet"),
    (UNTILED, "UberRoadAUVTiling"),
    (ONE, "UberRoadAWorldUVScale"),
];
const ROAD_DECAL: Declarations = &[
    (NO_TEXTURE, "DecalDiffuseATexture DecalMaskATexture"),
    (OFF, "AlphaMask AlphaFadeOnOff PerObjectTint0OnOff Tint Metalness Modulate"),
    (ONE, "RoadUVMultiplierA"),
];
const ROCK: Declarations = &[
    (NO_TEXTURE, "DiffuseA NormalA DiffuseC NormalC"),
    (OFF, "SplineDeform UpMaskOnOffOnOff"),
    (ZERO, "UpMaskMinAngle"),
    (Value::Float(90.0), "UpMaskMaxAngle"),
];
const FOLIAGE: Declarations = &[
    (NO_TEXTURE, "DiffuseTexture NormalTexture"),
    (OFF, "Bush Billboard Impostor"),
    (ZERO, "AlphaStepMin"),
    (ONE, "AlphaStepMax RoughnessScale"),
];
const BRANCH: Declarations =
    &[(NO_TEXTURE, "DiffuseA NormalA"), (UNTILED, "DiffuseAUVTiling NormalAUVTiling"), (ONE, "NormalAIntensity")];
const WATER: Declarations = &[(WHITE, "InScatterColourA ExtinctionA"), (ONE, "ExctinctionScaleA ScatteringA")];

impl Family {
    pub fn name(self) -> &'static str {
        self.definition().0
    }

    fn definition(self) -> (&'static str, &'static [Declarations]) {
        match self {
            Self::Environment => ("environment", &[ENVIRONMENT]),
            Self::Plot => ("environment_plot", &[ENVIRONMENT]),
            Self::Signage => ("environment_signage", &[ENVIRONMENT, SIGNAGE]),
            Self::WallDecal => ("environmentdeferreddecal", &[WALL_DECAL]),
            Self::Glass => ("glass", &[GLASS]),
            Self::Ground => ("terr_mega", &[GROUND]),
            Self::DistantGround => ("terr_distant", &[GROUND]),
            Self::CityRoad => ("uber_road", &[CITY_ROAD]),
            Self::RuralRoad => ("uber_megaroad", &[GROUND]),
            Self::RoadDecal => ("uber_roaddecal", &[ROAD_DECAL]),
            Self::Rock => ("uber_rock", &[ROCK]),
            Self::Foliage => ("uber_foliage", &[FOLIAGE]),
            Self::Branch => ("uber_branch", &[BRANCH]),
            Self::Water => ("uber_water", &[WATER]),
            Self::Cables => ("pylon_cables", &[&[(WHITE, "Color")]]),
        }
    }

    pub(super) fn defaults(self) -> Vec<(&'static str, Value)> {
        let groups = self.definition().1.iter().copied().flatten();
        let named = groups.flat_map(|&(value, names)| names.split(' ').map(move |name| (name, value)));
        [("LinearWrapSampler", Value::Sampler)].into_iter().chain(named).collect()
    }

    /// As in the game, a key is not the hash of the name and differs between families.
    fn key(self, name: &str) -> u32 {
        crc32fast::hash(format!("{}:{name}", self.name()).as_bytes())
    }

    /// The path that the manifest lists.
    pub(super) fn source(self) -> String {
        format!(r"_library\shaders\pg_env\{}.shader", self.name())
    }

    /// The path that materials store, which repeats the family as a folder.
    pub(super) fn game_path(self) -> String {
        format!(r"Game:\Media\_library\shaders\pg_env\{0}\{0}.shaderbin", self.name())
    }

    /// Writes parameters with their keys alone, so that a reader has to take the names from the shader.
    pub(super) fn parameters<'a>(self, out: &'a mut Bytes, values: &[(&str, Value)]) -> &'a mut Bytes {
        out.each(values, |out, &(name, value)| parameter(out, self.key(name), None, super::guid(name), value))
    }

    pub(super) fn shaderbin(self) -> Vec<u8> {
        let defaults = self.defaults();
        let name_hash = |name: &str| crc32fast::hash(name.as_bytes());
        let names = Bytes::of(|out| {
            out.list(&defaults, |out, &(name, value)| {
                let extra: &[u8] = if value == Value::Sampler { &[1, 0] } else { &[] };
                out.u32(name_hash(name)).str7(name).u32(self.key(name)).u8(extra.len() as u8).raw(extra)
            })
        });
        let values = Bytes::of(|out| {
            out.short(defaults.len()).each(&defaults, |out, &(name, value)| {
                parameter(out, self.key(name), Some(name_hash(name)), super::guid(name), value)
            })
        });
        let slots = |tag, first: usize, step: usize, holds: fn(Value) -> bool| {
            let held: Vec<_> = defaults.iter().filter(|(_, value)| holds(*value)).collect();
            let data = Bytes::of(|out| {
                out.short(held.len()).each(held.iter().enumerate(), |out, (slot, (name, _))| {
                    out.u32(self.key(name)).short(first + slot * step).raw(&super::guid(name))
                })
            });
            Blob::new(tag, [3, 1], data)
        };
        bundle(&[
            Blob::new(b"PARM", [1, 2], names),
            Blob::new(b"DFPR", [2, 1], values),
            slots(b"CBMP", 16, 16, |value| !matches!(value, Value::Texture(_) | Value::Sampler)),
            slots(b"TXMP", 0, 1, |value| matches!(value, Value::Texture(_))),
            slots(b"SPMP", 0, 1, |value| value == Value::Sampler),
            Blob::new(b"CBEX", [1, 0], Bytes::of(|out| out.short(16 * defaults.len()))),
        ])
    }
}

fn parameter(out: &mut Bytes, key: u32, name_hash: Option<u32>, guid: [u8; 16], value: Value) -> &mut Bytes {
    out.raw(&[3, 4]).u32(key).u8(name_hash.is_some().into()).each(name_hash, Bytes::u32);
    match value {
        Value::Vector(vector) => out.u8(0).raw(&guid).floats(&vector),
        Value::Colour(colour) => out.u8(1).raw(&guid).floats(&colour),
        Value::Float(number) => out.u8(2).raw(&guid).f32(number),
        Value::Int(number) => out.u8(4).raw(&guid).i32(number),
        Value::Texture(hash) => out.u8(6).raw(&guid).str7("").u32(hash),
        Value::Sampler => out.u8(7).raw(&guid).each([1, 1, 1, 0], Bytes::u32),
        Value::Pair(pair) => out.u8(11).raw(&guid).floats(&pair),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::hex;

    #[test]
    fn parameters_match_the_worked_examples() {
        let guid = "AA ".repeat(16);
        let written = |key, name, value| Bytes::of(|out| parameter(out, key, Some(name), [0xAA; 16], value));
        assert_eq!(
            written(0x1122_3344, 0x5F31_8CBE, Value::ON),
            hex(&format!("03 04 44 33 22 11 01 BE 8C 31 5F 04 {guid} 01 00 00 00"))
        );
        assert_eq!(
            written(0x3170_CD01, 0xC439_7284, Value::Texture(0xE513_CC9F)),
            hex(&format!("03 04 01 CD 70 31 01 84 72 39 C4 06 {guid} 00 9F CC 13 E5"))
        );
    }
}
