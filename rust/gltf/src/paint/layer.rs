//! Chooses the coordinates in which one input of a surface is baked.
//!
//! A graph may read many textures, each at coordinates of its own, where glTF has one. The coordinates that explain the
//! most lead. Textures that are tied to them are baked exactly, slow ones are read at the vertices, and the rest give
//! their mean.

use glam::{Affine2, DAffine2, DMat2, UVec2, Vec2, Vec3Swizzles, Vec4, Vec4Swizzles};
use trackside_scene::TextureId;
use trackside_scene::material::{Column, Filter, Inputs, Op, Wrap, at, used_by};

use super::{Images, Input, MaterialAnalysis, Site};

/// A texture that repeats more often than this within the lead would be baked too blurred.
const MOST_REPEATS: f32 = 4.0;
/// A texture is slow if the usual triangle spans less of it than this.
const SLOW_SPAN: f32 = 0.125;
/// Close-up ground is baked no finer than this.
const PIXELS_PER_METRE: f32 = 16.0;

/// The values of a read at the given coordinates, where they are known better than by its texture's mean.
pub type Given<'a> = &'a dyn Fn(&Read, &Column) -> Option<Column>;

/// One sampling node.
#[derive(Clone, Copy)]
pub struct Read {
    pub node: usize,
    pub texture: TextureId,
    pub wrap: Wrap,
    pub filter: Filter,
}

impl Read {
    pub fn of(surface: &MaterialAnalysis, node: usize) -> Option<Self> {
        let Op::Sample { wrap, filter } = surface.nodes[node].op else { return None };
        Some(Self { node, texture: surface.nodes[node].texture?, wrap, filter })
    }
}

/// The triangles of a layer, and the picture that lies over them.
#[derive(Clone)]
pub struct Above {
    pub triangles: Vec<[u32; 3]>,
    pub size: UVec2,
}

/// One input of a surface, on some triangles.
#[derive(Clone)]
pub struct Layer<'a> {
    pub surface: &'a MaterialAnalysis,
    pub input: Input,
    pub images: &'a Images,
    /// The reads that are baked, with the way from the lead's coordinates to their own.
    pub baked: Vec<(Read, Affine2)>,
    slow: Vec<usize>,
    /// The lead's coordinates at each vertex; none if nothing is baked.
    pub coordinates: Vec<Vec2>,
    pub wrap: Wrap,
    /// Set if the layer is ground, whose coordinates are those of a view from above.
    pub above: Option<Above>,
}

impl<'a> Layer<'a> {
    /// An input with every texture but the palettes at its mean.
    pub fn plain(surface: &'a MaterialAnalysis, input: Input, images: &'a Images) -> Self {
        Self {
            surface,
            input,
            images,
            baked: Vec::new(),
            slow: Vec::new(),
            coordinates: Vec::new(),
            wrap: Wrap::Repeat,
            above: None,
        }
    }

