//! Procedural images.

pub mod blocks;
mod image;

pub use image::{Image, rgb};
