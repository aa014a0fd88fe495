//! What the reader has had to guess, and the figures by which an install bears each guess out or not.

use std::collections::BTreeMap;

use trackside_scene::{Guess, Verdict};

macro_rules! figures {
    ($($name:ident: $label:literal,)*) => {
        /// Something that is counted.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Figure { $($name),* }

        impl Figure {
            fn label(self) -> &'static str {
                match self { $(Self::$name => $label),* }
            }
        }
    };
}

figures! {
    CellsUnderRoot: "forges with cells and a root entry",
    CellsWithoutRoot: "forges with cells and no root entry",
    NoCells: "forges without cells",
    NumberedCells: "numbered cells",
    OtherWorldCells: "other cells taken for the world",
    MissionCells: "cells taken for missions",
    BareRootEntities: "entities of root entries without a Visual",
    ShownRootEntities: "entities of root entries with one",
    EqualRepeats: "repeats in the same place",
    MovedRepeats: "repeats in another place",
    Resolved: "Visuals whose object was found",
    Unresolved: "Visuals whose object was not",
    Helpers: "placements taken for helpers",
    Effects: "placements taken for effects",
    LevelsWithSky: "levels with such a mesh",
    LargeLevelsWithoutSky: "levels of over 100 cells without one",
    Anticlockwise: "triangles that are anticlockwise round their normals",
    Clockwise: "triangles that are clockwise",
    KnownLengths: "materials of 647, 659 or 663 bytes",
    OtherLengths: "materials of another length",
    PlainMaterials: "materials drawn plain",
    Tinted: "materials with a tint",
    FlaggedSrgb: "textures flagged sRGB",
    FlaggedLinear: "textures flagged linear",
    VisibleTints: "blended or cut-out materials whose tint has some alpha",
    InvisibleTints: "those whose tint would hide them",
    BlendedDecals: "materials of mode 4 with the blended flag",
    UnblendedDecals: "those without it",
    Waters: "water materials",
    OneStateMaterials: "materials that show in only one state",
    LevelsWithSun: "levels with a sun there",
    LevelsWithoutSun: "levels without",
    SunsAbove: "directions that point up",
    SunsBelow: "directions that do not",
    KnownLamps: "omnis of 102 bytes and spots of 118",
    UnknownLamps: "lamps of another length",
    WorldLamps: "lamps that light the world",
    OtherLamps: "lamps that do not",
    SpotsDown: "placed spots that then shine down",
    SpotsUp: "those that shine up",
    HalfAngles: "spots whose angles rise, to at most 90 degrees",
    OtherAngles: "other spots",
    TrueLengths: "edges within 2 cm of their stored length",
    FalseLengths: "other edges",
    LinkedJoints: "joints that the stored links confirm",
    UnlinkedJoints: "joints that they do not",
    Rails: "rails",
    Ledges: "ledges",
    Copings: "copings",
    Spawners: "entities with a spawn component",
    NamedMarkers: "markers known by name alone",
    UprightMarkers: "markers whose Z is up, so that Y is level",
    TiltedMarkers: "other markers",
    FramesPassed: "trees that pass the frame check",
    FramesFailed: "trees that fail it",
    CornersPassed: "aligned trees that pass the corner check, with |w0|/h near 1",
    CornersFailed: "other aligned trees",
}

use Figure::*;

/// A verdict from the first two figures of a guess: the cases for it, and those against.
type Test = fn(u64, u64) -> Verdict;
const ALL: Test = Verdict::of_all;
const MOST: Test = Verdict::of_most;
/// Only the running game could tell.
const GAME: Test = |_, _| Verdict::CannotTell;

