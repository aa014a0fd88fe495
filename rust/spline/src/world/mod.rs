//! All the styled curves of a file, kept built as they and their ground change.
//!
//! A rebuild has three passes, and each reads only what the earlier ones made, so nothing is built twice:
//!
//! 1. **Junctions** are solved for the curves that changed.
//! 2. **Solids** are built for those, and for the curves that they meet or met.
//! 3. **Decals** are draped in order of name, on the ground's meshes and on extrusions, and clear of earlier decals.
//!
//! Curves that follow the ground never use extrusions as ground, which prevents a loop. A curve that fails keeps its
//! last effect on the others, since its last good result stays on show.

mod curve;
mod extents;
mod extruded;
mod preview;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use trackside_scene::{Bounds, Key};

pub use curve::Curve;
use extents::{Extent, Extents, extent};
use extruded::Extruded;
use preview::Baseline;

use crate::build::Layers;
use crate::junction::{Corridor, CurveKey, Junction, Network};
use crate::lane::Focus;
use crate::{Error, Footprints, Ground, Layout, Result, Surroundings, Terrain};

/// Identifies a curve, a mesh, a ground or a scene.
pub type Id = u64;

/// Gives the triangles of a mesh of the ground. Only the meshes under a curve are asked for.
pub type ReadMesh<'a> = &'a mut dyn FnMut(Id) -> Option<Arc<Terrain>>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Pass {
    #[default]
    Junctions,
    Solids,
    Decals,
    Done,
}

#[derive(Debug, Default)]
struct Entry {
    curve: Curve,
    /// The first pass whose result is out of date, or that failed.
    next: Pass,
    error: Option<Error>,
    solids: Layout,
    extruded: Extruded,
    decals: Layout,
    /// Where the zero of `decals` lay in the world when they were built, and the key of their footprints there.
    decals_place: (DVec3, Key),
    /// Of its solids and its decals, while its points are dragged.
    baselines: Option<[Baseline; 2]>,
}

/// Curves and ground. Unless points are being dragged, the result of a rebuild never depends on the order of the changes that led to it.
#[derive(Debug, Default)]
pub struct World {
    entries: FxHashMap<Id, Entry>,
    /// By scene.
    networks: BTreeMap<Id, Network>,
    /// The meshes and curves that each ground consists of.
    grounds: FxHashMap<Id, FxHashSet<Id>>,
    /// The curves that the next rebuild looks at.
    queue: BTreeSet<CurveKey>,
    mesh_extents: Extents,
    extrusion_extents: Extents,
    decal_extents: Extents,
    /// Where each curve reads the ground.
    reader_extents: Extents,
    is_dragging: bool,
}

impl World {
    /// Adds or replaces a curve. Setting it as it was rebuilds nothing, unless it had failed.
    pub fn set(&mut self, id: Id, curve: Curve) {
        let old = self.entries.get(&id).map(|entry| &entry.curve);
        let is_same = old.is_some_and(|old| {
            curve.has_shape_of(old) && (curve.has_surroundings_of(old) || !curve.uses_surroundings())
        });
        if old.is_some_and(|old| (&old.name, old.scene) != (&curve.name, curve.scene)) {
            self.withdraw(id);
        }
        let entry = self.entries.entry(id).or_default();
        let old = std::mem::replace(&mut entry.curve, curve);
        if !(self.is_dragging && old.has_style_of(&entry.curve) && old.has_surroundings_of(&entry.curve)) {
            if entry.baselines.take().is_some() {
                entry.next = Pass::Junctions;
            }
        } else if !is_same && entry.next == Pass::Done && entry.baselines.is_none() {
            let baseline = |layout: &Layout| Baseline { splines: old.splines.clone(), layout: layout.clone() };
            entry.baselines = Some([baseline(&entry.solids), baseline(&entry.decals)]);
        }
        if is_same && entry.next == Pass::Done {
            self.place_extrusions(id);
        } else {
            let extent = entry.curve.ground_extent();
            self.reader_extents.set(id, extent);
            self.invalidate(id, Pass::Junctions);
        }
    }

