//! All the layers of a season in one image, since a material can sample only a few.

use std::sync::Arc;

use trackside_scene::{Encoding, Texture};

use super::layers::Layer;

/// Equal square slots, from the south-west. A layer that is narrower than its slot repeats in it.
#[derive(Debug)]
pub struct Atlas {
    /// Finest first, so that a slot's number tells its scale.
    pub layers: Vec<Arc<Layer>>,
    slot_width: usize,
    /// Columns and rows.
    pub grid: [usize; 2],
}

impl Atlas {
    /// As many as a byte can number.
    pub const MOST_LAYERS: usize = 256;

    /// `layers` are at least one, in the order of their levels, and few and narrow enough to fit.
    pub fn new(layers: Vec<Arc<Layer>>) -> Self {
        let columns = (layers.len() as f64).sqrt().ceil() as usize;
        let slot_width = layers.iter().map(|layer| layer.width).fold(4, usize::max);
        Self { slot_width, grid: [columns, layers.len().div_ceil(columns)], layers }
    }

    /// What a control map calls a layer: its row in the high four bits, and its column in the low four.
    pub fn slot(&self, layer: usize) -> u8 {
        (layer / self.grid[0] * 16 + layer % self.grid[0]) as u8
    }

    /// Each scale: the first slot that has it, and how often a slot repeats in a metre.
    pub fn scales(&self) -> impl Iterator<Item = (u8, f32)> {
        let starts = (0..self.layers.len()).filter(|&at| at == 0 || self.layers[at].level != self.layers[at - 1].level);
        starts.map(|at| (self.slot(at), self.layers[at].density() / self.slot_width as f32))
    }

    pub fn size(&self) -> [u32; 2] {
        self.grid.map(|slots| (slots * self.slot_width) as u32)
    }

    pub fn picture(&self) -> Texture {
        let ([columns, rows], across) = (self.grid, self.slot_width / 4);
        let mut blocks = Texture::buffer(columns * rows * across * across);
        for (row, line) in (0..rows).rev().flat_map(|row| (0..across).map(move |line| (row, line))) {
            let end = blocks.len() + columns * across;
            for layer in self.layers.iter().skip(row * columns).take(columns) {
                let own = layer.width / 4;
                let [heights, colours] = [&layer.heights, &layer.colours].map(|half| &half[line % own * own..][..own]);
                for _ in 0..across / own {
                    blocks.extend(heights.iter().zip(colours).map(|(height, colour)| [*height, *colour]));
                }
            }
            blocks.resize(end, [[0; 8]; 2]);
        }
        let ([width, height], bytes) = (self.size(), blocks.into_flattened().into_flattened());
        Texture::new(width, height, Encoding::Bc3, false, bytes).expect("its blocks fit its size")
    }
}
