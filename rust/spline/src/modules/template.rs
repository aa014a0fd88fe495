//! Making the templates from which pieces are bent.

use std::sync::{Arc, PoisonError};

use glam::{DAffine3, DMat3, DVec3, Vec3};
use rustc_hash::FxHashMap;
use trackside_scene::{Bounds, Key};

use super::fit::Portion;
use super::kit::Member;
use crate::mesh::{Attribute, Domain, PolyMesh, Topology};
use crate::source::{Station, Template};

/// Dragging a setting makes a new template at each step, so a source forgets them all at this count.
const REMEMBERED: usize = 96;

/// How a piece's meshes are cut.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cuts {
    pub portion: Portion,
    /// How many times its length is halved for bending, and its width for draping.
    pub levels: [u32; 2],
    /// Whether it leaves its last post to the next piece.
    pub shares_post: bool,
}

impl Member<'_> {
    /// One of the source's meshes, with no bending face larger than its `levels` allow.
    pub fn template(&self, mesh: usize, Cuts { portion, levels, shares_post }: Cuts) -> Arc<Template> {
        let middle = self.range[0].midpoint(self.range[1]);
        let clip = match portion {
            Portion::Whole => None,
            Portion::Trimmed(length) => Some((self.range[0] + length, 0)),
            Portion::FirstHalf => Some((middle, 1)),
            Portion::SecondHalf => Some((middle, 2)),
        };
        let matrix = self.matrix.to_cols_array().map(f64::to_bits);
        let key = Key::of((mesh, matrix, clip.map(|(x, side)| (x.to_bits(), side)), levels, shares_post));
        let mut known = self.source.templates.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(template) = known.get(&key) {
            return Arc::clone(template);
        }

        let mut mesh = self.source.meshes()[mesh].transformed(self.matrix);
        mesh.attributes.push(island_centres(&mesh));
        if let Some(posts) = self.posts.as_ref().filter(|_| shares_post) {
            mesh = posts.without_last(&mesh);
        }
        if let Some((x, _)) = clip {
            mesh = clipped(&mesh, x, portion);
        }
        if levels[1] > 0 {
            let turn = DMat3::from_cols(DVec3::NEG_Y, DVec3::X, DVec3::Z);
            let bounds = self.bounds.transformed(&DAffine3::from_mat3(turn));
            mesh = halved(mesh.transformed(turn), bounds, levels[1]).transformed(turn.transpose());
        }
        let template = Arc::new(Template::new(halved(mesh, self.bounds, levels[0]).compacted()));
        if known.len() >= REMEMBERED {
            known.clear();
        }
        if !matches!(portion, Portion::Trimmed(_)) {
            known.insert(key, Arc::clone(&template));
        }
        template
    }
}

/// The mesh cut by those of the planes that halve its extent `level` times that cross a face longer than their spacing.
fn halved(mesh: PolyMesh, bounds: Bounds, level: u32) -> PolyMesh {
    let count = 1usize << level;
    let step = (bounds.max.x - bounds.min.x) / count as f64;
    let mut needed = vec![false; count + 1];
    for face in (0..mesh.face_starts.len()).filter(|&face| !mesh.is_rigid(face)) {
        let steps = mesh.face(face).map(|corner| (mesh.place(corner).x - bounds.min.x) / step);
        let (low, high) = steps.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
        if high - low > 1.001 {
            needed.iter_mut().take(high.ceil() as usize).skip(low as usize + 1).for_each(|plane| *plane = true);
        }
    }
    let planes = (1..count).filter(|&plane| needed[plane]);
    planes.fold(mesh, |mesh, plane| mesh.cut(bounds.min.x + step * plane as f64, false))
}

/// A trim slices through everything and closes the cut. At a corner, a rigid island goes whole to one side.
fn clipped(mesh: &PolyMesh, x: f64, portion: Portion) -> PolyMesh {
    let trimmed = matches!(portion, Portion::Trimmed(_));
    let mesh = mesh.cut(x, trimmed);
    let centres = &mesh.attributes[mesh.attributes.len() - 1];
    let is_before = |face: usize| {
        if !trimmed && mesh.is_rigid(face) {
            return f64::from(centres.value(mesh.corners[mesh.face(face).start] as usize)[0]) <= x + 1e-4;
        }
        mesh.face(face).all(|corner| mesh.place(corner).x <= x + 1e-4)
    };
    let kept = mesh.with_faces(|face| is_before(face) != (portion == Portion::SecondHalf));
    if trimmed { kept.capped(x) } else { kept }
}

