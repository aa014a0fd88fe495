//! Sorting things into a few classes by colour.

use glam::Vec4;

/// Colours this close, after a square root, look the same.
const ALIKE: f32 = 0.01;

/// Picks up to `most` of `count` things, each the least like those before, given each thing's `width` colours.
///
/// Returns those picked, and for every thing the place among them of the nearest.
pub fn cluster(
    count: usize,
    width: usize,
    most: usize,
    colour: impl Fn(usize, usize) -> Vec4,
) -> (Vec<usize>, Vec<usize>) {
    let seen = |index: usize| colour(index / width, index % width).truncate().map(|light| light.max(0.0).sqrt());
    let seen: Vec<_> = (0..count * width).map(seen).collect();
    let distance = |a: usize, b: usize| {
        (0..width).map(|i| (seen[a * width + i] - seen[b * width + i]).abs().max_element()).fold(0.0, f32::max)
    };
    let (mut picked, mut classes, mut gaps) = (Vec::new(), vec![0; count], vec![f32::INFINITY; count]);
    while picked.len() < most
        && let Some(next) =
            (0..count).rev().filter(|&thing| gaps[thing] > ALIKE).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b]))
    {
        for thing in 0..count {
            let gap = distance(thing, next);
            if gap < gaps[thing] {
                (gaps[thing], classes[thing]) = (gap, picked.len());
            }
        }
        picked.push(next);
    }
    (picked, classes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alike_colours_share_a_class_and_past_the_limit_the_nearest_takes_the_rest() {
        let greys = [0.0, 1.0, 0.25, 0.251, 0.81];
        let of = |most| cluster(greys.len(), 1, most, |thing, _| Vec4::splat(greys[thing]));
        assert_eq!(of(8), (vec![0, 1, 2, 4], vec![0, 1, 2, 2, 3]));
        assert_eq!(of(3), (vec![0, 1, 2], vec![0, 1, 2, 2, 1]));
    }
}
