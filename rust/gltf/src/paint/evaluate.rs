//! Material graphs worked out on the CPU, for many points at once.

use glam::{Vec2, Vec4, Vec4Swizzles};
use trackside_scene::material::{Math, Node, Op};
use trackside_scene::{Mesh, Placement};

/// A value for each point, or one for all. A scalar fills every lane, and `w` is the alpha of a colour.
pub type Column = Vec<Vec4>;

/// The value of a column at a point.
pub fn at(column: &[Vec4], point: usize) -> Vec4 {
    column[point.min(column.len() - 1)]
}

/// Some vertices of one placement, or one vertex of some placements.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub mesh: &'a Mesh,
    pub vertices: &'a [u32],
    pub placements: &'a [Placement],
}

impl Site<'_> {
    fn by_vertex(&self, value: impl Fn(usize) -> Vec4) -> Column {
        self.vertices.iter().map(|&vertex| value(vertex as usize)).collect()
    }

    fn by_placement(&self, value: impl Fn(&Placement) -> Vec4) -> Column {
        self.placements.iter().map(value).collect()
    }

    fn input(&self, op: Op) -> Column {
        let (mesh, transform) = (self.mesh, self.placements[0].transform);
        let plane = |point: Vec2| point.extend(0.0).extend(0.0);
        match op {
            Op::Uv { set } => mesh.uvs().get(&set).map_or(vec![Vec4::ZERO], |uvs| self.by_vertex(|v| plane(uvs[v]))),
            Op::VertexColour if mesh.colours().is_empty() => vec![Vec4::ONE],
            Op::VertexColour => self.by_vertex(|v| Vec4::from(mesh.colours()[v].map(f32::from)) / 255.0),
            Op::Variation => self.by_placement(|placement| plane(placement.variation.into())),
            Op::PlacementScale => vec![Vec4::splat(transform.matrix3.x_axis.length() as f32)],
            Op::MeshPosition => self.by_vertex(|v| mesh.positions()[v].extend(0.0)),
            Op::ScenePosition => {
                self.by_vertex(|v| transform.transform_point3(mesh.positions()[v].into()).as_vec3().extend(0.0))
            }
            // Every kind of shading normal is taken as the vertex's.
            _ => self.by_vertex(|v| {
                (transform.matrix3 * mesh.normals()[v].as_dvec3()).as_vec3().normalize_or_zero().extend(0.0)
            }),
        }
    }

    /// The value of the node `root`. `sample` is given a sampling node and its coordinates.
    pub fn evaluate(&self, nodes: &[Node], root: usize, sample: &dyn Fn(usize, &Column) -> Column) -> Column {
        self.call(nodes, root, sample, &[])
    }

    fn call(
        &self,
        nodes: &[Node],
        root: usize,
        sample: &dyn Fn(usize, &Column) -> Column,
        arguments: &[&Column],
    ) -> Column {
        let mut values = vec![Column::new(); root + 1];
        for index in used_by(nodes, root) {
            let node = &nodes[index];
            let inputs: Vec<&Column> = node.inputs.iter().map(|&input| &values[input]).collect();
            values[index] = match node.op {
                Op::Scalar => vec![Vec4::splat(node.constant[0])],
                Op::Vector | Op::Colour => vec![glam::Vec3::from(node.constant).extend(1.0)],
                Op::Argument { index } => arguments[index].clone(),
                // Detail is too fine to bake, and a level is exported restored.
                Op::Setting { .. } => vec![Vec4::ZERO],
                Op::Noise => vec![Vec4::splat(0.5)],
                Op::Sample { .. } => sample(index, inputs[0]),
                Op::Call { function } => self.call(&function.nodes, function.nodes.len() - 1, sample, &inputs),
                op => compute(op, &inputs).unwrap_or_else(|| self.input(op)),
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

/// The result of an operation that reads nothing but its inputs.
fn compute(op: Op, inputs: &[&Column]) -> Option<Column> {
    Some(match op {
        Op::Alpha => each(inputs, |[a]| a.wwww()),
        Op::Component { index } => each(inputs, |[a]| Vec4::splat(a[index])),
        Op::Combine => each(inputs, |[x, y, z]| Vec4::new(x.x, y.x, z.x, 1.0)),
        Op::Mapping => each(inputs, |[a, offset, turn, scale]| {
            Vec2::from_angle(turn.z).rotate((a * scale).xy()).extend(a.z).extend(0.0) + offset
        }),
        Op::Saturate => each(inputs, |[a]| saturate(a)),
        Op::Ramp { smooth } => each(inputs, |[a, from, to]| {
            let share = saturate(defined((a - from) / (to - from)));
            if smooth { share * share * (3.0 - 2.0 * share) } else { share }
        }),
        Op::Mix { .. } => each(inputs, |[a, b, share]| a + (b - a) * saturate(share)),
        Op::Overlay => each(inputs, |[base, layer]| {
            Vec4::select(base.cmplt(Vec4::splat(0.5)), 2.0 * base * layer, 1.0 - 2.0 * (1.0 - base) * (1.0 - layer))
        }),
        Op::Math { math, .. } => match math {
            Math::Add => each(inputs, |[a, b]| a + b),
            Math::Subtract => each(inputs, |[a, b]| a - b),
            Math::Multiply => each(inputs, |[a, b]| a * b),
            Math::Divide => each(inputs, |[a, b]| defined(a / b)),
            Math::MultiplyAdd => each(inputs, |[a, b, c]| a * b + c),
            Math::Minimum => each(inputs, |[a, b]| a.min(b)),
            Math::Maximum => each(inputs, |[a, b]| a.max(b)),
            Math::Power => each(inputs, |[a, b]| defined(Vec4::new(a.x.powf(b.x), a.y.powf(b.y), a.z.powf(b.z), 1.0))),
            Math::Absolute => each(inputs, |[a]| a.abs()),
            Math::Fraction => each(inputs, |[a]| a.fract_gl()),
            Math::Sqrt => each(inputs, |[a]| Vec4::splat(a.x.max(0.0).sqrt())),
            Math::GreaterThan => each(inputs, |[a, b]| Vec4::splat(f32::from(a.x > b.x))),
            Math::DotProduct => each(inputs, |[a, b]| Vec4::splat(a.xyz().dot(b.xyz()))),
            Math::Normalize => each(inputs, |[a]| a.xyz().normalize_or_zero().extend(0.0)),
        },
        _ => return None,
    })
}
