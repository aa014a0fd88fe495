//! Styles as JSON, as this crate writes it and as people edit it.

use super::layers::{Style, VERSION};
use super::schema::Value;
use crate::{Error, Result};

impl Style {
    /// Reads a style file: UTF-8, or UTF-16 with a byte-order mark, as Windows editors write.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match encoding_rs::UTF_8.decode(bytes) {
            (text, _, false) => Self::from_json(&text),
            _ => Err(Error::Style("it is not UTF-8 or UTF-16 text".into())),
        }
    }

    /// Reads and checks a style. Settings that are left out take their defaults; a misspelt one is an error.
    pub fn from_json(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        // The version is read first, or a newer file would be blamed for its unknown settings.
        let outline: serde_json::Value =
            serde_json::from_str(text).map_err(|error| Error::Style(format!("it is not valid JSON: {error}")))?;
        if let Some(version) = u32::read(&outline["version"]).ok().filter(|&version| version > VERSION) {
            return Err(Error::Style(format!(
                "it is a version {version} style, and this Trackside reads up to version {VERSION}"
            )));
        }
        if outline.get("layers").is_none() {
            return Err(Error::Style("it is not a style: it has no \"layers\"".into()));
        }
        let mut style: Self = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
            .map_err(|error| Error::Style(error.to_string()))?;
        style.check()?;
        if style.version == 1 {
            style.smooth_arcs &= outline.get("smooth_arcs").is_some();
            style.close_loops &= outline.get("close_loops").is_some();
            style.keep_layers_on_their_bed();
        }
        Ok(Self { version: VERSION, ..style })
    }

    /// The style as indented JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a style has only strings for keys") + "\n"
    }
}
