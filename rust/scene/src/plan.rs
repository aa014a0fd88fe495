//! Everything about a scene except its vertices and pixels.

use std::ops::{Index, IndexMut};
use std::path::Path;

use glam::{DAffine3, DMat3, DVec3};

use crate::tree::Tree;
use crate::{Area, Bounds, Daylight, Fixtures, Key, Material, Region, Report, Seasons, Sky};

macro_rules! typed_index {
    ($(#[$doc:meta])* $id:ident => $item:ty, $list:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub struct $id(pub usize);

        impl Index<$id> for Plan {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }

        impl IndexMut<$id> for Plan {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0]
            }
        }
    };
}

typed_index!(/** A place in [`Plan::textures`]. */ TextureId => TextureInfo, textures);
typed_index!(/** A place in [`Plan::materials`]. */ MaterialId => Material, materials);
typed_index!(/** A place in [`Plan::meshes`]. */ MeshId => MeshInfo, meshes);
typed_index!(/** A place in [`Plan::models`]. */ ModelId => Model, models);

/// Which track a scene comes from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Track {
    /// The name shown to the user.
    pub name: String,
    /// A key of where it is installed, which survives a patch. A key, so that saved files hold no personal path.
    pub location: Key,
    /// A key of its content, which survives a move.
    pub fingerprint: Key,
}

impl Track {
    /// The track that is installed at `path`.
    pub fn at(path: &Path, name: String, fingerprint: Key) -> Self {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        Self { name, location: Key::of_bytes(path.as_os_str().as_encoded_bytes()), fingerprint }
    }
}

/// A texture whose pixels follow in the stream.
#[derive(Debug, Clone, PartialEq)]
pub struct TextureInfo {
    /// The name shown to the user.
    pub name: String,
    /// Linear RGBA that stands in if the pixels turn out to be damaged.
    pub neutral: [f32; 4],
    /// Its width times its height; 0 if nothing in the scene shows it.
    pub pixels: u64,
    /// Its size as stored.
    pub bytes: u64,
}

/// A mesh whose vertices follow in the stream.
#[derive(Debug, Clone, PartialEq)]
pub struct MeshInfo {
    /// The name shown to the user.
    pub name: String,
    /// Equal keys mean equal meshes, in any import.
    pub key: Key,
    /// The stored triangle count; clean-up may lower it.
    pub triangles: usize,
    /// Roughly how many vertices it has.
    pub vertices: usize,
    /// How many UV sets it has.
    pub uv_sets: u8,
    /// A box that holds the vertices.
    pub bounds: Bounds,
}

/// A mesh with materials: what a placement shows.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// The name shown to the user.
    pub name: String,
    /// The geometry, which other seasons and variants may share.
    pub mesh: MeshId,
    /// One material for each slot of the mesh.
    pub materials: Vec<MaterialId>,
    /// Decals cast no shadow, or they would outline themselves.
    pub casts_shadow: bool,
    /// The extent along X that is mapped onto a spline piece.
    pub x_range: [f64; 2],
    /// Its branches and leaves, if it is a tree. A tree that no group shows is an asset, for the artist to plant.
    pub tree: Option<Tree>,
    /// The state of the world in which it shows, unless it shows in both.
    pub only_in: Option<WorldState>,
    /// The point of the game's model that is the mesh's zero. It may differ from one level of detail to the next.
    pub pivot: DVec3,
    /// The lamps that stand wherever it does.
    pub lamps: Vec<crate::ModelLamp>,
}

impl Model {
    /// A plain model, which casts shadows and always shows.
    pub fn new(name: String, mesh: MeshId, materials: Vec<MaterialId>, x_range: [f64; 2]) -> Self {
        let (tree, only_in, lamps) = (None, None, Vec::new());
        Self { name, mesh, materials, casts_shadow: true, x_range, tree, only_in, pivot: DVec3::ZERO, lamps }
    }
}

/// One of the two looks of a level.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WorldState {
    /// Drained of colour, and without trees.
    Grey,
    /// In colour, with trees.
    Restored,
}

/// One rigid copy of a model.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placement {
    /// Its identity within the track.
    pub id: Key,
    /// From the model to the scene. It may mirror and shear.
    pub transform: DAffine3,
    /// Two values from 0 to 1 that materials read through [`Graph::variation`](crate::material::Graph::variation).
    pub variation: [f32; 2],
    /// The number that it shares with the other pieces of its building, by which materials line up their grime; or 0.
    pub frame: u16,
}

/// The cubic `c[0] + c[1] t + c[2] t² + c[3] t³`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cubic(pub [DVec3; 4]);

impl Cubic {
    /// The value at `t`.
    pub fn at(&self, t: f64) -> DVec3 {
        let [c0, c1, c2, c3] = self.0;
        c0 + t * (c1 + t * (c2 + t * c3))
    }

    /// The derivative at `t`.
    pub fn slope(&self, t: f64) -> DVec3 {
        let [_, c1, c2, c3] = self.0;
        c1 + t * (2.0 * c2 + t * 3.0 * c3)
    }

    /// The control points of the same curve as a Bézier segment.
    pub fn bezier(&self) -> [DVec3; 4] {
        let end = self.at(1.0);
        [self.0[0], self.0[0] + self.0[1] / 3.0, end - self.slope(1.0) / 3.0, end]
    }
}

