//! A model cut into glTF primitives, in the looks that its placements have.

use std::collections::BTreeMap;

use glam::Vec4;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::paint::{ALIKE, Geometry, Images, Input, Layer, MaterialAnalysis, Picture, Site, Spot, at, cluster};

/// The most pictures into which the tints of one material on one model are baked, and how alike two may be.
const TINTS: (usize, f32) = (16, ALIKE);
/// The same for shading from vertex to vertex, in a format without vertex colours.
const SHADES: (usize, f32) = (4, 0.15);
/// The most vertices of a slot at which placements are compared.
const MOST_WITNESSES: usize = 16;

/// What a format can hold.
#[derive(Clone, Copy)]
pub struct Limits {
    /// No format has a colour for an instance, so each look is a mesh of its own.
    pub looks: usize,
    /// Whether it lacks vertex colours and a second set of coordinates.
    pub is_flat: bool,
    /// The longest side of a picture of close-up ground.
    pub ground_size: u32,
}

/// Triangles of one material.
pub struct Patch<'a> {
    /// The mesh's numbers of its triangles.
    pub faces: Vec<usize>,
    /// The mesh's numbers of its vertices.
    pub vertices: Vec<u32>,
    /// Places in `vertices`.
    pub triangles: Vec<[u32; 3]>,
    pub two_sided: bool,
    pub ior: f32,
    pub layers: [Layer<'a>; Input::ALL.len()],
}

/// A model ready to be painted.
pub struct Cut<'a> {
    pub mesh: &'a Geometry,
    pub patches: Vec<Patch<'a>>,
    /// A placement that stands for each look. They differ only in their variation.
    pub looks: Vec<Spot>,
    /// The look of each placement.
    pub look_of: Vec<usize>,
    limits: Limits,
}

/// One layer of a patch in one look.
pub struct Coat<'a> {
    /// Its value at each vertex, or at all, with baked textures at their means.
    pub shades: Vec<Vec4>,
    pub picture: Option<Picture<'a>>,
}

pub type Coats<'a> = [Coat<'a>; Input::ALL.len()];

impl<'a> Coat<'a> {
    fn new(layer: &'a Layer<'a>, site: Site<'a>) -> Self {
        let shades = if layer.above.is_some() { vec![Vec4::ONE] } else { layer.values([site; 2], &|_, _| None) };
        Self { picture: Picture::new(layer, site, &shades), shades }
    }
}

fn site<'a>(mesh: &'a Geometry, vertices: &'a [u32], look: &'a Spot) -> Site<'a> {
    Site { mesh, vertices, placements: std::slice::from_ref(look) }
}

/// The vertices that some triangles use, and the triangles in that numbering.
fn renumber(mut triangles: Vec<[u32; 3]>) -> (Vec<u32>, Vec<[u32; 3]>) {
    let corners = triangles.as_flattened_mut();
    let (first, last) =
        corners.iter().fold((u32::MAX, 0), |(first, last), &corner| (first.min(corner), last.max(corner)));
    let (mut vertices, mut numbers) = (Vec::new(), vec![u32::MAX; last.saturating_sub(first) as usize + 1]);
    for corner in corners {
        let number = &mut numbers[(*corner - first) as usize];
        if *number == u32::MAX {
            *number = vertices.len() as u32;
            vertices.push(*corner);
        }
        *corner = *number;
    }
    (vertices, triangles)
}

