//! `trackside._core`. Buffers cross as float32 and int32 arrays, and the GIL is released while Rust works.

mod attributes;
mod layouts;
mod loading;
mod meshes;
mod scene;
mod spline;
mod stream;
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

/// Runs the `trackside` command and returns its exit code. As the process's `main`, it handles Ctrl-C.
#[pyfunction]
#[pyo3(signature = (arguments, *, main=false))]
fn run_command(py: Python, arguments: Vec<OsString>, main: bool) -> u8 {
    py.detach(|| if main { trackside_cli::main(arguments) } else { trackside_cli::run(arguments) })
}

/// The points of a race line file, in absolute metres and Blender's axes, and whether they form a loop.
#[pyfunction]
fn race_line(py: Python, path: PathBuf) -> PyResult<(Vec<[f64; 3]>, bool)> {
    let (points, is_loop) = py.detach(|| trackside_source::race_line(&path)).map_err(refused)?;
    Ok((points.into_iter().map(Into::into).collect(), is_loop))
}

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("TracksideError", module.py().get_type::<TracksideError>())?;
    module.add("spline", spline::module(module.py())?)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_function(wrap_pyfunction!(race_line, module)?)?;
    module.add_class::<attributes::Attribute>()?;
    module.add_class::<layouts::Single>()?;
    module.add_class::<layouts::Scatter>()?;
    module.add_class::<layouts::Run>()?;
    module.add_class::<loading::Earlier>()?;
    module.add_class::<loading::Loading>()?;
    module.add_class::<scene::Group>()?;
    module.add_class::<scene::Material>()?;
    module.add_class::<scene::Model>()?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<trees::Level>()?;
    module.add_class::<stream::Image>()?;
    module.add_class::<stream::Mesh>()?;
    module.add_class::<stream::Stream>()
}
