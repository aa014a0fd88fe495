//! A lane that leaves the road west of the village, climbs round and crosses it on a bridge. And the graph of both.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles, vec2};

use super::materials::Materials;
use super::site::{ASPHALT, SIDES, Site, VERGE};
use super::{detailed, inset, landform, place_one_off, world};
use crate::forza::{Material, RoadNode, Track};
use crate::modelling::{Mesh, Path};
use crate::random::{ease, mix};

pub const HALF_WIDTH: f32 = 2.75;
/// Where it leaves the road and where it crosses it, roughly.
const JUNCTION: Vec2 = vec2(205.0, 378.0);
const BRIDGE: Vec2 = vec2(110.0, 380.0);
/// Its surface lies this far above the verge that it crosses.
const LIFT: f32 = 0.04;
/// From the road up to the bridge's deck.
const RISE: f32 = 6.0;
/// Where the lane is higher above the land than this, it stands on piers and not on a bank.
const HIGHEST_BANK: f32 = 2.5;

/// The lane, and the distance along the road at which it starts.
pub fn lay_out(road: &Path) -> (Path, f32) {
    let junction = road.nearest(JUNCTION);
    let (start, deck) = (road.point(junction, 0.0), road.point(road.nearest(BRIDGE), 0.0).y + RISE);
    let corners = [[start.x, start.z, 0.0], [start.x, 325.0, 24.0], [BRIDGE.x, 325.0, 24.0], [BRIDGE.x, 412.0, 0.0]];
    let mut lane = Path::new(&Path::rounded(&corners), |_| 0.0, 1.0, 0.0);
    let (top, end) = (lane.nearest(BRIDGE) - 10.0, lane.length());
    let landing = landform::height(lane.point(end, 0.0).xz()).max(deck - 1.0);
    for (station, at) in lane.stations.iter_mut().zip((0..).map(|at| at as f32 * Path::STEP)) {
        // Its mouth lies in the plane of the road.
        let mouth = road.point(junction, -at.min(VERGE)).y;
        station.position.y =
            mix(mouth, deck, ease(VERGE, top, at)) + (landing - deck) * ease(top + 10.0, end + 10.0, at);
        station.left.y = road.along(junction, 0.0).y * ease(20.0, VERGE, at);
    }
    (lane, junction)
}

pub fn add(track: &mut Track, site: &Site, materials: &Materials, asphalt: &Material) {
    let lane = &site.lane;
    let clearance = |at: f32| lane.point(at, 0.0).y - site.earthworks(lane.point(at, 0.0).xz());
    let surface = lane.ribbon(ASPHALT..lane.length(), &[[HALF_WIDTH, LIFT], [-HALF_WIDTH, LIFT]]);
    let (mut banks, mut concrete) = (Mesh::default(), Mesh::default());
    let both_sides = |stretch: std::ops::Range<f32>, from_outside: &[[f32; 2]]| {
        let mirrored = Vec::from_iter(from_outside.iter().rev().map(|[offset, lift]| [-offset, *lift]));
        let strips = from_outside.windows(2).chain(mirrored.windows(2));
        strips.map(|columns| lane.ribbon(stretch.clone(), columns).smoothed().tiled(2.0)).collect::<Mesh>()
    };
    let (edge, shoulder) = (HALF_WIDTH, HALF_WIDTH + 1.0);
    for stretch in lane.stretches(|at| at > 5.0 && clearance(at) < HIGHEST_BANK + 0.3) {
        banks.add(both_sides(stretch, &[[shoulder + 4.5, -3.0], [shoulder, 0.0], [edge, LIFT]]));
    }
    for stretch in lane.stretches(|at| clearance(at) > HIGHEST_BANK) {
        concrete
            .add(both_sides(stretch.clone(), &[[0.0, -0.9], [shoulder, -0.4], [shoulder + 0.01, LIFT], [edge, LIFT]]));
        let is_off_road = |foot: &Vec3| site.around(foot.xz()).road > 7.5;
        for top in lane.spaced(stretch, 0.0, 8.0).into_iter().map(|at| lane.point(at, 0.0)).filter(is_off_road) {
            concrete.add(Mesh::rod(top - Vec3::Y * 9.0, top - Vec3::Y * 0.5, 0.6, 12).tiled(2.0));
        }
    }
    let origin = lane.point(0.0, 0.0).round();
    let parts = [(surface, asphalt), (banks, &materials.gravel), (concrete, &materials.concrete)];
    let model = parts.into_iter().fold(detailed(), |model, (mesh, material)| model.part(mesh.moved(-origin), material));
    place_one_off(track, "lane_and_bridge", model, origin, Quat::IDENTITY);
    add_graph(track, site);
}

/// Nodes about 20 m apart, and closer in tight bends, in both directions from `from`.
fn distances(path: &Path, from: f32) -> Vec<f32> {
    let walk = |way: f32| {
        let next = move |&at: &f32| {
            let sharpest =
                (0..16).map(|ahead| path.curvature((at + way * ahead as f32).max(0.0)).abs()).fold(0.0, f32::max);
            Some(at + way * (0.4 / sharpest).clamp(6.0, 20.0))
        };
        let is_on_track = |at: &f32| (0.0..=path.length()).contains(at) && inset(path.point(*at, 0.0).xz()) > 0.0;
        std::iter::successors(Some(from), next).skip(1).take_while(is_on_track)
    };
    let mut all = Vec::from_iter(SIDES.into_iter().flat_map(walk).chain([from]));
    all.sort_by(f32::total_cmp);
    all
}

fn add_graph(track: &mut Track, site: &Site) {
    let node = |path: &Path, at: f32, half: f32| RoadNode {
        position: world(path.point(at, 0.0)),
        up: path.up(at, 0.0),
        width: 2.0 * half,
    };
    let (network, along) = (&mut track.network, distances(&site.road, site.junction));
    let main = network.add_nodes(along.iter().map(|&at| node(&site.road, at, ASPHALT)));
    let mut lane =
        network.add_nodes(distances(&site.lane, 0.0)[1..].iter().map(|&at| node(&site.lane, at, HALF_WIDTH)));
    lane.insert(0, main[along.partition_point(|&at| at < site.junction)]);
    // The road is of a lesser kind from the village's far end on.
    let change = along.partition_point(|&at| at < site.village.end);
    network.add_road("a", main[..=change].into());
    network.add_road("b", main[change..].into());
    network.add_road("b", lane);
    let line = &site.railway;
    network.train_line =
        distances(line, line.length() / 2.0).into_iter().map(|at| world(line.point(at, 0.0))).collect();
}
