//! A `TimeOfDay_<track>.ppr`: groups of named settings, many of them curves over the day.

use std::collections::BTreeMap;
use std::io::Cursor;

use trackside_scene::{Day, Keys};

use super::{List, Parsed, expect_end, read, wrong_magic};

#[derive(Debug, Default)]
pub struct TimeOfDay {
    /// The groups of the kind `Sky`.
    pub skies: Vec<Day>,
    pub names: usize,
    pub leaves: usize,
    /// Over all curves.
    pub components: usize,
    /// Those of them whose keys have more than a time and a value.
    pub long_components: usize,
    pub colour_curves: usize,
    /// For each kind of group, how many there are and the names of the settings of the first.
    pub kinds: BTreeMap<String, (usize, Vec<String>)>,
}

/// The time and the first value of each key, for each component of a curve.
fn curve(cursor: &mut Cursor<&[u8]>, is_colour: bool, version: u32, file: &mut TimeOfDay) -> Parsed<Vec<Keys>> {
    file.colour_curves += usize::from(is_colour);
    let mut component = |cursor: &mut Cursor<&[u8]>| {
        let (flag, count): (u8, u32) = read(cursor)?;
        let floats = match (is_colour, flag) {
            (false, 0) => 2,
            (true, 0) => 5,
            (false, 1) => version + 3,
            _ => return Err("a curve has keys of an unknown kind".into()),
        };
        file.components += 1;
        file.long_components += usize::from(flag);
        let mut key = |_| {
            let key: [f32; 2] = read(cursor)?;
            (2..floats).try_for_each(|_| read::<f32>(cursor).map(drop)).map(|()| key)
        };
        let mut keys = (0..count).map(&mut key).collect::<Parsed<Keys>>()?;
        keys.retain(|key| key.iter().all(|value| value.is_finite()));
        keys.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Ok(keys)
    };
    (0..read::<u32>(cursor)?).map(|_| component(cursor)).collect()
}

impl TimeOfDay {
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let cursor = &mut Cursor::new(bytes);
        let version: u32 = read(cursor)?;
        if !matches!(version, 2 | 3) {
            return Err(wrong_magic("a time of day of version 2 or 3"));
        }
        let names: List<List<u8, u8>> = read(cursor)?;
        let names: Vec<_> = names.iter().map(|name| String::from_utf8_lossy(name)).collect();
        let name = |index: u16| names.get(usize::from(index)).map(|name| &**name).ok_or("it uses a name that it lacks");
        let (_root, groups): (u16, u32) = read(cursor)?;
        let mut file = Self { names: names.len(), ..Self::default() };
        for _ in 0..groups {
            let (kind, minutes, label, leaves): (u16, [f32; 2], u16, u32) = read(cursor)?;
            let mut day = Day { name: name(label)?.into(), minutes, ..Day::default() };
            let mut settings = Vec::new();
            for _ in 0..leaves {
                let (value, property, _id): (u8, u16, u16) = read(cursor)?;
                let components = match value {
                    0..=2 => read::<u32>(cursor).map(|_| Vec::new())?,
                    3 => read::<u16>(cursor).map(|_| Vec::new())?,
                    4 => read::<[f32; 2]>(cursor).map(|_| Vec::new())?,
                    5 | 6 => curve(cursor, value == 6, version, &mut file)?,
                    7 => read::<[f32; 4]>(cursor).map(|_| Vec::new())?,
                    _ => return Err(format!("a setting is of the unknown type {value}")),
                };
                settings.push(property);
                let wanted = match name(property)? {
                    "Sun.LightingIlluminanceLux" => vec![&mut day.lux],
                    "PostProcess.AdaptiveExposure.ExposureBias" => vec![&mut day.bias],
                    "PostProcess.AdaptiveExposure.ExposureRange" => vec![&mut day.least_ev, &mut day.most_ev],
                    "EmissiveScales.TrackEmissiveEV" => vec![&mut day.emission],
                    _ => Vec::new(),
                };
                wanted.into_iter().zip(components).for_each(|(own, keys)| *own = keys);
            }
            let named = || settings.iter().filter_map(|&own| name(own).ok().map(String::from)).collect();
            file.kinds.entry(name(kind)?.into()).or_insert_with(|| (0, named())).0 += 1;
            file.leaves += leaves as usize;
            file.skies.extend((name(kind)? == "Sky").then_some(day));
        }
        expect_end(cursor).map(|()| file)
    }
}
