//! What a curve is built among.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use crate::footprints::Footprints;
use crate::ground::Ground;
use crate::infill::Infill;

/// The width of each material's picture over its height, by name. Any other is square.
pub type Aspects = BTreeMap<String, f64>;

/// Everything that a build reads beside the curve's own style, splines and sources.
#[derive(Debug, Default)]
pub struct Surroundings<'a> {
    /// What paths conform to, and decals are draped on.
    pub ground: Option<&'a Ground>,
    /// What junctions do to the curve.
    pub infill: Infill,
    /// The decals of other curves, each with where its zero lies in this curve's coordinates.
    pub beneath: Vec<(Arc<Footprints>, DVec3)>,
    /// The shapes of the decals' pictures.
    pub aspects: Aspects,
}
