//! Filling junctions by rule.

use glam::{DVec2, DVec3, Vec3Swizzles, dvec3};
use serde_json::{Value, json};
use trackside_spline::mesh::PolyMesh;
use trackside_spline::{Layout, Spline, Style, presets};

use crate::fixtures::*;
use crate::junctions::{Scene, across, bed, style};

fn rods(side: f64) -> Value {
    let mirror = if side == 0.0 { "off" } else { "both" };
    json!({ "name": "Rods", "kind": "extrusion", "side_offset": side, "mirror": mirror, "extrusion": { "source": "rod" } })
}

fn crossing(layer: &str, number: u32) -> Value {
    json!({ "at": "crossing", "layer": layer, "number": number })
}

/// Two curves with a bed and one more layer. The first runs along X, and has the rule.
fn meeting(layer: Value, rule: Value, other: Spline) -> Scene {
    let ruled = style(json!({ "layers": [bed(), layer], "junctions": { "rules": [rule] } }));
    Scene::new(&[(&ruled, across(0.0, 0.0)), (&style(json!({ "layers": [bed(), layer] })), other)])
}

fn layers(mut layout: Layout, wanted: &[usize]) -> Layout {
    layout.parts.retain(|part| wanted.contains(&part.layer));
    layout
}

fn second_layer(scene: &Scene, curve: usize) -> PolyMesh {
    merged(&layers(scene.build(curve), &[1]))
}

/// The centres of the faces that close the ends of rods, but for those at the ends of the curve.
fn ends(mesh: &PolyMesh) -> Vec<DVec3> {
    let is_cap =
        |&face: &usize| mesh.face(face).all(|corner| mesh.sharp[corner]) && mesh.face_normal(face).z.abs() < 0.5;
    let span = |face: usize| mesh.face(face).map(|corner| mesh.corners[corner] / 4).collect::<Vec<_>>();
    let caps =
        (0..mesh.face_starts.len()).filter(is_cap).filter(|&face| span(face).iter().all(|&ring| ring == span(face)[0]));
    let centres = caps.map(|face| mesh.face(face).map(|corner| mesh.place(corner)).sum::<DVec3>() / 4.0);
    let mut inner: Vec<DVec3> = centres.filter(|centre| centre.length() < 19.0).collect();
    inner.sort_by(|a, b| a.x.total_cmp(&b.x));
    inner
}

#[track_caller]
fn assert_xs(points: &[DVec3], expected: &[f64]) {
    assert_eq!(points.len(), expected.len(), "{points:?}");
    points.iter().zip(expected).for_each(|(point, &x)| near(point.x, x, 1e-3));
}

#[test]
fn rails_meet_at_the_exact_crossings_of_their_lines() {
    let between = json!({ "layer": "Rods", "start": crossing("Rods", 0), "end": crossing("Rods", 1) });
    let scene = meeting(rods(0.7175), json!({ "connections": [between] }), across(30.0, 0.0));
    assert_xs(&ends(&second_layer(&scene, 0)), &[-5.2, -5.2, -2.678, -0.192, 0.192, 2.678, 5.2, 5.2]);

    let left =
        json!({ "layer": "Rods", "side": "left", "start": { "offset": 1 }, "end": { "at": "cut_end", "offset": 2 } });
    let scene = meeting(rods(0.7175), json!({ "margin": 0.4, "connections": [left] }), across(90.0, 0.0));
    let found = ends(&second_layer(&scene, 0));
    assert_xs(&found, &[-3.0, -3.0, -2.0, 1.0, 3.0, 3.0]);
    near(found[2].y, 0.7175, 1e-6);
}

#[test]
fn cut_start_to_cut_end_continues_the_layer_and_equal_anchors_give_nothing() {
    let whole = merged(&Scene::new(&[(&style(json!({ "layers": [bed(), rods(0.0)] })), across(0.0, 0.0))]).build(0));
    assert_eq!(merged(&meeting(rods(0.0), json!({ "connections": [{}] }), across(30.0, 0.0)).build(0)), whole);
    let scene = meeting(rods(0.0), json!({ "connections": [{ "end": {} }] }), across(90.0, 0.0));
    assert_xs(&ends(&second_layer(&scene, 0)), &[-2.6, 2.6]);
}

