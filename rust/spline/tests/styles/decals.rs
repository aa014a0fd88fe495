use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles, dvec3, vec3};
use serde_json::{Value, json};
use trackside_spline::mesh::PolyMesh;
use trackside_spline::{Ground, Layout, Library, Spline, Style, Surroundings, Terrain, carry_phases};

use crate::fixtures::*;
use crate::junctions::{Scene, across, bed, style};

fn layer(mut decals: Value) -> Value {
    decals.as_object_mut().unwrap().entry("components").or_insert(json!([{ "material": "paint", "width": 0.5 }]));
    json!({ "kind": "decals", "decals": decals })
}

fn among(style: &Style, spline: &Spline, surroundings: &Surroundings) -> Layout {
    Layout::build_among(style, std::slice::from_ref(spline), &Library::new(), surroundings).unwrap()
}

fn on(decals: Value, spline: &Spline, ground: Option<&Ground>) -> Layout {
    among(&style(json!({ "layers": [layer(decals)] })), spline, &Surroundings { ground, ..Surroundings::default() })
}

fn uv(mesh: &PolyMesh, corner: usize) -> DVec2 {
    DVec2::from([0, 1].map(|axis| mesh.attributes[0].value(corner)[axis].into()))
}

fn plan_area(mesh: &PolyMesh) -> f64 {
    let sides = (0..mesh.face_starts.len()).flat_map(|face| mesh.sides(face));
    sides.map(|[a, b]| mesh.place(a).xy().perp_dot(mesh.place(b).xy()) / 2.0).sum()
}

/// The height in millimetres and the UV of each face over a point.
fn over(mesh: &PolyMesh, point: DVec2) -> Vec<(f64, DVec2)> {
    let fans =
        (0..mesh.face_starts.len()).flat_map(|face| mesh.sides(face).map(move |[b, c]| [mesh.face(face).start, b, c]));
    let hit = |corners: [usize; 3]| {
        let [a, b, c] = corners.map(|corner| mesh.place(corner).xy() - point);
        let shares = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let weighted = (0..3).map(|at| uv(mesh, corners[at]).extend(mesh.place(corners[at]).z) * shares[at]);
        let value = weighted.sum::<DVec3>() / shares.element_sum();
        (shares.min_element() > 0.0).then(|| ((value.z * 1e4).round() / 10.0, value.xy()))
    };
    fans.filter_map(hit).collect()
}

fn lifts(mesh: &PolyMesh, x: f64, y: f64) -> Vec<f64> {
    over(mesh, DVec2::new(x, y)).into_iter().map(|(lift, _)| lift).collect()
}

#[test]
fn decals_are_centred_a_pitch_apart_and_spread_evenly_round_loops() {
    let layout = on(json!({ "spacing": 2 }), &line(100.0), None);
    assert_eq!(layout.pieces.len(), 17);
    layout
        .pieces
        .iter()
        .zip(0..)
        .for_each(|(piece, at)| same_place(piece.middle, DVec3::X * f64::from(2 + 6 * at), 1e-9));
    near(plan_area(&merged(&layout)), 17.0 * 4.0 * 0.5, 1e-4);
    assert_eq!(on(json!({ "spacing": 2 }), &line(99.9), None).pieces.len(), 16);
    assert_eq!(on(json!({}), &line(3.0), None).warnings[0].message, "no decal of 4.00 m fits");

    let ring = on(json!({ "spacing": 2 }), &circle(10.0), None);
    assert_eq!(ring.pieces.len(), 10);
    ring.pieces.windows(2).for_each(|pair| near(pair[0].middle.angle_between(pair[1].middle).to_degrees(), 36.0, 1e-3));
    assert_eq!(on(json!({ "spacing": 50 }), &circle(3.0), None).pieces.len(), 1);
}

#[test]
fn components_come_in_turn_or_by_weight() {
    let drawn = |weights: &[f64], order: &str, seed: u32, count: f64| {
        let components: Vec<_> =
            (0..).zip(weights).map(|(at, w)| json!({ "material": format!("{at}"), "weight": w })).collect();
        let layout =
            on(json!({ "components": components, "order": order, "seed": seed, "length": 1 }), &line(count), None);
        layout.pieces.iter().map(|piece| piece.source.as_ref().unwrap().parse().unwrap()).collect::<Vec<usize>>()
    };
    let many = drawn(&[0.8, 0.4, 0.1], "random", 41225, 1e4);
    for (component, percent) in [61.5, 30.8, 7.7].into_iter().enumerate() {
        near(many.iter().filter(|&&drawn| drawn == component).count() as f64 / 100.0, percent, 2.0);
    }
    assert_eq!(drawn(&[0.8, 0.4, 0.1], "random", 41225, 50.0), many[..50]);
    assert_ne!(drawn(&[0.8, 0.4, 0.1], "random", 1, 50.0), many[..50]);
    assert_eq!(drawn(&[1.0, 0.0, 2.0, 1.0, 1.0, 1.0], "cycle", 0, 7.0), [0, 2, 3, 4, 5, 0, 2]);
    assert_eq!(drawn(&[0.0; 3], "cycle", 0, 4.0), [0, 1, 2, 0]);
    near(drawn(&[0.0; 2], "random", 0, 2000.0).iter().sum::<usize>() as f64, 1000.0, 70.0);
}

