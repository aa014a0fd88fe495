use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DVec3, dvec3};
use serde_json::{Value, json};
use trackside_spline::mesh::PolyMesh;
use trackside_spline::{Layout, Result, Source, SourceParts, Spline};

use crate::fixtures::*;

const RECTANGLE: [[f64; 2]; 4] = [[-0.1, -0.05], [0.1, -0.05], [0.1, 0.05], [-0.1, 0.05]];

fn try_extrude(mut settings: Value, spline: &Spline, mesh: PolyMesh) -> Result<Layout> {
    settings["source"] = "it".into();
    try_build(json!({ "kind": "extrusion", "extrusion": settings }), spline, &library(mesh))
}

fn extrude(spline: &Spline, mesh: PolyMesh) -> PolyMesh {
    merged(&try_extrude(json!({}), spline, mesh).unwrap())
}

pub fn loops(outlines: &[&[[f64; 2]]]) -> PolyMesh {
    let mut mesh = PolyMesh::default();
    for outline in outlines {
        let (first, count) = (mesh.positions.len() as u32, outline.len() as u32);
        mesh.positions.extend(outline.iter().map(|&[y, z]| dvec3(0.0, y, z)));
        mesh.loose_edges.extend((0..count).map(|point| [first + point, first + (point + 1) % count]));
    }
    mesh
}

fn solid() -> PolyMesh {
    boxes(&[([0.0, -0.1, -0.05], [1.0, 0.1, 0.05])])
}

#[test]
fn a_rectangle_sweeps_a_closed_solid_from_any_kind_of_source() {
    let flat = PolyMesh {
        face_starts: vec![0, 3],
        corners: vec![0, 2, 1, 0, 3, 2],
        loose_edges: vec![],
        ..loops(&[&RECTANGLE])
    };
    let mut slack = solid();
    slack.positions[1].x += 9e-5;
    let mut inside_out = solid();
    inside_out.corners.chunks_mut(4).for_each(<[u32]>::reverse);
    let mut split = solid();
    split.positions = (0..24).map(|corner| split.place(corner)).collect();
    split.corners = (0..24).collect();
    let mut triangulated = PolyMesh { attributes: vec![], ..solid() };
    triangulated.corners = solid().corners.chunks(4).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|at| quad[at])).collect();
    triangulated.face_starts = (0..12).map(|face| face * 3).collect();
    for source in [solid(), loops(&[&RECTANGLE]), flat, slack, inside_out, split, triangulated] {
        let mesh = extrude(&line(10.0), source);
        assert!(is_manifold(&mesh));
        assert_eq!(mesh.positions.len(), 6 * 4, "rings stand 2 m apart on a straight");
        near(volume(&mesh), 0.2, 1e-6);
        for face in 0..mesh.face_starts.len() {
            mesh.face(face)
                .for_each(|corner| same_place(mesh.normals[corner].as_dvec3(), mesh.face_normal(face), 1e-3));
        }
    }
}

#[test]
fn a_loop_welds_and_its_texture_repeats_a_whole_number_of_times() {
    let mesh = extrude(&circle(10.0), loops(&[&RECTANGLE]));
    assert!(is_manifold(&mesh) && mesh.face_starts.len() == mesh.positions.len());
    near(volume(&mesh), 1.2566, 1.2566e-3);
    let highest = |axis: usize| mesh.attributes[0].values.iter().skip(axis).step_by(2).fold(0f32, |a, b| a.max(*b));
    assert_eq!([highest(0), highest(1)], [0.6, 63.0]);
}

#[test]
fn rings_hold_the_chord_error_and_the_turn() {
    for radius in [0.5, 10.0, 100.0] {
        let rings = extrude(&circle(radius), solid()).positions;
        let firsts: Vec<DVec3> = rings.iter().step_by(4).map(|point| point.with_z(0.0)).collect();
        let allowed = (2.0 * (1.0 - 0.002 / (radius + 0.1)).acos()).min(5f64.to_radians()).min(2.0 / radius);
        assert!(firsts.windows(2).all(|pair| pair[0].angle_between(pair[1]) <= allowed * 1.001));
        assert!((firsts.len() as f64) < 2.0 * TAU / allowed);
    }
    let mut twisted = line(1.0);
    twisted.points[1].tilt = 90f64.to_radians();
    assert!(extrude(&twisted, solid()).positions.len() >= 19 * 4);
}

#[test]
fn shuffling_the_profile_changes_nothing() {
    let concave = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]];
    let ordered = loops(&[&concave]);
    let order = [4, 0, 3, 5, 1, 2];
    let mut shuffled = ordered.clone();
    order.iter().zip(&ordered.positions).for_each(|(&place, &position)| shuffled.positions[place as usize] = position);
    shuffled.loose_edges =
        ordered.loose_edges.iter().rev().map(|&[a, b]| [order[b as usize], order[a as usize]]).collect();
    assert_eq!(extrude(&hairpin(), shuffled), extrude(&hairpin(), ordered.clone()));
    near(volume(&extrude(&line(10.0), ordered)), 30.0, 1e-5);
}

