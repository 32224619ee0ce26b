//! The best policy of a table, from the one copy of its rows.

use crate::error::{Result, ensure};
use crate::math::numerics::{dot, first_least};
use crate::model::layout::{check_size, span};
use crate::policy::markov::Policy;
use crate::policy::planning::Optimum;
use crate::table::rows::Table;
use crate::table::unroll::{check_discount, labels, lay_out, repeats};

impl Table {
    /// The policy with the least expected loss over `horizon` steps, with the losses of step h, from 0,
    /// times `discount`ʰ.
    ///
    /// The answer and its layout are those of [`Mdp::optimum`](crate::Mdp::optimum) on the
    /// [`Unrolled`](crate::Unrolled) table, bit for bit. This is faster, since it stores no step's
    /// transitions or losses, and doesn't work out a step whose values have stopped changing.
    pub fn optimum(&self, start: &[(&str, f64)], horizon: usize, discount: f64) -> Result<Optimum> {
        check_size(horizon, 0.0, 0.0)?;
        check_discount(discount)?;
        let layout = lay_out(std::slice::from_ref(self), start, horizon)?;
        let (labels, end) = (labels(&layout), self.states.len());
        let mut probabilities = vec![0.0; layout.pair_count()];
        // By the table's states, and last the ended one, which is always worth 0.
        let (mut values, mut later) = (vec![0.0; end + 1], vec![0.0; end + 1]);
        // Each row's expectation of `later`, with the step that it is for.
        let mut expected = vec![(horizon, 0.0); self.kernel.row_count()];
        let mut is_settled = false;
        for step in (0..horizon).rev() {
            if is_settled && repeats(&layout, labels, step + 1) {
                let pairs = layout.layer_pairs(step);
                probabilities.copy_within(layout.layer_pairs(step + 1), pairs.start);
                continue;
            }
            std::mem::swap(&mut values, &mut later);
            let factor = libm::pow(discount, step as f64);
            is_settled =
                discount == 1.0 && step + 1 < horizon && repeats(&layout, labels, step + 1);
            for state in layout.layer(step) {
                let label = (labels[state.index()] as usize).min(end);
                let action_value = |pair: usize| {
                    let row = self.kernel.row_of[pair] as usize;
                    if expected[row].0 != step {
                        expected[row] = (step, self.expectation(row, &later));
                    }
                    expected[row].1 + self.losses[pair] * factor
                };
                let (best, least) = match label {
                    _ if label == end => (0, 0.0),
                    _ => first_least(span(&self.pairs, label).map(action_value)),
                };
                probabilities[layout.pairs(state).start + best] = 1.0;
                values[label] = least;
                is_settled &= least == later[label];
            }
        }
        let first =
            Vec::from_iter(layout.layer(0).map(|state| values[labels[state.index()] as usize]));
        let value = dot(layout.start(), &first);
        ensure!(value.is_finite(), "the losses are too large: their total overflows");
        Ok(Optimum { value, policy: Policy::unchecked(&layout, probabilities) })
    }

    /// The expectation of `values`, whose last is the ended state's, after a row.
    #[inline]
    fn expectation(&self, row: usize, values: &[f64]) -> f64 {
        let ((next, probability), end) = (self.kernel.row(row), values.len() - 1);
        let terms = next.iter().zip(probability);
        terms.fold(0.0, |sum, (&next, p)| sum + p * values[(next as usize).min(end)])
    }
}
