//! How many pieces a leg takes, and where each starts and ends.

use glam::DVec3;

use super::kit::Kit;
use crate::lane::Lane;
use crate::layout::Layout;
use crate::path::{Leg, Span};
use crate::style::{Fit, Shape};

/// The most pieces in a layer.
pub const MAX_PIECES: usize = 100_000;
/// A piece that overshoots by less than this, in metres, fits: curves are stored in single precision.
const SLACK: f64 = 5e-4;

/// How much of its module a slot shows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Portion {
    Whole,
    /// This many metres from its start.
    Trimmed(f64),
    /// The half before a corner.
    FirstHalf,
    /// The half after a corner.
    SecondHalf,
}

/// The place of one module on a leg.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slot {
    pub member: usize,
    pub index: Option<usize>,
    pub shown: bool,
    pub portion: Portion,
    pub start: f64,
    pub end: f64,
    pub stretch: f64,
}

/// Fills the legs of one lane in order.
pub(super) struct Fitter<'a> {
    pub kit: &'a Kit<'a>,
    pub lane: &'a Lane,
    /// The index of the next piece.
    pub next: usize,
    /// How many more pieces the layer may have.
    pub allowance: usize,
}

fn too_many() -> String {
    "it would take more than 100,000 pieces; use a longer module or a wider spacing".into()
}

