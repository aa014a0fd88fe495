//! Looking at files and folders, the same way in every reader and in the command.

use std::path::{Component, Path, PathBuf};

use crate::{Error, Result};

/// The largest file, or unpacked archive entry, that is read. No known one comes near it.
pub const MAX_FILE_SIZE: u64 = 1 << 30;

/// Why something past [`MAX_FILE_SIZE`] is refused.
pub fn too_large(size: u64) -> String {
    format!("it has {size} bytes, and at most 1 GiB can be read")
}

/// Reads a whole file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    match path.metadata() {
        Ok(found) if found.len() > MAX_FILE_SIZE => Err(Error::at(path, too_large(found.len()))),
        // A pipe or a device might never end.
        Ok(found) if !found.is_file() => Err(Error::at(path, "it is not a file")),
        _ => std::fs::read(path).map_err(|error| Error::io(path, &error)),
    }
}

/// The last part of a path, as text.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// The files and folders in `folder`, in name order; none if it cannot be listed.
///
/// It leaves out the `._` twin that macOS puts beside each file on a foreign disk.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let own = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"._"));
    let mut paths: Vec<PathBuf> = own.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Whether the last part of a path is this name, in any case.
pub fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

/// What has this name in `folder`, in any case.
pub fn child(folder: &Path, name: &str) -> Option<PathBuf> {
    children(folder).into_iter().find(|path| is_named(path, name))
}

/// Whether a path has this extension, in any case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// An absolute path without links or `..`, whether or not all of it exists.
pub fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::env::current_dir().unwrap_or_default().join(path).components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
            if matches!(part, Component::Normal(_)) {
                resolved = resolved.canonicalize().unwrap_or(resolved);
            }
        }
    }
    resolved
}
