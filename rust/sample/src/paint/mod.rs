//! Procedural images.

pub mod blocks;
mod draw;
pub mod foliage;
mod image;
pub mod signs;
pub mod surfaces;

pub use image::{Image, rgb};
