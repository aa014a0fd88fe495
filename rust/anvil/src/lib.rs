//! Reads the levels and trees of Shaun White Skateboarding (PC) from its Anvil `.forge` archives.
//!
//! A forge holds entries, and an entry objects. The entities of its cells place meshes, trees and lamps, which may
//! be stored in another cell or in another forge of the folder.

mod archive;
mod assemble;
mod catalogue;
mod dome;
mod fixtures;
mod format;
mod geometry;
mod grind;
mod homes;
mod install;
mod materials;
mod options;
#[doc(hidden)]
pub mod parsers;
mod rules;
mod shading;
mod srgb;
mod survey;
mod textures;
mod tree;
mod verify;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use glam::DMat3;
use trackside_scene::{
    Area, Audit, Catalogue, Categories, Claim, Error, Game, Opened, Overview, Places, Plan, Progress, Reader, Request,
    Result, Scene, Season, StoreLibrary, Track, disk,
};

pub use options::{Content, Options, TreeReading};
pub use tree::{Findings, RealTree};

use install::Install;
use survey::Survey;

const GAME: &str = "Shaun White Skateboarding";
const CATEGORIES: [&str; 11] = [
    "Characters",
    "Effects",
    fixtures::GRIND_LINES,
    "Helpers",
    fixtures::LAMPS,
    fixtures::MARKERS,
    "Metal Trees",
    "Missions",
    "Scenery",
    dome::SKY,
    "Trees",
];

/// The reader.
pub struct Anvil;

impl Reader for Anvil {
    fn game(&self) -> &'static Game {
        &Game { title: GAME, extensions: &["forge"], standalone: &["forge"], race_lines: &[], options: options::SPECS }
    }

    fn recognise(&self, path: &Path) -> Claim {
        install::has_forge(path).into()
    }

    fn protects(&self, folder: &Path, is_source: bool) -> bool {
        install::is_game_folder(folder, is_source)
    }

    fn installs(&self, libraries: &[StoreLibrary]) -> Vec<trackside_scene::Install> {
        homes::installs(libraries)
    }

    fn open(&self, path: &Path) -> Result<Box<dyn Opened>> {
        let forge =
            install::level_at(path).ok_or_else(|| Error::at(path, "it is not a .forge, nor a folder with one"))?;
        Ok(Box::new(OpenLevel { path: path.into(), forge, install: OnceLock::new() }))
    }
}

/// A `.forge`, or a folder that stands for its first level.
struct OpenLevel {
    path: PathBuf,
    forge: PathBuf,
    install: OnceLock<Result<Install>>,
}

impl OpenLevel {
    fn install(&self) -> Result<&Install> {
        self.install.get_or_init(|| Install::open(&self.forge)).as_ref().map_err(Error::clone)
    }
}

impl Opened for OpenLevel {
    fn options(&self) -> Vec<&'static str> {
        ["lod", "texture_limit", "categories", "decal_lift"]
            .into_iter()
            .chain(options::SPECS.iter().map(|spec| spec.name))
            .collect()
    }

    fn describe(&self, _: &str, _: &Progress) -> Result<Places> {
        Ok(Places {
            game: GAME,
            name: stem(&self.forge),
            categories: CATEGORIES.map(Into::into).into(),
            levels: self.install()?.other_levels().map(stem).collect(),
            ..Places::default()
        })
    }

    /// A damaged object costs that object and a warning in the report. It is an error if nothing is left to import.
    fn plan(&self, request: &Request, progress: &Progress) -> Result<Scene> {
        let (forge, options) = (&self.forge, Options::of(request));
        request.categories.check(&CATEGORIES.map(Into::into)).map_err(|cause| Error::at(forge, cause))?;
        let install = self.install()?;
        let track = Track::at(forge, stem(forge), install.level.fingerprint);
        // A level is a few hundred metres wide, which single precision holds well.
        let origin = request.earlier_origin(&track).unwrap_or_default();
        let area = request.region.map(Area::from);
        let mut plan = Plan { track, origin, to_game: DMat3::IDENTITY, area, ..Plan::default() };
        plan.has_states = options.content != Content::TreeAssets;
        if *forge != self.path {
            plan.report.note("A folder was given, so its first level was read", &plan.track.name);
        }

        let survey = Survey::take(install, request.lod, &options, progress, &mut plan.report)?;
        if survey.cells.is_empty() && install.level.damaged.is_empty() && options.content != Content::TreeAssets {
            let advice = install.other_levels().next().map(|level| format!("; try {}", disk::file_name(level)));
            return Err(Error::at(forge, format!("it holds no level{}", advice.unwrap_or_default())));
        }
        let mut scene = assemble::assemble(install, &survey, request, progress, plan)?;
        let plan = &mut scene.plan;
        install.report_damage(&mut plan.report);
        if options.content == Content::Level {
            fixtures::add(&survey, request, plan);
        }
        if plan.models.is_empty() && plan.fixtures.is_empty() && request.tile.is_none() {
            return Err(Error::at(forge, why_empty(plan, options.content)));
        }
        Ok(scene)
    }

    /// The sky would cover the map.
    fn overview(&self, _: Season, progress: &Progress) -> Result<Overview> {
        let categories = Categories { only: Vec::new(), without: vec![dome::SKY.into()] };
        Overview::draw(&self.plan(&Request { texture_limit: 0, categories, ..Request::default() }, progress)?, progress)
    }

    fn verify(&self, progress: &Progress) -> Result<Audit> {
        verify::verify(&self.path, progress)
    }

    fn catalogue(&self) -> Result<Catalogue> {
        catalogue::catalogue(&self.path)
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn why_empty(plan: &Plan, content: Content) -> String {
    let what = if content == Content::Level { "nothing to draw" } else { "no trees" };
    let place = plan.region().map(|region| format!(" from {region}")).unwrap_or_default();
    match plan.report.warnings().next() {
        Some(first) => format!("it holds {what}{place} that could be read; the first fault is in {first}"),
        None => format!("it holds {what}{place}"),
    }
}
