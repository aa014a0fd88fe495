//! Layers that sweep a profile along the path.

mod bed;
mod profile;
mod rings;

use glam::{DVec2, DVec3, Vec2, Vec3};
use trackside_scene::Bounds;

use profile::{Chain, Fault, profile, trace_outlines};
pub(crate) use rings::{Limits, rings};

use crate::Library;
use crate::lane::Lane;
use crate::layout::Layout;
use crate::mesh::{Attribute, PolyMesh, fill};
use crate::part::{Part, Surface};
use crate::path::{GROUND_STEP, Guide, Section, Span};
use crate::source::{find, orientation};
use crate::style::{Extrusion, Layer, Stance, UvMode};

/// Chords are tested at three points, which can miss a little of their error; the promise is 2 mm.
const LIMITS: Limits = Limits { chord_error: 0.0019, turn: 5f64.to_radians(), step: 2.0 };
const MAX_FACES: usize = 20_000_000;

/// The meshes that give the profile, running along X, and whether a flat one gives its outline.
fn meshes(settings: &Extrusion, library: &Library) -> Result<(Vec<PolyMesh>, bool), String> {
    let source = find(library, &settings.source, "profile")?;
    let drawn = !source.parts.outlines.is_empty();
    let turn = orientation(settings.up, settings.forward, [0; 3]);
    let meshes = match drawn {
        true => vec![trace_outlines(&source.parts.outlines)],
        false => source.meshes().iter().map(|mesh| mesh.transformed(turn)).collect(),
    };
    Ok((meshes, settings.outline || drawn))
}

/// All of a layer's profile. Building the layer reports a faulty one.
fn chains(layer: &Layer, library: &Library) -> Result<Vec<Chain>, String> {
    let (meshes, outline) = meshes(&layer.extrusion, library)?;
    Ok(meshes.iter().flat_map(|mesh| profile(mesh, Lane::scale(layer, false), outline)).flatten().collect())
}

/// The box in Y and Z that holds a layer's profile.
pub(crate) fn section(layer: &Layer, library: &Library) -> Result<Bounds, String> {
    let points = chains(layer, library)?.into_iter().flat_map(|chain| chain.points);
    Ok(points.map(|point| DVec3::new(0.0, point.x, point.y)).collect())
}

/// The points in Y and Z, across a layer, to which it presses terrain.
pub(crate) fn bed(layer: &Layer, library: &Library) -> Result<Vec<DVec2>, String> {
    Ok(bed::across(&chains(layer, library)?))
}

pub(crate) fn build(
    index: usize,
    layer: &Layer,
    lanes: &[Lane],
    library: &Library,
    layout: &mut Layout,
) -> Result<(), String> {
    let settings = &layer.extrusion;
    let (meshes, outline) = meshes(settings, library)?;
    let drapes = layer.stance == Stance::Drape && lanes.iter().any(|lane| lane.path.footing().is_some());
    let (mut fault, mut swept) = (String::from("is empty"), false);
    for (place, mesh) in meshes.iter().enumerate() {
        let side = |flipped: bool| {
            let chains = profile(mesh, Lane::scale(layer, flipped), outline)?.into_iter();
            let chains = chains.map(|chain| if drapes { chain.divided(GROUND_STEP) } else { chain });
            Ok(Profile::new(chains.collect(), settings))
        };
        let profiles = match side(false).and_then(|plain| Ok([plain, side(true)?])) {
            Ok(profiles) => profiles,
            Err(Fault::Branching(cause)) => return Err(format!("the profile \"{}\" {cause}", settings.source)),
            Err(Fault::Empty(cause)) => {
                fault = cause;
                continue;
            }
        };
        swept = true;
        let mut sweep = Sweep { settings, drapes, mesh: PolyMesh::default(), uvs: Vec::new() };
        for lane in lanes {
            let profile = &profiles[usize::from(lane.flipped)];
            layout.warn_of_folds(lane, [profile.outline[0][0], profile.outline[2][0]]);
            lane.spans.iter().try_for_each(|span| sweep.add(profile, lane, span))?;
        }
        if !sweep.uvs.is_empty() {
            let uvs = Attribute::uv(bytemuck::cast_slice(&sweep.uvs).to_vec());
            sweep.mesh.attributes.push(Attribute { name: mesh.uv_map().unwrap_or(&uvs).name.clone(), ..uvs });
            let (origin, geometry) = Surface::finished(sweep.mesh);
            let (source, material) = (Some(settings.source.clone()), layer.material.clone());
            layout.parts.push(Part { layer: index, source, mesh: place, material, origin, geometry });
        }
    }
    if swept { Ok(()) } else { Err(format!("the profile \"{}\" {fault}", settings.source)) }
}

