//! The game-neutral scene: what a reader produces and an importer consumes.
//!
//! A scene is Z-up, right-handed and in metres, relative to [`Plan::origin`]. A reader first makes a cheap [`Plan`];
//! meshes and textures follow through a [`Stream`].

mod area;
mod audit;
mod cache;
mod catalogue;
pub mod disk;
mod error;
mod estimate;
mod fixtures;
mod key;
pub mod material;
mod mesh;
mod options;
mod overview;
mod places;
mod plan;
mod progress;
mod reader;
mod report;
mod request;
pub mod runs;
mod season;
mod sky;
mod stream;
mod texture;
pub mod tree;
mod zip;

pub use area::{Area, Line};
pub use audit::{Audit, Check, Count, Guess, Note, Verdict};
pub use cache::Cache;
pub use catalogue::{Catalogue, Entry};
pub use error::{Error, Result};
pub use estimate::Estimate;
pub use fixtures::{Cone, Curve, CurveKind, Fixtures, Glow, Lamp, Marker, Polyline};
pub use key::{Key, KeyBytes, KeyHasher};
pub use material::Material;
pub use mesh::{Bend, Edges, Lists, Mesh, Part, Welded};
pub use options::{OptionKind, OptionSpec, OptionValues, Variant};
pub use overview::Overview;
pub use places::{Place, PlaceKind, Places, Route, find_place, plain_name};
pub use plan::*;
pub use progress::Progress;
pub use reader::{Claim, Game, Install, InstalledTrack, Opened, Reader, StoreLibrary, installs_by_title};
pub use report::{Report, Section, Severity};
pub use request::{Categories, Earlier, Focus, Region, Request};
pub use season::{Season, Seasons};
pub use sky::{Sky, SkyFace, Sun, Surround};
pub use stream::{Asset, Assets, Scene, Stream, catch_panic};
pub use texture::{Encoding, Texture, from_srgb};
pub use zip::{Zip, unsupported_method};
