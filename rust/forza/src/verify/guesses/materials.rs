//! The guesses about materials, from the summer look of every mesh that is drawn.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, Vec2};
use trackside_scene::{Guess, Verdict};

use super::{Tally, guess};
use crate::material::{Mapping, Parameters, Role, Shader};

/// The names that recipes use and that are known only from notes on the shaders, by family.
const UNCONFIRMED_NAMES: [(&str, &str); 20] = [
    (
        "environment",
        "MeshHidingOnOff DualUv DualUV_BaseColorAlpha_A_UVTiling Modulate ModulateTexture ModulateUVTiling \
         WorldSpaceUV_Modulate WorldSpaceUVTiling_Modulate GIEmissiveScale EmissiveAltUV LightEmisVariationOnOff \
         EmissiveVariationMin EmissiveVariationMax",
    ),
    ("environment_plot", "WorldSpaceUV_A"),
    ("environment_signage", "Emissive EmissiveTexture EmissiveTint GIEmissiveScale"),
    ("environmentdeferreddecal", "Projected NormalAO NormalAOIntensity"),
    ("glass", "AlphaTestTexOnOff BaseColour"),
    ("projection_lod", "Tint BakedVCTexture EmissiveTextureScale EmissiveVariationMin EmissiveVariationMax"),
    ("uber_rock", "DiffuseA NormalA DiffuseC NormalC UpMaskOnOffOnOff UpMaskMinAngle UpMaskMaxAngle"),
    (
        "uber_rock_array",
        "MacroDiffuse MacroNormal MidDiffuse_A MidNormal_A MidUV_Tiling ScaleMidUVsOnOff Mid_Variation_Mask \
         normalStrength0 UpMaskOnOffOnOff UpSimpleDiffuse UpSimpleNormal UpSimpleExtras",
    ),
    ("uber_megaroad", FAR_FIELD),
    ("uber_megaroad_edge", FAR_FIELD),
    ("uber_water", "InScatterColourA ExtinctionA ExctinctionScaleA ScatteringA"),
    (
        "window_linecastroom",
        "FrameTex FrameDiffuseandMask FrameGlassRoughnessTexture FrameUseAtlasOnOff FrameAtlasIndex FrameAtlasCount",
    ),
    ("uberlod", "DiffuseATexture RoughnessMetal RoughnessMetalnessATexture"),
    ("uber_asset_animated", "DiffuseATexture RoughnessMetalnessATexture NormalATexture"),
    ("anim_flag", "DiffuseATexture DiffuseUVOffset RoughnessMetalnessATexture"),
    ("anim_ledflipbookpanel", "FlipbookTexture NumVariations XFrames YFrames Brightness"),
    ("snow", "BaseColor UVTiling RoughMetalAO"),
    ("diff1", "DiffuseA UVTilingA"),
    ("emissiveonly", "Color EmissiveMultiplier"),
    ("pylon_cables", "Color"),
];
const FAR_FIELD: &str = "TerrainColourTexture TerrainNormalTexture BlendMapScale BlendMapOffset";

/// Something that holds of a mesh.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fact {
    Environment { is_collapsed: bool },
    SecondUv { has_own_tilings: bool },
    WorldMappedLayer { is_tiled: bool },
    WorldMappedPavement,
    RuralRoad { has_maps: bool },
    Mapping { fits_cell: bool },
}

#[derive(Default)]
pub struct MaterialFacts {
    meshes: Tally<Fact>,
    shaders: BTreeMap<String, Arc<Shader>>,
}

