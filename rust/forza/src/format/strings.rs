//! `<table>.str`: texts in one language, by the hashes of their ids.

use binrw::BinRead;
use rustc_hash::FxHashMap;

use super::{Parsed, parse, slice, wrong_magic};

/// A text of more bytes than this is no name, and is passed over.
const LONGEST: usize = 512;

#[derive(BinRead)]
struct Header {
    #[br(assert(_magic == [0, 8], "{}", wrong_magic("a string table")))]
    _magic: [u8; 2],
    #[br(pad_before = 130)]
    texts: u32,
}

#[derive(Debug)]
pub struct StringTable {
    offsets: FxHashMap<u32, u32>,
    text: Vec<u8>,
}

pub fn hash(id: &str) -> u32 {
    id.bytes().fold(u32::MAX, |hash, byte| (hash ^ u32::from(byte)).rotate_left(7))
}

impl StringTable {
    /// Reads the section of texts. That of ids only spells out the hashes.
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let section = bytes.get(parse::<Header>(bytes)?.texts as usize..).unwrap_or_default();
        let [_, text_size, count] = parse::<[u32; 3]>(section)?.map(u64::from);
        let (entries, text) = (slice(section, 12, 8 * count).zip(slice(section, 12 + 8 * count, text_size)))
            .ok_or("it is too short for its texts")?;
        Ok(Self { offsets: entries.chunks(8).map(parse::<(u32, u32)>).collect::<Parsed<_>>()?, text: text.into() })
    }

    /// None for a text that is absent, blank or not UTF-8.
    pub fn get(&self, hash: u32) -> Option<&str> {
        let text = self.text.get(*self.offsets.get(&hash)? as usize..)?;
        let text = str::from_utf8(&text[..text.iter().take(LONGEST).position(|&byte| byte == 0)?]).ok()?;
        Some(text.trim()).filter(|text| !text.is_empty())
    }

    /// The lowest hash that has this text.
    pub fn hash_of(&self, text: &str) -> Option<u32> {
        self.offsets.keys().copied().filter(|&hash| self.get(hash) == Some(text)).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::hex;

    #[test]
    fn the_published_entry() {
        let rest =
            "02 00 8C 00 00 00 A4 00 00 00 0C 00 00 00 04 00 00 00 01 00 00 00 1D E6 61 88 00 00 00 00 49 6E 65 00";
        let bytes = [vec![0, 8], vec![0; 128], hex(rest)].concat();
        assert_eq!(StringTable::parse(&bytes).unwrap().get(hash("IDS_Area_Discovered_ine")), Some("Ine"));
        assert!(StringTable::parse(&bytes[..bytes.len() - 1]).is_err());
    }
}
