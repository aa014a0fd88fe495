//! What a track places, with its libraries and LOD groups resolved into a flat list.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};
use trackside_scene::{Error, Report, Result, disk};

use crate::axes;
use crate::files::Files;
use crate::format::scene::{Content, Light, SceneFile};

pub const MISSING_MODELS: &str = "Missing models, left out";
pub const MISSING_LIBRARIES: &str = "Missing or damaged libraries, left out";
pub const BAD_ELEMENTS: &str = "Elements that cannot be read, left out";
/// The largest real track has under 5,000, and nests its libraries two deep.
const MOST_ELEMENTS: usize = 1_000_000;
const DEEPEST: usize = 32;

/// Where a placement comes from, which names its collection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    Track,
    Objects,
    Props,
}

impl Category {
    pub const NAMES: [&str; 3] = ["Track", "Objects", "Props"];
}

/// A model's file.
#[derive(Debug)]
pub struct Used {
    pub path: PathBuf,
    /// How many of [`Contents::libraries`] the game has loaded when it first meets this model.
    pub libraries_loaded: usize,
    pub is_main: bool,
}

#[derive(Debug)]
pub struct Placed {
    /// A place in [`Contents::models`].
    pub model: usize,
    /// What the scene calls it, which is the same at every level of detail.
    pub name: Arc<str>,
    pub category: Category,
    /// In the scene's axes.
    pub transform: DAffine3,
    /// Whether a plain forward race shows it.
    pub is_shown: bool,
}

#[derive(Debug, Default)]
pub struct Contents {
    pub models: Vec<Used>,
    pub placed: Vec<Placed>,
    /// Those that a plain forward race shows, with their positions in the scene's axes.
    pub lights: Vec<(DVec3, Light)>,
    /// The folders of the libraries, in the order of their first use.
    pub libraries: Vec<PathBuf>,
}

impl Contents {
    /// `scene` is the file at `path`.
    pub fn of_track(files: &Files, path: &Path, scene: &SceneFile, lod: u8, report: &mut Report) -> Result<Self> {
        let (contents, libraries, groups, found, numbers, open) = Default::default();
        let mut walk = Walk { files, lod, report, contents, libraries, groups, found, numbers, open, elements: 0 };
        walk.learn(path, &files.track, scene);
        walk.visit(&Visit { path, folder: &files.track, file: scene, transform: DAffine3::IDENTITY, is_shown: true })?;
        Ok(walk.contents)
    }

    pub fn of_model(path: &Path) -> Self {
        let (name, transform) = (disk::file_name(path).into(), DAffine3::IDENTITY);
        Self {
            models: vec![Used { path: path.into(), libraries_loaded: 0, is_main: false }],
            placed: vec![Placed { model: 0, name, category: Category::Objects, transform, is_shown: true }],
            ..Self::default()
        }
    }
}

struct Library {
    path: PathBuf,
    folder: PathBuf,
    file: SceneFile,
}

/// One use of a scene or a library.
struct Visit<'a> {
    path: &'a Path,
    folder: &'a Path,
    file: &'a SceneFile,
    /// In the game's axes.
    transform: DAffine3,
    is_shown: bool,
}

struct Walk<'a> {
    files: &'a Files,
    lod: u8,
    report: &'a mut Report,
    contents: Contents,
    libraries: FxHashMap<String, Option<Rc<Library>>>,
    /// The chosen level of each LOD group, with the folder of each file that defines the group.
    groups: FxHashMap<String, Vec<(PathBuf, String)>>,
    /// The model that each node of each file shows.
    found: FxHashMap<*const Content, Option<(usize, Arc<str>)>>,
    numbers: FxHashMap<PathBuf, usize>,
    /// The libraries that are being visited.
    open: FxHashSet<*const Library>,
    elements: usize,
}

