//! Cutting a decal along the edges of the ground, so that every face lies exactly parallel to the one under it.

use std::ops::Range;

use glam::{DMat2, DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use super::sheet::Sheet;
use crate::ground::{Facet, Ground};
use crate::mesh::area;

/// Vertices this close, in metres, are one.
const WELD: f64 = 1e-4;
/// A new vertex is compared with this many of the latest.
const WELD_MEMORY: usize = 48;
/// Smaller overlaps than this, in square metres, are only edges that touch.
const SPECK: f64 = 1e-7;
/// Paint this far above the ground, in metres, or less, lies on it.
const HIGHEST_PAINT: f64 = 0.06;
/// This share of a decal may be lost in the cracks of the ground without a warning.
const CRACKS: f64 = 0.01;

/// How much of a decal found ground.
#[derive(Default, Clone, Copy, PartialEq)]
pub(super) enum Landing {
    Whole,
    Partial,
    #[default]
    Missed,
}

/// A decal on the ground, before it is lifted.
#[derive(Default)]
pub(super) struct Draped {
    pub vertices: Vec<(DVec3, Vec2)>,
    pub corners: Vec<usize>,
    /// The corners and the normal of each.
    pub faces: Vec<(Range<usize>, Vec3)>,
    /// The direction of its lift.
    pub up: DVec3,
    pub landing: Landing,
    /// The lowest and the highest lift of each piece of the ground's own paint that it overlaps.
    pub paint: Vec<[f64; 2]>,
}

impl Draped {
    fn add_face(&mut self, corners: impl IntoIterator<Item = (DVec3, Vec2)>, normal: DVec3) {
        let first = self.corners.len();
        for corner in corners {
            let mut recent = (0..self.vertices.len()).rev().take(WELD_MEMORY);
            let known = recent.find(|&vertex| self.vertices[vertex].0.distance_squared(corner.0) < WELD * WELD);
            let vertex = known.unwrap_or_else(|| {
                self.vertices.push(corner);
                self.vertices.len() - 1
            });
            if !self.corners[first..].contains(&vertex) {
                self.corners.push(vertex);
            }
        }
        match self.corners.len() - first {
            ..3 => self.corners.truncate(first),
            count => self.faces.push((first..first + count, normal.as_vec3())),
        }
    }
}

/// Lays a sheet on the ground, `height` above it; or leaves it where it is if there is none.
pub(super) fn drape(sheet: &Sheet, ground: Option<&Ground>, height: f64) -> Draped {
    let mut draped = Draped { up: DVec3::Z, ..Draped::default() };
    let (mut facets, mut polygon, mut pieces) = (Vec::new(), Polygon::default(), Vec::new());
    let (mut parts, mut whole, mut covered) = (Vec::new(), 0.0, 0.0);
    for (cell, ground) in sheet.cells().zip(ground.into_iter().cycle()) {
        let (quad, level) =
            (cell.map(|(corner, _)| corner.xy()), cell.iter().map(|c| c.0.z).sum::<f64>() / 4.0 - height);
        facets.clear();
        facets.extend(
            ground.facets(quad.into_iter().fold([DVec2::MAX, DVec2::MIN], |[a, b], at| [a.min(at), b.max(at)])),
        );
        pieces.clear();
        for (place, facet) in facets.iter().enumerate() {
            let piece = polygon.clip(&quad, facet);
            if area(piece) > SPECK && Ground::reaches(level, facet.height(centre(piece))) {
                pieces.push((place, piece.to_vec()));
            }
        }
        let solid = || pieces.iter().filter(|(place, _)| !facets[*place].is_paint);
        let top = |point: DVec2| {
            let over = solid().map(|(place, _)| &facets[*place]).filter(|facet| facet.holds(point));
            over.map(|facet| facet.height(point)).reduce(f64::max)
        };
        for (place, piece) in &pieces {
            let facet = &facets[*place];
            if facet.is_paint {
                let middle = centre(piece);
                let probes = std::iter::once(middle).chain(piece.iter().map(|corner| corner.lerp(middle, 0.02)));
                let lifts = probes.filter_map(|point| Some(facet.height(point) - top(point)?));
                let range = lifts.fold([f64::MAX, f64::MIN], |[low, high], lift| [low.min(lift), high.max(lift)]);
                draped.paint.extend(Some(range).filter(|[_, high]| (0.0..HIGHEST_PAINT).contains(high)));
                continue;
            }
            parts.push(piece.clone());
            for (other, _) in solid().filter(|(other, _)| other != place) {
                // Of two copies of one surface, as seasons have, the first is on top.
                polygon.subtract(&mut parts, facet, &facets[*other], if other < place { -WELD } else { WELD });
            }
            for part in parts.drain(..) {
                covered += area(&part);
                let corners = part.iter().map(|&at| (at.extend(facet.height(at) + height), uv_at(&cell, at)));
                draped.add_face(corners, facet.normal);
            }
        }
        whole += area(&quad).abs();
    }
    draped.landing = if covered < whole * (1.0 - CRACKS) { Landing::Partial } else { Landing::Whole };
    if draped.faces.is_empty() {
        draped = Draped { up: sheet.up, landing: Landing::Missed, ..Draped::default() };
        for cell in sheet.cells() {
            draped.add_face(cell, (cell[2].0 - cell[0].0).cross(cell[3].0 - cell[1].0).normalize_or(sheet.up));
        }
    }
    draped
}

fn centre(polygon: &[DVec2]) -> DVec2 {
    polygon.iter().sum::<DVec2>() / polygon.len() as f64
}

/// Room for clipping, kept from one triangle to the next.
#[derive(Default)]
struct Polygon {
    points: Vec<DVec2>,
    spare: Vec<DVec2>,
}

impl Polygon {
    /// The part of a quad that lies over a facet, anticlockwise.
    fn clip(&mut self, quad: &[DVec2; 4], facet: &Facet) -> &[DVec2] {
        self.points.clear();
        self.points.extend(quad);
        if area(quad) < 0.0 {
            self.points.reverse();
        }
        (0..3).for_each(|edge| self.keep(|point| facet.inside(edge, point)));
        &self.points
    }

    /// Cuts away the side of a line on which `inside` is negative.
    fn keep(&mut self, inside: impl Fn(DVec2) -> f64) {
        self.spare.clear();
        for (index, &to) in self.points.iter().enumerate() {
            let from = self.points[index.checked_sub(1).unwrap_or(self.points.len() - 1)];
            let [before, after] = [from, to].map(&inside);
            if (before < 0.0) != (after < 0.0) {
                self.spare.push(from.lerp(to, before / (before - after)));
            }
            self.spare.extend((after >= 0.0).then_some(to));
        }
        std::mem::swap(&mut self.points, &mut self.spare);
    }

    /// Takes from convex parts of a facet all that lies under another, where that is higher by `margin` or more.
    fn subtract(&mut self, parts: &mut Vec<Vec<DVec2>>, facet: &Facet, cover: &Facet, margin: f64) {
        let hidden = |side: usize, point: DVec2| match side {
            0..3 => cover.inside(side, point),
            _ => cover.height(point) - facet.height(point) - margin,
        };
        for index in (0..parts.len()).rev() {
            if (0..4).any(|side| parts[index].iter().all(|&point| hidden(side, point) <= 0.0)) {
                continue;
            }
            self.points.clone_from(&parts[index]);
            (0..4).for_each(|side| self.keep(|point| hidden(side, point)));
            if area(&self.points) <= SPECK {
                continue;
            }
            let whole = parts.swap_remove(index);
            for outside in 0..4 {
                self.points.clone_from(&whole);
                (0..outside).for_each(|side| self.keep(|point| hidden(side, point)));
                self.keep(|point| -hidden(outside, point));
                if area(&self.points) > SPECK {
                    parts.push(self.points.clone());
                }
            }
        }
    }
}

/// The UV at a point of a cell, by inverting its bilinear map.
fn uv_at(cell: &[(DVec3, Vec2); 4], point: DVec2) -> Vec2 {
    let [a, b, c, d] = cell.map(|(corner, _)| corner.xy() - point);
    let mut at = DVec2::splat(0.5);
    for _ in 0..4 {
        let (right, left) = (a.lerp(b, at.x), d.lerp(c, at.x));
        let (miss, slopes) = (right.lerp(left, at.y), DMat2::from_cols((b - a).lerp(c - d, at.y), left - right));
        let Some(inverse) = slopes.try_inverse().filter(|_| miss.length_squared() > 1e-12) else { break };
        at = (at - inverse * miss).clamp(DVec2::ZERO, DVec2::ONE);
    }
    let Vec2 { x, y } = at.as_vec2();
    cell[0].1.lerp(cell[1].1, x).lerp(cell[3].1.lerp(cell[2].1, x), y)
}