#[test]
fn holes_and_islands_are_capped() {
    let square = |size: f64| RECTANGLE.map(|[y, z]| [y * 10.0 * size, z * 20.0 * size]);
    let mesh = extrude(&line(1.0), loops(&[&square(3.0), &square(2.0), &square(1.0)]));
    assert!(is_manifold(&mesh));
    near(volume(&mesh), 36.0 - 16.0 + 4.0, 1e-5);
}

#[test]
fn an_open_chain_keeps_its_side_its_materials_and_its_uvs() {
    let positions = [-2.0, 0.0, 2.0].iter().flat_map(|&y| [dvec3(0.0, y, 0.0), dvec3(1.0, y, 0.0)]).collect();
    let mut road = PolyMesh {
        positions,
        face_starts: vec![0, 4],
        corners: vec![0, 1, 3, 2, 2, 3, 5, 4],
        materials: vec![3, 1],
        ..PolyMesh::default()
    };
    let uvs = (0..8).flat_map(|corner| [road.place(corner).x as f32, 0.5 + road.place(corner).y as f32 / 8.0]);
    road.attributes = vec![trackside_spline::mesh::Attribute::uv(uvs.collect())];
    for (settings, rate) in [(json!({ "tile": 4.0 }), 0.25), (json!({ "uv_mode": "fit", "uv_scale": 3.0 }), 0.3)] {
        let mesh = merged(&try_extrude(settings, &line(10.0), road.clone()).unwrap());
        assert_eq!(mesh.face_starts.len(), 10, "it has no caps");
        for face in 0..10 {
            assert_eq!(mesh.face_normal(face), DVec3::Z);
            assert_eq!(
                mesh.materials[face],
                if mesh.face(face).any(|corner| mesh.place(corner).y < 0.0) { 3 } else { 1 }
            );
            for corner in mesh.face(face) {
                near(mesh.attributes[0].value(corner)[0].into(), mesh.place(corner).x * rate, 1e-6);
                near(mesh.attributes[0].value(corner)[1].into(), 0.5 + mesh.place(corner).y / 8.0, 1e-6);
            }
        }
    }
}

#[test]
fn a_round_curve_gives_a_smooth_tube_and_a_square_one_hard_edges() {
    let square = poly(&[[0.0; 3], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]], true);
    for (outline, area, centre, hard) in [(circle(0.5), TAU / 8.0, [0.0, 0.0], false), (square, 1.0, [-0.5, 0.5], true)]
    {
        let source = Source::new(SourceParts { outlines: vec![outline], ..SourceParts::default() }).unwrap();
        let layer = json!({ "kind": "extrusion", "extrusion": { "source": "it" } });
        let mesh = merged(&try_build(layer, &line(2.0), &[("it".into(), Arc::new(source))].into()).unwrap());
        assert!(is_manifold(&mesh));
        near(volume(&mesh), 2.0 * area, 4e-3);
        same_place(mesh.bounds().centre(), dvec3(1.0, centre[0], centre[1]), 1e-3);
        assert_eq!(mesh.sharp[1], hard);
    }
}

#[test]
fn corners_keep_their_width() {
    let square = poly(&[[0.0; 3], [10.0, 0.0, 0.0], [10.0, 10.0, 0.0], [0.0, 10.0, 0.0]], true);
    let mesh = extrude(&square, boxes(&[([0.0, -2.4, 0.0], [1.0, 2.4, 1.0])]));
    assert!(is_manifold(&mesh));
    near(volume(&mesh), 14.8 * 14.8 - 5.2 * 5.2, 1e-4);
    assert!(
        (0..mesh.face_starts.len()).all(|face| mesh.face_normal(face).dot(mesh.normals[face * 4].as_dvec3()) > 0.99)
    );
}

#[test]
fn a_slice_that_is_empty_or_branches_names_its_vertices() {
    let message = |mesh| try_extrude(json!({}), &line(1.0), mesh).unwrap_err().to_string();
    let mut pointed = solid();
    pointed.positions[2].x = -1.0;
    assert_eq!(
        message(pointed),
        "layer \"Layer\": the profile \"it\" has no edge on its lowest-X plane, only vertex 2"
    );
    let mut braced = loops(&[&RECTANGLE]);
    braced.loose_edges.push([1, 3]);
    assert!(message(braced).ends_with("branches at vertices 1, 3"));
    assert!(message(PolyMesh::default()).ends_with("the profile \"it\" is empty"));
}
