//! Material instances, `.materialbin` parents and `.shaderbin` families.

use std::io::Cursor;

use binrw::{BinRead, Endian};

use super::bundle::{Blob, Bundle};
use super::{List, Parsed, Skipped, Version, parse, read, str7};

/// The value of a parameter.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// A vector, a linear colour, a swizzle, or two floats followed by zeros.
    Vector([f32; 4]),
    /// One float.
    Float(f32),
    /// A bool or an int: a feature switch or a small selector.
    Int(i32),
    /// The CRC-32 of a texture's lower-case game path; 0 for none.
    Texture(u32),
    /// Something that no recipe reads.
    Other,
}

/// One entry of an `MTPR` or `DFPR` list.
#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    /// What the shader's `PARM` table names. It is usually not the hash of the name.
    pub key: u32,
    /// The CRC-32 of the name, where it is stored.
    pub name_hash: Option<u32>,
    /// The value.
    pub value: Value,
}

#[derive(BinRead)]
#[allow(dead_code)]
struct ParameterHeader {
    version: Version,
    key: u32,
    #[br(if(version >= Version(3, 1)))]
    has_name_hash: u8,
    #[br(if(has_name_hash != 0))]
    name_hash: Option<u32>,
    kind: u8,
    #[br(if(version >= Version(3, 0)))]
    _guid: [u8; 16],
}

fn read_str7(cursor: &mut Cursor<&[u8]>) -> Parsed<String> {
    str7(cursor, Endian::Little, ()).map_err(|_| "a path runs past its end".into())
}

/// The hash by which materials refer to a texture.
pub fn path_hash(game_path: &str) -> u32 {
    crc32fast::hash(super::contents::normalise(game_path).as_bytes())
}

/// Sources disagree on the size of some samplers; `other_sampler` takes the less likely one.
fn read_parameter(cursor: &mut Cursor<&[u8]>, other_sampler: bool) -> Parsed<Parameter> {
    let ParameterHeader { version, key, name_hash, kind, .. } = read(cursor)?;
    let value = match kind {
        0 | 1 | 5 => Value::Vector(read(cursor)?),
        2 => Value::Float(read(cursor)?),
        3 | 4 => Value::Int(read(cursor)?),
        6 => {
            let path = read_str7(cursor)?;
            let stored = if version >= Version(2, 0) { read(cursor)? } else { 0 };
            Value::Texture(if stored == 0 { path_hash(&path) } else { stored })
        }
        7 => {
            let words = match version {
                _ if version < Version(1, 1) => 2,
                Version(3, 1) if other_sampler => 4,
                Version(3, 2) if other_sampler => 3,
                _ if version <= Version(3, 1) => 3,
                _ => 4,
            };
            (0..words).try_for_each(|_| read::<u32>(cursor).map(drop))?;
            Value::Other
        }
        8 => read::<Skipped<4>>(cursor).map(|_| Value::Other)?,
        9 | 12 => read::<[u32; 4]>(cursor).map(|_| Value::Other)?,
        11 if version < Version(2, 0) => Value::Vector(read(cursor)?),
        11 => read(cursor).map(|[x, y]: [f32; 2]| Value::Vector([x, y, 0.0, 0.0]))?,
        _ => return Err(format!("parameter type {kind} is unknown")),
    };
    Ok(Parameter { key, name_hash, value })
}

/// The parameters that could be read, and why the rest could not.
pub fn parameter_list(bytes: &[u8], version: Version) -> (Vec<Parameter>, Option<String>) {
    let attempt = |other_sampler: bool| {
        let (mut cursor, mut parameters) = (Cursor::new(bytes), Vec::new());
        let mut walk = || {
            let count = if version >= Version(2, 1) { read(&mut cursor)? } else { u16::from(read::<u8>(&mut cursor)?) };
            for _ in 0..count {
                parameters.push(read_parameter(&mut cursor, other_sampler)?);
            }
            match bytes.len() as u64 - cursor.position() {
                0 | 12 => Ok(()),
                left => Err(format!("{left} bytes are left after its parameters")),
            }
        };
        let fault = walk().err();
        (parameters, fault)
    };
    let first = attempt(false);
    if first.1.is_none() { first } else { Some(attempt(true)).filter(|second| second.1.is_none()).unwrap_or(first) }
}

/// An instance or a parent.
#[derive(Debug, Clone, Default)]
pub struct MaterialFile {
    /// The game path of the next level: a parent or a shader.
    pub parent: String,
    /// Byte 0 of `ATST`.
    pub alpha_tested: bool,
    /// What this level sets.
    pub parameters: Vec<Parameter>,
    /// Why some parameters were lost.
    pub fault: Option<String>,
}

fn parameters_of(bundle: &Bundle, blob: Option<&Blob>) -> Parsed<(Vec<Parameter>, Option<String>)> {
    blob.map_or(Ok(Default::default()), |blob| Ok(parameter_list(bundle.data(blob)?, blob.version)))
}