    /// `triangles` number the vertices of `site`.
    pub fn new(
        surface: &'a MaterialAnalysis,
        input: Input,
        images: &'a Images,
        site: Site,
        triangles: &[[u32; 3]],
        ground_size: u32,
    ) -> Self {
        let mut layer = Self::plain(surface, input, images);
        let mut used = surface.roots(input).map(|root| used_by(&surface.nodes, root)).concat();
        used.sort_unstable();
        used.dedup();
        let reads: Vec<Read> = used
            .into_iter()
            .filter_map(|node| Read::of(surface, node))
            .filter(|read| read.filter == Filter::Linear)
            .collect();
        let place = |read: &Read| -> Vec<Vec2> {
            let column = layer.evaluate(site, surface.nodes[read.node].inputs[0], &|_, _| None);
            let point = |vertex| Some(at(&column, vertex).xy()).filter(|point| point.is_finite()).unwrap_or_default();
            (0..site.vertices.len()).map(point).collect()
        };
        let mut places: Vec<Vec<Vec2>> = reads.iter().map(place).collect();
        let is_close_up = surface.is_close_up && input == Input::Colour;
        let is_ground = surface.has_mesh_normals || (surface.is_close_up && input != Input::Normal);
        if is_close_up || (is_ground && !reads.is_empty()) {
            let (coordinates, sides) = from_above(site);
            let texels = |(read, places): (&Read, &Vec<Vec2>)| {
                let span =
                    places.iter().fold(Vec2::MIN, |a, &b| a.max(b)) - places.iter().fold(Vec2::MAX, |a, &b| a.min(b));
                (span.min(Vec2::ONE) * images[read.texture].size()).max_element()
            };
            let mut longest = reads.iter().zip(&places).map(texels).fold(1.0, f32::max);
            if is_close_up {
                longest = (sides.max_element() * PIXELS_PER_METRE).min(ground_size as f32);
            }
            let size = (sides / sides.max_element() * longest).round().max(Vec2::ONE).as_uvec2();
            let baked = reads.into_iter().map(|read| (read, Affine2::IDENTITY)).collect();
            let above = Some(Above { triangles: triangles.into(), size });
            return Self { baked, coordinates, wrap: Wrap::Clamp, above, ..layer };
        }
        let tied = |lead: usize| -> Vec<(usize, Affine2)> {
            let tie =
                |other: usize| Some((other, tie(&places[lead], reads[lead].wrap, &places[other], reads[other].wrap)?));
            (0..reads.len()).filter_map(tie).collect()
        };
        let mut choices: Vec<Vec<(usize, Affine2)>> = (0..reads.len()).map(tied).collect();
        let weights: Vec<f32> = match choices.first() {
            Some(first) if first.len() < reads.len() => reads.iter().map(|read| layer.weight(site, read)).collect(),
            _ => vec![1.0; reads.len()],
        };
        let score = |lead: &usize| choices[*lead].iter().map(|(read, _)| weights[*read]).sum::<f32>();
        let Some(lead) = (0..reads.len()).rev().max_by(|a, b| score(a).total_cmp(&score(b))) else { return layer };
        let chosen = choices.swap_remove(lead);
        let others = (0..reads.len()).filter(|read| chosen.iter().all(|(own, _)| own != read));
        layer.slow = others.filter(|&read| is_slow(&places[read], triangles)).map(|read| reads[read].node).collect();
        layer.baked = chosen.into_iter().map(|(read, way)| (reads[read], way)).collect();
        (layer.coordinates, layer.wrap) = (places.swap_remove(lead), reads[lead].wrap);
        layer
    }

    /// The value of a node, with the samples for which `given` has values.
    pub fn evaluate(&self, site: Site, root: usize, given: Given) -> Column {
        let sample = |node, coordinates: &Column| {
            let Some(read) = Read::of(self.surface, node) else { return vec![Vec4::ZERO] };
            let image = &self.images[read.texture];
            given(&read, coordinates).unwrap_or_else(|| {
                match read.filter == Filter::Closest || self.slow.contains(&node) {
                    true => coordinates.iter().map(|uv| image.coarse.sample(uv.xy(), read.wrap, read.filter)).collect(),
                    false => vec![image.mean],
                }
            })
        };
        Inputs { surface: &|op| site.input(op), sample: &sample }.evaluate(&self.surface.nodes, root)
    }

    /// The input with its alpha, each worked out at a site of its own.
    pub fn values(&self, sites: [Site; 2], given: Given) -> Column {
        let [colour, alpha] =
            [0, 1].map(|part| self.evaluate(sites[part], self.surface.roots(self.input)[part], given));
        let greatest = Vec4::splat(self.input.greatest());
        let value = |point| at(&colour, point).with_w(at(&alpha, point).x).max(Vec4::ZERO).min(greatest);
        (0..colour.len().max(alpha.len())).map(value).collect()
    }

    /// How much the input changes with one texture. An outline matters more than a colour.
    fn weight(&self, site: Site, read: &Read) -> f32 {
        let specimens = &self.images[read.texture].specimens;
        let column: Column =
            super::picture::probes().map(|uv| specimens.sample(uv, Wrap::Repeat, Filter::Closest)).collect();
        let spread = |vertices: &[u32]| {
            let values =
                self.values([Site { vertices, ..site }; 2], &|own, _| (own.node == read.node).then(|| column.clone()));
            let mean = values.iter().sum::<Vec4>() / values.len() as f32;
            values.iter().map(|value| (value - mean).abs().dot(Vec4::new(1.0, 1.0, 1.0, 12.0))).sum::<f32>()
        };
        site.vertices.chunks(1).step_by(site.vertices.len().div_ceil(5)).map(spread).sum::<f32>() + 1e-3
    }
}

