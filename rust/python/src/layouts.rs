//! Placements as the add-on stores them. The attribute names are saved in `.blend` files.

use glam::{DMat4, DVec3};
use pyo3::prelude::*;
use trackside_scene::runs::{PathPoint, RunPath};
use trackside_scene::{Arrangement, Bounds, Chain, Placement};

use crate::attributes::{Attribute, Buffer, to_python};

/// One ordinary object.
#[pyclass(frozen, get_all, module = "trackside._core")]
pub struct Single {
    /// Rows.
    matrix: [[f64; 4]; 4],
    id: [i32; 2],
    variation: [f32; 3],
}

/// A point mesh with a matrix for each point.
#[pyclass(frozen, get_all, module = "trackside._core")]
pub struct Scatter {
    pivot: [f64; 3],
    count: usize,
    attributes: Vec<Py<Attribute>>,
}

/// A Curves path with a Bézier segment for each piece.
#[pyclass(frozen, get_all, module = "trackside._core")]
pub struct Run {
    pivot: [f64; 3],
    sizes: Vec<usize>,
    attributes: Vec<Py<Attribute>>,
}

pub fn to_object(py: Python, layout: &Arrangement) -> PyResult<Py<PyAny>> {
    Ok(match layout {
        Arrangement::Single(Placement { id, transform, variation: [x, y], frame }) => {
            let matrix = DMat4::from(*transform).transpose().to_cols_array_2d();
            Py::new(py, Single { matrix, id: bytemuck::cast(id.0), variation: [*x, *y, f32::from(*frame)] })?.into_any()
        }
        Arrangement::Scatter(placements) => {
            let (pivot, buffers) = py.detach(|| scatter(placements));
            Py::new(py, Scatter { pivot: pivot.into(), count: placements.len(), attributes: to_python(py, buffers)? })?
                .into_any()
        }
        Arrangement::Run { chains, .. } => {
            let (path, buffers) = py.detach(|| run(chains));
            let sizes = path.splines.iter().map(|(size, _)| *size).collect();
            Py::new(py, Run { pivot: path.pivot.into(), sizes, attributes: to_python(py, buffers)? })?.into_any()
        }
    })
}

/// The matrix leaves out the position, so that moving a point moves its model.
fn scatter(placements: &[Placement]) -> (DVec3, [Buffer; 4]) {
    let transforms = || placements.iter().map(|placement| &placement.transform);
    let pivot = transforms().map(|transform| transform.translation).collect::<Bounds>().centre().round();
    let buffers = [
        Buffer::floats("position", "POINT", transforms().map(|t| (t.translation - pivot).as_vec3().to_array())),
        Buffer::floats(
            "trackside_matrix",
            "POINT",
            transforms().map(|t| DMat4::from_mat3(t.matrix3).as_mat4().to_cols_array()),
        ),
        Buffer::variations(placements.iter().map(|placement| (placement.variation, placement.frame))),
        Buffer::ids(placements.iter().map(|placement| placement.id)),
    ];
    (pivot, buffers)
}

fn run(chains: &[Chain]) -> (RunPath, Vec<Buffer>) {
    // Never automatic: Blender would recompute those along the whole spline at the first edit.
    const FREE: i8 = 0;
    const ALIGNED: i8 = 3;
    type Vector = fn(&PathPoint) -> DVec3;
    let path = RunPath::new(chains);
    let points = || path.points.iter();
    let handle_types = || points().map(|point| if point.smooth { ALIGNED } else { FREE });
    let vectors: [(&str, Vector); 13] = [
        ("position", |point| point.position),
        ("handle_left", |point| point.handle_left),
        ("handle_right", |point| point.handle_right),
        ("trackside_order", |point| point.order),
        ("trackside_up", |point| point.up),
        ("trackside_up_bow_start", |point| point.up_bow[0]),
        ("trackside_up_bow_end", |point| point.up_bow[1]),
        ("trackside_end_offset", |point| point.end_offset),
        ("trackside_end_up", |point| point.end_up),
        ("trackside_rigid_x", |point| point.rigid[0]),
        ("trackside_rigid_y", |point| point.rigid[1]),
        ("trackside_rigid_z", |point| point.rigid[2]),
        ("trackside_rigid_origin", |point| point.rigid[3]),
    ];
    let mut buffers = Vec::from(
        vectors.map(|(name, of)| Buffer::floats(name, "POINT", points().map(|p| of(p).as_vec3().to_array()))),
    );
    buffers.extend([
        Buffer::bytes("handle_type_left", "POINT", handle_types()),
        Buffer::bytes("handle_type_right", "POINT", handle_types()),
        Buffer::bools("cyclic", "CURVE", path.splines.iter().map(|(_, closed)| *closed)),
        Buffer::floats("trackside_length", "POINT", points().map(|point| [point.length as f32])),
        Buffer::floats("trackside_chord", "POINT", points().map(|point| [point.chord as f32])),
        Buffer::floats("trackside_hidden", "POINT", points().map(|_| [0.0])),
        Buffer::variations(points().map(|point| (point.variation, point.frame))),
        Buffer::ids(points().map(|point| point.id)),
    ]);
    (path, buffers)
}
