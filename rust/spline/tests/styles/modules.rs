use std::sync::Arc;

use glam::{DMat3, DVec3, dvec3};
use serde_json::json;
use trackside_spline::mesh::PolyMesh;
use trackside_spline::{Geometry, Layout, Source, SourceParts};

use crate::fixtures::*;

fn names(layout: &Layout) -> String {
    layout.pieces.iter().map(|piece| piece.source.as_deref().unwrap_or("-")).collect()
}

/// The distance from a point to the hairpin, `height` above it.
fn off_hairpin(point: DVec3, height: f64) -> f64 {
    let u = match (point.x > 21.0, point.y > 8.0) {
        (true, _) => 21.0 + 8.0 * (point.x - 21.0).atan2(8.0 - point.y),
        (false, false) => point.x,
        (false, true) => HAIRPIN_PLAN - point.x,
    };
    point.distance(hairpin_at(u) + DVec3::Z * height)
}

#[test]
fn the_hairpin_takes_seventeen_pieces_that_meet_and_stand_upright_anywhere() {
    for shift in [DVec3::ZERO, dvec3(10_000.0, -10_000.0, 300.0)] {
        let mut spline = hairpin();
        spline.points.iter_mut().flat_map(|p| [&mut p.position, &mut p.left, &mut p.right]).for_each(|p| *p += shift);
        let layout = lay(json!({}), &spline, boxes(&[([0.0; 3], [4.0, 0.2, 1.0])]));
        assert_eq!((layout.pieces.len(), layout.warnings.len()), (17, 0));
        near(layout.pieces[0].stretch, 0.9922, 5e-5);
        near(layout.pieces[16].distances[1], 67.47, 5e-3);

        let mut mesh = merged(&layout);
        mesh.positions.iter_mut().for_each(|position| *position -= shift);
        assert!(widest_joint(&mesh, 4.0, false) < 1e-4);
        let (starts, ends) = (section(&mesh, 0.0), section(&mesh, 4.0));
        same_place(starts[0], DVec3::ZERO, 1e-3);
        same_place(ends[ends.len() - 4], hairpin_at(HAIRPIN_PLAN), 1e-3);
        for post in starts.chunks(2) {
            assert!((post[1] - post[0]).angle_between(DVec3::Z).to_degrees() < 0.01);
        }
        let on_path = |point: DVec3| off_hairpin(point, 0.0) < 1e-3;
        let vertices = mesh.positions.iter().filter(|&&position| on_path(position)).count();
        assert_eq!(vertices * 4, mesh.positions.len(), "one vertex of each section lies on the path");
        for side in (0..mesh.face_starts.len()).flat_map(|face| mesh.sides(face)) {
            let [a, b] = side.map(|corner| mesh.place(corner));
            assert!(!(on_path(a) && on_path(b)) || off_hairpin(a.midpoint(b), 0.0) < 5e-3);
        }
    }
}

#[test]
fn only_bent_pieces_are_cut() {
    assert_eq!(merged(&lay(json!({}), &line(40.0), bar(4.0))).positions.len(), 80);
    let mesh = merged(&lay(json!({}), &circle(8.0), bar(4.0)));
    assert!(is_manifold(&mesh));
    near(volume(&mesh), 0.2 * std::f64::consts::TAU * 8.0, 0.01);
}

#[test]
fn ten_metres_take_three_two_or_two_and_a_half_pieces() {
    for (fit, count, end) in [("stretch", 3, 10.0), ("whole", 2, 8.0), ("trim", 3, 10.0), ("count", 7, 10.0)] {
        let layout = lay(json!({ "fit": fit, "count": 7 }), &line(10.0), bar(4.0));
        let mesh = merged(&layout);
        assert_eq!(layout.pieces.len(), count);
        near(mesh.bounds().max.x, end, 1e-5);
        assert!(is_manifold(&mesh), "a trimmed piece is closed again");
        near(volume(&mesh), 0.2 * end, 1e-5);
        assert_eq!(section(&mesh, 2.0).len(), if fit == "trim" { 4 } else { 0 }, "the UVs are sliced too");
        assert_eq!(layout.warnings.len(), usize::from(fit == "count"));
    }
}

