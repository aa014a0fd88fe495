//! What styles name: modules and profiles.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_2;
use std::sync::{Arc, Mutex};

use glam::{DMat3, DVec3, Vec3};
use rustc_hash::FxHashMap;
use trackside_scene::{Bounds, Key};

use crate::curve::Spline;
use crate::mesh::{PolyMesh, Topology};
use crate::posts::Posts;
use crate::style::{Axis, Up};
use crate::{Error, Result};

/// Sources by name.
pub type Library = BTreeMap<String, Arc<Source>>;

/// What a [`Source`] is made from.
#[derive(Debug, Clone, Default)]
pub struct SourceParts {
    /// Meshes in one space, which are laid together: a wall, its decals, its winter version.
    pub meshes: Vec<PolyMesh>,
    /// Splines in the XY plane, for a profile.
    pub outlines: Vec<Spline>,
    /// The extent of whatever else an instance of it shows.
    pub bounds: Bounds,
    /// The extent along X that it takes up, if that is not its bounds.
    pub range: Option<[f64; 2]>,
    /// Named points for wires.
    pub anchors: BTreeMap<String, DVec3>,
}

/// A module or a profile. Keep it between builds: it remembers the cut copies of its meshes.
#[derive(Debug)]
pub struct Source {
    pub(crate) parts: SourceParts,
    pub(crate) templates: Templates,
    /// Its end posts, if it has any, by the matrix that it is laid with.
    pub(crate) posts: Mutex<FxHashMap<Key, Option<Arc<Posts>>>>,
    /// Whether its meshes are all that it shows.
    pub(crate) is_plain: bool,
}

/// The templates made from a source so far.
#[derive(Debug, Default)]
pub(crate) struct Templates(pub Mutex<FxHashMap<Key, Arc<Template>>>);

/// A place along the module at which the path is evaluated once for many vertices.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Station {
    pub at: DVec3,
    /// Whether the station is the centre of a rigid island. Otherwise only its X counts.
    pub rigid: bool,
}

/// A module's mesh, cut as finely as a bend needs and sorted for bending.
#[derive(Debug)]
pub(crate) struct Template {
    pub key: Key,
    pub topology: Topology,
    pub stations: Vec<Station>,
    /// Each vertex's station, and its position relative to that.
    pub vertices: Vec<(u32, Vec3)>,
    /// Each distinct normal of each vertex, sorted by vertex.
    pub normals: Vec<(u32, Vec3)>,
    /// Each corner's place in `normals`.
    pub corner_normals: Vec<u32>,
}

impl Source {
    /// Checks the parts and measures them.
    pub fn new(mut parts: SourceParts) -> Result<Self> {
        parts.meshes = parts.meshes.into_iter().map(PolyMesh::checked).collect::<Result<_>>()?;
        parts.outlines.iter().try_for_each(Spline::check)?;
        let corners = [parts.bounds.min, parts.bounds.max].into_iter().filter(|_| parts.bounds != Bounds::EMPTY);
        let finite = corners.chain(parts.anchors.values().copied()).all(|point| point.is_finite());
        if !finite || !parts.range.iter().flatten().all(|x| x.is_finite()) {
            return Err(Error::Mesh("its bounds, range or anchors are not finite numbers".into()));
        }
        let is_plain = parts.bounds.is_empty();
        parts.bounds = parts.meshes.iter().map(PolyMesh::bounds).fold(parts.bounds, Bounds::union);
        Ok(Self { parts, templates: Templates::default(), posts: Mutex::default(), is_plain })
    }

    /// Its meshes.
    pub fn meshes(&self) -> &[PolyMesh] {
        &self.parts.meshes
    }

    /// The box that holds it.
    pub fn bounds(&self) -> Bounds {
        self.parts.bounds
    }
}

/// Finds a source, or says what is missing. `what` is "module" or "profile".
pub(crate) fn find<'a>(library: &'a Library, name: &str, what: &str) -> Result<&'a Source, String> {
    match library.get(name) {
        Some(source) => Ok(source),
        None if name.is_empty() => Err(format!("no {what} is chosen")),
        None => Err(format!("there is no {what} named \"{name}\"")),
    }
}

/// The rotation that turns `up` onto Z, then `forward` onto X, then by quarter turns about X, Y and Z. It is exact.
pub(crate) fn orientation(up: Up, forward: Axis, quarter_turns: [i32; 3]) -> DMat3 {
    let turn = |[x, y, z]: [i32; 3]| {
        let [x, y, z] = [x, y, z].map(|turns| f64::from(turns % 4) * FRAC_PI_2);
        DMat3::from_rotation_z(z) * DMat3::from_rotation_y(y) * DMat3::from_rotation_x(x)
    };
    let onto_x = match forward {
        Axis::X => [0, 0, 0],
        Axis::Y => [0, 0, -1],
        Axis::Z => [0, 1, 0],
        Axis::NegativeX => [0, 0, 2],
        Axis::NegativeY => [0, 0, 1],
        Axis::NegativeZ => [0, -1, 0],
    };
    let onto_z = match up {
        Up::Z => [0, 0, 0],
        Up::Y => [1, 0, 0],
        Up::X => [0, -1, 0],
        Up::NegativeZ => [2, 0, 0],
        Up::NegativeY => [-1, 0, 0],
        Up::NegativeX => [0, 1, 0],
    };
    DMat3::from_cols_array(&(turn(quarter_turns) * turn(onto_x) * turn(onto_z)).to_cols_array().map(f64::round))
}
