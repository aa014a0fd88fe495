//! What stands in a level: its sun, its entities, and the mesh, tree or lamp behind each of their Visuals.

use std::sync::Arc;

use glam::DAffine3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use trackside_scene::{Progress, Report, Result, catch_panic};

use crate::archive::{Entry, Object, Place};
use crate::format::Reader;
use crate::format::entity::{Entity, LodSelector};
use crate::format::guidance::Guidance;
use crate::format::light::{SkyLight, StoredLamp};
use crate::format::object::Class;
use crate::geometry::{self, Summary};
use crate::install::Install;
use crate::rules;
use crate::tree::RealTree;
use crate::{Content, Options};

const DAMAGED: &str = "Damaged objects, left out";

/// An entity of a cell, or a marker of the root entry.
pub struct Standing {
    pub id: u32,
    pub name: String,
    pub transform: DAffine3,
    pub in_mission: bool,
    /// The places of its meshes and trees in [`Survey::targets`], each once.
    pub targets: Vec<usize>,
    /// Those of its lamps.
    pub lamps: Vec<usize>,
    pub grinds: Vec<Guidance>,
    /// Whether it has a spawn component.
    pub spawns: bool,
    pub is_marker: bool,
}

impl Standing {
    /// One of the world, which shows nothing yet.
    fn new(id: u32, name: String, entity: &Entity) -> Self {
        let (is_marker, (targets, lamps, grinds)) = (entity.spawns || rules::names_a_start(&name), Default::default());
        let Entity { transform, spawns, .. } = *entity;
        Self { id, name, transform, in_mission: false, targets, lamps, grinds, spawns, is_marker }
    }
}

pub enum Shape {
    Mesh(Summary),
    Tree(Box<RealTree>),
    /// `None` if its layout is unknown.
    Lamp(Option<StoredLamp>),
}

/// Something that a Visual shows.
pub struct Target {
    pub object: Object,
    /// The id by which Visuals name it, which is the same at every level of detail.
    pub shown_as: u32,
    /// Its content, or why it is lost.
    pub shape: Result<Shape>,
}

/// What was met on the way, for `verify`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    pub root_entities: usize,
    /// Those of them that have a Visual.
    pub root_visuals: usize,
    pub repeats: usize,
    /// Those of them with another matrix.
    pub moved_repeats: usize,
    pub visuals: usize,
    pub unresolved: usize,
}

#[derive(Default)]
pub struct Survey {
    /// The name of each cell, and whether it is part of the world.
    pub cells: Vec<(String, bool)>,
    pub entities: Vec<Standing>,
    pub targets: Vec<Target>,
    pub sky: Option<SkyLight>,
    pub counts: Counts,
}

/// What one entry holds.
#[derive(Default)]
struct Contents {
    is_cell: bool,
    entities: Vec<(Place, String, Entity)>,
    trees: Vec<Place>,
    sky: Option<SkyLight>,
    report: Report,
}

fn scan(entry: &Arc<Entry>, is_root: bool, wants_trees: bool) -> Contents {
    let mut contents = Contents { is_cell: entry.is_cell(), ..Contents::default() };
    let has_entities = contents.is_cell || is_root;
    if has_entities || wants_trees {
        entry.scan(|object| {
            let read = object.and_then(|object| {
                match object.class {
                    Class::ENTITY if has_entities => {
                        let entity = object.parse(Entity::parse)?;
                        contents.entities.push((object.place.clone(), object.name.clone(), entity));
                    }
                    Class::SKY_LIGHT if is_root => _ = contents.sky.get_or_insert(object.parse(SkyLight::parse)?),
                    Class::TREE if wants_trees => contents.trees.push(object.place.clone()),
                    _ => {}
                }
                Ok(())
            });
            read.unwrap_or_else(|error| contents.report.warn(DAMAGED, error));
        });
    }
    contents
}

/// The objects that Visuals lead to, numbered in the order in which they are met.
#[derive(Default)]
struct Wanted {
    places: Vec<Place>,
    number_of: FxHashMap<Place, usize>,
}

impl Wanted {
    fn number(&mut self, place: Place) -> usize {
        *self.number_of.entry(place.clone()).or_insert_with(|| {
            self.places.push(place);
            self.places.len() - 1
        })
    }
}

/// Follows a Visual's target through any LOD selector. `None` is something that has no stored geometry.
fn drawable(install: &Install, place: &Place, lod: u8) -> Result<Option<Object>> {
    let mut object = place.open()?;
    if object.class == Class::LOD_SELECTOR {
        let Some(id) = object.parse(|body| Reader(body).read::<LodSelector>())?.choose(lod) else { return Ok(None) };
        let missing = || object.fault(format!("its mesh {id:#010X} is in none of the forges of the folder"));
        object = install.resolve(place, id).ok_or_else(missing)?.open()?;
    }
    Ok((matches!(object.class, Class::MESH | Class::TREE) || object.class.is_lamp()).then_some(object))
}

fn read_target(install: &Install, place: &Place, lod: u8, options: &Options) -> Result<Option<Target>> {
    Ok(drawable(install, place, lod)?.map(|mut object| {
        let shape = catch_panic(&object.name.clone(), || match object.class {
            Class::TREE => object.parse(|body| RealTree::parse(body, options)).map(Box::new).map(Shape::Tree),
            Class::MESH => object.parse(geometry::summarise).map(Shape::Mesh),
            class => object.parse(|body| StoredLamp::parse(body, class == Class::SPOT_LIGHT)).map(Shape::Lamp),
        });
        object.release();
        Target { object, shown_as: place.id(), shape }
    }))
}

