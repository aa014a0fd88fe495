//! The close-up ground, from the images that `ground::control` describes, and each of its layers as a material.

use std::sync::LazyLock;

use glam::IVec2;
use trackside_scene::material::{Channel, Filter, Function, Graph, Math, Setting, Value, Wrap};
use trackside_scene::{Material, TextureId};

use super::recipe::Recipe;
use crate::cells::TERRAIN_CELL;
use crate::format::splat::MODULATE_SIDE;
use crate::ground::control::{INDEX_SIDE, SQUARES, TEXELS};
use crate::ground::{CloseUp, Layer, NEUTRAL_MODULATE};

const CELL: f32 = TERRAIN_CELL as f32;
/// The side of a pixel of the index, and of a fine page.
const INDEX_METRES: f32 = CELL / INDEX_SIDE as f32;
/// The share of the Ground Distance at which the fade to the far field begins.
const FADE_START: f32 = 0.3;

fn floor(g: &Graph, value: Value) -> Value {
    g.math(Math::Floor, &[value])
}

fn fraction(g: &Graph, value: Value) -> Value {
    g.math(Math::Fraction, &[value])
}

fn dot(g: &Graph, a: Value, b: Value) -> Value {
    g.math(Math::DotProduct, &[a, b])
}

fn multiply_add(g: &Graph, a: Value, b: Value, c: Value) -> Value {
    g.math(Math::MultiplyAdd, &[a, b, c])
}

/// The high four bits of a byte that was read as 0 to 1.
fn high_bits(g: &Graph, byte: Value) -> Value {
    floor(g, g.affine(byte, 255.0 / 16.0, 1.0 / 32.0))
}

fn greatest(g: &Graph, of: Value) -> Value {
    let [x, y, z] = [0, 1, 2].map(|axis| g.component(of, axis));
    g.math(Math::Maximum, &[g.math(Math::Maximum, &[x, y]), z])
}

/// The weights of a square's three layers, from two pixels with a share for each corner. They sum to 1.
fn weights(g: &Graph, shares: [Value; 2], place: Value) -> Value {
    let [x, y] = [0, 1].map(|axis| g.component(place, axis));
    let of_last = g.mul(x, y);
    let east = g.sub(x, of_last);
    let of_three = g.label("Nearness", g.combine([g.sub(g.one_minus(y), east), east, g.sub(y, of_last)]));
    let [second, third] = shares.map(|corners| multiply_add(g, g.alpha(corners), of_last, dot(g, corners, of_three)));
    g.label("Weights", g.combine([g.sub(g.one_minus(second), third), second, third]))
}

/// Where weights are close, the higher layer shows. The shares sum to 1.
static SHARES: LazyLock<Function> = LazyLock::new(|| {
    Function::new("Ground Shares", &[("Weights", true), ("Heights", true)], |g, [weights, heights]| {
        let most = greatest(g, weights);
        let lift = g.mul(most, g.math(Math::Minimum, &[g.setting(Setting::GroundSharpness), g.scalar(0.99)]));
        let tops = g.label("Tops", multiply_add(g, heights, lift, weights));
        let level = g.label("Level", g.sub(greatest(g, tops), g.sub(most, lift)));
        let above = g.math(Math::Maximum, &[g.sub(tops, level), g.scalar(0.0)]);
        g.math(Math::Divide, &[above, dot(g, above, g.vector([1.0; 3]))])
    })
});

/// An overlay about the neutral value, on stored values, which are then decoded from sRGB.
static MODULATE: LazyLock<Function> = LazyLock::new(|| {
    Function::new("Ground Modulate", &[("Stored Colour", true), ("Modulation", true)], |g, [colour, modulation]| {
        let low = g.math(Math::Minimum, &[colour, g.scalar(NEUTRAL_MODULATE)]);
        let per_high = 1.0 / (1.0 - NEUTRAL_MODULATE);
        let high = g.mul(g.sub(colour, low), g.affine(modulation, -per_high, per_high));
        let overlay = multiply_add(g, low, g.scale(modulation, 1.0 / NEUTRAL_MODULATE), high);
        g.label("From sRGB", g.pow(g.affine(overlay, 1.0 / 1.055, 0.055 / 1.055), 2.4))
    })
});

