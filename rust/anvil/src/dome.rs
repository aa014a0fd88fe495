//! Telling a sky from other glowing meshes. Neither the names nor the shapes of the game's skies are known.

use glam::{DVec3, Vec3Swizzles};
use trackside_scene::Bounds;

use crate::geometry::Range;
use crate::survey::{Shape, Standing, Survey};

/// The collection of the skies.
pub const SKY: &str = "Sky";
/// Anything narrower, in metres, is a prop, however small the level.
const NARROWEST: f64 = 20.0;
/// A sky's area is at least this share of the ground that it spans. Lights strung across a level have far less.
const SPARSEST: f64 = 0.1;
const MOST_SAMPLES: usize = 1000;

/// Where the meshes of a level are: the middles of an even sample of them, each with its entity's id.
pub struct Spread(Vec<(u32, DVec3)>);

impl Spread {
    pub fn of(survey: &Survey) -> Self {
        let mut middles = Vec::new();
        for entity in survey.entities.iter().filter(|entity| !entity.in_mission) {
            middles.extend(entity.targets.iter().filter_map(|&target| match &survey.targets[target].shape {
                Ok(Shape::Mesh(mesh)) => Some((entity.id, entity.transform.transform_point3(mesh.bounds.centre()))),
                _ => None,
            }));
        }
        let step = middles.len() / MOST_SAMPLES + 1;
        Self(middles.into_iter().step_by(step).collect())
    }

    /// Whether these ranges of one entity stand over most of the others. The floor of their box does not count, since
    /// the rim of a dome may be higher than the streets.
    pub fn is_covered_by<'a>(&self, entity: &Standing, ranges: impl Iterator<Item = &'a Range>) -> bool {
        let add = |(bounds, areas): (Bounds, DVec3), range: &Range| (bounds.union(range.bounds), areas + range.areas);
        let (bounds, areas) = ranges.fold((Bounds::EMPTY, DVec3::ZERO), add);
        let (bounds, [x, y, z]) =
            (bounds.transformed(&entity.transform), [0, 1, 2].map(|axis| entity.transform.matrix3.col(axis)));
        let area = areas.dot([y.cross(z), z.cross(x), x.cross(y)].map(DVec3::length).into());
        let (min, max) = (bounds.min.xy(), bounds.max.xy());
        let is_under = |at: DVec3| at.xy().cmpge(min).all() && at.xy().cmple(max).all() && at.z + 1.0 < bounds.max.z;
        let votes = self.0.iter().filter(|(id, _)| *id != entity.id).map(|&(_, at)| if is_under(at) { 1 } else { -1 });
        (max - min).min_element() >= NARROWEST
            && area >= SPARSEST * (max - min).element_product()
            && votes.sum::<i32>() > 0
    }
}
