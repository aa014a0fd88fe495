//! The `trees` sample, which is written by code that shares nothing with the reader.

use std::path::Path;

use trackside_sample::{Error, Preset, write};
use trackside_scene::{Plan, Progress, Reader, Request, Scene, Stream, WorldState};

fn load(folder: &Path) -> Scene {
    trackside_anvil::Anvil
        .open(&folder.join("DataPC_01.forge"))
        .unwrap()
        .plan(&Request::default(), &Progress::default())
        .unwrap()
}

fn plaza(scale: f64) -> Plan {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), Preset::Trees, scale).unwrap();
    let scene = load(folder.path());
    let mut stream = Stream::new(&scene, |_| true, drop);
    stream.by_ref().count();
    assert_eq!(Vec::from_iter(scene.plan.report.warnings().chain(stream.report.warnings())), [""; 0]);
    scene.plan
}

#[test]
fn fifty_trees_of_three_kinds_share_their_data() {
    let plan = plaza(1.0);
    let trees: Vec<_> = plan.models.iter().filter_map(|model| Some((model.tree.as_ref()?, model.only_in))).collect();
    assert_eq!((trees.len(), plan.placed_leaves()), (3, 50 * 400));
    assert!(trees.iter().all(|(tree, _)| tree.crown().cards().len() == 4 && tree.crown().leaves().len() == 400));
    assert!(trees.iter().all(|(_, state)| *state == Some(WorldState::Restored)));

    let mut lamps: Vec<_> = plan.groups.iter().filter(|group| group.name.starts_with("Lamp")).collect();
    lamps.sort_by_key(|group| &group.name);
    let states = lamps.iter().map(|group| plan[group.shown[0].model].only_in);
    assert_eq!(Vec::from_iter(states), [None, Some(WorldState::Grey), Some(WorldState::Restored)]);
}

#[test]
fn crowns_are_realized_above_half_a_million_leaves() {
    for (scale, leaves, realized) in [(25.0, 500_000, false), (25.01, 500_400, true)] {
        let plan = plaza(scale);
        assert_eq!((plan.placed_leaves(), plan.realizes_crowns()), (leaves, realized));
        assert_eq!(plan.report.section("Realize Crown is on").is_some(), realized);
    }
}

#[test]
fn the_sample_overwrites_itself_but_never_another_forge() {
    let folder = tempfile::tempdir().unwrap();
    let forge = folder.path().join("DataPC_01.forge");
    let written =
        [(); 2].map(|()| write(folder.path(), Preset::Trees, 0.1).map(|_| std::fs::read(&forge).unwrap()).unwrap());
    assert!(written[0] == written[1]);

    std::fs::write(&forge, b"scimitar").unwrap();
    assert!(matches!(write(folder.path(), Preset::Trees, 0.1), Err(Error::NotASample(path)) if path == forge));
    assert_eq!(std::fs::read(&forge).unwrap(), b"scimitar");
}
