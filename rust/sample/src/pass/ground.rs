//! One triangulation of all the land, with the road's and the paddies' edges built into it. What covers those areas
//! takes the place of their triangles, so no ground lies under anything and none can poke through.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, vec2};
use rayon::prelude::*;
use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation};

use super::paddies::BANK_HEIGHT;
use super::site::{SIDES, Site, TRACK_BED, WALL_TOP};
use super::{SIZE, inset, landform};
use crate::modelling::{Mesh, Path, Vertex, raised};
use crate::paint::Image;
use crate::random::Random;

/// How far the backdrop reaches beyond the track.
pub const HORIZON: f32 = 6000.0;

#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Open,
    Road,
    Paddy(usize),
}

struct Spot(Vec3, Zone);

impl HasPosition for Spot {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        Point2::new(self.0.x.into(), self.0.z.into())
    }
}

pub struct Ground {
    /// Every triangle, out to the horizon.
    pub whole: Mesh,
    /// Without the road and the paddies.
    pub open: Mesh,
    pub paddy_floors: Vec<Mesh>,
    relief: Image,
}

impl Ground {
    pub fn new(site: &Site) -> Self {
        let (mut spots, mut edges) = (Vec::new(), Vec::new());
        for (line, zone, closed) in break_lines(site) {
            let (first, count) = (spots.len(), line.len());
            edges.extend((0..count - usize::from(!closed)).map(|at| [first + at, first + (at + 1) % count]));
            spots.extend(line.into_iter().map(|at| Spot(at, zone)));
        }
        spots.par_extend(loose_points(site).into_par_iter().map(|at| {
            let height = if inset(at) > -100.0 { site.earthworks(at) } else { landform::height(at) };
            Spot(raised(at, height), Zone::Open)
        }));
        let triangulation =
            ConstrainedDelaunayTriangulation::<Spot>::bulk_load_cdt(spots, edges).expect("the points are finite");
        let vertices = triangulation.vertices().map(|spot| Vertex::new(spot.data().0, Vec3::Y, Vec2::ZERO)).collect();
        let (triangles, zones): (Vec<_>, Vec<_>) = triangulation
            .inner_faces()
            .map(|face| {
                let [a, b, c] = face.vertices();
                let zone = if a.data().1 == b.data().1 && a.data().1 == c.data().1 { a.data().1 } else { Zone::Open };
                ([a, c, b].map(|corner| corner.index() as u32), zone)
            })
            .unzip();
        let whole = Mesh { vertices, triangles }.smoothed();

        let mut open = Mesh { vertices: whole.vertices.clone(), triangles: Vec::new() };
        let mut paddy_floors = vec![Mesh::default(); site.paddies.len()];
        for (&triangle, zone) in whole.triangles.iter().zip(zones) {
            match zone {
                Zone::Open => open.triangles.push(triangle),
                Zone::Paddy(index) => {
                    paddy_floors[index].add(Mesh::polygon(&whole.corners(triangle).map(|at| at.position)))
                }
                Zone::Road => {}
            }
        }
        Self { relief: relief(&whole, Vec2::ZERO, SIZE, SIZE as usize), whole, open, paddy_floors }
    }

    pub fn point(&self, at: Vec2) -> Vec3 {
        raised(at, self.relief.sample(at / SIZE).w)
    }

    pub fn normal(&self, at: Vec2) -> Vec3 {
        self.relief.sample(at / SIZE).truncate()
    }
}

/// A mesh's normals and heights over the square of side `metres` whose south-west corner is `corner`.
pub fn relief(mesh: &Mesh, corner: Vec2, metres: f32, size: usize) -> Image {
    let mut image = Image::paint(size, |_| Vec4::Y);
    for &triangle in &mesh.triangles {
        let corners = mesh.corners(triangle);
        image.triangle(
            corners.map(|at| (at.position.xz() - corner) / metres),
            corners.map(|at| at.normal.extend(at.position.y)),
        );
    }
    image
}

/// Lines that must be edges of the mesh, each with the zone that it bounds and whether it is a loop.
fn break_lines(site: &Site) -> Vec<(Vec<Vec3>, Zone, bool)> {
    let along = |path: &Path, point: &dyn Fn(f32) -> Vec3| {
        (0..path.stations.len()).map(|at| point(at as f32 * Path::STEP)).collect()
    };
    let mut lines = Vec::new();
    for side in SIDES {
        let behind_verge = |at| {
            raised(
                site.road.point(at, side * WALL_TOP).xz(),
                site.verge(at, side).y + site.wall_height(at, side) - 0.05,
            )
        };
        let embankment_foot = |at| {
            let foot = site.railway.point(at, side * (TRACK_BED + 1.8)).xz();
            raised(foot, landform::height(foot))
        };
        lines.push((along(&site.road, &|at| site.verge(at, side)), Zone::Road, false));
        lines.push((along(&site.road, &behind_verge), Zone::Open, false));
        lines.push((along(&site.railway, &|at| site.railway.point(at, side * TRACK_BED)), Zone::Open, false));
        lines.push((along(&site.railway, &embankment_foot), Zone::Open, false));
    }
    for (index, paddy) in site.paddies.iter().enumerate() {
        let at_height = |outline: &[Vec2], height| outline.iter().map(|&at| raised(at, height)).collect();
        lines.push((at_height(&paddy.shore, paddy.level), Zone::Paddy(index), true));
        lines.push((at_height(&paddy.bank, paddy.level + BANK_HEIGHT), Zone::Open, true));
    }
    lines
}

/// Points between the break lines: close beside the road, wider apart elsewhere, and ever wider towards the horizon.
fn loose_points(site: &Site) -> Vec<Vec2> {
    const SPACING: f32 = 8.0 / 3.0;
    let (mut points, mut random) = (Vec::new(), Random::new(2));
    let across = (SIZE / SPACING).round() as usize;
    for (column, row) in (0..across * across).map(|index| (index % across, index / across)) {
        let at = (vec2(column as f32, row as f32) + 0.5 + vec2(random.spread(0.2), random.spread(0.2))) * SPACING;
        let around = site.around(at);
        let wanted = around.road < 24.0 || (column % 2 == 0 && row % 2 == 0);
        let on_railway = landform::uphill(at) < -40.0 && around.built < 2.8;
        if wanted && around.road > WALL_TOP + 1.0 && around.farmed < 0.1 && !on_railway {
            points.push(at);
        }
    }
    let crosses = |at: Vec2, path: &Path| path.point(path.nearest(at), 0.0).xz().distance(at) < WALL_TOP + 1.5;
    let mut beyond = 3.0;
    while beyond < HORIZON {
        let (spacing, half) = (7.0 + 0.02 * beyond, SIZE / 2.0 + beyond);
        let count = (2.0 * half / spacing) as usize;
        for turn in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            let ring = (0..count)
                .map(|step| turn.rotate(vec2(2.0 * step as f32 / count as f32 - 1.0, 1.0) * half) + SIZE / 2.0);
            points.extend(ring.filter(|&at| beyond > 80.0 || !(crosses(at, &site.road) || crosses(at, &site.railway))));
        }
        beyond += spacing;
    }
    points
}
