//! One forge on disk. Chunks decode on their own, so an object is read without the rest of its entry.

use std::fmt::Display;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use binrw::BinRead;
use rustc_hash::FxHashMap;
use trackside_scene::{Error, Key, Result};

use crate::format::block::{BlockHeader, ChunkSizes};
use crate::format::container::{ArchiveHeader, EntryHeader, FileHeader, FileSet, IndexRecord, NameRecord};
use crate::format::object::{Class, DirectoryRow, ObjectHeader};
use crate::format::{Parsed, Reader, text};

/// The most that an entry may decode to; the game's largest is 38 MB.
const LARGEST_ENTRY: u64 = 512 << 20;
const CELL_SUFFIX: &str = "_DataBlock";

struct Disk {
    path: PathBuf,
    file: Mutex<File>,
    length: u64,
}

impl Disk {
    fn open(path: &Path) -> Result<Arc<Self>> {
        let file = File::open(path).map_err(|error| Error::io(path, &error))?;
        let length = file.metadata().map_err(|error| Error::io(path, &error))?.len();
        Ok(Arc::new(Self { path: path.into(), file: Mutex::new(file), length }))
    }

    fn bytes(&self, position: u64, size: u64) -> Parsed<Vec<u8>> {
        if position.checked_add(size).is_none_or(|end| end > self.length) {
            return Err("it is cut short or damaged, as its data would lie past the end of the file".into());
        }
        let mut bytes = vec![0; size as usize];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(position)).and_then(|_| file.read_exact(&mut bytes)).map_err(|e| e.to_string())?;
        Ok(bytes)
    }

    fn record<T: BinRead<Args<'static> = ()>>(&self, position: u64, size: u64) -> Parsed<T> {
        Reader(&self.bytes(position, size)?).read()
    }

    fn table<T: BinRead<Args<'static> = ()>>(&self, position: u64, count: u32, size: usize) -> Parsed<Vec<T>> {
        Reader(&self.bytes(position, u64::from(count) * size as u64)?).list(count, size, "records")
    }

    fn index(&self) -> Parsed<Vec<(IndexRecord, NameRecord)>> {
        let header: FileHeader = self.record(0, FileHeader::SIZE.min(self.length))?;
        let archive: ArchiveHeader = self.record(header.archive, ArchiveHeader::SIZE)?;
        let set: FileSet = self.record(archive.file_set, FileSet::SIZE)?;
        if u64::from(archive.entries) * NameRecord::SIZE as u64 > self.length {
            return Err(format!("it claims {} entries, more than it has room for", archive.entries));
        }
        if set.entries != archive.entries {
            return Err(format!("it claims both {} and {} entries", archive.entries, set.entries));
        }
        let index = self.table(set.index, set.entries, IndexRecord::SIZE)?;
        Ok(index.into_iter().zip(self.table(set.names, set.entries, NameRecord::SIZE)?).collect())
    }
}

struct Chunk {
    sizes: ChunkSizes,
    /// Where it is in the file.
    position: u64,
    /// Where it is in the decoded block.
    start: u64,
}

/// The table of a data block.
struct Block {
    chunks: Vec<Chunk>,
    size: u64,
    /// The position in the file of what follows it.
    end: u64,
}

/// The chunk that was decoded last, and its number.
type LastChunk = Option<(usize, Vec<u8>)>;

impl Block {
    fn open(disk: &Disk, position: u64) -> Parsed<Self> {
        let count = disk.record::<BlockHeader>(position, BlockHeader::SIZE)?.chunks;
        let table = position + BlockHeader::SIZE;
        let mut block = Self { chunks: Vec::new(), size: 0, end: table + 4 * u64::from(count) };
        for sizes in disk.table::<ChunkSizes>(table, count.into(), 4)? {
            block.chunks.push(Chunk { sizes, position: block.end, start: block.size });
            block.size += u64::from(sizes.decoded);
            block.end += sizes.on_disk();
        }
        if block.size > LARGEST_ENTRY {
            return Err(format!("it claims to hold {} bytes, which is far more than any real entry", block.size));
        }
        Ok(block)
    }

