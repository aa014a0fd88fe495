use rustc_hash::FxHashMap;

/// The distinct edges of a mesh. Blender needs them, and finding them here keeps the work off its main thread.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edges {
    /// The two vertices of each edge, the lower number first.
    pub vertices: Vec<[u32; 2]>,
    /// For each triangle corner, the edge that leads to the next corner.
    pub of_corners: Vec<u32>,
}

impl Edges {
    /// Finds the edges in the order of their first use.
    ///
    /// Each vertex lists the edges that lead up from it, which stays in cache where a hash map would not. Only the hub
    /// of a large fan overflows into one.
    pub fn of(triangles: &[[u32; 3]], vertex_count: usize) -> Self {
        const NONE: u32 = u32::MAX;
        const LONGEST_LIST: usize = 16;
        let expected = triangles.len() + vertex_count;
        let mut vertices = Vec::<[u32; 2]>::with_capacity(expected);
        let (mut first, mut next) = (vec![NONE; vertex_count], Vec::<u32>::with_capacity(expected));
        let mut overflow = FxHashMap::default();
        let mut edge_between = |a: u32, b: u32| {
            let (low, high) = (a.min(b), a.max(b));
            let (mut edge, mut length) = (first[low as usize], 0);
            while edge != NONE {
                if vertices[edge as usize][1] == high {
                    return edge;
                }
                (edge, length) = (next[edge as usize], length + 1);
            }
            let new = vertices.len() as u32;
            if length < LONGEST_LIST {
                next.push(std::mem::replace(&mut first[low as usize], new));
            } else {
                let known = *overflow.entry([low, high]).or_insert(new);
                if known != new {
                    return known;
                }
                next.push(NONE);
            }
            vertices.push([low, high]);
            new
        };
        let sides = triangles.iter().map(|&[a, b, c]| [edge_between(a, b), edge_between(b, c), edge_between(c, a)]);
        let of_corners = sides.collect::<Vec<_>>().into_flattened();
        Self { vertices, of_corners }
    }
}

#[cfg(test)]
mod tests {
    use super::Edges;
    use glam::DVec3;

    use crate::{Mesh, Part};

    #[test]
    fn two_triangles_share_their_diagonal() {
        let positions = vec![DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::ONE];
        let mut mesh = Mesh::default();
        mesh.add(Part { positions, triangles: vec![[0, 1, 2], [2, 1, 3]], ..Part::default() }).unwrap();
        let edges = Edges::of(mesh.triangles(), mesh.positions().len());
        assert_eq!(edges.vertices, [[0, 1], [1, 2], [0, 2], [1, 3], [2, 3]]);
        assert_eq!(edges.of_corners, [0, 1, 2, 1, 3, 4]);
    }

    #[test]
    fn a_closed_fan_has_each_spoke_once() {
        let rim = (0..100).map(|k| glam::DVec2::from_angle(f64::from(k) * 0.06).extend(0.0));
        let triangles: Vec<_> = (0..100).map(|k| [0, k + 1, (k + 1) % 100 + 1]).collect();
        let mut mesh = Mesh::default();
        mesh.add(Part { positions: [DVec3::Z].into_iter().chain(rim).collect(), triangles, ..Part::default() })
            .unwrap();
        let edges = Edges::of(mesh.triangles(), mesh.positions().len());
        assert_eq!(edges.vertices.len(), 200);
        for (&[a, b, c], sides) in mesh.triangles().iter().zip(edges.of_corners.as_chunks::<3>().0) {
            let expected = [[a, b], [b, c], [c, a]].map(|[from, to]| [from.min(to), from.max(to)]);
            assert_eq!(sides.map(|edge| edges.vertices[edge as usize]), expected);
        }
    }
}
