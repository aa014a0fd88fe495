//! Graphs worked out on the CPU, for many points at once.

use glam::{Vec2, Vec4, Vec4Swizzles};

use super::{Math, Node, Op};

/// A value for each point, or one for all. A scalar fills every lane, and `w` is the alpha of a colour.
pub type Column = Vec<Vec4>;

/// The value of a column at a point.
pub fn at(column: &[Vec4], point: usize) -> Vec4 {
    column[point.min(column.len() - 1)]
}

/// What a graph reads from outside itself.
pub struct Inputs<'a> {
    /// The value of an operation such as [`Op::Uv`], or of any shading normal.
    pub surface: &'a dyn Fn(Op) -> Column,
    /// The colours of a sampling node at some coordinates.
    pub sample: &'a dyn Fn(usize, &Column) -> Column,
}

impl Inputs<'_> {
    /// The value of the node `root`, seen from close by, without ground detail and in the restored world.
    pub fn evaluate(&self, nodes: &[Node], root: usize) -> Column {
        self.call(nodes, root, &[])
    }

    fn call(&self, nodes: &[Node], root: usize, arguments: &[&Column]) -> Column {
        let mut values = vec![Column::new(); root + 1];
        for index in used_by(nodes, root) {
            let node = &nodes[index];
            let inputs: Vec<&Column> = node.inputs.iter().map(|&input| &values[input]).collect();
            values[index] = match node.op {
                Op::Scalar => vec![Vec4::splat(node.constant[0])],
                Op::Vector | Op::Colour => vec![glam::Vec3::from(node.constant).extend(1.0)],
                Op::Argument { index } => arguments[index].clone(),
                Op::Setting { setting } => vec![Vec4::splat(setting.outside_blender())],
                Op::ViewDistance | Op::FrameNumber => vec![Vec4::ZERO],
                Op::Noise | Op::SmoothNoise => vec![Vec4::splat(0.5)],
                Op::Sample { .. } => (self.sample)(index, inputs[0]),
                Op::Call { function } => self.call(&function.nodes, function.nodes.len() - 1, &inputs),
                Op::Uv { .. }
                | Op::VertexColour
                | Op::Variation
                | Op::ScenePosition
                | Op::MeshPosition
                | Op::PlacementScale
                | Op::SceneNormal
                | Op::CrownNormal
                | Op::NormalMap { .. }
                | Op::MeshNormalMap
                | Op::Bump => (self.surface)(node.op),
                Op::Alpha => each(&inputs, |[a]| a.wwww()),
                Op::Component { index } => each(&inputs, |[a]| Vec4::splat(a[index])),
                Op::Combine => each(&inputs, |[x, y, z]| Vec4::new(x.x, y.x, z.x, 1.0)),
                Op::Mapping => each(&inputs, |[a, offset, turn, scale]| {
                    Vec2::from_angle(turn.z).rotate((a * scale).xy()).extend(a.z).extend(0.0) + offset
                }),
                Op::Saturate => each(&inputs, |[a]| saturate(a)),
                Op::Ramp { smooth } => each(&inputs, |[a, from, to]| {
                    let share = saturate(defined((a - from) / (to - from)));
                    if smooth { share * share * (3.0 - 2.0 * share) } else { share }
                }),
                Op::Mix { .. } => each(&inputs, |[a, b, share]| a + (b - a) * saturate(share)),
                Op::Overlay => each(&inputs, |[base, layer]| {
                    Vec4::select(
                        base.cmplt(Vec4::splat(0.5)),
                        2.0 * base * layer,
                        1.0 - 2.0 * (1.0 - base) * (1.0 - layer),
                    )
                }),
                Op::Math { math, .. } => match math {
                    Math::Add => each(&inputs, |[a, b]| a + b),
                    Math::Subtract => each(&inputs, |[a, b]| a - b),
                    Math::Multiply => each(&inputs, |[a, b]| a * b),
                    Math::Divide => each(&inputs, |[a, b]| defined(a / b)),
                    Math::MultiplyAdd => each(&inputs, |[a, b, c]| a * b + c),
                    Math::Minimum => each(&inputs, |[a, b]| a.min(b)),
                    Math::Maximum => each(&inputs, |[a, b]| a.max(b)),
                    Math::Power => {
                        each(&inputs, |[a, b]| defined(Vec4::new(a.x.powf(b.x), a.y.powf(b.y), a.z.powf(b.z), 1.0)))
                    }
                    Math::Absolute => each(&inputs, |[a]| a.abs()),
                    Math::Fraction => each(&inputs, |[a]| a.fract_gl()),
                    Math::Floor => each(&inputs, |[a]| a.floor()),
                    Math::Sqrt => each(&inputs, |[a]| Vec4::splat(a.x.max(0.0).sqrt())),
                    Math::GreaterThan => each(&inputs, |[a, b]| Vec4::splat(f32::from(a.x > b.x))),
                    Math::DotProduct => each(&inputs, |[a, b]| Vec4::splat(a.xyz().dot(b.xyz()))),
                    Math::CrossProduct => each(&inputs, |[a, b]| a.xyz().cross(b.xyz()).extend(0.0)),
                    Math::Normalize => each(&inputs, |[a]| a.xyz().normalize_or_zero().extend(0.0)),
                },
            };
        }
        values.swap_remove(root)
    }
}

/// The nodes that `root` reads, and `root` itself, each after its inputs.
pub fn used_by(nodes: &[Node], root: usize) -> Vec<usize> {
    let mut is_used = vec![false; root + 1];
    is_used[root] = true;
    for index in (0..=root).rev() {
        if is_used[index] {
            nodes[index].inputs.iter().for_each(|&input| is_used[input] = true);
        }
    }
    (0..=root).filter(|&index| is_used[index]).collect()
}

fn each<const N: usize>(inputs: &[&Column], apply: impl Fn([Vec4; N]) -> Vec4) -> Column {
    let points = inputs.iter().map(|column| column.len()).max().unwrap_or(1);
    (0..points).map(|point| apply(std::array::from_fn(|input| at(inputs[input], point)))).collect()
}

/// As in Blender, what has no result is 0.
fn defined(value: Vec4) -> Vec4 {
    Vec4::select(value.is_finite_mask(), value, Vec4::ZERO)
}

fn saturate(value: Vec4) -> Vec4 {
    value.clamp(Vec4::ZERO, Vec4::ONE)
}
