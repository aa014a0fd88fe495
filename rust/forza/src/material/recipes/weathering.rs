//! Grime, which one projection spreads over all the pieces of a building, and deposits of dirt.

use std::sync::LazyLock;

use trackside_scene::material::{Filter, Function, Graph, Math, Value, Wrap};

use super::recipe::{Coords, Map, Recipe, neutral};
use crate::material::frames;

fn dot(g: &Graph, a: Value, b: Value) -> Value {
    g.math(Math::DotProduct, &[a, b])
}

/// Swaps between the scene's axes and the game's.
fn swapped(g: &Graph, vector: Value) -> Value {
    g.combine([0, 2, 1].map(|axis| g.component(vector, axis)))
}

/// The coordinates on the side of the frame that a surface faces most, with v running up, and in z how squarely it does.
static PROJECTION: LazyLock<Function> = LazyLock::new(|| {
    let arguments = &[
        ("Position", true),
        ("Coarse Origin", true),
        ("Fine Origin", true),
        ("Axis A", true),
        ("Scale A", false),
        ("Axis B", true),
        ("Scale B", false),
    ];
    Function::new("Grime Projection", arguments, |g, [position, coarse, fine, axis_a, scale_a, axis_b, scale_b]| {
        let steps = g.math(Math::MultiplyAdd, &[coarse, g.scalar(256.0), fine]);
        let origin = g.affine(steps, 255.0 * frames::ORIGIN_STEP, frames::LOWEST_ORIGIN);
        let point = g.label("From the Origin", g.sub(swapped(g, position), origin));
        let [axis_a, axis_b] = [axis_a, axis_b].map(|axis| g.affine(axis, 255.0 / 127.0, -1.0));
        let axes = [axis_a, axis_b, g.math(Math::CrossProduct, &[axis_a, axis_b])];
        let exponent = |scale| g.affine(scale, 255.0 / frames::STEPS_PER_DOUBLING, frames::LOWEST_EXPONENT);
        let scales = [scale_a, scale_b, scale_a].map(|scale| g.math(Math::Power, &[g.scalar(2.0), exponent(scale)]));
        let [pa, pb, pc] =
            [0, 1, 2].map(|at| g.math(Math::MultiplyAdd, &[dot(g, point, axes[at]), scales[at], g.scalar(0.5)]));
        let facing = axes.map(|axis| dot(g, swapped(g, g.scene_normal()), axis));
        let [a, b, c] = facing.map(|facing| g.math(Math::Absolute, &[facing]));
        let sign = |at: usize, factor: f32| g.affine(g.step(facing[at], 0.0), 2.0 * factor, -factor);
        let lead = |own, others: [Value; 2]| {
            let [first, second] = others.map(|other| g.saturate(g.sub(own, other)));
            g.mul(first, second)
        };
        let of_a = g.combine([g.mul(pc, sign(0, -1.0)), g.one_minus(pb), lead(a, [b, c])]);
        let of_b = g.combine([g.mul(pa, sign(1, 1.0)), g.add(pc, g.scalar(1.0)), lead(b, [a, c])]);
        let of_c = g.combine([g.mul(pa, sign(2, 1.0)), g.one_minus(pb), lead(c, [a, b])]);
        let exceeds = |own, other| g.math(Math::GreaterThan, &[own, other]);
        g.mix(g.mix(of_b, of_a, exceeds(a, b)), of_c, exceeds(c, g.math(Math::Maximum, &[a, b])))
    })
});

/// Absolute, in the scene's axes.
fn position(r: &Recipe) -> Value {
    r.g.add(r.g.scene_position(), r.g.vector(r.site.origin.as_vec3().into()))
}

/// Noise at the tiling `name`, ramped between a feature's two steps. `None` if those cannot be told by their names.
fn stepped_noise(r: &Recipe, name: &str, feature: &str, steps: [&str; 2]) -> Option<Value> {
    let [from, to] = steps.map(|ending| r.p.number(r.p.name_ending(feature, ending)?));
    let noise = r.g.smooth_noise(position(r), r.g.scalar(r.tiling(name)[0]));
    Some(r.g.ramp(r.g.label(name, noise), from?, to?))
}

