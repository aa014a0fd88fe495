//! glTF materials and their textures, each written once.

use glam::{Vec2, Vec4};
use gltf::json::extensions::material::{IndexOfRefraction, Ior};
use gltf::json::image::MimeType;
use gltf::json::material::{
    AlphaCutoff, AlphaMode, NormalTexture, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor,
};
use gltf::json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Image, Index, Material, Texture, extensions};
use rustc_hash::FxHashMap;
use trackside_scene::Key;
use trackside_scene::material::Wrap;

use crate::Error;
use crate::document::Document;
use crate::model::{Coat, Patch};
use crate::paint::{Baked, Coverage, Picture, Scale, at};

/// A patch in one look.
pub struct Dress {
    pub material: Index<Material>,
    /// One for each vertex, or none.
    pub colours: Vec<[u16; 4]>,
}

#[derive(Default)]
pub struct Materials {
    pictures: FxHashMap<Key, (Index<Image>, Scale)>,
    samplers: FxHashMap<Wrap, Index<Sampler>>,
    textures: FxHashMap<(Key, Wrap), Index<Texture>>,
    /// By their JSON.
    written: FxHashMap<Key, Index<Material>>,
}

/// The distinct coordinates of a patch's layers, and which of them each layer reads.
pub fn coordinate_sets<'a>(patch: &'a Patch) -> (Vec<&'a [Vec2]>, [u32; 3]) {
    let mut sets: Vec<&[Vec2]> = Vec::new();
    let numbers = patch.layers.each_ref().map(|layer| {
        if !layer.coordinates.is_empty() && !sets.contains(&&layer.coordinates[..]) {
            sets.push(&layer.coordinates);
        }
        sets.iter().position(|set| *set == layer.coordinates).unwrap_or_default() as u32
    });
    (sets, numbers)
}

/// Materials that differ by less than this are one.
fn rounded(factor: Vec4) -> Vec4 {
    (factor * 4096.0).round() / 4096.0
}

impl Materials {
    pub fn has(&self, picture: &Picture) -> bool {
        self.pictures.contains_key(&picture.key)
    }

    pub fn store(&mut self, document: &mut Document, picture: &Picture, baked: &Baked) -> Result<(), Error> {
        let (buffer_view, mime_type) = (Some(document.view(&baked.png, None)?), Some(MimeType("image/png".into())));
        let image =
            Image { buffer_view, mime_type, name: Some(picture.name()), uri: None, extensions: None, extras: None };
        self.pictures.insert(picture.key, (document.root.push(image), baked.scale));
        Ok(())
    }

    fn texture(&mut self, document: &mut Document, picture: &Picture, wrap: Wrap) -> Index<Texture> {
        let mode = Valid(match wrap {
            Wrap::Repeat => WrappingMode::Repeat,
            Wrap::Mirror => WrappingMode::MirroredRepeat,
            Wrap::Clamp | Wrap::Border => WrappingMode::ClampToEdge,
        });
        let (mag_filter, min_filter) = (Some(Valid(MagFilter::Linear)), Some(Valid(MinFilter::LinearMipmapLinear)));
        let sampler = Sampler { mag_filter, min_filter, wrap_s: mode, wrap_t: mode, ..Sampler::default() };
        let sampler = Some(*self.samplers.entry(wrap).or_insert_with(|| document.root.push(sampler)));
        let texture =
            Texture { name: None, sampler, source: self.pictures[&picture.key].0, extensions: None, extras: None };
        *self.textures.entry((picture.key, wrap)).or_insert_with(|| document.root.push(texture))
    }

    fn factors(&self, coat: &Coat) -> Vec<Vec4> {
        let factor = |shade| coat.picture.as_ref().map_or(shade, |own| own.factor(self.pictures[&own.key].1, shade));
        coat.shades.iter().copied().map(factor).collect()
    }

    /// The pictures of `coats` must be stored.
    pub fn dress(&mut self, document: &mut Document, patch: &Patch, coats: &[Coat; 3], ior: f32) -> Dress {
        let (surface, sets) = (patch.layers[0].surface, coordinate_sets(patch).1);
        let [colour, finish, normal] = [0, 1, 2].map(|layer| {
            let index = self.texture(document, coats[layer].picture.as_ref()?, patch.layers[layer].wrap);
            Some(Info { index, tex_coord: sets[layer], extensions: None, extras: None })
        });
        let (tints, finishes) = (self.factors(&coats[0]), self.factors(&coats[1]));
        // With the tint in the vertices, every look of a material can be one material.
        let is_even = !surface.varies() && tints.iter().all(|tint| tint.abs_diff_eq(tints[0], 1e-3));
        let word = |vertex| (at(&tints, vertex) * 65_535.0 + 0.5).as_u16vec4().to_array();
        let colours = if is_even { Vec::new() } else { (0..patch.vertices.len()).map(word).collect() };
        let mean_finish = rounded(finishes.iter().sum::<Vec4>() / finishes.len() as f32).min(Vec4::ONE);

        let (mode, cutoff) = match surface.coverage {
            Coverage::Opaque => (AlphaMode::Opaque, None),
            Coverage::Cut(edge) => (AlphaMode::Mask, Some(AlphaCutoff(edge))),
            Coverage::Blended => (AlphaMode::Blend, None),
        };
        let ior = ((ior - 1.5).abs() > 0.01).then(|| {
            document.uses("KHR_materials_ior");
            let ior = Some(Ior { ior: IndexOfRefraction(ior.clamp(1.0, 10.0)), extras: None });
            extensions::material::Material { ior, ..Default::default() }
        });
        let material = Material {
            name: Some(surface.name.clone()),
            alpha_mode: Valid(mode),
            alpha_cutoff: cutoff,
            double_sided: patch.two_sided,
            pbr_metallic_roughness: PbrMetallicRoughness {
                base_color_factor: PbrBaseColorFactor(if is_even { rounded(tints[0]) } else { Vec4::ONE }.to_array()),
                base_color_texture: colour,
                roughness_factor: StrengthFactor(mean_finish.y),
                metallic_factor: StrengthFactor(mean_finish.z),
                metallic_roughness_texture: finish,
                ..Default::default()
            },
            normal_texture: normal.map(|Info { index, tex_coord, .. }| NormalTexture {
                index,
                tex_coord,
                scale: surface.normal_strength,
                extensions: None,
                extras: None,
            }),
            extensions: ior,
            ..Material::default()
        };
        let key = Key::of_bytes(&serde_json::to_vec(&material).unwrap_or_default());
        Dress { material: *self.written.entry(key).or_insert_with(|| document.root.push(material)), colours }
    }
}
