//! Tracing along the roads of a scene, for the add-on.

use glam::DVec3;
use pyo3::prelude::*;
use trackside_spline::road::{self, Kind, Line, Side, Trace};
use trackside_spline::{Error, Ground};

use super::arrays::{Any, export, rows};
use super::curve::Spline;
use super::source::Terrain;
use crate::refused;

#[pyclass(frozen, module = "trackside._core")]
pub struct RoadNetwork(road::Network);

#[pymethods]
impl RoadNetwork {
    #[new]
    fn new(points: &Any, lines: Vec<(usize, bool, String, bool)>) -> PyResult<Self> {
        let all = rows::<f64, DVec3>(points, "points")?;
        let mut rest = &all[..];
        let line = |(count, closed, kind, is_one_way): (usize, bool, String, bool)| {
            let kind = match kind.as_str() {
                "RACE_LINE" | "SHORTCUT" => Kind::Race,
                "TRAIN_LINE" => Kind::Railway,
                _ if is_one_way => Kind::Carriageway,
                _ => Kind::Road,
            };
            let own = rest.split_off(..count).ok_or_else(|| refused("the lines have more points than are given"))?;
            Ok(Line { points: own.into(), closed, kind })
        };
        let lines = lines.into_iter().map(line).collect::<PyResult<_>>()?;
        Ok(Self(points.py().detach(|| road::Network::new(lines))))
    }

    fn nearest(&self, place: [f64; 3], reach: f64) -> Option<[f64; 3]> {
        self.0.nearest(place.into(), reach).map(Into::into)
    }

    fn pick(&self, eye: [f64; 3], direction: [f64; 3]) -> Option<[f64; 3]> {
        self.0.pick(eye.into(), direction.into()).map(Into::into)
    }

    fn trace(&self, ends: [[f64; 3]; 2], side: &str, offset: f64, has_openings: bool, read: &Any) -> PyResult<Course> {
        let side = match side {
            "LEFT" => Side::Left,
            "CENTRE" => Side::Centre,
            "RIGHT" => Side::Right,
            _ => return Err(refused(format!("{side:?} is no side of a road"))),
        };
        let mut failure = None;
        let mut shape = |line: usize| {
            let spline = read.call1((line,)).and_then(|own| Ok(own.extract::<PyRef<Spline>>()?.0.clone()));
            spline.map_err(|error| Error::Curve(failure.insert(error).to_string()))
        };
        let traced = self.0.trace(&Trace { ends: ends.map(DVec3::from), side, offset, has_openings }, &mut shape);
        traced.map(Course).map_err(|error| failure.unwrap_or_else(|| refused(error)))
    }
}

#[pyclass(frozen, module = "trackside._core")]
pub struct Course(road::Course);

#[pymethods]
impl Course {
    fn points(&self, py: Python) -> PyResult<Py<PyAny>> {
        export::<f64, _>(py, self.0.points().collect(), &[3])
    }

    fn splines(&self, py: Python, ground: Vec<PyRef<Terrain>>) -> Vec<Spline> {
        let ground = Ground { terrain: ground.iter().map(|own| own.0.clone()).collect(), origin: DVec3::ZERO };
        py.detach(|| self.0.splines(&ground)).into_iter().map(Spline).collect()
    }
}