#[test]
fn stretch_minimises_the_logarithm_and_takes_fewer_on_a_tie() {
    let tie = 4.0 * 6f64.sqrt();
    for (length, count) in [(tie - 1e-3, 2), (tie, 2), (tie + 1e-3, 3), (0.5, 1)] {
        assert_eq!(lay(json!({}), &line(length), bar(4.0)).pieces.len(), count);
    }
    assert_eq!(
        lay(json!({}), &line(5.4), bar(4.0)).warnings[0].to_string(),
        "at 0.0 m: pieces are 135% of their length"
    );
}

#[test]
fn gaps_and_caps_are_not_stretched() {
    let sources =
        json!([{ "source": "4" }, { "source": "1", "role": "start_cap" }, { "source": "2", "role": "end_cap" }]);
    let settings = json!({ "sources": sources, "gap": 0.5 });
    let layout = lay(settings.clone(), &line(18.0), bar(4.0));
    assert_eq!(names(&layout), "14442");
    near(layout.pieces[1].stretch, (18.0 - 3.0 - 4.0 * 0.5) / 12.0, 1e-9);
    near(layout.pieces[1].distances[0], 1.5, 1e-9);
    near(layout.pieces[4].distances[0], 16.0, 1e-9);

    let ring = lay(settings.clone(), &circle(10.0), bar(4.0));
    assert_eq!(names(&ring), "4".repeat(14));
    near(ring.pieces[0].stretch, (std::f64::consts::TAU * 10.0 - 14.0 * 0.5) / 56.0, 1e-5);
    let short = lay(settings, &line(3.5), bar(4.0));
    assert!(names(&short) == "4" && short.warnings[0].message.contains("do not fit"));
}

#[test]
fn an_overlap_must_be_less_than_half_a_piece() {
    near(lay(json!({ "gap": -1.0 }), &line(10.0), bar(4.0)).pieces[1].distances[0], 3.0, 1e-9);
    let layer = json!({ "modules": { "sources": [{ "source": "4" }], "gap": -2.0 } });
    assert!(try_build(layer, &line(10.0), &library(bar(4.0))).unwrap_err().to_string().contains("overlaps half"));
}

#[test]
fn an_edited_length_leaves_an_overhang_that_follows_the_end_tangent() {
    let layout = lay(json!({ "sources": [{ "source": "4", "length": 3.0, "start": 0.25 }] }), &line(9.0), bar(4.0));
    let bounds = merged(&layout).bounds();
    assert_eq!((layout.pieces.len(), bounds.min.x, bounds.max.x), (3, -0.25, 9.75));
}

#[test]
fn rigid_pieces_span_chords() {
    let turned = instances(&lay(json!({ "shape": "rigid", "fit": "whole" }), &circle(8.0), bar(4.0)));
    assert_eq!(turned.len(), 12);
    turned.windows(2).for_each(|pair| near(pair[0].x_axis.angle_between(pair[1].x_axis).to_degrees(), 28.955, 1e-3));

    let stretched = instances(&lay(json!({ "shape": "rigid" }), &hairpin(), bar(4.0)));
    same_place(stretched[16].transform_point3(DVec3::X * 4.0), hairpin_at(HAIRPIN_PLAN), 1e-4);
    for pair in stretched.windows(2) {
        same_place(pair[0].transform_point3(DVec3::X * 4.0), pair[1].translation, 1e-4);
        near(pair[0].x_axis.length(), pair[1].x_axis.length(), 1e-6);
        assert!(off_hairpin(pair[1].translation, 0.0) < 1e-3 && pair[1].z_axis == DVec3::Z);
    }
    let trimmed = lay(json!({ "shape": "rigid", "fit": "trim" }), &line(10.0), bar(4.0));
    assert_eq!(
        (instances(&trimmed).len(), merged(&trimmed).bounds().min.x, merged(&trimmed).bounds().max.x),
        (2, 8.0, 10.0)
    );
}

