//! The range of each number in a style.

use std::ops::RangeInclusive;

use super::{Layer, Style};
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
        })
    }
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