/// One copy of a model bent along a curve.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RunPiece {
    /// Where the parts that do not bend go.
    pub placement: Placement,
    /// The curve that the model's X axis follows, for `t` from 0 to 1.
    pub path: Cubic,
    /// The model's Z axis along the curve; its length scales heights.
    pub up: Cubic,
}

/// Pieces in order, each ending within a few millimetres of where the next starts.
#[derive(Debug, Clone, PartialEq)]
pub struct Chain {
    /// At least one piece.
    pub pieces: Vec<RunPiece>,
    /// Whether the last piece leads back to the first.
    pub closed: bool,
}

/// Where the copies of a group stand.
#[derive(Debug, Clone, PartialEq)]
pub enum Arrangement {
    /// One copy, whose transform has no shear to speak of.
    Single(Placement),
    /// Any number of rigid copies.
    Scatter(Vec<Placement>),
    /// Bent copies that share one editable path.
    Run {
        /// The pieces.
        chains: Vec<Chain>,
        /// Whether the bend budget leaves the pieces unbent.
        is_rigid: bool,
    },
}

/// A model that a group shows in some seasons.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shown {
    /// The model to show.
    pub model: ModelId,
    /// The seasons in which it is shown.
    pub seasons: Seasons,
}

/// Placements that show the same models and are edited together.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    /// The name shown to the user.
    pub name: String,
    /// The names of the collections that hold it, outermost first.
    pub category: Vec<String>,
    /// The placements.
    pub layout: Arrangement,
    /// What stands at every placement. Seasons may overlap: a wall and its decals are two models.
    pub shown: Vec<Shown>,
}

impl Group {
    /// How many placements it has.
    pub fn count(&self) -> usize {
        match &self.layout {
            Arrangement::Run { chains, .. } => chains.iter().map(|chain| chain.pieces.len()).sum(),
            _ => self.placements().count(),
        }
    }

    /// Every placement, bent or not.
    pub fn placements(&self) -> Box<dyn Iterator<Item = &Placement> + '_> {
        match &self.layout {
            Arrangement::Single(placement) => Box::new(std::iter::once(placement)),
            Arrangement::Scatter(placements) => Box::new(placements.iter()),
            Arrangement::Run { chains, .. } => {
                Box::new(chains.iter().flat_map(|chain| &chain.pieces).map(|p| &p.placement))
            }
        }
    }
}

/// How a race changes the free-roam world, by the ids of placements.
#[derive(Debug, Clone, Default)]
pub struct RaceChanges {
    /// Those of the plan that only the race shows.
    pub added: Vec<Key>,
    /// Those that the plan lacks because the race takes them away.
    pub removed: Vec<Key>,
}

/// Names, placements and counts: enough to estimate an import, and to build it once the assets arrive.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// Where it comes from.
    pub track: Track,
    /// The absolute position of the scene's zero.
    pub origin: DVec3,
    /// Turns absolute positions into the game's own coordinates.
    pub to_game: DMat3,
    /// The ground that was read, unless that is all of the source.
    pub area: Option<Area>,
    /// What a view should frame, in scene coordinates. It leaves out backdrops.
    pub bounds: Bounds,
    /// The seasons that were read; empty if the source has none, and then everything shows all year.
    pub seasons: Seasons,
    /// Textures.
    pub textures: Vec<TextureInfo>,
    /// Materials.
    pub materials: Vec<Material>,
    /// Meshes.
    pub meshes: Vec<MeshInfo>,
    /// Meshes with materials.
    pub models: Vec<Model>,
    /// Placements.
    pub groups: Vec<Group>,
    /// What the chosen race changes, if there is one.
    pub race: RaceChanges,
    /// Curves, lamps and markers.
    pub fixtures: Fixtures,
    /// The game's own light, if the source has it.
    pub sky: Option<Sky>,
    /// The same, for a game whose light changes with the hour.
    pub daylight: Option<Daylight>,
    /// Whether the source has a grey and a restored state.
    pub has_states: bool,
    /// What was left out, and why.
    pub report: Report,
}

impl Plan {
    /// The smallest box round the area.
    pub fn region(&self) -> Option<Region> {
        self.area.as_ref().map(Area::bounds)
    }
}

impl Arrangement {
    /// The layout of rigid placements of a model that extends `reach` metres from its origin.
    ///
    /// A lone placement becomes an object, unless dropping its shear, as objects do, would move a vertex by 0.1 mm.
    pub fn rigid(placements: Vec<Placement>, reach: f64) -> Self {
        if let [only] = placements[..] {
            let [x, y, z] = [0, 1, 2].map(|axis| only.transform.matrix3.col(axis));
            let lean = |a: DVec3, b: DVec3| a.dot(b).abs() / a.length().min(b.length());
            if [lean(x, y), lean(y, z), lean(z, x)].iter().all(|lean| lean * reach < 1e-4) {
                return Self::Single(only);
            }
        }
        Self::Scatter(placements)
    }
}

impl Plan {
    /// How many leaves all placed trees have together.
    pub fn placed_leaves(&self) -> usize {
        let leaves = |model: ModelId| self[model].tree.as_ref().map_or(0, |tree| tree.crown().quads);
        let each = self.groups.iter().map(|group| (group, group.shown.iter().map(|s| leaves(s.model)).sum::<usize>()));
        each.map(|(group, leaves)| leaves * group.placements().count()).sum()
    }

    /// Whether there are too many leaves to instance them one by one.
    pub fn realizes_crowns(&self) -> bool {
        self.placed_leaves() > Tree::MOST_INSTANCED_LEAVES
    }
}
