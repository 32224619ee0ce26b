//! What differs between the two regularizers, for one state.

use mdp_core::softmax;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Regularizer {
    #[default]
    Entropy,
    Tsallis,
}

/// The least and the greatest chance of visiting a state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reach {
    pub(super) lower: f64,
    pub(super) upper: f64,
}

/// π ∝ exp(−ηG).
pub(super) fn exponential(totals: &[f64], learning_rate: f64, policy: &mut [f64]) {
    policy.iter_mut().zip(totals).for_each(|(weight, total)| *weight = -learning_rate * total);
    softmax(policy);
}

/// π = (λ + ηG)⁻². Newton's method on Σπ = 1 rises to λ from the value at which the best action has all.
pub(super) fn tsallis(totals: &[f64], learning_rate: f64, policy: &mut [f64]) {
    let (least, mut shift) = (totals.iter().copied().fold(f64::INFINITY, f64::min), 1.0);
    loop {
        let (mut sum, mut slope) = (0.0, 0.0);
        for (weight, total) in policy.iter_mut().zip(totals) {
            let root = 1.0 / (shift + learning_rate * (total - least));
            *weight = root * root;
            (sum, slope) = (sum + *weight, slope + 2.0 * root * *weight);
        }
        if sum < 1.0 + 1e-9 {
            return policy.iter_mut().for_each(|weight| *weight /= sum);
        }
        shift += (sum - 1.0) / slope;
    }
}

/// m(s)/H with entropy: Σ π·(`charge`·δ + `doubt`·(upper − lower)(s, a)) / (upper(s, a) + δ).
pub(super) fn entropy_bonus(
    policy: &[f64],
    reach: Reach,
    delta: f64,
    [charge, doubt]: [f64; 2],
) -> f64 {
    let gap = doubt * (reach.upper - reach.lower);
    policy.iter().map(|p| p * (charge * delta + gap * p) / (reach.upper * p + delta)).sum()
}

/// Σ √π·(1 − π), which an episode's rise in 1/η multiplies in the Tsallis bonus.
pub(super) fn tsallis_spread(policy: &[f64]) -> f64 {
    policy.iter().map(|p| p.sqrt() * (1.0 - p)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tsallis_policy_has_one_multiplier() {
        let (totals, mut policy) = ([3.0, -40.0, 1e6, -39.0], [0.0; 4]);
        tsallis(&totals, 0.5, &mut policy);
        let multiplier = |action: usize| 1.0 / policy[action].sqrt() - 0.5 * totals[action];
        assert!((policy.iter().sum::<f64>() - 1.0).abs() < 1e-12);
        assert!((1..4).all(|action| (multiplier(action) - multiplier(0)).abs() < 1e-3));
    }
}
