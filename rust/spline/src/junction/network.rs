//! All the curves that can meet, kept solved as they come, move and go.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use super::anchors::Arm;
use super::corridor::Corridor;
use super::crossings::Stretch;
use super::solve::meetings;
use super::{CurveKey, Junction, fill};
use crate::infill::Infill;
use crate::lane::SAME_PLACE;

/// The box of a strand in the world, with its curve's key and its place among that curve's strands.
type StrandBox = GeomWithData<Rectangle<[f64; 2]>, (CurveKey, usize)>;

/// Curves, and the junctions between them. The order in which they were added never matters.
#[derive(Debug, Default)]
pub struct Network {
    members: BTreeMap<CurveKey, Member>,
    boxes: RTree<StrandBox>,
}

#[derive(Debug)]
struct Member {
    corridor: Corridor,
    junctions: Vec<Arc<Junction>>,
}

fn boxes_of<'a>(key: &'a CurveKey, corridor: &'a Corridor) -> impl Iterator<Item = StrandBox> + 'a {
    let strands = corridor.strands.iter().enumerate();
    strands.map(|(place, strand)| GeomWithData::new(corridor.extent(strand).into(), (key.clone(), place)))
}

impl Network {
    /// Adds or replaces a curve, or removes it if there is no corridor. Returns the others that it meets, or met before.
    pub fn set(&mut self, key: impl Into<CurveKey>, corridor: Option<Corridor>) -> BTreeSet<CurveKey> {
        let key = key.into();
        let mut met = self.remove(&key);
        let Some(corridor) = corridor else { return met };
        let own: Vec<StrandBox> = boxes_of(&key, &corridor).collect();
        self.members.insert(key.clone(), Member { corridor, junctions: Vec::new() });
        let mut found = Vec::new();
        for strand in own {
            self.boxes.insert(strand.clone());
            for near in self.boxes.locate_in_envelope_intersecting(rstar::RTreeObject::envelope(&strand)) {
                found.extend(self.solve([&strand.data, &near.data]));
            }
        }
        for junction in found.into_iter().map(Arc::new) {
            for curve in junction.curves.iter().collect::<BTreeSet<_>>() {
                self.members.get_mut(curve).expect("it has a box").junctions.push(Arc::clone(&junction));
                met.insert(curve.clone());
            }
        }
        met.remove(&key);
        met
    }

    fn remove(&mut self, key: &CurveKey) -> BTreeSet<CurveKey> {
        let Some((key, member)) = self.members.remove_entry(key) else { return BTreeSet::new() };
        for strand in boxes_of(&key, &member.corridor) {
            self.boxes.remove(&strand);
        }
        let curves = member.junctions.iter().flat_map(|junction| junction.curves.clone());
        let met: BTreeSet<CurveKey> = curves.filter(|curve| *curve != key).collect();
        for curve in &met {
            let other = self.members.get_mut(curve).expect("it has a junction");
            other.junctions.retain(|junction| !junction.curves.contains(&key));
        }
        met
    }

    fn solve(&self, mut pair: [&(CurveKey, usize); 2]) -> Vec<Junction> {
        pair.sort_by_key(|&strand| (-i64::from(self.members[&strand.0].corridor.style.junctions.priority), strand));
        let corridors = pair.map(|(key, _)| &self.members[key].corridor);
        let strands = [0, 1].map(|side| &corridors[side].strands[pair[side].1]);
        let junction = |meeting: super::solve::Meeting| {
            let [a, b] = [0, 1].map(|side| Stretch {
                path: &strands[side].line,
                shift: corridors[side].origin - corridors[0].origin,
                ends: meeting.cuts[side],
            });
            let within = |line: &Stretch, at: f64| at > line.ends[0] + SAME_PLACE && at < line.ends[1] - SAME_PLACE;
            Junction {
                curves: pair.map(|(key, _)| key.clone()),
                splines: strands.map(|strand| strand.number),
                cuts: [a.on(&strands[0].centre).ends, b.on(&strands[1].centre).ends],
                midpoint: meeting.midpoint,
                angle: meeting.angle,
                crossings: a.crossings(&b).iter().filter(|[s, t]| within(&a, *s) && within(&b, *t)).count(),
                strands: pair.map(|(_, place)| *place),
                band_cuts: meeting.cuts,
            }
        };
        meetings(corridors, strands).into_iter().map(junction).collect()
    }

    /// The junctions of one curve, by the names of the curves and then along curve A.
    pub fn junctions_of(&self, key: &CurveKey) -> Vec<&Junction> {
        let mut own: Vec<&Junction> = self.members.get(key).iter().flat_map(|m| &m.junctions).map(|j| &**j).collect();
        own.sort_by_key(|junction| (&junction.curves, junction.splines));
        own
    }

    /// Every junction, once.
    pub fn junctions(&self) -> Vec<&Junction> {
        let led = |key| self.junctions_of(key).into_iter().filter(move |junction| &junction.curves[0] == key);
        self.members.keys().flat_map(led).collect()
    }

    /// What the junctions of a curve take from it and add to it, for [`Surroundings`](crate::Surroundings).
    pub fn infill(&self, key: &CurveKey) -> Infill {
        let mut infill = Infill::default();
        for junction in self.junctions_of(key) {
            let arms = [0, 1].map(|side| {
                let (curve, own) = (&junction.curves[side], &self.members[key].corridor);
                let corridor = &self.members[curve].corridor;
                let strand = &corridor.strands[junction.strands[side]];
                let cut =
                    Stretch { path: &strand.line, shift: corridor.origin - own.origin, ends: junction.band_cuts[side] };
                Arm { name: &curve.name, corridor, strand, cut, is_ours: curve == key }
            });
            fill::junction(junction, arms, &mut infill);
        }
        infill
    }
}
