//! Reading a source on a thread of its own, so that Blender stays responsive and can cancel it.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use trackside_scene::{self as core, Progress, Season};
use trackside_source::GameFiles;

use crate::request::{Request, track_token};
use crate::scene::Scene;
use crate::stream::{Image, ImageFile};
use crate::{record, refused};

type Delivery = Box<dyn FnOnce(Python) -> PyResult<Py<PyAny>> + Send>;

/// Work under way. Dropping it cancels it.
#[pyclass(frozen, generic, module = "trackside._core")]
pub struct Task {
    progress: Arc<Progress>,
    result: Mutex<Receiver<core::Result<Delivery>>>,
}

impl Task {
    fn start<T: Send + 'static>(
        work: impl FnOnce(&Progress) -> core::Result<T> + Send + 'static,
        deliver: fn(Python, T) -> PyResult<Py<PyAny>>,
    ) -> PyResult<Self> {
        let (progress, (sender, receiver)) = (Arc::<Progress>::default(), channel());
        let watched = progress.clone();
        std::thread::Builder::new().name("trackside".into()).spawn(move || {
            let _ =
                sender.send(work(&watched).map(|result| Box::new(move |py: Python| deliver(py, result)) as Delivery));
        })?;
        Ok(Self { progress, result: Mutex::new(receiver) })
    }
}

#[pymethods]
impl Task {
    /// The result, or `None` if it is not ready within `timeout` seconds.
    fn poll(&self, py: Python, timeout: f64) -> PyResult<Option<Py<PyAny>>> {
        let timeout = Duration::try_from_secs_f64(timeout).unwrap_or_default();
        match py.detach(|| self.result.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(timeout)) {
            Ok(result) => result.map_err(refused)?(py).map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(PyValueError::new_err("the result was already taken")),
        }
    }

    /// The result, however long it takes. Ctrl-C cancels the work.
    fn wait(&self, py: Python) -> PyResult<Py<PyAny>> {
        loop {
            if let Some(result) = self.poll(py, 0.05)? {
                return Ok(result);
            }
            py.check_signals().inspect_err(|_| self.cancel())?;
        }
    }

    /// The current stage, and the fraction of it that is done.
    #[getter]
    fn progress(&self) -> (&'static str, f32) {
        self.progress.current()
    }

    /// Stops the work.
    fn cancel(&self) {
        self.progress.cancel();
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.cancel();
    }
}

#[pyfunction]
pub fn load(path: PathBuf, request: &Request) -> PyResult<Task> {
    let request = request.0.clone();
    Task::start(
        move |progress| GameFiles::open(&path)?.plan(&request, progress),
        |py, scene| Scene(Arc::new(scene)).into_py_any(py),
    )
}

#[pyfunction]
#[pyo3(signature = (path, language = String::new()))]
pub fn places(path: PathBuf, language: String) -> PyResult<Task> {
    Task::start(move |progress| GameFiles::open(&path)?.describe(&language, progress), |py, places| record(py, &places))
}

#[pyfunction]
pub fn verify(path: PathBuf) -> PyResult<Task> {
    Task::start(
        move |progress| GameFiles::open(&path)?.verify(progress),
        |py, audit| (audit.faults(), audit.to_string(), record(py, &audit)?).into_py_any(py),
    )
}

#[pyclass(frozen, get_all, module = "trackside._core")]
pub struct Overview {
    name: String,
    track: String,
    region: [f64; 4],
    suggested: [f64; 4],
    size: [u32; 2],
    image: Py<Image>,
    roads: Py<PyAny>,
    warnings: Vec<String>,
}

#[pyfunction]
pub fn overview(path: PathBuf, season: usize) -> PyResult<Task> {
    let season = *Season::ALL.get(season).ok_or_else(|| PyValueError::new_err("there are four seasons"))?;
    Task::start(
        move |progress| GameFiles::open(&path)?.overview(season, progress),
        |py, core::Overview { track, region, suggested, picture, roads, report, .. }| {
            let (region, suggested, size) = (region.into(), suggested.into(), picture.size());
            let image = Py::new(py, ImageFile::of(picture).into_image(py, 0, format!("{} Map", track.name)))?;
            let roads = record(py, &roads)?;
            let warnings = report.warnings().map(Into::into).collect();
            Overview { track: track_token(&track), name: track.name, region, suggested, size, image, roads, warnings }
                .into_py_any(py)
        },
    )
}
