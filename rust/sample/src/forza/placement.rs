//! `.pgeo` files: rule-placed models and spline pieces.

use glam::{DVec3, Quat, Vec3};

use super::Gate;
use crate::bytes::Bytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    Barriers,
    Bridges,
    Buildings,
    Bushes,
    CrowdTemplate,
    EvolvingWorld,
    GrassTemplate,
    Infrastructure,
    Props,
    Rocks,
    Signs,
    Smashables,
    Trees,
}

impl Category {
    /// Every category, with its name and the size of its cells in metres.
    pub(super) const ALL: [(Self, &str, u32); 13] = [
        (Self::Barriers, "BARRIERS", 250),
        (Self::Bridges, "BRIDGES", 150),
        (Self::Buildings, "BUILDINGS", 50),
        (Self::Bushes, "BUSHES", 100),
        (Self::CrowdTemplate, "CROWDTEMPLATE", 300),
        (Self::EvolvingWorld, "EVOLVING_WORLD", 500),
        (Self::GrassTemplate, "GRASSTEMPLATE", 75),
        (Self::Infrastructure, "INFRASTRUCTURE", 250),
        (Self::Props, "PROPS", 200),
        (Self::Rocks, "ROCKS", 250),
        (Self::Signs, "SIGNS", 300),
        (Self::Smashables, "SMASHABLES", 100),
        (Self::Trees, "TREES", 125),
    ];

    pub(super) fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    fn cell_size(self) -> u32 {
        Self::ALL[self as usize].2
    }

    /// Whether its files pair each model with a far stand-in.
    pub fn has_impostors(self) -> bool {
        matches!(self, Self::Trees | Self::Bushes)
    }
}

/// An end of a spline piece.
#[derive(Clone, Copy)]
pub struct Knot {
    pub position: DVec3,
    /// The unit direction of travel.
    pub along: Vec3,
    /// Its length scales the model's height.
    pub up: Vec3,
}

#[derive(Clone, Copy)]
pub struct Placement {
    pub position: DVec3,
    /// The unit directions of the model's x and y.
    pub axes: [Vec3; 2],
    pub scale: Vec3,
    /// The tint palette's row, then a value that lights use.
    pub variation: [u8; 2],
    pub variant: u8,
    pub gate: Gate,
    /// The coefficients of the position and of Up.
    pub curve: Option<[Vec3; 8]>,
}

impl Placement {
    pub fn new(position: DVec3, rotation: Quat) -> Self {
        Self {
            position,
            axes: [rotation * Vec3::X, rotation * Vec3::Y],
            scale: Vec3::ONE,
            variation: [0xFF; 2],
            variant: 0,
            gate: Gate::default(),
            curve: None,
        }
    }

    /// A rigid model that stands on a knot with its x along the spline.
    pub fn on(knot: Knot) -> Self {
        Self {
            axes: [knot.along, knot.up.reject_from_normalized(knot.along).normalize()],
            scale: Vec3::splat(knot.up.length()),
            ..Self::new(knot.position.as_vec3().as_dvec3(), Quat::IDENTITY)
        }
    }

    /// Spline pieces from each knot to the next.
    pub fn chain(knots: &[Knot]) -> impl Iterator<Item = Self> {
        knots.windows(2).map(|ends| Self::between(ends[0], ends[1]))
    }

    /// A spline piece. Its ends are rounded to f32 first and its coefficients lie on a lattice on which their sum is
    /// exact, so that it ends precisely where the next piece starts.
    fn between(from: Knot, to: Knot) -> Self {
        let start = from.position.as_vec3();
        let chord = to.position.as_vec3() - start;
        let tangent = |knot: Knot| (knot.along * chord.length() * 65536.0).round() / 65536.0;
        let (leave, arrive) = (tangent(from), tangent(to));
        let (square, cube) = (3.0 * chord - 2.0 * leave - arrive, leave + arrive - 2.0 * chord);
        Self {
            curve: Some([start, leave, square, cube, from.up, to.up - from.up, Vec3::ZERO, Vec3::ZERO]),
            ..Self::on(Knot { along: chord.normalize(), ..from })
        }
    }

    fn write<'a>(&self, out: &'a mut Bytes) -> &'a mut Bytes {
        let words = self.position.to_array().map(position_word);
        out.each(words, Bytes::u32).each(self.axes, Bytes::vec3).vec3(self.scale).u32(0x8080_0000);
        out.raw(&self.variation).raw(&[0xFF; 2]).u32(0).u8(self.variant).u8(0).u16(0);
        out.u32(0).u32(words[0].wrapping_mul(0x9E37_79B9) ^ words[2]).u32(0).u32(0x200)
    }
}

/// Sign and magnitude, with a fraction in 65,535ths.
fn position_word(metres: f64) -> u32 {
    let size = metres.abs();
    u32::from(metres < 0.0) << 31 | (size as u32) << 16 | (size.fract() * 65535.0).round() as u32
}

/// What the placements of one file have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileKey {
    category: Category,
    cell: [i32; 2],
    gate: Gate,
}

pub struct Block<'a> {
    /// The template's name without its ending.
    pub stem: &'a str,
    pub placements: &'a [Placement],
}

impl FileKey {
    pub fn of(category: Category, placement: &Placement) -> Self {
        let cell = (placement.position / f64::from(category.cell_size())).floor().as_ivec3();
        Self { category, cell: [cell.x, cell.z], gate: placement.gate }
    }

