//! `.pgeo`: rule-placed instances, with a curve for each spline piece.

use binrw::BinRead;

use super::{List, Parsed, Skipped, parse_whole, str32};

/// The fields that are enough to decide whether a file is wanted.
#[derive(BinRead, Debug, Clone)]
#[allow(dead_code)]
pub struct Header {
    label: Skipped<1>,
    /// 0 ordinary, 2 crowd, 5 crowd spline.
    #[br(assert(matches!(kind, 0 | 2 | 5), "placement kind {kind} is unknown"))]
    pub kind: u32,
    #[br(if(kind == 5))]
    crowd_word: u32,
    #[br(assert(versions == [13, 15], "placement version {}.{} is unknown; only 13.15 can be read", versions[0], versions[1]))]
    versions: [u32; 2],
    /// With `max`, a box round every position.
    pub min: [f32; 4],
    /// See `min`.
    pub max: [f32; 4],
    /// Selects the template library.
    #[br(parse_with = str32)]
    pub category: String,
    unknown: f32,
    /// Route ids joined by semicolons, or nothing.
    #[br(parse_with = str32)]
    pub route: String,
    /// A gameplay tag, or nothing.
    #[br(parse_with = str32)]
    pub tag: String,
    /// Bit `s` set means hidden in season `s`.
    pub hidden_in: u8,
    zeros: [u8; 7],
}

/// A file of any kind, without what is never drawn.
#[derive(BinRead, Debug)]
#[allow(dead_code)]
pub struct Placements {
    /// See [`Header`].
    pub header: Header,
    ranges: Skipped<32>,
    far_stand_ins: List<(Skipped<1>, Skipped<80>, Skipped<96>, List<SourceRange>)>,
    /// The real models.
    pub blocks: List<Block>,
    closing_zero: u32,
    #[br(if(header.kind == 5))]
    crowd_splines: Option<List<CrowdSpline>>,
}

/// A file with all its records.
#[derive(BinRead, Debug)]
#[allow(dead_code)]
pub struct Whole {
    /// See [`Header`].
    pub header: Header,
    /// Of unknown use.
    pub ranges: Skipped<32>,
    /// The far stand-ins, and the real models.
    pub lists: [List<Block>; 2],
    closing_zero: u32,
    /// The lines that crowds walk along.
    #[br(if(header.kind == 5))]
    pub crowd_splines: Option<List<CrowdSpline>>,
}

type CrowdSpline = (Skipped<1>, [f32; 10], Skipped<80>, Skipped<4>, Skipped<4>);
type SourceRange = (Skipped<1>, u64);

/// The placements of one template.
#[derive(BinRead, Debug)]
#[br(assert(curves.is_empty() || curves.len() == instances.len(), "a block has curves for only some instances"))]
#[allow(dead_code)]
pub struct Block {
    /// The template's name.
    #[br(parse_with = str32)]
    pub name: String,
    /// Rigid placements.
    pub instances: List<Instance>,
    /// None, or one for each instance.
    pub curves: List<Curve>,
    /// The placement templates that made its records.
    pub sources: List<SourceRange>,
}

/// One placement, 80 bytes.
#[derive(BinRead, Debug, Clone, Copy)]
#[allow(dead_code)]
pub struct Instance {
    /// Absolute metres.
    #[br(map = |words: [u32; 3]| words.map(fixed_point))]
    pub position: [f64; 3],
    /// The direction of the model's x axis.
    pub x_axis: [f32; 3],
    /// The direction of the model's y axis.
    pub y_axis: [f32; 3],
    /// Along the model's axes; often not uniform.
    pub scale: [f32; 3],
    constant: u32,
    /// The palette row, a per-piece value, and two that only fake rooms use.
    pub variation: [u8; 4],
    zero: u32,
    /// The row of the model's variant table.
    pub variant: u8,
    /// A place among the frames of the `.pvs`.
    #[br(pad_before = 1)]
    pub frame: u16,
    unused: [u8; 16],
}

/// Polynomial coefficients in absolute metres, 96 bytes.
#[derive(BinRead, Debug, Clone, Copy)]
pub struct Curve {
    /// The position.
    pub path: [[f32; 3]; 4],
    /// The model's y axis.
    pub up: [[f32; 3]; 4],
}

/// Sign and magnitude, with a fraction of 65,535.
fn fixed_point(word: u32) -> f64 {
    let magnitude = f64::from(word >> 16 & 0x7FFF) + f64::from(word & 0xFFFF) / 65_535.0;
    if word >> 31 == 1 { -magnitude } else { magnitude }
}

