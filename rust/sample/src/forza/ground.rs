//! The close-up ground: `.mtxmoddxt` splat maps, and the `.dxt` and `.hqdxt` files of their layers.

use std::collections::BTreeMap;

use glam::{IVec3, Vec2, ivec3, vec2};
use rayon::prelude::*;

use super::Track;
use super::archive::{Entry, Resource};
use crate::bytes::Bytes;
use crate::paint::{Image, blocks};

/// The stored value of a modulate map that changes nothing.
pub const NEUTRAL_MODULATE: f32 = 0.732;
const TILE_METRES: f32 = 16.0;
const TILE_TEXELS: usize = 32;

/// A cell's weights and its modulate map, which the seasons may share.
pub struct Splat(Vec<u8>, Vec<u8>);

fn grey_block(values: [u8; 16]) -> [u8; 6] {
    let (low, high) = values.iter().fold((255, 0), |(low, high), &value| (value.min(low), value.max(high)));
    let thirds = |value: u8| (f32::from(high - value) * 3.0 / f32::from(high - low).max(1.0) + 0.5) as usize;
    let selectors = values.iter().rev().fold(0u32, |bits, &value| bits << 2 | [0, 2, 3, 1][thirds(value)]);
    let [a, b, c, d] = selectors.to_le_bytes();
    [high, low, a, b, c, d]
}

fn tile<const N: usize>(texels: &[[u8; N]]) -> Vec<u8> {
    let layers: Vec<usize> = (0..N).filter(|&layer| texels.iter().any(|texel| texel[layer] > 0)).collect();
    let stored = &layers[..layers.len() - usize::from([1, 2, 4].contains(&layers.len()))];
    let mut out = Bytes::default();
    out.u8(layers.len() as u8).each(&layers, |out, &layer| out.u8(layer as u8));
    for (plane, block) in stored.chunks(3).flat_map(|plane| (0..64).map(move |block| (plane, block))) {
        let texel = |at: usize| texels[(block / 8 * 4 + at / 4) * TILE_TEXELS + block % 8 * 4 + at % 4];
        let channel = |at: usize| plane.get(at).map_or([0; 16], |&layer| std::array::from_fn(|at| texel(at)[layer]));
        match [1, 0, 2].map(channel) {
            [_, only, _] if plane.len() == 1 => out.raw(&grey_block(only)),
            colours if colours == [[0; 16]; 3] => out.u8(0),
            colours => out.raw(&[1, 2]).each(colours, |out, values| out.raw(&grey_block(values))),
        };
    }
    out.0
}

impl Splat {
    /// `weights` sum to 1 at each point, in metres from the cell's south-west corner.
    pub fn new<const N: usize>(weights: impl Fn(Vec2) -> [f32; N] + Sync, modulate: &Image) -> Self {
        let place = |number: usize| vec2((number % TILE_TEXELS) as f32, (number / TILE_TEXELS) as f32);
        let tiles = (0..1024).into_par_iter().map(|number| {
            let texel =
                |at| weights(place(number) * TILE_METRES + (place(at) + 0.5) / 2.0).map(|w| (w * 255.0 + 0.5) as u8);
            tile(&(0..TILE_TEXELS * TILE_TEXELS).map(texel).collect::<Vec<_>>())
        });
        Self(
            tiles.collect::<Vec<_>>().concat(),
            blocks::compress(&modulate.quantise(false), modulate.size, blocks::bc1),
        )
    }
}

/// Each has half the width of the one before, and its southern row first.
fn records(image: &Image) -> Vec<(usize, Vec<[u8; 4]>)> {
    let levels = std::iter::successors(Some(image.clone()), |image| Some(image.halved())).take(7);
    levels.map(|image| (image.size, image.quantise(true).rchunks(image.size).flatten().copied().collect())).collect()
}

fn data<'a>(out: &'a mut Bytes, bytes: &[u8]) -> &'a mut Bytes {
    out.size(bytes.len()).i32(-1).raw(bytes)
}

fn rgb(colour: u16) -> IVec3 {
    let [red, green, blue] = [colour >> 11, colour >> 5 & 63, colour & 31].map(i32::from);
    ivec3(red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2)
}

