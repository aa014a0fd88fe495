//! A material's graph, rearranged to end in glTF's inputs.

use serde::Serialize;
use trackside_scene::Material;
use trackside_scene::material::{Channel, Filter, Math, Node, Op, used_by};

/// How alpha is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "kind", content = "edge")]
pub enum Coverage {
    Opaque,
    /// Cut out below this alpha.
    Cut(f32),
    Blended,
}

/// A texture of a glTF material.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Input {
    Colour,
    /// Roughness in green and metal in blue.
    Finish,
    Normal,
    Emission,
}

impl Input {
    pub const ALL: [Self; 4] = [Self::Colour, Self::Finish, Self::Normal, Self::Emission];

    /// Whether its pictures are sRGB.
    pub fn is_light(self) -> bool {
        matches!(self, Self::Colour | Self::Emission)
    }

    pub fn greatest(self) -> f32 {
        if self == Self::Emission { 1e4 } else { 1.0 }
    }
}

pub struct MaterialAnalysis {
    pub name: String,
    pub nodes: Vec<Node>,
    pub coverage: Coverage,
    pub two_sided: bool,
    pub normal_strength: f32,
    pub ior: usize,
    /// Whether its colour is that of ground seen from close by.
    pub is_close_up: bool,
    /// Whether its normal map is in the mesh's own axes, as that of terrain is.
    pub has_mesh_normals: bool,
    /// The nodes of red, green and blue, and of alpha, for each input.
    roots: [[usize; 2]; Input::ALL.len()],
}

struct Nodes(Vec<Node>);

impl Nodes {
    fn push(&mut self, op: Op, inputs: &[usize], constant: [f32; 3]) -> usize {
        self.0.push(Node { op, inputs: inputs.into(), label: String::new(), constant, texture: None });
        self.0.len() - 1
    }

    fn scalar(&mut self, value: f32) -> usize {
        self.push(Op::Scalar, &[], [value; 3])
    }

    fn math(&mut self, math: Math, inputs: &[usize]) -> usize {
        self.push(Op::Math { math, vector: true }, inputs, [0.0; 3])
    }

    fn constant(&self, node: usize) -> Option<f32> {
        (self.0[node].op == Op::Scalar).then_some(self.0[node].constant[0])
    }
}

impl MaterialAnalysis {
    /// `emission` scales the channel of that name.
    pub fn new(material: &Material, emission: f32) -> Self {
        let mut nodes = Nodes(material.nodes.clone());
        let channel = |channel| material.channels.get(&channel).copied();
        let usual = [
            (Channel::BaseColour, 0.8),
            (Channel::Alpha, 1.0),
            (Channel::Roughness, 0.5),
            (Channel::Metallic, 0.0),
            (Channel::Ior, 1.5),
        ];
        let [mut colour, mut alpha, roughness, metal, ior] =
            usual.map(|(own, value)| channel(own).unwrap_or_else(|| nodes.scalar(value)));
        let one = nodes.scalar(1.0);
        colour = channel(Channel::Backdrop).unwrap_or(colour);
        let close_up = channel(Channel::CloseUpColour).zip(channel(Channel::CloseUpShare));
        if let Some((near, share)) = close_up {
            colour = nodes.push(Op::Mix { vector: true }, &[colour, near, share], [0.0; 3]);
        }
        let (zero, strength) = (nodes.scalar(0.0), nodes.scalar(emission));
        let lit = channel(Channel::Emission).filter(|_| emission > 0.0);
        let lit = lit.map(|lit| nodes.math(Math::Multiply, &[lit, strength]));
        let mut glow = lit.or(channel(Channel::Glow)).unwrap_or(zero);

        let mut coverage = if nodes.constant(alpha) == Some(1.0) { Coverage::Opaque } else { Coverage::Blended };
        if let Some(added) = channel(Channel::Additive) {
            // glTF cannot add, so the brightest of red, green and blue becomes the alpha of a blend.
            let [red, green, blue] = [0, 1, 2].map(|index| nodes.push(Op::Component { index }, &[added], [0.0; 3]));
            let brighter = nodes.math(Math::Maximum, &[red, green]);
            (alpha, coverage) = (nodes.math(Math::Maximum, &[brighter, blue]), Coverage::Blended);
            (colour, glow) = (zero, nodes.math(Math::Divide, &[added, alpha]));
        } else if let Some(clear) = channel(Channel::SeeThrough) {
            // Blending is the form of transmission that every viewer has. It cannot tint what lies behind.
            let third = nodes.scalar(1.0 / 3.0);
            let grey = nodes.math(Math::DotProduct, &[clear, third]);
            let solid = nodes.math(Math::Subtract, &[one, grey]);
            colour = nodes.math(Math::Divide, &[colour, solid]);
            (alpha, coverage) = (nodes.math(Math::Multiply, &[alpha, solid]), Coverage::Blended);
        } else if let Node { op: Op::Math { math: Math::GreaterThan, .. }, inputs, .. } = &nodes.0[alpha]
            && let Some(edge) = nodes.constant(inputs[1])
        {
            // glTF keeps what equals the edge.
            (alpha, coverage) = (inputs[0], Coverage::Cut(edge.max(0.002)));
        }

        let finish = nodes.push(Op::Combine, &[one, roughness, metal], [0.0; 3]);
        // Of layered normal maps, the first is the base.
        let used = channel(Channel::Normal).map(|root| used_by(&nodes.0, root)).unwrap_or_default();
        let is_map = |node: &&Node| matches!(node.op, Op::NormalMap { .. } | Op::MeshNormalMap);
        let map = used.into_iter().map(|node| &nodes.0[node]).find(is_map);
        let normal_strength = map.and_then(|map| nodes.constant(*map.inputs.get(1)?)).unwrap_or(1.0);
        let (normal, has_mesh_normals) = map.map_or((one, false), |map| (map.inputs[0], map.op == Op::MeshNormalMap));
        let is_thin = matches!(coverage, Coverage::Cut(_)) || channel(Channel::Translucency).is_some();
        Self {
            name: material.name.clone(),
            nodes: nodes.0,
            coverage,
            two_sided: material.two_sided || is_thin,
            normal_strength,
            ior,
            is_close_up: close_up.is_some(),
            has_mesh_normals,
            roots: [[colour, alpha], [finish, one], [normal, one], [glow, one]],
        }
    }

    pub fn roots(&self, input: Input) -> [usize; 2] {
        self.roots[input as usize]
    }

    fn uses(&self, input: Input, is_sought: impl Fn(Op) -> bool) -> bool {
        used_by(&self.nodes, self.roots(input)[0]).into_iter().any(|node| is_sought(self.nodes[node].op))
    }

    /// Whether parts of one mesh may take different tints.
    pub fn has_palette(&self) -> bool {
        self.uses(Input::Colour, |op| matches!(op, Op::Sample { filter: Filter::Closest, .. }))
    }

    /// Whether placements of one model may differ in an input.
    pub fn varies(&self, input: Input) -> bool {
        self.uses(input, |op| op == Op::Variation)
    }
}
