//! The live solver: any order of edits gives what a fresh build does, and an edit rebuilds only what it touches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use glam::{DVec3, Vec3, dvec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use trackside_scene::Bounds;
use trackside_spline::world::{Curve, Id, World};
use trackside_spline::{Geometry, Layout, Library, Result, Spline, Terrain};

use crate::fixtures::*;
use crate::junctions::style;

const SCENE: Id = 100;
const COLLECTION: Id = 102;
const MESHES: [Id; 2] = [10, 11];

const WALL: usize = 0;
const ROAD: usize = 1;
const PAINT: usize = 2;
const BROKEN: usize = 7;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    [("slab".into(), source(boxes(&[([0.0, -2.0, 0.0], [1.0, 2.0, 0.2])]))), ("bar".into(), source(bar(4.0)))].into()
});

/// A 16 m line through a point, in one of a few directions and with one of the styles that affect each other.
fn curve(name: &str, kind: usize, [x, y]: [i8; 2], turn: u8) -> Curve {
    let wall = json!({ "cuts": true, "modules": { "sources": [{ "source": "bar" }] } });
    let road = |cuts: bool| json!({ "kind": "extrusion", "cuts": cuts, "extrusion": { "source": "slab" } });
    let paint = |cuts: bool| json!({ "kind": "decals", "cuts": cuts, "decals": { "components": [{ "width": 1 }] } });
    let styles = [
        json!({ "layers": [wall] }),
        json!({ "layers": [road(false)] }),
        json!({ "layers": [paint(false)] }),
        json!({ "layers": [paint(true)] }),
        json!({ "layers": [paint(false), road(true)], "junctions": { "priority": 1 } }),
        json!({ "layers": [road(true), paint(false)], "conform": true }),
        json!({ "layers": [wall], "junctions": { "rules": [{ "margin": 1 }] } }),
        json!({ "layers": [{ "cuts": turn > 1, "modules": { "sources": [{ "source": "missing" }] } }] }),
    ];
    let half = DVec3::X.rotate_z(f64::from(turn) * 0.7) * 8.0;
    let style = style(styles[kind].clone());
    Curve {
        name: name.into(),
        scene: SCENE,
        ground: style.conform.then_some(COLLECTION),
        style,
        splines: vec![Spline::poly([-half, half], false)],
        origin: dvec3(x.into(), y.into(), 0.0),
        library: LIBRARY.clone(),
        ..Curve::default()
    }
}

#[derive(Debug, Clone)]
enum Edit {
    Set(Id, Box<Curve>),
    Move(Id, [i8; 2]),
    Rename(Id, String),
    Remove(Id),
    /// The centre of a 20 m square, or nothing to remove it.
    Mesh(Id, Option<DVec3>),
    Ground(Id, BTreeSet<Id>),
}

/// A world, with everything that it has been told and has answered.
#[derive(Default)]
struct Session {
    world: World,
    curves: BTreeMap<Id, Curve>,
    meshes: BTreeMap<Id, DVec3>,
    grounds: BTreeMap<Id, BTreeSet<Id>>,
    results: BTreeMap<Id, Result<Layout>>,
}

impl Session {
    fn edit(&mut self, edit: Edit) {
        let mut change = |id: Id, change: &dyn Fn(&mut Curve)| {
            if let Some(curve) = self.curves.get_mut(&id) {
                change(curve);
                self.world.set(id, curve.clone());
            }
        };
        match edit {
            Edit::Move(id, [x, y]) => change(id, &|curve| curve.origin = dvec3(x.into(), y.into(), 0.0)),
            Edit::Rename(id, name) => change(id, &|curve| curve.name = name.as_str().into()),
            Edit::Set(id, curve) => {
                self.world.set(id, (*curve).clone());
                self.curves.insert(id, *curve);
            }
            Edit::Remove(id) => {
                self.world.remove(id);
                self.curves.remove(&id);
                self.results.remove(&id);
            }
            Edit::Mesh(id, centre) => {
                self.world.set_mesh(id, centre.iter().flat_map(|&at| [at - 10.0, at + 10.0]).collect::<Bounds>());
                self.meshes.remove(&id);
                self.meshes.extend(centre.map(|centre| (id, centre)));
            }
            Edit::Ground(id, members) => {
                self.world.set_ground(id, members.iter().copied());
                self.grounds.insert(id, members);
            }
        }
    }

    /// Returns the curves that were built.
    fn rebuild(&mut self) -> Vec<Id> {
        let corners = [[-10.0, -10.0], [10.0, -10.0], [10.0, 10.0], [-10.0, 10.0]].map(|[x, y]| Vec3::new(x, y, 0.0));
        let square = |centre| Terrain::new(corners.into(), vec![[0, 1, 2], [0, 2, 3]], centre).unwrap();
        let results = self.world.rebuild(&mut |id| Some(Arc::new(square(self.meshes[&id]))));
        let built = results.iter().map(|(id, _)| *id).collect();
        self.results.extend(results);
        built
    }

    fn after(&mut self, edit: Edit) -> Vec<Id> {
        self.edit(edit);
        self.rebuild()
    }

    fn fresh(&self) -> Self {
        let mut fresh = Self::default();
        self.meshes.iter().for_each(|(&id, &centre)| fresh.edit(Edit::Mesh(id, Some(centre))));
        self.grounds.iter().for_each(|(&id, members)| fresh.edit(Edit::Ground(id, members.clone())));
        self.curves.iter().for_each(|(&id, curve)| fresh.edit(Edit::Set(id, curve.clone().into())));
        fresh.rebuild();
        fresh
    }

