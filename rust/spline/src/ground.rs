//! Meshes that paths are dropped onto.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use trackside_scene::Bounds;

use crate::{Error, Result};

/// A cast starts this far above its point, in metres, so that it passes under bridges.
const CAST_FROM: f64 = 2.0;
const CAST_LENGTH: f64 = 50.0;

type Footprint = GeomWithData<Rectangle<[f32; 2]>, u32>;

/// One mesh of the ground. It is indexed when a cast first comes near it, since most of a track lies elsewhere.
#[derive(Debug)]
pub struct Terrain {
    origin: DVec3,
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    bounds: Bounds,
    index: OnceLock<RTree<Footprint>>,
}

/// Where a cast met the ground.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// The height there.
    pub height: f64,
    /// The upward unit normal there.
    pub normal: DVec3,
}

impl Terrain {
    /// Triangles whose positions are relative to `origin`. Those with a corner that is not finite are left out.
    pub fn new(positions: Vec<Vec3>, mut triangles: Vec<[u32; 3]>, origin: DVec3) -> Result<Self> {
        if triangles.iter().flatten().any(|&vertex| vertex as usize >= positions.len()) {
            return Err(Error::Mesh("a triangle names a vertex that does not exist".into()));
        }
        let usable = |position: &Vec3| position.abs().cmplt(Vec3::splat(1e9)).all();
        triangles.retain(|corners| corners.iter().all(|&vertex| usable(&positions[vertex as usize])));
        let bounds = positions.iter().filter(|position| usable(position)).map(|p| p.as_dvec3()).collect();
        Ok(Self { origin, positions, triangles, bounds, index: OnceLock::new() })
    }

    fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles[triangle as usize].map(|vertex| self.positions[vertex as usize])
    }

    fn footprint(&self, triangle: u32) -> Footprint {
        let [a, b, c] = self.corners(triangle).map(Vec3::xy);
        GeomWithData::new(Rectangle::from_corners(a.min(b).min(c).into(), a.max(b).max(c).into()), triangle)
    }

    /// Every crossing of the vertical line through `point`.
    fn crossings(&self, point: DVec2) -> impl Iterator<Item = Hit> {
        let point = point - self.origin.xy();
        let over = point.cmpge(self.bounds.min.xy() - 1e-6).all() && point.cmple(self.bounds.max.xy() + 1e-6).all();
        let build = || RTree::bulk_load((0..self.triangles.len() as u32).map(|index| self.footprint(index)).collect());
        let near = over.then(|| self.index.get_or_init(build).locate_within_distance(point.as_vec2().into(), 1e-8));
        near.into_iter().flatten().filter_map(move |footprint| {
            let [a, b, c] = self.corners(footprint.data).map(|corner| corner.as_dvec3());
            let normal = (b - a).cross(c - a);
            let share = |from: DVec3, to: DVec3| (to - from).xy().perp_dot(point - from.xy()) / normal.z;
            let shares = DVec3::new(share(b, c), share(c, a), share(a, b));
            (normal.z.abs() > 1e-6 * normal.length() && shares.min_element() >= -1e-6).then(|| Hit {
                height: self.origin.z + shares.dot(DVec3::new(a.z, b.z, c.z)),
                normal: normal.normalize() * normal.z.signum(),
            })
        })
    }
}

/// Some terrain, as seen from a curve.
#[derive(Debug, Clone, Default)]
pub struct Ground {
    /// The meshes.
    pub terrain: Vec<Arc<Terrain>>,
    /// Where the zero of the curve's coordinates lies among them.
    pub origin: DVec3,
}

impl Ground {
    /// The first surface met going down from 2 m above `point`, for at most 50 m.
    pub fn cast(&self, point: DVec3) -> Option<Hit> {
        let (plan, top) = ((point + self.origin).xy(), point.z + CAST_FROM);
        (self.terrain.iter().flat_map(|terrain| terrain.crossings(plan)))
            .map(|hit| Hit { height: hit.height - self.origin.z, ..hit })
            .filter(|hit| (top - CAST_LENGTH..=top).contains(&hit.height))
            .max_by(|a, b| a.height.total_cmp(&b.height))
    }
}
