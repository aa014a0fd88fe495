//! `trackside.spline`. `trackside/spline.pyi` documents it.

pub mod arrays;
mod curve;
mod decal;
mod junction;
mod layout;
pub mod road;
mod source;
mod style;
mod surface;
mod world;

use pyo3::prelude::*;

/// The module whose names `trackside/spline.py` publishes.
pub fn module(py: Python) -> PyResult<Bound<PyModule>> {
    let module = PyModule::new(py, "spline")?;
    module.add("PRESETS", trackside_spline::presets::names())?;
    module.add("FIT_TOLERANCE", trackside_spline::fitting::TOLERANCE)?;
    module.add("FIT_JOINT", trackside_spline::fitting::JOINT)?;
    module.add_class::<curve::Spline>()?;
    module.add_class::<decal::Picture>()?;
    module.add_class::<junction::Junction>()?;
    module.add_class::<junction::Network>()?;
    module.add_class::<layout::Instances>()?;
    module.add_class::<layout::Layout>()?;
    module.add_class::<layout::Notice>()?;
    module.add_class::<layout::Piece>()?;
    module.add_class::<layout::Room>()?;
    module.add_class::<surface::Surface>()?;
    module.add_class::<surface::Topology>()?;
    module.add_class::<source::Mesh>()?;
    module.add_class::<source::Source>()?;
    module.add_class::<source::Terrain>()?;
    module.add_class::<style::Finish>()?;
    module.add_class::<style::Model>()?;
    module.add_class::<world::World>()?;
    module.add_function(wrap_pyfunction!(curve::fit_run, &module)?)?;
    module.add_function(wrap_pyfunction!(curve::fit_scatter, &module)?)?;
    module.add_function(wrap_pyfunction!(curve::trace, &module)?)?;
    module.add_function(wrap_pyfunction!(decal::carry_phases, &module)?)?;
    module.add_function(wrap_pyfunction!(decal::preset_pictures, &module)?)?;
    module.add_function(wrap_pyfunction!(decal::read_mask, &module)?)?;
    module.add_function(wrap_pyfunction!(decal::write_mask, &module)?)?;
    module.add_function(wrap_pyfunction!(layout::build, &module)?)?;
    module.add_function(wrap_pyfunction!(style::dumps, &module)?)?;
    module.add_function(wrap_pyfunction!(style::loads, &module)?)?;
    module.add_function(wrap_pyfunction!(style::preset, &module)?)?;
    module.add_function(wrap_pyfunction!(style::preset_finishes, &module)?)?;
    module.add_function(wrap_pyfunction!(style::preset_models, &module)?)?;
    module.add_function(wrap_pyfunction!(style::schema, &module)?)?;
    Ok(module)
}
