//! The line that one copy of a layer follows, and which stretches of it are built.

use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};
use trackside_scene::Bounds;

use crate::path::{Path, Span};
use crate::style::Layer;

/// Places this close, in metres, are one.
pub(crate) const SAME_PLACE: f64 = 1e-3;

/// Names a lane among those of its curve.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LaneId {
    pub layer: usize,
    pub spline: usize,
    pub copy: usize,
}

/// What junctions do to a lane, by distance along it.
#[derive(Debug, Clone, Default)]
pub(crate) struct LaneFill {
    /// What is cut out and not filled again.
    pub cuts: Vec<[f64; 2]>,
    /// What connections build, which is all there is of a layer that is only for junctions.
    pub kept: Vec<[f64; 2]>,
    /// The normals of the planes on which an extrusion ends.
    pub faces: Vec<(f64, DVec3)>,
    /// Where the lane carries on into a link, and so needs no cap.
    pub joints: Vec<f64>,
}

impl LaneFill {
    fn is_at(path: &Path, a: f64, b: f64) -> bool {
        let laps = if path.is_closed() { ((a - b) / path.length()).round() } else { 0.0 };
        (a - b - laps * path.length()).abs() < SAME_PLACE
    }

    pub fn face_at(&self, path: &Path, distance: f64) -> Option<DVec3> {
        self.faces.iter().find(|(at, _)| Self::is_at(path, *at, distance)).map(|&(_, normal)| normal)
    }

    pub fn is_joint(&self, path: &Path, distance: f64) -> bool {
        self.joints.iter().any(|&at| Self::is_at(path, at, distance))
    }
}

/// Where pieces are built in full: everywhere, or in some boxes in plan. Any other only marks its place.
#[derive(Debug, Clone, Default)]
pub(crate) struct Focus(Option<Arc<[Bounds]>>);

impl Focus {
    pub fn on(boxes: impl Iterator<Item = Bounds>) -> Self {
        Self(Some(boxes.collect()))
    }

    pub fn is_everywhere(&self) -> bool {
        self.0.is_none()
    }

    pub fn holds(&self, point: DVec3) -> bool {
        let holds =
            |bounds: &Bounds| bounds.min.xy().cmple(point.xy()).all() && point.xy().cmple(bounds.max.xy()).all();
        self.0.as_ref().is_none_or(|boxes| boxes.iter().any(holds))
    }
}

/// The line that one side of a layer follows on one spline.
pub(crate) struct Lane {
    pub layer: usize,
    pub spline: usize,
    /// Whether the sources are reflected.
    pub flipped: bool,
    pub path: Arc<Path>,
    pub spans: Vec<Span>,
    /// 1 for the mirrored copy of the layer.
    pub copy: usize,
    /// The spans that it would have without junctions.
    pub uncut: Vec<Span>,
    pub fill: LaneFill,
    /// For a link to another curve, the distance along its own at which it leaves.
    pub leaves: Option<f64>,
    pub focus: Focus,
}

impl Lane {
    pub fn id(&self) -> LaneId {
        LaneId { layer: self.layer, spline: self.spline, copy: self.copy }
    }

    /// Whether a distance lies in what junctions have cut out.
    pub fn is_cut(&self, distance: f64) -> bool {
        let distance = if self.path.is_closed() { distance.rem_euclid(self.path.length()) } else { distance };
        let is_end = |at: f64| at == 0.0 || at == self.path.length();
        let slack = |at: f64| if is_end(at) { -1e-3 } else { 1e-6 };
        self.fill.cuts.iter().any(|&[from, to]| from + slack(from) < distance && distance < to - slack(to))
    }

    /// The span that one was cut from, and what to add to its distances to have that span's.
    pub fn whole<'a>(&'a self, span: &'a Span) -> (&'a Span, f64) {
        let [start, end] = span.ends();
        let holds =
            |(whole, lap): &(&Span, f64)| (whole.ends()[0]..=whole.ends()[1]).contains(&(start.midpoint(end) + lap));
        let laps = [0.0, self.path.length(), -self.path.length()].into_iter();
        laps.flat_map(|lap| self.uncut.iter().map(move |whole| (whole, lap))).find(holds).unwrap_or((span, 0.0))
    }

    /// The scale of the layer's sources, with the lane's reflection.
    pub fn scale(layer: &Layer, flipped: bool) -> DVec3 {
        DVec3::from(layer.scale) * DVec3::new(1.0, if flipped { -1.0 } else { 1.0 }, 1.0)
    }
}
