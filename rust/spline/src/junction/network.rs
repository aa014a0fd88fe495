//! All the curves that can meet, kept solved as they come, move and go.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec3;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use super::anchors::Arm;
use super::crossings::{SAME_PLACE, Stretch};
use super::route::Route;
use super::solve::meetings;
use super::{Infill, fill};

/// The box of a strand in the world, with its curve's name and its place among that curve's strands.
type StrandBox = GeomWithData<Rectangle<[f64; 2]>, (Arc<str>, usize)>;

/// Where two splines meet. Each pair of values is for curve A and curve B.
#[derive(Debug, Clone, PartialEq)]
pub struct Junction {
    /// A has the higher priority, then the earlier name.
    pub curves: [Arc<str>; 2],
    /// Which spline of each, from 0.
    pub splines: [usize; 2],
    /// The stretch of each that is within reach of the other. Across the start of a loop, its end passes the length.
    pub cuts: [[f64; 2]; 2],
    /// The weighted middle of the overlap, in the world.
    pub midpoint: DVec3,
    /// Between their directions there, from 0° to 180°.
    pub angle: f64,
    /// How often they cross there. A curve that ends on the other does not cross it.
    pub crossings: usize,
    strands: [usize; 2],
    /// The cuts on the middle lines of the bands.
    band_cuts: [[f64; 2]; 2],
}

/// Curves by name, and the junctions between them. The order in which they were added never matters.
#[derive(Debug, Default)]
pub struct Network {
    members: BTreeMap<Arc<str>, Member>,
    boxes: RTree<StrandBox>,
}

#[derive(Debug)]
struct Member {
    route: Route,
    junctions: Vec<Arc<Junction>>,
}

fn boxes_of<'a>(name: &'a Arc<str>, route: &'a Route) -> impl Iterator<Item = StrandBox> + 'a {
    let strands = route.strands.iter().enumerate();
    strands.map(|(place, strand)| GeomWithData::new(route.extent(strand).into(), (Arc::clone(name), place)))
}

impl Network {
    /// Adds or replaces a curve, or removes it if there is no route. Returns the others that it meets, or met before.
    pub fn set(&mut self, name: &str, route: Option<Route>) -> BTreeSet<Arc<str>> {
        let mut met = self.remove(name);
        let Some(route) = route else { return met };
        let name: Arc<str> = name.into();
        let own: Vec<StrandBox> = boxes_of(&name, &route).collect();
        self.members.insert(Arc::clone(&name), Member { route, junctions: Vec::new() });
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
                met.insert(Arc::clone(curve));
            }
        }
        met.remove(&name);
        met
    }

    fn remove(&mut self, name: &str) -> BTreeSet<Arc<str>> {
        let Some((name, member)) = self.members.remove_entry(name) else { return BTreeSet::new() };
        for strand in boxes_of(&name, &member.route) {
            self.boxes.remove(&strand);
        }
        let curves = member.junctions.iter().flat_map(|junction| junction.curves.clone());
        let met: BTreeSet<Arc<str>> = curves.filter(|curve| *curve != name).collect();
        for curve in &met {
            let other = self.members.get_mut(curve).expect("it has a junction");
            other.junctions.retain(|junction| !junction.curves.contains(&name));
        }
        met
    }

    fn solve(&self, mut pair: [&(Arc<str>, usize); 2]) -> Vec<Junction> {
        pair.sort_by_key(|&strand| (-i64::from(self.members[&strand.0].route.style.junctions.priority), strand));
        let routes = pair.map(|(name, _)| &self.members[name].route);
        let strands = [0, 1].map(|side| &routes[side].strands[pair[side].1]);
        let junction = |meeting: super::solve::Meeting| {
            let [a, b] = [0, 1].map(|side| Stretch {
                path: &strands[side].line,
                shift: routes[side].origin - routes[0].origin,
                ends: meeting.cuts[side],
            });
            let within = |line: &Stretch, at: f64| at > line.ends[0] + SAME_PLACE && at < line.ends[1] - SAME_PLACE;
            Junction {
                curves: pair.map(|(name, _)| Arc::clone(name)),
                splines: strands.map(|strand| strand.number),
                cuts: [a.on(&strands[0].centre).ends, b.on(&strands[1].centre).ends],
                midpoint: meeting.midpoint,
                angle: meeting.angle,
                crossings: a.crossings(&b).iter().filter(|[s, t]| within(&a, *s) && within(&b, *t)).count(),
                strands: pair.map(|(_, place)| *place),
                band_cuts: meeting.cuts,
            }
        };
        meetings(routes, strands).into_iter().map(junction).collect()
    }

    /// The junctions of one curve, by the names of the curves and then along curve A.
    pub fn junctions_of(&self, name: &str) -> Vec<&Junction> {
        let mut own: Vec<&Junction> = self.members.get(name).iter().flat_map(|m| &m.junctions).map(|j| &**j).collect();
        own.sort_by_key(|junction| (&junction.curves, junction.splines));
        own
    }

    /// Every junction, once.
    pub fn junctions(&self) -> Vec<&Junction> {
        let led = |name| self.junctions_of(name).into_iter().filter(move |junction| &*junction.curves[0] == name);
        self.members.keys().flat_map(|name| led(&**name)).collect()
    }

    /// What the junctions of a curve take from it and add to it, for [`Surroundings`](crate::Surroundings).
    pub fn infill(&self, name: &str) -> Infill {
        let mut infill = Infill::default();
        for junction in self.junctions_of(name) {
            let arms = [0, 1].map(|side| {
                let (curve, own) = (&*junction.curves[side], &self.members[name].route);
                let route = &self.members[curve].route;
                let strand = &route.strands[junction.strands[side]];
                let cut =
                    Stretch { path: &strand.line, shift: route.origin - own.origin, ends: junction.band_cuts[side] };
                Arm { name: curve, route, strand, cut, is_ours: curve == name }
            });
            fill::junction(junction, arms, &mut infill);
        }
        infill
    }
}
