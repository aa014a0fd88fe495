//! From a style and a curve to parts.

use std::sync::Arc;

use glam::DVec3;

use crate::curve::Spline;
use crate::ground::Ground;
use crate::part::Part;
use crate::path::{Path, PathOptions, Span};
use crate::style::{FrameMode, Layer, LayerKind, Mirror, Style};
use crate::{Error, Library, Result, Warning, extrusion, modules};

/// Everything that a style builds on a curve.
#[derive(Debug, Default)]
pub struct Layout {
    /// Meshes and instances, layer by layer.
    pub parts: Vec<Part>,
    /// Where each module stands.
    pub pieces: Vec<Piece>,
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
}

impl Lane {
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
                let (frame, conform, use_radius) = (style.frame, style.conform, style.use_radius);
                let corner_angle = layer.corner_angle.to_radians();
                let options = PathOptions { frame, ground, conform, use_radius, corner_angle };
                measured.push((layer.corner_angle, layout.paths(splines, &options)?));
            }
            let paths = measured[known].1.iter().enumerate();
            let lanes: Vec<Lane> = (paths.filter_map(|(spline, path)| Some((spline, path.as_ref()?))))
                .flat_map(|(spline, path)| layout.lanes(index, layer, spline, path))
                .collect();
            let built = match layer.kind {
                LayerKind::Modules => modules::build(index, layer, &lanes, library, &mut layout),
                LayerKind::Extrusion => extrusion::build(index, layer, &lanes, library, &mut layout),
            };
            built.map_err(|cause| Error::Layer { layer: layer.name.clone(), cause })?;
        }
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

    fn lanes(&mut self, index: usize, layer: &Layer, spline: usize, centre: &Arc<Path>) -> Vec<Lane> {
        let sides: &[(f64, bool)] = match layer.mirror {
            Mirror::Off => &[(1.0, false)],
            Mirror::Flip => &[(1.0, true)],
            Mirror::Both => &[(1.0, false), (-1.0, true)],
        };
        let upright = match layer.kind {
            LayerKind::Modules => layer.modules.upright || layer.modules.stepped,
            LayerKind::Extrusion => layer.extrusion.upright,
        };
        let lane = |&(sign, flipped): &(f64, bool)| {
            let mut path = Arc::clone(centre);
            if layer.side_offset != 0.0 || layer.height_offset != 0.0 {
                path = Arc::new(centre.offset(sign * layer.side_offset, layer.height_offset, upright));
                for (distance, message) in path.notes().iter().cloned() {
                    self.note(Warning { spline, distance, layer: Some(index), message });
                }
            }
            // Every reason to leave a stretch bare ends up in this list.
            let mut bare = vec![[0.0, layer.trim_start], [path.length() - layer.trim_end, path.length()]];
            if layer.bends.enabled {
                bare.extend(centre.outside(&layer.bends).iter().map(|ends| ends.map(|base| path.distance_at(base))));
            }
            let lane = Lane { layer: index, spline, flipped, spans: path.spans(&bare), path };
            if layer.trim_start + layer.trim_end >= lane.path.length() {
                self.warn(&lane, 0.0, "the trims leave nothing".into());
            }
            lane
        };
        sides.iter().map(lane).collect()
    }

    fn note(&mut self, warning: Warning) {
        if !self.warnings.iter().rev().take(64).any(|known| *known == warning) {
            self.warnings.push(warning);
        }
    }

    /// Warns about a distance on a lane, which the warning gives as a distance along the curve itself.
    pub(crate) fn warn(&mut self, lane: &Lane, distance: f64, message: String) {
        let distance = lane.path.base_at(distance);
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
