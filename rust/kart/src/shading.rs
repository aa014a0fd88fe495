//! The game's shaders as material graphs.

use std::path::PathBuf;

use trackside_scene::Material;
use trackside_scene::material::{Channel, Filter, Graph, Math, Value, Wrap};

use crate::format::materials::Shader;
use crate::pictures::{Pictures, Role};
use crate::surfaces::MaterialSpec;

/// The game keeps an alpha of exactly a half.
const CUT_BELOW: f32 = 0.499;
const WATER_ROUGHNESS: f32 = 0.1;
/// The game reflects a quarter of the usual 4% of its sky. More would veil dull surfaces, above all indoors.
const DULL_IOR: f32 = 1.22;

/// `plain` is the colour that stands for the first picture if that is not imported.
pub fn material(surface: &MaterialSpec, pictures: &mut Pictures, plain: [f32; 3]) -> Material {
    let (g, shader) = (Graph::default(), surface.shader);
    let mut sample = |label: &str, path: &Option<PathBuf>, role, set| {
        let texture = pictures.id(path.as_ref()?, role)?;
        Some(g.label(label, g.sample(texture, g.uv(set), Wrap::Repeat, Filter::Linear)))
    };
    let mut channels = Vec::new();

    let weights = sample("Weights", &surface.second.clone().filter(|_| shader == Shader::Splatting), Role::Weights, 1);
    let picture = match weights {
        Some(weights) => splat(&g, weights, surface.layers.each_ref().map(|own| sample("Layer", own, Role::Colour, 0))),
        None => sample("Picture", &surface.first, Role::Colour, 0).unwrap_or_else(|| g.colour(plain)),
    };
    let alpha =
        sample("Mask", &surface.mask, Role::Mask, 0).map_or_else(|| g.alpha(picture), |own| g.component(own, 0));
    let mut colour = if surface.has_vertex_colours { g.mul(picture, g.vertex_colour()) } else { picture };
    if shader == Shader::Decal
        && let Some(decal) = sample("Decal", &surface.second, Role::Colour, 1)
    {
        colour = g.mix(colour, decal, g.alpha(decal));
    }

    if shader == Shader::Additive {
        channels.push((Channel::Additive, g.mul(colour, alpha)));
    } else {
        let [gloss_map, normal_map, ..] =
            if shader == Shader::Splatting { &[const { None }; 4] } else { &surface.layers };
        let gloss = sample("Gloss, Metal and Glow", gloss_map, Role::Gloss, 0);
        let roughness = if shader == Shader::Displace { g.scalar(WATER_ROUGHNESS) } else { roughness(&g, gloss) };
        channels.extend([(Channel::BaseColour, colour), (Channel::Roughness, roughness)]);
        channels.extend((gloss.is_none() && shader != Shader::Displace).then(|| (Channel::Ior, g.scalar(DULL_IOR))));
        channels.extend(gloss.map(|gloss| (Channel::Metallic, g.component(gloss, 1))));
        let glow = gloss.map(|gloss| glow(&g, colour, g.component(gloss, 2)));
        channels.extend((shader == Shader::Unlit).then_some(colour).or(glow).map(|glow| (Channel::Glow, glow)));
        channels.extend(
            sample("Normal Map", normal_map, Role::Normal, 0).map(|own| (Channel::Normal, g.normal_map(own, 0, 1.0))),
        );
        channels.extend(surface.is_one_sided.then(|| (Channel::BackShadow, g.scalar(0.0))));
        if shader.is_blended() {
            channels.extend([(Channel::Alpha, alpha), (Channel::Shadow, g.scalar(0.0))]);
        } else if shader.uses_alpha() {
            channels.push((Channel::Alpha, g.step(alpha, CUT_BELOW)));
        }
    }
    Material { two_sided: shader.is_blended(), ..Material::new(&surface.name, shader.name(), plain, g, &channels) }
}

/// The first three layers by red, green and blue, and the fourth by what is left of 1.
fn splat(g: &Graph, weights: Value, layers: [Option<Value>; 4]) -> Value {
    let [red, green, blue] = [0, 1, 2].map(|index| g.component(weights, index));
    let rest = g.saturate(g.one_minus(g.add(g.add(red, green), blue)));
    let terms = layers.into_iter().zip([red, green, blue, rest]);
    terms
        .map(|(layer, share)| g.mul(layer.unwrap_or(g.colour([1.0; 3])), share))
        .fold(g.colour([0.0; 3]), |sum, term| g.add(term, sum))
}

/// From the game's Blinn exponent of 2^(10 gloss + 1).
fn roughness(g: &Graph, gloss_map: Option<Value>) -> Value {
    let half_exponent = |map| g.math(Math::Power, &[g.scalar(2.0), g.scale(g.component(map, 0), 10.0)]);
    g.pow(g.add(gloss_map.map_or(g.scalar(1.0), half_exponent), g.scalar(1.0)), -0.25)
}

/// b c (1 + 10 b² c)
fn glow(g: &Graph, colour: Value, strength: Value) -> Value {
    let lit = g.mul(colour, strength);
    g.mul(lit, g.affine(g.mul(lit, strength), 10.0, 1.0))
}
