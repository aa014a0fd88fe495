//! Styles from end to end, against closed-form answers.

mod commands;
mod extrusion;
mod files;
mod fixtures;
mod frames;
mod layers;
mod modules;
mod properties;
