//! From a style and a curve to a layout.

use std::sync::Arc;

use crate::curve::Spline;
use crate::ground::Ground;
use crate::infill::Infill;
use crate::lane::{Focus, Lane, LaneId};
use crate::layout::{Layout, Room};
use crate::path::{Path, PathOptions, without};
use crate::style::{Layer, LayerKind, Shape, Style};
use crate::surroundings::Surroundings;
use crate::{Error, Library, Result, Warning, decal, extrusion, modules};

/// Decals are built apart from the rest, since they lie on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layers {
    /// Modules, extrusions and the models in junctions.
    Solids,
    Decals,
}

/// Whether a layer's points stay where they are when it is cut. Evened posts follow the panels that they stand between.
fn keeps_spacing(style: &Style, layer: &Layer) -> bool {
    let is_points = |layer: &Layer| layer.modules.shape == Shape::Point;
    let has_panels = style.enabled_layers().any(|other| other.kind == LayerKind::Modules && !is_points(other));
    layer.kind == LayerKind::Modules && is_points(layer) && !(layer.modules.even && has_panels)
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
        let build = |which| Self::build_layers(which, style, splines, library, surroundings, &Focus::default());
        let mut layout = build(Layers::Solids)?;
        layout.extend(build(Layers::Decals)?);
        Ok(layout)
    }

    pub(crate) fn build_layers(
        which: Layers,
        style: &Style,
        splines: &[Spline],
        library: &Library,
        surroundings: &Surroundings,
        focus: &Focus,
    ) -> Result<Self> {
        let Surroundings { ground, ref infill, .. } = *surroundings;
        style.check()?;
        let style = &style.resolved();
        if ground.is_none() && style.follows_ground() {
            return Err(Error::Style("conforming and the surface frame need a ground, and none is chosen".into()));
        }
        let mut layout = Self::default();
        // Layers share their paths unless they disagree on what a corner is.
        let mut measured: Vec<(f64, Vec<Option<Arc<Path>>>)> = Vec::new();
        let is_wanted = |layer: &Layer| layer.enabled && (layer.kind == LayerKind::Decals) == (which == Layers::Decals);
        for (index, layer) in style.layers.iter().enumerate().filter(|(_, layer)| is_wanted(layer)) {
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
                    Lane {
                        layer: index,
                        spline,
                        copy,
                        flipped: link.flipped,
                        path,
                        spans,
                        uncut,
                        fill,
                        leaves,
                        focus: Focus::default(),
                    }
                }))
                .map(|lane| Lane { focus: focus.clone(), ..lane })
                .collect();
            let built = match layer.kind {
                LayerKind::Modules => modules::build(index, layer, &lanes, library, &mut layout),
                LayerKind::Extrusion => extrusion::build(index, layer, &lanes, library, &mut layout),
                LayerKind::Decals => decal::build(index, layer, &lanes, surroundings, &mut layout),
            };
            let failed = |cause| Error::Layer { layer: layer.name.clone(), cause };
            built.map_err(failed)?;
            if (layer.clear || layer.presses()) && focus.is_everywhere() {
                let footing = PathOptions::of(style, layer, ground).footing();
                let room = Room::of(index, layer, &lanes, library, surroundings, footing.as_ref(), &layout);
                layout.rooms.push(room.map_err(failed)?);
            }
        }
        if which == Layers::Solids {
            layout.parts.extend(infill.parts(library)?);
            infill.warnings.iter().for_each(|warning| layout.note(warning.clone()));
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

    fn lanes(&mut self, style: &Style, index: usize, spline: usize, centre: &Arc<Path>, infill: &Infill) -> Vec<Lane> {
        let layer = &style.layers[index];
        let lane = |(copy, &(sign, flipped)): (usize, &(f64, bool))| {
            let (path, id) = (centre.beside(layer, sign), LaneId { layer: index, spline, copy });
            for (distance, message) in path.notes().iter().filter(|note| !centre.notes().contains(note)).cloned() {
                self.note(Warning { spline, distance, layer: Some(index), message });
            }
            let [trim_start, trim_end] = if layer.kind == LayerKind::Decals {
                decal::trims(layer, id)
            } else {
                let [start, end] = path.trims([style.trim_start, style.trim_end], centre);
                [start + layer.trim_start, end + layer.trim_end]
            };
            // Every reason to leave a stretch bare ends up in this list.
            let mut bare = vec![[0.0, trim_start], [path.length() - trim_end, path.length()]];
            if layer.bends.enabled {
                let beside = |ends: [f64; 2]| ends.map(|at| path.distance_at(centre.base_at(at)));
                bare.extend(centre.outside(&layer.bends).into_iter().map(beside));
            }
            let mut fill = infill.lanes.get(&id).cloned().unwrap_or_default();
            if layer.junctions_only {
                fill.cuts = without([0.0, path.length()], &fill.kept);
            }
            let uncut = path.spans(&bare);
            bare.extend(fill.cuts.iter().filter(|_| !keeps_spacing(style, layer)));
            let (spans, focus) = (path.spans(&bare), Focus::default());
            let lane = Lane { layer: index, spline, copy, flipped, spans, uncut, path, fill, leaves: None, focus };
            if trim_start + trim_end >= lane.path.length() {
                self.warn(&lane, 0.0, "the trims leave nothing".into());
            }
            lane
        };
        layer.copies().iter().enumerate().map(lane).collect()
    }
}
