//! Merged material values, looked up by name. Keys are usually not name hashes, so names come from the shader.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use trackside_scene::{Bend, Key};

use crate::format::material::{MaterialFile, Parameter, ShaderFile, Value};

/// Published keys, for materials whose shader is not shipped.
const KNOWN_KEYS: [(&str, u32); 19] = [
    ("VertexSkew", 0xC633_B093),
    ("DiffAlphaTex_A", 0x3170_CD01),
    ("NormHeightTex_A", 0x2CE5_1028),
    ("RoughMetAoPorTex_A", 0x360D_57DE),
    ("DiffAlphaTex_B", 0x339E_37DB),
    ("SwatchTintTexture", 0xE1A4_0E95),
    ("AoWetBlendContextTex", 0xDF89_7C94),
    ("EmissiveTexture", 0x155B_08EB),
    ("LightmapTexture", 0x1D11_1E8F),
    ("Signage_DiffTex", 0x95B3_E653),
    ("TerrainColourTexture", 0x9C1C_3F4E),
    ("TerrainColourTexture", 0x98F3_44DA),
    ("UberRoadADiffuseTexture", 0x83D4_6B62),
    ("UberRoadBDiffuseTexture", 0x92A9_011B),
    ("UberRoadCDiffuseTexture", 0x2B52_DAF3),
    ("UberRoadDDiffuseTexture", 0xB053_D5E9),
    ("DiffuseTexture", 0x0940_E415),
    ("DiffAlphaTex", 0x0670_EE0A),
    ("NormalTiling", 0x730F_2086),
];

/// The `environment` families declare these three twice, and read only these keys.
const LIVE_TWINS: [(&str, u32); 3] =
    [("_BrightnessStrength", 0xD158_779A), ("_SaturationStrength", 0x64CC_6ACE), ("_RoughnessStrength", 0x95B2_BF73)];

/// Some published names may be shortened, so case and a trailing `Texture` or `Tex` are ignored as a second resort.
fn loose_name(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    name.strip_suffix("texture").or(name.strip_suffix("tex")).unwrap_or(&name).into()
}

/// A family's names and defaults.
#[derive(Debug, Default)]
pub struct Shader {
    /// Whether a `bin.zip` lists it.
    pub is_listed: bool,
    /// Live keys come first.
    exact: FxHashMap<String, Vec<u32>>,
    loose: FxHashMap<String, Vec<u32>>,
    names: FxHashMap<u32, String>,
    defaults: FxHashMap<u32, Parameter>,
}

impl Shader {
    pub fn new(mut file: ShaderFile, is_listed: bool) -> Self {
        file.live_keys.sort_unstable();
        file.names.sort_by_key(|record| {
            (!LIVE_TWINS.iter().any(|(_, key)| *key == record.key), file.live_keys.binary_search(&record.key).is_err())
        });
        let defaults = file.defaults.into_iter().map(|parameter| (parameter.key, parameter)).collect();
        let mut shader = Self { is_listed, defaults, ..Self::default() };
        for record in file.names {
            shader.exact.entry(record.name.clone()).or_default().push(record.key);
            shader.loose.entry(loose_name(&record.name)).or_default().push(record.key);
            shader.names.insert(record.key, record.name);
        }
        shader
    }

    /// Whether its name table was found.
    pub fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    /// Whether its name table has a parameter that answers to this name.
    pub fn declares(&self, name: &str) -> bool {
        self.loose.contains_key(&loose_name(name))
    }
}

/// How a material's meshes are imported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Solid,
    Decal,
    /// Shrunk to nothing by its shader, as far as is known.
    Collapsed,
    /// A box that paints a decal on what is inside it.
    Projector,
}

/// A texture parameter, for the fallback recipe to choose from.
pub struct NamedTexture<'a> {
    /// Empty if it is not known.
    pub name: &'a str,
    pub hash: u32,
    pub is_default: bool,
}

#[derive(Debug, Default)]
pub struct Parameters {
    /// Equal keys mean equal values.
    pub key: Key,
    /// The shader's name in lower case; empty if the chain ends early.
    pub family: String,
    /// The instance, then its parents.
    pub levels: Vec<Arc<MaterialFile>>,
    pub shader: Arc<Shader>,
}

impl Parameters {
    fn own(&self) -> impl Iterator<Item = &Parameter> + Clone {
        self.levels.iter().flat_map(|level| level.parameters.iter().rev())
    }

    /// The nearest definition wins.
    fn by_key(&self, key: u32) -> Option<&Parameter> {
        self.own().find(|parameter| parameter.key == key).or_else(|| self.shader.defaults.get(&key))
    }

    /// Names repeat with different types, so `typed` takes part in the search.
    fn find<T>(&self, name: &str, typed: impl Fn(&Value) -> Option<T>) -> Option<T> {
        let of_key = |key: &u32| typed(&self.by_key(*key)?.value);
        if self.has_names() {
            let first = |keys: Option<&Vec<u32>>| keys?.iter().find_map(of_key);
            return first(self.shader.exact.get(name)).or_else(|| first(self.shader.loose.get(&loose_name(name))));
        }
        let hash = crc32fast::hash(name.as_bytes());
        let known =
            |table: &[(&str, u32)]| table.iter().filter(|(own, _)| *own == name).find_map(|(_, key)| of_key(key));
        let mut matches =
            self.own().chain(self.shader.defaults.values()).filter(|p| p.name_hash.unwrap_or(p.key) == hash);
        known(&LIVE_TWINS)
            .or_else(|| matches.find_map(|parameter| of_key(&parameter.key)))
            .or_else(|| known(&KNOWN_KEYS))
    }

