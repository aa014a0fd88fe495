//! Meshes that paths are dropped onto.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use trackside_scene::{Bounds, Key};

use crate::{Error, Result};

/// A cast starts this far above its point, in metres, so that it passes under bridges.
const CAST_FROM: f64 = 2.0;
const CAST_LENGTH: f64 = 50.0;
/// A triangle whose normal rises less than this is too steep for a decal.
const WALL: f64 = 0.1;
/// A step of this many metres is walked over, and a surface this close under another is hidden by it.
pub(crate) const KERB: f64 = 0.35;
/// A face that looks down, up to this many metres under one that looks up, is the underside of a deck.
const DECK: f64 = 2.0;
/// Only so many surfaces over one point are looked at: those nearest to it.
const MOST_STOREYS: usize = 16;

type Footprint = GeomWithData<Rectangle<[f32; 2]>, u32>;

/// One mesh of the ground. It is indexed when a cast first comes near it, since most of a track lies elsewhere.
#[derive(Debug)]
pub struct Terrain {
    origin: DVec3,
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    bounds: Bounds,
    index: OnceLock<RTree<Footprint>>,
    key: OnceLock<Key>,
    /// How far styles have pressed each vertex down; empty if none has.
    sinks: Vec<f32>,
    is_paint: bool,
    is_minor: bool,
}

/// A triangle of the ground that is not a wall, in a curve's coordinates.
pub(crate) struct Facet {
    /// Anticlockwise from above.
    corners: [DVec3; 3],
    pub normal: DVec3,
    pub is_paint: bool,
}

impl Facet {
    /// The height of its plane at a point.
    pub fn height(&self, point: DVec2) -> f64 {
        self.corners[0].z - (point - self.corners[0].xy()).dot(self.normal.xy()) / self.normal.z
    }

    /// Positive for a point on the inner side of an edge.
    pub fn inside(&self, edge: usize, point: DVec2) -> f64 {
        (self.corners[(edge + 1) % 3] - self.corners[edge]).xy().perp_dot(point - self.corners[edge].xy())
    }

    pub fn holds(&self, point: DVec2) -> bool {
        (0..3).all(|edge| self.inside(edge, point) >= 0.0)
    }
}

