//! Expressions that any game's recipes can use.

use std::sync::LazyLock;

use super::{Function, Math, Setting};

/// Rebuilds the z of a normal whose x and y are in red and green, since games keep other data in blue.
pub static UNPACK_NORMAL: LazyLock<Function> = LazyLock::new(|| {
    Function::new("Unpack Normal", &[("Red and Green", true)], |g, [packed]| {
        let flat = g.mul(g.affine(packed, 2.0, -1.0), g.vector([1.0, 1.0, 0.0]));
        let z = g.math(Math::Sqrt, &[g.saturate(g.one_minus(g.math(Math::DotProduct, &[flat, flat])))]);
        g.combine([g.component(packed, 0), g.component(packed, 1), g.affine(z, 0.5, 0.5)])
    })
});

/// Mottles a colour from a coarse map, so that ground near a low camera is not a blur. Its mean stays the same.
pub static DETAIL: LazyLock<Function> = LazyLock::new(|| {
    Function::new("Ground Detail", &[("Colour", true)], |g, [colour]| {
        let grain = g.label("Grain", g.noise(g.scene_position(), 9.0));
        let mottled = g.mul(colour, g.affine(grain, 0.9, 0.55));
        g.mix(colour, mottled, g.setting(Setting::GroundDetail))
    })
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unpack_normal_is_unchanged_under_its_name() {
        UNPACK_NORMAL.assert_pinned("Unpack Normal", 0x60a04e0f03f4aa89);
    }

    #[test]
    fn detail_is_unchanged_under_its_name() {
        DETAIL.assert_pinned("Ground Detail", 0x82a59764fc0189c3);
    }
}
