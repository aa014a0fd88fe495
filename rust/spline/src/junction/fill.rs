//! Filling one junction by the first rule that matches it.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3Swizzles};

use super::Junction;
use super::anchors::{Arm, ArmLane};
use super::bearers::bearers;
use super::crossings::Stretch;
use crate::Warning;
use crate::curve::{Basis, Point, Spline};
use crate::infill::{Infill, Link, Placed};
use crate::lane::{LaneFill, SAME_PLACE};
use crate::path::{Path, PathOptions, without};
use crate::style::{Anchor, Connection, Course, Face, Landmark, Placement, Rule, Side, Whose};

/// Ends this close in plan, in metres, are mitred with each other.
const MITRED: f64 = 0.01;
/// Curves that meet at less than this many degrees without crossing lie along each other.
const PARALLEL: f64 = 1.0;

/// A connection on one line.
struct LaneConnection<'a> {
    /// The arm whose layer it is.
    arm: usize,
    line: ArmLane<'a>,
    /// In order along the line, or along the link.
    ends: [End; 2],
    link: Option<Arc<Path>>,
    /// For a link, the distance at which it leaves its own line and that at which it arrives on the other.
    joints: Vec<(usize, ArmLane<'a>, f64)>,
}

#[derive(Clone, Copy)]
struct End {
    distance: f64,
    position: DVec3,
    /// The direction in which the piece arrives there.
    outward: DVec3,
    face: Face,
}

struct Filler<'a, 'b> {
    /// The curve with the rule, and the other.
    arms: [Arm<'a>; 2],
    rule: &'b Rule,
    infill: &'b mut Infill,
}

pub(super) fn junction(junction: &Junction, [a, b]: [Arm; 2], infill: &mut Infill) {
    let matching = [[a, b], [b, a]].into_iter().find_map(|arms| {
        let mut rules = arms[0].corridor.style.junctions.rules.iter();
        Some((arms, rules.find(|rule| matches(rule, junction, &arms))?))
    });
    let Some((arms, rule)) = matching else {
        if junction.crossings == 0 && junction.angle.min(180.0 - junction.angle) < PARALLEL && b.is_ours {
            let length = b.cut.ends[1] - b.cut.ends[0];
            infill
                .warnings
                .push(warning(&b, format!("it overlaps \"{}\" for {length:.1} m, and is cut there", a.name)));
        }
        return cut(&b, &[], infill);
    };
    let arms = arms.map(|arm| Arm { cut: arm.cut.grown(rule.margin).clamped(), ..arm });
    Filler { arms, rule, infill }.fill();
}

fn matches(rule: &Rule, junction: &Junction, [this, other]: &[Arm; 2]) -> bool {
    // Curves are stored in single precision, so a right angle is never exact.
    (rule.min_angle - 1e-3..=rule.max_angle + 1e-3).contains(&junction.angle)
        && (!rule.count_crossings || junction.crossings == rule.crossings as usize)
        && this.does(rule.this_curve)
        && other.does(rule.other_curve)
        && (rule.other_layer.is_empty() || other.corridor.layer_named(&rule.other_layer).is_some())
}

fn warning(arm: &Arm, message: String) -> Warning {
    Warning { spline: arm.strand.number, distance: arm.cut.path.base_at(arm.cut.ends[0]), layer: None, message }
}

/// A stretch as one or, across the start of a loop, two that lie within the path.
fn wrapped(path: &Path, [from, to]: [f64; 2]) -> impl Iterator<Item = [f64; 2]> {
    let (length, laps) = (path.length(), if path.is_closed() { -1..=1 } else { 0..=0 });
    let moved = laps.map(move |lap| [from, to].map(|end| (end + f64::from(lap) * length).clamp(0.0, length)));
    moved.filter(|[from, to]| from < to)
}

/// Cuts every layer of an arm, but for the pieces that follow its lines.
fn cut(arm: &Arm, pieces: &[&LaneConnection], infill: &mut Infill) {
    let layers = arm.corridor.style.layers.iter().enumerate().filter(|(_, layer)| arm.is_ours && layer.enabled);
    for line in layers.flat_map(|(layer, _)| arm.lines(layer, Side::Both)) {
        let Some(lane) = line.lane else { continue };
        let own = pieces.iter().filter(|piece| piece.link.is_none() && piece.line.lane == line.lane);
        let kept: Vec<[f64; 2]> = own.map(|piece| piece.ends.map(|end| end.distance)).collect();
        let fill = infill.lanes.entry(lane).or_default();
        fill.cuts.extend(without(line.cut.ends, &kept).into_iter().flat_map(|ends| wrapped(line.cut.path, ends)));
        fill.kept.extend(kept.into_iter().flat_map(|ends| wrapped(line.cut.path, ends)));
    }
}

fn arms_of(whose: Whose) -> std::ops::Range<usize> {
    match whose {
        Whose::This => 0..1,
        Whose::Other => 1..2,
        Whose::Both => 0..2,
    }
}

impl<'a> Filler<'a, '_> {
    fn fill(&mut self) {
        let (rule, mut pieces) = (self.rule, Vec::new());
        for (number, connection) in rule.connections.iter().enumerate() {
            for arm in arms_of(connection.curve) {
                let lines = self.lines(arm, connection);
                let built =
                    lines.map(|lines| lines.into_iter().map(|line| self.piece(arm, line, connection)).collect());
                for piece in built.unwrap_or_else(|cause| vec![Err(cause)]) {
                    match piece {
                        Ok(piece) => pieces.extend(piece),
                        Err(cause) => self.warn(format!("skips connection {}: {cause}", number + 1)),
                    }
                }
            }
        }
        for (place, arm) in self.arms.iter().enumerate() {
            cut(arm, &pieces.iter().filter(|piece| piece.arm == place).collect::<Vec<_>>(), self.infill);
        }
        pieces.iter().for_each(|piece| self.finish(piece, &pieces));
        // The models come from the library of the style that names them.
        for (number, placement) in
            rule.placements.iter().enumerate().filter(|_| self.arms[0].is_ours).collect::<Vec<_>>()
        {
            if let Err(cause) = self.place(placement) {
                self.warn(format!("skips placement {}: {cause}", number + 1));
            }
        }
    }