impl MaterialFacts {
    /// `cell` is that of the mesh's file, if it is terrain.
    pub fn add_mesh(&mut self, p: &Parameters, cell: Option<IVec2>) {
        if !p.family.is_empty() {
            self.shaders.entry(p.family.clone()).or_insert_with(|| p.shader.clone());
        }
        let mut add = |fact| self.meshes.add(fact, 1);
        match p.family.as_str() {
            "environment" => add(Fact::Environment { is_collapsed: p.role() == Role::Collapsed }),
            "environment_plot" if p.is_on("WorldSpaceUV_A") => add(Fact::WorldMappedPavement),
            "uber_megaroad" | "uber_megaroad_edge" => add(Fact::RuralRoad {
                has_maps: ["TerrainColourTexture", "TerrainNormalTexture"].iter().all(|name| p.sets(name)),
            }),
            "uber_road" => {
                let layers = "ABCD".chars().take(p.road_layers());
                for layer in layers.filter(|layer| p.number(&format!("UberRoad{layer}UVSet")).unwrap_or(0.0) < 0.0) {
                    let tiling = p.pair(&format!("UberRoad{layer}UVTiling"));
                    add(Fact::WorldMappedLayer { is_tiled: tiling.is_some_and(|tiling| tiling != [1.0; 2]) });
                }
            }
            _ => {}
        }
        if p.is_on("DualUv") {
            let tilings = ["DualUV_NormalHeight_A_UVTiling", "DualUV_RoughMetAoPoros_A_UVTiling"];
            add(Fact::SecondUv { has_own_tilings: tilings.iter().all(|name| p.pair(name).is_some()) });
        }
        if let Some((cell, stored)) = cell.zip(Mapping::stored(&[p], None)) {
            let derived = Mapping::of_cell(cell);
            let is_near = |a, b, tolerance| Vec2::from_array(a).abs_diff_eq(Vec2::from_array(b), tolerance);
            let fits_cell = is_near(stored.scale, derived.scale, 1e-7) && is_near(stored.offset, derived.offset, 1e-3);
            add(Fact::Mapping { fits_cell });
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.meshes.merge(other.meshes);
        self.shaders.extend(other.shaders);
    }

    /// How many meshes have a fact with its flag set, and how many with it clear.
    fn split(&self, fact: impl Fn(bool) -> Fact) -> [u64; 2] {
        [true, false].map(|flag| self.meshes.get(fact(flag)))
    }

    pub fn guesses(&self) -> [Guess; 7] {
        let [collapsed, shown] = self.split(|is_collapsed| Fact::Environment { is_collapsed });
        let [named, unnamed] = self.split(|has_own_tilings| Fact::SecondUv { has_own_tilings });
        let [tiled, untiled] = self.split(|is_tiled| Fact::WorldMappedLayer { is_tiled });
        let [with_maps, bare] = self.split(|has_maps| Fact::RuralRoad { has_maps });
        let [fitting, unfitting] = self.split(|fits_cell| Fact::Mapping { fits_cell });
        [
            self.unlisted_shaders(),
            self.parameter_names(),
            guess(
                "What MeshHidingOnOff does",
                "Any value but 0 hides the mesh",
                // A game does not ship most of its buildings hidden.
                if collapsed > shown { Verdict::Contradicted } else { Verdict::CannotTell },
                [format!("{collapsed} of {} meshes of the family environment are hidden", collapsed + shown)],
            ),
            guess(
                "The names of the other tilings on the second UV set",
                "Named like the colour's, which stands in for one that is absent",
                Verdict::of_all(named, unnamed),
                [format!("{named} of {} meshes with DualUv have both names", named + unnamed)],
            ),
            guess(
                "Whether tiling applies to a world-mapped road layer",
                "It does",
                if tiled == 0 && untiled > 0 { Verdict::BorneOut } else { Verdict::CannotTell },
                [format!("{tiled} of {} such layers have a tiling other than 1, where it matters", tiled + untiled)],
            ),
            guess(
                "How a pavement is mapped from the world",
                "As a road layer is",
                Verdict::CannotTell,
                [format!("{} meshes are mapped so", self.meshes.get(Fact::WorldMappedPavement))],
            ),
            guess(
                "The maps of a rural road that has none",
                "Those of its cell's ground, laid out by the cell's position",
                Verdict::of_most(fitting, unfitting),
                [
                    format!("{bare} of {} rural road meshes have none", with_maps + bare),
                    format!("{fitting} of {} stored layouts are that of their cell", fitting + unfitting),
                ],
            ),
        ]
    }

    fn unlisted_shaders(&self) -> Guess {
        let unlisted = self.shaders.values().filter(|shader| !shader.is_listed);
        let found: Tally<bool> = unlisted.map(|shader| shader.has_names()).collect();
        let (found, lost) = (found.get(true), found.get(false));
        guess(
            "Where the shaders are that no bin.zip lists",
            "Loose at their path, or in a zip named after one of its folders",
            Verdict::of_all(found, lost),
            [format!("{found} of {} such shaders of drawn meshes were found", found + lost)],
        )
    }

    /// Only our own names are printed, so none of the game's is passed on.
    fn parameter_names(&self) -> Guess {
        let (mut declared, mut absent, mut figures) = (0, 0, Vec::new());
        for (family, names) in UNCONFIRMED_NAMES {
            let Some(shader) = self.shaders.get(family).filter(|shader| shader.has_names()) else { continue };
            let (found, lacking): (Vec<_>, Vec<_>) = names.split(' ').partition(|name| shader.declares(name));
            (declared, absent) = (declared + found.len() as u64, absent + lacking.len() as u64);
            figures.extend((!lacking.is_empty()).then(|| format!("{family} lacks {}", lacking.join(", "))));
        }
        figures.insert(0, format!("{declared} of {} names are in their family's shader", declared + absent));
        guess(
            "Parameter names that are known only from notes",
            "As noted, whatever their case or a trailing Texture or Tex",
            Verdict::of_all(declared, absent),
            figures,
        )
    }
}
