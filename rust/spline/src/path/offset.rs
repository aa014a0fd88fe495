//! The line that runs beside a path.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::{Node, Path, frame_at, locate, measure, rates};
use crate::ground::Footing;
use crate::style::{Layer, Stance};

/// An outer corner is mitred if its point lies within this many gaps of both sides, and bevelled otherwise.
const MITRE_LIMIT: f64 = 2.0;
const TOUCHING: f64 = 1e-6;
/// An offset line is close to folding where it loses this share of its length.
const CROWDED: f64 = 0.3;

impl Path {
    /// The line of a layer, with its side offset multiplied by `sign`, and on its own ground if this one conforms.
    pub(crate) fn beside(self: &Arc<Self>, layer: &Layer, sign: f64) -> Arc<Self> {
        let (side, height) = (sign * layer.side_offset, layer.height_offset);
        let standing = self.drawn.as_ref().zip(self.footing.as_ref()).filter(|_| layer.stance != Stance::Curve);
        let Some((drawn, footing)) = standing else {
            let is_moved = side != 0.0 || height != 0.0;
            return if is_moved { Arc::new(self.offset(side, height, layer.is_upright())) } else { Arc::clone(self) };
        };
        let own = Footing { is_unpressed: layer.presses(), ..Footing::clone(footing) };
        let line = match side == 0.0 && own.is_unpressed == footing.is_unpressed {
            true => Arc::clone(self),
            false => Arc::new(drawn.landed(side, own.clone(), true)),
        };
        if height == 0.0 {
            return line;
        }
        let mut raised = line.offset(0.0, height, layer.is_upright());
        raised.notes.extend(line.notes.iter().cloned());
        Arc::new(Self { footing: Some(Arc::new(Footing { lift: own.lift + height, ..own })), ..raised })
    }

    /// The path `side` metres to the left and `height` above, measured along itself. Heights go along Z if `upright`.
    ///
    /// Corners are mitred, and so is a bend too tight for the offset, whose loop is cut out with a note.
    pub fn offset(&self, side: f64, height: f64, upright: bool) -> Self {
        let mut notes = Vec::new();
        let mut strands: Vec<Vec<Node>> = Vec::new();
        let smooth_loop = self.closed && self.corners.is_empty();
        for smooth in self.nodes.chunk_by(|_, next| !next.after_corner) {
            let steady = steadied(smooth, side, smooth_loop);
            let smooth = steady.as_deref().unwrap_or(smooth);
            let shift = |node: &Node| {
                node.left * side + height * if upright { DVec3::Z } else { node.tangent.cross(node.left) }
            };
            let mut shifts: Vec<DVec3> = smooth.iter().map(shift).collect();
            // Rounding must not part the two nodes of a break: the frame would spin wildly on the way between them.
            for index in (1..smooth.len()).filter(|&index| smooth[index - 1].distance == smooth[index].distance) {
                shifts[index] = shifts[index - 1];
            }
            let moved: Vec<Option<Node>> = (smooth.iter().zip(&shifts).zip(rates(smooth, &shifts, smooth_loop)))
                .map(|((node, shift), rate)| beside(node, *shift, rate))
                .collect();
            if let Some(folded) = moved.iter().position(Option::is_none) {
                notes.push((smooth[folded].base, "the offset exceeds the turning radius".into()));
            }
            let forwards = moved.split(Option::is_none).filter(|strand| strand.len() > 1);
            strands.extend(forwards.map(|strand| strand.iter().flatten().copied().collect::<Vec<_>>()));
        }
        strands.iter_mut().for_each(|strand| measure(strand));
        strands.retain(|strand| strand[strand.len() - 1].distance > TOUCHING);
        if strands.is_empty() {
            return Self { notes, ..self.clone() };
        }

        for index in 1..strands.len() {
            let (done, rest) = strands.split_at_mut(index);
            meet(&mut done[index - 1], &mut rest[0]);
        }
        let ends = [strands[0][0], *strands.last().and_then(|strand| strand.last()).expect("no strand is empty")];
        let seamless =
            self.closed && !self.nodes[0].after_corner && ends[0].position.distance(ends[1].position) < TOUCHING;
        if self.closed && !seamless {
            if let [only] = &mut strands[..] {
                let tail = only.split_off(only.len() / 2);
                only.push(tail[0]);
                strands.push(tail);
            }
            if let [first, .., last] = &mut strands[..] {
                meet(last, first);
            }
        }
        let mut nodes = strands.concat();
        if let (true, [first, .., last]) = (seamless, &mut nodes[..]) {
            (last.tangent, last.left) = (first.tangent, first.left);
        }
        measure(&mut nodes);
        Self { notes, ..Self::from_nodes(nodes, self.closed) }
    }
}

