//! `Route<id>.owt`: the line that the game's drivers follow.

use std::ops::Range;

use binrw::BinRead;
use glam::Vec3;

use super::envelope::is_on_map;
use super::{Parsed, parse, slice, wrong_magic};

#[derive(BinRead)]
struct Header {
    #[br(assert(_magic == *b"FTWO", "{}", wrong_magic("a race line")))]
    _magic: [u8; 4],
    #[br(pad_before = 0x1C)]
    sections: u32,
    nodes: u32,
    /// The node on the start line.
    #[br(pad_before = 4)]
    start: u16,
}

/// A run of nodes. A circuit's sections lead back to the first, and some offer another way over the same stretch.
#[derive(BinRead)]
struct Section {
    first_node: u64,
    next: [i64; 3],
    nodes: u32,
    next_count: u8,
    /// 1 for the main line.
    #[br(pad_after = 2)]
    line: u8,
}

/// A point of the line.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct Node {
    /// In absolute metres.
    pub position: [f32; 3],
    /// The right edge is as far the other way. It may be zero.
    pub to_left_edge: [f32; 3],
    /// Of the surface.
    pub normal: [f32; 3],
}

/// A race line.
#[derive(Debug)]
pub struct RaceLine {
    /// The finite nodes of the main line, at least two.
    pub nodes: Vec<Node>,
    /// The place among them of the one on the start line.
    pub start: usize,
    /// Whether the last node leads back to the first.
    pub is_loop: bool,
    /// How many sections the file has.
    pub sections: usize,
}

const SECTIONS_START: u64 = 0x30;
const SECTION_SIZE: u64 = 40;
const NODE_SIZE: u64 = 56;
const MAIN_LINE: u8 = 1;
/// Between the end of a section and the start of the next, in metres.
const WIDEST_GAP: f32 = 12.0;

impl Header {
    fn nodes_start(&self) -> u64 {
        (SECTIONS_START + SECTION_SIZE * u64::from(self.sections)).next_multiple_of(16)
    }

    fn sections(&self, bytes: &[u8]) -> Parsed<Vec<Section>> {
        let records = slice(bytes, SECTIONS_START, SECTION_SIZE * u64::from(self.sections));
        records.ok_or("it is too short for its sections")?.chunks(SECTION_SIZE as usize).map(parse).collect()
    }

    /// Whether the sections hold every node once, in order.
    fn is_tiled_by(&self, sections: &[Section]) -> bool {
        let advance = |next: u64, own: &Section| (own.first_node == next).then(|| next + u64::from(own.nodes));
        sections.iter().try_fold(0, advance) == Some(self.nodes.into())
    }
}

impl Section {
    fn links(&self) -> impl Iterator<Item = usize> {
        self.next.iter().take(self.next_count.into()).map(|&link| usize::try_from(link).unwrap_or(usize::MAX))
    }

    fn leads_within(&self, sections: &[Self]) -> bool {
        self.links().all(|link| link < sections.len())
    }

    fn nodes(&self) -> Range<usize> {
        self.first_node as usize..self.first_node as usize + self.nodes as usize
    }
}

/// The numbers of the nodes of the first section and of the main ones that follow it. The others would make the line jump.
fn main_line(sections: &[Section], nodes: &[Node]) -> Vec<usize> {
    let mut used = vec![false; sections.len()];
    let finite = |own: usize| {
        nodes[sections[own].nodes()].iter().map(|node| Vec3::from(node.position)).filter(|node| node.is_finite())
    };
    let follow = |&own: &usize| {
        used[own] = true;
        let is_free = |&next: &usize| sections[next].line == MAIN_LINE && !used[next];
        if sections[own].leads_within(sections) {
            return sections[own].links().find(is_free);
        }
        // Where the first section keeps its links is only inferred.
        let end = finite(own).next_back()?;
        (0..sections.len())
            .filter(is_free)
            .find(|&next| finite(next).next().is_some_and(|start| start.distance(end) <= WIDEST_GAP))
    };
    let chain = std::iter::successors((!sections.is_empty()).then_some(0), follow);
    chain.flat_map(|own| sections[own].nodes()).collect()
}

impl RaceLine {
    /// Refuses a file that does not end 16 or 24 bytes after its nodes, as every known one does, or whose sections
    /// do not fit them.
    pub fn check(bytes: &[u8]) -> Parsed<Self> {
        let (line, header) = (Self::parse(bytes)?, parse::<Header>(bytes)?);
        let sections = header.sections(bytes)?;
        if sections.len() > 1
            && !(header.is_tiled_by(&sections) && sections.iter().all(|own| own.leads_within(&sections)))
        {
            return Err("its sections do not fit its nodes".into());
        }
        match bytes.len() as u64 - header.nodes_start() - u64::from(header.nodes) * NODE_SIZE {
            16 | 24 => Ok(line),
            rest => Err(format!("it has {rest} bytes after its nodes")),
        }
    }

