use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};

use glam::{DVec3, dvec3};
use trackside_spline::Spline;
use trackside_spline::curve::Basis;
use trackside_spline::path::{Path, PathOptions, double_reflection};
use trackside_spline::style::FrameMode;
use trackside_spline::{Ground, Terrain};

use crate::fixtures::*;

fn path(spline: &Spline, frame: FrameMode) -> Path {
    Path::new(spline, &PathOptions { frame, ..PathOptions::default() }).unwrap()
}

fn transported(curve: impl Fn(f64) -> (DVec3, DVec3), first: DVec3, count: u32) -> Vec<DVec3> {
    let mut normals = vec![first];
    for pair in steps(0.0, TAU, count).windows(2) {
        normals.push(double_reflection(normals[normals.len() - 1], curve(pair[0]), curve(pair[1])));
    }
    normals
}

fn knot(u: f64) -> (DVec3, DVec3) {
    let (radius, rate) = (0.6 + 0.3 * (7.0 * u).cos(), -2.1 * (7.0 * u).sin());
    let (sin, cos) = (2.0 * u).sin_cos();
    let tangent = dvec3(rate * cos - 2.0 * radius * sin, rate * sin + 2.0 * radius * cos, 2.1 * (7.0 * u).cos());
    (dvec3(radius * cos, radius * sin, 0.3 * (7.0 * u).sin()), tangent.normalize())
}

#[test]
fn double_reflection_is_of_fourth_order_on_the_torus_knot() {
    let exact = transported(knot, DVec3::X, 16_384);
    for (count, expected) in [(64, 5.10e-3), (128, 3.24e-4), (256, 2.03e-5), (512, 1.27e-6), (1024, 7.96e-8)] {
        let pairs = transported(knot, DVec3::X, count).into_iter().zip(exact.iter().step_by(16_384 / count as usize));
        near(pairs.map(|(normal, exact)| normal.distance(*exact)).fold(0.0, f64::max), expected, 0.02 * expected);
    }
}

fn helix(u: f64) -> (DVec3, DVec3) {
    (dvec3(10.0 * u.cos(), 10.0 * u.sin(), u), dvec3(-10.0 * u.sin(), 10.0 * u.cos(), 1.0).normalize())
}

#[test]
fn on_a_helix_the_frame_turns_against_the_frenet_normal() {
    for (u, normal) in steps(0.0, TAU, 32).into_iter().zip(transported(helix, -DVec3::X, 32)) {
        let (frenet, angle) = (-dvec3(u.cos(), u.sin(), 0.0), -u / 101f64.sqrt());
        same_place(normal, frenet * angle.cos() + helix(u).1.cross(frenet) * angle.sin(), 2e-8);
    }
    let lap = through(|u| helix(u).0, &steps(0.0, TAU, 64), false);
    let (level, minimal) = (path(&lap, FrameMode::Level), path(&lap, FrameMode::MinimalTwist));
    near(level.length(), TAU * 101f64.sqrt(), 1e-4);
    near(level.at(0.0).roll_to(minimal.at(0.0).up), 0.0, 1e-12);
    near(level.at(level.length()).roll_to(minimal.at(level.length()).up).to_degrees(), -35.8213, 1e-3);
    assert!(steps(0.0, level.length(), 99).iter().all(|&s| level.at(s).left.z.abs() < 1e-5));
}

#[test]
fn a_loop_spreads_its_closing_angle_evenly() {
    let looped = through(|u| knot(u).0 * 20.0, &steps(0.0, TAU, 256)[..256], true);
    let mut opened = Spline { closed: false, ..looped.clone() };
    opened.points.push(looped.points[0]);
    let (looped, opened) = (path(&looped, FrameMode::MinimalTwist), path(&opened, FrameMode::MinimalTwist));
    same_place(looped.at(looped.length()).up, looped.at(0.0).up, 1e-6);
    let added = |share: f64| opened.at(opened.length() * share).roll_to(looped.at(looped.length() * share).up);
    assert!(added(1.0).abs() > 0.1);
    near(added(0.25), added(1.0) / 4.0, 1e-4);
}

#[test]
fn a_vertical_spline_falls_back_to_minimal_twist_from_world_x() {
    same_place(path(&poly(&[[0.0; 3], [0.0, 0.0, 5.0]], false), FrameMode::Level).at(2.0).up, DVec3::X, 1e-12);
    let looping =
        path(&through(|u| dvec3(u.sin(), 0.0, 1.0 - u.cos()) * 5.0, &steps(0.0, TAU, 16), false), FrameMode::Level);
    assert!(steps(0.0, looping.length(), 50).iter().all(|&s| looping.at(s).left.distance(DVec3::Y) < 1e-9));
}

