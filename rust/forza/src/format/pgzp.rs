//! The directory of a `GeoChunkN.minizip`. The archive holds no names: entries are known by number.

use binrw::BinRead;

use super::{Parsed, parse, wrong_magic};

/// The first 32 bytes.
#[derive(BinRead, Debug, Clone, Copy)]
#[br(assert(magic == *b"PGZP", "{}", wrong_magic("a PGZP archive")))]
#[br(assert(matches!(version, 100 | 101), "PGZP version {version} is unknown; only 100 and 101 can be read"))]
#[br(assert(flags & 0x100 == 0, "it has 16-byte records, which are not supported"))]
#[br(assert(table_size > 0 && tables == entries.div_ceil(table_size), "its table count does not fit its entry count"))]
#[allow(dead_code)]
pub struct Header {
    magic: [u8; 4],
    version: u32,
    folder_index: u32,
    /// The number of entries.
    pub entries: u32,
    folders: u32,
    table_size: u32,
    tables: u32,
    /// 0 in every known file.
    pub flags: u32,
}

/// Where an entry is and how it is packed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    /// The file offset of its payload.
    pub start: u64,
    /// The payload's size, without padding.
    pub stored_size: u32,
    /// The size after unpacking.
    pub size: u32,
    /// 0 stored, 8 DEFLATE, 22 encrypted, 31 LZ4.
    pub method: u16,
}

#[derive(BinRead)]
struct Record {
    offset: u32,
    size: u32,
    method_and_padding: u16,
    _folder: u16,
}

impl Header {
    /// Its size in bytes.
    pub const SIZE: usize = 32;

    /// The offset and size of the tables, which follow the folder index and its pad word.
    pub fn tables_span(&self) -> (u64, u64) {
        let start = u64::from(self.folder_index) + (4 * (u64::from(self.folders) + 1)).next_multiple_of(8);
        (start, 8 * u64::from(self.tables) + 12 * (u64::from(self.entries) + 1))
    }

    /// Reads the tables. A stored size is the distance to the next entry, or to the terminator, less the padding.
    pub fn entries(&self, tables: &[u8], file_size: u64) -> Parsed<Vec<Entry>> {
        let method_bits = if self.version == 100 { 14 } else { 12 };
        let mut entries = Vec::<Entry>::with_capacity(tables.len() / 12);
        let (mut rest, mut base, mut padding) = (tables, 0, 0);
        for index in 0..=self.entries {
            if index < self.entries && index % self.table_size == 0 {
                base = parse(rest)?;
                rest = &rest[8..];
            }
            let record: Record = parse(rest)?;
            rest = &rest[12..];
            let start = u64::saturating_add(base, record.offset.into());
            if start > file_size {
                return Err(format!("the file is cut short or its index is damaged: entry {index} lies past its end"));
            }
            if let Some(previous) = entries.last_mut() {
                let size = start.checked_sub(previous.start + padding).and_then(|size| size.try_into().ok());
                previous.stored_size =
                    size.ok_or_else(|| format!("its index is damaged: entry {index} is out of order"))?;
            }
            padding = u64::from(record.method_and_padding >> method_bits);
            let method = record.method_and_padding & ((1 << method_bits) - 1);
            entries.push(Entry { start, stored_size: 0, size: record.size, method });
        }
        entries.pop();
        Ok(entries)
    }
}
