//! Parent materials (`.materialbin`) and the instances of them that models embed.

use std::mem::discriminant;

use super::grub::{Blob, bundle};
use super::{Family, Season, Value};
use crate::bytes::Bytes;

type Parameters = Vec<(&'static str, Value)>;

fn set(family: Family, parameters: &mut Parameters, name: &'static str, value: Value) {
    let declared = |&(known, default): &(&str, Value)| known == name && discriminant(&default) == discriminant(&value);
    assert!(family.defaults().iter().any(declared), "{} declares no such {name}", family.name());
    parameters.retain(|&(known, _)| known != name);
    parameters.push((name, value));
}

fn parameter_blob(family: Family, parameters: &Parameters) -> Blob {
    let data = Bytes::of(|out| family.parameters(out.u8(parameters.len() as u8), parameters).zeros(12));
    Blob::new(b"MTPR", [2, 0], data)
}

fn is_cut_out(family: Family) -> bool {
    matches!(family, Family::Foliage | Family::RoadDecal)
}

/// A material of `bin.zip`, which has a file for each season.
pub struct Parent {
    pub(super) name: String,
    pub(super) family: Family,
    seasons: [Parameters; 4],
}

impl Parent {
    pub fn new(name: &str, family: Family) -> Self {
        Self { name: format!("mat_{name}"), family, seasons: Default::default() }
    }

    pub fn with(self, name: &'static str, value: Value) -> Self {
        self.seasonal(name, [value; 4])
    }

    pub fn seasonal(mut self, name: &'static str, values: [Value; 4]) -> Self {
        for (parameters, value) in self.seasons.iter_mut().zip(values) {
            set(self.family, parameters, name, value);
        }
        self
    }

    pub(super) fn materialbin(&self, season: Season) -> Vec<u8> {
        let cut_out = is_cut_out(self.family);
        let technique = if cut_out { "AlphaTest" } else { "Standard" };
        let link = Bytes::of(|out| out.str7(&self.family.game_path()).str7(technique).str7(""));
        bundle(&[
            Blob::new(b"MATL", [1, 2], link)
                .named(&self.name)
                .with(b"ATST", 2, &[cut_out.into(), 0])
                .with(b"BLST", 1, &[0; 5]),
            Blob::new(b"MTUD", [1, 0], vec![0]),
            parameter_blob(self.family, &self.seasons[season as usize]),
        ])
    }
}

/// A material instance: a parent and what overrides it.
#[derive(Clone, PartialEq)]
pub struct Material {
    pub(super) name: String,
    pub(super) family: Family,
    parent_path: String,
    seasons: [Parameters; 4],
}

impl Material {
    pub(super) fn of(parent: &Parent, parent_path: String) -> Self {
        Self { name: parent.name.clone(), family: parent.family, parent_path, seasons: Default::default() }
    }

    /// A copy under another name, to override values in.
    pub fn derive(&self, name: &str) -> Self {
        Self { name: format!("mat_{name}"), ..self.clone() }
    }

    pub fn with(self, name: &'static str, value: Value) -> Self {
        self.seasonal(name, [value; 4])
    }

    pub fn seasonal(mut self, name: &'static str, values: [Value; 4]) -> Self {
        for (parameters, value) in self.seasons.iter_mut().zip(values) {
            set(self.family, parameters, name, value);
        }
        self
    }

    pub(super) fn pass_flags(&self) -> u16 {
        match self.family {
            Family::Glass | Family::WallDecal => 0x1C,
            family if is_cut_out(family) => 0x38,
            _ => 0x19,
        }
    }

    /// The instance's name and bundle, or nothing for a season that leaves summer's as it is.
    pub(super) fn instance(&self, season: Season) -> Option<(String, Vec<u8>)> {
        let parameters = &self.seasons[season as usize];
        let name = match season {
            Season::Summer => self.name.clone(),
            _ if *parameters == self.seasons[Season::Summer as usize] => return None,
            _ => format!("{}x{}x", self.name, season.name()),
        };
        let link = Blob::new(b"MATI", [1, 0], Bytes::of(|out| out.str7(&self.parent_path)));
        let link = link.named(&name).with(b"ATST", 2, &[is_cut_out(self.family).into(), 0]);
        Some((name, bundle(&[link, parameter_blob(self.family, parameters)])))
    }
}
