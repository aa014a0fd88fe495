//! A group of placements, as the add-on reads it.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use trackside_scene::{self as core, Arrangement};

use crate::{arrays, layouts};

#[pyclass(frozen, module = "trackside._core")]
pub struct Group {
    pub scene: Arc<core::Scene>,
    pub index: usize,
}

impl Group {
    fn get(&self) -> &core::Group {
        &self.scene.plan.groups[self.index]
    }
}

#[pymethods]
impl Group {
    #[getter]
    fn name(&self) -> &str {
        &self.get().name
    }

    #[getter]
    fn category(&self) -> Vec<String> {
        self.get().category.clone()
    }

    #[getter]
    fn shown(&self) -> Vec<(usize, u8)> {
        self.get().shown.iter().map(|shown| (shown.model.0, shown.seasons.bits())).collect()
    }

    #[getter]
    fn count(&self) -> usize {
        self.get().count()
    }

    #[getter]
    fn is_rigid_run(&self) -> bool {
        matches!(self.get().layout, Arrangement::Run { is_rigid: true, .. })
    }

    fn arrays(&self, py: Python) -> PyResult<Py<PyDict>> {
        arrays::placements(py, self.get())
    }

    #[getter]
    fn is_run(&self) -> bool {
        matches!(self.get().layout, Arrangement::Run { .. })
    }

    fn ids<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u64>> {
        self.get().placements().map(|placement| placement.id.0).collect::<Vec<_>>().into_pyarray(py)
    }

    fn tints<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u64>> {
        let bits = self.get().placements().map(|placement| bytemuck::cast(placement.variation));
        bits.collect::<Vec<u64>>().into_pyarray(py)
    }

    fn lies_inside<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        self.scene.plan.lies_inside(self.get()).into_pyarray(py)
    }

    #[pyo3(signature = (chosen=None))]
    fn layouts(&self, py: Python, chosen: Option<PyReadonlyArray1<bool>>) -> PyResult<Vec<Py<PyAny>>> {
        let Some(chosen) = chosen else { return Ok(vec![layouts::to_object(py, &self.get().layout)?]) };
        let parts = self.scene.plan.part_of(self.get(), chosen.as_slice()?);
        parts.iter().map(|layout| layouts::to_object(py, layout)).collect()
    }
}
