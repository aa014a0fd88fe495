use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::DeflateDecoder;
use trackside_scene::disk::MAX_FILE_SIZE;
use trackside_scene::{Error, Key, Result, unsupported_method};

use crate::format::pgzp::{Entry, Header};
use crate::format::{Parsed, parse};

/// An open PGZP archive. Reads are positioned, so any number of threads can share it.
#[derive(Debug)]
pub struct Pgzp {
    /// Where it is.
    pub path: PathBuf,
    /// Its directory.
    pub entries: Vec<Entry>,
    /// A key of its directory and its first megabyte of data.
    pub fingerprint: Key,
    /// Whether its header's last word is 0, as in every known file.
    pub has_usual_constants: bool,
    /// When it was opened.
    pub file_size: u64,
    file: File,
}

#[cfg(unix)]
fn read_at(file: &File, offset: u64, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; size as usize];
    std::os::unix::fs::FileExt::read_exact_at(file, &mut bytes, offset)?;
    Ok(bytes)
}

#[cfg(windows)]
fn read_at(file: &File, offset: u64, size: u64) -> io::Result<Vec<u8>> {
    let (mut bytes, mut done) = (vec![0; size as usize], 0);
    while done < bytes.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut bytes[done..], offset + done as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => done += count,
        }
    }
    Ok(bytes)
}

impl Pgzp {
    /// Reads the directory.
    pub fn open(path: &Path) -> Result<Self> {
        let failed = |error: io::Error| Error::io(path, &error);
        let refused = |cause: String| Error::at(path, cause);
        let file = File::open(path).map_err(failed)?;
        let file_size = file.metadata().map_err(failed)?.len();
        let header = read_at(&file, 0, file_size.min(Header::SIZE as u64)).map_err(failed)?;
        let header: Header = parse(&header).map_err(refused)?;
        let (start, size) = header.tables_span();
        if start + size > file_size || size > MAX_FILE_SIZE {
            return Err(refused(format!("the file is too short for an index of {} entries", header.entries)));
        }
        let bytes = read_at(&file, start, (size + (1 << 20)).min(file_size - start)).map_err(failed)?;
        let entries = header.entries(&bytes[..size as usize], file_size).map_err(refused)?;
        let fingerprint = Key::of_bytes(&bytes);
        Ok(Self { path: path.into(), entries, fingerprint, has_usual_constants: header.flags == 0, file_size, file })
    }

    /// Whether anything but the zero fill follows the last entry.
    pub fn has_stray_bytes(&self) -> bool {
        let Some(end) = self.entries.last().map(|entry| entry.start + u64::from(entry.stored_size)) else {
            return false;
        };
        // The entry's own padding may hold anything.
        let start = end.next_multiple_of(4).min(self.file_size);
        let rest = self.file_size - start;
        rest > 4096 || read_at(&self.file, start, rest).is_ok_and(|fill| fill.iter().any(|&byte| byte != 0))
    }

    /// Unpacks an entry, or only its first `limit` bytes, which is much cheaper.
    pub fn read(&self, index: usize, limit: Option<usize>) -> Parsed<Vec<u8>> {
        let entry = self.entries[index];
        let (stored_size, size) = (u64::from(entry.stored_size), u64::from(entry.size));
        // Neither method can pack tighter than this, so a larger size is damage and must not be allocated.
        let most = match entry.method {
            0 => stored_size,
            8 => stored_size * 1032,
            31 => stored_size * 255,
            method => return Err(unsupported_method(method)),
        };
        if size > most || size.max(stored_size) > MAX_FILE_SIZE {
            return Err(format!("its size of {size} bytes cannot come from {stored_size} stored bytes"));
        }
        let wanted = limit.map_or(size, |limit| size.min(limit as u64));
        let needed = if wanted < size { stored_size.min(2 * wanted + 8192) } else { stored_size };
        let mut stored = read_at(&self.file, entry.start, needed).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => "the archive has become shorter than its index says".into(),
            _ => error.to_string(),
        })?;
        let bytes = match entry.method {
            0 => {
                stored.truncate(wanted as usize);
                Some(stored)
            }
            8 => {
                let mut bytes = Vec::with_capacity(wanted as usize);
                DeflateDecoder::new(&stored[..]).take(wanted).read_to_end(&mut bytes).ok().map(|_| bytes)
            }
            _ if wanted < size => lz4_prefix(&stored, wanted as usize),
            _ => lz4_flex::block::decompress(&stored, size as usize).ok(),
        };
        bytes.filter(|bytes| bytes.len() as u64 == wanted).ok_or_else(|| "its compressed data is damaged".into())
    }
}

/// The first `wanted` bytes of an LZ4 block. The library can only unpack a whole one.
fn lz4_prefix(block: &[u8], wanted: usize) -> Option<Vec<u8>> {
    fn length(nibble: u8, input: &mut std::slice::Iter<u8>) -> Option<usize> {
        let (mut length, mut more) = (usize::from(nibble), nibble == 15);
        while more {
            let byte = *input.next()?;
            (length, more) = (length + usize::from(byte), byte == 255);
        }
        Some(length)
    }
    let (mut input, mut output) = (block.iter(), Vec::with_capacity(wanted));
    while output.len() < wanted {
        let token = *input.next()?;
        let literals = length(token >> 4, &mut input)?;
        output.extend(input.by_ref().take(literals.min(wanted - output.len())));
        if output.len() < wanted {
            let distance = usize::from(u16::from_le_bytes([*input.next()?, *input.next()?]));
            let from = output.len().checked_sub(distance).filter(|_| distance > 0)?;
            let count = (length(token & 15, &mut input)? + 4).min(wanted - output.len());
            (from..from + count).for_each(|at| output.push(output[at]));
        }
    }
    Some(output)
}

