//! One state's part of the soft Bellman backup, equation by equation. The equations are those of
//! [`soft_backup`](crate::soft_backup()).

use mdp_core::support::arg_max;

/// exp(−this) is less than half of a double's last place.
const DOUBLE_PRECISION: f64 = 37.5;

/// The most weights that are kept for their mirror pairs.
const MOST_SHARED: usize = 1 << 20;

/// exp(z − max z) for the pairs of one state. The favourite's is 1, and isn't listed.
#[derive(Debug, Default)]
pub(super) struct Weights {
    pub(super) favourite: usize,
    /// The other pairs that matter, with their weights.
    pub(super) actions: Vec<u32>,
    pub(super) weights: Vec<f64>,
    /// max z, and the sum of `weights`.
    most: f64,
    rest: f64,
    by_action: Vec<f64>,
}

/// How far below its state's best a pair's z can be and still change a bit of π°, where exploration
/// gives every pair the chance `uniform`.
pub(super) fn negligible(uniform: f64) -> f64 {
    libm::log(uniform) - DOUBLE_PRECISION
}

impl Weights {
    /// Weighs the pairs whose z isn't `negligible`. The pairs (i, j) and (j, i) have the same loss,
    /// so they share one exp if they lead to the same value.
    #[inline]
    pub(super) fn weigh(&mut self, z: &mut [f64], arms: usize, negligible: f64) {
        self.favourite = arg_max(z);
        let most = std::mem::replace(&mut z[self.favourite], f64::NEG_INFINITY);
        self.actions.clear();
        self.weights.clear();
        self.by_action.resize(z.len().min(MOST_SHARED), 0.0);
        for (left, row) in z.chunks_exact(arms).enumerate() {
            for (right, &value) in row.iter().enumerate().filter(|it| *it.1 >= most + negligible) {
                let (action, mirror) = (left * arms + right, right * arms + left);
                let is_known = mirror < action.min(MOST_SHARED) && z[mirror] == value;
                let weight =
                    if is_known { self.by_action[mirror] } else { libm::exp(value - most) };
                if let Some(kept) = self.by_action.get_mut(action) {
                    *kept = weight;
                }
                self.actions.push(action as u32);
                self.weights.push(weight);
            }
        }
        (self.most, self.rest) = (most, self.weights.iter().sum());
    }

    /// v(s) = log Σ exp z.
    #[inline]
    pub(super) fn value(&self) -> f64 {
        self.most + libm::log1p(self.rest)
    }

    /// (1 − γ)·π̃ of the favourite, where π̃ = softmax z. Any other pair's is this times its weight.
    #[inline]
    pub(super) fn favourite_chance(&self, exploration_rate: f64) -> f64 {
        (1.0 - exploration_rate) / (1.0 + self.rest)
    }

    /// π° = (1 − γ)·π̃ + γ/A.
    #[inline]
    pub(super) fn write_behaviour(&self, exploration_rate: f64, policy: &mut [f64]) {
        let scale = self.favourite_chance(exploration_rate);
        policy.fill(exploration_rate / policy.len() as f64);
        policy[self.favourite] += scale;
        for (&action, weight) in self.actions.iter().zip(&self.weights) {
            policy[action as usize] += scale * weight;
        }
    }

    /// Turns the weights into chances, given that the favourite wasn't drawn, and adds `explore`
    /// to stand for a uniform pair.
    #[inline]
    pub(super) fn condition(&mut self, exploration_rate: f64, explore: u32) {
        let scale = self.favourite_chance(exploration_rate);
        let otherwise = 1.0 / (exploration_rate + scale * self.rest);
        self.weights.iter_mut().for_each(|weight| *weight *= scale * otherwise);
        self.actions.push(explore);
        self.weights.push(exploration_rate * otherwise);
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn the_shortcuts_give_the_plain_softmax() {
        // Two pairs mirror each other, two don't, and one is negligible.
        let z = [-1.0, -0.5, -3.0, -0.5, 0.25, -2.0, -2.5, -2.0, -90.0];
        let (mut plain, mut weights, mut policy) = (z, Weights::default(), [0.0; 9]);
        let value = mdp_core::softmax(&mut plain);
        weights.weigh(&mut z.clone(), 3, negligible(0.1 / 9.0));
        weights.write_behaviour(0.1, &mut policy);
        assert_eq!(weights.actions.len(), 7);
        assert_relative_eq!(weights.value(), value, max_relative = 1e-14);
        assert_relative_eq!(
            policy[..],
            plain.map(|p| 0.9 * p + 0.1 / 9.0)[..],
            max_relative = 1e-14
        );
    }
}
