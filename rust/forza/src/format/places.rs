//! The XML files that name places, and that say what a race adds and removes.

use std::io::BufRead;

use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashSet;

use super::Parsed;
use super::contents::below_media;

/// A named point in the game's axes, with a radius or 0.
#[derive(Debug, Clone, PartialEq)]
pub struct Named {
    pub name: String,
    pub position: [f64; 3],
    pub radius: f64,
}

/// A model that a race places.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Addition {
    /// Normalised, and relative to `media`.
    pub model: String,
    /// The images of x, y and z, and the position; `None` if they are missing or damaged.
    pub rows: Option<[[f64; 3]; 4]>,
    pub variant: u8,
}

/// A free-roam object that a race takes away.
#[derive(Debug, Clone, PartialEq)]
pub struct Removal {
    pub guid: String,
    pub position: [f64; 3],
}

/// A `route<id>_<track>.rtd`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RouteDefinition {
    pub additions: Vec<Addition>,
    pub removals: Vec<Removal>,
}

/// An element, with the name of the one that holds it.
struct Element<'a> {
    parent: &'a str,
    name: &'a str,
    start: &'a BytesStart<'a>,
}

impl Element<'_> {
    fn text(&self, attribute: &str) -> Option<String> {
        Some(quick_xml::escape::unescape(&self.start.try_get_attribute(attribute).ok()??.value).ok()?.into())
    }

    fn point(&self, attributes: [&str; 3]) -> Option<[f64; 3]> {
        let [x, y, z] = attributes.map(|attribute| Some(numbers::<1>(&self.text(attribute)?)?[0]));
        Some([x?, y?, z?])
    }

    fn rows(&self) -> Option<[[f64; 3]; 4]> {
        let values = numbers::<16>(&self.text("value")?)?;
        Some([0, 4, 8, 12].map(|row| [values[row], values[row + 1], values[row + 2]]))
    }
}

fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let words = text.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|word| !word.is_empty());
    let values = words.map(|word| word.parse().ok().filter(|value: &f64| value.abs() < 1e9));
    values.collect::<Option<Vec<f64>>>()?.try_into().ok()
}

const DEEPEST: usize = 256;

/// Visits every element in the order in which they open.
fn walk(source: impl BufRead, mut visit: impl FnMut(Element)) -> Parsed<()> {
    let mut reader = quick_xml::Reader::from_reader(source);
    let (mut buffer, mut open, mut has_root) = (Vec::new(), Vec::<String>::new(), false);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(|error| format!("its XML is damaged: {error}"))? {
            ref event @ (Event::Start(ref start) | Event::Empty(ref start)) => {
                let name: String = start.name().as_ref().into();
                visit(Element { parent: open.last().map_or("", String::as_str), name: &name, start });
                has_root = true;
                if open.len() >= DEEPEST {
                    return Err(format!("its XML is nested more than {DEEPEST} deep"));
                }
                open.extend(matches!(event, Event::Start(_)).then_some(name));
            }
            Event::End(_) => drop(open.pop()),
            Event::Eof if !has_root => return Err(super::wrong_magic("XML")),
            Event::Eof if !open.is_empty() => return Err("its XML is cut short".into()),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// The `record` elements that have a name and a position, as `fill` finds them in each and in its children.
fn records(bytes: &[u8], record: &str, fill: impl Fn(&Element, &mut Named) -> Option<()>) -> Parsed<Vec<Named>> {
    let mut found = Vec::new();
    walk(bytes, |element| {
        if element.name == record {
            found.push(Named { name: String::new(), position: [f64::NAN; 3], radius: 0.0 });
        }
        if let Some(named) = found.last_mut().filter(|_| element.name == record || element.parent == record) {
            fill(&element, named);
        }
    })?;
    found.retain(|named| !named.name.is_empty() && !named.position[0].is_nan());
    Ok(found)
}

/// The spheres of a `.tz`.
pub fn trigger_zones(bytes: &[u8]) -> Parsed<Vec<Named>> {
    records(bytes, "triggerzone", |element, zone| {
        match element.name {
            "triggerzone" => zone.name = element.text("name")?,
            "position" => zone.position = element.point(["x", "y", "z"])?,
            "size" => zone.radius = element.point(["x", "y", "z"])?[0].abs(),
            _ => {}
        }
        Some(())
    })
}

/// The points of a `.nt`.
pub fn locators(bytes: &[u8]) -> Parsed<Vec<Named>> {
    records(bytes, "Locator", |element, locator| {
        match element.name {
            "Name" => locator.name = element.text("value")?,
            "SceneTransform" => locator.position = element.point(["value._41", "value._42", "value._43"])?,
            _ => {}
        }
        Some(())
    })
}

/// The objects of `GameObjs.xml`.
pub fn game_objects(bytes: &[u8]) -> Parsed<Vec<Named>> {
    records(bytes, "Obj", |element, object| {
        match element.name {
            "Obj" => object.name = element.text("GameplayID")?,
            "GameplayID" => object.name = element.text("value")?,
            "Pos" => object.position = numbers(&element.text("value")?)?,
            _ => {}
        }
        Some(())
    })
}

impl RouteDefinition {
    /// Reads a whole file. Additions that are never drawn, such as collision and crowd markers, are dropped.
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let (mut route, mut section) = (Self::default(), String::new());
        walk(bytes, |element| {
            if element.parent == "Route" {
                section = element.name.into();
            }
            let value = || element.text("value").unwrap_or_default();
            match (section.as_str(), element.parent, element.name, route.additions.last_mut()) {
                ("RouteAssets", _, "Instance", _) => route.additions.push(Addition::default()),
                ("RouteAssets", "Instance", "Model", Some(last)) => last.model = below_media(&value()),
                ("RouteAssets", "Instance", "Transform", Some(last)) => last.rows = element.rows(),
                ("RouteAssets", "Instance", "Material", Some(last)) => last.variant = value().parse().unwrap_or(0),
                (_, "HiddenAssets", "Transform", _) => {
                    let guid = element.text("guid").unwrap_or_default();
                    route.removals.extend(element.rows().map(|rows| Removal { guid, position: rows[3] }));
                }
                _ => {}
            }
        })?;
        let is_drawn =
            |path: &str| path.ends_with(".model") && !path.split('\\').any(|folder| folder == "crowd_proxies");
        route.additions.retain(|addition| is_drawn(&addition.model));
        Ok(route)
    }
}

/// The `.pvs` LOD rows that the loose manifest lists under any of these ids.
pub fn rows_of_guids(manifest: impl BufRead, guids: &[&str]) -> Parsed<Vec<usize>> {
    let digits = |guid: &str| guid.replace(['{', '}', '-'], "").to_ascii_lowercase();
    let (wanted, mut rows) = (FxHashSet::from_iter(guids.iter().map(|guid| digits(guid))), Vec::new());
    walk(manifest, |element| {
        if element.name == "Instance" && element.text("Id").is_some_and(|id| wanted.contains(&digits(&id))) {
            rows.extend(element.text("Index").and_then(|row| row.parse::<usize>().ok()));
        }
    })?;
    Ok(rows)
}
