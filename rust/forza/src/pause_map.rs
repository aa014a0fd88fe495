//! The pause menu's map: square tiles in levels, of which level `n` has `2^n` to a side.

use std::path::PathBuf;

use glam::DVec2;
use trackside_scene::{Error, Region, Result, Season, Texture};

use crate::archive::Zip;
use crate::format::contents::file_name;
use crate::format::texture::read_mip;
use crate::install::{self, Install};

const NORTH_WEST: DVec2 = DVec2::new(-12_548.0, 10_754.0);
/// From the north-west corner to the south-east one.
const SPAN: DVec2 = DVec2::new(22_035.0, -22_035.0);
const FINEST_LEVEL: u32 = 3;
/// Keeps the picture to about 4,096 pixels a side.
const MOST_TILES_ACROSS: f64 = 4.0;

pub fn locate(install: &Install, season: Season) -> Option<PathBuf> {
    let relative = format!("UI/Textures/Data_Bound/Map_{}_{}.zip", install.track_name(), season.name());
    install::find(install.media.as_deref()?, &relative)
}

/// The part of the map that shows `wanted`, and the ground that it covers; `None` if the install has no map of it.
pub fn read(install: &Install, season: Season, wanted: Region) -> Result<Option<(Texture, Region)>> {
    let Some(path) = locate(install, season) else { return Ok(None) };
    let on_map = |point: DVec2| ((point - NORTH_WEST) / SPAN).clamp(DVec2::ZERO, DVec2::ONE);
    let window = Region::between(on_map(wanted.min), on_map(wanted.max));
    if !window.min.cmplt(window.max).all() {
        return Ok(None);
    }
    let zip = Zip::open(&path)?;
    let sides = (0..=FINEST_LEVEL).rev().map(|level| (level, f64::from(1 << level)));
    for (level, side) in sides.filter(|(_, side)| (window.max - window.min).max_element() * side <= MOST_TILES_ACROSS) {
        let (first, end) = ((window.min * side).as_uvec2(), (window.max * side).ceil().as_uvec2());
        let tiles = (first.y..end.y).flat_map(|row| (first.x..end.x).map(move |column| (row, column)));
        let names = tiles.map(|(row, column)| format!("{level}-{row}-{column}.swatchbin"));
        let names: Option<Vec<&str>> = names.map(|own| zip.names().find(|name| file_name(name) == own)).collect();
        let Some(names) = names else { continue };
        let read = |name: &&str| read_mip(&zip.read(name)?, 0).map_err(|cause| zip.fault(name, cause));
        let tiles: Vec<Texture> = names.iter().map(read).collect::<Result<_>>()?;

        let picture = Texture::tiled(&tiles, (end.x - first.x) as usize);
        let [low, high] = [first, end].map(|corner| NORTH_WEST + corner.as_dvec2() / side * SPAN);
        return Ok(Some((picture.map_err(|cause| Error::at(&path, cause))?, Region::between(low, high))));
    }
    Err(Error::at(&path, "it lacks some of its tiles at every level"))
}
