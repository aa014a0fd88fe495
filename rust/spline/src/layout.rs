//! From a style and a curve to parts.

use std::sync::Arc;

use glam::DVec3;

use crate::curve::Spline;
use crate::decal::{Aspects, Footprints};
use crate::ground::Ground;
use crate::junction::{Infill, LaneFill, LaneId};
use crate::part::Part;
use crate::path::{Path, PathOptions, Span, without};
use crate::style::{FrameMode, Layer, LayerKind, Shape, Style};
use crate::{Error, Library, Result, Warning, decal, extrusion, modules};

/// Everything that a style builds on a curve.
#[derive(Debug, Default)]
pub struct Layout {
    /// Meshes and instances, layer by layer.
    pub parts: Vec<Part>,
    /// Where each module stands.
    pub pieces: Vec<Piece>,
    /// Where the decals of each layer lie.
    pub footprints: Vec<Arc<Footprints>>,
    /// What the artist should look at.
    pub warnings: Vec<Warning>,
}

/// One module in a layout.
#[derive(Debug, Clone, PartialEq)]
pub struct Piece {
    /// The layer, by its place in the style.
    pub layer: usize,
    /// The spline, from 0.
    pub spline: usize,
    /// The number that an override names; caps and corner modules have none.
    pub index: Option<usize>,
    /// The source; nothing if an override removed it.
    pub source: Option<Arc<str>>,
    /// Where it starts and ends, in metres along the layer's own line.
    pub distances: [f64; 2],
    /// The point on that line halfway along it.
    pub middle: DVec3,
    /// Its stretch.
    pub stretch: f64,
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
}

/// What a curve is built among.
#[derive(Debug, Default)]
pub struct Surroundings<'a> {
    /// What paths conform to, and decals are draped on.
    pub ground: Option<&'a Ground>,
    /// What junctions do to the curve.
    pub infill: Infill,
    /// The decals of other curves, each with where its zero lies in this curve's coordinates.
    pub beneath: Vec<(Arc<Footprints>, DVec3)>,
    /// The shapes of the decals' pictures.
    pub aspects: Aspects,
}

