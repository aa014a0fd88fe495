//! The grid of blocks, and where each kind of model stands in it.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Quat, Vec2, Vec3, vec2};

use super::kit::{BAY, Deck, Kit, STOREY};
use super::world;
use crate::forza::{Instance, Knot, Placement, Template, Track};
use crate::modelling::raised;
use crate::random::Random;

/// From one street to the next. Twelve blocks make 700 m.
pub const PITCH: f32 = 700.0 / 12.0;
const KERB: f32 = 0.12;
/// Modules along one wall of a building.
const BAYS: usize = 4;
/// Barriers round a whole block.
const RAILING_PIECES: usize = 42;

pub struct Streets {
    across: usize,
    /// The middle of each.
    pub blocks: Vec<Vec2>,
}

impl Streets {
    pub fn new(blocks: usize) -> Self {
        let across = (blocks as f64).sqrt().ceil() as usize;
        let centre = |index: usize| (vec2((index % across) as f32, (index / across) as f32) + 0.5) * PITCH;
        Self { across, blocks: (0..blocks).map(centre).collect() }
    }

    pub fn side(&self) -> f32 {
        (self.across as f32 * PITCH).round()
    }

    pub fn fill(&self, track: &mut Track, kit: &Kit) {
        let mut random = Random::new(13);
        let heights = self.raise_buildings(track, &kit.facades, &mut random);
        for (index, asset) in kit.landmarks.iter().enumerate() {
            let building = index % heights.len();
            let offset = vec2(random.spread(5.0), random.spread(5.0));
            let at = world(raised(self.building(building) + offset, heights[building]));
            track.place_by_hand(
                asset,
                Instance { transform: Affine3A::from_translation(at.as_vec3()), ..Instance::default() },
            );
        }
        for (deck, inset) in [(&kit.props, 19.0..21.5), (&kit.trees, 21.0..21.5)] {
            for template in cards(deck) {
                let turn = Vec2::from_angle(FRAC_PI_2 * (random.word() % 4) as f32);
                let offset = turn.rotate(vec2(random.spread(19.0), random.range(inset.start, inset.end)));
                let at = world(raised(*random.pick(&self.blocks) + offset, KERB));
                track.place(template, Placement::new(at, Quat::from_rotation_y(random.angle())));
            }
        }
        self.lay_railings(track, &kit.barriers);
    }

    /// The middle of a building. A block has four.
    fn building(&self, index: usize) -> Vec2 {
        self.blocks[index / 4] + Vec2::from_angle(FRAC_PI_2 * index as f32).rotate(Vec2::splat(9.5))
    }

    /// Adds a storey at a time to any building, until the modules run out. Returns the height of each.
    fn raise_buildings(&self, track: &mut Track, deck: &Deck, random: &mut Random) -> Vec<f32> {
        let mut heights = vec![KERB; 4 * self.blocks.len()];
        for storey in Vec::from_iter(cards(deck)).chunks(4 * BAYS) {
            let building = random.word() as usize % heights.len();
            let tint = random.word() as u8;
            for (bay, &template) in storey.iter().enumerate() {
                let turn = Quat::from_rotation_y(FRAC_PI_2 * (bay / BAYS) as f32);
                let half = BAY * BAYS as f32 / 2.0;
                let offset = turn * Vec3::new(BAY * (bay % BAYS) as f32 - half, 0.0, -half);
                let at = world(raised(self.building(building), heights[building]) + offset);
                track.place(template, Placement { variation: [tint, 0xFF], ..Placement::new(at, turn) });
            }
            heights[building] += STOREY;
        }
        heights
    }

    /// Each block gets an equal share of the pieces, along its rounded kerb.
    fn lay_railings(&self, track: &mut Track, deck: &Deck) {
        let pieces = Vec::from_iter(cards(deck));
        let share = pieces.len().div_ceil(self.blocks.len());
        let kerb = |step: f32| {
            let direction = Vec2::from_angle(step / RAILING_PIECES.max(share) as f32 * TAU);
            direction * 22.7 / direction.powf(8.0).element_sum().powf(0.125)
        };
        for (centre, templates) in self.blocks.iter().zip(pieces.chunks(share)) {
            let knot = |step: usize| Knot {
                position: world(raised(*centre + kerb(step as f32), KERB)),
                along: raised(kerb(step as f32 + 0.1) - kerb(step as f32 - 0.1), 0.0).normalize(),
                up: Vec3::Y,
            };
            let knots = Vec::from_iter((0..=templates.len()).map(knot));
            Placement::chain(&knots).zip(templates).for_each(|(piece, &template)| track.place(template, piece));
        }
    }
}

/// A deck's templates, once for each placement.
fn cards(deck: &Deck) -> impl Iterator<Item = Template> {
    deck.iter().flat_map(|&(template, count)| std::iter::repeat_n(template, count))
}