    /// `size` decoded bytes from `start`, which the caller has checked against [`Self::size`].
    fn read(&self, disk: &Disk, start: u64, size: u64, last: &mut LastChunk) -> Parsed<Vec<u8>> {
        let mut bytes = Vec::new();
        let first = self.chunks.partition_point(|chunk| chunk.start + u64::from(chunk.sizes.decoded) <= start);
        for (number, chunk) in self.chunks.iter().enumerate().skip(first).take_while(|(_, c)| c.start < start + size) {
            let decoded = match last.take().filter(|last| last.0 == number) {
                Some((_, decoded)) => decoded,
                None => chunk.sizes.decode(&disk.bytes(chunk.position, chunk.sizes.on_disk())?)?,
            };
            let rest = &decoded[start.saturating_sub(chunk.start) as usize..];
            bytes.extend_from_slice(&rest[..rest.len().min(size as usize - bytes.len())]);
            *last = Some((number, decoded));
        }
        Ok(bytes)
    }
}

/// A named list of objects.
pub struct Entry {
    pub name: String,
    disk: Arc<Disk>,
    block: Block,
    /// Each object's row, and where it starts in the block.
    rows: Vec<(DirectoryRow, u64)>,
    row_of: FxHashMap<u32, usize>,
}

impl Entry {
    fn open(disk: &Arc<Disk>, index: &IndexRecord, name: &NameRecord) -> Parsed<Self> {
        let header: EntryHeader = disk.record(index.position, EntryHeader::SIZE)?;
        if (header.id, header.size, name.size) != (index.id, index.size, index.size) {
            return Err("the index and its header disagree about it".into());
        }
        let payload = index.position + EntryHeader::SIZE;
        let directory = Block::open(disk, payload)?;
        let block = Block::open(disk, directory.end)?;
        if block.end != payload + u64::from(index.size) {
            return Err("its data blocks do not add up to its size".into());
        }
        let directory = directory.read(disk, 0, directory.size, &mut None)?;
        let mut reader = Reader(&directory);
        let count: u16 = reader.read()?;
        let (mut rows, mut row_of, mut start) = (Vec::new(), FxHashMap::default(), 0);
        for row in reader.list::<DirectoryRow>(count.into(), 8, "objects")? {
            row_of.entry(row.id).or_insert(rows.len());
            rows.push((row, start));
            start += u64::from(row.size);
        }
        if start != block.size {
            return Err(format!("its directory lists {start} bytes of objects, but it holds {}", block.size));
        }
        Ok(Self { name: name.name.clone(), disk: disk.clone(), block, rows, row_of })
    }

    /// Checks and decodes every chunk, also those that lie between objects.
    pub fn decode_all(&self) -> Parsed<()> {
        let decode = |chunk: &Chunk| chunk.sizes.decode(&self.disk.bytes(chunk.position, chunk.sizes.on_disk())?);
        self.block.chunks.iter().try_for_each(|chunk| decode(chunk).map(drop))
    }

    /// Whether it is a cell. If its first object is damaged, its name has to tell.
    pub fn is_cell(self: &Arc<Self>) -> bool {
        match self.objects().next().map(|first| first.open()) {
            Some(Ok(first)) => first.class == Class::CELL,
            _ => self.name.ends_with(CELL_SUFFIX),
        }
    }

