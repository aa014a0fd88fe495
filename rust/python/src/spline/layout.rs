//! Building a style, and what comes of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use pyo3::prelude::*;
use trackside_scene::Key;
use trackside_spline::{Aspects, Footprints, Geometry, Part, Surroundings, Warning};

use super::arrays::{Any, export};
use super::curve::{Spline, unwrapped};
use super::junction::Network;
use super::source::{Source, Terrain, ground_of, library_of};
use super::style::parse;
use super::surface::Surface;
use crate::refused;

/// Builds a style along some splines.
#[pyfunction]
#[pyo3(signature = (
    style, splines, sources = None, *, ground = None, origin = [0.0; 3], network = None, name = "", beneath = Vec::new(), aspects = Aspects::new()
))]
#[expect(clippy::too_many_arguments, reason = "they are keyword arguments in Python")]
pub fn build(
    style: &Any,
    splines: Vec<PyRef<Spline>>,
    sources: Option<BTreeMap<String, PyRef<Source>>>,
    ground: Option<Vec<PyRef<Terrain>>>,
    origin: [f64; 3],
    network: Option<PyRef<Network>>,
    name: &str,
    beneath: Vec<PyRef<Layout>>,
    aspects: Aspects,
) -> PyResult<Layout> {
    let (py, style) = (style.py(), parse(style)?);
    let (splines, library, ground) = (unwrapped(&splines), library_of(sources), ground_of(ground, origin));
    let (network, origin) = (network.as_ref().map(|network| &network.0), DVec3::from(origin));
    let beneath =
        beneath.iter().flat_map(|other| other.footprints.iter().map(|own| (own.clone(), other.origin - origin)));
    let beneath = beneath.collect();
    let built = py.detach(|| {
        let infill = network.map(|network| network.infill(&name.into())).unwrap_or_default();
        let surroundings = Surroundings { ground: ground.as_ref(), infill, beneath, aspects };
        trackside_spline::Layout::build_among(&style, &splines, &library, &surroundings)
    });
    export_layout(py, built.map_err(refused)?, origin)
}

/// `origin` is where the curve stands, for the decals of layouts that are built above this one.
pub fn export_layout(py: Python, built: trackside_spline::Layout, origin: DVec3) -> PyResult<Layout> {
    let (pieces, footprints) = (built.pieces, built.footprints);
    let room = |trackside_spline::Room { layer, points, ground, quads }| {
        let (points, ground) = (export::<f64, _>(py, points, &[3])?, export::<f64, _>(py, ground, &[])?);
        Py::new(py, Room { layer, points, ground, quads: export::<i32, _>(py, quads, &[4])? })
    };
    let rooms = built.rooms.into_iter().map(room).collect::<PyResult<_>>()?;
    let (surfaces, instances, warnings) = Default::default();
    let mut layout =
        Layout { surfaces, instances, rooms, warnings, pieces, footprints, origin, is_preview: built.is_preview };
    for Part { layer, source, mesh, material, origin, geometry } in built.parts {
        let origin = origin.into();
        match geometry {
            Geometry::Mesh(surface) => {
                layout.surfaces.push(Py::new(py, Surface { layer, source, mesh, material, origin, surface })?);
            }
            Geometry::Instances(copies) => {
                let key = copies.key().to_string();
                let transforms =
                    export::<f32, _>(py, copies.transforms, &[4, 4])?.call_method1(py, "swapaxes", (1, 2))?;
                let variation = export::<f32, _>(py, copies.variation, &[2])?;
                let source = source.unwrap_or_default();
                layout
                    .instances
                    .push(Py::new(py, Instances { layer, source, material, origin, key, transforms, variation })?);
            }
        }
    }
    for warning in built.warnings {
        layout.warnings.push(Py::new(py, Notice(warning))?);
    }
    Ok(layout)
}

/// Everything that a style builds on a curve.
#[pyclass(frozen, module = "trackside.spline")]
pub struct Layout {
    #[pyo3(get)]
    surfaces: Vec<Py<Surface>>,
    #[pyo3(get)]
    instances: Vec<Py<Instances>>,
    #[pyo3(get)]
    rooms: Vec<Py<Room>>,
    #[pyo3(get)]
    warnings: Vec<Py<Notice>>,
    #[pyo3(get)]
    is_preview: bool,
    pieces: Vec<trackside_spline::Piece>,
    footprints: Vec<Arc<Footprints>>,
    origin: DVec3,
}

#[pymethods]
impl Layout {
    #[getter]
    fn piece_count(&self) -> usize {
        self.pieces.len()
    }

    #[getter]
    fn decals_key(&self) -> String {
        let keys: Vec<Key> = self.footprints.iter().map(|footprints| footprints.key()).collect();
        Key::of((keys, self.origin.to_array().map(f64::to_bits))).to_string()
    }

    /// Where each module stands.
    fn pieces(&self) -> Vec<Piece> {
        self.pieces.iter().map(Piece::from).collect()
    }

    /// The repeated piece of a layer whose middle is closest to a point.
    fn piece_near(&self, point: [f64; 3], layer: usize) -> Option<Piece> {
        let away = |piece: &trackside_spline::Piece| piece.middle.distance(point.into());
        let candidates = self.pieces.iter().filter(|piece| piece.layer == layer && piece.index.is_some());
        candidates.min_by(|a, b| away(a).total_cmp(&away(b))).map(Piece::from)
    }
}

/// One module in a layout.
#[pyclass(frozen, get_all, module = "trackside.spline")]
pub struct Piece {
    layer: usize,
    spline: usize,
    index: Option<usize>,
    source: Option<String>,
    start: f64,
    end: f64,
    stretch: f64,
}

impl From<&trackside_spline::Piece> for Piece {
    fn from(piece: &trackside_spline::Piece) -> Self {
        let &trackside_spline::Piece { layer, spline, index, distances: [start, end], stretch, .. } = piece;
        Self { layer, spline, index, source: piece.source.as_deref().map(Into::into), start, end, stretch }
    }
}

/// Something that was built, but perhaps not as meant.
#[pyclass(frozen, module = "trackside.spline")]
pub struct Notice(Warning);

#[pymethods]
impl Notice {
    #[getter]
    fn spline(&self) -> usize {
        self.0.spline
    }

    #[getter]
    fn distance(&self) -> f64 {
        self.0.distance
    }

    #[getter]
    fn layer(&self) -> Option<usize> {
        self.0.layer
    }

    #[getter]
    fn message(&self) -> &str {
        &self.0.message
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}

/// Copies of a source.
#[pyclass(frozen, get_all, module = "trackside.spline")]
pub struct Instances {
    layer: usize,
    source: String,
    material: Option<String>,
    origin: [f64; 3],
    key: String,
    transforms: Py<PyAny>,
    variation: Py<PyAny>,
}

/// The strip of ground that a layer takes up.
#[pyclass(frozen, get_all, module = "trackside.spline")]
pub struct Room {
    layer: usize,
    points: Py<PyAny>,
    ground: Py<PyAny>,
    quads: Py<PyAny>,
}
