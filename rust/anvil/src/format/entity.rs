//! What stands where.

use binrw::BinRead;
use glam::{DAffine3, Mat4};

use super::object::{Class, MANAGED_HEADER};
use super::{Parsed, Reader};

#[derive(Debug)]
pub struct Entity {
    /// Into the world; no parent applies.
    pub transform: DAffine3,
    /// The ids of the objects that its Visual components show.
    pub visuals: Vec<u32>,
}

impl Entity {
    /// Components have no length and many are undecoded, so Visuals are found by their two class words.
    pub fn parse(body: &[u8]) -> Parsed<Self> {
        let mut reader = Reader::at(body, MANAGED_HEADER);
        let matrix = Mat4::from_cols_array(&reader.read()?);
        if !matrix.is_finite() {
            return Err("its matrix is not made of finite numbers".into());
        }
        let (visual, base) = (Class::VISUAL.0.to_le_bytes(), Class::COMPONENT.0.to_le_bytes());
        let matches = reader.0.windows(17).filter(|bytes| bytes[..4] == visual && bytes[8..12] == base);
        let visuals = matches.map(|bytes| Reader::at(bytes, 13).read()).collect::<Parsed<_>>()?;
        Ok(Self { transform: DAffine3::from_mat4(matrix.as_dmat4()), visuals })
    }
}

#[derive(BinRead, Debug)]
pub struct LodSlot {
    /// 0 if the slot is unused.
    #[br(pad_before = 8, pad_after = 5)]
    pub object: u32,
}

#[derive(BinRead, Debug)]
pub struct LodSelector {
    /// The most detailed first. Their switch distances are in no order.
    #[br(pad_before = 14)]
    pub slots: [LodSlot; 5],
}

impl LodSelector {
    /// The id of the object for a level of detail, or for the nearest finer one.
    pub fn choose(&self, lod: u8) -> Option<u32> {
        self.slots.iter().take(usize::from(lod) + 1).map(|slot| slot.object).rfind(|&id| id != 0)
    }
}
