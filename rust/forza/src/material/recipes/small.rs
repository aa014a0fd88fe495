//! Glass, and the families with a line or two of recipe each.

use trackside_scene::material::{Channel, Math};

use super::environment::luma;
use super::recipe::{Coords, Recipe, neutral};

/// From `RoughnessMetalnessATexture` if `is_mapped`, else from constants.
pub fn roughness_and_metal(r: &Recipe, at: Coords, is_mapped: bool, metal: f32) {
    let map = is_mapped.then(|| r.map("RoughnessMetalnessATexture", at, neutral::ROUGHNESS));
    r.set(Channel::Roughness, map.map_or_else(|| r.g.scalar(r.number("Roughness", 0.8)), |map| map.r()));
    r.set(Channel::Metallic, map.map_or_else(|| r.g.scalar(metal), |map| map.g()));
}

/// A dark tint is clear glass.
pub fn glass(r: &Recipe) {
    let (g, at) = (&r.g, r.uv(0));
    let colour = if r.p.is_on("BaseColorTexOnOff") {
        r.map("BaseColour", at, neutral::COLOUR).rgb()
    } else {
        r.colour("TintColor", 0.5)
    };
    let is_cut_out = r.p.is_on("AlphaTestTexOnOff");
    let thickness = if is_cut_out { 1.0 } else { 0.5 + 0.4 * r.number("Alpha", 1.0) };
    let density = 0.98 * thickness * (1.0 - r.number("Cloudyness", 0.0));
    let mut alpha = g.label("Opacity", g.math(Math::Maximum, &[g.scale(luma(g, colour), density), g.scalar(0.086)]));
    if is_cut_out {
        alpha = g.mul(alpha, g.label("Alpha Test", g.step(r.map("BaseColour", at, neutral::COLOUR).a(), 0.0001)));
    }
    r.set(Channel::BaseColour, colour);
    r.set(Channel::Alpha, alpha);
    let map = r.p.is_on("RoughnessTexOnOff").then(|| r.map("Roughness", at, neutral::ROUGHNESS));
    r.set(Channel::Roughness, map.map_or_else(|| g.scalar(r.number("Roughness", 0.05)), |map| map.r()));
    if r.p.is_on("NormalTexOnOff") {
        r.set(Channel::Normal, r.map("Normal", at, neutral::NORMAL).normal(1.0));
    }
}

/// Far models need not have a normal map, and a shader's default is a placeholder.
pub fn far_normal(r: &Recipe, at: Coords) {
    if r.p.sets("NormalATexture") {
        r.set(Channel::Normal, r.map("NormalATexture", at, neutral::NORMAL).normal(1.0));
    }
}

pub fn far_lod(r: &Recipe) {
    r.set(Channel::BaseColour, r.map("DiffuseATexture", r.uv(0), neutral::COLOUR).rgb());
    roughness_and_metal(r, r.uv(0), r.p.is_on("RoughnessMetal"), r.number("Metalness", 0.0));
    far_normal(r, r.uv(0));
}

/// Rides, turbines, trains and flags, at rest.
pub fn animated(r: &Recipe) {
    let is_flag = r.p.family == "anim_flag";
    let offset = if is_flag { r.offset("DiffuseUVOffset") } else { [0.0; 2] };
    let colour = r.map("DiffuseATexture", r.uv(0).shift(offset), neutral::COLOUR);
    r.set(Channel::BaseColour, colour.rgb());
    if r.is_alpha_tested() {
        r.cut_out(colour.a(), 0.5);
    }
    roughness_and_metal(r, r.uv(0), true, 0.0);
    if !is_flag {
        r.set(Channel::Normal, r.map("NormalATexture", r.uv(0), neutral::NORMAL).normal(1.0));
    }
}

/// The first frame.
pub fn led_panel(r: &Recipe) {
    let frames = [r.number("NumVariations", 1.0) * r.number("XFrames", 1.0), r.number("YFrames", 1.0)];
    let at = r.uv(0).through(|uv| r.g.math(Math::Fraction, &[uv])).cell([0.0; 2], frames);
    let picture = r.map("FlipbookTexture", at, neutral::COLOUR);
    r.set(Channel::BaseColour, picture.rgb());
    r.set(Channel::Roughness, r.g.scalar(0.8));
    r.set(Channel::Emission, picture.is_found().then(|| r.g.scale(picture.rgb(), r.number("Brightness", 1.0))));
}

/// Its normal map is in another encoding, and is left out.
pub fn snow(r: &Recipe) {
    let at = r.uv(0).tile(r.tiling("UVTiling"));
    r.set(Channel::BaseColour, r.map("BaseColor", at, neutral::COLOUR).rgb());
    r.set(Channel::Roughness, r.map("RoughMetalAO", at, neutral::ROUGHNESS).r());
}

pub fn diffuse(r: &Recipe) {
    r.set(Channel::BaseColour, r.map("DiffuseA", r.uv(0).tile(r.tiling("UVTilingA")), neutral::COLOUR).rgb());
    r.set(Channel::Roughness, r.g.scalar(1.0));
}

pub fn constant(r: &Recipe) {
    let colour = r.colour("Color", 0.5);
    r.set(Channel::BaseColour, colour);
    r.set(Channel::Roughness, r.g.scalar(1.0));
    if r.p.family == "emissiveonly" {
        r.set(Channel::Emission, r.g.scale(colour, r.number("EmissiveMultiplier", 1.0)));
    }
}
