//! The names of races and landmarks: a string table for each language, and the list that leads from a route to its name.

use super::intern;
use super::route::{Landmark, Race};
use super::zipping::zipped;
use crate::File;
use crate::bytes::Bytes;

const LANGUAGES: [&str; 3] = ["EN", "DE", "JP"];
const LIST: &str = "13260499414882115191";

fn string_table(name: &str, entries: &[(String, &str)]) -> Vec<u8> {
    let section = |texts: Vec<&str>| {
        let (mut index, mut text) = (Bytes::default(), Bytes::default());
        for ((id, _), own) in entries.iter().zip(texts) {
            index
                .u32(id.bytes().fold(!0, |hash: u32, byte| (hash ^ u32::from(byte)).rotate_left(7)))
                .size(text.0.len());
            text.raw(own.as_bytes()).u8(0);
        }
        Bytes::of(|out| {
            out.each([index.0.len() + text.0.len(), text.0.len(), entries.len()], Bytes::size)
                .raw(&index.0)
                .raw(&text.0)
        })
    };
    let texts = section(entries.iter().map(|(_, text)| *text).collect());
    let ids = section(entries.iter().map(|(id, _)| id.as_str()).collect());
    Bytes::of(|out| {
        out.raw(&[0, 8]).raw(name.as_bytes()).zeros(128 - name.len());
        out.u16(2).u32(0x8C).size(0x8C + texts.len()).raw(&texts).raw(&ids)
    })
}

/// An element of binary XML: its name, attributes and children.
struct Element(&'static str, Vec<[String; 2]>, Vec<Self>);

fn element<const N: usize>(name: &'static str, attributes: [[&str; 2]; N], children: Vec<Element>) -> Element {
    Element(name, attributes.iter().map(|pair| pair.map(String::from)).collect(), children)
}

impl Element {
    fn write(&self, strings: &mut Vec<String>, out: &mut Bytes) {
        let Self(name, attributes, children) = self;
        let mut index = |text: &str| u8::try_from(intern(strings, text.into())).expect("a sample has few names");
        out.u8(1 | u8::from(!attributes.is_empty()) << 1 | u8::from(!children.is_empty()) << 2).u8(index(name));
        if !attributes.is_empty() {
            out.u8(attributes.len() as u8).each(attributes.as_flattened(), |out, text| out.u8(index(text)));
        }
        if !children.is_empty() {
            out.short(children.len());
            children.iter().for_each(|child| child.write(strings, out));
        }
    }

    fn file(&self) -> Vec<u8> {
        let (mut strings, mut tree) = (Vec::new(), Bytes::default());
        self.write(&mut strings, &mut tree);
        let table = Bytes::of(|out| out.each(&strings, |out, text| out.short(text.len()).raw(text.as_bytes())));
        Bytes::of(|out| out.raw(b"BXML\x02").size(strings.len()).size(table.len()).raw(&table).u8(1).raw(&tree.0))
    }
}

/// A map whose entries each have a key and one property.
fn map(id: &str, entries: impl Iterator<Item = (String, [String; 2])>) -> Element {
    let entry = |(key, [id, value]): (String, [String; 2])| {
        let value = element("value", [], vec![element("property", [["id", &id], ["value", &value]], Vec::new())]);
        element("map_element", [], vec![element("key", [["value", &key]], Vec::new()), value])
    };
    element("property", [["id", id]], entries.map(entry).collect())
}

pub fn files(races: &[Race], landmarks: &[Landmark]) -> Vec<File> {
    let id = |race: &Race| format!("IDS_DisplayName_{:032x}", race.id);
    let numbered = || races.iter().zip(1..).map(|(race, entry): (_, u32)| (race, entry.to_string()));
    let data = numbered().map(|(race, entry)| (entry, ["DisplayName".into(), format!("CareerTrackInfo.{}", id(race))]));
    let routes = numbered().map(|(race, entry)| (race.id.to_string(), ["Key".into(), entry]));
    let list = element("object", [["type", "TrackInfoDataSet"]], vec![map("Data", data), map("InfoByRouteId", routes)]);
    let manifest = map("ItemData", [(LIST.into(), ["TypeId", "TrackInfoDataSet"].map(String::from))].into_iter());
    let documents = vec![
        ("source/manifest.xml".into(), element("OMManifest", [], vec![manifest]).file()),
        (format!("source/ScribbleData/{LIST}.om.xml"), element("om", [], vec![list]).file()),
    ];
    let tables = LANGUAGES.into_iter().enumerate().map(|(language, code)| {
        let of_races = Vec::from_iter(races.iter().map(|race| (id(race), race.title[language])));
        let of_zones =
            landmarks.iter().map(|zone| (format!("IDS_Area_Discovered_{}", zone.name), zone.title[language]));
        let tables = [("CareerTrackInfo", of_races), ("Landmarks", of_zones.collect())];
        let entries = tables.map(|(name, entries)| (format!("{name}.str"), string_table(name, &entries)));
        (format!("media/Stripped/StringTables/{code}.zip"), zipped(entries.into()))
    });
    tables.chain([("media/ObjectModelGame.zip".into(), zipped(documents))]).collect()
}
