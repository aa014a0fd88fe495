//! A spline measured by arc length, with a frame at every distance.
//!
//! A path is a table of nodes a degree or two apart. Positions between them are Hermite cubics, which stay within
//! microns of the spline. Where the direction breaks, two nodes share a distance.

mod conform;
mod follow;
mod frames;
mod guide;
mod leg;
mod offset;
mod sample;

use std::sync::Arc;

use glam::DVec3;
use trackside_scene::{KeyBytes, KeyHasher};

pub(crate) use conform::STEP as GROUND_STEP;
pub(crate) use follow::follow;
pub use frames::double_reflection;
pub(crate) use guide::{Guide, Section};
pub(crate) use leg::without;
pub use leg::{Axes, Leg, Span};

use crate::Result;
use crate::curve::Spline;
use crate::ground::{Footing, Ground};
use crate::style::{Bends, FrameMode, Layer, Style, Turn};

/// Where a path is at some distance, and which way it faces.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Frame {
    /// The point on the path.
    pub position: DVec3,
    /// Forward.
    pub tangent: DVec3,
    /// Up × tangent.
    pub left: DVec3,
    /// Up, after tilt.
    pub up: DVec3,
    /// The scale of heights.
    pub radius: f64,
    /// The frame's rotation per metre, as an axis times an angle.
    pub spin: DVec3,
}

impl Frame {
    /// The roll about the tangent that brings this frame's Up closest to `up`.
    pub fn roll_to(&self, up: DVec3) -> f64 {
        (-up.dot(self.left)).atan2(up.dot(self.up))
    }
}

/// How a spline becomes a path.
#[derive(Debug, Clone, Copy)]
pub struct PathOptions<'a> {
    /// Which way is up.
    pub frame: FrameMode,
    /// What [`FrameMode::Surface`] and conforming read.
    pub ground: Option<&'a Ground>,
    /// Whether to drop the path onto the ground.
    pub conform: bool,
    /// Whether the spline's radius is kept; otherwise it is 1.
    pub use_radius: bool,
    /// Sharper breaks than this, in radians, are corners. The frame turns gradually through the others.
    pub corner_angle: f64,
    /// How far to the left of the spline the path runs, and how far above it or the ground.
    pub offset: [f64; 2],
    /// Whether the arcs that a poly spline samples are made round.
    pub smooth_arcs: bool,
    /// Whether a spline whose ends meet is a loop.
    pub close_loops: bool,
    /// Whether the track's terrain and roads come before the rest of the ground.
    pub is_ranked: bool,
    /// Whether the path stands on the ground as it was before styles pressed it.
    pub is_unpressed: bool,
}

impl<'a> PathOptions<'a> {
    /// The options with which a layer of a style measures its splines.
    pub(crate) fn of(style: &Style, layer: &Layer, ground: Option<&'a Ground>) -> Self {
        let Style { frame, conform, use_radius, smooth_arcs, close_loops, .. } = *style;
        let (corner_angle, offset) = (layer.corner_angle.to_radians(), [style.side_offset, style.height_offset]);
        let (is_ranked, is_unpressed) = (style.ground.is_none(), style.presses());
        Self {
            frame,
            ground,
            conform,
            use_radius,
            corner_angle,
            offset,
            smooth_arcs,
            close_loops,
            is_ranked,
            is_unpressed,
        }
    }

    pub(crate) fn footing(&self) -> Option<Footing> {
        let (ground, lift) = (Arc::new(self.ground?.clone()), self.offset[1]);
        Some(Footing { ground, is_ranked: self.is_ranked, is_unpressed: self.is_unpressed, lift })
    }
}

