//! The import options that only Forza has.

use serde::Deserialize;
use trackside_scene::{OptionKind, OptionSpec, Request, Variant};

pub const SPECS: &[OptionSpec] = &[
    OptionSpec::include("backdrops", "Backdrops", "The mountains and sea outside the playable map"),
    OptionSpec::include("grass", "Grass", "Placed grass and crops, which outnumber everything else"),
    OptionSpec::include("gated", "Gated Content", "What shows only in a race, an event or a stage of progress"),
    OptionSpec::include("underlays", "Underlays", "The coarse ground hidden half a metre under the terrain"),
    OptionSpec {
        name: "ground",
        label: "Ground",
        help: "How terrain and rural roads are textured",
        kind: OptionKind::OneOf(&[
            Variant::new("close_up", "Close-Up", "The game's tiling layers near the camera, and its far field beyond"),
            Variant::new("far_field", "Far Field", "The game's distant maps alone, which are a blur at eye height"),
        ]),
        advanced: true,
    },
    OptionSpec {
        name: "x_range",
        label: "Module Range",
        help: "Which extent of a barrier's model fills each of its curves. The game does not store it",
        kind: OptionKind::OneOf(&[
            Variant::new("lod_files", "All LODs", "The union of the model's LOD files, which fits the most curves"),
            Variant::new("all_files", "All Files", "The union of all the model's files, breakage fragments included"),
            Variant::new("lod0", "LOD 0", "The finest level alone"),
            Variant::new("library", "Library Box", "The box in the game's template library"),
        ]),
        advanced: true,
    },
];

/// The values of [`SPECS`].
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Options {
    #[serde(flatten)]
    pub include: Include,
    pub ground: GroundMaps,
    pub x_range: XRange,
}

impl Options {
    pub fn of(request: &Request) -> Self {
        request.options.read(SPECS, &request.categories)
    }
}

/// Content that is left out unless asked for.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
pub struct Include {
    pub grass: bool,
    pub backdrops: bool,
    pub underlays: bool,
    pub gated: bool,
}

/// Which extent of a model is mapped onto each of its curves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum XRange {
    LodFiles,
    AllFiles,
    Lod0,
    Library,
}

/// The finest of the ground's maps that are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GroundMaps {
    CloseUp,
    FarField,
}
