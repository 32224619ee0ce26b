//! The alarm: do a cell's last 8, 16, 32, … visits differ from all of its visits?

use super::cells::Cell;

const SHORTEST_WINDOW: u64 = 8;

/// What has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    Losses,
    Transitions,
}

/// Tests each window that the last visit closed. By Bernstein's inequality, a test in a fixed MDP fires
/// with a chance of at most 2·exp(−`log`).
#[inline]
pub(super) fn test(cell: &mut Cell, log: f64) -> Option<Change> {
    let (visits, mut change) = (cell.visits as f64, None);
    let closed = (cell.visits.trailing_zeros() + 1).saturating_sub(SHORTEST_WINDOW.ilog2());
    for number in 0..closed as usize {
        let window = (SHORTEST_WINDOW << number) as f64;
        let is_odd = |sum: f64, mean: f64, square: f64| {
            let gap = (sum - window * mean).abs();
            gap * gap > 2.0 * log * (window * (square - mean * mean).max(0.0) + gap / 3.0)
        };
        // A window that has no mark at its start only gets one.
        let is_marked = number < cell.marks.len();
        cell.marks.resize(cell.marks.len().max(number + 1), Vec::new());
        let marks = &mut cell.marks[number];
        marks.resize(1 + cell.edges.len(), 0.0);
        let sum = cell.sum - std::mem::replace(&mut marks[0], cell.sum);
        change = change.max(
            (is_marked && is_odd(sum, cell.sum / visits, cell.squares / visits))
                .then_some(Change::Losses),
        );
        for (edge, mark) in cell.edges.iter().zip(&mut marks[1..]) {
            let (count, share) = (
                edge.recent - std::mem::replace(mark, edge.recent),
                edge.recent / cell.moves.max(1.0),
            );
            change = change
                .max((is_marked && is_odd(count, share, share)).then_some(Change::Transitions));
        }
    }
    change
}

/// Clears the counts that `change` has made out of date.
pub(super) fn forget(cell: &mut Cell, change: Change) {
    (cell.visits, cell.sum, cell.squares) = (0, 0.0, 0.0);
    cell.marks.clear();
    cell.held.clear();
    if change == Change::Transitions {
        cell.moves = 0.0;
        cell.edges.iter_mut().for_each(|edge| edge.recent = 0.0);
    }
}
