//! Modules bent along a leg by arc length.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3, Vec3A};
use rayon::prelude::*;
use trackside_scene::{Key, KeyBytes, KeyHasher};

use super::kit::Member;
use super::rigid::standing;
use crate::ground::Footing;
use crate::mesh::{Attribute, Domain, PolyMesh, Topology, Vertices};
use crate::part::{Geometry, MeshArrays, Surface, chunks};
use crate::path::{Axes, GROUND_STEP, Guide, Section};
use crate::source::{Station, Template};

/// Chords are tested at three points, which can miss a tenth of their error; the promise is 5 mm.
const CHORD_ERROR: f64 = 0.0044;
const MAX_LEVEL: u32 = 7;

/// How a module's X maps onto a leg.
#[derive(Debug, Clone)]
pub(super) struct Bending {
    pub guide: Arc<Guide>,
    /// The distance at which the module's X is 0.
    pub zero: f64,
    pub stretch: f64,
    /// The height at which a stepped piece stays.
    pub step: Option<f64>,
    /// Whether it follows the ground across its width.
    pub drapes: bool,
}

impl Bending {
    /// The distances that the whole module covers, overhang included.
    pub fn extent(&self, member: &Member) -> [f64; 2] {
        [member.bounds.min.x, member.bounds.max.x].map(|x| self.zero + self.stretch * x)
    }

    /// The ground that its rigid parts stand on, and all of it if it drapes.
    fn footing(&self) -> Option<&Footing> {
        self.guide.leg.path.footing().filter(|_| self.step.is_none())
    }

    /// How many times the module's length and its width must be halved for it to follow the leg and the ground.
    pub fn levels(&self, member: &Member) -> [u32; 2] {
        let drapes = self.drapes && self.footing().is_some();
        let size = (member.bounds.max - member.bounds.min) * f64::from(drapes);
        let [along, across] = [size.x, size.y].map(|size| ((size / GROUND_STEP).log2().ceil() as u32).min(MAX_LEVEL));
        [self.level(member).max(along), across]
    }

    /// How many times the module's length must be halved for its edges to follow the leg.
    fn level(&self, member: &Member) -> u32 {
        let Guide { leg, upright, .. } = &*self.guide;
        let ([from, to], outline) = (self.extent(member), member.outline());
        let width = member.bounds.max.y - member.bounds.min.y;
        let follows = |level: &u32| {
            let step = (to - from) / f64::from(1 << level);
            (0..1 << level).map(|index| from + step * f64::from(index)).all(|start| {
                let [a, b] = [start, start + step].map(|distance| leg.at(distance));
                // The diagonal of a twisted face leaves the surface too.
                let warp = (b.left - a.left).dot(a.up + b.up).abs() * width / 8.0;
                warp.max(leg.chord_error(start, start + step, &outline, *upright)) <= CHORD_ERROR
            })
        };
        (0..MAX_LEVEL).find(follows).unwrap_or(MAX_LEVEL)
    }

    fn section(&self, station: Station) -> Section {
        let distance = self.zero + self.stretch * station.at.x;
        let mut section = self.guide.at(distance);
        if let Some(height) = self.step {
            let level = |vector: DVec3| vector.with_z(0.0);
            section.position.z = height;
            section.tangent = level(section.tangent);
            section.axes.side = level(section.axes.side).normalize_or_zero() * section.axes.side.length();
            section.rates.side = level(section.rates.side);
        }
        if station.rigid {
            let frame = self.guide.leg.at(distance);
            let axes = standing(frame.tangent, frame.left, self.guide.upright);
            let fall = DVec3::Z * self.footing().map_or(0.0, |footing| section.fall(footing, station.at.y));
            let centre = section.place(station.at.y, station.at.z) + fall;
            return fixed(DAffine3::from_mat3_translation(axes, centre), DVec3::ZERO);
        }
        let rates = Axes { side: section.rates.side * self.stretch, rise: section.rates.rise * self.stretch };
        Section { tangent: section.tangent * self.stretch, rates, ..section }
    }
}

fn fixed(transform: DAffine3, at: DVec3) -> Section {
    let axes = Axes { side: transform.y_axis, rise: transform.z_axis };
    Section { position: transform.transform_point3(at), tangent: transform.x_axis, axes, rates: Axes::default() }
}

#[derive(Debug, Clone)]
pub(super) enum Pose {
    /// Bent, over these distances.
    Bent(Bending, [f64; 2]),
    /// A rigid piece that is sliced or shares a post, and so cannot be an instance.
    Fixed(DAffine3),
}