#[test]
fn tilt_rolls_about_the_tangent() {
    let mut spline = line(10.0);
    spline.points[1].tilt = PI / 2.0;
    let path = path(&spline, FrameMode::Level);
    same_place(path.at(5.0).up, dvec3(0.0, -FRAC_1_SQRT_2, FRAC_1_SQRT_2), 1e-9);
    same_place(path.at(10.0).left, DVec3::Z, 1e-9);
}

#[test]
fn conforming_ignores_bridges_and_counts_misses() {
    let ground = ground(&[([-1.0, 30.0], [-4.0, 0.1, 0.0]), ([8.0, 12.0], [2.1, 0.0, 0.0])]);
    let path = Path::new(&line(40.0), &PathOptions { ground: Some(&ground), conform: true, ..PathOptions::default() })
        .unwrap();
    same_place(path.at(10.0 * 1.01f64.sqrt()).position, dvec3(10.0, 0.0, -3.0), 1e-5);
    same_place(path.at(path.length()).position, dvec3(40.0, 0.0, 0.0), 1e-9);
    let [(distance, message)] = path.notes() else { panic!("{:?}", path.notes()) };
    near(*distance, 30.5, 1.5);
    assert!(message.starts_with("32 of 129 samples found no ground"), "{message}");
}

/// The heights at X = 10, 30, 50, 70 and 90 of a level line that conforms, which must be the same drawn either way.
fn conformed(height: f64, ground: &Ground) -> [f64; 5] {
    let options = PathOptions { ground: Some(ground), conform: true, ..PathOptions::default() };
    let line = poly(&[[0.0, 0.0, height], [100.0, 0.0, height]], false);
    let [there, back] = [line.clone(), line.flipped()].map(|line| {
        let path = Path::new(&line, &options).unwrap();
        let places: Vec<DVec3> = steps(0.0, path.length(), 4000).iter().map(|&at| path.at(at).position).collect();
        let nearest = |x: f64| places.iter().min_by(|a, b| (a.x - x).abs().total_cmp(&(b.x - x).abs())).unwrap();
        [10.0, 30.0, 50.0, 70.0, 90.0].map(|x| nearest(x).z.round())
    });
    assert_eq!(there, back);
    there
}

#[test]
fn conforming_follows_the_surface_over_hills_and_bridges_and_through_tunnels() {
    let level = |from: f32, to: f32, height: f32| ([from, to], [height, 0.0, 0.0]);
    let (plain, hill) =
        (level(-1.0, 101.0, 0.0), [([20.0, 50.0], [-6.0, 0.3, 0.0]), ([50.0, 80.0], [24.0, -0.3, 0.0])]);
    let banks = [level(-1.0, 20.0, 0.0), level(80.0, 101.0, 0.0)];
    let valley = [([20.0, 50.0], [6.0, -0.3, 0.0]), ([50.0, 80.0], [-24.0, 0.3, 0.0])];
    let planks: Vec<_> = (20..80).map(|x| level(x as f32, x as f32 + 0.6, 0.0)).collect();
    for (case, height, patches, expected) in [
        ("a hill", 0.0, [&banks[..], &hill].concat(), [0.0, 3.0, 9.0, 3.0, 0.0]),
        ("a hill that stands on a plain", 0.0, [&[plain][..], &hill].concat(), [0.0, 3.0, 9.0, 3.0, 0.0]),
        ("a line far under the ground", -80.0, [&banks[..], &hill].concat(), [0.0, 3.0, 9.0, 3.0, 0.0]),
        (
            "a line wholly inside a hillside",
            0.0,
            vec![plain, ([-1.0, 101.0], [5.0, 0.4, 0.0])],
            [9.0, 17.0, 25.0, 33.0, 41.0],
        ),
        ("a line between the sea bed and the land", 5.0, vec![plain, level(-1.0, 101.0, 9.0)], [9.0; 5]),
        ("a tunnel", 0.0, vec![plain, level(25.0, 75.0, 5.0), level(25.0, 75.0, 12.0)], [0.0; 5]),
        ("a bridge that crosses at the line's height", 6.0, vec![plain, level(45.0, 55.0, 6.0)], [0.0; 5]),
        ("an arched bridge", 0.0, [&banks[..], &valley, &hill].concat(), [0.0, 3.0, 9.0, 3.0, 0.0]),
        ("a bridge of planks", -3.0, [&banks[..], &valley, &planks].concat(), [0.0; 5]),
        ("a line drawn on a viaduct", 9.0, vec![plain, level(-1.0, 101.0, 9.0)], [9.0; 5]),
        ("a line drawn under it", 1.0, vec![plain, level(-1.0, 101.0, 9.0)], [0.0; 5]),
    ] {
        assert_eq!(conformed(height, &ground(&patches)), expected, "{case}");
    }
}

