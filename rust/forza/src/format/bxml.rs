//! Binary XML, in which `ObjectModelGame.zip` keeps the game's data: a table of strings, and elements that index it.

use std::io::Cursor;

use binrw::BinRead;

use super::{Parsed, read, slice, wrong_magic};

const DEEPEST: usize = 64;
const HAS_ATTRIBUTES: u8 = 2;
const HAS_CHILDREN: u8 = 4;

#[derive(BinRead)]
struct Header {
    #[br(assert(_magic == *b"BXML\x02", "{}", wrong_magic("binary XML")))]
    _magic: [u8; 5],
    strings: u32,
    _size: u32,
}

#[derive(Debug)]
pub struct Element<'a> {
    pub name: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
    pub children: Vec<Self>,
}

struct Reader<'a> {
    cursor: Cursor<&'a [u8]>,
    strings: Vec<&'a str>,
}

impl<'a> Reader<'a> {
    fn string(&mut self) -> Parsed<&'a str> {
        let index = match self.strings.len() {
            ..=0xFF => read::<u8>(&mut self.cursor)?.into(),
            0x100..=0xFFFF => read::<u16>(&mut self.cursor)?.into(),
            _ => read::<u32>(&mut self.cursor)?,
        };
        self.strings
            .get(index as usize)
            .copied()
            .ok_or_else(|| "it is damaged, as it names a string that it lacks".into())
    }

    fn element(&mut self, depth: usize) -> Parsed<Element<'a>> {
        if depth > DEEPEST {
            return Err(format!("its XML is nested more than {DEEPEST} deep"));
        }
        let (flags, name) = (read::<u8>(&mut self.cursor)?, self.string()?);
        let count = if flags & HAS_ATTRIBUTES == 0 { 0 } else { read::<u8>(&mut self.cursor)? };
        let attributes = (0..count).map(|_| Ok((self.string()?, self.string()?))).collect::<Parsed<_>>()?;
        let count = if flags & HAS_CHILDREN == 0 { 0 } else { read::<u16>(&mut self.cursor)? };
        Ok(Element { name, attributes, children: (0..count).map(|_| self.element(depth + 1)).collect::<Parsed<_>>()? })
    }
}

impl<'a> Element<'a> {
    /// The root of a file.
    pub fn parse(bytes: &'a [u8]) -> Parsed<Self> {
        let (mut cursor, mut strings) = (Cursor::new(bytes), Vec::new());
        for _ in 0..read::<Header>(&mut cursor)?.strings {
            let length = read::<u16>(&mut cursor)?.into();
            let text = slice(bytes, cursor.position(), length).and_then(|text| str::from_utf8(text).ok());
            strings.push(text.ok_or("it is cut short or damaged, as one of its strings cannot be read")?);
            cursor.set_position(cursor.position() + length);
        }
        read::<u8>(&mut cursor)?;
        Reader { cursor, strings }.element(0)
    }

    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|(own, _)| *own == name).map(|&(_, value)| value)
    }

    /// The first child that has this value in an attribute.
    pub fn child_with(&self, attribute: &str, value: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.attribute(attribute) == Some(value))
    }

    /// The value of the child with this `id`.
    pub fn property(&self, id: &str) -> Option<&'a str> {
        self.child_with("id", id)?.attribute("value")
    }

    /// The key and the `value` element of each entry of a map.
    pub fn entries(&self) -> impl Iterator<Item = (&'a str, &Self)> {
        self.children.iter().filter_map(|entry| {
            let part = |name| entry.children.iter().find(|child| child.name == name);
            part("key")?.attribute("value").zip(part("value"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::hex;

    #[test]
    fn the_published_example_and_a_nest_without_end() {
        let strings = hex("42 58 4D 4C 02 04 00 00 00 0D 00 00 00 01 00 37 01 00 61 01 00 62 02 00 69 64 01");
        let bytes = [strings.clone(), hex("05 01 01 00 03 02 01 03 00")].concat();
        let root = Element::parse(&bytes).unwrap();
        assert_eq!((root.name, root.child_with("id", "7").map(|child| child.name)), ("a", Some("b")));
        let nest = [strings, hex("05 01 01 00").repeat(100_000)].concat();
        assert_eq!(Element::parse(&nest).unwrap_err(), "its XML is nested more than 64 deep");
    }
}
