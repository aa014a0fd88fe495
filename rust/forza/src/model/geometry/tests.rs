use glam::{dvec3, vec2};
use proptest::prelude::*;
use trackside_scene::Mesh;

use super::*;
use crate::format::{Version, hex};

/// The complete example model: a 4 m quad.
const QUAD: &[u8] = include_bytes!("../../../../../tests/data/models/quad.modelbin");
const MESH_BLOB: std::ops::Range<usize> = 0x1C0..0x2AE;

fn decode(bytes: &[u8]) -> Parsed<Part> {
    let file = ModelFile::parse(bytes)?;
    file.part(&file.draws.first().ok_or("no mesh")?.clone()?, DVec3::ZERO)
}

#[test]
fn the_complete_example() {
    assert_eq!((QUAD.len(), crc32fast::hash(QUAD)), (1048, 0x7DAD_E93C));
    let file = ModelFile::parse(QUAD).unwrap();
    assert_eq!((file.bounds.min.x, file.bounds.max.x, file.header.lod_mask), (0.0, 4.0, 2));
    let instance = file.instance(0).unwrap();
    assert!(instance.name == "m" && instance.material.is_none());

    let part = decode(QUAD).unwrap();
    let corners = [dvec3(0.0, -0.25, 0.5), dvec3(4.0, -0.25, 0.5), dvec3(0.0, 0.25, 0.5), dvec3(4.0, 0.25, 0.5)];
    assert_eq!(part.positions, corners);
    assert_eq!(part.triangles, [[0, 1, 2], [1, 3, 2]]);
    assert_eq!(part.normals, [Vec3::Z; 4]);
    assert_eq!(part.uvs[&0], [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0)]);
    assert_eq!(part.colours, [[255, 0, 0, 255]; 4]);
}

#[test]
fn the_vertex_example() {
    let mut bytes = QUAD.to_vec();
    bytes[0x394..0x39C].copy_from_slice(&hex("00 40 01 80 00 20 CC 4C"));
    bytes[0x3C4..0x3D4].copy_from_slice(&hex("66 66 00 00 00 80 00 40 99 37 03 E0 00 18 FF 80"));
    bytes[0x1C0 + 126..][..16].copy_from_slice(&[-1f32, 4.0, 0.5, 2.0].map(f32::to_le_bytes).concat());
    let part = decode(&bytes).unwrap();
    assert!(part.positions[0].abs_diff_eq(axes::point([3.000031, 0.0, 0.062502]), 1e-6));
    assert!(part.normals[0].abs_diff_eq(Vec3::new(0.599994, 0.0, 0.800012), 1e-6));
    assert!(part.uvs[&0][0].abs_diff_eq(vec2(1.000031, -0.000008), 1e-6));
    assert_eq!(part.colours[0], [0, 24, 255, 128]);
}

/// The example's Mesh blob, cut and padded by hand into each version's layout.
fn mesh_blob(minor: u8) -> Vec<u8> {
    let blob = &QUAD[MESH_BLOB];
    let fields: [(bool, &[u8]); 21] = [
        (minor >= 13, &[1, 0, 0, 0]),
        (minor >= 9, &blob[0..8]),
        (minor < 9, &blob[2..4]),
        (true, &blob[8..17]),
        (minor >= 2, &blob[17..19]),
        (minor >= 10, &blob[19..22]),
        (minor >= 3, &blob[22..23]),
        (true, &blob[23..50]),
        (minor >= 6, &blob[50..58]),
        (minor >= 11, &blob[58..62]),
        (true, &blob[62..86]),
        (minor >= 12, &blob[86..90]),
        (true, &blob[90..106]),
        (minor >= 12, &blob[106..110]),
        (minor >= 4, &blob[110..118]),
        (true, &blob[118..122]),
        (minor >= 1, &blob[122..126]),
        (minor >= 5, &blob[126..206]),
        (minor >= 8, &blob[206..222]),
        (minor >= 8, &blob[222..238]),
        (minor >= 15, &[0]),
    ];
    fields.iter().filter(|(present, _)| *present).flat_map(|(_, bytes)| bytes.to_vec()).collect()
}

#[test]
fn every_mesh_version() {
    assert_eq!([9, 12, 13].map(|minor| mesh_blob(minor).len()), [223, 238, 242]);
    let file = ModelFile::parse(QUAD).unwrap();
    for minor in 0..=14 {
        let draw = Draw::parse(&mesh_blob(minor), Version(1, minor)).unwrap();
        assert!(draw.groups == [[-1, 0, -1, -1]] && draw.is_visible());
        let part = file.part(&draw, DVec3::ZERO).unwrap();
        let expected = if minor >= 8 { dvec3(4.0, 0.25, 0.5) } else { dvec3(1.0, 1.0, 0.0) };
        assert_eq!((part.positions[3], part.uvs[&0][3], part.triangles.len()), (expected, Vec2::ONE, 2), "1.{minor}");
    }
    assert!(Draw::parse(&mesh_blob(15), Version(1, 15)).unwrap_err().starts_with("Mesh version 1.15 is unknown"));
    assert!(Draw::parse(&mesh_blob(12), Version(1, 9)).is_err());
}

#[test]
fn pass_flags() {
    let mut draw = Draw::parse(&QUAD[MESH_BLOB], Version(1, 12)).unwrap();
    let visible = [0x19, 0x38, 0x1C, 0x3C, 0x18, 0x58, 0x09].map(|passes| {
        draw.passes = passes;
        draw.is_visible()
    });
    assert_eq!(visible, [true, true, true, true, false, false, false]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn a_corrupt_model_is_refused_or_valid(edits in prop::collection::vec((0..QUAD.len(), any::<u8>()), 1..6)) {
        let (mut bytes, mut mesh) = (QUAD.to_vec(), Mesh::default());
        edits.into_iter().for_each(|(at, value)| bytes[at] = value);
        if decode(&bytes).is_ok_and(|part| mesh.add(part).is_ok()) {
            prop_assert!(mesh.triangles().iter().flatten().all(|&vertex| mesh.positions()[vertex as usize].is_finite()));
        }
    }
}
