//! The memory test: does a longer context predict how two visits to one cell differ?
//!
//! Taking the visits in consecutive pairs keeps a drift from passing for memory.

use mdp_core::Step;

use super::cells::{Cell, NONE};
use super::level::Level;

/// The visits with a residual of 0 that a longer context's guess starts from.
const PRIOR_VISITS: f64 = 32.0;

/// For each level and layer, Σg and Σg².
pub(super) struct MemoryTest(pub(super) Vec<Vec<[f64; 2]>>);

impl MemoryTest {
    /// Takes the visit of one layer, which trusts level `trusted`, and returns a deeper level to trust if
    /// the test fires. `values` has each state's Markov value, and `log` is L.
    #[inline]
    pub(super) fn take(
        &mut self,
        levels: &mut [Level],
        steps: &[Step],
        [layer, trusted]: [usize; 2],
        values: &[f64],
        log: f64,
    ) -> Option<usize> {
        let (level, deeper) = levels[trusted..].split_first_mut()?;
        if level.memory >= layer || deeper.is_empty() {
            return None;
        }
        // Past the first level that holds the whole history, all have the same contexts.
        let distinct = deeper.len().min(layer.next_power_of_two().ilog2() as usize + 1 - trusted);
        let deeper = &mut deeper[..distinct];
        let cell = level.cells.get_mut(level.played[layer] as usize)?;
        let (loss, next) = (
            steps[layer].outcome()?,
            steps.get(layer + 1).map_or(NONE, |next| next.state().index() as u32),
        );
        let Some((&held_next, held)) = cell.held.split_first() else {
            cell.held_loss = loss;
            cell.held.push(next);
            cell.held.extend(deeper.iter().map(|level| level.played[layer]));
            return None;
        };
        let value = |state: u32| values.get(state as usize).copied().unwrap_or(0.0);
        let later: f64 = cell.edges.iter().map(|edge| edge.recent * value(edge.state)).sum();
        let mean = cell.sum / cell.visits as f64 + later / cell.moves.max(1.0);
        let residuals = [loss + value(next) - mean, cell.held_loss + value(held_next) - mean];
        let mut raised = None;
        for (depth, (level, &held)) in (trusted + 1..).zip(deeper.iter_mut().zip(held)) {
            let visits = [level.played[layer], held].map(|cell| cell as usize);
            let guess = |cell: &Cell| cell.residuals / (cell.tested + PRIOR_VISITS);
            let [Some(one), Some(other)] = visits.map(|cell| level.cells.get(cell).map(guess))
            else {
                continue;
            };
            for (cell, residual) in visits.into_iter().zip(residuals) {
                level.cells[cell].residuals += residual;
                level.cells[cell].tested += 1.0;
            }
            let (gain, [sum, squares]) =
                ((residuals[0] - residuals[1]) * (one - other), &mut self.0[depth][layer]);
            (*sum, *squares) = (*sum + gain, *squares + gain * gain);
            raised = raised.or((*sum > 0.0 && *sum * *sum > log * *squares).then_some(depth));
        }
        cell.held.clear();
        raised
    }

    /// Starts the test of `layer` again.
    pub(super) fn clear(&mut self, levels: &mut [Level], layer: usize) {
        for (level, evidence) in levels.iter_mut().zip(&mut self.0) {
            evidence[layer] = [0.0; 2];
            for &context in &level.layers[layer] {
                for cell in &mut level.cells[level.contexts[context as usize].cells()] {
                    (cell.residuals, cell.tested) = (0.0, 0.0);
                    cell.held.clear();
                }
            }
        }
    }
}
