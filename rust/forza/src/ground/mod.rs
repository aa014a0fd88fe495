//! The close-up ground: splat maps and tiling layers, turned into images that a small material can blend.

mod atlas;
pub mod control;
mod layers;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DVec2, IVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use trackside_scene::{Encoding, Error, Key, Progress, Region, Result, Season, Texture, TextureId, TextureInfo};

use crate::cells::TERRAIN_CELL;
use crate::format::splat::{LayerNames, MODULATE_SIDE, Splat, TILES};
use crate::shared::{Cache, Log};
use crate::textures::Textures;
pub use atlas::Atlas;
use control::{Control, Field, INDEX_SIDE};
pub use layers::Layer;
use layers::{Files, WIDEST_IN_A_FULL_ATLAS};

const DAMAGED: &str = "Close-up ground that cannot be read, where the far field shows instead";
const CROWDED: &str = "Ground layers past the 256 that one season of an import can have, left out";
/// Splat maps are read while an import is planned, before its memory is checked. This is a quarter of the game's.
const MOST_MAPS: usize = 1024;
/// The value of the modulate map that changes nothing.
pub const NEUTRAL_MODULATE: f32 = 0.73204;

/// The images of one cell in one season, as handles of [`Textures`].
#[derive(Debug)]
pub struct CloseUp {
    pub index: TextureId,
    pub control: TextureId,
    /// The columns and rows of the control's pages.
    pub pages: [usize; 2],
    pub modulate: TextureId,
    pub atlas: Arc<Atlas>,
    pub atlas_image: TextureId,
}

#[derive(Default)]
pub struct Ground {
    pub cells: FxHashMap<(IVec2, Season), CloseUp>,
    /// Every layer that is in use, by name, with its colour as an image of its own.
    pub layers: BTreeMap<String, (Arc<Layer>, TextureId)>,
}

/// A splat map, and the tiles of it that the import reaches.
struct Cell {
    at: IVec2,
    splat: Arc<Splat>,
    /// Row and column.
    tiles: BTreeSet<[usize; 2]>,
}

impl Cell {
    fn layers(&self) -> impl Iterator<Item = &LayerNames> {
        let numbers = self.tiles.iter().flat_map(|&[row, column]| self.splat.tile(column, row).layers);
        BTreeSet::from_iter(numbers).into_iter().map(|&number| &self.splat.layers[usize::from(number)])
    }
}

fn tiles_under(cell: IVec2, region: &Region) -> impl Iterator<Item = [usize; 2]> + use<> {
    let tile = |point: DVec2| {
        let tiles = (point / TERRAIN_CELL - cell.as_dvec2()) * TILES as f64;
        tiles.to_array().map(|tiles| (tiles as usize).min(TILES - 1))
    };
    let ([west, south], [east, north]) = (tile(region.min), tile(region.max));
    (south..=north).flat_map(move |row| (west..=east).map(move |column| [row, column]))
}

/// An error has been reported, and a layer that is missing is none.
type Layers = BTreeMap<LayerNames, std::result::Result<Option<Arc<Layer>>, ()>>;

struct Reader<'a> {
    files: Files,
    textures: &'a Textures,
    /// By their names and the limit on their width.
    layers: Cache<(LayerNames, u32), Result<Option<Arc<Layer>>>>,
    progress: &'a Progress,
    log: &'a Log,
}

impl Ground {
    /// Reads what lies under the boxes of some terrain, each in a cell and a season.
    pub fn read(
        terrain: &[(IVec2, Season, Region)],
        textures: &Textures,
        progress: &Progress,
        log: &Log,
    ) -> Result<Self> {
        let mut ground = Self::default();
        if terrain.is_empty() {
            return Ok(ground);
        }
        let maps = BTreeSet::from_iter(terrain.iter().map(|(cell, season, _)| (cell.to_array(), *season as u8))).len();
        let files = Files::index(&textures.chunks);
        if maps > MOST_MAPS && files.has_splat_maps() {
            let cause = format!(
                "the region has {maps} cells over its seasons, and the most is {MOST_MAPS}; choose a smaller region, \
                 fewer seasons, or Far Field as its Ground"
            );
            return Err(Error::named("The close-up ground", cause));
        }
        let reader = Reader { files, textures, layers: Cache::default(), progress, log };
        progress.begin("Reading the ground", Season::ALL.len())?;
        let seasons = Season::ALL.into_par_iter().map(|season| reader.season(season, terrain));
        let mut made = FxHashMap::default();
        for (season, cells, layers) in seasons.collect::<Result<Vec<_>>>()? {
            reader.add_season(&mut ground, season, &cells, &layers, &mut made);
        }
        Ok(ground)
    }
}

