//! A material's graph, rearranged to end in glTF's inputs.

use trackside_scene::Material;
use trackside_scene::material::{Channel, Filter, Math, Node, Op, used_by};

/// How alpha is drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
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
}

pub struct MaterialAnalysis {
    pub name: String,
    pub nodes: Vec<Node>,
    pub coverage: Coverage,
    pub two_sided: bool,
    pub normal_strength: f32,
    pub ior: usize,
    /// The nodes of red, green and blue, and of alpha, for each input.
    roots: [[usize; 2]; 3],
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
    pub fn new(material: &Material) -> Self {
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

        let mut coverage = if nodes.constant(alpha) == Some(1.0) { Coverage::Opaque } else { Coverage::Blended };
        if let Some(added) = channel(Channel::Additive) {
            // glTF cannot add, so the brightest of red, green and blue becomes the alpha of a blend.
            let [red, green, blue] = [0, 1, 2].map(|index| nodes.push(Op::Component { index }, &[added], [0.0; 3]));
            let brighter = nodes.math(Math::Maximum, &[red, green]);
            (alpha, coverage) = (nodes.math(Math::Maximum, &[brighter, blue]), Coverage::Blended);
            colour = nodes.math(Math::Divide, &[added, alpha]);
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
        let map = used.into_iter().map(|node| &nodes.0[node]).find(|node| matches!(node.op, Op::NormalMap { .. }));
        let (normal, normal_strength) =
            map.map_or((one, 1.0), |map| (map.inputs[0], nodes.constant(map.inputs[1]).unwrap_or(1.0)));
        let is_thin = matches!(coverage, Coverage::Cut(_)) || channel(Channel::Translucency).is_some();
        Self {
            name: material.name.clone(),
            nodes: nodes.0,
            coverage,
            two_sided: material.two_sided || is_thin,
            normal_strength,
            ior,
            roots: [[colour, alpha], [finish, one], [normal, one]],
        }
    }

    pub fn roots(&self, input: Input) -> [usize; 2] {
        self.roots[input as usize]
    }

    fn colour_uses(&self, is_sought: impl Fn(Op) -> bool) -> bool {
        used_by(&self.nodes, self.roots(Input::Colour)[0]).into_iter().any(|node| is_sought(self.nodes[node].op))
    }

    /// Whether parts of one mesh may take different tints.
    pub fn has_palette(&self) -> bool {
        self.colour_uses(|op| matches!(op, Op::Sample { filter: Filter::Closest, .. }))
    }

    /// Whether placements of one model may differ in colour.
    pub fn varies(&self) -> bool {
        self.colour_uses(|op| op == Op::Variation)
    }
}
