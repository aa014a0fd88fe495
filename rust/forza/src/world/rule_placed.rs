//! Barriers, buildings, props and plants, from the `.pgeo` files.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use trackside_scene::{Cubic, Error, Key, Placement, Progress, Region, Request, Result, Season};

use super::templates::{Absent, Libraries};
use super::{Candidate, Item, Selection, UNUSABLE, gate, is_usable, shown_in, title_case};
use crate::axes;
use crate::format::contents::{Resource, file_name, without_extension};
use crate::format::parse;
use crate::format::pgeo::{Block, Curve, Header, Instance, Placements};
use crate::index::{Index, placement_cell};

const GRASS: &str = "GRASSTEMPLATE";

/// The part of one file that lies in the region.
struct Found {
    entry: usize,
    header: Header,
    /// `None` if the file is gated and that was not asked for.
    category: Option<Vec<String>>,
    blocks: Vec<(String, Vec<Candidate>)>,
    has_usual_constants: bool,
}

/// A file is chosen by the box in its header, because records stray far outside the cell that it is kept in.
pub fn select(
    libraries: &Libraries,
    index: &Index,
    region: Region,
    request: &Request,
    progress: &Progress,
    selection: &mut Selection,
) -> Result<()> {
    let entries = index.chunk.entries_of(Resource::PLACEMENTS).map(|(entry, _)| entry);
    let entries: Vec<usize> = entries.filter(|&entry| may_draw(index.chunk.path(entry), request)).collect();
    progress.begin("Finding placements", entries.len())?;
    let files = entries.par_iter().map(|&entry| progress.step().map(|()| read(index, entry, region, request)));
    let files: Vec<Result<Option<Found>>> = files.collect::<Result<_>>()?;
    if let (Some(Err(first)), true) = (files.first(), files.len() > 1 && files.iter().all(Result::is_err)) {
        // Not one damaged file, but another game or version.
        return Err(first.clone());
    }
    // A file without a readable header says nothing of where it is, but its path does.
    let may_reach = |entry| {
        placement_cell(index.chunk.path(entry)).is_none_or(|cell| region.meets(cell.min - 1000.0, cell.max + 1000.0))
    };
    for (file, entry) in files.into_iter().zip(entries) {
        match file {
            Ok(Some(found)) => add(found, libraries, index, selection),
            Err(error) if may_reach(entry) => selection.report.warn("Damaged placement files, left out", error),
            _ => {}
        }
    }
    Ok(())
}

/// Saves opening files whose names already show that they hold only far stand-ins, or unwanted grass.
fn may_draw(path: &str, request: &Request) -> bool {
    let words: Vec<&str> = without_extension(file_name(path)).split('_').collect();
    let has = |word: &str| words.contains(&word);
    let is_grass = words.get(1).is_some_and(|word| word.eq_ignore_ascii_case(GRASS));
    (has("do") || has("ulc") || !(has("so") || has("ulp"))) && (request.include.grass || !is_grass)
}

fn read(index: &Index, entry: usize, region: Region, request: &Request) -> Result<Option<Found>> {
    let header: Header = index.chunk.peek(entry, parse)?;
    let seasons = request.seasons & shown_in(header.hidden_in);
    let corner = |[x, _, z, _]: [f32; 4]| DVec2::new(x.into(), z.into());
    let is_near = region.meets(corner(header.min) - 0.01, corner(header.max) + 0.01);
    if header.kind != 0 || seasons.is_empty() || !is_near || (header.category == GRASS && !request.include.grass) {
        return Ok(None);
    }
    let file = Placements::parse(&index.chunk.read(entry)?).map_err(|cause| index.chunk.fault(entry, cause))?;
    let name = if header.category == GRASS { "Grass".into() } else { title_case(&header.category) };
    let category = gate::collections(name, header.route.split(';'), &header.tag, request.include);
    let is_flattening_proxy =
        |block: &Block| ["bsh_flat_", "Bush_Flattenable"].iter().any(|s| block.name.starts_with(s));
    let blocks = file.blocks.iter().filter(|block| !is_flattening_proxy(block)).map(|block| {
        let kind = Key::of((&category, &block.name));
        let records = block.instances.iter().enumerate();
        let inside = records.filter(|(_, instance)| region.contains(axes::point(instance.position).xy()));
        let items = inside.map(|(k, instance)| (seasons, instance.variant, item(kind, instance, block.curves.get(k))));
        (block.name.clone(), items.collect())
    });
    Ok(Some(Found {
        entry,
        blocks: blocks.collect(),
        has_usual_constants: file.has_usual_constants(),
        header,
        category,
    }))
}