impl Reader<'_> {
    fn cell(&self, at: IVec2, season: Season, tiles: BTreeSet<[usize; 2]>) -> Option<Cell> {
        let splat = self.files.read(&format!("{}.mtxmoddxt", label(at, season)), Splat::parse)?;
        let splat = splat.map_err(|error| self.log.warn(DAMAGED, error)).ok()?;
        Some(Cell { at, splat: Arc::new(splat), tiles }).filter(|cell| !cell.tiles.is_empty())
    }

    fn season(&self, season: Season, terrain: &[(IVec2, Season, Region)]) -> Result<(Season, Vec<Cell>, Layers)> {
        let mut tiles = BTreeMap::<[i32; 2], BTreeSet<[usize; 2]>>::new();
        for (cell, _, region) in terrain.iter().filter(|(_, own, _)| *own == season) {
            tiles.entry(cell.to_array()).or_default().extend(tiles_under(*cell, region));
        }
        let cells: Vec<_> =
            tiles.into_par_iter().filter_map(|(at, tiles)| self.cell(at.into(), season, tiles)).collect();
        let names = BTreeSet::from_iter(cells.iter().flat_map(Cell::layers));
        let is_full = names.len() > Atlas::MOST_LAYERS / 4;
        let limit = self.textures.limit.min(if is_full { WIDEST_IN_A_FULL_ATLAS } else { u32::MAX });
        let read = |names: &LayerNames| {
            let read = || Ok(Layer::read(&self.files, names, limit, self.log)?.map(Arc::new));
            self.layers.get((names.clone(), limit), read).map_err(|error| self.log.warn(DAMAGED, error))
        };
        let layers = names.into_par_iter().map(|names| self.progress.check().map(|()| (names.clone(), read(names))));
        let layers = layers.collect::<Result<_>>()?;
        self.progress.step().map(|()| (season, cells, layers))
    }

    /// `made` has the images that a later season may share, by their cell and their content.
    fn add_season(
        &self,
        ground: &mut Ground,
        season: Season,
        cells: &[Cell],
        layers: &Layers,
        made: &mut FxHashMap<(IVec2, &str, Key), TextureId>,
    ) {
        // In the order of their use, since seasons that differ only in their layers then have the same slots.
        let mut unseen = BTreeSet::from_iter(layers.keys());
        let used = cells.iter().flat_map(Cell::layers).filter(|names| unseen.remove(names));
        let mut found: Vec<_> = used.filter_map(|names| Some((names, layers[names].clone().ok()??))).collect();
        for (_, layer) in found.drain(found.len().min(Atlas::MOST_LAYERS)..) {
            self.log.warn(CROWDED, &layer.name);
        }
        if found.is_empty() {
            return;
        }
        found.sort_by_key(|(_, layer)| layer.level);
        let atlas = Arc::new(Atlas::new(found.iter().map(|(_, layer)| layer.clone()).collect()));
        let slots: FxHashMap<_, _> =
            found.iter().enumerate().map(|(at, (names, _))| (*names, atlas.slot(at))).collect();
        let (name, own) = (format!("ground_layers_{}", season.name()), atlas.clone());
        let atlas_image = self.image(name, atlas.size(), Encoding::Bc3, 0.5, move || own.picture());
        for layer in &atlas.layers {
            ground.layers.entry(layer.name.clone()).or_insert_with(|| (layer.clone(), self.layer_image(layer)));
        }

        let with_slots = |cell: &Cell| {
            (cell.at, (cell.splat.clone(), cell.splat.layers.iter().map(|names| slots.get(names).copied()).collect()))
        };
        let field = Arc::new(Field(cells.iter().map(with_slots).collect()));
        for cell in cells.iter().filter(|cell| cell.layers().all(|names| layers[names].is_ok())) {
            let control = Arc::new(Control::new(field.clone(), cell.at, &cell.tiles));
            let mut once = |kind, key, add: &dyn Fn(String) -> TextureId| {
                *made.entry((cell.at, kind, key)).or_insert_with(|| add(format!("{}_{kind}", label(cell.at, season))))
            };
            let key = field.key(cell.at, &cell.tiles);
            let close_up = CloseUp {
                index: once("index", key, &|name| {
                    let own = control.clone();
                    self.image(name, [INDEX_SIDE as u32; 2], Encoding::Rgba8, 0.0, move || own.index())
                }),
                control: once("control", key, &|name| {
                    let own = control.clone();
                    self.image(name, control.size(), Encoding::Rgba8, 0.0, move || own.picture())
                }),
                pages: control.grid(),
                modulate: once("modulate", cell.splat.modulate_key, &|name| self.modulate_image(name, &cell.splat)),
                atlas: atlas.clone(),
                atlas_image,
            };
            ground.cells.insert((cell.at, season), close_up);
        }
    }

    fn modulate_image(&self, name: String, splat: &Arc<Splat>) -> TextureId {
        let own = splat.clone();
        self.image(name, [MODULATE_SIDE; 2], Encoding::Bc1, NEUTRAL_MODULATE, move || {
            Texture::new(MODULATE_SIDE, MODULATE_SIDE, Encoding::Bc1, false, own.modulate().into())
                .expect("it has been walked")
        })
    }

    fn image(
        &self,
        name: String,
        [width, height]: [u32; 2],
        encoding: Encoding,
        neutral: f32,
        make: impl Fn() -> Texture + Send + Sync + 'static,
    ) -> TextureId {
        let (pixels, bytes) = (u64::from(width) * u64::from(height), encoding.byte_size(width, height));
        self.textures.add(TextureInfo { name, neutral: [neutral; 4], pixels, bytes }, make)
    }

    fn layer_image(&self, layer: &Arc<Layer>) -> TextureId {
        let (name, bytes, own) = (layer.name.clone(), 8 * layer.colours.len() as u64, layer.clone());
        // Blender decodes it only if the artist puts it to use.
        self.textures.add(TextureInfo { name, neutral: [0.5; 4], pixels: 0, bytes }, move || own.picture())
    }
}

/// The stem of a splat map's file.
fn label(cell: IVec2, season: Season) -> String {
    format!("autoterrain_x{}_z{}_{}", cell.x * 1023, cell.y * 1023, season.name())
}
