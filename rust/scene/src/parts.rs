//! Parts of a plan, for a destination that has the rest already.

use glam::{DVec3, Vec3Swizzles};

use crate::runs::{chain, pack};
use crate::{Area, Arrangement, Bounds, Group, Plan, RunPiece};

impl Plan {
    fn model_bounds(&self, group: &Group) -> Bounds {
        group.shown.iter().map(|shown| self[self[shown.model].mesh].bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Lays out the placements of a group that `chosen` marks, which has a flag for each.
    pub fn part_of(&self, group: &Group, chosen: &[bool]) -> Vec<Arrangement> {
        if let Arrangement::Run { chains, is_rigid } = &group.layout {
            let pieces: Vec<RunPiece> = marked(chains.iter().flat_map(|chain| &chain.pieces), chosen);
            let paths = pack(chain(&pieces)).into_iter();
            return paths.map(|chains| Arrangement::Run { chains, is_rigid: *is_rigid }).collect();
        }
        let placements = marked(group.placements(), chosen);
        if group.shown.iter().any(|shown| self[shown.model].tree.is_some()) {
            return vec![Arrangement::Scatter(placements)];
        }
        vec![Arrangement::rigid(placements, self.model_bounds(group).reach())]
    }

    /// For each placement of a group, whether all of it lies in the area.
    pub fn lies_inside(&self, group: &Group) -> Vec<bool> {
        let bounds = self.model_bounds(group);
        let is_inside = |placed: Bounds| self.area.as_ref().is_none_or(|area| has_corners(area, placed, self.origin));
        group.placements().map(|placement| is_inside(bounds.transformed(&placement.transform))).collect()
    }
}

fn has_corners(area: &Area, Bounds { min, max }: Bounds, origin: DVec3) -> bool {
    [min, max, min.with_x(max.x), min.with_y(max.y)].into_iter().all(|corner| area.contains((corner + origin).xy()))
}

fn marked<'a, T: Copy + 'a>(items: impl Iterator<Item = &'a T>, chosen: &[bool]) -> Vec<T> {
    items.zip(chosen).filter(|(_, is_chosen)| **is_chosen).map(|(item, _)| *item).collect()
}