#[test]
fn points_stand_at_their_spacing_or_evenly() {
    let xs = |even: bool, length: f64| -> Vec<f64> {
        let layout = lay(json!({ "shape": "point", "spacing": 3.0, "even": even }), &line(length), bar(1.0));
        instances(&layout).iter().map(|instance| instance.translation.x).collect()
    };
    assert_eq!(xs(false, 10.5), [0.0, 3.0, 6.0, 9.0]);
    assert_eq!(xs(true, 10.0).len(), 4);
    assert_eq!(xs(true, 4.4).len(), lay(json!({}), &line(4.4), bar(3.0)).pieces.len() + 1);
    assert_eq!(xs(true, 11.0), [0.0, 2.75, 5.5, 8.25, 11.0]);
    assert_eq!(lay(json!({ "shape": "point", "even": true }), &circle(10.0), bar(1.0)).pieces.len(), 63);
}

#[test]
fn without_upright_heights_lean_with_the_slope_and_stepped_pieces_stay_level() {
    let ramp = poly(&[[0.0; 3], [6.4, 0.0, -4.8]], false);
    let leaning = section(&merged(&lay(json!({ "upright": false }), &ramp, bar(4.0))), 0.0);
    same_place(leaning[1] - leaning[0], dvec3(0.6, 0.0, 0.8), 1e-6);
    let stepped = merged(&lay(json!({ "stepped": true }), &ramp, bar(4.0)));
    for (piece, height) in stepped.positions.chunks(8).zip([-2.4, -4.8]) {
        piece.iter().step_by(2).for_each(|bottom| near(bottom.z, height, 1e-6));
    }
    let rigid = instances(&lay(json!({ "stepped": true, "shape": "rigid" }), &ramp, bar(3.2)));
    same_place(rigid[1].translation, dvec3(3.2, 0.0, -4.8), 1e-6);
    same_place(rigid[1].x_axis, DVec3::X, 1e-6);
}

#[test]
fn rigid_islands_keep_their_size_and_stand_by_their_centres() {
    let mut mesh = boxes(&[([0.0, -0.1, 0.5], [4.0, 0.1, 0.8]), ([1.5, -0.25, 0.0], [2.5, 0.25, 1.0])]);
    mesh.rigid = (0..16).map(|vertex| vertex >= 8).collect();
    let laid = merged(&lay(json!({ "fit": "count", "count": 12 }), &hairpin(), mesh));
    let (backs, fronts) = (section(&laid, 1.5), section(&laid, 2.5));
    let is_post = |points: &&[DVec3]| (points[1].z - points[0].z - 1.0).abs() < 1e-5;
    let posts: Vec<_> = laid.positions.windows(8).filter(|post| post.chunks(2).all(|pair| is_post(&pair))).collect();
    assert_eq!(posts.len(), 12);
    for (index, post) in posts.iter().enumerate() {
        assert!(backs.contains(&post[0]) && fronts.contains(&post[4]));
        near(post[0].distance(post[4]), 1.0, 1e-5);
        near(post[0].z, post[4].z, 1e-5);
        same_place(post[0].midpoint(post[6]), hairpin_at((index as f64 + 0.5) * HAIRPIN_PLAN / 12.0), 1e-3);
    }
}

#[test]
fn normals_follow_the_bend_and_the_shear() {
    let mesh = merged(&lay(json!({}), &hairpin(), bar(4.0)));
    for face in 0..mesh.face_starts.len() {
        let mean: DVec3 = mesh.face(face).map(|corner| mesh.normals[corner].as_dvec3()).sum();
        assert!(mean.angle_between(mesh.face_normal(face)).to_degrees() < 0.5);
    }
    let custom = PolyMesh { normals: vec![glam::vec3(0.0, 0.6, 0.8); 24], ..bar(4.0) };
    let turned = merged(&lay(json!({}), &poly(&[[0.0; 3], [0.0, 8.0, 0.0]], false), custom));
    turned.normals.iter().for_each(|normal| same_place(normal.as_dvec3(), dvec3(-0.6, 0.0, 0.8), 1e-6));
}