impl Walk<'_> {
    fn learn(&mut self, path: &Path, folder: &Path, file: &SceneFile) {
        file.faults.iter().for_each(|fault| self.report.warn(BAD_ELEMENTS, Error::at(path, fault)));
        for (name, levels) in &file.lod_groups {
            let level = levels[usize::from(self.lod).min(levels.len() - 1)].clone();
            self.groups.entry(name.clone()).or_default().push((folder.into(), level));
        }
    }

    fn visit(&mut self, visit: &Visit) -> Result<()> {
        self.elements += visit.file.nodes.len();
        if self.elements > MOST_ELEMENTS || self.open.len() > DEEPEST {
            let cause = format!("its libraries place more than a million things, or nest more than {DEEPEST} deep");
            return Err(Error::at(&self.files.track, cause));
        }
        for node in &visit.file.nodes {
            let (transform, is_shown) = (visit.transform * node.transform, visit.is_shown && node.is_shown);
            match &node.content {
                Content::Library(name) => {
                    let Some(library) = self.library(name, visit.path) else { continue };
                    let Library { path, folder, file } = &*library;
                    if !self.open.insert(Rc::as_ptr(&library)) {
                        return Err(Error::at(path, "this library includes itself"));
                    }
                    self.visit(&Visit { path, folder, file, transform, is_shown })?;
                    self.open.remove(&Rc::as_ptr(&library));
                }
                Content::Light(light) if is_shown => {
                    self.contents.lights.push((axes::point(transform.translation), light.clone()));
                }
                Content::Light(_) => {}
                Content::Billboard => self.report.count("Halos and other cards that face the camera, left out", 1),
                Content::PickUp => self.report.count("Pick-ups, left out", 1),
                content @ (Content::MainModel(_) | Content::Model(_) | Content::LodGroup(_)) => {
                    let Some((model, name)) = self.model(content, visit) else { continue };
                    let category = match content {
                        _ if !self.open.is_empty() => Category::Props,
                        Content::MainModel(_) => Category::Track,
                        _ => Category::Objects,
                    };
                    self.contents.models[model].is_main |= category == Category::Track;
                    let transform = axes::transform(transform);
                    self.contents.placed.push(Placed { model, name, category, transform, is_shown });
                }
            }
        }
        Ok(())
    }

    fn library(&mut self, name: &str, named_in: &Path) -> Option<Rc<Library>> {
        if let Some(known) = self.libraries.get(name) {
            return known.clone();
        }
        let library = self.read_library(name, named_in).map_err(|error| self.report.warn(MISSING_LIBRARIES, error));
        let library = library.ok().map(Rc::new);
        if let Some(Library { path, folder, file }) = library.as_deref() {
            self.learn(path, folder, file);
            self.contents.libraries.push(folder.clone());
        }
        self.libraries.insert(name.into(), library.clone());
        library
    }

    fn read_library(&self, name: &str, named_in: &Path) -> Result<Library> {
        let homes: Vec<&Path> = [Some(&*self.files.track), self.files.data.as_deref()].into_iter().flatten().collect();
        let path = self.files.find(&homes, &format!("library/{name}/node.xml"));
        let path = path.ok_or_else(|| Error::at(named_in, format!("its library {name} is missing")))?;
        let file = self.files.parse(&path, SceneFile::parse)?;
        Ok(Library { folder: path.parent().unwrap_or(&path).into(), path, file })
    }

    fn model(&mut self, content: &Content, visit: &Visit) -> Option<(usize, Arc<str>)> {
        if let Some(known) = self.found.get(&std::ptr::from_ref(content)) {
            return known.clone();
        }
        let found = self.find_model(content, visit).map_err(|cause| Error::at(visit.path, cause));
        let found = found.map_err(|error| self.report.warn(MISSING_MODELS, error)).ok().map(|(path, name)| {
            let Contents { models, libraries, .. } = &mut self.contents;
            let number = *self.numbers.entry(path.clone()).or_insert_with(|| {
                models.push(Used { path, libraries_loaded: libraries.len(), is_main: false });
                models.len() - 1
            });
            (number, name)
        });
        self.found.insert(content, found.clone());
        found
    }

    fn find_model(&self, content: &Content, visit: &Visit) -> std::result::Result<(PathBuf, Arc<str>), String> {
        let (name, folder, file) = match content {
            Content::LodGroup(name) => {
                let defined = self.groups.get(name).map(Vec::as_slice).unwrap_or_default();
                let level = defined.iter().find(|(folder, _)| folder == visit.folder).or(defined.first());
                let (folder, file) = level.ok_or_else(|| format!("its LOD group {name} is defined nowhere"))?;
                (name, folder.as_path(), file)
            }
            Content::MainModel(name) | Content::Model(name) => (name, visit.folder, name),
            _ => unreachable!("only models are looked for"),
        };
        let beside = self.files.find(&[folder], file);
        let path = beside.or_else(|| {
            let libraries = self.contents.libraries.iter().rev().map(PathBuf::as_path);
            self.files.find(&Vec::from_iter(libraries.chain([&*self.files.track])), file)
        });
        Ok((path.ok_or_else(|| format!("its model {file} is missing"))?, name.as_str().into()))
    }
}
