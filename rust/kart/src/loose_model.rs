//! One `.spm`, as a source. Its pictures and materials come from its folder and from the game.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use trackside_scene::{Audit, Catalogue, Error, Key, Opened, Places, Progress, Request, Result, Scene, Track};

use crate::assemble::Assembly;
use crate::contents::Contents;
use crate::files::Files;
use crate::{track, verify};

pub struct LooseModel(pub PathBuf);

impl Opened for LooseModel {
    fn options(&self) -> Vec<&'static str> {
        vec!["texture_limit"]
    }

    fn describe(&self, _: &str, progress: &Progress) -> Result<Places> {
        Ok(Places {
            game: crate::GAME,
            name: self.plan(&Request::default(), progress)?.plan.track.name,
            ..Places::default()
        })
    }

    fn plan(&self, request: &Request, progress: &Progress) -> Result<Scene> {
        let path = &self.0;
        let files = Arc::new(Files::in_folder(path.parent().unwrap_or(Path::new("."))));
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        let plan = track::plan_of(Track::at(path, name, Key::of_bytes(&files.read(path)?)), request);
        let contents = Contents::of_model(path);
        let mut assembly = Assembly::new(plan, &files, &contents, request);
        assembly.place(&contents, progress)?;
        assembly.plan.groups.iter_mut().for_each(|group| group.category.clear());
        track::conclude(assembly.finish(), &files, path, request)
    }

    fn verify(&self, _: &Progress) -> Result<Audit> {
        Ok(verify::model(&self.0))
    }

    fn catalogue(&self) -> Result<Catalogue> {
        Err(Error::at(&self.0, "it is one model, and no archive"))
    }
}