#[cfg(test)]
mod tests {
    use std::io::{Seek, SeekFrom, Write};

    use proptest::prelude::*;

    use super::*;
    use crate::format::hex;

    fn example() -> Vec<u8> {
        hex("50 47 5A 50 65 00 00 00 20 00 00 00 03 00 00 00 02 00 00 00 02 00 00 00 02 00 00 00 00 00 00 00
             00 00 00 00 02 00 00 00 03 00 00 00 00 00 00 00 70 00 00 00 00 00 00 00
             00 00 00 00 05 00 00 00 00 30 00 00 08 00 00 00 1E 00 00 00 1F 10 00 00 84 00 00 00 00 00 00 00
             00 00 00 00 09 00 00 00 08 10 01 00 08 00 00 00 00 00 00 00 00 00 00 00
             68 65 6C 6C 6F 00 00 00 1F 41 01 00 05 50 41 41 41 41 41 00 4B 4C 4A 4E 04 23 00 00")
    }

    fn open(pieces: &[(u64, &[u8])]) -> Result<Pgzp> {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        for (offset, bytes) in pieces {
            file.seek(SeekFrom::Start(*offset)).and_then(|_| file.write_all(bytes)).unwrap();
        }
        Pgzp::open(file.path())
    }

    fn contents(archive: &Pgzp, limit: Option<usize>) -> Vec<String> {
        (0..archive.entries.len())
            .map(|index| String::from_utf8(archive.read(index, limit).unwrap()).unwrap())
            .collect()
    }

    #[test]
    fn the_worked_example_with_its_zero_fill() {
        let archive = open(&[(0, &example()), (0xFFF, &[0])]).unwrap();
        assert_eq!(archive.entries.iter().map(|entry| entry.stored_size).collect::<Vec<_>>(), [5, 11, 7]);
        assert_eq!(contents(&archive, None), ["hello", &"A".repeat(30), "abcabcabc"]);
        assert_eq!(contents(&archive, Some(4)), ["hell", "AAAA", "abca"]);
    }

    #[test]
    fn version_100_keeps_its_padding_in_the_top_two_bits() {
        let mut bytes = example();
        (bytes[4], bytes[0x41], bytes[0x4D], bytes[0x61]) = (100, 0xC0, 0x40, 0x40);
        assert_eq!(contents(&open(&[(0, &bytes)]).unwrap(), None), ["hello", &"A".repeat(30), "abcabcabc"]);
    }

    /// One full table of four stored entries, with paddings 3, 2, 1 and 0.
    #[test]
    fn any_folder_count_a_full_last_table_and_a_base_above_four_gigabytes() {
        let base = 5 << 30;
        for folders in [1u32, 2, 70_001] {
            let header = [0x505A_4750, 101, 32, 4, folders, 4, 1, 0].map(u32::to_le_bytes).concat();
            let mut table = u64::to_le_bytes(base).to_vec();
            for k in 0..4u32 {
                table.extend([4 * k, k + 1, (3 - k) << 12].map(u32::to_le_bytes).concat());
            }
            table.extend([16u32, 0, 0].map(u32::to_le_bytes).concat());
            let table_at = 32 + 4 * u64::from(folders + 1 + (folders + 1) % 2);
            let archive = open(&[(0, &header), (table_at, &table), (base, b"a...bb..ccc.dddd")]).unwrap();
            assert_eq!(contents(&archive, None), ["a", "bb", "ccc", "dddd"]);
        }
    }

    #[test]
    fn refusals_give_their_cause() {
        let with = |offset: usize, value: u8| open(&[(0, &example()), (offset as u64, &[value])]);
        let faults = [(0, 0, "encrypted"), (4, 102, "version 102"), (29, 1, "16-byte"), (20, 0, "table count")];
        for (offset, value, cause) in
            faults.into_iter().chain([(0x44, 0x18, "out of order"), (0x65, 9, "past its end")])
        {
            assert!(with(offset, value).unwrap_err().to_string().contains(cause), "{cause}");
        }
        for (offset, value, cause) in [(0x4C, 22, "encrypted"), (0x4C, 21, "method 21"), (0x4B, 1, "cannot come from")]
        {
            assert!(with(offset, value).unwrap().read(1, None).unwrap_err().contains(cause), "{cause}");
        }
    }

    proptest! {
        #[test]
        fn a_prefix_is_the_start_of_the_whole(data in prop::collection::vec(0u8..3, 1..4000), share in 0.0..1.0) {
            let wanted = (data.len() as f64 * share) as usize;
            prop_assert_eq!(lz4_prefix(&lz4_flex::block::compress(&data), wanted), Some(data[..wanted].to_vec()));
        }
    }
}
