//! What `write` promises, whatever the preset holds.

use std::fs;

use trackside_sample::{Error, Preset, Summary, write};

#[test]
fn a_sample_overwrites_an_earlier_one_with_the_same_bytes() {
    let dir = tempfile::tempdir().unwrap();
    let read = || {
        ["GeoChunk0.minizip", "GeoChunk2.minizip", "bin.zip", "Ribbon_00/pass_00.pvs"]
            .map(|name| fs::read(dir.path().join("media/Tracks/Pass").join(name)).unwrap())
    };
    let summary = write(dir.path(), Preset::Pass, 0.1).unwrap();
    let first = read();
    write(dir.path(), Preset::Pass, 0.1).unwrap();
    assert!(first == read());
    let saved: Summary = serde_json::from_slice(&fs::read(dir.path().join("sample.json")).unwrap()).unwrap();
    assert_eq!((saved.region, saved.race, saved.views.len()), (summary.region, summary.race, summary.views.len()));
}

#[test]
fn another_media_folder_is_left_alone() {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir_all(dir.path().join("Media/Tracks")).unwrap();
    let error = write(dir.path(), Preset::City, 0.01).unwrap_err();
    assert!(matches!(&error, Error::NotASample(path) if path.ends_with("Media")), "{error}");
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    assert_eq!(fs::read_dir(dir.path().join("Media")).unwrap().count(), 1);
}

#[test]
fn another_file_of_the_same_name_is_left_alone() {
    let dir = tempfile::tempdir().unwrap();
    let own = dir.path().join("sample.json");
    fs::write(&own, "mine").unwrap();
    assert!(matches!(write(dir.path(), Preset::Trees, 0.1), Err(Error::Taken(path)) if path == own));
    assert_eq!((fs::read_dir(dir.path()).unwrap().count(), fs::read_to_string(own).unwrap()), (1, "mine".into()));
}

#[test]
fn bad_scales_are_refused_before_anything_is_written() {
    let dir = tempfile::tempdir().unwrap();
    for scale in [0.0, -1.0, f64::NAN, f64::INFINITY, 1e6] {
        assert!(matches!(write(dir.path(), Preset::Pass, scale), Err(Error::Scale(_))), "{scale}");
    }
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
}
