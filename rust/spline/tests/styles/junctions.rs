//! The solver, against closed forms and a brute-force search.

use glam::{DVec2, DVec3, Vec3Swizzles, dvec3};
use serde_json::{Value, json};
use trackside_scene::Key;
use trackside_spline::junction::{Corridor, Junction, Network};
use trackside_spline::path::{Path, PathOptions};
use trackside_spline::{Layout, Library, Spline, Style, Surroundings, presets};

use crate::fixtures::*;

/// The presets' models, a "bed" 2.6 m wide and a "rod" 0.1 m square.
pub fn sources() -> Library {
    let own = [("bed", [1.3, 0.3]), ("rod", [0.05, 0.1])];
    let own = own.map(|(name, [y, z])| (name.into(), source(boxes(&[([0.0, -y, 0.0], [1.0, y, z])]))));
    presets::library().into_iter().chain(own).chain([("4".into(), source(bar(4.0)))]).collect()
}

pub fn style(json: Value) -> Style {
    Style::from_json(&json.to_string()).unwrap()
}

pub fn bed() -> Value {
    json!({ "name": "Bed", "kind": "extrusion", "cuts": true, "extrusion": { "source": "bed" } })
}

/// 40 m long, with its middle at `height` over the origin.
pub fn across(degrees: f64, height: f64) -> Spline {
    let way = DVec2::from_angle(degrees.to_radians());
    Spline::poly([-20.0, 20.0].map(|end| (way * end).extend(height)), false)
}

fn corridor(style: &Style, spline: &Spline, library: &Library, origin: DVec3) -> Option<Corridor> {
    Corridor::new(style, std::slice::from_ref(spline), library, &Surroundings::default(), origin).unwrap()
}

pub struct Scene {
    pub network: Network,
    curves: Vec<(Style, Spline)>,
}

impl Scene {
    /// The curves are named "0", "1" and so on.
    pub fn new(curves: &[(&Style, Spline)]) -> Self {
        let (mut network, library) = (Network::default(), sources());
        for (name, (style, spline)) in curves.iter().enumerate() {
            network.set(name.to_string(), corridor(style, spline, &library, DVec3::ZERO));
        }
        Self { network, curves: curves.iter().map(|(style, spline)| ((*style).clone(), spline.clone())).collect() }
    }

    fn of_beds(splines: &[Spline]) -> Self {
        let style = style(json!({ "layers": [bed()] }));
        Self::new(&splines.iter().map(|spline| (&style, spline.clone())).collect::<Vec<_>>())
    }

    pub fn build(&self, curve: usize) -> Layout {
        let surroundings =
            Surroundings { infill: self.network.infill(&curve.to_string().into()), ..Surroundings::default() };
        let (style, spline) = &self.curves[curve];
        Layout::build_among(style, std::slice::from_ref(spline), &sources(), &surroundings).unwrap()
    }

    /// The length of bed that a curve keeps.
    fn bed_length(&self, curve: usize) -> f64 {
        volume(&merged(&self.build(curve))) / (2.6 * 0.3)
    }
}

fn junctions(splines: &[Spline]) -> Vec<Junction> {
    Scene::of_beds(splines).network.junctions().into_iter().cloned().collect()
}

#[test]
fn straight_curves_are_cut_by_the_reach_over_the_sine_of_their_angle() {
    for (angle, half) in [(90.0, 2.6), (30.0, 5.2), (150.0, 5.2)] {
        let [junction] = &junctions(&[across(0.0, 0.0), across(angle, 0.0)])[..] else { panic!("{angle}") };
        for [from, to] in junction.cuts {
            near(from, 20.0 - half, 1e-3);
            near(to, 20.0 + half, 1e-3);
        }
        same_place(junction.midpoint, DVec3::ZERO, 5e-3);
        near(junction.angle, angle, 1e-6);
        assert_eq!(junction.crossings, 1);
    }
}

#[test]
fn the_midpoint_is_on_the_crossing_wherever_the_segments_start() {
    for (angle, x) in
        [30.0, 60.0, 90.0].into_iter().flat_map(|angle| steps(0.0, 0.33, 11).into_iter().map(move |x| (angle, x)))
    {
        let mut slanted = across(angle, 0.0);
        slanted.points[0].position *= 1.0 + x / 30.0;
        let along = poly(&[[-20.0 - x, 0.0, 0.0], [20.0, 0.0, 0.0]], false);
        same_place(junctions(&[along, slanted])[0].midpoint, DVec3::ZERO, 5e-3);
    }
}

