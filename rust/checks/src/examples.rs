//! Valid files of each kind, from the test data, the sample and the style presets.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use glam::{DVec2, DVec3};
use trackside_sample::Preset;
use trackside_scene::Zip;
use trackside_spline::{Layout, Spline, Style, mask, presets};

const LARGEST: usize = 60_000;
/// The bytes at the end of a splat map, which its target puts back.
const MODULATE_MAP: usize = 524_288;

pub fn data() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data")
}

/// Every file below a folder, in order.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let mut children: Vec<PathBuf> = folder.read_dir().unwrap().map(|child| child.unwrap().path()).collect();
    children.sort();
    children.into_iter().flat_map(|child| if child.is_dir() { files(&child) } else { vec![child] }).collect()
}

static ALL: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let sample = tempfile::tempdir().unwrap();
    trackside_sample::write(sample.path(), Preset::Pass, 0.01).unwrap();
    let mut all = Vec::new();
    let sets = ["forza", "forza-ground", "anvil", "anvil-look"].map(|set| data().join(set));
    for source in sets.into_iter().chain([sample.path().into()]) {
        all.extend(files(&source).iter().map(|path| (path.display().to_string(), fs::read(path).unwrap())));
        let catalogue = trackside_source::GameFiles::open(&source).unwrap().catalogue().unwrap();
        all.extend(
            catalogue
                .entries
                .iter()
                .zip(0..)
                .map(|(entry, index)| (entry.name.clone(), (catalogue.read)(index).unwrap())),
        );
    }
    all.extend(
        files(&data().join("forza-roads/media/OpenWorld"))
            .iter()
            .map(|path| (path.display().to_string(), fs::read(path).unwrap())),
    );
    for (_, splat) in all.iter_mut().filter(|(name, _)| name.ends_with(".mtxmoddxt")) {
        splat.truncate(splat.len() - MODULATE_MAP);
    }
    all.retain(|(_, bytes)| bytes.len() <= LARGEST);
    all
});

/// The loose and archived files whose names end so.
pub fn named(endings: &[&str]) -> Vec<Vec<u8>> {
    let chosen = ALL.iter().filter(|(name, _)| endings.iter().any(|ending| name.ends_with(ending)));
    chosen.map(|(_, bytes)| bytes.clone()).collect()
}

/// String tables and binary XML.
pub fn names() -> Vec<Vec<u8>> {
    let open = |path: &str| Zip::open(&data().join("forza-roads/media").join(path)).unwrap();
    let zips = ["ObjectModelGame.zip", "Stripped/StringTables/JP.zip"].map(open);
    zips.iter().flat_map(|zip| zip.names().map(|name| zip.read(name).unwrap())).collect()
}

/// Skies, a model's lamps and the sea's settings.
pub fn light() -> Vec<Vec<u8>> {
    let lamps = [&b"PVSL"[..], &[0; 12], &[1, 0, 0, 0], &[0; 72]].concat();
    let presets = b"LDFB\0\0\0\0\x02\0\0\0\x01\0\0\0\x09\0\0\0\x0E\0\0\0\x01\0\0\0\x04\x04\0\0zC";
    let sea = br#"<Ocean><Season Name="Forte_Winter"><Extinction x="2" y="1" z="0"/></Season></Ocean>"#;
    [named(&[".ppr"]), vec![lamps, presets.into(), sea.into()]].concat()
}

pub fn styles() -> Vec<Vec<u8>> {
    presets::names().iter().filter_map(|name| presets::style(name)).map(|style| style.to_json().into()).collect()
}

/// Reads a style, and lays it out along a short path with a corner.
pub fn style(bytes: &[u8]) {
    static LIBRARY: LazyLock<trackside_spline::Library> = LazyLock::new(presets::library);
    let path = Spline::poly([DVec3::ZERO, DVec3::new(9.0, 0.0, 1.0), DVec3::new(14.0, 7.0, 0.0)], false);
    _ = Style::from_bytes(bytes).map(|style| Layout::build(&style, &[path], &LIBRARY, None).map(drop));
}

pub fn masks() -> Vec<Vec<u8>> {
    let draw = |is_set: fn(i32, i32) -> bool| {
        let (mut file, pixels) = (Vec::new(), (0..24 * 24).map(|at| 255 * u8::from(is_set(at % 24, at / 24))));
        png::Encoder::new(&mut file, 24, 24).write_header().unwrap().write_image_data(&Vec::from_iter(pixels)).unwrap();
        file
    };
    vec![draw(|x, y| x == 9 || (x - y).abs() < 2), draw(|x, y| (60..90).contains(&((x - 12).pow(2) + (y - 12).pow(2))))]
}

pub fn mask(bytes: &[u8]) {
    _ = mask::read(bytes, mask::Area { min: DVec2::ZERO, max: DVec2::splat(50.0) }, 1.0);
}
