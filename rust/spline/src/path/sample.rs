//! Nodes along a spline, as close together as its bends need.

use trackside_scene::Cubic;

use super::Node;
use crate::curve::{Point, SAME_POINT, Spline, end_tangents, segment};
use crate::{Error, Result};

/// The cosine of one degree: how far a node's direction may lean from the chord to the next.
const ALIGNED: f64 = 0.999_847_695;
const MAX_TILT_STEP: f64 = 0.05;
/// A bend that is still unresolved at this size, in metres, is a cusp.
const CUSP: f64 = 1e-4;
/// Directions closer than this are one: single-precision handles are never quite in line.
pub(super) const SMOOTH: f64 = 1e-3;

/// The nodes, without distances or frames, and the nodes at which repeated points were skipped.
pub(super) fn nodes(spline: &Spline, max_step: f64) -> Result<(Vec<Node>, Vec<usize>)> {
    let (mut nodes, mut repeats) = (Vec::<Node>::new(), Vec::new());
    for (index, (from, to)) in spline.to_bezier().segments().enumerate() {
        let hull = [from.right, to.left, to.position];
        // Blender leaves the handles of a duplicated point where they were, which would tie a loop.
        let doubles_back = from.position.distance(to.position) < SAME_POINT
            && (from.right - from.position).cross(to.left - to.position).length() < SAME_POINT;
        if doubles_back || hull.iter().all(|point| point.distance(from.position) < CUSP) {
            repeats.push(nodes.len().saturating_sub(1));
            continue;
        }
        let sampler = Sampler { cubic: segment(from, to), from, to, index: index as f64, max_step };
        let [leaving, arriving] = end_tangents(from, to);
        let first = Node { direction: leaving, ..sampler.node(0.0) };
        extend(&mut nodes, first);
        sampler.fill(first, Node { direction: arriving, position: to.position, ..sampler.node(1.0) }, &mut nodes);
    }
    while nodes.len() > 1 && nodes[nodes.len() - 1].position == nodes[nodes.len() - 2].position {
        nodes.pop();
    }
    if nodes.len() < 2 {
        return Err(Error::Curve(match spline.points.len() {
            0 => "it has no points".into(),
            1 => "it has only one point, and needs two".into(),
            count => format!("it has zero length: all {count} of its points are in one place"),
        }));
    }
    let last = nodes.len() - 1;
    if spline.closed {
        nodes[last].position = nodes[0].position;
    }
    repeats.iter_mut().for_each(|node| *node = last.min(*node));
    Ok((nodes, repeats))
}

/// Carries on from the last node in the direction of `next`: with a second node in the same place, if that is a break.
fn extend(nodes: &mut Vec<Node>, next: Node) {
    let Some(&last) = nodes.last() else { return nodes.push(next) };
    let next = Node { position: last.position, ..next };
    if nodes.len() == 1 || nodes[nodes.len() - 2].position == last.position {
        nodes.pop();
        nodes.push(next);
    } else if last.direction.distance(next.direction) > SMOOTH {
        nodes.push(next);
    }
}

struct Sampler<'a> {
    cubic: Cubic,
    from: &'a Point,
    to: &'a Point,
    index: f64,
    max_step: f64,
}

impl Sampler<'_> {
    fn node(&self, t: f64) -> Node {
        Node {
            parameter: self.index + t,
            position: self.cubic.at(t),
            direction: self.cubic.slope(t).try_normalize().unwrap_or_else(|| self.cubic.slope(t + 1e-6).normalize()),
            tilt: self.from.tilt + (self.to.tilt - self.from.tilt) * t,
            radius: self.from.radius + (self.to.radius - self.from.radius) * t,
            ..Node::default()
        }
    }

    /// Adds the nodes after `a`, up to and including `b`.
    fn fill(&self, a: Node, b: Node, nodes: &mut Vec<Node>) {
        let middle = self.node(a.parameter.midpoint(b.parameter) - self.index);
        let (along, chord) = (b.position - a.position).normalize_and_length();
        let aligned = chord > 0.0 && [a, middle, b].iter().all(|node| node.direction.dot(along) > ALIGNED);
        let tiny = a.position.distance(middle.position) + middle.position.distance(b.position) < CUSP;
        if aligned && (tiny || (chord <= self.max_step && (b.tilt - a.tilt).abs() <= MAX_TILT_STEP)) {
            nodes.push(b);
        } else if tiny || b.parameter - a.parameter < 1e-9 {
            extend(nodes, b);
        } else {
            self.fill(a, middle, nodes);
            self.fill(middle, b, nodes);
        }
    }
}
