//! Reads the levels and trees of Shaun White Skateboarding (PC) from its Anvil `.forge` archives.
//!
//! A forge holds entries, and an entry objects. The entities of its cells place meshes and RealTree trees, which may
//! be stored in another cell or in another forge of the folder.

mod archive;
mod assemble;
mod format;
mod geometry;
mod install;
mod materials;
mod rules;
mod shading;
mod survey;
mod textures;
mod tree;

use std::path::Path;

use glam::DMat3;
use trackside_scene::{Content, Error, Key, Plan, Progress, Request, Result, Scene, Track};

pub use tree::{Findings, RealTree};

use install::Install;
use survey::Survey;

/// Whether `path` is a `.forge`, or a folder that holds one.
pub fn recognises(path: &Path) -> bool {
    install::level_at(path).is_some()
}

/// Plans the import of a `.forge`, or of the first level of a folder.
///
/// A damaged object costs that object and a warning in the report. It is an error if nothing is left to import.
pub fn load(path: &Path, request: &Request, progress: &Progress) -> Result<Scene> {
    let forge = install::level_at(path).ok_or_else(|| Error::at(path, "it is not a .forge, nor a folder with one"))?;
    let install = Install::open(&forge)?;
    let track = Track {
        name: forge.file_stem().unwrap_or_default().to_string_lossy().into(),
        location: Key::of_bytes(forge.canonicalize().as_ref().unwrap_or(&forge).as_os_str().as_encoded_bytes()),
        fingerprint: install.level.fingerprint,
    };
    // A level is a few hundred metres wide, which single precision holds well.
    let origin = request.earlier_origin(&track).unwrap_or_default();
    let mut plan = Plan { track, origin, to_game: DMat3::IDENTITY, region: request.region, ..Plan::default() };
    plan.has_states = request.level.content != Content::TreeAssets;
    if forge != path {
        plan.report.note("A folder was given, so its first level was read", &plan.track.name);
    }

    let survey = Survey::take(&install, request, progress, &mut plan.report)?;
    let mut scene = assemble::assemble(&install, &survey, request, progress, plan)?;
    install.report_damage(&mut scene.plan.report);
    if scene.plan.models.is_empty() && scene.plan.report.section(assemble::PRESENT).is_none() {
        return Err(Error::at(&forge, why_empty(&scene.plan, request)));
    }
    Ok(scene)
}

fn why_empty(plan: &Plan, request: &Request) -> String {
    let what = if request.level.content == Content::Level { "nothing to draw" } else { "no trees" };
    let place = plan.region.map(|region| format!(" from {region}")).unwrap_or_default();
    match plan.report.warnings().next() {
        Some(first) => format!("it holds {what}{place} that could be read; the first fault is in {first}"),
        None => format!("it holds {what}{place}"),
    }
}
