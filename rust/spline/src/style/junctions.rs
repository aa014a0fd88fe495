//! The rules that fill the cuts where curves meet.

use super::schema::*;

settings! {
    /// What happens where the curve meets another.
    Junctions {
        /// The higher has its rules tried first, and continues if no rule matches.
        priority "Priority": i32 = 0;
        /// The first that matches is used.
        rules "Rules": Vec<Rule> = Vec::new();
    }
}

settings! {
    /// How to fill one kind of junction. Both curves are cut, and keep only what it names.
    Rule {
        /// The name of the rule.
        name "Name": String = "Rule".into();
        /// The least angle between the directions of the curves.
        min_angle "Min Angle": f64 = 0.0 => ANGLE;
        /// The greatest angle between the directions of the curves.
        max_angle "Max Angle": f64 = 180.0 => ANGLE;
        /// Apply only where the curves cross a given number of times.
        count_crossings "Count Crossings": bool = false;
        /// How often the curves cross in the junction.
        crossings "Crossings": u32 = 1;
        /// What this curve must do at the junction.
        this_curve "This Curve": Passage = Passage::Any;
        /// What the other curve must do at the junction.
        other_curve "Other Curve": Passage = Passage::Any;
        /// A layer that the other curve must have; empty for any curve.
        other_layer "Other Has": String = String::new() => LAYER;
        /// Length added to both ends of both cuts.
        margin "Margin": f64 = 0.0 => DISTANCE.step(0.1);
        /// What is built.
        connections "Connections": Vec<Connection> = Vec::new();
        /// Models in the junction.
        placements "Placements": Vec<Placement> = Vec::new();
    }
}

choice! {
    /// What a curve does at a junction.
    Passage {
        /// Whatever it does there.
        Any "Any",
        /// It goes through the junction.
        Passes "Passes",
        /// It starts in the junction.
        Starts "Starts",
        /// It ends in the junction.
        Ends "Ends",
    }
}

choice! {
    /// The curves of a junction, as the style with the rule sees them.
    Whose {
        /// The curve that has the rule.
        This "This",
        /// The curve that it meets.
        Other "Other",
        /// Each of the two in turn.
        Both "Both",
    }
}

choice! {
    /// The copies of a layer that is mirrored to both sides.
    Side {
        /// Each copy.
        Both "Both",
        /// The left copy.
        Left "Left",
        /// The right copy.
        Right "Right",
    }
}

settings! {
    /// A place on the line of a layer.
    Anchor {
        /// What the anchor is measured from.
        at "At": Landmark = Landmark::CutStart;
        /// The layer of the opposite curve that is crossed; empty for that curve's own line.
        layer "With": String = String::new() => LAYER;
        /// Which crossing, from 0 for the nearest to the cut's start.
        number "Number": u32 = 0;
        /// Distance from there: inward at the ends of the cut, forward at a crossing.
        offset "Offset": f64 = 0.0 => LENGTH.step(0.01);
    }
}

choice! {
    /// What an anchor is measured from.
    Landmark {
        /// Where the curve enters the junction.
        CutStart "Cut Start",
        /// Where it leaves.
        CutEnd "Cut End",
        /// Where the line crosses one of the opposite curve.
        Crossing "Crossing",
    }
}

settings! {
    /// A layer, built from one anchor to another.
    Connection {
        /// The curve whose layer it is, and on which it starts.
        curve "Curve": Whose = Whose::This;
        /// The layer to build; empty for all but those that are only in junctions.
        layer "Layer": String = String::new() => LAYER;
        /// Which copy of a layer that is mirrored to both sides.
        side "Side": Side = Side::Both;
        /// Where it starts.
        start "Start": Anchor = Anchor::default();
        /// Where it ends; the cut's end if left out.
        end "End": Anchor = Anchor { at: Landmark::CutEnd, ..Anchor::default() };
        /// The way from one anchor to the other.
        course "Course": Course = Course::Along;
        /// How the first ring of an extrusion is turned.
        start_face "Face": Face = Face::Unchanged;
        /// How the last ring of an extrusion is turned.
        end_face "Face": Face = Face::Unchanged;
    }
}

choice! {
    /// The way that a connection takes.
    Course {
        /// Follow its own curve.
        Along "Along",
        /// Go straight to an anchor on the opposite curve.
        Straight "Straight Link",
        /// Curve round to an anchor on the opposite curve.
        Smooth "Smooth Link",
    }
}

choice! {
    /// How the end ring of an extrusion is turned.
    Face {
        /// Square to its own line.
        Unchanged "Unchanged",
        /// Parallel to the opposite curve.
        FaceOther "Face Other",
        /// Mitred with the connection that meets it there.
        Halfway "Halfway",
    }
}

settings! {
    /// A model in a junction.
    Placement {
        /// The object that stands in the junction, with its children.
        source "Model": String = String::new() => OBJECT;
        /// The curve that it stands on.
        curve "Curve": Whose = Whose::This;
        /// The layer on whose line it stands; empty for the curve's own.
        layer "Layer": String = String::new() => LAYER;
        /// Which copy of a layer that is mirrored to both sides.
        side "Side": Side = Side::Both;
        /// Where it stands.
        anchor "Anchor": Anchor = Anchor::default();
        /// Reflect it to face back along the curve.
        reversed "Reversed": bool = false;
        /// Above 0, repeat it through the junction, stretched to lie under both curves.
        bearer_spacing "Bearer Spacing": f64 = 0.0 => DISTANCE.step(0.01);
    }
}
