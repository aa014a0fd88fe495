//! The game's own names for its races and landmarks, in the languages that an install has.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use trackside_scene::{Report, Result};

use crate::archive::Zip;
use crate::format::Parsed;
use crate::format::bxml::Element;
use crate::format::strings::{StringTable, hash};
use crate::install::{self, Install};

const UNREADABLE: &str = "Files of names that cannot be read";
pub const ENGLISH: &str = "EN";
const RACES: &str = "TrackInfoDataSet";
const RACES_FILE: &str = "13260499414882115191";
const LANDMARKS: &str = "Landmarks";

/// The locales whose language has another code in the game than its own two letters, the more exact first.
const LOCALES: [(&str, &str); 15] = [
    ("CS", "CZ"),
    ("DA", "DK"),
    ("EN_GB", "GB"),
    ("ES_419", "MX"),
    ("ES_MX", "MX"),
    ("JA", "JP"),
    ("NB", "NO"),
    ("NN", "NO"),
    ("PT_BR", "BR"),
    ("ZH_CN", "CHS"),
    ("ZH_HANS", "CHS"),
    ("ZH_HANT", "CHT"),
    ("ZH_HK", "CHT"),
    ("ZH_TW", "CHT"),
    ("ZH", "CHS"),
];

/// The zones whose text has another id than their own name.
const RENAMED_ZONES: [(&str, &str); 19] = [
    ("arashiyama_bamboo_forest", "bamboo_forest"),
    ("bandai_azuma_snow_corridor", "bandai_azuma_skyline"),
    ("cedar_lane", "cedar_avenue"),
    ("daikoku_parking_lot", "daikoku_parking_area"),
    ("festival_site_parking_lot", "festival_site"),
    ("ginkgo_avenue", "gingko_avenue"),
    ("golf_course", "naruo_golf_course"),
    ("hotel_area_06", "hotel"),
    ("inakadate_tanbo_rice_art", "inakadate_rice_art"),
    ("kinkaku_ji_temple", "kinkakuji_temple"),
    ("meoto_iwa", "meoto_iwa_rock"),
    ("narai_juku_hot_springs", "hot_springs"),
    ("okuibuki_parking_lot", "okuibuki_parking_area"),
    ("oyashirazu_cliff_tunnels", "cliff_tunnels"),
    ("ruriko_ji_temple", "rurikoji_temple"),
    ("shinjuku_national_garden", "shinjuku_gyoen_national_garden"),
    ("tatsumi_parking_lot", "tatsumi_parking_area"),
    ("temple_of_nachi_falls", "nachi_falls"),
    ("yahikoyama_panorama_ropeway", "yahikoyama"),
];
/// The zones whose id is unknown, with their English text.
const ZONES_BY_TEXT: [(&str, &str); 2] =
    [("mountain_circuit", "Soni Circuit"), ("tokyo_railway_station", "Tokyo Railway Station")];

/// The zip of string tables of each language, by the game's code for it.
pub fn languages(install: &Install) -> BTreeMap<String, PathBuf> {
    let folder = install.media.as_deref().and_then(|media| install::find(media, "Stripped/StringTables"));
    let zips =
        folder.iter().flat_map(|folder| install::children(folder)).filter(|own| install::has_extension(own, "zip"));
    zips.filter_map(|path| Some((path.file_stem()?.to_str()?.to_ascii_uppercase(), path))).collect()
}

/// The game's codes that can stand for a code or a locale, the best first.
fn codes(language: &str) -> [String; 2] {
    let locale = language.trim().to_ascii_uppercase().replace('-', "_");
    let mut parts = locale.split(['.', '@']);
    let whole = parts.next().filter(|whole| !whole.is_empty()).unwrap_or(ENGLISH);
    [whole, whole.split('_').next().unwrap_or(whole)]
        .map(|own| LOCALES.iter().find(|(locale, _)| *locale == own).map_or(own, |(_, code)| code).into())
}

/// The reference to each race's name, such as `Table.Id`, by route.
pub struct RaceList {
    pub references: BTreeMap<u32, String>,
    /// Of the list's map of data, of its map of routes, and of the zip that holds it.
    pub sizes: [usize; 3],
}

impl RaceList {
    /// None if the install has no list.
    pub fn read(install: &Install) -> Result<Option<Self>> {
        let path = install.media.as_deref().and_then(|media| install::find(media, "ObjectModelGame.zip"));
        let Some(zip) = path.map(|path| Zip::open(&path)).transpose()? else { return Ok(None) };
        let entry = |number: &str| format!(r"source\scribbledata\{number}.om.xml");
        let read = |name: &str| Self::parse(&zip.read(name)?).map_err(|cause| zip.fault(name, cause));
        let list = read(&entry(RACES_FILE)).or_else(|error| {
            let manifest = zip.read(r"source\manifest.xml").unwrap_or_default();
            read(&entry(Self::number_in(&manifest).ok_or(error)?))
        })?;
        let documents = zip.names().filter(|name| name.ends_with(".xml")).count();
        Ok(Some(Self { sizes: [list.sizes[0], list.sizes[1], documents], ..list }))
    }