impl MaterialFile {
    /// Reads the bundle of an instance or a parent.
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let bundle = Bundle::parse(bytes)?;
        let link = bundle.require(b"MATI").or_else(|_| bundle.require(b"MATL"))?;
        let (parameters, fault) = parameters_of(&bundle, bundle.all(b"MTPR").chain(bundle.all(b"DFPR")).next())?;
        Ok(Self {
            parent: read_str7(&mut Cursor::new(bundle.data(link)?))?,
            alpha_tested: bundle.metadata(link, b"ATST").and_then(|state| state.first()) == Some(&1),
            parameters,
            fault,
        })
    }
}

/// A record of `PARM`.
#[derive(BinRead, Debug, Clone, PartialEq)]
pub struct ParameterName {
    /// Names repeat within a family.
    #[br(pad_before = 4, parse_with = str7)]
    pub name: String,
    /// The same name has different keys in different families.
    pub key: u32,
    _unknown: List<u8, u8>,
}

/// A shader family.
#[derive(Debug, Clone, Default)]
pub struct ShaderFile {
    /// Empty if the table is missing or of an unknown version.
    pub names: Vec<ParameterName>,
    /// A default for every parameter.
    pub defaults: Vec<Parameter>,
    /// The keys that have a texture slot or a non-zero constant offset.
    pub live_keys: Vec<u32>,
    /// Why some defaults were lost.
    pub fault: Option<String>,
}

impl ShaderFile {
    /// Reads the bundle.
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        type KeyMap = List<(u32, u16, [u8; 16]), u16>;
        let bundle = Bundle::parse(bytes)?;
        let (defaults, fault) = parameters_of(&bundle, bundle.all(b"DFPR").next())?;
        let mut shader = Self { defaults, fault, ..Self::default() };
        if let Some(blob) = bundle.all(b"PARM").find(|blob| blob.version == Version(1, 2)) {
            shader.names = parse::<List<ParameterName>>(bundle.data(blob)?)?.0;
        }
        for (tag, least_offset) in [(b"TXMP", 0), (b"CBMP", 1)] {
            let map = bundle.all(tag).next().and_then(|blob| bundle.data(blob).and_then(parse::<KeyMap>).ok());
            let live = map.iter().flat_map(|map| map.iter()).filter(|(_, offset, _)| *offset >= least_offset);
            shader.live_keys.extend(live.map(|(key, ..)| key));
        }
        Ok(shader)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::hex;

    fn parameter(head: &str, value: &str) -> Vec<u8> {
        [hex(head), vec![0xAA; 16], hex(value)].concat()
    }

    fn switch() -> Vec<u8> {
        parameter("03 04 44 33 22 11 01 BE 8C 31 5F 04", "01 00 00 00")
    }

    #[test]
    fn the_two_examples() {
        let texture = parameter("03 04 01 CD 70 31 01 84 72 39 C4 06", "00 9F CC 13 E5");
        assert_eq!((switch().len(), texture.len()), (32, 33));
        let expected = vec![
            Parameter { key: 0x1122_3344, name_hash: Some(0x5F31_8CBE), value: Value::Int(1) },
            Parameter { key: 0x3170_CD01, name_hash: Some(0xC439_7284), value: Value::Texture(0xE513_CC9F) },
        ];
        let with_trailer = [vec![2], switch(), texture.clone(), vec![0; 12]].concat();
        assert_eq!(parameter_list(&with_trailer, Version(2, 0)), (expected.clone(), None));
        assert_eq!(parameter_list(&[vec![2, 0], switch(), texture].concat(), Version(2, 1)), (expected, None));
    }

    #[test]
    fn a_version_3_1_sampler_may_have_either_size() {
        for size in [12, 16] {
            let list = [vec![2], parameter("03 01 01 00 00 00 00 07", ""), vec![1; size], switch()].concat();
            let (parameters, fault) = parameter_list(&list, Version(2, 0));
            assert_eq!((&parameters[1].value, fault), (&Value::Int(1), None));
        }
    }

    #[test]
    fn an_unknown_type_keeps_what_came_before() {
        let list = [vec![2], switch(), parameter("03 04 01 00 00 00 00 0A", "00")].concat();
        let (parameters, fault) = parameter_list(&list, Version(2, 0));
        assert_eq!((parameters.len(), fault.as_deref()), (1, Some("parameter type 10 is unknown")));
    }

    #[test]
    fn the_name_record_example() {
        let bytes = [hex("84 72 39 C4 0E"), b"DiffAlphaTex_A".into(), hex("01 CD 70 31 00")].concat();
        let record: ParameterName = parse(&bytes).unwrap();
        assert_eq!((record.name.as_str(), record.key), ("DiffAlphaTex_A", 0x3170_CD01));
    }

    #[test]
    fn path_hash_vectors() {
        let porcelain = r"game:\media\tracks\brio\textures\assets\city\surface_tiling\tex_cty_tile_porcelain_tiles_a\swatches\tex_cty_tile_porcelain_a_bclr_2b7c5d03-e9d7-4023-8970-b24feb22a499.swatchbin";
        let hashes = ["123456789", "", "Game:/Media/A.swatchbin", porcelain].map(path_hash);
        assert_eq!(hashes, [0xCBF4_3926, 0, 0x1C42_1DDE, 0xE513_CC9F]);
    }
}
