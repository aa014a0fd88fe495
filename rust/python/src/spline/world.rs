//! The live solver.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use pyo3::prelude::*;
use trackside_scene::Bounds;
use trackside_spline::Aspects;
use trackside_spline::world::{self, Curve, Id};

use super::arrays::{Any, rows};
use super::curve::{Spline, unwrapped};
use super::junction::Junction;
use super::layout::{Layout, export_layout};
use super::source::{Source, Terrain, library_of};
use crate::refused;

/// Styled curves and their ground, kept built as they change.
#[pyclass(module = "trackside.spline")]
#[derive(Default)]
pub struct World {
    world: world::World,
    origins: BTreeMap<Id, DVec3>,
}

/// A curve's layout, or why it has none.
#[derive(IntoPyObject)]
enum Outcome {
    Built(Layout),
    Failed(String),
}

#[pymethods]
impl World {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces a curve. Returns the ground that it reads, if any.
    #[pyo3(signature = (uid, name, style, splines, sources, *, scene, ground, origin, aspects, not_ground, own_meshes = BTreeSet::new()))]
    #[expect(clippy::too_many_arguments, reason = "they are keyword arguments in Python")]
    fn set(
        &mut self,
        uid: Id,
        name: &str,
        style: &Any,
        splines: Vec<PyRef<Spline>>,
        sources: BTreeMap<String, PyRef<Source>>,
        scene: Id,
        ground: Option<Id>,
        origin: [f64; 3],
        aspects: Aspects,
        not_ground: BTreeSet<(String, usize)>,
        own_meshes: BTreeSet<Id>,
    ) -> PyResult<Option<Id>> {
        let (style, splines) = (pythonize::depythonize(style).map_err(refused)?, unwrapped(&splines));
        let (name, library, origin) = (name.into(), library_of(Some(sources)), origin.into());
        let curve = Curve { name, scene, ground, style, splines, origin, library, aspects, not_ground, own_meshes };
        let in_use = curve.ground_in_use();
        self.world.set(uid, curve);
        self.origins.insert(uid, origin);
        Ok(in_use)
    }

    fn set_dragging(&mut self, is_dragging: bool) {
        self.world.set_dragging(is_dragging);
    }

    fn remove(&mut self, uid: Id) {
        self.world.remove(uid);
        self.origins.remove(&uid);
    }

    fn set_meshes(&mut self, uids: Vec<Id>, corners: &Any) -> PyResult<()> {
        for (uid, corners) in uids.into_iter().zip(rows::<f64, [DVec3; 8]>(corners, "corners")?) {
            self.world.set_mesh(uid, corners.into_iter().collect());
        }
        Ok(())
    }

    fn remove_mesh(&mut self, uid: Id) {
        self.world.set_mesh(uid, Bounds::EMPTY);
    }

    fn set_ground(&mut self, ground: Id, members: Vec<Id>) {
        self.world.set_ground(ground, members);
    }

    fn meshes_under(&self, ground: Id, points: &Any) -> PyResult<Vec<Id>> {
        Ok(self.world.meshes_under(ground, rows::<f64, DVec3>(points, "points")?.into_iter().collect()))
    }

    fn junctions(&self, uid: Id) -> Vec<Junction> {
        self.world.junctions(uid).into_iter().map(Junction::from).collect()
    }

    /// Builds what has changed. `read_mesh` is called on this thread.
    fn rebuild(&mut self, py: Python, read_mesh: Py<PyAny>) -> PyResult<Vec<(Id, Outcome)>> {
        let mut failure = None;
        let mut read = |uid: Id| {
            let terrain = Python::attach(|py| Ok(read_mesh.bind(py).call1((uid,))?.cast::<Terrain>()?.get().0.clone()));
            terrain.map_err(|error: PyErr| failure = Some(error)).ok()
        };
        let results = py.detach(|| self.world.rebuild(&mut read));
        failure.map_or(Ok(()), Err)?;
        let export = |(uid, result): (Id, trackside_spline::Result<_>)| match result {
            Ok(layout) => Ok((uid, Outcome::Built(export_layout(py, layout, self.origins[&uid])?))),
            Err(error) => Ok((uid, Outcome::Failed(error.to_string()))),
        };
        results.into_iter().map(export).collect()
    }
}
