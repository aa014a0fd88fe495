//! Chains as one editable Bézier path. `docs/reference/runs.md` describes how the node group reads it.

use crate::{Bounds, Chain, Key, RunPiece};
use glam::{DAffine3, DVec3};

/// A point of a run's path, and the piece that starts there. The last point of an open chain repeats the piece before.
///
/// Whatever can be is stored as a departure from a plain upright barrier, so that zeros, which is what a newly drawn
/// spline has, give a sensible result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PathPoint {
    /// Relative to [`RunPath::pivot`], as are the handles.
    pub position: DVec3,
    /// The handle of the piece that ends here.
    pub handle_left: DVec3,
    /// The handle of the piece that starts here.
    pub handle_right: DVec3,
    /// Whether the handles are in line, and so should stay in line when edited.
    pub smooth: bool,
    /// Up, less the vertical.
    pub up: DVec3,
    /// How far the two inner Bézier points of Up lie from a straight blend between its ends.
    pub up_bow: [DVec3; 2],
    /// Where the piece ends, less the next point's position.
    pub end_offset: DVec3,
    /// The piece's Up at its end, less the next point's.
    pub end_up: DVec3,
    /// The X, Y, Z and origin of the rigid transform in the piece's chord frame, less the identity.
    pub rigid: [DVec3; 4],
    /// The length of the piece.
    pub length: f64,
    /// The distance between the piece's ends.
    pub chord: f64,
    /// The point's number from 1; a check value that no blend of two points has; and the next point's number, or 0.
    pub order: DVec3,
    /// The piece's variation.
    pub variation: [f32; 2],
    /// The piece's frame.
    pub frame: u16,
    /// The piece's identity.
    pub id: Key,
}

/// The splines of one run.
#[derive(Debug, Clone, PartialEq)]
pub struct RunPath {
    /// The path's own origin in the scene, in whole metres so that single precision holds it exactly.
    pub pivot: DVec3,
    /// The point count of each spline, and whether it is closed.
    pub splines: Vec<(usize, bool)>,
    /// The points of all splines.
    pub points: Vec<PathPoint>,
}

impl RunPath {
    /// The path on which the run node group puts every vertex where [`bend_vertex`](super::bend_vertex) does.
    pub fn new(chains: &[Chain]) -> Self {
        let bounds: Bounds = chains.iter().flat_map(|chain| &chain.pieces).map(|piece| piece.path.at(0.0)).collect();
        let mut path = Self { pivot: bounds.centre().round(), splines: Vec::new(), points: Vec::new() };
        chains.iter().for_each(|chain| path.push(chain));
        path
    }

    fn push(&mut self, chain: &Chain) {
        let (first, count) = (self.points.len(), chain.pieces.len());
        for (index, piece) in chain.pieces.iter().enumerate() {
            let previous = (index > 0 || chain.closed).then(|| &chain.pieces[(index + count - 1) % count]);
            let next = (index + 1 < count || chain.closed).then(|| &chain.pieces[(index + 1) % count]);
            let [start, handle_right, _, end] = piece.path.bezier();
            let handle_left = previous.map_or(2.0 * start - handle_right, |previous| previous.path.bezier()[2]);
            let [up0, up1, up2, up3] = piece.up.bezier();
            let next_index = if chain.closed { (index + 1) % count } else { index + 1 };
            self.points.push(PathPoint {
                position: start - self.pivot,
                handle_left: handle_left - self.pivot,
                handle_right: handle_right - self.pivot,
                smooth: (start - handle_left).angle_between(handle_right - start) < 1e-4,
                up: up0 - DVec3::Z,
                up_bow: [up1 - up0.lerp(up3, 1.0 / 3.0), up2 - up0.lerp(up3, 2.0 / 3.0)],
                end_offset: next.map_or(DVec3::ZERO, |next| end - next.path.at(0.0)),
                end_up: next.map_or(DVec3::ZERO, |next| up3 - next.up.at(0.0)),
                rigid: rigid_departure(piece),
                length: length(piece),
                chord: start.distance(end),
                order: order(first + index, Some(first + next_index)),
                variation: piece.placement.variation,
                frame: piece.placement.frame,
                id: piece.placement.id,
            });
        }
        if let (false, Some(piece), Some(&last)) = (chain.closed, chain.pieces.last(), self.points.last()) {
            let [.., handle, end] = piece.path.bezier().map(|point| point - self.pivot);
            self.points.push(PathPoint {
                position: end,
                handle_left: handle,
                handle_right: 2.0 * end - handle,
                smooth: true,
                up: piece.up.at(1.0) - DVec3::Z,
                up_bow: [DVec3::ZERO; 2],
                order: order(first + count, None),
                id: Key::default(),
                ..last
            });
        }
        self.splines.push((self.points.len() - first, chain.closed));
    }
}

/// The check value lies on a parabola, so the blend that subdividing makes of two points falls off it.
fn order(index: usize, next: Option<usize>) -> DVec3 {
    let number = index + 1;
    DVec3::new(number as f64, (number % 251).pow(2) as f64, next.map_or(0.0, |next| next as f64 + 1.0))
}

fn length(piece: &RunPiece) -> f64 {
    const STEPS: u32 = 32;
    let at = |step: u32| piece.path.at(f64::from(step) / f64::from(STEPS));
    (0..STEPS).map(|step| at(step).distance(at(step + 1))).sum()
}

/// The chord frame is the game's usual rigid transform: X along the chord and Z along Up, both as long as Up.
fn rigid_departure(piece: &RunPiece) -> [DVec3; 4] {
    let (start, up) = (piece.path.at(0.0), piece.up.at(0.0));
    let chord = (piece.path.at(1.0) - start).normalize_or_zero();
    let frame = DAffine3::from_cols(chord * up.length(), up.cross(chord), up, start);
    if frame.matrix3.determinant().abs() < 1e-9 {
        return [DVec3::ZERO; 4];
    }
    let local = frame.inverse() * piece.placement.transform;
    let axes = local.matrix3;
    [axes.x_axis - DVec3::X, axes.y_axis - DVec3::Y, axes.z_axis - DVec3::Z, local.translation]
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;
    use crate::runs::straight;

    #[test]
    fn joined_pieces_keep_their_own_ends() {
        let first = straight(dvec3(9000.0, 0.0, 0.0), dvec3(9004.003, 0.0, 0.0));
        let mut second = straight(dvec3(9004.0, 0.0, 0.0), dvec3(9008.0, 0.0, 0.0));
        second.up.0[0] = DVec3::Z * 2.0;
        let path = RunPath::new(&[Chain { pieces: vec![first, second], closed: false }]);
        assert_eq!((path.pivot, &path.splines[..]), (dvec3(9002.0, 0.0, 0.0), &[(3, false)][..]));
        assert_eq!(path.points.iter().map(|point| point.position.x).collect::<Vec<_>>(), [-2.0, 2.0, 6.0]);
        assert!(path.points[0].end_offset.abs_diff_eq(DVec3::X * 0.003, 1e-9));
        assert_eq!((path.points[0].end_up, path.points[1].up), (-DVec3::Z, DVec3::Z));
        assert!((path.points[0].length - 4.003).abs() < 1e-9);
    }
}
