//! Each decal as a strip of four-sided cells in the frame of the path.

use glam::{DVec2, DVec3, Vec2};

use super::pattern::Pattern;
use crate::lane::Lane;
use crate::layout::{Layout, Piece};
use crate::modules::MAX_PIECES;
use crate::path::{Guide, Leg};
use crate::random::Purpose;
use crate::style::{Component, Layer, Order};

/// How far, in metres, the edge of a bent decal may stray from its line.
const CHORD_ERROR: f64 = 0.002;
const MOST_CELLS: f64 = 64.0;
/// Thinner slices than this, in metres, are left out.
const SLIVER: f64 = 1e-3;

/// A decal, or the part of it that lies on one leg.
pub(super) struct Sheet {
    pub component: usize,
    /// Of its centre, along the lane.
    pub distance: f64,
    /// The point of the lane there.
    pub middle: DVec3,
    /// The lowest level that it may take. Those of neighbours that must overlap differ.
    pub level: u32,
    /// The right and the left end of each edge across it, with their UVs. None if it is out of focus.
    pub rows: Vec<[(DVec3, Vec2); 2]>,
    pub up: DVec3,
}

impl Sheet {
    /// The corners of each cell, anticlockwise from the right at its start.
    pub fn cells(&self) -> impl Iterator<Item = [(DVec3, Vec2); 4]> {
        self.rows.windows(2).map(|pair| [pair[0][0], pair[1][0], pair[1][1], pair[0][1]])
    }
}

/// The UV of a place in a decal, given from -0.5 to 0.5 forward and to the left.
fn uv(component: &Component, place: DVec2, flipped: bool) -> Vec2 {
    let upright = DVec2::new(if flipped { place.y } else { -place.y }, place.x);
    let turned = (0..component.pre_rotation.rem_euclid(4)).fold(upright, |at, _| -at.perp());
    let (row, column) = (component.frame / component.columns, component.frame % component.columns);
    let cell = DVec2::new(column.into(), (component.rows - 1 - row).into());
    ((cell + 0.5 + turned) / DVec2::new(component.columns.into(), component.rows.into())).as_vec2()
}

