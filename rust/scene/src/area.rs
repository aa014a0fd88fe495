//! The ground that an import covers.

use std::fmt;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rstar::{AABB, PointDistance, RTree, primitives};

use crate::Region;

type Segment = primitives::Line<[f64; 2]>;

/// A line on the map, such as a race's.
#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    /// The name shown to the user.
    pub name: String,
    /// At least two points, in absolute metres.
    pub points: Vec<DVec3>,
    /// Whether the last point leads back to the first.
    pub closed: bool,
}

impl Line {
    /// Its length in metres.
    pub fn length(&self) -> f64 {
        pairs(&self.points, self.closed).map(|(a, b)| a.distance(b)).sum()
    }

    /// The smallest box round it.
    pub fn bounds(&self) -> Region {
        Region::around(self.points.iter().map(|point| point.xy()))
    }
}

#[derive(Debug, Clone)]
enum Shape {
    Box,
    Circle { centre: DVec2, radius: f64 },
    Corridor { line: Arc<RTree<Segment>>, half_width: f64 },
    Boxes(Vec<Region>),
    Outline(Vec<DVec2>),
}

/// A shape on the ground plan, in absolute metres east and north. It displays as a phrase, such as "the region from
/// (0, 0) to (9, 9)".
#[derive(Debug, Clone)]
pub struct Area {
    shape: Shape,
    bounds: Region,
    middle: DVec2,
    phrase: String,
}

impl Area {
    fn new(shape: Shape, bounds: Region, phrase: String) -> Self {
        Self { shape, bounds, middle: bounds.centre(), phrase }
    }

    /// All within `radius` of `centre`, which is called `name`.
    pub fn circle(name: &str, centre: DVec2, radius: f64) -> Self {
        let bounds = Region::around([centre]).grown(radius);
        Self::new(Shape::Circle { centre, radius }, bounds, format!("the {radius:.0} m round {name}"))
    }

    /// All within half of `width` of a line.
    pub fn corridor(line: &Line, width: f64) -> Self {
        let segments = pairs(&line.points, line.closed).map(|(a, b)| [a, b].map(|end| end.xy().to_array()));
        // A segment of no length has no direction to measure along.
        let segments = segments.filter(|[a, b]| a != b).map(|[a, b]| Segment::new(a, b)).collect();
        let shape = Shape::Corridor { line: Arc::new(RTree::bulk_load(segments)), half_width: width / 2.0 };
        Self::new(shape, line.bounds().grown(width / 2.0), format!("the {width:.0} m corridor of {}", line.name))
    }

    /// Several boxes, which `phrase` names.
    pub fn boxes(phrase: String, boxes: Vec<Region>) -> Self {
        let bounds = Region::around(boxes.iter().flat_map(|one| [one.min, one.max]));
        Self::new(Shape::Boxes(boxes), bounds, phrase)
    }

    /// The inside of a polygon.
    pub fn outline(name: &str, corners: Vec<DVec2>) -> Self {
        let bounds = Region::around(corners.iter().copied());
        Self::new(Shape::Outline(corners), bounds, format!("the outline of {name}"))
    }

    /// The part of it inside a box. Distances are still measured from the middle of the whole.
    pub fn within(self, region: Region) -> Self {
        let min = self.bounds.min.max(region.min);
        let bounds = Region { min, max: self.bounds.max.min(region.max).max(min) };
        Self { bounds, phrase: format!("{} from {region}", self.phrase), ..self }
    }

    /// The smallest box round it.
    pub fn bounds(&self) -> Region {
        self.bounds
    }

    /// Whether a point lies in it.
    pub fn contains(&self, point: DVec2) -> bool {
        self.meets(point, point)
    }

    /// Whether it shares a point with the closed box from `min` to `max`.
    pub fn meets(&self, min: DVec2, max: DVec2) -> bool {
        if !self.bounds.meets(min, max) || self.bounds.min.cmpge(self.bounds.max).any() {
            return false;
        }
        let (min, max) = (min.max(self.bounds.min), max.min(self.bounds.max));
        match &self.shape {
            Shape::Box => true,
            Shape::Circle { centre, radius } => from_box(*centre, min, max) <= *radius,
            Shape::Corridor { line, half_width } => gaps(line, min, max, *half_width).any(|gap| gap <= *half_width),
            Shape::Boxes(boxes) => boxes.iter().any(|one| one.meets(min, max)),
            Shape::Outline(corners) => {
                encloses(corners, min) || pairs(corners, true).any(|(a, b)| crosses_box(a, b, min, max))
            }
        }
    }

    /// Whether a short straight segment meets it. One that passes within a metre or so may count.
    pub fn meets_segment(&self, from: DVec2, to: DVec2) -> bool {
        let meets = |a: DVec2, b: DVec2| self.meets(a.min(b), a.max(b));
        let parts = from.distance(to).ceil().clamp(1.0, 256.0);
        let at = |part: u32| from.lerp(to, f64::from(part) / parts);
        meets(from, to) && (0..parts as u32).any(|part| meets(at(part), at(part + 1)))
    }

    /// How near the box from `min` to `max` comes to the line of a corridor, or else to the middle.
    pub fn distance(&self, min: DVec2, max: DVec2) -> f64 {
        let Shape::Corridor { line, .. } = &self.shape else { return from_box(self.middle, min, max) };
        let centre = min.midpoint(max).to_array();
        let nearest = centre.iter().all(|value| value.is_finite()).then(|| line.nearest_neighbor(centre)).flatten();
        let at_most = nearest.map_or(0.0, |segment| segment.distance_2(&centre).sqrt());
        if min == max { at_most } else { gaps(line, min, max, at_most).fold(at_most, f64::min) }
    }
}