/// Each vertex's place in the box round them all, from 0 to 1, and the box's sides.
fn from_above(site: Site) -> (Vec<Vec2>, Vec2) {
    let points = || site.vertices.iter().map(|&vertex| site.mesh.positions[vertex as usize].xy());
    let low = points().fold(Vec2::INFINITY, Vec2::min);
    let sides = (points().fold(Vec2::NEG_INFINITY, Vec2::max) - low).max(Vec2::splat(1e-3));
    (points().map(|point| (point - low) / sides).collect(), sides)
}

fn is_slow(places: &[Vec2], triangles: &[[u32; 3]]) -> bool {
    let span = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| places[corner as usize]);
        (a.max(b).max(c) - a.min(b).min(c)).max_element()
    };
    triangles.iter().map(span).sum::<f32>() < SLOW_SPAN * triangles.len() as f32
}

/// The way from the lead's coordinates to another's, if one tile of the lead can hold all that the other shows.
fn tie(lead: &[Vec2], lead_wrap: Wrap, other: &[Vec2], other_wrap: Wrap) -> Option<Affine2> {
    const SLACK: f32 = 2e-3;
    if lead == other && lead_wrap == other_wrap {
        return Some(Affine2::IDENTITY);
    }
    let farthest = |by: &dyn Fn(Vec2) -> f32| {
        (0..lead.len()).max_by(|&a, &b| by(lead[a] - lead[0]).total_cmp(&by(lead[b] - lead[0])))
    };
    let second = farthest(&Vec2::length_squared)?;
    let third = farthest(&|step| step.perp_dot(lead[second] - lead[0]).abs())?;
    let frame = |points: &[Vec2]| {
        let [origin, x, y] = [0, second, third].map(|corner| points[corner].as_dvec2());
        DAffine2::from_mat2_translation(DMat2::from_cols(x - origin, y - origin), origin)
    };
    let from = Some(frame(lead)).filter(|from| from.matrix2.determinant().abs() > 1e-12)?;
    // Rounding lets meshes whose coordinates differ only by noise share one picture.
    let numbers =
        (frame(other) * from.inverse()).to_cols_array().map(|value| ((value * 4096.0).round() / 4096.0) as f32);
    let way = Affine2::from_cols_array(&numbers);
    let fits = lead.iter().zip(other).all(|(&from, &to)| way.transform_point2(from).abs_diff_eq(to, SLACK));
    let is_in_one_tile = lead.iter().all(|point| point.min_element() > -SLACK && point.max_element() < 1.0 + SLACK);
    let tiles_with_it =
        [lead_wrap, other_wrap] == [Wrap::Repeat; 2] && numbers[..4].iter().all(|factor| factor.fract() == 0.0);
    let is_sharp = numbers[..4].iter().all(|factor| factor.abs() <= MOST_REPEATS);
    (fits && is_sharp && (is_in_one_tile || tiles_with_it)).then_some(way)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_texture_is_tied_if_it_repeats_a_whole_number_of_times_or_the_lead_never_repeats() {
        let square = |side: f32| [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| corner * side);
        let scale =
            |lead, other| tie(&square(lead), Wrap::Repeat, &square(other), Wrap::Repeat).map(|way| way.x_axis.x);
        assert_eq!(
            [scale(3.0, 6.0), scale(3.0, 4.5), scale(1.0, 1.5), scale(1.0, 9.0)],
            [Some(2.0), None, Some(1.5), None]
        );
        let twisted = [Vec2::ZERO, Vec2::ONE, Vec2::X, Vec2::Y];
        assert_eq!(tie(&square(1.0), Wrap::Repeat, &twisted, Wrap::Repeat), None);
    }
}
