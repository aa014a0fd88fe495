//! Where curves meet: finding the junctions, and filling their cuts by rule.

mod anchors;
mod bearers;
mod corridor;
mod crossings;
mod fill;
mod network;
mod solve;

use std::sync::Arc;

use glam::DVec3;

pub use corridor::Corridor;
pub use network::Network;

/// Identifies a curve, and orders curves by name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct CurveKey {
    /// The name that decides ties, and that warnings give.
    pub name: Arc<str>,
    /// Tells curves of one name apart.
    pub id: u64,
}

impl<Name: AsRef<str>> From<Name> for CurveKey {
    fn from(name: Name) -> Self {
        Self { name: name.as_ref().into(), id: 0 }
    }
}

/// Where two splines meet. Each pair of values is for curve A and curve B.
#[derive(Debug, Clone, PartialEq)]
pub struct Junction {
    /// A has the higher priority, then the earlier name.
    pub curves: [CurveKey; 2],
    /// Which spline of each, from 0.
    pub splines: [usize; 2],
    /// The stretch of each that is within reach of the other. Across the start of a loop, its end passes the length.
    pub cuts: [[f64; 2]; 2],
    /// The weighted middle of the overlap, in the world.
    pub midpoint: DVec3,
    /// Between their directions there, from 0° to 180°.
    pub angle: f64,
    /// How often they cross there. A curve that ends on the other does not cross it.
    pub crossings: usize,
    strands: [usize; 2],
    /// The cuts on the middle lines of the bands.
    band_cuts: [[f64; 2]; 2],
}
