//! Terrain and one-off objects, from the `.pvs`.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DMat3, DVec2, Vec3Swizzles};
use trackside_scene::{Bounds, Error, Key, Placement, Region, Request, Result, Seasons};

use super::{BACKDROPS, Item, Selection, Source, UNUSABLE, gate, is_usable, shown_in};
use crate::format::contents::file_name;
use crate::format::pvs::{Instance, ModelBound, World};
use crate::index::{Index, model_key};
use crate::{axes, install};

const CATALOGUE_COPY: u16 = 0x40;
const MAIN_VIEW: u16 = 2;
const NO_CLIP: u16 = 0xFFFF;

/// Reads the track's `.pvs`. It is named after the track, but the track's folder may have been renamed.
pub fn read(track: &Path) -> Result<(PathBuf, World)> {
    let ribbon = install::require(track, "Ribbon_00")?;
    let name = format!("{}_00.pvs", track.file_name().unwrap_or_default().display());
    let any = || install::children(&ribbon).into_iter().find(|path| install::has_extension(path, "pvs"));
    let path = install::require(&ribbon, &name).or_else(|error| any().ok_or(error))?;
    let world = World::parse(&install::read(&path)?).map_err(|cause| Error::at(&path, cause))?;
    Ok((path, world))
}

/// Terrain is chosen by its instances and never by file name: only they know which seasonal twin shows.
pub fn select(
    (path, world): &(PathBuf, World),
    index: &Index,
    region: Region,
    request: &Request,
    selection: &mut Selection,
) {
    if !world.has_usual_constants() {
        selection.report.warn(crate::UNUSUAL_VALUES, path.display());
    }
    for (number, instance) in world.instances.iter().enumerate() {
        let record = &world.transforms[instance.transform as usize];
        let transform = axes::transform(record.axes.map(|axis| axis.map(|half| half.0)), record.position);
        let is_moved_at_run_time = record.clip != NO_CLIP && transform == DAffine3::IDENTITY;
        let is_distance_proxy = instance.bands[0] == Instance::NOTHING;
        if instance.flags & CATALOGUE_COPY != 0 || is_moved_at_run_time || is_distance_proxy {
            continue;
        }
        let rows = &world.rows[world.row_range(number)];
        let shipped = instance.bands.map(|band| {
            let model = rows.get(usize::from(band)).filter(|_| band != Instance::NOTHING)?.model;
            Some((model, index.model(model)?))
        });
        let (Some(&(finest_model, finest)), Some((_, entry))) =
            (shipped.iter().flatten().next(), nearest(&shipped, request.lod))
        else {
            continue;
        };
        let model_path = index.chunk.path(finest);
        let name = file_name(model_path);
        // Backdrops lie outside the playable map, and are seen from every region.
        let is_backdrop = name.starts_with("vista_") || name.starts_with("ocean_vista");
        // Tested on the finest model, so that a region holds the same things at every LOD.
        let reach = placed_bounds(&world.bounds[finest_model as usize], &transform);
        if !is_backdrop && !region.meets(reach.min.xy(), reach.max.xy()) {
            continue;
        }

        let is_terrain = model_path.contains("\\scene\\tbheightfield\\");
        let profiles = world.profile_groups.get(usize::from(record.profile_group));
        let in_main_view = profiles.is_some_and(|group| group.iter().any(|profile| profile.pass == MAIN_VIEW));
        let (category, wanted) = match (is_terrain, in_main_view) {
            (true, true) => ("Terrain", true),
            (true, false) => ("Underlays", request.include.underlays),
            (false, false) => continue,
            _ if is_backdrop => (BACKDROPS, request.include.backdrops),
            _ => ("Hand-Placed", true),
        };
        let gameplay = usize::try_from(instance.gameplay).ok().map(|record| &world.gameplay[record]);
        let seasons = request.seasons & gameplay.map_or(Seasons::ALL, |record| shown_in(record.hidden_in));
        if !wanted || seasons.is_empty() {
            continue;
        }
        let gates = gameplay.filter(|_| !is_terrain);
        let routes: Vec<String> = gates.iter().flat_map(|record| &record.routes).map(u16::to_string).collect();
        let tag = gates.map_or("", |record| &record.tag);
        let Some(category) =
            gate::collections(category.into(), routes.iter().map(String::as_str), tag, request.include)
        else {
            selection.report.count(gate::LEFT_OUT, 1);
            continue;
        };
        if !is_usable(&transform) {
            selection.report.warn(UNUSABLE, format_args!("{}: instance {number}, {}", path.display(), model_key(name)));
            continue;
        }

        let in_place = is_terrain && transform.matrix3 == DMat3::IDENTITY && transform.translation.xy() == DVec2::ZERO;
        let id = Key::of((&category, model_path, transform.to_cols_array().map(f64::to_bits)));
        let variation =
            [record.tint[0], record.tint[1]].map(|value| if value.is_nan() { 1.0 } else { value.clamp(0.0, 1.0) });
        let item = Item { placement: Placement { id, transform, variation }, curve: None };
        selection.add(&category, [Some(&Source::File { entry, in_place }); 4], [(seasons, record.variant, item)]);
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