/// Absolute east and north over the artist's scale, so that layers line up between cells and with their own materials.
fn layer_metres(g: &Graph, position: Value, offset: [f32; 2]) -> Value {
    let absolute = g.add(position, g.vector([offset[0], offset[1], 0.0]));
    g.label("Layer Metres", g.math(Math::Divide, &[absolute, g.setting(Setting::GroundScale)]))
}

/// The colour and the height of each of three slots.
fn layers(g: &Graph, close_up: &CloseUp, slots: Value, metres: Value) -> [Value; 3] {
    let rows = high_bits(g, slots);
    let columns = multiply_add(g, slots, g.scalar(255.0), g.scale(rows, -16.0));
    let [across, up] = close_up.atlas.grid.map(|count| 1.0 / count as f32);
    [0, 1, 2].map(|layer| {
        let mut scales = close_up.atlas.scales();
        let finest = g.scalar(scales.next().map_or(1.0, |(_, repeats)| repeats));
        let repeats = scales.fold(finest, |finer, (first, repeats)| {
            g.mix(finer, g.scalar(repeats), g.step(g.component(slots, layer), (f32::from(first) - 0.5) / 255.0))
        });
        // Kept a hair inside the slot, since a graphics card rounds coordinates.
        let within = g.affine(fraction(g, g.mul(metres, repeats)), 0.9998, 0.0001);
        let slot = g.combine([g.component(columns, layer), g.component(rows, layer), g.scalar(0.0)]);
        let at = g.mul(g.add(within, slot), g.vector([across, up, 0.0]));
        g.label("Layer", g.sample(close_up.atlas_image, at, Wrap::Clamp, Filter::Closest))
    })
}

pub fn blend(r: &Recipe, cell: IVec2, close_up: &CloseUp) {
    let g = &r.g;
    let (position, offset) = r.anchor();
    let from_corner = (offset - cell.as_dvec2() * TERRAIN_CELL).as_vec2();
    let in_cell =
        g.math(Math::Maximum, &[g.add(position, g.vector([from_corner.x, from_corner.y, 0.0])), g.scalar(0.0)]);
    let in_cell = g.label("Metres in the Cell", g.math(Math::Minimum, &[in_cell, g.scalar(CELL - 0.001)]));
    let exact = |label, image, at| g.label(label, g.sample(image, at, Wrap::Clamp, Filter::Closest));

    let per_pixel = 1.0 / INDEX_SIDE as f32;
    let pixel = g.affine(floor(g, g.scale(in_cell, 1.0 / INDEX_METRES)), per_pixel, per_pixel / 2.0);
    let page = exact("Index", close_up.index, pixel);
    let pages_per_metre = g.affine(g.component(page, 2), 0.5 / INDEX_METRES, 0.5 / INDEX_METRES);
    let in_page = g.affine(fraction(g, g.mul(in_cell, pages_per_metre)), TEXELS as f32, 0.5);
    let square = g.label("Square", multiply_add(g, page, g.scalar(255.0 * SQUARES as f32), floor(g, in_page)));
    let [across, up] = close_up.pages.map(|count| 1.0 / (count * SQUARES) as f32);
    let [slots, second, third] = [("Slots", 0.5), ("Second Layer", 1.5), ("Third Layer", 2.5)].map(|(label, pixel)| {
        let within = g.vector([pixel / 3.0 * across, 0.5 * up, 0.0]);
        exact(label, close_up.control, multiply_add(g, square, g.vector([across, up, 0.0]), within))
    });
    let weights = weights(g, [second, third], fraction(g, in_page));

    let layers = layers(g, close_up, slots, layer_metres(g, position, offset.as_vec2().into()));
    let shares = g.call(&SHARES, &[weights, g.combine(layers.map(|layer| g.alpha(layer)))]);
    let first = g.mul(layers[0], g.component(shares, 0));
    let colour = [1, 2].into_iter().fold(first, |sum, at| multiply_add(g, layers[at], g.component(shares, at), sum));

    // The centres of its outer texels lie on the cell's edges.
    let side = MODULATE_SIDE as f32;
    let at = g.affine(in_cell, (side - 1.0) / side / CELL, 0.5 / side);
    let modulation = g.label("Modulate", g.sample(close_up.modulate, at, Wrap::Clamp, Filter::Linear));
    r.set(Channel::CloseUpColour, g.call(&MODULATE, &[g.label("Blended Layers", colour), modulation]));

    let reach = g.math(Math::Maximum, &[g.setting(Setting::GroundDistance), g.scalar(1e-6)]);
    let nearness = g.label("Fade", g.ramp(g.math(Math::Divide, &[g.view_distance(), reach]), 1.0, FADE_START));
    r.set(Channel::CloseUpShare, g.mul(nearness, g.mul(g.alpha(page), g.alpha(slots))));
}

