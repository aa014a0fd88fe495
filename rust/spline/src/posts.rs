//! Modules with a post at each end, of which neighbouring pieces need only one.

use glam::{DMat3, DVec3};
use rstar::RTree;
use trackside_scene::Bounds;

use crate::mesh::PolyMesh;

/// Vertices this close, in metres, are copies of each other.
const ALIKE: f64 = 2e-3;
/// A post lies within this share of the module's length from its end.
const END_ZONE: f64 = 0.25;
/// A post has at least this share of the module's height.
const HEIGHT: f64 = 0.4;
/// Bounds the work on a dense module.
const MOST_PITCHES: usize = 64;

/// The two posts of a module, in the layer's axes.
#[derive(Debug)]
pub(crate) struct Posts {
    /// The X of the middle of each.
    pub middles: [f64; 2],
    bounds: Bounds,
    vertices: RTree<[f64; 3]>,
}

impl Posts {
    /// Finds a part at the start that the end has a copy of, and that would otherwise stand beside that copy.
    pub fn find(meshes: &[PolyMesh], matrix: DMat3) -> Option<Self> {
        let meshes: Vec<PolyMesh> = meshes.iter().map(|mesh| mesh.transformed(matrix)).collect();
        let points: Vec<DVec3> = meshes.iter().flat_map(|mesh| mesh.positions.iter().copied()).collect();
        let bounds: Bounds = points.iter().copied().collect();
        let size = bounds.max - bounds.min;
        let vertices = RTree::bulk_load(points.iter().map(DVec3::to_array).collect());
        let mut posts = Self { middles: [0.0; 2], bounds, vertices };

        let mut leading: Vec<&DVec3> = points.iter().filter(|at| at.x < bounds.min.x + END_ZONE * size.x).collect();
        leading.sort_by(|a, b| a.x.total_cmp(&b.x));
        let mut pitches: Vec<f64> = leading.iter().take(256).flat_map(|&&point| posts.repeats(point)).collect();
        pitches.retain(|&pitch| (size.x * (1.0 - END_ZONE)..size.x - 2.0 * ALIKE).contains(&pitch));
        pitches.sort_by(|a, b| b.total_cmp(a));
        pitches.dedup_by(|a, b| (*a - *b).abs() < ALIKE / 2.0);
        let copied = |pitch: f64| Some((pitch, posts.copied(&meshes, pitch)?));
        let (pitch, post) = pitches.into_iter().take(MOST_PITCHES).find_map(copied)?;
        // What stands well in from the ends is spaced by the module itself, and what is wider than tall is a wall.
        let own = post.max - post.min;
        if size.x - pitch > 3.0 * own.x || own.y > own.z {
            return None;
        }
        // Pickets repeat all along a panel, and the last is as far from the next panel's first as they are apart.
        let is_spacing = |step: &f64| *step > own.x + ALIKE && 0.8 * step < size.x - pitch;
        let edge = leading.iter().filter(|at| (at.x - post.min.x).abs() < ALIKE).take(8);
        let spacings = edge.flat_map(|&&at| posts.repeats(at)).filter(is_spacing);
        let is_picket = spacings.take(MOST_PITCHES).any(|step| posts.copied(&meshes, step).is_some());
        posts.middles = [0.0, pitch].map(|shift| post.centre().x + shift);
        (!is_picket).then_some(posts)
    }

    /// How far ahead of a vertex others lie exactly in line with it.
    fn repeats(&self, point: DVec3) -> impl Iterator<Item = f64> {
        let line = rstar::AABB::from_corners((point - ALIKE).into(), (point + ALIKE).with_x(self.bounds.max.x).into());
        self.vertices.locate_in_envelope(line).map(move |other| other[0] - point.x)
    }

    fn has_copy(&self, mesh: &PolyMesh, face: usize, shift: f64) -> bool {
        mesh.face(face).all(|corner| {
            let moved = mesh.place(corner) + DVec3::X * shift;
            self.vertices.locate_within_distance(moved.into(), ALIKE * ALIKE).next().is_some()
        })
    }

    /// The box of the faces near the start that have a copy `pitch` further on, if they make a post.
    fn copied(&self, meshes: &[PolyMesh], pitch: f64) -> Option<Bounds> {
        let Bounds { min, max } = self.bounds;
        let zone = min.x + (max.x - min.x - pitch).min(END_ZONE * (max.x - min.x)) + ALIKE;
        // Those that face backwards, those that face forwards, and the rest.
        let mut sides = [Bounds::EMPTY; 3];
        for mesh in meshes {
            let is_near = |&face: &usize| mesh.face(face).all(|corner| mesh.place(corner).x <= zone);
            for face in (0..mesh.face_starts.len()).filter(is_near).filter(|&face| self.has_copy(mesh, face, pitch)) {
                let facing = mesh.face_normal(face).x;
                let side = &mut sides[if facing.abs() < 0.3 { 2 } else { usize::from(facing > 0.0) }];
                *side = side.union(mesh.face(face).map(|corner| mesh.place(corner)).collect());
            }
        }
        let post = sides.into_iter().fold(Bounds::EMPTY, Bounds::union);
        let is_tall = |side: &Bounds| side.max.z - side.min.z >= HEIGHT * (max.z - min.z);
        sides[..2].iter().all(is_tall).then_some(post)
    }

    /// One of the module's meshes without its last post, and without the rails that the next piece has there.
    pub fn without_last(&self, mesh: &PolyMesh) -> PolyMesh {
        let pitch = self.middles[1] - self.middles[0];
        let joint = self.bounds.min.x + pitch;
        let is_beyond = |mesh: &PolyMesh, face: usize| mesh.face(face).all(|at| mesh.place(at).x >= joint - ALIKE);
        let rest = mesh.with_faces(|face| !(is_beyond(mesh, face) && self.has_copy(mesh, face, -pitch)));
        let rest = rest.cut(joint, false);
        let reaches_end = |face: usize| rest.face(face).any(|at| rest.place(at).x >= self.bounds.max.x - ALIKE);
        rest.with_faces(|face| !(is_beyond(&rest, face) && reaches_end(face)))
    }
}
