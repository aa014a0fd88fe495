//! The road graph and the train line.

use glam::{DVec3, Vec3};

use super::intern;
use super::route::chunk;
use crate::bytes::Bytes;

#[derive(Clone, Copy)]
pub struct RoadNode {
    pub position: DVec3,
    pub up: Vec3,
    pub width: f32,
}

#[derive(Default)]
pub struct Network {
    pub nodes: Vec<RoadNode>,
    /// Each road's type and nodes.
    roads: Vec<(&'static str, Vec<usize>)>,
    pub train_line: Vec<DVec3>,
}

impl Network {
    /// Adds nodes, and gives their numbers.
    pub fn add_nodes(&mut self, nodes: impl IntoIterator<Item = RoadNode>) -> Vec<usize> {
        let first = self.nodes.len();
        self.nodes.extend(nodes);
        (first..self.nodes.len()).collect()
    }

    /// Roads join where they have a node in common. A `freeway` is one-way.
    pub fn add_road(&mut self, class: &'static str, nodes: Vec<usize>) {
        self.roads.push((class, nodes));
    }

    pub(super) fn nav(&self) -> Vec<u8> {
        let mut links = vec![Vec::new(); self.nodes.len()];
        for (road, (_, nodes)) in self.roads.iter().enumerate() {
            nodes.iter().enumerate().for_each(|(place, &node)| links[node].push([road, place]));
        }
        let (mut keys, mut values, mut properties) = (Vec::new(), Vec::new(), Vec::new());
        for &(class, _) in &self.roads {
            let one_way = if class == "freeway" { "true" } else { "false" };
            let own = [("satnav", "true"), ("road_type", class), ("oneway_forward", one_way), ("road_level", "0")];
            properties.extend(own.map(|(key, value)| [intern(&mut keys, key), intern(&mut values, value)]));
        }
        let members = Vec::from_iter(self.roads.iter().flat_map(|(_, nodes)| nodes.iter().copied()));
        let [key_text, value_text] = [&keys, &values].map(|texts| texts.join("\0") + "\0");
        let (mut first_link, mut first_member) = (0, 0);
        let payload = Bytes::of(|out| {
            let counts = [self.nodes.len(), self.roads.len(), members.len(), members.len(), properties.len()];
            out.zeros(0x48).each(counts, Bytes::size);
            out.each([keys.len(), values.len(), key_text.len(), value_text.len(), 0], Bytes::size);
            for (id, (node, links)) in self.nodes.iter().zip(&links).enumerate() {
                out.u64(first_link).u64(u64::MAX).vec3(node.position.as_vec3()).vec3(node.up);
                out.u16(id as u16).u8(links.len() as u8).u8(0).halves(&[node.width]).u16(0);
                first_link += links.len() as u64;
            }
            for ((_, nodes), number) in self.roads.iter().zip(0..) {
                out.u64(first_member).u64(4 * number).size(nodes.len()).u16(4).u16(0);
                first_member += nodes.len() as u64;
            }
            for table in [members, links.concat().into_flattened(), properties.into_flattened()] {
                out.align(16).each(table, |out, number| out.u64(number as u64));
            }
            for texts in [keys, values] {
                let starts = texts.iter().scan(0, |next, text| Some(std::mem::replace(next, *next + text.len() + 1)));
                out.align(16).each(starts, |out, start| out.u64(start as u64));
            }
            out.align(16).raw(key_text.as_bytes()).align(16).raw(value_text.as_bytes())
        });
        chunk(b"WVAN", payload)
    }

    pub(super) fn owcp(&self) -> Vec<u8> {
        chunk(b"PCWO", Bytes::of(|out| out.zeros(16).each(&self.train_line, |out, at| out.vec3(at.as_vec3()).u32(0))))
    }
}
