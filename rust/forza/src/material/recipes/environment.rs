//! Barriers, buildings, props, pavements, signs, wall decals and far building LODs.

use std::sync::LazyLock;

use trackside_scene::material::{Channel, Function, Graph, Math, Value};

use super::recipe::{Coords, Map, Recipe, neutral};
use super::weathering;

pub const GAMMA: f32 = 2.2;

pub fn luma(g: &Graph, colour: Value) -> Value {
    g.math(Math::DotProduct, &[colour, g.vector([0.299, 0.587, 0.114])])
}

/// How far a modulation channel departs from the neutral 0.5.
fn strengthened(g: &Graph, channel: Value, strength: Value) -> Value {
    g.saturate(g.math(Math::MultiplyAdd, &[g.sub(channel, g.scalar(0.5)), strength, g.scalar(0.5)]))
}

static MODULATE: LazyLock<Function> = LazyLock::new(|| {
    let arguments =
        &[("Colour", true), ("Modulation", true), ("Brightness Strength", false), ("Saturation Strength", false)];
    Function::new("Modulate", arguments, |g, [colour, modulation, brightness, saturation]| {
        let brightness = g.label("Brightness", strengthened(g, g.component(modulation, 0), brightness));
        let saturation = g.label("Saturation", g.scale(strengthened(g, g.component(modulation, 1), saturation), 2.0));
        let lit = g.overlay(brightness, g.pow(colour, 1.0 / GAMMA));
        let grey = g.label("Luma", luma(g, lit));
        let saturated = g.math(Math::MultiplyAdd, &[g.sub(lit, grey), saturation, grey]);
        g.pow(g.math(Math::Maximum, &[saturated, g.scalar(0.0)]), GAMMA)
    })
});

/// The palette's column comes from the mesh and its row from the placement. The colour's alpha is the tint mask.
fn swatch_tint(r: &Recipe, colour: Value, mask: Value, untinted_and_column: Option<(Value, Value)>) -> Value {
    let g = &r.g;
    let tinted = |(untinted, column)| {
        let tint = r.palette("SwatchTintTexture", column, g.component(g.variation(), 0))?;
        let share = g.label("Tint Mask", g.mul(mask, g.one_minus(untinted)));
        Some(g.label("Swatch Tint", g.mix(colour, g.mul(colour, tint), share)))
    };
    untinted_and_column.and_then(tinted).unwrap_or(colour)
}

fn vertex_tint(r: &Recipe, colour: Value, mask: Value) -> Value {
    let masks = r.vertex(0).zip(r.vertex(1)).filter(|_| r.p.is_on("SwatchTint"));
    swatch_tint(r, colour, mask, masks)
}

/// One read of the three maps of set A.
struct MapSet {
    colour: Value,
    alpha: Value,
    normal: Option<Value>,
    roughness: Value,
    metal: Value,
}

impl MapSet {
    /// `tiling` gives that of a map from the middle of its parameter's name.
    fn read(r: &Recipe, at: Coords, tiling: impl Fn(&str) -> [f32; 2]) -> Self {
        let map = |name, kind, neutral| r.map(name, at.tile(tiling(kind)), neutral);
        let colour = map("DiffAlphaTex_A", "BaseColorAlpha", neutral::COLOUR);
        let surface = map("RoughMetAoPorTex_A", "RoughMetAoPoros", neutral::ROUGHNESS);
        let normal = map("NormHeightTex_A", "NormalHeight", neutral::NORMAL).normal(1.0);
        Self { colour: colour.rgb(), alpha: colour.a(), normal, roughness: surface.r(), metal: surface.g() }
    }

    fn of(r: &Recipe) -> Self {
        let g = &r.g;
        // The game's formula for world-mapped pavements is unknown; that of world-mapped roads stands in.
        let is_world_mapped = r.p.family == "environment_plot" && r.p.is_on("WorldSpaceUV_A");
        let at = if is_world_mapped { r.world().tile([1.0, -1.0]) } else { base_uv(r) };
        let first = Self::read(r, at, |kind| r.tiling(&format!("{kind}_A_UVTiling")));
        let Some(share) = r.vertex(2).filter(|_| r.p.is_on("DualUv") && r.surface.uv_sets & 4 != 0) else {
            return first;
        };
        // Only the name of the colour's tiling is known for sure.
        let of_colour = r.tiling("DualUV_BaseColorAlpha_A_UVTiling");
        let second = Self::read(r, r.uv(2), |kind| r.p.pair(&format!("DualUV_{kind}_A_UVTiling")).unwrap_or(of_colour));
        Self {
            colour: g.label("Dual UV", g.mix(first.colour, second.colour, share)),
            alpha: g.mix(first.alpha, second.alpha, share),
            normal: r.mix_normals(first.normal, second.normal, share),
            roughness: g.mix(first.roughness, second.roughness, share),
            metal: g.mix(first.metal, second.metal, share),
        }
    }
}

