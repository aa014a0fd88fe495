//! Materials for FBX and USD, where an input is either a value or a picture, and vertex colours tint nothing.

use std::io::{self, Cursor};

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;
use trackside_scene::{Key, from_srgb};

use crate::paint::{Coverage, encode, to_srgb};
use crate::plain::{Map, Plain, mean};

/// Tints are rounded to this many steps after a square root, since each needs a picture of its own.
const STEPS: f32 = 32.0;

/// A picture's name and its PNG.
pub type File = (String, Vec<u8>);

/// For each channel of a new picture, the channel that it comes from and what becomes of each byte.
type Recipe = [(usize, [u8; 256]); 4];

/// The pictures with factors worked into them, numbered in the order that they were made.
#[derive(Default)]
pub struct Flattener {
    /// As they were baked.
    pub sources: Vec<File>,
    /// Those that the caller has not taken yet.
    pub new: Vec<File>,
    made: FxHashMap<(usize, Key), usize>,
}

fn table(change: impl Fn(f32) -> u8) -> [u8; 256] {
    std::array::from_fn(|byte| change(byte as f32 / 255.0))
}

fn scaled(factor: f32) -> [u8; 256] {
    table(|value| (value * stepped(factor) * 255.0).round() as u8)
}

fn stepped(factor: f32) -> f32 {
    ((factor.sqrt() * STEPS).round() / STEPS).powi(2)
}

fn tinted(tint: Vec3, alpha: [u8; 256]) -> Recipe {
    let [red, green, blue] = tint.to_array().map(|factor| table(|value| to_srgb(from_srgb(value) * stepped(factor))));
    [(0, red), (1, green), (2, blue), (3, alpha)]
}

impl Flattener {
    /// Afterwards an input with a picture has a factor of 1, but for emission that passes it.
    pub fn flatten(&mut self, plain: &mut Plain, colours: &[Vec4]) -> io::Result<()> {
        if !colours.is_empty() {
            plain.colour *= mean(colours);
        }
        if let Some(map) = &mut plain.colour_map {
            let alpha = match plain.coverage {
                Coverage::Cut(edge) => table(|alpha| if alpha * plain.colour.w < edge { 0 } else { u8::MAX }),
                _ => scaled(plain.colour.w),
            };
            self.remake(map, "", &tinted(plain.colour.truncate(), alpha))?;
            plain.colour = Vec4::ONE;
        } else if let Coverage::Cut(edge) = plain.coverage {
            plain.colour.w = f32::from(plain.colour.w >= edge);
        }
        if let Coverage::Cut(edge) = &mut plain.coverage {
            *edge = 0.5;
        }
        let finishes = [
            (&mut plain.roughness_map, &mut plain.roughness, 1, " Roughness"),
            (&mut plain.metal_map, &mut plain.metal, 2, " Metal"),
        ];
        for (map, factor, channel, word) in finishes {
            *map = map.filter(|_| stepped(*factor) > 0.0);
            if let Some(map) = map {
                self.remake(map, word, &[(channel, scaled(std::mem::replace(factor, 1.0))); 4])?;
            }
        }
        if let Some(map) = &mut plain.normal_map {
            self.remake(map, "", &[0, 1, 2, 3].map(|channel| (channel, scaled(1.0))))?;
        }
        if let Some(map) = &mut plain.emission_map {
            let strength = plain.emission.max_element().max(1.0);
            self.remake(map, "", &tinted(plain.emission / strength, scaled(1.0)))?;
            plain.emission = Vec3::splat(strength);
        }
        Ok(())
    }

    fn remake(&mut self, map: &mut Map, word: &str, recipe: &Recipe) -> io::Result<()> {
        let key = (map.picture, Key::transient(recipe));
        if !self.made.contains_key(&key) {
            let (name, png) = &self.sources[map.picture];
            let mut reader = png::Decoder::new(Cursor::new(png)).read_info()?;
            let mut bytes = vec![0; reader.output_buffer_size().unwrap_or_default()];
            let frame = reader.next_frame(&mut bytes)?;
            let channels = frame.color_type.samples();
            for pixel in bytes.chunks_exact_mut(channels) {
                let new = recipe.each_ref().map(|(from, table)| table[usize::from(pixel[*from % channels])]);
                pixel.copy_from_slice(&new[..channels]);
            }
            self.new.push((format!("{name}{word}"), encode([frame.width, frame.height], channels == 4, &bytes)?));
            self.made.insert(key, self.made.len());
        }
        map.picture = self.made[&key];
        Ok(())
    }
}
