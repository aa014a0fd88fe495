//! The few solids that the presets are modelled from.

use glam::{DMat3, DVec2, DVec3, Vec3};

use crate::mesh::{Attribute, PolyMesh, area};

/// Builds a mesh from prisms.
#[derive(Default)]
pub(super) struct Modeller {
    mesh: PolyMesh,
    /// The slot of what is added next.
    pub material: u32,
    /// Whether what is added next is rigid.
    pub rigid: bool,
}

/// The axis along which a prism runs. Its outline is in the next two, in the order X, Y, Z, X.
#[derive(Clone, Copy)]
pub(super) enum Along {
    X,
    Y,
    Z,
}

impl Modeller {
    /// A closed prism. Sides that meet at less than 40° shade smoothly.
    pub fn prism(&mut self, along: Along, [from, to]: [f64; 2], outline: &[[f64; 2]]) -> &mut Self {
        let axes = match along {
            Along::X => DMat3::IDENTITY,
            Along::Y => DMat3::from_cols(DVec3::Y, DVec3::Z, DVec3::X),
            Along::Z => DMat3::from_cols(DVec3::Z, DVec3::X, DVec3::Y),
        };
        let mut points: Vec<DVec2> = outline.iter().map(|&point| point.into()).collect();
        if area(&points) < 0.0 {
            points.reverse();
        }
        let (first, count) = (self.mesh.positions.len(), points.len());
        for end in [from, to] {
            self.mesh.positions.extend(points.iter().map(|point| axes * DVec3::new(end, point.x, point.y)));
        }
        self.mesh.rigid.resize(self.mesh.positions.len(), self.rigid);

        let flat = |side: usize| {
            let step = points[(side + 1) % count] - points[side % count];
            (axes * DVec3::new(0.0, step.y, -step.x)).normalize().as_vec3()
        };
        for side in 0..count {
            let [(a, a_hard), (b, b_hard)] = [side + count - 1, side + 1].map(|other| {
                let hard = flat(side).dot(flat(other)) < 0.766;
                ((flat(side) + if hard { Vec3::ZERO } else { flat(other) }).normalize(), hard)
            });
            let [start, end] = [first + side, first + (side + 1) % count];
            let corners = [(start, a, true), (end, b, b_hard), (end + count, b, true), (start + count, a, a_hard)];
            self.mesh.push_face(self.material, corners);
        }
        let forward = axes.x_axis.as_vec3();
        self.mesh.push_face(self.material, (0..count).rev().map(|point| (first + point, -forward, true)));
        self.mesh.push_face(self.material, (0..count).map(|point| (first + count + point, forward, true)));
        self
    }

    /// A box between two corners.
    pub fn block(&mut self, [x0, y0, z0]: [f64; 3], [x1, y1, z1]: [f64; 3]) -> &mut Self {
        self.prism(Along::X, [x0, x1], &[[y0, z0], [y1, z0], [y1, z1], [y0, z1]])
    }

    /// Moves every vertex so far by `rate` times its X.
    pub fn shear(&mut self, rate: DVec3) -> &mut Self {
        self.mesh = self.mesh.transformed(DMat3::from_cols(DVec3::X + rate, DVec3::Y, DVec3::Z));
        self
    }

    /// Scales every vertex so far.
    pub fn scale(&mut self, scale: DVec3) -> &mut Self {
        self.mesh = self.mesh.transformed(DMat3::from_diagonal(scale));
        self
    }

    /// The mesh, with UVs in metres projected along the axis that each face looks down.
    pub fn finish(&mut self) -> PolyMesh {
        let mut mesh = std::mem::take(&mut self.mesh);
        let uvs = (0..mesh.face_starts.len()).flat_map(|face| {
            let kept = [[1, 2], [0, 2], [0, 1]][mesh.face_normal(face).abs().max_position()];
            let mesh = &mesh;
            mesh.face(face).flat_map(move |corner| kept.map(|axis| mesh.place(corner)[axis] as f32))
        });
        let uvs = Attribute::uv(uvs.collect());
        mesh.attributes.push(uvs);
        mesh
    }
}

/// An outline that is symmetrical about its first axis's zero, from its positive half.
pub(super) fn mirrored(half: &[[f64; 2]]) -> Vec<[f64; 2]> {
    half.iter().copied().chain(half.iter().rev().filter(|[a, _]| *a != 0.0).map(|&[a, b]| [-a, b])).collect()
}

/// A regular polygon.
pub(super) fn disc([a, b]: [f64; 2], radius: f64, sides: u32) -> Vec<[f64; 2]> {
    let angles = (0..sides).map(|side| std::f64::consts::TAU * f64::from(side) / f64::from(sides));
    angles.map(|angle| [a + radius * angle.cos(), b + radius * angle.sin()]).collect()
}
