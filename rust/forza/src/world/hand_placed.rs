//! Terrain and one-off objects, from the `.pvs`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use glam::{DAffine3, DMat3, DVec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use trackside_scene::{Bounds, Error, Key, Placement, Result, Seasons};

use super::{BACKDROPS, Item, ModelSource, Scope, Selection, UNUSABLE, gate, is_usable, race, shown_in};
use crate::archive::Chunk;
use crate::cells::terrain_cell;
use crate::format::contents::{file_name, model_key};
use crate::format::pvs::{Frame, Gameplay, Instance, ModelBound, World};
use crate::{axes, install};

const CATALOGUE_COPY: u16 = 0x40;
const MAIN_VIEW: u16 = 2;
const NO_CLIP: u16 = 0xFFFF;

/// The track's `.pvs`. It is named after the track, but the track's folder may have been renamed.
pub fn locate(track: &Path) -> Result<PathBuf> {
    let ribbon = install::require(track, "Ribbon_00")?;
    let name = format!("{}_00.pvs", track.file_name().unwrap_or_default().display());
    let any = || install::children(&ribbon).into_iter().find(|path| install::has_extension(path, "pvs"));
    install::require(&ribbon, &name).or_else(|error| any().ok_or(error))
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Terrain,
    Underlay,
    /// Outside the playable map, and seen from every region.
    Backdrop,
    Object,
}

/// An instance that can be drawn.
#[derive(Serialize, Deserialize)]
pub struct Placed {
    /// Its place among the instances of the `.pvs`.
    pub number: usize,
    pub kind: Kind,
    /// The ground under its finest model, so that a region holds the same things at every LOD.
    reach: [DVec2; 2],
    axes: [[f32; 3]; 3],
    position: [f32; 3],
    variation: [f32; 2],
    frame: u16,
    pub variant: u8,
    gameplay: i16,
    /// The entry of each band's model, if it was shipped.
    pub entries: [Option<u32>; 6],
    rows: Range<usize>,
}

/// What an import needs of the `.pvs`, whatever its region.
#[derive(Serialize, Deserialize)]
pub struct Instances {
    pub placed: Vec<Placed>,
    gameplay: Vec<Gameplay>,
    frames: Vec<Frame>,
    has_usual_constants: bool,
}

impl Placed {
    /// Terrain is chosen by its instances and never by file name: only they know which seasonal twin shows.
    fn new(world: &World, number: usize, chunk: &Chunk) -> Option<Self> {
        let instance = &world.instances[number];
        let record = &world.transforms[instance.transform as usize];
        let axes = record.axes.map(|axis| axis.map(|half| half.0));
        let transform = axes::transform(axes, record.position);
        let is_moved_at_run_time = record.clip != NO_CLIP && transform == DAffine3::IDENTITY;
        let is_distance_proxy = instance.bands[0] == Instance::NOTHING;
        if instance.flags & CATALOGUE_COPY != 0 || is_moved_at_run_time || is_distance_proxy {
            return None;
        }
        let rows = world.row_range(number);
        let shipped = instance.bands.map(|band| {
            let model = world.rows[rows.clone()].get(usize::from(band)).filter(|_| band != Instance::NOTHING)?.model;
            Some((model, chunk.names.model(model)?))
        });
        let &(finest_model, finest) = shipped.iter().flatten().next()?;
        let path = chunk.path(finest);
        let profiles = world.profile_groups.get(usize::from(record.profile_group));
        let in_main_view = profiles.is_some_and(|group| group.iter().any(|profile| profile.pass == MAIN_VIEW));
        let kind = match (path.contains("\\scene\\tbheightfield\\"), in_main_view) {
            (true, true) => Kind::Terrain,
            (true, false) => Kind::Underlay,
            (false, false) => return None,
            _ if ["vista_", "ocean_vista"].iter().any(|start| file_name(path).starts_with(start)) => Kind::Backdrop,
            _ => Kind::Object,
        };
        let reach = placed_bounds(&world.bounds[finest_model as usize], &transform);
        let share = |value: f32| if value.is_nan() { 1.0 } else { value.clamp(0.0, 1.0) };
        Some(Self {
            number,
            kind,
            reach: [reach.min.xy(), reach.max.xy()],
            axes,
            position: record.position,
            variation: [record.tint[0], record.tint[1]].map(share),
            frame: instance.frame,
            variant: record.variant,
            gameplay: instance.gameplay,
            entries: shipped.map(|band| band.map(|(_, entry)| entry as u32)),
            rows,
        })
    }
}

impl Instances {
    pub fn of(track: &Path, chunk: &Chunk) -> Result<Self> {
        let path = locate(track)?;
        chunk.cache.depending_on(&path).table("instances", || {
            Ok(Self::new(&World::parse(&install::read(&path)?).map_err(|cause| Error::at(&path, cause))?, chunk))
        })
    }

    pub fn new(world: &World, chunk: &Chunk) -> Self {
        let placed = (0..world.instances.len()).filter_map(|number| Placed::new(world, number, chunk)).collect();
        Self {
            placed,
            has_usual_constants: world.has_usual_constants(),
            gameplay: world.gameplay.to_vec(),
            frames: world.frames.to_vec(),
        }
    }

