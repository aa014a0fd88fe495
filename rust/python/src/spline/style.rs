//! Styles as dictionaries, and the presets.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use pythonize::{depythonize, pythonize};
use trackside_spline::style::schema::Value;
use trackside_spline::{Style, presets};

use super::arrays::Any;
use super::source::Mesh;
use crate::refused;

/// A style from a dictionary, JSON text or the bytes of a file.
pub fn parse(style: &Any) -> PyResult<Style> {
    if let Ok(bytes) = style.cast::<PyBytes>() {
        return Style::from_bytes(bytes.as_bytes()).map_err(refused);
    }
    let text: String = match style.is_instance_of::<PyString>() {
        true => style.extract()?,
        false => depythonize::<serde_json::Value>(style).map_err(refused)?.to_string(),
    };
    Style::from_json(&text).map_err(refused)
}

fn to_dict<'py>(py: Python<'py>, style: &Style) -> PyResult<Any<'py>> {
    // Through a JSON value, so that vectors are lists, which a script can edit, and not tuples.
    Ok(pythonize(py, &serde_json::json!(style))?)
}

/// The declaration of every setting of a style.
#[pyfunction]
pub fn schema(py: Python) -> PyResult<Any> {
    Ok(pythonize(py, &Style::kind())?)
}

/// Checks a style, and returns it as a dictionary with its defaults filled in.
#[pyfunction]
pub fn loads<'py>(style: &Any<'py>) -> PyResult<Any<'py>> {
    to_dict(style.py(), &parse(style)?)
}

/// Checks a style, and returns the text of its file.
#[pyfunction]
pub fn dumps(style: &Any) -> PyResult<String> {
    Ok(parse(style)?.to_json())
}

/// One of the styles that `PRESETS` names.
#[pyfunction]
pub fn preset<'py>(py: Python<'py>, name: &str) -> PyResult<Any<'py>> {
    let unknown = || refused(format!("there is no preset \"{name}\"; there are {}", presets::names().join(", ")));
    to_dict(py, &presets::style(name).ok_or_else(unknown)?)
}

/// A plain material of the presets.
#[pyclass(frozen, get_all, module = "trackside.spline")]
pub struct Finish {
    colour: [f32; 3],
    roughness: f32,
    metallic: f32,
    grain: f32,
}

/// A module or profile of the presets.
#[pyclass(frozen, get_all, module = "trackside.spline")]
pub struct Model {
    mesh: Py<Mesh>,
    finishes: Vec<&'static str>,
    anchors: BTreeMap<&'static str, [f64; 3]>,
}

/// The materials that the presets name.
#[pyfunction]
pub fn preset_finishes() -> BTreeMap<&'static str, Finish> {
    let finish = |presets::Finish { name, colour, roughness, metallic, grain }| {
        (name, Finish { colour, roughness, metallic, grain })
    };
    presets::FINISHES.map(finish).into()
}

/// The modules and profiles that the presets name.
#[pyfunction]
pub fn preset_models(py: Python) -> PyResult<BTreeMap<&'static str, Model>> {
    let model = |model: presets::Model| {
        let finishes = model.finishes.iter().map(|finish| finish.name).collect();
        let anchors = model.anchors.iter().map(|&(name, point)| (name, point.into())).collect();
        Ok((model.name, Model { mesh: Py::new(py, Mesh(model.mesh))?, finishes, anchors }))
    };
    presets::models().into_iter().map(model).collect()
}
