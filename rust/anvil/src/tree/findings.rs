use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use crate::TreeReading;
use glam::Vec3;

use crate::format::realtree::{Kind, TreeBody};

/// How a tree was read, and the figures that bear on whether that was right. It displays as one line.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Findings {
    /// The reading that ran; never `Automatic`.
    pub reading: TreeReading,
    /// Whether the user chose it.
    pub forced: bool,
    /// The bytes between the size of the image and its tail; 60 is expected.
    pub gap: usize,
    /// The address at which the image was dumped.
    pub base: u32,
    /// The stored numbers of nodes, branches and leaves.
    pub counts: [u32; 3],
    /// Whether the arrays follow one another as in every known tree.
    pub usual_order: bool,
    /// Why the aligned skeleton failed its check, if it did.
    pub frame_fault: Option<String>,
    /// The medians of `v2 + v3`, `w0 + w1` and `w0` in units of `h`, read aligned. Corners give 0, 0 and 1.
    pub corners: Option<[f32; 3]>,
    /// The aligned nodes whose ring is in another place.
    pub differing_nodes: Vec<usize>,
    /// How many nodes are drawn.
    pub nodes_kept: usize,
    /// The first of them, which should be near the ground.
    pub first_node: Option<Vec3>,
    /// The code of each kind of leaf.
    pub kind_codes: Vec<f32>,
    /// How many leaves are drawn.
    pub leaves_kept: usize,
    /// The least and greatest `s`, and then `h`, among them.
    pub ranges: Option<[[f32; 2]; 2]>,
    /// Their orders of UV corners.
    pub permutations: BTreeSet<[u8; 4]>,
    /// How many of them are not parallelograms.
    pub not_affine: usize,
    /// How many have the diagonals of their UVs along their edges.
    pub twisted: usize,
    /// The other leaves, by reason.
    pub dropped: BTreeMap<&'static str, usize>,
}

impl Findings {
    pub(super) fn of(body: &TreeBody, kinds: &[Kind], forced: bool) -> Self {
        Self {
            forced,
            gap: body.gap,
            base: body.base,
            counts: [body.header.node_count, body.header.branch_count, body.header.leaf_count],
            usual_order: body.has_usual_order(),
            kind_codes: kinds.iter().map(|kind| kind.code).collect(),
            ..Self::default()
        }
    }

    /// Whether the aligned vectors look like two pairs of opposite corners. A tree without sound leaves passes.
    pub(crate) fn corners_pass(&self) -> bool {
        self.corners.is_none_or(|[first, second, _]| first < 0.1 && second < 0.1)
    }

    pub(super) fn keep(&mut self, s: f32, h: f32, permutation: [u8; 4]) {
        self.leaves_kept += 1;
        self.permutations.insert(permutation);
        for (range, value) in self.ranges.get_or_insert([[s; 2], [h; 2]]).iter_mut().zip([s, h]) {
            *range = [range[0].min(value), range[1].max(value)];
        }
    }
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".into() } else { items.join(", ") }
}

impl Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reading = match self.reading {
            TreeReading::Tail => "tail",
            TreeReading::Mixed => "mixed",
            TreeReading::Aligned | TreeReading::Automatic => "aligned",
        };
        let [nodes, branches, leaves] = self.counts;
        write!(f, "{reading} reading, {}; ", if self.forced { "as asked" } else { "chosen by the checks" })?;
        write!(f, "gap {}; base {:#010X}; N {nodes}, M {branches}, L {leaves}; ", self.gap, self.base)?;
        if !self.usual_order {
            write!(f, "arrays in an unusual order; ")?;
        }
        if let Some(position) = self.first_node {
            write!(f, "{} nodes kept, the first at {position:.2}; ", self.nodes_kept)?;
        }
        match &self.frame_fault {
            Some(fault) => write!(f, "frame check failed ({fault}); ")?,
            None => write!(f, "frame check passed; ")?,
        }
        if !self.differing_nodes.is_empty() {
            write!(f, "nodes apart from their rings: {}; ", list(&self.differing_nodes))?;
        }
        if let Some([first, second, length]) = self.corners {
            let verdict = if self.corners_pass() { "passed" } else { "failed" };
            write!(f, "corner check {verdict} (|v2+v3|/h {first:.3}, |w0+w1|/h {second:.3}, |w0|/h {length:.3}); ")?;
        }
        if let Some([s, h]) = self.ranges {
            write!(f, "s {:.2} to {:.2}; h {:.2} to {:.2}; ", s[0], s[1], h[0], h[1])?;
        }
        let permutations = self.permutations.iter().map(|order| order.map(|corner| corner.to_string()).concat());
        write!(f, "kind codes {}; permutations {}; ", list(&self.kind_codes), list(permutations))?;
        write!(f, "{} leaves kept, {} not affine, {} twisted; ", self.leaves_kept, self.not_affine, self.twisted)?;
        write!(f, "dropped: {}", list(self.dropped.iter().map(|(reason, count)| format!("{count} {reason}"))))
    }
}
