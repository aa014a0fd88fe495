//! Plain PBR materials, which no file format has shaped yet, and the pictures that they share.

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use trackside_scene::Key;
use trackside_scene::material::Wrap;

use crate::Error;
use crate::model::{Coat, Coats, Patch};
use crate::paint::{Coverage, Input, Picture, Scale, at};

const PICTURES_AT_ONCE: usize = 16;

/// How a material reads a picture.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Map {
    /// Its number among those baked.
    pub picture: usize,
    /// The set of coordinates.
    pub set: u32,
    /// How it continues outside 0 to 1.
    pub wrap: Wrap,
}

/// A material whose every input is a factor, times a picture if it has one.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Plain {
    pub name: String,
    pub coverage: Coverage,
    pub two_sided: bool,
    pub ior: f32,
    pub colour: Vec4,
    pub colour_map: Option<Map>,
    pub roughness: f32,
    /// Read in green.
    pub roughness_map: Option<Map>,
    pub metal: f32,
    /// Read in blue.
    pub metal_map: Option<Map>,
    pub normal_strength: f32,
    pub normal_map: Option<Map>,
    /// It may pass 1.
    pub emission: Vec3,
    pub emission_map: Option<Map>,
}

/// The distinct coordinates of a patch's layers, and which of them each layer reads.
pub fn coordinate_sets<'a>(patch: &'a Patch) -> (Vec<&'a [Vec2]>, [u32; Input::ALL.len()]) {
    let mut sets: Vec<&[Vec2]> = Vec::new();
    let numbers = patch.layers.each_ref().map(|layer| {
        if !layer.coordinates.is_empty() && !sets.contains(&&layer.coordinates[..]) {
            sets.push(&layer.coordinates);
        }
        sets.iter().position(|set| *set == layer.coordinates).unwrap_or_default() as u32
    });
    (sets, numbers)
}

/// Materials that differ by less than this are one.
fn rounded(factor: Vec4) -> Vec4 {
    (factor * 4096.0).round() / 4096.0
}

pub fn mean(values: &[Vec4]) -> Vec4 {
    rounded((values.iter().map(|value| value.as_dvec4()).sum::<glam::DVec4>() / values.len() as f64).as_vec4())
}

/// The pictures that have been baked, numbered in that order.
#[derive(Default)]
pub struct Gallery(FxHashMap<Key, (usize, Scale)>);

impl Gallery {
    /// Bakes those that are new, and gives each one's name and PNG to `store`.
    pub fn bake<'p>(
        &mut self,
        coats: impl Iterator<Item = &'p Coats<'p>>,
        limit: u32,
        mut store: impl FnMut(String, Vec<u8>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (pictures, mut seen) = (coats.flatten().filter_map(|coat| coat.picture.as_ref()), FxHashSet::default());
        let new: Vec<&Picture> =
            pictures.filter(|own| !self.0.contains_key(&own.key) && seen.insert(own.key)).collect();
        for some in new.chunks(PICTURES_AT_ONCE) {
            let baked: Vec<_> = some.par_iter().map(|picture| picture.bake(limit)).collect();
            for (picture, baked) in some.iter().zip(baked) {
                let baked = baked.map_err(std::io::Error::from)?;
                store(picture.name(), baked.png)?;
                self.0.insert(picture.key, (self.0.len(), baked.scale));
            }
        }
        Ok(())
    }

    fn factors(&self, coat: &Coat) -> Vec<Vec4> {
        let factor = |shade| coat.picture.as_ref().map_or(shade, |own| own.factor(self.0[&own.key].1, shade));
        coat.shades.iter().copied().map(factor).collect()
    }

    /// A patch's material in one look, and the colour of each vertex if it needs them. Its pictures must be baked.
    pub fn plain(&self, patch: &Patch, coats: &Coats) -> (Plain, Vec<Vec4>) {
        let (surface, sets) = (patch.layers[0].surface, coordinate_sets(patch).1);
        let [colour_map, finish_map, normal_map, emission_map] = std::array::from_fn(|layer| {
            let picture = self.0[&coats[layer].picture.as_ref()?.key].0;
            Some(Map { picture, set: sets[layer], wrap: patch.layers[layer].wrap })
        });
        let factors = |input: Input| self.factors(&coats[input as usize]);
        let (tints, finish) = (factors(Input::Colour), mean(&factors(Input::Finish)).min(Vec4::ONE));
        // With the tint in the vertices, every look of a material can be one material.
        let is_even = !surface.varies(Input::Colour) && tints.iter().all(|tint| tint.abs_diff_eq(tints[0], 1e-3));
        let colours = (0..if is_even { 0 } else { patch.vertices.len() }).map(|vertex| at(&tints, vertex)).collect();
        let emission = mean(&factors(Input::Emission)).truncate();
        let plain = Plain {
            name: surface.name.clone(),
            coverage: surface.coverage,
            two_sided: patch.two_sided,
            ior: patch.ior.clamp(1.0, 10.0),
            colour: if is_even { rounded(tints[0]) } else { Vec4::ONE },
            colour_map,
            roughness: finish.y,
            roughness_map: finish_map,
            metal: finish.z,
            metal_map: finish_map,
            normal_strength: surface.normal_strength,
            normal_map,
            emission,
            emission_map: emission_map.filter(|_| emission != Vec3::ZERO),
        };
        (plain, colours)
    }
}
