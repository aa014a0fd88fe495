//! The settings of a whole style, and those that every layer has.

use super::decals::Decals;
use super::extrusion::Extrusion;
use super::junctions::Junctions;
use super::modules::Modules;
use super::schema::*;

/// The newest version of the style format.
pub const VERSION: u32 = 2;

settings! {
    /// An ordered list of layers, and how they all follow the curve.
    Style {
        /// The version of the style format.
        version "Version": u32 = VERSION;
        /// Which way is up along the curve, before its tilt.
        frame "Up": FrameMode = FrameMode::Level;
        /// Stand every layer on the ground.
        conform "Conform": bool = false;
        /// The meshes to conform to, lean with, press or lay decals on; the scene's if empty.
        ground "Ground": Option<String> = None => COLLECTION;
        /// Scale heights by the radius of the curve's points.
        use_radius "Use Radius": bool = false;
        /// Move every layer to the left of the curve.
        side_offset "Side": f64 = 0.0 => LENGTH.step(0.01);
        /// Raise every layer.
        height_offset "Height": f64 = 0.0 => LENGTH.step(0.01);
        /// Length that every layer leaves bare at the start.
        trim_start "Trim Start": f64 = 0.0 => DISTANCE.step(0.1);
        /// Length that every layer leaves bare at the end.
        trim_end "Trim End": f64 = 0.0 => DISTANCE.step(0.1);
        /// Mirror the whole style across the curve.
        flip "Flip Sides": bool = false;
        /// Round off a poly spline where its points sample an arc.
        smooth_arcs "Smooth Arcs": bool = true;
        /// Take an open spline whose ends meet for a loop.
        close_loops "Close Loops": bool = true;
        /// What is built along the curve.
        layers "Layers": Vec<Layer> = Vec::new();
        /// Where it meets other curves.
        junctions "Junctions": Junctions = Junctions::default();
    }
}

choice! {
    /// How Up is carried along a path. The curve's tilt then rolls it.
    FrameMode {
        /// Stay level from side to side.
        Level "Level",
        /// Twist as little as possible, for loops and pipes.
        MinimalTwist "Minimal Twist",
        /// Lean with the ground.
        Surface "Surface",
    }
}

settings! {
    /// One thing built along the curve.
    Layer {
        /// The name of the layer.
        name "Name": String = "Layer".into();
        /// Build this layer.
        enabled "Enabled": bool = true;
        /// What the layer builds.
        kind "Kind": LayerKind = LayerKind::Modules;
        /// A material that replaces those of the modules or the profile.
        material "Material": Option<String> = None => MATERIAL;
        /// File > Export > Track Scene adds boxes round this layer, named as Unreal and Godot expect for collision.
        collision "Collision": bool = false;
        /// Distance to the left of the curve.
        side_offset "Side": f64 = 0.0 => LENGTH.step(0.01);
        /// Distance above the curve.
        height_offset "Height": f64 = 0.0 => LENGTH.step(0.01);
        /// Scale along, across and up; a negative one mirrors.
        scale "Scale": [f64; 3] = [1.0; 3] => XYZ;
        /// Length left bare at the start.
        trim_start "Trim Start": f64 = 0.0 => DISTANCE.step(0.1);
        /// Length left bare at the end.
        trim_end "Trim End": f64 = 0.0 => DISTANCE.step(0.1);
        /// Reflection across the curve.
        mirror "Mirror": Mirror = Mirror::Off;
        /// A sharper break in the curve is a corner, where pieces end and are mitred.
        corner_angle "Corner Angle": f64 = 15.0 => ANGLE;
        /// Take part in junctions with other curves.
        cuts "Cuts": bool = false;
        /// Build this layer only where a junction's rule connects it.
        junctions_only "Only in Junctions": bool = false;
        /// Which ground the layer stands on when the style conforms.
        stance "Stands On": Stance = Stance::OwnLine;
        /// Take the track's bushes, trees and poles out of the layer's way.
        clear "Clear Props": bool = false;
        /// How far beside the layer they are cleared too.
        clearance "Clearance": f64 = 0.5 => LENGTH.range(0.0, 100.0).step(0.1);
        /// Limits the layer to bends.
        bends "Bends": Bends = Bends::default(), omitted_if "is_default";
        /// How meshes repeat.
        modules "Modules": Modules = Modules::default(), omitted_if "is_default";
        /// How a profile is swept.
        extrusion "Extrusion": Extrusion = Extrusion::default(), omitted_if "is_default";
        /// How decals repeat.
        decals "Decals": Decals = Decals::default(), omitted_if "is_default";
    }
}

choice! {
    /// What a layer builds.
    LayerKind {
        /// Repeat meshes.
        Modules "Modules",
        /// Sweep a profile.
        Extrusion "Extrusion",
        /// Lay pictures on the ground.
        Decals "Decals",
    }
}

choice! {
    /// Which ground a conformed layer stands on.
    Stance {
        /// The ground under its own line, with each post on the ground under itself.
        OwnLine "Own Line",
        /// The ground under the curve, as rails that lie on sleepers must.
        Curve "Curve",
        /// The ground under each part of it, draped across its width.
        Drape "Whole Width",
    }
}

choice! {
    /// Reflection of a layer across the curve.
    Mirror {
        /// As modelled.
        Off "Off",
        /// Face the other side.
        Flip "Flip",
        /// Add a mirrored copy at the opposite side offset.
        Both "Both",
    }
}

settings! {
    /// A range of curvature, given as turning radii of the curve.
    Bends {
        /// Build the layer only where the turning radius is in a range.
        enabled "Only on Bends": bool = false;
        /// The tightest bend.
        min_radius "Min Radius": f64 = 0.0 => DISTANCE;
        /// The widest bend; 0 takes in the straights.
        max_radius "Max Radius": f64 = 50.0 => DISTANCE.step(1.0);
        /// Which bends count.
        turn "Turn": Turn = Turn::Either;
    }
}

choice! {
    /// The hand of a bend.
    Turn {
        /// Any bend.
        Either "Either",
        /// Left-hand bends.
        Left "Left",
        /// Right-hand bends.
        Right "Right",
    }
}

impl Style {
    /// Whether its paths depend on the ground.
    pub fn follows_ground(&self) -> bool {
        self.conform || self.frame == FrameMode::Surface
    }

    /// Whether a layer presses the terrain.
    pub fn presses(&self) -> bool {
        self.enabled_layers().any(Layer::presses)
    }

    pub(crate) fn enabled_layers(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.enabled)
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

    pub(crate) fn presses(&self) -> bool {
        self.kind == LayerKind::Extrusion && self.extrusion.press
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
