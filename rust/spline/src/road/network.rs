//! Roads as a graph, and the shortest way through it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use glam::{DVec3, I64Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use trackside_scene::{Cubic, smooth_handles};

use crate::curve::{Basis, Point, segment};
use crate::{Error, Result, Spline};

/// Points within about this many metres of each other, in height too, are one junction.
const JOINT: f64 = 0.02;
/// A place that is farther than this from the middle of every road, in metres, is on none.
const REACH: f64 = 100.0;
/// A place counts as on any road that is at most this much farther off than the nearest.
const DOUBT: f64 = 2.0;
/// The farthest apart that the ends of a crossover lie, in metres.
const WIDEST_CROSSOVER: f64 = 30.0;

/// What a line of the network is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A road.
    Road,
    /// A road whose traffic runs one way, as on each half of a motorway.
    Carriageway,
    /// A link by which the game's drivers change carriageways. Nothing is built there.
    Crossover,
    /// A railway track.
    Railway,
    /// The way of a race, which may run along roads without joining them.
    Race,
}

/// The points of a road, which is all that finding a way needs.
#[derive(Debug, Clone)]
#[allow(missing_docs)]
pub struct Line {
    pub points: Vec<DVec3>,
    pub closed: bool,
    pub kind: Kind,
}

/// Gives the spline through the points of the line with this number. Its radii are half its widths, and its tilts
/// its banking. Only the few lines that a trace comes near are asked for.
pub type ReadShape<'a> = &'a mut dyn FnMut(usize) -> Result<Spline>;

/// From one point of a line to the next.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    pub line: u32,
    pub first_point: u32,
    pub nodes: [u32; 2],
}

/// The part of a step between two of its parameters, which fall if it is driven backwards.
#[derive(Debug, Clone, Copy)]
pub(super) struct Leg {
    pub step: Step,
    pub span: [f64; 2],
}

/// Lines that join where they have a point in common. One that passes over another does not join it.
#[derive(Debug)]
pub struct Network {
    lines: Vec<Line>,
    nodes: Vec<DVec3>,
    pub(super) steps: Vec<Step>,
    /// Each node's first exit, and each exit's next. An exit is twice a step, plus the end at which it is entered.
    first_exits: Vec<Option<u32>>,
    next_exits: Vec<Option<u32>>,
}

/// The lines' shapes, each read once.
pub(super) struct Shapes<'a> {
    network: &'a Network,
    read: ReadShape<'a>,
    known: FxHashMap<u32, Spline>,
}

impl<'a> Shapes<'a> {
    pub fn new(network: &'a Network, read: ReadShape<'a>) -> Self {
        Self { network, read, known: FxHashMap::default() }
    }

    /// The point before a step, its two ends and the point after it. A line without handles is made smooth.
    pub fn around(&mut self, step: Step) -> Result<[Point; 4]> {
        let spline = match self.known.entry(step.line) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let (mut spline, line) = ((self.read)(step.line as usize)?, &self.network.lines[step.line as usize]);
                if (spline.points.len(), spline.closed) != (line.points.len(), line.closed) {
                    return Err(Error::Curve("a road has changed since it was read".into()));
                }
                if spline.basis != Basis::Bezier {
                    let handles = smooth_handles(&line.points, line.closed);
                    spline.points.iter_mut().zip(handles).for_each(|(point, own)| [point.left, point.right] = own);
                }
                unknown.insert(spline)
            }
        };
        let first = step.first_point as usize;
        let [before, second] = spline.neighbours(first);
        Ok([before, first, second, spline.neighbours(second)[1]].map(|at| spline.points[at]))
    }

    pub fn kind(&self, step: Step) -> Kind {
        self.network.lines[step.line as usize].kind
    }
}

/// Where a trace could start or end.
#[derive(Clone, Copy)]
struct Foot {
    step: usize,
    at: f64,
    /// From the place to the road's surface: along the ground, plus up or down.
    gap: f64,
    /// From the place to the road's middle, seen from above.
    aside: f64,
}