/// A palette of the commonest ends of the records' BC1 blocks, and the records.
fn colour_body(records: &[(usize, Vec<[u8; 4]>)]) -> Vec<u8> {
    let encoded: Vec<_> = records.iter().map(|(width, texels)| blocks::compress(texels, *width, blocks::bc1)).collect();
    let ends = |block: &[u8]| [0, 2].map(|at| u16::from_le_bytes([block[at], block[at + 1]]));
    let mut counts = BTreeMap::<u16, usize>::new();
    encoded
        .iter()
        .flat_map(|blocks| blocks.chunks(8))
        .flat_map(ends)
        .for_each(|end| *counts.entry(end).or_default() += 1);
    let mut palette: Vec<u16> = counts.keys().copied().collect();
    palette.sort_by_key(|colour| std::cmp::Reverse(counts[colour]));
    palette.truncate(256);
    let nearest = |end| (0..palette.len()).min_by_key(|&at| rgb(palette[at]).distance_squared(rgb(end))).unwrap_or(0);
    let places: BTreeMap<u16, u8> = counts.keys().map(|&end| (end, nearest(end) as u8)).collect();

    let mut out = Bytes::default();
    out.list(&palette, |out, &colour| out.u16(colour));
    for colour in palette.iter().flat_map(|&colour| [rgb(colour), rgb(colour) / 3]) {
        out.raw(&colour.extend(0).to_array().map(|part| part as u8));
    }
    for ((width, _), blocks) in records.iter().zip(&encoded) {
        data(out.size(*width).u32(0), &blocks.chunks(8).flat_map(|block| &block[4..]).copied().collect::<Vec<_>>());
        data(&mut out, &blocks.chunks(8).flat_map(ends).map(|end| places[&end]).collect::<Vec<_>>());
    }
    out.0
}

impl Track<'_> {
    fn ground_file(&mut self, chunk: usize, path: &str, resource: Resource, data: Vec<u8>) {
        self.ground.push((chunk, Entry { path: self.path(path), resource, id: self.ground.len(), data }));
    }

    /// Adds a cell's splat map for one season. `layers` name the colour and the height of each.
    pub fn splat(&mut self, label: &str, layers: &[[String; 2]], Splat(tiles, modulate): &Splat) {
        let data = Bytes::of(|out| {
            out.u32(111).u32(1024).u32(32).list(layers, |out, [colour, height]| {
                let names = [(colour, "diffuse"), (height, "normal"), (height, "roughness"), (height, "height")];
                out.each(names, |out, (name, role)| out.str32(&format!("{name}_{role}.dxt")))
            });
            out.raw(tiles).align(4).raw(modulate)
        });
        self.ground_file(0, &format!(r"scene\intheightfield\autoterrain_{label}.mtxmoddxt"), Resource::Splat, data);
    }

    /// Adds the colour of a layer. The image has 256 texels to the metre.
    pub fn layer_colour(&mut self, name: &str, image: &Image) {
        let records = records(image);
        for (chunk, part, flags, records) in [(2, "top", 0x25, &records[..2]), (0, "chain", 0x23, &records[2..])] {
            let file = Bytes::of(|out| {
                out.u32(112).u32(flags).str32(&format!("{name}_diffuse.dxt")).raw(&colour_body(records))
            });
            self.ground_file(chunk, &format!(r"builtmegatexture\{name}_diffuse_{part}.dxt"), Resource::Layer, file);
        }
    }

    /// Adds the height of a layer from an image's alpha. The coding of the finest record is unknown, so it is blank.
    pub fn layer_height(&mut self, name: &str, image: &Image) {
        let heights = |(width, texels): (usize, Vec<[u8; 4]>)| (width, texels.iter().map(|texel| texel[3]).collect());
        let finest = (2 * image.size, vec![0; image.size * image.size]);
        let records: Vec<(usize, Vec<u8>)> =
            [finest].into_iter().chain(records(image).into_iter().map(heights)).collect();
        for (chunk, part, flags, records) in [(3, "top", 0x505, &records[..2]), (0, "chain", 0x503, &records[2..7])] {
            let file = Bytes::of(|out| {
                out.u32(112).u32(flags).str32(&format!("{name}_height.dxt")).u32(0);
                out.each(records, |out, (width, heights)| data(out.size(*width).u32(0), heights))
            });
            self.ground_file(
                chunk,
                &format!(r"builtmegatexture\{name}_height_{part}.hqdxt"),
                Resource::FineLayer,
                file,
            );
        }
    }
}
