//! A level's forge among the others of its folder, to which its references may lead.

use std::path::{Path, PathBuf};

use std::sync::OnceLock;
use trackside_scene::disk;

use trackside_scene::{Error, Report, Result};

use crate::archive::{Forge, Object, Place};
use crate::format::object::Class;

fn is_forge(path: &Path) -> bool {
    disk::has_extension(path, "forge")
}

fn lower_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The forges of a folder that hold objects, in name order.
fn data_forges(folder: &Path) -> Vec<PathBuf> {
    let files = disk::children(folder).into_iter();
    let mut forges: Vec<_> =
        files.filter(|path| is_forge(path) && path.is_file() && !lower_stem(path).contains("streamedsounds")).collect();
    forges.sort_by_key(|path| lower_stem(path));
    forges
}

/// Whether a path is a forge, or a folder with one.
pub fn has_forge(path: &Path) -> bool {
    if path.is_dir() { !data_forges(path).is_empty() } else { is_forge(path) }
}

/// The forge that a path stands for: itself, or the first level of a folder.
pub fn level_at(path: &Path) -> Option<PathBuf> {
    if !path.is_dir() {
        return is_forge(path).then(|| path.into());
    }
    let forges = data_forges(path);
    // The main levels are numbered.
    let is_numbered = |path: &&PathBuf| lower_stem(path).ends_with(|last: char| last.is_ascii_digit());
    forges.iter().filter(is_numbered).chain(&forges).find(|path| Forge::may_be_level(path)).or(forges.first()).cloned()
}

/// Whether a folder is the game's. One level copied to a folder of downloads does not make it so, unless the folder
/// itself is being read.
pub fn is_game_folder(folder: &Path, is_source: bool) -> bool {
    let forges: Vec<PathBuf> = disk::children(folder).into_iter().filter(|path| is_forge(path)).collect();
    forges.len() > usize::from(!is_source) || forges.iter().any(|path| disk::is_named(path, "DataPC.forge"))
}

/// The forges that a path stands for as a whole: itself, or all of a folder.
pub fn forges_at(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() { data_forges(path) } else { vec![path.into()] }
}

pub struct Install {
    pub level: Forge,
    /// Each is opened when a reference first leads that far.
    others: Vec<(PathBuf, OnceLock<Result<Forge>>)>,
}

impl Install {
    pub fn open(path: &Path) -> Result<Self> {
        let level = Forge::open(path)?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let others = data_forges(folder).into_iter().filter(|other| lower_stem(other) != lower_stem(path));
        Ok(Self { level, others: others.map(|other| (other, OnceLock::new())).collect() })
    }

    pub fn other_levels(&self) -> impl Iterator<Item = &Path> {
        self.others.iter().map(|(path, _)| path.as_path()).filter(|path| Forge::may_be_level(path))
    }

    /// The forges that are open, with their sizes.
    pub fn archives(&self) -> Vec<(PathBuf, u64)> {
        let others = self.others.iter().filter_map(|(_, forge)| forge.get()?.as_ref().ok());
        others.chain([&self.level]).map(|forge| forge.file.clone()).collect()
    }

    /// The object that `from` refers to: in its own entry, else in its own forge, else in any other.
    pub fn resolve(&self, from: &Place, id: u32) -> Option<Place> {
        let opened = self.others.iter().filter_map(|(_, forge)| forge.get()?.as_ref().ok());
        let own = std::iter::once(&self.level).chain(opened).filter(|forge| forge.holds(from)).take(1);
        let others =
            self.others.iter().filter_map(|(path, forge)| forge.get_or_init(|| Forge::open(path)).as_ref().ok());
        from.entry.find(id).or_else(|| own.chain([&self.level]).chain(others).find_map(|forge| forge.find(id)))
    }

    /// Opens the object that `from` refers to, which must be there and be a `what` of this class.
    pub fn follow(&self, from: &Object, id: u32, class: Class, what: &str) -> Result<Object> {
        let missing = || from.fault(format!("its {what} {id:#010X} is in none of the forges of the folder"));
        let object = self.resolve(&from.place, id).ok_or_else(missing)?.open()?;
        if object.class != class {
            return Err(object.fault(format!("it should be a {what}, but is of class {}", object.class)));
        }
        Ok(object)
    }

    /// Reports the entries of the level, and the other forges, that were wanted but could not be read.
    pub fn report_damage(&self, report: &mut Report) {
        self.level.damaged.iter().for_each(|error| report.warn("Damaged entries, left out", error));
        for forge in self.others.iter().filter_map(|(_, forge)| forge.get()) {
            let errors: &[Error] = forge.as_ref().map_or_else(std::slice::from_ref, |forge| &forge.damaged);
            errors.iter().for_each(|error| report.warn("Other forges that could not be searched in full", error));
        }
    }
}