    /// Reads a whole file.
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let header: Header = parse(bytes)?;
        let records = slice(bytes, header.nodes_start(), u64::from(header.nodes) * NODE_SIZE)
            .ok_or_else(|| format!("it is too short for its {} nodes", header.nodes))?;
        let all: Vec<Node> = records.chunks(NODE_SIZE as usize).map(parse).collect::<Parsed<_>>()?;
        let sections = header.sections(bytes)?;
        let is_graph = header.is_tiled_by(&sections) && sections.iter().skip(1).all(|own| own.leads_within(&sections));
        let chain = if is_graph { main_line(&sections, &all) } else { (0..all.len()).collect() };
        let (mut nodes, mut start) = (Vec::<Node>::new(), 0);
        for (number, node) in chain.into_iter().map(|number| (number, all[number])) {
            let repeats = nodes.last().is_some_and(|last| last.position == node.position);
            if number == usize::from(header.start) {
                start = nodes.len() - usize::from(repeats);
            }
            nodes.extend((!repeats && Vec3::from(node.position).is_finite()).then_some(node));
        }
        if nodes.len() < 2 {
            return Err("it has fewer than two usable nodes".into());
        }
        if !nodes.iter().all(|node| is_on_map(node.position)) {
            return Err("it is damaged, as a node lies far off the map".into());
        }
        Ok(Self {
            start: start % nodes.len(),
            nodes,
            sections: sections.len(),
            is_loop: sections.first().is_some_and(|first| first.line == MAIN_LINE && first.next_count > 0),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each section has its links, its node count and its line. A node's x is its number.
    fn file(sections: &[(&[i64], u32, u8)], nodes_start: usize) -> Vec<u8> {
        let mut bytes = [b"FTWO".as_slice(), &[0; 0x2C]].concat();
        let mut count = 0;
        for &(next, nodes, line) in sections {
            let links = [i64::from(count)].into_iter().chain(next.iter().copied()).chain([-1; 3]).take(4);
            bytes.extend(links.flat_map(i64::to_le_bytes).chain(nodes.to_le_bytes()));
            bytes.extend([next.len() as u8, line, 0, 0]);
            count += nodes;
        }
        (bytes[0x20], bytes[0x24]) = (sections.len() as u8, count as u8);
        bytes.resize(nodes_start, 0);
        bytes.extend((0..count).flat_map(|node| [(node as f32).to_le_bytes().as_slice(), &[0; 52]].concat()));
        [bytes, vec![0; 16]].concat()
    }

    fn read(bytes: &[u8]) -> (Vec<u8>, bool) {
        let line = RaceLine::parse(bytes).unwrap();
        (line.nodes.iter().map(|node| node.position[0] as u8).collect(), line.is_loop)
    }

    #[test]
    fn nodes_start_at_the_published_offsets() {
        for (count, start) in [(1, 0x60), (4, 0xD0), (5, 0x100), (6, 0x120)] {
            let mut sections: Vec<(&[i64], u32, u8)> = vec![(&[], 1, 2); count];
            sections[0] = (&[], 3, 1);
            let bytes = file(&sections, start);
            assert_eq!((read(&bytes), RaceLine::check(&bytes).map(drop)), ((vec![0, 1, 2], false), Ok(())), "{count}");
        }
    }

    #[test]
    fn a_circuit_that_forks_is_a_loop_along_its_main_line() {
        let mut bytes = file(&[(&[1, 3], 2, 1), (&[2], 2, 2), (&[0], 2, 1), (&[2], 1, 1)], 0xD0);
        assert_eq!(bytes[0x54..0x58], 258u32.to_le_bytes());
        assert_eq!(read(&bytes), (vec![0, 1, 6, 4, 5], true));
        bytes[0x58] = 9;
        assert_eq!(read(&bytes), (vec![0, 1, 2, 3, 4, 5, 6], true));
        assert_eq!(RaceLine::check(&bytes).unwrap_err(), "its sections do not fit its nodes");
    }

    #[test]
    fn a_first_section_without_usable_links_leads_to_the_main_one_at_its_end() {
        let mut bytes = file(&[(&[77, 99], 2, 1), (&[2], 2, 2), (&[0], 2, 1), (&[2], 1, 1)], 0xD0);
        // The third section starts 13 m from the end of the first, and the fourth 5 m.
        bytes[0xD0 + 4 * 56..][..4].copy_from_slice(&14f32.to_le_bytes());
        assert_eq!(read(&bytes), (vec![0, 1, 6, 14, 5], true));
        assert_eq!(RaceLine::check(&bytes).unwrap_err(), "its sections do not fit its nodes");
    }

    #[test]
    fn a_node_that_repeats_the_one_before_is_dropped() {
        let mut bytes = file(&[(&[], 3, 1)], 0x60);
        bytes[0x60 + 56..][..4].fill(0);
        assert_eq!(read(&bytes), (vec![0, 2], false));
    }

    #[test]
    fn nodes_that_are_not_finite_are_dropped_and_a_short_file_is_refused() {
        let mut bytes = file(&[(&[0], 3, 1)], 0x60);
        bytes[0x60..0x64].copy_from_slice(&f32::NAN.to_le_bytes());
        assert_eq!(read(&bytes), (vec![1, 2], true));
        assert_eq!(RaceLine::parse(&bytes[..200]).unwrap_err(), "it is too short for its 3 nodes");
    }
}
