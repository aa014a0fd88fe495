//! Looking at folders, the same way in every reader and in the command.

use std::path::{Component, Path, PathBuf};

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
