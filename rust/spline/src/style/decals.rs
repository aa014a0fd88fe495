//! The settings of a layer of decals.

use serde::{Deserialize, Serialize};

use super::Order;

settings! {
    /// How decals repeat along a layer.
    Decals {
        /// What they show.
        components: Vec<Component> = Vec::new(),
        /// The length of each.
        length: f64 = 4.0,
        /// Space between them.
        spacing: f64 = 0.0,
        /// How components follow each other.
        order: Order = Order::Cycle,
        /// Decides components and jitter.
        seed: u32 = 41225,
        /// The largest random turn about the normal.
        jitter: f64 = 0.0,
        /// Whether each bends with the curve.
        bend: bool = true,
        /// How high they lie.
        lift: Lift = Lift::Paint,
        /// Where the pattern stands on splines that were split or joined.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        phases: Vec<Phase> = Vec::new(),
    }
}

choice! {
    /// The lowest height at which a decal lies above the ground. One that overlaps another goes up by whole millimetres.
    Lift {
        /// 17.6 mm.
        Paint,
        /// 7.8 mm.
        Patch,
    }
}

settings! {
    /// One look of a decal: a cell of a material's atlas, whose top points along the curve.
    Component {
        /// The material's name.
        material: Option<String> = None,
        /// Its share among the components; 0 for never.
        weight: f64 = 1.0,
        /// Rows of the atlas.
        rows: u32 = 1,
        /// Columns of the atlas.
        columns: u32 = 1,
        /// The cell, from 0, row by row from the top left.
        frame: u32 = 0,
        /// Scales the decal, and not the distance to the next.
        scale: f64 = 1.0,
        /// Its width before scaling; 0 to follow the shape of the cell.
        width: f64 = 0.0,
        /// Quarter turns of the picture, anticlockwise from above.
        pre_rotation: i32 = 0,
    }
}

settings! {
    /// The pattern on one line of one spline, as part of a longer one.
    Phase {
        /// Which spline, from 0.
        spline: u32 = 0,
        /// 1 for the mirrored copy of the layer.
        copy: u32 = 0,
        /// The number of the spline whose random values it draws.
        draws: u32 = 0,
        /// The distance along the line at which the pattern has its zero.
        zero: f64 = 0.0,
        /// How far the pattern goes on before the line starts.
        before: f64 = 0.0,
        /// How far it goes on after the line ends.
        after: f64 = 0.0,
        /// The length of the loop that it was spread round; 0 if none.
        lap: f64 = 0.0,
    }
}
