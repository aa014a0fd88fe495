//! Curves that meet.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use trackside_spline::junction::{self, Corridor};
use trackside_spline::{Aspects, Surroundings};

use super::arrays::Any;
use super::curve::{Spline, unwrapped};
use super::source::{Source, Terrain, ground_of, library_of};
use super::style::parse;
use crate::refused;

/// Curves by name, and the junctions between them.
#[pyclass(module = "trackside.spline")]
#[derive(Default)]
pub struct Network(pub junction::Network);

#[pymethods]
impl Network {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces a curve. Returns the others that it meets, or met before.
    #[pyo3(signature = (name, style, splines, sources = None, *, ground = None, origin = [0.0; 3], aspects = Aspects::new()))]
    #[expect(clippy::too_many_arguments, reason = "they are keyword arguments in Python")]
    fn set(
        &mut self,
        name: &str,
        style: &Any,
        splines: Vec<PyRef<Spline>>,
        sources: Option<BTreeMap<String, PyRef<Source>>>,
        ground: Option<Vec<PyRef<Terrain>>>,
        origin: [f64; 3],
        aspects: Aspects,
    ) -> PyResult<Vec<String>> {
        let (py, style, splines) = (style.py(), parse(style)?, unwrapped(&splines));
        let (library, ground) = (library_of(sources), ground_of(ground, origin));
        let surroundings = Surroundings { ground: ground.as_ref(), aspects, ..Surroundings::default() };
        let met = py.detach(|| {
            Corridor::new(&style, &splines, &library, &surroundings, origin.into())
                .map(|corridor| self.0.set(name, corridor))
        });
        Ok(met.map_err(refused)?.iter().map(|key| key.name.to_string()).collect())
    }

    /// Takes a curve out. Returns the others that it met.
    fn remove(&mut self, name: &str) -> Vec<String> {
        self.0.set(name, None).iter().map(|key| key.name.to_string()).collect()
    }

    /// The junctions of one curve, or all of them.
    #[pyo3(signature = (name = None))]
    fn junctions(&self, name: Option<&str>) -> Vec<Junction> {
        let found = name.map_or_else(|| self.0.junctions(), |name| self.0.junctions_of(&name.into()));
        found.into_iter().map(Junction::from).collect()
    }
}

/// Where two splines meet.
#[pyclass(frozen, get_all, module = "trackside.spline")]
pub struct Junction {
    curves: [String; 2],
    splines: [usize; 2],
    cuts: [[f64; 2]; 2],
    midpoint: [f64; 3],
    angle: f64,
    crossings: usize,
}

impl From<&junction::Junction> for Junction {
    fn from(junction: &junction::Junction) -> Self {
        let junction::Junction { splines, cuts, midpoint, angle, crossings, .. } = *junction;
        let curves = junction.curves.each_ref().map(|key| key.name.to_string());
        Self { curves, splines, cuts, midpoint: midpoint.into(), angle, crossings }
    }
}
