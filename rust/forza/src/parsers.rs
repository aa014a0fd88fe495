//! Each parser on bytes alone, taken as far as an import takes it, for `trackside-checks`.

use std::io::Write;

use glam::DVec3;
use trackside_scene::Mesh;

use crate::archive::{Pgzp, Zip};
use crate::drive::Drive;
use crate::format::contents::{Contents, chunk_map};
use crate::format::ground_layer::{LayerFile, Role};
use crate::format::material::{MaterialFile, ShaderFile};
use crate::format::splat::{MODULATE_BYTES, Reading, Splat};
use crate::format::time_of_day::TimeOfDay;
use crate::format::{
    envelope, lights, manifest, marks, nav, ocean, owt, parse, pgeo, places, plib, pvs, strings, texture,
};
use crate::model::ModelFile;
use crate::names::RaceList;

/// A `ChunkContentsMiniZipN.txt` or a `ChunkMapN.dat`.
pub fn contents(bytes: &[u8]) {
    let lines = String::from_utf8_lossy(bytes).trim_end().lines().count();
    if let Ok(contents) = Contents::parse(bytes.into(), lines) {
        (0..lines).for_each(|entry| _ = contents.path(entry));
    }
    _ = chunk_map(bytes, bytes.len() / 4);
}

/// A `.pvs`.
pub fn pvs(bytes: &[u8]) {
    if let Ok(world) = pvs::World::parse(bytes) {
        (0..world.instances.len()).for_each(|instance| _ = &world.rows[world.row_range(instance)]);
    }
}

/// A `.plib`.
pub fn plib(bytes: &[u8]) {
    _ = parse::<plib::Library>(bytes);
}

/// A `.pgeo`.
pub fn pgeo(bytes: &[u8]) {
    _ = pgeo::Placements::parse(bytes);
}

/// A `.modelbin`.
pub fn model(bytes: &[u8]) {
    let (Ok(file), mut mesh) = (ModelFile::parse(bytes), Mesh::default()) else { return };
    for draw in file.draws.iter().flatten() {
        _ = (file.has_posed_bone(draw), file.part(draw, DVec3::ZERO).map(|part| mesh.add(part)));
    }
    (0..4).for_each(|id| _ = file.instance(id));
}

/// A `.materialbin` or a `.shaderbin`.
pub fn material(bytes: &[u8]) {
    _ = (MaterialFile::parse(bytes), ShaderFile::parse(bytes));
}

/// A `.pb` or a `.swatchbin`.
pub fn texture(bytes: &[u8]) {
    for texture in (0..3).filter_map(|level| texture::read_mip(bytes, level).ok()) {
        _ = (texture.linear_pixels(), texture.into_file());
    }
}

/// A `.mtxmoddxt`, less the modulate map at its end, in which nothing can be wrong but its size.
pub fn splat(bytes: &[u8]) {
    let mut file = bytes.to_vec();
    file.resize(bytes.len().next_multiple_of(4) + MODULATE_BYTES, 0);
    for tile in Splat::parse(file).iter().flat_map(Splat::tiles).filter(|tile| tile.layers.len() > 1) {
        tile.weights(Reading::default());
    }
}

/// A `.dxt` or an `.hqdxt`.
pub fn ground_layer(bytes: &[u8]) {
    for file in LayerFile::parse(bytes).iter().filter(|file| file.role != Role::Height) {
        file.records.iter().for_each(|record| _ = file.bc1(record, record.width * record.width / 16 - 1));
    }
}

/// A `.ppr`, a `.lightdb` or the sea's settings.
pub fn light(bytes: &[u8]) {
    _ = (
        TimeOfDay::parse(bytes).map(crate::light::daylight),
        lights::lights(bytes),
        lights::presets(bytes),
        ocean::seas(bytes),
    );
}

/// A manifest, a list of places or a race's definition.
pub fn xml(bytes: &[u8]) {
    _ = (manifest::Manifest::parse(bytes), places::RouteDefinition::parse(bytes), places::rows_of_guids(bytes, &["1"]));
    _ = (places::trigger_zones(bytes), places::locators(bytes), places::game_objects(bytes));
}

/// An `.owt`.
pub fn race_line(bytes: &[u8]) {
    _ = owt::RaceLine::check(bytes);
    _ = owt::RaceLine::parse(bytes).map(|line| Drive::new(line, None).fixtures(0, String::new(), DVec3::ZERO));
}

/// A `.nav` of roads or of a race's marks, or an `.owcp`.
pub fn roads(bytes: &[u8]) {
    _ = (marks::Marks::parse(bytes), envelope::train_line(bytes));
    _ = nav::Graph::parse(bytes).map(|graph| (graph.check(bytes), crate::roads::of_graph(&graph, |_| true)));
}

/// A `.str`, or binary XML.
pub fn names(bytes: &[u8]) {
    _ = (RaceList::parse(bytes), RaceList::number_in(bytes));
    _ = strings::StringTable::parse(bytes).map(|table| table.hash_of("Ine"));
}

/// A `.minizip` or a zip with nothing round it, which is far quicker to try than an install.
pub fn container(bytes: &[u8]) {
    let mut file = tempfile::NamedTempFile::new().expect("a scratch file can be made");
    file.write_all(bytes).expect("a scratch file can be written");
    if let Ok(archive) = Pgzp::open(file.path()) {
        _ = archive.has_stray_bytes();
        (0..archive.entries.len().min(8))
            .for_each(|entry| _ = [None, Some(64)].map(|limit| archive.read(entry, limit)));
    } else if let Ok(zip) = Zip::open(file.path()) {
        zip.names().take(4).for_each(|name| _ = zip.read(name));
    }
}
