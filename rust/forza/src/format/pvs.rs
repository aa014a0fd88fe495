//! `.pvs`: hand-placed instances and terrain. It has no offset table, so it is walked from the start.

use std::io::Cursor;
use std::ops::Range;

use binrw::{BinRead, NullString};
use serde::{Deserialize, Serialize};

use super::{Half, List, Parsed, Skipped, read, wrong_magic};

/// The file, as far as its model bounds.
#[derive(BinRead, Debug)]
#[allow(dead_code)]
pub struct World {
    #[br(assert(magic == *b"SVPF", "{}", wrong_magic("a .pvs file")))]
    magic: [u8; 4],
    #[br(assert(version == 0xA4, "version {version:#X} is unknown; only 0xA4, Forza Horizon 6's open world, can be read"))]
    version: u32,
    constants: [u32; 3],
    #[br(assert(has_world == 1, "it holds no world"))]
    has_world: u8,
    #[br(pad_before = 13)]
    megatextures: Skipped<8>,
    #[br(pad_before = 5)]
    megatexture_names: List<(Skipped<1>, u64)>,
    #[br(pad_before = 8)]
    unknown_bounds: Skipped<29>,
    #[br(pad_before = 8)]
    link_count: u32,
    /// Seasons, routes and tags.
    pub gameplay: List<Gameplay>,
    links: Skipped<4>,
    link_flags: Skipped<1>,
    #[br(pad_before = 4)]
    unknown_lists: List<(u32, Skipped<4>)>,
    #[br(pad_before = 49)]
    unknown_pairs: Skipped<8>,
    #[br(pad_before = 1)]
    textures: Skipped<56>,
    shaders: List<(u32, Skipped<1>)>,
    materials: List<(u32, Skipped<1>)>,
    model_words: Skipped<4>,
    visibility_cells: Skipped<12>,
    dependencies: List<Skipped<8>>,
    pub frames: List<Frame>,
    /// Shared between instances.
    pub transforms: List<Transform>,
    /// Sorted by instance.
    pub rows: List<LodRow>,
    /// For each group, its profiles.
    pub profile_groups: List<List<LodProfile>>,
    /// Everything placed, drawn or not.
    pub instances: List<Instance>,
    /// One for each model number.
    #[br(pad_before = 4)]
    pub bounds: List<ModelBound>,
}

/// An origin, and two unit axes with their scales, by which grime is projected over a building.
pub type Frame = [[f32; 4]; 3];

/// What follows the model bounds, which an import does not need.
#[derive(BinRead, Debug)]
#[allow(dead_code)]
pub struct Tail {
    name: Skipped<1>,
    #[br(pad_before = 3)]
    clip_names: List<Skipped<1>>,
    #[br(pad_before = 24)]
    texture_keys: Skipped<8>,
    #[br(pad_before = 1)]
    clip_files: List<(u64, Skipped<1>)>,
    clips: Skipped<24>,
    closing_word: u32,
}

/// When an instance shows.
#[derive(BinRead, Debug, Clone, Serialize, Deserialize)]
#[allow(dead_code)]
pub struct Gameplay {
    route_count: u8,
    /// Bit `s` set means hidden in season `s`.
    pub hidden_in: u8,
    /// Route 0 is free roam.
    #[br(count = route_count)]
    pub routes: Vec<u16>,
    physics_link: i32,
    /// A gameplay tag, or nothing.
    #[br(map = |tag: NullString| String::from_utf8_lossy(&tag).into())]
    pub tag: String,
}

/// 58 bytes.
#[derive(BinRead, Debug)]
pub struct Transform {
    /// An animation clip, or 0xFFFF.
    pub clip: u16,
    /// Absolute metres.
    #[br(pad_before = 3)]
    pub position: [f32; 3],
    /// The images of the model's axes, with scale; only roughly at right angles.
    pub axes: [[Half; 3]; 3],
    /// The first value is probably the palette row.
    pub tint: [f32; 4],
    /// The row of the model's variant table.
    #[br(pad_before = 4)]
    pub variant: u8,
    /// A place in [`World::profile_groups`].
    #[br(pad_after = 1)]
    pub profile_group: u8,
}

/// One model that an instance can show.
#[derive(BinRead, Debug)]
pub struct LodRow {
    /// The id of a model in the chunk map; many were not shipped.
    pub model: u32,
    instance: u32,
}

/// 50 bytes, of which only the pass matters here.
#[derive(BinRead, Debug)]
pub struct LodProfile {
    /// 2 is the main view.
    #[br(pad_before = 2, pad_after = 46)]
    pub pass: u16,
}