    /// Everything that is shown of each curve.
    fn shown(&self) -> Vec<String> {
        let describe = |(id, result): (&Id, &Result<Layout>)| {
            let layout = result.as_ref().unwrap();
            let parts = layout.parts.iter().map(|part| match &part.geometry {
                Geometry::Mesh(surface) => (part.origin, surface.vertices_key),
                Geometry::Instances(instances) => (part.origin, instances.key()),
            });
            format!("{id}: {:?} {:?}", parts.collect::<Vec<_>>(), layout.warnings)
        };
        self.results.iter().map(describe).collect()
    }

    fn top(&self, id: Id) -> f64 {
        merged(self.results[&id].as_ref().unwrap()).bounds().max.z
    }
}

fn edit() -> impl Strategy<Value = Edit> {
    let (id, place, name) = (0..5u64, [-12..12i8, -12..12i8], prop::sample::select(&["a", "b", "c", "d"][..]));
    let shape = (name.clone(), 0..=BROKEN, place.clone(), 0..4u8, prop::bool::weighted(0.1), prop::bool::weighted(0.2));
    let styled = shape.prop_map(|(name, kind, place, turn, elsewhere, chosen)| {
        let curve = curve(name, kind, place, turn);
        Curve {
            scene: SCENE + u64::from(elsewhere),
            ground: (chosen != curve.style.conform).then_some(COLLECTION),
            ..curve
        }
    });
    let centre = (-25..25i8, 1..9u8).prop_map(|(x, depth)| dvec3(x.into(), 0.0, -0.1 * f64::from(depth)));
    let members = prop::sample::subsequence(vec![0, 1, 2, 3, 4, 10, 11], 0..=7);
    prop_oneof![
        5 => (id.clone(), styled).prop_map(|(id, curve)| Edit::Set(id, curve.into())),
        2 => (id.clone(), place).prop_map(|(id, place)| Edit::Move(id, place)),
        2 => (id.clone(), name).prop_map(|(id, name)| Edit::Rename(id, name.into())),
        1 => id.prop_map(Edit::Remove),
        2 => (0..2usize, prop::option::weighted(0.8, centre)).prop_map(|(mesh, at)| Edit::Mesh(MESHES[mesh], at)),
        2 => (SCENE..=COLLECTION, members).prop_map(|(id, members)| Edit::Ground(id, members.into_iter().collect())),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_order_of_edits_equals_a_fresh_build(edits in prop::collection::vec((edit(), any::<bool>()), 10..40)) {
        let mut session = Session::default();
        session.edit(Edit::Ground(SCENE, (0..12).collect()));
        for (edit, is_followed_by_rebuild) in edits {
            session.edit(edit);
            if is_followed_by_rebuild {
                session.rebuild();
                prop_assert!(session.results.keys().eq(session.curves.keys()));
                // A curve that fails keeps its last effect on the others, which a fresh build cannot know.
                if session.results.values().all(Result::is_ok) {
                    prop_assert_eq!(session.shown(), session.fresh().shown());
                }
            }
        }
    }
}

#[test]
fn an_edit_rebuilds_only_the_curves_that_it_affects() {
    let mut session = Session::default();
    session.edit(Edit::Ground(SCENE, (0..12).collect()));
    let curves = [
        curve("a", WALL, [0, 0], 0),
        curve("b", WALL, [0, 0], 2),
        curve("c", PAINT, [0, 60], 0),
        curve("d", PAINT, [0, 60], 0),
        curve("e", ROAD, [0, 120], 0),
    ];
    (0..).zip(curves.clone()).for_each(|(id, curve)| session.edit(Edit::Set(id, curve.into())));
    assert_eq!(session.rebuild(), [0, 1, 2, 3, 4]);
    assert!(session.after(Edit::Set(0, curves[0].clone().into())).is_empty());
    assert!(session.after(Edit::Mesh(MESHES[0], Some(DVec3::ZERO))).is_empty(), "walls do not read the ground");
    assert!(session.after(Edit::Move(4, [0, 100])).is_empty(), "a layout moves with its curve");
    assert_eq!(session.after(Edit::Move(0, [0, -60])), [0, 1]);
    assert_eq!(session.after(Edit::Move(0, [0, -70])), [0]);
    assert_eq!(session.after(Edit::Move(3, [1, 60])), [3], "earlier decals never give way");
    assert_eq!(session.after(Edit::Move(4, [0, 60])), [2, 3]);
    near(session.top(2), 0.2 + 0.0176, 1e-6);
    assert!(session.top(3) > session.top(2) + 9e-4);
    assert_eq!(session.after(Edit::Remove(2)), [3]);
}

#[test]
fn a_curve_that_fails_still_cuts_its_neighbour() {
    let mut session = Session::default();
    session.edit(Edit::Set(0, curve("a", WALL, [0, 0], 2).into()));
    session.after(Edit::Set(1, curve("b", WALL, [0, 0], 0).into()));
    assert_eq!(session.after(Edit::Set(0, curve("a", BROKEN, [0, 0], 2).into())), [0]);
    assert!(session.results[&0].is_err() && session.world.junctions(1).len() == 1);
}
