//! Cutting a mesh across X, and the other edits that rebuild its faces.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::fill::triangulate;
use super::{Attribute, Domain, PolyMesh, fill};

/// A vertex this close to a plane, in metres, lies on it.
const ON_PLANE: f64 = 5e-5;

/// A corner of a new face: a blend of two corners of the old mesh.
#[derive(Clone, Copy)]
struct Corner {
    vertex: u32,
    from: [usize; 2],
    share: f32,
    sharp: bool,
}

/// Builds new faces over the vertices of an old mesh.
struct Rebuild<'a> {
    old: &'a PolyMesh,
    new: PolyMesh,
}

impl<'a> Rebuild<'a> {
    fn new(old: &'a PolyMesh) -> Self {
        let attributes = old.attributes.iter().map(|attribute| Attribute {
            name: attribute.name.clone(),
            values: if attribute.domain == Domain::Point { attribute.values.clone() } else { Vec::new() },
            ..*attribute
        });
        let new = PolyMesh {
            positions: old.positions.clone(),
            rigid: old.rigid.clone(),
            loose_edges: old.loose_edges.clone(),
            attributes: attributes.collect(),
            ..PolyMesh::default()
        };
        Self { old, new }
    }

    fn corner(&self, corner: usize) -> Corner {
        Corner { vertex: self.old.corners[corner], from: [corner; 2], share: 0.0, sharp: self.old.sharp[corner] }
    }

    fn corners(&self, face: usize) -> Vec<Corner> {
        self.old.face(face).map(|corner| self.corner(corner)).collect()
    }

    fn blend(&mut self, domain: Domain, [a, b]: [usize; 2], share: f32) {
        for (new, old) in self.new.attributes.iter_mut().zip(&self.old.attributes) {
            if old.domain == domain {
                new.values.extend(old.value(a).iter().zip(old.value(b)).map(|(a, b)| a + (b - a) * share));
            }
        }
    }

    fn vertex(&mut self, [a, b]: [usize; 2], share: f64, x: f64) -> u32 {
        self.new.positions.push(self.old.positions[a].lerp(self.old.positions[b], share).with_x(x));
        self.new.rigid.push(self.old.rigid[a] && self.old.rigid[b]);
        self.blend(Domain::Point, [a, b], share as f32);
        self.new.positions.len() as u32 - 1
    }

    fn face(&mut self, like: usize, corners: &[Corner]) {
        let old = self.old;
        let normal = |Corner { from: [a, b], share, .. }: Corner| match share {
            0.0 => old.normals[a],
            _ => old.normals[a].lerp(old.normals[b], share).normalize_or(old.normals[a]),
        };
        self.new.push_face(old.materials[like], corners.iter().map(|&c| (c.vertex as usize, normal(c), c.sharp)));
        self.blend(Domain::Face, [like; 2], 0.0);
        corners.iter().for_each(|corner| self.blend(Domain::Corner, corner.from, corner.share));
    }

    fn copy(&mut self, face: usize) {
        self.face(face, &self.corners(face));
    }
}

fn side_of(position: DVec3, x: f64) -> i8 {
    i8::from(position.x > x + ON_PLANE) - i8::from(position.x < x - ON_PLANE)
}

impl PolyMesh {
    /// The mesh with only the faces that pass `keep`. Its vertices stay.
    pub(crate) fn with_faces(&self, keep: impl Fn(usize) -> bool) -> Self {
        let mut rebuild = Rebuild::new(self);
        (0..self.face_starts.len()).filter(|&face| keep(face)).for_each(|face| rebuild.copy(face));
        rebuild.new
    }

    /// The mesh with the corners of each face in the opposite order.
    pub(super) fn reversed(&self) -> Self {
        let mut rebuild = Rebuild::new(self);
        for face in 0..self.face_starts.len() {
            let backwards = self.sides(face).map(|[a, b]| Corner { sharp: self.sharp[a], ..rebuild.corner(b) });
            let mut corners: Vec<Corner> = backwards.collect();
            corners.reverse();
            rebuild.face(face, &corners);
        }
        rebuild.new
    }

    /// The mesh without loose edges, and without vertices that no face uses.
    pub(crate) fn compacted(mut self) -> Self {
        let mut used = vec![false; self.positions.len()];
        self.corners.iter().for_each(|&vertex| used[vertex as usize] = true);
        let kept: Vec<usize> = (0..used.len()).filter(|&vertex| used[vertex]).collect();
        let mut renumbered = vec![0; used.len()];
        kept.iter().zip(0..).for_each(|(&old, new)| renumbered[old] = new);
        self.corners.iter_mut().for_each(|vertex| *vertex = renumbered[*vertex as usize]);
        self.positions = kept.iter().map(|&vertex| self.positions[vertex]).collect();
        self.rigid = kept.iter().map(|&vertex| self.rigid[vertex]).collect();
        for attribute in self.attributes.iter_mut().filter(|attribute| attribute.domain == Domain::Point) {
            attribute.values = kept.iter().flat_map(|&vertex| attribute.value(vertex)).copied().collect();
        }
        self.loose_edges.clear();
        self
    }

    /// Whether all the vertices of a face are rigid.
    pub(crate) fn is_rigid(&self, face: usize) -> bool {
        self.corners[self.face(face)].iter().all(|&vertex| self.rigid[vertex as usize])
    }