#[test]
fn a_frame_is_one_cell_of_the_atlas_whose_shape_gives_the_width() {
    // The UVs at the front left and the back right, and the width.
    for (turns, corners, width) in [(0, [[0.5, 0.75], [1.0, 0.5]], 2.0), (1, [[1.0, 0.75], [0.5, 0.5]], 8.0)] {
        let components = json!([{ "material": "atlas", "rows": 4, "columns": 2, "frame": 3, "pre_rotation": turns }]);
        let surroundings = Surroundings { aspects: [("atlas".into(), 0.25)].into(), ..Surroundings::default() };
        let mesh = merged(&among(
            &style(json!({ "layers": [layer(json!({ "components": components }))] })),
            &line(4.0),
            &surroundings,
        ));
        for (place, expected) in [[4.0, width / 2.0], [0.0, -width / 2.0]].into_iter().zip(corners) {
            let corner = (0..4).find(|&corner| mesh.place(corner).xy().distance(place.into()) < 1e-6).unwrap();
            assert_eq!(uv(&mesh, corner).to_array(), expected);
        }
        same_place(mesh.face_normal(0), DVec3::Z, 1e-9);
    }
}

#[test]
fn a_frame_outside_the_atlas_or_two_atlases_for_a_material_are_refused() {
    let refusal = |components: Value| {
        Style::from_json(&json!({ "layers": [layer(json!({ "components": components }))] }).to_string())
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        refusal(json!([{ "rows": 4, "columns": 2, "frame": 8 }])),
        "layers[0].decals.components[0].frame: 8 is outside an atlas of 4 x 2, whose last is 7"
    );
    assert!(refusal(json!([{ "material": "m", "rows": 2 }, { "material": "m" }])).contains("an atlas of 2 x 1"));
    let error = try_build(layer(json!({ "length": 0.01 })), &line(2000.0), &Library::new()).unwrap_err();
    assert!(error.to_string().contains("more than 100,000 decals"));
}

#[test]
fn jitter_turns_decals_and_scale_leaves_their_pitch() {
    let components = json!([{ "width": 1, "scale": 0.5 }]);
    let mesh = merged(&on(json!({ "components": components, "jitter": 10, "bend": false }), &line(800.0), None));
    let mut turns = Vec::new();
    for (quad, at) in mesh.positions.chunks(4).zip(0..) {
        same_place(quad.iter().sum::<DVec3>() / 4.0, dvec3(f64::from(2 + 4 * at), 0.0, 0.0176), 1e-4);
        near(quad[0].distance(quad[2]), 2f64.hypot(0.5), 2e-4);
        turns.push((quad[1] - quad[0]).xy().to_angle().to_degrees());
    }
    turns.sort_by(f64::total_cmp);
    [(0, -10.0), (100, 0.0), (199, 10.0)].into_iter().for_each(|(at, turn)| near(turns[at], turn, 1.5));
    assert!(turns[0] > -10.01 && turns[199] < 10.01);
}

#[test]
fn bent_decals_follow_the_curve_and_others_stay_straight() {
    let bent = merged(&on(json!({}), &circle(8.0), None));
    for [a, b] in
        (0..bent.face_starts.len()).flat_map(|face| bent.sides(face)).map(|side| side.map(|at| bent.place(at).xy()))
    {
        near((a.length() - 8.0).abs(), 0.25, 1e-4);
        near(a.midpoint(b).length(), a.length().midpoint(b.length()), 2.1e-3);
    }
    assert_eq!(merged(&on(json!({ "bend": false }), &circle(8.0), None)).face_starts.len(), 13);
}

/// A road along X with a crown, which rises 5% and has a kink every metre.
fn road_at(at: DVec2) -> f64 {
    0.05 * at.x - 0.04 * at.y.abs() + 0.02 * (at.x.rem_euclid(2.0) - 1.0).abs()
}

fn road(lift: f32, ys: [f32; 3]) -> Terrain {
    let point = |x: u32, y: f32| vec3(x as f32, y, road_at(DVec2::new(x.into(), y.into())) as f32 + lift);
    let quads = (0..40).flat_map(|x| [3 * x, 3 * x + 1]).flat_map(|at| [[at, at + 3, at + 4], [at, at + 4, at + 1]]);
    Terrain::new((0..=40).flat_map(|x| ys.map(|y| point(x, y))).collect(), quads.collect(), DVec3::ZERO).unwrap()
}

