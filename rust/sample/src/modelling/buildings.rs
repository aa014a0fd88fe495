//! Timber-framed buildings with tiled roofs. Each stands on the origin with its front towards -z.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, Vec3, vec2, vec3};

use super::{Mesh, Vertex, raised};
use crate::random::{Random, mix};

const STOREY: f32 = 2.8;
const BAY: f32 = 1.8;

/// A building's meshes, by what they are made of.
#[derive(Default)]
pub struct Building {
    pub footing: Mesh,
    pub plaster: Mesh,
    pub boards: Mesh,
    pub frame: Mesh,
    pub tiles: Mesh,
    pub windows: Mesh,
    pub glass: Mesh,
    pub stains: Mesh,
}

#[derive(Clone, Copy)]
pub struct Roof {
    /// Half the size at the eaves, in x and z.
    pub eaves: Vec2,
    /// Half the size at the top. A ridge has no z, and a gabled roof has the x of its eaves.
    pub top: Vec2,
    pub rise: f32,
    /// How far the corners sweep up.
    pub sweep: f32,
}

#[derive(Clone, Copy)]
pub struct House {
    /// The width and depth in bays.
    pub bays: [usize; 2],
    pub storeys: usize,
    pub hipped: bool,
    pub shop: bool,
}

impl House {
    pub fn half(self) -> Vec2 {
        vec2(self.bays[0] as f32, self.bays[1] as f32) * BAY / 2.0
    }

    pub fn build(self, seed: u32) -> Building {
        let (mut building, mut random, half) = (Building::default(), Random::new(seed), self.half());
        building.footing.add(Mesh::cuboid(raised(-half - 0.12, -2.0), raised(half + 0.12, 0.3)));
        for storey in 0..self.storeys {
            let floor = 0.3 + STOREY * storey as f32;
            let inset = half - 0.45 * storey as f32;
            building.storey(inset, floor, self.shop && storey == 0, &mut random);
            if storey + 1 < self.storeys {
                building
                    .roof(Roof { eaves: inset + 0.9, top: inset - 0.45, rise: 0.65, sweep: 0.0 }, floor + STOREY - 0.2);
                continue;
            }
            let (eaves, top) = (inset + 0.9, floor + STOREY);
            let ridge = if self.hipped { eaves.x - eaves.y * 0.8 } else { eaves.x };
            let rise = eaves.y * if self.storeys == 1 { 0.62 } else { 0.5 };
            building.roof(Roof { eaves, top: vec2(ridge, 0.0), rise, sweep: 0.08 }, top - 0.25);
            if !self.hipped {
                let gable =
                    [vec3(inset.x, top, -inset.y), vec3(inset.x, top + rise - 0.5, 0.0), vec3(inset.x, top, inset.y)];
                building
                    .plaster
                    .add([0.0, 2.0].map(|turns| Mesh::polygon(&gable).turned(turns * FRAC_PI_2)).into_iter().collect());
            }
        }
        building
    }
}

/// For each side of a rectangle, its turn from the front, and the half size as seen from that side.
fn sides(half: Vec2) -> [(f32, Vec2); 4] {
    [0, 1, 2, 3].map(|side| (side as f32 * FRAC_PI_2, if side % 2 == 0 { half } else { vec2(half.y, half.x) }))
}

impl Building {
    /// Four walls of plaster over boards, with posts between their bays.
    pub fn storey(&mut self, half: Vec2, floor: f32, shop: bool, random: &mut Random) {
        self.plaster.add(Mesh::cuboid(raised(-half, floor), raised(half, floor + STOREY)));
        self.boards.add(Mesh::cuboid(raised(-half - 0.03, floor), raised(half + 0.03, floor + 0.9)));
        for height in [0.9, 2.15] {
            self.frame
                .add(Mesh::cuboid(raised(-half - 0.06, floor + height), raised(half + 0.06, floor + height + 0.1)));
        }
        for (turn, Vec2 { x: width, y: depth }) in sides(half) {
            let bays = (2.0 * width / BAY).round();
            let panel = |x: f32, low: f32, high: f32, proud: f32| {
                let centre = vec3(x + width / bays, floor + (low + high) / 2.0, -depth - proud);
                Mesh::card(centre, Vec3::X * (width / bays - 0.07), Vec3::Y * (high - low) / 2.0).turned(turn)
            };
            for bay in 0..bays as usize {
                let x = width * (2.0 * bay as f32 / bays - 1.0);
                self.frame.add(
                    Mesh::cuboid([x - 0.08, floor, -depth - 0.08], [x + 0.08, floor + STOREY, -depth + 0.08])
                        .turned(turn),
                );
                let at_street = turn == 0.0 && floor < 1.0;
                if at_street && (shop || bay == 1) {
                    self.windows.add(panel(x, 0.05, 2.15, 0.07));
                    if shop {
                        self.glass.add(panel(x, 0.05, 2.15, 0.1));
                    }
                } else if random.chance(if width > depth { 0.65 } else { 0.35 }) {
                    self.windows.add(panel(x, 1.0, 2.15, 0.03));
                } else if random.chance(0.6) {
                    self.stains.add(panel(x, 1.0, 2.15, 0.0022));
                }
            }
        }
    }

    /// Tiles that sag from the top to the eaves, over a timber soffit, with a roll along each ridge.
    pub fn roof(&mut self, roof: Roof, eaves_height: f32) {
        const THICKNESS: f32 = 0.16;
        for ((turn, eaves), (_, top)) in sides(roof.eaves).into_iter().zip(sides(roof.top)) {
            if eaves.y == top.y {
                continue;
            }
            let point = |across: f32, up: f32| {
                let half = eaves.lerp(top, up);
                let sweep = roof.sweep * across.abs().powi(3) * (1.0 - up).powi(2);
                vec3(half.x * across, eaves_height + roof.rise * up * mix(0.7, 1.0, up) + sweep, -half.y)
            };
            let slope = vec2(eaves.y - top.y, roof.rise).length();
            let across = |column: usize| column as f32 / 3.0 - 1.0;
            let tiles = Mesh::grid(4, 7, |row, column| {
                let at = point(across(column), row as f32 / 3.0);
                Vertex::new(at, Vec3::Y, vec2(at.x, -slope * row as f32 / 3.0))
            });
            let tiles = tiles.smoothed().turned(turn);
            self.frame.add(tiles.clone().flipped().moved(Vec3::NEG_Y * THICKNESS));
            self.tiles.add(tiles);
            let edge = |side: f32| (0..4).map(move |row| point(side, row as f32 / 3.0));
            let rim: Vec<_> =
                edge(-1.0).rev().chain((1..6).map(|column| point(across(column), 0.0))).chain(edge(1.0)).collect();
            for ends in rim.windows(2) {
                let drop = Vec3::Y * THICKNESS;
                self.frame.add(Mesh::polygon(&[ends[0], ends[1], ends[1] - drop, ends[0] - drop]).turned(turn));
            }
            let gabled = eaves.x == top.x;
            for side in [1.0, -1.0].into_iter().take(if gabled { 2 } else { 1 }) {
                self.tiles.add(Mesh::tube(&edge(side).map(|at| (at, 0.13)).collect::<Vec<_>>(), 5).turned(turn));
            }
        }
        if roof.top.y == 0.0 {
            let (reach, top) = (roof.top.x + 0.12, eaves_height + roof.rise);
            self.tiles.add(Mesh::cuboid([-reach, top - 0.1, -0.16], [reach, top + 0.26, 0.16]));
        }
    }
}
