//! The sRGB curve. The game mixes and tints colours as they are stored, and Blender wants them linear.

use std::sync::LazyLock;

use trackside_scene::material::{Function, Graph, Math, Value};

/// The stored value below which the curve is a line, and the slope of that line.
const KNEE: f32 = 0.04045;
const SLOPE: f32 = 12.92;

pub fn decode(colour: [f32; 3]) -> [f32; 3] {
    colour.map(|value| if value <= KNEE { value.max(0.0) / SLOPE } else { ((value + 0.055) / 1.055).powf(2.4) })
}

/// The colour raised to `knee`, and how far below `knee` it lies as a negative number.
fn split(g: &Graph, colour: Value, knee: f32) -> [Value; 2] {
    let above = g.math(Math::Maximum, &[colour, g.scalar(knee)]);
    [above, g.sub(colour, above)]
}

pub static DECODE: LazyLock<Function> = LazyLock::new(|| {
    Function::new("sRGB to Linear", &[("Colour", true)], |g, [colour]| {
        let [above, below] = split(g, colour, KNEE);
        g.add(g.pow(g.affine(above, 1.0 / 1.055, 0.055 / 1.055), 2.4), g.scale(below, 1.0 / SLOPE))
    })
});

pub static ENCODE: LazyLock<Function> = LazyLock::new(|| {
    Function::new("Linear to sRGB", &[("Colour", true)], |g, [colour]| {
        let [above, below] = split(g, colour, KNEE / SLOPE);
        g.add(g.affine(g.pow(above, 1.0 / 2.4), 1.055, -0.055), g.scale(below, SLOPE))
    })
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decode_is_unchanged_under_its_name() {
        DECODE.assert_pinned("sRGB to Linear", 0xad8f93df5cfa3f33);
    }

    #[test]
    fn encode_is_unchanged_under_its_name() {
        ENCODE.assert_pinned("Linear to sRGB", 0x17a6f3a48a5b521b);
    }
}