#[test]
fn lift_holds_everywhere_on_a_cambered_road_whatever_lies_under_or_over_it() {
    let surfaces = [-0.3, 0.0, 0.0, 6.0].map(|lift| Arc::new(road(lift, [-4.0, 0.0, 4.0])));
    let ground = Ground { terrain: surfaces.into(), origin: DVec3::ZERO };
    let weave = through(|u| dvec3(u, (u / 4.0).sin(), 1.0), &steps(1.0, 39.0, 12), false);
    for (lift, expected) in [("paint", 0.0176), ("patch", 0.0078)] {
        let settings = json!({ "lift": lift, "spacing": 1, "components": [{ "width": 2 }] });
        let (mesh, flat) = (merged(&on(settings.clone(), &weave, Some(&ground))), merged(&on(settings, &weave, None)));
        near(plan_area(&mesh), plan_area(&flat), 1e-3);
        for face in 0..mesh.face_starts.len() {
            let centre = mesh.face(face).map(|corner| mesh.place(corner)).sum::<DVec3>() / mesh.face(face).len() as f64;
            mesh.face(face)
                .map(|at| mesh.place(at))
                .chain([centre])
                .for_each(|at| near(at.z - road_at(at.xy()), expected, 1e-5));
        }
        let probe = DVec2::new(7.3, 0.41);
        near(over(&mesh, probe)[0].1.distance(over(&flat, probe)[0].1), 0.0, 5e-3);
    }
    let beyond = on(json!({}), &poly(&[[32.0, 0.0, 2.0], [48.0, 0.0, 2.0]], false), Some(&ground));
    assert_eq!(beyond.warnings[0].to_string(), "at 10.0 m: decals that found no ground keep the curve's height (2)");
}

/// A tile 10 m wide, from one X and height to another.
fn tile([from, to]: [[f32; 2]; 2]) -> Arc<Terrain> {
    let corners = [(from, -5.0), (to, -5.0), (to, 5.0), (from, 5.0)].map(|([x, z], y)| vec3(x, y, z));
    Arc::new(Terrain::new(corners.into(), vec![[0, 1, 2], [0, 2, 3]], DVec3::ZERO).unwrap())
}

#[test]
fn a_decal_lies_once_on_the_higher_of_two_meshes_that_overlap() {
    // Level with the first tile, just above it, and rising through it at 6 m.
    for (second, expected) in
        [([[6.0, 0.0], [13.0, 0.0]], 17.6), ([[5.0, 0.005], [13.0, 0.005]], 22.6), ([[5.0, -0.1], [13.0, 0.7]], 67.6)]
    {
        let tiles = [[[-1.0, 0.0], [7.0, 0.0]], second];
        for order in [[0, 1], [1, 0]] {
            let ground = Ground { terrain: order.map(|at| tile(tiles[at])).into(), origin: DVec3::ZERO };
            let layout = on(json!({ "components": [{ "width": 1 }] }), &line(12.0), Some(&ground));
            let mesh = merged(&layout);
            near(plan_area(&mesh), 12.0, 1e-4);
            assert_eq!([lifts(&mesh, 4.6, 0.13), lifts(&mesh, 6.5, 0.13)], [[17.6], [expected]]);
            assert!(layout.warnings.is_empty());
        }
    }
}

#[test]
fn an_overhang_is_cut_off_with_a_warning() {
    let ground = Ground { terrain: vec![tile([[-1.0, 0.0], [7.0, 0.0]])], origin: DVec3::ZERO };
    let layout = on(json!({}), &line(8.0), Some(&ground));
    near(plan_area(&merged(&layout)), 7.0 * 0.5, 1e-4);
    let warnings: Vec<_> = layout.warnings.iter().map(ToString::to_string).collect();
    assert_eq!(warnings, ["at 6.0 m: decals that overhang the ground are cut off (1)"]);
}

#[test]
fn decals_that_overlap_never_share_a_height() {
    let large = json!({ "lift": "patch", "components": [{ "width": 1, "scale": 2.5 }] });
    assert_eq!(lifts(&merged(&on(large, &line(40.0), None)), 10.1, 0.1), [8.8, 9.8, 7.8]);
    assert!(merged(&on(json!({}), &hairpin_plan(), None)).positions.iter().all(|at| (at.z - 0.0176).abs() < 1e-6));

    let twice = style(json!({ "layers": [layer(json!({})), layer(json!({}))] }));
    let first = among(&twice, &line(40.0), &Surroundings::default());
    assert_eq!(lifts(&merged(&first), 10.1, 0.1), [17.6, 18.6]);
    for (height, lift) in [(0.0, 19.6), (6.0, 17.6)] {
        let beneath = first.footprints.iter().map(|own| (Arc::clone(own), dvec3(-10.0, 2.0, height))).collect();
        let once = style(json!({ "layers": [layer(json!({}))] }));
        let other = merged(&among(&once, &across(90.0, 0.0), &Surroundings { beneath, ..Surroundings::default() }));
        assert_eq!([lifts(&other, 0.1, 2.1), lifts(&other, 0.1, 6.1)], [[lift], [17.6]]);
    }
}

