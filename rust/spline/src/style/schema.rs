//! Settings that describe themselves.
//!
//! Saved files rely on three things that a test pins: a setting's name, its default, and the order of a choice's words.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};

/// One setting of a group.
#[derive(Debug, Serialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Setting {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub default: serde_json::Value,
    #[serde(flatten)]
    pub kind: Kind,
    /// How many values it holds; `None` for a list of any length.
    pub size: Option<usize>,
    #[serde(flatten)]
    pub hints: Hints,
}

/// The type of a setting's values.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Kind {
    Flag,
    Integer,
    Number,
    Text,
    Choice { choices: Vec<Choice> },
    Group { group: &'static str, settings: Vec<Setting> },
}

/// One of the words that a setting can take.
#[derive(Debug, Serialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Choice {
    pub word: &'static str,
    pub label: &'static str,
    pub help: &'static str,
}

/// What a setting's values stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// Nothing in particular.
    Plain,
    /// Metres.
    Length,
    /// Degrees.
    Angle,
    /// A factor for each axis.
    Xyz,
    /// The name of an object.
    Object,
    /// The name of a material.
    Material,
    /// The name of a collection.
    Collection,
    /// The name of a layer.
    Layer,
    /// Data that the tools write, which Blender holds as JSON text.
    Json,
}

/// A setting's unit and range.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Hints {
    /// What its values stand for.
    pub unit: Unit,
    /// The values that are allowed. A number without one takes that of its type.
    pub range: Option<[f64; 2]>,
    /// The narrower range that a slider covers.
    pub slider: Option<[f64; 2]>,
    /// How far one click moves the slider.
    pub step: Option<f64>,
}

pub(super) const FAR: f64 = 1e6;
pub(super) const SMALL: f64 = 1e-4;

pub(super) const PLAIN: Hints = Hints::of(Unit::Plain);
pub(super) const LENGTH: Hints = Hints::of(Unit::Length);
pub(super) const DISTANCE: Hints = LENGTH.range(0.0, FAR);
pub(super) const SIZE: Hints = LENGTH.range(SMALL, FAR);
pub(super) const ANGLE: Hints = Hints::of(Unit::Angle).range(0.0, 180.0);
pub(super) const XYZ: Hints = Hints::of(Unit::Xyz);
pub(super) const OBJECT: Hints = Hints::of(Unit::Object);
pub(super) const MATERIAL: Hints = Hints::of(Unit::Material);
pub(super) const COLLECTION: Hints = Hints::of(Unit::Collection);
pub(super) const LAYER: Hints = Hints::of(Unit::Layer);
pub(super) const JSON: Hints = Hints::of(Unit::Json);

impl Hints {
    const fn of(unit: Unit) -> Self {
        Self { unit, range: None, slider: None, step: None }
    }

    pub(super) const fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some([low, high]), ..self }
    }

    pub(super) const fn slider(self, low: f64, high: f64) -> Self {
        Self { slider: Some([low, high]), ..self }
    }

    pub(super) const fn step(self, step: f64) -> Self {
        Self { step: Some(step), ..self }
    }

    pub(super) fn for_type<T: Value>(self) -> Self {
        Self { range: self.range.or(T::RANGE), ..self }
    }
}

/// A type that a setting can have.
pub trait Value: DeserializeOwned {
    /// As [`Setting::size`].
    const SIZE: Option<usize> = Some(1);
    /// The range of a setting that declares none.
    const RANGE: Option<[f64; 2]> = None;

    /// The description of the type.
    fn kind() -> Kind;

    /// Finds the first number that is out of range. The message starts with the path to it from this value.
    fn check_range(&self, _range: Option<[f64; 2]>) -> Result<(), String> {
        Ok(())
    }

    /// Reads the value as people type it.
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::deserialize(from)
    }
}

/// Deserialises through [`Value::read`].
#[derive(Deserialize)]
#[serde(transparent, bound = "")]
struct Typed<T: Value>(#[serde(deserialize_with = "Value::read")] T);

impl Value for bool {
    fn kind() -> Kind {
        Kind::Flag
    }
}

impl Value for String {
    fn kind() -> Kind {
        Kind::Text
    }
}

impl Value for Option<String> {
    fn kind() -> Kind {
        Kind::Text
    }
}

impl Value for f64 {
    const RANGE: Option<[f64; 2]> = Some([-FAR, FAR]);

    fn kind() -> Kind {
        Kind::Number
    }

    fn check_range(&self, range: Option<[f64; 2]>) -> Result<(), String> {
        match range {
            Some([low, high]) if !(low..=high).contains(self) => {
                Err(format!(": {self} is not between {low} and {high}"))
            }
            _ => Ok(()),
        }
    }
}

/// Blender's integers are signed and of 32 bits, so the range of both types ends there.
macro_rules! integer {
    ($type:ty) => {
        impl Value for $type {
            const RANGE: Option<[f64; 2]> = Some([<$type>::MIN as f64, i32::MAX as f64]);

            fn kind() -> Kind {
                Kind::Integer
            }

            fn check_range(&self, range: Option<[f64; 2]>) -> Result<(), String> {
                f64::from(*self).check_range(range)
            }

            fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let number = f64::deserialize(from)?;
                let whole = Some(number as Self).filter(|&whole| f64::from(whole) == number);
                let fault = match number {
                    _ if number.fract() != 0.0 => "is not a whole number",
                    ..0.0 => "is too low",
                    _ => "is too high",
                };
                whole.ok_or_else(|| Error::custom(format!("{number} {fault}")))
            }
        }
    };
}