/// The nodes turned to face the way that the line heads over a few metres; nothing if they will do as they are.
///
/// A slight break between short sides is a tight bend to the frame, and would fold a line that runs `side` metres away.
fn steadied(nodes: &[Node], side: f64, wraps: bool) -> Option<Vec<Node>> {
    let crowds = |pair: &[Node]| {
        (pair[0].left - pair[1].left).dot(pair[0].tangent) * side > CROWDED * (pair[1].distance - pair[0].distance)
    };
    let is_break = |pair: &[Node]| pair[0].distance == pair[1].distance;
    if !(nodes.windows(2).any(is_break) && nodes.windows(2).any(|pair| !is_break(pair) && crowds(pair))) {
        return None;
    }
    let (first, last) = (nodes[0].distance, nodes[nodes.len() - 1].distance);
    // Enough for points that stray by a few centimetres: what is left of their bends falls with the square of this.
    let reach = (side.abs() / 2.0).sqrt().min((last - first) / 4.0);
    let place = |at: f64| frame_at(nodes, if wraps { at.rem_euclid(last) } else { at.clamp(first, last) }).position;
    let turned = |node: &Node| {
        let steps = (1..=8).map(|step| reach * f64::from(step) / 8.0);
        let chords = steps.map(|step| place(node.distance + step) - place(node.distance - step));
        let tangent = chords.sum::<DVec3>().normalize_or(node.tangent);
        Node { tangent, left: DQuat::from_rotation_arc(node.tangent, tangent) * node.left, ..*node }
    };
    Some(nodes.iter().map(turned).collect())
}

/// The node moved by `shift`, which changes at `rate`; nothing where the moved line runs backwards.
fn beside(node: &Node, shift: DVec3, rate: DVec3) -> Option<Node> {
    let tangent = Some(node.tangent + rate).filter(|tangent| tangent.dot(node.tangent) > 0.02)?.normalize();
    let left = node.left.reject_from_normalized(tangent).try_normalize()?;
    let direction = (node.direction + rate).normalize_or(tangent);
    Some(Node { position: node.position + shift, direction, tangent, left, after_corner: false, ..*node })
}

/// How far along each of two lines they come closest; nothing if they are parallel.
fn closest(a: (DVec3, DVec3), b: (DVec3, DVec3)) -> Option<[f64; 2]> {
    let normal = a.1.cross(b.1);
    let size = normal.length_squared();
    (size > 1e-10).then(|| [b.1, a.1].map(|other| (b.0 - a.0).cross(other).dot(normal) / size))
}

/// Shortens or lengthens two strands until the first ends where the second starts, at a corner.
fn meet(before: &mut Vec<Node>, after: &mut Vec<Node>) {
    let (end, start) = (before[before.len() - 1], after[0]);
    let gap = end.position.distance(start.position);
    let (mut a, mut b) = (end.distance, start.distance);
    let room = [before[0].distance, after[after.len() - 1].distance];
    let mut apart = gap;
    for _ in 0..if gap > TOUCHING { 24 } else { 0 } {
        let [from, to] = [frame_at(before, a), frame_at(after, b)];
        let Some([ahead, behind]) = closest((from.position, from.tangent), (to.position, to.tangent)) else { break };
        a = (a + ahead).clamp(room[0] + (end.distance - room[0]) * 0.01, end.distance + MITRE_LIMIT * gap);
        b = (b + behind).clamp(start.distance - MITRE_LIMIT * gap, room[1] - (room[1] - start.distance) * 0.01);
        apart = frame_at(before, a).position.distance(frame_at(after, b).position);
    }

    if apart > gap / 2.0 && gap > TOUCHING {
        let direction = (start.position - end.position) / gap;
        let left = end.tangent.cross(end.left).cross(direction).normalize_or(end.left);
        let bevel = Node { direction, tangent: direction, left, ..end };
        before.push(Node { after_corner: true, ..bevel });
        before.push(Node { position: start.position, distance: end.distance + gap, ..bevel });
    } else {
        let [mut last, mut first] = [node_at(before, a), node_at(after, b)];
        last.position = last.position.midpoint(first.position);
        first.position = last.position;
        // Sides that climb differently miss each other. Nodes nearer than a few such misses would turn it into a step.
        let clear = 8.0 * apart + TOUCHING;
        let kept = before.partition_point(|node| node.distance < a - clear).max(1);
        before.truncate(kept);
        before.push(last);
        let dropped = after.partition_point(|node| node.distance <= b + clear).min(after.len() - 1);
        after.splice(..dropped, [first]);
    }
    after[0].after_corner = true;
}

pub(super) fn node_at(nodes: &[Node], distance: f64) -> Node {
    let frame = frame_at(nodes, distance);
    let (a, b, t) = locate(nodes, distance, |node| node.distance);
    let (position, tangent, left, radius) = (frame.position, frame.tangent, frame.left, frame.radius);
    let (base, tilt) = (a.base + (b.base - a.base) * t, a.tilt + (b.tilt - a.tilt) * t);
    Node { distance, base, tilt, position, direction: tangent, tangent, left, radius, after_corner: false, ..*a }
}