#[test]
fn runs_meet_on_the_bisecting_plane_or_at_a_corner_module() {
    let corner = poly(&[[0.0; 3], [8.0, 0.0, 0.0], [8.0, 12.0, 0.0]], false);
    let mesh = merged(&lay(json!({}), &corner, bar(4.0)));
    assert!(widest_joint(&mesh, 4.0, false) < 1e-5);
    same_place(section(&mesh, 4.0)[4], dvec3(8.1, -0.1, 0.0), 1e-5);
    near(volume(&mesh), 0.2 * 20.0, 1e-5);

    let sources = json!([{ "source": "3" }, { "source": "it", "role": "corner" }]);
    let layout = lay(json!({ "sources": sources }), &corner, boxes(&[([-0.5, -0.5, 0.0], [0.5, 0.5, 2.0])]));
    assert_eq!(names(&layout), "333itit3333");
    near(volume(&merged(&layout)), 0.2 * 19.0 + 2.0, 1e-5);
    let rigid = lay(json!({ "sources": sources, "shape": "rigid" }), &corner, bar(1.0));
    let post = instances(&rigid).pop().unwrap();
    same_place(post.transform_point3(DVec3::X * 0.5), dvec3(8.0, 0.0, 0.0), 1e-6);
    same_place(post.x_axis, dvec3(1.0, 1.0, 0.0).normalize(), 1e-6);
}

#[test]
fn a_slight_break_starts_no_new_run() {
    for (degrees, count) in [(14f64, 3), (16.0, 4)] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let layout =
            lay(json!({}), &poly(&[[0.0; 3], [6.0, 0.0, 0.0], [6.0 + 6.0 * cos, 6.0 * sin, 0.0]], false), bar(4.0));
        assert_eq!(layout.pieces.len(), count);
        assert!(widest_joint(&merged(&layout), 4.0, false) < 1e-5);
    }
}

#[test]
fn variants_cycle_or_follow_their_weights_and_survive_lengthening() {
    let variants = |weights: [f64; 3], order: &str, length: f64| {
        let sources: Vec<_> =
            weights.iter().zip(["1", "2", "3"]).map(|(w, name)| json!({ "source": name, "weight": w })).collect();
        names(&lay(json!({ "sources": sources, "order": order, "shape": "point", "seed": 7 }), &line(length), bar(1.0)))
    };
    assert_eq!(variants([1.0, 0.0, 5.0], "cycle", 4.0), "13131");
    assert_eq!(variants([0.0; 3], "cycle", 4.0), "12312");
    assert!(!variants([1.0, 0.0, 1.0], "random", 500.0).contains('2'));
    for (weights, shares) in [([0.8, 0.4, 0.1], [61.5, 30.8, 7.7]), ([0.0; 3], [33.3; 3])] {
        let drawn = variants(weights, "random", 9999.0);
        assert!(drawn.starts_with(&variants(weights, "random", 100.0)));
        ['1', '2', '3']
            .iter()
            .zip(shares)
            .for_each(|(name, share)| near(drawn.matches(*name).count() as f64 / 100.0, share, 2.0));
    }
}

#[test]
fn an_override_swaps_or_removes_one_piece() {
    let overrides = json!([{ "piece": 1, "source": "2" }, { "piece": 2 }, { "spline": 1, "piece": 0 }]);
    let layout = lay(json!({ "sources": [{ "source": "4" }], "overrides": overrides }), &line(14.0), bar(4.0));
    assert_eq!(names(&layout), "42-4");
    near(volume(&merged(&layout)), 0.2 * 10.0, 1e-5);
}

#[test]
fn jitter_is_uniform_within_its_limits() {
    let posts = instances(&lay(json!({ "shape": "point", "jitter": [0, 0, 10] }), &line(2000.0), bar(1.0)));
    let yaws: Vec<f64> = posts.iter().map(|post| post.x_axis.y.asin().to_degrees()).collect();
    assert!(yaws.iter().all(|yaw| yaw.abs() <= 10.0) && posts.iter().all(|post| post.z_axis == DVec3::Z));
    near(yaws.iter().sum::<f64>() / 2001.0, 0.0, 0.5);
    near(yaws.iter().map(|yaw| yaw.abs()).sum::<f64>() / 2001.0, 5.0, 0.25);
    same_place(posts[7].translation, DVec3::X * 7.0, 1e-6);
}