impl<'a> Cut<'a> {
    /// Triangles whose slot has no surface are in no patch.
    pub fn new(
        mesh: &'a Geometry,
        surfaces: &[Option<&'a MaterialAnalysis>],
        placements: &[Spot],
        images: &'a Images,
        limits: Limits,
    ) -> Self {
        let mut slots = BTreeMap::<u16, Vec<usize>>::new();
        mesh.slots.iter().enumerate().for_each(|(face, &slot)| slots.entry(slot).or_default().push(face));
        let slots: Vec<_> =
            slots.into_iter().filter_map(|(slot, faces)| Some((slot, surfaces[usize::from(slot)]?, faces))).collect();

        let mut seen: Vec<Vec<Vec4>> = Vec::new();
        for (_, surface, faces) in slots.iter().filter(|_| mesh.variations.is_empty()) {
            for input in [Input::Colour, Input::Emission].into_iter().filter(|&input| surface.varies(input)) {
                let (layer, mut masks) = (Layer::plain(surface, input, images), FxHashSet::default());
                let vertices = faces.iter().flat_map(|&face| mesh.triangles[face].chunks(1));
                let witnesses = vertices.filter(|vertex| masks.insert(mesh.colours.get(vertex[0] as usize)));
                let colours = |vertices| layer.values([Site { mesh, vertices, placements }; 2], &|_, _| None);
                seen.extend(witnesses.take(MOST_WITNESSES).map(colours));
            }
        }
        let (picked, look_of) =
            cluster(placements.len(), seen.len(), (limits.looks, ALIKE), |placement, i| at(&seen[i], placement));
        let looks = picked.into_iter().map(|look| Spot { variation: placements[look].variation, ..placements[0] });
        let mut cut = Self { mesh, patches: Vec::new(), looks: looks.collect(), look_of, limits };

        for (slot, surface, faces) in slots {
            let patch = |faces| cut.patch(faces, surface, mesh.two_sided.contains(&slot), images);
            let whole = patch(faces);
            let tinted: Vec<Patch> = cut.tints(&whole).into_iter().map(patch).collect();
            let needs_tints =
                if limits.is_flat { !tinted.is_empty() } else { cut.differ_by_more_than_a_factor(&tinted) };
            if needs_tints { cut.patches.extend(tinted) } else { cut.patches.push(whole) }
        }
        cut
    }

    fn patch(
        &self,
        faces: Vec<usize>,
        surface: &'a MaterialAnalysis,
        has_backs: bool,
        images: &'a Images,
    ) -> Patch<'a> {
        let (vertices, triangles) = renumber(faces.iter().map(|&face| self.mesh.triangles[face]).collect());
        let site = site(self.mesh, &vertices, &self.looks[0]);
        let mut layers =
            Input::ALL.map(|input| Layer::new(surface, input, images, site, &triangles, self.limits.ground_size));
        if self.limits.is_flat
            && let Some(lead) = layers.iter().position(|layer| !layer.coordinates.is_empty())
        {
            for other in lead + 1..layers.len() {
                if layers[other].coordinates != layers[lead].coordinates {
                    layers[other] = Layer::plain(surface, Input::ALL[other], images);
                }
            }
        }
        let ior = layers[0].evaluate(Site { vertices: &vertices[..1], ..site }, surface.ior, &|_, _| None)[0].x;
        Patch { faces, vertices, triangles, two_sided: surface.two_sided || has_backs, ior, layers }
    }

    /// The mesh's triangles of each tint that parts of a patch have; none if there is only one.
    fn tints(&self, patch: &Patch) -> Vec<Vec<usize>> {
        let layer = &patch.layers[0];
        let limit = match (layer.surface.has_palette(), !layer.baked.is_empty(), self.limits.is_flat) {
            _ if layer.above.is_some() => return Vec::new(),
            (true, true, _) | (_, false, true) => TINTS,
            (false, true, true) => SHADES,
            _ => return Vec::new(),
        };
        let shades = |look| layer.values([site(self.mesh, &patch.vertices, look); 2], &|_, _| None);
        let shades: Vec<_> = self.looks.iter().map(shades).collect();
        let shade = |triangle: usize, look: usize| {
            patch.triangles[triangle].iter().map(|&corner| at(&shades[look], corner as usize)).sum::<Vec4>() / 3.0
        };
        let (picked, tint_of) = cluster(patch.triangles.len(), shades.len(), limit, shade);
        let mut tints = vec![Vec::new(); picked.len()];
        patch.faces.iter().zip(tint_of).for_each(|(&face, tint)| tints[tint].push(face));
        if tints.len() > 1 { tints } else { Vec::new() }
    }

    /// If not, vertex colours can tint one picture.
    fn differ_by_more_than_a_factor(&self, patches: &[Patch]) -> bool {
        self.looks.iter().any(|look| {
            let key = |patch: &Patch| {
                Coat::new(&patch.layers[0], site(self.mesh, &patch.vertices, look)).picture.map(|own| own.key)
            };
            patches.iter().map(key).collect::<FxHashSet<_>>().len() > 1
        })
    }

    /// For each look, the coats of each patch.
    pub fn coats(&'a self) -> Vec<Vec<Coats<'a>>> {
        let coats = |look: &'a Spot| {
            let of = |patch: &'a Patch<'a>| {
                patch.layers.each_ref().map(|layer| Coat::new(layer, site(self.mesh, &patch.vertices, look)))
            };
            self.patches.iter().map(of).collect()
        };
        self.looks.par_iter().map(coats).collect()
    }
}
