//! Clean splines along the pieces of imported barriers, for Re-lay.

use glam::{DAffine3, DVec3};
use trackside_scene::Bounds;

use crate::curve::{Basis, Point, Spline, Traced, trace};

/// How far a fitted spline may stray from the pieces, in metres.
pub const TOLERANCE: f64 = 0.01;
/// How close the end of a rigid piece must be to that of a run to belong to it, in metres.
pub const JOINT: f64 = 0.05;
/// Pieces that meet at a smaller angle than this, in degrees, are smoothed into one bend.
const KINK: f64 = 15.0;

/// Rigid copies of a run's module. The game stores some straight pieces of a run so.
#[derive(Debug, Clone, Copy)]
pub struct Rigid<'a> {
    /// Where each stands.
    pub matrices: &'a [DAffine3],
    /// Those that are wanted even if they close no gap. It may be shorter than `matrices`.
    pub chosen: &'a [bool],
    /// The extent of the module along X.
    pub x_range: [f64; 2],
}

/// Fits a spline to each unbroken row of chosen pieces, within the tolerance up to the module's `height`.
///
/// `chosen` and `ups` have an entry for each point of the splines in turn, and a piece has the number of its first
/// point. Rigid pieces that are chosen or close a gap are taken in, numbered on from the last point.
pub fn fit_run(splines: &[Spline], chosen: &[bool], ups: &[DVec3], rigid: Rigid, height: f64) -> Vec<Traced> {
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
    for is_chosen in [true, false] {
        let is_due = |piece: &usize| (rigid.chosen.get(*piece) == Some(&true)) == is_chosen;
        let due: Vec<usize> = (0..rigid.matrices.len()).filter(is_due).collect();
        let matrices: Vec<DAffine3> = due.iter().map(|&piece| rigid.matrices[piece]).collect();
        for row in trace(&ends(&matrices, 0, rigid.x_range)) {
            let pieces = row.pieces.iter().map(|&piece| first + due[piece]).collect();
            let row = Traced { spline: banked(&row, &matrices), pieces };
            if is_chosen || [0, 1].iter().all(|&end| meeting(&rows, &row, end).is_some()) {
                rows.push(row);
            }
        }
    }
    let drift = TOLERANCE / height.max(1.0);
    let simplified = |row: Traced| Traced { spline: row.spline.simplified_within(TOLERANCE, drift), ..row };
    linked(rows).into_iter().map(simplified).collect()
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

/// The point with its handles in line, if they nearly are.
fn without_kink(point: Point) -> Point {
    let Point { position, left, right, .. } = point;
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
}

/// Some points of a Bézier spline, banked, and without the slight kinks at which the game's pieces meet.
fn smoothed(whole: &Spline, points: &[usize], closed: bool, ups: &[DVec3]) -> Spline {
    let smooth = |&index: &usize| without_kink(whole.points[index]);
    let ups: Vec<DVec3> = points.iter().map(|&index| ups[index]).collect();
    let mut spline = Spline { basis: Basis::Bezier, points: points.iter().map(smooth).collect(), closed }.banked(&ups);
    spline.points.iter_mut().zip(points).for_each(|(point, &index)| point.tilt += whole.points[index].tilt);
    spline
}

/// The start (0) or the end (1) of a row, unless it is a loop.
fn tip(row: &Traced, end: usize) -> Option<DVec3> {
    (!row.spline.closed).then(|| row.spline.points[end * (row.spline.points.len() - 1)].position)
}

/// The row that leads into the start (0) of another, or carries on from its end (1).
fn meeting(rows: &[Traced], row: &Traced, end: usize) -> Option<usize> {
    let own = tip(row, end)?;
    rows.iter().position(|other| tip(other, 1 - end).is_some_and(|tip| tip.distance(own) < JOINT))
}

/// The rows with each joined to the one that starts where it ends.
fn linked(mut rows: Vec<Traced>) -> Vec<Traced> {
    let mut done = Vec::new();
    while !rows.is_empty() {
        let mut row = rows.remove(0);
        for end in [0, 1] {
            while let Some(other) = meeting(&rows, &row, end) {
                let mut pair = [rows.remove(other), row];
                pair.rotate_left(end);
                let [before, after] = pair;
                row = Traced {
                    spline: join(before.spline, after.spline),
                    pieces: [before.pieces, after.pieces].concat(),
                };
            }
        }
        if row.spline.points.len() > 2 && meeting(std::slice::from_ref(&row), &row, 1).is_some() {
            let last = row.spline.points.remove(row.spline.points.len() - 1);
            row.spline.points[0] = joint(last, row.spline.points[0]);
            row.spline.closed = true;
        }
        done.push(row);
    }
    done
}

fn join(mut before: Spline, mut after: Spline) -> Spline {
    let last = before.points.remove(before.points.len() - 1);
    after.points[0] = joint(last, after.points[0]);
    before.points.extend(after.points);
    before
}

/// One point for the end of a row and the start of the next.
fn joint(end: Point, start: Point) -> Point {
    without_kink(Point { left: end.left + start.position - end.position, ..start })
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
