//! The stretches of a path that a layer fills, divided at corners.

use std::sync::Arc;

use glam::DVec3;

use super::{Frame, Path};

/// Shorter stretches than this, in metres, hold nothing.
const SHORTEST: f64 = 1e-3;
/// Keeps a frame on its own side of a corner.
const INSIDE: f64 = 1e-9;
/// A mitre slides a vertex by at most this many times its distance from the path.
pub(super) const MITRE_LIMIT: f64 = 10.0;

/// An unbroken stretch of a layer, between two ends, trims or cuts.
#[derive(Debug, Clone)]
pub struct Span {
    /// At least one leg. Each meets the next at a corner.
    pub legs: Vec<Leg>,
    /// Whether the span is a whole loop, which has no ends.
    pub closed: bool,
}

/// A stretch of a path with no corner in it. On a loop its distances may pass the path's length.
#[derive(Debug, Clone)]
pub struct Leg {
    /// The path that the leg is part of.
    pub path: Arc<Path>,
    /// The distance along the path at which the leg starts.
    pub start: f64,
    /// The distance at which the leg ends.
    pub end: f64,
    /// Whether the leg meets another leg at its start, and at its end.
    pub cornered: [bool; 2],
    /// The corners or ends either side, beyond which it continues straight.
    pub(crate) limits: [f64; 2],
}

/// Where a cross-section's Y and Z go.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Axes {
    /// One metre to the left.
    pub side: DVec3,
    /// One metre of height.
    pub rise: DVec3,
}

impl Frame {
    /// The axes of a cross-section here. Heights go along Z if `upright`.
    pub fn axes(&self, upright: bool) -> Axes {
        Axes { side: self.left, rise: self.radius * if upright { DVec3::Z } else { self.up } }
    }
}

/// What is left of a stretch without some others, which may overlap and come in any order.
pub(crate) fn without([start, end]: [f64; 2], others: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let mut others: Vec<[f64; 2]> = others.iter().copied().filter(|[from, to]| from < to).collect();
    others.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let (mut kept, mut at) = (Vec::new(), start);
    for [from, to] in others.into_iter().chain([[end; 2]]) {
        kept.extend((from.min(end) - at > SHORTEST).then_some([at, from.min(end)]));
        at = at.max(to);
    }
    kept
}

impl Span {
    /// The distances at which the span starts and ends.
    pub fn ends(&self) -> [f64; 2] {
        [self.legs[0].start, self.legs[self.legs.len() - 1].end]
    }
}

impl Path {
    /// What is left of the path without the `bare` stretches, which may overlap and come in any order.
    pub fn spans(self: &Arc<Self>, bare: &[[f64; 2]]) -> Vec<Span> {
        let length = self.length();
        let closed = self.closed && bare.iter().all(|[from, to]| from >= to);
        let mut kept = without([0.0, length], bare);
        if closed {
            let first = self.corners.first().copied().unwrap_or_default();
            kept = vec![[first, first + length]];
        } else if self.closed && kept.len() > 1 && kept[0][0] == 0.0 && kept[kept.len() - 1][1] == length {
            let [_, end] = kept.remove(0);
            let last = kept.len() - 1;
            kept[last][1] += end;
        }

        let limits: Vec<f64> = if self.closed {
            [-length, 0.0, length, 2.0 * length]
                .iter()
                .flat_map(|lap| self.corners.iter().map(move |s| s + lap))
                .collect()
        } else {
            [&[0.0], &self.corners[..], &[length]].concat()
        };
        let limits = if limits.is_empty() { vec![f64::NEG_INFINITY, f64::INFINITY] } else { limits };
        let span = |[from, to]: [f64; 2]| {
            let first = limits.partition_point(|&limit| limit <= from).saturating_sub(1);
            let mut legs: Vec<Leg> = (limits[first..].windows(2).take_while(|pair| pair[0] < to))
                .map(|pair| Leg {
                    path: Arc::clone(self),
                    start: pair[0].max(from),
                    end: pair[1].min(to),
                    cornered: [true; 2],
                    limits: [pair[0], pair[1]],
                })
                .filter(|leg| leg.length() > 4.0 * INSIDE)
                .collect();
            if !closed || self.corners.is_empty() {
                legs.first_mut()?.cornered[0] = false;
                legs.last_mut()?.cornered[1] = false;
            }
            Some(Span { legs, closed })
        };
        kept.into_iter().filter_map(span).collect()
    }
}