#[test]
fn the_midpoint_leans_into_the_stem_of_a_t() {
    let [junction] = &junctions(&[across(0.0, 0.0), poly(&[[0.0, 20.0, 0.0], [0.0; 3]], false)])[..] else { panic!() };
    // Half the mean of y under exp(-r² / 2σ²) over a half disc of radius 2σ, where σ = 1.3.
    let moment = |power: i32| steps(0.0, 2.6, 2000).iter().map(|r| r.powi(power) * (-r * r / 3.38).exp()).sum::<f64>();
    same_place(junction.midpoint, DVec3::Y * moment(2) / moment(1) / std::f64::consts::PI, 5e-3);
    assert_eq!(junction.crossings, 0);
}

#[test]
fn flyovers_joints_and_layers_that_do_not_cut_make_no_junction() {
    assert_eq!(junctions(&[across(0.0, 0.0), across(90.0, 6.0)]), []);
    assert_eq!(junctions(&[across(0.0, 0.0), across(90.0, 0.2)]).len(), 1);
    assert_eq!(junctions(&hairpin().split(30.0).unwrap()), []);
    assert_eq!(junctions(&circle(20.0).split(30.0).unwrap()), []);
    assert_eq!(junctions(&[line(20.0), poly(&[[20.0, 0.0, 0.0], [20.0, 20.0, 0.0]], false)]), []);
    assert!(corridor(&presets::style("railway").unwrap(), &line(9.0), &sources(), DVec3::ZERO).is_none());
}

#[test]
fn curves_on_a_hillside_are_cut_as_on_the_flat() {
    let hillside = |mut spline: Spline| {
        spline.points.iter_mut().for_each(|point| point.position.z = 0.2 * point.position.y);
        spline
    };
    let [junction] = &junctions(&[across(0.0, 0.0), across(90.0, 0.0)].map(hillside))[..] else { panic!() };
    near(junction.cuts[1][1] - junction.cuts[1][0], 5.2 * 1.04f64.sqrt(), 2e-3);
}

#[test]
fn a_curve_that_crosses_itself_keeps_its_first_pass() {
    let corners = [[-20.0, 0.0], [20.0, 0.0], [20.0, 20.0], [0.0, 20.0], [0.0, -20.0]].map(|[x, y]| [x, y, 0.0]);
    let scene = Scene::of_beds(&[poly(&corners, false)]);
    let [junction] = scene.network.junctions()[..] else { panic!("{:?}", scene.network.junctions()) };
    junction.cuts.as_flattened().iter().zip([17.4, 22.6, 97.4, 102.6]).for_each(|(&end, want)| near(end, want, 1e-3));
    near(scene.bed_length(0), 120.0 - 5.2, 5e-3);
}

#[test]
fn a_cut_runs_over_the_start_of_a_loop() {
    let scene = Scene::of_beds(&[poly(&[[10.0, 0.0, 0.0], [30.0, 0.0, 0.0]], false), circle(20.0)]);
    let [junction] = scene.network.junctions()[..] else { panic!() };
    let (lap, half) = (40.0 * std::f64::consts::PI, 20.0 * (2.6f64 / 20.0).asin());
    near(junction.cuts[1][0], lap - half, 1e-3);
    near(junction.cuts[1][1], lap + half, 1e-3);
    near(scene.bed_length(1), lap - 2.0 * half, 0.03);
}

#[test]
fn three_curves_at_one_spot_unite_their_cuts() {
    let scene = Scene::of_beds(&[across(0.0, 0.0), across(90.0, 0.0), across(30.0, 0.0)]);
    assert_eq!(scene.network.junctions().len(), 3);
    [40.0, 34.8, 29.6].into_iter().enumerate().for_each(|(curve, kept)| near(scene.bed_length(curve), kept, 2e-3));
}

#[test]
fn overlapping_parallel_curves_are_one_junction_with_a_warning() {
    for side in [0.0, 1.0] {
        let scene = Scene::of_beds(&[line(50.0), poly(&[[20.0, side, 0.0], [80.0, side, 0.0]], false)]);
        let [junction] = scene.network.junctions()[..] else { panic!() };
        assert_eq!((junction.crossings, junction.angle), (0, 0.0));
        near(scene.bed_length(0), 50.0, 1e-3);
        near(scene.bed_length(1), 30.0 - (2.6 * 2.6 - side * side).sqrt(), 1e-3);
        assert!(scene.build(1).warnings[0].message.starts_with("it overlaps \"0\" for 32."));
    }
    assert!(Scene::of_beds(&[circle(20.0), circle(20.0)]).build(1).parts.is_empty());
}

#[test]
fn priority_comes_before_the_name() {
    let [low, high] = [0, 1].map(|priority| style(json!({ "layers": [bed()], "junctions": { "priority": priority } })));
    let scene = Scene::new(&[(&low, across(0.0, 0.0)), (&high, across(90.0, 0.0))]);
    near(scene.bed_length(0), 34.8, 1e-3);
    near(scene.bed_length(1), 40.0, 1e-3);
}

