//! Entities and their components, lamps and the sun.

use glam::{Affine3A, Mat4, Vec3, Vec3Swizzles, Vec4};

use super::{GLOBAL_CELL, Id, Level};
use crate::bytes::Bytes;

/// The class that every component is based on.
const COMPONENT: u32 = 0x3C6C_77C8;
const NO_EDGE: u32 = 0x1FFF;

pub enum Component {
    Visual(Id),
    /// A line to grind. The faces beside it lean from the vertical by these angles, to its left and its right.
    Grind {
        points: Vec<Vec3>,
        closed: bool,
        leans: [f32; 2],
    },
    PlayerSpawner,
}

impl Component {
    pub fn visuals(targets: &[Id]) -> Vec<Self> {
        targets.iter().copied().map(Self::Visual).collect()
    }

    pub fn rail(points: &[Vec3]) -> Self {
        Self::Grind { points: points.into(), closed: false, leans: [-45.0, 45.0] }
    }

    pub fn ledge_round(points: &[Vec3]) -> Self {
        Self::Grind { points: points.into(), closed: true, leans: [0.0, 90.0] }
    }

    fn write<'a>(&self, out: &'a mut Bytes) -> &'a mut Bytes {
        let kind = match self {
            Self::Visual(_) => "Visual",
            Self::Grind { .. } => "SWSkateGuidanceSystem",
            Self::PlayerSpawner => "PlayerSpawner",
        };
        out.u8(0).u8(1).inline(kind).u32(0).u32(COMPONENT).u8(0xFF);
        match self {
            Self::Visual(target) => out.u32(target.0).u8(3).zeros(44),
            Self::Grind { points, closed, leans } => grind(out, points, *closed, *leans),
            Self::PlayerSpawner => out,
        }
    }
}

fn grind<'a>(out: &'a mut Bytes, points: &[Vec3], closed: bool, leans: [f32; 2]) -> &'a mut Bytes {
    let count = points.len() - usize::from(!closed);
    out.size(count).each(0..count, |out, start| {
        let end = (start + 1) % points.len();
        let along = points[end] - points[start];
        out.u32(0).u32(0x344F_A659).u8(1).u32(0).size(start).size(end);
        out.each(leans, |out, lean| out.z_up(Vec3::Y.rotate_axis(along.normalize(), lean.to_radians())).u32(0));
        let link = |edge: usize, exists: bool| if closed || exists { (edge % count) as u32 } else { NO_EDGE };
        out.u8(0).u32(0).u32(0x98A5_3374).u32(0);
        out.u32(link(start + 1, start + 1 < count)).u32(link(start + count - 1, start > 0)).f32(along.length())
    });
    let values = points.iter().flat_map(|point| point.xzy().to_array());
    out.size(3 * points.len()).each(values, |out, metres| out.u16((metres * 200.0 + 32_767.0).round() as u16))
}

pub fn entity(transform: Affine3A, components: &[Component]) -> Vec<u8> {
    let exchange = Mat4::from_cols(Vec4::X, Vec4::Z, Vec4::Y, Vec4::W);
    Bytes::of(|out| {
        out.floats(&(exchange * Mat4::from(transform) * exchange).to_cols_array()).u8(3);
        out.list(components, |out, component| component.write(out))
    })
}

#[derive(Clone, Copy)]
pub struct Lamp {
    pub colour: Vec3,
    pub intensity: f32,
    /// The metres between which it fades.
    pub range: [f32; 2],
    /// The inner and outer angles of a spot, which shines along its entity's z.
    pub angles: Option<[f32; 2]>,
}

/// What every light has after its managed header. It lights the world and the characters.
fn light(colour: Vec3, intensity: f32) -> Vec<u8> {
    Bytes::of(|out| {
        out.zeros(5).inline("Color").vec3(colour).f32(1.0).raw(&[0, 0, 1, 1, 0]).f32(intensity);
        out.u32(0).u32(0xAA8F_96B6).zeros(35).u32(1)
    })
}

impl Level {
    pub fn lamp(&mut self, name: &str, lamp: &Lamp) -> Id {
        let mut out = Bytes(light(lamp.colour, lamp.intensity));
        out.each(lamp.angles, |out, angles| out.floats(&angles).zeros(8)).floats(&lamp.range);
        self.add(GLOBAL_CELL, if lamp.angles.is_some() { "SpotLight" } else { "OmniLight" }, name, out.0)
    }

    pub fn sun(&mut self, towards: Vec3, colour: Vec3, intensity: f32, ambient: Vec3) {
        let [red, green, blue] = colour.to_array().map(|part| (part * 255.0) as u8);
        let fields = Bytes::of(|out| {
            out.z_up(towards).inline("IColor").raw(&[blue, green, red, 255]).f32(intensity).zeros(37);
            out.vec3(ambient).zeros(20).u8(1).inline("SunLight").raw(&light(colour, intensity))
        });
        let sky = self.object("SkyLight", "Sky", fields);
        self.root.push(sky);
    }

    /// Marks where the player starts.
    pub fn start(&mut self, name: &str, transform: Affine3A) {
        let marker = self.object("Entity", name, entity(transform, &[Component::PlayerSpawner]));
        self.root.push(marker);
    }
}
