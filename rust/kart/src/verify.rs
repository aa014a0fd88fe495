//! A strict read of a model, a track or the whole game.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use trackside_scene::{Audit, Count, Error, Progress, Report, Result, Texture, disk};

use crate::contents::{self, Contents};
use crate::description::Description;
use crate::driveline::Driveline;
use crate::files::Files;
use crate::format::Parsed;
use crate::format::spm::Spm;
use crate::format::track::Kind;
use crate::install;
use crate::surfaces::{self, Surfaces};

const MODELS: &str = "Models can be read, to their last byte";
/// The checks that a track passes if reading it gives no warning under a heading.
const BY_HEADING: [(&str, &str); 5] = [
    (contents::BAD_ELEMENTS, "Every element of a scene can be read"),
    (contents::MISSING_LIBRARIES, "Every library that is named is there"),
    (contents::MISSING_MODELS, "Every model that is named is there"),
    (surfaces::BAD_MATERIALS, "Lists of materials can be read"),
    (surfaces::MISSING_PICTURES, "Every picture that is named is there"),
];

/// Counted at the finest level, with what any race mode shows and with no triangle dropped.
const COUNTS: [&str; 5] = ["Models", "Their triangles", "Placements", "Triangles placed", "First textures"];
/// The same counts in version 1.4.
const PUBLISHED: [(&str, [u64; 5]); 4] = [
    ("black_forest", [183, 321_620, 1_711, 1_086_350, 160]),
    ("candela_city", [65, 126_196, 830, 444_914, 93]),
    ("cocoa_temple", [48, 109_363, 1_164, 444_455, 79]),
    ("hacienda", [27, 15_875, 104, 37_941, 57]),
];

/// What the tracks so far use. Each file is read once, however many tracks share it.
#[derive(Default)]
struct Census {
    /// The triangles and the textures' names of every model that was read.
    read: BTreeMap<PathBuf, (u64, Vec<[String; 2]>)>,
    models: BTreeSet<PathBuf>,
    first_textures: BTreeSet<PathBuf>,
    pictures: BTreeSet<PathBuf>,
    libraries: BTreeSet<PathBuf>,
    placements: u64,
    triangles_placed: u64,
    race_tracks: u64,
}

fn count(name: &str, found: u64, published: Option<u64>) -> Count {
    Count { name: name.into(), found, published }
}

fn whole_model(bytes: &[u8]) -> Parsed<Spm> {
    let spm = Spm::parse(bytes)?;
    if spm.stray_bytes > 0 { Err(format!("it has {} bytes after its last buffer", spm.stray_bytes)) } else { Ok(spm) }
}

impl Census {
    fn read_models(&mut self, files: &Files, paths: impl Iterator<Item = PathBuf>, audit: &mut Audit) {
        let new: BTreeSet<PathBuf> = paths.filter(|path| !self.read.contains_key(path)).collect();
        let summary = |spm: Spm| {
            (spm.triangles() as u64, spm.buffers.iter().map(|buffer| spm.materials[buffer.material].clone()).collect())
        };
        let read: Vec<_> = new.par_iter().map(|path| files.parse(path, whole_model).map(summary)).collect();
        for (path, outcome) in new.into_iter().zip(read) {
            let found =
                audit.check(MODELS, format_args!("model {}", self.read.len() + 1), outcome.map_err(Error::cause));
            self.read.insert(path, found.unwrap_or_default());
        }
    }

