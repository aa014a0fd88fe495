//! Where decals lie, and which of them overlap.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use trackside_scene::{Bounds, Key};

/// Decals that overlap by less than this, in metres, only touch.
const TOUCHING: f64 = 1e-3;
/// Decals farther apart in height than this, in metres, lie on different roads.
const STOREY: f64 = 0.25;
/// Only so many overlaps of one decal are looked at, which bounds the work on a heap of thousands.
const MOST_NEIGHBOURS: usize = 256;

/// Where the decals of one layer lie, and how high, for later decals to keep clear of.
#[derive(Debug)]
pub struct Footprints {
    pub(crate) outlines: Vec<Outline>,
    /// Without the layer's height offset.
    pub(crate) lifts: Vec<f64>,
    pub(crate) height_offset: f64,
    pub(crate) index: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
}

#[derive(Debug)]
pub(crate) struct Outline {
    pub(crate) cells: Vec<[DVec2; 4]>,
    pub(crate) bounds: Bounds,
}

impl Footprints {
    /// The heights above the ground of the decals that an outline overlaps, once moved by `shift`.
    pub(crate) fn under(&self, outline: &Outline, shift: DVec3) -> impl Iterator<Item = f64> {
        let near =
            (!outline.bounds.is_empty()).then(|| self.index.locate_in_envelope_intersecting(outline.extent(shift)));
        (near.into_iter().flatten().filter(|near| near.data < self.lifts.len()).take(MOST_NEIGHBOURS))
            .filter(move |near| outline.overlaps(&self.outlines[near.data], shift))
            .map(|near| self.lifts[near.data] + self.height_offset)
    }

    /// Equal keys mean equal footprints.
    pub fn key(&self) -> Key {
        let cells = self.outlines.iter().flat_map(|outline| outline.cells.as_flattened());
        let heights = self.outlines.iter().zip(&self.lifts).flat_map(|(outline, lift)| [outline.bounds.min.z, *lift]);
        let values: Vec<f64> = cells.flat_map(DVec2::to_array).chain(heights).chain([self.height_offset]).collect();
        Key::of_bytes(bytemuck::cast_slice(&values))
    }
}

impl Outline {
    pub fn extent(&self, shift: DVec3) -> AABB<[f64; 2]> {
        AABB::from_corners((self.bounds.min + shift).xy().into(), (self.bounds.max + shift).xy().into())
    }

    fn overlaps(&self, other: &Self, shift: DVec3) -> bool {
        let clear =
            (self.bounds.min.z + shift.z - other.bounds.max.z).max(other.bounds.min.z - self.bounds.max.z - shift.z);
        let mut cells = self.cells.iter().map(|cell| cell.map(|corner| corner + shift.xy()));
        clear < STOREY
            && cells.any(|own| other.cells.iter().any(|theirs| !separates(&own, theirs) && !separates(theirs, &own)))
    }
}

/// Whether some edge of a convex cell has all of another on its outside.
fn separates(cell: &[DVec2; 4], other: &[DVec2; 4]) -> bool {
    let winding = crate::mesh::area(cell).signum();
    (0..4).any(|edge| {
        let along = (cell[(edge + 1) % 4] - cell[edge]).try_normalize();
        along.is_some_and(|along| other.iter().all(|&corner| along.perp_dot(corner - cell[edge]) * winding < TOUCHING))
    })
}
