//! The strip of ground that a layer takes up, which the host clears of props and presses the terrain to.

use glam::{DVec2, DVec3};

use crate::extrusion::{Limits, rings};
use crate::ground::Footing;
use crate::lane::Lane;
use crate::layout::{Layout, Room};
use crate::path::{Guide, follow};
use crate::style::{Layer, LayerKind, Shape, Stance};
use crate::surroundings::Surroundings;
use crate::{Library, decal, extrusion, modules};

const LIMITS: Limits = Limits { chord_error: 0.005, turn: 0.2, step: 1.0 };
/// The strip of a thin layer is this many metres wide.
const NARROWEST: f64 = 0.1;

impl Room {
    /// The room of a layer whose pieces are in `layout` already.
    pub(crate) fn of(
        index: usize,
        layer: &Layer,
        lanes: &[Lane],
        library: &Library,
        surroundings: &Surroundings,
        footing: Option<&Footing>,
        layout: &Layout,
    ) -> Result<Self, String> {
        let level = |left: f64, right: f64| vec![DVec2::new(right, 0.0), DVec2::new(left.max(right + NARROWEST), 0.0)];
        let across = match layer.kind {
            LayerKind::Extrusion => extrusion::bed(layer, library)?,
            LayerKind::Modules => modules::section(layer, library).map(|all| level(all.max.y, all.min.y))?,
            LayerKind::Decals => {
                let all = decal::section(layer, &surroundings.aspects);
                level(all.max.y, all.min.y)
            }
        };
        let mut room = Self { layer: index, ..Self::default() };
        if layer.kind == LayerKind::Modules && layer.modules.shape == Shape::Point {
            for piece in layout.pieces.iter().filter(|piece| piece.layer == index && piece.source.is_some()) {
                let row = |x: f64| [-1.0, 1.0].map(|y| piece.middle + DVec3::new(x, y, 0.0) * NARROWEST).to_vec();
                room.add(&[row(-1.0), row(1.0)], None);
            }
            return Ok(room);
        }
        for lane in lanes.iter().filter(|_| across.len() > 1) {
            let sign = if lane.flipped { -1.0 } else { 1.0 };
            let outline: Vec<[f64; 2]> = across.iter().map(|point| [point.x * sign, point.y]).collect();
            let edges = [outline[0], outline[outline.len() - 1]];
            for leg in lane.spans.iter().flat_map(|span| &span.legs) {
                let guide = Guide::new(leg, layer.is_upright(), leg.cornered, &edges, 1e-3);
                let drape = leg.path.footing().filter(|_| layer.stance == Stance::Drape);
                let row = |&distance: &f64| {
                    let section = guide.at(distance);
                    let fall = |y: f64| DVec3::Z * drape.map_or(0.0, |footing| section.fall(footing, y));
                    outline.iter().map(|&[y, z]| section.place(y, z) + fall(y)).collect()
                };
                let rows: Vec<Vec<DVec3>> = rings(leg, &edges, guide.upright, LIMITS).iter().map(row).collect();
                room.add(&rows, footing.filter(|_| layer.presses()));
            }
        }
        Ok(room)
    }

    fn add(&mut self, rows: &[Vec<DVec3>], footing: Option<&Footing>) {
        let (first, length) = (self.points.len(), rows.len());
        for place in 0..rows[0].len() {
            let line: Vec<DVec3> = rows.iter().map(|row| row[place]).collect();
            let hits = footing.map_or(vec![None; length], |footing| follow(&line, footing));
            self.ground.extend(line.iter().zip(hits).map(|(point, hit)| hit.map_or(point.z, |hit| hit.height)));
            self.points.extend(line);
        }
        for (place, row) in (1..rows[0].len()).flat_map(|place| (1..length).map(move |row| (place, row))) {
            let far = first + place * length + row;
            self.quads.push([far - length - 1, far - length, far, far - 1].map(|point| point as u32));
        }
    }
}
