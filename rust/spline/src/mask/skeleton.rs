//! Thinning a mask to lines one pixel wide, and following them from branch to branch.

use std::f64::consts::TAU;

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::Bitmap;

/// A side branch shorter than this many half-widths of its line is only a bump on the edge.
const SPUR: f64 = 1.5;

/// Pixels in order. A loop ends with its first.
pub(super) struct PixelChain {
    pub pixels: Vec<usize>,
    /// Whether the chain stops at its start, and at its end, and does not meet others there.
    pub free: [bool; 2],
}

pub(super) fn lines(mask: &Bitmap) -> Vec<PixelChain> {
    let mut skeleton = mask.clone();
    thin(&mut skeleton);
    for PixelChain { pixels, free } in follow(&skeleton).into_iter().filter(|line| line.free[0] != line.free[1]) {
        let root = if free[0] { pixels[pixels.len() - 1] } else { pixels[0] };
        if (pixels.len() as f64) < SPUR * clearance(mask, mask.centre(root)) + 1.0 {
            pixels.iter().filter(|&&pixel| pixel != root).for_each(|&pixel| skeleton.pixels[pixel] = false);
        }
    }
    thin(&mut skeleton);
    follow(&skeleton)
}

/// Guo and Hall's thinning (1989), which looks only at pixels beside those that have just gone.
fn thin(bitmap: &mut Bitmap) {
    let is_on_edge =
        |&pixel: &usize| bitmap.pixels[pixel] && bitmap.ring(pixel).iter().any(|&near| !bitmap.pixels[near]);
    let edge: Vec<usize> = (0..bitmap.pixels.len()).filter(is_on_edge).collect();
    // A pixel is looked at in both kinds of pass after each change beside it.
    let (mut recent, mut is_odd) = ([edge, Vec::new()], false);
    while recent.iter().any(|pixels| !pixels.is_empty()) {
        let mut gone = recent.concat();
        gone.sort_unstable();
        gone.dedup();
        gone.retain(|&pixel| {
            bitmap.pixels[pixel] && can_go(bitmap.ring(pixel).map(|near| bitmap.pixels[near]), is_odd)
        });
        gone.iter().for_each(|&pixel| bitmap.pixels[pixel] = false);
        let exposed = gone.iter().flat_map(|&pixel| bitmap.ring(pixel)).filter(|&near| bitmap.pixels[near]).collect();
        recent = [exposed, std::mem::take(&mut recent[0])];
        is_odd = !is_odd;
    }
}

fn can_go(mut ring: [bool; 8], is_odd: bool) -> bool {
    ring.rotate_left(if is_odd { 4 } else { 0 });
    let count = |test: &dyn Fn(usize) -> bool| [0, 2, 4, 6].into_iter().filter(|&side| test(side)).count();
    let groups = count(&|side| !ring[side] && (ring[side + 1] || ring[(side + 2) % 8]));
    let pairs = count(&|side| ring[side] || ring[side + 1]).min(count(&|side| ring[side] || ring[(side + 7) % 8]));
    groups == 1 && (2..=3).contains(&pairs) && !((ring[4] || ring[5] || !ring[7]) && ring[6])
}

/// The set pixels beside one. A diagonal counts only where there is no way round by a side.
fn links(skeleton: &Bitmap, pixel: usize) -> impl Iterator<Item = usize> {
    let ring = skeleton.ring(pixel);
    let set = ring.map(|near| skeleton.pixels[near]);
    (0..8).filter(move |&at| set[at] && (at % 2 == 0 || !(set[at - 1] || set[(at + 1) % 8]))).map(move |at| ring[at])
}

fn follow(skeleton: &Bitmap) -> Vec<PixelChain> {
    let degree = |pixel: usize| links(skeleton, pixel).count();
    let set = (0..skeleton.pixels.len()).filter(|&pixel| skeleton.pixels[pixel]);
    // What is left after every line from an end or a branch is loops.
    let (inner, nodes): (Vec<usize>, Vec<usize>) = set.partition(|&pixel| degree(pixel) == 2);
    let (mut lines, mut walked) = (Vec::new(), FxHashSet::default());
    for start in nodes.into_iter().chain(inner) {
        for mut next in links(skeleton, start) {
            let mut pixels = vec![start];
            while let (Some(&last), true) = (pixels.last(), pixels.len() == 1 || degree(pixels[pixels.len() - 1]) == 2)
            {
                if !walked.insert((last.min(next), last.max(next))) {
                    break;
                }
                pixels.push(next);
                next = links(skeleton, next).find(|&onward| onward != last).unwrap_or(last);
            }
            let free = [start, pixels[pixels.len() - 1]].map(|end| degree(end) == 1);
            lines.extend((pixels.len() > 1).then_some(PixelChain { pixels, free }));
        }
    }
    lines
}

/// The distance from a point to the nearest edge of the mask.
pub(super) fn clearance(mask: &Bitmap, point: DVec2) -> f64 {
    let ways: [DVec2; 16] = std::array::from_fn(|way| DVec2::from_angle(way as f64 * TAU / 16.0));
    let mut radii = (1..).map(|step| f64::from(step) / 2.0);
    radii.find(|&radius| ways.iter().any(|&way| !mask.covers(point + way * radius))).unwrap_or_default() - 0.25
}
