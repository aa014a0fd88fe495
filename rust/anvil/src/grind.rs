//! From loose edges to the lines that a skateboard follows.

use std::collections::BTreeSet;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashSet;
use trackside_scene::Polyline;

use crate::format::guidance::{Edge, Guidance};

/// What a line runs along.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    Rail,
    Ledge,
    Coping,
}

/// Edges end to end.
pub struct Chain {
    /// Places in [`Guidance::edges`], in order.
    pub edges: Vec<usize>,
    /// One more than there are edges, so a loop ends with its first point.
    points: Vec<u32>,
}

/// Two edges join where they alone share a point and have one subtype. The stored links can be wrong.
pub fn chains(guidance: &Guidance) -> Vec<Chain> {
    let (edges, mut pairs) = (&guidance.edges, FxHashSet::default());
    let is_new = |Edge { points: [a, b], .. }: &Edge| a != b && pairs.insert([*a.min(b), *a.max(b)]);
    let mut is_free: Vec<bool> = edges.iter().map(is_new).collect();
    let mut at_point = vec![Vec::new(); guidance.points.len()];
    for (number, edge) in edges.iter().enumerate().filter(|(number, _)| is_free[*number]) {
        edge.points.iter().for_each(|&point| at_point[point as usize].push(number));
    }

    let mut chains = Vec::new();
    for (first, edge) in edges.iter().enumerate() {
        if !std::mem::take(&mut is_free[first]) {
            continue;
        }
        let mut chain = Chain { edges: vec![first], points: edge.points.into() };
        for _each_end in 0..2 {
            while let Some(&point) = chain.points.last()
                && let joint @ [_, _] = &at_point[point as usize][..]
                && let Some(&next) = joint.iter().find(|&&next| is_free[next] && edges[next].subtype == edge.subtype)
            {
                let [start, end] = edges[next].points;
                is_free[next] = false;
                chain.edges.push(next);
                chain.points.push(if start == point { end } else { start });
            }
            chain.edges.reverse();
            chain.points.reverse();
        }
        chains.push(chain);
    }
    chains
}

impl Chain {
    /// Both faces at the top of a rail slope, while a ledge has a flat top and a steep side.
    pub fn label(&self, guidance: &Guidance, transform: &DAffine3) -> Label {
        let to_world = transform.matrix3.inverse().transpose();
        let slopes = |normal: &glam::Vec3| (0.5..=0.97).contains(&(to_world * normal.as_dvec3()).normalize_or_zero().z);
        let towards_rail = self.edges.iter().map(|&edge| &guidance.edges[edge]).map(|edge| {
            let [start, end] = guidance.ends(edge);
            let length = transform.transform_vector3(end - start).length();
            if edge.normals.iter().all(slopes) { length } else { -length }
        });
        match guidance.edges[self.edges[0]].subtype {
            Edge::LIP => Label::Coping,
            _ if towards_rail.sum::<f64>() > 0.0 => Label::Rail,
            _ => Label::Ledge,
        }
    }

    /// `None` if it has no length.
    fn polyline(&self, guidance: &Guidance, transform: &DAffine3) -> Option<Polyline> {
        let placed = self.points.iter().map(|&point| transform.transform_point3(guidance.points[point as usize]));
        let mut points: Vec<DVec3> = placed.collect();
        points.dedup();
        let closed = points.len() > 3 && self.points.first() == self.points.last();
        points.truncate(points.len() - usize::from(closed));
        (points.len() > 1).then(|| Polyline { points, closed, ..Polyline::default() })
    }
}

/// All the lines of an entity, and what they run along in words, such as `rail and ledge`.
pub fn lines(components: &[Guidance], transform: &DAffine3) -> (Vec<Polyline>, String) {
    let (mut lines, mut labels) = (Vec::new(), BTreeSet::new());
    for guidance in components {
        for chain in chains(guidance) {
            if let Some(line) = chain.polyline(guidance, transform) {
                lines.push(line);
                labels.insert(chain.label(guidance, transform));
            }
        }
    }
    let words: Vec<&str> = labels.into_iter().map(|label| ["rail", "ledge", "coping"][label as usize]).collect();
    (lines, words.join(" and "))
}

