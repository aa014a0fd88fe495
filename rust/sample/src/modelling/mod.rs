//! Procedural meshes, in the game's frame: y up, and `(b - a) x (c - a)` pointing out of a triangle.

mod mesh;
mod shapes;

pub use mesh::{Mesh, Vertex};
