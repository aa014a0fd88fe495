//! Meshes as artists make them: n-gons, with normals and UVs at each corner.

mod cut;
mod fill;
mod topology;
mod weld;

use std::ops::Range;

use glam::{DMat3, DVec3, Vec3};
use trackside_scene::Bounds;
use trackside_scene::{KeyBytes, KeyHasher};

pub(crate) use fill::{area, contains, fill};
pub use topology::{Topology, Vertices};

use crate::{Error, Result};

/// What an attribute has a value for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Domain {
    /// Each vertex.
    Point,
    /// Each face.
    Face,
    /// Each corner of each face.
    Corner,
}

trackside_scene::key_bytes!(
    enum Domain {
        Point = 0,
        Face = 1,
        Corner = 2,
    }
);

/// Values that travel with a mesh, such as UVs and colours. They are blended where a face is cut.
#[derive(Debug, Clone, PartialEq)]
pub struct Attribute {
    /// Its name.
    pub name: String,
    /// The elements that have a value each.
    pub domain: Domain,
    /// Numbers in each value. Two for each corner make a UV map.
    pub width: usize,
    /// The values, one after another.
    pub values: Vec<f32>,
}

impl Attribute {
    /// A UV map with Blender's usual name.
    pub fn uv(values: Vec<f32>) -> Self {
        Self { name: "UVMap".into(), domain: Domain::Corner, width: 2, values }
    }

    /// The value of one vertex, face or corner.
    pub fn value(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }
}

/// A polygon mesh. Pass one made from outside data through [`PolyMesh::checked`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PolyMesh {
    /// Vertex positions.
    pub positions: Vec<DVec3>,
    /// The first corner of each face.
    pub face_starts: Vec<u32>,
    /// The vertex of each corner, anticlockwise from outside.
    pub corners: Vec<u32>,
    /// The normal of each corner; none for flat faces.
    pub normals: Vec<Vec3>,
    /// For each corner, whether the edge to the next corner is marked sharp; or none.
    pub sharp: Vec<bool>,
    /// The material slot of each face, or none.
    pub materials: Vec<u32>,
    /// For each vertex, whether it belongs to a part that must not bend; or none.
    pub rigid: Vec<bool>,
    /// Edges without a face. Only profiles use them.
    pub loose_edges: Vec<[u32; 2]>,
    /// UV maps, colours and whatever else travels along.
    pub attributes: Vec<Attribute>,
}

impl PolyMesh {
    /// The mesh with its optional arrays filled in and without faces that repeat a vertex, or why it is not a mesh.
    pub fn checked(mut self) -> Result<Self> {
        let fail = |cause: String| Err(Error::Mesh(cause));
        let (points, faces, corners) = (self.positions.len(), self.face_starts.len(), self.corners.len());
        if let Some(vertex) = self.positions.iter().position(|position| !position.abs().cmplt(DVec3::splat(1e9)).all())
        {
            return fail(format!("the position of vertex {vertex} is not a finite number"));
        }
        if self.corners.iter().chain(self.loose_edges.as_flattened()).any(|&vertex| vertex as usize >= points) {
            return fail("a face or an edge names a vertex that does not exist".into());
        }
        let first = self.face_starts.first().map_or(corners, |&start| start as usize);
        if first != 0 || (0..faces).any(|face| self.face(face).len() < 3) {
            return fail("its faces do not divide its corners into threes or more".into());
        }
        let optional = [
            ("normals", self.normals.len(), corners),
            ("sharp", self.sharp.len(), corners),
            ("materials", self.materials.len(), faces),
            ("rigid", self.rigid.len(), points),
        ];
        let attributes = self.attributes.iter().map(|attribute| {
            (&attribute.name[..], attribute.values.len(), self.count(attribute.domain) * attribute.width.max(1))
        });
        let given = optional.into_iter().filter(|(_, length, _)| *length > 0);
        if let Some((name, length, expected)) = given.chain(attributes).find(|(_, length, needed)| length != needed) {
            return fail(format!("\"{name}\" has {length} values where {expected} are needed"));
        }

        self.normals.resize(corners, Vec3::ZERO);
        self.sharp.resize(corners, false);
        self.materials.resize(faces, 0);
        self.rigid.resize(points, false);
        for face in 0..faces {
            let flat = self.face_normal(face).as_vec3();
            let range = self.face(face);
            self.normals[range].iter_mut().for_each(|normal| *normal = normal.normalize_or(flat));
        }
        let values = self.attributes.iter_mut().flat_map(|attribute| &mut attribute.values);
        values.filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
        Ok(self.with_faces(|face| {
            let mut vertices = self.corners[self.face(face)].to_vec();
            vertices.sort_unstable();
            vertices.windows(2).all(|pair| pair[0] != pair[1])
        }))
    }

