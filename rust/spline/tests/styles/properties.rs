use glam::DVec3;
use proptest::prelude::*;
use serde_json::json;
use trackside_spline::curve::{Basis, Point};
use trackside_spline::path::{Path, PathOptions};
use trackside_spline::style::FrameMode;
use trackside_spline::{Error, Layout, Spline, presets};

use crate::fixtures::*;
use crate::junctions::{Scene, bed, style};

/// Within a cusp this small, a path takes a short cut.
const CUSP: f64 = 1e-4;

/// Whole metres make repeated points, reversals, cusps and vertical stretches common.
fn vector(size: i32) -> impl Strategy<Value = DVec3> {
    let reach = f64::from(size);
    prop_oneof![
        3 => [-reach..reach, -reach..reach, -reach / 4.0..reach / 4.0].prop_map(DVec3::from),
        1 => [-1..=1, -1..=1, -1..=1].prop_map(move |steps| glam::IVec3::from(steps).as_dvec3() * reach / 2.0),
    ]
}

fn spline() -> impl Strategy<Value = Spline> {
    let point = (vector(20), vector(6), prop::option::weighted(0.2, vector(6)), -0.5..0.5, 0.2..3.0).prop_map(
        |(position, handle, free, tilt, weight)| Point {
            left: position + free.unwrap_or(-handle),
            right: position + handle,
            tilt,
            weight,
            ..position.into()
        },
    );
    let nurbs = (2..6usize, any::<[bool; 2]>()).prop_map(|(order, [endpoint, bezier])| Basis::Nurbs {
        order,
        endpoint,
        bezier,
    });
    let basis = prop_oneof![Just(Basis::Bezier), Just(Basis::Poly), nurbs];
    (basis, prop::collection::vec(point, 2..7), any::<bool>()).prop_map(|(basis, points, closed)| Spline {
        basis,
        points,
        closed,
    })
}

