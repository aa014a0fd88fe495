//! Ground, baked as it is seen from above. Its layers tile and blend in ways that no one set of coordinates can hold.

use std::collections::VecDeque;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use rayon::prelude::*;
use trackside_scene::material::{Column, Filter, at};
use trackside_scene::{Key, TextureId};

use super::images::Pixels;
use super::layer::{Above, Read};
use super::{Geometry, Input, Layer, Site};

/// The pixels that are worked out together.
const BATCH: usize = 1024;

/// A pixel's number, and the triangle that it shows with the share of each corner.
type Hit = (usize, [u32; 3], Vec3);

impl Above {
    /// The pixels, with the top row first.
    pub fn render(&self, layer: &Layer, site: Site) -> Column {
        let decode = |read: &Read| (read.filter == Filter::Linear).then(|| layer.images[read.texture].decode());
        let decoded: Vec<Option<Pixels>> = layer.baked.par_iter().map(|(read, _)| decode(read)).collect();
        let is_tiled = layer.surface.is_close_up && layer.input == Input::Colour;
        let (hits, numbers) = (self.hits(&layer.coordinates, is_tiled), Vec::from_iter(0..BATCH as u32));
        let some = &hits[hits.len() / 2..hits.len().min(hits.len() / 2 + BATCH)];
        let tiles = is_tiled
            .then(|| tiles(layer, Site { mesh: &points(site, some), vertices: &numbers[..some.len()], ..site }));
        let sample = |read: &Read, places: &Column| {
            let pixels = match tiles.flatten() {
                Some((texture, pixels)) if texture == read.texture => pixels,
                _ => decoded[layer.baked.iter().position(|(own, _)| own.node == read.node)?].as_ref()?,
            };
            Some(places.iter().map(|uv| pixels.sample(uv.xy(), read.wrap, read.filter)).collect())
        };
        let paint = |hits: &[Hit]| -> Column {
            let mesh = points(site, hits);
            let values = layer.values([Site { mesh: &mesh, vertices: &numbers[..hits.len()], ..site }; 2], &sample);
            let value = |(point, &normal): (usize, &Vec3)| match layer.input {
                Input::Normal => on_surface(at(&values, point), normal),
                _ => at(&values, point),
            };
            mesh.normals.iter().enumerate().map(value).collect()
        };
        let painted: Vec<Column> = hits.par_chunks(BATCH).map(paint).collect();
        self.spread(hits.iter().map(|hit| hit.0).zip(painted.into_iter().flatten()))
    }

    /// Layers that tile are finer than the pixels, and would beat against their centres, so they are met at random.
    fn hits(&self, coordinates: &[Vec2], is_tiled: bool) -> Vec<Hit> {
        let (mut is_hit, mut hits) = (vec![false; self.size.element_product() as usize], Vec::new());
        let mut hit = |pixel: UVec2, corners, shares| {
            let pixel = pixel.min(self.size - 1);
            let number = ((self.size.y - 1 - pixel.y) * self.size.x + pixel.x) as usize;
            if !std::mem::replace(&mut is_hit[number], true) {
                hits.push((number, corners, shares));
            }
        };
        let places = |corners: [u32; 3]| corners.map(|corner| coordinates[corner as usize] * self.size.as_vec2());
        for &corners in &self.triangles {
            let [a, b, c] = places(corners);
            let (low, high) = (a.min(b).min(c).as_uvec2(), a.max(b).max(c).as_uvec2().min(self.size - 1));
            let area = (b - a).perp_dot(c - a);
            for pixel in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| UVec2::new(x, y))) {
                let shares_at = |within: Vec2| {
                    let [a, b, c] = [a, b, c].map(|corner| corner - (pixel.as_vec2() + within));
                    Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area
                };
                let shares = shares_at(Vec2::splat(0.5));
                if shares.is_finite() && shares.min_element() > -1e-4 {
                    hit(pixel, corners, if is_tiled { shares_at(scattered(pixel)) } else { shares });
                }
            }
        }
        // Slivers and upright faces cover no pixel's centre.
        for &corners in &self.triangles {
            hit((places(corners).into_iter().sum::<Vec2>() / 3.0).as_uvec2(), corners, Vec3::splat(1.0 / 3.0));
        }
        hits
    }

    /// Pixels beside the ground take the nearest value, so that filtering leaves no dark rim.
    fn spread(&self, painted: impl Iterator<Item = (usize, Vec4)>) -> Column {
        let (width, count) = (self.size.x as usize, self.size.element_product() as usize);
        let (mut values, mut is_set, mut rim) = (vec![Vec4::ZERO; count], vec![false; count], VecDeque::new());
        for (pixel, value) in painted {
            (values[pixel], is_set[pixel]) = (value, true);
            rim.push_back(pixel);
        }
        while let Some(pixel) = rim.pop_front() {
            let beside = [pixel - usize::from(pixel % width > 0), pixel + usize::from(pixel % width + 1 < width)];
            for next in beside.into_iter().chain([pixel.wrapping_sub(width), pixel + width]) {
                if next < count && !std::mem::replace(&mut is_set[next], true) {
                    values[next] = values[pixel];
                    rim.push_back(next);
                }
            }
        }
        values
    }
}

