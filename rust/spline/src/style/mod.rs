//! What to build along a curve. A style holds no path and no mesh: it names its sources.
//!
//! Each setting is declared once, with `settings!`. Blender's properties, the check of style files and
//! the manual's table of settings all come from that declaration. Lengths are in metres and angles in degrees.

mod check;
mod decals;
mod extrusion;
mod file;
mod junctions;
mod layers;
mod modules;
mod resolve;
pub mod schema;

pub use decals::*;
pub use extrusion::*;
pub use junctions::*;
pub use layers::*;
pub use modules::*;