/// Where a cast met the ground.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// The height there.
    pub height: f64,
    /// The upward unit normal there.
    pub normal: DVec3,
    /// Whether it is on something that gives way to the track's terrain and roads.
    pub(crate) is_minor: bool,
    /// Whether it is a face that looks down, or the top of a deck that has one.
    pub(crate) has_underside: bool,
    pub(crate) looks_down: bool,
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
        let (index, key, sinks) = Default::default();
        Ok(Self { origin, positions, triangles, bounds, index, key, sinks, is_paint: false, is_minor: false })
    }

    /// The same triangles as something that a style with no ground of its own stands on only for want of other ground.
    pub fn into_minor(self) -> Self {
        Self { is_minor: true, ..self }
    }

    /// The same triangles as terrain that styles have pressed down by so much at each vertex.
    pub fn into_pressed(self, sinks: Vec<f32>) -> Result<Self> {
        match sinks.len() == self.positions.len() && sinks.iter().all(|sink| sink.is_finite()) {
            true => Ok(Self { sinks, ..self }),
            false => Err(Error::Mesh("sinks must hold a finite number for each vertex".into())),
        }
    }

    fn key(&self) -> Key {
        let arrays: [&[u8]; 2] = [bytemuck::cast_slice(&self.positions), bytemuck::cast_slice(&self.triangles)];
        *self.key.get_or_init(|| Key::of((arrays, self.origin.to_array().map(f64::to_bits))))
    }

    /// The same triangles as decals that are already on the ground: nothing lands on them, and decals keep clear.
    pub fn into_paint(self) -> Self {
        Self { is_paint: true, ..self }
    }

    fn index(&self) -> &RTree<Footprint> {
        let build = || RTree::bulk_load((0..self.triangles.len() as u32).map(|index| self.footprint(index)).collect());
        self.index.get_or_init(build)
    }

    /// The triangles that may lie in a box in plan, as a curve whose zero lies at `zero` sees both.
    fn facets(&self, corners: [DVec2; 2], zero: DVec3) -> impl Iterator<Item = Facet> {
        let [low, high] = corners.map(|corner| corner + (zero - self.origin).xy());
        let over = high.cmpge(self.bounds.min.xy()).all() && low.cmple(self.bounds.max.xy()).all();
        let extent = AABB::from_corners(low.as_vec2().into(), high.as_vec2().into());
        let near = over.then(|| self.index().locate_in_envelope_intersecting(extent));
        near.into_iter().flatten().filter_map(move |footprint| {
            let [a, b, c] = self.corners(footprint.data).map(|corner| corner.as_dvec3() + self.origin - zero);
            let normal = (b - a).cross(c - a).try_normalize().filter(|normal| normal.z.abs() > WALL)?;
            let corners = if normal.z > 0.0 { [a, b, c] } else { [a, c, b] };
            Some(Facet { corners, normal: normal * normal.z.signum(), is_paint: self.is_paint })
        })
    }

    fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles[triangle as usize].map(|vertex| self.positions[vertex as usize])
    }

    fn footprint(&self, triangle: u32) -> Footprint {
        let [a, b, c] = self.corners(triangle).map(Vec3::xy);
        GeomWithData::new(Rectangle::from_corners(a.min(b).min(c).into(), a.max(b).max(c).into()), triangle)
    }

    /// Every crossing of the vertical line through `point`.
    fn crossings(&self, point: DVec2, unpressed: bool) -> impl Iterator<Item = Hit> {
        let point = point - self.origin.xy();
        let over = point.cmpge(self.bounds.min.xy() - 1e-6).all() && point.cmple(self.bounds.max.xy() + 1e-6).all();
        let near = (over && !self.is_paint).then(|| self.index().locate_within_distance(point.as_vec2().into(), 1e-8));
        near.into_iter().flatten().filter_map(move |footprint| {
            let [a, b, c] = self.triangles[footprint.data as usize].map(|vertex| {
                let sink = self.sinks.get(vertex as usize).filter(|_| unpressed).copied().unwrap_or_default();
                self.positions[vertex as usize].as_dvec3() + DVec3::Z * f64::from(sink)
            });
            let normal = (b - a).cross(c - a);
            let share = |from: DVec3, to: DVec3| (to - from).xy().perp_dot(point - from.xy()) / normal.z;
            let shares = DVec3::new(share(b, c), share(c, a), share(a, b));
            (normal.z.abs() > 1e-6 * normal.length() && shares.min_element() >= -1e-6).then(|| Hit {
                height: self.origin.z + shares.dot(DVec3::new(a.z, b.z, c.z)),
                normal: normal.normalize() * normal.z.signum(),
                is_minor: self.is_minor,
                has_underside: normal.z < 0.0,
                looks_down: normal.z < 0.0,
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
    /// Whether a cast for a point at one height finds ground at another.
    pub(crate) fn reaches(from: f64, height: f64) -> bool {
        (from + CAST_FROM - CAST_LENGTH..=from + CAST_FROM).contains(&height)
    }

    /// The triangles that may lie in a box in plan, at any height.
    pub(crate) fn facets(&self, corners: [DVec2; 2]) -> impl Iterator<Item = Facet> {
        self.terrain.iter().flat_map(move |terrain| terrain.facets(corners, self.origin))
    }

    /// The first surface met going down from `point` itself.
    pub(crate) fn cast_from(&self, point: DVec3) -> Option<Hit> {
        self.cast(point - DVec3::Z * CAST_FROM)
    }

    /// The first surface met going down from 2 m above `point`, for at most 50 m.
    pub fn cast(&self, point: DVec3) -> Option<Hit> {
        let plan = (point + self.origin).xy();
        (self.terrain.iter().flat_map(|terrain| terrain.crossings(plan, false)))
            .map(|hit| Hit { height: hit.height - self.origin.z, ..hit })
            .filter(|hit| Self::reaches(point.z, hit.height))
            .max_by(|a, b| a.height.total_cmp(&b.height))
    }
}

/// The ground as one line stands on it.
#[derive(Debug, Clone)]
pub(crate) struct Footing {
    pub ground: Arc<Ground>,
    /// Whether the track's terrain and roads come before anything else.
    pub is_ranked: bool,
    /// Whether the line presses terrain, and so must stand on what it was before.
    pub is_unpressed: bool,
    /// How far above the ground the line runs.
    pub lift: f64,
}

impl Footing {
    /// The surfaces that can be stood on over and under a point, from the lowest up.
    pub fn column(&self, point: DVec3) -> Vec<Hit> {
        let Ground { terrain, origin } = &*self.ground;
        let hits = terrain.iter().flat_map(|terrain| terrain.crossings((point + origin).xy(), self.is_unpressed));
        let own = |hit: Hit| Hit { height: hit.height - origin.z, is_minor: hit.is_minor && self.is_ranked, ..hit };
        let mut hits: Vec<Hit> = hits.map(own).collect();
        hits.sort_by(|a, b| b.height.total_cmp(&a.height));
        hits.dedup_by(|lower, upper| {
            let depth = if lower.looks_down && !upper.looks_down { DECK } else { KERB };
            let is_hidden = upper.height - lower.height < depth && (lower.is_minor || !upper.is_minor);
            upper.has_underside |= is_hidden && lower.looks_down;
            is_hidden
        });
        if hits.len() > MOST_STOREYS {
            hits.sort_by(|a, b| (a.height - point.z).abs().total_cmp(&(b.height - point.z).abs()));
            hits.truncate(MOST_STOREYS);
        }
        hits.sort_by(|a, b| a.height.total_cmp(&b.height));
        hits
    }

    /// How far up a `foot` beside a point of the line must move to stand as the line does. Past an edge, it stays.
    pub fn fall(&self, line: DVec3, foot: DVec3) -> f64 {
        let (level, most) = (line.z - self.lift, 1.0 + 1.5 * line.xy().distance(foot.xy()));
        let away = |hit: &Hit| (hit.height - level).abs();
        let near = self.column(foot.with_z(level)).into_iter().filter(|hit| away(hit) <= most);
        let best = near.min_by(|a, b| a.is_minor.cmp(&b.is_minor).then(away(a).total_cmp(&away(b))));
        best.map_or(0.0, |hit| hit.height + self.lift - foot.z)
    }

    /// Equal keys mean equal falls.
    pub fn key(&self) -> Key {
        let meshes: Vec<Key> = self.ground.terrain.iter().map(|terrain| terrain.key()).collect();
        let place = self.ground.origin.extend(self.lift).to_array().map(f64::to_bits);
        Key::of((meshes, place, self.is_ranked, self.is_unpressed))
    }
}
