//! The two `.lightdb` files beside a model: where its lights are, and what kinds they are of.

use std::io::Cursor;

use binrw::BinRead;
use rustc_hash::FxHashMap;

use super::{List, Parsed, parse, read, wrong_magic};

#[derive(BinRead, Debug, Clone, Copy)]
pub struct Light {
    /// The images of x, y and z, and the position, in the model's space. It shines along z.
    pub rows: [[f32; 4]; 4],
    #[br(pad_after = 4)]
    pub preset: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Preset {
    pub is_enabled: bool,
    pub colour: [f32; 3],
    /// In metres.
    pub range: Option<f32>,
    pub intensity: f32,
    /// In degrees.
    pub penumbra: f32,
    /// From edge to edge, in degrees.
    pub cone: Option<f32>,
}

/// Reads a `.lightsmodels.lightdb`.
pub fn lights(bytes: &[u8]) -> Parsed<Vec<Light>> {
    let records = bytes.strip_prefix(b"PVSL").ok_or_else(|| wrong_magic("a list of lights"))?;
    parse::<([u8; 12], List<Light>)>(records).map(|(_, lights)| lights.0)
}

/// Reads a `.lightspresets.lightdb`.
pub fn presets(bytes: &[u8]) -> Parsed<FxHashMap<u32, Preset>> {
    let start = bytes.windows(4).position(|word| word == b"LDFB").ok_or_else(|| wrong_magic("a list of lights"))?;
    let cursor = &mut Cursor::new(&bytes[start..]);
    let (_, version, hashes): ([u8; 8], u32, List<u32>) = read(cursor)?;
    if version < 2 {
        return Err(format!("its version of {version} is not supported"));
    }
    let mut block = |&hash: &u32| {
        let start = cursor.position();
        type Field = (u8, List<u8, u8>);
        let (size, fields): (u32, List<Field>) = read(cursor)?;
        if start + u64::from(size) < cursor.position() {
            return Err("a preset is longer than it says".into());
        }
        cursor.set_position(start + u64::from(size));
        let field = |wanted: u8| fields.iter().find(|(id, _)| *id == wanted).map(|(_, bytes)| &bytes[..]);
        let amount = |id| parse::<f32>(field(id)?).ok().filter(|value| value.is_finite() && *value > 0.0);
        let colour = field(2).and_then(|bytes| parse::<[f32; 3]>(bytes).ok());
        let preset = Preset {
            is_enabled: field(0) != Some(&[0]),
            colour: colour.filter(|colour| colour.iter().all(|part| part.is_finite())).unwrap_or([1.0; 3]),
            range: amount(3),
            intensity: amount(4).unwrap_or(0.0),
            penumbra: amount(5).unwrap_or(0.0),
            cone: amount(6),
        };
        Ok((hash, preset))
    };
    hashes.iter().map(&mut block).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::hex;

    #[test]
    fn a_preset_matches_the_worked_example() {
        let listing = "EE 4C 44 46 42 00 00 00 00 02 00 00 00 01 00 00 00 09 00 00 00
            17 00 00 00 03 00 00 00 00 01 01 04 04 00 00 7A 43 06 04 00 00 B4 42";
        let preset = presets(&hex(listing)).unwrap()[&9];
        assert_eq!((preset.is_enabled, preset.intensity, preset.cone, preset.range), (true, 250.0, Some(90.0), None));
    }
}
