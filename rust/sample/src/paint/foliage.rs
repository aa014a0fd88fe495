//! Cut-out sprays for leaf cards, growing from the bottom of each quarter of a 2 x 2 atlas.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, vec2};

use super::{Image, rgb};
use crate::random::Random;

const CELL: usize = 256;
const ROOT: Vec2 = vec2(0.5, 0.97);

/// Paints the four quarters, from the first sRGB colour to the second.
fn quarters(colours: [u32; 2], paint: impl Fn(&mut Image, Vec3, &mut Random)) -> Image {
    let quarter = |index: u32| {
        let colour = rgb(colours[0]).lerp(rgb(colours[1]), index as f32 / 3.0);
        // The colour continues under the cut, so that filtering leaves no dark fringe.
        let mut image = Image::paint(CELL, |_| colour.extend(0.0));
        paint(&mut image, colour, &mut Random::new(index));
        image
    };
    Image::atlas(2, &[0, 1, 2, 3].map(quarter))
}

fn upwards(angle: f32) -> Vec2 {
    vec2(angle.sin(), -angle.cos())
}

/// Bunches of leaves or petals on twigs. `length` is that of one, as a share of the card.
pub fn leaves(colours: [u32; 2], length: f32) -> Image {
    quarters(colours, |image, colour, random| {
        for _ in 0..(1.6 / length) as usize {
            let bunch =
                Vec2::splat(0.5) + Vec2::from_angle(random.angle()) * random.unit().sqrt() * (0.49 - 2.15 * length);
            image.stroke([bunch.lerp(ROOT, 0.4), bunch], 0.004, rgb(0x4A3B2E).extend(1.0));
            let (shade, count) = (random.range(0.8, 1.2), (2.0 + 0.8 / length) as usize);
            for leaf in 0..count {
                let out = Vec2::from_angle(random.angle());
                let stalk = bunch + out * random.range(0.0, length * 1.15);
                // The first leaves lie in the shade of the later ones.
                let tint = colour * shade * (0.62 + 0.6 * leaf as f32 / count as f32) * random.range(0.85, 1.15);
                image.shaped_stroke([stalk, stalk + out * length], length * 0.3, |t| (t * PI).sin(), tint.extend(1.0));
            }
        }
    })
}

/// A cedar's frond, with a share `snow` of its tufts under snow.
pub fn frond(colours: [u32; 2], snow: f32) -> Image {
    quarters(colours, |image, colour, random| {
        image.shaped_stroke([ROOT, vec2(0.5, 0.15)], 0.2, |t| 0.3 + 0.7 * (t * PI).sin(), (colour * 0.7).extend(1.0));
        for tuft in 0..230 {
            let (t, side) = (random.unit(), random.spread(1.0));
            let start = vec2(0.5 + side * 0.34 * (0.3 + t * 2.5).sin(), 0.93 - 0.76 * t);
            let end = start + upwards(side * 0.9 + random.spread(0.3)) * 0.15;
            let tint = colour * random.range(0.7, 1.15) * (0.8 + 0.45 * t);
            let snowed = tuft as f32 > 230.0 * (1.0 - snow) && side.abs() < 0.85;
            image.shaped_stroke(
                [start, end],
                0.026,
                |t| 1.0 - 0.8 * t,
                if snowed { rgb(0xE8ECF2) } else { tint }.extend(1.0),
            );
        }
    })
}

/// Bare twigs that fork towards tips of the second colour.
pub fn twigs(colours: [u32; 2]) -> Image {
    fn grow(image: &mut Image, from: Vec2, angle: f32, forks: i32, colour: Vec3, random: &mut Random) {
        let to = from + upwards(angle) * (0.08 + 0.027 * forks as f32) * random.range(0.8, 1.1);
        let tint = rgb(0x4C4038).lerp(colour, 1.0 - forks as f32 / 5.0);
        image.stroke([from, to], 0.003 + 0.0016 * forks as f32, tint.extend(1.0));
        for turn in [-0.5, 0.5].into_iter().filter(|_| forks > 0) {
            grow(image, to, angle * 0.8 + turn + random.spread(0.3), forks - 1, colour, random);
        }
    }
    quarters(colours, |image, colour, random| grow(image, ROOT, 0.0, 5, colour, random))
}

/// A tuft of grass, which fills the image.
pub fn blades(colours: [u32; 2]) -> Image {
    let (mut image, mut random) = (Image::paint(CELL, |_| rgb(colours[0]).extend(0.0)), Random::new(1));
    for _ in 0..70 {
        let lean = random.spread(1.0);
        let root = vec2(0.5 + lean * 0.22, 1.0);
        let tip = root + upwards(lean * 0.25 + random.spread(0.12)) * random.range(0.4, 0.95);
        image.shaped_stroke(
            [root, tip],
            0.014,
            |t| 1.0 - 0.8 * t,
            rgb(colours[0]).lerp(rgb(colours[1]), random.unit()).extend(1.0),
        );
    }
    image
}
