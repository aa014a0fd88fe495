//! Material graphs, reduced to what glTF has: for each input one texture, times a factor or a vertex colour.

mod cluster;
mod images;
mod layer;
mod picture;
mod site;
mod surface;

pub use cluster::cluster;
pub use images::Images;
pub use layer::Layer;
pub use picture::{Baked, Picture, Scale};
pub use site::Site;
pub use surface::{Coverage, Input, MaterialAnalysis};
pub use trackside_scene::material::at;
