//! The order in which a tree grows: outwards from the root, at one speed along every branch.

use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::{Branch, Leaf};

/// A joint's position, with the numbers of its branch and of itself.
type Spot = GeomWithData<[f64; 3], (usize, usize)>;

/// Sets the birth of every joint and leaf, and the anchor of every leaf.
pub(super) fn schedule(branches: &mut [Branch], leaves: &mut [Leaf]) {
    let Some(root) = branches.first().and_then(|trunk| trunk.joints.first()).map(|joint| joint.position) else {
        return;
    };
    // The base of a branch is a copy of a joint of its parent; leaving it out keeps siblings from adopting each other.
    let spots = branches.iter().enumerate().flat_map(|(number, branch)| {
        let joints = branch.joints.iter().enumerate().skip(usize::from(number > 0));
        joints.map(move |(index, joint)| Spot::new(joint.position.as_dvec3().into(), (number, index)))
    });
    let spots = RTree::bulk_load(spots.collect());
    let nearest = |point: glam::Vec3| spots.nearest_neighbor_iter(point.as_dvec3().into()).map(|spot| spot.data);

    let mut children = vec![Vec::new(); branches.len()];
    for (number, branch) in branches.iter().enumerate().skip(1) {
        let parent = branch.joints.first().and_then(|base| nearest(base.position).find(|spot| spot.0 != number));
        if let Some((parent, joint)) = parent {
            children[parent].push((number, joint));
        }
    }

    let mut done = vec![false; branches.len()];
    for first in 0..branches.len() {
        // A branch that no chain of parents joins to the trunk starts when growth could have reached it.
        let mut waiting = vec![(first, root, 0.0)];
        while let Some((number, mut last, mut distance)) = waiting.pop() {
            if std::mem::replace(&mut done[number], true) {
                continue;
            }
            let joints = &mut branches[number].joints;
            for joint in joints.iter_mut() {
                distance += joint.position.distance(last);
                (joint.birth, last) = (distance, joint.position);
            }
            waiting.extend(children[number].iter().map(|&(child, at)| (child, joints[at].position, joints[at].birth)));
        }
    }

    let longest = branches.iter().flat_map(Branch::joints).fold(f32::MIN_POSITIVE, |most, joint| most.max(joint.birth));
    branches.iter_mut().flat_map(|branch| &mut branch.joints).for_each(|joint| joint.birth /= longest);
    for leaf in leaves {
        if let Some((branch, joint)) = nearest(leaf.transform.translation.into()).next() {
            let joint = branches[branch].joints[joint];
            (leaf.anchor, leaf.birth) = (joint.position, joint.birth);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, Vec3};

    use crate::tree::{Branch, Crown, Tree};

    #[test]
    fn a_branch_starts_when_its_parent_reaches_it_whatever_their_order() {
        let branch = |points: &[[f32; 3]]| Branch::new(&points.iter().map(|&p| (p.into(), 0.1)).collect::<Vec<_>>());
        let trunk = branch(&[[0.0, 0.0, 0.0], [0.0, 0.0, 2.0], [0.0, 0.0, 4.0]]);
        let twig = branch(&[[3.0, 0.0, 2.0], [3.0, 5.0, 2.0]]);
        let bough = branch(&[[0.0, 0.0, 2.0], [3.0, 0.0, 2.0]]);
        let mut crown = Crown::new(Vec3::ZERO);
        crown.add([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|uv| (uv.extend(4.5), uv)));

        let tree = Tree::new(vec![trunk, twig, bough], crown);
        let births: Vec<f32> = tree.branches().iter().flat_map(Branch::joints).map(|joint| joint.birth).collect();
        assert_eq!(births, [0.0, 0.2, 0.4, 0.5, 1.0, 0.2, 0.5]);
        let leaf = tree.crown().leaves()[0];
        assert_eq!((leaf.anchor, leaf.birth), (Vec3::Z * 4.0, 0.4));
    }
}
