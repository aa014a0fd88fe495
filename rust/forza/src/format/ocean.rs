//! `OceanSettings.xml`. Only its names are published, so a field may be an element, an attribute or a named entry.

use quick_xml::events::Event;
use trackside_scene::Season;

use super::{Parsed, wrong_magic};

/// The optics of the sea in one season.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sea {
    /// For each metre.
    pub absorption: [f32; 3],
    /// For each metre.
    pub scattering: f32,
    pub colour: [f32; 3],
    /// The share of the bottom that shows through no depth at all.
    pub clarity: f32,
    pub roughness: f32,
}

impl Default for Sea {
    /// The game's summer, but for the roughness, which is not published.
    fn default() -> Self {
        Self { absorption: [1.0, 0.0, 0.0], scattering: 0.1, colour: [0.01, 0.02, 0.03], clarity: 0.6, roughness: 0.05 }
    }
}

/// An element, or one level below it an attribute or its text.
struct Item {
    depth: usize,
    name: String,
    text: String,
}

fn items(bytes: &[u8]) -> Parsed<Vec<Item>> {
    let (mut reader, mut items, mut depth) = (quick_xml::Reader::from_reader(bytes), Vec::new(), 0usize);
    loop {
        match reader.read_event().map_err(|error| format!("its XML is damaged: {error}"))? {
            ref event @ (Event::Start(ref start) | Event::Empty(ref start)) => {
                items.push(Item { depth, name: start.name().as_ref().into(), text: String::new() });
                for attribute in start.attributes().with_checks(false).flatten() {
                    items.push(Item {
                        depth: depth + 1,
                        name: attribute.key.as_ref().into(),
                        text: attribute.value.into(),
                    });
                }
                depth += usize::from(matches!(event, Event::Start(_)));
            }
            Event::Text(text) if depth > 0 => items.push(Item { depth, name: String::new(), text: (*text).into() }),
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if items.is_empty() => return Err(wrong_magic("XML")),
            Event::Eof if depth > 0 => return Err("its XML is cut short".into()),
            Event::Eof => return Ok(items),
            _ => {}
        }
    }
}

/// Each thing that is called `name`, with all that it holds. A dotted name counts by its last part.
fn called<'a>(items: &'a [Item], name: &'a str) -> impl Iterator<Item = &'a [Item]> {
    const MOST_MENTIONS: usize = 16;
    let is_name = move |text: &str| text.trim().rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case(name));
    let parent = |at: usize| items[..at].iter().rposition(|item| item.depth < items[at].depth);
    let owner = move |(at, item): (usize, &Item)| match item {
        _ if is_name(&item.name) => Some(at),
        _ if !is_name(&item.text) => None,
        _ if item.name.is_empty() => parent(parent(at)?),
        _ => parent(at),
    };
    items.iter().enumerate().filter_map(owner).take(MOST_MENTIONS).map(|at| {
        let inside = items[at + 1..].iter().take_while(|item| item.depth > items[at].depth).count();
        &items[at..=at + inside]
    })
}

fn field<const N: usize>(items: &[Item], season: Season, name: &str) -> Option<[f32; N]> {
    let numbers = |field: &[Item]| {
        let words = field.iter().flat_map(|item| item.text.split([',', ';', '(', ')', ' ', '\t', '\r', '\n']));
        let values = words.filter_map(|word| word.parse().ok()).filter(|value: &f32| value.is_finite());
        values.take(N).collect::<Vec<f32>>().try_into().ok()
    };
    called(items, &format!("Forte_{}", season.name())).find_map(|preset| called(preset, name).find_map(numbers))
}

/// What a season lacks is summer's.
pub fn seas(bytes: &[u8]) -> Parsed<[Sea; 4]> {
    let items = items(bytes)?;
    let read = |season: Season, usual: Sea| Sea {
        absorption: field(&items, season, "Extinction").unwrap_or(usual.absorption),
        scattering: field(&items, season, "ScatterMagnitude").map_or(usual.scattering, |[value]| value),
        colour: field(&items, season, "FrontScatter").unwrap_or(usual.colour),
        clarity: field(&items, season, "UnderwaterPorosity").map_or(usual.clarity, |[value]| value.clamp(0.0, 1.0)),
        roughness: field(&items, season, "DirectGlossiness")
            .map_or(usual.roughness, |[gloss]| 1.0 - gloss.clamp(0.0, 1.0)),
    };
    let summer = read(Season::Summer, Sea::default());
    Ok(Season::ALL.map(|season| read(season, summer)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_found_in_any_shape_and_only_under_its_season() {
        let xml = r#"<Ocean>
            <SeasonSettings Name="Forte_Summer" UnderwaterPorosity="0.5"><Optics ScatterMagnitude="0.2"/></SeasonSettings>
            <Forte_Autumn><Optics><Extinction x="2" y="0.5" z="0.25"/></Optics></Forte_Autumn>
            <SeasonSettings><Name>Forte_Winter</Name><FrontScatter>0.1, 0.2, 0.3, 1</FrontScatter>
                <Value name="Optics.ScatterMagnitude" value="0.4"/></SeasonSettings></Ocean>"#;
        let summer = Sea { clarity: 0.5, scattering: 0.2, ..Sea::default() };
        let autumn = Sea { absorption: [2.0, 0.5, 0.25], ..summer };
        let winter = Sea { colour: [0.1, 0.2, 0.3], scattering: 0.4, ..summer };
        assert_eq!(seas(xml.as_bytes()), Ok([summer, summer, autumn, winter]));
    }
}
