//! The centre line of a road or railway.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};

use super::{Mesh, Vertex, raised};

#[derive(Clone, Copy)]
pub struct Station {
    pub position: Vec3,
    /// One metre to the left in plan, and up or down the banking.
    pub left: Vec3,
    /// Positive in a left-hand bend.
    pub curvature: f32,
}

/// Stations at even distances. Its methods take a distance along it and an offset to its left, in metres.
pub struct Path {
    pub stations: Vec<Station>,
}

impl Path {
    pub const STEP: f32 = 1.25;

    /// A close-set line through corners (x, z, radius), each rounded by an arc.
    pub fn rounded(corners: &[[f32; 3]]) -> Vec<Vec2> {
        let at = |index: usize| vec2(corners[index][0], corners[index][1]);
        let mut line = vec![at(0)];
        for (index, &[_, _, radius]) in (1..).zip(&corners[1..corners.len() - 1]) {
            let (arrive, leave) = (at(index) - at(index - 1), at(index + 1) - at(index));
            let turn = arrive.angle_to(leave);
            let reach = (radius * (turn / 2.0).tan().abs()).min(arrive.length().min(leave.length()) / 2.0);
            let start = at(index) - arrive.normalize() * reach;
            let to_centre = arrive.normalize().perp() * reach / (turn / 2.0).tan();
            line.extend(
                (0..=32).map(|step| start + to_centre - Vec2::from_angle(turn * step as f32 / 32.0).rotate(to_centre)),
            );
        }
        line.push(at(corners.len() - 1));
        line
    }

    /// Follows `line` at the ground's height averaged over about `smoothing` metres. `banking` is the most cross-fall.
    pub fn new(line: &[Vec2], ground: impl Fn(Vec2) -> f32, smoothing: f32, banking: f32) -> Self {
        let (mut plan, mut ahead) = (Vec::new(), 0.0);
        for ends in line.windows(2) {
            let length = ends[0].distance(ends[1]);
            while ahead < length {
                plan.push(ends[0].lerp(ends[1], ahead / length));
                ahead += Self::STEP;
            }
            ahead -= length;
        }
        let heading = |at: usize| (plan[(at + 1).min(plan.len() - 1)] - plan[at.saturating_sub(1)]).normalize();
        let turn = |at: usize| heading(at.saturating_sub(1)).angle_to(heading(at)) / Self::STEP;
        let curvatures = Self::blurred(&(0..plan.len()).map(turn).collect::<Vec<_>>(), 8.0);
        let heights = Self::blurred(&plan.iter().map(|&at| ground(at)).collect::<Vec<_>>(), smoothing);
        let station = |at: usize| Station {
            position: raised(plan[at], heights[at]),
            left: raised(heading(at).perp(), -banking * (curvatures[at] * 25.0).tanh()),
            curvature: curvatures[at],
        };
        Self { stations: (0..plan.len()).map(station).collect() }
    }

    /// One value per station, under a Gaussian blur of `sigma` metres.
    pub fn blurred(values: &[f32], sigma: f32) -> Vec<f32> {
        let reach = (3.0 * sigma / Self::STEP) as isize;
        let weights: Vec<_> =
            (-reach..=reach).map(|step| (-0.5 * (step as f32 * Self::STEP / sigma).powi(2)).exp()).collect();
        let value = |at: isize| values[at.clamp(0, values.len() as isize - 1) as usize];
        let sum = |at: isize| (at - reach..).zip(&weights).map(|(near, weight)| value(near) * weight).sum::<f32>();
        let total: f32 = weights.iter().sum();
        (0..values.len() as isize).map(|at| sum(at) / total).collect()
    }

    pub fn length(&self) -> f32 {
        (self.stations.len() - 1) as f32 * Self::STEP
    }

    /// The station before `distance`, and how far it is on to the next in 0..1.
    pub fn locate(&self, distance: f32) -> (usize, f32) {
        let index = ((distance / Self::STEP) as usize).min(self.stations.len() - 2);
        (index, distance / Self::STEP - index as f32)
    }

    pub fn curvature(&self, distance: f32) -> f32 {
        self.stations[self.locate(distance).0].curvature
    }

    pub fn point(&self, distance: f32, offset: f32) -> Vec3 {
        let (index, t) = self.locate(distance);
        let [before, after] = [index, index + 1].map(|at| self.stations[at].position + self.stations[at].left * offset);
        before.lerp(after, t)
    }

    pub fn along(&self, distance: f32, offset: f32) -> Vec3 {
        (self.point(distance + Self::STEP, offset) - self.point(distance - Self::STEP, offset)).normalize()
    }

    pub fn left(&self, distance: f32) -> Vec3 {
        self.point(distance, 1.0) - self.point(distance, 0.0)
    }

    pub fn up(&self, distance: f32, offset: f32) -> Vec3 {
        self.left(distance).cross(self.along(distance, offset)).normalize()
    }

    /// The distance of the station nearest to a point of the plan.
    pub fn nearest(&self, point: Vec2) -> f32 {
        let gap = |at: &usize| self.stations[*at].position.xz().distance_squared(point);
        (0..self.stations.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0) as f32 * Self::STEP
    }

    /// The stretches whose stations all pass `test`, given each one's distance.
    pub fn stretches(&self, test: impl Fn(f32) -> bool) -> Vec<Range<f32>> {
        let tested: Vec<_> =
            (0..self.stations.len()).map(|at| at as f32 * Self::STEP).map(|at| (at, test(at))).collect();
        let passed = tested.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1);
        passed.map(|run| run[0].0..run[run.len() - 1].0).collect()
    }

    /// Distances whose points at `offset` are `chord` apart in a straight line.
    pub fn spaced(&self, stretch: Range<f32>, offset: f32, chord: f32) -> Vec<f32> {
        let next = |&from: &f32| {
            let gap = |step: f32| self.point(from + step, offset).distance(self.point(from, offset));
            Some(from + (0..5).fold(chord, |step, _| step * chord / gap(step)))
        };
        std::iter::successors(Some(stretch.start), next).take_while(|&at| at <= stretch.end).collect()
    }

    /// A strip through (offset, lift) columns from left to right, with a row at each station. Its UVs are in metres,
    /// and its overlay spans it once each way.
    pub fn ribbon(&self, stretch: Range<f32>, columns: &[[f32; 2]]) -> Mesh {
        let inner = (self.locate(stretch.start + 0.05).0 + 1..).map(|at| at as f32 * Self::STEP);
        let inner = inner.take_while(|&at| at < stretch.end - 0.05);
        let rows: Vec<_> = [stretch.start].into_iter().chain(inner).chain([stretch.end]).collect();
        let (first, last) = (columns[0][0], columns[columns.len() - 1][0]);
        Mesh::grid(rows.len(), columns.len(), |row, column| {
            let (distance, [offset, lift]) = (rows[row], columns[column]);
            let position = self.point(distance, offset) + Vec3::Y * lift;
            let overlay_uv =
                vec2((first - offset) / (first - last), (stretch.end - distance) / (stretch.end - stretch.start));
            Vertex { overlay_uv, ..Vertex::new(position, self.up(distance, offset), vec2(first - offset, -distance)) }
        })
    }
}
