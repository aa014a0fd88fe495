//! The `.pvs` file: terrain and everything else that is placed by hand.

use std::collections::HashMap;

use glam::{Affine3A, Mat3};

use super::archive::Resource;
use super::model::Bounds;
use super::{Gate, intern};
use crate::bytes::Bytes;

const NO_ROW: u8 = 0x7F;
const BAND_DISTANCES: [f32; 6] = [150.0, 400.0, 900.0, 2000.0, 6000.0, 20000.0];
/// The passes of each LOD profile group. Pass 2 is the main view.
const PROFILE_GROUPS: [&[u16]; 2] = [&[0, 2], &[0, 4]];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Drawn,
    /// Never in the main view.
    Underlay,
    /// Drawn from afar only.
    Proxy,
    /// A template's unplaced copy.
    Catalogue,
}

#[derive(Clone, Copy, Default)]
pub struct Instance {
    pub transform: Affine3A,
    pub role: Role,
    pub gate: Gate,
}

pub struct World<'a> {
    pub track: &'a str,
    /// Each with its model numbers, finest first.
    pub instances: &'a [(Instance, Vec<usize>)],
    /// By model number.
    pub bounds: Vec<Bounds>,
    pub textures: usize,
    pub shaders: Vec<String>,
    pub materials: Vec<String>,
    pub visibility_lists: usize,
}

impl World<'_> {
    pub fn pvs(&self) -> Vec<u8> {
        let (mut gates, mut transforms, mut rows, mut records) = (vec![], vec![], vec![], Bytes::default());
        let mut numbers = HashMap::new();
        for (index, (instance, models)) in self.instances.iter().enumerate() {
            let gate = if instance.gate == Gate::default() { -1 } else { intern(&mut gates, instance.gate) as i16 };
            let group = u8::from(instance.role == Role::Underlay);
            let bits = instance.transform.to_cols_array().map(f32::to_bits);
            let transform = *numbers.entry((bits, group)).or_insert_with(|| {
                transforms.push((instance.transform, group));
                transforms.len() - 1
            });
            let bands = std::array::from_fn(|band| match instance.role {
                Role::Proxy if band < 3 => NO_ROW,
                _ => band.min(models.len() - 1) as u8,
            });
            let flags = if instance.role == Role::Catalogue { 0x40 } else { 0 };
            instance_record(&mut records, flags, transform, gate, rows.len(), bands);
            rows.extend(models.iter().map(|&model| [model, index]));
        }
        let paths = |out: &mut Bytes, paths: &[String]| {
            out.list(paths, |out, path| out.u32(super::path_hash(path)).str32(path));
        };
        let mut out = Bytes::default();
        out.raw(b"SVPF").u32(0xA4).u32(8).zeros(8).u8(1).u32(6).u32(14_000_000).u32(0);
        // No megatextures and no spare bounds.
        out.u8(0).u32(0).u32(0).u8(1).u32(0).zeros(8).u32(0);
        out.zeros(8).size(self.instances.len()).list(gates, gameplay_record);
        out.list(self.instances, |out, _| out.i32(-1)).list(self.instances, |out, _| out.u8(0xFF));
        out.u32(0).u32(0).zeros(49).u32(0).u8(0).list(0..self.textures, |out, _| out.zeros(56));
        paths(&mut out, &self.shaders);
        paths(&mut out, &self.materials);
        out.list(&self.bounds, |out, _| out.u32(0));
        out.list(0..self.visibility_lists, |out, id| out.each([Resource::Visibility.word(id); 2], Bytes::u32).u32(1));
        // No dependencies, and only the empty frame.
        out.u32(0).u32(1).zeros(48);
        out.list(transforms, |out, (transform, group)| transform_record(out, transform, 0, group));
        out.list(rows, |out, row| out.each(row, Bytes::size));
        out.list(PROFILE_GROUPS, |out, passes| out.list(passes, |out, &pass| profile(out, pass)));
        out.size(self.instances.len()).raw(&records.0).u32(0).list(&self.bounds, model_bound);
        // The tail: no animation clips, and the index of the texture descriptors.
        out.str32(&format!("{}out", self.track)).zeros(3).u32(0).zeros(24);
        out.list(0..self.textures, |out, texture| out.size(texture).size(texture)).u8(0).u32(0).u32(0).u32(0);
        out.0
    }
}