#[test]
fn the_tracks_own_ground_comes_before_whatever_lies_on_it() {
    let mut ground = ground(&[([-1.0, 101.0], [0.0; 3])]);
    let corners = [[-1.0, -9.0], [300.0, 0.0], [-1.0, 9.0]].map(|[x, y]| glam::vec3(x, y, 1.0));
    ground.terrain.push(Terrain::new(corners.into(), vec![[0, 1, 2]], DVec3::ZERO).unwrap().into_minor().into());
    assert_eq!(conformed(2.0, &ground), [0.0; 5]);
}

#[test]
fn the_surface_frame_takes_the_ground_normal() {
    let ground = ground(&[([-1.0, 30.0], [-1.0, 0.0, 0.25])]);
    let options = PathOptions { ground: Some(&ground), frame: FrameMode::Surface, ..PathOptions::default() };
    let frame = Path::new(&line(10.0), &options).unwrap().at(3.0);
    same_place(frame.up, dvec3(0.0, -0.25, 1.0).normalize(), 1e-6);
    same_place(frame.position, DVec3::X * 3.0, 1e-9);
}

#[test]
fn rational_nurbs_make_an_exact_arc() {
    let mut arc = poly(&[[10.0, 0.0, 0.0], [10.0, 10.0, 0.0], [0.0, 10.0, 0.0]], false);
    arc.basis = Basis::Nurbs { order: 3, endpoint: true, bezier: false };
    arc.points[1].weight = FRAC_1_SQRT_2;
    let path = path(&arc, FrameMode::Level);
    near(path.length(), 5.0 * PI, 1e-4);
    steps(0.0, path.length(), 40).iter().for_each(|&s| near(path.at(s).position.length(), 10.0, 2e-5));
}

#[test]
fn a_closed_uniform_nurbs_passes_the_one_four_one_blend_of_its_points() {
    let mut ring = poly(&[[6.0, 0.0, 0.0], [0.0, 6.0, 0.0], [-6.0, 0.0, 0.0], [0.0, -6.0, 0.0]], true);
    ring.basis = Basis::Nurbs { order: 4, endpoint: false, bezier: false };
    let bezier = ring.to_bezier();
    assert_eq!(bezier.points.len(), 4);
    same_place(bezier.points[0].position, dvec3(0.0, 4.0, 0.0), 1e-12);
    same_place(bezier.points[0].left, dvec3(2.0, 4.0, 0.0), 1e-12);
}

#[test]
fn an_offset_line_is_measured_along_itself_and_mitred_at_corners() {
    let ring = path(&circle(10.0), FrameMode::Level);
    near(ring.offset(2.0, 0.0, true).length(), TAU * 8.0, 1e-3);
    near(ring.offset(-2.0, 1.0, true).length(), TAU * 12.0, 1e-3);
    let square =
        path(&poly(&[[0.0; 3], [10.0, 0.0, 0.0], [10.0, 10.0, 0.0], [0.0, 10.0, 0.0]], true), FrameMode::Level);
    for (side, length) in [(3.0, 16.0), (-1.0, 48.0)] {
        let offset = square.offset(side, 0.0, true);
        near(offset.length(), length, 1e-9);
        same_place(offset.at(0.0).position, dvec3(side, side, 0.0), 1e-9);
    }
}

#[test]
fn an_offset_tighter_than_a_bend_loses_its_loop() {
    let parabola = path(&through(|x| dvec3(x, x * x / 2.0, 0.0), &[-6.0, 0.0, 6.0], false), FrameMode::Level);
    let offset = parabola.offset(3.0, 0.0, true);
    assert_eq!(offset.notes().len(), 1);
    // The two sides of the offset of y = x²/2 by d cross on the axis at y = (1 + d²)/2.
    same_place(offset.at(offset.length() / 2.0).position, dvec3(0.0, 5.0, 0.0), 5e-3);
}