impl Curve {
    /// Whether it means "this instance has no curve".
    pub fn is_sentinel(&self) -> bool {
        self.path.iter().chain(&self.up).zip(990u16..).all(|(vector, k)| *vector == [-f32::from(k); 3])
    }
}

impl Placements {
    /// Reads a whole file.
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        parse_whole(bytes)
    }

    /// Whether the fields that are constant in every known file are so here.
    pub fn has_usual_constants(&self) -> bool {
        let header = &self.header;
        let mut instances = self.blocks.iter().flat_map(|block| block.instances.iter());
        (header.min[3], header.max[3], header.zeros, self.closing_zero) == (0.0, 1.0, [0; 7], 0)
            && instances.all(|instance| (instance.constant, instance.zero) == (0x8080_0000, 0))
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::format::{hex, parse};

    /// One curved wall.
    pub fn example() -> Vec<u8> {
        hex("04 00 00 00 64 65 6D 6F 00 00 00 00 0D 00 00 00 0F 00 00 00
             00 00 30 C1 00 00 C8 42 00 00 A0 41 00 00 00 00 00 00 20 C1 00 00 C8 42 00 00 A0 41 00 00 80 3F
             08 00 00 00 42 41 52 52 49 45 52 53 00 00 20 40 00 00 00 00 00 00 00 00 88 00 00 00 00 00 00 00
             00 00 00 00 00 00 00 00 01 00 00 00 07 00 00 00 77 61 6C 6C 5F 33 44 01 00 00 00
             00 40 0A 80 00 00 64 00 00 00 14 00 00 00 00 00 00 00 00 00 00 00 80 3F
             00 00 00 00 00 00 80 3F 00 00 00 00 00 00 80 3F 00 00 80 3F 00 00 80 3F
             00 00 80 80 FF FF FF FF 00 00 00 00 02 00 07 00 00 00 00 00 78 56 34 12 00 00 00 00 00 02 00 00
             01 00 00 00 00 00 24 C1 00 00 C8 42 00 00 A0 41 00 00 00 00 00 00 00 00 00 00 80 40
             00 00 00 3F 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
             00 00 00 00 00 00 80 3F 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
             00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
             01 00 00 00 04 00 00 00 57 41 4C 4C 00 00 00 00 01 00 00 00 00 00 00 00")
    }

    #[test]
    fn the_worked_example() {
        assert_eq!(example().len(), 315);
        let file = Placements::parse(&example()).unwrap();
        assert_eq!((file.header.category.as_str(), file.header.hidden_in), ("BARRIERS", 0x88));
        assert_eq!((file.header.min, file.header.max), ([-11.0, 100.0, 20.0, 0.0], [-10.0, 100.0, 20.0, 1.0]));
        let [block] = &file.blocks[..] else { panic!("expected one block") };
        assert_eq!((block.name.as_str(), block.instances[0].variant), ("wall_3D", 2));
        assert_eq!(block.curves[0].path, [[-10.25, 100.0, 20.0], [0.0, 0.0, 4.0], [0.5, 0.0, 0.0], [0.0; 3]]);
        assert!(file.has_usual_constants() && !block.curves[0].is_sentinel());
    }

    #[test]
    fn every_truncation_and_any_extra_byte_is_refused() {
        let bytes = example();
        assert!((0..bytes.len()).all(|size| Placements::parse(&bytes[..size]).is_err()));
        assert!(Placements::parse(&[bytes, vec![0]].concat()).is_err());
    }

    #[test]
    fn position_words() {
        for (bytes, metres) in [("00 3B F3 96", -5875.23047), ("00 80 64 00", 100.500008), ("FF FF 00 00", 1.0)] {
            assert!((fixed_point(parse(&hex(bytes)).unwrap()) - metres).abs() < 5e-6);
        }
    }

    #[test]
    fn the_sentinel_must_match_in_all_its_floats() {
        let floats =
            hex("00 80 77 C4 00 C0 77 C4 00 00 78 C4 00 40 78 C4 00 80 78 C4 00 C0 78 C4 00 00 79 C4 00 40 79 C4");
        let mut bytes: Vec<u8> = floats.chunks(4).flat_map(|float| float.repeat(3)).collect();
        assert!(parse::<Curve>(&bytes).unwrap().is_sentinel());
        bytes[92] = 1;
        assert!(!parse::<Curve>(&bytes).unwrap().is_sentinel());
    }
}