    /// Its objects, in order.
    pub fn objects(self: &Arc<Self>) -> impl Iterator<Item = Place> + '_ {
        (0..self.rows.len()).map(|row| Place { entry: self.clone(), row })
    }

    /// The object of an id, if it is in this entry.
    pub fn find(self: &Arc<Self>, id: u32) -> Option<Place> {
        self.row_of.get(&id).map(|&row| Place { entry: self.clone(), row })
    }

    /// Visits the objects in order, decoding only the chunks that hold a header or a body that `visit` reads.
    pub fn scan(self: &Arc<Self>, mut visit: impl FnMut(Result<&mut Object>)) {
        let mut last = None;
        for place in self.objects() {
            match place.open_after(last.take()) {
                Ok(mut object) => {
                    visit(Ok(&mut object));
                    last = object.last;
                }
                Err(error) => visit(Err(error)),
            }
        }
    }
}

/// Where one copy of an object is.
#[derive(Clone)]
pub struct Place {
    pub entry: Arc<Entry>,
    row: usize,
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.entry, &other.entry) && self.row == other.row
    }
}

impl Eq for Place {}

impl std::hash::Hash for Place {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (Arc::as_ptr(&self.entry), self.row).hash(state);
    }
}

impl Place {
    pub fn id(&self) -> u32 {
        self.entry.rows[self.row].0.id
    }

    /// A fault in the object, which is named by its id while its name is not known.
    pub fn fault(&self, name: &str, cause: impl Display) -> Error {
        let (path, entry, id) = (self.entry.disk.path.display(), &self.entry.name, self.id());
        let name = if name.is_empty() { "object" } else { name };
        Error::named(format_args!("{path}, {name} ({id:#010X}) in {entry}"), cause)
    }

    /// Reads the object's header and name.
    pub fn open(&self) -> Result<Object> {
        self.open_after(None)
    }

    fn open_after(&self, last: LastChunk) -> Result<Object> {
        let mut object = Object { place: self.clone(), class: Class(0), name: String::new(), body: (0, 0), last };
        let header = object.bytes(0, ObjectHeader::SIZE)?;
        let header: ObjectHeader = Reader(&header).read().map_err(|cause| object.fault(cause))?;
        object.name = text(&object.bytes(ObjectHeader::SIZE, header.name_length.into())?);
        object.class = header.class;
        object.body = (ObjectHeader::SIZE + u64::from(header.name_length) + 1, header.body_size.into());
        Ok(object)
    }
}

/// An object whose header has been read.
pub struct Object {
    pub place: Place,
    pub class: Class,
    pub name: String,
    /// The start and size of the body.
    body: (u64, u64),
    last: LastChunk,
}

impl Object {
    /// An error that names the file and the object.
    pub fn fault(&self, cause: impl Display) -> Error {
        self.place.fault(&self.name, cause)
    }

    fn bytes(&mut self, from: u64, size: u64) -> Result<Vec<u8>> {
        let entry = &self.place.entry;
        let (row, start) = entry.rows[self.place.row];
        if from + size > u64::from(row.size) {
            return Err(self.fault(format!(
                "it claims {} bytes, but the directory gives it {}",
                from + size,
                row.size
            )));
        }
        entry.block.read(&entry.disk, start + from, size, &mut self.last).map_err(|cause| self.fault(cause))
    }

    /// The size of the body.
    pub fn size(&self) -> u64 {
        self.body.1
    }

    /// Frees the chunk that is kept for the next read.
    pub fn release(&mut self) {
        self.last = None;
    }

    /// Part of the body.
    pub fn part(&mut self, from: u64, size: u64) -> Result<Vec<u8>> {
        if from + size > self.body.1 {
            return Err(self.fault("it is shorter than its own header says"));
        }
        self.bytes(self.body.0 + from, size)
    }

    /// The whole body.
    pub fn body(&mut self) -> Result<Vec<u8>> {
        self.part(0, self.body.1)
    }

    /// What `parse` makes of the body.
    pub fn parse<T>(&mut self, parse: impl FnOnce(&[u8]) -> Parsed<T>) -> Result<T> {
        parse(&self.body()?).map_err(|cause| self.fault(cause))
    }
}

