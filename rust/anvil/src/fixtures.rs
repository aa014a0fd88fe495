//! A level's sun, lamps, grind lines and markers.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3Swizzles};
use trackside_scene::{Cone, Curve, CurveKind, Glow, Lamp, Marker, Plan, Region, Request, Sky, Sun, Surround};

use crate::format::light::{SkyLight, StoredLamp};
use crate::rules::Optional;
use crate::survey::{Shape, Standing, Survey};
use crate::{Options, grind};

pub const LAMPS: &str = "Lamps";
pub const GRIND_LINES: &str = "Grind Lines";
pub const MARKERS: &str = "Markers";

/// Adds those that the request covers.
pub fn add(survey: &Survey, request: &Request, plan: &mut Plan) {
    plan.sky = survey.sky.as_ref().map(sky);
    let missions = Options::of(request).missions;
    for entity in survey.entities.iter().filter(|entity| missions || !entity.in_mission) {
        add_entity(entity, survey, request, plan);
    }
    plan.fixtures.retain(|_, category| request.categories.allow(category));
}

fn add_entity(entity: &Standing, survey: &Survey, request: &Request, plan: &mut Plan) {
    let category = |own: &str| if entity.in_mission { Optional::Missions.name() } else { own }.to_owned();
    let mut transform = entity.transform;
    transform.translation -= plan.origin;

    let (polylines, label) = grind::lines(&entity.grinds, &transform);
    let reach = Region::around(polylines.iter().flat_map(|line| &line.points).map(|point| (point + plan.origin).xy()));
    if !polylines.is_empty() && request.region.is_none_or(|region| region.meets(reach.min, reach.max)) {
        let (id, name) = (format!("grind {:08x}", entity.id), format!("{} {label}", entity.name));
        let (category, kind) = (category(GRIND_LINES), CurveKind::GrindLine);
        plan.fixtures.curves.push(Curve { id, name, category, kind, road: None, polylines });
    }

    if request.region.is_some_and(|region| !region.contains(entity.transform.translation.xy())) {
        return;
    }
    let (name, position, rotation) = (&entity.name, transform.translation, orientation(&transform));
    if entity.is_marker {
        let (id, category) = (format!("marker {:08x}", entity.id), category(MARKERS));
        plan.fixtures.markers.push(Marker { id, name: name.clone(), category, position, rotation, width: None });
    }
    for target in entity.lamps.iter().map(|&lamp| &survey.targets[lamp]) {
        match &target.shape {
            Ok(Shape::Lamp(Some(stored))) => {
                let Some(glow) = glow(stored) else {
                    plan.report.count("Lamps that do not light the world, left out", 1);
                    continue;
                };
                let (id, category) = (format!("lamp {:08x} {:08x}", entity.id, target.shown_as), category(LAMPS));
                // A spot shines along its entity's +Y, and in the scene along its own -Z.
                let rotation = rotation * DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2);
                plan.fixtures.lamps.push(Lamp { id, name: name.clone(), category, position, rotation, glow });
            }
            Ok(_) => plan.report.note("Lamps of an unknown layout, left out", &target.object.name),
            Err(error) => plan.report.warn("Damaged lamps, left out", error),
        }
    }
}

/// The turn of a matrix that may scale, shear or mirror. It keeps the Y axis, and Z as nearly as it can.
fn orientation(transform: &DAffine3) -> DQuat {
    let y = transform.y_axis.normalize_or(DVec3::Y);
    let z = transform.z_axis.reject_from_normalized(y).normalize_or(y.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(y.cross(z), y, z))
}

fn positive(colour: [f32; 3]) -> [f32; 3] {
    colour.map(|part| part.max(0.0))
}

/// The game's lamps fade evenly from near to far. Halfway, these watts give the same light.
fn glow(&StoredLamp { light, range: [near, far], angles }: &StoredLamp) -> Option<Glow> {
    let halfway = near.max(0.0).midpoint(far);
    let cone = angles.map(|[inner, outer]| {
        let outer = outer.clamp(0.01, FRAC_PI_2);
        Cone { size: 2.0 * outer, blend: (1.0 - inner / outer).clamp(0.0, 1.0) }
    });
    (light.lights_world && light.intensity > 0.0 && far > 0.0).then(|| Glow {
        waits_for_dusk: false,
        colour: positive(light.colour),
        watts: TAU * halfway * halfway * light.intensity,
        // A scene's lamp has its full watts halfway to its range.
        range: 2.0 * halfway,
        // A point would burn out the wall that it hangs on.
        radius: halfway / 4.0,
        casts_shadow: light.casts_shadows,
        cone,
    })
}

