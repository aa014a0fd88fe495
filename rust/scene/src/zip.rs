//! Zip archives, read in place.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use zip::ZipArchive;
use zip::result::ZipError;

use crate::disk::{MAX_FILE_SIZE, too_large};
use crate::{Error, Result};

/// Why an entry with this number for its compression method cannot be unpacked.
pub fn unsupported_method(method: u16) -> String {
    match method {
        22 => "it is encrypted, which is not supported".into(),
        _ => format!("compression method {method} is not supported"),
    }
}

/// An ordinary zip, indexed by normalised name: in lower case, with backslashes.
#[derive(Debug)]
pub struct Zip {
    /// Where it is.
    pub path: PathBuf,
    /// When it was opened.
    pub file_size: u64,
    names: BTreeMap<String, usize>,
    archive: Mutex<ZipArchive<BufReader<File>>>,
}

impl Zip {
    /// The name by which the entry at `path` is known.
    pub fn normalise(path: &str) -> String {
        path.trim_start_matches("./").to_ascii_lowercase().replace('/', "\\")
    }

    /// Reads the directory.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| Error::io(path, &error))?;
        let file_size = file.metadata().map_err(|error| Error::io(path, &error))?.len();
        let archive = ZipArchive::new(BufReader::new(file)).map_err(|_| {
            Error::at(path, "it is not a zip archive (it may be damaged, or encrypted, which is not supported)")
        })?;
        let name = |index| Some((Self::normalise(&archive.name_for_index(index)?.ok()?), index));
        let names = (0..archive.len()).filter_map(name).collect();
        Ok(Self { path: path.into(), file_size, names, archive: Mutex::new(archive) })
    }

    /// The normalised names of its entries.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    /// The normalised names that start with `prefix`, in order.
    pub fn names_from<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.names
            .range(prefix.to_owned()..)
            .map(|(name, _)| name.as_str())
            .take_while(move |name| name.starts_with(prefix))
    }

    /// The unpacked size of an entry, as its directory gives it.
    pub fn size(&self, name: &str) -> u64 {
        let mut archive = self.archive.lock().unwrap_or_else(PoisonError::into_inner);
        self.names.get(name).and_then(|&index| archive.by_index_raw(index).ok().map(|entry| entry.size())).unwrap_or(0)
    }

    /// Whether it has an entry of this normalised name.
    pub fn contains(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// Unpacks an entry.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let index = *self.names.get(name).ok_or_else(|| self.fault(name, "there is no such entry".into()))?;
        let size = self.size(name);
        if size > MAX_FILE_SIZE {
            return Err(self.fault(name, too_large(size)));
        }
        let mut archive = self.archive.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = Vec::new();
        // An unsupported method shows only on reading, wrapped in an I/O error.
        let unpacked = archive.by_index(index).and_then(|entry| {
            let read = entry.take(size + 1).read_to_end(&mut bytes);
            read.map_err(|error| error.downcast().unwrap_or_else(ZipError::Io))
        });
        match unpacked {
            Ok(read) if read as u64 == size => Ok(bytes),
            Ok(_) => Err(self.fault(name, format!("it is damaged, as it does not unpack to its {size} bytes"))),
            Err(ZipError::CompressionMethodNotSupported(method)) => Err(self.fault(name, unsupported_method(method))),
            Err(error) => Err(self.fault(name, format!("it is damaged ({error})"))),
        }
    }

    /// An error that names an entry and this archive.
    pub fn fault(&self, name: &str, cause: String) -> Error {
        Error::named(format_args!("{name} in {}", self.path.file_name().unwrap_or_default().display()), cause)
    }
}
