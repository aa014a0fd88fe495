//! The container: an index, and entries of two data blocks each.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use rayon::prelude::*;

use super::{Object, lzo2a};
use crate::bytes::Bytes;

const CHUNK: usize = 32_768;
const ARCHIVE_HEADER: u64 = 1046;
const FILE_SET: u64 = ARCHIVE_HEADER + 40;
const INDEX: u64 = FILE_SET + 48;
const ENTRY_HEADER: u64 = 440;
/// Goes in the unused bytes after the file header.
const SIGNATURE: &[u8] = b"A synthetic level. `trackside sample` may overwrite it.";

/// Whether a forge is one of ours, and not a game's.
pub fn is_sample(path: &Path) -> bool {
    let mut start = [0; 33 + SIGNATURE.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start.ends_with(SIGNATURE)
}

/// Adler-32 with both sums starting at 0.
fn checksum(bytes: &[u8]) -> u32 {
    let (mut a, mut b) = (0, 0);
    for &byte in bytes {
        a = (a + u32::from(byte)) % 65_521;
        b = (b + a) % 65_521;
    }
    b << 16 | a
}

fn block(content: &[u8]) -> Vec<u8> {
    // Equal sizes mark a raw chunk, so a stream is kept only if it is shorter.
    let store = |chunk: &[u8]| Some(lzo2a::encode(chunk)).filter(|packed| packed.len() < chunk.len());
    let chunks: Vec<_> = content.par_chunks(CHUNK).map(|raw| (raw.len(), store(raw).unwrap_or(raw.into()))).collect();
    Bytes::of(|out| {
        out.u64(0x1004_FA99_57FB_AA33).u16(1).u8(2).short(CHUNK).short(CHUNK).short(chunks.len());
        out.each(&chunks, |out, (size, stored)| out.short(*size).short(stored.len()));
        out.each(&chunks, |out, (_, stored)| out.u32(checksum(stored)).raw(stored))
    })
}

fn payload(objects: &[Object]) -> Vec<u8> {
    let (mut directory, mut content) = (Bytes::default(), Bytes::default());
    directory.short(objects.len());
    for Object { id, class, name, fields } in objects {
        let start = content.0.len();
        content.u32(*class).size(9 + fields.len()).str32(name).u8(0).u8(1).u32(id.0).u32(*class).raw(fields);
        directory.u32(id.0).size(content.0.len() - start);
    }
    [block(&directory.0), block(&content.0)].concat()
}

/// A forge of the first level: its root entry, and its cells by entry name.
pub fn file(root: &[Object], cells: &BTreeMap<String, Vec<Object>>) -> Vec<u8> {
    let mut entries = vec![("GlobalMetaFile", 16, vec![0; 255])];
    entries.extend(root.first().map(|first| ("01", first.id.0, payload(root))));
    entries.extend(cells.iter().map(|(name, objects)| (name.as_str(), objects[0].id.0, payload(objects))));
    let (count, capacity) = (entries.len(), entries.len() + 1);
    let names = INDEX + 16 * capacity as u64;
    let mut position = names + 188 * capacity as u64;

    let mut out = Bytes::default();
    out.raw(b"scimitar\0").u32(26).u64(ARCHIVE_HEADER).u32(16).u32(1).u32(0);
    out.raw(SIGNATURE).align(ARCHIVE_HEADER as usize);
    out.size(count).u32(1).zeros(8).u64(u64::MAX).size(capacity).u32(1).u64(FILE_SET);
    out.size(count).u32(1).u64(INDEX).u64(u64::MAX).u32(0).size(capacity - 1).u64(names).u64(position);
    for (_, id, payload) in &entries {
        out.u64(position).u32(*id).size(payload.len());
        position += ENTRY_HEADER + payload.len() as u64;
    }
    out.zeros(16);
    for (name, id, payload) in &entries {
        out.size(payload.len()).u64((*id).into()).zeros(32).raw(name.as_bytes()).zeros(144 - name.len());
    }
    out.zeros(188);
    for (name, id, payload) in &entries {
        out.raw(b"FILEDATA").raw(name.as_bytes()).zeros(383 - name.len());
        out.u32(*id).size(payload.len()).u64((*id).into()).zeros(33).raw(payload);
    }
    out.0
}