    fn warn(&mut self, what: String) {
        if self.arms[0].is_ours {
            let message = format!("the rule \"{}\", meeting \"{}\", {what}", self.rule.name, self.arms[1].name);
            self.infill.warnings.push(warning(&self.arms[0], message));
        }
    }

    fn lines(&self, arm: usize, connection: &Connection) -> Result<Vec<ArmLane<'a>>, String> {
        let (arm, layers) = (&self.arms[arm], &self.arms[arm].corridor.style.layers);
        let named: Vec<usize> = match &connection.layer[..] {
            "" => (0..layers.len()).filter(|&layer| !layers[layer].junctions_only).collect(),
            name => vec![arm.layer(name)?],
        };
        let enabled = named.into_iter().filter(|&layer| layers[layer].enabled);
        Ok(enabled.flat_map(|layer| arm.lines(layer, connection.side)).collect())
    }

    /// Nothing if its anchors are in one place.
    fn piece(
        &self,
        arm: usize,
        line: ArmLane<'a>,
        connection: &Connection,
    ) -> Result<Option<LaneConnection<'a>>, String> {
        let start = line.locate(&connection.start, &self.arms[1 - arm])?;
        if connection.course != Course::Along {
            return self.link(arm, line, start, connection);
        }
        let mut ends =
            [(start, connection.start_face), (line.locate(&connection.end, &self.arms[1 - arm])?, connection.end_face)];
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        let stretch = Stretch { ends: ends.map(|(distance, _)| distance), ..line.cut }.clamped();
        let piece = LaneConnection {
            arm,
            line,
            ends: ends_of(&stretch, ends.map(|end| end.1)),
            link: None,
            joints: Vec::new(),
        };
        Ok((stretch.ends[1] - stretch.ends[0] > SAME_PLACE).then_some(piece))
    }

    /// The link arrives on the nearest line of the opposite curve's layer of the same name, or else on that curve's own.
    fn link(
        &self,
        arm: usize,
        line: ArmLane<'a>,
        start: f64,
        connection: &Connection,
    ) -> Result<Option<LaneConnection<'a>>, String> {
        let (own, opposite, from) = (&self.arms[arm], &self.arms[1 - arm], line.cut.at(start));
        let layer = &own.corridor.style.layers[line.lane.map_or(0, |lane| lane.layer)];
        let targets =
            opposite.lines_named(&layer.name, Side::Both).or_else(|_| opposite.lines_named("", Side::Both))?;
        let arrivals = targets.into_iter().map(|target| Ok((target, target.locate(&connection.end, own)?)));
        let away = |(target, end): &(ArmLane, f64)| target.cut.at(*end).position.distance(from.position);
        let arrivals = arrivals.collect::<Result<Vec<_>, String>>()?;
        let Some((target, end)) = arrivals.into_iter().min_by(|a, b| away(a).total_cmp(&away(b))) else {
            return Ok(None);
        };
        let mut to = target.cut.at(end);
        to.position += to.up * if target.lane.is_none() { layer.height_offset } else { 0.0 };
        let chord = to.position - from.position;
        if chord.length() <= SAME_PLACE {
            return Ok(None);
        }

        // 1 if the link leaves an anchor in the direction of that anchor's curve.
        let sense = |anchor: &Anchor, ahead: f64| match anchor.at {
            Landmark::CutStart => 1.0,
            Landmark::CutEnd => -1.0,
            Landmark::Crossing => 1f64.copysign(ahead),
        };
        let senses =
            [sense(&connection.start, from.tangent.dot(chord)), sense(&connection.end, -to.tangent.dot(chord))];
        let handles = match connection.course {
            Course::Smooth => [from.tangent * senses[0], to.tangent * senses[1]].map(|way| way * chord.length() / 3.0),
            _ => [chord / 3.0, -chord / 3.0],
        };
        let mut ends = [(from, handles[0], connection.start_face), (to, handles[1], connection.end_face)];
        // The link runs the way of its own curve, so that a one-sided layer keeps facing the same side.
        if senses[0] < 0.0 {
            ends.reverse();
        }
        let point = |place: usize| {
            let (frame, handle) = (ends[place].0, ends[place].1 * [1.0, -1.0][place]);
            let level_left = DVec3::Z.cross(handle).normalize_or(DVec3::Y);
            let tilt = (-frame.up.dot(level_left)).clamp(-1.0, 1.0).asin();
            Point {
                left: frame.position - handle,
                right: frame.position + handle,
                tilt,
                radius: frame.radius,
                ..frame.position.into()
            }
        };
        let spline = Spline { basis: Basis::Bezier, points: vec![point(0), point(1)], closed: false };
        let path = Path::new(&spline, &PathOptions { use_radius: true, ..PathOptions::default() });
        let path = Arc::new(path.map_err(|error| error.to_string())?);
        let ends =
            ends_of(&Stretch { path: &path, shift: DVec3::ZERO, ends: [0.0, path.length()] }, ends.map(|end| end.2));
        Ok(Some(LaneConnection {
            arm,
            line,
            ends,
            link: Some(path),
            joints: vec![(arm, line, start), (1 - arm, target, end)],
        }))
    }

    /// The normal of the plane on which a piece ends, if it is turned.
    fn face(&mut self, piece: &LaneConnection, end: &End, pieces: &[LaneConnection]) -> Option<DVec3> {
        match end.face {
            Face::Unchanged => None,
            Face::FaceOther => {
                let opposite = self.arms[1 - piece.arm].cut;
                DVec3::Z.cross(opposite.at(opposite.nearest(end.position.xy())).tangent).try_normalize()
            }
            Face::Halfway => {
                let others = pieces.iter().filter(|other| !std::ptr::eq(*other, piece)).flat_map(|other| &other.ends);
                let meeting = others.filter(|other| other.position.xy().distance(end.position.xy()) < MITRED);
                // Layers above each other on one line end together, and are no partners.
                let turning = meeting.filter(|other| other.outward.distance(end.outward) > 1e-3);
                let rank = |other: &End| other.position.distance(end.position) + f64::from(other.face != Face::Halfway);
                let partner = turning.min_by(|a, b| rank(a).total_cmp(&rank(b)));
                if partner.is_none() {
                    self.warn("leaves a Halfway end square: no other connection ends there".into());
                }
                (end.outward - partner?.outward).try_normalize()
            }
        }
    }

    /// Hands a piece's turned ends, and the piece itself if it is a link, to the curve being built.
    fn finish(&mut self, piece: &LaneConnection, pieces: &[LaneConnection]) {
        let faces = piece.ends.iter().filter_map(|end| Some((end.distance, self.face(piece, end, pieces)?)));
        let faces: Vec<(f64, DVec3)> = faces.collect();
        for (arm, line, distance) in &piece.joints {
            if let Some(lane) = line.lane.filter(|_| self.arms[*arm].is_ours) {
                self.infill.lanes.entry(lane).or_default().joints.push(*distance);
            }
        }
        let Some(lane) = piece.line.lane.filter(|_| self.arms[piece.arm].is_ours) else { return };
        let Some(path) = piece.link.clone() else {
            return self.infill.lanes.entry(lane).or_default().faces.extend(faces);
        };
        let fill = LaneFill { faces, joints: vec![0.0, path.length()], ..LaneFill::default() };
        let distance = piece.line.cut.path.base_at(piece.joints[0].2);
        self.infill.links.push(Link { from: lane, distance, flipped: piece.line.flipped, path, fill });
    }

    fn place(&mut self, placement: &Placement) -> Result<(), String> {
        if placement.source.is_empty() {
            return Err("no model is chosen".into());
        }
        let (own, mut placed) = (self.arms[0].corridor, Vec::new());
        if placement.bearer_spacing > 0.0 {
            let layer = Some(&placement.layer).filter(|name| !name.is_empty()).map(|name| self.arms[0].layer(name));
            let height = layer.transpose()?.map_or(0.0, |layer| own.style.layers[layer].height_offset);
            placed = bearers(&self.arms, placement.bearer_spacing, height);
        }
        for arm in arms_of(placement.curve).filter(|_| placement.bearer_spacing == 0.0) {
            for line in self.arms[arm].lines_named(&placement.layer, placement.side)? {
                let frame = line.cut.at(line.locate(&placement.anchor, &self.arms[1 - arm])?);
                let [x, y] = [placement.reversed, line.flipped].map(|reflected| if reflected { -1.0 } else { 1.0 });
                let transform = DAffine3::from_cols(frame.tangent * x, frame.left * y, frame.up, frame.position);
                placed.push(Placed { transform, width: None });
            }
        }
        let layer = own.layer_named(&placement.layer).unwrap_or_default();
        self.infill.placed.entry((layer, placement.source.clone())).or_default().extend(placed);
        Ok(())
    }
}

fn ends_of(stretch: &Stretch, faces: [Face; 2]) -> [End; 2] {
    [0, 1].map(|place| {
        let (distance, frame) = (stretch.ends[place], stretch.at(stretch.ends[place]));
        End { distance, position: frame.position, outward: frame.tangent * [-1.0, 1.0][place], face: faces[place] }
    })
}
