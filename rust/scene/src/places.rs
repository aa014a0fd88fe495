//! The names by which a user can choose what to import.

use glam::DVec3;
use serde::Serialize;

use crate::{Area, Region, Report};

/// What sort of thing a place is. Where names repeat, the earlier sort has the plain one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PlaceKind {
    /// A sight with an extent of its own.
    Landmark,
    /// A large part of the map, with an outline.
    Region,
    /// A point that the game has a name for.
    Spot,
}

impl PlaceKind {
    /// The name in lower case.
    pub fn name(self) -> &'static str {
        ["landmark", "region", "spot"][self as usize]
    }
}

/// Somewhere with a name.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Place {
    /// The name shown to the user, which no other place of the track has.
    pub name: String,
    /// A name that is the same in every language. It finds the place too.
    pub id: String,
    /// Its sort.
    pub kind: PlaceKind,
    /// In absolute metres.
    pub centre: DVec3,
    /// How far it reaches from its centre; 0 for a point.
    pub radius: f64,
    /// The corners of a region, and otherwise none.
    pub outline: Vec<glam::DVec2>,
}

impl Place {
    /// The radius taken round a place that is a mere point.
    pub const USUAL_RADIUS: f64 = 150.0;

    /// A circle round it, or without a radius its own extent.
    pub fn area(&self, radius: Option<f64>) -> Area {
        if radius.is_none() && self.outline.len() > 2 {
            return Area::outline(&self.name, self.outline.clone());
        }
        let own = if self.radius > 0.0 { self.radius } else { Self::USUAL_RADIUS };
        Area::circle(&self.name, self.centre.truncate(), radius.unwrap_or(own))
    }
}

/// A race.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Route {
    /// The game's number for it.
    pub id: u32,
    /// The name shown to the user.
    pub name: String,
    /// Where its start line is, in absolute metres.
    pub start: DVec3,
    /// Of one drive, in metres.
    pub length: f64,
    /// Whether it is a circuit.
    pub closed: bool,
    /// The smallest box round its line.
    pub bounds: Region,
}

/// All that a source has names for.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Places {
    /// The game's title.
    pub game: &'static str,
    /// The name of the track, level or model.
    pub name: String,
    /// Who made it, if its files tell.
    pub authors: Option<String>,
    /// The box round its terrain and placements, if its index tells.
    pub extent: Option<Region>,
    /// The box that is taken when none is chosen, unless that is everything.
    pub default_region: Option<Region>,
    /// Landmarks, then regions, then spots, each in name order.
    pub places: Vec<Place>,
    /// In order of id.
    pub routes: Vec<Route>,
    /// The game's codes for the languages in which it has names.
    pub languages: Vec<String>,
    /// The one that was asked for, unless it is not among those. The names are then in English.
    pub language: Option<String>,
    /// What [`Categories`](crate::Categories) can name, sorted.
    pub categories: Vec<String>,
    /// The side of a terrain cell in metres, if the source has cells.
    pub cell_size: Option<f64>,
    /// The other levels of the folder.
    pub levels: Vec<String>,
    /// The files that could not be read.
    #[serde(skip)]
    pub report: Report,
}

/// A name without its case, spaces and punctuation, so that `tokyo_tower` is `Tokyo Tower`.
pub fn plain_name(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The place of this name or id, or the only one whose name or id holds it. A refusal gives its cause as a clause.
pub fn find_place<'a>(places: &'a [Place], name: &str) -> Result<&'a Place, String> {
    const MOST_SUGGESTIONS: usize = 6;
    let wanted = plain_name(name);
    let holds = |place: &&Place| [&place.name, &place.id].iter().any(|own| plain_name(own).contains(&wanted));
    let alike: Vec<&Place> = places.iter().filter(holds).collect();
    let exact = |own: fn(&Place) -> &str| alike.iter().find(|place| plain_name(own(place)) == wanted);
    let list = |places: &[&Place]| {
        let names: Vec<&str> = places.iter().take(MOST_SUGGESTIONS).map(|place| place.name.as_str()).collect();
        names.join(", ") + if places.len() > MOST_SUGGESTIONS { " and more" } else { "" }
    };
    match (exact(|place| &place.name).or_else(|| exact(|place| &place.id)), &alike[..]) {
        (Some(place), _) | (None, [place]) => Ok(place),
        _ if places.is_empty() => Err("it has no named places".into()),
        (None, []) => Err(format!("it has no place called \"{name}\"; it has {}", list(&Vec::from_iter(places)))),
        (None, _) => Err(format!("\"{name}\" could be {}", list(&alike))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_name_beats_a_part_and_a_part_must_be_unique() {
        let place = |name: &str| Place {
            name: name.into(),
            id: name.into(),
            kind: PlaceKind::Spot,
            centre: DVec3::ZERO,
            radius: 0.0,
            outline: Vec::new(),
        };
        let places = ["Old Tower Gate", "Old Tower", "Harbour"].map(place);
        let find = |name| find_place(&places, name).map(|place| place.name.as_str());
        assert_eq!([find("old_tower"), find("HARB")], [Ok("Old Tower"), Ok("Harbour")]);
        assert_eq!(find("tower").unwrap_err(), "\"tower\" could be Old Tower Gate, Old Tower");
        assert!(find("castle").unwrap_err().starts_with("it has no place called \"castle\"; it has Old Tower Gate"));
    }
}