    /// The mesh with each face that crosses the plane at `x` divided there, sparing rigid faces unless `rigid_too`.
    pub(crate) fn cut(&self, x: f64, rigid_too: bool) -> Self {
        let mut rebuild = Rebuild::new(self);
        let mut crossings = FxHashMap::default();
        let side = |corner: &Corner| side_of(self.positions[corner.vertex as usize], x);
        let crosses = |corners: &[Corner]| [-1, 1].iter().all(|&sign| corners.iter().any(|c| side(c) == sign));
        for face in 0..self.face_starts.len() {
            let corners = rebuild.corners(face);
            if !crosses(&corners) || (!rigid_too && self.is_rigid(face)) {
                rebuild.face(face, &corners);
                continue;
            }
            let meetings = (0..corners.len())
                .filter(|&i| side(&corners[i]) == 0 || side(&corners[i]) * side(&corners[(i + 1) % corners.len()]) < 0);
            let polygons = if meetings.count() == 2 { vec![corners] } else { self.triangles_of(face, &corners) };
            for polygon in polygons {
                if !crosses(&polygon) {
                    rebuild.face(face, &polygon);
                    continue;
                }
                let mut ring: Vec<(Corner, i8)> = Vec::new();
                for (a, b) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                    ring.push((*a, side(a)));
                    if side(a) * side(b) < 0 {
                        let ends = [a.vertex as usize, b.vertex as usize];
                        let [from, to] = ends.map(|vertex| self.positions[vertex].x);
                        let share = (x - from) / (to - from);
                        let edge = (a.vertex.min(b.vertex), a.vertex.max(b.vertex));
                        let vertex = *crossings.entry(edge).or_insert_with(|| rebuild.vertex(ends, share, x));
                        ring.push((Corner { vertex, from: [a.from[0], b.from[0]], share: share as f32, ..*a }, 0));
                    }
                }
                for dropped in [1, -1] {
                    let half = ring.iter().zip(ring.iter().cycle().skip(1)).filter(|(this, _)| this.1 != dropped);
                    let half = half.map(|(this, next)| Corner { sharp: this.0.sharp && next.1 != dropped, ..this.0 });
                    rebuild.face(face, &half.collect::<Vec<_>>());
                }
            }
        }
        rebuild.new
    }

    /// A concave face may cross a plane many times; its triangles cannot.
    fn triangles_of(&self, face: usize, corners: &[Corner]) -> Vec<Vec<Corner>> {
        let normal = self.face_normal(face);
        let across = normal.any_orthonormal_vector();
        let flat = |position: DVec3| DVec2::new(position.dot(across), position.dot(normal.cross(across)));
        let outline: Vec<DVec2> = self.face(face).map(|corner| flat(self.place(corner))).collect();
        let count = corners.len();
        let triangles = triangulate(&[&outline]).unwrap_or_else(|| (2..count).map(|i| [0, i - 1, i]).collect());
        let corner =
            |at: usize, next: usize| Corner { sharp: corners[at].sharp && next == (at + 1) % count, ..corners[at] };
        triangles.into_iter().map(|[a, b, c]| vec![corner(a, b), corner(b, c), corner(c, a)]).collect()
    }

    /// The mesh with faces over the closed outlines that end on the plane at `x`, as slicing a solid leaves them.
    pub(crate) fn capped(&self, x: f64) -> Self {
        // Vertices are matched by position, since many meshes are split at their hard edges and UV seams.
        let spot = |corner: usize| (self.place(corner).yz() / ON_PLANE).round().as_i64vec2();
        let on_plane = |corner: usize| side_of(self.place(corner), x) == 0;
        let sides: Vec<(usize, [usize; 2])> = (0..self.face_starts.len())
            .flat_map(|face| self.sides(face).map(move |side| (face, side)))
            .filter(|&(_, [a, b])| on_plane(a) && on_plane(b) && spot(a) != spot(b))
            .collect();
        let present: FxHashSet<_> = sides.iter().map(|(_, side)| side.map(spot)).collect();
        let open = sides.iter().filter(|(_, [a, b])| !present.contains(&[spot(*b), spot(*a)]));
        let mut leaving: FxHashMap<_, _> = open.clone().map(|&(face, [a, b])| (spot(b), (face, b, a))).collect();

        let mut outlines: Vec<Vec<(usize, usize)>> = Vec::new();
        for first in open.map(|(_, [_, b])| spot(*b)) {
            let (mut outline, mut at) = (Vec::new(), first);
            while let Some((face, corner, next)) = leaving.remove(&at) {
                outline.push((face, corner));
                at = spot(next);
            }
            outlines.extend((at == first && outline.len() > 2).then_some(outline));
        }
        let flat = |outline: &Vec<(usize, usize)>| outline.iter().map(|&(_, corner)| self.place(corner).yz()).collect();
        let members = outlines.concat();
        let mut rebuild = Rebuild::new(self);
        (0..self.face_starts.len()).for_each(|face| rebuild.copy(face));
        for cap in fill(&outlines.iter().map(flat).collect::<Vec<_>>()) {
            let corners: Vec<Corner> = cap.iter().map(|&member| rebuild.corner(members[member].1)).collect();
            rebuild.face(members[cap[0]].0, &corners);
        }
        rebuild.new.normals[self.normals.len()..].fill(Vec3::X);
        rebuild.new
    }
}