fn hairpin_plan() -> Spline {
    through(|u| hairpin_at(u).with_z(0.0), &steps(0.0, HAIRPIN_PLAN, 40), false)
}

#[test]
fn new_paint_goes_over_the_grounds_own_and_patches_stay_under_it() {
    let paint = [0.0078, 0.0176, 0.0186].map(|lift| road(lift, [0.5, 0.6, 0.7]).into_paint());
    let terrain = paint.into_iter().chain([road(0.0, [-4.0, 0.0, 4.0])]).map(Arc::new).collect();
    let ground = Ground { terrain, origin: DVec3::ZERO };
    for (lift, y, expected) in [("paint", 0.5, 0.0196), ("patch", 0.5, 0.0088), ("paint", 2.0, 0.0176)] {
        let mesh = merged(&on(json!({ "lift": lift }), &poly(&[[0.0, y, 1.0], [40.0, y, 1.0]], false), Some(&ground)));
        mesh.positions.iter().for_each(|at| near(at.z - road_at(at.xy()), expected, 1e-5));
    }
}

#[test]
fn a_junction_slices_a_line_of_decals() {
    let (road, line) = (
        style(json!({ "layers": [bed()] })),
        json!({ "kind": "decals", "cuts": true, "decals": layer(json!({}))["decals"] }),
    );
    let scene = Scene::new(&[(&road, across(90.0, 0.0)), (&style(json!({ "layers": [line] })), across(0.0, 0.0))]);
    near(plan_area(&merged(&scene.build(1))), (40.0 - 2.0 * 1.55) * 0.5, 1e-3);
}

#[test]
fn splitting_and_joining_change_no_decal() {
    let components: Vec<_> = (0..3).map(|frame| json!({ "columns": 3, "frame": frame, "width": 1 })).collect();
    for (whole, bend, order) in
        [(hairpin_plan(), true, "random"), (hairpin_plan(), false, "cycle"), (circle(12.0), true, "cycle")]
    {
        let mut own =
            layer(json!({ "components": components, "spacing": 0.7, "jitter": 3, "bend": bend, "order": order }));
        own.as_object_mut()
            .unwrap()
            .extend([("side_offset", json!(2)), ("mirror", json!("both"))].map(|(k, v)| (k.into(), v)));
        own["trim_start"] = json!(if whole.closed { 0.0 } else { 1.5 });
        let plain = style(json!({ "layers": [own] }));
        let carried = |from: &Style, old: &Spline, new: &Spline| {
            let mut style = from.clone();
            let [old, new] = [old, new].map(std::slice::from_ref);
            style.layers[0].decals.phases = carry_phases(from, old, new, None).remove(0);
            style
        };
        let mesh = |style: &Style, spline: &Spline| merged(&among(style, spline, &Surroundings::default()));
        let before = mesh(&plain, &whole);
        let assert_same = |after: &[PolyMesh]| {
            near(after.iter().map(plan_area).sum(), plan_area(&before), 0.02);
            for (mesh, face) in after.iter().flat_map(|mesh| (0..mesh.face_starts.len()).map(move |face| (mesh, face)))
            {
                let probe =
                    [0.4, 0.3, 0.2, 0.1].iter().zip(mesh.face(face)).map(|(w, at)| mesh.place(at).xy() * w).sum();
                let (now, was) = (over(mesh, probe)[0], over(&before, probe)[0]);
                assert!(now.0 == was.0 && now.1.distance(was.1) < 0.01, "{probe}: {now:?} {was:?}");
            }
        };
        for distance in [1.0, 13.0, 33.0, 66.0] {
            let parts = whole.split(distance).unwrap();
            let styles: Vec<Style> = parts.iter().map(|part| carried(&plain, &whole, part)).collect();
            assert_same(&styles.iter().zip(&parts).map(|(style, part)| mesh(style, part)).collect::<Vec<_>>());
            for (active, part) in parts.iter().enumerate() {
                let joined = if whole.closed { part.closed() } else { part.joined(&parts[1 - active]).unwrap() };
                assert_same(&[mesh(&carried(&styles[active], part, &joined), &joined)]);
            }
        }
    }
}
