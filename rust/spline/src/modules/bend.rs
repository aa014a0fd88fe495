//! Modules bent along a leg by arc length.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3, Vec3A};
use rayon::prelude::*;
use trackside_scene::{KeyBytes, KeyHasher};

use super::kit::Member;
use super::rigid::standing;
use crate::mesh::{PolyMesh, Topology, Vertices};
use crate::part::{Geometry, MeshArrays, Surface, chunks};
use crate::path::{Axes, Guide, Section};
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
}

impl Bending {
    /// The distances that the whole module covers, overhang included.
    pub fn extent(&self, member: &Member) -> [f64; 2] {
        [member.bounds.min.x, member.bounds.max.x].map(|x| self.zero + self.stretch * x)
    }

    /// How many times the module's length must be halved for its edges to follow the leg.
    pub fn level(&self, member: &Member) -> u32 {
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
            return fixed(
                DAffine3::from_mat3_translation(axes, section.place(station.at.y, station.at.z)),
                DVec3::ZERO,
            );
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
    /// A rigid piece that is sliced, and so cannot be an instance.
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
        for piece in pieces {
            (piece.template.key, piece.variation.map(|tint| tint.to_array().map(f32::to_bits))).feed(&mut topology);
            piece.template.key.feed(&mut vertices);
            match &piece.pose {
                Pose::Bent(Bending { guide, zero, stretch, step }, [from, to]) => {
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
        self.sections.clear();
        self.sections.extend(template.stations.iter().map(|&station| {
            let Section { position, tangent, axes, rates } = match &piece.pose {
                Pose::Bent(bending, _) => bending.section(station),
                Pose::Fixed(transform) => fixed(*transform, station.at),
            };
            [position - origin, tangent, axes.side, axes.rise, rates.side, rates.rise].map(|v| Vec3A::from(v.as_vec3()))
        }));
        for (position, &(station, local)) in positions.iter_mut().zip(&template.vertices) {
            let [centre, tangent, side, rise, ..] = self.sections[station as usize];
            *position = (centre + (tangent * local.x + side * local.y + rise * local.z)).into();
        }
        self.normals.clear();
        self.normals.extend(template.normals.iter().map(|&(vertex, normal)| {
            let (station, local) = template.vertices[vertex as usize];
            let [_, tangent, side, rise, side_rate, rise_rate] = self.sections[station as usize];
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