/// Whether a layer's points stay where they are when it is cut. Evened posts follow the panels that they stand between.
fn keeps_spacing(style: &Style, layer: &Layer) -> bool {
    let is_points = |layer: &Layer| layer.modules.shape == Shape::Point;
    let has_panels =
        style.layers.iter().any(|other| other.enabled && other.kind == LayerKind::Modules && !is_points(other));
    layer.kind == LayerKind::Modules && is_points(layer) && !(layer.modules.even && has_panels)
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

impl Layout {
    /// Builds every enabled layer of a style on each spline.
    ///
    /// A spline without two distinct points is skipped with a warning, unless no spline is usable.
    pub fn build(style: &Style, splines: &[Spline], library: &Library, ground: Option<&Ground>) -> Result<Self> {
        Self::build_among(style, splines, library, &Surroundings { ground, ..Surroundings::default() })
    }

    /// As [`Layout::build`], for a curve that has junctions, or decals that must keep clear of others.
    pub fn build_among(
        style: &Style,
        splines: &[Spline],
        library: &Library,
        surroundings: &Surroundings,
    ) -> Result<Self> {
        let Surroundings { ground, ref infill, .. } = *surroundings;
        style.check()?;
        if ground.is_none() && (style.conform || style.frame == FrameMode::Surface) {
            return Err(Error::Style("conforming and the surface frame need a ground, and none is chosen".into()));
        }
        let mut layout = Self::default();
        // Layers share their paths unless they disagree on what a corner is.
        let mut measured: Vec<(f64, Vec<Option<Arc<Path>>>)> = Vec::new();
        for (index, layer) in style.layers.iter().enumerate().filter(|(_, layer)| layer.enabled) {
            let known = measured.iter().position(|(angle, _)| *angle == layer.corner_angle).unwrap_or(measured.len());
            if known == measured.len() {
                measured.push((layer.corner_angle, layout.paths(splines, &PathOptions::of(style, layer, ground))?));
            }
            let paths = measured[known].1.iter().enumerate();
            let lanes: Vec<Lane> = (paths.filter_map(|(spline, path)| Some((spline, path.as_ref()?))))
                .flat_map(|(spline, path)| layout.lanes(style, index, spline, path, infill))
                .chain(infill.links.iter().filter(|link| link.from.layer == index).map(|link| {
                    let (LaneId { spline, copy, .. }, path, fill) =
                        (link.from, Arc::clone(&link.path), link.fill.clone());
                    let (spans, uncut, leaves) = (path.spans(&[]), Vec::new(), Some(link.distance));
                    Lane { layer: index, spline, copy, flipped: link.flipped, path, spans, uncut, fill, leaves }
                }))
                .collect();
            let built = match layer.kind {
                LayerKind::Modules => modules::build(index, layer, &lanes, library, &mut layout),
                LayerKind::Extrusion => extrusion::build(index, layer, &lanes, library, &mut layout),
                LayerKind::Decals => decal::build(index, layer, &lanes, surroundings, &mut layout),
            };
            built.map_err(|cause| Error::Layer { layer: layer.name.clone(), cause })?;
        }
        layout.parts.extend(infill.parts(library)?);
        infill.warnings.iter().for_each(|warning| layout.note(warning.clone()));
        Ok(layout)
    }

    fn paths(&mut self, splines: &[Spline], options: &PathOptions) -> Result<Vec<Option<Arc<Path>>>> {
        let named = |spline: usize, error: Error| match splines.len() {
            1 => error,
            _ => Error::Curve(format!("spline {}: {error}", spline + 1)),
        };
        splines
            .iter()
            .enumerate()
            .try_for_each(|(index, spline)| spline.check().map_err(|error| named(index, error)))?;
        let paths: Vec<Result<Path>> = splines.iter().map(|spline| Path::new(spline, options)).collect();
        if let (Some(Err(error)), true) = (paths.first(), paths.iter().all(Result::is_err)) {
            return Err(named(0, error.clone()));
        }
        for (spline, path) in paths.iter().enumerate() {
            let notes = path.as_ref().map_or_else(|error| vec![(0.0, error.to_string())], |path| path.notes().to_vec());
            notes
                .into_iter()
                .for_each(|(distance, message)| self.note(Warning { spline, distance, layer: None, message }));
        }
        Ok(paths.into_iter().map(|path| path.ok().map(Arc::new)).collect())
    }

    fn lanes(&mut self, style: &Style, index: usize, spline: usize, centre: &Arc<Path>, infill: &Infill) -> Vec<Lane> {
        let layer = &style.layers[index];
        let lane = |(copy, &(sign, flipped)): (usize, &(f64, bool))| {
            let (path, id) = (centre.beside(layer, sign), LaneId { layer: index, spline, copy });
            for (distance, message) in path.notes().iter().filter(|_| !Arc::ptr_eq(&path, centre)).cloned() {
                self.note(Warning { spline, distance, layer: Some(index), message });
            }
            let [trim_start, trim_end] = if layer.kind == LayerKind::Decals {
                decal::trims(layer, id)
            } else {
                [layer.trim_start, layer.trim_end]
            };
            // Every reason to leave a stretch bare ends up in this list.
            let mut bare = vec![[0.0, trim_start], [path.length() - trim_end, path.length()]];
            if layer.bends.enabled {
                bare.extend(centre.outside(&layer.bends).iter().map(|ends| ends.map(|base| path.distance_at(base))));
            }
            let mut fill = infill.lanes.get(&id).cloned().unwrap_or_default();
            if layer.junctions_only {
                fill.cuts = without([0.0, path.length()], &fill.kept);
            }
            let uncut = path.spans(&bare);
            bare.extend(fill.cuts.iter().filter(|_| !keeps_spacing(style, layer)));
            let lane =
                Lane { layer: index, spline, copy, flipped, spans: path.spans(&bare), uncut, path, fill, leaves: None };
            if trim_start + trim_end >= lane.path.length() {
                self.warn(&lane, 0.0, "the trims leave nothing".into());
            }
            lane
        };
        layer.copies().iter().enumerate().map(lane).collect()
    }

    fn note(&mut self, warning: Warning) {
        if !self.warnings.iter().rev().take(64).any(|known| *known == warning) {
            self.warnings.push(warning);
        }
    }

    /// Warns about a distance on a lane, which the warning gives as a distance along the curve itself.
    pub(crate) fn warn(&mut self, lane: &Lane, distance: f64, message: String) {
        let distance = lane.leaves.unwrap_or_else(|| lane.path.base_at(distance));
        self.note(Warning { spline: lane.spline, distance, layer: Some(lane.layer), message });
    }

    /// Warns wherever something that extends from `right` to `left` of a lane folds over on the inside of a bend.
    pub(crate) fn warn_of_folds(&mut self, lane: &Lane, [right, left]: [f64; 2]) {
        let length = lane.path.length();
        for reach in [right.min(0.0), left.max(0.0)] {
            for [from, to] in lane.path.stretches_where(|curvature| curvature * reach > 1.0) {
                let mut runs = lane.spans.iter().flat_map(|span| &span.runs);
                if runs.any(|run| [0.0, length].iter().any(|lap| run.start < to + lap && from + lap < run.end)) {
                    self.warn(lane, from, format!("its side reach of {:.2} m exceeds the turning radius", reach.abs()));
                }
            }
        }
    }
}
