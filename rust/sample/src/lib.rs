//! Synthetic game installs, written in the real formats.
//!
//! The crate shares no code with the readers, so that a mistake in one is not hidden by the same mistake in the other.
//! `forza` and `anvil` hold the file formats, `modelling` and `paint` make meshes and images, and each preset is content built on
//! those.

mod anvil;
mod bytes;
mod city;
mod forza;
mod modelling;
mod paint;
mod pass;
mod random;
mod relief;
mod trees;
mod world;

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The largest accepted scale.
pub const MAX_SCALE: f64 = 100.0;

/// A file that tells a sample's `media` folder from a game's.
pub const MARKER: &str = "trackside-sample.txt";

/// Which install to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Preset {
    /// A mountain pass above a village and its rice paddies, 1 km square
    Pass,
    /// A downtown 700 m square: 100,000 placements of 1,500 models, with 6,000 materials
    City,
    /// The city on close-up ground, with 40 layers in each season
    Suburb,
    /// A tenth of the city, in a map with the game's 411,000 archive entries and 770 km of roads
    World,
    /// One loose model of two million triangles
    Model,
    /// A town plaza with three kinds of tree, as a level of Shaun White Skateboarding
    Trees,
}

/// Multipliers for single counts of the city, on top of the scale, which show how an import grows with each.
#[derive(Clone, Copy, Debug, PartialEq, clap::Args)]
#[command(next_help_heading = "Single counts of the city preset")]
pub struct Factors {
    /// Multiply the placements by this
    #[arg(long, value_name = "F", default_value_t = 1.0)]
    pub placements: f64,
    /// Multiply the models by this
    #[arg(long, value_name = "F", default_value_t = 1.0)]
    pub models: f64,
    /// Multiply the materials by this
    #[arg(long, value_name = "F", default_value_t = 1.0)]
    pub materials: f64,
}

impl Default for Factors {
    fn default() -> Self {
        Self { placements: 1.0, models: 1.0, materials: 1.0 }
    }
}

/// What was written. It is also saved as `sample.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The version of this record's layout.
    pub format: u32,
    /// The ground that the track covers: x0, z0, x1, z1 in game metres.
    pub region: [f64; 4],
    /// The route id of the race line; 0 if there is none.
    pub race: u32,
    /// Composed shots, best first.
    pub views: Vec<View>,
}

/// A camera, in absolute game coordinates: y is up in a track, and z in a level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// A short lower-case name, fit for a file name.
    pub name: String,
    /// Where the camera stands.
    pub eye: [f64; 3],
    /// The point in the middle of the picture.
    pub target: [f64; 3],
    /// The focal length on a sensor 36 mm wide.
    pub lens_mm: f64,
}

/// Why a sample was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scale is out of range or not a number.
    #[error("the scale must be above 0 and at most {MAX_SCALE}, not {0}")]
    Scale(f64),
    /// The sample would not fit in memory.
    #[error("this preset can be written at up to {0} times its size")]
    TooLarge(f64),
    /// Single counts were changed for a preset that has none.
    #[error("only the city preset has single counts to multiply")]
    Factors,
    /// The folder holds something that may be a real install.
    #[error("{}: this is not an earlier sample and may be a game, so nothing was written", .0.display())]
    NotASample(PathBuf),
    /// The folder is no earlier sample, and holds a file with the name of one of the sample's.
    #[error("{}: the sample would replace this file, so nothing was written; choose another folder", .0.display())]
    Taken(PathBuf),
    /// A file or folder could not be written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
}

/// A path below the install's root, with `/` between its parts, and the file's contents.
type File = (String, Vec<u8>);

