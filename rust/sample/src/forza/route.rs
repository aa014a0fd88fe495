//! Ways to choose a region: race lines and named places.

use glam::{DVec3, Vec3};

use crate::bytes::Bytes;

/// A name in English, German and Japanese.
pub type Title = [&'static str; 3];

pub struct RaceNode {
    pub position: DVec3,
    pub to_left_edge: Vec3,
    pub up: Vec3,
}

/// From point to point.
pub struct Race {
    pub id: u32,
    pub title: Title,
    /// About 4 m apart, with a lead-in and a run-out.
    pub nodes: Vec<RaceNode>,
}

pub struct Landmark {
    pub name: &'static str,
    pub title: Title,
    pub centre: DVec3,
    pub radius: f64,
}

/// A payload between two copies of its header.
pub fn chunk(magic: &[u8; 4], mut payload: Vec<u8>) -> Vec<u8> {
    payload.resize(payload.len().next_multiple_of(16), 0);
    let header = Bytes::of(|out| out.raw(magic).u32(0x200).u32(1).size(payload.len()));
    [header.clone(), payload, header].concat()
}

impl Race {
    const GRID: usize = 12;
    const NODES_TO_A_GATE: usize = 60;

    /// The nodes on the start line and on the finish line.
    fn ends(&self) -> [usize; 2] {
        let spare = Self::GRID.min(self.nodes.len() / 4);
        [spare, self.nodes.len() - 1 - spare / 2]
    }

    /// The line. As in the game, node 0 is not a number.
    pub fn owt(&self) -> Vec<u8> {
        let count = self.nodes.len() + 1;
        let payload = Bytes::of(|out| {
            out.zeros(0x10).u32(1).size(count).u32(0).short(self.ends()[0] + 1).zeros(2);
            // One section of the main line, with all the nodes, that leads to no other.
            out.zeros(8).raw(&[0xFF; 24]).size(count).raw(&[0, 1, 0, 0]).zeros(8);
            out.floats(&[f32::NAN; 9]).zeros(20);
            out.each(&self.nodes, |out, node| {
                out.vec3(node.position.as_vec3()).vec3(node.to_left_edge).vec3(node.up).zeros(20)
            })
        });
        chunk(b"FTWO", payload)
    }

    /// The start, the finish, the gates and the grid.
    pub fn nav(&self) -> Vec<u8> {
        let [start, finish] = self.ends();
        let place = |node: usize| self.nodes[node].position.as_vec3();
        let ahead =
            |node: usize| (place((node + 1).min(self.nodes.len() - 1)) - place(node.saturating_sub(1))).normalize();
        let gates = Vec::from_iter((start..finish).step_by(Self::NODES_TO_A_GATE).skip(1));
        let slot = |slot: usize| {
            let (node, side) = (start.saturating_sub(slot + 1), if slot.is_multiple_of(2) { 0.5 } else { -0.5 });
            (format!("start_location_{slot:03}"), place(node) + self.nodes[node].to_left_edge * side, ahead(node))
        };
        let lines = [("finish_line", finish), ("start_line", start)]
            .map(|(name, node)| (name.into(), place(node), ahead(node)));
        let locators = Vec::from_iter((0..Self::GRID).rev().map(slot).chain(lines));
        let names = String::from_iter(locators.iter().map(|(name, ..)| format!("{name}\0")));
        let payload = Bytes::of(|out| {
            out.vec3(place(start)).u32(0).vec3(place(finish)).zeros(28);
            out.size(gates.len()).size(locators.len()).size(names.len()).zeros(12);
            out.each(&gates, |out, &node| out.vec3(place(node)).zeros(64)).align(16);
            out.each(&locators, |out, &(_, position, direction)| out.vec3(position).u32(0).vec3(direction).zeros(20));
            out.raw(names.as_bytes())
        });
        [chunk(b"WVAN", vec![0; 0x70]), chunk(b"RVAN", payload)].concat()
    }
}

pub fn trigger_zones(landmarks: &[Landmark]) -> Vec<u8> {
    let zone = |&Landmark { name, centre: DVec3 { x, y, z }, radius, .. }: &Landmark| {
        format!(
            r#"<triggerzone type="sphere" name="{name}"><position x="{x:.2}" y="{y:.2}" z="{z:.2}" /><size x="{radius}" y="{radius}" z="{radius}" /></triggerzone>"#
        )
    };
    super::xml(&super::element("triggerzones", landmarks.iter().map(zone)))
}
