//! Meshes and images, made ready for Blender on the worker threads.

use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use trackside_scene::{self as core, Asset, Key, MeshId, Texture, TextureId};

use crate::attributes::{Attribute, Buffer, to_python};
use crate::meshes::MeshBuffers;
use crate::refused;

pub struct ImageFile {
    key: Key,
    srgb: bool,
    mean: [f32; 4],
    bytes: Vec<u8>,
    extension: &'static str,
}

impl ImageFile {
    pub fn of(texture: Texture) -> Self {
        let (key, srgb, mean) = (texture.key(), texture.is_srgb(), texture.mean().into());
        let (bytes, extension) = texture.into_file();
        Self { key, srgb, mean, bytes, extension }
    }

    pub fn into_image(self, py: Python, index: usize, name: String) -> Image {
        let Self { key, srgb, mean, bytes, extension } = self;
        Image { index, name, key: key.to_string(), srgb, mean, file: PyBytes::new(py, &bytes).unbind(), extension }
    }
}

enum Ready {
    Image(TextureId, ImageFile),
    Mesh(MeshId, MeshBuffers),
    Lost,
}

fn prepare(asset: Asset) -> Ready {
    match asset {
        Asset::Texture(id, texture) => Ready::Image(id, ImageFile::of(texture)),
        Asset::Mesh(id, Some(mesh)) => Ready::Mesh(id, MeshBuffers::of(mesh)),
        Asset::Mesh(_, None) => Ready::Lost,
    }
}

#[pyclass(frozen, get_all, module = "trackside._core")]
pub struct Image {
    index: usize,
    name: String,
    key: String,
    srgb: bool,
    mean: [f32; 4],
    file: Py<PyBytes>,
    extension: &'static str,
}

#[pyclass(frozen, module = "trackside._core")]
pub struct Mesh {
    #[pyo3(get)]
    index: usize,
    #[pyo3(get)]
    name: String,
    #[pyo3(get)]
    counts: [usize; 2],
    #[pyo3(get)]
    stamp: String,
    buffers: Mutex<Receiver<Option<Buffer>>>,
}

#[pymethods]
impl Mesh {
    fn next_attribute(&self, py: Python) -> PyResult<Option<Py<Attribute>>> {
        let next = py.detach(|| self.buffers.lock().unwrap_or_else(PoisonError::into_inner).recv());
        let next = next
            .map_err(|_| refused(format!("{}: decoding it hit a bug in Trackside; please report this", self.name)))?;
        Ok(to_python(py, next)?.pop())
    }
}

#[pyclass(frozen, module = "trackside._core")]
pub struct Stream {
    scene: Arc<core::Scene>,
    stream: Mutex<core::Stream<Ready>>,
}

impl Stream {
    pub fn new(scene: Arc<core::Scene>, wanted: &[bool]) -> Self {
        let stream = core::Stream::new(&scene, |mesh| wanted.get(mesh.0) != Some(&false), prepare);
        Self { scene, stream: Mutex::new(stream) }
    }

    fn lock(&self) -> MutexGuard<'_, core::Stream<Ready>> {
        self.stream.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Stream {
    #[getter]
    fn remaining(&self) -> usize {
        self.lock().remaining()
    }

    #[getter]
    fn image_count(&self) -> usize {
        self.scene.plan.textures.len()
    }

    fn poll(&self, py: Python, timeout: f64) -> PyResult<Option<Py<PyAny>>> {
        let plan = &self.scene.plan;
        Ok(match py.detach(|| self.lock().poll(Duration::try_from_secs_f64(timeout).unwrap_or_default())) {
            Some(Ready::Image(id, file)) => {
                Some(Py::new(py, file.into_image(py, id.0, plan[id].name.clone()))?.into_any())
            }
            Some(Ready::Mesh(id, mesh)) => {
                let MeshBuffers { counts, stamp, buffers } = crate::trees::skeleton_buffers(plan, id).unwrap_or(mesh);
                let name = plan[id].name.clone();
                let mesh = Mesh { index: id.0, name, counts, stamp, buffers: Mutex::new(buffers) };
                Some(Py::new(py, mesh)?.into_any())
            }
            Some(Ready::Lost) | None => None,
        })
    }

    fn report(&self) -> PyResult<(Vec<String>, String)> {
        self.scene.check_archives().map_err(refused)?;
        let mut report = self.scene.plan.report.clone();
        report.merge(self.lock().report.clone());
        Ok((report.warnings().map(Into::into).collect(), report.to_string()))
    }
}
