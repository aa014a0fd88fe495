//! The ground's far-field maps. They are functions of position alone, so neighbouring maps meet without a seam.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, vec2};

use super::ORIGIN;
use super::site::{ASPHALT, Site};
use crate::forza::{Encoding, Material, Season, Track, Value};
use crate::paint::{Image, rgb, surfaces};
use crate::random::{ease, fractal, mix, noise};

/// The brightness about which the detail varies. The colour map is divided by it.
pub const BRIGHTNESS: f32 = 0.72;
pub const LAYERS: usize = 7;

/// The ground's colours in one season.
pub struct Palette {
    grass: [Vec3; 3],
    litter: Vec3,
    earth: Vec3,
    /// The banks between paddies, whose dead grass shows through the snow.
    bank: Vec3,
    asphalt: Vec3,
}

impl Palette {
    pub fn of(season: Season) -> Self {
        let (grass, litter, earth) = match season {
            Season::Spring => ([0x42592A, 0x617538, 0x827E4C], 0x42422A, 0x726852),
            Season::Summer => ([0x324A22, 0x4F682E, 0x6E763E], 0x2E381E, 0x726852),
            Season::Autumn => ([0x4E5228, 0x726A36, 0x927C4C], 0x563C22, 0x70644F),
            Season::Winter => ([0xDADFE8, 0xE6EAF0, 0xE8EAEE], 0xCED2DA, 0xD2D4D8),
        };
        let bank = rgb([0x4C642C, 0x344A22, 0x545A2A, 0x8E846E][season as usize]);
        Self { bank, grass: grass.map(rgb), litter: rgb(litter), earth: rgb(earth), asphalt: rgb(surfaces::ASPHALT) }
    }

    /// In the order of [`shares`].
    pub fn colours(&self) -> [Vec3; LAYERS] {
        let [lush, grass, dry] = self.grass;
        [lush, grass, dry, self.bank, self.litter, self.earth, self.asphalt]
    }

    pub fn colour(&self, site: &Site, at: Vec2) -> Vec3 {
        self.colours().into_iter().zip(shares(site, at)).map(|(colour, share)| colour * share).sum()
    }
}

/// How much of a point each layer covers: three grasses, banks, leaf litter, earth and asphalt.
pub fn shares(site: &Site, at: Vec2) -> [f32; LAYERS] {
    let around = site.around(at);
    let (broad, fine) = (fractal(at / 34.0, 3, 60), fractal(at / 4.5, 2, 64));
    let lushness = 0.8 * broad + 0.8 * fine;
    let trodden = ease(1.4, -0.4, around.built + 1.5 * fine).max(ease(6.2, 4.6, around.road + fine));
    let coats = [
        (0, 1.0),
        (1, ease(-0.6, 0.1, lushness)),
        (2, ease(0.15, 0.75, lushness)),
        (3, around.farmed * ease(-0.7, 0.3, fine) * 0.8),
        (4, 0.5 * ease(0.2, 0.7, noise(at / 1.7, 66) - 0.5 * broad)),
        (4, around.woods * 0.85),
        (5, trodden * 0.85),
        (6, ease(ASPHALT + 1.3, ASPHALT + 0.7, around.road)),
    ];
    coats.into_iter().fold([0.0; LAYERS], |below, (layer, cover)| {
        let mut shares = below.map(|share| share * (1.0 - cover));
        shares[layer] += cover;
        shares
    })
}

/// A texel of the main map: the world-space normal, roughened, and the root of the brightness.
pub fn main_texel(normal: Vec3, bump: Vec2, brightness: f32) -> Vec4 {
    let normal = (normal + Vec3::new(bump.x, 0.0, bump.y)).normalize().xz() * 0.5 + 0.5;
    Vec4::new(normal.x, normal.y, 0.0, (BRIGHTNESS * brightness).clamp(0.0, 1.0).sqrt())
}

/// Tussocks off the road, or with `snow` the gentler drifts over them.
pub fn detail(site: &Site, normal: Vec3, at: Vec2, snow: bool) -> Vec4 {
    let road = site.around(at).road;
    let rough = ease(ASPHALT + 0.5, ASPHALT + 2.0, road) * if snow { 0.15 } else { 1.0 };
    let bump = vec2(noise(at / 1.9, 70), noise(at / 1.9, 71));
    let wheel_tracks = if road < ASPHALT { 0.07 * (road * 3.7).cos() } else { 0.0 };
    main_texel(
        normal,
        bump * 0.16 * rough,
        1.0 + mix(0.02, 0.36, rough) * (noise(at * 1.3, 72) + 0.5 * bump.x) + wheel_tracks,
    )
}

/// A square of ground with maps of its own.
#[derive(Clone, Copy)]
pub struct MapArea {
    /// The south-west corner.
    pub corner: Vec2,
    pub metres: f32,
}

impl MapArea {
    /// Maps reach this far past their area.
    const BLEED: f32 = 0.25;

    fn span(self) -> f32 {
        self.metres + 2.0 * Self::BLEED
    }

    /// Paints a map, north at the top, from a function of the point of the plan.
    pub fn paint(self, size: usize, shade: impl Fn(Vec2) -> Vec4 + Sync) -> Image {
        Image::paint(size, |uv| shade(self.corner - Self::BLEED + vec2(uv.x, 1.0 - uv.y) * self.span()))
    }

    /// Adds a colour map for each season.
    pub fn colour_maps<'a>(
        self,
        track: &mut Track<'a>,
        label: &str,
        colour: impl Fn(Season, &Palette, Vec2) -> Vec3 + Sync + Clone + 'a,
    ) -> [Value; 4] {
        Season::ALL.map(|season| {
            let (palette, colour) = (Palette::of(season), colour.clone());
            track.texture(&format!("submap_{label}_x{}x_diff", season.name()), Encoding::GroundColour, move || {
                self.paint(512, |at| (colour(season, &palette, at) / BRIGHTNESS).extend(1.0))
            })
        })
    }

    /// Points a ground material at this area's maps. As in the game, the first two names are the wrong way round.
    pub fn material(self, base: &Material, label: &str, main: [Value; 4], colour: [Value; 4]) -> Material {
        let span = f64::from(self.span());
        let corner = ORIGIN.xz() + (self.corner - Self::BLEED).as_dvec2();
        let vector = |x: f64, y: f64| Value::Vector([x as f32, y as f32, 0.0, 0.0]);
        base.derive(label)
            .seasonal("TerrainColourTexture", main)
            .seasonal("TerrainNormalTexture", colour)
            .with("BlendMapScale", vector(1.0 / span, -1.0 / span))
            .with("BlendMapOffset", vector(-corner.x / span, 1.0 + corner.y / span))
    }
}
