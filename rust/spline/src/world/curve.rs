//! What the world is told about a curve.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use trackside_scene::Bounds;

use super::extents::{Extent, extent};
use crate::style::{Layer, LayerKind, Style};
use crate::{Aspects, Library, Spline, decal};

/// Ground counts as under a curve from this many metres beside it.
const MARGIN: f64 = 0.01;

/// A styled curve.
#[derive(Debug, Clone, Default)]
pub struct Curve {
    /// Decides ties at junctions, and whose decals lie higher.
    pub name: Arc<str>,
    /// Curves of different scenes never meet. Decals lie on the ground of this identifier unless one is chosen.
    pub scene: u64,
    /// The ground that the style has chosen.
    pub ground: Option<u64>,
    /// What is built.
    pub style: Style,
    /// Relative to `origin`.
    pub splines: Vec<Spline>,
    /// Where the curve's zero lies in the world.
    pub origin: DVec3,
    /// The sources that the style names.
    pub library: Library,
    /// The shapes of its decals' pictures.
    pub aspects: Aspects,
    /// The meshes of its profiles, by source and number, on whose extrusions no decal lies, such as winter's snow.
    pub not_ground: BTreeSet<(String, usize)>,
}

impl Curve {
    /// The ground that the curve reads, if any.
    pub fn ground_in_use(&self) -> Option<u64> {
        match self.style.follows_ground() {
            true => self.ground,
            false => self.has_decals().then_some(self.ground.unwrap_or(self.scene)),
        }
    }

    fn decal_layers(&self) -> impl Iterator<Item = &Layer> {
        self.style.enabled_layers().filter(|layer| layer.kind == LayerKind::Decals)
    }

    pub(super) fn has_decals(&self) -> bool {
        self.decal_layers().next().is_some()
    }

    /// Whether its layout depends on where it stands: whether it uses ground, junctions or decals.
    pub(super) fn uses_surroundings(&self) -> bool {
        self.style.follows_ground() || self.has_decals() || self.style.enabled_layers().any(|layer| layer.cuts)
    }

    /// Whether two curves have the same layout in the same surroundings. Sources are compared by identity.
    pub(super) fn has_shape_of(&self, other: &Self) -> bool {
        let sources = |curve: &Self| curve.library.values().map(Arc::as_ptr).collect::<Vec<_>>();
        (&self.style, &self.splines, &self.aspects) == (&other.style, &other.splines, &other.aspects)
            && self.library.keys().eq(other.library.keys())
            && sources(self) == sources(other)
    }

    pub(super) fn has_surroundings_of(&self, other: &Self) -> bool {
        (&self.name, self.scene, self.ground, self.origin) == (&other.name, other.scene, other.ground, other.origin)
    }

    /// The box in the world that holds the curve and its decals, if it reads the ground.
    pub(super) fn ground_extent(&self) -> Option<Extent> {
        self.ground_in_use()?;
        let points = self.splines.iter().flat_map(|spline| &spline.points);
        let radius = points.clone().filter(|_| self.style.use_radius).map(|point| point.radius).fold(1.0, f64::max);
        let reach = self.decal_layers().map(|layer| decal::reach(layer, &self.aspects, radius)).fold(0.0, f64::max);
        let hull = points.flat_map(|point| [point.position, point.left, point.right]);
        extent(hull.map(|point| point + self.origin).collect::<Bounds>(), reach + MARGIN)
    }
}
