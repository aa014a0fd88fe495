//! What a plan places beside its models: curves, lamps and markers. Positions are in scene coordinates.
//!
//! Each has an `id`, a text that is unique within its track and stays the same from one import to the next, and a
//! `category`, the name of the collection that holds it. An empty category is the import's own collection.

use glam::{DQuat, DVec3};
use serde::Serialize;

/// What a curve stands for. Saved files hold these names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum CurveKind {
    /// The way of a race, from its start line.
    RaceLine,
    /// A branch that leaves a race line and joins it again.
    Shortcut,
    /// An edge that a skateboard can grind.
    GrindLine,
    /// The middle of a road. Roads join where they have a point in common.
    Road,
    /// The middle of a railway track.
    TrainLine,
}

/// What is known of a road beside its shape.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RoadFacts {
    /// The game's word for its kind, such as `freeway` or `dirt`.
    pub road_type: String,
    /// Whether traffic only runs from its first point to its last.
    pub is_one_way: bool,
}

/// Segments through some points.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Polyline {
    /// At least two.
    pub points: Vec<DVec3>,
    /// The Bézier handles before and after each point, or none if the segments are straight.
    pub handles: Vec<[DVec3; 2]>,
    /// The width in metres at each point, or none.
    pub widths: Vec<f32>,
    /// The roll in radians at each point, or none. A positive one lowers the right-hand edge.
    pub tilts: Vec<f32>,
    /// Whether the last point leads back to the first.
    pub closed: bool,
}

/// One curve object.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Curve {
    pub id: String,
    pub name: String,
    pub category: String,
    pub kind: CurveKind,
    pub road: Option<RoadFacts>,
    pub polylines: Vec<Polyline>,
}

/// The cone of a spot lamp, round its -Z axis.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Cone {
    /// From edge to edge, in radians.
    pub size: f32,
    /// The share of the cone over which the light fades.
    pub blend: f32,
}

/// The light that a lamp gives.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Glow {
    /// Linear.
    pub colour: [f32; 3],
    /// Its power as Blender counts it, such that it matches the game at half its range.
    pub watts: f32,
    /// The metres at which it has faded to nothing.
    pub range: f32,
    /// The radius of the bulb in metres. Nearer than this, the light stops getting brighter.
    pub radius: f32,
    /// Whether what it lights casts shadows.
    pub casts_shadow: bool,
    /// None for a lamp that shines all round.
    pub cone: Option<Cone>,
    /// Whether it is off by day. Its watts are then in the units of [`Daylight`](crate::Daylight).
    pub waits_for_dusk: bool,
}

/// One point or spot lamp.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Lamp {
    pub id: String,
    pub name: String,
    pub category: String,
    pub position: DVec3,
    pub rotation: DQuat,
    pub glow: Glow,
}

/// A lamp that is part of a model, in the space of its mesh.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct ModelLamp {
    pub position: DVec3,
    pub rotation: DQuat,
    pub glow: Glow,
}

/// A named position, such as a place on a start grid. It faces along its +Y axis.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Marker {
    pub id: String,
    pub name: String,
    pub category: String,
    pub position: DVec3,
    pub rotation: DQuat,
    /// In metres, of a mark that lies across the way, such as a gate.
    pub width: Option<f32>,
}

/// All of a plan's curves, lamps and markers.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Fixtures {
    pub curves: Vec<Curve>,
    pub lamps: Vec<Lamp>,
    pub markers: Vec<Marker>,
}

impl Fixtures {
    /// Keeps those for whose id and category `is_wanted` is true.
    pub fn retain(&mut self, is_wanted: impl Fn(&str, &str) -> bool) {
        self.curves.retain(|curve| is_wanted(&curve.id, &curve.category));
        self.lamps.retain(|lamp| is_wanted(&lamp.id, &lamp.category));
        self.markers.retain(|marker| is_wanted(&marker.id, &marker.category));
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.curves.is_empty() && self.lamps.is_empty() && self.markers.is_empty()
    }
}
