//! Ways to choose a region: race lines and named places.

use glam::{DVec3, Vec3};

use crate::bytes::Bytes;

pub struct RaceNode {
    pub position: DVec3,
    pub to_left_edge: Vec3,
    pub up: Vec3,
}

pub struct Landmark {
    pub name: &'static str,
    pub centre: DVec3,
    pub radius: f64,
}

/// A point-to-point race line. As in the game, node 0 is not a number.
pub fn owt(nodes: &[RaceNode]) -> Vec<u8> {
    Bytes::of(|out| {
        out.raw(b"FTWO").zeros(0x1C).u32(1).size(nodes.len() + 1).u32(0).u16(1).zeros(2);
        // One section of the main line, with all the nodes, that leads to no other.
        out.zeros(8).raw(&[0xFF; 24]).size(nodes.len() + 1).raw(&[0, 1, 0, 0]).zeros(8);
        out.floats(&[f32::NAN; 9]).zeros(20);
        out.each(nodes, |out, node| out.vec3(node.position.as_vec3()).vec3(node.to_left_edge).vec3(node.up).zeros(20));
        out.zeros(16)
    })
}

pub fn trigger_zones(landmarks: &[Landmark]) -> Vec<u8> {
    let zone = |&Landmark { name, centre: DVec3 { x, y, z }, radius }: &Landmark| {
        format!(
            r#"<triggerzone type="sphere" name="{name}"><position x="{x:.2}" y="{y:.2}" z="{z:.2}" /><size x="{radius}" y="{radius}" z="{radius}" /></triggerzone>"#
        )
    };
    super::xml(&super::element("triggerzones", landmarks.iter().map(zone)))
}
