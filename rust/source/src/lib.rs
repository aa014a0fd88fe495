//! The list of games, and the only route from the command and from Python to their readers.

mod stores;

use std::path::{Path, PathBuf};

use trackside_scene::{
    Area, Audit, Catalogue, Claim, Error, Game, Install, Line, Opened, OptionKind, OptionSpec, OptionValues, Overview,
    Places, Progress, Reader, Request, Result, Scene, Season, Track, catch_panic,
};

/// Of readers that are equally sure of a path, the first gets it.
const READERS: &[&dyn Reader] = &[&trackside_kart::Kart, &trackside_anvil::Anvil, &trackside_forza::Forza];

/// Every game that can be read.
pub fn games() -> impl Iterator<Item = &'static Game> {
    READERS.iter().map(|reader| reader.game())
}

/// The options of every game.
pub fn options() -> impl Iterator<Item = &'static OptionSpec> {
    games().flat_map(|game| game.options)
}

/// Sets any game's option, or a variant's shortcut, by name. A refusal gives its cause as a clause.
pub fn set_option(values: &mut OptionValues, name: &str, value: serde_json::Value) -> std::result::Result<(), String> {
    for spec in options() {
        if spec.name == name {
            return values.set(spec, value);
        }
        if let Some(variant) = spec.variants().iter().find(|variant| variant.shortcut == Some(name)) {
            return if value == false { Ok(()) } else { values.set(spec, variant.name) };
        }
    }
    Err(format!("no game has an option called {name}"))
}

/// Includes optional content by its name, in any letter case. A refusal gives its cause as a clause.
pub fn include(values: &mut OptionValues, name: &str) -> std::result::Result<(), String> {
    let spec = options().find(|spec| matches!(spec.kind, OptionKind::Include) && spec.name.eq_ignore_ascii_case(name));
    values.set(spec.ok_or_else(|| format!("{name:?} is not something that can be included"))?, true)
}

/// Whether `folder` belongs to a game. `is_source` tells that the user chose this very folder to read.
pub fn is_game_folder(folder: &Path, is_source: bool) -> bool {
    READERS.iter().any(|reader| reader.protects(folder, is_source))
}

/// Every install in the usual places, and in the libraries that the stores list.
pub fn installs() -> Vec<Install> {
    installs_in(&stores::libraries())
}

fn installs_in(libraries: &[trackside_scene::StoreLibrary]) -> Vec<Install> {
    let mut found: Vec<Install> = READERS.iter().flat_map(|reader| reader.installs(libraries)).collect();
    // Steam's roots are often links to one another.
    let mut seen = std::collections::BTreeSet::new();
    found.retain(|install| seen.insert(install.path.canonicalize().unwrap_or_else(|_| install.path.clone())));
    found.sort_by_key(|install| install.game);
    found
}

/// The race line in a file, in absolute coordinates.
pub fn race_line(path: &Path) -> Result<Line> {
    path.metadata().map_err(|error| Error::io(path, &error))?;
    guarded(path, || {
        let kinds: Vec<String> = games().flat_map(|game| game.race_lines).map(|kind| format!(".{kind}")).collect();
        let read = READERS.iter().find_map(|reader| reader.race_line(path));
        read.unwrap_or_else(|| Err(Error::at(path, format!("it is not a race line ({})", kinds.join(", ")))))
    })
}

/// Turns a bug in a reader into an error.
fn guarded<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_panic(&path.display().to_string(), work)
}

/// A path, opened by the reader of its game. Its methods are those of [`Opened`], with the checks that all games share.
pub struct GameFiles {
    path: PathBuf,
    opened: Box<dyn Opened>,
}

#[allow(missing_docs)]
impl GameFiles {
    pub fn open(path: &Path) -> Result<Self> {
        path.metadata().map_err(|error| Error::io(path, &error))?;
        let opened = guarded(path, || {
            let claims = READERS.iter().rev().map(|reader| (reader.recognise(path), reader));
            let (_, reader) =
                claims.max_by_key(|(claim, _)| *claim).filter(|(claim, _)| *claim != Claim::No).ok_or_else(|| {
                    let kinds: Vec<String> =
                        games().flat_map(|game| game.standalone).map(|kind| format!(".{kind}")).collect();
                    let advice =
                        format!("choose the game's folder, a track's folder, or a file ({})", kinds.join(", "));
                    Error::at(path, format!("there is no track here; {advice}"))
                })?;
            reader.open(path)
        })?;
        Ok(Self { path: path.into(), opened })
    }

    pub fn options(&self) -> Vec<&'static str> {
        self.opened.options()
    }

    pub fn describe(&self, language: &str, progress: &Progress) -> Result<Places> {
        guarded(&self.path, || self.opened.describe(language, progress))
    }

    pub fn plan(&self, request: &Request, progress: &Progress) -> Result<Scene> {
        self.check(request)?;
        let mut scene = guarded(&self.path, || self.opened.plan(request, progress))?;
        scene.check_archives()?;
        let plan = &mut scene.plan;
        if let Some(budget) = request.bend_budget {
            plan.limit_bending(budget);
        }
        let present = request.present_fixtures(&plan.track);
        let is_allowed = |category: &str| category.is_empty() || request.categories.allow(category);
        plan.fixtures.retain(|id, category| !present.contains(id) && is_allowed(category));
        Ok(scene)
    }

    pub fn area(&self, request: &Request, progress: &Progress) -> Result<(Track, Area)> {
        self.check(request)?;
        guarded(&self.path, || self.opened.area(request, progress))
    }

    pub fn overview(&self, season: Season, progress: &Progress) -> Result<Overview> {
        guarded(&self.path, || self.opened.overview(season, progress))
    }

    pub fn catalogue(&self) -> Result<Catalogue> {
        guarded(&self.path, || self.opened.catalogue())
    }

    pub fn verify(&self, progress: &Progress) -> Result<Audit> {
        guarded(&self.path, || self.opened.verify(progress))
    }

    fn check(&self, request: &Request) -> Result<()> {
        request.check().map_err(|cause| Error::at(&self.path, cause))?;
        if request.focus.is_some() && !self.options().contains(&"focus") {
            return Err(Error::at(&self.path, "it has no named places, races or terrain cells"));
        }
        Ok(())
    }
}
