//! What to build along a curve. A style holds no path and no mesh: it names its sources.
//!
//! Lengths are in metres and angles in degrees. `docs/styles.md` describes the JSON form.

mod check;
mod file;

use serde::{Deserialize, Serialize};

/// The newest version of the style format.
pub const VERSION: u32 = 1;

/// Declares a group of settings, each with the value that it takes when a file leaves it out.
macro_rules! settings {
    ($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $field:ident: $kind:ty = $default:expr,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields, expecting = "settings between { and }")]
        pub struct $name { $($(#[$meta])* pub $field: $kind,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}

/// Declares a setting that takes one of a few words. The first is the default.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $word:ident,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { #[default] $($(#[$meta])* $word,)* }
    };
}

// They come after the macros, which they use.
mod decals;
mod junctions;

pub use decals::{Component, Decals, Lift, Phase};
pub use junctions::{Anchor, Connection, Course, Face, Junctions, Landmark, Passage, Placement, Rule, Side, Whose};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

settings! {
    /// An ordered list of layers, and how they all follow the curve.
    Style {
        /// The version of the format that it was written in.
        version: u32 = VERSION,
        /// Which way is up.
        frame: FrameMode = FrameMode::Level,
        /// Whether the path is dropped onto the ground.
        conform: bool = false,
        /// The name of the ground, for [`Style::conform`] and [`FrameMode::Surface`].
        ground: Option<String> = None,
        /// Whether the curve's radius scales heights.
        use_radius: bool = false,
        /// What is built.
        layers: Vec<Layer> = Vec::new(),
        /// What happens where the curve meets another.
        junctions: Junctions = Junctions::default(),
    }
}

choice! {
    /// How Up is carried along a path. The curve's tilt then rolls it.
    FrameMode {
        /// As near vertical as the tangent allows. A spline that turns vertical uses minimal twist instead.
        Level,
        /// Rotation-minimising, starting level.
        MinimalTwist,
        /// As near the ground's normal as the tangent allows.
        Surface,
    }
}

settings! {
    /// One thing built along the curve.
    Layer {
        /// The name shown to the user.
        name: String = "Layer".into(),
        /// Whether it is built.
        enabled: bool = true,
        /// Which of the groups of settings below applies.
        kind: LayerKind = LayerKind::Modules,
        /// A material that replaces those of the sources.
        material: Option<String> = None,
        /// Distance to the left of the curve.
        side_offset: f64 = 0.0,
        /// Distance above the curve.
        height_offset: f64 = 0.0,
        /// Scale of the source along, across and up.
        scale: [f64; 3] = [1.0; 3],
        /// Length left bare at the start.
        trim_start: f64 = 0.0,
        /// Length left bare at the end.
        trim_end: f64 = 0.0,
        /// Reflection across the curve.
        mirror: Mirror = Mirror::Off,
        /// Sharper breaks than this are corners.
        corner_angle: f64 = 15.0,
        /// Whether it takes part in junctions with other curves.
        cuts: bool = false,
        /// Whether it is built only where a junction's rule connects it.
        junctions_only: bool = false,
        /// Limits the layer to bends.
        #[serde(skip_serializing_if = "is_default")]
        bends: Bends = Bends::default(),
        /// For [`LayerKind::Modules`].
        #[serde(skip_serializing_if = "is_default")]
        modules: Modules = Modules::default(),
        /// For [`LayerKind::Extrusion`].
        #[serde(skip_serializing_if = "is_default")]
        extrusion: Extrusion = Extrusion::default(),
        /// For [`LayerKind::Decals`].
        #[serde(skip_serializing_if = "is_default")]
        decals: Decals = Decals::default(),
    }
}

impl Layer {
    /// For each copy of the layer, the sign of its side offset and whether its sources are reflected.
    pub(crate) fn copies(&self) -> &'static [(f64, bool)] {
        match self.mirror {
            Mirror::Off => &[(1.0, false)],
            Mirror::Flip => &[(1.0, true)],
            Mirror::Both => &[(1.0, false), (-1.0, true)],
        }
    }

    /// Whether its heights go along Z.
    pub(crate) fn is_upright(&self) -> bool {
        match self.kind {
            LayerKind::Modules => self.modules.upright || self.modules.stepped,
            LayerKind::Extrusion => self.extrusion.upright,
            LayerKind::Decals => false,
        }
    }
}

choice! {
    /// What a layer builds.
    LayerKind {
        /// Repeated meshes.
        Modules,
        /// A swept profile.
        Extrusion,
        /// Pictures on the ground.
        Decals,
    }
}

choice! {
    /// Reflection of a layer across the curve.
    Mirror {
        /// As modelled.
        Off,
        /// The source faces the other way, on the same line.
        Flip,
        /// As modelled, with a reflected copy at the opposite side offset.
        Both,
    }
}

settings! {
    /// A range of curvature, given as turning radii of the curve.
    Bends {
        /// Whether the layer is limited to the range.
        enabled: bool = false,
        /// The tightest radius.
        min_radius: f64 = 0.0,
        /// The widest radius; 0 for no limit, which takes in the straights.
        max_radius: f64 = 50.0,
        /// Which bends count.
        turn: Turn = Turn::Either,
    }
}

choice! {
    /// The hand of a bend.
    Turn {
        /// Left or right.
        Either,
        /// Left only.
        Left,
        /// Right only.
        Right,
    }
}

