//! The two companions of an archive: the contents list names its entries, and the chunk map types them.

use serde::{Deserialize, Serialize};

use super::Parsed;

/// What an entry is, and the number by which other files refer to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Resource {
    /// One of the constants below, or something that an import does not need.
    pub kind: u8,
    /// For a model, its number in the `.pvs`.
    pub id: u32,
}

impl Resource {
    /// A `.pgeo`.
    pub const PLACEMENTS: u8 = 0;
    /// A `.modelbin`.
    pub const MODEL: u8 = 4;
    /// A `.pb`.
    pub const TEXTURE: u8 = 5;
    /// A `.mtxmoddxt`.
    pub const SPLAT_MAP: u8 = 17;
    /// A `.dxt`.
    pub const GROUND_LAYER: u8 = 18;
    /// An `.hqdxt`.
    pub const FINE_GROUND_LAYER: u8 = 24;
}

/// Reads a `ChunkMapN.dat`.
pub fn chunk_map(bytes: &[u8], entries: usize) -> Parsed<Vec<Resource>> {
    if bytes.len() != 4 * entries {
        return Err(format!("it has {} bytes, but its archive's {entries} entries need {}", bytes.len(), 4 * entries));
    }
    let resource = |&[a, b, c, kind]: &[u8; 4]| Resource { kind, id: u32::from_le_bytes([a, b, c, 0]) };
    Ok(bytes.as_chunks().0.iter().map(resource).collect())
}

/// Lower case with backslashes, the form in which all game paths are compared and hashed.
pub fn normalise(path: &str) -> String {
    path.to_ascii_lowercase().replace('/', "\\")
}

/// A game path or a source path, normalised and relative to `media`.
pub fn below_media(path: &str) -> String {
    let path = normalise(path);
    path.strip_prefix("game:\\media\\").map(String::from).unwrap_or(path)
}

/// The last component of a normalised path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('\\').next().unwrap_or(path)
}

/// A path without the extension of its last component.
pub fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, extension)| !extension.contains('\\')).map_or(path, |(stem, _)| stem)
}

/// A path without its extension and its `_quality<N>`: what all tiers of a texture share.
pub fn tierless(path: &str) -> &str {
    let stem = without_extension(path);
    stem.rsplit_once("_quality").filter(|(_, tier)| tier.parse::<u8>().is_ok()).map_or(stem, |(stem, _)| stem)
}

/// An entry path without its `_clusterNNN.<letter>.modelbin`: what all files of one model share.
pub fn model_key(path: &str) -> &str {
    path.rsplit_once("_cluster").map_or(path, |(key, _)| key)
}

/// The entry paths of a `ChunkContentsMiniZipN.txt`, normalised and relative to `media`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Contents {
    /// The paths, one straight after another.
    text: String,
    /// Where each starts, and where the last ends.
    offsets: Vec<usize>,
}

impl Contents {
    /// Refuses a wrong line count, since every later name would then be wrong.
    pub fn parse(mut bytes: Vec<u8>, entries: usize) -> Parsed<Self> {
        const BUILD_FOLDER_END: &str = "\\zipcache\\pc\\";
        bytes.iter_mut().for_each(|byte| *byte = if *byte == b'/' { b'\\' } else { byte.to_ascii_lowercase() });
        let text = String::from_utf8(bytes).map_err(|_| super::wrong_magic("a text file"))?;
        let mut contents = Self { text: String::new(), offsets: vec![0] };
        for line in text.trim_start_matches('\u{feff}').trim_end().lines() {
            let name = line.rsplit_once('|').map_or(line, |(name, _folder)| name);
            contents.text += name.split_once(BUILD_FOLDER_END).map_or(name, |(_, path)| path);
            contents.offsets.push(contents.text.len());
        }
        match contents.offsets.len() - 1 {
            lines if lines == entries => Ok(contents),
            lines => Err(format!("it has {lines} lines, but its archive has {entries} entries")),
        }
    }

    /// The path of an entry.
    pub fn path(&self, entry: usize) -> &str {
        &self.text[self.offsets[entry]..self.offsets[entry + 1]]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::hex;

    #[test]
    fn a_chunk_map_word_is_an_id_and_a_type() {
        assert_eq!(chunk_map(&hex("20 1F 00 04"), 1), Ok(vec![Resource { kind: 4, id: 7968 }]));
        assert!(chunk_map(&hex("20 1F 00 04"), 2).is_err());
    }

    #[test]
    fn lines_give_paths_whatever_their_ending_or_build_folder() {
        let text = "\u{feff}<PREZIPPED>e:\\a|b\\ZipCache\\pc\\Tracks\\x.pgeo|1234\r\n__04965.pvsz|30579\n";
        let contents = Contents::parse(text.into(), 2).unwrap();
        assert_eq!([contents.path(0), contents.path(1)], ["tracks\\x.pgeo", "__04965.pvsz"]);
        assert_eq!(Contents::parse(text.into(), 3).unwrap_err(), "it has 2 lines, but its archive has 3 entries");
    }

    #[test]
    fn only_the_last_cluster_word_is_dropped() {
        assert_eq!(model_key(r"a\tower_cluster_a_cluster003.i.modelbin"), r"a\tower_cluster_a");
    }

    #[test]
    fn only_the_last_component_has_an_extension() {
        assert_eq!(without_extension("a.b\\rock_a.max"), "a.b\\rock_a");
        assert_eq!(without_extension("a.b\\rock_a"), "a.b\\rock_a");
    }
}