impl From<Region> for Area {
    fn from(region: Region) -> Self {
        Self::new(Shape::Box, region, format!("the region from {region}"))
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.phrase)
    }
}

fn pairs<T: Copy>(points: &[T], closed: bool) -> impl Iterator<Item = (T, T)> {
    let following = points.iter().skip(1).chain(points.first().filter(|_| closed));
    points.iter().copied().zip(following.copied())
}

fn from_box(point: DVec2, min: DVec2, max: DVec2) -> f64 {
    point.distance(point.max(min).min(max))
}

/// The distances from a box to the segments that may lie within `reach` of it.
fn gaps(line: &RTree<Segment>, min: DVec2, max: DVec2, reach: f64) -> impl Iterator<Item = f64> {
    let around = AABB::from_corners((min - reach).to_array(), (max + reach).to_array());
    line.locate_in_envelope_intersecting(around).map(move |segment| {
        let (a, b) = (DVec2::from(segment.from), DVec2::from(segment.to));
        if crosses_box(a, b, min, max) {
            return 0.0;
        }
        // Two convex shapes that are apart come nearest at a corner of one of them.
        let corners = [[min.x, min.y], [max.x, min.y], [min.x, max.y], [max.x, max.y]];
        let from_corners = corners.iter().map(|corner| segment.distance_2(corner).sqrt());
        from_corners.fold(from_box(a, min, max).min(from_box(b, min, max)), f64::min)
    })
}

fn crosses_box(a: DVec2, b: DVec2, min: DVec2, max: DVec2) -> bool {
    let (normal, half) = ((b - a).perp(), (max - min) / 2.0);
    let boxes_meet = a.min(b).cmple(max).all() && a.max(b).cmpge(min).all();
    boxes_meet && normal.dot(min + half - a).abs() <= normal.abs().dot(half)
}

/// By the parity of the edges that pass east of the point.
fn encloses(corners: &[DVec2], point: DVec2) -> bool {
    let passes_east = |&(a, b): &(DVec2, DVec2)| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
    };
    pairs(corners, true).filter(passes_east).count() % 2 == 1
}

#[cfg(test)]
mod tests {
    use glam::{dvec2, dvec3};

    use super::*;

    fn corner(closed: bool) -> Line {
        let points = vec![DVec3::ZERO, DVec3::ZERO, dvec3(400.0, 0.0, 0.0), dvec3(400.0, 300.0, 0.0)];
        Line { name: "Corner".into(), points, closed }
    }

    #[test]
    fn a_corridor_follows_its_segments_and_closes_only_on_a_circuit() {
        let [open, closed] = [false, true].map(|closed| Area::corridor(&corner(closed), 20.0));
        assert!(open.contains(dvec2(200.0, 9.9)) && !open.contains(dvec2(200.0, 10.1)));
        assert!(open.contains(dvec2(-5.9, -8.0)) && !open.contains(dvec2(-6.1, -8.0)));
        assert!(closed.contains(dvec2(200.0, 150.0)) && !open.contains(dvec2(200.0, 150.0)));
        assert_eq!([false, true].map(|closed| corner(closed).length()), [700.0, 1200.0]);
    }

    #[test]
    fn a_box_is_as_far_from_a_line_as_its_nearest_point() {
        let area = Area::corridor(&corner(true), 20.0);
        assert_eq!(area.distance(dvec2(100.0, -50.0), dvec2(110.0, 50.0)), 0.0);
        assert_eq!(area.distance(dvec2(430.0, -900.0), dvec2(900.0, -40.0)), 50.0);
        // The corner (100, 200) is |3 × 100 − 4 × 200| ÷ 5 from the diagonal.
        assert!((area.distance(dvec2(0.0, 200.0), dvec2(100.0, 300.0)) - 100.0).abs() < 1e-9);
        assert!(!area.meets(dvec2(0.0, 200.0), dvec2(100.0, 300.0)));
    }

    #[test]
    fn a_circle_misses_the_corners_of_its_box() {
        let area = Area::circle("Here", dvec2(10.0, 10.0), 5.0);
        assert!(area.meets(dvec2(13.0, 14.0), dvec2(20.0, 20.0)) && !area.meets(dvec2(14.0, 14.0), dvec2(20.0, 20.0)));
    }

    #[test]
    fn an_outline_may_be_concave() {
        let ell = [(0, 0), (9, 0), (9, 3), (3, 3), (3, 9), (0, 9)].map(|(x, y)| dvec2(x.into(), y.into()));
        let area = Area::outline("Ell", ell.into());
        assert!(area.contains(dvec2(1.0, 8.0)) && !area.meets(dvec2(4.0, 4.0), dvec2(8.0, 8.0)));
        assert!(area.meets(dvec2(4.0, 2.0), dvec2(8.0, 8.0)) && area.meets(dvec2(-9.0, -9.0), dvec2(99.0, 99.0)));
    }

    #[test]
    fn a_box_cuts_an_area_and_leaves_its_middle() {
        let circle = || Area::circle("Here", DVec2::ZERO, 10.0);
        let east = circle().within(Region::between(dvec2(5.0, -99.0), dvec2(99.0, 99.0)));
        assert!(east.contains(dvec2(6.0, 0.0)) && !east.contains(dvec2(4.0, 0.0)));
        assert_eq!(east.distance(dvec2(6.0, 0.0), dvec2(7.0, 0.0)), 6.0);
        let apart = circle().within(Region::between(dvec2(50.0, 0.0), dvec2(60.0, 9.0)));
        assert!(!apart.meets(dvec2(-99.0, -99.0), dvec2(99.0, 99.0)));
    }
}