/// The rows of the table in `docs/reference/formats.md`, word for word.
#[rustfmt::skip]
const GUESSES: &[(&str, &str, Test, &[Figure])] = &[
    ("Which forges are levels", "Those with a cell",
        ALL, &[CellsUnderRoot, CellsWithoutRoot, NoCells]),
    ("Which cells are the world", "Numbered cells and those with a word starting Unload; all, if none is numbered",
        GAME, &[NumberedCells, OtherWorldCells, MissionCells]),
    ("What a root entry draws", "Nothing",
        ALL, &[BareRootEntities, ShownRootEntities]),
    ("An entity that is in two cells", "It is placed once",
        ALL, &[EqualRepeats, MovedRepeats]),
    ("Where a reference leads", "To its own cell, else its own forge, else any other of the folder",
        MOST, &[Resolved, Unresolved]),
    ("Which meshes a player never sees", "Helpers and effects, by the names met in the first two levels",
        GAME, &[Helpers, Effects]),
    ("Which mesh is the sky", "A self-lit one that stands over most of the level",
        ALL, &[LevelsWithSky, LargeLevelsWithoutSky]),
    ("Which side of a triangle is its front", "The anticlockwise one",
        MOST, &[Anticlockwise, Clockwise]),
    ("Which way v runs", "Down the image",
        GAME, &[]),
    ("A material that is not of 647 bytes", "Plain grey; only two are expected, of 659 and 663 bytes",
        ALL, &[KnownLengths, OtherLengths, PlainMaterials]),
    ("The colour space of a tint", "sRGB, and layers are mixed before they are decoded",
        GAME, &[Tinted]),
    ("The colour space of a texture", "sRGB in a diffuse slot and data in any other, whatever its flag",
        GAME, &[FlaggedSrgb, FlaggedLinear]),
    ("What makes up opacity", "The alphas of the diffuse texture, the vertex and the first tint",
        MOST, &[VisibleTints, InvisibleTints]),
    ("Which surfaces may be decals", "All of blend mode 4, which are lifted by 2 mm",
        MOST, &[BlendedDecals, UnblendedDecals]),
    ("How highlights and water look", "A Principled surface from the specular level and power; water is its tint, glossy",
        GAME, &[Waters]),
    ("How the grey world is graded", "It keeps its luminance, slightly cooled",
        GAME, &[OneStateMaterials]),
    ("Where a level keeps its sun", "In its root entry",
        ALL, &[LevelsWithSun, LevelsWithoutSun]),
    ("Which way the sun's direction points", "Towards the sun",
        ALL, &[SunsAbove, SunsBelow]),
    ("A lamp of an unexpected length", "It is left out; none is expected",
        ALL, &[KnownLamps, UnknownLamps]),
    ("The units of light", "Colours are linear, and an intensity is the strength of a sun in Blender",
        GAME, &[WorldLamps, OtherLamps]),
    ("Which way a spot shines", "Along its entity's +Y",
        MOST, &[SpotsDown, SpotsUp]),
    ("What a spot's angles measure", "Radians from its axis",
        ALL, &[HalfAngles, OtherAngles]),
    ("The unit of a grind point", "5 mm, in its entity's frame",
        MOST, &[TrueLengths, FalseLengths]),
    ("Which grind edges join", "Two of one subtype that alone share a point",
        MOST, &[LinkedJoints, UnlinkedJoints]),
    ("What a grind line runs along", "A coping by its subtype, a rail if both its faces slope, and else a ledge",
        GAME, &[Rails, Ledges, Copings]),
    ("Which entities are markers", "Those with a spawn component, or a name that tells of a start position",
        GAME, &[Spawners, NamedMarkers]),
    ("Which way a marker faces", "Along its +Y",
        GAME, &[UprightMarkers, TiltedMarkers]),
    ("Where a tree's memory dump starts", "60 bytes before its tail, if the frame check passes",
        ALL, &[FramesPassed, FramesFailed]),
    ("Which vectors are a leaf's corners", "The last four, if the corner check passes",
        ALL, &[CornersPassed, CornersFailed]),
    ("What a leaf's stored size does", "Nothing, in the aligned reading",
        GAME, &[]),
    ("How a tree's wood is meshed and grows", "Tubes of eight sides, and a growth of Trackside's own",
        GAME, &[]),
];

/// The figures so far.
#[derive(Debug, Default)]
pub struct Tally(BTreeMap<Figure, u64>);

impl Tally {
    pub fn add(&mut self, figure: Figure, count: usize) {
        *self.0.entry(figure).or_default() += count as u64;
    }

    /// Counts one case, as `yes` or as `no`.
    pub fn either(&mut self, holds: bool, yes: Figure, no: Figure) {
        self.add(if holds { yes } else { no }, 1);
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(figure, count)| self.add(figure, count as usize));
    }

    pub fn guesses(&self) -> Vec<Guess> {
        let count = |figure: Option<&Figure>| figure.and_then(|figure| self.0.get(figure)).map_or(0, |count| *count);
        let judge = |&(question, choice, test, figures): &(_, _, Test, &[Figure])| Guess {
            question,
            choice,
            verdict: test(count(figures.first()), count(figures.get(1))),
            figures: figures.iter().map(|figure| format!("{}: {}", figure.label(), count(Some(figure)))).collect(),
        };
        GUESSES.iter().map(judge).collect()
    }
}