impl Fitter<'_> {
    pub fn fill(&mut self, span: &Span, leg: &Leg, layout: &mut Layout) -> Result<Vec<Slot>, String> {
        let slots = match self.kit.settings.shape {
            Shape::Point => self.points(span, leg)?,
            _ => self.end_to_end(span, leg, layout)?,
        };
        self.next += slots.iter().filter(|slot| slot.index.is_some()).count();
        self.allowance = self.allowance.checked_sub(slots.len()).ok_or_else(too_many)?;
        Ok(slots)
    }

    fn piece(&self, place: usize, start: f64) -> Slot {
        let index = self.next + place;
        let (member, shown) = self.kit.choose(self.lane.spline, index);
        Slot { member, index: Some(index), shown, portion: Portion::Whole, start, end: start, stretch: 1.0 }
    }

    fn length_of(&self, slot: &Slot) -> f64 {
        let length = self.kit.members[slot.member].length();
        if matches!(slot.portion, Portion::FirstHalf | Portion::SecondHalf) { length / 2.0 } else { length }
    }

    /// The cap or corner module at a leg's start (0) or end (1).
    fn fitting(&self, span: &Span, leg: &Leg, end: usize) -> Option<Slot> {
        let at = [leg.start, leg.end][end];
        let (member, portion) = match leg.cornered[end] {
            true => (self.kit.corner?, [Portion::SecondHalf, Portion::FirstHalf][end]),
            false => (
                self.kit.caps[end].filter(|_| !span.closed && !self.lane.fill.is_joint(&leg.path, at))?,
                Portion::Whole,
            ),
        };
        Some(Slot { member, index: None, shown: true, portion, start: at, end: at, stretch: 1.0 })
    }

    fn points(&self, span: &Span, leg: &Leg) -> Result<Vec<Slot>, String> {
        let settings = self.kit.settings;
        let steps = leg.length() / settings.spacing;
        if steps > self.allowance as f64 + 1.0 {
            return Err(too_many());
        }
        // Evening picks its count as stretching does, so that posts land on the joints of panels of their spacing.
        let fewer = steps.floor();
        let even_steps = if steps * steps > fewer * (fewer + 1.0) * (1.0 + 1e-9) { fewer + 1.0 } else { fewer };
        let spacing = if settings.even { leg.length() / even_steps } else { settings.spacing };
        // The end of a loop is its start, and a corner belongs to the leg that leaves it.
        let reach = leg.length() + SLACK.min(spacing / 2.0) * if span.closed || leg.cornered[1] { -1.0 } else { 1.0 };
        let count = (reach / spacing) as usize + 1;
        let head = self.fitting(span, leg, 0);
        let tail = self.fitting(span, leg, 1).filter(|_| !leg.cornered[1] && count > 1);
        let skipped = usize::from(head.is_some());
        let slot = |place: usize| {
            let at = leg.start + spacing * place as f64;
            let fitting = head.filter(|_| place == 0).or(tail.filter(|_| place + 1 == count));
            fitting.map_or_else(|| self.piece(place - skipped, at), |slot| Slot { start: at, end: at, ..slot })
        };
        Ok((0..count).map(slot).collect())
    }

    /// The straight distance between two points, as a rigid piece spans it.
    fn chord(&self, from: DVec3, to: DVec3) -> f64 {
        if self.kit.settings.stepped { (to - from).truncate().length() } else { from.distance(to) }
    }

    /// The distance that a piece of `length` reaches from `from`; backwards if the length is negative.
    fn advance(&self, leg: &Leg, from: f64, length: f64) -> f64 {
        let mut to = from + length;
        if self.kit.settings.shape == Shape::Rigid {
            let start = leg.at(from).position;
            // A chord grows no faster than its arc, so these steps close in on the first crossing from below.
            for _ in 0..64 {
                let short = length.abs() - self.chord(start, leg.at(to).position);
                to += short * length.signum();
                if short < 1e-10 {
                    break;
                }
            }
        }
        to
    }

    /// Puts pieces one after another from `start`, and returns where the last ends.
    fn march(&self, leg: &Leg, start: f64, stretch: f64, slots: &mut [Slot]) -> f64 {
        let mut at = start;
        for slot in slots {
            *slot = Slot { start: at, end: self.advance(leg, at, stretch * self.length_of(slot)), stretch, ..*slot };
            at = slot.end + self.kit.settings.gap;
        }
        at - self.kit.settings.gap
    }

    /// The pieces with the one stretch that brings the last to the end; nothing if the gaps leave no room.
    fn stretched(&self, leg: &Leg, [start, end]: [f64; 2], mut slots: Vec<Slot>) -> Option<Vec<Slot>> {
        let room = end - start - self.kit.settings.gap * slots.len().checked_sub(1)? as f64;
        let mut stretch =
            Some(room / slots.iter().map(|slot| self.length_of(slot)).sum::<f64>()).filter(|&k| k > 0.0)?;
        // That is exact for arcs. Chords overshoot, and false position finds theirs between it and zero.
        let (mut low, mut high) = ((0.0, -room), (stretch, 0.0f64));
        for _ in 0..60 {
            let miss = self.march(leg, start, stretch, &mut slots) - end;
            if miss.abs() < 1e-7 {
                break;
            }
            let (moved, kept) = if miss > 0.0 { (&mut high, &mut low) } else { (&mut low, &mut high) };
            kept.1 *= if miss.abs() > moved.1.abs() / 2.0 && moved.1 != 0.0 { 0.5 } else { 1.0 };
            *moved = (stretch, miss);
            stretch = low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1);
        }
        // Round a bend tighter than the module there may be no solution, and the last piece makes up the difference.
        slots.iter_mut().for_each(|slot| [slot.start, slot.end] = [slot.start.min(end), slot.end.min(end)]);
        slots.last_mut()?.end = end;
        Some(slots)
    }

    /// Unstretched pieces from the start, up to and including the first that reaches the end.
    fn covering(&self, leg: &Leg, [start, end]: [f64; 2]) -> Result<Vec<Slot>, String> {
        let (mut slots, mut at) = (Vec::new(), start);
        loop {
            let mut slot = [self.piece(slots.len(), at)];
            at = self.march(leg, at, 1.0, &mut slot) + self.kit.settings.gap;
            slots.extend(slot);
            if slot[0].end >= end - SLACK {
                return Ok(slots);
            } else if slots.len() > self.allowance {
                return Err(too_many());
            }
        }
    }

    fn pieces(&self, leg: &Leg, room: [f64; 2]) -> Result<Vec<Slot>, String> {
        let settings = self.kit.settings;
        if settings.fit == Fit::Count {
            let count = Some(settings.count as usize).filter(|&count| count <= self.allowance).ok_or_else(too_many)?;
            let slots = (0..count).map(|place| self.piece(place, 0.0)).collect();
            return self.stretched(leg, room, slots).ok_or(format!("the gaps between {count} pieces fill a whole leg"));
        }
        let mut slots = self.covering(leg, room)?;
        if settings.fit == Fit::Stretch {
            let fewer = self.stretched(leg, room, slots[..slots.len() - 1].to_vec());
            let strain = |slots: &Vec<Slot>| slots[0].stretch.ln().abs();
            return Ok(match (fewer, self.stretched(leg, room, slots)) {
                (Some(fewer), Some(more)) if strain(&more) < strain(&fewer) - 1e-9 => more,
                (fewer, more) => fewer.or(more).unwrap_or_default(),
            });
        }
        let [_, end] = room;
        if let Some(last) = slots.pop_if(|last| last.end > end + SLACK)
            && settings.fit == Fit::Trim
            && end - last.start > SLACK
        {
            let length = match settings.shape {
                Shape::Rigid => self.chord(leg.at(last.start).position, leg.at(end).position),
                _ => end - last.start,
            };
            slots.push(Slot { portion: Portion::Trimmed(length), end, ..last });
        }
        Ok(slots)
    }

    fn end_to_end(&self, span: &Span, leg: &Leg, layout: &mut Layout) -> Result<Vec<Slot>, String> {
        let gap = self.kit.settings.gap;
        let [mut head, mut tail] = [0, 1].map(|end| self.fitting(span, leg, end));
        head.iter_mut().for_each(|slot| slot.end = self.advance(leg, leg.start, self.length_of(slot)));
        tail.iter_mut().for_each(|slot| slot.start = self.advance(leg, leg.end, -self.length_of(slot)));
        // A corner takes half a gap from each side, and a smooth loop needs a whole one where it closes.
        let margins = match leg.cornered {
            [false, false] if span.closed => [0.0, gap],
            cornered => cornered.map(|cornered| if cornered { gap.max(0.0) / 2.0 } else { 0.0 }),
        };
        let plain = Some([leg.start + margins[0], leg.end - margins[1]]).filter(|[start, end]| end - start > SLACK);
        let plain = plain.unwrap_or([leg.start, leg.end]);
        let mut room = [head.map_or(plain[0], |slot| slot.end + gap), tail.map_or(plain[1], |slot| slot.start - gap)];
        let crossed = head.map_or(leg.start, |slot| slot.end) > tail.map_or(leg.end, |slot| slot.start);
        if (head.is_some() || tail.is_some()) && (crossed || room[1] - room[0] < SLACK) {
            let message =
                format!("caps or corner modules do not fit on a leg of {:.2} m, and are left out", leg.length());
            layout.warn(self.lane, leg.start, message);
            (head, tail, room) = (None, None, plain);
        }

        let pieces = self.pieces(leg, room)?;
        match pieces.first().map(|slot| slot.stretch) {
            None => layout.warn(self.lane, leg.start, format!("no whole piece fits on a leg of {:.2} m", leg.length())),
            Some(stretch) if !(0.8 - 1e-9..=1.25 + 1e-9).contains(&stretch) => {
                layout.warn(self.lane, leg.start, format!("pieces are {:.0}% of their length", stretch * 100.0));
            }
            Some(_) => {}
        }
        if let (Some(cap), false, Fit::Whole) = (&mut tail, leg.cornered[1], self.kit.settings.fit) {
            let start = pieces.last().map_or(room[0], |last| last.end + gap);
            self.march(leg, start, 1.0, std::slice::from_mut(cap));
        }
        Ok(head.into_iter().chain(pieces).chain(tail).collect())
    }
}