/// One mesh of one piece.
#[derive(Debug, Clone)]
pub(super) struct Posed {
    pub template: Arc<Template>,
    pub pose: Pose,
    pub variation: Option<Vec2>,
    /// Roughly where it is.
    pub position: DVec3,
}

/// Pieces that make one mesh.
#[derive(Debug)]
pub(super) struct Bent {
    pieces: Vec<Posed>,
    origin: DVec3,
}

impl Bent {
    /// Shares out pieces among parts. `corners` is the size of a piece before cutting, which edits do not change.
    pub(super) fn parts(pieces: &[Posed], corners: usize) -> impl Iterator<Item = (DVec3, Geometry)> {
        chunks(pieces, |piece| piece.position, move |_| corners)
            .map(|(origin, pieces)| (origin, Geometry::Mesh(Self::surface(pieces, origin))))
    }

    fn surface(pieces: &[Posed], origin: DVec3) -> Surface {
        let (mut topology, mut vertices) = (KeyHasher::default(), KeyHasher::default());
        origin.to_array().map(f64::to_bits).feed(&mut vertices);
        let mut ground: Option<(&Footing, Key)> = None;
        for piece in pieces {
            (piece.template.key, piece.variation.map(|tint| tint.to_array().map(f32::to_bits))).feed(&mut topology);
            piece.template.key.feed(&mut vertices);
            match &piece.pose {
                Pose::Bent(bending @ Bending { guide, zero, stretch, step, drapes }, [from, to]) => {
                    let has_posts = || piece.template.stations.iter().any(|station| station.rigid);
                    if let Some(footing) = bending.footing().filter(|_| *drapes || has_posts()) {
                        let known = ground.filter(|(known, _)| std::ptr::eq(*known, footing));
                        (ground.insert(known.unwrap_or_else(|| (footing, footing.key()))).1, *drapes)
                            .feed(&mut vertices);
                    }
                    (zero.to_bits(), stretch.to_bits(), step.map(f64::to_bits)).feed(&mut vertices);
                    guide.hash_between(*from, *to, &mut vertices);
                }
                Pose::Fixed(transform) => transform.to_cols_array().map(f64::to_bits).feed(&mut vertices),
            }
        }
        let content = Arc::new(Self { pieces: pieces.into(), origin });

        Surface { topology_key: topology.finish(), vertices_key: vertices.finish(), content }
    }
}

impl MeshArrays for Bent {
    fn places(&self) -> Cow<'_, [DVec3]> {
        self.pieces.iter().map(|piece| piece.position - self.origin).collect()
    }

    fn corner_count(&self) -> usize {
        self.pieces.iter().map(|piece| piece.template.topology.corner_vertices.len()).sum()
    }

    fn topology(&self) -> Topology {
        let mut topology =
            Topology::concat(&self.pieces.iter().map(|piece| &piece.template.topology).collect::<Vec<_>>());
        for (piece, variation) in self.pieces.iter().filter_map(|piece| Some((piece, piece.variation?))) {
            topology.variation.extend(std::iter::repeat_n(variation, piece.template.vertices.len()));
        }
        topology
    }

    fn vertices(&self) -> Vertices {
        let templates = || self.pieces.iter().map(|piece| &piece.template);
        let at_corners = templates().any(|template| template.normals.len() != template.vertices.len());
        let normal_count = |t: &Template| if at_corners { t.corner_normals.len() } else { t.vertices.len() };
        let mut positions = vec![Vec3::ZERO; templates().map(|template| template.vertices.len()).sum()];
        let mut normals = vec![Vec3::ZERO; templates().map(|template| normal_count(template)).sum()];

        let (mut free_positions, mut free_normals) = (&mut positions[..], &mut normals[..]);
        let shares = self.pieces.iter().filter_map(|piece| {
            let positions = free_positions.split_off_mut(..piece.template.vertices.len())?;
            Some((piece, positions, free_normals.split_off_mut(..normal_count(&piece.template))?))
        });
        shares
            .collect::<Vec<_>>()
            .into_par_iter()
            .with_min_len(8)
            .for_each_init(Scratch::default, |scratch, (piece, positions, normals)| {
                scratch.pose(piece, self.origin, positions, normals, at_corners)
            });
        Vertices { positions, normals, normals_at_corners: at_corners }
    }

    fn welded(&self, tints: &str) -> Option<PolyMesh> {
        self.pieces.iter().find(|piece| matches!(piece.pose, Pose::Bent(..)))?;
        let (topology, Vertices { positions, normals, normals_at_corners }) = (self.topology(), self.vertices());
        let Topology { face_starts, corner_vertices: corners, materials, mut attributes, variation, .. } = topology;
        if !variation.is_empty() {
            let values = variation.iter().flat_map(|tint| tint.extend(0.0).to_array()).collect();
            attributes.push(Attribute { name: tints.into(), domain: Domain::Point, width: 3, values });
        }
        let mesh = PolyMesh {
            normals: if normals_at_corners {
                normals
            } else {
                corners.iter().map(|&at| normals[at as usize]).collect()
            },
            sharp: topology.corner_edges.iter().map(|&edge| topology.sharp_edges[edge as usize]).collect(),
            rigid: vec![false; positions.len()],
            positions: positions.iter().map(|position| position.as_dvec3()).collect(),
            loose_edges: Vec::new(),
            face_starts,
            corners,
            materials,
            attributes,
        };
        let numbers = |(number, piece): (usize, &Posed)| std::iter::repeat_n(number, piece.template.vertices.len());
        Some(mesh.welded(&self.pieces.iter().enumerate().flat_map(numbers).collect::<Vec<_>>()))
    }
}

