//! What the votes of one state say about its preferences.

use super::dense::{add_edge, add_rows, mirror, of_difference};
use super::strengths::{Evidence, PAIR_VARIANCE, Tangents};
use super::votes::{Votes, pairs_below, slot};
use crate::model::pair::Arm;

/// What is believed about one pair, from the side of its later arm.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Belief {
    /// p and V: the mean and the variance of its chance of winning.
    pub(crate) chance: f64,
    pub(crate) variance: f64,
    /// r = 1 − τ²e: how much of that rests on the arms' strengths, and not on the pair's own duels.
    pub(crate) reliance: f64,
    /// g: the slope of its tangent.
    pub(crate) slope: f64,
}

impl Belief {
    /// `lead` and `spread` are the mean and the variance of θᵢ − θⱼ.
    #[inline]
    fn new(evidence: Evidence, (intercept, slope): (f64, f64), lead: f64, spread: f64) -> Self {
        let reliance = 1.0 - PAIR_VARIANCE * evidence.precision;
        let chance = reliance * (intercept + slope * lead) + (1.0 - reliance) * evidence.share;
        let variance = reliance * (reliance * slope * slope * spread + PAIR_VARIANCE);
        Self { chance: chance.clamp(0.01, 0.99), variance, reliance, slope }
    }
}

/// The Gaussian posterior of a [`PreferenceModel`](crate::PreferenceModel).
#[derive(Clone, Debug)]
pub struct Posterior {
    /// In the order of `pairs_below`.
    pub(crate) beliefs: Vec<Belief>,
    /// The mean b of the Borda scores, and their covariance Σ = GM + τ²·Lap(r)/K², with M = Lap(rg)/K.
    pub(crate) scores: Vec<f64>,
    pub(crate) covariance: Vec<f64>,
    /// G = MC, the covariance of the scores with the strengths. That of the scores with the chance of
    /// the pair (x, y) is r·(g·G + τ²/K)·(eₓ − e_y).
    pub(crate) gain: Vec<f64>,
}

impl Posterior {
    /// The posterior of the rising arms `among`, from the `votes` of all arms.
    pub(crate) fn new(votes: &Votes, among: &[usize]) -> Self {
        let (all, arms, tangents) = (votes.arms(), among.len(), Tangents::for_votes(votes));
        let (strengths, precision) = tangents.fit(votes);
        let mut spread = precision.inverse();
        if arms < all {
            let rows = among.iter().map(|&arm| &spread[arm * all..][..all]);
            spread = rows.flat_map(|row| among.iter().map(|&arm| row[arm])).collect();
        }
        let belief = |pair: [usize; 2]| {
            let [i, j] = pair.map(|arm| among[arm]);
            let evidence = Evidence::new(votes.counts()[slot(i, j)]);
            Belief::new(
                evidence,
                tangents.of([i, j]),
                strengths[i] - strengths[j],
                of_difference(&spread, arms, pair),
            )
        };
        let mut beliefs = Vec::with_capacity(arms * arms / 2);
        pairs_below(arms).for_each(|pair| beliefs.push(belief(pair)));
        Self::of_scores(beliefs, &spread, arms)
    }

    fn of_scores(beliefs: Vec<Belief>, spread: &[f64], arms: usize) -> Self {
        let (share, mut scores) = (1.0 / arms as f64, vec![0.5; arms]);
        let [mut links, mut gain, mut covariance] = [(); 3].map(|()| vec![0.0; arms * arms]);
        for ([i, j], belief) in pairs_below(arms).zip(&beliefs) {
            scores[i] += share * (belief.chance - 0.5);
            scores[j] -= share * (belief.chance - 0.5);
            add_edge(&mut links, arms, [i, j], share * belief.reliance * belief.slope);
            add_edge(
                &mut covariance,
                arms,
                [i, j],
                share * share * belief.reliance * PAIR_VARIANCE,
            );
        }
        for (i, gain) in gain.chunks_exact_mut(arms).enumerate() {
            add_rows(gain, &links[i * arms..][..arms], spread, arms);
            add_rows(&mut covariance[i * arms..][..=i], gain, &links, arms);
        }
        mirror(&mut covariance, arms);
        Self { beliefs, scores, covariance, gain }
    }

    /// Each arm's expected Borda score.
    pub fn borda_scores(&self) -> &[f64] {
        &self.scores
    }

    /// The covariance of two arms' Borda scores, or NaN if either isn't one of the arms.
    pub fn covariance(&self, one: Arm, other: Arm) -> f64 {
        let row = self.covariance.chunks(self.scores.len()).nth(one.index());
        row.and_then(|row| row.get(other.index()).copied()).unwrap_or(f64::NAN)
    }

    /// The expected chance that `left` beats `right`, or NaN if either isn't one of the arms.
    pub fn probability(&self, left: Arm, right: Arm) -> f64 {
        let (i, j) = (left.index(), right.index());
        match i.cmp(&j) {
            _ if i.max(j) >= self.scores.len() => f64::NAN,
            std::cmp::Ordering::Equal => 0.5,
            std::cmp::Ordering::Greater => self.beliefs[slot(i, j)].chance,
            std::cmp::Ordering::Less => 1.0 - self.beliefs[slot(i, j)].chance,
        }
    }
}

#[cfg(test)]
pub(crate) mod tests;
