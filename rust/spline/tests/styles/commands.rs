use glam::{DVec3, dvec3};
use trackside_spline::Spline;
use trackside_spline::curve::{Basis, trace};
use trackside_spline::path::{Path, PathOptions};
use trackside_spline::style::FrameMode;

use crate::fixtures::*;

fn path(spline: &Spline) -> Path {
    Path::new(spline, &PathOptions::default()).unwrap()
}

fn banked_hairpin() -> Spline {
    let mut spline = hairpin();
    spline.points.iter_mut().for_each(|point| point.tilt = 0.3);
    spline
}

#[test]
fn flipping_keeps_shape_and_banking() {
    let (forwards, backwards) = (path(&banked_hairpin()), path(&banked_hairpin().flipped()));
    for s in steps(0.0, forwards.length(), 20) {
        let (a, b) = (forwards.at(s), backwards.at(forwards.length() - s));
        same_place(a.position, b.position, 1e-6);
        same_place(a.up, b.up, 1e-6);
    }
}

#[test]
fn splitting_and_joining_change_no_shape() {
    let whole = path(&hairpin());
    let [first, second] = &hairpin().split(30.0).unwrap()[..] else { panic!() };
    near(path(first).length(), 30.0, 1e-3);
    near(path(first).length() + path(second).length(), whole.length(), 1e-5);
    for joined in [first.joined(second), first.joined(&second.flipped()), second.joined(first)] {
        let joined = path(&joined.unwrap());
        steps(0.0, whole.length(), 20)
            .iter()
            .for_each(|&s| same_place(joined.at(s).position, whole.at(s).position, 1e-5));
    }
    assert!(hairpin().split(0.0).is_err() && hairpin().split(99.0).is_err() && hairpin().split(f64::NAN).is_err());
    assert!(circle(1.0).joined(first).is_err());
}

#[test]
fn a_loop_opens_where_it_is_split_and_closes_again() {
    let [opened] = &circle(10.0).split(5.0).unwrap()[..] else { panic!() };
    assert!(!opened.closed);
    same_place(opened.points[0].position, dvec3(0.5f64.cos(), 0.5f64.sin(), 0.0) * 10.0, 1e-3);
    let closed = opened.closed();
    assert!(closed.closed && closed.points.len() == 65);
    near(path(&closed).length(), path(&circle(10.0)).length(), 1e-5);
}

#[test]
fn attached_ends_share_position_tangent_and_roll() {
    let loose = through(|u| dvec3(-3.0 - 10.0 * u, 17.0 + u * u, 6.0), &[0.0, 1.0, 2.0], false);
    let goal = path(&banked_hairpin()).at(path(&hairpin()).length());
    for (spline, sign) in [(loose.clone(), 1.0), (loose.flipped(), -1.0)] {
        let attached = path(&spline.attached(&banked_hairpin(), [FrameMode::Level; 2]).unwrap());
        let end = attached.at(if sign > 0.0 { 0.0 } else { attached.length() });
        same_place(end.position, goal.position, 1e-9);
        same_place(end.tangent * sign, goal.tangent, 1e-9);
        same_place(end.up, goal.up, 1e-9);
    }
}

#[test]
fn simplifying_drops_points_but_keeps_the_shape_and_the_corners() {
    let dense = through(hairpin_at, &steps(0.0, HAIRPIN_PLAN, 120), false);
    let simple = dense.simplified(0.01);
    assert!(simple.points.len() <= 12, "{}", simple.points.len());
    steps(0.0, HAIRPIN_PLAN, 200).iter().for_each(|&u| assert!(simple.nearest(hairpin_at(u)).unwrap().1 < 0.011));
    let bent = poly(&[[0.0; 3], [1.0, 0.001, 0.0], [2.0, 0.0, 0.0], [2.0, 1.0, 0.0], [2.0, 2.0, 0.0]], false);
    for simple in [bent.simplified(0.01), bent.to_bezier().simplified(0.01)] {
        assert_eq!(
            simple.points.iter().map(|point| point.position.x + point.position.y).collect::<Vec<_>>(),
            [0.0, 2.0, 4.0]
        );
    }
    assert_eq!(bent.simplified(0.01).basis, Basis::Poly);
    assert!(circle(10.0).simplified(0.01).points.len() <= 6);
}

#[test]
fn loose_chords_are_traced_back_to_their_arc() {
    let at = |step: usize| dvec3((0.3 * step as f64).cos(), (0.3 * step as f64).sin(), 0.0) * 12.0;
    let mut pieces = [3, 0, 5, 1, 4, 2].map(|step| [at(step), at(step + 1)]).to_vec();
    pieces[0].reverse();
    pieces.push([DVec3::splat(90.0), DVec3::splat(92.0)]);
    let chains = trace(&pieces);
    assert_eq!(chains.iter().map(|chain| chain.pieces.clone()).collect::<Vec<_>>(), [vec![1, 3, 5, 0, 4, 2], vec![6]]);
    let arc = path(&chains[0].spline);
    steps(0.0, arc.length(), 50).iter().for_each(|&s| near(arc.at(s).position.length(), 12.0, 1e-4));
}

#[test]
fn banking_recovers_tilt_and_radius_from_up_vectors() {
    let banked = line(5.0).banked(&[DVec3::Z, dvec3(0.0, -1.2, 1.6)]);
    near(banked.points[1].radius, 2.0, 1e-12);
    same_place(path(&banked).at(5.0).up, dvec3(0.0, -0.6, 0.8), 1e-9);
}
