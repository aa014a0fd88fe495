use std::fs;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::{Failure, Outcome};

const PREFIX: &str = ".trackside-";
const SUFFIX: &str = ".partial";

/// A file that appears under its name only when [`commit`](Self::commit)ted. Dropped before that, it leaves nothing.
///
/// A link of that name is replaced, not followed.
pub struct AtomicFile {
    path: PathBuf,
    partial: BufWriter<NamedTempFile>,
}

impl AtomicFile {
    /// Starts the file, and creates the folders that lead to it.
    pub fn create(path: &Path) -> Outcome<Self> {
        // Renaming onto a device such as /dev/null would replace the device.
        let is_special = fs::metadata(path).is_ok_and(|existing| !existing.is_file());
        if is_special || path.file_name().is_none() {
            return Err(Failure::at(path, "it is a folder or a device, where a file is to be written"));
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder).map_err(Failure::writing(folder))?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(PREFIX).suffix(SUFFIX);
        // A temporary file would be private; this leaves it to the umask.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let partial = builder.tempfile_in(folder).map_err(Failure::writing(path))?;
        Ok(Self { path: path.into(), partial: BufWriter::new(partial) })
    }

    /// Whether a path has the name of such a file before its commit.
    pub(super) fn is_partial(path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(PREFIX) && name.ends_with(SUFFIX)
    }

    /// Where it will be.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A nameless file beside it, for work in progress. The system's temporary folder is often small.
    pub fn spool(&self) -> Outcome<fs::File> {
        let folder = self.partial.get_ref().path().parent().unwrap_or(Path::new("."));
        tempfile::tempfile_in(folder).map_err(Failure::writing(&self.path))
    }

    /// Puts the file in place, over any earlier one.
    pub fn commit(self) -> Outcome {
        let partial = self.partial.into_inner().map_err(|error| error.into_error());
        let placed = partial.and_then(|partial| partial.persist(&self.path).map_err(|error| error.error));
        placed.map(drop).map_err(Failure::writing(&self.path))
    }

    /// Writes all of the file and puts it in place.
    pub fn commit_with(mut self, bytes: &[u8]) -> Outcome {
        self.write_all(bytes).map_err(Failure::writing(&self.path))?;
        self.commit()
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.partial.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.partial.flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.partial.seek(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_earlier_file_stays_until_the_commit_and_an_abandoned_one_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/out.bin");
        AtomicFile::create(&path).unwrap().commit_with(b"first").unwrap();
        let mut abandoned = AtomicFile::create(&path).unwrap();
        abandoned.write_all(b"second").and_then(|()| abandoned.flush()).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"first");
        drop(abandoned);
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
        assert!(AtomicFile::create(folder.path()).is_err());
    }
}
