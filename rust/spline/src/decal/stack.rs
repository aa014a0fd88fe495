//! The height of each decal, such that no two that overlap share one.

use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::drape::Draped;
use super::sheet::Sheet;
use crate::footprints::{Footprints, Outline};
use crate::style::{Layer, Lift};

/// The game's lifts, and the step between its layers, in metres.
const PAINT: f64 = 0.0176;
const PATCH: f64 = 0.0078;
const STEP: f64 = 0.001;
/// Lifts closer than this would flicker.
const CLEAR: f64 = 0.9 * STEP;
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
            if sheet.rows.is_empty() {
                own.lifts.push(lowest);
                continue;
            }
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
}