/// What grime adds to the brightness, the saturation and the roughness of the modulation.
pub fn grime(r: &Recipe) -> Option<Value> {
    const FEATURE: &str = "TriPlanar";
    let (g, table) = (&r.g, r.site.frames.filter(|_| r.p.is_on("TriPlanarMapping"))?);
    let named = |ending| r.p.name_ending(FEATURE, ending);
    let number = |ending| r.p.number(named(ending)?);

    let frame = g.label("Frame", g.math(Math::Floor, &[g.add(g.frame_number(), g.scalar(0.5))]));
    let rows = g.scale(frame, 1.0 / frames::ACROSS as f32);
    let first = g.combine([rows, g.scale(g.math(Math::Floor, &[rows]), 1.0 / table.rows as f32), g.scalar(0.0)]);
    let [coarse, fine, a, b] = [0.5, 1.5, 2.5, 3.5].map(|pixel| {
        let at = g.add(first, g.vector([pixel / (4 * frames::ACROSS) as f32, 0.5 / table.rows as f32, 0.0]));
        g.label("Frames", g.sample(table.image, at, Wrap::Repeat, Filter::Closest))
    });
    let tiled = g.scale(position(r), r.tiling("TriPlanarTextureTiling")[0]);
    let projected = g.call(&PROJECTION, &[tiled, coarse, fine, a, g.alpha(a), b, g.alpha(b)]);
    let map =
        Some(r.map("TriPlanarModulateTexture", Coords::flipped(projected), neutral::OVERLAY)).filter(Map::is_found)?;

    let seam = g.scale(g.component(projected, 2), number("SeamSize").unwrap_or(1.0));
    let mut strength = g.mul(g.pow(seam, number("SeamHardness").unwrap_or(1.0)), g.step(g.alpha(a), 0.001));
    if named("NoiseOnOff").is_some_and(|name| r.p.is_on(name))
        && let Some(noise) = stepped_noise(r, "TriPlanarNoiseVariationTiling", FEATURE, ["StepMin", "StepMax"])
    {
        let share = r.p.name_ending("TriPlanarNoise", "Strength").and_then(|name| r.p.number(name));
        strength = g.mul(strength, g.mix(g.scalar(1.0), noise, g.scalar(share.unwrap_or(0.0))));
    }
    let channels = named("BrightSatRoughStrength").and_then(|name| r.p.colour(name))?;
    Some(g.label("Grime", g.mul(g.sub(map.rgb(), g.scalar(0.5)), g.mul(g.vector(channels), strength))))
}

/// How much of a surface lies under deposits. `at` is where its own maps are read.
pub fn deposits(r: &Recipe, at: Coords) -> Option<Value> {
    const FEATURE: &str = "Deposit";
    if !r.p.is_on("Deposits") {
        return None;
    }
    // These names are guessed. Without them the mask would be whole, and the surface nearly black.
    for ending in ["MacroStrength", "MacroStepMin", "MacroStepMax"] {
        r.p.name_ending(FEATURE, ending)?;
    }
    let g = &r.g;
    let strength = |ending| r.p.number(r.p.name_ending(FEATURE, ending)?).filter(|strength| *strength != 0.0);
    let mut mask = g.scalar(1.0);
    if let Some(strength) = strength("MacroStrength")
        && let Some(noise) = stepped_noise(r, "DepositMacroNoiseTiling", FEATURE, ["MacroStepMin", "MacroStepMax"])
    {
        mask = g.affine(noise, 2.0 * strength, 1.0 - 2.0 * strength);
    }
    if let Some(strength) = strength("MidStrength") {
        let context =
            r.map("AoWetBlendContextTex", r.uv(1).tile(r.tiling("MacroAOWetBlendMaskTiling")), neutral::OVERLAY);
        mask = g.add(mask, g.affine(context.a(), 2.0 * strength, -strength));
    }
    mask = g.scale(g.saturate(mask), r.number("DepositsStrength", 1.0));
    if let Some(strength) = strength("MicroStrength") {
        let name = "DepositsATexture";
        let fine = r.read(name, r.p.texture(name), at, neutral::WHITE, Some(Wrap::Clamp));
        mask = g.mul(mask, g.affine(fine.r(), strength, 1.0 - strength));
    }
    Some(g.label("Deposits", mask))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn projection_is_unchanged_under_its_name() {
        PROJECTION.assert_pinned("Grime Projection", 0x852ab2044bbdb04e);
    }
}
