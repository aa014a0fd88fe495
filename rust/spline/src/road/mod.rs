//! Tracing a line along roads.
//!
//! `network` finds the way between two places, `edge` follows one side of it, `openings` finds the side roads, and
//! `course` puts the line on the ground and draws it with few points.

mod course;
mod edge;
mod network;
mod openings;

use glam::DVec3;

pub use course::Course;
pub use network::{Kind, Line, Network, ReadShape};

use crate::Result;

/// Which line of a road, going from the start of a trace to its end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Side {
    Left,
    Centre,
    Right,
}

/// What to trace.
#[derive(Debug, Clone, Copy)]
pub struct Trace {
    /// Two places on or near roads.
    pub ends: [DVec3; 2],
    /// Which line.
    pub side: Side,
    /// Metres outward from an edge, or to the left of the centre.
    pub offset: f64,
    /// Whether the line breaks off where other roads cross it.
    pub has_openings: bool,
}

impl Network {
    /// The line along the shortest way between two places.
    pub fn trace(&self, trace: &Trace, read: ReadShape) -> Result<Course> {
        let mut shapes = network::Shapes::new(self, read);
        let legs = self.route(trace.ends, &mut shapes)?;
        let stations = edge::follow(&legs, trace, &mut shapes)?;
        let openings = match trace.has_openings {
            true => openings::find(self, &legs, &stations, trace.side, &mut shapes)?,
            false => Vec::new(),
        };
        Ok(Course { stations, openings })
    }
}
