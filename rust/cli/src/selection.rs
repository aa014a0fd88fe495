//! The arguments that subcommands share: where the game is, and what to take from it.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use glam::{DVec2, IVec2};
use trackside_scene::{self as scene, Categories, Focus, Region, Request, Seasons};

use crate::game_options::GameOptions;

/// What to read.
#[derive(Args)]
pub struct SourcePath {
    /// The game's folder, a track's folder or a file in it, a level, an add-on's zip, or one model
    #[arg(value_name = "SRC")]
    pub path: PathBuf,
}

/// What to take from it.
#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Region")]
pub struct Selection {
    /// A box between two corners, in game metres
    #[arg(long, value_name = "X0,Z0,X1,Z1", allow_hyphen_values = true, value_parser = region)]
    region: Option<Region>,
    /// Round a landmark, or a part of its name; `info` lists them
    #[arg(long, value_name = "NAME", group = "focus")]
    place: Option<String>,
    /// How far round the place [default: its own extent]
    #[arg(long, value_name = "METRES", requires = "place", value_parser = positive)]
    radius: Option<f64>,
    /// Along a race, with what it adds and without what it removes; `info` lists them
    #[arg(long, value_name = "ID", group = "focus")]
    route: Option<u32>,
    /// The width of the corridor along the race [default: 100]
    #[arg(long, value_name = "METRES", requires = "route", value_parser = positive)]
    width: Option<f64>,
    /// A terrain cell; give it once for each
    #[arg(long, value_name = "I,J", group = "focus", allow_hyphen_values = true, value_parser = cell)]
    cell: Vec<IVec2>,
    /// Take only these categories; `info` lists them
    #[arg(long, value_name = "CATEGORY,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave these categories out
    #[arg(long, value_name = "CATEGORY,...", value_delimiter = ',')]
    without: Vec<String>,
    /// The season
    #[arg(long, value_enum, ignore_case = true)]
    season: Option<Season>,
    /// The level of detail, 0 being the finest [default: 0]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=5))]
    lod: Option<u8>,
    /// Go one level coarser at each multiple of this distance from the middle, or from the route
    #[arg(long, value_name = "METRES", value_parser = positive)]
    lod_distance: Option<f64>,
    /// The longest side of a texture; 0 gives flat colours [default: 1024]
    #[arg(long, value_name = "PIXELS")]
    texture_size: Option<u32>,
    /// Raise decals by this much [default: 0]
    #[arg(long, value_name = "METRES", value_parser = finite, hide_short_help = true)]
    decal_lift: Option<f64>,
    /// The language of the names of races and places, such as DE or ja_JP; `info` lists them [default: EN]
    #[arg(long, value_name = "CODE")]
    pub language: Option<String>,
    #[command(flatten)]
    options: GameOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Season {
    Spring,
    Summer,
    Autumn,
    Winter,
}

impl Selection {
    fn focus(&self) -> Option<Focus> {
        let place = self.place.clone().map(|name| Focus::Place { name, radius: self.radius });
        let route = self.route.map(|id| Focus::Route { id, width: self.width.unwrap_or(Focus::USUAL_WIDTH) });
        place.or(route).or_else(|| (!self.cell.is_empty()).then(|| Focus::Cells(self.cell.clone())))
    }

    /// Whether the arguments leave the choice of what to take to Trackside.
    pub fn is_usual(&self) -> bool {
        *self == Self { language: self.language.clone(), ..Self::default() }
    }

    /// The request that the arguments spell, with `seasons` unless one was named.
    pub fn request(&self, seasons: Seasons) -> Request {
        let usual = Request::default();
        Request {
            region: self.region,
            focus: self.focus(),
            categories: Categories { only: self.only.clone(), without: self.without.clone() },
            lod_distance: self.lod_distance,
            seasons: self.season.map_or(seasons, |season| scene::Season::ALL[season as usize].into()),
            lod: self.lod.unwrap_or(usual.lod),
            texture_limit: self.texture_size.unwrap_or(usual.texture_limit),
            decal_lift: self.decal_lift.unwrap_or(usual.decal_lift),
            language: self.language.clone().unwrap_or_default(),
            options: self.options.0.clone(),
            ..usual
        }
    }
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite()).ok_or("it must be a number")
}

/// Parses a number above 0.
pub fn positive(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|value| *value > 0.0).ok_or("it must be a number above 0")
}

fn region(text: &str) -> Result<Region, &'static str> {
    match text.split(',').map(finite).collect::<Result<Vec<_>, _>>().as_deref() {
        Ok(&[x0, z0, x1, z1]) if x0 == x1 || z0 == z1 => Err("the box has no width or no depth"),
        Ok(&[x0, z0, x1, z1]) => Ok(Region::between(DVec2::new(x0, z0), DVec2::new(x1, z1))),
        _ => Err("it must be four numbers, such as -1550,-5000,-1100,-4566"),
    }
}

fn cell(text: &str) -> Result<IVec2, &'static str> {
    let numbers =
        text.split_once(',').and_then(|(i, j)| Some(IVec2::new(i.trim().parse().ok()?, j.trim().parse().ok()?)));
    numbers.ok_or("it must be two whole numbers, such as -3,-10")
}
