//! Procedural meshes, in the game's frame: y up, and `(b - a) x (c - a)` pointing out of a triangle.

pub mod buildings;
mod mesh;
pub mod nature;
mod path;
mod shapes;

use glam::{Quat, Vec2, Vec3, vec3};

pub use mesh::{Mesh, Vertex};
pub use path::Path;

/// The point at height `y` over a point of the plan.
pub fn raised(plan: Vec2, y: f32) -> Vec3 {
    vec3(plan.x, y, plan.y)
}

/// The turn that points a model's front, its -z side, along a direction of the plan.
pub fn facing(direction: Vec2) -> Quat {
    Quat::from_rotation_y((-direction.x).atan2(-direction.y))
}
