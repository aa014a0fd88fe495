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

pub mod curve;
mod decal;
mod error;
mod extrusion;
mod ground;
pub mod junction;
mod layout;
pub mod mask;
pub mod mesh;
mod modules;
mod part;
pub mod path;
pub mod presets;
mod random;
mod source;
pub mod style;

pub use curve::Spline;
pub use decal::{Aspects, Footprints, carry_phases};
pub use error::{Error, Result, Warning};
pub use ground::{Ground, Hit, Terrain};
pub use layout::{Layout, Piece, Surroundings};
pub use modules::MAX_PIECES;
pub use part::{Geometry, Instances, Part, Surface};
pub use source::{Library, Source, SourceParts};
pub use style::Style;
