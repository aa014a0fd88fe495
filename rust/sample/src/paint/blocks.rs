//! Quick encoders for Direct3D's 4 x 4 block formats. Each fits one line through a block's colours.

use glam::{Vec4, vec4};
use rayon::prelude::*;

pub type Block = [Vec4; 16];

pub fn compress<const N: usize>(texels: &[[u8; 4]], size: usize, encode: impl Fn(&Block) -> [u8; N] + Sync) -> Vec<u8> {
    let across = size / 4;
    let blocks = (0..across * across).into_par_iter().with_min_len(256).map(|block| {
        let first = block / across * 4 * size + block % across * 4;
        encode(&std::array::from_fn(|at| Vec4::from(texels[first + at / 4 * size + at % 4].map(f32::from))))
    });
    blocks.collect::<Vec<_>>().into_flattened()
}

/// The ends of the block's extent along the direction in which it varies most.
fn endpoints(block: &Block) -> [Vec4; 2] {
    let mean = block.iter().sum::<Vec4>() / 16.0;
    let offsets = block.map(|texel| texel - mean);
    let furthest =
        offsets.into_iter().fold(Vec4::ZERO, |a, b| if b.length_squared() > a.length_squared() { b } else { a });
    let axis = offsets.iter().map(|&offset| offset * offset.dot(furthest)).sum::<Vec4>().normalize_or_zero();
    let reach = offsets.map(|offset| offset.dot(axis));
    [f32::min, f32::max]
        .map(|pick| (mean + axis * reach.into_iter().fold(0.0, pick)).clamp(Vec4::ZERO, Vec4::splat(255.0)))
}

/// For each texel, the nearest of `last + 1` even steps from one end to the other.
fn steps(block: &Block, [from, to]: [Vec4; 2], last: u8) -> [u8; 16] {
    let axis = (to - from) * f32::from(last) / from.distance_squared(to).max(1e-6);
    block.map(|texel| (((texel - from).dot(axis) + 0.5) as u8).min(last))
}

pub fn bc1(block: &Block) -> [u8; 8] {
    let block = block.map(|texel| texel.with_w(0.0));
    let levels = vec4(31.0, 63.0, 31.0, 1.0) / 255.0;
    let mut ends = endpoints(&block).map(|end| {
        let stored = (end * levels + 0.5).as_uvec4();
        ((stored.x << 11 | stored.y << 5 | stored.z) as u64, stored.as_vec4() / levels)
    });
    // The larger code comes first, which selects the mode without transparency.
    ends.sort_by_key(|&(code, _)| std::cmp::Reverse(code));
    let indices = steps(&block, ends.map(|(_, colour)| colour), 3).map(|step| [0, 2, 3, 1][usize::from(step)]);
    (ends[0].0 | ends[1].0 << 16 | indices.iter().rev().fold(0, |bits, index| bits << 2 | index) << 32).to_le_bytes()
}

pub fn bc4(block: &Block, channel: usize) -> [u8; 8] {
    let values = block.map(|texel| Vec4::X * texel[channel]);
    let [high, low] = [Vec4::max, Vec4::min].map(|pick| values.into_iter().fold(values[0], pick));
    let indices = steps(&values, [high, low], 7).map(|step| [0, 2, 3, 4, 5, 6, 7, 1][usize::from(step)]);
    (high.x as u64 | (low.x as u64) << 8 | indices.iter().rev().fold(0, |bits, index| bits << 3 | index) << 16)
        .to_le_bytes()
}

pub fn bc5(block: &Block) -> [u8; 16] {
    let [red, green] = [0, 1].map(|channel| u128::from(u64::from_le_bytes(bc4(block, channel))));
    (red | green << 64).to_le_bytes()
}

/// Mode 6: two RGBA ends of seven bits and a shared low bit, and sixteen steps between them.
pub fn bc7(block: &Block) -> [u8; 16] {
    let mut ends = endpoints(block).map(|end| {
        let with_low_bit =
            |bit: f32| ((end - bit) / 2.0 + 0.5).as_uvec4().as_vec4().min(Vec4::splat(127.0)) * 2.0 + bit;
        let (even, odd) = (with_low_bit(0.0), with_low_bit(1.0));
        // Only the odd end can be wholly opaque.
        if end.w > 254.5 || odd.distance_squared(end) < even.distance_squared(end) { odd } else { even }
    });
    let mut indices = steps(block, ends, 15);
    // The first index is stored without its top bit.
    if indices[0] > 7 {
        ends.reverse();
        indices = indices.map(|index| 15 - index);
    }
    let (mut bits, mut used) = (1u128 << 6, 7);
    let mut push = |value: u8, width: u32| {
        bits |= u128::from(value) << used;
        used += width;
    };
    for channel in 0..4 {
        ends.iter().for_each(|end| push(end[channel] as u8 >> 1, 7));
    }
    ends.iter().for_each(|end| push(end.x as u8 & 1, 1));
    indices.iter().enumerate().for_each(|(at, &index)| push(index, if at == 0 { 3 } else { 4 }));
    bits.to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The largest error in the first `channels` channels after an independent decoder has read `encoded`.
    fn error(
        block: &Block,
        encoded: &[u8],
        decode: fn(&[u8], &mut [u8], usize),
        stride: usize,
        channels: usize,
    ) -> f32 {
        let mut decoded = vec![0; 16 * stride];
        decode(encoded, &mut decoded, 4 * stride);
        let errors = (0..16).flat_map(|at| (0..channels).map(move |channel| (at, channel)));
        errors
            .map(|(at, channel)| (block[at][channel] - f32::from(decoded[at * stride + channel])).abs())
            .fold(0.0, f32::max)
    }

    #[test]
    fn ramps_survive_an_independent_decoder() {
        let (dark, light) = (vec4(20.0, 90.0, 40.0, 255.0), vec4(80.0, 30.0, 70.0, 195.0));
        for (from, to) in [(dark, light), (light, dark), (dark, dark)] {
            let block = std::array::from_fn(|at| from.lerp(to, at as f32 / 15.0).round());
            // Half a step of a ramp of 60, plus the rounding of the ends.
            assert!(error(&block, &bc7(&block), bcdec_rs::bc7, 4, 4) <= 3.0);
            assert!(error(&block, &bc1(&block), bcdec_rs::bc1, 4, 3) <= 14.0);
            assert!(error(&block, &bc5(&block), |from, to, pitch| bcdec_rs::bc5(from, to, pitch, false), 2, 2) <= 5.0);
        }
    }
}
