use super::Mesh;

/// The distinct edges of a mesh. Blender needs them, and finding them here keeps the work off its main thread.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edges {
    /// The two vertices of each edge, the lower number first.
    pub vertices: Vec<[u32; 2]>,
    /// For each triangle corner, the edge that leads to the next corner.
    pub of_corners: Vec<u32>,
}

impl Mesh {
    /// Finds the edges with a counting sort by their lower vertex, which stays in cache where a hash map would not.
    pub fn edges(&self) -> Edges {
        let sides = || self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut ends = vec![0u32; self.positions.len() + 1];
        sides().for_each(|[a, b]| ends[a.min(b) as usize + 1] += 1);
        (1..ends.len()).for_each(|vertex| ends[vertex] += ends[vertex - 1]);

        let mut sorted = vec![(0u32, 0u32); self.triangles.len() * 3];
        for ([a, b], corner) in sides().zip(0..) {
            let end = &mut ends[a.min(b) as usize];
            sorted[*end as usize] = (a.max(b), corner);
            *end += 1;
        }

        let mut edges = Edges { vertices: Vec::with_capacity(sorted.len() * 2 / 3), of_corners: vec![0; sorted.len()] };
        let mut start = 0;
        for (&end, low) in ends.iter().zip(0..) {
            let bucket = &mut sorted[start..end as usize];
            bucket.sort_unstable();
            for &(high, corner) in &*bucket {
                if edges.vertices.last() != Some(&[low, high]) {
                    edges.vertices.push([low, high]);
                }
                edges.of_corners[corner as usize] = edges.vertices.len() as u32 - 1;
            }
            start = end as usize;
        }
        edges
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use crate::{Mesh, Part};

    #[test]
    fn two_triangles_share_their_diagonal() {
        let positions = vec![DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::ONE];
        let mut mesh = Mesh::default();
        mesh.add(Part { positions, triangles: vec![[0, 1, 2], [2, 1, 3]], ..Part::default() }).unwrap();
        let edges = mesh.edges();
        assert_eq!(edges.vertices, [[0, 1], [0, 2], [1, 2], [1, 3], [2, 3]]);
        assert_eq!(edges.of_corners, [0, 2, 1, 2, 3, 4]);
    }
}