#[test]
fn sub_curves_follow_the_curve_and_keep_spacing_and_uv_phase() {
    let part = json!({ "connections": [{ "start": { "offset": 1.1 }, "end": { "at": "crossing", "offset": 0.7 } }] });
    for (mode, per_metre) in [("tile", 1.0), ("fit", 1.0 / 40.0)] {
        let mut layer = rods(0.0);
        layer["extrusion"] = json!({ "source": "rod", "uv_mode": mode, "caps": false });
        let mesh = second_layer(&meeting(layer, part.clone(), across(90.0, 0.0)), 0);
        for corner in 0..mesh.corners.len() {
            near(mesh.attributes[0].value(corner)[0].into(), (mesh.place(corner).x + 20.0) * per_metre, 1e-4);
        }
    }

    let posts = json!({ "modules": { "sources": [{ "source": "rod" }], "shape": "point", "spacing": 0.7 } });
    let placed: Vec<DVec3> =
        instances(&meeting(posts, part.clone(), across(90.0, 0.0)).build(0)).iter().map(|at| at.translation).collect();
    let kept = |x: &f64| x.abs() > 2.6 || (-1.5..0.7).contains(x);
    assert_xs(&placed, &(0..58).map(|post| 0.7 * f64::from(post) - 20.0).filter(kept).collect::<Vec<_>>());

    let ruled = style(json!({ "layers": [bed(), rods(0.0)], "junctions": { "rules": [part] } }));
    let scene = Scene::new(&[(&ruled, circle(10.0)), (&ruled, poly(&[[0.0, 5.0, 0.0], [0.0, 15.0, 0.0]], false))]);
    let ring = second_layer(&scene, 0);
    ring.positions.iter().for_each(|at| near((at.xy().length() - 10.0).abs(), 0.05, 1e-4));
    assert_eq!(ends(&ring).len(), 4);
}

#[test]
fn halfway_ends_coincide_and_face_other_lies_along_the_other_curve() {
    let to_crossing = |face: &str| {
        let rule =
            json!({ "connections": [{ "curve": "both", "layer": "Rods", "end": crossing("", 0), "end_face": face }] });
        let scene = meeting(rods(0.0), rule, across(30.0, 0.0));
        [0, 1].map(|curve| {
            second_layer(&scene, curve).positions.into_iter().filter(|at| at.length() < 0.5).collect::<Vec<_>>()
        })
    };
    let [own, other] = to_crossing("halfway");
    assert_eq!((own.len(), other.len()), (4, 4));
    for point in &own {
        near(point.y.abs(), 0.05, 1e-6);
        near(other.iter().map(|at| at.distance(*point)).fold(f64::MAX, f64::min), 0.0, 1e-4);
    }
    let [own, _] = to_crossing("face_other");
    own.iter().for_each(|point| near(point.xy().perp_dot(DVec2::from_angle(30f64.to_radians())), 0.0, 1e-6));
    assert_xs(&to_crossing("unchanged")[0], &[0.0; 4]);

    // At 3° the plane would be 19 widths long.
    let rule = json!({ "connections": [{ "layer": "Rods", "end": crossing("", 0), "end_face": "face_other" }] });
    let reach = second_layer(&meeting(rods(0.0), rule, across(3.0, 0.0)), 0).bounds().max.x;
    near(reach, 0.5, 1e-6);
}