#[test]
fn an_offset_layer_meets_curves_where_it_is_and_far_from_the_origin() {
    let mut beside = bed();
    beside["side_offset"] = json!(10);
    let (mut network, library, far) = (Network::default(), sources(), dvec3(1e4, -1e4, 50.0));
    network.set("a", corridor(&style(json!({ "layers": [beside] })), &across(0.0, 0.0), &library, far));
    network.set("b", corridor(&style(json!({ "layers": [bed()] })), &across(90.0, 0.0), &library, far + DVec3::X));
    let [junction] = network.junctions()[..] else { panic!() };
    junction.cuts.as_flattened().iter().zip([18.4, 23.6, 27.4, 32.6]).for_each(|(&end, want)| near(end, want, 1e-3));
    same_place(junction.midpoint, far + dvec3(1.0, 10.0, 0.0), 5e-3);
}

/// Winding curves at two levels.
fn random_network(seed: u64) -> Vec<Spline> {
    let curve = |index: u64| {
        let draw = |what: u8| Key::of((seed, index, what)).0 as f64 / u64::MAX as f64;
        let (start, way) = (DVec2::new(draw(0), draw(1)) * 70.0, DVec2::from_angle(draw(2) * 6.3));
        let height = if draw(3) < 0.25 { 6.0 } else { 0.0 };
        let at =
            |u: f64| (start + way * u + way.perp() * 5.0 * draw(4) * (u / 7.0 + 6.0 * draw(5)).sin()).extend(height);
        through(at, &steps(-25.0, 25.0, 10), false)
    };
    (0..8).map(curve).collect()
}

#[test]
fn the_solver_agrees_with_a_brute_force_search() {
    let mut checked = 0;
    for seed in 0..6 {
        let splines = random_network(seed);
        let found = junctions(&splines);
        let samples = |spline: &Spline| {
            let path = Path::new(spline, &PathOptions::default()).unwrap();
            steps(0.0, path.length(), 700).into_iter().map(|s| (s, path.at(s).position)).collect::<Vec<_>>()
        };
        let all: Vec<_> = splines.iter().map(samples).collect();
        for (own, other) in (0..8).flat_map(|own| (0..8).map(move |other| (own, other))).filter(|(a, b)| a != b) {
            let ends = |curve: usize| [all[curve][0].1, all[curve][700].1];
            if ends(own).iter().any(|a| ends(other).iter().any(|b| a.distance(*b) < 2.6)) {
                continue;
            }
            let names = [own.min(other), own.max(other)].map(|curve| curve.to_string().into());
            let cuts: Vec<_> =
                found.iter().filter(|j| j.curves == names).map(|j| j.cuts[usize::from(own > other)]).collect();
            for &(distance, point) in &all[own] {
                let level = all[other].iter().filter(|(_, at)| at.z == point.z);
                let apart = level.map(|(_, at)| at.xy().distance_squared(point.xy())).fold(f64::MAX, f64::min).sqrt();
                let is_cut = cuts.iter().any(|&[from, to]| (from - 1e-4..=to + 1e-4).contains(&distance));
                assert!(
                    is_cut == (apart < 2.6) || (apart - 2.6).abs() < 2e-3,
                    "{seed}: {own} {other} {distance} {apart}"
                );
                checked += usize::from(is_cut);
            }
        }
    }
    assert!(checked > 5000, "{checked}");
}

#[test]
fn the_order_of_creation_never_matters_and_a_move_names_the_curves_met() {
    let (splines, library, style) = (random_network(1), sources(), style(json!({ "layers": [bed()] })));
    let mut network = Network::default();
    let mut set =
        |curve: usize, origin| network.set(curve.to_string(), corridor(&style, &splines[curve], &library, origin));
    for curve in [5, 2, 7, 0, 3, 6, 1, 4] {
        set(curve, DVec3::ZERO);
    }
    let expected = junctions(&splines);
    let busiest = expected[0].curves[0].clone();
    let own = expected.iter().filter(|junction| junction.curves.contains(&busiest));
    let met = own.flat_map(|junction| junction.curves.clone()).filter(|name| *name != busiest).collect();
    assert_eq!(set(busiest.name.parse().unwrap(), DVec3::X * 1e3), met);
    assert_eq!(set(busiest.name.parse().unwrap(), DVec3::X * 2e3).len(), 0);
    assert_eq!(set(busiest.name.parse().unwrap(), DVec3::ZERO), met);
    assert_eq!(network.junctions().into_iter().cloned().collect::<Vec<_>>(), expected);
}
