//! Meshes, placements and pixels as plain NumPy arrays, for the public package.

use glam::{DMat4, DVec3, Vec3};
use numpy::ndarray::Array;
use numpy::{Element, IntoPyArray};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use trackside_scene::runs::Module;
use trackside_scene::{Arrangement, Group, Lists, Mesh, Model, RunPiece, Texture};

use crate::refused;

/// An array whose first axis is as long as the values need.
fn array<T: Element>(py: Python, values: Vec<T>, inner: &[usize]) -> PyResult<Py<PyAny>> {
    let shape = [&[values.len() / inner.iter().product::<usize>()], inner].concat();
    Ok(Array::from_shape_vec(shape, values).map_err(refused)?.into_pyarray(py).into_any().unbind())
}

fn vectors(py: Python, values: Vec<Vec3>) -> PyResult<Py<PyAny>> {
    array::<f32>(py, bytemuck::cast_vec(values), &[3])
}

pub fn mesh(py: Python, mesh: Mesh) -> PyResult<Py<PyDict>> {
    let (fields, uvs) = (PyDict::new(py), PyDict::new(py));
    for (set, values) in mesh.uvs() {
        uvs.set_item(set, array::<f32>(py, bytemuck::cast_slice(values).into(), &[2])?)?;
    }
    fields.set_item("uvs", uvs)?;
    let colours = (!mesh.colours().is_empty()).then(|| array(py, mesh.colours().as_flattened().into(), &[4]));
    fields.set_item("masks", colours.transpose()?)?;
    let bends = (0..mesh.positions().len()).map(|vertex| mesh.bends().get(vertex).map_or(0, |&bend| bend as i8));
    fields.set_item("bends", array(py, bends.collect(), &[])?)?;
    fields.set_item("slots", array(py, mesh.slots().into(), &[])?)?;
    let Lists { positions, normals, triangles, .. } = mesh.into_lists();
    fields.set_item("positions", vectors(py, positions)?)?;
    fields.set_item("normals", vectors(py, normals)?)?;
    fields.set_item("triangles", array::<i32>(py, bytemuck::cast_vec(triangles.into_flattened()), &[3])?)?;
    Ok(fields.unbind())
}

fn pieces(group: &Group) -> Option<Vec<RunPiece>> {
    let Arrangement::Run { chains, .. } = &group.layout else { return None };
    Some(chains.iter().flat_map(|chain| &chain.pieces).copied().collect())
}

pub fn placements(py: Python, group: &Group) -> PyResult<Py<PyDict>> {
    let fields = PyDict::new(py);
    let matrices =
        group.placements().flat_map(|placement| DMat4::from(placement.transform).transpose().to_cols_array());
    fields.set_item("matrices", array(py, matrices.collect(), &[4, 4])?)?;
    fields.set_item("ids", array(py, group.placements().map(|placement| placement.id.0).collect(), &[])?)?;
    fields.set_item(
        "variations",
        array(py, group.placements().flat_map(|placement| placement.variation).collect(), &[2])?,
    )?;
    let controls = |piece: &RunPiece| bytemuck::cast::<_, [f64; 24]>([piece.path.bezier(), piece.up.bezier()]);
    let curves = pieces(group).map(|pieces| array(py, pieces.iter().flat_map(controls).collect(), &[2, 4, 3]));
    fields.set_item("curves", curves.transpose()?)?;
    Ok(fields.unbind())
}

/// The positions and normals of every piece of a run, one after the other.
pub fn bent(py: Python, group: &Group, model: &Model, mesh: &Mesh) -> PyResult<[Py<PyAny>; 2]> {
    let module =
        Module { positions: mesh.positions(), normals: mesh.normals(), bends: mesh.bends(), x_range: model.x_range };
    let (positions, normals) = py.detach(|| module.bend(&pieces(group).unwrap_or_default(), DVec3::ZERO));
    Ok([vectors(py, positions)?, vectors(py, normals)?])
}

pub fn pixels(py: Python, texture: &Texture) -> PyResult<Py<PyAny>> {
    array(py, py.detach(|| texture.linear_pixels()).into_flattened(), &[texture.size()[0] as usize, 4])
}
