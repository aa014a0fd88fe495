//! The plan: where the road, the railway, the houses, the fields and the woods lie.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, vec2};

use super::paddies::{self, Paddy};
use super::{SIZE, inset, landform, lane, village};
use crate::modelling::Path;
use crate::paint::Image;
use crate::random::{Random, ease, fractal, mix, noise};

/// Offsets from the road's centre: the edge of the asphalt, the edge of the verge, and the top of a retaining wall.
pub const ASPHALT: f32 = 3.8;
pub const VERGE: f32 = 5.0;
pub const WALL_TOP: f32 = 6.2;
pub const KERB: f32 = 0.12;
/// Half the width of the railway's formation.
pub const TRACK_BED: f32 = 3.4;
/// The left side, then the right, as signs of an offset.
pub const SIDES: [f32; 2] = [1.0, -1.0];
pub const PAGODA: Vec2 = vec2(508.0, 500.0);
pub const SHRINE_GATE: Vec2 = vec2(508.0, 446.0);

/// The road's corners: x, z and radius.
const ROAD: [[f32; 3]; 24] = [
    [-60.0, 366.0, 0.0],
    [110.0, 380.0, 200.0],
    [230.0, 378.0, 150.0],
    [335.0, 420.0, 140.0],
    [440.0, 424.0, 300.0],
    [560.0, 440.0, 300.0],
    [640.0, 446.0, 120.0],
    [716.0, 470.0, 15.0],
    [708.0, 503.0, 15.0],
    [640.0, 500.0, 90.0],
    [562.0, 520.0, 15.0],
    [568.0, 553.0, 15.0],
    [636.0, 552.0, 90.0],
    [706.0, 572.0, 15.0],
    [699.0, 605.0, 15.0],
    [640.0, 603.0, 90.0],
    [572.0, 622.0, 15.0],
    [578.0, 655.0, 15.0],
    [692.0, 668.0, 15.0],
    [690.0, 702.0, 15.0],
    [560.0, 728.0, 50.0],
    [545.0, 820.0, 80.0],
    [625.0, 920.0, 90.0],
    [600.0, 1090.0, 0.0],
];

/// Where a house stands.
pub struct Plot {
    pub centre: Vec2,
    pub front: Vec2,
    /// An index into `village::HOUSES`.
    pub house: usize,
}

/// What is near a point.
pub struct Surroundings {
    /// The distance to the road's centre, up to `REACH`.
    pub road: f32,
    /// The distance to the nearest house, path or railway track, up to `REACH`.
    pub built: f32,
    /// 1 in a paddy or on its bank.
    pub farmed: f32,
    /// How dense the woods are, in 0..1.
    pub woods: f32,
}

const REACH: f32 = 40.0;

pub struct Site {
    pub road: Path,
    pub railway: Path,
    pub lane: Path,
    /// The distance along the road at which the lane leaves it, to the right.
    pub junction: f32,
    /// The stretch of road that has pavements.
    pub village: Range<f32>,
    /// The distance of each hairpin's apex.
    pub hairpins: Vec<f32>,
    /// For each side and station, the height of the retaining wall.
    walls: [Vec<f32>; 2],
    pub plots: Vec<Plot>,
    pub paddies: Vec<Paddy>,
    /// `Surroundings`, a texel to the metre.
    survey: Image,
}

impl Site {
    pub fn new() -> Self {
        let road = Path::new(&Path::rounded(&ROAD), landform::height, 42.0, 0.09);
        let railway = Path::new(&paddies::railway_line(), |at| landform::height(at) + 1.1, 60.0, 0.0);
        let village = road.nearest(vec2(350.0, 420.0))..road.nearest(vec2(610.0, 444.0));
        let bends = road.stretches(|at| road.curvature(at).abs() > 0.035);
        let hairpins = bends.into_iter().map(|bend| (bend.start + bend.end) / 2.0).collect();
        let walls = SIDES.map(|side| wall_heights(&road, side, &village));
        let survey = Image::paint(SIZE as usize, |_| Vec4::new(REACH, REACH, 0.0, 0.0));
        let (lane, junction) = lane::lay_out(&road);
        let mut site =
            Self { road, railway, lane, junction, village, hairpins, walls, plots: vec![], paddies: vec![], survey };
        site.survey_ways();
        site.lay_out_village();
        site.lay_out_paddies();
        site.survey = Image::paint(SIZE as usize, |uv| site.survey.sample(uv).with_w(site.wood_density(uv * SIZE)));
        site
    }

