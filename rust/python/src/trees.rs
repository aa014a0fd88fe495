//! The mesh from which the add-on's node group grows a tree.

use glam::{Affine3A, Mat4, Vec3};
use trackside_scene::tree::{Joint, Tree};
use trackside_scene::{MeshId, Plan};

use crate::attributes::Buffer;
use crate::meshes::MeshBuffers;

/// What a vertex of a tree's mesh stands for. Saved files hold these numbers.
#[derive(Clone, Copy, Default)]
enum Role {
    #[default]
    Joint = 0,
    Leaf = 1,
    CardCorner = 2,
    CrownCentre = 3,
}

#[derive(Clone, Copy, Default)]
struct Point {
    role: Role,
    position: Vec3,
    /// Where it starts from as it grows.
    anchor: Vec3,
    /// The values of Growth at which it sets out and arrives.
    timing: [f32; 2],
    joint: Option<Joint>,
    card: usize,
    /// From its card to a leaf, without the translation.
    leaf: Affine3A,
}

/// Wood extends until this Growth, and has thickened by the time that the first leaf opens.
const WOOD_UNTIL: f32 = 0.5;
const LEAVES_FROM: f32 = 0.6;
/// The share of Growth that one leaf takes to open.
const OPENING: f32 = 0.2;

/// The counts and attributes of a tree's mesh, if `id` is one: edges for the wood, a vertex for each leaf, and the cards.
pub fn skeleton_buffers(plan: &Plan, id: MeshId) -> Option<MeshBuffers> {
    let tree: &Tree = plan.models.iter().filter(|model| model.mesh == id).find_map(|model| model.tree.as_ref())?;
    let (crown, mut points, mut edges) = (tree.crown(), Vec::new(), Vec::<[u32; 2]>::new());
    for branch in tree.branches() {
        for (index, &joint) in branch.joints().iter().enumerate() {
            let before = branch.joints()[index.saturating_sub(1)];
            edges.extend((index > 0).then(|| [points.len() as u32 - 1, points.len() as u32]));
            let (position, timing) = (joint.position, [before.birth, joint.birth].map(|birth| birth * WOOD_UNTIL));
            points.push(Point { position, anchor: before.position, timing, joint: Some(joint), ..Point::default() });
        }
    }
    points.extend(crown.leaves().iter().map(|leaf| {
        let start = LEAVES_FROM + leaf.birth * (1.0 - LEAVES_FROM - OPENING);
        Point {
            role: Role::Leaf,
            position: leaf.transform.translation.into(),
            anchor: leaf.anchor,
            timing: [start, (start + OPENING).min(1.0)],
            joint: None,
            card: leaf.card,
            leaf: Affine3A::from_mat3(leaf.transform.matrix3.into()),
        }
    }));
    points.push(Point { role: Role::CrownCentre, position: crown.centre(), ..Point::default() });

    let (mut corners, mut corner_edges, mut uvs) = (Vec::new(), Vec::new(), Vec::new());
    for (card, layout) in crown.cards().iter().enumerate() {
        let (vertex, edge) = (points.len() as u32, edges.len() as u32);
        let corner = |&position: &Vec3| Point { role: Role::CardCorner, position, card, ..Point::default() };
        points.extend(layout.corners().iter().map(corner));
        // A square is a triangle, and a second one on its diagonal.
        let (sides, used) = if layout.uvs.len() == 4 { (5, 6) } else { (3, 3) };
        edges.extend([[0, 1], [1, 2], [0, 2], [2, 3], [0, 3]][..sides].iter().map(|ends| ends.map(|end| vertex + end)));
        for (corner, side) in [(0, 0), (1, 1), (2, 2), (0, 2), (2, 3), (3, 4)].into_iter().take(used) {
            corners.push(vertex + corner);
            corner_edges.push(edge + side);
            uvs.push(layout.uvs[corner as usize].to_array());
        }
    }

    let counts = [points.len(), corners.len() / 3];
    let mut buffers = point_buffers(&points);
    buffers.push(Buffer::ints(".edge_verts", "EDGE", edges));
    if !corners.is_empty() {
        buffers.extend([
            Buffer::ints("material_index", "FACE", vec![1; counts[1]]),
            Buffer::ints(".corner_vert", "CORNER", corners),
            Buffer::ints(".corner_edge", "CORNER", corner_edges),
            Buffer::floats("TEXCOORD0", "CORNER", uvs),
        ]);
    }
    Some(MeshBuffers::new(counts, buffers))
}

fn point_buffers(points: &[Point]) -> Vec<Buffer> {
    fn floats<const N: usize>(name: &str, points: &[Point], get: impl Fn(&Point) -> Option<[f32; N]>) -> Buffer {
        Buffer::floats(name, "POINT", points.iter().map(|point| get(point).unwrap_or([0.0; N])))
    }
    vec![
        floats("position", points, |point| Some(point.position.to_array())),
        Buffer::bytes("trackside_role", "POINT", points.iter().map(|point| point.role as i8)),
        floats("trackside_anchor", points, |point| Some(point.anchor.to_array())),
        floats("trackside_timing", points, |point| Some(point.timing)),
        floats("trackside_radius", points, |point| Some([point.joint?.radius])),
        floats("trackside_axis", points, |point| Some(point.joint?.axis.to_array())),
        floats("trackside_side", points, |point| Some(point.joint?.side.to_array())),
        floats("trackside_bark_v", points, |point| Some([point.joint?.v])),
        Buffer::ints("trackside_card", "POINT", points.iter().map(|point| point.card as i32).collect()),
        floats("trackside_leaf", points, |point| Some(Mat4::from(point.leaf).to_cols_array())),
    ]
}
