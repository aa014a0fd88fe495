//! Barriers, buildings, props and plants, from the `.pgeo` files.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3Swizzles};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use trackside_scene::{Cubic, Error, Key, Placement, Progress, Region, Result, Season};

use super::templates::{Absent, Libraries};
use super::{Candidate, Item, Scope, Selection, UNUSABLE, gate, is_usable, race, shown_in, title_case};
use crate::archive::Chunk;
use crate::axes;
use crate::cells::placement_cell;
use crate::format::contents::{Resource, file_name, without_extension};
use crate::format::parse;
use crate::format::pgeo::{Block, Curve, Header, Instance, Placements};
use crate::model::TrackModels;

const GRASS: &str = "Grass";

/// What the header of a file tells.
#[derive(Serialize, Deserialize)]
struct Listed {
    entry: usize,
    /// A place in [`Files::categories`].
    category: usize,
    hidden_in: u8,
    corners: [Vec2; 2],
}

/// The files that can draw something. A file is chosen by the box in its header, because records stray far outside
/// the cell that it is kept in.
#[derive(Default, Serialize, Deserialize)]
pub struct Files {
    pub categories: Vec<String>,
    listed: Vec<Listed>,
    /// Those whose header could not be read. They are tried again, since the disk may have been at fault.
    unreadable: Vec<usize>,
}

/// A block's model in each season in which it shows.
type Sources = [Option<std::result::Result<super::ModelSource, Absent>>; 4];

/// The part of one file that lies in the area.
struct Found {
    entry: usize,
    library: String,
    /// `None` if the file is gated and that was not asked for.
    category: Option<Vec<String>>,
    /// By template and level of detail.
    blocks: Vec<(String, Sources, Vec<Candidate>)>,
    is_race_only: bool,
    removed: Vec<Key>,
    /// The templates of ground that the race hides and that stays.
    spared: BTreeSet<String>,
    has_usual_constants: bool,
}

impl Files {
    pub fn of(chunk: &Chunk, progress: &Progress) -> Result<Self> {
        chunk.cache.table("placements", || {
            let entries = chunk.entries_of(Resource::PLACEMENTS).map(|(entry, _)| entry);
            let entries: Vec<usize> = entries.filter(|&entry| may_draw(chunk.path(entry))).collect();
            progress.begin("Indexing placements", entries.len())?;
            let headers = entries.par_iter().map(|&entry| progress.step().map(|()| chunk.peek(entry, parse)));
            let headers: Vec<Result<Header>> = headers.collect::<Result<_>>()?;
            if let (Some(Err(first)), true) = (headers.first(), headers.len() > 1 && headers.iter().all(Result::is_err))
            {
                // Not one damaged file, but another game or version.
                return Err(first.clone());
            }
            let (mut files, mut numbers) = (Self::default(), BTreeMap::new());
            for (header, entry) in headers.into_iter().zip(entries) {
                match header {
                    Ok(header) if header.kind == 0 => {
                        let category = *numbers.entry(header.category).or_insert_with_key(|stored| {
                            files.categories.push(category_name(stored));
                            files.categories.len() - 1
                        });
                        let corners = [header.min, header.max].map(|[x, _, z, _]| Vec2::new(x, z));
                        files.listed.push(Listed { entry, category, hidden_in: header.hidden_in, corners });
                    }
                    Ok(_) => {}
                    Err(_) => files.unreadable.push(entry),
                }
            }
            Ok(files)
        })
    }

    pub(super) fn select(
        &self,
        libraries: &Libraries,
        models: &TrackModels,
        scope: &Scope,
        progress: &Progress,
        selection: &mut Selection,
    ) -> Result<()> {
        let chunk = &*models.chunk;
        let wanted: Vec<bool> = self.categories.iter().map(|name| is_wanted(name, scope)).collect();
        let near = self.listed.iter().filter(|file| {
            let (low, high) = (file.corners[0].as_dvec2() - 0.01, file.corners[1].as_dvec2() + 0.01);
            let shows = wanted[file.category] && !(scope.request.seasons & shown_in(file.hidden_in)).is_empty();
            shows && scope.request.tile.is_none_or(|tile| tile.meets(low, high)) && scope.area.meets(low, high)
        });
        // A file without a readable header says nothing of where it is, but its path does.
        let may_reach = |entry: &usize| {
            let cell = placement_cell(chunk.path(*entry)).map(|cell| cell.grown(1000.0));
            cell.is_none_or(|cell| scope.area.meets(cell.min, cell.max))
        };
        let unreadable = self.unreadable.iter().copied().filter(may_reach);
        let entries: Vec<usize> = near.map(|file| file.entry).chain(unreadable).collect();
        progress.begin("Finding placements", entries.len())?;
        let files = entries.par_iter().map(|&entry| progress.step().map(|()| read(models, entry, libraries, scope)));
        for file in files.collect::<Result<Vec<_>>>()? {
            progress.check()?;
            match file {
                Ok(Some(found)) => add(found, libraries, models, selection),
                Ok(None) => {}
                Err(error) => selection.report.warn("Damaged placement files, left out", error),
            }
        }
        Ok(())
    }
}

