//! What stands where.

use binrw::BinRead;
use glam::{DAffine3, Mat4};

use super::guidance::Guidance;
use super::object::{Class, MANAGED_HEADER};
use super::{Parsed, Reader};

#[derive(Debug)]
pub struct Entity {
    /// Into the world; no parent applies.
    pub transform: DAffine3,
    /// The ids of the objects that its Visual components show.
    pub visuals: Vec<u32>,
    /// Its grind edges, or why they are lost.
    pub grinds: Parsed<Vec<Guidance>>,
    /// Whether a player or a character starts here.
    pub spawns: bool,
}

impl Entity {
    /// Components have no length and many are undecoded, so they are found by their two class words.
    pub fn parse(body: &[u8]) -> Parsed<Self> {
        let mut reader = Reader::at(body, MANAGED_HEADER);
        let matrix = Mat4::from_cols_array(&reader.read()?);
        if !matrix.is_finite() {
            return Err("its matrix is not made of finite numbers".into());
        }
        let transform = DAffine3::from_mat4(matrix.as_dmat4());
        let mut entity = Self { transform, visuals: Vec::new(), grinds: Ok(Vec::new()), spawns: false };
        let base = Class::COMPONENT.0.to_le_bytes();
        while let Some(at) = reader.0.windows(12).position(|bytes| bytes[8..] == base) {
            let (class, mut fields) = (Reader::at(reader.0, at).read()?, Reader::at(reader.0, at + 13));
            reader = Reader::at(reader.0, at + 1);
            entity.spawns |= Class::SPAWNERS.contains(&class);
            if class == Class::VISUAL {
                entity.visuals.extend(fields.read::<u32>().ok());
            } else if let (true, Ok(grinds)) = (Class::GUIDANCE.contains(&class), &mut entity.grinds) {
                match Guidance::read(&mut fields) {
                    Ok(guidance) => {
                        grinds.push(guidance);
                        reader = fields;
                    }
                    Err(cause) => entity.grinds = Err(cause),
                }
            }
        }
        Ok(entity)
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

#[cfg(test)]
mod tests {
    use super::*;

    fn entity(components: &[(u8, u32, &[u8])]) -> Entity {
        let mut body = [&[0; 57][..], b"\x7D\xDF\x1E\x43\xBA\xC9\x81\xC2\x31\x08\x80\xC0\0\0\x80\x3F\x02link"].concat();
        for (tag, class, fields) in components {
            body.extend([&[*tag, 1], &b"idid"[..], &class.to_le_bytes(), b"base\xC8\x77\x6C\x3C\xFE", fields].concat());
        }
        Entity::parse(&body).unwrap()
    }

    #[test]
    fn components_are_found_behind_either_pointer_tag_and_not_by_their_class_alone() {
        let bare_class = b"\x22\xA2\xDC\x5C and no base class";
        let read = entity(&[(0, 0xEC65_8D29, &[7, 0, 0, 0]), (0, 1, bare_class), (4, 0xEC65_8D29, &[8, 0, 0, 0])]);
        assert!(read.transform.translation.abs_diff_eq([158.873, -64.894, -4.001].into(), 1e-3));
        assert_eq!((read.visuals, read.spawns, read.grinds.unwrap().len()), (vec![7, 8], false, 0));
        assert!([0xF63C_9D7F, 0xE74C_B43D, 0x5D54_B379].iter().all(|&class| entity(&[(4, class, &[])]).spawns));
        let grinds = [0x5CDC_A222, 0x359B_E54E, 0x6A1C_FF2F, 0x081A_F61A].map(|class| (4, class, &[0; 8][..]));
        assert_eq!(entity(&grinds).grinds.unwrap().len(), 4);
    }

    #[test]
    fn damaged_grind_edges_spare_the_visuals() {
        let read = entity(&[(0, 0x5CDC_A222, &[0xFF; 4]), (0, 0xEC65_8D29, &[7, 0, 0, 0])]);
        assert!(read.visuals == [7] && read.grinds.unwrap_err().contains("4294967295 grind edges"));
    }
}
