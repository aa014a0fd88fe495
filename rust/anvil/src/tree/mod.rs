//! From a `RealTreeMesh` to a tree, by whichever reading of its image the checks favour.

mod findings;
mod leaves;

use glam::Vec3;
use trackside_scene::tree::{Branch, Crown};

use crate::{Options, TreeReading};

pub use findings::Findings;

use crate::format::Parsed;
use crate::format::realtree::{AlignedLeaf, Node, SHIFT, Sphere, TailLeaf, TailNode, TailSphere, TreeBody};
use leaves::{Points, Record};

/// No part of a tree is farther than this from its foot, in metres; a larger number is some other bytes.
const REACH: f32 = 10_000.0;

fn is_near(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(REACH)).all()
}

/// A tree, and how it was read.
#[derive(Debug)]
pub struct RealTree {
    /// The wood, from base to tip.
    pub branches: Vec<Branch>,
    /// The leaves that were kept.
    pub crown: Crown,
    /// The ids of the materials of the wood and of the leaves.
    pub materials: [u32; 2],
    /// The figures by which a user who has the game can judge the reading.
    pub findings: Findings,
}

impl RealTree {
    /// Reads the body of a `RealTreeMesh`, or gives the cause of its refusal as a clause.
    pub fn parse(body: &[u8], options: &Options) -> Parsed<Self> {
        let body = TreeBody::parse(body)?;
        let (header, kinds) = (&body.header, body.kinds()?);
        if !is_near(header.crown_centre) {
            return Err("the centre of its crown is not a position".into());
        }
        let mut findings = Findings::of(&body, &kinds, options.tree_reading != TreeReading::Automatic);

        let aligned = Skeleton::aligned(&body)?;
        findings.frame_fault = aligned.check_frame(header.branch_count).err();
        let aligned_leaves = aligned_leaves(&body)?;
        findings.corners = leaves::corner_figures(&aligned_leaves, &kinds);
        findings.reading = match options.tree_reading {
            TreeReading::Automatic if findings.frame_fault.is_some() => TreeReading::Tail,
            TreeReading::Automatic if findings.corners_pass() => TreeReading::Aligned,
            TreeReading::Automatic => TreeReading::Mixed,
            forced => forced,
        };

        let (skeleton, records, points) = match findings.reading {
            TreeReading::Tail => {
                let skeleton = Skeleton::tail(&body)?;
                let points = Points::Tail(skeleton.nodes.iter().map(|(node, _)| node.position.as_dvec3()).collect());
                (skeleton, tail_leaves(&body)?, points)
            }
            reading => {
                findings.differing_nodes = aligned.differing().collect();
                let corners = Points::Corners { scaled: options.scale_leaves };
                (aligned, aligned_leaves, if reading == TreeReading::Mixed { Points::Vectors } else { corners })
            }
        };
        findings.nodes_kept = skeleton.nodes.len();
        findings.first_node = skeleton.nodes.first().map(|(node, _)| node.position);
        let branches = skeleton.branches(header.branch_count)?;
        let crown = leaves::crown(header.crown_centre, &records, &kinds, &points, &mut findings);
        Ok(Self { branches, crown, materials: body.materials, findings })
    }
}

fn aligned_leaves(body: &TreeBody) -> Parsed<Vec<Record>> {
    let leaves: Vec<AlignedLeaf> = body.array(body.header.leaves, 0, body.header.leaf_count, 92)?;
    let centres: Vec<Sphere> = body.array(body.header.leaf_centres, 0, body.header.leaf_count, 32)?;
    Ok(leaves.into_iter().zip(centres).map(|((shape, card), at)| Record { shape, card, centre: at.position }).collect())
}

fn tail_leaves(body: &TreeBody) -> Parsed<Vec<Record>> {
    let leaves: Vec<TailLeaf> = body.array(body.header.leaves, SHIFT, body.header.leaf_count, 92)?;
    let centres: Vec<TailSphere> = body.array(body.header.leaf_centres, SHIFT, body.header.leaf_count, 32)?;
    let records = leaves.into_iter().zip(centres);
    Ok(records.map(|((card, shape), at)| Record { shape, card, centre: at.0.position }).collect())
}

/// Nodes in stored order, each with its ring.
struct Skeleton {
    nodes: Vec<(Node, Sphere)>,
}

impl Skeleton {
    fn aligned(body: &TreeBody) -> Parsed<Self> {
        let header = &body.header;
        let nodes: Vec<Node> = body.array(header.nodes, 0, header.node_count, 80)?;
        Ok(Self { nodes: nodes.into_iter().zip(body.array(header.rings, 0, header.node_count, 32)?).collect() })
    }

    /// Each ring describes the next node, so the first node borrows one. The last node is a dummy.
    fn tail(body: &TreeBody) -> Parsed<Self> {
        let header = &body.header;
        let nodes: Vec<TailNode> = body.array(header.nodes, SHIFT, header.node_count, 80)?;
        let rings: Vec<TailSphere> = body.array(header.rings, SHIFT, header.node_count, 32)?;
        let nodes = nodes.iter().enumerate().map(|(index, node)| (node.0, rings[index.saturating_sub(1)].0));
        Ok(Self { nodes: nodes.filter(|(node, _)| u32::from(node.branch) < header.branch_count).collect() })
    }

    /// The numbers of the nodes whose ring is somewhere else.
    fn differing(&self) -> impl Iterator<Item = usize> + '_ {
        let agrees = |(node, ring): &(Node, Sphere)| node.position.distance(ring.position) <= 0.01;
        self.nodes.iter().enumerate().filter(move |(_, pair)| !agrees(pair)).map(|(index, _)| index)
    }

    fn runs(&self, count: u32) -> Parsed<Vec<&[(Node, Sphere)]>> {
        if let Some((node, _)) = self.nodes.iter().find(|(node, _)| u32::from(node.branch) >= count) {
            return Err(format!("a node is on branch {}, and there are {count}", node.branch));
        }
        let runs: Vec<_> = self.nodes.chunk_by(|one, next| one.0.branch == next.0.branch).collect();
        if runs.len() != count as usize {
            return Err(format!("its nodes make {} branches, not {count}", runs.len()));
        }
        Ok(runs)
    }

    /// Only the first two nodes tell the readings apart: from the third on, a shifted array agrees with itself too.
    fn check_frame(&self, count: u32) -> Parsed<()> {
        self.runs(count)?;
        match self.differing().next() {
            Some(node @ (0 | 1)) => Err(format!("node {node} and its ring are in different places")),
            _ => Ok(()),
        }
    }

    fn branches(&self, count: u32) -> Parsed<Vec<Branch>> {
        let is_sane = |(node, ring): &(Node, Sphere)| is_near(node.position) && ring.radius.abs() <= REACH;
        if let Some(node) = self.nodes.iter().position(|pair| !is_sane(pair)) {
            return Err(format!("its node {node} has no usable position or radius"));
        }
        let (runs, mut seen) = (self.runs(count)?, vec![false; count as usize]);
        let branch = |run: &[(Node, Sphere)]| {
            if std::mem::replace(&mut seen[usize::from(run[0].0.branch)], true) {
                return Err(format!("the nodes of its branch {} are not together", run[0].0.branch));
            }
            Ok(Branch::new(&run.iter().map(|(node, ring)| (node.position, ring.radius.abs())).collect::<Vec<_>>()))
        };
        runs.into_iter().map(branch).collect()
    }
}
