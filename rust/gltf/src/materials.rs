//! glTF materials and their textures, each written once.

use glam::Vec4;
use gltf::json::extensions::material::{EmissiveStrength, EmissiveStrengthFactor, IndexOfRefraction, Ior};
use gltf::json::image::MimeType;
use gltf::json::material::{
    AlphaCutoff, AlphaMode, EmissiveFactor, NormalTexture, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor,
};
use gltf::json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Image, Index, Material, Texture, extensions};
use rustc_hash::FxHashMap;
use trackside_scene::Key;
use trackside_scene::material::Wrap;

use crate::Error;
use crate::document::Document;
use crate::paint::Coverage;
use crate::plain::{Map, Plain};

/// A patch in one look.
pub struct Dress {
    pub material: Index<Material>,
    /// One for each vertex, or none.
    pub colours: Vec<[u16; 4]>,
}

#[derive(Default)]
pub struct Materials {
    samplers: FxHashMap<Wrap, Index<Sampler>>,
    textures: FxHashMap<(usize, Wrap), Index<Texture>>,
    /// By their JSON.
    written: FxHashMap<Key, Index<Material>>,
}

/// Pictures must be stored in the order of their numbers.
pub fn store(document: &mut Document, name: String, png: &[u8]) -> Result<(), Error> {
    let (buffer_view, mime_type) = (Some(document.view(png, None)?), Some(MimeType("image/png".into())));
    document.root.push(Image { buffer_view, mime_type, name: Some(name), uri: None, extensions: None, extras: None });
    Ok(())
}

impl Materials {
    fn texture(&mut self, document: &mut Document, Map { picture, set, wrap }: Map) -> Info {
        let mode = Valid(match wrap {
            Wrap::Repeat => WrappingMode::Repeat,
            Wrap::Mirror => WrappingMode::MirroredRepeat,
            Wrap::Clamp | Wrap::Border => WrappingMode::ClampToEdge,
        });
        let (mag_filter, min_filter) = (Some(Valid(MagFilter::Linear)), Some(Valid(MinFilter::LinearMipmapLinear)));
        let sampler = Sampler { mag_filter, min_filter, wrap_s: mode, wrap_t: mode, ..Sampler::default() };
        let sampler = Some(*self.samplers.entry(wrap).or_insert_with(|| document.root.push(sampler)));
        let texture =
            Texture { name: None, sampler, source: Index::new(picture as u32), extensions: None, extras: None };
        let index = *self.textures.entry((picture, wrap)).or_insert_with(|| document.root.push(texture));
        Info { index, tex_coord: set, extensions: None, extras: None }
    }

    pub fn dress(&mut self, document: &mut Document, (plain, colours): (Plain, Vec<Vec4>)) -> Dress {
        let [colour, finish, normal, emission] =
            [plain.colour_map, plain.roughness_map, plain.normal_map, plain.emission_map]
                .map(|map| Some(self.texture(document, map?)));
        let colours = colours.into_iter().map(|colour| (colour * 65_535.0 + 0.5).as_u16vec4().to_array()).collect();
        let (mode, cutoff) = match plain.coverage {
            Coverage::Opaque => (AlphaMode::Opaque, None),
            Coverage::Cut(edge) => (AlphaMode::Mask, Some(AlphaCutoff(edge))),
            Coverage::Blended => (AlphaMode::Blend, None),
        };
        let ior = ((plain.ior - 1.5).abs() > 0.01).then(|| {
            document.uses("KHR_materials_ior");
            Ior { ior: IndexOfRefraction(plain.ior), extras: None }
        });
        let strength = plain.emission.max_element().max(1.0);
        let emissive_strength = (strength > 1.0).then(|| {
            document.uses("KHR_materials_emissive_strength");
            EmissiveStrength { emissive_strength: EmissiveStrengthFactor(strength) }
        });
        let is_extended = ior.is_some() || emissive_strength.is_some();
        let material = Material {
            name: Some(plain.name),
            alpha_mode: Valid(mode),
            alpha_cutoff: cutoff,
            double_sided: plain.two_sided,
            pbr_metallic_roughness: PbrMetallicRoughness {
                base_color_factor: PbrBaseColorFactor(plain.colour.into()),
                base_color_texture: colour,
                roughness_factor: StrengthFactor(plain.roughness),
                metallic_factor: StrengthFactor(plain.metal),
                metallic_roughness_texture: finish,
                ..Default::default()
            },
            normal_texture: normal.map(|Info { index, tex_coord, .. }| NormalTexture {
                index,
                tex_coord,
                scale: plain.normal_strength,
                extensions: None,
                extras: None,
            }),
            emissive_factor: EmissiveFactor((plain.emission / strength).into()),
            emissive_texture: emission,
            extensions: is_extended.then(|| extensions::material::Material {
                ior,
                emissive_strength,
                ..Default::default()
            }),
            ..Material::default()
        };
        let key = Key::of_bytes(&serde_json::to_vec(&material).unwrap_or_default());
        Dress { material: *self.written.entry(key).or_insert_with(|| document.root.push(material)), colours }
    }
}
