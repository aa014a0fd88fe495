//! While points are dragged, only the parts near them are built again.
//!
//! Moving a point changes the length of the curve, and so shifts every piece after it, or all of them if they stretch
//! to fit. A preview leaves the far parts where the last whole build put them.

use glam::Vec3Swizzles;
use trackside_scene::Bounds;

use crate::curve::{Basis, Point};
use crate::lane::Focus;
use crate::{Layout, Part, Result, Spline};

/// Parts within this many metres of a moved stretch are near it, and any part may be out of place by as much.
const SLACK: f64 = 30.0;
/// At each edit Blender works out all of a spline's handles anew, and rounding moves them by less than this.
const JITTER: f64 = 0.01;

/// The last whole build of some layers of a curve that is being dragged.
#[derive(Debug)]
pub(super) struct Baseline {
    pub splines: Vec<Spline>,
    pub layout: Layout,
}

impl Baseline {
    /// The layout with its parts near the moved points taken from `build`; nothing if a whole build is called for.
    pub fn preview(&self, splines: &[Spline], build: impl FnOnce(Focus) -> Result<Layout>) -> Option<Layout> {
        let mut focus = moved(&self.splines, splines)?;
        let courses: Vec<_> = self.layout.parts.iter().map(Part::course).collect();
        let is_near: Vec<bool> = courses.iter().map(|part| focus.iter().any(|at| overlap(*at, part.bounds))).collect();
        if focus.is_empty() || !is_near.contains(&false) {
            return None;
        }
        focus.extend(courses.iter().zip(&is_near).filter(|(_, is_near)| **is_near).map(|(part, _)| part.bounds));
        let built = build(Focus::on(focus.into_iter().map(|bounds| grown(bounds, 2.0 * SLACK)))).ok()?;
        if built.parts.len() != courses.len() {
            return None;
        }
        let mut layout = Layout { is_preview: true, ..self.layout.clone() };
        for (((old, new), course), is_near) in layout.parts.iter_mut().zip(built.parts).zip(courses).zip(is_near) {
            let stays = || course.ends.iter().zip(new.course().ends).all(|(old, new)| old.distance(new) < SLACK);
            let is_same =
                (old.layer, &old.source, old.mesh, &old.material) == (new.layer, &new.source, new.mesh, &new.material);
            if !is_same || !(is_near || stays()) {
                return None;
            }
            if is_near {
                *old = new;
            }
        }
        Some(layout)
    }
}

/// For each spline that has changed, a box around the stretch that did. Nothing if more than points have changed.
fn moved(old: &[Spline], new: &[Spline]) -> Option<Vec<Bounds>> {
    let form = |spline: &Spline| (spline.basis, spline.closed, spline.points.len());
    let pairs = old.iter().zip(new).flat_map(|(old, new)| old.points.iter().zip(&new.points));
    let least = JITTER.min(pairs.map(|(old, new)| change(old, new)).fold(0.0, f64::max) / 2.0);
    let stretch = |(old, new): (&Spline, &Spline)| {
        let count = old.points.len() as isize;
        let reach = if let Basis::Nurbs { order, .. } = old.basis { order as isize } else { 1 };
        let changed =
            (0..count).filter(|&index| change(&old.points[index as usize], &new.points[index as usize]) > least);
        let affected = changed.flat_map(|index| index - reach..=index + reach);
        let affected =
            affected.map(|index| if old.closed { index.rem_euclid(count) } else { index.clamp(0, count - 1) });
        let points = affected.flat_map(|index| [old, new].map(|spline| spline.points[index as usize]));
        let hull: Bounds = points.flat_map(|point| [point.left, point.position, point.right]).collect();
        (!hull.is_empty()).then(|| grown(hull, SLACK))
    };
    old.iter().map(form).eq(new.iter().map(form)).then(|| old.iter().zip(new).filter_map(stretch).collect())
}

fn change(old: &Point, new: &Point) -> f64 {
    let others = glam::dvec3(new.tilt - old.tilt, new.radius - old.radius, new.weight - old.weight);
    [new.position - old.position, new.left - old.left, new.right - old.right, others]
        .map(|step| step.length())
        .into_iter()
        .fold(0.0, f64::max)
}

fn grown(bounds: Bounds, margin: f64) -> Bounds {
    Bounds { min: bounds.min - margin, max: bounds.max + margin }
}

/// In plan, since a curve may be drawn high above the ground that it follows.
fn overlap(a: Bounds, b: Bounds) -> bool {
    a.min.xy().cmple(b.max.xy()).all() && b.min.xy().cmple(a.max.xy()).all()
}
