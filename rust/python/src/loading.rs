//! Planning an import on a thread of its own, so that Blender stays responsive and can cancel it.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use glam::DVec2;
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use trackside_scene::{self as core, Include, Key, Progress, Region, Request, Seasons, Track, XRange};

use crate::refused;
use crate::scene::Scene;
use crate::trees::Level;

/// A track's identity as text that a `.blend` file can keep.
pub fn track_token(track: &Track) -> String {
    format!("{}:{}:{}", track.location, track.fingerprint, track.name)
}

fn parse_track(token: &str) -> Option<Track> {
    let mut fields = token.splitn(3, ':');
    let mut key = || u64::from_str_radix(fields.next()?, 16).ok().map(Key);
    Some(Track { location: key()?, fingerprint: key()?, name: fields.next()?.into() })
}

/// What an earlier import left in the scene.
#[pyclass(frozen, module = "trackside._core")]
pub struct Earlier(core::Earlier);

#[pymethods]
impl Earlier {
    #[new]
    fn new(track: &str, origin: [f64; 3], placements: Vec<(PyReadonlyArray1<i32>, u8)>) -> PyResult<Self> {
        let mut present = Vec::new();
        for (ids, seasons) in &placements {
            let ids = ids.as_slice()?.as_chunks::<2>().0.iter();
            present.extend(ids.map(|&id| (Key(bytemuck::cast(id)), Seasons::from_bits(*seasons))));
        }
        Ok(Self(core::Earlier {
            track: parse_track(track).unwrap_or_default(),
            origin: origin.into(),
            placements: present,
        }))
    }
}

/// An import being planned.
#[pyclass(frozen, module = "trackside._core")]
pub struct Loading {
    progress: Arc<Progress>,
    result: Mutex<Receiver<core::Result<core::Scene>>>,
}

#[pymethods]
impl Loading {
    #[new]
    #[pyo3(signature = (
        path, *, region=None, seasons=15, lod=0, include=Vec::new(), x_range="LOD_FILES", texture_limit=1024,
        decal_lift=0.0, level=None, earlier=Vec::new(),
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        path: PathBuf,
        region: Option<[f64; 4]>,
        seasons: u8,
        lod: u8,
        include: Vec<String>,
        x_range: &str,
        texture_limit: u32,
        decal_lift: f64,
        level: Option<PyRef<Level>>,
        earlier: Vec<PyRef<Earlier>>,
    ) -> PyResult<Self> {
        let request = Request {
            region: region.map(|[x0, y0, x1, y1]| Region::between(DVec2::new(x0, y0), DVec2::new(x1, y1))),
            seasons: Seasons::from_bits(seasons),
            lod,
            include: parse_include(&include)?,
            x_range: parse_x_range(x_range)?,
            texture_limit,
            decal_lift,
            level: level.map(|level| level.0).unwrap_or_default(),
            earlier: earlier.iter().map(|earlier| earlier.0.clone()).collect(),
            ..Request::default()
        };
        let (progress, (sender, receiver)) = (Arc::<Progress>::default(), channel());
        let watched = progress.clone();
        std::thread::Builder::new().name("trackside".into()).spawn(move || {
            let _ = sender.send(trackside_source::load(&path, &request, &watched));
        })?;
        Ok(Self { progress, result: Mutex::new(receiver) })
    }

    /// The scene, or `None` if it is not ready within `timeout` seconds.
    fn poll(&self, py: Python, timeout: f64) -> PyResult<Option<Scene>> {
        let timeout = Duration::try_from_secs_f64(timeout).unwrap_or_default();
        match py.detach(|| self.result.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(timeout)) {
            Ok(result) => result.map(|scene| Some(Scene(Arc::new(scene)))).map_err(refused),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(PyValueError::new_err("the scene was already taken")),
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

impl Drop for Loading {
    fn drop(&mut self) {
        self.cancel();
    }
}

fn parse_include(names: &[String]) -> PyResult<Include> {
    let mut include = Include::default();
    for name in names {
        *match name.as_str() {
            "GRASS" => &mut include.grass,
            "BACKDROPS" => &mut include.backdrops,
            "UNDERLAYS" => &mut include.underlays,
            "GATED" => &mut include.gated,
            _ => return Err(PyValueError::new_err(format!("{name:?} is not something that can be included"))),
        } = true;
    }
    Ok(include)
}

fn parse_x_range(name: &str) -> PyResult<XRange> {
    match name {
        "LOD_FILES" => Ok(XRange::LodFiles),
        "ALL_FILES" => Ok(XRange::AllFiles),
        "LOD0" => Ok(XRange::Lod0),
        "LIBRARY" => Ok(XRange::Library),
        _ => Err(PyValueError::new_err(format!("{name:?} is not an x range"))),
    }
}
