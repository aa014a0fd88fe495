//! Basic shapes. Unless one says otherwise, its UVs are in metres.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};

use super::{Mesh, Vertex};

impl Mesh {
    /// Rows of vertices joined by quads, which face along `row direction x column direction`: rows that follow each
    /// other northwards and run eastwards face up.
    pub fn grid(rows: usize, columns: usize, mut vertex: impl FnMut(usize, usize) -> Vertex) -> Self {
        let mut mesh = Self::default();
        for row in 0..rows {
            for column in 0..columns {
                mesh.vertices.push(vertex(row, column));
                if row > 0 && column > 0 {
                    let [here, above] = [row, row - 1].map(|row| (row * columns + column) as u32);
                    mesh.triangles.extend([[above - 1, here - 1, here], [above - 1, here, above]]);
                }
            }
        }
        mesh
    }

    /// A flat convex face. Its texture stands upright, or on a level face has north at the top.
    pub fn polygon(corners: &[Vec3]) -> Self {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
        let right = normal.cross(Vec3::Y).try_normalize().unwrap_or(Vec3::X);
        let down = normal.cross(right);
        Self {
            vertices: corners.iter().map(|&at| Vertex::new(at, normal, vec2(at.dot(right), at.dot(down)))).collect(),
            triangles: (2..corners.len() as u32).map(|last| [0, last - 1, last]).collect(),
        }
    }

    /// A rectangle that shows a whole texture, the right way round from its front. `right` and `up` are half its sides.
    pub fn card(centre: Vec3, right: Vec3, up: Vec3) -> Self {
        let normal = up.cross(right).normalize();
        Self::grid(2, 2, |row, column| {
            let (x, y) = (column as f32, row as f32);
            Vertex::new(centre + right * (2.0 * x - 1.0) + up * (2.0 * y - 1.0), normal, vec2(x, 1.0 - y))
        })
    }

    /// A box between two opposite corners.
    pub fn cuboid(from: impl Into<Vec3>, to: impl Into<Vec3>) -> Self {
        let (from, to) = (from.into(), to.into());
        let (centre, half) = ((from + to) / 2.0, (to - from).abs() / 2.0);
        let face = |index: usize| {
            let out = Vec3::AXES[index % 3] * if index < 3 { 1.0 } else { -1.0 };
            let first = Vec3::AXES[(index + 1) % 3];
            let second = out.cross(first);
            Self::polygon(
                &[-first - second, first - second, first + second, second - first].map(|at| centre + (out + at) * half),
            )
        };
        (0..6).map(face).collect()
    }

    /// An open tube through points, each with its radius. u runs once round it.
    pub fn tube(spine: &[(Vec3, f32)], sides: usize) -> Self {
        let last = spine.len() - 1;
        let across = (spine[last].0 - spine[0].0).normalize().any_orthonormal_vector();
        let mut length = 0.0;
        Self::grid(spine.len(), sides + 1, |row, column| {
            let ((centre, radius), before) = (spine[row], spine[row.saturating_sub(1)].0);
            if column == 0 {
                length += centre.distance(before);
            }
            let along = (spine[(row + 1).min(last)].0 - before).normalize();
            let first = across.reject_from_normalized(along).normalize();
            let turn = column as f32 / sides as f32;
            let out = first * (turn * TAU).cos() + first.cross(along) * (turn * TAU).sin();
            Vertex::new(centre + out * radius, out, vec2(turn, -length))
        })
    }

    /// A straight open tube.
    pub fn rod(from: impl Into<Vec3>, to: impl Into<Vec3>, radius: f32, sides: usize) -> Self {
        Self::tube(&[(from.into(), radius), (to.into(), radius)], sides)
    }

    /// An outline of (radius, height) points, from the bottom up, turned about the y axis with a crease at each.
    pub fn lathe(outline: &[[f32; 2]], sides: usize) -> Self {
        let band = |ends: &[[f32; 2]]| {
            let slope = (Vec2::from(ends[1]) - Vec2::from(ends[0])).normalize();
            Self::grid(2, sides + 1, |row, column| {
                let ([radius, y], turn) = (ends[row], column as f32 / sides as f32);
                let out = vec3((turn * TAU).cos(), 0.0, (turn * TAU).sin());
                Vertex::new(out * radius + Vec3::Y * y, out * slope.y - Vec3::Y * slope.x, vec2(turn, radius - y))
            })
        };
        outline.windows(2).map(band).collect()
    }

    /// A smooth profile of (z, y) points drawn along x from 0 to `length`. One that runs towards +z faces up.
    pub fn extrusion(profile: &[[f32; 2]], length: f32, segments: usize) -> Self {
        let mut across = 0.0;
        Self::grid(profile.len(), segments + 1, |row, column| {
            let ([z, y], x) = (profile[row], length * column as f32 / segments as f32);
            if column == 0 {
                across += Vec2::from(profile[row]).distance(profile[row.saturating_sub(1)].into());
            }
            let [before, after] =
                [row.saturating_sub(1), (row + 1).min(profile.len() - 1)].map(|at| Vec2::from(profile[at]));
            let slope = (after - before).normalize();
            Vertex::new(vec3(x, y, z), vec3(0.0, slope.x, -slope.y), vec2(x, -across))
        })
    }

    /// An extrusion with a crease at each point of its profile.
    pub fn faceted(profile: &[[f32; 2]], length: f32, segments: usize) -> Self {
        profile.windows(2).map(|edge| Self::extrusion(edge, length, segments)).collect()
    }

    /// With its texture repeating every `metres`.
    pub fn tiled(self, metres: f32) -> Self {
        self.edited(|vertex| vertex.uv /= metres)
    }
}