/// The ambient is an irradiance, as the sun's intensity is.
fn sky(stored: &SkyLight) -> Sky {
    let (colour, strength) = (positive(stored.sun.colour), stored.sun.intensity.max(0.0));
    let ambient = Surround::plain(positive(stored.ambient).map(|part| part / PI));
    Sky {
        sun: Sun { direction: stored.direction, colour, strength },
        backdrop: ambient.clone(),
        ambient,
        exposure: 0.0,
    }
}

#[cfg(test)]
mod tests {
    use glam::{dvec3, vec3};

    use super::*;

    const LIGHT: &[u8] = b"\0\0\0\x3F\0\0\x40\x3F\0\0\x80\x3F\0\0\x80\x3F\0\x01\x01\x01\0\0\0\xC0\x3F";
    const SPOT: &[u8] = b"\0\0\x80\x3E\0\0\0\x3F\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x40\x41";

    fn body(size: usize, fields: &[(usize, &[u8])]) -> Vec<u8> {
        let mut body = vec![0; size];
        fields.iter().for_each(|(at, bytes)| body[*at..][..bytes.len()].copy_from_slice(bytes));
        body
    }

    #[test]
    fn the_published_spot_has_339_watts_and_a_cone_of_57_degrees() {
        let read = |more: (usize, &[u8])| StoredLamp::parse(&body(118, &[(22, LIGHT), (94, SPOT), more]), true);
        let spot = glow(&read((0, &[1])).unwrap().unwrap()).unwrap();
        assert_eq!((spot.colour, spot.watts.round(), spot.range), ([0.5, 0.75, 1.0], 339.0, 12.0));
        assert_eq!((spot.cone, spot.casts_shadow), (Some(Cone { size: 1.0, blend: 0.5 }), true));
        assert_eq!(glow(&read((41, &[0])).unwrap().unwrap()), None, "it does not light the world");
        assert!(read((43, &f32::NAN.to_le_bytes())).is_err());
    }

    #[test]
    fn an_omni_has_its_range_where_a_spot_has_its_angles() {
        let range = [2f32, 6.0].map(f32::to_le_bytes).concat();
        let omni = glow(&StoredLamp::parse(&body(102, &[(22, LIGHT), (94, &range)]), false).unwrap().unwrap()).unwrap();
        assert_eq!((omni.watts.round(), omni.range, omni.cone), (151.0, 8.0, None));
    }

    #[test]
    fn the_sun_of_the_first_level() {
        let (direction, ambient) = (b"\x1F\x85\xEB\x3E\x71\x3D\x8A\x3E\x9A\x99\x59\x3F", (70f32 / 255.0).to_le_bytes());
        let fields = [(9, &direction[..]), (74, &ambient.repeat(3)), (128, LIGHT)];
        let read = sky(&SkyLight::parse(&body(200, &fields)).unwrap());
        assert!(read.sun.direction.abs_diff_eq(vec3(0.4584, 0.2691, 0.8470), 1e-4));
        assert_eq!((read.sun.colour, read.sun.strength), ([0.5, 0.75, 1.0], 1.5));
        assert!(read.ambient.colour.iter().all(|part| (part - 0.08738).abs() < 1e-5));
        assert!(SkyLight::parse(&[0; 200]).unwrap_err().contains("no direction"));
    }

    #[test]
    fn a_mirrored_and_scaled_entity_keeps_its_aim() {
        let turn = orientation(&DAffine3::from_cols(DVec3::X * 2.0, dvec3(0.0, 3.0, -4.0), -DVec3::Z, DVec3::ZERO));
        assert!((turn * DVec3::Y).abs_diff_eq(dvec3(0.0, 0.6, -0.8), 1e-9) && turn.is_normalized());
    }
}