integer!(u32);
integer!(i32);

macro_rules! array {
    ($size:literal) => {
        impl<T: Value> Value for [T; $size] {
            const SIZE: Option<usize> = Some($size);
            const RANGE: Option<[f64; 2]> = T::RANGE;

            fn kind() -> Kind {
                T::kind()
            }

            fn check_range(&self, range: Option<[f64; 2]>) -> Result<(), String> {
                self.iter().try_for_each(|item| item.check_range(range))
            }

            fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                Ok(<[Typed<T>; $size]>::deserialize(from)?.map(|item| item.0))
            }
        }
    };
}

array!(2);
array!(3);

impl<T: Value> Value for Vec<T> {
    const SIZE: Option<usize> = None;
    const RANGE: Option<[f64; 2]> = T::RANGE;

    fn kind() -> Kind {
        T::kind()
    }

    fn check_range(&self, range: Option<[f64; 2]>) -> Result<(), String> {
        let check = |(index, item): (usize, &T)| item.check_range(range).map_err(|rest| format!("[{index}]{rest}"));
        self.iter().enumerate().try_for_each(check)
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A doc comment as a tooltip, to which Blender adds the full stop.
pub(super) fn help(doc: &'static str) -> &'static str {
    doc.trim().trim_end_matches('.')
}

/// Declares a group of settings. Each is its help as a doc comment, and then
/// `name "Label": Type = default => hints, omitted_if "function";`, of which the last two parts are optional.
macro_rules! settings {
    (#[doc = $doc:literal] $name:ident { $(
        $(#[doc = $help:literal])+
        $field:ident $label:literal: $type:ty = $default:expr $(=> $hints:expr)? $(, omitted_if $omit:literal)?;
    )* }) => {
        #[doc = $doc]
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields, expecting = "settings between { and }")]
        pub struct $name { $(
            $(#[doc = $help])+
            #[serde(deserialize_with = "Value::read" $(, skip_serializing_if = $omit)?)]
            pub $field: $type,
        )* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Value for $name {
            fn kind() -> Kind {
                let defaults = Self::default();
                let settings = vec![$(Setting {
                    name: stringify!($field),
                    label: $label,
                    help: help(concat!($($help),+)),
                    default: serde_json::json!(defaults.$field),
                    kind: <$type>::kind(),
                    size: <$type>::SIZE,
                    hints: settings!(@hints $($hints)?).for_type::<$type>(),
                }),*];
                Kind::Group { group: stringify!($name), settings }
            }

            fn check_range(&self, _: Option<[f64; 2]>) -> Result<(), String> {
                $(self.$field
                    .check_range(settings!(@hints $($hints)?).for_type::<$type>().range)
                    .map_err(|rest| format!(".{}{rest}", stringify!($field)))?;)*
                Ok(())
            }
        }
    };
    (@hints) => { PLAIN };
    (@hints $hints:expr) => { $hints };
}

/// Declares a setting that takes one of a few words, in any letter case. The first is the default.
/// Blender saves a word's position, so new ones go at the end.
macro_rules! choice {
    (#[doc = $doc:literal] $name:ident { $(#[doc = $help:literal] $word:ident $label:literal,)* }) => {
        #[doc = $doc]
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, serde::Serialize)]
        #[derive(strum::EnumString, strum::IntoStaticStr, strum::VariantNames)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case", ascii_case_insensitive)]
        pub enum $name { #[default] $(#[doc = $help] $word,)* }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let word = String::deserialize(from)?;
                let words = <Self as strum::VariantNames>::VARIANTS;
                word.parse().map_err(|_| serde::de::Error::unknown_variant(&word, words))
            }
        }

        impl Value for $name {
            fn kind() -> Kind {
                let choices = vec![$(Choice { word: Self::$word.into(), label: $label, help: help($help) }),*];
                Kind::Choice { choices }
            }
        }
    };
}

pub(super) use {choice, settings};
