//! A small tree written byte by byte, whose result in both readings was worked out by hand.

use glam::{Vec2, Vec3, vec2, vec3};
use proptest::prelude::*;
use trackside_anvil::RealTree;
use trackside_anvil::{Options, TreeReading};
use trackside_scene::tree::Tree;

const BASE: u32 = 0x7230_0000;
/// Where the aligned image starts in the body.
const IMAGE: usize = 127;
const NODES: usize = 0x500;
const LEAVES: usize = 0x730;
const RINGS: usize = 0xAD0;
const CENTRES: usize = 0xB70;
const KINDS: usize = 0x3D0;
const GREY: f32 = f32::from_bits(0x3F00_8081);

#[derive(Clone)]
struct Body(Vec<u8>);

impl Body {
    fn bytes(mut self, at: usize, bytes: &[u8]) -> Self {
        self.0[IMAGE + at..][..bytes.len()].copy_from_slice(bytes);
        self
    }

    fn words(self, at: usize, words: &[u32]) -> Self {
        self.bytes(at, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
    }

    fn floats(self, at: usize, floats: &[f32]) -> Self {
        self.words(at, &floats.iter().map(|float| float.to_bits()).collect::<Vec<_>>())
    }

    fn read(&self, reading: TreeReading) -> Result<RealTree, String> {
        RealTree::parse(&self.0, &Options { tree_reading: reading, ..Options::default() })
    }

    fn tree(&self) -> RealTree {
        self.read(TreeReading::Automatic).unwrap()
    }
}

fn example() -> Body {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let distances = [4.0f32, 8.0, 15.0, 20.0, 25.0, 100.0];
    let mut bytes = [vec![1], words(&[0x30, 0xCD0D_35E6, 0]), vec![0], words(&[2])].concat();
    for role in 0..2 {
        bytes.extend([vec![0, 1], words(&[0x31 + role, 0xFE8C_CC18, 0x40, 0, role, 6 - role])].concat());
        bytes.extend(words(&distances.map(f32::to_bits)[..6 - role as usize]));
    }
    bytes.extend([vec![0; 5], words(&[0x5E5E_7E30, 0xBD0])].concat());
    assert_eq!(bytes.len(), IMAGE);
    bytes.resize(3211, 0);

    let mut body = Body(bytes)
        .words(0, &[154, 12_345, 0])
        .words(0x140, &[5, BASE + 0x500, BASE + 0x690, 2, BASE + 0x850, BASE + 0x8B0, 3, BASE + 0x730])
        .words(0x190, &[BASE + 0x3B0, BASE + 0x390])
        .floats(0x210, &[0.0, 0.0, 3.0, 2.0])
        .words(0x2BC, &[BASE + 0x3D0])
        .floats(0x350, &distances)
        .words(0x390, &[5, 3, 0, 0, BASE + 0x910, BASE + 0xA80, 0, 0, 5, 3, 0, BASE + 0xAD0, BASE + 0xB70])
        .floats(KINDS, &[0.75, 1.0, 0.75, 0.0, 0.0, 1.0, GREY, GREY, GREY, 100.0])
        .bytes(0x690 + 0x34, &[0xFF, 0xFF]);
    let nodes =
        [(0.0, 0.0, 0.2, 0), (0.0, 2.0, 0.15, 0), (0.0, 4.0, 0.01, 0), (0.0, 2.0, 0.15, 1), (1.0, 3.0, 0.01, 1)];
    for (j, (x, z, radius, branch)) in nodes.into_iter().enumerate() {
        body = body.floats(NODES + 80 * j, &[x, 0.0, z]).bytes(NODES + 80 * j + 0x34, &[branch]);
        body = body.floats(RINGS + 32 * j, &[x, 0.0, z, radius, 0.0, 0.0, 1.0]);
    }
    let [x, y, z] = Vec3::AXES;
    let leaves = [(4.0 * z, 1.0, [x, z, y]), (x + 3.0 * z, 1.5, [z, y, x]), (y + 3.0 * z, 1.0, [y, x, z])];
    for (j, (centre, h, [v0, v1, w])) in leaves.into_iter().enumerate() {
        let (at, vectors) = (LEAVES + 92 * j, [v0, v1, h * v0, -h * v0, h * w, -h * w].map(|vector| vector.to_array()));
        body = body.floats(at, &[0.5, 0.0, h]).floats(at + 12, vectors.as_flattened());
        body =
            body.bytes(at + 0x54, &[0, 100, 4, 0, 3, 1, 2, 0]).floats(CENTRES + 32 * j, &centre.extend(h).to_array());
    }
    body
}

fn radii(tree: &RealTree) -> Vec<f32> {
    tree.branches.iter().flat_map(|branch| branch.joints()).map(|joint| joint.radius).collect()
}

fn corners(tree: &RealTree, leaf: usize) -> Vec<(Vec3, Vec2)> {
    tree.crown.corners(&tree.crown.leaves()[leaf]).collect()
}

fn wood_triangles(tree: RealTree) -> usize {
    Tree::new(tree.branches, tree.crown).mesh(8).unwrap().slots().iter().filter(|&&slot| slot == 0).count()
}

#[test]
fn read_aligned() {
    let tree = example().tree();
    assert_eq!(radii(&tree), [0.2, 0.15, 0.01, 0.15, 0.01]);
    assert_eq!((tree.crown.leaves().len(), tree.crown.cards().len(), tree.materials), (3, 1, [0x40; 2]));
    let points = [vec3(1.0, 0.0, 4.0), vec3(0.0, 1.0, 4.0), vec3(-1.0, 0.0, 4.0), vec3(0.0, -1.0, 4.0)];
    let uvs = [vec2(0.75, 0.0), vec2(0.75, 1.0), vec2(0.0, 1.0), vec2(0.0, 0.0)];
    assert_eq!(corners(&tree, 0), Vec::from_iter(points.into_iter().zip(uvs)));
    assert_eq!(
        tree.findings.to_string(),
        "aligned reading, chosen by the checks; gap 60; base 0x72300000; N 5, M 2, L 3; \
         5 nodes kept, the first at [0.00, 0.00, 0.00]; frame check passed; \
         corner check passed (|v2+v3|/h 0.000, |w0+w1|/h 0.000, |w0|/h 1.000); s 0.50 to 0.50; h 1.00 to 1.50; \
         kind codes 100; permutations 0312; 3 leaves kept, 0 not affine, 0 twisted; dropped: none"
    );
    assert_eq!(wood_triangles(tree), 48);
}

#[test]
fn read_from_the_tail() {
    let tree = example().read(TreeReading::Tail).unwrap();
    let findings = &tree.findings;
    assert_eq!(radii(&tree), [0.01, 0.01, 0.15, 0.01]);
    assert_eq!((findings.first_node, findings.leaves_kept, findings.not_affine), (Some(2.0 * Vec3::Z), 1, 1));
    assert_eq!(Vec::from_iter(findings.dropped.clone()), [("far from the wood", 1), ("s out of range", 1)]);
    assert!(findings.to_string().starts_with("tail reading, as asked"));

    let offsets = [vec3(0.0, 0.0, 0.5), vec3(0.0, 0.5, 0.0), vec3(0.0, 0.0, 0.75), vec3(0.0, 0.0, -0.75)];
    let drawn: Vec<_> = (0..tree.crown.leaves().len()).flat_map(|leaf| corners(&tree, leaf)).collect();
    let offset_of =
        |point: Vec3| offsets.iter().position(|offset| point.abs_diff_eq(vec3(0.0, 1.0, 3.0) + offset, 1e-6));
    let used: std::collections::BTreeSet<_> = drawn.iter().map(|corner| offset_of(corner.0).unwrap()).collect();
    assert!(used.is_superset(&[1, 2, 3].into()));
    assert_eq!(wood_triangles(tree), 32);
}

#[test]
fn only_the_first_two_rings_decide_the_frame() {
    let moved = |node: usize| example().floats(RINGS + 32 * node, &[0.02]);
    assert_eq!([0, 1].map(|node| moved(node).tree().findings.reading), [TreeReading::Tail; 2]);
    let findings = moved(3).tree().findings;
    assert_eq!((findings.reading, findings.differing_nodes), (TreeReading::Aligned, vec![3]));
    assert_eq!(moved(0).read(TreeReading::Aligned).unwrap().findings.nodes_kept, 5);
}

#[test]
fn vectors_that_are_not_opposite_corners_are_read_as_published() {
    let skewed = (0..2).fold(example(), |body, leaf| body.floats(LEAVES + 92 * leaf + 0x30, &[0.0, -1.0, 0.0]));
    let tree = skewed.tree();
    assert_eq!((tree.findings.reading, tree.findings.nodes_kept), (TreeReading::Mixed, 5));
    let mut points: Vec<_> = corners(&tree, 0).iter().map(|corner| corner.0.to_array()).collect();
    points.sort_by(|one, other| one.partial_cmp(other).unwrap());
    assert_eq!(points, [[0.0, -0.5, 4.0], [0.0, 0.0, 4.5], [0.5, 0.0, 4.0]]);
    assert_eq!(skewed.read(TreeReading::Aligned).unwrap().findings.not_affine, 2);
}

#[test]
fn the_stored_size_counts_only_when_asked() {
    let tree = RealTree::parse(&example().0, &Options { scale_leaves: true, ..Options::default() }).unwrap();
    assert_eq!(corners(&tree, 0)[0].0, vec3(0.5, 0.0, 4.0));
}

#[test]
fn a_bad_leaf_costs_that_leaf() {
    let cases = [
        (example().bytes(LEAVES + 0x54, &[1]), "unknown kind"),
        (example().bytes(LEAVES + 0x57, &[0, 1, 1, 3]), "bad permutation"),
        (example().floats(CENTRES, &[f32::NAN]), "not finite"),
        (example().floats(LEAVES + 8, &[0.0]), "h out of range"),
        (example().floats(LEAVES + 0x18, &[6.9]), "overlong vector"),
        (example().floats(LEAVES + 0x3C, &[0.0; 6]), "no area"),
    ];
    for (body, reason) in cases {
        let findings = body.tree().findings;
        assert_eq!((findings.leaves_kept, Vec::from_iter(findings.dropped)), (2, vec![(reason, 1)]));
    }
}

#[test]
fn kinds_have_three_or_four_corners_and_may_be_twisted() {
    let second = [-3e-8, 0.0, 0.5, 0.0, 0.0, 0.5, 0.25, 0.25, GREY, GREY, GREY, 5.0];
    let tree = example().floats(KINDS + 40, &second).bytes(LEAVES + 0x54, &[1, 100, 4, 0, 1, 2, 3]).tree();
    let uvs: Vec<_> = corners(&tree, 0).iter().map(|corner| corner.1).collect();
    assert_eq!(uvs, [vec2(0.0, 1.0), vec2(0.0, 0.5), vec2(0.5, 1.0), vec2(0.25, 0.75)]);
    assert_eq!((tree.crown.cards().len(), tree.findings.twisted, tree.findings.kind_codes), (2, 1, vec![100.0, 5.0]));
}

#[test]
fn a_damaged_tree_is_refused_with_its_cause() {
    let patched = |at: usize, byte: u8| {
        let mut body = example();
        body.0[at] = byte;
        body
    };
    let cases = [
        (example().words(0x15C, &[BASE + 0xBD0]), "the pointer to its leaves, 0x72300BD0, leads outside its image"),
        (example().words(0x144, &[BASE - 4]), "the pointer to its nodes, 0x722FFFFC, leads outside its image"),
        (example().words(0x140, &[u32::MAX]), "it claims 4294967295 nodes, more than its image has room for"),
        (example().words(0x14C, &[1 << 30]), "it claims 1073741824 branches"),
        (example().words(0x394, &[2]), "its two sets of counts disagree"),
        (example().words(0x2BC, &[BASE]), "disagree about where it was in memory"),
        (example().words(4, &[7]), "unknown version"),
        (example().words(KINDS + 24, &[0]), "no table of leaf kinds"),
        (example().floats(KINDS, &[1.1]), "UVs outside the texture"),
        (example().floats(NODES + 240, &[f32::INFINITY]), "its node 3 has no usable position"),
        (example().bytes(NODES + 320 + 0x34, &[0]), "its nodes make 3 branches, not 2"),
        (example().words(0x14C, &[3]).bytes(NODES + 320 + 0x34, &[0]), "its branch 0 are not together"),
        (patched(17, 0x7F), "it claims 2130706434 parts"),
        (patched(18 + 18, 2), "role 2"),
        (patched(18 + 18, 1), "it lacks either wood or leaves"),
        (patched(IMAGE - 1, 1), "bytes of image"),
    ];
    for (body, cause) in cases {
        let error = body.read(TreeReading::Automatic).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

proptest! {
    #[test]
    fn any_damage_gives_a_valid_tree_or_an_error(
        edits in prop::collection::vec((0..0xBD0usize / 4, any::<u32>()), 1..12),
        reading in prop::sample::select(&[TreeReading::Automatic, TreeReading::Aligned, TreeReading::Tail]),
    ) {
        let body = edits.into_iter().fold(example(), |body, (word, value)| body.words(4 * word, &[value]));
        if let Ok(tree) = body.read(reading) {
            let tree = Tree::new(tree.branches, tree.crown);
            prop_assert!(tree.mesh(3).is_ok());
            prop_assert!(tree.crown().leaves().iter().all(|leaf| leaf.transform.inverse().is_finite()));
            prop_assert!(tree.branches().iter().flat_map(|b| b.joints()).all(|j| (0.0..=1.0).contains(&j.birth)));
        }
    }
}