/// 35 bytes.
#[derive(BinRead, Debug)]
pub struct Instance {
    /// 0x40 marks an unplaced catalogue copy.
    #[br(pad_before = 4)]
    pub flags: u16,
    /// A place in [`World::transforms`].
    #[br(pad_before = 2)]
    pub transform: u32,
    /// A place in [`World::gameplay`], or -1.
    #[br(pad_before = 5)]
    pub gameplay: i16,
    #[br(pad_before = 4)]
    first_row: u32,
    /// For each distance band, the row to draw, counted from the instance's first; or [`Instance::NOTHING`].
    pub bands: [u8; 6],
    /// A place in [`World::frames`].
    pub frame: u16,
}

impl Instance {
    /// A band that draws nothing.
    pub const NOTHING: u8 = 0x7F;
}

/// An oriented box in model space.
#[derive(BinRead, Debug)]
pub struct ModelBound {
    _unknown: Skipped<4>,
    /// The middle.
    #[br(pad_before = 1)]
    pub centre: [f32; 3],
    /// Negative when the box is empty.
    pub half_extents: [Half; 3],
    /// Unit axes.
    #[br(pad_after = 3)]
    pub axes: [[Half; 3]; 3],
}

impl World {
    /// Walks the file and checks every index, so that users of the result need not.
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let world: Self = read(&mut Cursor::new(bytes))?;
        let counts = [
            (world.megatextures.0, world.megatexture_names.len() as u32),
            (world.links.0, world.link_count),
            (world.link_flags.0, world.link_count),
            (world.model_words.0, world.bounds.len() as u32),
        ];
        if counts.iter().any(|(a, b)| a != b) {
            return Err("it is damaged, as lists that go together differ in length".into());
        }
        for (index, instance) in world.instances.iter().enumerate() {
            let owns = |row: &LodRow| row.instance as usize == index && (row.model as usize) < world.bounds.len();
            let is_sound = (instance.transform as usize) < world.transforms.len()
                && i64::from(instance.gameplay) < world.gameplay.len() as i64
                && world.rows.get(world.row_range(index)).is_some_and(|rows| rows.iter().all(owns));
            if !is_sound {
                return Err(format!("it is damaged, as instance {index} refers to something that is not there"));
            }
        }
        Ok(world)
    }

    /// The rows of an instance.
    pub fn row_range(&self, instance: usize) -> Range<usize> {
        let end = self.instances.get(instance + 1).map_or(self.rows.len(), |next| next.first_row as usize);
        self.instances[instance].first_row as usize..end
    }

    /// Whether the header's fields that are constant in every known file are so here.
    pub fn has_usual_constants(&self) -> bool {
        self.constants == [8, 0, 0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{expect_end, hex};

    fn exactly<T: for<'a> BinRead<Args<'a> = ()>>(listing: &str) -> T {
        let bytes = hex(listing);
        let mut cursor = Cursor::new(&bytes[..]);
        let value = read(&mut cursor).unwrap();
        expect_end(&cursor).unwrap();
        value
    }

    #[test]
    fn gameplay_records() {
        let winter: Gameplay = exactly("00 77 FF FF FF FF 00");
        assert_eq!((winter.hidden_in, &winter.routes[..], winter.tag.as_str()), (0x77, &[][..], ""));
        let tagged: Gameplay = exactly("01 00 00 00 FF FF FF FF 41 42 00");
        assert_eq!((tagged.hidden_in, &tagged.routes[..], tagged.tag.as_str()), (0, &[0][..], "AB"));
    }

    #[test]
    fn the_transform_example() {
        let transform: Transform = exactly(
            "FF FF FF FF 00 00 00 C8 42 00 00 48 42 00 00 48 C3 00 00 00 00 00 C0 00 00 00 40 00 00 00 40 00 00 00 00
             00 00 80 3F 00 00 80 3F 00 00 80 3F 00 00 80 3F 00 00 00 00 01 05 00",
        );
        assert_eq!((transform.clip, transform.variant, transform.profile_group), (0xFFFF, 1, 5));
        let placed = crate::axes::transform(transform.axes.map(|axis| axis.map(|half| half.0)), transform.position);
        assert_eq!(placed.transform_point3(glam::DVec3::X), crate::axes::point([100.0, 50.0, -202.0]));
    }

    #[test]
    fn the_instance_example() {
        let instance: Instance = exactly(
            "00 00 00 00 00 00 00 00 09 00 00 00 FF FF FF FF FF 03 00 FF FF FF FF 28 00 00 00 00 01 01 02 7F 7F 00 00",
        );
        assert_eq!((instance.flags, instance.transform, instance.gameplay, instance.first_row), (0, 9, 3, 40));
        assert_eq!(instance.bands, [0, 1, 1, 2, Instance::NOTHING, Instance::NOTHING]);
    }
}
