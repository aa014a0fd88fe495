//! The install that has roads and races, with one of their files replaced, read as far as an import reads it.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use tempfile::TempDir;
use trackside_scene::Focus;

use crate::examples::{data, files};
use crate::installs::read_everything;

/// A copy of the install, and the paths of the files to replace in it.
static TRACK: LazyLock<(TempDir, Vec<PathBuf>)> = LazyLock::new(|| {
    let (copy, original) = (tempfile::tempdir().unwrap(), data().join("forza-roads"));
    for path in files(&original) {
        let own = copy.path().join(path.strip_prefix(&original).unwrap());
        fs::create_dir_all(own.parent().unwrap()).unwrap();
        fs::write(own, fs::read(path).unwrap()).unwrap();
    }
    let replaced = ["Route281.owt", "Route281.nav", "Brio_00.nav", "Ambient_RuralTrain_RuralLine.owcp"];
    let paths =
        files(copy.path()).into_iter().filter(|path| replaced.iter().any(|name| path.ends_with(name))).collect();
    (copy, paths)
});

/// Each file, after a byte that tells which it is.
pub fn parts() -> Vec<Vec<u8>> {
    TRACK.1.iter().zip(0..).map(|(path, which)| [vec![which], fs::read(path).unwrap()].concat()).collect()
}

pub fn part(bytes: &[u8]) {
    let Some((&which, bytes)) = bytes.split_first() else { return };
    let path = &TRACK.1[usize::from(which) % TRACK.1.len()];
    let whole = fs::read(path).unwrap();
    fs::write(path, bytes).unwrap();
    read_everything(TRACK.0.path(), Some(Focus::Route { id: 281, width: 1000.0 }));
    fs::write(path, whole).unwrap();
}
