//! The conformance installs with one file or entry replaced, read as far as the add-on and the command read them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use tempfile::TempDir;
use trackside_anvil::parsers::checksum;
use trackside_scene::{Focus, OptionKind, Progress, Report, Request, Season, Stream};
use trackside_source::GameFiles;

use crate::examples::{data, files};

pub const ARCHIVE: &str = "media/Tracks/Brio/GeoChunk0.minizip";
pub const MATERIALS: &str = "media/Tracks/Brio/bin.zip";

/// A copy of the track. Targets run one at a time, and each puts back what it changes.
static TRACK: LazyLock<(TempDir, Vec<PathBuf>)> = LazyLock::new(|| {
    let (copy, original) = (tempfile::tempdir().unwrap(), data().join("forza"));
    let mut paths: Vec<PathBuf> =
        files(&original.join("media")).iter().map(|path| path.strip_prefix(&original).unwrap().into()).collect();
    for path in &paths {
        fs::create_dir_all(copy.path().join(path.parent().unwrap())).unwrap();
        fs::write(copy.path().join(path), file(path)).unwrap();
    }
    paths.retain(|path| path != Path::new(ARCHIVE) && path != Path::new(MATERIALS));
    (copy, paths)
});

static ENTRIES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let catalogue = GameFiles::open(&data().join("forza")).unwrap().catalogue().unwrap();
    let own = catalogue.entries.iter().zip(0..).filter(|(entry, _)| ARCHIVE.ends_with(&entry.archive));
    own.map(|(_, index)| (catalogue.read)(index).unwrap()).collect()
});

pub fn file(path: impl AsRef<Path>) -> Vec<u8> {
    fs::read(data().join("forza").join(path)).unwrap()
}

pub fn read_everything(path: &Path, focus: Option<Focus>) {
    let (progress, Ok(source)) = (Progress::default(), GameFiles::open(path)) else { return };
    _ = (source.describe("DE", &progress), source.verify(&progress));
    let mut request = Request { seasons: Season::Winter.into(), focus, bend_budget: Some(100), ..Request::default() };
    for spec in trackside_source::options().filter(|spec| matches!(spec.kind, OptionKind::Include)) {
        request.options.set(spec, true).unwrap();
    }
    if let Ok(scene) = source.plan(&request, &progress) {
        _ = (scene.plan.estimate(), Stream::new(&scene, |_| true, drop).count());
        let (options, spool) = (trackside_gltf::Options::default(), tempfile::tempfile().unwrap());
        _ = trackside_gltf::export(&scene, options, spool, &mut io::sink(), &progress, &mut Report::default());
    }
}

fn with_replaced(path: impl AsRef<Path>, bytes: &[u8]) {
    let (folder, path) = (TRACK.0.path(), path.as_ref());
    fs::write(folder.join(path), bytes).unwrap();
    let is_race = path.extension().is_some_and(|extension| extension == "owt");
    read_everything(folder, is_race.then_some(Focus::Route { id: 4102, width: 300.0 }));
    fs::write(folder.join(path), file(path)).unwrap();
}

pub fn archive(bytes: &[u8]) {
    with_replaced(ARCHIVE, bytes);
}

pub fn materials(bytes: &[u8]) {
    with_replaced(MATERIALS, bytes);
}

/// Each entry of the archive and each loose file, after a byte that tells which it is.
pub fn parts() -> Vec<Vec<u8>> {
    let all = ENTRIES.iter().cloned().chain(TRACK.1.iter().map(file));
    all.zip(0..=u8::MAX).map(|(bytes, which)| [&[which], &bytes[..]].concat()).collect()
}

pub fn part(bytes: &[u8]) {
    let Some((&which, bytes)) = bytes.split_first() else { return };
    let which = usize::from(which) % (ENTRIES.len() + TRACK.1.len());
    if let Some(loose) = which.checked_sub(ENTRIES.len()) {
        return with_replaced(&TRACK.1[loose], bytes);
    }
    let mut entries: Vec<&[u8]> = ENTRIES.iter().map(Vec::as_slice).collect();
    entries[which] = bytes;
    archive(&stored_archive(&entries));
}

/// A PGZP with one table and no compression.
fn stored_archive(entries: &[&[u8]]) -> Vec<u8> {
    let count = entries.len() as u32;
    let mut words = vec![u32::from_le_bytes(*b"PGZP"), 101, 32, count, 0, count, 1, 0, 0, 0, 48 + 12 * (count + 1), 0];
    let mut offset = 0;
    for size in entries.iter().map(|entry| entry.len() as u32).chain([0]) {
        words.extend([offset, size, 0]);
        offset += size;
    }
    words.into_iter().flat_map(u32::to_le_bytes).chain(entries.concat()).collect()
}

pub fn level() -> Vec<u8> {
    fs::read(data().join("anvil/DataPC_01.forge")).unwrap()
}

/// The decoded size of every chunk of a forge, and where its checksum and its data lie.
fn chunks(forge: &[u8]) -> Vec<(u16, std::ops::Range<usize>)> {
    let word = |at: usize| forge.get(at..at + 2).map_or(0, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]));
    let (magic, mut found) = (0x1004_FA99_57FB_AA33u64.to_le_bytes(), Vec::new());
    for block in (0..forge.len()).filter(|&at| forge[at..].starts_with(&magic)) {
        let count = usize::from(word(block + 15)).min(16);
        let mut start = block + 17 + 4 * count;
        for sizes in (block + 17..).step_by(4).take(count) {
            let end = start + 4 + usize::from(word(sizes + 2));
            found.extend((end <= forge.len()).then(|| (word(sizes), start..end)));
            start = end;
        }
    }
    found
}

pub fn compressed_chunks() -> Vec<Vec<u8>> {
    let forge = level();
    chunks(&forge).into_iter().map(|(size, range)| [&size.to_le_bytes(), &forge[range][4..]].concat()).collect()
}

/// The checksums are mended first, or no damage would get past them.
pub fn forge(bytes: &[u8]) {
    let (folder, mut bytes) = (tempfile::tempdir().unwrap(), bytes.to_vec());
    for (_, range) in chunks(&bytes) {
        let (sum, stored) = bytes[range].split_at_mut(4);
        sum.copy_from_slice(&checksum(stored).to_le_bytes());
    }
    fs::write(folder.path().join("DataPC_01.forge"), bytes).unwrap();
    fs::copy(data().join("anvil/DataPC_02.forge"), folder.path().join("DataPC_02.forge")).unwrap();
    read_everything(folder.path(), None);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rewritten_archive_and_the_mended_checksums_are_valid() {
        let entries: Vec<&[u8]> = ENTRIES.iter().map(Vec::as_slice).collect();
        fs::write(TRACK.0.path().join(ARCHIVE), stored_archive(&entries)).unwrap();
        assert_eq!(GameFiles::open(TRACK.0.path()).unwrap().verify(&Progress::default()).unwrap().faults(), 0);
        let (forge, found) = (level(), chunks(&level()));
        let is_summed = |chunk: &[u8]| chunk[..4] == checksum(&chunk[4..]).to_le_bytes();
        assert!(found.len() > 5 && found.into_iter().all(|(_, range)| is_summed(&forge[range])));
    }
}
