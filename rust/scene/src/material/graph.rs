use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use serde::Serialize;

use super::{Filter, Math, Op, Setting, Wrap};
use crate::{Key, TextureId};

/// One operation of a graph.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Node {
    /// What it does.
    #[serde(flatten)]
    pub op: Op,
    /// The earlier nodes that it reads.
    pub inputs: Vec<usize>,
    /// What an artist should read on it; often empty.
    pub label: String,
    /// The value of a constant.
    pub constant: [f32; 3],
    /// The image of a sample.
    #[serde(skip)]
    pub texture: Option<TextureId>,
}

/// A named expression that many materials share. It becomes one node group, which keeps their trees small.
#[derive(Debug, Serialize)]
pub struct Function {
    /// Unique among functions, those of earlier releases too: a saved node group is found by this name alone.
    pub name: &'static str,
    /// The name of each argument, and whether it is a vector.
    pub arguments: &'static [(&'static str, bool)],
    /// Whether the result is a vector.
    pub vector: bool,
    /// The expression; its last node is the result.
    pub nodes: Vec<Node>,
}

impl Function {
    /// Defines a function by what `body` makes of its arguments. It cannot sample textures.
    pub fn new<const N: usize>(
        name: &'static str,
        arguments: &'static [(&'static str, bool); N],
        body: impl FnOnce(&Graph, [Value; N]) -> Value,
    ) -> Self {
        let graph = Graph::default();
        let result =
            body(&graph, std::array::from_fn(|index| graph.push(Op::Argument { index }, &[], arguments[index].1)));
        Self { name, arguments, vector: result.vector, nodes: graph.finish([result]).0 }
    }

    /// For tests: panics unless the function still has the name and content that saved files know it by.
    pub fn assert_pinned(&self, name: &str, content: u64) {
        let nodes = self.nodes.iter().map(|node| (&node.op, &node.inputs, node.constant.map(f32::to_bits)));
        let key = Key::of((self.arguments, self.vector, nodes.collect::<Vec<_>>()));
        assert!(
            (self.name, key.0) == (name, content),
            "{:?} is now 0x{key}. Saved files keep the old node group: give a changed function a new name, then pin it",
            self.name
        );
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Hash for Function {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// A node of a [`Graph`], typed as a scalar or as a vector or colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Value {
    node: usize,
    vector: bool,
}

/// Builds expressions. Methods take `&self` so that calls nest, and equal expressions share their nodes.
#[derive(Debug, Default)]
pub struct Graph {
    nodes: RefCell<Vec<Node>>,
}

#[allow(missing_docs)]
impl Graph {
    fn insert(&self, node: Node, vector: bool) -> Value {
        let mut nodes = self.nodes.borrow_mut();
        let is_same = |own: &Node| {
            (own.op, &own.inputs, own.constant, own.texture) == (node.op, &node.inputs, node.constant, node.texture)
        };
        let node = nodes.iter().position(is_same).unwrap_or_else(|| {
            nodes.push(node);
            nodes.len() - 1
        });
        Value { node, vector }
    }

    fn push(&self, op: Op, inputs: &[Value], vector: bool) -> Value {
        let inputs = inputs.iter().map(|input| input.node).collect();
        self.insert(Node { op, inputs, label: String::new(), constant: [0.0; 3], texture: None }, vector)
    }

    fn constant(&self, op: Op, constant: [f32; 3]) -> Value {
        let constant = constant.map(|value| if value.is_finite() { value } else { 0.0 });
        self.insert(Node { op, inputs: Vec::new(), label: String::new(), constant, texture: None }, op != Op::Scalar)
    }

    /// The value, if it is a constant; a scalar is repeated.
    fn known(&self, value: Value) -> Option<[f32; 3]> {
        let node = &self.nodes.borrow()[value.node];
        matches!(node.op, Op::Scalar | Op::Vector | Op::Colour).then_some(node.constant)
    }

    /// Names a node for the artist, unless it has a name already or is a constant.
    pub fn label(&self, label: &str, value: Value) -> Value {
        if self.known(value).is_none() && self.nodes.borrow()[value.node].label.is_empty() {
            self.nodes.borrow_mut()[value.node].label = label.into();
        }
        value
    }

    pub fn scalar(&self, value: f32) -> Value {
        self.constant(Op::Scalar, [value; 3])
    }

    pub fn vector(&self, value: [f32; 3]) -> Value {
        self.constant(Op::Vector, value)
    }

    pub fn colour(&self, value: [f32; 3]) -> Value {
        self.constant(Op::Colour, value)
    }

    pub fn setting(&self, setting: Setting) -> Value {
        self.push(Op::Setting { setting }, &[], false)
    }

    pub fn uv(&self, set: u8) -> Value {
        self.push(Op::Uv { set }, &[], true)
    }

    pub fn vertex_colour(&self) -> Value {
        self.push(Op::VertexColour, &[], true)
    }

    pub fn variation(&self) -> Value {
        self.push(Op::Variation, &[], true)
    }

    pub fn frame_number(&self) -> Value {
        self.push(Op::FrameNumber, &[], false)
    }

    pub fn scene_position(&self) -> Value {
        self.push(Op::ScenePosition, &[], true)
    }

    pub fn mesh_position(&self) -> Value {
        self.push(Op::MeshPosition, &[], true)
    }

    pub fn placement_scale(&self) -> Value {
        self.push(Op::PlacementScale, &[], false)
    }

    pub fn scene_normal(&self) -> Value {
        self.push(Op::SceneNormal, &[], true)
    }

    pub fn crown_normal(&self) -> Value {
        self.push(Op::CrownNormal, &[], true)
    }

    /// Reads a texture at coordinates whose v runs up the image.
    pub fn sample(&self, texture: TextureId, at: Value, wrap: Wrap, filter: Filter) -> Value {
        let (op, inputs) = (Op::Sample { wrap, filter }, vec![at.node]);
        self.insert(Node { op, inputs, label: String::new(), constant: [0.0; 3], texture: Some(texture) }, true)
    }

    /// The alpha of a sample or of the vertex colour; 1 for anything else.
    pub fn alpha(&self, of: Value) -> Value {
        let op = self.nodes.borrow()[of.node].op;
        if matches!(op, Op::Sample { .. } | Op::VertexColour) {
            self.push(Op::Alpha, &[of], false)
        } else {
            self.scalar(1.0)
        }
    }

    pub fn component(&self, of: Value, index: usize) -> Value {
        match self.known(of) {
            Some(constant) => self.scalar(constant[index]),
            None if !of.vector => of,
            None => self.push(Op::Component { index }, &[of], false),
        }
    }

    pub fn combine(&self, components: [Value; 3]) -> Value {
        match components.map(|component| self.known(component)) {
            [Some(x), Some(y), Some(z)] => self.vector([x[0], y[0], z[0]]),
            _ => self.push(Op::Combine, &components, true),
        }
    }

    /// Scales, rotates anticlockwise by `turn` radians, then offsets the x and y of `at`.
    pub fn mapping(&self, at: Value, scale: [f32; 2], turn: f32, offset: [f32; 2]) -> Value {
        if (scale, turn, offset) == ([1.0; 2], 0.0, [0.0; 2]) {
            return at;
        }
        let constants = [[offset[0], offset[1], 0.0], [0.0, 0.0, turn], [scale[0], scale[1], 1.0]];
        let [offset, turn, scale] = constants.map(|constant| self.vector(constant));
        self.push(Op::Mapping, &[at, offset, turn, scale], true)
    }

    pub fn math(&self, math: Math, inputs: &[Value]) -> Value {
        let vector = inputs.iter().any(|input| input.vector);
        self.push(Op::Math { math, vector }, inputs, vector && math != Math::DotProduct)
    }

    /// Works out `math` of two constants, and skips it when `b` is its identity.
    fn folded(&self, math: Math, [a, b]: [Value; 2], identity: f32, apply: fn(f32, f32) -> f32) -> Value {
        match (self.known(a), self.known(b)) {
            (_, Some(y)) if y == [identity; 3] => a,
            (Some(x), Some(y)) => {
                let op = self.nodes.borrow()[if a.vector { a.node } else { b.node }].op;
                self.constant(op, [0, 1, 2].map(|axis| apply(x[axis], y[axis])))
            }
            _ => self.math(math, &[a, b]),
        }
    }

    pub fn add(&self, a: Value, b: Value) -> Value {
        self.folded(Math::Add, [a, b], 0.0, |x, y| x + y)
    }

    pub fn sub(&self, a: Value, b: Value) -> Value {
        self.folded(Math::Subtract, [a, b], 0.0, |x, y| x - y)
    }

    pub fn mul(&self, a: Value, b: Value) -> Value {
        if self.known(a) == Some([1.0; 3]) { b } else { self.folded(Math::Multiply, [a, b], 1.0, |x, y| x * y) }
    }

    /// `a` times a number.
    pub fn scale(&self, a: Value, factor: f32) -> Value {
        self.mul(a, self.scalar(factor))
    }

    /// `a * factor + offset`.
    pub fn affine(&self, a: Value, factor: f32, offset: f32) -> Value {
        let (factor, offset) = (self.scalar(factor), self.scalar(offset));
        match self.known(a) {
            Some(_) => self.add(self.mul(a, factor), offset),
            None => self.math(Math::MultiplyAdd, &[a, factor, offset]),
        }
    }

    pub fn one_minus(&self, a: Value) -> Value {
        self.sub(self.scalar(1.0), a)
    }

    pub fn pow(&self, a: Value, exponent: f32) -> Value {
        self.folded(Math::Power, [a, self.scalar(exponent)], 1.0, f32::powf)
    }

    pub fn saturate(&self, a: Value) -> Value {
        self.known(a).map_or_else(|| self.push(Op::Saturate, &[a], false), |[x, ..]| self.scalar(x.clamp(0.0, 1.0)))
    }

    /// 1 where `a` exceeds `edge`, else 0.
    pub fn step(&self, a: Value, edge: f32) -> Value {
        let step = |[x, ..]: [f32; 3]| self.scalar(f32::from(x > edge));
        self.known(a).map_or_else(|| self.math(Math::GreaterThan, &[a, self.scalar(edge)]), step)
    }

    /// 0 where `a` is at `from`, rising evenly to 1 at `to`.
    pub fn ramp(&self, a: Value, from: f32, to: f32) -> Value {
        if from == to {
            return self.step(a, from);
        }
        self.push(Op::Ramp { smooth: false }, &[a, self.scalar(from), self.scalar(to)], false)
    }

    /// A smoothstep of `a` between 0 and 1.
    pub fn smoothstep(&self, a: Value) -> Value {
        self.push(Op::Ramp { smooth: true }, &[a, self.scalar(0.0), self.scalar(1.0)], false)
    }

    pub fn mix(&self, a: Value, b: Value, share: Value) -> Value {
        let vector = a.vector || b.vector;
        match self.known(share) {
            _ if a == b => a,
            Some([share, ..]) if share <= 0.0 => a,
            Some([share, ..]) if share >= 1.0 => b,
            _ => self.push(Op::Mix { vector }, &[a, b, share], vector),
        }
    }

    pub fn overlay(&self, base: Value, layer: Value) -> Value {
        if self.known(layer) == Some([0.5; 3]) { base } else { self.push(Op::Overlay, &[base, layer], true) }
    }

    pub fn normal_map(&self, colour: Value, set: u8, strength: f32) -> Value {
        self.push(Op::NormalMap { set }, &[colour, self.scalar(strength)], true)
    }

    pub fn mesh_normal_map(&self, colour: Value) -> Value {
        self.push(Op::MeshNormalMap, &[colour], true)
    }

    pub fn noise(&self, at: Value, cycles_per_metre: f32) -> Value {
        self.push(Op::Noise, &[at, self.scalar(cycles_per_metre)], false)
    }

    pub fn smooth_noise(&self, at: Value, cycles_per_metre: Value) -> Value {
        self.push(Op::SmoothNoise, &[at, cycles_per_metre], false)
    }

    pub fn view_distance(&self) -> Value {
        self.push(Op::ViewDistance, &[], false)
    }

    pub fn bump(&self, height: Value, strength: Value, normal: Value) -> Value {
        self.push(Op::Bump, &[height, strength, normal], true)
    }

    pub fn call(&self, function: &'static LazyLock<Function>, arguments: &[Value]) -> Value {
        debug_assert_eq!(arguments.len(), function.arguments.len());
        self.push(Op::Call { function }, arguments, function.vector)
    }

    /// The nodes that `roots` use, in an order that depends on the expressions alone, and where the roots went.
    ///
    /// Each use of a constant gets a node of its own, so that constants that happen to be equal do not change the shape.
    pub(super) fn finish(self, roots: impl IntoIterator<Item = Value>) -> (Vec<Node>, Vec<usize>) {
        fn visit(old: usize, all: &[Node], moved: &mut [Option<usize>], kept: &mut Vec<Node>) -> usize {
            if let Some(new) = moved[old] {
                return new;
            }
            let inputs = all[old].inputs.iter().map(|&input| visit(input, all, moved, kept)).collect();
            kept.push(Node { inputs, ..all[old].clone() });
            if !matches!(all[old].op, Op::Scalar | Op::Vector | Op::Colour) {
                moved[old] = Some(kept.len() - 1);
            }
            kept.len() - 1
        }
        let all = self.nodes.into_inner();
        let (mut moved, mut kept) = (vec![None; all.len()], Vec::new());
        let roots = roots.into_iter().map(|root| visit(root.node, &all, &mut moved, &mut kept)).collect();
        (kept, roots)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Key;
    use crate::material::{Channel, Material};

    fn tinted(texture: usize, tint: [f32; 3], roughness: f32) -> Material {
        let g = Graph::default();
        g.noise(g.scene_position(), 1.0);
        let colour = g.mul(g.sample(TextureId(texture), g.uv(0), Wrap::Repeat, Filter::Linear), g.colour(tint));
        let channels = [(Channel::BaseColour, colour), (Channel::Roughness, g.scalar(roughness))];
        Material::new("", "", [0.0; 3], g, &channels)
    }

    #[test]
    fn unused_nodes_and_identities_leave_no_trace() {
        let ops: Vec<Op> = tinted(0, [1.0; 3], 0.5).nodes.iter().map(|node| node.op).collect();
        assert_eq!(ops, [Op::Uv { set: 0 }, Op::Sample { wrap: Wrap::Repeat, filter: Filter::Linear }, Op::Scalar]);
    }

    #[test]
    fn constants_and_textures_change_the_key_but_not_the_shape() {
        let (a, b, c) = (tinted(0, [0.5; 3], 0.5), tinted(1, [0.5; 3], 0.5), tinted(0, [0.2; 3], 0.9));
        assert!(a.shape() == b.shape() && a.shape() == c.shape());
        let by_number = |id: TextureId| Key(id.0 as u64);
        assert!(a.key(by_number) != b.key(by_number) && a.key(by_number) != c.key(by_number));
        assert_eq!(a.key(|_| Key(7)), b.key(|_| Key(7)));
    }
}