    pub fn around(&self, at: Vec2) -> Surroundings {
        if inset(at) < -2.0 {
            return Surroundings { road: REACH, built: REACH, farmed: 0.0, woods: wild_woods(at) };
        }
        let [road, built, farmed, woods] = self.survey.sample(at / SIZE).to_array();
        Surroundings { road, built, farmed, woods }
    }

    pub fn wall_height(&self, distance: f32, side: f32) -> f32 {
        let (heights, (index, t)) = (&self.walls[usize::from(side < 0.0)], self.road.locate(distance));
        mix(heights[index], heights[index + 1], t)
    }

    /// The outer edge of the verge or pavement.
    pub fn verge(&self, distance: f32, side: f32) -> Vec3 {
        let paved = (self.village.start..=self.village.end).contains(&distance);
        self.road.point(distance, side * VERGE) + Vec3::Y * if paved { KERB } else { 0.0 }
    }

    /// The land's height once cuttings and embankments are made.
    pub fn earthworks(&self, at: Vec2) -> f32 {
        let (mut lowest, mut highest) = (f32::MIN, f32::MAX);
        for (index, station) in self.road.stations.iter().enumerate() {
            let gap = at - station.position.xz();
            if gap.length_squared() < REACH * REACH {
                let across = gap.dot(station.left.xz()).clamp(-VERGE, VERGE);
                let (edge, beyond) = (station.position.y + station.left.y * across, (gap.length() - WALL_TOP).max(0.0));
                let wall = self.walls[usize::from(across < 0.0)][index];
                lowest = lowest.max(edge - 0.62 * beyond);
                highest = highest.min(edge + wall + 0.75 * beyond);
            }
        }
        landform::height(at).max(lowest).min(highest)
    }

    /// Records the distance to a line of some width in a channel of the survey.
    fn mark(survey: &mut Image, channel: usize, [from, to]: [Vec2; 2], half_width: f32) {
        survey.near_line(from / SIZE, to / SIZE, (REACH + half_width) / SIZE, |_, distance, texel| {
            texel[channel] = texel[channel].min(distance * SIZE - half_width);
        });
    }

    fn survey_ways(&mut self) {
        for (channel, path, half_width) in
            [(0, &self.road, 0.0), (1, &self.railway, TRACK_BED), (1, &self.lane, lane::HALF_WIDTH + 3.0)]
        {
            for run in path.stations.windows(4).step_by(3) {
                Self::mark(&mut self.survey, channel, [run[0].position.xz(), run[3].position.xz()], half_width);
            }
        }
        Self::mark(&mut self.survey, 1, [SHRINE_GATE - Vec2::Y * 8.0, PAGODA], 2.5);
        Self::mark(&mut self.survey, 1, [PAGODA; 2], 11.0);
    }

