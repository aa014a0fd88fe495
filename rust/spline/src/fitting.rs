//! Clean splines along the pieces of imported barriers, for Re-lay.

use glam::{DAffine3, DVec3};
use trackside_scene::Bounds;

use crate::Result;
use crate::curve::{Basis, Point, Spline, Traced, trace};

/// How far a fitted spline may stray from the pieces, in metres.
pub const TOLERANCE: f64 = 0.01;
/// How close the end of a rigid piece must be to that of a run to belong to it, in metres.
pub const JOINT: f64 = 0.05;
/// Pieces that meet at a smaller angle than this, in degrees, are smoothed into one bend.
const KINK: f64 = 15.0;

/// Fits a spline to each unbroken row of a run's chosen pieces.
///
/// `chosen` and `ups` have an entry for each point of the splines in turn, and a piece has the number of its first
/// point. The game stores some straight pieces of a run as rigid ones. Those of `rigid` that close a gap are taken in,
/// numbered on from the last point; `x_range` is the extent of their model.
pub fn fit_run(
    splines: &[Spline],
    chosen: &[bool],
    ups: &[DVec3],
    rigid: &[DAffine3],
    x_range: [f64; 2],
) -> Result<Vec<Traced>> {
    let (mut rows, mut first) = (Vec::new(), 0);
    for spline in splines {
        let bezier = spline.to_bezier();
        let count = spline.points.len().min(bezier.points.len());
        let (Some(chosen), Some(ups)) = (chosen.get(first..first + count), ups.get(first..first + count)) else {
            break;
        };
        for (points, closed) in unbroken_rows(chosen) {
            let pieces = points[..points.len() - usize::from(!closed)].iter().map(|point| first + point).collect();
            rows.push(Traced { spline: smoothed(&bezier, &points, closed, ups), pieces });
        }
        first += spline.points.len();
    }
    for filler in trace(&ends(rigid, 0, x_range)).iter().filter(|filler| !filler.spline.closed) {
        let pieces = filler.pieces.iter().map(|piece| first + piece).collect();
        close_gap(&mut rows, Traced { spline: banked(filler, rigid), pieces })?;
    }
    Ok(rows.into_iter().map(|row| Traced { spline: row.spline.simplified(TOLERANCE), ..row }).collect())
}

/// The points of each unbroken row of chosen segments in one spline, and whether the row is a loop.
fn unbroken_rows(chosen: &[bool]) -> Vec<(Vec<usize>, bool)> {
    let count = chosen.len();
    if count > 0 && !chosen.contains(&false) {
        return vec![((0..count).collect(), true)];
    }
    let row = |first: usize| {
        let length = (first..).take_while(|point| chosen[point % count]).count();
        ((first..=first + length).map(|point| point % count).collect(), false)
    };
    (0..count).filter(|&point| chosen[point] && !chosen[(point + count - 1) % count]).map(row).collect()
}

/// Some points of a Bézier spline, banked, and without the slight kinks at which the game's pieces meet.
fn smoothed(whole: &Spline, points: &[usize], closed: bool, ups: &[DVec3]) -> Spline {
    let smooth = |&index: &usize| {
        let point @ Point { position, left, right, .. } = whole.points[index];
        let [before, after] = [position - left, right - position].map(DVec3::normalize_or_zero);
        if before.dot(after) <= KINK.to_radians().cos() {
            return point;
        }
        let along = (before + after).normalize();
        Point {
            left: position - along * position.distance(left),
            right: position + along * position.distance(right),
            ..point
        }
    };
    let ups: Vec<DVec3> = points.iter().map(|&index| ups[index]).collect();
    let mut spline = Spline { basis: Basis::Bezier, points: points.iter().map(smooth).collect(), closed }.banked(&ups);
    spline.points.iter_mut().zip(points).for_each(|(point, &index)| point.tilt += whole.points[index].tilt);
    spline
}

/// Links the row that ends where `filler` starts to the one that starts where it ends, if there are both.
fn close_gap(rows: &mut Vec<Traced>, filler: Traced) -> Result<()> {
    let tips = |row: &Traced| [0, row.spline.points.len() - 1].map(|point| row.spline.points[point].position);
    let meeting = |end: usize| {
        rows.iter().position(|row| !row.spline.closed && tips(row)[1 - end].distance(tips(&filler)[end]) < JOINT)
    };
    let (Some(before), Some(after)) = (meeting(0), meeting(1)) else { return Ok(()) };
    let join = |a: &Traced, b: &Traced| {
        a.spline.joined(&b.spline).map(|spline| Traced { spline, pieces: [&a.pieces[..], &b.pieces].concat() })
    };
    rows[before] = join(&rows[before], &filler)?;
    if before == after {
        rows[before].spline = rows[before].spline.closed();
    } else {
        rows[before] = join(&rows[before], &rows[after])?;
        rows.remove(after);
    }
    Ok(())
}

/// How the instances of a scatter stand in rows.
#[derive(Debug)]
pub struct ScatterFit {
    /// The axis of the model along which they join: 0 for X, 1 for Y.
    pub axis: usize,
    /// A spline for each row of chosen instances. There are none unless the instances stand end to end.
    pub rows: Vec<Traced>,
    /// The median distance between joints, if any row is long enough to have two.
    pub pitch: Option<f64>,
}

/// Fits splines to the `chosen` instances of a model. The axis is found from `all` of them, however few are chosen.
pub fn fit_scatter(all: &[DAffine3], chosen: &[DAffine3], model: Bounds) -> ScatterFit {
    let range = |axis: usize| [model.min[axis], model.max[axis]];
    let joints = [0, 1].map(|axis| match model.min[axis] < model.max[axis] {
        true => all.len() - trace(&ends(all, axis, range(axis))).len(),
        false => 0,
    });
    let axis = usize::from(joints[1] > joints[0]);
    let rows = if 3 * joints[axis] < all.len() { Vec::new() } else { trace(&ends(chosen, axis, range(axis))) };
    // The first and the last piece of a row end at their own tips, and not halfway to a neighbour.
    let inner = rows.iter().filter_map(|row| row.spline.points.get(1..row.spline.points.len() - 1));
    let mut pitches: Vec<f64> =
        inner.flat_map(|points| points.windows(2)).map(|pair| pair[0].position.distance(pair[1].position)).collect();
    pitches.sort_by(f64::total_cmp);
    let pitch = pitches.get(pitches.len() / 2).map(|upper| upper.midpoint(pitches[(pitches.len() - 1) / 2]));
    let unit_up = |matrix: &DAffine3| {
        let mut unit = *matrix;
        unit.matrix3.z_axis = unit.matrix3.z_axis.normalize_or_zero();
        unit
    };
    let unscaled: Vec<DAffine3> = chosen.iter().map(unit_up).collect();
    let fit = |row: Traced| Traced { spline: banked(&row, &unscaled).simplified(TOLERANCE), ..row };
    ScatterFit { axis, rows: rows.into_iter().map(fit).collect(), pitch }
}

/// Where each matrix puts the two ends of a range on a model's axis.
fn ends(matrices: &[DAffine3], axis: usize, range: [f64; 2]) -> Vec<[DVec3; 2]> {
    matrices.iter().map(|matrix| range.map(|at| matrix.translation + matrix.matrix3.col(axis) * at)).collect()
}

/// A row's spline with the Up vectors of its pieces.
fn banked(row: &Traced, matrices: &[DAffine3]) -> Spline {
    let pieces = row.pieces.iter().chain(row.pieces.last());
    row.spline.banked(&pieces.map(|&piece| matrices[piece].matrix3.z_axis).collect::<Vec<_>>())
}