fn gameplay_record(out: &mut Bytes, gate: Gate) -> &mut Bytes {
    out.u8(gate.route.is_some().into()).u8(gate.mask()).each(gate.route, Bytes::u16);
    out.i32(-1).raw(gate.tag.as_bytes()).u8(0)
}

fn transform_record(out: &mut Bytes, transform: Affine3A, variant: u8, group: u8) -> &mut Bytes {
    out.i32(-1).u8(0).vec3(transform.translation.into()).halves(&transform.matrix3.to_cols_array());
    out.floats(&[1.0; 4]).u32(0).u8(variant).u8(group).u8(0)
}

fn instance_record(out: &mut Bytes, flags: u16, transform: usize, gate: i16, first_row: usize, bands: [u8; 6]) {
    out.u32(0).u16(flags).u16(0).size(transform).i32(-1).u8(0xFF).i16(gate).i32(-1).size(first_row).raw(&bands).u16(0);
}

fn profile(out: &mut Bytes, pass: u16) -> &mut Bytes {
    out.u16(1).u16(pass).each(BAND_DISTANCES.into_iter().enumerate(), |out, (band, far)| {
        out.halves(&[far, 10.0]).u8(0).u8((band + 1 == BAND_DISTANCES.len()).into())
    });
    out.u8(1).u8(0).floats(&[1.0; 2])
}

fn model_bound<'a>(out: &'a mut Bytes, bounds: &Bounds) -> &'a mut Bytes {
    // Widened so that rounding to half floats never cuts into the model.
    let half = bounds.half * 1.001 + 0.01;
    out.u32(0).u8(0).vec3(bounds.centre).halves(&half.to_array()).halves(&Mat3::IDENTITY.to_cols_array()).zeros(3)
}

#[cfg(test)]
mod tests {
    use glam::{Vec3, vec3};

    use super::*;
    use crate::bytes::hex;
    use crate::forza::Season;

    #[test]
    fn records_match_the_worked_examples() {
        let gameplay = |gate| Bytes::of(|out| gameplay_record(out, gate));
        assert_eq!(gameplay(Gate::only(&[Season::Winter])), hex("00 77 FF FF FF FF 00"));
        assert_eq!(gameplay(Gate { hidden: 0, route: Some(0), tag: "AB" }), hex("01 00 00 00 FF FF FF FF 41 42 00"));

        let axes = Mat3::from_cols(vec3(0.0, 0.0, -2.0), 2.0 * Vec3::Y, 2.0 * Vec3::X);
        let transform = Affine3A::from_mat3_translation(axes, vec3(100.0, 50.0, -200.0));
        let expected = hex("FF FF FF FF 00 00 00 C8 42 00 00 48 42 00 00 48 C3
            00 00 00 00 00 C0 00 00 00 40 00 00 00 40 00 00 00 00
            00 00 80 3F 00 00 80 3F 00 00 80 3F 00 00 80 3F 00 00 00 00 01 05 00");
        assert_eq!(Bytes::of(|out| transform_record(out, transform, 1, 5)), expected);

        let mut written = Bytes::default();
        instance_record(&mut written, 0, 9, 3, 40, [0, 1, 1, 2, NO_ROW, NO_ROW]);
        let expected = hex("00 00 00 00 00 00 00 00 09 00 00 00 FF FF FF FF FF
            03 00 FF FF FF FF 28 00 00 00 00 01 01 02 7F 7F 00 00");
        assert_eq!(written.0, expected);
    }
}
