//! Styles from end to end, against closed-form answers.

mod commands;
mod decals;
mod extrusion;
mod files;
mod fixtures;
mod frames;
mod junctions;
mod layers;
mod masks;
mod modules;
mod properties;
mod reference;
mod rules;
mod world;
