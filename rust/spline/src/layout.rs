//! What a build collects.

use std::sync::Arc;

use glam::DVec3;

use crate::Warning;
use crate::footprints::Footprints;
use crate::lane::Lane;
use crate::part::Part;

/// Everything that a style builds on a curve.
#[derive(Debug, Clone, Default)]
pub struct Layout {
    /// Meshes and instances, layer by layer.
    pub parts: Vec<Part>,
    /// Where each module stands.
    pub pieces: Vec<Piece>,
    /// Where the decals of each layer lie.
    pub footprints: Vec<Arc<Footprints>>,
    /// The ground taken up by each layer that clears props or presses terrain.
    pub rooms: Vec<Room>,
    /// What the artist should look at.
    pub warnings: Vec<Warning>,
    /// Whether all but the parts near some dragged points is left over from an earlier build.
    pub is_preview: bool,
}

/// One module in a layout.
#[derive(Debug, Clone, PartialEq)]
pub struct Piece {
    /// The layer, by its place in the style.
    pub layer: usize,
    /// The spline, from 0.
    pub spline: usize,
    /// The number that an override names; caps and corner modules have none.
    pub index: Option<usize>,
    /// The source; nothing if an override removed it.
    pub source: Option<Arc<str>>,
    /// Where the piece starts and ends, in metres along the layer's own line.
    pub distances: [f64; 2],
    /// The point on that line halfway along it.
    pub middle: DVec3,
    /// Its stretch.
    pub stretch: f64,
}

/// The strip of ground that a layer takes up.
#[derive(Debug, Clone, Default)]
pub struct Room {
    /// The layer, by its place in the style.
    pub layer: usize,
    /// In the curve's coordinates, at the height to which terrain is pressed.
    pub points: Vec<DVec3>,
    /// The height of the unpressed ground at each point.
    pub ground: Vec<f64>,
    /// Its faces.
    pub quads: Vec<[u32; 4]>,
}

impl Layout {
    /// Adds what was built for other layers of the same curve.
    pub(crate) fn extend(&mut self, other: Self) {
        self.is_preview |= other.is_preview;
        self.parts.extend(other.parts);
        self.pieces.extend(other.pieces);
        self.footprints.extend(other.footprints);
        self.rooms.extend(other.rooms);
        other.warnings.into_iter().for_each(|warning| self.note(warning));
    }

    pub(crate) fn note(&mut self, warning: Warning) {
        if !self.warnings.iter().rev().take(64).any(|known| *known == warning) {
            self.warnings.push(warning);
        }
    }

    /// Warns about a distance on a lane, which the warning gives as a distance along the curve itself.
    pub(crate) fn warn(&mut self, lane: &Lane, distance: f64, message: String) {
        let distance = lane.leaves.unwrap_or_else(|| lane.path.base_at(distance));
        self.note(Warning { spline: lane.spline, distance, layer: Some(lane.layer), message });
    }

    /// Warns wherever something that extends from `right` to `left` of a lane folds over on the inside of a bend.
    pub(crate) fn warn_of_folds(&mut self, lane: &Lane, [right, left]: [f64; 2]) {
        let length = lane.path.length();
        for reach in [right.min(0.0), left.max(0.0)] {
            for [from, to] in lane.path.stretches_where(|curvature| curvature * reach > 1.0) {
                let mut legs = lane.spans.iter().flat_map(|span| &span.legs);
                if legs.any(|leg| [0.0, length].iter().any(|lap| leg.start < to + lap && from + lap < leg.end)) {
                    self.warn(lane, from, format!("its side reach of {:.2} m exceeds the turning radius", reach.abs()));
                }
            }
        }
    }
}
