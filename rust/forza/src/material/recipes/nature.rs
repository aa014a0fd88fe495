//! Rock, plants and water.

use std::sync::LazyLock;

use trackside_scene::material::{Channel, Function, Math, Value};

use super::environment::GAMMA;
use super::recipe::{Map, Recipe, neutral};
use crate::format::ocean::Sea;

/// An overlay in gamma space, with its branches the other way round from the usual.
static MID_LAYER: LazyLock<Function> = LazyLock::new(|| {
    Function::new("Rock Mid Layer", &[("Macro", true), ("Mid", true), ("Weight", false)], |g, [base, mid, weight]| {
        let [base, mid] = [base, mid].map(|colour| g.pow(colour, 1.0 / GAMMA));
        let multiply = g.label("Multiply", g.scale(g.mul(base, mid), 2.0));
        let screen = g.label("Screen", g.affine(g.mul(g.one_minus(base), g.one_minus(mid)), -2.0, 1.0));
        let is_bright = g.combine([0, 1, 2].map(|channel| g.step(g.component(mid, channel), 0.5)));
        let blended = g.math(Math::MultiplyAdd, &[g.sub(multiply, screen), is_bright, screen]);
        g.pow(g.math(Math::Maximum, &[g.mix(base, blended, weight), g.scalar(0.0)]), GAMMA)
    })
});

struct Stone {
    colour: Value,
    roughness: Value,
    normal: Option<Value>,
}

impl Stone {
    fn new(colour: Map, relief: Map) -> Self {
        Self { colour: colour.rgb(), roughness: colour.a(), normal: relief.normal(1.0) }
    }

    fn mix(self, other: Self, share: Value, r: &Recipe) -> Self {
        Self {
            colour: r.g.mix(self.colour, other.colour, share),
            roughness: r.g.mix(self.roughness, other.roughness, share),
            normal: r.mix_normals(self.normal, other.normal, share),
        }
    }
}

/// The "array" of five ordinary textures, between which a mask runs.
fn mid_layer(r: &Recipe) -> Option<Stone> {
    let (g, mut at) = (&r.g, r.uv(1).tile(r.tiling("MidUV_Tiling")));
    if r.p.is_on("ScaleMidUVsOnOff") {
        // The game's UVs start at the top left, which is (0, 1) here.
        let corner = g.vector([0.0, 1.0, 0.0]);
        at = at.through(|uv| g.math(Math::MultiplyAdd, &[g.sub(uv, corner), g.placement_scale(), corner]));
    }
    let layer = |letter: char| {
        let colour = Some(r.map(&format!("MidDiffuse_{letter}"), at, neutral::ROUGH_COLOUR)).filter(Map::is_found)?;
        Some(Stone::new(colour, r.map(&format!("MidNormal_{letter}"), at, neutral::NORMAL)))
    };
    let mut stone = layer('A')?;
    let mask = r.map("Mid_Variation_Mask", r.uv(0), neutral::BLACK);
    for (letter, step) in "BCDE".chars().zip(0u8..).filter(|_| mask.is_found()) {
        if let Some(next) = layer(letter) {
            stone = stone.mix(next, g.ramp(mask.r(), f32::from(step) / 4.0, f32::from(step + 1) / 4.0), r);
        }
    }
    Some(stone)
}

/// The cover has no mesh tangent. Red leans east, and green along the vertex normal crossed with east.
static COVER_NORMAL: LazyLock<Function> = LazyLock::new(|| {
    Function::new("Rock Cover Normal", &[("Unpacked", true), ("Normal", true)], |g, [unpacked, normal]| {
        let local = g.affine(unpacked, 2.0, -1.0);
        let [x, y, z] = [0, 1, 2].map(|axis| g.component(local, axis));
        let [north, up] = [1, 2].map(|axis| g.component(normal, axis));
        let slopes = g.label("Slopes", g.combine([x, g.mul(y, up), g.scale(g.mul(y, north), -1.0)]));
        g.math(Math::Normalize, &[g.math(Math::MultiplyAdd, &[normal, z, slopes])])
    })
});

pub fn rock(r: &Recipe) {
    let (g, is_array) = (&r.g, r.p.family == "uber_rock_array");
    let (colour, relief) = if is_array { ("MacroDiffuse", "MacroNormal") } else { ("DiffuseA", "NormalA") };
    let mut stone = Stone::new(r.map(colour, r.uv(0), neutral::ROUGH_COLOUR), r.map(relief, r.uv(0), neutral::NORMAL));
    if let Some(mid) = is_array.then(|| mid_layer(r)).flatten() {
        let weight = g.scalar(r.number("normalStrength0", 1.0).clamp(0.0, 1.0));
        let slopes =
            |(base, mid): (Value, Value)| g.math(Math::Normalize, &[g.add(base, g.sub(mid, g.scene_normal()))]);
        let normal = stone.normal.zip(mid.normal).map(slopes).or(stone.normal).or(mid.normal);
        stone =
            Stone { colour: g.call(&MID_LAYER, &[stone.colour, mid.colour, weight]), roughness: mid.roughness, normal };
    }
    if r.p.is_on("UpMaskOnOffOnOff") {
        let at = if is_array { r.world() } else { r.world().tile([0.2; 2]) };
        let (colour, relief) = if is_array { ("UpSimpleDiffuse", "UpSimpleNormal") } else { ("DiffuseC", "NormalC") };
        if let Some(colour) = Some(r.map(colour, at, neutral::ROUGH_COLOUR)).filter(Map::is_found) {
            let relief = r.map(relief, at, neutral::NORMAL).unpacked();
            let normal = relief.map(|relief| g.call(&COVER_NORMAL, &[relief, g.scene_normal()]));
            let mut cover = Stone { colour: colour.rgb(), roughness: colour.a(), normal };
            let upward = g.component(g.scene_normal(), 2);
            let upward = r.vertex(1).map_or(upward, |mask| g.mul(upward, mask));
            let mut share =
                g.ramp(upward, r.number("UpMaskMinAngle", 0.0) / 90.0, r.number("UpMaskMaxAngle", 90.0) / 90.0);
            if is_array {
                (cover.roughness, share) = (r.map("UpSimpleExtras", at, neutral::ROUGHNESS).r(), g.step(share, 0.5));
            }
            stone = stone.mix(cover, g.label("Top Cover", share), r);
        }
    }
    r.set(Channel::BaseColour, stone.colour);
    r.set(Channel::Roughness, stone.roughness);
    r.set(Channel::Normal, stone.normal);
}