fn base_uv(r: &Recipe) -> Coords {
    r.uv(0).shift(r.offset("Uv0Offset"))
}

/// The colour that modulates a surface, and the strengths of its brightness, saturation and roughness.
fn modulation(r: &Recipe) -> Option<(Value, [Value; 3])> {
    let g = &r.g;
    let at = if r.p.is_on("WorldSpaceUV_Modulate") {
        r.world().tile(r.tiling("WorldSpaceUVTiling_Modulate"))
    } else {
        r.uv(2)
    };
    let read = || r.map("ModulateTexture", at.tile(r.tiling("ModulateUVTiling")), neutral::OVERLAY);
    let map = r.p.is_on("Modulate").then(read).filter(Map::is_found).map(|map| map.rgb());
    let strengths =
        ["_BrightnessStrength", "_SaturationStrength", "_RoughnessStrength"].map(|name| r.number(name, 1.0));
    let Some(grime) = weathering::grime(r) else { return Some((map?, strengths.map(|strength| g.scalar(strength)))) };
    let own = map.map_or_else(|| g.scalar(0.0), |map| g.mul(g.sub(map, g.scalar(0.5)), g.vector(strengths)));
    Some((g.add(g.add(grime, own), g.scalar(0.5)), [g.scalar(1.0); 3]))
}

pub fn standard(r: &Recipe) {
    let (g, maps) = (&r.g, MapSet::of(r));
    let (mut colour, mut roughness) = (vertex_tint(r, maps.colour, maps.alpha), maps.roughness);
    if let Some((modulation, [of_brightness, of_saturation, of_roughness])) = modulation(r) {
        let modulated = g.call(&MODULATE, &[colour, modulation, of_brightness, of_saturation]);
        colour = g.label("Metal Is Exempt", g.mix(modulated, colour, maps.metal));
        let change = g.affine(strengthened(g, g.component(modulation, 2), of_roughness), 2.0, -1.0);
        roughness = g.label("Modulated Roughness", g.saturate(g.add(roughness, change)));
    }
    if let Some(share) = weathering::deposits(r, base_uv(r)) {
        let dirt = g.colour(r.p.colour("DepositDiffuse").unwrap_or([0.0529, 0.0482, 0.0395]));
        colour = g.mix(colour, dirt, share);
        roughness = g.mix(roughness, g.scalar(r.number("DepositRoughness", 0.8)), share);
    }
    r.set(Channel::BaseColour, colour);
    r.set(Channel::Roughness, roughness);
    r.set(Channel::Metallic, maps.metal);
    r.set(Channel::Normal, maps.normal);
    if r.p.switch("AlphaTest").unwrap_or(!r.p.has_names() && r.is_alpha_tested()) {
        r.cut_out(maps.alpha, 0.5);
    } else if r.p.switch("AlphaBlend").unwrap_or(!r.p.has_names() && r.surface.blended) {
        r.set(Channel::Alpha, maps.alpha);
    }
    emit(r, maps.colour, base_uv(r));
}

fn emission_map(r: &Recipe, at: Coords) -> Option<Value> {
    let map = r.p.is_on("Emissive").then(|| r.map("EmissiveTexture", at, neutral::BLACK));
    map.filter(Map::is_found).map(|map| map.rgb())
}

/// Each placement has a value of its own, which leaves some lights dark.
pub fn dimmed_by_variation(r: &Recipe, emission: Value) -> Value {
    let (g, from, to) = (&r.g, r.number("EmissiveVariationMin", 0.0), r.number("EmissiveVariationMax", 1.0));
    g.mul(emission, g.label("Lit by Variation", g.ramp(g.component(g.variation(), 1), from, to)))
}

