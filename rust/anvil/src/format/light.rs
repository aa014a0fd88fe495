//! Lamps, and the sun of a level.

use std::f32::consts::FRAC_PI_2;
use std::io::SeekFrom::Start;

use binrw::BinRead;
use glam::Vec3;

use super::{Parsed, Reader, flag};

/// What every kind of light opens with.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct Light {
    #[br(pad_before = 22, pad_after = 4)]
    pub colour: [f32; 3],
    #[br(pad_before = 1, map = flag)]
    pub casts_shadows: bool,
    /// Without it, it lights only characters.
    #[br(pad_before = 1, map = flag)]
    pub lights_world: bool,
    #[br(pad_before = 1, pad_after = 47)]
    pub intensity: f32,
}

/// An `OmniLight` or a `SpotLight`.
#[derive(Debug, Clone, Copy)]
pub struct StoredLamp {
    pub light: Light,
    /// The metres between which it fades to nothing.
    pub range: [f32; 2],
    /// The inner and outer angles of a spot, in radians from its entity's +Y axis.
    pub angles: Option<[f32; 2]>,
}

impl Light {
    fn check(&self, others: &[f32]) -> Parsed<()> {
        // Far past any real light, and low enough for its watts to be finite.
        let is_sane = self.colour.iter().chain([&self.intensity]).chain(others).all(|value| value.abs() < 1e9);
        if is_sane { Ok(()) } else { Err("its light is not made of usable numbers".into()) }
    }
}

impl StoredLamp {
    /// `None` for a body of another size than its kind has, whose layout is unknown.
    pub fn parse(body: &[u8], is_spot: bool) -> Parsed<Option<Self>> {
        if body.len() != if is_spot { 118 } else { 102 } {
            return Ok(None);
        }
        let mut reader = Reader(body);
        let light: Light = reader.read()?;
        let angles = is_spot.then(|| reader.read::<([f32; 2], [u32; 2])>()).transpose()?.map(|(angles, _)| angles);
        let range: [f32; 2] = reader.read()?;
        light.check([range, angles.unwrap_or_default()].as_flattened())?;
        Ok(Some(Self { light, range, angles }))
    }

    /// Whether a spot's angles can be measured from its axis, as is assumed.
    pub fn has_half_angles(&self) -> bool {
        self.angles.is_some_and(|[inner, outer]| 0.0 <= inner && inner <= outer && outer <= FRAC_PI_2 + 1e-3)
    }
}

/// One in the root entry of each level.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct SkyLight {
    /// Towards the sun.
    #[br(pad_before = 9, map = Vec3::from_array)]
    pub direction: Vec3,
    /// The least light that a surface gets.
    #[br(seek_before = Start(74))]
    pub ambient: [f32; 3],
    #[br(seek_before = Start(106))]
    pub sun: Light,
}

impl SkyLight {
    pub fn parse(body: &[u8]) -> Parsed<Self> {
        let sky: Self = Reader(body).read()?;
        sky.sun.check(&sky.ambient)?;
        Ok(Self { direction: sky.direction.try_normalize().ok_or("its sun has no direction")?, ..sky })
    }
}
