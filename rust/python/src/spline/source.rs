//! Meshes, and the modules, profiles and ground made of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use trackside_scene::Bounds;
use trackside_spline::mesh::{Attribute, PolyMesh};
use trackside_spline::{Ground, Library, SourceParts, presets};

use super::arrays::{self, Any, export, flat, optional, rows};
use super::curve::Spline;
use super::surface::{Surface, Topology};
use crate::refused;

fn attribute(name: String, domain: &str, values: &Any) -> PyResult<Attribute> {
    let domain = domain.parse().map_err(|_| refused(format!("\"{name}\" must be on POINT, FACE or CORNER")))?;
    let count = values.len()?;
    let values = flat::<f32>(values)?;
    Ok(Attribute { name, domain, width: (values.len() / count.max(1)).max(1), values })
}

/// A polygon mesh.
#[pyclass(frozen, module = "trackside.spline")]
pub struct Mesh(pub PolyMesh);

#[pymethods]
impl Mesh {
    #[new]
    #[pyo3(signature = (
        positions, face_starts, corners, *, normals = None, sharp = None, materials = None, rigid = None,
        loose_edges = None, attributes = None
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keyword arguments in Python")]
    fn new(
        positions: &Any,
        face_starts: &Any,
        corners: &Any,
        normals: Option<&Any>,
        sharp: Option<&Any>,
        materials: Option<&Any>,
        rigid: Option<&Any>,
        loose_edges: Option<&Any>,
        attributes: Option<&Bound<PyDict>>,
    ) -> PyResult<Self> {
        let flags = |flags: Option<&Any>| flags.map_or(Ok(Vec::new()), flat::<bool>);
        let attributes = attributes.into_iter().flatten().map(|(name, entry)| {
            let (domain, values): (String, Any) = entry.extract()?;
            attribute(name.extract()?, &domain, &values)
        });
        let mesh = PolyMesh {
            positions: rows::<f64, _>(positions, "positions")?,
            face_starts: rows::<i32, _>(face_starts, "face_starts")?,
            corners: rows::<i32, _>(corners, "corners")?,
            normals: optional::<f32, _>(normals, "normals")?,
            sharp: flags(sharp)?,
            materials: optional::<i32, _>(materials, "materials")?,
            rigid: flags(rigid)?,
            loose_edges: optional::<i32, _>(loose_edges, "loose_edges")?,
            attributes: attributes.collect::<PyResult<_>>()?,
        };
        positions.py().detach(|| mesh.checked()).map(Self).map_err(refused)
    }

    #[getter]
    fn positions(&self, py: Python) -> PyResult<Py<PyAny>> {
        export::<f64, _>(py, self.0.positions.clone(), &[3])
    }

    #[getter]
    fn rigid<'py>(&self, py: Python<'py>) -> Any<'py> {
        self.0.rigid.clone().into_pyarray(py).into_any()
    }

    /// The mesh after a 4 x 4 matrix. A mirrored one still faces outward.
    fn transformed(&self, matrix: &Any) -> PyResult<Self> {
        let matrix = arrays::matrix(matrix)?;
        let mut mesh = self.0.transformed(matrix.matrix3);
        mesh.positions.iter_mut().for_each(|position| *position += matrix.translation);
        Ok(Self(mesh))
    }

    /// A copy of the mesh for each matrix, as one surface.
    #[pyo3(signature = (transforms, variation = None))]
    fn copies(&self, transforms: &Any, variation: Option<&Any>) -> PyResult<Surface> {
        let (transforms, variation) =
            (arrays::matrices(transforms, "transforms")?, optional::<f32, _>(variation, "variation")?);
        Ok(trackside_spline::Surface::copies(&self.0, &transforms, &variation).into())
    }

    /// Its faces, edges and attributes.
    fn topology(&self, py: Python) -> PyResult<Topology> {
        Topology::new(py, trackside_spline::mesh::Topology::of(&self.0))
    }
}

/// A module or a profile.
#[pyclass(frozen, module = "trackside.spline")]
pub struct Source(pub Arc<trackside_spline::Source>);

#[pymethods]
impl Source {
    #[new]
    #[pyo3(signature = (meshes = Vec::new(), *, outlines = Vec::new(), bounds = None, x_range = None, anchors = None))]
    fn new(
        py: Python,
        meshes: Vec<PyRef<Mesh>>,
        outlines: Vec<PyRef<Spline>>,
        bounds: Option<&Any>,
        x_range: Option<[f64; 2]>,
        anchors: Option<BTreeMap<String, [f64; 3]>>,
    ) -> PyResult<Self> {
        let parts = SourceParts {
            meshes: meshes.iter().map(|mesh| mesh.0.clone()).collect(),
            outlines: outlines.iter().map(|spline| spline.0.clone()).collect(),
            bounds: optional::<f64, DVec3>(bounds, "bounds")?.into_iter().collect(),
            range: x_range,
            anchors: anchors.into_iter().flatten().map(|(name, point)| (name, point.into())).collect(),
        };
        Ok(Self(Arc::new(py.detach(|| trackside_spline::Source::new(parts)).map_err(refused)?)))
    }

    #[getter]
    fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        let bounds @ Bounds { min, max } = self.0.bounds();
        (!bounds.is_empty()).then(|| [min.into(), max.into()])
    }
}

/// The given sources, or else the presets' models.
pub fn library_of(sources: Option<BTreeMap<String, PyRef<Source>>>) -> Library {
    sources.map_or_else(presets::library, |sources| {
        sources.into_iter().map(|(name, source)| (name, source.0.clone())).collect()
    })
}

pub fn ground_of(meshes: Option<Vec<PyRef<Terrain>>>, origin: [f64; 3]) -> Option<Ground> {
    meshes.map(|meshes| Ground { terrain: meshes.iter().map(|mesh| mesh.0.clone()).collect(), origin: origin.into() })
}

/// One mesh of the ground.
#[pyclass(frozen, module = "trackside.spline")]
pub struct Terrain(pub Arc<trackside_spline::Terrain>);

#[pymethods]
impl Terrain {
    #[new]
    #[pyo3(signature = (positions, triangles, origin = [0.0; 3], *, paint = false, minor = false, sinks = None))]
    fn new(
        positions: &Any,
        triangles: &Any,
        origin: [f64; 3],
        paint: bool,
        minor: bool,
        sinks: Option<&Any>,
    ) -> PyResult<Self> {
        let (positions, triangles) = (rows::<f32, _>(positions, "positions")?, rows::<i32, _>(triangles, "triangles")?);
        let mut terrain = trackside_spline::Terrain::new(positions, triangles, origin.into()).map_err(refused)?;
        if let Some(sinks) = sinks {
            terrain = terrain.into_pressed(flat(sinks)?).map_err(refused)?;
        }
        let terrain = if minor { terrain.into_minor() } else { terrain };
        Ok(Self(Arc::new(if paint { terrain.into_paint() } else { terrain })))
    }
}