/// The layout, unless the spline has no length.
fn built(layer: serde_json::Value, spline: &Spline) -> Option<Layout> {
    match try_build(layer, spline, &library(bar(4.0))) {
        Err(Error::Curve(_)) => None,
        result => Some(result.unwrap()),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn frames_are_orthonormal_and_never_flip(spline in spline(), minimal: bool) {
        let frame = if minimal { FrameMode::MinimalTwist } else { FrameMode::Level };
        let Ok(path) = Path::new(&spline, &PathOptions { frame, ..PathOptions::default() }) else { return Ok(()) };
        for leg in std::sync::Arc::new(path).spans(&[]).iter().flat_map(|span| &span.legs) {
            let frames: Vec<_> = steps(leg.start, leg.end, 400).iter().map(|&s| leg.at(s)).collect();
            for pair in frames.windows(2) {
                let [a, b] = [pair[0], pair[1]];
                prop_assert!(b.tangent.cross(b.left).distance(b.up) < 1e-9 && (b.up.length() - 1.0).abs() < 1e-9);
                prop_assert!(a.position.distance(b.position) <= leg.length() / 400.0 * 1.001 + CUSP);
                prop_assert!(a.tangent.dot(b.tangent) < 0.999 || a.up.dot(b.up) > 0.0);
            }
        }
    }

    #[test]
    fn bent_pieces_are_finite_and_their_joints_closed(spline in spline(), upright: bool, side in prop_oneof![Just(0.0), -3.0..3.0]) {
        let layer = json!({ "side_offset": side, "modules": { "sources": [{ "source": "4" }], "upright": upright } });
        let Some(layout) = built(layer, &spline).filter(|layout| !layout.pieces.is_empty()) else { return Ok(()) };
        let mesh = merged(&layout);
        prop_assert!(mesh.positions.iter().all(|position| position.is_finite()));
        prop_assert!(mesh.normals.iter().all(|normal| normal.is_normalized()));
        let gap = widest_joint(&mesh, 4.0, spline.closed);
        prop_assert!(gap < 1e-4, "a joint is open by {gap} m");
    }

    #[test]
    fn rigid_pieces_are_finite_and_their_joints_closed(spline in spline(), upright: bool, side in -2.0..2.0) {
        let layer = json!({ "side_offset": side, "modules": { "sources": [{ "source": "2" }], "shape": "rigid", "upright": upright } });
        let pieces = built(layer, &spline).map(|layout| instances(&layout)).unwrap_or_default();
        for pair in pieces.windows(2) {
            prop_assert!(pair[1].is_finite() && pair[1].matrix3.determinant() >= -1e-9);
            prop_assert!(pair[0].transform_point3(DVec3::X * 2.0).distance(pair[1].translation) < 1e-4);
        }
    }

    #[test]
    fn any_mix_of_settings_gives_finite_geometry(
        spline in spline(),
        shape in prop::sample::select(&["bend", "rigid", "point"][..]),
        fit in prop::sample::select(&["stretch", "whole", "trim"][..]),
        gap in -0.45..2.0,
        [stepped, bends]: [bool; 2],
        trim in prop_oneof![Just(0.0), 0.0..9.0],
    ) {
        let sources = json!([{ "source": "4" }, { "source": "3" }, { "source": "1", "role": "corner" }, { "source": "2", "role": "end_cap" }]);
        let modules = json!({ "sources": sources, "shape": shape, "fit": fit, "gap": gap, "stepped": stepped, "jitter": [5, 5, 5] });
        let layer = json!({ "modules": modules, "mirror": "both", "side_offset": 1, "trim_end": trim, "bends": { "enabled": bends } });
        let Some(layout) = built(layer, &spline) else { return Ok(()) };
        prop_assert!(merged(&layout).positions.iter().all(|position| position.is_finite()));
        prop_assert!(instances(&layout).iter().all(|instance| instance.is_finite()));
    }

    #[test]
    fn extrusions_are_finite_and_manifold(spline in spline(), side in prop_oneof![Just(0.0), -3.0..3.0]) {
        let Some(layout) = built(json!({ "kind": "extrusion", "side_offset": side, "extrusion": { "source": "1" } }), &spline) else { return Ok(()) };
        let mesh = merged(&layout);
        prop_assert!(mesh.positions.iter().all(|position| position.is_finite()));
        prop_assert!(mesh.normals.iter().all(|normal| normal.is_normalized()));
        prop_assert!(is_manifold(&mesh));
    }

    #[test]
    fn commands_keep_a_spline_usable(spline in spline(), share in 0.05..0.95) {
        let Ok(path) = Path::new(&spline, &PathOptions::default()) else { return Ok(()) };
        let length = |spline: &Spline| Path::new(spline, &PathOptions::default()).map_or(0.0, |path| path.length());
        prop_assert!((length(&spline.flipped()) - path.length()).abs() < 1e-3);
        let parts = spline.split(path.length() * share).unwrap();
        prop_assert!((parts.iter().map(length).sum::<f64>() - path.length()).abs() < 1e-3);
        prop_assert!(spline.simplified(0.05).check().is_ok() && spline.closed().check().is_ok());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_two_curves_meet_in_finite_geometry(splines in [spline(), spline()], preset in 0..4usize) {
        prop_assume!(splines.iter().all(|spline| Path::new(spline, &PathOptions::default()).is_ok()));
        let link = json!({ "curve": "both", "course": "smooth", "end": { "at": "crossing" }, "end_face": "face_other" });
        let linked = || style(json!({ "layers": [bed()], "junctions": { "rules": [{ "connections": [link] }] } }));
        let style = ["rail_crossing", "barrier_t_junction", "barrier_opening"].get(preset).map_or_else(linked, |name| presets::style(name).unwrap());
        let scene = Scene::new(&splines.map(|spline| (&style, spline)));
        for junction in scene.network.junctions() {
            prop_assert!(junction.midpoint.is_finite() && (0.0..=180.0).contains(&junction.angle));
            prop_assert!(junction.cuts.iter().all(|[from, to]| 0.0 <= *from && from <= to), "{junction:?}");
        }
        for layout in [0, 1].map(|curve| scene.build(curve)) {
            prop_assert!(merged(&layout).positions.iter().all(|position| position.is_finite()));
            prop_assert!(instances(&layout).iter().all(|transform| transform.is_finite()));
        }
    }

    #[test]
    fn decals_on_any_curve_are_finite_and_stay_in_their_cell(spline in spline(), bend: bool, draped: bool, side in -3.0..3.0) {
        let component = json!({ "columns": 2, "frame": 1, "scale": 1.3 });
        let decals = json!({ "components": [component], "length": 2, "jitter": 8, "bend": bend });
        let style = style(json!({ "layers": [{ "kind": "decals", "side_offset": side, "mirror": "both", "decals": decals }] }));
        let ground = ground(&[([-30.0, 0.0], [-6.0, 0.1, 0.0]), ([0.0, 10.0], [-6.0, 0.0, 0.1])]);
        let Ok(layout) = Layout::build(&style, &[spline], &Default::default(), draped.then_some(&ground)) else { return Ok(()) };
        let mesh = merged(&layout);
        prop_assert!(mesh.positions.iter().all(|at| at.is_finite()) && mesh.normals.iter().all(|at| at.is_normalized()));
        let is_in_cell = |uv: &[f32]| (0.499..1.001).contains(&uv[0]) && (-0.001..1.001).contains(&uv[1]);
        prop_assert!(mesh.attributes[0].values.chunks(2).all(is_in_cell));
    }
}
