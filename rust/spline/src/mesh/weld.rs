//! Welding pieces to each other where they meet.

use glam::DVec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::{Domain, PolyMesh};

/// Vertices this close, in metres, meet.
const TOUCHING: f64 = 3e-4;

impl PolyMesh {
    /// The mesh with the ends of its pieces joined, and without the faces that closed those ends.
    ///
    /// `pieces` has the number of each vertex's piece. A piece's own vertices stay apart unless they lie on a joint.
    pub(crate) fn welded(mut self, pieces: &[usize]) -> Self {
        let entry = |(vertex, position): (usize, &DVec3)| GeomWithData::new(position.to_array(), vertex);
        let tree = RTree::bulk_load(self.positions.iter().enumerate().map(entry).collect());
        // For each vertex on a joint, the vertex that it becomes and the piece that it meets.
        let joint = |(vertex, position): (usize, &DVec3)| {
            let near = || tree.locate_within_distance(position.to_array(), TOUCHING * TOUCHING).map(|near| near.data);
            let other = near().map(|near| pieces[near]).filter(|&piece| piece != pieces[vertex]).min()?;
            Some((near().min()?, other))
        };
        let joints: Vec<Option<(usize, usize)>> = self.positions.iter().enumerate().map(joint).collect();
        let target = |vertex: usize| joints[vertex].map_or(vertex, |(target, _)| target);

        for attribute in self.attributes.iter_mut().filter(|attribute| attribute.domain == Domain::Point) {
            if (0..joints.len()).any(|vertex| attribute.value(vertex) != attribute.value(target(vertex))) {
                let values = self.corners.iter().flat_map(|&vertex| attribute.value(vertex as usize));
                (attribute.values, attribute.domain) = (values.copied().collect(), Domain::Corner);
            }
        }
        let mut mesh = self.with_faces(|face| {
            let vertices = &self.corners[self.face(face)];
            let met = |vertex: &u32| joints[*vertex as usize].map(|(_, piece)| piece);
            let is_end = met(&vertices[0]).is_some() && vertices.iter().all(|vertex| met(vertex) == met(&vertices[0]));
            let mut targets: Vec<usize> = vertices.iter().map(|&vertex| target(vertex as usize)).collect();
            targets.sort_unstable();
            !is_end && targets.windows(2).all(|pair| pair[0] != pair[1])
        });
        mesh.corners.iter_mut().for_each(|vertex| *vertex = target(*vertex as usize) as u32);
        mesh.compacted()
    }
}
