//! The time of day, and the `.lightdb` files of a model in the second store.

use glam::Vec3;

use super::zipping::zipped;
use super::{Asset, Category, Model, Track};
use crate::bytes::Bytes;

/// A sky whose day is as long as it is bright.
pub struct Sky {
    pub label: &'static str,
    /// The minutes after midnight at which the sun rises and sets.
    pub day: [f32; 2],
    pub noon_lux: f32,
}

/// A spot lamp that shines straight down.
pub struct DownLight {
    pub position: Vec3,
    pub colour: Vec3,
    pub candela: f32,
    pub cone_degrees: f32,
}

impl Track<'_> {
    pub fn skies(&mut self, skies: &[Sky]) {
        /// The curves start and end this many minutes outside the day.
        const TWILIGHT: f32 = 75.0;
        let properties = [
            "Sun.LightingIlluminanceLux",
            "PostProcess.AdaptiveExposure.ExposureBias",
            "EmissiveScales.TrackEmissiveEV",
        ];
        let root = format!("TimeOfDay_{}", self.name);
        let names = [&root, "Sky"].into_iter().chain(properties).chain(skies.iter().map(|sky| sky.label));
        let mut out = Bytes::default();
        out.u32(3).list(names.collect::<Vec<_>>(), |out, name| out.u8(name.len() as u8).raw(name.as_bytes()));
        out.u16(0).list(skies.iter().enumerate(), |out, (number, &Sky { day: [rise, set], noon_lux, .. })| {
            let (from, to) = (rise - TWILIGHT, set + TWILIGHT);
            let key = |share: f32, value: f32| [(rise + share * (set - rise) - from) / (to - from), value];
            let sun = [(0.0, 0.0), (0.06, 0.2), (0.25, 0.75), (0.5, 1.0), (0.75, 0.75), (0.94, 0.2), (1.0, 0.0)];
            let curves = [
                sun.map(|(share, light)| key(share, light * noon_lux)).to_vec(),
                vec![[0.0, -1.0], key(0.1, 0.0), key(0.9, 0.0), [1.0, -1.0]],
                vec![[0.0, 1.0], key(0.08, 50.0), key(0.92, 50.0), [1.0, 1.0]],
            ];
            out.u16(1).f32(from).f32(to).short(2 + properties.len() + number);
            out.list(curves.iter().enumerate(), |out, (property, keys)| {
                out.u8(5).short(2 + property).u16(0).u32(1).u8(0).list(keys, |out, key| out.floats(key))
            })
        });
        self.loose.push((format!("media/TimeOfDay/{root}.ppr"), out.0));
    }

    /// Adds a model with a lamp. Only the second store has those, and its models have no numbers.
    pub fn lit_asset(&mut self, category: Category, name: &str, model: &Model, light: &DownLight) -> Asset {
        const PRESET: u32 = 0x1A2B_3C4D;
        let lights = Bytes::of(|out| {
            let rows = [Vec3::X.extend(0.0), Vec3::Z.extend(0.0), Vec3::NEG_Y.extend(0.0), light.position.extend(1.0)];
            out.raw(b"PVSL").zeros(12).u32(1).each(rows, |out, row| out.floats(&row.to_array())).u32(PRESET).u32(0)
        });
        let amounts = [(3, 30.0), (4, light.candela), (5, light.cone_degrees / 2.0), (6, light.cone_degrees)];
        let fields = Bytes::of(|out| {
            out.raw(&[0, 1, 1])
                .raw(&[2, 12])
                .vec3(light.colour)
                .each(amounts, |out, (id, value)| out.raw(&[id, 4]).f32(value))
        });
        let presets = Bytes::of(|out| {
            out.raw(b"LDFB")
                .u32(0)
                .u32(2)
                .u32(1)
                .u32(PRESET)
                .size(8 + fields.len())
                .size(2 + amounts.len())
                .raw(&fields)
        });
        let stem = self.path(&format!(r"scene\models\{}\{name}", category.name().to_ascii_lowercase()));
        let entries = vec![
            ("000.i.modelbin".into(), model.modelbin()),
            (format!("{name}.lightsmodels.lightdb"), lights),
            (format!("{name}.lightspresets.lightdb"), presets),
        ];
        self.loose.push((format!("media/Stripped/gs/{}.i.zip", stem.replace('\\', "/")), zipped(entries)));
        Asset { source: format!("{stem}.max"), levels: vec![0], bounds: model.bounds() }
    }
}
