//! The surfaces of the plaza.

use glam::{Vec2, Vec3, vec2};

use crate::anvil::{Hidden, Id, Level, Material, Pixels};
use crate::paint::surfaces::{self, Texel};
use crate::paint::{Image, rgb};
use crate::random::{ease, tiling};

pub struct Materials {
    pub paving: Id,
    /// Grass, worn to gravel where the green mask is set.
    pub lawn: Id,
    pub stone: Id,
    pub timber: Id,
    pub steel: Id,
    pub light: Id,
    pub water: Id,
    pub glass: Id,
    pub roof: Id,
    pub walls: [Id; 5],
    /// Shown only in the restored world.
    pub festive: [Id; 4],
    /// Shown only in the grey world.
    pub notice: Id,
    pub placeholder: Id,
}

/// A material with the colour and the relief of a tiling surface.
pub fn surface(level: &mut Level, name: &str, size: usize, texel: fn(Vec2) -> Texel) -> Material {
    let diffuse = level.texture(name, Image::paint(size, |uv| texel(uv).colour.extend(1.0)), Pixels::Opaque);
    let normal = level.texture(&format!("{name}_Normal"), Image::normals(size, |uv| texel(uv).height), Pixels::Normal);
    Material { diffuse, normal, ..Material::default() }
}

fn grass(uv: Vec2) -> Texel {
    let blades = tiling(uv, [128, 128], 2, 71);
    let colour = rgb(0x4A6E28).lerp(rgb(0x7A9638), 0.5 + 0.6 * blades + 0.45 * tiling(uv, [5, 5], 3, 73));
    Texel { colour, roughness: 1.0, height: 0.002 * blades, tint: 1.0 }
}

/// A dark banner with a pale ring and bars.
fn notice(uv: Vec2) -> Vec3 {
    let ring = ease(0.035, 0.025, (((uv - vec2(0.5, 0.28)) * vec2(1.0, 2.6)).length() - 0.28).abs());
    let is_bar = (uv.x - 0.5).abs() < 0.32 && (0.55..0.85).contains(&uv.y) && (uv.y * 10.0).fract() > 0.6;
    rgb(0x23262B).lerp(rgb(0xC8CCD0), ring.max(f32::from(is_bar)))
}

impl Materials {
    pub fn add(level: &mut Level) -> Self {
        let mut tiled = |name: &str, size: usize, texel: fn(Vec2) -> Texel, metres: f32| Material {
            repeats: [1.0 / metres; 2],
            ..surface(level, name, size, texel)
        };
        let (paving, stone) =
            (tiled("Paving", 512, surfaces::paving, 3.0), tiled("Stone", 256, surfaces::concrete, 2.0));
        let (timber, roof) =
            (tiled("Timber", 128, surfaces::boards, 1.0), tiled("Roof", 128, surfaces::roof_tiles, 2.5));
        let (plaster, lawn) = (tiled("Plaster", 256, surfaces::plaster, 5.0), tiled("Grass", 512, grass, 3.0));
        let gravel =
            level.texture("Gravel", Image::paint(256, |uv| surfaces::gravel(uv).colour.extend(1.0)), Pixels::Opaque);
        let banner = level.texture("Notice", Image::paint(128, |uv| notice(uv).extend(1.0)), Pixels::Opaque);

        let plain = |colour: u32| Material { tint: rgb(colour), ..Material::default() };
        let mut add = |name: &str, material: Material| level.material(name, &material);
        let walls =
            [("Ochre", 0xEBC27E), ("Brick", 0xC9775A), ("Cream", 0xF4EBD6), ("Blue", 0x9DBBCB), ("Rose", 0xE3A99A)];
        let festive = [("Red", 0xD8402F), ("Yellow", 0xF2B72C), ("Teal", 0x1F9FA6), ("Violet", 0x7A4FB5)];
        Self {
            paving: add("Paving", Material { tint: Vec3::new(1.15, 1.03, 0.88), ..paving }),
            lawn: add("Lawn", Material { second: gravel, specular: [0.05, 2.0], ..lawn }),
            stone: add("Stone", Material { tint: Vec3::new(1.4, 1.35, 1.25), ..stone }),
            timber: add("Timber", Material { tint: Vec3::new(2.6, 2.2, 1.7), ..timber }),
            steel: add("Steel", Material { specular: [1.0, 120.0], ..plain(0x5A5F66) }),
            light: add("Light_Strip", Material { glow: 2.5, ..plain(0xFFFFFF) }),
            water: add("Water", Material { water: true, ..plain(0x293C47) }),
            glass: add("Glass", Material { specular: [1.0, 333.0], ..plain(0x26323C) }),
            roof: add("Roof", Material { tint: rgb(0xA8604A), ..roof }),
            walls: walls.map(|(name, colour)| add(&format!("Wall_{name}"), Material { tint: rgb(colour), ..plaster })),
            festive: festive.map(|(name, colour)| {
                add(&format!("Cloth_{name}"), Material { hidden: Hidden::WhenGrey, ..plain(colour) })
            }),
            notice: add("Notice", Material { diffuse: banner, hidden: Hidden::WhenRestored, ..Material::default() }),
            placeholder: add("PLH_Volume", plain(0xFF00FF)),
        }
    }
}
