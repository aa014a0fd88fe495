//! The game's layered material as an expression graph.

use std::sync::LazyLock;

use trackside_scene::Material;
use trackside_scene::material::{Channel, Filter, Function, Graph, Math, Setting, UNPACK_NORMAL, Value, Wrap};

use crate::format::material::{GenericMaterial, Slot};
use crate::srgb;
use crate::textures::{Role, Textures};

pub const FAMILY: &str = "SKGenericMaterial";

/// The game's grading of the grey world is unknown; this stand-in keeps the luminance, slightly cooled.
static GREY_WORLD: LazyLock<Function> = LazyLock::new(|| {
    Function::new("Grey World", &[("Colour", true)], |g, [colour]| {
        let luminance = g.math(Math::DotProduct, &[colour, g.vector([0.2126, 0.7152, 0.0722])]);
        g.mix(colour, g.mul(luminance, g.vector([0.96, 1.0, 1.06])), g.setting(Setting::Grey))
    })
});

/// What a material is drawn on. The game reads 1 for a vertex colour that is not there, and Blender does not.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct MeshTraits {
    pub has_colours: bool,
    pub has_second_uv: bool,
    pub is_leaves: bool,
    pub is_sky: bool,
}

/// A colour and its alpha.
type Texel = (Value, Value);

struct Recipe<'a> {
    g: &'a Graph,
    stored: &'a GenericMaterial,
    surface: MeshTraits,
    textures: &'a mut Textures,
}

/// The slots that [`build`] reads.
pub fn slots(stored: &GenericMaterial) -> [Slot; 7] {
    let GenericMaterial { mask, diffuse, normal, specular, second, second_specular, third, .. } = stored;
    [*diffuse, *mask, *normal, *specular, second.diffuse, *second_specular, third.diffuse]
}

/// The material on one kind of surface. The textures of its [`slots`] must have been looked for.
pub fn build(name: &str, stored: &GenericMaterial, surface: MeshTraits, textures: &mut Textures) -> Material {
    let graph = Graph::default();
    let under_tint = textures.source(stored.diffuse.spec).map_or(untextured(stored), |source| rgb(source.mean));
    let preview = srgb::decode([0, 1, 2].map(|part| under_tint[part] * stored.tint[part])).map(|part| part.min(1.0));
    let channels = Recipe { g: &graph, stored, surface, textures }.channels();
    Material { two_sided: stored.two_sided, ..Material::new(name, FAMILY, preview, graph, &channels) }
}

/// An empty slot leaves the colour to the tint; a texture that is lost should not glare.
fn untextured(stored: &GenericMaterial) -> [f32; 3] {
    [if stored.diffuse.spec == 0 { 1.0 } else { 0.735 }; 3]
}

fn rgb([red, green, blue, _]: [f32; 4]) -> [f32; 3] {
    [red, green, blue]
}