#[test]
fn links_go_straight_or_on_a_cubic_with_handles_a_third_of_the_chord() {
    let link = |course: &str| {
        let scene =
            meeting(rods(0.0), json!({ "connections": [{ "layer": "Rods", "course": course }] }), across(90.0, 0.0));
        let mesh = second_layer(&scene, 0);
        let centres = mesh.positions.chunks(4).map(|ring| (ring.iter().sum::<DVec3>() / 4.0).xy());
        centres.filter(|at| at.y > 1e-6).collect::<Vec<_>>()
    };
    let (from, to) = (DVec2::new(-2.6, 0.0), DVec2::new(0.0, 2.6));
    link("straight").iter().for_each(|at| near((*at - from).perp_dot(to - from), 0.0, 1e-3));
    let handle = from.distance(to) / 3.0;
    let hull = [from, from + DVec2::X * handle, to - DVec2::Y * handle, to];
    let cubic = |t: f64| {
        (0..4).map(|i| hull[i] * [1.0, 3.0, 3.0, 1.0][i] * t.powi(i as i32) * (1.0 - t).powi(3 - i as i32)).sum()
    };
    let (smooth, exact): (_, Vec<DVec2>) = (link("smooth"), steps(0.0, 1.0, 5000).into_iter().map(cubic).collect());
    assert!(smooth.len() > 15 && smooth[smooth.len() - 1].distance(to) < 1e-3);
    smooth.iter().for_each(|at| near(exact.iter().map(|on| on.distance(*at)).fold(f64::MAX, f64::min), 0.0, 1e-3));
}

#[test]
fn a_linked_barrier_has_no_caps_at_the_link() {
    let sources =
        json!([{ "source": "4" }, { "source": "rod", "role": "start_cap" }, { "source": "rod", "role": "end_cap" }]);
    let layer = json!({ "name": "Barrier", "modules": { "sources": sources } });
    let scene =
        meeting(layer, json!({ "connections": [{ "layer": "Barrier", "course": "smooth" }] }), across(90.0, 0.0));
    for curve in 0..2 {
        assert_eq!(scene.build(curve).pieces.iter().filter(|piece| piece.index.is_none()).count(), 3);
    }
}

#[test]
fn a_placement_stands_at_its_anchor() {
    let placement =
        json!({ "source": "rod", "curve": "other", "layer": "Rods", "side": "right", "anchor": crossing("", 0) });
    let [placed] = instances(&meeting(rods(0.5), json!({ "placements": [placement] }), across(90.0, 0.0)).build(0))[..]
    else {
        panic!()
    };
    same_place(placed.translation, dvec3(0.5, 0.0, 0.0), 1e-6);
    same_place(placed.x_axis, DVec3::Y, 1e-6);
    same_place(placed.y_axis, DVec3::X, 1e-6);
}

#[test]
fn the_first_rule_that_matches_is_used() {
    let stem = |y: [f64; 2]| poly(&y.map(|y| [0.0, y, 0.0]), false);
    for (condition, other, matches) in [
        (json!({ "min_angle": 20, "max_angle": 40 }), across(30.0, 0.0), true),
        (json!({ "min_angle": 20, "max_angle": 40 }), across(150.0, 0.0), false),
        (json!({ "count_crossings": true, "crossings": 1 }), across(90.0, 0.0), true),
        (json!({ "count_crossings": true, "crossings": 1 }), stem([9.0, 0.0]), false),
        (json!({ "other_curve": "ends" }), stem([9.0, 0.0]), true),
        (json!({ "other_curve": "ends" }), stem([0.0, 9.0]), false),
        (json!({ "this_curve": "starts" }), stem([0.0, 9.0]), false),
        (json!({ "other_layer": "Rails" }), across(90.0, 0.0), false),
    ] {
        let rules = json!([condition, { "connections": [{}] }]);
        let ruled = style(json!({ "layers": [bed(), rods(0.0)], "junctions": { "rules": rules } }));
        let scene = Scene::new(&[(&ruled, across(0.0, 0.0)), (&style(json!({ "layers": [bed()] })), other)]);
        assert_eq!(ends(&second_layer(&scene, 0)).len(), if matches { 2 } else { 0 }, "{rules}");
    }
}

#[test]
fn a_deleted_layer_or_a_missing_crossing_skips_one_connection_with_a_warning() {
    let connections = json!([{ "layer": "Gone" }, { "layer": "Bed", "end": crossing("Rods", 2) }, { "layer": "Rods" }]);
    let scene = meeting(rods(0.0), json!({ "name": "Mine", "connections": connections }), across(90.0, 0.0));
    assert_eq!(
        scene.build(0).warnings.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "at 17.4 m: the rule \"Mine\", meeting \"1\", skips connection 1: \"0\" has no layer \"Gone\"",
            "at 17.4 m: the rule \"Mine\", meeting \"1\", skips connection 2: there is no crossing 2 with \"Rods\"",
        ]
    );
    assert!(ends(&second_layer(&scene, 0)).is_empty());
}

