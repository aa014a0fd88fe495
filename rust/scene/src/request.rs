use std::fmt;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use crate::{Key, LevelRequest, Seasons, Track};

/// A box on the ground plan, in absolute metres east and north. The minimum is inside it and the maximum is not.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Region {
    /// The south-west corner.
    pub min: DVec2,
    /// The north-east corner.
    pub max: DVec2,
}

impl Region {
    /// The box between two opposite corners, given in either order.
    pub fn between(a: DVec2, b: DVec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    /// Whether a point lies in the box.
    pub fn contains(&self, point: DVec2) -> bool {
        self.meets(point, point)
    }

    /// Whether the box shares a point with the closed box from `min` to `max`.
    pub fn meets(&self, min: DVec2, max: DVec2) -> bool {
        max.cmpge(self.min).all() && min.cmplt(self.max).all()
    }

    /// The middle of the box.
    pub fn centre(&self) -> DVec2 {
        self.min.midpoint(self.max)
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({:.0}, {:.0}) to ({:.0}, {:.0})", self.min.x, self.min.y, self.max.x, self.max.y)
    }
}

/// Content that is left out unless asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Include {
    /// Placed grass and crops.
    pub grass: bool,
    /// Scenery outside the playable map.
    pub backdrops: bool,
    /// The coarse ground hidden under the terrain.
    pub underlays: bool,
    /// What the game shows only in a race, an event or a stage of progress.
    pub gated: bool,
}

/// Which extent of a model is mapped onto each of its curves. The game stores none, so this is a choice.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum XRange {
    /// The union of the model's LOD files, which fits the most curves.
    #[default]
    LodFiles,
    /// The union of all its files, breakage fragments included.
    AllFiles,
    /// The finest LOD alone.
    Lod0,
    /// The box in the template library.
    Library,
}

/// What an earlier import left in the destination.
#[derive(Debug, Clone)]
pub struct Earlier {
    /// The track that it came from.
    pub track: Track,
    /// Its origin.
    pub origin: DVec3,
    /// Its placements that still exist, with the seasons in which they show.
    pub placements: Vec<(Key, Seasons)>,
}

/// What to import.
#[derive(Debug, Clone)]
pub struct Request {
    /// Where; `None` leaves the choice to the reader.
    pub region: Option<Region>,
    /// When.
    pub seasons: Seasons,
    /// The level of detail, 0 being the finest.
    pub lod: u8,
    /// Optional content.
    pub include: Include,
    /// The extent of spline modules.
    pub x_range: XRange,
    /// The longest side of a texture, in pixels; 0 imports no textures and gives flat colours.
    pub texture_limit: u32,
    /// Metres added to the stored height of decals.
    pub decal_lift: f64,
    /// What only levels have.
    pub level: LevelRequest,
    /// Imports to line up with and not to repeat.
    pub earlier: Vec<Earlier>,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            region: None,
            seasons: Seasons::ALL,
            lod: 0,
            include: Include::default(),
            x_range: XRange::default(),
            texture_limit: 1024,
            decal_lift: 0.0,
            level: LevelRequest::default(),
            earlier: Vec::new(),
        }
    }
}

impl Request {
    /// The origin of an earlier import of a track of this name. A patched or moved install keeps its coordinates.
    pub fn earlier_origin(&self, track: &Track) -> Option<DVec3> {
        self.earlier.iter().find(|earlier| earlier.track.name == track.name).map(|earlier| earlier.origin)
    }

    /// The placements of `track` that the destination already has.
    pub fn present(&self, track: &Track) -> FxHashMap<Key, Seasons> {
        let mut present = FxHashMap::<Key, Seasons>::default();
        for earlier in self.earlier.iter().filter(|earlier| earlier.track.is_same(track)) {
            for &(id, seasons) in &earlier.placements {
                *present.entry(id).or_default() |= seasons;
            }
        }
        present
    }
}
