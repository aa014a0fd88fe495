//! One `.modelbin`, as a source. Its materials come from the install that it lies in, if there is one.

use std::path::PathBuf;

use trackside_scene::{
    Area, Audit, Catalogue, Error, Opened, Places, Plan, Progress, Request, Result, Scene, Seasons, Track,
};

use crate::install::{self, Install};
use crate::model::Store;
use crate::world::Selection;
use crate::{assemble, verify};

pub struct LooseModel(pub PathBuf);

impl Opened for LooseModel {
    fn options(&self) -> Vec<&'static str> {
        vec!["seasons", "lod", "texture_limit", "decal_lift"]
    }

    fn describe(&self, _: &str, progress: &Progress) -> Result<Places> {
        Ok(Places {
            game: "Forza",
            name: self.plan(&Request::default(), progress)?.plan.track.name,
            ..Places::default()
        })
    }

    fn plan(&self, request: &Request, progress: &Progress) -> Result<Scene> {
        let path = &self.0;
        let store = Store::Loose { path: path.into(), bytes: install::read(path)?.into() };
        let around = Install::around(path);
        let install =
            around.media.as_deref().filter(|_| around.track.is_none()).and_then(Install::discover).unwrap_or(around);
        let track = Track { name: store.name(0), ..crate::identify(path, store.fingerprint()) };
        let plan = Plan { track, seasons: request.seasons, ..Plan::default() };
        let mut scene =
            assemble::scene(plan, Selection::of_loose_model(request.seasons), store, &install, request, progress)?;
        let plan = &mut scene.plan;
        if plan.groups.is_empty() {
            // The warning already names the file.
            let cause =
                plan.report.warnings().next().and_then(|line| line.strip_prefix(&format!("{}: ", path.display())));
            return Err(Error::at(path, cause.unwrap_or("it has no mesh that the game draws")));
        }
        // A model that never changes needs no view layers.
        if plan.groups.iter().flat_map(|group| &group.shown).all(|shown| shown.seasons == request.seasons) {
            plan.seasons = Seasons::NONE;
            plan.groups.iter_mut().flat_map(|group| &mut group.shown).for_each(|shown| shown.seasons = Seasons::ALL);
        }
        Ok(scene)
    }

    fn verify(&self, progress: &Progress) -> Result<Audit> {
        verify::verify(&self.0, progress)
    }

    fn catalogue(&self) -> Result<Catalogue> {
        Err(Error::at(&self.0, "it is one model, and no archive"))
    }

    fn area(&self, _: &Request, _: &Progress) -> Result<(Track, Area)> {
        Err(Error::at(&self.0, "one model cannot be cut into tiles"))
    }
}
