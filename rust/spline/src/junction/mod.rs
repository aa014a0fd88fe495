//! Where curves meet: finding the junctions, and filling their cuts by rule.

mod anchors;
mod bearers;
mod crossings;
mod fill;
mod infill;
mod network;
mod route;
mod solve;

pub use infill::Infill;
pub(crate) use infill::{LaneFill, LaneId};
pub use network::{Junction, Network};
pub use route::Route;
