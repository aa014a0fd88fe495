//! Layers of decals: pictures laid along the path, and draped on the ground.

mod drape;
mod pattern;
mod phase;
mod sheet;
mod stack;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use trackside_scene::Bounds;

use drape::{Draped, Landing, drape};
pub(crate) use pattern::trims;
pub use phase::carry_phases;
use sheet::{Sheet, sheets};

use crate::footprints::Footprints;
use crate::lane::Lane;
use crate::layout::Layout;
use crate::mesh::{Attribute, PolyMesh};
use crate::part::{Part, Surface, chunks};
use crate::style::{Component, Layer};
use crate::surroundings::{Aspects, Surroundings};

/// What a decal counts for when parts are shared out, which must be known before it is draped.
const CORNERS: usize = 125;

/// The length and the width of a component's decals.
fn size(layer: &Layer, component: &Component, aspects: &Aspects) -> DVec2 {
    let picture = component.material.as_ref().and_then(|name| aspects.get(name)).filter(|aspect| aspect.is_normal());
    let cell = picture.map_or(1.0, |aspect| aspect.abs()) * f64::from(component.rows) / f64::from(component.columns);
    let (length, shape) = (layer.decals.length, if component.pre_rotation % 2 == 0 { cell } else { cell.recip() });
    let width = if component.width > 0.0 { component.width } else { length * shape };
    DVec2::new(length * layer.scale[0], width * layer.scale[1]) * component.scale
}

/// The box in Y and Z that the layer's decals fill.
pub(crate) fn section(layer: &Layer, aspects: &Aspects) -> Bounds {
    let widths = layer.decals.components.iter().map(|component| size(layer, component, aspects).y);
    widths.flat_map(|width| [-0.5, 0.5].map(|side| DVec3::Y * width * side)).collect()
}

/// A distance from the curve within which the layer's decals lie, if their widths are multiplied by `radius`.
pub(crate) fn reach(layer: &Layer, aspects: &Aspects, radius: f64) -> f64 {
    let sizes = layer.decals.components.iter().map(|component| size(layer, component, aspects));
    // A mitred corner carries an offset line up to four times as far out.
    4.0 * layer.side_offset.abs() + sizes.map(|size| size.x + size.y * radius).fold(0.0, f64::max)
}

pub(crate) fn build(
    index: usize,
    layer: &Layer,
    lanes: &[Lane],
    surroundings: &Surroundings,
    layout: &mut Layout,
) -> Result<(), String> {
    let components = &layer.decals.components;
    if components.is_empty() {
        return Err("it has no component; add one and choose its material".into());
    }
    let sizes: Vec<DVec2> = components.iter().map(|component| size(layer, component, &surroundings.aspects)).collect();
    let mut decals: Vec<(Sheet, Draped)> = Vec::new();
    for lane in lanes {
        if layer.decals.bend {
            let reach = sizes.iter().map(|size| size.y / 2.0).fold(0.0, f64::max);
            layout.warn_of_folds(lane, [-reach, reach]);
        }
        let (first, sheets) = (decals.len(), sheets(layer, lane, &sizes, decals.len(), layout)?);
        decals.par_extend(sheets.into_par_iter().map(|sheet| {
            let draped = drape(&sheet, surroundings.ground, layer.height_offset);
            (sheet, draped)
        }));
        for (landing, fate) in [
            (Landing::Missed, "found no ground keep the curve's height"),
            (Landing::Partial, "overhang the ground are cut off"),
        ] {
            let mut found = decals[first..].iter().filter(|(_, draped)| draped.landing == landing);
            if let Some((sheet, _)) = surroundings.ground.and_then(|_| found.next()) {
                layout.warn(lane, sheet.distance, format!("decals that {fate} ({})", 1 + found.count()));
            }
        }
    }

    let own = layout.footprints.iter().map(|footprints| (footprints, DVec3::ZERO));
    let beneath: Vec<_> = own.chain(surroundings.beneath.iter().map(|(other, shift)| (other, *shift))).collect();
    let footprints = Footprints::stack(&decals, layer, &beneath);
    let mut by_material: BTreeMap<Option<&String>, Vec<(&Sheet, &Draped, f64)>> = BTreeMap::new();
    let counts = |(sheet, draped): &(Sheet, Draped)| sheet.rows.is_empty() || !draped.faces.is_empty();
    for ((sheet, draped), &lift) in decals.iter().zip(&footprints.lifts).filter(|(decal, _)| counts(decal)) {
        let material = layer.material.as_ref().or(components[sheet.component].material.as_ref());
        by_material.entry(material).or_default().push((sheet, draped, lift));
    }
    for (place, (material, decals)) in by_material.iter().enumerate() {
        let shares: Vec<_> = chunks(decals, |decal| decal.0.middle, |_| CORNERS).collect();
        layout.parts.par_extend(shares.par_iter().map(|(_, decals)| {
            let (origin, geometry) = Surface::finished(mesh(decals));
            Part { layer: index, source: None, mesh: place, material: material.cloned(), origin, geometry }
        }));
    }
    layout.footprints.push(Arc::new(footprints));
    Ok(())
}

fn mesh(decals: &[(&Sheet, &Draped, f64)]) -> PolyMesh {
    let (mut mesh, mut uvs) = (PolyMesh::default(), Vec::new());
    for (sheet, draped, lift) in decals {
        if sheet.rows.is_empty() {
            mesh.positions.push(sheet.middle);
        }
        let first = mesh.positions.len();
        mesh.positions.extend(draped.vertices.iter().map(|(position, _)| position + draped.up * lift));
        for (corners, normal) in &draped.faces {
            let corners = &draped.corners[corners.clone()];
            mesh.push_face(0, corners.iter().map(|&vertex| (first + vertex, *normal, false)));
            uvs.extend(corners.iter().flat_map(|&vertex| draped.vertices[vertex].1.to_array()));
        }
    }
    mesh.attributes.push(Attribute::uv(uvs));
    mesh
}
