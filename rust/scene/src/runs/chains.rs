use crate::{Bounds, Chain, RunPiece};
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// Ends this close, in metres, share a point of the path.
pub const JOIN_DISTANCE: f64 = 0.005;

/// Many small paths evaluate slowly, and one large path is slow to edit.
const PIECES_IN_A_PATH: usize = 140;
/// Keeps single-precision coordinates within a path finer than 0.05 mm.
const PATH_EXTENT: f64 = 500.0;

/// Links pieces whose ends meet. The game stores no links and promises no order.
pub fn chain(pieces: &[RunPiece]) -> Vec<Chain> {
    let starts =
        pieces.iter().enumerate().map(|(index, piece)| GeomWithData::new(piece.path.at(0.0).to_array(), index));
    let mut free_starts = RTree::bulk_load(starts.collect());
    let mut next = vec![None; pieces.len()];
    let mut has_previous = vec![false; pieces.len()];
    for (index, piece) in pieces.iter().enumerate() {
        let (end, heading) = (piece.path.at(1.0), piece.path.slope(1.0));
        let straightness = |other: usize| pieces[other].path.slope(0.0).normalize_or_zero().dot(heading);
        let near = free_starts.locate_within_distance(end.to_array(), JOIN_DISTANCE * JOIN_DISTANCE);
        // At a fork the run carries straight on. The cap bounds the work on a pile of equal pieces.
        let others = near.filter(|start| start.data != index).take(16);
        if let Some(&start) = others.max_by(|a, b| straightness(a.data).total_cmp(&straightness(b.data))) {
            free_starts.remove(&start);
            next[index] = Some(start.data);
            has_previous[start.data] = true;
        }
    }

    let mut taken = vec![false; pieces.len()];
    let mut chains = Vec::new();
    // Whatever the open chains leave over is a loop.
    for first in (0..pieces.len()).filter(|&index| !has_previous[index]).chain(0..pieces.len()) {
        let mut members = Vec::new();
        let mut at = Some(first);
        while let Some(index) = at.filter(|&index| !taken[index]) {
            taken[index] = true;
            members.push(pieces[index]);
            at = next[index];
        }
        if !members.is_empty() {
            // A loop of two points has no direction, so it stays open.
            chains.push(Chain { closed: at.is_some() && members.len() > 2, pieces: members });
        }
    }
    chains
}

/// Shares out chains among paths of about 100 pieces, neighbours together. No chain is split.
pub fn pack(mut chains: Vec<Chain>) -> Vec<Vec<Chain>> {
    let middle = |chain: &Chain| chain.pieces[chain.pieces.len() / 2].path.at(0.0);
    let bounds: Bounds = chains.iter().map(middle).collect();
    let size = bounds.max - bounds.min;
    let pieces: usize = chains.iter().map(|chain| chain.pieces.len()).sum();
    if chains.len() < 2 || (pieces <= PIECES_IN_A_PATH && size.max_element() <= PATH_EXTENT) {
        return if chains.is_empty() { Vec::new() } else { vec![chains] };
    }
    let axis = size.max_position();
    chains.sort_by(|a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
    let far = chains.split_off(chains.len() / 2);
    let mut paths = pack(chains);
    paths.extend(pack(far));
    paths
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, dvec3};

    use super::*;
    use crate::runs::straight;

    fn line(y: f64, count: usize) -> Vec<RunPiece> {
        (0..count).map(|k| straight(dvec3(k as f64, y, 0.0), dvec3(k as f64 + 1.0, y, 0.0))).collect()
    }

    #[test]
    fn order_is_recovered_and_only_ends_within_five_millimetres_join() {
        let piece = |from: f64, to: f64| straight(DVec3::X * from, DVec3::X * to);
        let [a, b, c, d] = [piece(0.0, 4.0), piece(4.004, 8.0), piece(8.0, 12.0), piece(12.006, 16.0)];
        let open = |pieces: &[RunPiece]| Chain { pieces: pieces.into(), closed: false };
        assert_eq!(chain(&[c, a, d, b]), [open(&[a, b, c]), open(&[d])]);
    }

    #[test]
    fn a_ring_closes() {
        let corners = [DVec3::ZERO, DVec3::X, DVec3::Y];
        let pieces: Vec<RunPiece> = (0..3).map(|k| straight(corners[k], corners[(k + 1) % 3])).collect();
        assert_eq!(chain(&pieces), [Chain { pieces, closed: true }]);
    }

    #[test]
    fn a_fork_carries_straight_on() {
        let [stem, ahead] = line(0.0, 2)[..] else { unreachable!() };
        let chains = chain(&[stem, straight(DVec3::X, DVec3::ONE), ahead]);
        assert_eq!(chains[0].pieces, [stem, ahead]);
    }

    #[test]
    fn short_chains_share_a_path_and_a_long_one_stays_whole() {
        let mut pieces: Vec<RunPiece> = (0..40).flat_map(|row| line(f64::from(row), 10)).collect();
        pieces.extend(line(900.0, 300));
        let sizes: Vec<usize> =
            pack(chain(&pieces)).iter().map(|path| path.iter().map(|chain| chain.pieces.len()).sum()).collect();
        assert_eq!(sizes.iter().sum::<usize>(), 700);
        assert!(sizes.contains(&300) && sizes.len() <= 9 && sizes.iter().all(|&size| size <= 140 || size == 300));
    }
}
