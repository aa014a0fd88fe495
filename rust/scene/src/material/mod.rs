//! Materials as small expression graphs, one expression for each input of a PBR surface.

mod evaluate;
mod functions;
mod graph;
mod ops;

use std::collections::BTreeMap;

use glam::Vec4;
use serde::{Deserialize, Serialize};

pub use evaluate::{Column, Inputs, at, used_by};
pub use functions::{DETAIL, UNPACK_NORMAL};
pub use graph::{Function, Graph, Node, Value};
pub use ops::{Filter, Math, Op, Setting, Wrap};

use crate::{Key, TextureId};

/// An input of the surface. Those left out keep the defaults of a Principled surface.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    /// Linear colour.
    BaseColour,
    /// 0 or 1, mostly.
    Metallic,
    /// Perceptual GGX roughness.
    Roughness,
    /// Index of refraction, which sets the strength of reflections.
    Ior,
    /// Coverage. A cut-out has its step in the expression.
    Alpha,
    /// A world-space shading normal.
    Normal,
    /// Emitted colour, which the scene's emission setting scales.
    Emission,
    /// The share of light that is scattered through to the other side, as by a leaf.
    Translucency,
    /// The colour by which what lies behind is multiplied and added under the reflection, as through water.
    SeeThrough,
    /// Emitted colour that is always on, and that lights nothing else.
    Glow,
    /// A colour that is added to what lies behind. A surface that has it is otherwise clear, and has no other channel.
    Additive,
    /// The share of light that the surface's shadow takes away.
    Shadow,
    /// The colour of a sky, in place of a lit surface. Cameras and reflections see it, and light passes through.
    Backdrop,
    /// The same, 0 or 1, for light that falls on its back. Games cull such faces, and so let the sun in through a roof.
    BackShadow,
    /// A finer base colour for near the camera.
    CloseUpColour,
    /// How much of that replaces the base colour.
    CloseUpShare,
}

crate::key_bytes!(
    enum Channel {
        BaseColour = 0,
        Metallic = 1,
        Roughness = 2,
        Ior = 3,
        Alpha = 4,
        Normal = 5,
        Emission = 6,
        Translucency = 7,
        SeeThrough = 8,
        Glow = 9,
        Additive = 10,
        Shadow = 11,
        Backdrop = 12,
        BackShadow = 13,
        CloseUpColour = 14,
        CloseUpShare = 15,
    }
);

/// A surface. Equal materials compare equal whatever they were built from, apart from their names.
#[derive(Debug, Clone, PartialEq)]
pub struct Material {
    /// The name shown to the user.
    pub name: String,
    /// The game's name for the shader.
    pub family: String,
    /// A linear colour for views that do not evaluate the graph.
    pub preview: [f32; 3],
    /// Whether the game draws the backs of its faces, as Blender always does.
    pub two_sided: bool,
    /// Only the nodes that the channels use, each after its inputs.
    pub nodes: Vec<Node>,
    /// The node behind each channel.
    pub channels: BTreeMap<Channel, usize>,
}

impl Material {
    /// A material of the given channels of a graph.
    pub fn new(name: &str, family: &str, preview: [f32; 3], graph: Graph, channels: &[(Channel, Value)]) -> Self {
        let channels: BTreeMap<Channel, Value> = channels.iter().copied().collect();
        let (nodes, roots) = graph.finish(channels.values().copied());
        let channels = channels.into_keys().zip(roots).collect();
        Self { name: name.into(), family: family.into(), preview, two_sided: false, nodes, channels }
    }

    /// A rough surface of one colour.
    pub fn flat(name: &str, family: &str, colour: [f32; 3]) -> Self {
        let graph = Graph::default();
        let channels = [(Channel::BaseColour, graph.colour(colour)), (Channel::Roughness, graph.scalar(0.8))];
        Self::new(name, family, colour, graph, &channels)
    }

    /// A better [`preview`](Self::preview) once the means of the textures are known, unless it has none.
    pub fn mean_colour(&self, mean: impl Fn(TextureId) -> Vec4) -> [f32; 3] {
        let root =
            self.channels.get(&Channel::BaseColour).filter(|_| self.nodes.iter().any(|node| node.texture.is_some()));
        let sample = |node: usize, _: &Column| vec![self.nodes[node].texture.map_or(Vec4::ONE, &mean)];
        let inputs = Inputs {
            surface: &|op| vec![if op == Op::VertexColour { Vec4::ONE } else { Vec4::ZERO }],
            sample: &sample,
        };
        root.map_or(self.preview, |&root| {
            inputs.evaluate(&self.nodes, root)[0].max(Vec4::ZERO).min(Vec4::ONE).truncate().into()
        })
    }

    /// Equal for materials that differ only in their constants and textures, which can be copied from one template.
    pub fn shape(&self) -> Key {
        let nodes: Vec<_> = self.nodes.iter().map(|node| (&node.op, &node.inputs, &node.label)).collect();
        Key::of((nodes, &self.channels))
    }

    /// Equal for materials that look the same, given the keys of their textures.
    pub fn key(&self, texture_key: impl Fn(TextureId) -> Key) -> Key {
        let values = self.nodes.iter().map(|node| (node.constant.map(f32::to_bits), node.texture.map(&texture_key)));
        Key::of((self.shape(), values.collect::<Vec<_>>(), &self.family))
    }
}
