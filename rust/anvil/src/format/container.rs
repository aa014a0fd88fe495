//! The index of a forge: where its entries are, and their names.

use binrw::BinRead;

/// The first bytes of the file.
#[derive(BinRead, Debug)]
pub struct FileHeader {
    #[br(assert(&_magic == b"scimitar\0", "it is not a forge archive"))]
    _magic: [u8; 9],
    /// Other versions have wider records.
    #[br(assert(_version == 26, "it is a forge of version {_version}, and only version 26 can be read"))]
    _version: i32,
    /// The position of the [`ArchiveHeader`].
    pub archive: u64,
}

impl FileHeader {
    pub const SIZE: u64 = 21;
}

#[derive(BinRead, Debug)]
pub struct ArchiveHeader {
    /// How many rows of the tables are in use.
    pub entries: u32,
    /// The position of the [`FileSet`].
    #[br(pad_before = 28)]
    pub file_set: u64,
}

impl ArchiveHeader {
    pub const SIZE: u64 = 40;
}

#[derive(BinRead, Debug)]
pub struct FileSet {
    pub entries: u32,
    /// The position of the table of [`IndexRecord`]s.
    #[br(pad_before = 4)]
    pub index: u64,
    #[br(assert(_next == -1, "it has more than one file set, which is not supported"))]
    _next: i64,
    /// The position of the table of [`NameRecord`]s.
    #[br(pad_before = 8)]
    pub names: u64,
}

impl FileSet {
    pub const SIZE: u64 = 48;
}

#[derive(BinRead, Debug)]
pub struct IndexRecord {
    /// The position of the entry's header.
    pub position: u64,
    pub id: u32,
    /// The size of the payload that follows that header.
    pub size: u32,
}

impl IndexRecord {
    pub const SIZE: usize = 16;
}

/// Goes with the [`IndexRecord`] of the same row.
#[derive(BinRead, Debug)]
pub struct NameRecord {
    pub size: u32,
    #[br(pad_before = 40, map = |name: [u8; 128]| super::text(&name))]
    pub name: String,
}

impl NameRecord {
    pub const SIZE: usize = 188;
}

/// Precedes each payload.
#[derive(BinRead, Debug)]
pub struct EntryHeader {
    #[br(assert(&_magic == b"FILEDATA", "it is not where the index says"))]
    _magic: [u8; 8],
    #[br(pad_before = 383)]
    pub id: u32,
    pub size: u32,
}

impl EntryHeader {
    pub const SIZE: u64 = 440;
}