#[test]
fn the_rail_crossing_leaves_every_flangeway_clear_and_every_rail_borne() {
    let preset = presets::style("rail_crossing").unwrap();
    assert_eq!(Style::from_json(&preset.to_json()).unwrap(), preset);
    for angle in [15.0f64, 30.0, 90.0, 130.0] {
        let scene = Scene::new(&[(&preset, across(0.0, 0.0)), (&preset, across(angle, 0.0))]);
        let heads = [0, 1].map(|curve| {
            assert_eq!(scene.build(curve).warnings, []);
            merged(&layers(scene.build(curve), &[3, 4]))
        });
        let is_under_a_head = |point: DVec2| {
            let tops = heads.iter().flat_map(|mesh| (0..mesh.face_starts.len()).map(move |face| (mesh, face)));
            tops.filter(|(mesh, face)| mesh.face(*face).all(|corner| mesh.place(corner).z > 0.53)).any(
                |(mesh, face)| {
                    mesh.sides(face)
                        .all(|[a, b]| (mesh.place(b) - mesh.place(a)).xy().perp_dot(point - mesh.place(a).xy()) > 0.0)
                },
            )
        };
        let mut supports = [instances(&layers(scene.build(0), &[2])), instances(&scene.build(1))].concat();
        supports.iter_mut().for_each(|support| *support = support.inverse());
        for (way, side) in [0.0, angle]
            .into_iter()
            .flat_map(|turn| [-1.0, 1.0].map(|side| (DVec2::from_angle(turn.to_radians()), side)))
        {
            let line =
                |offset: f64| steps(-12.01, 12.0, 240).into_iter().map(move |s| way * s + way.perp() * offset * side);
            assert!(!line(0.7175 - 0.0225).any(is_under_a_head), "{angle}");
            // The tread drops only into the two flangeways that it crosses, each 45 mm wide between rounded heads.
            let unborne = line(0.745).filter(|&point| !is_under_a_head(point)).count() as f64 * 0.1;
            assert!(unborne <= 2.0 * 0.053 / angle.to_radians().sin() + 0.2, "{angle}: {unborne}");
            for point in line(0.7535) {
                let local = supports.iter().map(|support| support.transform_point3(point.extend(0.16)));
                assert!(local.into_iter().any(|at| at.y.abs() < 1.25 && at.x.abs() < 0.6), "{angle}: {point}");
            }
        }
    }
}

#[test]
fn the_barrier_presets_join_a_stem_and_open_for_a_path() {
    let wall = presets::style("barrier_t_junction").unwrap();
    for ys in [[12.0, -0.4], [-0.4, 12.0], [12.0, 0.0]] {
        for through in 0..2 {
            let mut curves = [(&wall, across(0.0, 0.0)), (&wall, poly(&ys.map(|y| [3.0, y, 0.0]), false))];
            curves.rotate_left(through);
            let scene = Scene::new(&curves);
            let [pier] = instances(&scene.build(through))[..] else { panic!("{ys:?}") };
            same_place(pier.translation, DVec3::X * 3.0, 1e-6);
            near(merged(&scene.build(1 - through)).bounds().min.y, 0.0, 1e-3);
            assert_eq!(scene.build(through).pieces.len(), 13);
        }
    }

    let (rail, path) = (presets::style("barrier_opening").unwrap(), style(json!({ "layers": [bed()] })));
    let scene = Scene::new(&[(&path, across(90.0, 0.0)), (&rail, across(0.0, 0.0))]);
    near(volume(&merged(&scene.build(0))), 40.0 * 2.6 * 0.3, 1e-3);
    assert_eq!(scene.build(1).pieces.iter().filter(|piece| piece.index.is_none()).count(), 4);
    assert!(merged(&scene.build(1)).positions.iter().all(|at| at.x.abs() > 2.3));
}
