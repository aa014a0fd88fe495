//! Turning a style into the plain form that is built.

use super::junctions::Side;
use super::layers::{Layer, LayerKind, Mirror, Stance, Style, Turn};

impl Style {
    /// The style with `flip` carried out, and with decals that need know nothing of negative scales or its trims.
    pub(crate) fn resolved(&self) -> Self {
        let mut style = Self { flip: false, ..self.clone() };
        if self.flip {
            style.side_offset = -style.side_offset;
            style.layers.iter_mut().for_each(Layer::change_sides);
            for rule in &mut style.junctions.rules {
                let sides = rule.connections.iter_mut().map(|connection| &mut connection.side);
                for side in sides.chain(rule.placements.iter_mut().map(|placement| &mut placement.side)) {
                    *side = swapped(*side, [Side::Left, Side::Right]);
                }
            }
        }
        for layer in style.layers.iter_mut().filter(|layer| layer.kind == LayerKind::Decals) {
            layer.trim_start += self.trim_start;
            layer.trim_end += self.trim_end;
            // A picture that is mirrored along the curve is one that is mirrored across it, and turned round.
            if (layer.scale[0] < 0.0) != (layer.scale[1] < 0.0) {
                layer.side_offset *= if layer.mirror == Mirror::Both { -1.0 } else { 1.0 };
                layer.mirror = swapped(layer.mirror, [Mirror::Off, Mirror::Flip]);
            }
            for component in layer.decals.components.iter_mut().filter(|_| layer.scale[0] < 0.0) {
                component.pre_rotation = component.pre_rotation % 4 + 2;
            }
            layer.scale = layer.scale.map(f64::abs);
        }
        style
    }

    /// In version 1 every layer rode on the curve. Those that lie on an extruded bed, as rails do, still must.
    pub(super) fn keep_layers_on_their_bed(&mut self) {
        let beds = self.layers.iter().filter(|layer| layer.kind == LayerKind::Extrusion && layer.side_offset == 0.0);
        let Some(bed) = beds.map(|layer| layer.height_offset).reduce(f64::min) else { return };
        for layer in self.layers.iter_mut().filter(|layer| layer.height_offset > bed.max(0.0)) {
            layer.stance = if layer.stance == Stance::OwnLine { Stance::Curve } else { layer.stance };
        }
    }
}

impl Layer {
    fn change_sides(&mut self) {
        self.side_offset *= if self.mirror == Mirror::Both { 1.0 } else { -1.0 };
        self.mirror = swapped(self.mirror, [Mirror::Off, Mirror::Flip]);
        self.bends.turn = swapped(self.bends.turn, [Turn::Left, Turn::Right]);
    }
}

fn swapped<T: PartialEq + Copy>(value: T, pair: [T; 2]) -> T {
    pair.iter().position(|one| *one == value).map_or(value, |place| pair[1 - place])
}