settings! {
    /// How meshes repeat along a layer.
    Modules {
        /// The variants, caps and corner module.
        sources: Vec<Module> = Vec::new(),
        /// What a piece does on the curve.
        shape: Shape = Shape::Bend,
        /// How pieces fill a run.
        fit: Fit = Fit::Stretch,
        /// Pieces in each run, for [`Fit::Count`].
        count: u32 = 10,
        /// Space between pieces; negative overlaps them.
        gap: f64 = 0.0,
        /// Distance between pieces, for [`Shape::Point`].
        spacing: f64 = 1.0,
        /// Whether the spacing is adjusted to reach both ends.
        even: bool = false,
        /// Whether heights go along Z.
        upright: bool = true,
        /// Whether each piece stays horizontal at the height of its lower end.
        stepped: bool = false,
        /// How variants follow each other.
        order: Order = Order::Cycle,
        /// Decides variants and jitter.
        seed: u32 = 0,
        /// The largest random roll, pitch and yaw of rigid and point pieces.
        jitter: [f64; 3] = [0.0; 3],
        /// Single pieces that are swapped or removed.
        overrides: Vec<Override> = Vec::new(),
        /// Wires from each rigid or point piece to the next.
        wires: Vec<Wire> = Vec::new(),
        /// The tint values of imported materials, which pieces take in turn.
        variation: Vec<[f32; 2]> = Vec::new(),
    }
}

choice! {
    /// What a piece does on the curve.
    Shape {
        /// It bends with the curve.
        Bend,
        /// It spans a chord, as an instance.
        Rigid,
        /// It stands at a point, as an instance.
        Point,
    }
}

choice! {
    /// How pieces fill a run.
    Fit {
        /// The number that needs the least stretching, stretched to reach the end.
        Stretch,
        /// As many as fit unstretched.
        Whole,
        /// Unstretched, with the last one sliced at the end.
        Trim,
        /// A given number, stretched to reach the end.
        Count,
    }
}

choice! {
    /// How variants follow each other.
    Order {
        /// In turn.
        Cycle,
        /// Drawn by weight.
        Random,
    }
}

settings! {
    /// A source, and how it is turned and measured.
    Module {
        /// Its name in the [`Library`](crate::Library).
        source: String = String::new(),
        /// Where it is used.
        role: Role = Role::Piece,
        /// Its share among the variants; 0 for never.
        weight: f64 = 1.0,
        /// The source's axis that follows the curve.
        forward: Axis = Axis::X,
        /// Quarter turns about the along, across and up axes, after [`Module::forward`] and before measuring.
        pre_rotation: [i32; 3] = [0; 3],
        /// The length that it takes up; 0 for its own.
        length: f64 = 0.0,
        /// How far from the source's own start that length begins.
        start: f64 = 0.0,
    }
}

choice! {
    /// Where a module is used.
    Role {
        /// It repeats.
        Piece,
        /// Once, unstretched, where the layer starts.
        StartCap,
        /// Once, unstretched, where the layer ends.
        EndCap,
        /// On each corner.
        Corner,
    }
}

choice! {
    /// An axis of a source.
    Axis {
        /// +X.
        X,
        /// +Y.
        Y,
        /// +Z.
        Z,
        /// -X.
        NegativeX,
        /// -Y.
        NegativeY,
        /// -Z.
        NegativeZ,
    }
}

settings! {
    /// One piece that is swapped or removed.
    Override {
        /// Which spline, from 0.
        spline: u32 = 0,
        /// Which piece of it, from 0. Caps and corner modules are not counted.
        piece: u32 = 0,
        /// What stands there instead; nothing leaves a hole.
        source: Option<String> = None,
    }
}

settings! {
    /// A wire from each piece to the next.
    Wire {
        /// The anchor that it leaves from.
        anchor: String = String::new(),
        /// The anchor that it arrives at; empty for the same one.
        end_anchor: String = String::new(),
        /// A mesh along X that is stretched between the anchors, instead of a round wire.
        source: Option<String> = None,
        /// The radius of a round wire.
        radius: f64 = 0.005,
        /// How far the middle of a round wire hangs, as a share of its span.
        sag: f64 = 0.02,
        /// The material of a round wire.
        material: Option<String> = None,
    }
}

settings! {
    /// How a profile is swept along a layer.
    Extrusion {
        /// The name of the mesh or 2D curve that gives the profile.
        source: String = String::new(),
        /// The mesh's axis that follows the curve.
        forward: Axis = Axis::X,
        /// Whether a flat mesh gives its outline even when it lies along the curve, where it would give a ribbon.
        outline: bool = false,
        /// Whether closed profiles are closed at their ends.
        caps: bool = true,
        /// Whether heights go along Z.
        upright: bool = false,
        /// How the texture runs along the curve.
        uv_mode: UvMode = UvMode::Tile,
        /// The length of one repeat, for [`UvMode::Tile`].
        tile: f64 = 1.0,
        /// Repeats over the whole length, for [`UvMode::Fit`].
        uv_scale: f64 = 1.0,
    }
}

choice! {
    /// How a texture runs along an extrusion.
    UvMode {
        /// It repeats at a fixed distance, adjusted on loops to leave no seam.
        Tile,
        /// It repeats a fixed number of times.
        Fit,
    }
}
