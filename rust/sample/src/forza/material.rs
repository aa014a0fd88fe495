//! Parent materials (`.materialbin`) and the instances of them that models embed.

use std::mem::discriminant;

use super::grub::{Blob, bundle};
use super::{Family, Season, Value};
use crate::bytes::Bytes;

type Parameters = Vec<(&'static str, Value)>;

fn parameter_blob(family: Family, parameters: &Parameters) -> Blob {
    let data = Bytes::of(|out| family.parameters(out.u8(parameters.len() as u8), parameters).zeros(12));
    Blob::new(b"MTPR", [2, 0], data)
}

fn is_cut_out(family: Family) -> bool {
    matches!(family, Family::Foliage | Family::RoadDecal)
}

/// One level of a material: the values that it sets in each season, and its link to the level above.
#[derive(Clone, PartialEq)]
pub struct Level<Link> {
    pub(super) name: String,
    pub family: Family,
    link: Link,
    seasons: [Parameters; 4],
}

impl<Link> Level<Link> {
    pub fn with(self, name: &'static str, value: Value) -> Self {
        self.seasonal(name, [value; 4])
    }

    pub fn seasonal(mut self, name: &'static str, values: [Value; 4]) -> Self {
        let declared = self.family.defaults().into_iter().find(|&(known, _)| known == name);
        for (parameters, value) in self.seasons.iter_mut().zip(values) {
            let fits = declared.is_some_and(|(_, default)| discriminant(&default) == discriminant(&value));
            assert!(fits, "{} declares no such {name}", self.family.name());
            parameters.retain(|&(known, _)| known != name);
            parameters.push((name, value));
        }
        self
    }
}

/// A material of `bin.zip`, which has a file for each season. Its family is all the link that it needs.
pub type Parent = Level<()>;

impl Parent {
    pub fn new(name: &str, family: Family) -> Self {
        Self { name: format!("mat_{name}"), family, link: (), seasons: Default::default() }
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

/// A material instance: its parent's path and what overrides the parent.
pub type Material = Level<String>;

impl Material {
    pub(super) fn of(parent: &Parent, parent_path: String) -> Self {
        Self { name: parent.name.clone(), family: parent.family, link: parent_path, seasons: Default::default() }
    }

    /// A copy under another name, to override values in.
    pub fn derive(&self, name: &str) -> Self {
        Self { name: format!("mat_{name}"), ..self.clone() }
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
        let link = Blob::new(b"MATI", [1, 0], Bytes::of(|out| out.str7(&self.link)));
        let link = link.named(&name).with(b"ATST", 2, &[is_cut_out(self.family).into(), 0]);
        Some((name, bundle(&[link, parameter_blob(self.family, parameters)])))
    }
}
