//! The backward and forward passes that every dynamic program is made of.

use std::ops::Range;

use crate::math::numerics::dot;
use crate::model::layout::State;
use crate::model::mdp::Mdp;

/// A larger buffer for one state is given back after a pass, which takes far longer than asking for it.
const MOST_KEPT_ACTIONS: usize = 1 << 20;

/// The backward and forward passes over an [`Mdp`]. Reusing one keeps a pass free of allocation.
///
/// ```
/// use mdp_core::{Layout, Mdp, Passes, softmax};
///
/// // A soft Bellman backup: each state's policy is the softmax of minus its actions' values.
/// let mdp = Mdp::uniform(&Layout::grid(2, 1, 2)?)?;
/// let (losses, mut policy) = ([0.0, 1.0, 0.0, 0.0], [0.0; 4]);
/// let mut passes = Passes::default();
/// passes.backward(&mdp, |_, pairs, next| {
///     next.iter_mut().zip(&losses[pairs.clone()]).for_each(|(next, loss)| *next -= loss);
///     let value = softmax(next);
///     policy[pairs].copy_from_slice(next);
///     value
/// });
/// assert!(policy[0] > 0.73 && policy[2] == 0.5);
/// assert_eq!(passes.forward(&mdp, &policy), [1.0, 1.0]);
/// # Ok::<(), mdp_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Passes {
    states: Vec<f64>,
    rows: Vec<f64>,
    actions: Vec<f64>,
}

impl Passes {
    /// Gives each state a value, the last layer first, and returns them all.
    ///
    /// `value` gets a state, its pairs, and for each action the expected value of the next state
    /// (0 in the last layer), which it may overwrite.
    #[inline]
    pub fn backward(
        &mut self,
        mdp: &Mdp,
        value: impl FnMut(State, Range<usize>, &mut [f64]) -> f64,
    ) -> &[f64] {
        self.states.resize(mdp.layout().state_count(), 0.0);
        self.backward_over(mdp, mdp.layout().horizon(), value)
    }

    /// The backward pass over the layers before `target`'s, in which `target` is worth 1 and the
    /// rest of its layer 0.
    pub(crate) fn backward_from(
        &mut self,
        mdp: &Mdp,
        target: State,
        value: impl FnMut(State, Range<usize>, &mut [f64]) -> f64,
    ) -> &[f64] {
        self.states.clear();
        self.states.resize(mdp.layout().state_count(), 0.0);
        self.states[target.index()] = 1.0;
        self.backward_over(mdp, mdp.layout().layer_of(target), value)
    }

    #[inline]
    fn backward_over(
        &mut self,
        mdp: &Mdp,
        layers: usize,
        mut value: impl FnMut(State, Range<usize>, &mut [f64]) -> f64,
    ) -> &[f64] {
        let (layout, kernel) = (mdp.layout(), mdp.kernel());
        self.rows.resize(kernel.row_count(), 0.0);
        for layer in (0..layers).rev() {
            let (rows, states) = (kernel.layer(layer), &self.states[..]);
            for (expected, row) in self.rows[rows.clone()].iter_mut().zip(kernel.rows_in(rows)) {
                *expected = expectation(row, states);
            }
            for state in layout.layer(layer) {
                let pairs = layout.pairs(state);
                self.actions.clear();
                self.actions.extend(
                    kernel.row_of[pairs.clone()].iter().map(|&row| self.rows[row as usize]),
                );
                self.states[state.index()] = value(state, pairs, &mut self.actions);
            }
        }
        if self.actions.capacity() > MOST_KEPT_ACTIONS {
            self.actions = Vec::new();
        }
        &self.states
    }

    /// Each state's expected remaining loss under a policy. Both slices are over all pairs, and
    /// one that is too short is a panic.
    pub fn values(&mut self, mdp: &Mdp, policy: &[f64], losses: &[f64]) -> &[f64] {
        self.backward(mdp, |_, pairs, next| {
            next.iter_mut().zip(&losses[pairs.clone()]).for_each(|(next, loss)| *next += loss);
            dot(&policy[pairs], next)
        })
    }

    /// The chance that an episode visits each state, under a policy over all pairs. A slice that
    /// is too short is a panic.
    pub fn forward(&mut self, mdp: &Mdp, policy: &[f64]) -> &[f64] {
        let (layout, kernel) = (mdp.layout(), mdp.kernel());
        self.states.clear();
        self.states.extend_from_slice(layout.start());
        self.states.resize(layout.state_count(), 0.0);
        self.rows.clear();
        self.rows.resize(kernel.row_count(), 0.0);
        for layer in 0..layout.horizon() - 1 {
            for state in layout.layer(layer) {
                let (pairs, reach) = (layout.pairs(state), self.states[state.index()]);
                for (&row, probability) in kernel.row_of[pairs.clone()].iter().zip(&policy[pairs]) {
                    self.rows[row as usize] += reach * probability;
                }
            }
            let (rows, states) = (kernel.layer(layer), &mut self.states[..]);
            for (mass, (next, probability)) in
                self.rows[rows.clone()].iter().zip(kernel.rows_in(rows))
            {
                for (&next, probability) in next.iter().zip(probability) {
                    states[next as usize] += mass * probability;
                }
            }
        }
        &self.states
    }
}

/// The expectation of the states' `values` at the start of an episode.
#[inline]
pub fn at_start(mdp: &Mdp, values: &[f64]) -> f64 {
    let start = mdp.layout().start();
    dot(start, &values[..start.len()])
}

/// The expectation of the states' `values` after a row.
#[inline]
pub(crate) fn expectation((next, probability): (&[u32], &[f64]), values: &[f64]) -> f64 {
    next.iter().zip(probability).fold(0.0, |sum, (&next, p)| sum + p * values[next as usize])
}
