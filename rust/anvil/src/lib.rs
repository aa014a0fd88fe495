//! Reads the levels and trees of Shaun White Skateboarding (PC) from its Anvil `.forge` archives.
//!
//! A forge holds entries, and an entry objects. The entities of its cells place meshes and RealTree trees, which may
//! be stored in another cell or in another forge of the folder.

mod archive;
mod assemble;
mod catalogue;
mod format;
mod geometry;
mod install;
mod materials;
#[doc(hidden)]
pub mod parsers;
mod rules;
mod shading;
mod survey;
mod textures;
mod tree;
mod verify;

use std::path::{Path, PathBuf};

use glam::DMat3;
use trackside_scene::{Area, Content, Error, Key, Places, Plan, Progress, Request, Result, Scene, Track};

pub use catalogue::catalogue;
pub use tree::{Findings, RealTree};
pub use verify::verify;

use install::Install;
use survey::Survey;

/// The game's title.
pub const GAME: &str = "Shaun White Skateboarding";
const CATEGORIES: [&str; 7] = ["Characters", "Effects", "Helpers", "Metal Trees", "Missions", "Scenery", "Trees"];

/// Whether `path` is a `.forge`, or a folder that holds one.
pub fn recognises(path: &Path) -> bool {
    install::level_at(path).is_some()
}

fn level(path: &Path) -> Result<PathBuf> {
    install::level_at(path).ok_or_else(|| Error::at(path, "it is not a .forge, nor a folder with one"))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// What can be chosen in a level, which has no named places.
pub fn places(path: &Path) -> Result<Places> {
    let forge = level(path)?;
    let levels = Install::open(&forge)?.other_paths().map(stem).collect();
    Ok(Places {
        game: GAME,
        name: stem(&forge),
        categories: CATEGORIES.map(Into::into).into(),
        levels,
        ..Places::default()
    })
}

/// Plans the import of a `.forge`, or of the first level of a folder.
///
/// A damaged object costs that object and a warning in the report. It is an error if nothing is left to import.
pub fn load(path: &Path, request: &Request, progress: &Progress) -> Result<Scene> {
    let forge = level(path)?;
    request.categories.check(&CATEGORIES.map(Into::into)).map_err(|cause| Error::at(&forge, cause))?;
    let install = Install::open(&forge)?;
    let track = Track {
        name: stem(&forge),
        location: Key::of_bytes(forge.canonicalize().as_ref().unwrap_or(&forge).as_os_str().as_encoded_bytes()),
        fingerprint: install.level.fingerprint,
    };
    // A level is a few hundred metres wide, which single precision holds well.
    let origin = request.earlier_origin(&track).unwrap_or_default();
    let area = request.region.map(Area::from);
    let mut plan = Plan { track, origin, to_game: DMat3::IDENTITY, area, ..Plan::default() };
    plan.has_states = request.level.content != Content::TreeAssets;
    if forge != path {
        plan.report.note("A folder was given, so its first level was read", &plan.track.name);
    }

    let survey = Survey::take(&install, request, progress, &mut plan.report)?;
    let mut scene = assemble::assemble(&install, &survey, request, progress, plan)?;
    install.report_damage(&mut scene.plan.report);
    if scene.plan.models.is_empty() && scene.plan.report.section(assemble::PRESENT).is_none() && request.tile.is_none()
    {
        return Err(Error::at(&forge, why_empty(&scene.plan, request)));
    }
    Ok(scene)
}

fn why_empty(plan: &Plan, request: &Request) -> String {
    let what = if request.level.content == Content::Level { "nothing to draw" } else { "no trees" };
    let place = plan.region().map(|region| format!(" from {region}")).unwrap_or_default();
    match plan.report.warnings().next() {
        Some(first) => format!("it holds {what}{place} that could be read; the first fault is in {first}"),
        None => format!("it holds {what}{place}"),
    }
}
