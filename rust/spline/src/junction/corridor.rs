//! A styled curve, measured for the solver.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use trackside_scene::Bounds;

use crate::curve::Spline;
use crate::ground::Ground;
use crate::path::{Path, PathOptions};
use crate::style::{Layer, LayerKind, Style};
use crate::surroundings::Surroundings;
use crate::{Error, Library, Result, decal, extrusion, modules};

/// The length of a span, in metres.
const SPAN: f64 = 8.0;
/// Thinner layers count as reaching this far, in metres, which bounds the solver's work.
const LEAST_HALF_WIDTH: f64 = 0.05;

/// A box in plan, about the corridor's origin, and the stretch of the line that it holds.
pub(super) type SpanBox = GeomWithData<Rectangle<[f64; 2]>, [f64; 2]>;

/// The band of ground that a curve's cutting layers fill, which is what meets at junctions.
#[derive(Debug)]
pub struct Corridor {
    pub(super) style: Style,
    /// Where the zero of the curve's coordinates lies in the world.
    pub(super) origin: DVec3,
    pub(super) strands: Vec<Strand>,
    /// Half the width of the band that its cutting layers fill.
    pub(super) half_width: f64,
    /// The bottom and the top of that band.
    pub(super) heights: [f64; 2],
    ground: Option<Ground>,
}

/// One spline of a corridor.
#[derive(Debug)]
pub(super) struct Strand {
    pub number: usize,
    spline: Spline,
    pub centre: Arc<Path>,
    /// The middle of the band.
    pub line: Arc<Path>,
    /// Each is grown by the corridor's half-width.
    pub spans: RTree<SpanBox>,
    /// For each layer, the line of each copy.
    lanes: Vec<OnceLock<Vec<Arc<Path>>>>,
}

impl Corridor {
    /// Measures a curve whose zero lies at `origin`; nothing if none of its layers cuts, or no spline is usable.
    pub fn new(
        style: &Style,
        splines: &[Spline],
        library: &Library,
        surroundings: &Surroundings,
        origin: DVec3,
    ) -> Result<Option<Self>> {
        style.check()?;
        let style = &style.resolved();
        let cutting: Vec<&Layer> = style.enabled_layers().filter(|layer| layer.cuts).collect();
        let mut band = Bounds::EMPTY;
        for layer in &cutting {
            let filled = section(layer, library, surroundings);
            band = band.union(filled.map_err(|cause| Error::Layer { layer: layer.name.clone(), cause })?);
        }
        let Some(first) = cutting.first().filter(|_| !band.is_empty() && origin.is_finite()) else { return Ok(None) };
        let half_width = ((band.max.y - band.min.y) / 2.0).max(LEAST_HALF_WIDTH);
        let options = PathOptions::of(style, first, surroundings.ground);
        let strand = |(number, spline): (usize, &Spline)| {
            let centre = Arc::new(Path::new(spline, &options).ok()?);
            let side = band.centre().y;
            let line = if side.abs() < 1e-9 { Arc::clone(&centre) } else { Arc::new(centre.offset(side, 0.0, true)) };
            let lanes = style.layers.iter().map(|_| OnceLock::new()).collect();
            Some(Strand { number, spline: spline.clone(), spans: spans(&line, half_width), centre, line, lanes })
        };
        let strands: Vec<Strand> = splines.iter().enumerate().filter_map(strand).collect();
        let (style, heights, ground) = (style.clone(), [band.min.z, band.max.z], surroundings.ground.cloned());
        Ok((!strands.is_empty()).then_some(Self { style, origin, strands, half_width, heights, ground }))
    }

    /// The box in the world that holds a strand's band.
    pub(super) fn extent(&self, strand: &Strand) -> AABB<[f64; 2]> {
        shifted(&strand.spans.root().envelope(), self.origin.xy())
    }

    /// The lines that the copies of a layer follow, exactly as the layout will measure them.
    pub(super) fn lanes<'a>(&self, strand: &'a Strand, layer: usize) -> &'a [Arc<Path>] {
        strand.lanes[layer].get_or_init(|| {
            let layer = &self.style.layers[layer];
            let own = Path::new(&strand.spline, &PathOptions::of(&self.style, layer, self.ground.as_ref()));
            let centre = own.map_or_else(|_| Arc::clone(&strand.centre), Arc::new);
            layer.copies().iter().map(|&(sign, _)| centre.beside(layer, sign)).collect()
        })
    }

    pub(super) fn layer_named(&self, name: &str) -> Option<usize> {
        self.style.layers.iter().position(|layer| layer.name == name)
    }
}

pub(super) fn shifted(extent: &AABB<[f64; 2]>, by: DVec2) -> AABB<[f64; 2]> {
    let [low, high] = [extent.lower(), extent.upper()].map(|corner| (DVec2::from(corner) + by).to_array());
    AABB::from_corners(low, high)
}

/// The box in Y and Z that all the copies of a layer fill.
fn section(layer: &Layer, library: &Library, surroundings: &Surroundings) -> Result<Bounds, String> {
    let Bounds { min, max } = match layer.kind {
        LayerKind::Modules => modules::section(layer, library)?,
        LayerKind::Extrusion => extrusion::section(layer, library)?,
        LayerKind::Decals => decal::section(layer, &surroundings.aspects),
    };
    let corners = layer.copies().iter().filter(|_| min.y <= max.y).flat_map(|&(sign, flipped)| {
        let across = |y: f64| sign * layer.side_offset + if flipped { -y } else { y };
        [min, max].map(|corner| DVec3::new(0.0, across(corner.y), corner.z + layer.height_offset))
    });
    Ok(corners.collect())
}

fn spans(line: &Path, half_width: f64) -> RTree<SpanBox> {
    let count = (line.length() / SPAN).ceil().max(1.0);
    let step = line.length() / count;
    let span = |index: usize| {
        let range = [index, index + 1].map(|end| end as f64 * step);
        let [a, b] = range.map(|distance| line.at(distance).position);
        // An arc of known length stays within an ellipse that has its ends for foci.
        let grown = half_width + (step * step - a.distance_squared(b)).max(0.0).sqrt() / 2.0 + (step - a.distance(b));
        let [low, high] = [a.min(b).xy() - grown, a.max(b).xy() + grown];
        GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), range)
    };
    RTree::bulk_load((0..count as usize).map(span).collect())
}