#[cfg(test)]
mod tests {
    use glam::{Vec3, dvec3, vec3};

    use super::*;
    use crate::format::Reader;

    const LEDGE: [Vec3; 2] = [Vec3::Z, Vec3::Y];
    const RAIL: [Vec3; 2] = [vec3(0.0, 0.6, 0.8), vec3(0.0, -0.6, 0.8)];

    /// Point k is at (k, k², 0), and every link is wrong.
    fn guidance(edges: &[(u32, u32, u32, [Vec3; 2])]) -> [Guidance; 1] {
        let edge = |&(a, b, subtype, normals)| Edge { subtype, points: [a, b], normals, links: [0; 2], length: 0.0 };
        let points = (0..9).map(f64::from).map(|k| dvec3(k, k * k, 0.0)).collect();
        [Guidance { edges: edges.iter().map(edge).collect(), points }]
    }

    fn joined(edges: &[(u32, u32, u32)]) -> Vec<(Vec<f64>, bool)> {
        let edges = Vec::from_iter(edges.iter().map(|&(a, b, subtype)| (a, b, subtype, LEDGE)));
        let lines = lines(&guidance(&edges), &DAffine3::IDENTITY).0.into_iter();
        lines.map(|line| (line.points.iter().map(|point| point.x).collect(), line.closed)).collect()
    }

    #[test]
    fn the_published_points_are_in_two_hundredths_of_a_metre() {
        let mut bytes =
            [&[1, 0, 0, 0][..], &[0; 78], b"\x06\0\0\0\xFF\x7F\xFF\x7F\x4F\x80\x8F\x81\xD3\x7E\x4F\x80"].concat();
        bytes[4 + 17] = 1;
        bytes[4 + 66..4 + 78].copy_from_slice(b"\xFF\x1F\0\0\xFF\x1F\0\0\0\0\x20\x40");
        let read = Guidance::read(&mut Reader(&bytes)).unwrap();
        assert_eq!(read.ends(&read.edges[0]), [dvec3(0.0, 0.0, 0.4), dvec3(2.0, -1.5, 0.4)]);
        assert_eq!((read.edges[0].links, read.edges[0].length), ([0x1FFF; 2], 2.5));
        bytes[4 + 17] = 2;
        assert!(Guidance::read(&mut Reader(&bytes)).unwrap_err().contains("does not exist"));
    }

    #[test]
    fn edges_join_in_any_order_but_not_at_a_fork_or_a_change_of_subtype() {
        let open = |points: &[f64]| (points.to_vec(), false);
        assert_eq!(joined(&[(1, 2, 0), (3, 2, 0), (1, 0, 0), (2, 1, 0), (2, 2, 0)]), [open(&[0., 1., 2., 3.])]);
        assert_eq!(joined(&[(0, 1, 0), (0, 2, 0), (1, 2, 0)]), [(vec![0., 1., 2.], true)]);
        assert_eq!(joined(&[(0, 1, 0), (1, 2, 9)]), [open(&[0., 1.]), open(&[1., 2.])]);
        assert_eq!(joined(&[(0, 1, 0), (1, 2, 0), (1, 3, 0)]), [open(&[0., 1.]), open(&[1., 2.]), open(&[1., 3.])]);
    }

    #[test]
    fn labels_go_by_subtype_and_by_the_slope_in_the_world_over_most_of_the_length() {
        let label = |edges: &[_], turn: f64| lines(&guidance(edges), &DAffine3::from_rotation_x(turn.to_radians())).1;
        assert_eq!(label(&[(0, 1, 0, LEDGE), (1, 2, 0, LEDGE), (2, 5, 0, RAIL)], 0.0), "rail");
        assert_eq!(label(&[(0, 1, 0, RAIL), (1, 2, 0, RAIL), (2, 5, 0, LEDGE)], 0.0), "ledge");
        assert_eq!(label(&[(0, 1, 0, LEDGE)], 45.0), "rail");
        assert_eq!(label(&[(0, 1, 9, RAIL), (2, 3, 0, LEDGE)], 0.0), "ledge and coping");
    }
}