impl Foot {
    /// As metres of road, such that no trace starts on a farther road only to be shorter.
    fn cost(&self) -> f64 {
        1.1 * self.aside + 10.0 * self.gap
    }
}

/// The parameter at which a cubic comes nearest to a place, seen from above.
fn nearest_on(cubic: &Cubic, place: DVec3) -> f64 {
    let gap = |t: &f64| cubic.at(*t).xy().distance_squared(place.xy());
    let start = (0..=8).map(|t| f64::from(t) / 8.0).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0.0);
    (3..24).fold(start, |best, halvings| {
        let tries = [0.0, -1.0, 1.0].map(|way| (best + way * 0.5f64.powi(halvings)).clamp(0.0, 1.0));
        tries.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(best)
    })
}

impl Network {
    /// Lines with a point that is no sensible number are left out.
    pub fn new(lines: Vec<Line>) -> Self {
        let total = lines.iter().map(|line| line.points.len()).sum();
        let (mut nodes, mut cells) = (Vec::with_capacity(total), FxHashMap::<I64Vec3, u32>::default());
        cells.reserve(total);
        let mut node_at = |point: DVec3, is_end: bool| {
            let cell = |point: DVec3| (point / JOINT).round().as_i64vec3();
            // An end that was snapped by hand may lie just over the border of a cell.
            let corners = (0..if is_end { 8 } else { 0 })
                .map(|bits| DVec3::from([1, 2, 4].map(|bit| f64::from(bits & bit != 0))));
            let near =
                corners.map(|corner| cell(point + (corner - 0.5) * JOINT)).find_map(|own| cells.get(&own).copied());
            near.unwrap_or_else(|| {
                *cells.entry(cell(point)).or_insert_with(|| {
                    nodes.push(point);
                    nodes.len() as u32 - 1
                })
            })
        };
        let is_sane = |line: &Line| line.points.iter().all(|point| point.abs().cmplt(DVec3::splat(1e8)).all());
        let sane = || lines.iter().zip(0..).filter(|(line, _)| line.points.len() > 1 && is_sane(line));
        let mut numbers: Vec<Vec<u32>> = sane()
            .map(|(line, _)| line.points[1..line.points.len() - 1].iter().map(|&point| node_at(point, false)).collect())
            .collect();
        let mut steps = Vec::with_capacity(total);
        for ((line, number), own) in sane().zip(&mut numbers) {
            own.insert(0, node_at(line.points[0], true));
            own.push(node_at(line.points[line.points.len() - 1], true));
            own.extend(line.closed.then_some(own[0]));
            let all = own.windows(2).zip(0..).filter(|(ends, _)| ends[0] != ends[1]);
            steps.extend(all.map(|(ends, first_point)| Step { line: number, first_point, nodes: [ends[0], ends[1]] }));
        }
        let mut first_exits = vec![None; nodes.len()];
        let exits = steps.iter().flat_map(|step| step.nodes).zip(0..);
        let next_exits = exits.map(|(node, exit)| first_exits[node as usize].replace(exit)).collect();
        let mut network = Self { lines, nodes, steps, first_exits, next_exits };
        network.mark_crossovers();
        network
    }

