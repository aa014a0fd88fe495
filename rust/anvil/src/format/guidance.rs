//! The edges of an entity that a skateboard can grind.

use binrw::BinRead;
use glam::{DVec3, Vec3};

use super::{Parsed, Reader};

/// 78 bytes.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct Edge {
    /// 0 for a plain edge, or [`Self::LIP`].
    #[br(pad_before = 9)]
    pub subtype: u32,
    /// The numbers of its start and its end.
    pub points: [u32; 2],
    /// Those of the two faces that meet here.
    #[br(map = |normals: [[f32; 4]; 2]| normals.map(|normal| Vec3::from_slice(&normal)))]
    pub normals: [Vec3; 2],
    /// The edges joined at its end and at its start. They can be wrong.
    #[br(pad_before = 13)]
    pub links: [u32; 2],
    pub length: f32,
}

impl Edge {
    /// The subtype of a ramp's lip.
    pub const LIP: u32 = 9;
}

/// Edges come in any order, and run either way.
#[derive(Debug)]
pub struct Guidance {
    pub edges: Vec<Edge>,
    /// In the entity's frame.
    pub points: Vec<DVec3>,
}

impl Guidance {
    /// Reads from the first field of a component.
    pub fn read(reader: &mut Reader) -> Parsed<Self> {
        let count = reader.read()?;
        let edges: Vec<Edge> = reader.list(count, 78, "grind edges")?;
        let values = reader.array(2, "coordinates of grind points")?.as_chunks().0;
        let metres = |value: [u8; 2]| (f64::from(u16::from_le_bytes(value)) - 32_767.0) / 200.0;
        let points: Vec<DVec3> = values.as_chunks().0.iter().map(|point| point.map(metres).into()).collect();
        if edges.iter().flat_map(|edge| edge.points).any(|point| point as usize >= points.len()) {
            return Err("a grind edge names a point that does not exist".into());
        }
        Ok(Self { edges, points })
    }

    /// The start and the end of an edge.
    pub fn ends(&self, edge: &Edge) -> [DVec3; 2] {
        edge.points.map(|point| self.points[point as usize])
    }
}
