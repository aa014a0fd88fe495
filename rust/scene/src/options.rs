//! The import options that belong to one game. Blender's properties and the command's flags are built from them.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Categories, plain_name};

/// The declaration of one option.
#[derive(Debug, Serialize)]
pub struct OptionSpec {
    /// The argument's name in scripts, and the field's in the reader.
    pub name: &'static str,
    /// Its label in Blender.
    pub label: &'static str,
    /// Its tooltip and its line of help.
    pub help: &'static str,
    /// Its type and its default.
    #[serde(flatten)]
    pub kind: OptionKind,
    /// Whether dialogs and short help fold it away.
    pub advanced: bool,
}

/// The values that an option takes.
#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case", tag = "kind", content = "values")]
pub enum OptionKind {
    /// Content that is left out by default. Asking for the category of the same name includes it too.
    Include,
    /// A switch that is off by default.
    Switch,
    /// One of these, by default the first.
    OneOf(&'static [Variant]),
}

/// One value of an option.
#[derive(Debug, Serialize)]
pub struct Variant {
    /// In snake case.
    pub name: &'static str,
    /// Its label in Blender.
    pub label: &'static str,
    /// Its tooltip.
    pub help: &'static str,
    /// The name of a switch that chooses it, in the command and in Python.
    pub shortcut: Option<&'static str>,
}

impl Variant {
    /// One without a shortcut.
    pub const fn new(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self { name, label, help, shortcut: None }
    }
}

impl OptionSpec {
    /// An option of the kind [`OptionKind::Include`].
    pub const fn include(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self { name, label, help, kind: OptionKind::Include, advanced: false }
    }

    /// The values of a [`OptionKind::OneOf`], and otherwise none.
    pub fn variants(&self) -> &'static [Variant] {
        if let OptionKind::OneOf(variants) = self.kind { variants } else { &[] }
    }

    fn default_value(&self) -> Value {
        match self.kind {
            OptionKind::Include | OptionKind::Switch => false.into(),
            OptionKind::OneOf(variants) => variants[0].name.into(),
        }
    }

    /// The value as the reader takes it. A variant's letter case and separators do not matter.
    fn checked(&self, value: Value) -> Result<Value, String> {
        let (checked, expected) = match self.kind {
            OptionKind::Include | OptionKind::Switch => (value.as_bool().map(Value::from), "true or false".into()),
            OptionKind::OneOf(variants) => {
                let given = value.as_str().map(plain_name);
                let chosen = variants.iter().find(|variant| Some(plain_name(variant.name)) == given);
                let names: Vec<&str> = variants.iter().map(|variant| variant.name).collect();
                (chosen.map(|variant| variant.name.into()), format!("one of {}", names.join(", ")))
            }
        };
        checked.ok_or_else(|| format!("{} must be {expected}, not {value}", self.name))
    }
}

/// The values that were given for games' own options. A reader ignores those of other games.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OptionValues(BTreeMap<&'static str, Value>);

impl OptionValues {
    /// Sets an option. A refusal gives its cause as a clause.
    pub fn set(&mut self, spec: &OptionSpec, value: impl Into<Value>) -> Result<(), String> {
        self.0.insert(spec.name, spec.checked(value.into())?);
        Ok(())
    }

    /// A reader's own struct, which has a field for each of `specs`.
    ///
    /// # Panics
    /// If the struct and the declarations differ.
    pub fn read<T: DeserializeOwned>(&self, specs: &[OptionSpec], categories: &Categories) -> T {
        let value = |spec: &OptionSpec| match spec.kind {
            OptionKind::Include if categories.ask_for(spec.name) => true.into(),
            _ => self.0.get(spec.name).cloned().unwrap_or_else(|| spec.default_value()),
        };
        let fields = specs.iter().map(|spec| (spec.name.to_owned(), value(spec)));
        serde_json::from_value(Value::Object(fields.collect())).expect("a reader's options match their declarations")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZES: [Variant; 2] = [Variant::new("small", "", ""), Variant::new("very_large", "", "")];
    const SPECS: [OptionSpec; 2] = [
        OptionSpec::include("grass", "", ""),
        OptionSpec { name: "size", label: "", help: "", kind: OptionKind::OneOf(&SIZES), advanced: false },
    ];

    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Own {
        grass: bool,
        size: String,
    }

    #[test]
    fn defaults_fill_in_and_any_spelling_of_a_variant_is_read() {
        let (mut values, all) = (OptionValues::default(), Categories::default());
        assert_eq!(values.read::<Own>(&SPECS, &all), Own { grass: false, size: "small".into() });
        values.set(&SPECS[1], "VERY-LARGE").unwrap();
        let only_grass = Categories { only: vec!["Grass".into()], without: Vec::new() };
        assert_eq!(values.read::<Own>(&SPECS, &only_grass), Own { grass: true, size: "very_large".into() });
        assert_eq!(values.set(&SPECS[1], "tiny").unwrap_err(), "size must be one of small, very_large, not \"tiny\"");
    }
}
