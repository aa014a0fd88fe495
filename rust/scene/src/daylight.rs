//! A game's light through the day, from which the sun of any season and hour follows.

use serde::Serialize;

/// A time from 0 to 1 through the day and a value, in order of time. Values between keys are mixed evenly.
pub type Keys = Vec<[f32; 2]>;

/// One of the game's skies. A curve that it lacks has no keys.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Day {
    /// The game's name for it.
    pub name: String,
    /// The minutes after midnight at which its curves start and end.
    pub minutes: [f32; 2],
    /// The sun's illuminance.
    pub lux: Keys,
    /// The stops that are added to the exposure.
    pub bias: Keys,
    /// The lowest exposure value that the camera adapts to.
    pub least_ev: Keys,
    /// The highest.
    pub most_ev: Keys,
    /// The factor on the emission of materials.
    pub emission: Keys,
}

/// All the skies of a track.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Daylight {
    /// No two have the same name.
    pub days: Vec<Day>,
    /// The name of each season's.
    pub seasons: [String; 4],
}

impl Daylight {
    /// The lux, or candela to the square metre, of one unit of light in Blender.
    pub const UNIT: f32 = 6600.0;
}
