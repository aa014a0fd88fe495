//! What its junctions take from a curve and add to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use crate::lane::{LaneFill, LaneId};
use crate::part::{Instances, Part};
use crate::path::Path;
use crate::source::find;
use crate::{Error, Library, Result, Warning};

/// A layer that leaves its curve for another.
#[derive(Debug)]
pub(crate) struct Link {
    pub from: LaneId,
    /// Where the link leaves, in metres along the curve.
    pub distance: f64,
    pub flipped: bool,
    pub path: Arc<Path>,
    pub fill: LaneFill,
}

/// A model in a junction.
#[derive(Debug)]
pub(crate) struct Placed {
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
    pub(crate) placed: BTreeMap<(usize, String), Vec<Placed>>,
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