/// The id comes from what and where, not from where it is stored, so that it survives a patch of the game.
fn item(kind: Key, instance: &Instance, curve: Option<&Curve>) -> Item {
    let [x, y] = [instance.x_axis, instance.y_axis].map(|axis| DVec3::from_array(axis.map(f64::from)));
    let game_axes = [x, y, x.cross(y)];
    let scaled = [0, 1, 2].map(|axis| (game_axes[axis] * f64::from(instance.scale[axis])).to_array());
    let transform = axes::transform(scaled, instance.position);
    let curve = curve.filter(|curve| !curve.is_sentinel());
    let id = Key::of((
        kind,
        transform.to_cols_array().map(f64::to_bits),
        curve.map(|c| c.path.map(|v| v.map(f32::to_bits))),
    ));
    let variation = [0, 1].map(|byte| f32::from(instance.variation[byte]) / 255.0);
    let curve = curve.map(|curve| Box::new([curve.path, curve.up].map(|cubic| Cubic(cubic.map(axes::point)))));
    Item { placement: Placement { id, transform, variation }, curve }
}

fn add(found: Found, libraries: &Libraries, index: &Index, selection: &mut Selection) {
    let fault = |cause: String| -> Error { index.chunk.fault(found.entry, cause) };
    let Some(category) = &found.category else {
        return selection.report.count(gate::LEFT_OUT, found.blocks.iter().map(|(_, items)| items.len()).sum());
    };
    if !found.has_usual_constants {
        selection.report.warn(crate::UNUSUAL_VALUES, index.chunk.path(found.entry));
    }
    for (name, mut items) in found.blocks {
        let Some(&(seasons, ..)) = items.first() else { continue };
        let count = items.len();
        items.retain(|(.., item)| is_usable(&item.placement.transform));
        if items.len() < count {
            selection.report.warn(UNUSABLE, fault(format!("{} of {name}", count - items.len())));
        }
        let library = &found.header.category;
        let sources =
            Season::ALL.map(|season| seasons.contains(season).then(|| libraries.source(index, season, library, &name)));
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
        selection.add(category, sources.each_ref().map(|source| source.as_ref()?.as_ref().ok()), items);
    }
}

#[cfg(test)]
mod tests {
    use trackside_scene::{Bend, Piece, Seasons};
    use trackside_spline::imported::bend_vertex;

    use super::*;
    use crate::format::pgeo::tests::example;

    #[test]
    fn the_worked_example_rigid_and_bent() {
        let file = Placements::parse(&example()).unwrap();
        let Item { placement, curve } = item(Key(0), &file.blocks[0].instances[0], file.blocks[0].curves.first());
        let [path, up] = *curve.unwrap();
        for (bend, expected) in [(Bend::Rigid, [-10.35, 101.0, 22.0]), (Bend::Banked, [-10.2242, 101.0, 22.0124])] {
            let vertex = axes::point([2.0, 1.0, 0.1]);
            let (landed, _) = bend_vertex(&Piece { placement, path, up }, [0.0, 4.0], bend, vertex, DVec3::Z);
            assert!(landed.abs_diff_eq(axes::point(expected), 5e-5), "{landed}");
        }
        assert_eq!(shown_in(file.header.hidden_in), Seasons::ALL - Season::Winter.into());
    }

    #[test]
    fn a_tag_in_the_name_does_not_hide_a_file() {
        let draws = |name| may_draw(name, &Request::default());
        assert!(draws("c200_props_do_so_far_119.pgeo") && draws("c125_trees_rt_1_ulc.pgeo"));
        assert!(
            !draws("c100_smashables_so.pgeo") && !draws("c125_trees_ulp.pgeo") && !draws("c75_grasstemplate_do.pgeo")
        );
    }
}
