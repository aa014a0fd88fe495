//! The settings of an extruded layer.

use super::modules::Axis;
use super::schema::*;

settings! {
    /// How a profile is swept along a layer.
    Extrusion {
        /// A 2D curve, a flat mesh, or a mesh whose back end is the profile.
        source "Profile": String = String::new() => OBJECT;
        /// The axis of the mesh that follows the curve.
        forward "Forward": Axis = Axis::X;
        /// Sweep the outline of a flat mesh that lies along the curve, and not its back edge.
        outline "Use Outline": bool = false;
        /// Close the ends.
        caps "Caps": bool = true;
        /// Keep heights vertical on slopes.
        upright "Upright": bool = false;
        /// How the texture runs along the curve.
        uv_mode "UVs": UvMode = UvMode::Tile;
        /// The length of one repeat of the texture.
        tile "Tile": f64 = 1.0 => SIZE.slider(0.001, FAR);
        /// Repeats over the whole length.
        uv_scale "Repeats": f64 = 1.0;
    }
}

choice! {
    /// How a texture runs along an extrusion.
    UvMode {
        /// Repeat at a fixed distance.
        Tile "Tile",
        /// Repeat a fixed number of times.
        Fit "Fit",
    }
}
