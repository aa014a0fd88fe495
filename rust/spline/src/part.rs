//! What a layout hands over: meshes and instances, with keys that tell what has changed since the last build.

use std::borrow::Cow;
use std::fmt::Debug;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Mat4, Vec2};
use trackside_scene::{Bounds, Key};

use crate::mesh::{PolyMesh, Topology, Vertices};

/// A part's origin is a multiple of this many metres, so that it is exact in single precision and seldom moves.
const ORIGIN_GRID: f64 = 256.0;
/// Within this many metres of a part's origin, single precision is finer than 0.05 mm.
const EXTENT: f64 = 768.0;

/// One object's worth of a layer. A long layer has several, so that an edit rewrites only some.
#[derive(Debug, Clone)]
pub struct Part {
    /// The layer, by its place in the style.
    pub layer: usize,
    /// The source whose materials it has, or that it instances. Round wires have none.
    pub source: Option<String>,
    /// Which of the source's meshes it is made from.
    pub mesh: usize,
    /// A material that replaces the source's.
    pub material: Option<String>,
    /// Where its zero lies in the curve's coordinates.
    pub origin: DVec3,
    /// The mesh or the instances.
    pub geometry: Geometry,
}

/// Roughly where a part runs, in the curve's coordinates.
pub(crate) struct Course {
    pub ends: [DVec3; 2],
    pub bounds: Bounds,
}

impl Part {
    pub(crate) fn course(&self) -> Course {
        let places = match &self.geometry {
            Geometry::Mesh(surface) => surface.content.places(),
            Geometry::Instances(copies) => copies.transforms.iter().map(|at| at.w_axis.truncate().as_dvec3()).collect(),
        };
        let ends = [places.first(), places.last()].map(|place| self.origin + place.copied().unwrap_or_default());
        Course { ends, bounds: places.iter().map(|place| self.origin + *place).collect() }
    }
}

/// What a part holds.
#[derive(Debug, Clone)]
pub enum Geometry {
    /// A mesh.
    Mesh(Surface),
    /// Copies of the whole source.
    Instances(Instances),
}

/// Copies of a source.
#[derive(Debug, Clone, Default)]
pub struct Instances {
    /// From the source to the part. They may shear and mirror.
    pub transforms: Vec<Mat4>,
    /// The tint values of each, or none.
    pub variation: Vec<Vec2>,
}

impl Instances {
    /// Equal keys mean equal instances.
    pub fn key(&self) -> Key {
        Key::of((bytemuck::cast_slice::<_, u8>(&self.transforms), bytemuck::cast_slice::<_, u8>(&self.variation)))
    }

    /// Shares out copies of a source among parts.
    pub(crate) fn parts(copies: &[(DAffine3, Option<Vec2>)]) -> impl Iterator<Item = (DVec3, Geometry)> {
        chunks(copies, |copy| copy.0.translation, |_| 0).map(|(origin, copies)| {
            let local =
                |(transform, _): &(DAffine3, _)| (DAffine3::from_translation(-origin) * *transform).as_affine3a();
            let transforms = copies.iter().map(|copy| local(copy).into()).collect();
            let variation = copies.iter().filter_map(|copy| copy.1).collect();
            (origin, Geometry::Instances(Self { transforms, variation }))
        })
    }
}

/// A mesh whose arrays are made when they are asked for, so that a caller pays only for those whose key has changed.
#[derive(Debug, Clone)]
pub struct Surface {
    /// Equal keys mean equal results of [`Surface::topology`].
    pub topology_key: Key,
    /// Equal keys mean equal results of [`Surface::vertices`].
    pub vertices_key: Key,
    pub(crate) content: Arc<dyn MeshArrays>,
}

/// What makes a surface's arrays.
pub(crate) trait MeshArrays: Debug + Send + Sync {
    fn topology(&self) -> Topology;
    fn vertices(&self) -> Vertices;
    fn corner_count(&self) -> usize;
    /// Points along the mesh, in the order of its pieces.
    fn places(&self) -> Cow<'_, [DVec3]>;

    /// The mesh, if it is made already, as those of extrusions and decals are.
    fn finished(&self) -> Option<&PolyMesh> {
        None
    }

    /// As [`Surface::welded`].
    fn welded(&self, _tints: &str) -> Option<PolyMesh> {
        None
    }
}

impl MeshArrays for PolyMesh {
    fn topology(&self) -> Topology {
        Topology::of(self)
    }

    fn vertices(&self) -> Vertices {
        let positions = self.positions.iter().map(|position| position.as_vec3()).collect();
        Vertices { positions, normals: self.normals.clone(), normals_at_corners: true }
    }

    fn corner_count(&self) -> usize {
        self.corners.len()
    }

    fn places(&self) -> Cow<'_, [DVec3]> {
        Cow::Borrowed(&self.positions)
    }

    fn finished(&self) -> Option<&PolyMesh> {
        Some(self)
    }
}

impl Surface {
    /// A mesh in the curve's coordinates, and the origin that it is moved to.
    pub(crate) fn finished(mut mesh: PolyMesh) -> (DVec3, Geometry) {
        let origin = origin_near(mesh.bounds().centre());
        mesh.positions.iter_mut().for_each(|position| *position -= origin);
        let key = Key::of(&mesh);
        (origin, Geometry::Mesh(Self { topology_key: key, vertices_key: key, content: Arc::new(mesh) }))
    }

    /// The surface with its bent pieces joined to each other; nothing if it has none.
    ///
    /// Its tint values become an attribute that is called `tints`, since a vertex on a joint has two.
    pub fn welded(&self, tints: &str) -> Option<Self> {
        let mesh = self.content.welded(tints)?;
        let key = Key::of(&mesh);
        Some(Self { topology_key: key, vertices_key: key, content: Arc::new(mesh) })
    }

    /// How many face corners it has, without making them.
    pub fn corner_count(&self) -> usize {
        self.content.corner_count()
    }

    /// Its faces, edges and attributes.
    pub fn topology(&self) -> Topology {
        self.content.topology()
    }

    /// Its positions and normals.
    pub fn vertices(&self) -> Vertices {
        self.content.vertices()
    }
}

fn origin_near(point: DVec3) -> DVec3 {
    (point / ORIGIN_GRID).round() * ORIGIN_GRID + 0.0
}

/// Divides items, in order, into parts with an origin near them and at most about 250,000 corners.
pub(crate) fn chunks<T>(
    mut items: &[T],
    position: impl Fn(&T) -> DVec3,
    corners: impl Fn(&T) -> usize,
) -> impl Iterator<Item = (DVec3, &[T])> {
    std::iter::from_fn(move || {
        let origin = origin_near(position(items.first()?));
        let mut total = 0;
        let fits = |item: &&T| {
            total += corners(item);
            total <= 250_000 && (position(item) - origin).abs().max_element() < EXTENT
        };
        let count = items.iter().take_while(fits).count().max(1);
        Some((origin, items.split_off(..count)?))
    })
}
