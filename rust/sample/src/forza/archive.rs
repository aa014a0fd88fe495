//! A PGZP archive with its contents list and chunk map.

use std::io::Write;

use flate2::{Compression, write::DeflateEncoder};
use rayon::prelude::*;

use crate::bytes::Bytes;

const ENTRIES_PER_TABLE: usize = 512;
const STORED: u16 = 0;
const DEFLATE: u16 = 8;
const LZ4: u16 = 31;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Resource {
    Placements = 0,
    Collision = 1,
    Model = 4,
    Texture = 5,
    Visibility = 12,
    Splat = 17,
    Layer = 18,
    FineLayer = 24,
}

impl Resource {
    /// The chunk map word, by which other files refer to an entry.
    pub fn word(self, id: usize) -> u32 {
        (self as u32) << 24 | id as u32
    }
}

#[derive(Clone)]
pub struct Entry {
    /// A path below `media` with backslashes, or a bare name.
    pub path: String,
    pub resource: Resource,
    pub id: usize,
    pub data: Vec<u8>,
}

pub struct Chunk {
    pub archive: Vec<u8>,
    pub contents: Vec<u8>,
    pub map: Vec<u8>,
}

struct Packed {
    method: u16,
    size: usize,
    folder: usize,
    payload: Vec<u8>,
}

/// Packs entries in order. Neighbours in one directory share a streaming folder.
pub fn chunk(entries: &[Entry]) -> Chunk {
    let directory = |entry: &Entry| entry.path.rsplit_once('\\').map(|(directory, _)| directory.to_owned());
    let folders = entries.chunk_by(|a, b| directory(a) == directory(b)).enumerate();
    let foldered: Vec<_> = folders.flat_map(|(folder, run)| run.iter().map(move |entry| (folder, entry))).collect();
    let packed: Vec<_> = foldered.par_iter().map(|&(folder, entry)| pack(entry, folder)).collect();
    let line = |&(folder, entry): &(usize, &Entry)| {
        let prefix = if entry.path.contains('\\') { r"<PREZIPPED>d:\build\sample\zipcache\pc\" } else { "" };
        format!("{prefix}{}|{folder}\r\n", entry.path)
    };
    Chunk {
        archive: archive(&packed, ENTRIES_PER_TABLE),
        contents: foldered.iter().map(line).collect::<String>().into_bytes(),
        map: Bytes::of(|out| out.each(entries, |out, entry| out.u32(entry.resource.word(entry.id)))),
    }
}

fn pack(entry: &Entry, folder: usize) -> Packed {
    let size = entry.data.len();
    let (method, payload) = if entry.resource == Resource::Visibility {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
        (DEFLATE, encoder.write_all(&entry.data).and_then(|()| encoder.finish()).expect("writing to memory"))
    } else {
        match lz4_flex::block::compress(&entry.data) {
            block if block.len() < size - size / 16 => (LZ4, block),
            _ => (STORED, entry.data.clone()),
        }
    };
    Packed { method, size, folder, payload }
}

fn archive(entries: &[Packed], per_table: usize) -> Vec<u8> {
    let starts_folder = |&at: &usize| at == 0 || entries[at].folder != entries[at - 1].folder;
    let folders: Vec<_> = (0..entries.len()).filter(starts_folder).collect();
    let tables = entries.len().div_ceil(per_table);
    let mut out = Bytes::default();
    out.raw(b"PGZP").u32(101).u32(32).size(entries.len()).size(folders.len()).size(per_table).size(tables).u32(0);
    out.each(folders, Bytes::size).size(entries.len()).align(8);

    let mut base = out.0.len() + 8 * tables + 12 * (entries.len() + 1);
    let mut offset = 0;
    for table in entries.chunks(per_table) {
        base += std::mem::take(&mut offset);
        out.u64(base as u64);
        for entry in table {
            let padded = entry.payload.len().next_multiple_of(4);
            let padding = (padded - entry.payload.len()) as u16;
            out.size(offset).size(entry.size).u16(entry.method | padding << 12).u16(entry.folder as u16);
            offset += padded;
        }
    }
    out.size(offset).zeros(8).each(entries, |out, entry| out.raw(&entry.payload).align(4)).align(4096);
    out.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::hex;

    #[test]
    fn two_tables_match_the_worked_example() {
        let entries = [
            Packed { method: STORED, size: 5, folder: 0, payload: b"hello".to_vec() },
            Packed { method: LZ4, size: 30, folder: 0, payload: hex("1F 41 01 00 05 50 41 41 41 41 41") },
            Packed { method: DEFLATE, size: 9, folder: 1, payload: hex("4B 4C 4A 4E 04 23 00") },
        ];
        let mut expected = hex("50 47 5A 50 65 00 00 00 20 00 00 00 03 00 00 00 02 00 00 00 02 00 00 00 02 00 00 00
            00 00 00 00 00 00 00 00 02 00 00 00 03 00 00 00 00 00 00 00 70 00 00 00 00 00 00 00
            00 00 00 00 05 00 00 00 00 30 00 00 08 00 00 00 1E 00 00 00 1F 10 00 00 84 00 00 00 00 00 00 00
            00 00 00 00 09 00 00 00 08 10 01 00 08 00 00 00 00 00 00 00 00 00 00 00 68 65 6C 6C 6F 00 00 00
            1F 41 01 00 05 50 41 41 41 41 41 00 4B 4C 4A 4E 04 23 00 00");
        expected.resize(4096, 0);
        assert_eq!(archive(&entries, 2), expected);
    }
}