    fn exits(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.first_exits[node as usize], |&exit| self.next_exits[exit as usize])
    }

    pub(super) fn steps_at(&self, node: u32) -> impl Iterator<Item = Step> {
        self.exits(node).map(|exit| self.steps[exit as usize / 2])
    }

    /// They are the short roads of two or three points that have a carriageway running past each end.
    fn mark_crossovers(&mut self) {
        let kind = |step: &Step| self.lines[step.line as usize].kind;
        let is_crossover = |own: &&[Step]| {
            let is_passed = |node: u32| {
                self.steps_at(node).filter(|step| step.line != own[0].line && kind(step) == Kind::Carriageway).count()
                    >= 2
            };
            let ends = [own[0].nodes[0], own[own.len() - 1].nodes[1]];
            own.len() <= 2
                && matches!(kind(&own[0]), Kind::Road | Kind::Carriageway)
                && self.nodes[ends[0] as usize].distance(self.nodes[ends[1] as usize]) <= WIDEST_CROSSOVER
                && ends.into_iter().all(is_passed)
        };
        let by_line = self.steps.chunk_by(|a, b| a.line == b.line);
        for line in Vec::from_iter(by_line.filter(is_crossover).map(|own| own[0].line)) {
            self.lines[line as usize].kind = Kind::Crossover;
        }
    }

    pub(super) fn ends(&self, step: Step) -> [DVec3; 2] {
        step.nodes.map(|node| self.nodes[node as usize])
    }

    /// The point of a step's chord that is nearest to a place, seen from above.
    fn on_chord(&self, step: Step, place: DVec3) -> DVec3 {
        let [from, to] = self.ends(step);
        let along = (place - from).xy().dot((to - from).xy()) / (to - from).xy().length_squared().max(1e-12);
        from.lerp(to, along.clamp(0.0, 1.0))
    }

    /// Roughly the nearest point on the middle of any line that is not a railway, if one is within `reach` metres.
    pub fn nearest(&self, place: DVec3, reach: f64) -> Option<DVec3> {
        let roads = self.steps.iter().filter(|step| self.lines[step.line as usize].kind != Kind::Railway);
        let near =
            roads.map(|&step| self.on_chord(step, place)).filter(|own| own.distance_squared(place) < reach * reach);
        near.min_by(|a, b| a.distance_squared(place).total_cmp(&b.distance_squared(place)))
    }

    /// Where a ray meets the first road in its way, or else the plane of the road that it passes nearest.
    pub fn pick(&self, eye: DVec3, direction: DVec3) -> Option<DVec3> {
        const USUAL_HALF_WIDTH: f64 = 6.0;
        let meet = |&step: &Step| {
            let [from, to] = self.ends(step);
            let normal = (to - from).cross(DVec3::Z.cross(to - from));
            let depth = (from - eye).dot(normal) / direction.dot(normal);
            let place = eye + direction * depth;
            let [middle, along] = [self.on_chord(step, place), (to - from).normalize_or_zero()];
            // The plane of a step says little of what lies beyond its ends.
            let miss = (place.distance(middle) - USUAL_HALF_WIDTH).max(0.0)
                + ((place - middle).dot(along).abs() - 1.0).max(0.0);
            (depth > 0.0 && miss < REACH / 2.0).then_some((miss, depth, place))
        };
        let best = self.steps.iter().filter_map(meet).min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        best.map(|(_, _, place)| place)
    }

    /// The best foot on each line that a place could be on.
    fn feet(&self, place: DVec3, which: &str, shapes: &mut Shapes) -> Result<Vec<Foot>> {
        let mut feet = Vec::new();
        for (number, &step) in self.steps.iter().enumerate() {
            if self.on_chord(step, place).xy().distance_squared(place.xy()) < REACH * REACH {
                let [_, from, to, _] = shapes.around(step)?;
                let cubic = segment(&from, &to);
                let at = nearest_on(&cubic, place);
                let (apart, half_width) = (cubic.at(at) - place, from.radius + (to.radius - from.radius) * at);
                let aside = apart.xy().length();
                feet.push(Foot { step: number, at, gap: (aside - half_width).max(0.0) + apart.z.abs(), aside });
            }
        }
        let least = feet.iter().map(|foot| foot.gap).reduce(f64::min);
        let least = least.ok_or_else(|| Error::Curve(format!("there is no road within {REACH} m of the {which}")))?;
        feet.retain(|foot| foot.gap <= least + DOUBT);
        // On one line the nearest in plan is meant. By height, a place above a slope would slide up it.
        feet.sort_by(|a, b| self.steps[a.step].line.cmp(&self.steps[b.step].line).then(a.aside.total_cmp(&b.aside)));
        feet.dedup_by_key(|foot| self.steps[foot.step].line);
        Ok(feet)
    }

    /// A step's length, and more for one that is no road, so that a road is taken where both lead the same way.
    fn cost(&self, step: Step) -> f64 {
        let [from, to] = self.ends(step);
        let penalty = match self.lines[step.line as usize].kind {
            Kind::Road | Kind::Carriageway => 1.0,
            Kind::Railway | Kind::Race => 1.1,
            Kind::Crossover => 10.0,
        };
        from.distance(to) * penalty
    }

    /// The shortest way between two places, by Dijkstra's method. It ignores the direction of traffic.
    pub(super) fn route(&self, [start, end]: [DVec3; 2], shapes: &mut Shapes) -> Result<Vec<Leg>> {
        let (starts, ends) = (self.feet(start, "start", shapes)?, self.feet(end, "end", shapes)?);
        let cost = |foot: &Foot, to: f64| foot.cost() + self.cost(self.steps[foot.step]) * (foot.at - to).abs();
        // The least cost of each node, and the leg that led there.
        let mut reached: Vec<(f64, Option<Leg>)> = vec![(f64::INFINITY, None); self.nodes.len()];
        let mut is_first = vec![false; self.nodes.len()];
        let (mut queue, mut best) = (BinaryHeap::new(), None::<(f64, Leg, Option<u32>)>);
        let offer = |best: &mut Option<(f64, Leg, Option<u32>)>, way: (f64, Leg, Option<u32>)| {
            *best = best.filter(|own| own.0 <= way.0).or(Some(way));
        };
        for foot in &starts {
            let step = self.steps[foot.step];
            for (node, to) in step.nodes.into_iter().zip([0.0, 1.0]) {
                if cost(foot, to) < reached[node as usize].0 {
                    reached[node as usize] = (cost(foot, to), Some(Leg { step, span: [foot.at, to] }));
                    is_first[node as usize] = true;
                    // Floats that are not negative sort as their bits do.
                    queue.push(Reverse((cost(foot, to).to_bits(), node)));
                }
            }
            for last in ends.iter().filter(|last| last.step == foot.step) {
                offer(&mut best, (cost(foot, last.at) + last.cost(), Leg { step, span: [foot.at, last.at] }, None));
            }
        }
        while let Some(Reverse((bits, node))) = queue.pop() {
            let so_far = f64::from_bits(bits);
            if best.is_some_and(|own| own.0 <= so_far) {
                break;
            }
            if so_far > reached[node as usize].0 {
                continue;
            }
            for exit in self.exits(node) {
                let (number, from) = (exit as usize / 2, f64::from(exit % 2));
                let step = self.steps[number];
                for last in ends.iter().filter(|last| last.step == number) {
                    offer(&mut best, (so_far + cost(last, from), Leg { step, span: [from, last.at] }, Some(node)));
                }
                let (next, total) = (step.nodes[1 - exit as usize % 2], so_far + self.cost(step));
                if total < reached[next as usize].0 {
                    reached[next as usize] = (total, Some(Leg { step, span: [from, 1.0 - from] }));
                    is_first[next as usize] = false;
                    queue.push(Reverse((total.to_bits(), next)));
                }
            }
        }
        let cause =
            "the roads at these two places do not join; if they do outside the imported region, import that too";
        let (_, last, mut before) = best.ok_or_else(|| Error::Curve(cause.into()))?;
        let mut legs = vec![last];
        while let Some((node, leg)) = before.and_then(|node| Some(node as usize).zip(reached[node as usize].1)) {
            before = (!is_first[node]).then_some(leg.step.nodes[leg.span[0] as usize]);
            legs.push(leg);
        }
        legs.retain(|leg| (leg.span[1] - leg.span[0]).abs() * self.cost(leg.step) > JOINT);
        legs.reverse();
        Ok(legs)
    }
}