impl Recipe<'_> {
    /// The slot's transform works on a v that runs down the image, so it sits between two flips.
    fn coordinates(&self, slot: &Slot, set: u32) -> (Value, Wrap) {
        let g = self.g;
        let mut at = g.uv(u8::from(set == 1 && self.surface.has_second_uv));
        let (sin, cos) = slot.degrees.to_radians().sin_cos();
        at = g.mapping(at, [1.0; 2], -slot.degrees.to_radians(), [0.0; 2]);
        let offset = [slot.offset[0] - slot.scale[0] * sin, 1.0 - slot.offset[1] - slot.scale[1] * cos];
        at = g.mapping(at, slot.scale, 0.0, offset);

        // An image has one mode for both axes, so the axis with the laxer mode is brought into range first.
        let modes = slot.addressing.map(|mode| if mode > 2 { 0 } else { mode });
        let strictest = modes[0].max(modes[1]);
        if modes[0] != modes[1] {
            let [u, v] = [0, 1].map(|axis| match (modes[axis], g.component(at, axis)) {
                (mode, value) if mode == strictest => value,
                (0, value) => g.math(Math::Fraction, &[value]),
                (_, value) => g.saturate(value),
            });
            at = g.combine([u, v, g.scalar(0.0)]);
        }
        (at, [Wrap::Repeat, Wrap::Clamp, Wrap::Border][strictest as usize])
    }

    fn sample(&mut self, label: &str, slot: &Slot, set: u32, role: Role) -> Option<Texel> {
        let texture = self.textures.plan(slot.spec, role)?;
        let (at, wrap) = self.coordinates(slot, set);
        let colour = self.g.label(label, self.g.sample(texture, at, wrap, Filter::Linear));
        Some((colour, self.g.alpha(colour)))
    }

    /// The stored values of a texture, or their mean when textures are not imported.
    fn texel(&mut self, label: &str, slot: &Slot, set: u32, role: Role) -> Option<Texel> {
        let (g, mean) = (self.g, self.textures.source(slot.spec)?.mean);
        Some(match self.sample(label, slot, set, role) {
            Some((linear, alpha)) if role == Role::Colour => (g.call(&srgb::ENCODE, &[linear]), alpha),
            sample => sample.unwrap_or((g.colour(rgb(mean)), g.scalar(1.0))),
        })
    }

    /// The linear colour with the diffuse texture's alpha, and the share of the second layer in it.
    fn base(&mut self) -> (Texel, Value) {
        let (g, stored) = (self.g, self.stored);
        let has_layers = stored.second.diffuse.spec | stored.third.diffuse.spec != 0;
        // The two commonest kinds of material need no way through sRGB and back.
        if !has_layers && stored.diffuse.spec == 0 {
            return ((g.colour(srgb::decode(rgb(stored.tint))), g.scalar(1.0)), g.scalar(0.0));
        }
        if !has_layers
            && rgb(stored.tint) == [1.0; 3]
            && let Some(sample) = self.sample("Diffuse", &stored.diffuse, 0, Role::Colour)
        {
            return (sample, g.scalar(0.0));
        }
        let diffuse = self.texel("Diffuse", &stored.diffuse, 0, Role::Colour);
        let (diffuse, alpha) = diffuse.unwrap_or((g.colour(untextured(stored)), g.scalar(1.0)));
        let (colour, second_share) = self.layers(diffuse);
        ((g.call(&srgb::DECODE, &[colour]), alpha), second_share)
    }

    /// The layers mixed as the game does it, in stored values, and the share of the second.
    fn layers(&mut self, diffuse: Value) -> (Value, Value) {
        let (g, stored) = (self.g, self.stored);
        let white = g.colour([1.0; 3]);
        let mask = self.texel("Mask", &stored.mask, stored.mask_uv_set, Role::Data);
        let painted = if self.surface.has_colours { g.vertex_colour() } else { white };
        let weights = g.mul(painted, mask.map_or(white, |mask| mask.0));

        let tinted = if stored.diffuse.spec == 0 { g.scalar(1.0) } else { g.component(weights, 0) };
        let mut colour = g.mix(diffuse, g.mul(diffuse, g.colour(rgb(stored.tint))), tinted);
        let mut shares = [g.scalar(0.0); 2];
        for (index, (label, layer)) in [("Layer 2", &stored.second), ("Layer 3", &stored.third)].into_iter().enumerate()
        {
            if let Some((texel, alpha)) = self.texel(label, &layer.diffuse, layer.uv_set, Role::Colour) {
                let weight = g.component(weights, index + 1);
                shares[index] = if layer.uses_alpha { g.scale(g.mul(weight, alpha), layer.tint[3]) } else { weight };
                colour = g.mix(colour, g.mul(texel, g.colour(rgb(layer.tint))), shares[index]);
            }
        }
        (colour, shares[0])
    }

    fn normal(&mut self) -> Option<Value> {
        let (g, slot, strength) = (self.g, &self.stored.normal, self.stored.normal_strength);
        let x_in_alpha = self.textures.source(slot.spec).filter(|_| strength > 0.0)?.header.has_x_in_alpha();
        let (colour, alpha) = self.sample("Normal", slot, 0, Role::Normals)?;
        let packed = if x_in_alpha { g.combine([alpha, g.component(colour, 1), g.scalar(1.0)]) } else { colour };
        Some(g.normal_map(g.call(&UNPACK_NORMAL, &[packed]), 0, strength))
    }

    /// A level of 1 is taken as a reflectance of 8%, and the power as a Blinn-Phong exponent.
    fn gloss(&mut self, second_share: Value) -> [(Channel, Value); 2] {
        let (g, stored) = (self.g, self.stored);
        let red = |texel: Texel| g.component(texel.0, 0);
        let mut level = self.texel("Specular", &stored.specular, 0, Role::Data).map_or(g.scalar(1.0), red);
        if self.textures.source(stored.second.diffuse.spec).is_some()
            && let Some(second) =
                self.texel("Layer 2 Specular", &stored.second_specular, stored.second.uv_set, Role::Data)
        {
            level = g.mix(level, red(second), second_share);
        }
        // The index is (1 + r) / (1 - r), where r is the root of the reflectance.
        let root = g.pow(g.scale(level, 0.08 * stored.specular_level.clamp(0.0, 1.0)), 0.5);
        let ior = g.mul(g.affine(root, 1.0, 1.0), g.pow(g.one_minus(root), -1.0));
        let roughness = (2.0 / (stored.specular_power.max(1.0) + 2.0)).powf(0.25);
        [(Channel::Ior, ior), (Channel::Roughness, g.scalar(roughness))]
    }

    fn channels(mut self) -> Vec<(Channel, Value)> {
        let (g, stored) = (self.g, self.stored);
        let ((colour, alpha), second_share) = self.base();
        let colour = g.call(&GREY_WORLD, &[colour]);
        let opacity = if self.surface.has_colours { g.mul(alpha, g.alpha(g.vertex_colour())) } else { alpha };
        let opacity = if self.surface.is_leaves { opacity } else { g.scale(opacity, stored.tint[3]) };
        let cut = |edge: f32| g.label("Cut Out", g.step(opacity, edge));
        let tested = stored.alpha_test.then(|| cut(f32::from(stored.alpha_reference) / 255.0));

        let mut channels = vec![(Channel::BaseColour, colour)];
        if self.surface.is_leaves {
            channels.push((Channel::Alpha, tested.unwrap_or_else(|| cut(0.5))));
            channels.extend(leaf(g));
            return channels;
        }
        let glow = if self.surface.is_sky { Channel::Backdrop } else { Channel::Emission };
        if self.surface.is_sky {
            channels.push((glow, colour));
        } else {
            channels.extend(self.normal().map(|normal| (Channel::Normal, normal)));
            let water = [(Channel::Ior, g.scalar(1.33)), (Channel::Roughness, g.scalar(0.05))];
            channels.extend(if stored.water { water } else { self.gloss(second_share) });
            channels
                .extend((stored.self_illumination > 0.0).then(|| (glow, g.scale(colour, stored.self_illumination))));
        }
        channels.extend(tested.map(|tested| (Channel::Alpha, tested)));
        if stored.blended {
            channels.extend(blend(g, stored.blend, glow, colour, g.mul(tested.unwrap_or(g.scalar(1.0)), opacity)));
        }
        channels
    }
}