    fn stem(&self) -> String {
        let Gate { hidden, route, tag } = self.gate;
        let word = if self.category.has_impostors() { "ulc" } else { "do" };
        let parts = [
            Some(format!("c{}_{}_{word}", self.category.cell_size(), self.category.name())),
            route.map(|route| format!("rt_{route}")),
            (!tag.is_empty()).then(|| tag.replace('[', "_tag_").replace(']', "_")),
            (hidden != 0).then(|| self.gate.mask().to_string()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("_").to_ascii_lowercase()
    }

    /// The path below the track's folder.
    pub fn path(&self) -> String {
        let [x, z] = self.cell;
        format!(r"scene\proc\cellsize\{}\{x}_{z}\{}.pgeo", self.category.cell_size(), self.stem())
    }

    pub fn pgeo(&self, blocks: &[Block]) -> Vec<u8> {
        let positions = blocks.iter().flat_map(|block| block.placements).map(|placed| placed.position.as_vec3());
        let (low, high) = positions.fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let impostors = if self.category.has_impostors() { blocks } else { &[] };
        let route = self.gate.route.map(|route| route.to_string()).unwrap_or_default();
        Bytes::of(|out| {
            out.str32(&format!("{}_cellx{}z{}_section0", self.stem(), self.cell[0], self.cell[1]));
            out.u32(0).u32(13).u32(15).vec3(low).f32(0.0).vec3(high).f32(1.0);
            out.str32(self.category.name()).f32(2.5).str32(&route).str32(self.gate.tag).u8(self.gate.mask()).zeros(7);
            out.list(impostors.iter().enumerate(), |out, (index, block)| {
                let range = [index, 0, block.placements.len()];
                out.u32(0).u32(super::path_hash(block.stem)).each([range, range].concat(), Bytes::size)
            });
            out.list(impostors, |out, block| block.write(out, &impostor_name(block.stem)));
            out.list(blocks, |out, block| block.write(out, &template_name(self.category, block.stem))).u32(0)
        })
    }
}

pub fn template_name(category: Category, stem: &str) -> String {
    format!("{stem}_3D{}", if category == Category::GrassTemplate { "_HIGH" } else { "" })
}

pub fn impostor_name(stem: &str) -> String {
    format!("{stem}_impostor")
}

impl Block<'_> {
    fn write<'a>(&self, out: &'a mut Bytes, name: &str) -> &'a mut Bytes {
        let sentinel = std::array::from_fn(|vector| Vec3::splat(-990.0 - vector as f32));
        let curved = if self.placements.iter().any(|placed| placed.curve.is_some()) { self.placements } else { &[] };
        out.str32(name).list(self.placements, |out, placed| placed.write(out));
        out.list(curved, |out, placed| out.each(placed.curve.unwrap_or(sentinel), Bytes::vec3));
        out.u32(1).str32(&self.stem.to_ascii_uppercase()).u32(0).size(self.placements.len())
    }
}

#[cfg(test)]
mod tests {
    use glam::{dvec3, vec3};

    use super::*;
    use crate::bytes::hex;

    #[test]
    fn positions_match_the_worked_examples() {
        assert_eq!(position_word(-5875.23047), 0x96F3_3B00);
        assert_eq!(position_word(100.500008), 0x0064_8000);
    }

    #[test]
    fn a_block_matches_the_worked_example() {
        let zero = Vec3::ZERO;
        let placement = Placement {
            axes: [Vec3::Z, Vec3::Y],
            variant: 2,
            curve: Some([vec3(-10.25, 100.0, 20.0), 4.0 * Vec3::Z, 0.5 * Vec3::X, zero, Vec3::Y, zero, zero, zero]),
            ..Placement::new(dvec3(-10.25, 100.0, 20.0), Quat::IDENTITY)
        };
        let mut written = Bytes::of(|out| Block { stem: "wall", placements: &[placement] }.write(out, "wall_3D"));
        // The example has a frame and a random word of its own.
        written[77] = 7;
        written[83..87].copy_from_slice(&hex("78 56 34 12"));
        let zeros = "00 ".repeat(12);
        let expected = format!(
            "07 00 00 00 77 61 6C 6C 5F 33 44 01 00 00 00 00 40 0A 80 00 00 64 00 00 00 14 00
            00 00 00 00 00 00 00 00 00 00 80 3F 00 00 00 00 00 00 80 3F 00 00 00 00 00 00 80 3F 00 00 80 3F 00 00 80 3F
            00 00 80 80 FF FF FF FF 00 00 00 00 02 00 07 00 00 00 00 00 78 56 34 12 00 00 00 00 00 02 00 00 01 00 00 00
            00 00 24 C1 00 00 C8 42 00 00 A0 41 00 00 00 00 00 00 00 00 00 00 80 40 00 00 00 3F 00 00 00 00 00 00 00 00
            {zeros} 00 00 00 00 00 00 80 3F 00 00 00 00 {zeros} {zeros} {zeros}
            01 00 00 00 04 00 00 00 57 41 4C 4C 00 00 00 00 01 00 00 00"
        );
        assert_eq!(written, hex(&expected));
    }

    #[test]
    fn a_piece_ends_exactly_on_its_rounded_knot() {
        let knot = |position, along: Vec3| Knot { position, along: along.normalize(), up: Vec3::Y };
        let to = knot(dvec3(6403.7771, 412.3456, -8190.1234), vec3(0.7, 0.08, 0.3));
        let curve = Placement::between(knot(dvec3(6400.1234, 412.0123, -8191.4321), Vec3::X), to).curve.unwrap();
        let end: DVec3 = curve[..4].iter().map(|coefficient| coefficient.as_dvec3()).sum();
        assert_eq!(end, to.position.as_vec3().as_dvec3());
    }
}
