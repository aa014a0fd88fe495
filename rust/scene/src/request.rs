use glam::{DVec2, DVec3, IVec2};
use rustc_hash::FxHashSet;

use crate::{Categories, OptionValues, Region, Seasons, Track};

/// A way to say where without coordinates of corners.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs)]
pub enum Focus {
    /// Round a named place; without a radius, its own extent.
    Place { name: String, radius: Option<f64> },
    /// A corridor along a race's line, with what the race adds and without what it removes.
    Route { id: u32, width: f64 },
    /// Cells of the terrain's grid.
    Cells(Vec<IVec2>),
}

impl Focus {
    /// The width of a corridor unless the user gives one, in metres.
    pub const USUAL_WIDTH: f64 = 100.0;
}

/// What an earlier import left in the destination.
#[derive(Debug, Clone)]
pub struct Earlier {
    /// The track that it came from.
    pub track: Track,
    /// Its origin.
    pub origin: DVec3,
    /// The ids of its curves, lamps and markers that exist, or that the user has deleted.
    pub fixtures: Vec<String>,
}

/// What to import.
#[derive(Debug, Clone)]
pub struct Request {
    /// Where. With neither this nor a focus, the reader chooses.
    pub region: Option<Region>,
    /// Where, by name. A region cuts it down.
    pub focus: Option<Focus>,
    /// Keeps only what belongs to this box. Boxes that adjoin share no placement and have one origin, and an empty
    /// one is no error.
    pub tile: Option<Region>,
    /// Which kinds of thing.
    pub categories: Categories,
    /// The seasons to read.
    pub seasons: Seasons,
    /// The level of detail, 0 being the finest.
    pub lod: u8,
    /// The metres from the middle, or from the route, at each multiple of which the level gets one coarser.
    pub lod_distance: Option<f64>,
    /// The most triangles that runs may bend; the farthest are left rigid.
    pub bend_budget: Option<u64>,
    /// The longest side of a texture, in pixels; 0 imports no textures and gives flat colours.
    pub texture_limit: u32,
    /// Metres added to the stored height of decals.
    pub decal_lift: f64,
    /// The language of names: a locale such as `de_DE`, or a game's own code. Empty for English.
    pub language: String,
    /// The options that only one game has.
    pub options: OptionValues,
    /// Imports to line up with and not to repeat.
    pub earlier: Vec<Earlier>,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            region: None,
            focus: None,
            tile: None,
            categories: Categories::default(),
            lod_distance: None,
            bend_budget: None,
            seasons: Seasons::ALL,
            lod: 0,
            texture_limit: 1024,
            decal_lift: 0.0,
            language: String::new(),
            options: OptionValues::default(),
            earlier: Vec::new(),
        }
    }
}

impl Request {
    /// The coarsest level of detail.
    pub const COARSEST: u8 = 5;

    /// Gives the cause, as a clause, if it cannot be met by any source.
    pub fn check(&self) -> Result<(), &'static str> {
        let is_length = |metres: f64| metres > 0.0 && metres.is_finite();
        match &self.focus {
            _ if self.seasons.is_empty() => Err("no season is chosen"),
            _ if self.region.is_some_and(|region| !(region.min.is_finite() && region.min.cmplt(region.max).all())) => {
                Err("the region is empty, as it has no width or no depth")
            }
            _ if !self.lod_distance.is_none_or(is_length) => Err("the LOD distance must be above 0"),
            Some(Focus::Place { radius, .. }) if !radius.is_none_or(is_length) => Err("the radius must be above 0"),
            Some(Focus::Route { width, .. }) if !is_length(*width) => Err("the corridor's width must be above 0"),
            Some(Focus::Cells(cells)) if cells.is_empty() => Err("no cell is chosen"),
            _ => Ok(()),
        }
    }

    /// The level of detail of something whose `distance` from the middle, or from the route, is asked for if needed.
    pub fn lod_at(&self, distance: impl FnOnce() -> f64) -> u8 {
        let coarser = |step: f64| self.lod.saturating_add((distance() / step) as u8).min(Self::COARSEST.max(self.lod));
        self.lod_distance.map_or(self.lod, coarser)
    }

    /// Whether something at `place` belongs to the tile. What lies outside `bounds` goes to the nearest tile inside.
    pub fn owns(&self, place: DVec2, bounds: Region) -> bool {
        self.tile.is_none_or(|tile| tile.contains(place.min(bounds.max.map(f64::next_down)).max(bounds.min)))
    }

    /// The origin of an earlier import of a track of this name. A patched or moved install keeps its coordinates.
    pub fn earlier_origin(&self, track: &Track) -> Option<DVec3> {
        self.earlier.iter().find(|earlier| earlier.track.name == track.name).map(|earlier| earlier.origin)
    }

    /// The ids of the curves, lamps and markers of `track` that the destination already has.
    pub fn present_fixtures(&self, track: &Track) -> FxHashSet<&str> {
        let same = self.earlier.iter().filter(|earlier| earlier.track.name == track.name);
        same.flat_map(|earlier| &earlier.fixtures).map(String::as_str).collect()
    }
}
