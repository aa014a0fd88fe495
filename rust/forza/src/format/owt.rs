//! `Route<id>.owt`: the line that the game's drivers follow.

use binrw::BinRead;

use super::{Parsed, parse, slice, wrong_magic};

#[derive(BinRead)]
struct Header {
    #[br(assert(_magic == *b"FTWO", "{}", wrong_magic("a race line")))]
    _magic: [u8; 4],
    #[br(pad_before = 0x1C)]
    sections: u32,
    nodes: u32,
    #[br(pad_before = 0x2C)]
    kind: u32,
}

/// A race line.
#[derive(Debug)]
pub struct RaceLine {
    /// The finite nodes, in absolute metres.
    pub nodes: Vec<[f32; 3]>,
    /// Whether the last node leads back to the first. A circuit with a run-out does not.
    pub is_loop: bool,
}

const NODE_SIZE: u64 = 56;

impl Header {
    fn nodes_start(&self) -> u64 {
        0x60 + u64::from(self.sections).checked_sub(2).map_or(0, |extra| 16 + 48 * extra)
    }
}

impl RaceLine {
    /// Refuses a file that does not end 16 or 24 bytes after its nodes, as every known one does.
    pub fn check(bytes: &[u8]) -> Parsed<()> {
        let header: Header = Self::parse(bytes).and(parse(bytes))?;
        match bytes.len() as u64 - header.nodes_start() - u64::from(header.nodes) * NODE_SIZE {
            16 | 24 => Ok(()),
            rest => Err(format!("it has {rest} bytes after its nodes")),
        }
    }

    /// Reads a whole file.
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let header: Header = parse(bytes)?;
        let records = slice(bytes, header.nodes_start(), u64::from(header.nodes) * NODE_SIZE)
            .ok_or_else(|| format!("it is too short for its {} nodes", header.nodes))?;
        let mut nodes: Vec<[f32; 3]> = records.chunks(NODE_SIZE as usize).map(parse).collect::<Parsed<_>>()?;
        nodes.retain(|node| node.iter().all(|value| value.is_finite()));
        if nodes.len() < 2 {
            return Err("it has fewer than two usable nodes".into());
        }
        Ok(Self { nodes, is_loop: header.kind == 257 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extra_sections_shift_the_nodes_and_nan_nodes_are_dropped() {
        let mut bytes = vec![0; 0x60 + 16 + 48 * 2];
        bytes[..4].copy_from_slice(b"FTWO");
        (bytes[0x20], bytes[0x24], bytes[0x54], bytes[0x55]) = (4, 3, 1, 1);
        for x in [f32::NAN, 1.0, 2.0] {
            bytes.extend([x.to_le_bytes().as_slice(), &[0; 52]].concat());
        }
        let line = RaceLine::parse(&bytes).unwrap();
        assert_eq!((line.nodes, line.is_loop), (vec![[1.0, 0.0, 0.0], [2.0, 0.0, 0.0]], true));
        assert_eq!(RaceLine::parse(&bytes[..300]).unwrap_err(), "it is too short for its 3 nodes");
    }
}
