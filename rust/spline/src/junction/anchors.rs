//! The two curves of a junction, and the places on them that rules name.

use super::corridor::{Corridor, Strand};
use super::crossings::Stretch;
use crate::lane::LaneId;
use crate::style::{Anchor, Landmark, Passage, Side};

/// One of the two curves of a junction.
#[derive(Clone, Copy)]
pub(super) struct Arm<'a> {
    pub name: &'a str,
    pub corridor: &'a Corridor,
    pub strand: &'a Strand,
    /// On the middle line of its band.
    pub cut: Stretch<'a>,
    /// Whether this arm's curve is the one being built.
    pub is_ours: bool,
}

/// One copy of a layer within the cut.
#[derive(Clone, Copy)]
pub(super) struct ArmLane<'a> {
    /// Nothing for the curve's own line.
    pub lane: Option<LaneId>,
    pub flipped: bool,
    pub cut: Stretch<'a>,
}

impl<'a> Arm<'a> {
    pub fn does(&self, passage: Passage) -> bool {
        let [starts, ends] = self.cut.holds_ends();
        match passage {
            Passage::Any => true,
            Passage::Passes => !starts && !ends,
            Passage::Starts => starts,
            Passage::Ends => ends,
        }
    }

    pub fn lines(&self, layer: usize, side: Side) -> Vec<ArmLane<'a>> {
        let settings = &self.corridor.style.layers[layer];
        let copies = settings.copies().iter().zip(self.corridor.lanes(self.strand, layer)).enumerate();
        let is_wanted = |sign: f64| {
            let is_left = sign * 1f64.copysign(settings.side_offset) > 0.0;
            settings.copies().len() == 1 || side == Side::Both || is_left == (side == Side::Left)
        };
        (copies.filter(|(_, ((sign, _), _))| is_wanted(*sign)))
            .map(|(copy, (&(_, flipped), path))| {
                let lane = Some(LaneId { layer, spline: self.strand.number, copy });
                ArmLane { lane, flipped, cut: self.cut.on(path) }
            })
            .collect()
    }

    pub fn layer(&self, name: &str) -> Result<usize, String> {
        self.corridor.layer_named(name).ok_or_else(|| format!("\"{}\" has no layer \"{name}\"", self.name))
    }

    /// The lines of a layer, or the curve's own if the name is empty.
    pub fn lines_named(&self, name: &str, side: Side) -> Result<Vec<ArmLane<'a>>, String> {
        match name {
            "" => Ok(vec![ArmLane { lane: None, flipped: false, cut: self.cut.on(&self.strand.centre) }]),
            _ => Ok(self.lines(self.layer(name)?, side)),
        }
    }
}

impl ArmLane<'_> {
    /// The distance of an anchor along this line, or why it has none.
    pub fn locate(&self, anchor: &Anchor, opposite: &Arm) -> Result<f64, String> {
        let [start, end] = self.cut.ends;
        match anchor.at {
            Landmark::CutStart => Ok(start + anchor.offset),
            Landmark::CutEnd => Ok(end - anchor.offset),
            Landmark::Crossing => {
                // A stem that stops just short still has a crossing, where it would have gone.
                let beyond = opposite.corridor.half_width * 2.0;
                let (own, others) = (self.cut.grown(beyond), opposite.lines_named(&anchor.layer, Side::Both)?);
                let crossings = others.iter().flat_map(|other| own.crossings(&other.cut.grown(beyond)));
                let mut distances: Vec<f64> = crossings.map(|[distance, _]| distance).collect();
                distances.sort_by(f64::total_cmp);
                let what = if anchor.layer.is_empty() { opposite.name } else { &anchor.layer };
                let missing = || format!("there is no crossing {} with \"{what}\"", anchor.number);
                distances.get(anchor.number as usize).map(|distance| distance + anchor.offset).ok_or_else(missing)
            }
        }
    }
}
