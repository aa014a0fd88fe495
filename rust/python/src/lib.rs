//! `trackside._core`. Buffers cross as float32 and int32 arrays, and the GIL is released while Rust works.

mod arrays;
mod attributes;
mod baker;
mod group;
mod layouts;
mod meshes;
mod request;
mod scene;
mod spline;
mod stream;
mod task;
mod trees;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::create_exception;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

create_exception!(
    trackside,
    TracksideError,
    PyException,
    "Input that cannot be used. The message names it and the cause."
);

fn refused(error: impl std::fmt::Display) -> PyErr {
    TracksideError::new_err(error.to_string())
}

/// A value as Python's dictionaries, lists and numbers. `_records.py` gives their shapes.
fn record(py: Python, value: &impl serde::Serialize) -> PyResult<Py<PyAny>> {
    Ok(pythonize::pythonize(py, value)?.unbind())
}

/// Runs the `trackside` command and returns its exit code. As the process's `main`, it handles Ctrl-C.
#[pyfunction]
#[pyo3(signature = (arguments, *, main=false))]
fn run_command(py: Python, arguments: Vec<OsString>, main: bool) -> u8 {
    py.detach(|| if main { trackside_cli::main(arguments) } else { trackside_cli::run(arguments) })
}

/// The points of a race line file, in absolute metres and Blender's axes, and whether they form a loop.
#[pyfunction]
fn race_line(py: Python, path: PathBuf) -> PyResult<(Vec<[f64; 3]>, bool)> {
    let line = py.detach(|| trackside_source::race_line(&path)).map_err(refused)?;
    Ok((line.points.into_iter().map(Into::into).collect(), line.closed))
}

#[pyfunction]
fn refuse_game_folder(output: PathBuf) -> PyResult<()> {
    trackside_cli::output::refuse_game_folder(&output, None)
        .map_err(|failure| refused(failure.message().unwrap_or_default()))
}

#[pyfunction]
fn games(py: Python) -> PyResult<Py<PyAny>> {
    record(py, &Vec::from_iter(trackside_source::games()))
}

#[pyfunction]
fn installs(py: Python) -> PyResult<Py<PyAny>> {
    record(py, &py.detach(trackside_source::installs))
}

#[pyfunction]
fn options_at(py: Python, path: PathBuf) -> Vec<&'static str> {
    py.detach(|| trackside_source::GameFiles::open(&path).map(|source| source.options()).unwrap_or_default())
}

/// The bytes that programs can still take without swapping; 0 if the system does not tell.
#[pyfunction]
fn free_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    system.available_memory()
}

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("BUILD", option_env!("TRACKSIDE_BUILD"))?;
    module.add("TracksideError", module.py().get_type::<TracksideError>())?;
    module.add("spline", spline::module(module.py())?)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_function(wrap_pyfunction!(race_line, module)?)?;
    module.add_function(wrap_pyfunction!(refuse_game_folder, module)?)?;
    module.add_function(wrap_pyfunction!(games, module)?)?;
    module.add_function(wrap_pyfunction!(installs, module)?)?;
    module.add_function(wrap_pyfunction!(options_at, module)?)?;
    module.add_function(wrap_pyfunction!(free_memory, module)?)?;
    module.add_function(wrap_pyfunction!(task::load, module)?)?;
    module.add_function(wrap_pyfunction!(task::places, module)?)?;
    module.add_function(wrap_pyfunction!(task::overview, module)?)?;
    module.add_function(wrap_pyfunction!(task::verify, module)?)?;
    module.add_class::<attributes::Attribute>()?;
    module.add_class::<baker::Baker>()?;
    module.add_class::<layouts::Single>()?;
    module.add_class::<layouts::Scatter>()?;
    module.add_class::<layouts::Run>()?;
    module.add_class::<request::Earlier>()?;
    module.add_class::<request::Request>()?;
    module.add_class::<task::Overview>()?;
    module.add_class::<task::Task>()?;
    module.add_class::<group::Group>()?;
    module.add_class::<scene::Material>()?;
    module.add_class::<scene::Model>()?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<spline::road::Course>()?;
    module.add_class::<spline::road::RoadNetwork>()?;
    module.add_class::<stream::Image>()?;
    module.add_class::<stream::Mesh>()?;
    module.add_class::<stream::Stream>()
}
