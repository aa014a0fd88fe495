//! Material graphs, reduced to what glTF has: for each input one texture, times a factor or a vertex colour.

mod above;
mod cluster;
mod images;
mod layer;
mod picture;
mod site;
mod surface;

pub use cluster::{ALIKE, cluster};
pub use images::Images;
pub use layer::Layer;
pub use picture::{Picture, Scale, encode, to_srgb};
pub use site::{Geometry, Site, Spot};
pub use surface::{Coverage, Input, MaterialAnalysis};
pub use trackside_scene::material::at;
