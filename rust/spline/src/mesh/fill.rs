//! Faces over flat outlines.

use glam::DVec2;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

fn sides(outline: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

/// The area inside an outline; negative if it runs clockwise.
pub(crate) fn area(outline: &[DVec2]) -> f64 {
    sides(outline).map(|(a, b)| (a - outline[0]).perp_dot(b - outline[0])).sum::<f64>() / 2.0
}

/// Whether `point` lies inside an outline.
pub(crate) fn contains(outline: &[DVec2], point: DVec2) -> bool {
    let crosses = |(a, b): &(DVec2, DVec2)| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
    };
    sides(outline).filter(crosses).count() % 2 == 1
}

/// Faces over the anticlockwise outlines, less the clockwise ones inside them. Points are numbered straight through.
///
/// An outline without holes is one n-gon.
pub(crate) fn fill(outlines: &[Vec<DVec2>]) -> Vec<Vec<usize>> {
    let areas: Vec<f64> = outlines.iter().map(|outline| area(outline)).collect();
    let mut firsts = vec![0];
    outlines.iter().for_each(|outline| firsts.push(firsts[firsts.len() - 1] + outline.len()));
    let solids = || (0..outlines.len()).filter(|&index| areas[index] > 0.0);
    let mut groups: Vec<Vec<usize>> = (0..outlines.len()).map(|index| vec![index]).collect();
    for hole in (0..outlines.len()).filter(|&index| areas[index] < 0.0) {
        let around =
            solids().filter(|&solid| areas[solid] > -areas[hole] && contains(&outlines[solid], outlines[hole][0]));
        if let Some(solid) = around.min_by(|&a, &b| areas[a].total_cmp(&areas[b])) {
            groups[solid].push(hole);
        }
    }

    let mut faces = Vec::new();
    for group in solids().map(|solid| &groups[solid]) {
        let numbers: Vec<usize> = group.iter().flat_map(|&index| firsts[index]..firsts[index + 1]).collect();
        let members: Vec<&[DVec2]> = group.iter().map(|&index| &outlines[index][..]).collect();
        match (group.len() > 1).then(|| triangulate(&members)).flatten() {
            Some(triangles) => faces.extend(triangles.iter().map(|triangle| triangle.map(|at| numbers[at]).to_vec())),
            None => faces.push(numbers[..members[0].len()].to_vec()),
        }
    }
    faces
}

/// Anticlockwise triangles over an outline and its holes, using every point; nothing if the outlines touch or cross.
pub(super) fn triangulate(outlines: &[&[DVec2]]) -> Option<Vec<[usize; 3]>> {
    let mut mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let mut count = 0;
    for outline in outlines {
        let insert = |point: &DVec2| mesh.insert(spade::mitigate_underflow(Point2::new(point.x, point.y))).ok();
        let handles: Vec<_> = outline.iter().map(insert).collect::<Option<_>>()?;
        count += handles.len();
        if mesh.num_vertices() != count {
            return None;
        }
        for (&from, &to) in handles.iter().zip(handles.iter().cycle().skip(1)) {
            mesh.try_add_constraint(from, to).first()?;
        }
    }
    let inside = |point: Point2<f64>| {
        outlines.iter().filter(|outline| contains(outline, DVec2::new(point.x, point.y))).count() % 2 == 1
    };
    let faces = mesh.inner_faces().filter(|face| inside(face.center()));
    Some(faces.map(|face| face.vertices().map(|vertex| vertex.index())).collect())
}
