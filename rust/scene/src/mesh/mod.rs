//! Triangle meshes that are valid by construction.

mod clean;
mod edges;
mod twins;
mod weld;

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;

pub use edges::Edges;
pub use weld::Welded;

/// What a vertex does when its model is laid on a spline piece.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bend {
    /// It follows the piece's rigid transform.
    #[default]
    Rigid,
    /// It follows the curve, and heights follow the curve's Up.
    Banked,
    /// It follows the curve, and heights stay vertical.
    Upright,
}

crate::key_bytes!(
    enum Bend {
        Rigid = 0,
        Banked = 1,
        Upright = 2,
    }
);

/// Unchecked triangles of one material, in scene axes, as a reader decoded them.
#[derive(Debug, Clone, Default)]
pub struct Part {
    /// Vertex positions.
    pub positions: Vec<DVec3>,
    /// Vertex normals of any length, or none. Zero ones are replaced by those of their faces.
    pub normals: Vec<Vec3>,
    /// UV sets by number, with v running up the image.
    pub uvs: BTreeMap<u8, Vec<Vec2>>,
    /// Linear RGBA masks for each vertex, or none.
    pub colours: Vec<[u8; 4]>,
    /// Vertex numbers, anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// The material slot.
    pub slot: u16,
    /// What the part does on a spline piece.
    pub bend: Bend,
}

/// A mesh that Blender can take as it is: indices in range, finite values, no collapsed or repeated triangles.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mesh {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: BTreeMap<u8, Vec<Vec2>>,
    colours: Vec<[u8; 4]>,
    bends: Vec<Bend>,
    triangles: Vec<[u32; 3]>,
    slots: Vec<u16>,
    two_sided: BTreeSet<u16>,
    is_split_at_seams: bool,
}

/// A mesh taken apart. Each list is as the method of [`Mesh`] with its name describes it.
#[allow(missing_docs)]
pub struct Lists {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: BTreeMap<u8, Vec<Vec2>>,
    pub colours: Vec<[u8; 4]>,
    pub bends: Vec<Bend>,
    pub triangles: Vec<[u32; 3]>,
    pub slots: Vec<u16>,
    pub is_split_at_seams: bool,
}

impl Mesh {
    /// An empty mesh whose vertices at one position were one vertex in the artist's file. An editor should get it
    /// [welded](Lists::welded).
    pub fn split_at_seams() -> Self {
        Self { is_split_at_seams: true, ..Self::default() }
    }

    /// Appends a part without its collapsed and repeated triangles and its unused vertices. Nothing is welded.
    ///
    /// On failure, which gives the cause as a clause, the mesh is unchanged.
    pub fn add(&mut self, mut part: Part) -> Result<(), &'static str> {
        part.check()?;
        if (self.triangles.len() + part.triangles.len()) * 3 > i32::MAX as usize {
            return Err("it has more triangles than one mesh can hold");
        }
        if part.clean() {
            self.two_sided.insert(part.slot);
        }

        let (start, end) = (self.positions.len(), self.positions.len() + part.positions.len());
        if start > 0 {
            part.triangles.as_flattened_mut().iter_mut().for_each(|vertex| *vertex += start as u32);
        }
        append(&mut self.triangles, part.triangles);
        self.slots.resize(self.triangles.len(), part.slot);
        self.positions
            .par_extend(part.positions.par_iter().with_min_len(Part::GRAIN).map(|position| position.as_vec3()));
        append(&mut self.normals, part.normals);
        for (set, uvs) in part.uvs {
            let own = self.uvs.entry(set).or_default();
            own.resize(start, Vec2::ZERO);
            append(own, uvs);
        }
        self.uvs.values_mut().for_each(|uvs| uvs.resize(end, Vec2::ZERO));
        if !part.colours.is_empty() {
            self.colours.resize(start, [u8::MAX; 4]);
            append(&mut self.colours, part.colours);
        } else if !self.colours.is_empty() {
            self.colours.resize(end, [u8::MAX; 4]);
        }
        if part.bend != Bend::Rigid || !self.bends.is_empty() {
            self.bends.resize(start, Bend::Rigid);
            self.bends.resize(end, part.bend);
        }
        Ok(())
    }

    /// Its lists, without copying them.
    pub fn into_lists(self) -> Lists {
        let Self { positions, normals, uvs, colours, bends, triangles, slots, is_split_at_seams, .. } = self;
        Lists { positions, normals, uvs, colours, bends, triangles, slots, is_split_at_seams }
    }

    /// Vertex positions.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Unit vertex normals.
    pub fn normals(&self) -> &[Vec3] {
        &self.normals
    }

    /// UV sets by number, each with a value for every vertex.
    pub fn uvs(&self) -> &BTreeMap<u8, Vec<Vec2>> {
        &self.uvs
    }

    /// Linear RGBA masks for each vertex; empty if no part has them.
    pub fn colours(&self) -> &[[u8; 4]] {
        &self.colours
    }

    /// What each vertex does on a spline piece; empty if all are rigid.
    pub fn bends(&self) -> &[Bend] {
        &self.bends
    }

    /// Vertex numbers, anticlockwise from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Whether a slot lost triangles that lay on others, as the backs of faces do. Its faces must show from both sides.
    pub fn is_two_sided(&self, slot: u16) -> bool {
        self.two_sided.contains(&slot)
    }

    /// The material slot of each triangle.
    pub fn slots(&self) -> &[u16] {
        &self.slots
    }
}

