//! A level from a separate writer, against the result that came with it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3, dvec2};
use proptest::prelude::*;
use serde_json::Value;
use trackside_anvil::Anvil;
use trackside_scene::*;

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data/anvil").join(name)
}

fn expected(list: &str) -> Vec<Value> {
    let all: Value = serde_json::from_slice(&std::fs::read(data("expected.json")).unwrap()).unwrap();
    all[list].as_array().unwrap().clone()
}

fn get<T: serde::de::DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

fn plan_at(path: &Path, request: &Request, progress: &Progress) -> Result<Scene> {
    Anvil.open(path)?.plan(request, progress)
}

fn load(request: &Request) -> Scene {
    plan_at(&data("DataPC_01.forge"), request, &Progress::default()).unwrap()
}

fn asking(option: &str, value: impl Into<Value>) -> Request {
    let mut request = Request::default();
    request.options.set(Anvil.game().options.iter().find(|spec| spec.name == option).unwrap(), value).unwrap();
    request
}

/// A placed triangle: its corners with their UVs, and its material.
type Drawn = ([(DVec3, DVec2); 3], String);

fn static_triangles(scene: &Scene) -> Vec<Drawn> {
    let (plan, mut drawn) = (&scene.plan, Vec::new());
    for group in plan.groups.iter().filter(|group| plan[group.shown[0].model].tree.is_none()) {
        let model = &plan[group.shown[0].model];
        let mesh = scene.assets.mesh(model.mesh, &mut Report::default()).unwrap();
        for placement in group.placements() {
            let corner = |at: u32| {
                let position = placement.transform.transform_point3(mesh.positions()[at as usize].as_dvec3());
                (position + plan.origin, mesh.uvs()[&0][at as usize].as_dvec2())
            };
            let faces = mesh.triangles().iter().zip(mesh.slots());
            drawn.extend(
                faces.map(|(face, &slot)| (face.map(corner), plan[model.materials[slot as usize]].name.clone())),
            );
        }
    }
    drawn
}

fn is_near(corner: (DVec3, DVec2), position: &Value, uv: &Value) -> bool {
    corner.0.abs_diff_eq(DVec3::from_array(get(position)), 0.002)
        && (uv.is_null() || corner.1.abs_diff_eq(DVec2::from_array(get(uv)), 0.002))
}

/// The names of the cases that are drawn. Each must be there whole, once and the right way round, and nothing else.
fn cases_drawn(scene: &Scene) -> BTreeSet<String> {
    let (mut drawn, mut names) = (static_triangles(scene), BTreeSet::new());
    for case in expected("cases") {
        let (before, triangles) = (drawn.len(), case["triangles"].as_array().unwrap());
        for (index, triangle) in triangles.iter().enumerate() {
            let matches = |(corners, material): &Drawn| {
                (0..3).all(|at| is_near(corners[at], &triangle[at], &case["uv0"][index][at]))
                    && case["materials"][index].as_str().is_none_or(|name| name == material)
            };
            if let Some(found) = drawn.iter().position(matches) {
                drawn.swap_remove(found);
            }
        }
        if drawn.len() < before {
            assert_eq!(before - drawn.len(), triangles.len(), "{}", case["name"]);
            names.insert(get(&case["name"]));
        }
    }
    assert_eq!(drawn, []);
    names
}

fn usual_cases() -> BTreeSet<String> {
    expected("cases").iter().filter(|case| case["drawn"] == true).map(|case| get(&case["name"])).collect()
}

#[test]
fn exactly_the_drawn_cases_are_drawn() {
    let scene = load(&Request::default());
    assert_eq!(cases_drawn(&scene), usual_cases());
    assert_eq!(scene.plan.report.warnings().count(), 0, "{}", scene.plan.report);
    let section = |heading| scene.plan.report.section(heading).unwrap();
    assert_eq!(section("Helpers left out").count, 4);
    assert_eq!(section("Entities that another cell repeats, placed once").count, 1);
    assert_eq!(section("References that no forge of the folder resolves").lines.len(), 1);
}

#[test]
fn optional_content_comes_when_asked_for() {
    let options: [(&str, &[&str]); 4] = [
        ("helpers", &["blocker_mesh", "death_zone", "placeholder_material", "trigger"]),
        ("effects", &["effect"]),
        ("characters", &["character"]),
        ("missions", &["mission_cell"]),
    ];
    for (option, more) in options {
        assert_eq!(Vec::from_iter(cases_drawn(&load(&asking(option, true))).difference(&usual_cases())), more);
    }
}

#[test]
fn a_coarser_level_of_detail_takes_a_later_slot() {
    let drawn = cases_drawn(&load(&Request { lod: 1, ..Request::default() }));
    assert_eq!(Vec::from_iter(drawn.symmetric_difference(&usual_cases())), ["lod_slot_0", "lod_slot_1"]);
}