fn category_name(stored: &str) -> String {
    if stored == "GRASSTEMPLATE" { GRASS.into() } else { title_case(stored) }
}

fn is_wanted(category: &str, scope: &Scope) -> bool {
    scope.request.categories.allow(category) && (scope.include.grass || category != GRASS)
}

/// Saves opening files whose names already show that they hold only far stand-ins.
fn may_draw(path: &str) -> bool {
    let has = |word: &str| without_extension(file_name(path)).split('_').any(|own| own == word);
    has("do") || has("ulc") || !(has("so") || has("ulp"))
}

fn read(models: &TrackModels, entry: usize, libraries: &Libraries, scope: &Scope) -> Result<Option<Found>> {
    let chunk = &*models.chunk;
    let file = Placements::parse(&chunk.read(entry)?).map_err(|cause| chunk.fault(entry, cause))?;
    let (header, name) = (&file.header, category_name(&file.header.category));
    let seasons = scope.request.seasons & shown_in(header.hidden_in);
    if header.kind != 0 || seasons.is_empty() || !is_wanted(&name, scope) {
        return Ok(None);
    }
    let mut found = Found {
        entry,
        library: header.category.clone(),
        category: scope.collections(&name, header.route.split(';'), &header.tag),
        blocks: Vec::new(),
        is_race_only: scope.is_race_only(header.route.split(';')),
        removed: Vec::new(),
        spared: BTreeSet::new(),
        has_usual_constants: file.has_usual_constants(),
    };
    let is_flattening_proxy =
        |block: &Block| ["bsh_flat_", "Bush_Flattenable"].iter().any(|s| block.name.starts_with(s));
    let ground = |instance: &Instance| axes::point(instance.position).xy();
    let identity = gate::identity(&name, header.route.split(';'), &header.tag);
    for block in file.blocks.iter().filter(|block| !is_flattening_proxy(block)) {
        let kind = Key::of((&identity, &block.name));
        // Pieces share one level, that of the nearest, since a change of level would split their chain.
        let spread = (!block.curves.is_empty()).then(|| Region::around(block.instances.iter().map(ground)));
        let shared_lod = spread.map(|spread| scope.lod(spread.min, spread.max));
        let mut by_lod = BTreeMap::<u8, Vec<Candidate>>::new();
        for (k, instance) in block.instances.iter().enumerate() {
            let place: DVec2 = ground(instance);
            if !scope.area.contains(place) || !scope.owns(place) {
                continue;
            }
            let item = item(kind, instance, block.curves.get(k));
            if scope.race.removes(axes::point(instance.position)) {
                let templates =
                    seasons.iter().filter_map(|season| libraries.named(season, &found.library, &block.name));
                if !templates.flatten().any(|template| scope.race.spares(template.path())) {
                    found.removed.push(item.placement.id);
                    continue;
                }
                found.spared.insert(block.name.clone());
            }
            let lod = shared_lod.unwrap_or_else(|| scope.lod(place, place));
            by_lod.entry(lod).or_default().push((seasons, instance.variant, item));
        }
        let source = |season, lod| libraries.source(models, season, &found.library, &block.name, lod);
        let sources = |lod| Season::ALL.map(|season| seasons.contains(season).then(|| source(season, lod)));
        found.blocks.extend(by_lod.into_iter().map(|(lod, items)| (block.name.clone(), sources(lod), items)));
    }
    Ok(Some(found))
}

