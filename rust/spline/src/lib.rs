//! Pure geometry along curves. Modules run along X with Z up, in metres.
//!
//! A [`Style`] names its [`Source`]s, and [`Layout::build`] lays them along some [`Spline`]s:
//!
//! ```
//! use glam::DVec3;
//! use trackside_spline::{Layout, Spline, presets};
//!
//! let line = Spline::poly([DVec3::ZERO, DVec3::X * 30.0], false);
//! let layout = Layout::build(&presets::style("wall").unwrap(), &[line], &presets::library(), None)?;
//! assert_eq!(layout.pieces.len(), 10);
//! # Ok::<(), trackside_spline::Error>(())
//! ```

mod build;
mod commands;
pub mod curve;
mod decal;
mod error;
mod extrusion;
pub mod fitting;
mod footprints;
mod ground;
mod infill;
pub mod junction;
mod lane;
mod layout;
pub mod mask;
pub mod mesh;
mod modules;
mod part;
pub mod path;
mod posts;
pub mod presets;
mod random;
pub mod road;
mod room;
mod source;
pub mod style;
mod surroundings;
pub mod world;

pub use commands::End;
pub use curve::Spline;
pub use decal::carry_phases;
pub use error::{Error, Result, Warning};
pub use footprints::Footprints;
pub use ground::{Ground, Hit, Terrain};
pub use infill::Infill;
pub use layout::{Layout, Piece, Room};
pub use modules::MAX_PIECES;
pub use part::{Geometry, Instances, Part, Surface};
pub use source::{Library, Source, SourceParts};
pub use style::Style;
pub use surroundings::{Aspects, Surroundings};
