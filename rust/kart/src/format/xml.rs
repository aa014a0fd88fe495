//! The game's XML: attributes only, and as lenient as its own reader.

use glam::DVec3;
use quick_xml::events::{BytesStart, Event};

use super::Parsed;

const DEEPEST: usize = 256;
/// No number in a track comes near this, and sums of such numbers still fit single precision.
const LARGEST: f64 = 1e9;

/// The names of elements and attributes are in lower case.
#[derive(Debug, Default)]
pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
}

impl Element {
    /// The root element, which must have the name `root`.
    pub fn parse(bytes: &[u8], root: &str) -> Parsed<Self> {
        let text = super::text(bytes);
        let (mut reader, mut open) = (quick_xml::Reader::from_str(&text), Vec::<Self>::new());
        reader.config_mut().allow_dangling_amp = true;
        reader.config_mut().check_end_names = false;
        reader.config_mut().expand_empty_elements = true;
        loop {
            let event = reader.read_event();
            let damaged = |cause: &dyn std::fmt::Display| {
                let line = text.bytes().take(reader.buffer_position() as usize).filter(|&byte| byte == b'\n').count();
                format!("it is damaged near line {} ({cause})", line + 1)
            };
            match event.map_err(|error| damaged(&error))? {
                Event::Start(_) if open.len() == DEEPEST => return Err(format!("it nests more than {DEEPEST} deep")),
                Event::Start(start) => open.push(Self::of(&start).map_err(|error| damaged(&error))?),
                Event::End(_) => match (open.pop(), open.last_mut()) {
                    (Some(closed), Some(parent)) => parent.children.push(closed),
                    (Some(closed), None) if closed.name == root => return Ok(closed),
                    _ => return Err(format!("its first element is not <{root}>")),
                },
                Event::Eof if open.is_empty() => return Err(format!("it has no <{root}> element")),
                Event::Eof => return Err("it is cut short".into()),
                _ => {}
            }
        }
    }

    fn of(start: &BytesStart) -> Result<Self, quick_xml::events::attributes::AttrError> {
        let mut element = Self { name: start.name().as_ref().to_ascii_lowercase(), ..Self::default() };
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute?;
            element.attributes.push((attribute.key.as_ref().to_ascii_lowercase(), unescaped(&attribute.value)));
        }
        Ok(element)
    }

    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// An attribute, unless it is absent or empty.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.trim()).filter(|own| !own.is_empty())
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.text(name).map(|value| value.starts_with(['Y', 'y', 'T', 't']) || matches!(value, "1" | "#t" | "#T"))
    }

    pub fn number(&self, name: &str) -> Parsed<Option<f64>> {
        self.read(name, "a number", |text| Some(numbers::<1>(text)?[0]))
    }

    pub fn vector(&self, name: &str) -> Parsed<Option<DVec3>> {
        self.read(name, "three numbers", |text| numbers(text).map(DVec3::from_array))
    }

    /// Red, green and blue from 0 to 1, still encoded as they are stored. Of four numbers, the first is alpha.
    pub fn colour(&self, name: &str) -> Parsed<Option<[f32; 3]>> {
        let bytes =
            |text: &str| numbers(text).or_else(|| numbers(text).map(|[_, red, green, blue]| [red, green, blue]));
        self.read(name, "a colour", |text| Some(bytes(text)?.map(|byte| (byte as f32 / 255.0).clamp(0.0, 1.0))))
    }

    /// The point in `xyz`, or else in `x`, `y` and `z`.
    pub fn position(&self) -> Parsed<DVec3> {
        let [x, y, z] = ["x", "y", "z"].map(|name| self.number(name).map(Option::unwrap_or_default));
        Ok(self.vector("xyz")?.unwrap_or(DVec3::new(x?, y?, z?)))
    }

    fn read<T>(&self, name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Parsed<Option<T>> {
        let fault = |text| format!("{name}=\"{text}\" of a <{}> is not {expected}", self.name);
        self.text(name).map(|text| parse(text).ok_or_else(|| fault(text))).transpose()
    }
}

pub fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let values = text.split_whitespace().map(|word| word.parse().ok().filter(|value: &f64| value.abs() < LARGEST));
    values.collect::<Option<Vec<f64>>>()?.try_into().ok()
}

/// An `&` that starts no reference stands for itself.
fn unescaped(raw: &str) -> String {
    let mut pieces = raw.split('&');
    let mut text = String::from(pieces.next().unwrap_or_default());
    for piece in pieces.map(|piece| format!("&{piece}")) {
        text += &quick_xml::escape::unescape(&piece).unwrap_or(piece.as_str().into());
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn latin_1_references_and_a_bare_ampersand_are_read() {
        let root =
            Element::parse(b"<track Name='Caf\xE9 & R&#233;&amp;' a='#t' b='no'>R & D</track>", "track").unwrap();
        assert_eq!((root.text("name"), root.flag("a"), root.flag("b")), (Some("Café & Ré&"), Some(true), Some(false)));
    }

    #[test]
    fn faults_are_named() {
        let fault = |bytes: &[u8]| Element::parse(bytes, "scene").and_then(|root| root.position()).unwrap_err();
        assert_eq!(fault(b"<scene><a/>"), "it is cut short");
        assert_eq!(fault(b"<track/>"), "its first element is not <scene>");
        assert_eq!(fault(b"<scene xyz='1,5 2 3'/>"), "xyz=\"1,5 2 3\" of a <scene> is not three numbers");
        assert!(fault(b"<scene>\n<a b></scene>").starts_with("it is damaged near line 2"));
    }
}
