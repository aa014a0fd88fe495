//! The import options that only levels have.

use serde::Deserialize;
use trackside_scene::{OptionKind, OptionSpec, Request, Variant};

pub const SPECS: &[OptionSpec] = &[
    OptionSpec {
        name: "content",
        label: "Import",
        help: "How much of a level to import",
        kind: OptionKind::OneOf(&[
            Variant::new("level", "Whole Level", "Everything that stands in the level"),
            Variant {
                name: "trees",
                label: "Trees in Place",
                help: "Only a level's trees, where they stand, with the metal trees inside them",
                shortcut: Some("trees_only"),
            },
            Variant::new(
                "tree_assets",
                "Trees as Assets",
                "Each distinct tree once, as an asset to plant in any scene",
            ),
        ]),
        advanced: false,
    },
    OptionSpec::include("helpers", "Helpers", "A level's triggers, blockers and placeholders"),
    OptionSpec::include("effects", "Effects", "The meshes of a level's visual effects"),
    OptionSpec::include("characters", "Characters", "A level's skinned meshes, in their rest pose"),
    OptionSpec::include("missions", "Missions", "What belongs to a level's missions and events"),
    OptionSpec {
        name: "tree_reading",
        label: "Tree Reading",
        help: "How a level's trees are decoded. The report gives the figures to judge by",
        kind: OptionKind::OneOf(&[
            Variant::new("automatic", "Automatic", "Check each tree, and use the reading that fits it"),
            Variant::new("aligned", "Aligned", "Trunks reach the ground, and leaves are rectangles"),
            Variant::new("mixed", "Mixed", "Aligned trunks and leaf centres, with the leaf shapes of the tail reading"),
            Variant::new("tail", "Tail", "The published reading, which has run on the real game"),
        ]),
        advanced: true,
    },
    OptionSpec {
        name: "scale_leaves",
        label: "Scale Leaves",
        help: "Multiply aligned leaves by their stored size, whose meaning is unknown. Try it if they look wrong",
        kind: OptionKind::Switch,
        advanced: true,
    },
];

/// What to import from a level.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[allow(missing_docs)]
pub struct Options {
    pub content: Content,
    pub helpers: bool,
    pub effects: bool,
    pub characters: bool,
    pub missions: bool,
    pub tree_reading: TreeReading,
    pub scale_leaves: bool,
}

impl Options {
    pub(crate) fn of(request: &Request) -> Self {
        request.options.read(SPECS, &request.categories)
    }
}

/// How much of a level to import.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    /// All of it.
    #[default]
    Level,
    /// Its trees where they stand, with the meshes that belong to them.
    Trees,
    /// Each distinct tree once, placed nowhere.
    TreeAssets,
}

/// How the memory image of a tree is read. The evidence allows more than one way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TreeReading {
    /// Whichever the checks on each tree favour.
    #[default]
    Automatic,
    /// The image starts 60 bytes before the tail's, and leaves store their corners.
    Aligned,
    /// Aligned, but the points of a leaf are those of the tail reading.
    Mixed,
    /// The image is the end of the object, as the published reader has it.
    Tail,
}
