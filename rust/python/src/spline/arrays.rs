//! Arrays in and out. Anything that NumPy can convert comes in; typed arrays go out without a copy.

use bytemuck::Pod;
use glam::{DAffine3, DMat4};
use numpy::{Element, IntoPyArray, PyArrayDyn, PyArrayMethods};
use pyo3::prelude::*;

use crate::refused;

pub type Any<'py> = Bound<'py, PyAny>;

/// The values of an array of any shape.
pub fn flat<T: Element + Copy>(array: &Any) -> PyResult<Vec<T>> {
    let py = array.py();
    let converted = py.import("numpy")?.call_method1("ascontiguousarray", (array, numpy::dtype::<T>(py)))?;
    Ok(converted.cast::<PyArrayDyn<T>>()?.to_vec()?)
}

/// The values of an array in groups of the size of `Row`, such as vectors. `name` is for the error.
pub fn rows<T: Element + Pod, Row: Pod>(array: &Any, name: &str) -> PyResult<Vec<Row>> {
    let (values, width) = (flat::<T>(array)?, size_of::<Row>() / size_of::<T>());
    if !values.len().is_multiple_of(width) {
        return Err(refused(format!("{name} must hold {width} numbers for each item")));
    }
    Ok(bytemuck::pod_collect_to_vec(&values))
}

/// Likewise for an argument that may be left out, which gives no rows.
pub fn optional<T: Element + Pod, Row: Pod>(array: Option<&Any>, name: &str) -> PyResult<Vec<Row>> {
    array.map_or(Ok(Vec::new()), |array| rows::<T, Row>(array, name))
}

/// Matrices of 4 x 4 that multiply column vectors.
pub fn matrices(array: &Any, name: &str) -> PyResult<Vec<DAffine3>> {
    let rows = rows::<f64, [f64; 16]>(array, name)?;
    if !rows.as_flattened().iter().all(|value| value.is_finite()) {
        return Err(refused(format!("{name} has a value that is not a finite number")));
    }
    let affine = |matrix: DMat4| {
        let [x, y, z, origin] = [0, 1, 2, 3].map(|column| matrix.row(column).truncate());
        DAffine3::from_cols(x, y, z, origin)
    };
    Ok(rows.iter().map(DMat4::from_cols_array).map(affine).collect())
}

/// One such matrix.
pub fn matrix(array: &Any) -> PyResult<DAffine3> {
    if let [only] = matrices(array, "matrix")?[..] { Ok(only) } else { Err(refused("matrix must be 4 x 4")) }
}

/// An array of `T` with one row of the given shape for each of `rows`.
pub fn export<T: Element + Pod, Row: Pod>(py: Python, rows: Vec<Row>, shape: &[usize]) -> PyResult<Py<PyAny>> {
    let values: Vec<T> = bytemuck::try_cast_vec(rows).unwrap_or_else(|(_, rows)| bytemuck::pod_collect_to_vec(&rows));
    let shape = [&[values.len() / shape.iter().product::<usize>()], shape].concat();
    Ok(values.into_pyarray(py).reshape(shape)?.into_any().unbind())
}
