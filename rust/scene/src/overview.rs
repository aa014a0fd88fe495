//! A picture of a whole track from above, to choose a region on.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use crate::{
    Asset, CurveKind, Encoding, Mesh, Placement, Polyline, Progress, Region, Report, Result, Scene, Stream, Texture,
    Track,
};

/// A picture with north at the top.
#[derive(Debug, Clone)]
pub struct Overview {
    /// What it shows.
    pub track: Track,
    /// The ground that it covers.
    pub region: Region,
    /// A modest box to start from.
    pub suggested: Region,
    /// The pixels.
    pub picture: Texture,
    /// Whether it is the game's own map, and not drawn from its terrain.
    pub is_game_map: bool,
    /// Its roads and drivelines, in absolute metres.
    pub roads: Vec<Polyline>,
    /// What could not be read.
    pub report: Report,
}

impl Overview {
    /// The most pixels along a side of a drawn overview.
    const SIDE: f64 = 2048.0;
    /// The finest pixel of a drawn overview, in metres.
    const FINEST: f64 = 0.5;

    /// Draws the meshes of a scene in their materials' flat colours, lit from the north-west.
    pub fn draw(scene: &Scene, progress: &Progress) -> Result<Self> {
        let plan = &scene.plan;
        let corners = [plan.bounds.min, plan.bounds.max].map(|corner| (corner + plan.origin).xy());
        let extent = Region::around(corners.into_iter().filter(|corner| corner.is_finite()));
        let mut canvas = Canvas::new(extent);
        let mut uses = vec![Vec::new(); plan.meshes.len()];
        for group in &plan.groups {
            group.shown.iter().for_each(|shown| uses[plan[shown.model].mesh.0].push((group, &plan[shown.model])));
        }
        let mut stream = Stream::new(scene, |mesh| !uses[mesh.0].is_empty(), |asset| asset);
        progress.begin("Drawing the overview", stream.remaining())?;
        for asset in &mut stream {
            progress.step()?;
            let Asset::Mesh(id, Some(mesh)) = asset else { continue };
            for (group, model) in &uses[id.0] {
                let colours: Vec<Vec3> = model.materials.iter().map(|&id| plan[id].preview.into()).collect();
                group.placements().for_each(|placement| canvas.add(&mesh, placement, plan.origin, &colours));
            }
        }
        let mut report = plan.report.clone();
        report.merge(stream.report);
        let (track, region) = (plan.track.clone(), canvas.region());
        let curves = plan.fixtures.curves.iter().filter(|curve| curve.kind != CurveKind::GrindLine);
        let mut roads: Vec<Polyline> = curves.flat_map(|curve| curve.polylines.clone()).collect();
        roads.iter_mut().for_each(|road| road.translate(plan.origin));
        Ok(Self { track, region, suggested: region, picture: canvas.into_texture(), is_game_map: false, roads, report })
    }
}

/// The highest surface at each pixel.
struct Canvas {
    north_west: DVec2,
    pixel: f64,
    size: [usize; 2],
    heights: Vec<f32>,
    colours: Vec<[u8; 4]>,
}

impl Canvas {
    const NOTHING: [u8; 4] = [38, 44, 52, 255];

    fn new(extent: Region) -> Self {
        let span = extent.max - extent.min;
        let pixel = (span.max_element() / Overview::SIDE).max(Overview::FINEST);
        let size = (span / pixel).ceil().to_array().map(|side| (side as usize).max(1));
        let (north_west, count) = (DVec2::new(extent.min.x, extent.max.y), size[0] * size[1]);
        Self { north_west, pixel, size, heights: vec![f32::MIN; count], colours: vec![Self::NOTHING; count] }
    }

    fn region(&self) -> Region {
        let span = DVec2::new(self.size[0] as f64, -(self.size[1] as f64)) * self.pixel;
        Region::between(self.north_west, self.north_west + span)
    }

    fn add(&mut self, mesh: &Mesh, placement: &Placement, origin: DVec3, colours: &[Vec3]) {
        let light = DVec3::new(-1.0, 1.0, 1.4).normalize();
        let place = |position: &Vec3| placement.transform.transform_point3(position.as_dvec3()) + origin;
        let points: Vec<DVec3> = mesh.positions().iter().map(place).collect();
        for (corners, &slot) in mesh.triangles().iter().zip(mesh.slots()) {
            let [a, b, c] = corners.map(|corner| points[corner as usize]);
            let normal = (b - a).cross(c - a).normalize_or_zero();
            let shade = 0.25 + 1.25 * (normal.dot(light) * normal.z.signum()).max(0.0) as f32;
            let colour = colours.get(usize::from(slot)).copied().unwrap_or(Vec3::splat(0.5)) * shade;
            self.fill([a, b, c], colour.powf(1.0 / 2.2).extend(1.0).to_array().map(|value| (value * 255.0) as u8));
        }
    }

    fn fill(&mut self, corners: [DVec3; 3], colour: [u8; 4]) {
        // In these units the centres of pixels are whole numbers.
        let [a, b, c] =
            corners.map(|corner| (corner.xy() - self.north_west) * DVec2::new(1.0, -1.0) / self.pixel - 0.5);
        let (low, high, area) = (a.min(b).min(c).ceil(), a.max(b).max(c).floor() + 1.0, (b - a).perp_dot(c - a));
        for y in low.y as usize..(high.y as usize).min(self.size[1]) {
            for x in low.x as usize..(high.x as usize).min(self.size[0]) {
                let (point, index) = (DVec2::new(x as f64, y as f64), y * self.size[0] + x);
                let weights = DVec3::from([(b, c), (c, a), (a, b)].map(|(p, q)| (q - p).perp_dot(point - p) / area));
                let height = weights.dot(corners.map(|corner| corner.z).into()) as f32;
                if weights.cmpge(DVec3::splat(-1e-9)).all() && height > self.heights[index] {
                    (self.heights[index], self.colours[index]) = (height, colour);
                }
            }
        }
    }

    fn into_texture(self) -> Texture {
        let [width, height] = self.size.map(|side| side as u32);
        Texture::new(width, height, Encoding::Rgba8, true, self.colours.into_flattened())
            .expect("the canvas has a pixel for each place, and a modest size")
    }
}
