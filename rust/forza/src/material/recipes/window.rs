//! Windows. The game traces a box behind the pane; here the back wall of that room lies flat on it.

use trackside_scene::material::{Channel, Math, Value, Wrap};

use super::environment::dimmed_by_variation;
use super::recipe::{Coords, Map, Recipe, neutral};

/// Where the back wall is in the maps of the room.
fn back_wall(r: &Recipe) -> Coords {
    let g = &r.g;
    let counts =
        if r.p.is_on("BoxUseAtlas") { r.tiling("RoomAtlasCount").map(|count| count.max(1.0)) } else { [1.0; 2] };
    let on_pane = match r.surface.uv_sets & 4 {
        0 => g.vector([0.5, 0.5, 0.0]),
        _ => g.math(Math::Minimum, &[g.math(Math::Maximum, &[g.uv(2), g.scalar(0.0)]), g.scalar(1.0)]),
    };
    // With v running up, the wall is the lower half of a cell's second quarter.
    let in_cell = g.mapping(on_pane, [0.25, 0.5], 0.0, [0.25, 0.0]);
    let [column, row] = r.offset("RoomAtlasIndex");
    let mut cell = g.vector([column, -row - 1.0, 0.0]);
    if r.p.is_on("RoomRandomisationOnOff") {
        let seed = |factors| g.math(Math::DotProduct, &[g.variation(), g.vector(factors)]);
        let seeds = g.combine([seed([157.0, 311.0, 0.0]), seed([419.0, 233.0, 0.0]), g.scalar(0.0)]);
        cell = g.label("Random Room", g.add(g.math(Math::Floor, &[g.add(seeds, g.scalar(0.5))]), cell));
    }
    Coords::flipped(g.mul(g.add(in_cell, cell), g.vector([1.0 / counts[0], 1.0 / counts[1], 0.0])))
}

fn room(r: &Recipe, name: &str) -> Option<Value> {
    let map = r.read(name, r.p.texture(name), back_wall(r), neutral::BLACK, Some(Wrap::Repeat));
    Some(map).filter(Map::is_found).map(|map| map.rgb())
}

fn lamps(r: &Recipe) -> Option<Value> {
    let (g, lamps) = (&r.g, r.p.is_on("Emissive").then(|| room(r, "BoxEmissiveTex"))??);
    let strength = r.number("ExposureValues", 1.0) * r.number("GIBakeEmissiveScale", 1.0);
    let tinted = g.label("Window Tint", g.mul(lamps, g.scale(r.colour("WindowTintColour", 1.0), strength)));
    Some(dimmed_by_variation(r, r.vertex(0).map_or(tinted, |mask| g.mul(tinted, mask))))
}

pub fn window(r: &Recipe) {
    let (g, mut at) = (&r.g, r.uv(2));
    let mut colour = room(r, "BoxDiffRoughTex").unwrap_or_else(|| g.colour([0.0; 3]));
    let (mut roughness, mut emission) = (g.scalar(0.05), lamps(r));
    if r.p.is_on("FrameTex") {
        if r.p.is_on("FrameUseAtlasOnOff") {
            at = at.cell(r.offset("FrameAtlasIndex"), r.tiling("FrameAtlasCount"));
        }
        let frame = r.map("FrameDiffuseandMask", at, neutral::CLEAR);
        colour = g.label("Pane and Frame", g.mix(colour, frame.rgb(), frame.a()));
        roughness = g.mix(roughness, r.map("FrameGlassRoughnessTexture", at, neutral::ROUGHNESS).r(), frame.a());
        emission = emission.map(|lamps| g.mul(lamps, g.one_minus(frame.a())));
    }
    r.set(Channel::BaseColour, colour);
    r.set(Channel::Metallic, g.scalar(r.number("Metalness", 0.0)));
    r.set(Channel::Roughness, roughness);
    r.set(Channel::Emission, emission);
}