/// The entries of one file.
pub struct Forge {
    /// Its path and its size.
    pub file: (PathBuf, u64),
    pub entries: Vec<Arc<Entry>>,
    /// How many entries its index lists.
    pub listed: usize,
    /// How many bytes follow the last of them.
    pub trailing: u64,
    /// Why the other entries cannot be read.
    pub damaged: Vec<Error>,
    /// A key of the index, which changes with the content.
    pub fingerprint: Key,
    /// The name of the second entry of the index.
    second: Option<String>,
    /// The first entry that holds each object.
    entry_of: FxHashMap<u32, usize>,
}

impl Forge {
    /// Reads the index and the small directory block of every entry.
    pub fn open(path: &Path) -> Result<Self> {
        let disk = Disk::open(path)?;
        let length = disk.length;
        let index = disk.index().map_err(|cause| Error::at(path, cause))?;

        // One damaged size costs only its entry, but entries that overlap could multiply the work without end.
        let sizes = index.iter().map(|(record, _)| u64::from(record.size)).filter(|size| *size <= length);
        if sizes.sum::<u64>() > 4 * length {
            return Err(Error::at(path, "its entries overlap, as together they are far larger than the file"));
        }
        let fingerprint = Key::of(index.iter().map(|(record, _)| (record.id, record.size)).collect::<Vec<_>>());
        let end = |record: &IndexRecord| record.position.saturating_add(EntryHeader::SIZE + u64::from(record.size));
        let mut forge = Self {
            file: (path.into(), length),
            entries: Vec::new(),
            listed: index.len(),
            trailing: length.saturating_sub(index.iter().map(|(record, _)| end(record)).max().unwrap_or(length)),
            damaged: Vec::new(),
            fingerprint,
            second: index.get(1).map(|(_, name)| name.name.clone()),
            entry_of: FxHashMap::default(),
        };
        for (record, name) in index.iter().filter(|(_, name)| name.name != "GlobalMetaFile") {
            match Entry::open(&disk, record, name) {
                Ok(entry) => {
                    for (row, _) in &entry.rows {
                        forge.entry_of.entry(row.id).or_insert(forge.entries.len());
                    }
                    forge.entries.push(Arc::new(entry));
                }
                Err(cause) => {
                    forge.damaged.push(Error::named(format_args!("{}, {}", path.display(), name.name), cause))
                }
            }
        }
        Ok(forge)
    }

    /// Whether a file holds a level, from its index and one cell. A damaged file may, so that opening it gives the cause.
    pub fn may_be_level(path: &Path) -> bool {
        let Some((index, disk)) = Disk::open(path).ok().and_then(|disk| Some((disk.index().ok()?, disk))) else {
            return true;
        };
        let mut named = index.iter().filter(|(_, name)| name.name.ends_with(CELL_SUFFIX)).take(16);
        named.any(|(record, name)| Entry::open(&disk, record, name).ok().is_none_or(|entry| Arc::new(entry).is_cell()))
    }

    /// The entry with a level's sun and some of its markers. It is named after the level, and is second in the index.
    pub fn root(&self) -> Option<&Arc<Entry>> {
        let stem = self.file.0.file_stem().unwrap_or_default().to_string_lossy();
        let names = [stem.split_once('_').map(|(_, level)| level), self.second.as_deref()];
        let named = |name: &str| self.entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(name));
        names.into_iter().flatten().filter_map(named).find(|entry| !entry.is_cell())
    }

    /// Every copy of every object.
    #[cfg(test)]
    pub fn objects(&self) -> impl Iterator<Item = Place> + '_ {
        self.entries.iter().flat_map(Entry::objects)
    }

    /// Whether a place is in this file.
    pub fn holds(&self, place: &Place) -> bool {
        self.entries.first().is_some_and(|entry| Arc::ptr_eq(&entry.disk, &place.entry.disk))
    }

    /// The first copy of an object.
    pub fn find(&self, id: u32) -> Option<Place> {
        self.entries[*self.entry_of.get(&id)?].find(id)
    }
}