    fn add_track(&mut self, files: &Files, subject: &str, audit: &mut Audit) {
        let mut report = Report::default();
        let read = Description::read(files)
            .and_then(|own| Ok((Contents::of_track(files, &own.scene_path, &own.scene, 0, &mut report)?, own)));
        let Some((contents, own)) =
            audit.check("Tracks and their scenes can be read", subject, read.map_err(Error::cause))
        else {
            return;
        };
        audit.check("Drivelines can be read", subject, Driveline::read(files, &own.about).map_err(Error::cause));
        self.race_tracks += u64::from(own.about.kind == Kind::Race);
        self.libraries.extend(contents.libraries.iter().cloned());

        let beside = [&files.track].into_iter().chain(&contents.libraries).flat_map(|folder| models_in(files, folder));
        self.read_models(files, beside.chain(contents.models.iter().map(|used| used.path.clone())), audit);
        self.placements += contents.placed.len() as u64;
        self.triangles_placed +=
            contents.placed.iter().map(|one| self.read[&contents.models[one.model].path].0).sum::<u64>();

        let (surfaces, mut pictures) = (Surfaces::new(files, &contents, &mut report), BTreeSet::new());
        for used in &contents.models {
            self.models.insert(used.path.clone());
            for names in &self.read[&used.path].1 {
                let surface = surfaces.of(used, names, false, &mut report);
                self.first_textures.extend(surface.first.clone());
                pictures
                    .extend([surface.first, surface.second, surface.mask].into_iter().chain(surface.layers).flatten());
            }
        }
        let sky = own.scene.lighting.sky_box.iter().chain(&own.scene.lighting.ambient_box).flatten();
        pictures.extend(sky.filter_map(|name| surfaces.picture(name, &[], &own.scene_path, &mut report)));
        let new: Vec<&PathBuf> = pictures.difference(&self.pictures).collect();
        let decoded: Vec<_> = new.par_iter().map(|path| files.parse(path, Texture::mean_of_file)).collect();
        for (outcome, number) in decoded.into_iter().zip(self.pictures.len() + 1..) {
            audit.check("Pictures decode", format_args!("picture {number}"), outcome.map_err(Error::cause));
        }
        self.pictures.extend(pictures);

        for (heading, check) in BY_HEADING {
            let faults = report.section(heading).map(|section| section.lines.len());
            let fault = |faults| Err(format!("it fails for {faults}; the report of an import names them"));
            audit.check(check, subject, faults.map_or(Ok(()), fault));
        }
    }

    fn counts(&self, published: [Option<u64>; 5]) -> Vec<Count> {
        let triangles = self.models.iter().map(|path| self.read[path].0).sum();
        let [models, textures] = [&self.models, &self.first_textures].map(|paths| paths.len() as u64);
        let found = [models, triangles, self.placements, self.triangles_placed, textures];
        (0..COUNTS.len()).map(|row| count(COUNTS[row], found[row], published[row])).collect()
    }
}

fn models_in(files: &Files, folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    files.children(folder).into_iter().filter(|path| disk::has_extension(path, "spm"))
}

pub fn model(path: &Path) -> Audit {
    let mut audit = Audit::of(crate::GAME);
    let spm =
        audit.check(MODELS, "the model", disk::read(path).map_err(Error::cause).and_then(|own| whole_model(&own)));
    audit.census.extend(spm.map(|spm| count("Triangles", spm.triangles() as u64, None)));
    audit
}

pub fn track(files: &Files, progress: &Progress) -> Result<Audit> {
    progress.begin("Reading the track", 1)?;
    let (mut audit, mut census) = (Audit::of(crate::GAME), Census::default());
    census.add_track(files, "the track", &mut audit);
    // The census of one track counts a name once, even if several folders have a picture of that name.
    census.first_textures = census.first_textures.iter().map(|path| disk::file_name(path).into()).collect();
    let published = PUBLISHED.iter().find(|(id, _)| disk::is_named(&disk::resolve(&files.track), id));
    audit.census = census.counts(published.map_or([None; 5], |(_, counts)| counts.map(Some)));
    Ok(audit)
}

/// Every track of the game at `folder`, or of a folder of add-ons.
pub fn game(folder: &Path, progress: &Progress) -> Result<Audit> {
    let (mut audit, mut census, tracks) = (Audit::of(crate::GAME), Census::default(), install::tracks_at(folder));
    progress.begin("Reading tracks", tracks.len())?;
    for (track, number) in tracks.iter().zip(1..) {
        census.add_track(&Files::in_folder(track), &format!("track {number}"), &mut audit);
        progress.step()?;
    }
    let library = install::data_at(folder).and_then(|data| disk::child(&data, "library"));
    let libraries: Vec<PathBuf> =
        library.iter().flat_map(|own| disk::children(own)).filter(|own| own.is_dir()).collect();
    let files = Files::in_folder(folder);
    census.read_models(&files, libraries.iter().flat_map(|folder| models_in(&files, folder)), &mut audit);

    let of_the_game = |published| library.is_some().then_some(published);
    audit.census = vec![
        count("Tracks", tracks.len() as u64, of_the_game(41)),
        count("Race tracks", census.race_tracks, of_the_game(21)),
        count("Libraries", libraries.len() as u64, of_the_game(209)),
        count("Libraries in use", census.libraries.len() as u64, of_the_game(180)),
        count("Model files", census.read.len() as u64, of_the_game(1_092)),
        count("Triangles in model files", census.read.values().map(|own| own.0).sum(), of_the_game(2_152_383)),
    ];
    let published = [of_the_game(888), None, of_the_game(12_163), of_the_game(6_290_215), of_the_game(1_061)];
    audit.census.extend(census.counts(published));
    Ok(audit)
}
