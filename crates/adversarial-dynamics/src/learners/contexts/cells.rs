//! What is kept for one context and action.

/// Stands for a context or a cell that there was no room for.
pub(super) const NONE: u32 = u32::MAX;

/// A state that has followed a cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub(super) state: u32,
    pub(super) context: u32,
    /// How often it has, since the transitions were last cleared.
    pub(super) recent: f64,
    /// The hedger's count, which is never cleared.
    pub(super) ever: f64,
}

/// A context and an action.
#[derive(Clone, Debug, Default)]
#[repr(C)] // What every visit touches comes first, and shares the cache's lines.
pub(super) struct Cell {
    /// Since the last alarm: its visits, the sum of their losses, and of the squares.
    pub(super) visits: u64,
    pub(super) sum: f64,
    pub(super) squares: f64,
    /// The sum of its edges' `recent`.
    pub(super) moves: f64,
    /// The states of its first edges. No edge leads to state 0.
    pub(super) heads: [u32; 4],
    pub(super) edges: Vec<Edge>,
    /// The memory test's Σy and its count, as the longer context.
    pub(super) residuals: f64,
    pub(super) tested: f64,
    /// The memory test's visit that awaits a partner: its loss, and its next state followed by its cell at
    /// each level. That list is empty when there is none.
    pub(super) held_loss: f64,
    pub(super) held: Vec<u32>,
    /// For each of the alarm's windows, `sum` and each edge's `recent` at its start.
    pub(super) marks: Vec<Vec<f64>>,
    pub(super) last_loss: f64,
    pub(super) hedge: Hedge,
}

impl Cell {
    /// Where the edge to `state` is, if there is one. Among the first four, that takes no branch.
    #[inline]
    pub(super) fn place(&self, state: u32) -> Option<usize> {
        let matches =
            (0..4).fold(0_u32, |matches, at| matches | u32::from(self.heads[at] == state) << at);
        if matches != 0 {
            Some(matches.trailing_zeros() as usize)
        } else {
            self.edges.iter().position(|edge| edge.state == state)
        }
    }

    pub(super) fn add_edge(&mut self, edge: Edge) {
        if let Some(head) = self.heads.get_mut(self.edges.len()) {
            *head = edge.state;
        }
        self.edges.push(edge);
    }
}

/// The hedger's part of a cell.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Hedge {
    /// C.
    pub(super) charge: f64,
    /// Σx, its count, and f: their ratio at the last plan.
    pub(super) excess: f64,
    pub(super) count: f64,
    pub(super) guess: f64,
    /// q: the chance that an episode of the last plan visits the cell.
    pub(super) reach: f64,
}

/// A state, with the last few steps before it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Context {
    pub(super) state: u32,
    /// A hash of those steps.
    pub(super) key: u64,
    pub(super) first_cell: u32,
    pub(super) actions: u32,
    /// The episodes that began in it.
    pub(super) starts: f64,
}

impl Context {
    #[inline]
    pub(super) fn cells(&self) -> std::ops::Range<usize> {
        self.first_cell as usize..(self.first_cell + self.actions) as usize
    }
}