    /// Whether the shader's name table was found, so that a parameter that is not found is truly absent.
    pub fn has_names(&self) -> bool {
        self.shader.has_names()
    }

    /// Whether the instance or a parent gives this a value, since a shader's default may be a placeholder.
    pub fn sets(&self, name: &str) -> bool {
        self.find(name, |value| self.own().any(|own| std::ptr::eq(&own.value, value)).then_some(())).is_some()
    }

    /// The one parameter whose name has `feature` in it and ends so, for names that are published shortened.
    pub fn name_ending(&self, feature: &str, ending: &str) -> Option<&str> {
        let mut names = self.shader.exact.keys().filter(|name| name.ends_with(ending) && name.contains(feature));
        names.next().filter(|_| names.next().is_none()).map(String::as_str)
    }

    /// A switch, if the material has it.
    pub fn switch(&self, name: &str) -> Option<bool> {
        self.find(name, |value| if let Value::Int(value) = value { Some(*value != 0) } else { None })
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.switch(name) == Some(true)
    }

    /// A float, or an int of that name.
    pub fn number(&self, name: &str) -> Option<f32> {
        let float = self.find(name, |value| if let Value::Float(value) = value { Some(*value) } else { None });
        let int = || self.find(name, |value| if let Value::Int(value) = value { Some(*value as f32) } else { None });
        float.or_else(int).filter(|value| value.is_finite())
    }

    pub fn vector(&self, name: &str) -> Option<[f32; 4]> {
        let vector = self.find(name, |value| if let Value::Vector(value) = value { Some(*value) } else { None });
        vector
            .or_else(|| Some([self.number(name)?; 4]))
            .map(|vector| vector.map(|v| if v.is_finite() { v } else { 0.0 }))
    }

    pub fn pair(&self, name: &str) -> Option<[f32; 2]> {
        self.vector(name).map(|[x, y, ..]| [x, y])
    }

    pub fn colour(&self, name: &str) -> Option<[f32; 3]> {
        self.vector(name).map(|[r, g, b, _]| [r, g, b])
    }

    /// A texture's path hash.
    pub fn texture(&self, name: &str) -> Option<u32> {
        self.find(name, |value| if let Value::Texture(hash) = value { Some(*hash) } else { None })
            .filter(|&hash| hash != 0)
    }

    /// Every texture that is set.
    pub fn textures(&self) -> Vec<NamedTexture<'_>> {
        let mut keys: Vec<u32> =
            self.own().chain(self.shader.defaults.values()).map(|parameter| parameter.key).collect();
        keys.sort_unstable();
        keys.dedup();
        let named = |key: u32| match self.by_key(key)?.value {
            Value::Texture(hash) if hash != 0 => {
                let known = KNOWN_KEYS.iter().find(|(_, known)| *known == key).map_or("", |(name, _)| *name);
                let name = self.shader.names.get(&key).map_or(known, String::as_str);
                Some(NamedTexture { name, hash, is_default: self.own().all(|parameter| parameter.key != key) })
            }
            _ => None,
        };
        keys.into_iter().filter_map(named).collect()
    }

    /// Byte 0 of `ATST`: the parent's, or the instance's when there is no parent.
    pub fn is_alpha_tested(&self) -> bool {
        self.levels.get(1).or(self.levels.first()).is_some_and(|level| level.alpha_tested)
    }

    fn is_non_zero(&self, name: &str) -> bool {
        self.number(name).is_some_and(|value| value != 0.0)
    }

    pub fn role(&self) -> Role {
        match self.family.as_str() {
            "environment" if self.is_non_zero("MeshHidingOnOff") => Role::Collapsed,
            "environmentdeferreddecal" if self.is_on("Projected") => Role::Projector,
            family if family == "environmentdeferreddecal" || family.starts_with("uber_roaddecal") => Role::Decal,
            _ => Role::Solid,
        }
    }

    /// How many layers a city road has.
    pub fn road_layers(&self) -> usize {
        ["Blend2", "Blend3", "Blend4"].iter().rposition(|switch| self.is_on(switch)).map_or(1, |last| last + 2)
    }

    /// What the material's meshes do on a curve. Only `environment` honours `VertexSkew`.
    pub fn bend(&self) -> Bend {
        match self.is_on("SplineDeform") {
            false => Bend::Rigid,
            true if self.family == "environment" && self.is_non_zero("VertexSkew") => Bend::Upright,
            true => Bend::Banked,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without_shader(parameters: Vec<Parameter>) -> Parameters {
        Parameters {
            levels: vec![Arc::new(MaterialFile { parameters, ..MaterialFile::default() })],
            ..Parameters::default()
        }
    }

    #[test]
    fn without_a_name_table_the_name_hash_then_the_key_then_published_keys_are_used() {
        let parameters = without_shader(vec![
            Parameter { key: 1, name_hash: Some(0x5F31_8CBE), value: Value::Int(1) },
            Parameter { key: 0xFCA1_9F4A, name_hash: None, value: Value::Texture(7) },
            Parameter { key: 0x3170_CD01, name_hash: None, value: Value::Texture(8) },
            Parameter { key: 0x5D30_BBD1, name_hash: Some(2), value: Value::Int(1) },
        ]);
        assert_eq!(parameters.bend(), Bend::Banked);
        assert_eq!(
            [parameters.texture("DecalDiffuseATexture"), parameters.texture("DiffAlphaTex_A")],
            [Some(7), Some(8)]
        );
        assert_eq!(parameters.switch("AlphaTest"), None);
    }
}
