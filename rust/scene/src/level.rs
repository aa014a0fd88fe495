//! Levels: sources that have trees and two states of the world, where tracks have seasons.

/// One of the two looks of a level.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WorldState {
    /// Drained of colour, and without trees.
    Grey,
    /// In colour, with trees.
    Restored,
}

/// How much of a level to import.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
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
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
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

/// What to import from a level.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LevelRequest {
    /// How much.
    pub content: Content,
    /// Include triggers, blockers and placeholders.
    pub helpers: bool,
    /// Include the meshes of visual effects.
    pub effects: bool,
    /// Include skinned characters, in their rest pose.
    pub characters: bool,
    /// Include what belongs to missions and events.
    pub missions: bool,
    /// How trees are read.
    pub reading: TreeReading,
    /// Multiply the corners of aligned leaves by their stored size, whose meaning is unknown.
    pub scale_leaves: bool,
}
