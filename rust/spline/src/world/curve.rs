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
    /// Curves of different scenes never meet. The ground of this identifier is used unless one is chosen.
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
    /// The meshes of its own modules, which stand in the scene but are no ground for it.
    pub own_meshes: BTreeSet<u64>,
}

impl Curve {
    /// The ground that the curve reads, if any.
    pub fn ground_in_use(&self) -> Option<u64> {
        (self.stands_on_ground() || self.has_decals()).then_some(self.ground.unwrap_or(self.scene))
    }

    /// Whether its solids read the ground.
    pub(super) fn stands_on_ground(&self) -> bool {
        self.style.follows_ground() || self.style.presses()
    }

    fn decal_layers(&self) -> impl Iterator<Item = &Layer> {
        self.style.enabled_layers().filter(|layer| layer.kind == LayerKind::Decals)
    }

    pub(super) fn has_decals(&self) -> bool {
        self.decal_layers().next().is_some()
    }

    /// Whether its layout depends on where it stands: whether it uses ground, junctions or decals.
    pub(super) fn uses_surroundings(&self) -> bool {
        self.ground_in_use().is_some() || self.style.enabled_layers().any(|layer| layer.cuts)
    }

    /// Whether two curves have the same layout in the same surroundings. Sources are compared by identity.
    pub(super) fn has_shape_of(&self, other: &Self) -> bool {
        self.splines == other.splines && self.has_style_of(other)
    }

    /// Whether they would with the same splines.
    pub(super) fn has_style_of(&self, other: &Self) -> bool {
        let sources = |curve: &Self| curve.library.values().map(Arc::as_ptr).collect::<Vec<_>>();
        (&self.style, &self.aspects) == (&other.style, &other.aspects)
            && self.library.keys().eq(other.library.keys())
            && sources(self) == sources(other)
    }

    pub(super) fn has_surroundings_of(&self, other: &Self) -> bool {
        (&self.name, self.scene, self.ground, self.origin) == (&other.name, other.scene, other.ground, other.origin)
    }

    /// The box in the world that holds the curve and its layers, if it reads the ground.
    pub(super) fn ground_extent(&self) -> Option<Extent> {
        self.ground_in_use()?;
        let points = self.splines.iter().flat_map(|spline| &spline.points);
        let radius = points.clone().filter(|_| self.style.use_radius).map(|point| point.radius).fold(1.0, f64::max);
        let sources = self.library.values().map(|source| source.bounds()).filter(|bounds| !bounds.is_empty());
        let outlines = self.library.values().flat_map(|source| &source.parts.outlines).flat_map(|line| &line.points);
        let corners = sources.flat_map(|bounds| [bounds.min, bounds.max]).chain(outlines.map(|point| point.position));
        let size = corners.map(|corner| corner.abs().max_element()).fold(0.0, f64::max);
        let reach = |layer: &Layer| match layer.kind {
            LayerKind::Decals => decal::reach(layer, &self.aspects, radius),
            _ if self.stands_on_ground() => 4.0 * layer.side_offset.abs() + size * layer.scale[1].abs(),
            _ => 0.0,
        };
        let reach = self.style.resolved().enabled_layers().map(reach).fold(0.0, f64::max);
        let reach = reach + 4.0 * self.style.side_offset.abs();
        let hull = points.flat_map(|point| [point.position, point.left, point.right]);
        extent(hull.map(|point| point + self.origin).collect::<Bounds>(), reach + MARGIN)
    }
}