    fn lay_out_village(&mut self) {
        let mut random = Random::new(7);
        for (row, setback) in [VERGE + 1.6, 25.0, 44.0].into_iter().enumerate() {
            for side in SIDES {
                let mut distance = self.village.start + 30.0 * row as f32;
                while distance < self.village.end - 35.0 * row as f32 {
                    let house = random.word() as usize % village::HOUSES.len();
                    let half = village::HOUSES[house].half();
                    let offset = setback + half.y + random.range(0.0, 1.0 + 4.0 * row as f32);
                    let centre = self.road.point(distance + half.x, side * offset).xz();
                    let front = Vec2::from_angle(random.spread(0.12 * row as f32))
                        .rotate(self.road.left(distance + half.x).xz() * -side);
                    if random.chance(0.95 - 0.2 * row as f32) {
                        self.settle(Plot { centre, front, house });
                    }
                    distance += 2.0 * half.x + random.range(3.0, 6.0 + 5.0 * row as f32);
                }
            }
        }
        for (x, z, house) in [
            (300.0, 335.0, 0),
            (316.0, 322.0, 4),
            (690.0, 372.0, 0),
            (706.0, 384.0, 4),
            (520.0, 200.0, 0),
            (505.0, 214.0, 3),
            (430.0, 345.0, 2),
            (610.0, 352.0, 0),
            (180.0, 240.0, 0),
            (820.0, 240.0, 2),
        ] {
            self.settle(Plot {
                centre: vec2(x, z),
                front: Vec2::from_angle(random.spread(0.4)).rotate(Vec2::NEG_Y),
                house,
            });
        }
        // Lanes lead from the road to the houses that stand back from it.
        for plot in &self.plots {
            let gate = self.road.point(self.road.nearest(plot.centre), 0.0).xz();
            if gate.distance(plot.centre) < 95.0 {
                Self::mark(&mut self.survey, 1, [plot.centre, gate], 1.0);
            }
        }
    }

    /// Takes a plot unless it is steep or in use.
    fn settle(&mut self, plot: Plot) {
        let half = village::HOUSES[plot.house].half();
        let along = plot.front.perp() * (half.x - half.y * 0.6);
        let ends = [plot.centre - along, plot.centre + along];
        if landform::uphill(plot.centre) < 2.0 && ends.iter().all(|&end| self.around(end).built > half.y + 0.5) {
            Self::mark(&mut self.survey, 1, ends, half.y + 0.5);
            self.plots.push(plot);
        }
    }

    fn lay_out_paddies(&mut self) {
        self.paddies = paddies::lay_out(|at| {
            let around = self.around(at);
            let copse = noise(at / 55.0, 52) > 0.72;
            !copse && inset(at) > 4.0 && around.road > 9.0 && around.built > 1.5 && landform::uphill(at) < -6.0
        });
        for paddy in &self.paddies {
            for (index, &corner) in paddy.bank.iter().enumerate() {
                let edge = [corner, paddy.bank[(index + 1) % paddy.bank.len()]].map(|at| at / SIZE);
                self.survey.triangle([paddy.centre / SIZE, edge[0], edge[1]], [Vec4::new(REACH, REACH, 1.0, 0.0); 3]);
                self.survey.near_line(edge[0], edge[1], 2.0 / SIZE, |_, distance, texel| {
                    texel.z = texel.z.max(ease(2.0, 1.0, distance * SIZE));
                });
            }
        }
    }

    fn wood_density(&self, at: Vec2) -> f32 {
        let around = self.around(at);
        // The slope of the hairpins is kept open, so that the road can be seen.
        let meadow = ease(
            1.15,
            0.85,
            ((at - vec2(630.0, 555.0)) / vec2(140.0, 165.0)).length() + 0.2 * fractal(at / 40.0, 2, 51),
        );
        let clear = ease(8.0, 13.0, around.road) * ease(3.0, 9.0, around.built) * (1.0 - around.farmed);
        wild_woods(at) * clear * (1.0 - meadow)
    }
}

fn wild_woods(at: Vec2) -> f32 {
    ease(0.0, 14.0, landform::uphill(at) + 18.0 * fractal(at / 60.0, 2, 50))
}

/// A wall holds the hillside wherever the road cuts more than a metre or so into it.
fn wall_heights(road: &Path, side: f32, village: &Range<f32>) -> Vec<f32> {
    let cut = |index: usize| {
        let at = index as f32 * Path::STEP;
        let depth = landform::height(road.point(at, side * 8.5).xz()) - road.point(at, side * VERGE).y;
        let possible = at > village.end + 20.0 && inset(road.point(at, 0.0).xz()) > 30.0;
        if possible && depth > 1.5 { depth.min(4.2) } else { 0.0 }
    };
    Path::blurred(&(0..road.stations.len()).map(cut).collect::<Vec<_>>(), 4.0)
}