/// Zero for a tangent that is vertical but for rounding.
fn plan_direction(tangent: DVec3) -> DVec3 {
    if tangent.z.abs() < 1.0 - 1e-9 { tangent.with_z(0.0).normalize() } else { DVec3::ZERO }
}

impl Leg {
    /// Its length in metres.
    pub fn length(&self) -> f64 {
        self.end - self.start
    }

    /// The frame at a distance along the path, continuing straight beyond the corners or ends either side.
    pub fn at(&self, distance: f64) -> Frame {
        let inside = distance.clamp(self.limits[0] + INSIDE, self.limits[1] - INSIDE);
        let frame = self.path.at(inside);
        Frame { position: frame.position + frame.tangent * (distance - inside), ..frame }
    }

    /// The frames with which the path arrives at and leaves the corner at this leg's start (0) or end (1).
    pub fn corner(&self, end: usize) -> [Frame; 2] {
        [-INSIDE, INSIDE].map(|step| self.path.at(self.limits[end] + step))
    }

    /// The cross-section that this leg shares with the next on the plane that bisects that corner.
    pub fn mitre(&self, end: usize, upright: bool) -> Axes {
        let frames = self.corner(end);
        let flatten = |tangent: DVec3| if upright { plan_direction(tangent) } else { tangent };
        let normal = flatten(frames[0].tangent) + flatten(frames[1].tangent);
        let normal = if normal.length() > 1e-3 { normal.normalize() } else { DVec3::ZERO };
        let [a, b] = frames.map(|frame| {
            let facing = frame.tangent.dot(normal).max(1e-9);
            let slide = |axis: DVec3| axis - frame.tangent * (axis.dot(normal) / facing);
            let Axes { side, rise } = frame.axes(upright);
            Axes { side: slide(side), rise: slide(rise) }
        });
        let own = frames[0].axes(upright);
        let shared = |a: DVec3, b: DVec3, own: DVec3| {
            // At a reversal the two sides cancel out.
            Some(a.midpoint(b).clamp_length_max(MITRE_LIMIT * own.length()))
                .filter(|axis| axis.length() > 0.1 * own.length())
                .unwrap_or(own)
        };
        Axes { side: shared(a.side, b.side, own.side), rise: shared(a.rise, b.rise, own.rise) }
    }

    /// The distances within the leg at which the path breaks slightly.
    pub fn breaks(&self) -> Vec<f64> {
        let (nodes, length) = (&self.path.nodes, self.path.length());
        let mut found = Vec::new();
        for lap in [0.0, length] {
            let place = |distance: f64| nodes.partition_point(|node| node.distance + lap < distance);
            let within =
                &nodes[place(self.start + SHORTEST).min(place(self.end - SHORTEST))..place(self.end - SHORTEST)];
            let doubled = within.windows(2).filter(|pair| pair[0].distance == pair[1].distance);
            found.extend(within.first().filter(|node| node.distance == 0.0).map(|_| lap));
            found.extend(doubled.map(|pair| pair[0].distance + lap));
        }
        found
    }

    /// How far a straight edge between two distances strays from the line that it stands for, at worst over `outline`.
    pub fn chord_error(&self, from: f64, to: f64, outline: &[[f64; 2]], upright: bool) -> f64 {
        let [a, b] = [from, to].map(|distance| self.at(distance));
        let place = |frame: &Frame, [y, z]: [f64; 2]| {
            let Axes { side, rise } = frame.axes(upright);
            frame.position + side * y + rise * z
        };
        let stray = |share: f64| {
            let between = self.at(from + (to - from) * share);
            let strays = outline.iter().map(|&point| {
                let (start, end) = (place(&a, point), place(&b, point));
                (place(&between, point) - start).reject_from_normalized((end - start).normalize_or_zero()).length()
            });
            strays.fold(0.0, f64::max)
        };
        [0.25, 0.5, 0.75].into_iter().map(stray).fold(0.0, f64::max)
    }
}