/// Leaves have no highlight, which would follow the crown and not the leaf.
///
/// Where the crown normal points out of the far face of a card, a path tracer can reach the sky only through the card.
/// That share stays under a half, so that the mean normal of the surface is still the crown's.
fn leaf(g: &Graph) -> [(Channel, Value); 4] {
    let is_near_side = g.step(g.math(Math::DotProduct, &[g.crown_normal(), g.scene_normal()]), 0.0);
    [
        (Channel::Normal, g.crown_normal()),
        (Channel::Ior, g.scalar(1.0)),
        (Channel::Roughness, g.scalar(1.0)),
        (Channel::Translucency, g.label("Lit From Behind", g.affine(is_near_side, -0.48, 0.48))),
    ]
}

/// The channels that a blend mode overrides. Modes that add or filter light have no surface of their own.
fn blend(g: &Graph, mode: u32, glow: Channel, colour: Value, opacity: Value) -> Vec<(Channel, Value)> {
    let (emitted, filter) = match mode {
        1 | 5 | 6 => (colour, g.colour([1.0; 3])),
        2 => (g.colour([0.0; 3]), g.one_minus(colour)),
        3 => (g.colour([0.0; 3]), colour),
        _ => return vec![(Channel::Alpha, opacity)],
    };
    // What lies behind comes through the filter alone; any transparency would let it through a second time.
    vec![
        (Channel::BaseColour, g.colour([0.0; 3])),
        (glow, g.mul(emitted, opacity)),
        (Channel::SeeThrough, g.mix(g.colour([1.0; 3]), filter, opacity)),
        (Channel::Ior, g.scalar(1.0)),
        (Channel::Alpha, g.scalar(1.0)),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grey_world_is_unchanged_under_its_name() {
        GREY_WORLD.assert_pinned("Grey World", 0x0dca05a8f7578fd3);
    }
}
