//! The entries of a track's chunks and of its `bin.zip`.

use std::path::Path;

use trackside_scene::{Catalogue, Entry, Report, Result};

use crate::archive::{Chunk, Zip};
use crate::install;

const UNREADABLE: &str = "Archives that cannot be read";

/// Lists a track's folder. A damaged archive after the first costs its own entries.
pub fn catalogue(track: &Path) -> Result<Catalogue> {
    let mut report = Report::default();
    let mut chunks = vec![Chunk::open(track, 0, &mut report)?];
    for number in Chunk::numbers(track).skip(1) {
        chunks.extend(Chunk::open(track, number, &mut report).map_err(|error| report.warn(UNREADABLE, error)));
    }
    let zip = install::require(track, "bin.zip").and_then(|path| Zip::open(&path));
    let zip = zip.map_err(|error| report.warn(UNREADABLE, error)).ok();

    let entry = |archive: &Path, name: &str, size: u64| Entry {
        archive: archive.file_name().unwrap_or_default().to_string_lossy().into(),
        name: name.replace('\\', "/"),
        size,
    };
    let (mut entries, mut places) = (Vec::new(), Vec::new());
    for (number, chunk) in chunks.iter().enumerate() {
        for (index, stored) in chunk.archive.entries.iter().enumerate() {
            entries.push(entry(&chunk.archive.path, chunk.path(index), stored.size.into()));
            places.push((number, index));
        }
    }
    let zipped: Vec<String> =
        zip.iter().flat_map(Zip::names).filter(|name| !name.ends_with('\\')).map(Into::into).collect();
    entries.extend(zip.iter().flat_map(|zip| zipped.iter().map(|name| entry(&zip.path, name, zip.size(name)))));
    let read = move |place: usize| match (places.get(place), &zip) {
        (None, Some(zip)) => zip.read(&zipped[place - places.len()]),
        _ => chunks[places[place].0].read(places[place].1),
    };
    Ok(Catalogue { entries, read: Box::new(read), report })
}
