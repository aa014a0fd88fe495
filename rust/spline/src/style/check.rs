//! The range of each number in a style.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::{Component, Decals, Layer, Rule, Style};
use crate::{Error, Result};

const FAR: f64 = 1e6;
const ANY: RangeInclusive<f64> = -FAR..=FAR;
const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=FAR;
const POSITIVE: RangeInclusive<f64> = 1e-4..=FAR;

impl Style {
    /// Finds the first value that is out of range, and names it as the file does.
    pub fn check(&self) -> Result<()> {
        self.layers.iter().enumerate().try_for_each(|(index, layer)| {
            check(layer).map_err(|cause| Error::Style(format!("layers[{index}].{cause}")))
        })?;
        self.check_atlases()?;
        self.junctions.rules.iter().enumerate().try_for_each(|(index, rule)| {
            check_rule(rule).map_err(|cause| Error::Style(format!("junctions.rules[{index}].{cause}")))
        })
    }

    /// A material has one atlas, whichever component shows it.
    fn check_atlases(&self) -> Result<()> {
        let mut grids = BTreeMap::new();
        for (index, layer) in self.layers.iter().enumerate() {
            for (place, component) in layer.decals.components.iter().enumerate() {
                let (Some(material), grid) = (&component.material, [component.rows, component.columns]) else {
                    continue;
                };
                let [rows, columns] = *grids.entry(material).or_insert(grid);
                if grid != [rows, columns] {
                    return Err(Error::Style(format!(
                        "layers[{index}].decals.components[{place}]: an earlier component gives \"{material}\" an \
                         atlas of {rows} x {columns}, and a material has only one"
                    )));
                }
            }
        }
        Ok(())
    }
}

fn check_rule(rule: &Rule) -> Result<(), String> {
    within("min_angle", rule.min_angle, 0.0..=180.0)?;
    within("max_angle", rule.max_angle, 0.0..=180.0)?;
    within("margin", rule.margin, NOT_NEGATIVE)?;
    for (index, connection) in rule.connections.iter().enumerate() {
        within(&format!("connections[{index}].start.offset"), connection.start.offset, ANY)?;
        within(&format!("connections[{index}].end.offset"), connection.end.offset, ANY)?;
    }
    for (index, placement) in rule.placements.iter().enumerate() {
        within(&format!("placements[{index}].anchor.offset"), placement.anchor.offset, ANY)?;
        within(&format!("placements[{index}].bearer_spacing"), placement.bearer_spacing, NOT_NEGATIVE)?;
    }
    Ok(())
}

fn check_decals(decals: &Decals) -> Result<(), String> {
    within("length", decals.length, 0.01..=1e3)?;
    within("spacing", decals.spacing, 0.0..=100.0)?;
    // That is 0.2 radians, rounded up.
    within("jitter", decals.jitter, 0.0..=11.46)?;
    for (index, component) in decals.components.iter().enumerate() {
        let (name, Component { rows, columns, frame, .. }) = (format!("components[{index}]"), component);
        within(&format!("{name}.weight"), component.weight, NOT_NEGATIVE)?;
        within(&format!("{name}.scale"), component.scale, 1e-4..=1e3)?;
        within(&format!("{name}.width"), component.width, 0.0..=1e3)?;
        within(&format!("{name}.rows"), (*rows).into(), 1.0..=1024.0)?;
        within(&format!("{name}.columns"), (*columns).into(), 1.0..=1024.0)?;
        if *frame >= rows * columns {
            let last = rows * columns - 1;
            return Err(format!(
                "{name}.frame: {frame} is outside an atlas of {rows} x {columns}, whose last is {last}"
            ));
        }
    }
    for phase in &decals.phases {
        within("phases.zero", phase.zero, ANY)?;
        [phase.before, phase.after, phase.lap].iter().try_for_each(|&length| within("phases", length, NOT_NEGATIVE))?;
    }
    Ok(())
}

fn within(name: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("{name}: {value} is not between {} and {}", range.start(), range.end()))
}

fn check(layer: &Layer) -> Result<(), String> {
    within("side_offset", layer.side_offset, ANY)?;
    within("height_offset", layer.height_offset, ANY)?;
    layer.scale.iter().try_for_each(|&scale| within("scale", scale, POSITIVE))?;
    within("trim_start", layer.trim_start, NOT_NEGATIVE)?;
    within("trim_end", layer.trim_end, NOT_NEGATIVE)?;
    within("corner_angle", layer.corner_angle, 0.0..=180.0)?;
    within("bends.min_radius", layer.bends.min_radius, NOT_NEGATIVE)?;
    within("bends.max_radius", layer.bends.max_radius, NOT_NEGATIVE)?;
    within("extrusion.tile", layer.extrusion.tile, POSITIVE)?;
    within("extrusion.uv_scale", layer.extrusion.uv_scale, ANY)?;
    check_decals(&layer.decals).map_err(|cause| format!("decals.{cause}"))?;

    let modules = &layer.modules;
    within("modules.count", modules.count.into(), 1.0..=FAR)?;
    within("modules.gap", modules.gap, ANY)?;
    within("modules.spacing", modules.spacing, POSITIVE)?;
    modules.jitter.iter().try_for_each(|&angle| within("modules.jitter", angle, 0.0..=180.0))?;
    modules.variation.iter().flatten().try_for_each(|&value| within("modules.variation", value.into(), ANY))?;
    for (index, module) in modules.sources.iter().enumerate() {
        within(&format!("modules.sources[{index}].weight"), module.weight, NOT_NEGATIVE)?;
        within(&format!("modules.sources[{index}].length"), module.length, NOT_NEGATIVE)?;
        within(&format!("modules.sources[{index}].start"), module.start, ANY)?;
    }
    for (index, wire) in modules.wires.iter().enumerate() {
        within(&format!("modules.wires[{index}].radius"), wire.radius, POSITIVE)?;
        within(&format!("modules.wires[{index}].sag"), wire.sag, 0.0..=1.0)?;
    }
    Ok(())
}
