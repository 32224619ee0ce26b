//! Unbiased estimates of Borda scores from one duel.
//!
//! Both estimate an arm's loss, 1 minus its Borda score, which the paper writes −b(s, i). A
//! pair's loss is the mean of its two arms' losses. An arm that isn't returned has an estimate of 0.

use crate::model::pair::{Arm, Pair};

/// Equation (3) of *Reinforcement Learning from Adversarial Preferences in Tabular MDPs*, negated:
/// only the left arm gets an estimated loss, (1 − o) / (K·p).
///
/// `probability`, p, is the chance that this pair was played and is being learned from. For the
/// estimate to be unbiased, every pair needs one above 0.
#[inline]
pub fn one_sided(pair: Pair, outcome: f64, arms: usize, probability: f64) -> (Arm, f64) {
    (pair.left, (1.0 - outcome) / (arms as f64 * probability))
}

/// The loser's estimated loss is 1 / (2K·p), on whichever side it was, and a tie splits that. For
/// uniform pairs, its second moment is about half of [`one_sided`]'s.
///
/// `probability`, p, is as for [`one_sided`].
#[inline]
pub fn two_sided(pair: Pair, outcome: f64, arms: usize, probability: f64) -> [(Arm, f64); 2] {
    let charge = 1.0 / (2.0 * arms as f64 * probability);
    [(pair.left, (1.0 - outcome) * charge), (pair.right, outcome * charge)]
}
