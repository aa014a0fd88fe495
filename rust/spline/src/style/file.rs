//! Styles as JSON, as this crate writes it and as people edit it.

use serde::Deserialize;

use super::{Style, VERSION};
use crate::{Error, Result};

impl Style {
    /// Reads a style file: UTF-8, or UTF-16 with a byte-order mark, as Windows editors write.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
            String::from_utf16(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).ok()
        };
        let text = match bytes {
            [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
            [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
            _ => String::from_utf8(bytes.to_vec()).ok(),
        };
        Self::from_json(&text.ok_or_else(|| Error::Style("it is not UTF-8 or UTF-16 text".into()))?)
    }

    /// Reads and checks a style. Settings that are left out take their defaults; a misspelt one is an error.
    pub fn from_json(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        // The version is read first, or a newer file would be blamed for its unknown settings.
        let outline: serde_json::Value =
            serde_json::from_str(text).map_err(|error| Error::Style(format!("it is not valid JSON: {error}")))?;
        if let Some(version) = u32::deserialize(&outline["version"]).ok().filter(|&version| version > VERSION) {
            return Err(Error::Style(format!(
                "it is a version {version} style, and this Trackside reads up to version {VERSION}"
            )));
        }
        if outline.get("layers").is_none() {
            return Err(Error::Style("it is not a style: it has no \"layers\"".into()));
        }
        let style: Self = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
            .map_err(|error| Error::Style(error.to_string()))?;
        style.check()?;
        Ok(Self { version: VERSION, ..style })
    }

    /// The style as indented JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a style has only strings for keys") + "\n"
    }
}
