//! Built meshes as Python receives them.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use trackside_spline::mesh::{self, Attribute, Vertices};

use super::arrays::export;

/// A mesh whose arrays are made when they are asked for.
#[pyclass(frozen, module = "trackside.spline")]
pub struct Surface {
    #[pyo3(get)]
    pub layer: usize,
    #[pyo3(get)]
    pub source: Option<String>,
    #[pyo3(get)]
    pub mesh: usize,
    #[pyo3(get)]
    pub material: Option<String>,
    #[pyo3(get)]
    pub origin: [f64; 3],
    pub surface: trackside_spline::Surface,
}

impl From<trackside_spline::Surface> for Surface {
    fn from(surface: trackside_spline::Surface) -> Self {
        Self { layer: 0, source: None, mesh: 0, material: None, origin: [0.0; 3], surface }
    }
}

#[pymethods]
impl Surface {
    #[getter]
    fn topology_key(&self) -> String {
        self.surface.topology_key.to_string()
    }

    #[getter]
    fn vertices_key(&self) -> String {
        self.surface.vertices_key.to_string()
    }

    #[getter]
    fn corner_count(&self) -> usize {
        self.surface.corner_count()
    }

    /// The surface with its bent pieces joined to each other; None if it has none.
    fn welded(&self, py: Python, tints: &str) -> Option<Self> {
        let surface = py.detach(|| self.surface.welded(tints))?;
        Some(Self { surface, source: self.source.clone(), material: self.material.clone(), ..*self })
    }

    /// Its faces, edges and attributes.
    fn topology(&self, py: Python) -> PyResult<Topology> {
        Topology::new(py, py.detach(|| self.surface.topology()))
    }

    /// Its positions, its normals, and whether those belong to "POINT" or "CORNER".
    fn vertices(&self, py: Python) -> PyResult<(Py<PyAny>, Py<PyAny>, &'static str)> {
        let Vertices { positions, normals, normals_at_corners } = py.detach(|| self.surface.vertices());
        let domain = if normals_at_corners { "CORNER" } else { "POINT" };
        Ok((export::<f32, _>(py, positions, &[3])?, export::<f32, _>(py, normals, &[3])?, domain))
    }
}

/// Everything about a mesh but its positions and normals.
#[pyclass(frozen, get_all, module = "trackside.spline")]
pub struct Topology {
    vertex_count: usize,
    face_starts: Py<PyAny>,
    corner_vertices: Py<PyAny>,
    corner_edges: Py<PyAny>,
    edges: Py<PyAny>,
    sharp_edges: Py<PyAny>,
    materials: Py<PyAny>,
    attributes: Py<PyDict>,
    variation: Py<PyAny>,
}

impl Topology {
    pub fn new(py: Python, topology: mesh::Topology) -> PyResult<Self> {
        Ok(Self {
            vertex_count: topology.vertex_count,
            face_starts: export::<i32, _>(py, topology.face_starts, &[])?,
            corner_vertices: export::<i32, _>(py, topology.corner_vertices, &[])?,
            corner_edges: export::<i32, _>(py, topology.corner_edges, &[])?,
            edges: export::<i32, _>(py, topology.edges, &[2])?,
            sharp_edges: topology.sharp_edges.into_pyarray(py).into_any().unbind(),
            materials: export::<i32, _>(py, topology.materials, &[])?,
            attributes: export_attributes(py, topology.attributes)?,
            variation: export::<f32, _>(py, topology.variation, &[2])?,
        })
    }
}

/// Each attribute's domain and values, by name.
pub fn export_attributes(py: Python, attributes: Vec<Attribute>) -> PyResult<Py<PyDict>> {
    let by_name = PyDict::new(py);
    for Attribute { name, domain, width, values } in attributes {
        let domain: &str = domain.into();
        by_name.set_item(name, (domain, export::<f32, _>(py, values, &[width])?))?;
    }
    Ok(by_name.unbind())
}
