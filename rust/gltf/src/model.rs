//! A model cut into glTF primitives, in the few looks that its placements have.

use std::collections::BTreeMap;

use glam::Vec4;
use rustc_hash::FxHashSet;
use trackside_scene::{Mesh, Model, Placement};

use crate::paint::{Images, Input, Layer, MaterialAnalysis, Picture, Site, at, cluster};

/// glTF has no colour for an instance, so each look is a mesh of its own.
const MOST_LOOKS: usize = 8;
/// The most pictures into which the tints of one material on one model are baked.
const MOST_TINTS: usize = 4;
/// The most vertices of a slot at which placements are compared.
const MOST_WITNESSES: usize = 16;

/// Triangles of one material.
pub struct Patch<'a> {
    /// The mesh's numbers of its vertices.
    pub vertices: Vec<u32>,
    /// Places in `vertices`.
    pub triangles: Vec<[u32; 3]>,
    pub two_sided: bool,
    /// Colour, finish and normal.
    pub layers: [Layer<'a>; 3],
}

/// A model ready to be painted.
pub struct Cut<'a> {
    pub mesh: &'a Mesh,
    pub patches: Vec<Patch<'a>>,
    /// A placement that stands for each look. They differ only in their variation.
    pub looks: Vec<Placement>,
    /// The look of each placement.
    pub look_of: Vec<usize>,
}

/// One layer of a patch in one look.
pub struct Coat<'a> {
    /// Its value at each vertex, or at all, with baked textures at their means.
    pub shades: Vec<Vec4>,
    pub picture: Option<Picture<'a>>,
}

impl<'a> Coat<'a> {
    fn new(layer: &'a Layer<'a>, site: Site<'a>) -> Self {
        let shades = layer.values([site; 2], &|_| None);
        Self { picture: Picture::new(layer, site, &shades), shades }
    }
}

fn site<'a>(mesh: &'a Mesh, vertices: &'a [u32], look: &'a Placement) -> Site<'a> {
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
    pub fn new(
        model: &Model,
        mesh: &'a Mesh,
        placements: &[Placement],
        surfaces: &'a [MaterialAnalysis],
        images: &'a Images,
    ) -> Self {
        let mut slots = BTreeMap::<u16, Vec<[u32; 3]>>::new();
        mesh.slots()
            .iter()
            .zip(mesh.triangles())
            .for_each(|(&slot, &triangle)| slots.entry(slot).or_default().push(triangle));
        let surface = |slot: u16| &surfaces[model.materials[usize::from(slot)].0];

        let mut seen: Vec<Vec<Vec4>> = Vec::new();
        for (&slot, triangles) in slots.iter().filter(|(slot, _)| surface(**slot).varies()) {
            let (layer, mut masks) = (Layer::plain(surface(slot), Input::Colour, images), FxHashSet::default());
            let witnesses = triangles
                .as_flattened()
                .chunks(1)
                .filter(|vertex| masks.insert(mesh.colours().get(vertex[0] as usize)));
            let colours = |vertices| layer.values([Site { mesh, vertices, placements }; 2], &|_| None);
            seen.extend(witnesses.take(MOST_WITNESSES).map(colours));
        }
        let (picked, look_of) =
            cluster(placements.len(), seen.len(), MOST_LOOKS, |placement, i| at(&seen[i], placement));
        let looks = picked.into_iter().map(|look| Placement { variation: placements[look].variation, ..placements[0] });
        let mut cut = Self { mesh, patches: Vec::new(), looks: looks.collect(), look_of };

        for (slot, triangles) in slots {
            let patch = |triangles| cut.patch(triangles, surface(slot), mesh.is_two_sided(slot), images);
            let whole = patch(triangles);
            let tinted: Vec<Patch> = cut.tints(&whole).into_iter().map(patch).collect();
            if cut.differ_by_more_than_a_factor(&tinted) { cut.patches.extend(tinted) } else { cut.patches.push(whole) }
        }
        cut
    }

    fn patch(
        &self,
        triangles: Vec<[u32; 3]>,
        surface: &'a MaterialAnalysis,
        has_backs: bool,
        images: &'a Images,
    ) -> Patch<'a> {
        let (vertices, triangles) = renumber(triangles);
        let site = site(self.mesh, &vertices, &self.looks[0]);
        let layers = [Input::Colour, Input::Finish, Input::Normal]
            .map(|input| Layer::new(surface, input, images, site, &triangles));
        Patch { vertices, triangles, two_sided: surface.two_sided || has_backs, layers }
    }

    /// The mesh's triangles of each tint that a palette gives to parts of a patch; none if there is only one.
    fn tints(&self, patch: &Patch) -> Vec<Vec<[u32; 3]>> {
        let layer = &patch.layers[0];
        if !layer.surface.has_palette() || layer.baked.is_empty() {
            return Vec::new();
        }
        let shades: Vec<_> = self
            .looks
            .iter()
            .map(|look| layer.values([site(self.mesh, &patch.vertices, look); 2], &|_| None))
            .collect();
        let shade = |triangle: usize, look: usize| at(&shades[look], patch.triangles[triangle][0] as usize);
        let (picked, tint_of) = cluster(patch.triangles.len(), shades.len(), MOST_TINTS, shade);
        let mut tints = vec![Vec::new(); picked.len()];
        for (triangle, tint) in patch.triangles.iter().zip(tint_of) {
            tints[tint].push(triangle.map(|corner| patch.vertices[corner as usize]));
        }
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

    /// The colour, finish and normal of a patch in a look.
    pub fn coats(&'a self, patch: &'a Patch<'a>, look: usize) -> [Coat<'a>; 3] {
        patch.layers.each_ref().map(|layer| Coat::new(layer, site(self.mesh, &patch.vertices, &self.looks[look])))
    }

    pub fn ior(&self, patch: &Patch) -> f32 {
        let layer = &patch.layers[0];
        layer.evaluate(site(self.mesh, &patch.vertices[..1], &self.looks[0]), layer.surface.ior, &|_| None)[0].x
    }
}
