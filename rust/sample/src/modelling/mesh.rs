//! An indexed triangle mesh.

use std::collections::HashMap;

use glam::{Affine3A, Vec2, Vec3, Vec4};

#[derive(Clone, Copy, Default)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// With v running down the image.
    pub uv: Vec2,
    /// For a map laid over the tiling one, such as a sign's face or a road's wear.
    pub overlay_uv: Vec2,
    /// The vertex colour, which shaders read as masks.
    pub masks: [u8; 4],
}

impl Vertex {
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, uv, overlay_uv: uv, masks: [0, 0, 0, 255] }
    }

    fn lerp(self, other: Self, t: f32) -> Self {
        Self {
            position: self.position.lerp(other.position, t),
            normal: self.normal.lerp(other.normal, t).normalize_or(self.normal),
            uv: self.uv.lerp(other.uv, t),
            overlay_uv: self.overlay_uv.lerp(other.overlay_uv, t),
            masks: self.masks,
        }
    }
}

#[derive(Clone, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        self.vertices.iter().map(|vertex| vertex.position)
    }

    pub fn corners(&self, triangle: [u32; 3]) -> [Vertex; 3] {
        triangle.map(|index| self.vertices[index as usize])
    }

    pub fn add(&mut self, other: Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(other.vertices);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|index| index + first)));
    }

    pub fn edited(mut self, edit: impl FnMut(&mut Vertex)) -> Self {
        self.vertices.iter_mut().for_each(edit);
        self
    }

    pub fn moved(self, offset: Vec3) -> Self {
        self.edited(|vertex| vertex.position += offset)
    }

    /// Turned about the y axis.
    pub fn turned(self, angle: f32) -> Self {
        self.transformed(Affine3A::from_rotation_y(angle))
    }

    pub fn transformed(self, transform: Affine3A) -> Self {
        let for_normals = transform.matrix3.inverse().transpose();
        self.edited(|vertex| {
            vertex.position = transform.transform_point3(vertex.position);
            vertex.normal = (for_normals * vertex.normal).normalize();
        })
    }

    /// Facing the other way.
    pub fn flipped(mut self) -> Self {
        self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        self.edited(|vertex| vertex.normal = -vertex.normal)
    }

    /// With each normal the area-weighted mean of the faces round its vertex.
    pub fn smoothed(self) -> Self {
        let mut mesh = self.edited(|vertex| vertex.normal = Vec3::ZERO);
        for index in 0..mesh.triangles.len() {
            let [a, b, c] = mesh.corners(mesh.triangles[index]).map(|corner| corner.position);
            for corner in mesh.triangles[index] {
                mesh.vertices[corner as usize].normal += (b - a).cross(c - a);
            }
        }
        mesh.edited(|vertex| vertex.normal = vertex.normal.normalize_or(Vec3::Y))
    }

    /// For each vertex the direction of rising u, and in w the sign that gives the direction of rising v.
    pub fn tangents(&self) -> Vec<Vec4> {
        let mut sums = vec![[Vec3::ZERO; 2]; self.vertices.len()];
        for &triangle in &self.triangles {
            let [a, b, c] = self.corners(triangle);
            let (ab, ac, ab_uv, ac_uv) = (b.position - a.position, c.position - a.position, b.uv - a.uv, c.uv - a.uv);
            let sign = ab_uv.perp_dot(ac_uv).signum();
            for corner in triangle {
                sums[corner as usize][0] += (ab * ac_uv.y - ac * ab_uv.y) * sign;
                sums[corner as usize][1] += (ac * ab_uv.x - ab * ac_uv.x) * sign;
            }
        }
        let tangent = |(vertex, [along_u, along_v]): (&Vertex, [Vec3; 2])| {
            let tangent = along_u.reject_from_normalized(vertex.normal).normalize_or(Vec3::X);
            tangent.extend(vertex.normal.cross(tangent).dot(along_v).signum())
        };
        self.vertices.iter().zip(sums).map(tangent).collect()
    }

    /// The part where `depth` is not negative, cut along the line where it is zero. The part that the opposite depth
    /// keeps meets it exactly.
    pub fn clipped(&self, depth: impl Fn(Vec3) -> f32) -> Self {
        let depths: Vec<_> = self.positions().map(depth).collect();
        let mut kept = Self::default();
        let mut known = HashMap::new();
        for triangle in self.triangles.iter().filter(|triangle| triangle.iter().any(|&at| depths[at as usize] > 0.0)) {
            let mut outline = Vec::with_capacity(4);
            let mut keep = |a: usize, b: usize| {
                outline.push(*known.entry((a, b)).or_insert_with(|| {
                    let t = if a == b { 0.0 } else { depths[a] / (depths[a] - depths[b]) };
                    kept.vertices.push(self.vertices[a].lerp(self.vertices[b], t));
                    kept.vertices.len() as u32 - 1
                }));
            };
            for corner in 0..3 {
                let (here, next) = (triangle[corner] as usize, triangle[(corner + 1) % 3] as usize);
                if depths[here] >= 0.0 {
                    keep(here, here);
                }
                if depths[here] * depths[next] < 0.0 {
                    keep(here.min(next), here.max(next));
                }
            }
            kept.triangles.extend((2..outline.len()).map(|last| [outline[0], outline[last - 1], outline[last]]));
        }
        kept
    }
}

impl FromIterator<Mesh> for Mesh {
    fn from_iter<I: IntoIterator<Item = Mesh>>(meshes: I) -> Self {
        let mut joined = Self::default();
        meshes.into_iter().for_each(|mesh| joined.add(mesh));
        joined
    }
}
