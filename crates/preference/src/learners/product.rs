//! A pair whose two arms are drawn independently from one distribution.

use mdp_core::softmax;

/// Turns the log-weights in `marginal` into (1 − γ)·softmax + γ/K, and writes each pair's probability.
#[inline]
pub(super) fn mix_with_uniform(marginal: &mut [f64], exploration_rate: f64, pairs: &mut [f64]) {
    let arms = marginal.len();
    softmax(marginal);
    for weight in marginal.iter_mut() {
        *weight = (1.0 - exploration_rate) * *weight + exploration_rate / arms as f64;
    }
    for (row, left) in pairs.chunks_exact_mut(arms).zip(&*marginal) {
        row.iter_mut().zip(&*marginal).for_each(|(both, right)| *both = left * right);
    }
}
