//! Which pictures and which shader a buffer of a model gets.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use trackside_scene::{Error, Report};

use crate::contents::{Contents, Used};
use crate::files::Files;
use crate::format::materials::{self, Entry, Shader};

pub const MISSING_PICTURES: &str = "Missing pictures, drawn white";
pub const BAD_MATERIALS: &str = "Lists of materials that cannot be read";
/// Where the game looks for a picture that a track lacks, in order.
const SHARED_PICTURES: [&str; 4] = ["gui/icons", "textures/deprecated", "textures/skybox", "textures"];

/// All that decides a material. A picture is None if it is not named, not used by the shader, or missing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct MaterialSpec {
    pub name: String,
    pub shader: Shader,
    pub first: Option<PathBuf>,
    pub second: Option<PathBuf>,
    pub mask: Option<PathBuf>,
    /// As in [`Entry::layers`].
    pub layers: [Option<PathBuf>; 4],
    pub has_vertex_colours: bool,
    /// Whether light passes through it from behind. That is so of every opaque face in the game, but it shows only on
    /// the roofs of a main model, and makes shadows slower to render.
    pub is_one_sided: bool,
}

/// An entry of a `materials.xml`.
struct Listed {
    entry: Entry,
    folder: PathBuf,
    /// How many libraries must be loaded before it applies.
    libraries_needed: usize,
}

pub struct Surfaces<'a> {
    files: &'a Files,
    /// The track's folder and the game's, in the order in which they are searched.
    picture_folders: Vec<PathBuf>,
    /// By the first texture's name in lower case, in the order of loading.
    entries: FxHashMap<String, Vec<Listed>>,
}

impl<'a> Surfaces<'a> {
    pub fn new(files: &'a Files, contents: &Contents, report: &mut Report) -> Self {
        let shared = ["textures", "textures/deprecated"].into_iter().filter_map(|name| files.shared(name));
        let from_the_start = shared.chain([files.track.clone()]).map(|folder| (folder, 0));
        let mut entries = FxHashMap::<String, Vec<Listed>>::default();
        for (folder, libraries_needed) in from_the_start.chain(contents.libraries.iter().cloned().zip(1..)) {
            let Some(path) = files.find(&[&folder], "materials.xml") else { continue };
            let listed = files.parse(&path, materials::parse).map_err(|error| report.warn(BAD_MATERIALS, error));
            for entry in listed.unwrap_or_default() {
                let named = entries.entry(entry.first.to_ascii_lowercase()).or_default();
                named.push(Listed { entry, folder: folder.clone(), libraries_needed });
            }
        }
        let shared = SHARED_PICTURES.into_iter().filter_map(|name| files.shared(name));
        Self { files, picture_folders: [files.track.clone()].into_iter().chain(shared).collect(), entries }
    }

    /// A picture that `named_in` names, looked for first in the folders `near`.
    pub fn picture(&self, name: &str, near: &[&Path], named_in: &Path, report: &mut Report) -> Option<PathBuf> {
        let folders: Vec<&Path> =
            near.iter().copied().chain(self.picture_folders.iter().map(PathBuf::as_path)).collect();
        let found = self.files.find(&folders, name);
        if found.is_none() {
            report.warn(MISSING_PICTURES, Error::at(named_in, format!("its picture {name} is missing")));
        }
        found
    }

    /// The surface of a model's material with these two textures, for a buffer with or without vertex colours.
    pub fn of(
        &self,
        model: &Used,
        [first, second]: &[String; 2],
        has_colours: bool,
        report: &mut Report,
    ) -> MaterialSpec {
        if first.is_empty() {
            return MaterialSpec {
                name: "Untextured".into(),
                has_vertex_colours: has_colours,
                is_one_sided: model.is_main,
                ..MaterialSpec::default()
            };
        }
        let beside = model.path.parent().unwrap_or(&model.path);
        let picture = self.picture(first, &[beside], &model.path, report);
        let picture_folder = picture.as_deref().and_then(Path::parent).unwrap_or(beside);
        // A shared entry does not apply to a private picture of the same name.
        let is_private = picture.is_some() && picture_folder == beside;
        let matches = |listed: &&Listed| {
            listed.libraries_needed <= model.libraries_loaded
                && listed.entry.second.eq_ignore_ascii_case(second)
                && (!is_private || listed.folder == beside)
        };
        let listed = self.entries.get(&first.to_ascii_lowercase()).and_then(|named| named.iter().rfind(matches));
        let shader = listed.map(|listed| listed.entry.shader).unwrap_or_default();
        let name =
            picture.as_deref().unwrap_or(Path::new(first)).file_stem().unwrap_or_default().to_string_lossy().into();
        let has_vertex_colours = has_colours && shader.uses_vertex_colour();
        let is_one_sided = model.is_main && !shader.uses_alpha();
        let mut surface = MaterialSpec {
            name,
            shader,
            first: picture.clone(),
            has_vertex_colours,
            is_one_sided,
            ..MaterialSpec::default()
        };

        let Some(Listed { entry, folder, .. }) = listed else { return surface };
        let list = folder.join("materials.xml");
        let mut find = |name: Option<&String>, near| self.picture(name?, &[near, beside, folder], &list, report);
        let layers_used = match shader {
            Shader::Splatting => 4,
            Shader::Solid | Shader::Decal => 2,
            _ => usize::from(!shader.is_blended()),
        };
        for (found, name) in surface.layers.iter_mut().zip(&entry.layers).take(layers_used) {
            *found = find(name.as_ref(), folder);
        }
        surface.mask = find(entry.mask.as_ref().filter(|_| shader.uses_alpha()), picture_folder);
        let has_second = matches!(shader, Shader::Decal | Shader::Splatting) && !second.is_empty();
        surface.second = find(has_second.then_some(second), beside);
        surface
    }
}
