//! Keeping decals where they are while their splines are split, joined and opened.

use super::pattern::phase_of;
use crate::curve::Spline;
use crate::ground::Ground;
use crate::path::{Path, PathOptions};
use crate::style::{Layer, LayerKind, Phase, Style};

/// Splines this close, in metres, follow one course there.
const SHARED: f64 = 0.02;

/// A place that an old spline and a new one both pass, going the same way.
struct Shared {
    old: usize,
    point: glam::DVec3,
}

/// For each layer, the phases with which the `new` splines show the decals that they share with the `old` ones.
pub fn carry_phases(style: &Style, old: &[Spline], new: &[Spline], ground: Option<&Ground>) -> Vec<Vec<Phase>> {
    let style = &style.resolved();
    let plain = |spline: &Spline| Path::new(spline, &PathOptions::default()).ok();
    let olds: Vec<Option<Path>> = old.iter().map(plain).collect();
    let origin = |spline: &Spline| {
        let path = plain(spline)?;
        let unchanged = old.iter().position(|other| other == spline);
        let unchanged = unchanged.map(|old| Shared { old, point: path.at(path.length() / 2.0).position });
        unchanged
            .or_else(|| (0..old.len()).find_map(|old| Some(Shared { old, point: share(olds[old].as_ref()?, &path)? })))
    };
    let origins: Vec<Option<Shared>> = new.iter().map(origin).collect();
    let phases = |layer: &Layer| {
        let options = PathOptions::of(style, layer, ground);
        let carried =
            origins.iter().enumerate().filter(|_| layer.kind == LayerKind::Decals).filter_map(|(spline, shared)| {
                let shared = shared.as_ref()?;
                let [old, new] = [&old[shared.old], &new[spline]].map(|spline| Path::new(spline, &options).ok());
                Some(carry(layer, shared, spline, [old?, new?]))
            });
        carried.flatten().collect()
    };
    style.layers.iter().map(phases).collect()
}

/// The middle of the shorter path, if the longer runs along it there.
fn share(a: &Path, b: &Path) -> Option<glam::DVec3> {
    let (shorter, longer) = if a.length() < b.length() { (a, b) } else { (b, a) };
    // Just off the middle, where a symmetrical spline has a corner or crosses itself.
    let own = shorter.at(shorter.length() * 0.4871);
    let other = longer.at(longer.nearest(own.position));
    (own.position.distance(other.position) < SHARED && own.tangent.dot(other.tangent) > 0.9).then_some(own.position)
}

fn carry(layer: &Layer, shared: &Shared, spline: usize, centres: [Path; 2]) -> Vec<Phase> {
    let centres = centres.map(std::sync::Arc::new);
    let bases = [0, 1].map(|side| centres[side].base_at(centres[side].nearest(shared.point)));
    let phase = |(copy, &(sign, _)): (usize, &(f64, bool))| {
        let [old, new] = [0, 1].map(|side| centres[side].beside(layer, sign));
        let (shift, was) = (new.distance_at(bases[1]) - old.distance_at(bases[0]), phase_of(layer, shared.old, copy));
        let beyond = |length: f64| if length > 1e-3 { length } else { 0.0 };
        Phase {
            spline: spline as u32,
            zero: was.zero + shift,
            before: beyond(was.before - shift),
            after: beyond(was.after + old.length() + shift - new.length()),
            lap: if old.is_closed() { old.length() } else { was.lap },
            ..was
        }
    };
    layer.copies().iter().enumerate().map(phase).collect()
}
