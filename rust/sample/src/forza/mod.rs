//! Forza Horizon 6's files. A preset fills a [`Track`], which turns itself into an install.

mod archive;
mod ground;
mod grub;
mod install;
mod library;
mod light;
mod material;
mod model;
mod names;
mod placement;
mod roads;
mod route;
mod shader;
mod texture;
mod track;
mod visibility;
mod zipping;

pub use ground::{NEUTRAL_MODULATE, Splat};
pub use light::{DownLight, Sky};
pub use material::{Material, Parent};
pub use model::{Lod, Model};
pub use placement::{Category, Knot, Placement};
pub use roads::{Network, RoadNode};
pub use route::{Landmark, Race, RaceNode};
pub use shader::{Family, Value};
pub use texture::Encoding;
pub use track::{Asset, Template, Track};
pub use trackside_scene::Season;
pub use visibility::{Instance, Role};

/// When something is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gate {
    /// A bit for each season in which it is hidden.
    pub hidden: u8,
    pub route: Option<u16>,
    pub tag: &'static str,
}

impl Gate {
    pub fn only(seasons: &[Season]) -> Self {
        Self { hidden: seasons.iter().fold(0xF, |hidden, &season| hidden & !(1 << season as u8)), ..Self::default() }
    }

    /// The exclusion byte, whose high nibble repeats the low one.
    fn mask(self) -> u8 {
        self.hidden * 0x11
    }
}

/// The hash by which the game refers to a file.
fn path_hash(path: &str) -> u32 {
    crc32fast::hash(path.to_ascii_lowercase().as_bytes())
}

/// A GUID that depends on `text` alone.
fn guid(text: &str) -> [u8; 16] {
    let mut random = crate::random::Random::new(crc32fast::hash(text.as_bytes()));
    std::array::from_fn(|_| random.word() as u8)
}

/// A GUID's usual spelling. Its first three groups are stored little-endian.
fn guid_text(guid: [u8; 16]) -> String {
    let groups: [&[usize]; 5] = [&[3, 2, 1, 0], &[5, 4], &[7, 6], &[8, 9], &[10, 11, 12, 13, 14, 15]];
    groups.map(|group| group.iter().map(|&at| format!("{:02x}", guid[at])).collect::<String>()).join("-")
}

/// The position of `item` in `items`, which gain it if it is new.
fn intern<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

/// An XML element with one child to a line.
fn element(name: &str, children: impl IntoIterator<Item = String>) -> String {
    let children: String = children.into_iter().map(|child| child + "\r\n").collect();
    format!("<{name}>\r\n{children}</{name}>")
}

/// An XML file as the game's tools write it, with a byte order mark.
fn xml(root: &str) -> Vec<u8> {
    format!("\u{FEFF}<?xml version=\"1.0\" encoding=\"utf-8\"?>\r\n{root}\r\n").into_bytes()
}