/// A profile as flat lists.
struct Profile {
    points: Vec<DVec2>,
    strips: Vec<Strip>,
    /// The faces of an end cap, each with its material.
    cap: Vec<(u32, Vec<usize>)>,
    /// The corners of its box.
    outline: [[f64; 2]; 4],
    /// Whether the source's V runs round the profile, so that U runs along the curve.
    v_across: bool,
}

/// What an edge of the profile sweeps out. Each pair is for its two ends.
struct Strip {
    points: [usize; 2],
    normals: [Vec3; 2],
    across: [f32; 2],
    hard: [bool; 2],
    material: u32,
}

impl Profile {
    fn new(chains: Vec<Chain>, settings: &Extrusion) -> Self {
        let uvs = chains.iter().flat_map(|chain| &chain.edges).filter_map(|edge| edge.uvs);
        let travel: Vec2 = uvs.map(|[a, b]| (b - a).abs()).sum();
        let v_across = travel.y > travel.x;
        let (mut points, mut strips, mut loops, mut loop_points) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for chain in chains {
            let perimeter: f64 = (0..chain.edges.len()).map(|edge| chain.step(edge).length()).sum();
            let unit = if settings.uv_mode == UvMode::Fit { perimeter } else { settings.tile };
            let mut walked = 0.0;
            for (index, edge) in chain.edges.iter().enumerate() {
                let ends = [index, (index + 1) % chain.points.len()];
                let measured = [walked, walked + chain.step(index).length() / unit];
                walked = measured[1];
                let mapped = edge.uvs.filter(|_| travel.max_element() > 1e-6);
                strips.push(Strip {
                    points: ends.map(|point| points.len() + point),
                    normals: edge.normals.map(|normal| Vec3::new(0.0, normal.x as f32, normal.y as f32)),
                    across: mapped.map_or(measured.map(|u| u as f32), |uvs| uvs.map(|uv| uv[usize::from(v_across)])),
                    hard: ends.map(|point| chain.is_hard(point)),
                    material: edge.material,
                });
            }
            if chain.is_closed() && settings.caps {
                loop_points.extend(chain.edges.iter().zip(points.len()..).map(|(edge, point)| (edge.material, point)));
                loops.push(chain.points.clone());
            }
            points.extend(chain.points);
        }
        let face = |face: Vec<usize>| (loop_points[face[0]].0, face.iter().map(|&at| loop_points[at].1).collect());
        let Bounds { min, max } = points.iter().map(|point| point.extend(0.0)).collect();
        let outline = [[min.x, min.y], [max.x, min.y], [max.x, max.y], [min.x, max.y]];
        Self { cap: fill(&loops).into_iter().map(face).collect(), points, strips, outline, v_across }
    }
}

/// A ring as one leg sees it. At a corner two legs share its vertices but not its normals.
struct Ring {
    first_vertex: usize,
    section: Section,
    /// The section without the turn of a junction, which slides vertices along faces and so changes no normal.
    shading: Section,
    /// The section at each point of the profile, if it is draped.
    draped: Vec<Section>,
    along: f32,
    hard: bool,
}

struct Sweep<'a> {
    settings: &'a Extrusion,
    drapes: bool,
    mesh: PolyMesh,
    uvs: Vec<Vec2>,
}