    /// The number of the list's file, for a build in which that has changed.
    pub fn number_in(manifest: &[u8]) -> Option<&str> {
        let root = Element::parse(manifest).ok()?;
        let mut files = root.children.iter().flat_map(Element::entries);
        files.find(|(_, file)| file.property("TypeId") == Some(RACES)).map(|(number, _)| number)
    }

    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let root = Element::parse(bytes)?;
        let map = |id| root.child_with("type", RACES)?.child_with("id", id);
        let (data, routes) = map("Data").zip(map("InfoByRouteId")).ok_or("it holds no list of races")?;
        // An entry names a route too, but not always, and not always rightly.
        let entries: FxHashMap<&str, &str> =
            data.entries().filter_map(|(key, entry)| Some((key, entry.property("DisplayName")?))).collect();
        let reference = |(route, entry): (&str, &Element)| {
            let reference = entries.get(entry.children.first()?.attribute("value")?).filter(|own| own.len() < 256)?;
            Some((route.parse().ok()?, (*reference).into()))
        };
        let references = routes.entries().filter_map(reference).collect();
        Ok(Self { references, sizes: [data.children.len(), routes.children.len(), 0] })
    }
}

/// Looks names up in one language, and then in English. A file that cannot be read costs a warning and its own names.
pub struct Names<'a> {
    install: &'a Install,
    /// The game's code for the language, unless the install lacks it.
    pub language: Option<String>,
    /// The language's, and then the English one.
    zips: [Option<Zip>; 2],
    tables: FxHashMap<(usize, String), Option<StringTable>>,
    races: Option<BTreeMap<u32, String>>,
    pub report: Report,
}

impl<'a> Names<'a> {
    /// `language` is a code of the game's, such as `JP`, or a locale, such as `ja_JP`.
    pub fn open(install: &'a Install, language: &str) -> Self {
        let (installed, mut report) = (languages(install), Report::default());
        let language = codes(language).into_iter().find(|code| installed.contains_key(code));
        let zips = [language.as_deref().filter(|code| *code != ENGLISH), Some(ENGLISH)]
            .map(|code| Zip::open(installed.get(code?)?).map_err(|error| report.warn(UNREADABLE, error)).ok());
        Self { install, language, zips, tables: FxHashMap::default(), races: None, report }
    }

    fn table(&mut self, zip: usize, name: &str) -> Option<&StringTable> {
        let entry = format!("{}.str", Zip::normalise(name));
        let read = || {
            let zip = self.zips[zip].as_ref()?;
            let entry = zip.names().find(|own| own.rsplit('\\').next() == Some(&entry))?;
            let table =
                zip.read(entry).and_then(|bytes| StringTable::parse(&bytes).map_err(|cause| zip.fault(entry, cause)));
            table.map_err(|error| self.report.warn(UNREADABLE, error)).ok()
        };
        self.tables.entry((zip, entry.clone())).or_insert_with(read).as_ref()
    }

    fn text(&mut self, table: &str, hash: u32) -> Option<String> {
        let text = (0..2).find_map(|zip| self.table(zip, table)?.get(hash).map(String::from))?;
        Some(text.split(char::is_control).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "))
    }

    pub fn race(&mut self, route: u32) -> Option<String> {
        let read = || {
            let list = RaceList::read(self.install).map_err(|error| self.report.warn(UNREADABLE, error));
            list.unwrap_or_default().map(|list| list.references).unwrap_or_default()
        };
        let reference = self.races.get_or_insert_with(read).get(&route)?.clone();
        let (table, id) = reference.split_once('.')?;
        self.text(table, hash(id))
    }

    /// The name of a trigger zone.
    pub fn landmark(&mut self, zone: &str) -> Option<String> {
        let lower = zone.to_ascii_lowercase();
        let find =
            |pairs: &[(&str, &'static str)]| pairs.iter().find(|(own, _)| *own == lower).map(|&(_, other)| other);
        let by_id = [Some(zone), find(&RENAMED_ZONES)].into_iter().flatten();
        let by_text = find(&ZONES_BY_TEXT).and_then(|text| self.table(1, LANDMARKS)?.hash_of(text));
        let mut hashes = by_id.map(|ending| hash(&format!("IDS_Area_Discovered_{ending}"))).chain(by_text);
        hashes.find_map(|hash| self.text(LANDMARKS, hash))
    }

    /// Warns of the files that races are named from, if an open world lacks them.
    pub fn report_absent(&mut self) {
        let Some(media) = self.install.media.as_deref().filter(|_| self.install.is_open_world()) else { return };
        for file in ["ObjectModelGame.zip", "Stripped/StringTables/EN.zip"] {
            if install::find(media, file).is_none() {
                self.report.warn(UNREADABLE, install::missing(&media.join(file)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::codes;

    #[test]
    fn a_locale_finds_the_games_code_and_falls_back_to_its_language() {
        let cases = [
            ("", "EN EN"),
            ("jp", "JP JP"),
            ("ja_JP", "JA_JP JP"),
            ("en-GB", "GB EN"),
            ("pt_BR.UTF-8", "BR PT"),
            ("zh_HANT", "CHT CHS"),
        ];
        cases.into_iter().for_each(|(locale, expected)| assert_eq!(codes(locale).join(" "), expected));
    }
}
