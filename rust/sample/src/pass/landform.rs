//! The lie of the land before anything is built on it, from the valley out to the horizon.

use glam::{Vec2, vec2};

use super::SIZE;
use crate::random::{ease, fractal, mix, noise};

/// The peak that closes the view down the valley.
const VOLCANO: Vec2 = vec2(-4500.0, -2700.0);

/// Zero below zero and `value` above it, rounded over about `width`.
fn ramp(value: f32, width: f32) -> f32 {
    let knee = (value + width).clamp(0.0, 2.0 * width);
    knee * knee / (4.0 * width) + (value - width).max(0.0)
}

/// How far a point lies beyond the valley's northern and southern edges.
fn beyond_valley(at: Vec2) -> [f32; 2] {
    let aside = (at.x - 560.0).abs();
    // Out of the track the valley bends, so that no view runs along it to the horizon.
    let z = at.y + 0.6 * ramp(aside - 720.0, 150.0);
    let narrowing = 0.2 * ramp(aside - 640.0, 100.0);
    [
        z + narrowing - 462.0 + 75.0 * ease(170.0, 480.0, aside),
        150.0 + narrowing + 45.0 * ease(150.0, 520.0, aside) - z + 25.0 * (at.x / 110.0).sin(),
    ]
}

/// How far a point lies up a hillside, in plan; negative on the valley's floor.
pub fn uphill(at: Vec2) -> f32 {
    let [north, south] = beyond_valley(at);
    north.max(south)
}

/// Sharp crests over round valleys, in about 0..1.
fn ridges(mut at: Vec2) -> f32 {
    let (mut sum, mut weight) = (0.0, 0.55);
    for octave in 0..5 {
        at = vec2(0.6, 0.8).rotate(at);
        let crest = 1.0 - (noise(at, 40 + octave).powi(2) + 0.02).sqrt();
        sum += weight * crest * crest;
        weight *= mix(0.38, 0.5, crest);
        at *= 2.1;
    }
    sum
}

pub fn height(at: Vec2) -> f32 {
    let [north, south] = beyond_valley(at);
    let floor = 0.028 * (at.y.clamp(130.0, 480.0) - 300.0);
    let saddle = 0.33 * (ramp(north, 18.0) - ramp(north - 290.0, 50.0));
    let flanks = ease(110.0, 430.0, (at.x - 600.0).abs());
    let peaks = flanks * ease(-20.0, 420.0, north) * 115.0 + ease(-20.0, 300.0, south) * 95.0;
    let hillside = ease(-10.0, 130.0, north.max(south));
    let spurs = hillside
        * (mix(2.5, 26.0, flanks.max(ease(0.0, 50.0, south))) * fractal(at / 150.0, 3, 30)
            + 0.9 * noise(at / 19.0, 35));
    let away = at.distance(Vec2::splat(SIZE / 2.0));
    let mountains = ease(600.0, 1600.0, away) * 130.0
        + ease(1500.0, 5500.0, away) * 480.0 * ease(1500.0, 4000.0, at.distance(VOLCANO));
    let ranges =
        if mountains > 0.0 { mountains * ease(0.0, 1000.0, north.max(south)) * ridges(at / 1300.0) } else { 0.0 };
    (floor + saddle + peaks + spurs + ranges).max(volcano(at))
}

/// A concave cone with a flat crater and gullies down its sides.
fn volcano(at: Vec2) -> f32 {
    let radius = at.distance(VOLCANO).max(110.0);
    if radius > 4000.0 {
        return f32::MIN;
    }
    let gullies = 30.0 * noise((at - VOLCANO) / radius * 7.0, 45) * ease(100.0, 600.0, radius);
    1330.0 * (-radius / 1650.0).exp() - 190.0 + gullies
}
