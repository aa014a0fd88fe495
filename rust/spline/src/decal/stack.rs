//! The height of each decal, such that no two that overlap share one.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use trackside_scene::{Bounds, Key};

use super::drape::Draped;
use super::sheet::Sheet;
use crate::style::{Layer, Lift};

/// The game's lifts, and the step between its layers, in metres.
const PAINT: f64 = 0.0176;
const PATCH: f64 = 0.0078;
const STEP: f64 = 0.001;
/// Lifts closer than this would flicker.
const CLEAR: f64 = 0.9 * STEP;
/// Decals that overlap by less than this, in metres, only touch.
const TOUCHING: f64 = 1e-3;
/// Decals farther apart in height than this, in metres, lie on different roads.
const STOREY: f64 = 0.25;
/// Only so many overlaps of one decal are looked at, which bounds the work on a heap of thousands.
const MOST_NEIGHBOURS: usize = 256;

/// Where the decals of one layer lie, and how high, for later decals to keep clear of.
#[derive(Debug)]
pub struct Footprints {
    outlines: Vec<Outline>,
    /// Without the layer's height offset.
    lifts: Vec<f64>,
    height_offset: f64,
    index: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
}

#[derive(Debug)]
struct Outline {
    cells: Vec<[DVec2; 4]>,
    bounds: Bounds,
}

impl Footprints {
    /// Gives each decal the lowest level that is clear of the earlier ones, and of those `beneath`.
    ///
    /// Each of those comes with where its zero lies. Paint also goes over the ground's own paint.
    pub(super) fn stack(decals: &[(Sheet, Draped)], layer: &Layer, beneath: &[(&Arc<Self>, DVec3)]) -> Self {
        let outline = |(sheet, draped): &(Sheet, Draped)| Outline {
            cells: sheet.cells().map(|cell| cell.map(|(corner, _)| corner.xy())).collect(),
            bounds: draped.vertices.iter().map(|(position, _)| *position).collect(),
        };
        let outlines: Vec<Outline> = decals.iter().map(outline).collect();
        let boxes = outlines.iter().enumerate().filter(|(_, outline)| !outline.bounds.is_empty());
        let boxes = boxes.map(|(place, outline)| GeomWithData::new(outline.extent(DVec3::ZERO).into(), place));
        let index = RTree::bulk_load(boxes.collect());
        let mut own = Self { outlines, lifts: Vec::new(), height_offset: layer.height_offset, index };

        let (lowest, is_paint) = if layer.decals.lift == Lift::Paint { (PAINT, true) } else { (PATCH, false) };
        for (place, (sheet, draped)) in decals.iter().enumerate() {
            let others = beneath.iter().map(|(other, shift)| (&***other, *shift)).chain([(&own, DVec3::ZERO)]);
            let overlapped = others.flat_map(|(other, shift)| other.under(&own.outlines[place], -shift));
            let painted = draped.paint.iter().map(|&[low, high]| [if is_paint { f64::MIN } else { low }, high]);
            let taken: Vec<[f64; 2]> = overlapped.map(|lift| [lift; 2]).chain(painted).collect();
            let is_free = |lift: &f64| {
                let height = lift + layer.height_offset;
                taken.iter().all(|[low, high]| height < low - CLEAR || height > high + CLEAR)
            };
            let mut lifts = (sheet.level..sheet.level + 1000).map(|level| lowest + STEP * f64::from(level));
            own.lifts.push(lifts.find(is_free).unwrap_or(lowest));
        }
        own
    }

    pub(super) fn lifts(&self) -> &[f64] {
        &self.lifts
    }

    /// The heights above the ground of the decals that an outline overlaps, once moved by `shift`.
    fn under(&self, outline: &Outline, shift: DVec3) -> impl Iterator<Item = f64> {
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
    fn extent(&self, shift: DVec3) -> AABB<[f64; 2]> {
        AABB::from_corners((self.bounds.min + shift).xy().into(), (self.bounds.max + shift).xy().into())
    }

    fn overlaps(&self, other: &Self, shift: DVec3) -> bool {
        let clear =
            (self.bounds.min.z + shift.z - other.bounds.max.z).max(other.bounds.min.z - self.bounds.max.z - shift.z);
        let mut cells = self.cells.iter().map(|cell| cell.map(|corner| corner + shift.xy()));
        clear < STOREY && cells.any(|own| other.cells.iter().any(|theirs| !parts(&own, theirs) && !parts(theirs, &own)))
    }
}

/// Whether some edge of a convex cell has all of another on its outside.
fn parts(cell: &[DVec2; 4], other: &[DVec2; 4]) -> bool {
    let winding = crate::mesh::area(cell).signum();
    (0..4).any(|edge| {
        let along = (cell[(edge + 1) % 4] - cell[edge]).try_normalize();
        along.is_some_and(|along| other.iter().all(|&corner| along.perp_dot(corner - cell[edge]) * winding < TOUCHING))
    })
}