    fn count(&self, domain: Domain) -> usize {
        match domain {
            Domain::Point => self.positions.len(),
            Domain::Face => self.face_starts.len(),
            Domain::Corner => self.corners.len(),
        }
    }

    /// The corners of a face.
    pub fn face(&self, face: usize) -> Range<usize> {
        self.face_starts[face] as usize..self.face_starts.get(face + 1).map_or(self.corners.len(), |&end| end as usize)
    }

    /// Each corner of a face, with the next one.
    pub fn sides(&self, face: usize) -> impl Iterator<Item = [usize; 2]> + use<> {
        let Range { start, end } = self.face(face);
        (start..end).map(move |corner| [corner, if corner + 1 == end { start } else { corner + 1 }])
    }

    /// The position of a corner.
    pub fn place(&self, corner: usize) -> DVec3 {
        self.positions[self.corners[corner] as usize]
    }

    /// The unit normal of a face.
    pub fn face_normal(&self, face: usize) -> DVec3 {
        let origin = self.place(self.face_starts[face] as usize);
        let fan = self.sides(face).map(|[a, b]| (self.place(a) - origin).cross(self.place(b) - origin));
        fan.sum::<DVec3>().normalize_or(DVec3::Z)
    }

    /// The box that holds the vertices.
    pub fn bounds(&self) -> Bounds {
        self.positions.iter().copied().collect()
    }

    /// The first UV map.
    pub fn uv_map(&self) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.domain == Domain::Corner && attribute.width == 2)
    }

    /// The mesh after a linear map. A reflection also reverses its faces, so that they still point outward.
    pub fn transformed(&self, matrix: DMat3) -> Self {
        let mut mesh = if matrix.determinant() < 0.0 { self.reversed() } else { self.clone() };
        let for_normals = matrix.inverse().transpose().as_mat3();
        mesh.positions.iter_mut().for_each(|position| *position = matrix * *position);
        mesh.normals.iter_mut().for_each(|normal| *normal = (for_normals * *normal).normalize_or(Vec3::Z));
        mesh
    }

    /// Adds a face from the vertex, normal and sharp flag of each corner. Attribute values are the caller's to add.
    pub(crate) fn push_face(&mut self, material: u32, corners: impl IntoIterator<Item = (usize, Vec3, bool)>) {
        self.face_starts.push(self.corners.len() as u32);
        self.materials.push(material);
        for (vertex, normal, sharp) in corners {
            self.corners.push(vertex as u32);
            self.normals.push(normal);
            self.sharp.push(sharp);
        }
    }
}

impl KeyBytes for PolyMesh {
    fn feed(&self, hasher: &mut KeyHasher) {
        hasher.write(bytemuck::cast_slice(&self.positions));
        hasher.write(bytemuck::cast_slice(&self.normals));
        (&self.face_starts, &self.corners, &self.materials, &self.loose_edges).feed(hasher);
        [&self.sharp, &self.rigid].into_iter().for_each(|flags| hasher.write(bytemuck::cast_slice(flags)));
        for Attribute { name, domain, width, values } in &self.attributes {
            (name, domain, width, bytemuck::cast_slice::<f32, u8>(values)).feed(hasher);
        }
    }
}