impl Default for PathOptions<'_> {
    fn default() -> Self {
        let plain = Style { smooth_arcs: false, close_loops: false, ..Style::default() };
        Self::of(&plain, &Layer::default(), None)
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Node {
    distance: f64,
    /// The distance on the curve itself, which an offset or conformed line does not share.
    base: f64,
    /// The Bézier segment plus the parameter within it.
    parameter: f64,
    position: DVec3,
    /// The true derivative; `tangent` differs near a slight break.
    direction: DVec3,
    tangent: DVec3,
    left: DVec3,
    tilt: f64,
    radius: f64,
    /// On the way to the next node.
    spin: DVec3,
    /// Whether a corner lies between the node before and this one.
    after_corner: bool,
}

/// A spline measured by arc length.
#[derive(Debug, Clone)]
pub struct Path {
    nodes: Vec<Node>,
    corners: Vec<f64>,
    closed: bool,
    notes: Vec<(f64, String)>,
    /// What it stands on, if it conforms.
    footing: Option<Arc<Footing>>,
    /// What the lines of its layers are dropped from, if it conforms.
    drawn: Option<Arc<conform::Drawn>>,
}

impl Path {
    /// Measures a spline. It fails if there are not two distinct, finite points.
    pub fn new(spline: &Spline, options: &PathOptions) -> Result<Self> {
        spline.check()?;
        let PathOptions { frame, corner_angle, offset: [side, height], .. } = *options;
        let spline = spline.tidied(options.close_loops, options.smooth_arcs);
        let footing = options.footing().filter(|_| options.conform || frame == FrameMode::Surface);
        let (mut nodes, repeats) = sample::nodes(&spline, if footing.is_some() { conform::STEP } else { 2.0 })?;
        measure(&mut nodes);
        for node in &mut nodes {
            node.base = node.distance;
            node.radius = if options.use_radius { node.radius } else { 1.0 };
        }
        frames::orient(&mut nodes, spline.closed, frame, corner_angle, None);
        let skipped = |&first: &usize| (nodes[first].base, format!("repeated points were skipped ({})", repeats.len()));
        let skipped = repeats.first().map(skipped);

        let mut path = Self::from_nodes(nodes, spline.closed);
        if side != 0.0 {
            path = path.offset(side, 0.0, true);
            path.nodes = if footing.is_some() { conform::closer(&path.nodes) } else { path.nodes };
        }
        let notes = std::mem::take(&mut path.notes);
        if let Some(footing) = footing {
            let drawn = Arc::new(conform::Drawn { path, frame, corner_angle });
            path = drawn.landed(0.0, footing, options.conform);
            path.drawn = options.conform.then_some(drawn);
        } else {
            path.nodes.iter_mut().for_each(|node| node.position.z += height);
        }
        path.notes.splice(..0, skipped.into_iter().chain(notes));
        Ok(path)
    }

    fn from_nodes(mut nodes: Vec<Node>, closed: bool) -> Self {
        for index in 1..nodes.len() {
            let (a, b) = (nodes[index - 1], nodes[index]);
            let ups = [a, b].map(|node| node.tangent.cross(node.left));
            let turn = (a.tangent.cross(b.tangent) + a.left.cross(b.left) + ups[0].cross(ups[1])) / 2.0;
            let step = b.distance - a.distance;
            nodes[index - 1].spin = if step > 0.0 { turn / step } else { DVec3::ZERO };
        }
        let corners = nodes.iter().filter(|node| node.after_corner).map(|node| node.distance).collect();
        Self { nodes, corners, closed, notes: Vec::new(), footing: None, drawn: None }
    }

    /// The length in metres.
    pub fn length(&self) -> f64 {
        self.nodes[self.nodes.len() - 1].distance
    }

    /// Whether the path is a loop.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// What the artist should know about the path, each with its distance.
    pub fn notes(&self) -> &[(f64, String)] {
        &self.notes
    }

    /// The ground that the path stands on, if it conforms.
    pub(crate) fn footing(&self) -> Option<&Footing> {
        self.footing.as_deref()
    }

    /// How much of this path lies beside the first and the last so many metres of the curve itself.
    pub(crate) fn trims(&self, [start, end]: [f64; 2], centre: &Self) -> [f64; 2] {
        let whole = centre.nodes[centre.nodes.len() - 1].base;
        let lengths = [self.distance_at(start), self.length() - self.distance_at(whole - end)];
        [if start > 0.0 { lengths[0] } else { 0.0 }, if end > 0.0 { lengths[1] } else { 0.0 }]
    }

    fn wrap(&self, distance: f64) -> f64 {
        let length = self.length();
        if self.closed && !(0.0..=length).contains(&distance) { distance.rem_euclid(length) } else { distance }
    }

    /// The frame at a distance. A loop wraps, and an open path continues along its end tangents.
    pub fn at(&self, distance: f64) -> Frame {
        frame_at(&self.nodes, self.wrap(distance))
    }

    /// The distance along the curve itself that lies beside a distance on this path.
    pub fn base_at(&self, distance: f64) -> f64 {
        let (a, b, t) = locate(&self.nodes, self.wrap(distance), |node| node.distance);
        a.base + (b.base - a.base) * t
    }

    /// The distance on this path that lies beside a distance along the curve itself.
    pub fn distance_at(&self, base: f64) -> f64 {
        let (a, b, t) = locate(&self.nodes, base, |node| node.base);
        a.distance + (b.distance - a.distance) * t
    }

    pub(crate) fn parameter_at(&self, distance: f64) -> f64 {
        let (a, b, t) = locate(&self.nodes, distance, |node| node.distance);
        a.parameter + (b.parameter - a.parameter) * t
    }

    /// The distance at which the path comes closest to `point`.
    pub fn nearest(&self, point: DVec3) -> f64 {
        let on_chords = self.nodes.windows(2).map(|pair| {
            let chord = pair[1].position - pair[0].position;
            let t = ((point - pair[0].position).dot(chord) / chord.length_squared().max(1e-18)).clamp(0.0, 1.0);
            (point.distance(pair[0].position + chord * t), pair[0].distance + (pair[1].distance - pair[0].distance) * t)
        });
        on_chords.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, distance)| distance)
    }

    /// The stretches whose leftward curvature passes `test`.
    pub fn stretches_where(&self, test: impl Fn(f64) -> bool) -> Vec<[f64; 2]> {
        let mut found: Vec<[f64; 2]> = Vec::new();
        for pair in self.nodes.windows(2).filter(|pair| pair[1].distance > pair[0].distance) {
            if test(pair[0].spin.dot(pair[0].tangent.cross(pair[0].left))) {
                match found.last_mut() {
                    Some([_, end]) if *end == pair[0].distance => *end = pair[1].distance,
                    _ => found.push([pair[0].distance, pair[1].distance]),
                }
            }
        }
        found
    }

    /// The stretches that a layer limited to `bends` leaves bare.
    pub(crate) fn outside(&self, bends: &Bends) -> Vec<[f64; 2]> {
        self.stretches_where(|curvature| {
            let wrong_way = match bends.turn {
                Turn::Either => false,
                Turn::Left => curvature <= 1e-6,
                Turn::Right => curvature >= -1e-6,
            };
            let radius = curvature.abs().recip();
            wrong_way || radius < bends.min_radius || (bends.max_radius > 0.0 && radius > bends.max_radius)
        })
    }

    /// Feeds `hasher` everything that decides the frames between two distances.
    pub(crate) fn hash_between(&self, from: f64, to: f64, hasher: &mut KeyHasher) {
        let place = |distance: f64| self.nodes.partition_point(|node| node.distance < distance);
        let wraps = self.closed && (from < 0.0 || to > self.length());
        let range = if wraps { 0..self.nodes.len() } else { place(from).saturating_sub(1)..place(to) + 1 };
        for node in self.nodes.iter().take(range.end).skip(range.start) {
            let vectors = [node.position, node.direction, node.tangent, node.left].map(|vector| vector.to_array());
            (vectors.map(|vector| vector.map(f64::to_bits)), node.distance.to_bits(), node.radius.to_bits())
                .feed(hasher);
        }
    }
}