    /// While this is on, a long curve whose points move may be built as a preview. Turning it off finishes those.
    pub fn set_dragging(&mut self, is_dragging: bool) {
        if std::mem::replace(&mut self.is_dragging, is_dragging) && !is_dragging {
            let previewed = |(&id, entry): (&Id, &mut Entry)| {
                entry.baselines.take().filter(|_| entry.solids.is_preview || entry.decals.is_preview).map(|_| id)
            };
            for id in self.entries.iter_mut().filter_map(previewed).collect::<Vec<_>>() {
                self.invalidate(id, Pass::Junctions);
            }
        }
    }

    /// Removes a curve, if there is one.
    pub fn remove(&mut self, id: Id) {
        if self.entries.contains_key(&id) {
            self.withdraw(id);
            self.reader_extents.set(id, None);
            self.entries.remove(&id);
            let extents = self.extrusion_extents.set(id, None);
            self.invalidate_over_extrusion(id, &extents);
        }
    }

    /// Notes that a mesh has changed, and where it now lies. Empty bounds remove it.
    pub fn set_mesh(&mut self, id: Id, bounds: Bounds) {
        let extents = self.mesh_extents.set(id, extent(bounds, 0.0));
        for reader in self.readers_of(id, &extents) {
            self.invalidate_ground(reader);
        }
    }

    /// Says which meshes and curves a ground consists of.
    pub fn set_ground(&mut self, ground: Id, members: impl IntoIterator<Item = Id>) {
        let (old, new) = (self.grounds.remove(&ground).unwrap_or_default(), FxHashSet::from_iter(members));
        let changed = old.symmetric_difference(&new);
        let extents: Vec<_> =
            changed.flat_map(|&id| [self.mesh_extents.get(id), self.extrusion_extents.get(id)]).collect();
        let mut readers = match old.is_empty() == new.is_empty() {
            true => self.reader_extents.overlapping(&extents),
            false => self.entries.keys().copied().collect(),
        };
        readers.retain(|reader| self.entries[reader].curve.ground_in_use() == Some(ground));
        readers.into_iter().for_each(|reader| self.invalidate_ground(reader));
        self.grounds.insert(ground, new);
    }

    /// The meshes of a ground that lie under some bounds.
    pub fn meshes_under(&self, ground: Id, bounds: Bounds) -> Vec<Id> {
        self.members_in(ground, &self.mesh_extents, extent(bounds, 0.0))
    }

    /// The junctions of a curve, as of the last rebuild.
    pub fn junctions(&self, id: Id) -> Vec<&Junction> {
        let network = self.entries.get(&id).and_then(|entry| self.networks.get(&entry.curve.scene));
        network.map(|network| network.junctions_of(&self.key(id))).unwrap_or_default()
    }

    /// Builds what has changed since the last time, and returns the layouts of those curves in order of name.
    pub fn rebuild(&mut self, read: ReadMesh) -> Vec<(Id, Result<Layout>)> {
        self.run(Pass::Junctions, Pass::Solids, |world, id| world.solve_junctions(id, read));
        self.run(Pass::Solids, Pass::Decals, |world, id| world.build_solids(id, read));
        self.run(Pass::Decals, Pass::Done, |world, id| world.drape_decals(id, read));
        let result = |CurveKey { id, .. }| {
            let Entry { error, solids, decals, .. } = &self.entries[&id];
            let mut layout = solids.clone();
            layout.extend(decals.clone());
            (id, error.clone().map_or(Ok(layout), Err))
        };
        std::mem::take(&mut self.queue).into_iter().map(result).collect()
    }

    /// Takes each queued curve that is due through a pass, in order. A step may queue later curves for the same pass.
    fn run(&mut self, pass: Pass, then: Pass, mut step: impl FnMut(&mut Self, Id) -> Result<()>) {
        let mut current = self.queue.first().cloned();
        while let Some(key) = current {
            if self.entries[&key.id].next == pass {
                let error = step(self, key.id).err();
                let entry = self.entry(key.id);
                entry.next = if error.is_some() { pass } else { then };
                entry.error = error;
            }
            current = self.queue.range(&key..).nth(1).cloned();
        }
    }

