//! `trackside info`.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::{HumanBytes, HumanCount};
use serde::Serialize;
use trackside_scene::{Estimate, Install, Places, Seasons};
use trackside_source::GameFiles;

use crate::console::{Console, printable};
use crate::failure::Outcome;
use crate::selection::Selection;

const EXAMPLES: &str = "\
Examples:
  trackside info
  trackside info demo --json --language DE
  trackside info demo --route 101 --width 60";

/// Show a track's places, races and categories, and what a region of it holds. Without SRC, look for the games
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The game's folder, a track's folder or a file in it, a level, an add-on's zip, or one model
    #[arg(value_name = "SRC")]
    path: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Serialize)]
struct Found {
    installs: Vec<Install>,
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.installs.is_empty() {
            return writeln!(f, "No game was found. Give its folder, or try `trackside sample demo`.");
        }
        for found in &self.installs {
            writeln!(f, "{} ({}): {}", found.game, found.store, found.path.display())?;
            for track in &found.tracks {
                writeln!(f, "  {:<36} {}", printable(&track.name), printable(&track.path.to_string_lossy()))?;
            }
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct Info {
    #[serde(flatten)]
    places: Places,
    /// The ground that the estimate is of, in words.
    selection: Option<String>,
    /// Absent for a folder of levels.
    estimate: Option<Estimate>,
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Places { game, name, authors, extent, places, routes, categories, cell_size, levels, .. } = &self.places;
        writeln!(f, "{game}: {}", printable(name))?;
        if let Some(authors) = authors {
            writeln!(f, "By {}", printable(authors))?;
        }
        if let Some(extent) = extent {
            writeln!(f, "Extent: {extent}")?;
        }
        if let Some(side) = cell_size {
            writeln!(f, "Cells: {side} m; cell I,J starts at (I x {side}, J x {side})")?;
        }
        for (heading, names) in [("Categories", categories), ("Languages", &self.places.languages), ("Levels", levels)]
        {
            if !names.is_empty() {
                writeln!(f, "{heading}: {}", printable(&names.join(", ")))?;
            }
        }
        if !places.is_empty() {
            writeln!(f, "\nPlaces (--place):")?;
        }
        for place in places {
            let (name, kind, at) = (printable(&place.name), place.kind.name(), place.centre);
            writeln!(f, "  {name:<36} {kind:<8} at ({:.0}, {:.0})", at.x, at.y)?;
        }
        if !routes.is_empty() {
            writeln!(f, "\nRaces (--route):")?;
        }
        for route in routes {
            let shape = if route.closed { "circuit" } else { "sprint" };
            writeln!(f, "  {:<6} {:<30} {:.1} km {shape}", route.id, printable(&route.name), route.length / 1000.0)?;
        }
        let Some(estimate) = self.estimate else { return Ok(()) };
        writeln!(f, "\nAn import of {}:", printable(self.selection.as_deref().unwrap_or("all of it")))?;
        let Estimate { placements, triangles, materials, textures, .. } = estimate;
        let counts =
            [(placements, "placements"), (triangles, "triangles"), (materials, "materials"), (textures, "textures")];
        counts.iter().try_for_each(|(count, what)| writeln!(f, "  {:>12} {what}", HumanCount(*count).to_string()))?;
        let [memory, shown] = [estimate.memory, estimate.texture_memory].map(|bytes| HumanBytes(bytes).to_string());
        writeln!(f, "  {memory:>12} in Blender, and {shown} more once the textures show")
    }
}

fn describe(path: &Path, selection: &Selection, console: &Console) -> Outcome<Info> {
    let source = GameFiles::open(path)?;
    let places =
        console.watch(|progress| source.describe(selection.language.as_deref().unwrap_or_default(), progress))?;
    console.warn(&places.report);
    if let (Some(asked), None) = (&selection.language, &places.language) {
        console.say(format_args!("warning: it has no names in {}, so they are in English", printable(asked)));
    }
    let plan = match console.watch(|progress| source.plan(&selection.request(Seasons::ALL), progress)) {
        Ok(scene) => scene.plan,
        // What is there is still worth showing when the region that nobody asked for is empty or ambiguous.
        Err(error) if selection.is_usual() => {
            console.check()?;
            console.say(format_args!("warning: {error}"));
            return Ok(Info { places, selection: None, estimate: None });
        }
        Err(error) => return Err(error.into()),
    };
    console.warn(&plan.report);
    Ok(Info { places, selection: plan.area.as_ref().map(ToString::to_string), estimate: Some(plan.estimate()) })
}

pub fn run(Arguments { path, selection }: Arguments, console: &Console) -> Outcome {
    match path {
        Some(path) => console.print(&describe(&path, &selection, console)?),
        None => console.print(&Found { installs: trackside_source::installs() }),
    }
}
