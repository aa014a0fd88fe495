use std::path::PathBuf;

use trackside_scene::{Key, Result, Track, disk};

use crate::files::Files;
use crate::format::scene::SceneFile;
use crate::format::track::About;
use crate::install::TRACK_FILE;

/// The two files that every track has.
pub struct Description {
    pub about: About,
    pub scene: SceneFile,
    pub scene_path: PathBuf,
    pub track: Track,
}

impl Description {
    pub fn read(files: &Files) -> Result<Self> {
        let about = files.parse(&files.require(TRACK_FILE)?, About::parse)?;
        let scene_path = files.require(&about.scene)?;
        let (scene, fingerprint) =
            files.parse(&scene_path, |bytes| Ok((SceneFile::parse(bytes)?, Key::of_bytes(bytes))))?;
        let name = about.name.clone().unwrap_or_else(|| disk::file_name(&disk::resolve(&files.track)));
        Ok(Self { track: Track::at(&files.track, name, fingerprint), about, scene, scene_path })
    }
}