#[test]
fn trees_have_their_nodes_and_cards() {
    let plan = load(&Request::default()).plan;
    let trees = plan.groups.iter().filter_map(|group| Some((group, plan[group.shown[0].model].tree.as_ref()?)));
    let placed: Vec<_> =
        trees.flat_map(|(group, tree)| group.placements().map(move |at| (at.transform, tree))).collect();
    assert_eq!((placed.len(), plan.models.iter().filter(|model| model.tree.is_some()).count()), (3, 2));

    for case in expected("trees") {
        let nodes: Vec<[f64; 4]> = get(&case["nodes"]);
        let has_nodes = |(at, tree): &&(glam::DAffine3, &tree::Tree)| {
            let joints = tree.branches().iter().flat_map(tree::Branch::joints);
            let world = joints
                .map(|j| at.transform_point3(j.position.as_dvec3()).extend(f64::from(j.radius) * at.x_axis.length()));
            world.zip(&nodes).all(|(joint, node)| joint.abs_diff_eq((*node).into(), 0.002))
        };
        let (at, tree) = placed.iter().find(has_nodes).unwrap();
        let lengths: Vec<usize> = tree.branches().iter().map(|branch| branch.joints().len()).collect();
        assert_eq!(lengths, get::<Vec<usize>>(&case["branches"]));

        let (cards, crown) = (case["cards"].as_array().unwrap(), tree.crown());
        let mut used = BTreeSet::new();
        for leaf in crown.leaves() {
            let corners = crown.corners(leaf).map(|(point, uv)| (at.transform_point3(point.as_dvec3()), uv.as_dvec2()));
            let corners: Vec<_> = corners.collect();
            let is_on = |card: &Value, corner| (0..4).any(|at| is_near(corner, &card["points"][at], &card["uv"][at]));
            let card = cards.iter().position(|card| corners.iter().all(|&corner| is_on(card, corner))).unwrap();
            assert_eq!(cards[card]["affine"], corners.len() == 4);
            used.insert(card);
        }
        assert_eq!(used.len(), cards.len(), "{}", case["name"]);

        let kept = format!("{} leaves kept", cards.len());
        let lines = &plan.report.section("Trees, and how each was read").unwrap().lines;
        let line = lines.iter().find(|line| line.contains(&kept)).unwrap();
        assert!(
            line.contains(&format!(": {} reading, chosen by the checks", get::<String>(&case["reading"]))),
            "{line}"
        );
    }
}

#[test]
fn textures_have_their_texels() {
    let scene = load(&asking("helpers", true));
    for case in expected("materials") {
        let material = scene.plan.materials.iter().find(|material| case["name"] == material.name).unwrap();
        let diffuse = material.nodes.iter().find(|node| node.label == "Diffuse").unwrap();
        let texture = scene.assets.texture(diffuse.texture.unwrap()).unwrap();
        assert_eq!(texture.size(), [get::<u32>(&case["width"]), get(&case["height"])]);
        let hex = case["rgba"].as_str().unwrap();
        for (index, value) in texture.pixels().as_flattened().iter().enumerate() {
            let byte = u8::from_str_radix(&hex[2 * index..][..2], 16).unwrap();
            assert!((value * 255.0 - f32::from(byte)).abs() <= 2.01, "{} at {index}", material.name);
        }
        if let Some(reference) = case["alpha_reference"].as_f64() {
            let edge = material.nodes[material.channels[&material::Channel::Alpha]].inputs[1];
            assert_eq!(material.nodes[edge].constant[0], reference as f32 / 255.0);
        }
    }
}

#[test]
fn the_texture_limit_picks_a_smaller_level_or_none() {
    let scene = load(&Request { texture_limit: 8, ..Request::default() });
    let stone = scene.plan.materials.iter().find(|material| material.name == "Harbour_Stone_Mat").unwrap();
    let texture = stone.nodes.iter().find_map(|node| node.texture).unwrap();
    assert_eq!(scene.assets.texture(texture).unwrap().size(), [8, 4]);
    assert_eq!(load(&Request { texture_limit: 0, ..Request::default() }).plan.textures, []);
}

#[test]
fn trees_alone_keep_their_metal_and_assets_stand_nowhere() {
    let only = |content: &str| load(&asking("content", content));
    let trees = only("trees");
    assert_eq!(Vec::from_iter(cases_drawn(&trees)), ["aligned_tree_1_metal", "aligned_tree_2_metal"]);
    assert_eq!(trees.plan.placed_leaves(), 34 + 34 + 13);
    let assets = only("tree_assets").plan;
    assert_eq!(
        (assets.models.iter().filter(|model| model.tree.is_some()).count(), assets.models.len(), assets.groups.len()),
        (2, 2, 0)
    );
}

#[test]
fn a_region_narrows_the_level() {
    let region = Some(Region::between(dvec2(100.0, -42.0), dvec2(106.0, -36.0)));
    let first = load(&Request { region, ..Request::default() }).plan;
    assert_eq!(first.placed_leaves(), 13);
}

#[test]
fn a_folder_stands_for_its_first_level_and_work_can_be_cancelled() {
    let progress = Progress::default();
    assert_eq!(["", ".."].map(|name| Anvil.recognise(&data(name))), [Claim::Yes, Claim::No]);
    assert_eq!(plan_at(&data(""), &Request::default(), &progress).unwrap().plan.track.name, "DataPC_01");
    progress.cancel();
    assert_eq!(plan_at(&data(""), &Request::default(), &progress).err(), Some(Error::Cancelled));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(200))]

    #[test]
    fn damage_anywhere_gives_messages_that_name_the_file(at in 0..60_190usize, word: [u8; 4], near_start: bool) {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut bytes) = (folder.path().join("Broken.forge"), std::fs::read(data("DataPC_01.forge")).unwrap());
        bytes[if near_start { 1000 + at % 400 } else { at }..][..4].copy_from_slice(&word);
        std::fs::write(&path, bytes).unwrap();
        let messages = match plan_at(&path, &Request::default(), &Progress::default()) {
            Err(error) => vec![error.to_string()],
            Ok(scene) => {
                let mut stream = Stream::new(&scene, |_| true, drop);
                stream.by_ref().count();
                scene.plan.report.warnings().chain(stream.report.warnings()).map(String::from).collect()
            }
        };
        prop_assert!(messages.iter().all(|message| message.contains("Broken.forge")), "{messages:?}");
    }
}