/// Writes a preset to `dir/media`, or as a `.forge` to `dir`, and its summary to `dir/sample.json`.
///
/// `scale` multiplies its counts; in the pass, those of scattered things. The same arguments always give the same bytes.
/// An earlier sample is overwritten; any other `media` folder, `.forge` or `sample.json` is refused.
pub fn write(dir: &Path, preset: Preset, scale: f64) -> Result<Summary, Error> {
    let sample = make(preset, scale, Factors::default())?;
    sample.write(dir).try_for_each(|written| written)?;
    Ok(sample.summary)
}

/// A preset's files, in memory.
pub struct Sample {
    files: Vec<File>,
    /// What `sample.json` holds.
    pub summary: Summary,
}

impl Sample {
    /// The steps of [`write`]: marking `dir` as a sample, then each file. Stop at the first error.
    pub fn write<'a>(&'a self, dir: &'a Path) -> impl ExactSizeIterator<Item = Result<(), Error>> + 'a {
        (0..self.files.len() + 1).map(move |step| match step.checked_sub(1) {
            None => claim(dir, &self.files),
            Some(file) => save(&dir.join(&self.files[file].0), &self.files[file].1),
        })
    }
}

/// Makes a preset, with single counts of the city multiplied.
pub fn make(preset: Preset, scale: f64, factors: Factors) -> Result<Sample, Error> {
    let single = [factors.placements, factors.models, factors.materials];
    if let Some(&bad) = single.iter().chain([&scale]).find(|&&factor| !(factor > 0.0 && factor <= MAX_SCALE)) {
        return Err(Error::Scale(bad));
    }
    if preset != Preset::City && factors != Factors::default() {
        return Err(Error::Factors);
    }
    let largest = match preset {
        Preset::Pass | Preset::Trees => MAX_SCALE,
        Preset::City | Preset::Suburb | Preset::Model => 10.0,
        Preset::World => 2.0,
    };
    if scale * single.into_iter().fold(1.0, f64::max) > largest {
        return Err(Error::TooLarge(largest));
    }
    let (mut files, summary) = match preset {
        Preset::Pass => pass::build(scale as f32),
        Preset::City | Preset::Suburb => city::build(scale, factors, preset == Preset::Suburb),
        Preset::World => world::build(scale),
        Preset::Model => relief::build(scale),
        Preset::Trees => trees::build(scale as f32),
    };
    let json = serde_json::to_string_pretty(&summary).expect("a summary is plain data");
    files.push(("sample.json".into(), (json + "\n").into()));
    Ok(Sample { files, summary })
}

/// Marks `dir` as a sample before anything else is written, so that an interrupted run can be repeated.
fn claim(dir: &Path, files: &[File]) -> Result<(), Error> {
    let dir = if dir.as_os_str().is_empty() { Path::new(".") } else { dir };
    fs::create_dir_all(dir).map_err(io_error(dir))?;
    for entry in fs::read_dir(dir).map_err(io_error(dir))? {
        let entry = entry.map_err(io_error(dir))?;
        let is_forge = entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("forge"));
        let is_foreign_media = entry.file_name().eq_ignore_ascii_case("media") && !entry.path().join(MARKER).is_file();
        if is_foreign_media || (is_forge && !anvil::is_sample(&entry.path())) {
            return Err(Error::NotASample(entry.path()));
        }
    }
    let marker = dir.join("media").join(MARKER);
    let mut paths = files.iter().map(|(name, _)| dir.join(name));
    if let Some(taken) = paths.find(|path| !marker.is_file() && path.exists() && !anvil::is_sample(path)) {
        return Err(Error::Taken(taken));
    }
    save(&marker, b"A synthetic install. `trackside sample` may overwrite it.\n")
}

fn save(path: &Path, contents: &[u8]) -> Result<(), Error> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(io_error(folder))?;
    }
    let partial = path.with_extension("partial");
    let placed = fs::write(&partial, contents).and_then(|()| fs::rename(&partial, path));
    placed.inspect_err(|_| _ = fs::remove_file(&partial)).map_err(io_error(path))
}

fn io_error(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |source| Error::Io { path: path.to_owned(), source }
}