/// Level faces take the position as it is, and upright ones their length and their height.
static PROJECTION: LazyLock<Function> = LazyLock::new(|| {
    Function::new("Ground Projection", &[("Position", true)], |g, [position]| {
        let [x, y, z] = [0, 1, 2].map(|axis| g.component(position, axis));
        let facing = g.math(Math::Absolute, &[g.scene_normal()]);
        let faces_east = g.math(Math::GreaterThan, &[g.component(facing, 0), g.component(facing, 1)]);
        let upright = g.combine([g.mix(x, y, faces_east), z, g.scalar(0.0)]);
        g.mix(upright, position, g.label("Is Level", g.step(g.component(facing, 2), 0.5)))
    })
});

/// One layer, for the artist's own meshes. It needs no UVs, and lines up with the ground in a scene at `origin`.
pub fn layer_material(layer: &Layer, image: TextureId, origin: [f32; 2]) -> Material {
    let g = Graph::default();
    let metres = g.call(&PROJECTION, &[layer_metres(&g, g.scene_position(), origin)]);
    let at = g.scale(metres, layer.density() / layer.width as f32);
    let colour = g.label("Layer", g.sample(image, at, Wrap::Repeat, Filter::Linear));
    let channels = [(Channel::BaseColour, colour), (Channel::Roughness, g.scalar(0.8))];
    Material::new(&format!("Ground: {}", layer.name), "ground_layer", [0.2; 3], g, &channels)
}

#[cfg(test)]
mod tests {
    use glam::{Vec3, Vec4};
    use trackside_scene::material::Inputs;

    use super::*;

    fn result(function: &'static LazyLock<Function>, arguments: &[[f32; 3]]) -> Vec3 {
        let g = Graph::default();
        let call = g.call(function, &Vec::from_iter(arguments.iter().map(|argument| g.vector(*argument))));
        let nodes = Material::new("", "", [0.0; 3], g, &[(Channel::BaseColour, call)]).nodes;
        let inputs = Inputs { surface: &|_| vec![Vec4::ZERO], sample: &|_, _| vec![Vec4::ZERO] };
        inputs.evaluate(&nodes, nodes.len() - 1)[0].truncate()
    }

    #[test]
    fn shares_match_the_worked_example() {
        let shares = result(&SHARES, &[[0.55, 0.45, 0.0], [0.2, 0.35, 0.0]]);
        assert!(shares.abs_diff_eq(Vec3::new(0.689, 0.311, 0.0), 1e-3), "{shares}");
    }

    #[test]
    fn modulation_matches_the_worked_example() {
        let colour = result(&MODULATE, &[[0.4, 0.9, 0.6], [0.5, 0.5, NEUTRAL_MODULATE]]);
        assert!(colour.abs_diff_eq(Vec3::new(0.273, 0.813, 0.6).map(trackside_scene::from_srgb), 1e-3), "{colour}");
    }

    #[test]
    fn shares_is_unchanged_under_its_name() {
        SHARES.assert_pinned("Ground Shares", 0xbc6ae81f7ca89de7);
    }

    #[test]
    fn modulate_is_unchanged_under_its_name() {
        MODULATE.assert_pinned("Ground Modulate", 0x9d8f93715dbb6a87);
    }

    #[test]
    fn projection_is_unchanged_under_its_name() {
        PROJECTION.assert_pinned("Ground Projection", 0x7367667ba99b0a87);
    }
}