/// The two nodes between which `key` takes `value`, and how far between them.
fn locate(nodes: &[Node], value: f64, key: impl Fn(&Node) -> f64) -> (&Node, &Node, f64) {
    let next = nodes.partition_point(|node| key(node) <= value).clamp(1, nodes.len() - 1);
    let (a, b) = (&nodes[next - 1], &nodes[next]);
    let step = key(b) - key(a);
    (a, b, if step > 0.0 { ((value - key(a)) / step).clamp(0.0, 1.0) } else { 0.0 })
}

fn frame_at(nodes: &[Node], distance: f64) -> Frame {
    let (a, b, t) = locate(nodes, distance, |node| node.distance);
    let (step, u) = (b.distance - a.distance, 1.0 - t);
    let beyond = distance - distance.clamp(a.distance, b.distance);
    let tangent = a.tangent.lerp(b.tangent, t).normalize_or(a.tangent);
    let up = tangent.cross(a.left.lerp(b.left, t)).try_normalize().unwrap_or_else(|| tangent.any_orthonormal_vector());
    let bow = (a.direction * u - b.direction * t) * (step * t * u);
    Frame {
        position: a.position + (b.position - a.position) * (t * t * (3.0 - 2.0 * t)) + bow + tangent * beyond,
        tangent,
        left: up.cross(tangent),
        up,
        radius: a.radius + (b.radius - a.radius) * t,
        spin: if beyond == 0.0 { a.spin } else { DVec3::ZERO },
    }
}

/// Sets each node's distance, from the length of the Hermite cubic to second order in its bend.
fn measure(nodes: &mut [Node]) {
    nodes[0].distance = 0.0;
    for index in 1..nodes.len() {
        let (from, to) = (nodes[index - 1], nodes[index]);
        let (along, chord) = (to.position - from.position).normalize_and_length();
        let (a, b) = (from.direction - along, to.direction - along);
        nodes[index].distance = from.distance + chord * (1.0 + (2.0 * (a.dot(a) + b.dot(b)) - a.dot(b)) / 30.0);
    }
}

/// The derivative at each node of a value that varies along them, from the parabola through its neighbours.
///
/// The difference is one-sided where two nodes share a distance, and at ends unless `wraps`.
fn rates(nodes: &[Node], values: &[DVec3], wraps: bool) -> Vec<DVec3> {
    let last = nodes.len() - 1;
    let slope = |from: usize| {
        let step = nodes[from + 1].distance - nodes[from].distance;
        (step > 0.0).then(|| ((values[from + 1] - values[from]) / step, step))
    };
    let one_sided = |(near, near_step): (DVec3, f64), far: Option<(DVec3, f64)>| {
        far.map_or(near, |(far, far_step)| near + (near - far) * near_step / (near_step + far_step))
    };
    (0..=last)
        .map(|index| {
            let before = index.checked_sub(1).or(wraps.then_some(last - 1)).and_then(slope);
            let after = Some(index).filter(|&index| index < last).or(wraps.then_some(0)).and_then(slope);
            match (before, after) {
                (Some((a, a_step)), Some((b, b_step))) => (a * b_step + b * a_step) / (a_step + b_step),
                (Some(near), None) => one_sided(near, index.checked_sub(2).and_then(slope)),
                (None, Some(near)) => one_sided(near, Some(index + 1).filter(|&next| next < last).and_then(slope)),
                (None, None) => DVec3::ZERO,
            }
        })
        .collect()
}
