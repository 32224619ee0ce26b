//! The posterior of the arms' strengths θ, with the logistic curve replaced by a tangent for each pair.

use super::dense::{Cholesky, add_edge};
use super::votes::{Votes, pairs_below};

/// σ: the standard deviation of a strength before any vote.
pub(crate) const STRENGTH_SPREAD: f64 = 0.15;
/// τ²: the variance of a pair's own part of its chance, which the strengths don't explain.
pub(crate) const PAIR_VARIANCE: f64 = 0.045 * 0.045;

/// What one pair's duels say: its chance is `share`, with the precision e = n / (nτ² + u(1 − u)).
#[derive(Clone, Copy)]
pub(crate) struct Evidence {
    pub(crate) share: f64,
    pub(crate) precision: f64,
}

impl Evidence {
    #[inline]
    pub(crate) fn new([duels, wins]: [f64; 2]) -> Self {
        if duels < f64::MIN_POSITIVE {
            return Self { share: 0.5, precision: 0.0 };
        }
        let smoothed = (wins + 2.0) / (duels + 4.0);
        let precision = duels / (duels * PAIR_VARIANCE + smoothed * (1.0 - smoothed));
        Self { share: wins / duels, precision }
    }
}

/// The strengths at which the tangents are taken, with exp(4θ) of each.
pub(crate) struct Tangents(Vec<(f64, f64)>);

impl Tangents {
    fn at(strengths: &[f64]) -> Self {
        Self(
            strengths
                .iter()
                .map(|&strength| (strength, libm::exp(4.0 * strength.clamp(-50.0, 50.0))))
                .collect(),
        )
    }

    /// The tangents after two Gauss–Newton steps from equal strengths.
    pub(crate) fn for_votes(votes: &Votes) -> Self {
        (0..2).fold(Self::at(&vec![0.0; votes.arms()]), |tangents, _| {
            Self::at(&tangents.fit(votes).0)
        })
    }

    /// The intercept and the slope g of 1 / (1 + exp(−4d)) in d = θᵢ − θⱼ.
    #[inline]
    pub(crate) fn of(&self, [i, j]: [usize; 2]) -> (f64, f64) {
        let ((one, weight), (other, against)) = (self.0[i], self.0[j]);
        let chance = weight / (weight + against);
        let slope = 4.0 * chance * (1.0 - chance);
        (chance - slope * (one - other), slope)
    }

    /// The mean of the strengths, θ̂ = C·Σ e·g·(share − intercept)·(eᵢ − eⱼ), and the factor of their
    /// precision, C⁻¹ = I/σ² + Lap(e·g²).
    pub(crate) fn fit(&self, votes: &Votes) -> (Vec<f64>, Cholesky) {
        let arms = votes.arms();
        let (mut mean, mut precision) = (vec![0.0; arms], vec![0.0; arms * arms]);
        let prior = 1.0 / (STRENGTH_SPREAD * STRENGTH_SPREAD);
        precision.iter_mut().step_by(arms + 1).for_each(|entry| *entry = prior);
        for ([i, j], &count) in pairs_below(arms).zip(votes.counts()).filter(|pair| pair.1[0] > 0.0)
        {
            let (evidence, (intercept, slope)) = (Evidence::new(count), self.of([i, j]));
            add_edge(&mut precision, arms, [i, j], evidence.precision * slope * slope);
            let pull = evidence.precision * slope * (evidence.share - intercept);
            mean[i] += pull;
            mean[j] -= pull;
        }
        let precision = Cholesky::new(precision, arms);
        precision.solve(&mut mean);
        (mean, precision)
    }
}
