//! The rules that fill the cuts where curves meet.

use serde::{Deserialize, Serialize};

settings! {
    /// What happens where the curve meets another.
    Junctions {
        /// The curve with the higher priority has its rules tried first, and continues if none matches.
        priority: i32 = 0,
        /// The first that matches fills the junction.
        rules: Vec<Rule> = Vec::new(),
    }
}

settings! {
    /// How to fill one kind of junction. Both curves are cut, and keep only what it names.
    Rule {
        /// The name shown to the user.
        name: String = "Rule".into(),
        /// The least angle between the curves' directions.
        min_angle: f64 = 0.0,
        /// The greatest angle between them.
        max_angle: f64 = 180.0,
        /// Whether [`Rule::crossings`] must match.
        count_crossings: bool = false,
        /// How often the curves cross each other within the junction.
        crossings: u32 = 1,
        /// What the curve that has the rule must do there.
        this_curve: Passage = Passage::Any,
        /// What the other curve must do there.
        other_curve: Passage = Passage::Any,
        /// A layer that the other curve must have; empty for any curve.
        other_layer: String = String::new(),
        /// Length added to both ends of both cuts.
        margin: f64 = 0.0,
        /// What is built within the cuts.
        connections: Vec<Connection> = Vec::new(),
        /// Models that stand in them.
        placements: Vec<Placement> = Vec::new(),
    }
}

choice! {
    /// What a curve does at a junction.
    Passage {
        /// Whatever it likes.
        Any,
        /// It goes through.
        Passes,
        /// It starts there.
        Starts,
        /// It ends there.
        Ends,
    }
}

choice! {
    /// The curves of a junction, as the style with the rule sees them.
    Whose {
        /// The curve that has the rule.
        This,
        /// The curve that it meets.
        Other,
        /// Each in turn.
        Both,
    }
}

choice! {
    /// The copies of a layer that is mirrored to both sides.
    Side {
        /// Each of them.
        Both,
        /// The left one.
        Left,
        /// The right one.
        Right,
    }
}

settings! {
    /// A place on the line of a layer.
    Anchor {
        /// What it is measured from.
        at: Landmark = Landmark::CutStart,
        /// For a crossing, the layer of the opposite curve; empty for that curve's own line.
        layer: String = String::new(),
        /// Which crossing with that layer, from 0 for the one nearest the cut's start.
        number: u32 = 0,
        /// Distance from there: inward at the ends of the cut, and forward at a crossing.
        offset: f64 = 0.0,
    }
}

choice! {
    /// What an anchor is measured from.
    Landmark {
        /// Where the curve enters the junction.
        CutStart,
        /// Where it leaves.
        CutEnd,
        /// Where the line crosses one of the opposite curve.
        Crossing,
    }
}

settings! {
    /// A layer, built from one anchor to another.
    Connection {
        /// The curve whose layer it is, and on which it starts.
        curve: Whose = Whose::This,
        /// The layer's name; empty for all but those that are only for junctions.
        layer: String = String::new(),
        /// Which of its copies.
        side: Side = Side::Both,
        /// Where it starts.
        start: Anchor = Anchor::default(),
        /// Where it ends.
        end: Anchor = Anchor { at: Landmark::CutEnd, ..Anchor::default() },
        /// The way there, which also says on which curve it ends.
        course: Course = Course::Along,
        /// How an extrusion's first ring is turned.
        start_face: Face = Face::Unchanged,
        /// How its last ring is turned.
        end_face: Face = Face::Unchanged,
    }
}

choice! {
    /// The way that a connection takes.
    Course {
        /// Along its own curve.
        Along,
        /// Straight to an anchor on the opposite curve.
        Straight,
        /// To an anchor on the opposite curve, on a cubic that is tangent to both.
        Smooth,
    }
}

choice! {
    /// How the end ring of an extrusion is turned.
    Face {
        /// Square to its own line.
        Unchanged,
        /// Parallel to the opposite curve.
        FaceOther,
        /// Mitred with the connection that meets it there.
        Halfway,
    }
}

settings! {
    /// A model in a junction.
    Placement {
        /// Its name in the [`Library`](crate::Library).
        source: String = String::new(),
        /// The curve that it stands on.
        curve: Whose = Whose::This,
        /// The layer on whose line it stands; empty for the curve's own.
        layer: String = String::new(),
        /// Which of that layer's copies. On the mirrored one the model is mirrored too.
        side: Side = Side::Both,
        /// Where it stands.
        anchor: Anchor = Anchor::default(),
        /// Whether it is reflected to face back along the curve.
        reversed: bool = false,
        /// Above 0, it is repeated at this spacing through the junction instead, stretched to lie under both curves.
        bearer_spacing: f64 = 0.0,
    }
}
