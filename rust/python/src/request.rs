//! What to import, from Python's keyword arguments.

use glam::{DVec2, IVec2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use trackside_scene::{self as core, Categories, Focus, Key, OptionValues, Region, Seasons, Track};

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
    fn new(track: &str, origin: [f64; 3], fixtures: Vec<String>) -> Self {
        Self(core::Earlier { track: parse_track(track).unwrap_or_default(), origin: origin.into(), fixtures })
    }
}

/// What to import.
#[pyclass(frozen, module = "trackside._core")]
pub struct Request(pub core::Request);

#[pymethods]
impl Request {
    #[new]
    #[pyo3(signature = (
        *, region=None, place=None, radius=None, route=None, width=Focus::USUAL_WIDTH, cells=None, only=Vec::new(),
        without=Vec::new(), seasons=15, lod=0, lod_distance=None, bend_budget=None, include=Vec::new(),
        texture_limit=1024, decal_lift=0.0, language=String::new(), earlier=Vec::new(), **options,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        region: Option<[f64; 4]>,
        place: Option<String>,
        radius: Option<f64>,
        route: Option<u32>,
        width: f64,
        cells: Option<Vec<[i32; 2]>>,
        only: Vec<String>,
        without: Vec<String>,
        seasons: u8,
        lod: u8,
        lod_distance: Option<f64>,
        bend_budget: Option<u64>,
        include: Vec<String>,
        texture_limit: u32,
        decal_lift: f64,
        language: String,
        earlier: Vec<PyRef<Earlier>>,
        options: Option<Bound<PyDict>>,
    ) -> PyResult<Self> {
        let focuses = [
            place.map(|name| Focus::Place { name, radius }),
            route.map(|id| Focus::Route { id, width }),
            cells.map(|cells| Focus::Cells(cells.into_iter().map(IVec2::from).collect())),
        ];
        if focuses.iter().flatten().count() > 1 {
            return Err(PyValueError::new_err("only one of place, route and cells can be given"));
        }
        Ok(Self(core::Request {
            region: region.map(|[x0, y0, x1, y1]| Region::between(DVec2::new(x0, y0), DVec2::new(x1, y1))),
            focus: focuses.into_iter().flatten().next(),
            tile: None,
            categories: Categories { only, without },
            seasons: Seasons::from_bits(seasons),
            lod,
            lod_distance,
            bend_budget,
            texture_limit,
            decal_lift,
            language,
            options: game_options(&include, options)?,
            earlier: earlier.iter().map(|earlier| earlier.0.clone()).collect(),
        }))
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.0)
    }
}

fn game_options(include: &[String], given: Option<Bound<PyDict>>) -> PyResult<OptionValues> {
    let mut values = OptionValues::default();
    include.iter().try_for_each(|name| trackside_source::include(&mut values, name)).map_err(PyValueError::new_err)?;
    for (name, value) in given.iter().flatten() {
        let (name, value) = (name.extract::<String>()?, pythonize::depythonize(&value)?);
        trackside_source::set_option(&mut values, &name, value).map_err(PyValueError::new_err)?;
    }
    Ok(values)
}
