//! Reading entries out of the game's containers, in place.

mod chunk;
mod names;
mod pgzp;

pub use chunk::Chunk;
pub use pgzp::Pgzp;
pub use trackside_scene::Zip;
