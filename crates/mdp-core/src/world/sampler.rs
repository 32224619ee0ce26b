//! The tables that draw a world's steps.

use std::sync::Arc;

use crate::math::alias::{AliasTable, AliasTables};
use crate::math::random::{Random, threshold};
use crate::model::layout::State;
use crate::model::mdp::Mdp;

const MOST_LAST_CELLS: usize = 1 << 20;

/// The threshold for an outcome of 1 with this chance, or the bits of an outcome that isn't `noisy`.
#[inline]
fn outcome_bits(outcome: f64, noisy: bool) -> u64 {
    if noisy { threshold(outcome) } else { outcome.to_bits() }
}

/// Everything that a step needs from one pair, side by side in memory.
#[derive(Clone, Copy, Debug)]
struct Cell {
    row: AliasTable,
    outcome: u64,
}

/// Draws a world's steps in constant time.
#[derive(Debug)]
pub struct Sampler {
    tables: AliasTables,
    /// `None` where there is one start state, which needs no draw.
    start: Option<AliasTable>,
    /// A very large last layer has no cells, and its outcomes come from `outcomes`.
    cells: Vec<Cell>,
    outcomes: Arc<Vec<f64>>,
    noisy: bool,
}

impl Sampler {
    pub(super) fn new(mdp: &Mdp, outcomes: Arc<Vec<f64>>, noisy: bool) -> Self {
        let (layout, kernel) = (mdp.layout(), mdp.kernel());
        let mut tables = AliasTables::default();
        let (states, start): (Vec<u32>, Vec<f64>) =
            (0..).zip(layout.start().iter().copied()).filter(|entry| entry.1 > 0.0).unzip();
        let start = (states != [0]).then(|| tables.push(&states, &start));
        let rows: Vec<_> = (0..kernel.row_count())
            .map(|row| kernel.row(row))
            .map(|(next, p)| tables.push(next, p))
            .collect();
        let last = layout.layer_pairs(layout.horizon() - 1);
        let pairs = kernel
            .row_of
            .iter()
            .zip(outcomes.iter())
            .take(if last.len() > MOST_LAST_CELLS { last.start } else { last.end });
        let cells = pairs.map(|(&row, &outcome)| Cell {
            row: rows[row as usize],
            outcome: outcome_bits(outcome, noisy),
        });
        Self { cells: cells.collect(), outcomes, tables, start, noisy }
    }

    /// An episode's first state.
    #[inline]
    pub fn start(&self, random: &mut Random) -> State {
        State(self.start.map_or(0, |start| self.tables.draw(start, random.bits())))
    }

    /// What playing `pair` shows the learner.
    #[inline]
    pub fn outcome(&self, pair: usize, random: &mut Random) -> f64 {
        let outcome = self
            .cells
            .get(pair)
            .map_or_else(|| outcome_bits(self.outcomes[pair], self.noisy), |cell| cell.outcome);
        // A choice between two floats compiles to a branch, which a fair duel mispredicts.
        f64::from_bits(if self.noisy {
            std::hint::select_unpredictable(random.bits() < outcome, 1.0_f64.to_bits(), 0)
        } else {
            outcome
        })
    }

    /// The state after `pair`, which must not be in the last layer.
    #[inline]
    pub fn next(&self, pair: usize, random: &mut Random) -> State {
        State(self.tables.draw(self.cells[pair].row, random.bits()))
    }
}
