//! Boxes in plan, by identifier.

use glam::{DVec2, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashMap;
use trackside_scene::Bounds;

/// Boxes are clipped to this many metres from the origin, since the index cannot hold infinite ones.
const FARTHEST: DVec2 = DVec2::splat(1e12);

/// A box in plan.
pub(super) type Extent = AABB<[f64; 2]>;

/// The plan of some bounds, grown by a margin; nothing if they are empty.
pub(super) fn extent(bounds: Bounds, margin: f64) -> Option<Extent> {
    let [low, high] = [bounds.min.xy() - margin, bounds.max.xy() + margin];
    low.cmple(high).all().then(|| {
        let [low, high] = [low, high].map(|corner| corner.clamp(-FARTHEST, FARTHEST).into());
        AABB::from_corners(low, high)
    })
}

#[derive(Debug, Default)]
pub(super) struct Extents {
    by_id: FxHashMap<u64, Extent>,
    index: RTree<GeomWithData<Rectangle<[f64; 2]>, u64>>,
}

impl Extents {
    pub fn get(&self, id: u64) -> Option<Extent> {
        self.by_id.get(&id).copied()
    }

    /// Adds, moves or removes a box. Returns the old and the new one.
    pub fn set(&mut self, id: u64, new: Option<Extent>) -> [Option<Extent>; 2] {
        let old = self.by_id.remove(&id);
        if let Some(old) = old {
            self.index.remove(&GeomWithData::new(old.into(), id));
        }
        if let Some(new) = new {
            self.by_id.insert(id, new);
            self.index.insert(GeomWithData::new(new.into(), id));
        }
        [old, new]
    }

    /// The identifiers, in order, of the boxes that overlap any of the given ones.
    pub fn overlapping(&self, extents: &[Option<Extent>]) -> Vec<u64> {
        let found = extents.iter().flatten().flat_map(|&extent| self.index.locate_in_envelope_intersecting(extent));
        let mut ids: Vec<u64> = found.map(|entry| entry.data).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}