    fn solve_junctions(&mut self, id: Id, read: ReadMesh) -> Result<()> {
        let (curve, key) = (&self.entries[&id].curve, self.key(id));
        let ground = self.ground(id, Layers::Solids, read);
        let surroundings =
            Surroundings { ground: ground.as_ref(), aspects: curve.aspects.clone(), ..Default::default() };
        let corridor = Corridor::new(&curve.style, &curve.splines, &curve.library, &surroundings, curve.origin)?;
        for met in self.networks.entry(curve.scene).or_default().set(key, corridor) {
            self.invalidate(met.id, Pass::Solids);
        }
        Ok(())
    }

    fn build_solids(&mut self, id: Id, read: ReadMesh) -> Result<()> {
        self.entry(id).solids = self.build(id, Layers::Solids, Vec::new(), read)?;
        self.place_extrusions(id);
        Ok(())
    }

    fn place_extrusions(&mut self, id: Id) {
        let entry = self.entry(id);
        let extruded = Extruded::of(&entry.curve, &entry.solids);
        if extruded.key() != entry.extruded.key() {
            let extent = extent(extruded.bounds(), 0.0);
            entry.extruded = extruded;
            let extents = self.extrusion_extents.set(id, extent);
            self.invalidate_over_extrusion(id, &extents);
        }
    }

    fn drape_decals(&mut self, id: Id, read: ReadMesh) -> Result<()> {
        let (curve, key) = (&self.entries[&id].curve, self.key(id));
        let (origin, extent) = (curve.origin, self.reader_extents.get(id).filter(|_| curve.has_decals()));
        let mut earlier = self.neighbours(id, &self.decal_extents, &[extent]);
        earlier.retain(|other| *other < key);
        let beneath = earlier.iter().map(|other| &self.entries[&other.id]).flat_map(|other| {
            other.decals.footprints.iter().map(|footprints| (Arc::clone(footprints), other.decals_place.0 - origin))
        });
        let decals = match curve.has_decals() {
            true => {
                let beneath = beneath.collect();
                self.build(id, Layers::Decals, beneath, read)?
            }
            false => Layout::default(),
        };
        if decals.is_preview {
            self.entry(id).decals = decals;
            return Ok(());
        }
        let place = (origin, Key::of(decals.footprints.iter().map(|footprints| footprints.key()).collect::<Vec<_>>()));
        let entry = self.entry(id);
        entry.decals = decals;
        if std::mem::replace(&mut entry.decals_place, place) != place || self.decal_extents.get(id) != extent {
            self.place_decals(id, extent);
        }
        Ok(())
    }

    /// Notes where a curve's decals lie. Those of later curves over the old or the new place are draped again.
    fn place_decals(&mut self, id: Id, extent: Option<Extent>) {
        let (extents, key) = (self.decal_extents.set(id, extent), self.key(id));
        for other in self.neighbours(id, &self.reader_extents, &extents) {
            if other > key && self.entries[&other.id].curve.has_decals() {
                self.invalidate(other.id, Pass::Decals);
            }
        }
    }

    fn build(
        &mut self,
        id: Id,
        layers: Layers,
        beneath: Vec<(Arc<Footprints>, DVec3)>,
        read: ReadMesh,
    ) -> Result<Layout> {
        let (curve, ground) = (&self.entries[&id].curve, self.ground(id, layers, read));
        let infill = self.networks.get(&curve.scene).map(|network| network.infill(&self.key(id))).unwrap_or_default();
        let surroundings = Surroundings { ground: ground.as_ref(), infill, beneath, aspects: curve.aspects.clone() };
        let Entry { curve, baselines, .. } = self.entry(id);
        let build =
            |focus| Layout::build_layers(layers, &curve.style, &curve.splines, &curve.library, &surroundings, &focus);
        let Some(baselines) = baselines else { return build(Focus::default()) };
        let baseline = &mut baselines[layers as usize];
        if let Some(preview) = baseline.preview(&curve.splines, build) {
            return Ok(preview);
        }
        *baseline = Baseline { splines: curve.splines.clone(), layout: build(Focus::default())? };
        Ok(baseline.layout.clone())
    }

