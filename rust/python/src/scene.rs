//! A planned scene, as the add-on reads it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec2;
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;
use trackside_scene::material::Op;
use trackside_scene::{self as core, Key, MaterialId, Report, TextureId};

use crate::group::Group;
use crate::request::track_token;
use crate::stream::Stream;
use crate::{arrays, record, refused};

#[pyclass(frozen, module = "trackside._core")]
pub struct Scene(pub Arc<core::Scene>);

fn item<T>(items: &[T], index: usize) -> PyResult<&T> {
    items.get(index).ok_or_else(|| PyIndexError::new_err("the scene has no such item"))
}

impl Scene {
    fn model_mesh(&self, py: Python, model: usize) -> PyResult<core::Mesh> {
        let id = item(&self.0.plan.models, model)?.mesh;
        py.detach(|| self.0.assets.mesh(id, &mut Report::default())).map_err(refused)
    }
}

#[pymethods]
impl Scene {
    #[getter]
    fn name(&self) -> &str {
        &self.0.plan.track.name
    }

    #[getter]
    fn track(&self) -> String {
        track_token(&self.0.plan.track)
    }

    #[getter]
    fn origin(&self) -> [f64; 3] {
        self.0.plan.origin.into()
    }

    #[getter]
    fn to_game(&self) -> [f64; 9] {
        self.0.plan.to_game.transpose().to_cols_array()
    }

    #[getter]
    fn area(&self) -> Option<String> {
        self.0.plan.area.as_ref().map(ToString::to_string)
    }

    #[getter]
    fn region(&self) -> Option<[f64; 4]> {
        self.0.plan.region().map(|region| [region.min.x, region.min.y, region.max.x, region.max.y])
    }

    fn covers(&self, point: [f64; 2]) -> bool {
        self.0.plan.area.as_ref().is_none_or(|area| area.contains(DVec2::from(point)))
    }