    pub fn gameplay(&self, placed: &Placed) -> Option<&Gameplay> {
        usize::try_from(placed.gameplay).ok().map(|record| &self.gameplay[record])
    }

    pub fn seasons(&self, placed: &Placed) -> Seasons {
        self.gameplay(placed).map_or(Seasons::ALL, |record| shown_in(record.hidden_in))
    }

    pub(super) fn select(&self, path: &Path, chunk: &Chunk, scope: &Scope, selection: &mut Selection) {
        if !self.has_usual_constants {
            selection.report.warn(crate::UNUSUAL_VALUES, path.display());
        }
        selection.frames.clone_from(&self.frames);
        for placed in &self.placed {
            if let (Kind::Terrain, Some(entry)) = (placed.kind, nearest(&placed.entries, 0))
                && let Some(cell) = terrain_cell(chunk.path(entry as usize))
            {
                let source = ModelSource::File { entry: entry as usize, in_place: true };
                selection.terrain.entry(cell).or_default().push((source, self.seasons(placed)));
            }
            let [low, high] = placed.reach;
            if (placed.kind == Kind::Backdrop || scope.area.meets(low, high)) && scope.owns(low.midpoint(high)) {
                self.add(placed, path, chunk, scope, selection);
            }
        }
    }

    fn add(&self, placed: &Placed, path: &Path, chunk: &Chunk, scope: &Scope, selection: &mut Selection) {
        let (category, wanted) = match placed.kind {
            Kind::Terrain => ("Terrain", true),
            Kind::Underlay => ("Underlays", scope.include.underlays),
            Kind::Backdrop => (BACKDROPS, scope.include.backdrops),
            Kind::Object => ("Hand-Placed", true),
        };
        let seasons = scope.request.seasons & self.seasons(placed);
        let lod = scope.lod(placed.reach[0], placed.reach[1]);
        let Some((finest, entry)) = nearest(&placed.entries, 0).zip(nearest(&placed.entries, lod)) else { return };
        if !wanted || seasons.is_empty() || !scope.request.categories.allow(category) {
            return;
        }
        let is_terrain = matches!(placed.kind, Kind::Terrain | Kind::Underlay);
        let gates = self.gameplay(placed).filter(|_| !is_terrain);
        let routes: Vec<String> = gates.iter().flat_map(|record| &record.routes).map(u16::to_string).collect();
        let tag = gates.map_or("", |record| &record.tag);
        let identity = gate::identity(category, routes.iter().map(String::as_str), tag).unwrap_or_default();
        let Some(category) = scope.collections(category, routes.iter().map(String::as_str), tag) else {
            return selection.report.count(gate::LEFT_OUT, 1);
        };
        let (transform, model_path) = (axes::transform(placed.axes, placed.position), chunk.path(finest as usize));
        if !is_usable(&transform) {
            let (path, name) = (path.display(), model_key(file_name(model_path)));
            return selection.report.warn(UNUSABLE, format_args!("{path}: instance {}, {name}", placed.number));
        }
        let id = Key::of((&identity, model_path, transform.to_cols_array().map(f64::to_bits)));
        let has_removed_row = scope.race.removed_rows.iter().any(|row| placed.rows.contains(row));
        if has_removed_row || scope.race.removes(transform.translation) {
            if !scope.race.spares(model_path) {
                return selection.remove(&[id]);
            }
            selection.report.note(race::KEPT, model_key(file_name(model_path)));
        }

        selection.race.added.extend(scope.is_race_only(routes.iter().map(String::as_str)).then_some(id));
        let in_place = is_terrain && transform.matrix3 == DMat3::IDENTITY && transform.translation.xy() == DVec2::ZERO;
        let item = Item {
            placement: Placement { id, transform, variation: placed.variation, frame: placed.frame },
            curve: None,
        };
        let source = ModelSource::File { entry: entry as usize, in_place };
        selection.add(&category, [Some(&source); 4], [(seasons, placed.variant, item)]);
    }
}

/// The band of the LOD wanted, or else the nearest that has a model, the finer on a tie.
fn nearest<T: Copy>(bands: &[Option<T>; 6], lod: u8) -> Option<T> {
    let usable = bands.iter().enumerate().filter_map(|(band, model)| Some((band.abs_diff(lod.into()), (*model)?)));
    usable.min_by_key(|(distance, _)| *distance).map(|(_, model)| model)
}

/// Many instances stand at the origin with their vertices in world space, so the position alone says nothing.
fn placed_bounds(bound: &ModelBound, transform: &DAffine3) -> Bounds {
    if bound.half_extents.iter().any(|half| half.0 < 0.0) {
        return Bounds::from_iter([transform.translation]);
    }
    let half_axes =
        [0, 1, 2].map(|axis| bound.axes[axis].map(|half| half.0 * bound.half_extents[axis].0.min(65_504.0)));
    let unit = Bounds { min: -glam::DVec3::ONE, max: glam::DVec3::ONE };
    unit.transformed(&(*transform * axes::transform(half_axes, bound.centre)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_band_stands_in_for_a_missing_one() {
        let bands = [None, Some('b'), None, Some('d'), None, None];
        assert_eq!([0, 1, 2, 3, 5].map(|lod| nearest(&bands, lod)), ['b', 'b', 'b', 'd', 'd'].map(Some));
    }
}