    /// The ground under some of a curve's layers; nothing if they use none.
    fn ground(&self, id: Id, layers: Layers, read: ReadMesh) -> Option<Ground> {
        let (curve, extent) = (&self.entries[&id].curve, self.reader_extents.get(id));
        let follows = curve.style.follows_ground();
        let ground = curve.ground_in_use().filter(|_| curve.stands_on_ground() || layers == Layers::Decals)?;
        let meshes = self.members_in(ground, &self.mesh_extents, extent).into_iter();
        let mut terrain: Vec<_> = meshes.filter(|mesh| !curve.own_meshes.contains(mesh)).filter_map(read).collect();
        if !follows && layers == Layers::Decals {
            let extruders = self.members_in(ground, &self.extrusion_extents, extent);
            terrain.extend(extruders.iter().flat_map(|other| self.entries[other].extruded.terrain()).cloned());
        }
        // Choosing an empty ground says that decals are not to be draped, so missing it is worth no warning.
        let is_chosen = curve.ground.is_some() && self.grounds.get(&ground).is_some_and(|members| !members.is_empty());
        (follows || is_chosen || !terrain.is_empty()).then_some(Ground { terrain, origin: curve.origin })
    }

    /// Takes a curve out of everything that knows it by name or scene.
    fn withdraw(&mut self, id: Id) {
        let (key, scene) = (self.key(id), self.entries[&id].curve.scene);
        self.queue.remove(&key);
        for met in self.networks.entry(scene).or_default().set(key, None) {
            self.invalidate(met.id, Pass::Solids);
        }
        self.place_decals(id, None);
    }

    fn invalidate(&mut self, id: Id, from: Pass) {
        self.queue.insert(self.key(id));
        let entry = self.entry(id);
        entry.next = entry.next.min(from);
    }

    fn invalidate_ground(&mut self, reader: Id) {
        let stands = self.entries[&reader].curve.stands_on_ground();
        self.invalidate(reader, if stands { Pass::Junctions } else { Pass::Decals });
    }

    fn invalidate_over_extrusion(&mut self, extruder: Id, extents: &[Option<Extent>]) {
        for reader in self.readers_of(extruder, extents) {
            if !self.entries[&reader].curve.style.follows_ground() {
                self.invalidate(reader, Pass::Decals);
            }
        }
    }

    /// The curves over some boxes whose ground has a given mesh or curve.
    fn readers_of(&self, member: Id, extents: &[Option<Extent>]) -> Vec<Id> {
        let mut readers = self.reader_extents.overlapping(extents);
        readers.retain(|id| self.entries[id].curve.ground_in_use().is_some_and(|ground| self.has(ground, member)));
        readers
    }

    fn members_in(&self, ground: Id, among: &Extents, extent: Option<Extent>) -> Vec<Id> {
        among.overlapping(&[extent]).into_iter().filter(|&member| self.has(ground, member)).collect()
    }

    /// The curves of the same scene, in order, whose boxes in `among` overlap the given ones.
    fn neighbours(&self, id: Id, among: &Extents, extents: &[Option<Extent>]) -> BTreeSet<CurveKey> {
        let scene = |id: &Id| self.entries[id].curve.scene;
        among
            .overlapping(extents)
            .into_iter()
            .filter(|other| scene(other) == scene(&id))
            .map(|other| self.key(other))
            .collect()
    }

    fn has(&self, ground: Id, member: Id) -> bool {
        self.grounds.get(&ground).is_some_and(|members| members.contains(&member))
    }

    fn key(&self, id: Id) -> CurveKey {
        CurveKey { name: Arc::clone(&self.entries[&id].curve.name), id }
    }

    fn entry(&mut self, id: Id) -> &mut Entry {
        self.entries.get_mut(&id).expect("every queued or indexed curve has an entry")
    }
}