    fn race_changes<'py>(&self, py: Python<'py>) -> [Bound<'py, PyArray1<u64>>; 2] {
        let race = &self.0.plan.race;
        [&race.added, &race.removed].map(|ids| ids.iter().map(|id| id.0).collect::<Vec<_>>().into_pyarray(py))
    }

    fn fixtures(&self, py: Python) -> PyResult<Py<PyAny>> {
        record(py, &self.0.plan.fixtures)
    }

    fn sky(&self, py: Python) -> PyResult<Py<PyAny>> {
        record(py, &self.0.plan.sky)
    }

    fn daylight(&self, py: Python) -> PyResult<Py<PyAny>> {
        record(py, &self.0.plan.daylight)
    }

    fn estimate(&self, py: Python) -> PyResult<Py<PyAny>> {
        record(py, &self.0.plan.estimate())
    }

    fn warnings(&self) -> Vec<&str> {
        self.0.plan.report.warnings().collect()
    }

    fn texture_names(&self) -> Vec<&str> {
        self.0.plan.textures.iter().map(|texture| texture.name.as_str()).collect()
    }

    fn pixels(&self, py: Python, texture: usize) -> PyResult<Py<PyAny>> {
        item(&self.0.plan.textures, texture)?;
        arrays::pixels(py, &py.detach(|| self.0.assets.texture(TextureId(texture))).map_err(refused)?)
    }

    fn mesh(&self, py: Python, model: usize) -> PyResult<Py<PyDict>> {
        arrays::mesh(py, self.model_mesh(py, model)?)
    }

    fn bent(&self, py: Python, group: usize, model: usize) -> PyResult<[Py<PyAny>; 2]> {
        let plan = &self.0.plan;
        arrays::bent(py, item(&plan.groups, group)?, item(&plan.models, model)?, &self.model_mesh(py, model)?)
    }

    #[getter]
    fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        Some(self.0.plan.bounds)
            .filter(|bounds| !bounds.is_empty())
            .map(|bounds| [bounds.min.into(), bounds.max.into()])
    }

    #[getter]
    fn seasons(&self) -> u8 {
        self.0.plan.seasons.bits()
    }

    #[getter]
    fn has_states(&self) -> bool {
        self.0.plan.has_states
    }

    #[getter]
    fn realizes_crowns(&self) -> bool {
        self.0.plan.realizes_crowns()
    }

    fn mesh_keys(&self) -> Vec<String> {
        self.0.plan.meshes.iter().map(|mesh| mesh.key.to_string()).collect()
    }

    fn material_shapes(&self, py: Python) -> Vec<Material> {
        let shapes = self.0.plan.materials.par_iter().enumerate().map(|(index, material)| (material.shape().0, index));
        let describe = |(shape, index)| Material {
            scene: self.0.clone(),
            id: MaterialId(index),
            key: String::new(),
            preview: [0.0; 3],
            shape: Key(shape).to_string(),
        };
        py.detach(|| shapes.collect::<BTreeMap<_, _>>()).into_iter().map(describe).collect()
    }

    fn materials(&self, py: Python, images: Vec<(String, [f32; 4])>) -> PyResult<Vec<Material>> {
        if images.len() != self.0.plan.textures.len() {
            return Err(PyValueError::new_err("there must be one key and one mean for each image"));
        }
        let describe = |(index, material): (usize, &core::Material)| Material {
            scene: self.0.clone(),
            id: MaterialId(index),
            key: material.key(|texture| Key::of_bytes(images[texture.0].0.as_bytes())).to_string(),
            preview: material.mean_colour(|texture| images[texture.0].1.into()),
            shape: material.shape().to_string(),
        };
        Ok(py.detach(|| self.0.plan.materials.par_iter().enumerate().map(describe).collect()))
    }

    fn models(&self) -> Vec<Model> {
        let plan = &self.0.plan;
        let describe = |model: &core::Model| Model {
            name: model.name.clone(),
            mesh: model.mesh.0,
            materials: model.materials.iter().map(|material| material.0).collect(),
            casts_shadow: model.casts_shadow,
            x_range: model.x_range,
            pivot: model.pivot.into(),
            triangles: plan[model.mesh].triangles,
            is_tree: model.tree.is_some(),
            only_in: model.only_in.map(|state| format!("{state:?}").to_uppercase()),
        };
        plan.models.iter().map(describe).collect()
    }

    fn lamps_of(&self, py: Python, model: usize) -> PyResult<Py<PyAny>> {
        record(py, &item(&self.0.plan.models, model)?.lamps)
    }

    fn groups(&self) -> Vec<Group> {
        (0..self.0.plan.groups.len()).map(|index| Group { scene: self.0.clone(), index }).collect()
    }

    fn stream(&self, wanted_meshes: Vec<bool>) -> Stream {
        Stream::new(self.0.clone(), &wanted_meshes)
    }
}

#[pyclass(frozen, get_all, module = "trackside._core")]
pub struct Model {
    name: String,
    mesh: usize,
    materials: Vec<usize>,
    casts_shadow: bool,
    x_range: [f64; 2],
    pivot: [f64; 3],
    triangles: usize,
    is_tree: bool,
    only_in: Option<String>,
}

#[pyclass(frozen, module = "trackside._core")]
pub struct Material {
    scene: Arc<core::Scene>,
    id: MaterialId,
    #[pyo3(get)]
    key: String,
    #[pyo3(get)]
    preview: [f32; 3],
    #[pyo3(get)]
    shape: String,
}

impl Material {
    fn get(&self) -> &core::Material {
        &self.scene.plan[self.id]
    }
}

#[pymethods]
impl Material {
    #[getter]
    fn name(&self) -> &str {
        &self.get().name
    }

    #[getter]
    fn family(&self) -> &str {
        &self.get().family
    }

    #[getter]
    fn family_colour(&self) -> [f32; 3] {
        self.get().preview
    }

    fn graph(&self, py: Python) -> PyResult<Py<PyAny>> {
        record(py, &(&self.get().nodes, &self.get().channels))
    }

    fn constants(&self) -> Vec<(usize, [f32; 3])> {
        let nodes = self.get().nodes.iter().enumerate();
        nodes
            .filter(|(_, node)| matches!(node.op, Op::Scalar | Op::Vector | Op::Colour))
            .map(|(index, node)| (index, node.constant))
            .collect()
    }

    fn images(&self) -> Vec<(usize, usize)> {
        self.get().nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.texture?.0))).collect()
    }
}
