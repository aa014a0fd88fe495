//! The formats of Shaun White Skateboarding: a level of cells in a `.forge` of version 26.
//!
//! Content comes in the modelling frame, with y up. The game has z up, so the writers exchange the two.

mod fixtures;
mod forge;
mod lzo2a;
mod material;
mod mesh;
mod realtree;

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3, Vec3Swizzles};

pub use fixtures::{Component, Lamp};
pub use forge::is_sample;
pub use material::{Hidden, Material, Pixels};
pub use realtree::{LeafCard, RealTree};

use crate::bytes::Bytes;
use crate::modelling::Mesh;
use crate::paint::Image;

/// The number by which objects refer to each other.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Id(u32);

/// The side of a world cell, in metres.
const CELL: f32 = 32.0;
/// The cell that holds what the others share.
const GLOBAL_CELL: &str = "Cell00000";

fn class(name: &str) -> u32 {
    crc32fast::hash(name.as_bytes())
}

struct Object {
    id: Id,
    class: u32,
    name: String,
    /// What follows the flag, id and class that open the body.
    fields: Vec<u8>,
}

impl Bytes {
    /// The start of an object that is stored inside another.
    fn inline(&mut self, name: &str) -> &mut Self {
        self.u32(0).u32(class(name))
    }

    /// A point or direction of the modelling frame.
    fn z_up(&mut self, value: Vec3) -> &mut Self {
        self.vec3(value.xzy())
    }
}

/// A level under construction.
#[derive(Default)]
pub struct Level {
    cells: BTreeMap<String, Vec<Object>>,
    /// The entry that is no cell, and holds the sun.
    root: Vec<Object>,
    objects: u32,
}

impl Level {
    fn object(&mut self, kind: &str, name: &str, fields: Vec<u8>) -> Object {
        self.objects += 1;
        Object { id: Id(0x1000 + self.objects), class: class(kind), name: name.into(), fields }
    }

    fn add(&mut self, cell: &str, kind: &str, name: &str, fields: Vec<u8>) -> Id {
        let entry = format!("{cell}_DataBlock");
        if !self.cells.contains_key(&entry) {
            let first = self.object("GridCellDataBlock", &entry, vec![0; 4]);
            self.cells.insert(entry.clone(), vec![first]);
        }
        let object = self.object(kind, name, fields);
        let id = object.id;
        self.cells.entry(entry).or_default().push(object);
        id
    }

    /// Adds a texture, and returns the spec through which materials name it.
    pub fn texture(&mut self, name: &str, image: Image, pixels: Pixels) -> Id {
        let map = self.add(GLOBAL_CELL, "TextureMap", name, material::texture(image, pixels));
        self.add(GLOBAL_CELL, "TextureMapSpec", name, Bytes::of(|out| out.zeros(19).u32(map.0)))
    }

    pub fn material(&mut self, name: &str, material: &Material) -> Id {
        self.add(GLOBAL_CELL, "SKGenericMaterial", name, material.fields())
    }

    /// Adds a mesh with a draw range for each part. Masks are stored only if the mesh is `painted`.
    pub fn mesh(&mut self, name: &str, parts: &[(Mesh, Id)], painted: bool) -> Id {
        self.add(GLOBAL_CELL, "Mesh", name, mesh::fields(parts, painted))
    }

    /// Adds a choice between meshes, the most detailed first.
    pub fn lod_selector(&mut self, name: &str, meshes: &[Id]) -> Id {
        let mut out = Bytes::default();
        out.zeros(5).each(0..5, |out, slot| {
            let mesh = meshes.get(slot).copied().unwrap_or_default();
            out.inline("LODDescriptor").u32(mesh.0).f32(30.0 * (slot + 1) as f32).u8(0)
        });
        out.u8(0);
        self.add(GLOBAL_CELL, "LODSelector", name, out.0)
    }

    pub fn tree(&mut self, name: &str, tree: &RealTree) -> Id {
        self.add(GLOBAL_CELL, "RealTreeMesh", name, tree.fields())
    }

    /// Places objects in the world cell under them.
    pub fn place(&mut self, name: &str, transform: Affine3A, visuals: &[Id]) {
        self.place_with(name, transform, &Component::visuals(visuals));
    }

    /// Adds an entity to the world cell under it.
    pub fn place_with(&mut self, name: &str, transform: Affine3A, components: &[Component]) {
        let square = (Vec3::from(transform.translation).xz() / CELL).floor() + 50.0;
        self.place_in(&format!("Cell{:05}", (square.y * 100.0 + square.x) as u32), name, transform, components);
    }

    /// Adds an entity to a named cell. One that is not `Cell` and digits is a mission's.
    pub fn place_in(&mut self, cell: &str, name: &str, transform: Affine3A, components: &[Component]) {
        self.add(cell, "Entity", name, fixtures::entity(transform, components));
    }

    /// The bytes of the forge.
    pub fn finish(self) -> Vec<u8> {
        forge::file(&self.root, &self.cells)
    }
}
