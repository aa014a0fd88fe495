//! The settings of a layer of modules.

use super::schema::*;

settings! {
    /// How meshes repeat along a layer.
    Modules {
        /// Variants, caps and corner.
        sources "Modules": Vec<Module> = Vec::new();
        /// What a piece does on the curve.
        shape "Shape": Shape = Shape::Bend;
        /// How the pieces fill the curve.
        fit "Fit": Fit = Fit::Stretch;
        /// Pieces between two corners or ends.
        count "Count": u32 = 10 => PLAIN.range(1.0, FAR).slider(1.0, 1e5);
        /// Space between pieces; negative overlaps them.
        gap "Gap": f64 = 0.0 => LENGTH.step(0.01);
        /// Where a module has a post at each end, leave one post between two pieces.
        share_posts "Share Posts": bool = false;
        /// Distance from one piece to the next.
        spacing "Spacing": f64 = 1.0 => SIZE.slider(0.1, FAR);
        /// Adjust the spacing to reach both ends.
        even "Even": bool = false;
        /// Keep posts vertical on slopes.
        upright "Upright": bool = true;
        /// Keep each piece horizontal, at the height of its lower end.
        stepped "Stepped": bool = false;
        /// How the variants follow each other.
        order "Variants": Order = Order::Cycle;
        /// Decides random variants and jitter.
        seed "Seed": u32 = 0;
        /// The largest random roll, pitch and yaw.
        jitter "Jitter": [f64; 3] = [0.0; 3] => ANGLE;
        /// Changes to single pieces.
        overrides "Overrides": Vec<Override> = Vec::new();
        /// Wires from piece to piece.
        wires "Wires": Vec<Wire> = Vec::new();
        /// The tint values of re-laid pieces, in pairs, which pieces take in turn.
        variation "Tints": Vec<[f64; 2]> = Vec::new() => JSON;
    }
}

choice! {
    /// What a piece does on the curve.
    Shape {
        /// Each piece bends with the curve.
        Bend "Bend",
        /// Each piece is a straight instance with both ends on the curve.
        Rigid "Rigid",
        /// Instances stand along the curve at a regular spacing.
        Point "Point",
    }
}

choice! {
    /// How pieces fill a leg of the curve.
    Fit {
        /// Stretch the pieces as little as possible to reach the end.
        Stretch "Stretch",
        /// Keep their length, and stop short of the end.
        Whole "Whole",
        /// Keep their length, and slice the last one.
        Trim "Trim",
        /// Stretch a given number of pieces to reach the end.
        Count "Count",
    }
}

choice! {
    /// How variants follow each other.
    Order {
        /// Take the variants in turn.
        Cycle "Cycle",
        /// Draw the variants by weight.
        Random "Random",
    }
}

settings! {
    /// A source, and how it is turned and measured.
    Module {
        /// The object to lay, with its children.
        source "Module": String = String::new() => OBJECT;
        /// Where the module is used.
        role "Role": Role = Role::Piece;
        /// Its share among the variants; 0 for never.
        weight "Weight": f64 = 1.0 => PLAIN.range(0.0, FAR);
        /// The axis of the module that follows the curve.
        forward "Forward": Axis = Axis::X;
        /// The axis of the module that points up. Forward counts once it stands so.
        up "Up": Up = Up::Z;
        /// Turns of 90° about the along, across and up axes.
        pre_rotation "Quarter Turns": [i32; 3] = [0; 3] => PLAIN.slider(-3.0, 3.0);
        /// The length that one piece takes up; 0 for the module's own.
        length "Length": f64 = 0.0 => DISTANCE;
        /// How far into the module that length begins.
        start "Start": f64 = 0.0 => LENGTH;
    }
}

choice! {
    /// Where a module is used.
    Role {
        /// It repeats along the curve.
        Piece "Piece",
        /// It stands once, unstretched, where the layer starts.
        StartCap "Start Cap",
        /// It stands once, unstretched, where the layer ends.
        EndCap "End Cap",
        /// It stands on each corner.
        Corner "Corner",
    }
}

choice! {
    /// An axis of a source.
    Axis {
        /// The model runs along its X axis.
        X "X",
        /// The model runs along its Y axis.
        Y "Y",
        /// The model runs along its Z axis.
        Z "Z",
        /// The model runs against its X axis.
        NegativeX "-X",
        /// The model runs against its Y axis.
        NegativeY "-Y",
        /// The model runs against its Z axis.
        NegativeZ "-Z",
    }
}

choice! {
    /// The axis of a source that points up.
    Up {
        /// As Blender's own models stand.
        Z "Z",
        /// As models from OBJ and FBX files often stand.
        Y "Y",
        /// The model stands along its X axis.
        X "X",
        /// The model stands against its Z axis.
        NegativeZ "-Z",
        /// The model stands against its Y axis.
        NegativeY "-Y",
        /// The model stands against its X axis.
        NegativeX "-X",
    }
}

settings! {
    /// One piece that is swapped or removed.
    Override {
        /// Which spline of the curve, from 0.
        spline "Spline": u32 = 0;
        /// Which piece of the spline, from 0.
        piece "Piece": u32 = 0;
        /// What stands there instead; nothing leaves a hole.
        source "Module": Option<String> = None => OBJECT;
    }
}

settings! {
    /// A wire from each piece to the next.
    Wire {
        /// The name of the module's child Empty that the wire leaves from.
        anchor "Anchor": String = String::new();
        /// The Empty that it arrives at on the next piece, if not the same one.
        end_anchor "To": String = String::new();
        /// A model along X to stretch between the anchors, instead of a round wire.
        source "Module": Option<String> = None => OBJECT;
        /// The radius of the wire.
        radius "Radius": f64 = 0.005 => SIZE.slider(0.0005, FAR).step(0.001);
        /// How far it hangs, as a share of its span.
        sag "Sag": f64 = 0.02 => PLAIN.range(0.0, 1.0).step(0.002);
        /// The material of the wire.
        material "Material": Option<String> = None => MATERIAL;
    }
}
