//! The game-neutral scene: what a reader produces and an importer consumes.
//!
//! A scene is Z-up, right-handed and in metres, relative to [`Plan::origin`]. A reader first makes a cheap [`Plan`];
//! meshes and textures follow through a [`Stream`].

mod area;
mod audit;
mod catalogue;
pub mod disk;
mod error;
mod estimate;
mod key;
mod level;
pub mod material;
mod mesh;
mod overview;
mod places;
mod plan;
mod progress;
mod report;
mod request;
mod season;
mod stream;
mod texture;
pub mod tree;

pub use area::{Area, Line};
pub use audit::{Audit, Check, Count, Guess, Note, Verdict};
pub use catalogue::{Catalogue, Entry};
pub use error::{Error, Result};
pub use estimate::Estimate;
pub use key::Key;
pub use level::{Content, LevelRequest, TreeReading, WorldState};
pub use material::Material;
pub use mesh::{Bend, Edges, Lists, Mesh, Part};
pub use overview::Overview;
pub use places::{Place, PlaceKind, Places, Route, find_place, plain_name};
pub use plan::*;
pub use progress::Progress;
pub use report::{Report, Section, Severity};
pub use request::{Categories, Earlier, Focus, Include, Region, Request, XRange};
pub use season::{Season, Seasons};
pub use stream::{Asset, Assets, Scene, Stream, catch_panic};
pub use texture::{Encoding, Texture};
