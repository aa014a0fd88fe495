//! A `.dxt` or an `.hqdxt`: the tiling colour, roughness or height of one ground layer.
//!
//! Its records are not mips. Each has half the texels to the metre of the one before, at a width of its own, and the
//! last may show something else altogether.

use std::io::Cursor;

use super::{List, Parsed, Str32, read, slice, wrong_magic};

const CUT_SHORT: &str = "it is cut short or damaged, as a record runs past its end";
const IS_TOP: u32 = 0x04;
const IS_NORMAL: u32 = 0x40;
const IS_ROUGHNESS: u32 = 0x80;
const IS_HEIGHT: u32 = 0x400;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Diffuse,
    Roughness,
    Height,
    /// Its layout is unknown, so it has no records.
    Normal,
}

/// A square picture, row by row from the south-west.
#[derive(Debug, Clone, Copy)]
pub struct Record<'a> {
    /// From 0 to 6, over both files of a layer.
    pub number: u32,
    pub width: usize,
    /// A byte for each texel of a height, or else four bytes of BC1 selectors for each block.
    pub texels: &'a [u8],
    /// Two places in the palette for each block of a colour.
    ends: &'a [u8],
}

#[derive(Debug)]
pub struct LayerFile<'a> {
    pub role: Role,
    /// Without record 0 of a height, whose coding is unknown.
    pub records: Vec<Record<'a>>,
    /// RGB565.
    palette: Vec<u16>,
}

fn skip<'a>(cursor: &mut Cursor<&'a [u8]>, size: u64) -> Parsed<&'a [u8]> {
    let bytes = slice(cursor.get_ref(), cursor.position(), size).ok_or(CUT_SHORT)?;
    cursor.set_position(cursor.position() + size);
    Ok(bytes)
}

fn data<'a>(cursor: &mut Cursor<&'a [u8]>, expected: u64) -> Parsed<&'a [u8]> {
    match read::<[u32; 2]>(cursor)?[0].into() {
        size if size == expected => skip(cursor, size),
        size => Err(format!("a record has {size} bytes where its width takes {expected}")),
    }
}

impl<'a> LayerFile<'a> {
    pub fn parse(bytes: &'a [u8]) -> Parsed<Self> {
        let cursor = &mut Cursor::new(bytes);
        if read::<u32>(cursor)? != 112 {
            return Err(wrong_magic("a ground layer of version 112"));
        }
        let (flags, _name): (u32, Str32) = read(cursor)?;
        let roles = [(IS_NORMAL, Role::Normal), (IS_HEIGHT, Role::Height), (IS_ROUGHNESS, Role::Roughness)];
        let role = roles.into_iter().find(|(flag, _)| flags & flag != 0).map_or(Role::Diffuse, |(_, role)| role);
        let mut file = Self { role, records: Vec::new(), palette: Vec::new() };
        if role == Role::Normal {
            return Ok(file);
        }
        file.palette = read::<List<u16>>(cursor)?.0;
        skip(cursor, 8 * file.palette.len() as u64)?;
        let mut numbers = if flags & IS_TOP == 0 { 2..7 } else { 0..2 };
        while cursor.position() < bytes.len() as u64 {
            let number = numbers.next().ok_or("it has too many records")?;
            let [width, _]: [u32; 2] = read(cursor)?;
            let area = u64::from(width).pow(2);
            let is_plain_height = role == Role::Height && number > 0;
            let texels = data(cursor, if is_plain_height { area } else { area / 4 })?;
            let ends = if role == Role::Height { &[] } else { data(cursor, area / 8)? };
            if width == 0 || (role != Role::Height && width % 4 != 0) {
                return Err(format!("a record has an impossible width of {width}"));
            }
            if ends.iter().copied().max().is_some_and(|last| usize::from(last) >= file.palette.len()) {
                return Err("a block names a colour that its palette lacks".into());
            }
            if role != Role::Height || is_plain_height {
                file.records.push(Record { number, width: width as usize, texels, ends });
            }
        }
        Ok(file)
    }

    /// A block of a colour as standard BC1, with its northern row first.
    pub fn bc1(&self, record: &Record, block: usize) -> [u8; 8] {
        let [from, to] = [0, 1].map(|end| u64::from(self.palette[usize::from(record.ends[2 * block + end])]));
        let selectors = u64::from(u32::from_be_bytes(record.texels.as_chunks().0[block]));
        // BC1 has its four colours only when the greater end comes first.
        match from.cmp(&to) {
            std::cmp::Ordering::Greater => from | to << 16 | selectors << 32,
            std::cmp::Ordering::Less => to | from << 16 | (selectors ^ 0x5555_5555) << 32,
            std::cmp::Ordering::Equal => from | to << 16,
        }
        .to_le_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::hex;

    #[test]
    fn a_palette_record_matches_the_worked_example() {
        let body = "02 00 00 00 44 6B 8A 9C 6B 69 21 00 23 23 0B 00 9C 92 52 00 34 30 1B 00
            04 00 00 00 00 00 00 00 04 00 00 00 FF FF FF FF E4 00 00 00 02 00 00 00 FF FF FF FF 00 01";
        let mut bytes = [hex("70 00 00 00 25 00 00 00 0D 00 00 00"), b"a_diffuse.dxt".into(), hex(body)].concat();
        let (file, mut rgba) = (LayerFile::parse(&bytes).unwrap(), [0; 64]);
        bcdec_rs::bc1(&file.bc1(&file.records[0], 0), &mut rgba, 16);
        let southern_row = [107, 105, 33, 255, 156, 146, 82, 255, 123, 119, 49, 255, 140, 132, 66, 255];
        assert!(rgba[48..].iter().zip(southern_row).all(|(own, expected)| own.abs_diff(expected) <= 1), "{rgba:?}");
        *bytes.last_mut().unwrap() = 2;
        assert!(LayerFile::parse(&bytes).unwrap_err().contains("palette lacks"));
    }
}
