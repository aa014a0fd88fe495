//! Projected decals. A material cannot paint other objects, so each becomes a copy of the surfaces inside its box.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2};
use trackside_scene::*;

pub const TOO_MANY: &str = "Projected decals past the 500 that one import can have, left out";
/// Each searches all the placements. The game has 20.
pub const MOST: usize = 500;
/// The cosine of the steepest surface that is painted.
const LEAST_FACING: f64 = 0.6;
const LIFT: f64 = 0.005;
const UNIT_BOX: Bounds = Bounds { min: DVec3::splat(-0.5), max: DVec3::splat(0.5) };

/// A placed box, with its material in each season in which it shows.
pub struct Projector {
    pub name: String,
    pub category: Vec<String>,
    pub placement: Placement,
    pub materials: Vec<(Season, Arc<Material>)>,
}

/// What a box paints in some seasons.
pub struct Painting {
    pub info: MeshInfo,
    pub mesh: Mesh,
    pub material: Arc<Material>,
    pub seasons: Seasons,
}

impl Projector {
    /// None for a season in which nothing in the box faces it. `read` decodes a mesh of the plan.
    pub fn paintings(&self, plan: &Plan, extra_lift: f64, read: impl Fn(MeshId) -> Option<Mesh>) -> Vec<Painting> {
        let mut looks = Vec::<(Projection, &Arc<Material>, Seasons)>::new();
        for (season, material) in &self.materials {
            let projection = Projection::new(plan, self.placement.transform, *season, extra_lift);
            match looks.iter_mut().find(|look| look.0 == projection && look.1 == material) {
                Some((.., seasons)) => *seasons |= (*season).into(),
                None => looks.push((projection, material, (*season).into())),
            }
        }
        let paint = |(projection, material, seasons): (Projection, &Arc<Material>, Seasons)| {
            let mut mesh = Mesh::default();
            for (surface, placed) in projection.surfaces.iter().filter_map(|&(id, placed)| Some((read(id)?, placed))) {
                _ = mesh.add(projection.paint(&surface, placed));
            }
            let info = MeshInfo {
                name: self.name.clone(),
                key: projection.key(plan),
                triangles: mesh.triangles().len(),
                vertices: mesh.positions().len(),
                uv_sets: 1,
                bounds: UNIT_BOX.transformed(&projection.shape),
            };
            (info.triangles > 0).then(|| Painting { info, mesh, material: material.clone(), seasons })
        };
        looks.into_iter().filter_map(paint).collect()
    }

    /// The object that shows the models made of its paintings.
    pub fn into_group(self, shown: Vec<Shown>) -> Group {
        let id = Key::of(("projected", self.placement.id));
        let transform = DAffine3::from_translation(self.placement.transform.translation);
        let layout = Arrangement::Single(Placement { id, transform, ..self.placement });
        Group { name: self.name, category: self.category, layout, shown }
    }
}

/// All in the scene's axes, from the middle of the box.
#[derive(Debug, Clone, PartialEq)]
struct Projection {
    /// From the unit box, which paints down its Z axis.
    shape: DAffine3,
    surfaces: Vec<(MeshId, DAffine3)>,
    lift: f64,
}

impl Projection {
    /// Finds the rigid, solid meshes of a plan that reach into a placed box.
    fn new(plan: &Plan, placed: DAffine3, season: Season, extra_lift: f64) -> Self {
        let (reach, from_middle) = (UNIT_BOX.transformed(&placed), DAffine3::from_translation(-placed.translation));
        let meets = |other: Bounds| other.min.cmple(reach.max).all() && other.max.cmpge(reach.min).all();
        let mut surfaces = Vec::new();
        for group in plan.groups.iter().filter(|group| !matches!(group.layout, Arrangement::Run { .. })) {
            let shown = group.shown.iter().filter(|shown| shown.seasons.contains(season));
            for model in shown.map(|shown| &plan[shown.model]).filter(|model| model.casts_shadow) {
                let inside =
                    group.placements().filter(|own| meets(plan[model.mesh].bounds.transformed(&own.transform)));
                surfaces.extend(inside.map(|own| (model.mesh, from_middle * own.transform)));
            }
        }
        Self { shape: from_middle * placed, surfaces, lift: LIFT + extra_lift }
    }

    /// Rounded to a tenth of a millimetre, so that it does not depend on the scene's origin.
    fn key(&self, plan: &Plan) -> Key {
        let rounded = |at: &DAffine3| at.to_cols_array().map(|value| ((value * 1e4).round() + 0.0).to_bits());
        let surfaces: Vec<_> = self.surfaces.iter().map(|(mesh, at)| (plan[*mesh].key, rounded(at))).collect();
        Key::of((rounded(&self.shape), surfaces, self.lift.to_bits()))
    }

    /// What the box paints of one of its surfaces.
    fn paint(&self, mesh: &Mesh, placed: DAffine3) -> Part {
        let (to_box, up) = (self.shape.inverse(), self.shape.matrix3.z_axis.normalize_or_zero());
        let (for_normals, is_mirrored) = (placed.matrix3.inverse().transpose(), placed.matrix3.determinant() < 0.0);
        let (mut part, mut uvs) = (Part::default(), Vec::new());
        for &[a, b, c] in mesh.triangles() {
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|vertex| vertex as usize);
            let normal = |vertex: usize| (for_normals * mesh.normals()[vertex].as_dvec3()).normalize_or_zero();
            let point = |vertex: usize| placed.transform_point3(mesh.positions()[vertex].into());
            if corners.map(normal).iter().sum::<DVec3>().normalize_or_zero().dot(up) < LEAST_FACING {
                continue;
            }
            let polygon =
                clipped(corners.map(|vertex| [to_box.transform_point3(point(vertex)), normal(vertex)]).into());
            let first = part.positions.len() as u32;
            part.triangles.extend((2..polygon.len() as u32).map(|last| [first, first + last - 1, first + last]));
            for [in_box, normal] in polygon {
                part.positions.push(self.shape.transform_point3(in_box) + normal * self.lift);
                part.normals.push(normal.as_vec3());
                uvs.push(0.5 - Vec2::new(in_box.x as f32, in_box.y as f32));
            }
        }
        part.uvs.insert(0, uvs);
        part
    }
}

/// The part of a polygon of positions and normals that lies in the unit box.
fn clipped(mut polygon: Vec<[DVec3; 2]>) -> Vec<[DVec3; 2]> {
    for outward in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let depth = |corner: &[DVec3; 2]| 0.5 - corner[0].dot(outward);
        let mut kept = Vec::new();
        for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            kept.extend((depth(from) >= 0.0).then_some(*from));
            if depth(from) * depth(to) < 0.0 {
                let share = depth(from) / (depth(from) - depth(to));
                kept.push([0, 1].map(|part| from[part].lerp(to[part], share)));
            }
        }
        polygon = kept;
    }
    polygon
}
