//! Material graphs, reduced to what glTF has: for each input one texture, times a factor or a vertex colour.

mod cluster;
mod evaluate;
mod images;
mod layer;
mod picture;
mod surface;

pub use cluster::cluster;
pub use evaluate::{Site, at};
pub use images::Images;
pub use layer::Layer;
pub use picture::{Baked, Picture, Scale};
pub use surface::{Coverage, Input, Surface};