impl Sweep<'_> {
    fn add(&mut self, profile: &Profile, lane: &Lane, span: &Span) -> Result<(), String> {
        let Extrusion { upright, tile, uv_mode, uv_scale, .. } = *self.settings;
        let ([start, end], (whole, lap)) = (span.ends(), lane.whole(span));
        let share = |distance: f64| (distance + lap - whole.ends()[0]) / (whole.ends()[1] - whole.ends()[0]);
        // A texture keeps its phase across whatever is cut away, and a tiled one across trims too.
        let along = |distance: f64| match uv_mode {
            UvMode::Fit => share(distance) * uv_scale,
            UvMode::Tile if whole.closed => share(distance) * (lane.path.length() / tile).round().max(1.0),
            UvMode::Tile => distance / tile,
        };
        let faces = [start, end].map(|at| lane.fill.face_at(&lane.path, at).filter(|_| !span.closed));
        // A loop needs three rings to enclose anything.
        let footing = lane.path.footing().filter(|_| self.drapes);
        let step = if footing.is_some() { GROUND_STEP } else { LIMITS.step };
        let limits = Limits { step: step.min((end - start) / if span.closed { 3.0 } else { 1.0 }), ..LIMITS };
        let (first, count) = (self.mesh.positions.len(), profile.points.len());
        for (index, leg) in span.legs.iter().enumerate() {
            let guide = Guide::new(leg, upright, leg.cornered, &profile.outline, 1e-3);
            let section_at = |distance: f64| match faces {
                [Some(normal), _] if distance == start => guide.at(distance).sheared(normal),
                [_, Some(normal)] if distance == end => guide.at(distance).sheared(normal),
                _ => guide.at(distance),
            };
            // A turned end would pass through the rings that are nearer than it slides.
            let [head, tail] = [leg.start, leg.end].map(|at| {
                let (turned, square) = (section_at(at), guide.at(at));
                profile
                    .outline
                    .iter()
                    .map(|&[y, z]| turned.place(y, z).distance(square.place(y, z)))
                    .fold(0.0, f64::max)
            });
            let mut distances = rings(leg, &profile.outline, upright, limits);
            distances.retain(|&at| at == leg.start || at == leg.end || (leg.start + head < at && at < leg.end - tail));
            if self.mesh.face_starts.len() + distances.len() * profile.strips.len() > MAX_FACES {
                return Err("it would take more than 20 million faces; use a simpler profile".into());
            }
            let (last, last_leg) = (distances.len() - 1, index + 1 == span.legs.len());
            let ring = |(place, &distance): (usize, &f64)| {
                let section = section_at(distance);
                let drape = |footing| profile.points.iter().map(|point| section.draped(footing, point.x)).collect();
                let draped: Vec<Section> = footing.map(drape).unwrap_or_default();
                let first_vertex = if place == 0 && index > 0 {
                    self.mesh.positions.len() - count
                } else if place == last && last_leg && span.closed {
                    first
                } else {
                    let place =
                        |(at, point): (usize, &DVec2)| draped.get(at).unwrap_or(&section).place(point.x, point.y);
                    self.mesh.positions.extend(profile.points.iter().enumerate().map(place));
                    self.mesh.positions.len() - count
                };
                let hard = (place == 0 && leg.cornered[0]) || (place == last && leg.cornered[1]);
                Ring { first_vertex, section, shading: guide.at(distance), draped, along: along(distance) as f32, hard }
            };
            let rings: Vec<Ring> = distances.iter().enumerate().map(ring).collect();
            for pair in rings.windows(2).filter(|pair| pair[0].first_vertex != pair[1].first_vertex) {
                self.join(profile, &pair[0], &pair[1]);
            }
            if !span.closed && index == 0 {
                self.cap(profile, &rings[0], false);
            }
            if !span.closed && last_leg {
                self.cap(profile, &rings[last], true);
            }
        }
        Ok(())
    }

    fn join(&mut self, profile: &Profile, from: &Ring, to: &Ring) {
        for strip in &profile.strips {
            let corners = [(from, 0, from.hard), (from, 1, strip.hard[1]), (to, 1, to.hard), (to, 0, strip.hard[0])];
            let corner = |(ring, end, sharp): (&Ring, usize, bool)| {
                let point = profile.points[strip.points[end]];
                let shading = ring.draped.get(strip.points[end]).unwrap_or(&ring.shading);
                let normal = Section::turn_normal(shading.basis(point.x, point.y), strip.normals[end]);
                (ring.first_vertex + strip.points[end], normal, sharp)
            };
            self.mesh.push_face(strip.material, corners.map(corner));
            self.uvs.extend(corners.map(|(ring, end, _)| match profile.v_across {
                true => Vec2::new(ring.along, strip.across[end]),
                false => Vec2::new(strip.across[end], ring.along),
            }));
        }
    }

    fn cap(&mut self, profile: &Profile, ring: &Ring, at_end: bool) {
        let (sign, tile) = (if at_end { 1.0 } else { -1.0 }, self.settings.tile);
        let normal = (ring.section.axes.side.cross(ring.section.axes.rise).normalize_or(DVec3::X) * sign).as_vec3();
        for (material, face) in &profile.cap {
            let mut face = face.clone();
            if !at_end {
                face.reverse();
            }
            self.mesh.push_face(*material, face.iter().map(|point| (ring.first_vertex + point, normal, true)));
            self.uvs.extend(face.iter().map(|&point| (profile.points[point] * DVec2::new(sign, 1.0) / tile).as_vec2()));
        }
    }
}