#[test]
fn wires_hang_between_named_anchors() {
    let anchors = [("top".to_owned(), dvec3(0.0, 0.5, 6.0))].into();
    let mut library = library(bar(1.0));
    library.insert(
        "pole".into(),
        Arc::new(Source::new(SourceParts { meshes: vec![bar(0.2)], anchors, ..SourceParts::default() }).unwrap()),
    );
    let wired = |wire| {
        let modules = json!({ "sources": [{ "source": "pole" }], "shape": "point", "spacing": 10, "wires": [wire] });
        try_build(json!({ "modules": modules }), &line(20.0), &library)
    };
    let bounds = merged(&wired(json!({ "anchor": "top", "sag": 0.05, "radius": 0.001 })).unwrap()).bounds();
    same_place(bounds.min, dvec3(0.0, 0.5, 5.5), 2e-3);
    same_place(bounds.max, dvec3(20.0, 0.5, 6.0), 2e-3);
    let stretched = instances(&wired(json!({ "anchor": "top", "source": "2" })).unwrap());
    same_place(stretched[1].transform_point3(DVec3::X * 2.0), dvec3(20.0, 0.5, 6.0), 1e-6);
    assert!(
        wired(json!({ "anchor": "tip" })).unwrap_err().to_string().contains("no module has an anchor named \"tip\"")
    );
}

#[test]
fn the_forward_axis_and_quarter_turns_come_before_measuring() {
    let along_y = bar(4.0).checked().unwrap().transformed(DMat3::from_rotation_z(std::f64::consts::FRAC_PI_2));
    for module in [json!({ "source": "it", "forward": "y" }), json!({ "source": "it", "pre_rotation": [0, 0, 3] })] {
        let laid = merged(&lay(json!({ "sources": [module] }), &line(4.0), along_y.clone()));
        laid.positions.iter().zip(bar(4.0).positions).for_each(|(laid, modelled)| same_place(*laid, modelled, 1e-6));
    }
}

#[test]
fn a_concave_face_is_cut_without_filling_its_notch() {
    let outline = [[0.0, 0.0], [4.0, 0.0], [4.0, 0.2], [0.5, 0.2], [0.5, 0.8], [4.0, 0.8], [4.0, 1.0], [0.0, 1.0]];
    let positions = outline.map(|[x, z]| dvec3(x, 0.0, z)).into();
    let face = PolyMesh { positions, face_starts: vec![0], corners: (0..8).collect(), ..PolyMesh::default() };
    let mesh = merged(&lay(json!({ "fit": "trim" }), &line(3.0), face));
    let sides = (0..mesh.face_starts.len()).flat_map(|face| mesh.sides(face));
    near(sides.map(|[a, b]| -mesh.place(a).cross(mesh.place(b)).y / 2.0).sum(), 3.0 - 2.5 * 0.6, 1e-6);
}

#[test]
fn keys_change_only_for_the_parts_that_an_edit_reaches() {
    let keys = |end: [f64; 3], fit: &str| -> Vec<_> {
        let spline = poly(&[[0.0; 3], [1900.0, 0.0, 0.0], end], false);
        let key = |part: &trackside_spline::Part| match &part.geometry {
            Geometry::Mesh(surface) => (surface.topology_key, surface.vertices_key),
            Geometry::Instances(_) => unreachable!(),
        };
        lay(json!({ "fit": fit }), &spline, bar(4.0)).parts.iter().map(key).collect()
    };
    let (before, after) = (keys([2000.0, 0.0, 0.0], "whole"), keys([2000.0, 5.0, 0.0], "whole"));
    assert!(before.len() == 3 && before[..2] == after[..2] && before[2].1 != after[2].1);
    let (before, after) = (keys([2000.0, 0.0, 0.0], "stretch"), keys([2001.0, 0.0, 0.0], "stretch"));
    assert!(before[1].0 == after[1].0 && before[1].1 != after[1].1);
}
