//! `AssetManifest.xml`: the small one in `bin.zip`, and the very large loose one.

use std::io::BufRead;

use quick_xml::events::{BytesStart, Event};

use super::Parsed;
use super::contents::normalise;

/// The parts of a manifest that an import uses, with normalised paths.
#[derive(Debug, Default)]
pub struct Manifest {
    /// For each shader and material, its source path and its entry in the zip.
    pub entries: Vec<(String, String)>,
    /// For each texture, its path hash and its source path.
    pub textures: Vec<(u32, String)>,
}

impl Manifest {
    /// Stops before the models, which are nearly all of the loose file.
    pub fn parse(source: impl BufRead) -> Parsed<Self> {
        let mut reader = quick_xml::Reader::from_reader(source);
        let (mut manifest, mut buffer, mut has_root) = (Self::default(), Vec::new(), false);
        loop {
            buffer.clear();
            let event = reader.read_event_into(&mut buffer).map_err(|error| format!("its XML is damaged: {error}"))?;
            let element = match event {
                Event::Start(element) | Event::Empty(element) => element,
                Event::Eof => break,
                _ => continue,
            };
            let text = |name| attribute(&element, name);
            match element.name().as_ref() {
                "AssetManifest" => has_root = true,
                "Shader" | "Material" => manifest.entries.extend(text("Source").zip(text("Name"))),
                "Texture" => {
                    let hash = text("SourceHash").and_then(|hash| hash.parse().ok());
                    manifest.textures.extend(hash.zip(text("Source")));
                }
                "Models" => break,
                _ => {}
            }
        }
        if has_root { Ok(manifest) } else { Err(super::wrong_magic("an asset manifest")) }
    }
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let value = element.try_get_attribute(name).ok()??.value;
    Some(normalise(&quick_xml::escape::unescape(&value).ok()?))
}