impl Surface {
    /// Copies of a checked mesh as one surface, with tint values if there are any.
    pub fn copies(mesh: &PolyMesh, transforms: &[DAffine3], variation: &[Vec2]) -> Self {
        // A mirrored copy needs its faces reversed, so it is made from a mirrored mesh.
        let mirrors = [DMat3::IDENTITY, DMat3::from_diagonal(DVec3::new(1.0, -1.0, 1.0))];
        let templates = mirrors.map(|mirror| Arc::new(Template::plain(mesh.transformed(mirror))));
        let piece = |(index, transform): (usize, &DAffine3)| {
            let side = usize::from(transform.matrix3.determinant() < 0.0);
            Posed {
                template: Arc::clone(&templates[side]),
                pose: Pose::Fixed(*transform * DAffine3::from_mat3(mirrors[side])),
                variation: variation.get(index % variation.len().max(1)).copied(),
                position: transform.translation,
            }
        };
        Bent::surface(&transforms.iter().enumerate().map(piece).collect::<Vec<_>>(), DVec3::ZERO)
    }
}

/// Buffers that a thread keeps from piece to piece.
#[derive(Default)]
struct Scratch {
    /// Position, tangent, side, rise and the rates of the last two, in single precision about the part's origin.
    sections: Vec<[Vec3A; 6]>,
    normals: Vec<Vec3>,
}

impl Scratch {
    fn pose(&mut self, piece: &Posed, origin: DVec3, positions: &mut [Vec3], normals: &mut [Vec3], at_corners: bool) {
        let template = &*piece.template;
        let pack = |Section { position, tangent, axes, rates }| {
            [position - origin, tangent, axes.side, axes.rise, rates.side, rates.rise].map(|v| Vec3A::from(v.as_vec3()))
        };
        let sections = template.stations.iter().map(|&station| match &piece.pose {
            Pose::Bent(bending, _) => bending.section(station),
            Pose::Fixed(transform) => fixed(*transform, station.at),
        });
        let drape = match &piece.pose {
            Pose::Bent(bending, _) if bending.drapes => bending.footing(),
            _ => None,
        };
        self.sections.clear();
        // A draped piece has a section for each vertex, and any other one for each station.
        if let Some(footing) = drape {
            let sections: Vec<Section> = sections.collect();
            self.sections.extend(template.vertices.iter().map(|&(station, local)| {
                let (section, is_rigid) = (sections[station as usize], template.stations[station as usize].rigid);
                pack(if is_rigid { section } else { section.draped(footing, local.y.into()) })
            }));
        } else {
            self.sections.extend(sections.map(pack));
        }
        let section_of = |vertex: usize| if drape.is_some() { vertex } else { template.vertices[vertex].0 as usize };
        for (vertex, (position, &(_, local))) in positions.iter_mut().zip(&template.vertices).enumerate() {
            let [centre, tangent, side, rise, ..] = self.sections[section_of(vertex)];
            *position = (centre + (tangent * local.x + side * local.y + rise * local.z)).into();
        }
        self.normals.clear();
        self.normals.extend(template.normals.iter().map(|&(vertex, normal)| {
            let (_, local) = template.vertices[vertex as usize];
            let [_, tangent, side, rise, side_rate, rise_rate] = self.sections[section_of(vertex as usize)];
            Section::turn_normal([tangent + side_rate * local.y + rise_rate * local.z, side, rise], normal)
        }));
        if at_corners {
            normals
                .iter_mut()
                .zip(&template.corner_normals)
                .for_each(|(normal, &at)| *normal = self.normals[at as usize]);
        } else {
            normals.copy_from_slice(&self.normals);
        }
    }
}
