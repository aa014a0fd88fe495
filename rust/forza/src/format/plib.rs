//! `.plib`: the library that turns a block name into a model path.

use binrw::BinRead;

use super::{List, Skipped, Str32, str32};

/// The first word of a library of another format, which an import does not need.
pub const PLACEMENT_LIBRARY_VERSION: u32 = 9;

/// The templates of one category in one season. An import needs no more of the file; [`Tail`] is the rest.
#[derive(BinRead, Debug)]
#[allow(dead_code)]
pub struct Library {
    #[br(assert(version == 38, "library version {version} is unknown; only 38 can be read"))]
    version: u32,
    /// As in the header of a `.pgeo`.
    #[br(pad_before = 4, parse_with = str32)]
    pub category: String,
    #[br(pad_before = 8)]
    behaviours: List<DrawBehaviour>,
    /// Names may repeat.
    pub templates: List<Template>,
}

type Name = Skipped<1>;
type PlacementTemplate = ([Name; 2], u32, [Name; 5], [u32; 3]);

/// What follows the templates.
#[derive(BinRead, Debug)]
#[allow(dead_code)]
pub struct Tail {
    tailors: List<([Name; 2], u32, Name, u64, Name)>,
    uv_entries: List<(Name, [f32; 6])>,
    #[br(pad_before = 4)]
    scale_entries: List<(Name, [f32; 2])>,
    #[br(pad_before = 8)]
    density_entries: List<(Name, [f32; 5])>,
    materials: List<([Name; 2], [u32; 3])>,
    placement_templates: List<PlacementTemplate>,
    #[br(pad_before = 4)]
    crowd_animations: List<Name>,
}

#[derive(BinRead, Debug)]
struct DrawBehaviour {
    _name: Skipped<1>,
    #[br(pad_before = 25)]
    _slots: [(Skipped<33>, [u8; 13]); 65],
}

/// One model template.
#[derive(BinRead, Debug)]
#[allow(dead_code)]
pub struct Template {
    /// Matched exactly against a block's name.
    #[br(parse_with = str32)]
    pub name: String,
    behaviour: Skipped<1>,
    /// The x range of the library's box, which is not the model's extent.
    #[br(pad_before = 47, pad_after = 1)]
    pub x_range: [f32; 2],
    paths: List<Str32>,
    #[br(pad_before = 66)]
    lod_sets: List<List<([u8; 9], Skipped<4>)>>,
    closing_zero: u8,
}

impl Template {
    /// The authoring path of its model, which may be empty or have no files. The list has one in every known library.
    pub fn path(&self) -> &str {
        self.paths.first().map_or("", |path| &path.0)
    }
}
