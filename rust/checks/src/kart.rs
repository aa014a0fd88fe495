//! A small SuperTuxKart track with one of everything, whole or with one file replaced.

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;
use std::sync::LazyLock;

use trackside_scene::Texture;

use crate::examples::{data, files};
use crate::installs::read_everything;

/// Each file's path within the track, and its content.
static FILES: LazyLock<Vec<(PathBuf, Vec<u8>)>> = LazyLock::new(|| {
    let folder = data().join("kart");
    files(&folder).iter().map(|path| (path.strip_prefix(&folder).unwrap().into(), fs::read(path).unwrap())).collect()
});

pub fn named(ending: &str) -> Vec<Vec<u8>> {
    FILES.iter().filter(|(path, _)| path.to_string_lossy().ends_with(ending)).map(|(_, bytes)| bytes.clone()).collect()
}

pub fn picture(bytes: &[u8]) {
    _ = (Texture::mean_of_file(bytes), Texture::is_clear_file(Cursor::new(bytes)));
    for limit in [3, 64] {
        _ = Texture::from_file(bytes.into(), true, limit).map(|texture| (texture.mean(), texture.linear_pixels()));
    }
}

/// Each file, after a byte that tells which it is.
pub fn parts() -> Vec<Vec<u8>> {
    FILES.iter().zip(0..).map(|((_, bytes), which)| [&[which], &bytes[..]].concat()).collect()
}

pub fn part(bytes: &[u8]) {
    let (Some((&which, bytes)), folder) = (bytes.split_first(), tempfile::tempdir().unwrap()) else { return };
    for (number, (path, original)) in FILES.iter().enumerate() {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, if number == usize::from(which) % FILES.len() { bytes } else { original }).unwrap();
    }
    read_everything(folder.path(), None);
}

#[cfg(test)]
mod tests {
    use trackside_scene::Progress;
    use trackside_source::GameFiles;

    use super::*;

    #[test]
    fn the_undamaged_track_is_valid() {
        let audit = GameFiles::open(&data().join("kart")).unwrap().verify(&Progress::default()).unwrap();
        assert!(audit.faults() == 0 && audit.checks.len() == 9, "{audit}");
    }
}