pub fn foliage(r: &Recipe) {
    let (g, is_impostor) = (&r.g, r.p.is_on("Impostor"));
    let frames = if is_impostor { r.number("FramesXY_Colour", 4.0).max(1.0) } else { 1.0 };
    let colour = r.map("DiffuseTexture", r.uv(0).cell([frames - 1.0; 2], [frames; 2]), neutral::COLOUR);
    r.set(Channel::BaseColour, colour.rgb());
    if is_impostor || r.is_alpha_tested() {
        r.cut_out(colour.a(), f32::midpoint(r.number("AlphaStepMin", 0.0), r.number("AlphaStepMax", 1.0)));
        r.set(Channel::Translucency, g.scalar(0.25));
    }
    r.set(Channel::Roughness, g.scalar(1.0));
    if !is_impostor && !r.p.is_on("Billboard") {
        let relief = r.map("NormalTexture", r.uv(0), [0.5, 0.5, 1.0, 0.8]);
        if relief.channels > 2 {
            r.set(
                Channel::Roughness,
                g.scale(relief.a(), if relief.is_found() { r.number("RoughnessScale", 1.0) } else { 1.0 }),
            );
        }
        // A tree's map is in another encoding.
        r.set(Channel::Normal, relief.normal(1.0).filter(|_| r.p.is_on("Bush")));
    }
}

pub fn bark(r: &Recipe) {
    let colour = r.map("DiffuseA", r.uv(0).tile(r.tiling("DiffuseAUVTiling")), neutral::ROUGH_COLOUR);
    let relief = r.map("NormalA", r.uv(0).tile(r.tiling("NormalAUVTiling")), neutral::NORMAL);
    r.set(Channel::BaseColour, colour.rgb());
    r.set(Channel::Roughness, colour.a());
    r.set(Channel::Normal, relief.normal(r.number("NormalAIntensity", 1.0)));
}

fn water_surface(r: &Recipe, colour: Value, roughness: f32) {
    let g = &r.g;
    r.set(Channel::BaseColour, colour);
    r.set(Channel::Roughness, g.scalar(roughness));
    r.set(Channel::Ior, g.scalar(1.33));
    let ripples = g.label("Ripples", g.scale(g.noise(g.scene_position(), 1.2), 0.02));
    r.set(Channel::Normal, g.bump(ripples, g.scalar(0.25), g.scene_normal()));
}

/// Light comes back from the water itself, and from the bottom after `depth` metres down and up again.
fn water(r: &Recipe, Sea { colour, absorption, scattering, clarity, roughness }: Sea, depth: Value) {
    let g = &r.g;
    let left_after = |per_metre: [f32; 3]| {
        let per_metre = per_metre.map(|rate| (-rate.max(0.0)).exp());
        if depth == g.scalar(1.0) { g.colour(per_metre) } else { g.math(Math::Power, &[g.colour(per_metre), depth]) }
    };
    water_surface(r, g.mul(g.colour(colour), g.one_minus(left_after([scattering; 3]))), roughness);
    r.set(Channel::SeeThrough, g.scale(left_after(absorption.map(|rate| 2.0 * rate + scattering)), clarity));
}

/// The depth is not stored, so a metre stands in.
pub fn inland_water(r: &Recipe) {
    let scale = r.number("ExctinctionScaleA", 1.0);
    let absorption = r.p.colour("ExtinctionA").unwrap_or([1.0; 3]).map(|rate| rate * scale);
    let usual = Sea::default();
    let (colour, scattering) = (r.p.colour("InScatterColourA").unwrap_or(usual.colour), r.number("ScatteringA", 0.1));
    water(r, Sea { colour, absorption, scattering, clarity: 1.0, ..usual }, r.g.scalar(1.0));
}

/// The materials hold nothing: the season decides.
pub fn ocean(r: &Recipe) {
    const SHALLOWEST_SEA: f32 = 0.5;
    let g = &r.g;
    let stored = || g.label("Depth", g.math(Math::Maximum, &[g.component(g.uv(0), 0), g.scalar(SHALLOWEST_SEA)]));
    water(r, r.site.sea, if r.surface.uv_sets & 1 == 1 { stored() } else { g.scalar(1.0) });
}

pub fn far_ocean(r: &Recipe) {
    water_surface(r, r.g.colour(r.site.sea.colour), r.site.sea.roughness);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mid_layer_is_unchanged_under_its_name() {
        MID_LAYER.assert_pinned("Rock Mid Layer", 0x0c064f9a86962ec5);
    }

    #[test]
    fn cover_normal_is_unchanged_under_its_name() {
        COVER_NORMAL.assert_pinned("Rock Cover Normal", 0xdc13aeb8539afc7a);
    }
}
