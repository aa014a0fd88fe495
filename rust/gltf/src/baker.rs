//! The baker by itself, for models that another program will write.

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use trackside_scene::{Key, Material, Texture};

use crate::Error;
use crate::flat::{File, Flattener};
use crate::model::{Cut, Limits};
use crate::paint::{Geometry, Images, MaterialAnalysis, Spot};
use crate::plain::{Gallery, Plain, coordinate_sets};

/// Other programs' writers repeat a mesh for each look, and in a flat format its pictures too.
const MOST_LOOKS: usize = 64;
const MOST_FLAT_LOOKS: usize = 16;
const TEXTURE_LIMIT: u32 = 1024;

/// Turns models with material graphs into ones with [`Plain`] materials, which share their pictures.
pub struct Baker {
    limits: Limits,
    images: Images,
    surfaces: Vec<MaterialAnalysis>,
    gallery: Gallery,
    flattener: Flattener,
}

/// A model in one set of tints.
pub struct Look {
    /// The material of each patch.
    pub materials: Vec<Plain>,
    /// One for each corner, or none.
    pub colours: Vec<Vec4>,
}

/// A baked model.
pub struct BakedModel {
    /// The patch of each triangle; `None` if its slot has no graph.
    pub patch_of: Vec<Option<usize>>,
    /// Sets with a value for each corner.
    pub coordinates: Vec<Vec<Vec2>>,
    /// Its looks.
    pub looks: Vec<Look>,
    /// The look of each placement.
    pub look_of: Vec<usize>,
    /// The name and the PNG of each picture that no earlier model has. Maps count them from the first model on.
    pub pictures: Vec<File>,
}

impl Baker {
    /// A flat format has no factors, no vertex colours and one set of coordinates. `ground_size` is the longest side of
    /// a picture of close-up ground.
    pub fn new(is_flat: bool, ground_size: u32) -> Self {
        Self {
            limits: Limits { looks: if is_flat { MOST_FLAT_LOOKS } else { MOST_LOOKS }, is_flat, ground_size },
            images: Images::default(),
            surfaces: Vec::new(),
            gallery: Gallery::default(),
            flattener: Flattener::default(),
        }
    }

    /// Gives the number by which graphs name it. A palette is read without filtering.
    pub fn add_texture(&mut self, texture: Texture, is_palette: bool) -> usize {
        self.images.add(texture, is_palette)
    }

    /// Gives the number by which slots name it.
    pub fn add_material(&mut self, material: &Material) -> usize {
        self.surfaces.push(MaterialAnalysis::new(material, 1.0));
        self.surfaces.len() - 1
    }

    /// `corners` has a vertex for each corner. There must be a placement, and a slot for each triangle.
    pub fn bake(&mut self, corners: &Geometry, slots: &[Option<usize>], spots: &[Spot]) -> Result<BakedModel, Error> {
        let Self { limits, images, surfaces, gallery, flattener } = self;
        let (mesh, vertex_of) = welded(corners);
        let slots: Vec<_> = slots.iter().map(|slot| surfaces.get((*slot)?)).collect();
        let cut = Cut::new(&mesh, &slots, spots, images, *limits);
        let coats = cut.coats();
        let mut pictures = Vec::new();
        gallery.bake(coats.iter().flatten(), TEXTURE_LIMIT, |name, png| {
            if limits.is_flat { &mut flattener.sources } else { &mut pictures }.push((name, png));
            Ok(())
        })?;

        let (mut patch_of, mut coordinates) = (vec![None; mesh.triangles.len()], Vec::<Vec<Vec2>>::new());
        // Each corner of a patch, with its vertex in the patch's numbering.
        let corners_of = |patch: usize| {
            let faces = cut.patches[patch].faces.iter().flat_map(|&face| corners.triangles[face]);
            faces.zip(cut.patches[patch].triangles.as_flattened()).map(|(own, &vertex)| (own as usize, vertex as usize))
        };
        for (number, patch) in cut.patches.iter().enumerate() {
            patch.faces.iter().for_each(|&face| patch_of[face] = Some(number));
            let sets = coordinate_sets(patch).0;
            coordinates.resize_with(sets.len().max(coordinates.len()), || vec![Vec2::ZERO; vertex_of.len()]);
            for (set, all) in sets.iter().zip(&mut coordinates) {
                corners_of(number).for_each(|(corner, vertex)| all[corner] = set[vertex]);
            }
        }
        let mut looks = Vec::new();
        for coats in &coats {
            let mut look = Look { materials: Vec::new(), colours: Vec::new() };
            for (number, (patch, coats)) in cut.patches.iter().zip(coats).enumerate() {
                let (mut plain, colours) = gallery.plain(patch, coats);
                if limits.is_flat {
                    flattener.flatten(&mut plain, &colours)?;
                } else if !colours.is_empty() {
                    look.colours.resize(vertex_of.len(), Vec4::ONE);
                    corners_of(number).for_each(|(corner, vertex)| look.colours[corner] = colours[vertex]);
                }
                look.materials.push(plain);
            }
            looks.push(look);
        }
        pictures.append(&mut flattener.new);
        Ok(BakedModel { patch_of, coordinates, looks, look_of: cut.look_of.clone(), pictures })
    }
}

/// Corners that agree in everything become one vertex. Also gives the vertex of each corner.
fn welded(corners: &Geometry) -> (Geometry, Vec<u32>) {
    fn pick<T: Copy>(all: &[T], firsts: &[usize]) -> Vec<T> {
        firsts.iter().filter_map(|&corner| all.get(corner).copied()).collect()
    }
    let (mut numbers, mut firsts, mut bytes) = (FxHashMap::default(), Vec::new(), Vec::new());
    let vertex = |corner: usize| {
        let vectors = [&corners.positions, &corners.normals, &corners.variations];
        bytes.clear();
        bytes.extend(vectors.iter().filter_map(|all| all.get(corner)).flat_map(bytemuck::bytes_of::<Vec3>));
        bytes.extend(corners.uvs.values().flat_map(|uvs| bytemuck::bytes_of(&uvs[corner])));
        bytes.extend(corners.colours.get(corner).into_iter().flatten());
        *numbers.entry(Key::of_bytes(&bytes)).or_insert_with(|| {
            firsts.push(corner);
            firsts.len() as u32 - 1
        })
    };
    let vertex_of: Vec<u32> = (0..corners.positions.len()).map(vertex).collect();
    let mesh = Geometry {
        positions: pick(&corners.positions, &firsts),
        normals: pick(&corners.normals, &firsts),
        uvs: corners.uvs.iter().map(|(&set, uvs)| (set, pick(uvs, &firsts))).collect(),
        colours: pick(&corners.colours, &firsts),
        variations: pick(&corners.variations, &firsts),
        triangles: corners.triangles.iter().map(|own| own.map(|corner| vertex_of[corner as usize])).collect(),
        slots: corners.slots.clone(),
        ..Geometry::default()
    };
    (mesh, vertex_of)
}
