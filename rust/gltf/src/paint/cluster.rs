//! Sorting things into classes by colour.

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

/// Colours this close, after a square root, look the same.
pub const ALIKE: f32 = 0.01;

/// Picks up to `most` of `count` things, each the least like those before, given each thing's `width` colours. It stops
/// once every thing is within `alike` of one.
///
/// Returns those picked, and for every thing the place among them of the nearest.
pub fn cluster(
    count: usize,
    width: usize,
    (most, alike): (usize, f32),
    colour: impl Fn(usize, usize) -> Vec4,
) -> (Vec<usize>, Vec<usize>) {
    // Most things repeat another's colours, and only the first of each kind is compared.
    let (mut numbers, mut kinds) = (FxHashMap::default(), Vec::new());
    let kind = |thing: usize| {
        let seen = (0..width).map(|i| colour(thing, i).truncate().map(|light| light.max(0.0).sqrt()));
        let seen: Vec<Vec3> = seen.collect();
        *numbers.entry(Vec::from_iter(seen.iter().map(|own| (own * 512.0).as_ivec3()))).or_insert_with(|| {
            kinds.push((thing, seen));
            kinds.len() - 1
        })
    };
    let kind_of: Vec<usize> = (0..count).map(kind).collect();
    let distance = |a: usize, b: usize| {
        kinds[a].1.iter().zip(&kinds[b].1).map(|(a, b)| (a - b).abs().max_element()).fold(0.0, f32::max)
    };
    let (mut picked, mut classes, mut gaps) = (Vec::new(), vec![0; kinds.len()], vec![f32::INFINITY; kinds.len()]);
    while picked.len() < most
        && let Some(next) =
            (0..kinds.len()).rev().filter(|&kind| gaps[kind] > alike).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b]))
    {
        for kind in 0..kinds.len() {
            let gap = distance(kind, next);
            if gap < gaps[kind] {
                (gaps[kind], classes[kind]) = (gap, picked.len());
            }
        }
        picked.push(kinds[next].0);
    }
    (picked, kind_of.into_iter().map(|kind| classes[kind]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alike_colours_share_a_class_and_past_the_limit_the_nearest_takes_the_rest() {
        let greys = [0.0, 1.0, 0.25, 0.251, 0.81];
        let of = |most| cluster(greys.len(), 1, (most, ALIKE), |thing, _| Vec4::splat(greys[thing]));
        assert_eq!(of(8), (vec![0, 1, 2, 4], vec![0, 1, 2, 2, 3]));
        assert_eq!(of(3), (vec![0, 1, 2], vec![0, 1, 2, 2, 1]));
    }
}