impl Survey {
    /// Scans the cells and the root entry of the level. For tree assets, trees that no entity shows are targets too.
    pub fn take(
        install: &Install,
        lod: u8,
        options: &Options,
        progress: &Progress,
        report: &mut Report,
    ) -> Result<Self> {
        // The first Visual to reach a mesh gives its placements their ids, so saved files depend on this order.
        let mut entries: Vec<_> = install.level.entries.iter().collect();
        entries.sort_by_key(|entry| !rules::is_numbered_cell(&entry.name));
        progress.begin("Reading cells", entries.len())?;
        let (root, wants_trees) = (install.level.root(), options.content == Content::TreeAssets);
        let is_root = |entry| root.is_some_and(|root| Arc::ptr_eq(root, entry));
        let scanned =
            entries.par_iter().map(|entry| progress.step().map(|()| scan(entry, is_root(entry), wants_trees)));
        let scanned = scanned.collect::<Result<Vec<_>>>()?;
        let has_numbered = entries.first().is_some_and(|entry| rules::is_numbered_cell(&entry.name));

        let (mut survey, mut wanted, mut seen) = (Self::default(), Wanted::default(), FxHashMap::default());
        let mut in_root = Vec::new();
        for (entry, contents) in entries.into_iter().zip(scanned) {
            progress.check()?;
            report.merge(contents.report);
            survey.sky = survey.sky.or(contents.sky);
            if contents.is_cell {
                let is_world = rules::is_world_cell(&entry.name, has_numbered);
                survey.cells.push((entry.name.clone(), is_world));
                for (place, name, entity) in contents.entities {
                    let number = *seen.entry(place.id()).or_insert(survey.entities.len());
                    if let Some(first) = survey.entities.get_mut(number) {
                        first.in_mission &= !is_world;
                        survey.counts.repeats += 1;
                        survey.counts.moved_repeats +=
                            usize::from(!first.transform.abs_diff_eq(entity.transform, 1e-3));
                    } else {
                        let standing = Standing { in_mission: !is_world, ..Standing::new(place.id(), name, &entity) };
                        survey.add(standing, &place, entity, install, &mut wanted, report);
                    }
                }
            } else {
                in_root.extend(contents.entities);
            }
            contents.trees.into_iter().for_each(|tree| _ = wanted.number(tree));
        }
        for (place, name, entity) in in_root.into_iter().filter(|(place, ..)| !seen.contains_key(&place.id())) {
            survey.counts.root_entities += 1;
            survey.counts.root_visuals += usize::from(entity.visuals.iter().any(|&id| id != 0));
            survey.entities.extend(Some(Standing::new(place.id(), name, &entity)).filter(|own| own.is_marker));
        }
        report.count("Entities that another cell repeats, placed once", survey.counts.repeats);
        report.count("Entities with a Visual outside the cells, left out", survey.counts.root_visuals);
        for (name, _) in survey.cells.iter().filter(|(_, is_world)| !is_world && !options.missions) {
            report.note("Cells of missions and events, left out", name);
        }

        progress.begin("Reading meshes and trees", wanted.places.len())?;
        let read =
            wanted.places.par_iter().map(|place| progress.step().map(|()| read_target(install, place, lod, options)));
        survey.join(read.collect::<Result<_>>()?, report);
        Ok(survey)
    }

    /// Adds an entity of a cell, with its grind edges and with its targets as `wanted` numbers them.
    fn add(
        &mut self,
        mut standing: Standing,
        place: &Place,
        entity: Entity,
        install: &Install,
        wanted: &mut Wanted,
        report: &mut Report,
    ) {
        for id in entity.visuals.into_iter().filter(|&id| id != 0) {
            self.counts.visuals += 1;
            if let Some(target) = install.resolve(place, id) {
                standing.targets.push(wanted.number(target));
            } else {
                self.counts.unresolved += 1;
                let fault = place.fault(&standing.name, format!("it shows {id:#010X}"));
                report.note("References that no forge of the folder resolves", fault);
            }
        }
        match entity.grinds {
            Ok(grinds) => standing.grinds = grinds,
            Err(cause) => report.warn("Damaged grind lines, left out", place.fault(&standing.name, cause)),
        }
        self.entities.push(standing);
    }

    /// Renumbers the targets of the entities, keeping those that can be shown.
    fn join(&mut self, read: Vec<Result<Option<Target>>>, report: &mut Report) {
        let (mut targets, mut number_of) = (Vec::new(), FxHashMap::default());
        let mut keep = |target: Target| {
            *number_of.entry(target.object.place.clone()).or_insert_with(|| {
                targets.push(target);
                targets.len() - 1
            })
        };
        let numbers: Vec<_> = read.into_iter().map(|target| target.map(|target| target.map(&mut keep))).collect();
        numbers.iter().filter_map(|number| number.as_ref().err()).for_each(|error| report.warn(DAMAGED, error));
        for entity in &mut self.entities {
            let empty = entity.targets.iter().filter(|&&target| numbers[target] == Ok(None)).count();
            report.count("Particles and other visuals without stored geometry, left out", empty);
            entity.targets = entity.targets.iter().filter_map(|&target| *numbers[target].as_ref().ok()?).collect();
            entity.targets.sort_unstable();
            entity.targets.dedup();
            (entity.lamps, entity.targets) =
                entity.targets.iter().partition(|&&own| targets[own].object.class.is_lamp());
        }
        self.targets = targets;
    }
}
