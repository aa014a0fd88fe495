//! What stands in a level: its entities, and the mesh or tree behind each of their Visuals.

use glam::DAffine3;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use trackside_scene::{Progress, Report, Result, catch_panic};

use crate::archive::{Entry, Object, Place};
use crate::format::Reader;
use crate::format::entity::{Entity, LodSelector};
use crate::format::object::Class;
use crate::geometry::{self, Summary};
use crate::install::Install;
use crate::rules;
use crate::tree::RealTree;
use crate::{Content, Options};

const DAMAGED: &str = "Damaged objects, left out";

/// An entity with something to draw.
pub struct Standing {
    pub id: u32,
    pub name: String,
    pub transform: DAffine3,
    pub in_mission: bool,
    /// Places in [`Survey::targets`], each once.
    pub targets: Vec<usize>,
}

pub enum Shape {
    Mesh(Summary),
    Tree(Box<RealTree>),
}

/// Something that can be drawn.
pub struct Target {
    pub object: Object,
    /// The id by which Visuals name it, which is the same at every level of detail.
    pub shown_as: u32,
    /// Its content, or why it is lost.
    pub shape: Result<Shape>,
}

pub struct Survey {
    pub entities: Vec<Standing>,
    pub targets: Vec<Target>,
}

/// What one entry holds.
#[derive(Default)]
struct Contents {
    entities: Vec<(Place, String, Entity)>,
    trees: Vec<Place>,
    report: Report,
}

fn scan(entry: &std::sync::Arc<Entry>, wants_trees: bool) -> Contents {
    let mut contents = Contents::default();
    let is_cell = match entry.objects().next().map(|first| first.open()) {
        Some(Ok(first)) => first.class == Class::CELL,
        _ => entry.name.ends_with("_DataBlock"),
    };
    if is_cell || wants_trees {
        entry.scan(|object| match object {
            Ok(object) if object.class == Class::ENTITY && is_cell => match object.parse(Entity::parse) {
                Ok(entity) => contents.entities.push((object.place.clone(), object.name.clone(), entity)),
                Err(error) => contents.report.warn(DAMAGED, error),
            },
            Ok(object) if object.class == Class::TREE && wants_trees => contents.trees.push(object.place.clone()),
            Ok(_) => {}
            Err(error) => contents.report.warn(DAMAGED, error),
        });
    }
    contents
}

/// Follows a Visual's target through any LOD selector. `None` is something that has no stored geometry.
fn drawable(install: &Install, place: &Place, lod: u8) -> Result<Option<Object>> {
    let mut object = place.open()?;
    if object.class == Class::LOD_SELECTOR {
        let Some(id) = object.parse(|body| Reader(body).read::<LodSelector>())?.choose(lod) else { return Ok(None) };
        let missing = || object.fault(format!("its mesh {id:#010X} is in none of the forges of the folder"));
        object = install.resolve(place, id).ok_or_else(missing)?.open()?;
    }
    Ok(matches!(object.class, Class::MESH | Class::TREE).then_some(object))
}

fn read_target(install: &Install, place: &Place, lod: u8, options: &Options) -> Result<Option<Target>> {
    Ok(drawable(install, place, lod)?.map(|mut object| {
        let shape = catch_panic(&object.name.clone(), || match object.class {
            Class::TREE => object.parse(|body| RealTree::parse(body, options)).map(Box::new).map(Shape::Tree),
            _ => object.parse(geometry::summarise).map(Shape::Mesh),
        });
        object.release();
        Target { object, shown_as: place.id(), shape }
    }))
}

impl Survey {
    /// Scans the cells of the level. For tree assets, trees that no entity shows are targets too.
    pub fn take(
        install: &Install,
        lod: u8,
        options: &Options,
        progress: &Progress,
        report: &mut Report,
    ) -> Result<Self> {
        // World cells come first, so that an entity which a mission repeats counts as part of the world.
        let mut entries: Vec<_> = install.level.entries.iter().collect();
        entries.sort_by_key(|entry| !rules::is_world_cell(&entry.name));
        progress.begin("Reading cells", entries.len())?;
        let wants_trees = options.content == Content::TreeAssets;
        let scanned = entries.par_iter().map(|entry| progress.step().map(|()| scan(entry, wants_trees)));

        let (mut entities, mut seen) = (Vec::new(), FxHashSet::default());
        let (mut places, mut number_of) = (Vec::new(), FxHashMap::default());
        let mut number = |place: Place| {
            *number_of.entry(place.clone()).or_insert_with(|| {
                places.push(place);
                places.len() - 1
            })
        };
        for contents in scanned.collect::<Result<Vec<_>>>()? {
            report.merge(contents.report);
            for (place, name, Entity { transform, visuals }) in contents.entities {
                progress.check()?;
                if !seen.insert(place.id()) {
                    report.count("Entities that another cell repeats, placed once", 1);
                    continue;
                }
                let mut targets = Vec::new();
                for id in visuals.into_iter().filter(|&id| id != 0) {
                    match install.resolve(&place, id) {
                        Some(target) => targets.push(number(target)),
                        None => report.note(
                            "References that no forge of the folder resolves",
                            place.fault(&name, format!("it shows {id:#010X}")),
                        ),
                    }
                }
                let in_mission = !rules::is_world_cell(&place.entry.name);
                entities.push(Standing { id: place.id(), name, transform, in_mission, targets });
            }
            contents.trees.into_iter().for_each(|tree| _ = number(tree));
        }

        progress.begin("Reading meshes and trees", places.len())?;
        let read = places.par_iter().map(|place| progress.step().map(|()| read_target(install, place, lod, options)));
        Ok(Self::join(entities, read.collect::<Result<_>>()?, report))
    }

    /// Renumbers the targets of the entities, keeping those that can be drawn.
    fn join(mut entities: Vec<Standing>, read: Vec<Result<Option<Target>>>, report: &mut Report) -> Self {
        let (mut targets, mut number_of) = (Vec::new(), FxHashMap::default());
        let mut keep = |target: Target| {
            *number_of.entry(target.object.place.clone()).or_insert_with(|| {
                targets.push(target);
                targets.len() - 1
            })
        };
        let numbers: Vec<_> = read.into_iter().map(|target| target.map(|target| target.map(&mut keep))).collect();
        numbers.iter().filter_map(|number| number.as_ref().err()).for_each(|error| report.warn(DAMAGED, error));
        for entity in &mut entities {
            let empty = entity.targets.iter().filter(|&&target| numbers[target] == Ok(None)).count();
            report.count("Lights, particles and other visuals without stored geometry, left out", empty);
            entity.targets = entity.targets.iter().filter_map(|&target| *numbers[target].as_ref().ok()?).collect();
            entity.targets.sort_unstable();
            entity.targets.dedup();
        }
        Self { entities, targets }
    }
}