/// For each rigid vertex, the middle of its island: the rigid vertices that edges or equal positions join to it.
fn island_centres(mesh: &PolyMesh) -> Attribute {
    fn root(parents: &mut [usize], mut vertex: usize) -> usize {
        while parents[vertex] != vertex {
            parents[vertex] = parents[parents[vertex]];
            vertex = parents[vertex];
        }
        vertex
    }
    let count = mesh.positions.len();
    let rigid = || (0..count).filter(|&vertex| mesh.rigid[vertex]);
    let mut spots = FxHashMap::default();
    let spot = |vertex: usize| (mesh.positions[vertex] * 1e5).round().as_i64vec3();
    let twins = rigid().map(|vertex| [vertex, *spots.entry(spot(vertex)).or_insert(vertex)]);
    let edges = (0..mesh.face_starts.len()).flat_map(|face| mesh.sides(face));
    let mut parents: Vec<usize> = (0..count).collect();
    for [a, b] in edges.map(|side| side.map(|corner| mesh.corners[corner] as usize)).chain(twins) {
        if mesh.rigid[a] && mesh.rigid[b] {
            let [a, b] = [a, b].map(|vertex| root(&mut parents, vertex));
            parents[a] = b;
        }
    }
    let mut boxes: FxHashMap<usize, Bounds> = FxHashMap::default();
    for vertex in rigid() {
        let island = boxes.entry(root(&mut parents, vertex)).or_default();
        *island = island.union(Bounds { min: mesh.positions[vertex], max: mesh.positions[vertex] });
    }
    let centre =
        |vertex| boxes.get(&root(&mut parents, vertex)).map_or(DVec3::ZERO, Bounds::centre).as_vec3().to_array();
    Attribute { name: String::new(), domain: Domain::Point, width: 3, values: (0..count).flat_map(centre).collect() }
}

impl Template {
    /// A mesh as it is, for pieces that do not bend.
    pub fn plain(mut mesh: PolyMesh) -> Self {
        mesh.rigid.fill(false);
        mesh.attributes.push(island_centres(&mesh));
        Self::new(mesh.compacted())
    }

    /// The last attribute of `mesh` holds the centres of its islands.
    fn new(mut mesh: PolyMesh) -> Self {
        // Levels that need no cut give equal meshes, and so equal keys.
        let key = Key::of(&mesh);
        let centres = mesh.attributes.pop().expect("the centres were added");
        let (mut stations, mut known) = (Vec::new(), FxHashMap::default());
        let vertex = |(vertex, &position): (usize, &DVec3)| {
            let rigid = mesh.rigid[vertex];
            let at = if rigid { Vec3::from_slice(centres.value(vertex)).as_dvec3() } else { DVec3::X * position.x };
            let station = *known.entry((rigid, (at + 0.0).to_array().map(f64::to_bits))).or_insert_with(|| {
                stations.push(Station { at, rigid });
                stations.len() as u32 - 1
            });
            (station, (position - at).as_vec3())
        };
        let vertices = mesh.positions.iter().enumerate().map(vertex).collect();

        let mut order: Vec<usize> = (0..mesh.corners.len()).collect();
        order.sort_by_key(|&corner| mesh.corners[corner]);
        let (mut normals, mut corner_normals) = (Vec::<(u32, Vec3)>::new(), vec![0; order.len()]);
        for corner in order {
            let (vertex, normal) = (mesh.corners[corner], mesh.normals[corner]);
            let mut own = normals.iter().enumerate().rev().take(16).take_while(|(_, known)| known.0 == vertex);
            let place = own.find(|(_, known)| known.1.abs_diff_eq(normal, 1e-4)).map_or(normals.len(), |(at, _)| at);
            normals.extend((place == normals.len()).then_some((vertex, normal)));
            corner_normals[corner] = place as u32;
        }
        Self { key, topology: Topology::of(&mesh), stations, vertices, normals, corner_normals }
    }
}