/// Where a record's model goes if it does not bend.
pub fn rigid_transform(instance: &Instance) -> DAffine3 {
    let [x, y] = [instance.x_axis, instance.y_axis].map(|axis| DVec3::from_array(axis.map(f64::from)));
    let game_axes = [x, y, x.cross(y)];
    let scaled = [0, 1, 2].map(|axis| (game_axes[axis] * f64::from(instance.scale[axis])).to_array());
    axes::transform(scaled, instance.position)
}

/// The id comes from what and where, not from where it is stored, so that it survives a patch of the game.
fn item(kind: Key, instance: &Instance, curve: Option<&Curve>) -> Item {
    let (transform, curve) = (rigid_transform(instance), curve.filter(|curve| !curve.is_sentinel()));
    let id = Key::of((
        kind,
        transform.to_cols_array().map(f64::to_bits),
        curve.map(|c| c.path.map(|v| v.map(f32::to_bits))),
    ));
    let variation = [0, 1].map(|byte| f32::from(instance.variation[byte]) / 255.0);
    let curve = curve.map(|curve| Box::new([curve.path, curve.up].map(|cubic| Cubic(cubic.map(axes::point)))));
    Item { placement: Placement { id, transform, variation, frame: instance.frame }, curve }
}

fn add(found: Found, libraries: &Libraries, models: &TrackModels, selection: &mut Selection) {
    let chunk = &*models.chunk;
    let fault = |cause: String| -> Error { chunk.fault(found.entry, cause) };
    let Some(category) = &found.category else {
        return selection.report.count(gate::LEFT_OUT, found.blocks.iter().map(|(.., items)| items.len()).sum());
    };
    selection.remove(&found.removed);
    found.spared.iter().for_each(|name| selection.report.note(race::KEPT, name));
    if !found.has_usual_constants {
        selection.report.warn(crate::UNUSUAL_VALUES, chunk.path(found.entry));
    }
    for (name, sources, mut items) in found.blocks {
        let Some(&(seasons, ..)) = items.first() else { continue };
        let count = items.len();
        items.retain(|(.., item)| is_usable(&item.placement.transform));
        if items.len() < count {
            selection.report.warn(UNUSABLE, fault(format!("{} of {name}", count - items.len())));
        }
        let library = &found.library;
        for (absent, heading) in [
            (Absent::NoTemplate, "Placements with no template in some season, as in a healthy install"),
            (Absent::NoFiles, "Placements whose model is not in the game's files, as in a healthy install"),
        ] {
            if sources.contains(&Some(Err(absent))) {
                selection.report.count(heading, count);
                selection.report.note(heading, &name);
            }
        }
        for season in seasons.iter().filter(|&season| !libraries.covers(season, library)) {
            let line = format_args!("instancetemplates/{}/objects: there is no .plib for {library}", season.name());
            selection.report.warn("Missing template libraries, whose placements are left out", line);
        }
        if found.is_race_only {
            selection.race.added.extend(items.iter().map(|(.., item)| item.placement.id));
        }
        selection.add(category, sources.each_ref().map(|source| source.as_ref()?.as_ref().ok()), items);
    }
}

#[cfg(test)]
mod tests {
    use trackside_scene::runs::bend_vertex;
    use trackside_scene::{Bend, RunPiece, Seasons};

    use super::*;
    use crate::format::pgeo::tests::example;

    #[test]
    fn the_worked_example_rigid_and_bent() {
        let file = Placements::parse(&example()).unwrap();
        let Item { placement, curve } = item(Key(0), &file.blocks[0].instances[0], file.blocks[0].curves.first());
        let [path, up] = *curve.unwrap();
        for (bend, expected) in [(Bend::Rigid, [-10.35, 101.0, 22.0]), (Bend::Banked, [-10.2242, 101.0, 22.0124])] {
            let vertex = axes::point([2.0, 1.0, 0.1]);
            let (landed, _) = bend_vertex(&RunPiece { placement, path, up }, [0.0, 4.0], bend, vertex, DVec3::Z);
            assert!(landed.abs_diff_eq(axes::point(expected), 5e-5), "{landed}");
        }
        assert_eq!(shown_in(file.header.hidden_in), Seasons::ALL - Season::Winter.into());
    }

    #[test]
    fn a_tag_in_the_name_does_not_hide_a_file() {
        assert!(may_draw("c200_props_do_so_far_119.pgeo") && may_draw("c125_trees_rt_1_ulc.pgeo"));
        assert!(!may_draw("c100_smashables_so.pgeo") && !may_draw("c125_trees_ulp.pgeo"));
    }
}
