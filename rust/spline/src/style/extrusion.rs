//! The settings of an extruded layer.

use super::modules::{Axis, Up};
use super::schema::*;

settings! {
    /// How a profile is swept along a layer.
    Extrusion {
        /// A 2D curve, a flat mesh, or a mesh whose back end is the profile.
        source "Profile": String = String::new() => OBJECT;
        /// The axis of the mesh that follows the curve.
        forward "Forward": Axis = Axis::X;
        /// The axis of the mesh that points up. Forward counts once it stands so.
        up "Up": Up = Up::Z;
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
        /// Raise and lower the terrain to meet the edges.
        press "Press Terrain": bool = false;
        /// The width over which pressed terrain returns to its own height.
        shoulder "Shoulder": f64 = 4.0 => LENGTH.range(0.1, 100.0).step(0.1);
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