fn emit(r: &Recipe, colour: Value, at: Coords) {
    let g = &r.g;
    let Some(map) = emission_map(r, if r.p.is_on("EmissiveAltUV") { r.uv(4) } else { at }) else { return };
    let tint = g.scale(r.colour("EmissiveTint", 1.0), r.number("GIEmissiveScale", 1.0));
    let emission = g.label("Emissive Tint", g.mul(g.mul(colour, map), tint));
    let varies = r.p.is_on("LightEmisVariationOnOff");
    r.set(Channel::Emission, if varies { dimmed_by_variation(r, emission) } else { emission });
}

pub fn signage(r: &Recipe) {
    if !r.p.is_on("Signage") {
        return standard(r);
    }
    let (g, maps) = (&r.g, MapSet::of(r));
    let (counts, index) = (r.tiling("AtlasImages").map(|count| count.max(1.0)), r.tiling("AtlasIndex"));
    let cell = [0, 1].map(|axis| (index[axis] - 1.0).clamp(0.0, counts[axis] - 1.0));
    let face = r.map("Signage_DiffTex", r.uv(3).cell(cell, counts), neutral::COLOUR);
    let mut colour = face.rgb();
    if r.p.is_on("ColorMask") {
        colour = r.colour("Signage_BackGroundColor", 0.5);
        let inks = ["Signage_RColor", "Signage_GColor", "Signage_BColor", "Signage_AColor"];
        let count = if !face.is_found() {
            0
        } else if r.p.is_on("Signage_UseFiveColorMask") {
            4
        } else {
            1
        };
        for (channel, ink) in inks.into_iter().enumerate().take(count) {
            let mask = face.channel(channel);
            let mask = if r.p.is_on("Signage_UseSteppedMask") { g.ramp(mask, 0.4, 0.6) } else { mask };
            colour = g.label(ink, g.mix(colour, r.colour(ink, 0.5), mask));
        }
    }
    r.set(Channel::BaseColour, colour);
    r.set(Channel::Roughness, maps.roughness);
    r.set(Channel::Metallic, maps.metal);
    r.set(Channel::Normal, maps.normal);
    emit(r, colour, r.uv(3).cell(cell, counts));
}

pub fn wall_decal(r: &Recipe) {
    let g = &r.g;
    let map = |name, tiling, neutral| r.map(name, base_uv(r).tile(r.tiling(tiling)), neutral);
    let colour = map("DiffAlphaTex", "DiffAlphaUVTiling", neutral::CLEAR);
    r.set(Channel::BaseColour, vertex_tint(r, colour.rgb(), colour.a()));
    r.set(Channel::Roughness, map("RoughMetAOTex", "RMAOUVTiling", neutral::ROUGHNESS).r());
    let alpha = g.scale(colour.a(), r.number("DiffRoughIntensity", 1.0));
    let alpha = r.vertex(3).filter(|_| r.p.is_on("VertexAlphaOnOff")).map_or(alpha, |fade| g.mul(alpha, fade));
    r.set(Channel::Alpha, if r.p.switch("DiffRough") == Some(false) { g.scalar(0.0) } else { alpha });
    let strength = r.number("NormalAOIntensity", 1.0).min(1.0);
    if r.p.is_on("NormalAO") && strength > 0.0 {
        r.set(Channel::Normal, map("NormalTex", "NormalUVTiling", neutral::NORMAL).normal(strength));
    }
}

pub fn projection_lod(r: &Recipe) {
    let [left, top, right, bottom] = r.p.vector("UVOutMinMax").unwrap_or([0.0, 0.0, 1.0, 1.0]);
    let at = r.uv(0).tile([right - left, bottom - top]).shift([left, top]);
    let colour = r.map("DiffuseATexture", at, neutral::COLOUR);
    let baked = r.p.is_on("Tint").then(|| r.map("BakedVCTexture", at, neutral::WHITE)).filter(Map::is_found);
    r.set(Channel::BaseColour, swatch_tint(r, colour.rgb(), colour.a(), baked.map(|map| (map.r(), map.g()))));
    if r.is_alpha_tested() {
        r.cut_out(colour.a(), 0.5);
    }
    super::small::roughness_and_metal(r, at, r.p.is_on("RoughnessMetal"), 0.0);
    super::small::far_normal(r, at);
    let emission = emission_map(r, at).map(|map| r.g.scale(map, r.number("EmissiveTextureScale", 1.0)));
    r.set(Channel::Emission, emission.map(|emission| dimmed_by_variation(r, emission)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modulate_is_unchanged_under_its_name() {
        MODULATE.assert_pinned("Modulate", 0xd8239e34c85e5939);
    }
}
