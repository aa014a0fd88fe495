//! Bakes a layer into a PNG, and tells which layers can share one.

use glam::{UVec2, Vec2, Vec4};
use rayon::prelude::*;
use trackside_scene::material::{Column, Filter, at};
use trackside_scene::{Key, Texture};

use super::images::Pixels;
use super::{Coverage, Input, Layer, Site};

const PROBES: u32 = 16;
/// Keeps black from dividing.
const FAINT: f32 = 1e-5;

/// Points spread over one tile.
pub(super) fn probes() -> impl Iterator<Item = Vec2> {
    (0..PROBES * PROBES).map(|index| (UVec2::new(index % PROBES, index / PROBES).as_vec2() + 0.5) / PROBES as f32)
}

/// A layer as it looks at its brightest and most opaque vertices.
pub struct Picture<'a> {
    layer: &'a Layer<'a>,
    sites: [Site<'a>; 2],
    /// Equal for pictures that differ only by a factor.
    pub key: Key,
    /// The mean of its probes.
    level: Vec4,
    /// The layer at the sites, with its baked textures at their means.
    reference: Vec4,
}

/// What a stored picture is multiplied by, for each unit of a picture's level.
#[derive(Clone, Copy)]
pub struct Scale(Vec4);

pub struct Baked {
    pub png: Vec<u8>,
    pub scale: Scale,
}

impl<'a> Picture<'a> {
    /// `shades` is the layer at each vertex of `site`. There is no picture if the layer has no texture.
    pub fn new(layer: &'a Layer<'a>, site: Site<'a>, shades: &[Vec4]) -> Option<Self> {
        if layer.above.is_some() {
            return Some(Self::of_ground(layer, site));
        }
        layer.baked.first()?;
        let best =
            |by: fn(Vec4) -> f32| (0..shades.len()).rev().max_by(|&a, &b| by(shades[a]).total_cmp(&by(shades[b])));
        let [bright, opaque] = [
            best(|shade| shade.truncate().element_product() + FAINT * shade.truncate().element_sum())?,
            best(|shade| shade.w)?,
        ];
        let sites = [bright, opaque].map(|vertex| Site { vertices: &site.vertices[vertex..=vertex], ..site });
        let specimens: Vec<&Pixels> =
            layer.baked.iter().map(|(read, _)| &layer.images[read.texture].specimens).collect();
        let values = render(layer, sites, &specimens, &Vec::from_iter(probes()), Filter::Closest);
        let level = values.iter().sum::<Vec4>() / values.len() as f32;
        let peak = peak(layer.input, &values);
        let pattern: Vec<_> = values.iter().map(|value| (value / peak * 128.0 + 0.37).as_u8vec4().to_array()).collect();
        let reads: Vec<_> =
            layer.baked.iter().map(|(read, way)| (read.texture, way.to_cols_array().map(f32::to_bits))).collect();
        let key =
            Key::transient((layer.input.is_light(), layer.input == Input::Normal, has_alpha(layer), reads, pattern));
        Some(Self { layer, sites, key, level, reference: shades[bright].with_w(shades[opaque].w) })
    }

    /// It holds all of its layer, so only equal ground shares it.
    fn of_ground(layer: &'a Layer<'a>, site: Site<'a>) -> Self {
        let points: Vec<_> = site.vertices.iter().map(|&vertex| site.mesh.positions[vertex as usize]).collect();
        let place = site.placements[0].transform.to_cols_array().map(f64::to_bits);
        let graph = Vec::from_iter(
            layer
                .surface
                .nodes
                .iter()
                .map(|node| (node.op, &node.inputs, node.constant.map(f32::to_bits), node.texture)),
        );
        let key = Key::transient((layer.input, graph, Key::of_bytes(bytemuck::cast_slice(&points)), place));
        Self { layer, sites: [site; 2], key, level: Vec4::ONE, reference: Vec4::ONE }
    }

    /// What the stored picture is multiplied by at a vertex of this shade.
    pub fn factor(&self, Scale(scale): Scale, shade: Vec4) -> Vec4 {
        (scale * (self.level + FAINT) * (shade + FAINT) / (self.reference + FAINT))
            .min(Vec4::splat(self.layer.input.greatest()))
    }