/// The picture of the ground's layers, averaged until its texels are nearly as large as the step between some pixels.
///
/// The other pictures that are read without a filter hold exact numbers, so they are not compressed.
fn tiles<'a>(layer: &Layer<'a>, pixels: Site) -> Option<(TextureId, &'a Pixels)> {
    let mut reads = (0..layer.surface.nodes.len()).filter_map(|node| Read::of(layer.surface, node));
    let read = reads.find(|read| read.filter == Filter::Closest && layer.images[read.texture].is_compressed())?;
    let (image, places) =
        (&layer.images[read.texture], layer.evaluate(pixels, layer.surface.nodes[read.node].inputs[0], &|_, _| None));
    let mut steps = Vec::from_iter(
        places.windows(2).map(|pair| ((pair[1] - pair[0]).xy() * image.size()).abs().max_element() as u32),
    );
    steps.sort_unstable();
    // Longer steps may lead to another layer's part of the picture, which must not be mixed in.
    Some((read.texture, image.halved(steps.get(steps.len() / 8)?.checked_ilog2()?)))
}

/// A place within a pixel that has no pattern from one to the next.
fn scattered(pixel: UVec2) -> Vec2 {
    let [x, y, ..] = Key::of(pixel.to_array()).0.to_le_bytes();
    (Vec2::new(x.into(), y.into()) + 0.5) / 256.0
}

/// A vertex for each hit.
fn points(site: Site, hits: &[Hit]) -> Geometry {
    fn mixed<T: Copy, V>(site: Site, hits: &[Hit], all: &[T], mix: impl Fn([T; 3], Vec3) -> V) -> Vec<V> {
        let value = |(_, corners, shares): &Hit| {
            mix(corners.map(|corner| all[site.vertices[corner as usize] as usize]), *shares)
        };
        if all.is_empty() { Vec::new() } else { hits.iter().map(value).collect() }
    }
    let vector = |[a, b, c]: [Vec3; 3], shares: Vec3| a * shares.x + b * shares.y + c * shares.z;
    let uv = |uvs: [Vec2; 3], shares| vector(uvs.map(|uv| uv.extend(0.0)), shares).xy();
    let colour = |colours: [[u8; 4]; 3], shares: Vec3| {
        [0, 1, 2, 3].map(|part| shares.dot(colours.map(|colour| f32::from(colour[part])).into()).round() as u8)
    };
    let mesh = site.mesh;
    Geometry {
        positions: mixed(site, hits, &mesh.positions, vector),
        normals: mixed(site, hits, &mesh.normals, |normals, shares| vector(normals, shares).normalize_or(Vec3::Z)),
        uvs: mesh.uvs.iter().map(|(&set, uvs)| (set, mixed(site, hits, uvs, uv))).collect(),
        colours: mixed(site, hits, &mesh.colours, colour),
        variations: mixed(site, hits, &mesh.variations, |[first, ..], _| first),
        ..Geometry::default()
    }
}

/// From a normal in the mesh's axes to one in the frame of a surface whose u runs east. Both are colours.
fn on_surface(colour: Vec4, normal: Vec3) -> Vec4 {
    let (wanted, tangent) = (colour.xyz() * 2.0 - 1.0, Vec3::Y.cross(normal).normalize_or(Vec3::X));
    let turned = Vec3::new(wanted.dot(tangent), wanted.dot(normal.cross(tangent)), wanted.dot(normal));
    (turned.normalize_or(Vec3::Z) * 0.5 + 0.5).extend(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_normal_is_taken_relative_to_its_slope() {
        let colour = |normal: Vec3| (normal * 0.5 + 0.5).extend(1.0);
        let facing_east = Vec3::new(0.6, 0.0, 0.8);
        assert!(on_surface(colour(facing_east), facing_east).abs_diff_eq(colour(Vec3::Z), 1e-6));
        assert!(on_surface(colour(Vec3::Z), facing_east).abs_diff_eq(colour(Vec3::new(-0.6, 0.0, 0.8)), 1e-6));
        let facing_north = Vec3::new(0.0, 0.6, 0.8);
        assert!(on_surface(colour(facing_north), Vec3::Z).abs_diff_eq(colour(facing_north), 1e-6));
    }
}
