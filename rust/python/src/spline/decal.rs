//! What decals need beside building: their pictures, their phases, and masks.

use std::collections::BTreeMap;

use glam::DVec2;
use pyo3::prelude::*;
use trackside_spline::{mask, presets};

use super::arrays::Any;
use super::curve::{Spline, unwrapped};
use super::source::{Terrain, ground_of};
use super::style::parse;
use crate::refused;

/// For each layer, the phases that keep its decals in place on splines that have been split or joined.
#[pyfunction]
#[pyo3(signature = (style, old, new, *, ground = None, origin = [0.0; 3]))]
pub fn carry_phases<'py>(
    style: &Any<'py>,
    old: Vec<PyRef<Spline>>,
    new: Vec<PyRef<Spline>>,
    ground: Option<Vec<PyRef<Terrain>>>,
    origin: [f64; 3],
) -> PyResult<Any<'py>> {
    let ground = ground_of(ground, origin);
    let phases = trackside_spline::carry_phases(&parse(style)?, &unwrapped(&old), &unwrapped(&new), ground.as_ref());
    Ok(pythonize::pythonize(style.py(), &phases)?)
}

fn area([x0, y0, x1, y1]: [f64; 4]) -> mask::Area {
    mask::Area { min: DVec2::new(x0, y0), max: DVec2::new(x1, y1) }
}

/// The centre lines of a PNG mask.
#[pyfunction]
#[pyo3(signature = (png, rectangle, min_length = 10.0))]
pub fn read_mask(py: Python, png: &[u8], rectangle: [f64; 4], min_length: f64) -> PyResult<Vec<Spline>> {
    Ok(py.detach(|| mask::read(png, area(rectangle), min_length)).map_err(refused)?.into_iter().map(Spline).collect())
}

/// A PNG mask of some splines.
#[pyfunction]
#[pyo3(signature = (splines, rectangle, size, width = None))]
pub fn write_mask(
    py: Python,
    splines: Vec<PyRef<Spline>>,
    rectangle: [f64; 4],
    size: [u32; 2],
    width: Option<f64>,
) -> PyResult<Vec<u8>> {
    let splines = unwrapped(&splines);
    py.detach(|| mask::write(&splines, area(rectangle), size, width)).map_err(refused)
}

/// The material of a decal preset.
#[pyclass(frozen, module = "trackside.spline")]
pub struct Picture(presets::Picture);

#[pymethods]
impl Picture {
    #[getter]
    fn roughness(&self) -> f32 {
        self.0.roughness
    }

    #[getter]
    fn grid(&self) -> [u32; 2] {
        self.0.grid
    }

    /// The atlas, with alpha.
    fn png(&self) -> Vec<u8> {
        self.0.png()
    }
}

/// The decal materials that the presets name.
#[pyfunction]
pub fn preset_pictures() -> BTreeMap<&'static str, Picture> {
    presets::PICTURES.map(|picture| (picture.name, Picture(picture))).into()
}
