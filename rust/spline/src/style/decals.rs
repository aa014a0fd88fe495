//! The settings of a layer of decals.

use super::modules::Order;
use super::schema::*;

settings! {
    /// How decals repeat along a layer.
    Decals {
        /// What the decals show.
        components "Components": Vec<Component> = Vec::new();
        /// The length of each decal.
        length "Length": f64 = 4.0 => LENGTH.range(0.01, 1e3).step(0.1);
        /// Space between decals.
        spacing "Spacing": f64 = 0.0 => LENGTH.range(0.0, 100.0).step(0.1);
        /// How the components follow each other.
        order "Order": Order = Order::Cycle;
        /// Decides random components and jitter.
        seed "Seed": u32 = 41225;
        /// The largest random turn.
        jitter "Jitter": f64 = 0.0 => ANGLE.range(0.0, 11.46);
        /// Bend each decal with the curve.
        bend "Bend": bool = true;
        /// How high the decals lie. Those that overlap go up by whole millimetres.
        lift "Lift": Lift = Lift::Paint;
        /// Where the pattern stands after Split or Join. It is not saved in style files.
        phases "Phases": Vec<Phase> = Vec::new() => JSON, omitted_if "is_default";
    }
}

choice! {
    /// The lowest height at which a decal lies above the ground.
    Lift {
        /// 17.6 mm above the ground, and over any paint that is already there.
        Paint "Paint",
        /// 7.8 mm above the ground, under the paint.
        Patch "Patch",
    }
}

settings! {
    /// One look of a decal: a cell of a material's atlas, whose top points along the curve.
    Component {
        /// What the decal shows, with the top of its picture pointing along the curve.
        material "Material": Option<String> = None => MATERIAL;
        /// Its share of the decals; 0 for never.
        weight "Weight": f64 = 1.0 => PLAIN.range(0.0, FAR);
        /// Rows of the material's atlas, for every component that shows it.
        rows "Rows": u32 = 1 => PLAIN.range(1.0, 1024.0).slider(1.0, 16.0);
        /// Columns of the material's atlas, for every component that shows it.
        columns "Columns": u32 = 1 => PLAIN.range(1.0, 1024.0).slider(1.0, 16.0);
        /// The cell, from 0, row by row from the top left.
        frame "Frame": u32 = 0;
        /// Scales the decal, not its pitch.
        scale "Scale": f64 = 1.0 => PLAIN.range(SMALL, 1e3).slider(0.001, 1e3);
        /// The decal's width; 0 follows the shape of its cell.
        width "Width": f64 = 0.0 => LENGTH.range(0.0, 1e3).step(0.01);
        /// Turns of the picture by 90°, anticlockwise.
        pre_rotation "Quarter Turns": i32 = 0 => PLAIN.slider(0.0, 3.0);
    }
}

settings! {
    /// The pattern on one line of one spline, as part of a longer one.
    Phase {
        /// Which spline, from 0.
        spline "Spline": u32 = 0;
        /// 1 for the mirrored copy of the layer.
        copy "Copy": u32 = 0;
        /// The number of the spline whose random values it draws.
        draws "Draws": u32 = 0;
        /// The distance along the line at which the pattern has its zero.
        zero "Zero": f64 = 0.0 => LENGTH;
        /// How far the pattern goes on before the line starts.
        before "Before": f64 = 0.0 => DISTANCE;
        /// How far it goes on after the line ends.
        after "After": f64 = 0.0 => DISTANCE;
        /// The length of the loop that it was spread round; 0 if none.
        lap "Lap": f64 = 0.0 => DISTANCE;
    }
}
