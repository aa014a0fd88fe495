use glam::{DVec3, dvec3};
use serde_json::{Value, json};
use trackside_spline::mesh::PolyMesh;
use trackside_spline::{Layout, Spline, Style, presets};

use crate::fixtures::*;

fn layer(mut settings: Value, spline: &Spline) -> Layout {
    settings["modules"]["sources"] = json!([{ "source": "it" }]);
    try_build(settings, spline, &library(boxes(&[([0.0; 3], [4.0, 0.2, 1.0])]))).unwrap()
}

#[test]
fn offsets_scale_and_trims_move_the_layer() {
    let settings =
        json!({ "side_offset": 2, "height_offset": 3, "scale": [0.5, 2, 3], "trim_start": 1, "trim_end": 3 });
    let layout = layer(settings, &line(12.0));
    assert_eq!(layout.pieces.len(), 4);
    same_place(merged(&layout).bounds().min, dvec3(1.0, 2.0, 3.0), 1e-6);
    same_place(merged(&layout).bounds().max, dvec3(9.0, 2.4, 6.0), 1e-6);
    assert!(layer(json!({ "enabled": false }), &line(12.0)).parts.is_empty());
    assert_eq!(layer(json!({ "trim_end": 13 }), &line(12.0)).warnings[0].message, "the trims leave nothing");
    assert_eq!(layer(json!({ "material": "Red" }), &line(12.0)).parts[0].material.as_deref(), Some("Red"));
}

#[test]
fn mirrored_pieces_still_face_outward() {
    for (mirror, ys, expected) in [("flip", [1.8, 2.0], 1.6), ("both", [-2.2, 2.2], 3.2)] {
        let mesh = merged(&layer(json!({ "side_offset": 2, "mirror": mirror }), &line(8.0)));
        near(mesh.bounds().min.y, ys[0], 1e-6);
        near(mesh.bounds().max.y, ys[1], 1e-6);
        near(volume(&mesh), expected, 1e-5);
    }
}

#[test]
fn radius_scales_heights_only_when_asked() {
    let mut spline = line(8.0);
    spline.points[1].radius = 3.0;
    for (use_radius, height) in [(false, 1.0), (true, 3.0)] {
        let json = json!({ "use_radius": use_radius, "layers": [{ "modules": { "sources": [{ "source": "4" }] } }] });
        let style = Style::from_json(&json.to_string()).unwrap();
        let layout = Layout::build(&style, std::slice::from_ref(&spline), &library(bar(4.0)), None).unwrap();
        same_place(merged(&layout).bounds().max, dvec3(8.0, 0.1, height), 1e-6);
    }
}

#[test]
fn a_curvature_range_keeps_a_layer_to_the_bends() {
    let chevrons =
        |turn: &str| layer(json!({ "bends": { "enabled": true, "max_radius": 20, "turn": turn } }), &hairpin());
    let pieces = chevrons("left").pieces;
    near(pieces[0].distances[0], 21.0 * 1.01f64.sqrt(), 0.01);
    near(pieces[pieces.len() - 1].distances[1], (HAIRPIN_PLAN - 21.0) * 1.01f64.sqrt(), 0.01);
    assert!(chevrons("right").pieces.is_empty());
}

#[test]
fn a_module_wider_than_a_bend_is_reported_where_the_bend_starts() {
    let warnings = lay(json!({}), &hairpin(), boxes(&[([0.0; 3], [4.0, 9.0, 1.0])])).warnings;
    assert_eq!(warnings.len(), 1);
    assert_eq!(warnings[0].to_string(), "at 21.1 m: its side reach of 9.00 m exceeds the turning radius");
    assert!(lay(json!({}), &hairpin(), boxes(&[([0.0, -9.0, 0.0], [4.0, 0.0, 1.0])])).warnings.is_empty());
}

#[test]
fn bad_curves_and_modules_are_refused_with_the_cause() {
    let message = |spline: Spline, mesh: PolyMesh| {
        try_build(json!({ "name": "Rail", "modules": { "sources": [{ "source": "it" }] } }), &spline, &library(mesh))
            .unwrap_err()
            .to_string()
    };
    assert_eq!(message(poly(&[[1.0; 3]], false), bar(4.0)), "it has only one point, and needs two");
    assert!(message(poly(&[[1.0; 3]; 3], true), bar(4.0)).starts_with("it has zero length"));
    assert_eq!(
        message(poly(&[[1.0; 3], [f64::NAN; 3]], false), bar(4.0)),
        "point 2 has a value that is not a finite number"
    );
    assert_eq!(message(line(1e30), bar(4.0)), "it is longer than 1,000 km");
    assert_eq!(message(line(9.0), PolyMesh::default()), "layer \"Rail\": the module \"it\" is empty");
    assert!(message(line(9.0), bar(0.0)).contains("has no length along its forward axis"));
    assert!(message(line(1001.0), bar(0.01)).contains("more than 100,000 pieces"));
    let mut broken = bar(4.0);
    broken.positions[5].y = f64::NAN;
    assert_eq!(broken.checked().unwrap_err().to_string(), "the position of vertex 5 is not a finite number");
    assert!(
        PolyMesh { corners: vec![0, 1, 9], face_starts: vec![0], attributes: vec![], ..bar(1.0) }.checked().is_err()
    );
}

#[test]
fn repeated_points_and_stray_splines_cost_a_warning_alone() {
    let splines =
        [poly(&[[0.0; 3], [6.0, 0.0, 0.0], [6.0, 0.0, 0.0], [9.0, 0.0, 0.0]], false), poly(&[[5.0; 3]], false)];
    let layout = Layout::build(&presets::style("wall").unwrap(), &splines, &presets::library(), None).unwrap();
    assert_eq!(layout.pieces.len(), 3);
    let warnings: Vec<String> = layout.warnings.iter().map(ToString::to_string).collect();
    assert_eq!(
        warnings,
        ["at 6.0 m: repeated points were skipped (1)", "spline 2, at 0.0 m: it has only one point, and needs two"]
    );
}

#[test]
fn every_preset_lays_on_the_hairpin_and_is_modelled_outside_out() {
    for name in presets::names() {
        let layout = Layout::build(&presets::style(name).unwrap(), &[hairpin()], &presets::library(), None).unwrap();
        assert!(!merged(&layout).positions.is_empty() && layout.warnings.is_empty(), "{name}: {:?}", layout.warnings);
    }
    for model in presets::models() {
        assert!(is_manifold(&model.mesh) && volume(&model.mesh) > 0.0, "{}", model.name);
        assert!(model.mesh.materials.iter().all(|&slot| (slot as usize) < model.finishes.len()));
    }
}

#[test]
fn the_railway_has_standard_gauge() {
    let mut style = presets::style("railway").unwrap();
    style.layers.retain(|layer| layer.name == "Rails");
    let rails = merged(&Layout::build(&style, &[line(5.0)], &presets::library(), None).unwrap());
    let heads = rails.positions.iter().filter(|position| position.z > 0.49);
    near(2.0 * heads.map(|position| position.dot(DVec3::Y).abs()).fold(f64::MAX, f64::min), 1.435, 1e-6);
}