/// The decals of a lane, which are also listed among the layout's pieces. The layer has `earlier` ones already.
pub(super) fn sheets(
    layer: &Layer,
    lane: &Lane,
    sizes: &[DVec2],
    earlier: usize,
    layout: &mut Layout,
) -> Result<Vec<Sheet>, String> {
    let (settings, pattern) = (&layer.decals, Pattern::new(layer, lane.id(), &lane.path));
    let weights: Vec<f64> = settings.components.iter().map(|component| component.weight).collect();
    let names: Vec<_> = settings.components.iter().map(|c| c.material.as_deref().map(std::sync::Arc::from)).collect();
    let (largest, [trim_start, trim_end]) =
        (sizes.iter().fold(DVec2::ZERO, |a, b| a.max(*b)), super::trims(layer, lane.id()));
    let levels = ((largest.x - SLIVER) / pattern.pitch).ceil().max(1.0) as usize;
    let mut sheets = Vec::new();
    for (span, leg) in lane.spans.iter().flat_map(|span| span.legs.iter().map(move |leg| (span, leg))) {
        // Bent decals are sliced at corners, cuts and splits. At the pattern's own ends they may overhang.
        let is_free = [leg.start <= trim_start + SLIVER, leg.end >= lane.path.length() - trim_end - SLIVER];
        let is_ring = span.closed && !leg.cornered[0];
        let slices = [0, 1].map(|end| settings.bend && !is_ring && (pattern.goes_on[end] || !is_free[end]));
        let [before, after] = slices.map(|slices| if slices { largest.x / 2.0 } else { 0.0 });
        let (places, owned) =
            (pattern.between(leg.start - before, leg.end + after), pattern.between(leg.start, leg.end));
        if places.end.saturating_sub(places.start) > (MAX_PIECES - earlier - sheets.len()) as i64 {
            return Err("it would take more than 100,000 decals; use a longer decal or a wider spacing".into());
        }
        let outline = [[-largest.y / 2.0, 0.0], [largest.y / 2.0, 0.0]];
        let (guide, breaks) = (Guide::new(leg, false, leg.cornered, &outline, 1e-3), leg.breaks());
        for place in places {
            let (number, distance) = (pattern.number(place), pattern.centre(place));
            let component = pattern.dice.choose(number, &weights, settings.order == Order::Random);
            let (size, frame) = (sizes[component], leg.at(distance));
            let mut ends = [distance - size.x / 2.0, distance + size.x / 2.0];
            if owned.contains(&place) {
                let (source, index) = (names[component].clone(), Some(number));
                let (layer, spline, middle) = (lane.layer, lane.spline, frame.position);
                layout.pieces.push(Piece { layer, spline, index, source, distances: ends, middle, stretch: 1.0 });
            }
            ends[0] = if slices[0] { ends[0].max(leg.start) } else { ends[0] };
            ends[1] = if slices[1] { ends[1].min(leg.end) } else { ends[1] };
            if ends[1] - ends[0] < SLIVER {
                continue;
            }
            let level = (number % levels) as u32;
            let sheet = Sheet { component, distance, middle: frame.position, level, rows: Vec::new(), up: frame.up };
            if !lane.focus.holds(sheet.middle) {
                sheets.push(sheet);
                continue;
            }
            let turn = DVec2::from_angle(pattern.dice.signed(number, Purpose::Yaw) * settings.jitter.to_radians());
            // A slice is square to the path however the decal is turned, so that its two halves meet.
            let slant = |end: usize, side: f64| {
                let square = (ends[end] - distance + turn.y * side * size.y * frame.radius) / turn.x;
                let is_sliced = ends[end] == [leg.start, leg.end][end] && slices[end];
                if is_sliced { distance + square.clamp(-size.x / 2.0, size.x / 2.0) } else { ends[end] }
            };
            let corner = |station: f64, side: f64| {
                let along =
                    slant(0, side) + (slant(1, side) - slant(0, side)) * (station - ends[0]) / (ends[1] - ends[0]);
                let radius = if settings.bend { leg.at(along).radius } else { frame.radius };
                let DVec2 { x, y } = turn.rotate(DVec2::new(along - distance, side * size.y * radius));
                let position = match settings.bend {
                    true => guide.at(distance + x).place(y, 0.0),
                    false => frame.position + frame.tangent * x + frame.left * y,
                };
                (
                    position,
                    uv(&settings.components[component], DVec2::new((along - distance) / size.x, side), lane.flipped),
                )
            };
            let stations =
                if settings.bend { stations(leg, ends, &breaks, size.y * frame.radius) } else { ends.into() };
            let rows = stations.into_iter().map(|along| [-0.5, 0.5].map(|side| corner(along, side))).collect();
            sheets.push(Sheet { rows, ..sheet });
        }
    }
    if sheets.is_empty()
        && lane.fill.cuts.is_empty()
        && !layer.bends.enabled
        && !layer.junctions_only
        && pattern.goes_on == [false; 2]
    {
        layout.warn(lane, 0.0, format!("no decal of {:.2} m fits", settings.length));
    }
    Ok(sheets)
}

/// The distances at which a bent decal has an edge across it.
fn stations(leg: &Leg, [from, to]: [f64; 2], breaks: &[f64], width: f64) -> Vec<f64> {
    let inner = &breaks[breaks.partition_point(|&at| at < from + SLIVER)..];
    let mut stations = vec![from];
    for end in inner.iter().copied().take_while(|&at| at < to - SLIVER).chain([to]) {
        let start = stations[stations.len() - 1];
        let error = leg.chord_error(start, end, &[[-width / 2.0, 0.0], [width / 2.0, 0.0]], false);
        let cells = (error / CHORD_ERROR).sqrt().ceil().clamp(1.0, MOST_CELLS);
        stations.extend((1..=cells as usize).map(|cell| start + (end - start) * cell as f64 / cells));
    }
    stations
}