/// The first part of a mesh is often its only one, and need not be copied.
fn append<T>(list: &mut Vec<T>, mut more: Vec<T>) {
    if list.is_empty() {
        *list = more;
    } else {
        list.append(&mut more);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn part(positions: &[[f64; 3]], triangles: &[[u32; 3]]) -> Part {
        Part {
            positions: positions.iter().map(|&p| p.into()).collect(),
            triangles: triangles.into(),
            ..Part::default()
        }
    }

    const CORNER: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

    #[test]
    fn keeps_one_face_of_each_repeated_set_and_none_without_area() {
        let positions = [&CORNER[..], &CORNER, &[[2.0, 0.0, 0.0]]].concat();
        let mut mesh = Mesh::default();
        mesh.add(part(&positions, &[[0, 1, 2], [1, 2, 0], [3, 5, 4], [0, 1, 6], [0, 0, 1], [0, 3, 1]])).unwrap();
        assert_eq!(mesh.triangles(), [[0, 1, 2]]);
        assert!(mesh.positions().len() == 3 && mesh.is_two_sided(0));
    }

    #[test]
    fn equal_faces_of_different_parts_both_stay() {
        let mut mesh = Mesh::default();
        mesh.add(part(&CORNER, &[[0, 1, 2]])).unwrap();
        mesh.add(Part { slot: 1, ..part(&CORNER, &[[0, 1, 2]]) }).unwrap();
        assert_eq!(mesh.triangles(), [[0, 1, 2], [3, 4, 5]]);
        assert_eq!(mesh.slots(), [0, 1]);
    }

    #[test]
    fn a_zero_normal_takes_its_face_normal() {
        let mut mesh = Mesh::default();
        mesh.add(Part { normals: vec![Vec3::ZERO, Vec3::X * 2.0, Vec3::NAN], ..part(&CORNER, &[[0, 1, 2]]) }).unwrap();
        assert_eq!(mesh.normals(), [Vec3::Z, Vec3::X, Vec3::Z]);
    }

    #[test]
    fn attributes_that_only_some_parts_have_cover_every_vertex() {
        let plain = || part(&CORNER, &[[0, 1, 2]]);
        let uvs = BTreeMap::from([(3, vec![Vec2::ONE; 3])]);
        let mut mesh = Mesh::default();
        for part in [plain(), Part { uvs, colours: vec![[1; 4]; 3], bend: Bend::Upright, ..plain() }, plain()] {
            mesh.add(part).unwrap();
        }
        assert_eq!(mesh.uvs()[&3], [[Vec2::ZERO; 3], [Vec2::ONE; 3], [Vec2::ZERO; 3]].concat());
        assert_eq!(mesh.colours(), [[[255; 4]; 3], [[1; 4]; 3], [[255; 4]; 3]].concat());
        assert_eq!(mesh.bends(), [[Bend::Rigid; 3], [Bend::Upright; 3], [Bend::Rigid; 3]].concat());
    }

    #[test]
    fn a_bad_part_is_refused_and_changes_nothing() {
        let mut mesh = Mesh::default();
        assert!(mesh.add(part(&CORNER, &[[0, 1, 3]])).is_err());
        assert!(mesh.add(part(&[[f64::NAN; 3], [1e300; 3], [0.0; 3]], &[[0, 1, 2]])).is_err());
        assert_eq!(mesh, Mesh::default());
    }
}
