//! Cutting a decal along the edges of the ground, so that every face lies exactly parallel to the one under it.

use std::ops::Range;

use glam::{DMat2, DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use super::sheet::Sheet;
use crate::ground::{Facet, Ground};

/// Vertices this close, in metres, are one.
const WELD: f64 = 1e-4;
/// A new vertex is compared with this many of the latest.
const WELD_MEMORY: usize = 48;
/// Smaller overlaps than this, in square metres, are only edges that touch.
const SPECK: f64 = 1e-7;
/// Paint this far above the ground, in metres, or less, lies on it.
const HIGHEST_PAINT: f64 = 0.06;

/// A decal on the ground, before it is lifted.
#[derive(Default)]
pub(super) struct Draped {
    pub vertices: Vec<(DVec3, Vec2)>,
    pub corners: Vec<usize>,
    /// The corners and the normal of each.
    pub faces: Vec<(Range<usize>, Vec3)>,
    /// The direction of its lift.
    pub up: DVec3,
    /// Whether it found any ground.
    pub landed: bool,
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
            if crate::mesh::area(piece) > SPECK && Ground::reaches(level, facet.height(centre(piece))) {
                pieces.push((place, piece.to_vec()));
            }
        }
        let solid = || pieces.iter().filter(|(place, _)| !facets[*place].is_paint);
        // The highest ground over a point. Of two copies of one surface, as seasons have, it is the first.
        let top = |point: DVec2| {
            let over = solid().filter(|(place, _)| facets[*place].holds(point));
            let heights = over.map(|(place, _)| (*place, facets[*place].height(point)));
            heights.reduce(|best, next| if next.1 > best.1 + WELD { next } else { best })
        };
        for (place, piece) in &pieces {
            let (facet, middle) = (&facets[*place], centre(piece));
            let mut probes = std::iter::once(middle).chain(piece.iter().map(|corner| corner.lerp(middle, 0.02)));
            if facet.is_paint {
                let lifts = probes.filter_map(|point| Some(facet.height(point) - top(point)?.1));
                let range = lifts.fold([f64::MAX, f64::MIN], |[low, high], lift| [low.min(lift), high.max(lift)]);
                draped.paint.extend(Some(range).filter(|[_, high]| (0.0..HIGHEST_PAINT).contains(high)));
            } else if probes.any(|point| top(point).is_none_or(|(best, _)| best == *place)) {
                let corners = piece.iter().map(|&at| (at.extend(facet.height(at) + height), uv_at(&cell, at)));
                draped.add_face(corners, facet.normal);
            }
        }
    }
    draped.landed = !draped.faces.is_empty();
    if !draped.landed {
        draped = Draped { up: sheet.up, ..Draped::default() };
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
        if crate::mesh::area(quad) < 0.0 {
            self.points.reverse();
        }
        for edge in 0..3 {
            self.spare.clear();
            for (index, &to) in self.points.iter().enumerate() {
                let from = self.points[index.checked_sub(1).unwrap_or(self.points.len() - 1)];
                let [before, after] = [from, to].map(|point| facet.inside(edge, point));
                if (before < 0.0) != (after < 0.0) {
                    self.spare.push(from.lerp(to, before / (before - after)));
                }
                self.spare.extend((after >= 0.0).then_some(to));
            }
            std::mem::swap(&mut self.points, &mut self.spare);
        }
        &self.points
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
