//! What its junctions take from a curve and add to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::crossings::SAME_PLACE;
use crate::part::{Instances, Part};
use crate::path::Path;
use crate::source::find;
use crate::{Error, Library, Result, Warning};

/// The line that one copy of a layer follows on one spline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LaneId {
    pub layer: usize,
    pub spline: usize,
    pub copy: usize,
}

/// What junctions do to a lane, by distance along it.
#[derive(Debug, Clone, Default)]
pub(crate) struct LaneFill {
    /// What is cut out and not filled again.
    pub cuts: Vec<[f64; 2]>,
    /// What connections build, which is all there is of a layer that is only for junctions.
    pub kept: Vec<[f64; 2]>,
    /// The normals of the planes on which an extrusion ends.
    pub faces: Vec<(f64, DVec3)>,
    /// Where it carries on into a link, and so needs no cap.
    pub joints: Vec<f64>,
}

impl LaneFill {
    fn is_at(path: &Path, a: f64, b: f64) -> bool {
        let laps = if path.is_closed() { ((a - b) / path.length()).round() } else { 0.0 };
        (a - b - laps * path.length()).abs() < SAME_PLACE
    }

    pub fn face_at(&self, path: &Path, distance: f64) -> Option<DVec3> {
        self.faces.iter().find(|(at, _)| Self::is_at(path, *at, distance)).map(|&(_, normal)| normal)
    }

    pub fn is_joint(&self, path: &Path, distance: f64) -> bool {
        self.joints.iter().any(|&at| Self::is_at(path, at, distance))
    }
}

/// A layer that leaves its curve for another.
#[derive(Debug)]
pub(crate) struct Link {
    pub from: LaneId,
    /// Where it leaves, in metres along the curve.
    pub distance: f64,
    pub flipped: bool,
    pub path: Arc<Path>,
    pub fill: LaneFill,
}

/// A model in a junction.
#[derive(Debug)]
pub(super) struct Placed {
    pub transform: DAffine3,
    /// The width to which it is stretched, if it is a bearer.
    pub width: Option<f64>,
}

/// What its junctions take from a curve and add to it. It belongs to the style and splines that they were solved for.
#[derive(Debug, Default)]
pub struct Infill {
    pub(crate) lanes: BTreeMap<LaneId, LaneFill>,
    pub(crate) links: Vec<Link>,
    pub(crate) warnings: Vec<Warning>,
    /// By the layer that they are named after, and by source.
    pub(super) placed: BTreeMap<(usize, String), Vec<Placed>>,
}

impl Infill {
    /// The instances of its placements.
    pub(crate) fn parts(&self, library: &Library) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        for ((layer, name), placed) in &self.placed {
            let bounds = find(library, name, "model for a junction").map_err(Error::Style)?.bounds();
            let stretch = |width: f64| {
                DAffine3::from_scale(DVec3::ONE.with_y(width / (bounds.max.y - bounds.min.y).max(1e-3)))
                    * DAffine3::from_translation(DVec3::NEG_Y * bounds.centre().y)
            };
            let copies: Vec<_> = (placed.iter().filter(|_| !bounds.is_empty()))
                .map(|copy| (copy.transform * copy.width.map_or(DAffine3::IDENTITY, stretch), None))
                .collect();
            parts.extend(Instances::parts(&copies).map(|(origin, geometry)| Part {
                layer: *layer,
                source: Some(name.clone()),
                mesh: 0,
                material: None,
                origin,
                geometry,
            }));
        }
        Ok(parts)
    }
}