    pub fn name(&self) -> String {
        format!("{} {:?}", self.layer.surface.name, self.layer.input)
    }

    /// Enough pixels for every texture, but no more than `limit` or the largest of them has.
    fn size(&self, limit: u32) -> UVec2 {
        let sizes = || self.layer.baked.iter().map(|(read, way)| (self.layer.images[read.texture].size(), way.matrix2));
        let wanted = sizes().map(|(size, way)| way.abs().transpose() * size).fold(Vec2::ONE, Vec2::max);
        let most = sizes().map(|(size, _)| size).fold(Vec2::splat(limit.min(Texture::MAX_SIDE) as f32), Vec2::max);
        wanted.min(most).ceil().as_uvec2()
    }

    /// The size, and the values with the top row first.
    fn pixels(&self, limit: u32) -> (UVec2, Column) {
        let layer = self.layer;
        if let Some(above) = &layer.above {
            return (above.size, above.render(layer, self.sites[0]));
        }
        let size = self.size(limit);
        let decoded: Vec<Pixels> = layer.baked.iter().map(|(read, _)| layer.images[read.texture].decode()).collect();
        let mut values = vec![Vec4::ZERO; size.element_product() as usize];
        values.par_chunks_mut(size.x as usize).rev().enumerate().for_each(|(row, values)| {
            let points: Vec<Vec2> =
                (0..size.x).map(|x| (UVec2::new(x, row as u32).as_vec2() + 0.5) / size.as_vec2()).collect();
            let line = render(layer, self.sites, &Vec::from_iter(&decoded), &points, Filter::Linear);
            values.iter_mut().enumerate().for_each(|(x, value)| *value = at(&line, x));
        });
        (size, values)
    }

    pub fn bake(&self, limit: u32) -> Result<Baked, png::EncodingError> {
        let (layer, (size, values)) = (self.layer, self.pixels(limit));
        let (peak, has_alpha) = (peak(layer.input, &values), has_alpha(layer));
        let mut bytes = Vec::with_capacity(values.len() * 4);
        for value in values {
            let value = value / peak;
            let mut stored = (value * 255.0 + 0.5).as_u8vec4().to_array();
            if layer.input.is_light() {
                stored[..3].copy_from_slice(&value.truncate().to_array().map(to_srgb));
            }
            bytes.extend(&stored[..if has_alpha { 4 } else { 3 }]);
        }
        Ok(Baked { png: encode(size.into(), has_alpha, &bytes)?, scale: Scale(peak / (self.level + FAINT)) })
    }
}

fn has_alpha(layer: &Layer) -> bool {
    layer.input == Input::Colour && layer.surface.coverage != Coverage::Opaque
}

pub fn encode([width, height]: [u32; 2], has_alpha: bool, bytes: &[u8]) -> Result<Vec<u8>, png::EncodingError> {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, width, height);
    encoder.set_color(if has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(bytes)?;
    Ok(png)
}

/// Pictures are stored with their peak at 1, since a factor can only darken. A normal has no factor.
fn peak(input: Input, values: &[Vec4]) -> Vec4 {
    if input == Input::Normal { Vec4::ONE } else { values.iter().copied().fold(Vec4::splat(FAINT), Vec4::max) }
}

fn render(layer: &Layer, sites: [Site; 2], pixels: &[&Pixels], points: &[Vec2], filter: Filter) -> Column {
    layer.values(sites, &|read, _| {
        let ((_, way), pixels) = layer.baked.iter().zip(pixels).find(|((own, _), _)| own.node == read.node)?;
        Some(points.iter().map(|&point| pixels.sample(way.transform_point2(point), read.wrap, filter)).collect())
    })
}

pub fn to_srgb(light: f32) -> u8 {
    /// Indexed by the square root, so that the darks have entries enough.
    static TABLE: std::sync::LazyLock<[u8; 4096]> = std::sync::LazyLock::new(|| {
        let encode =
            |light: f32| if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
        std::array::from_fn(|index| (encode((index as f32 / 4095.0).powi(2)) * 255.0).round() as u8)
    });
    TABLE[((light.sqrt() * 4095.0 + 0.5) as usize).min(4095)]
}
