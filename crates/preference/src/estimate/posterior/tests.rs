//! The posterior, against dense Gaussian conditioning on all pairs.

use approx::assert_abs_diff_eq;
use mdp_core::{Random, Stream};
use nalgebra::{DMatrix, DVector};

use super::*;
use crate::estimate::strengths::STRENGTH_SPREAD;

/// Counts from none to thousands, with cycles.
pub(crate) fn random_votes(arms: usize, seed: u64) -> Votes {
    let (mut votes, mut random) = (Votes::new(arms), Random::new(seed, Stream::Instance));
    for pair in pairs_below(arms) {
        let duels = [0.0, 1.0, 7.0, 60.0, 4000.0][random.below(5)];
        votes.add(pair, duels, (duels * (0.3 + 0.4 * random.uniform()) * 2.0).round() / 2.0);
    }
    votes
}

/// The mean and the covariance of every pair's chance, each conditioned on one pair after another.
pub(crate) fn conditioned(votes: &Votes) -> (DVector<f64>, DMatrix<f64>) {
    let (pairs, tangents) = (Vec::from_iter(pairs_below(votes.arms())), Tangents::for_votes(votes));
    let design = DMatrix::from_fn(pairs.len(), votes.arms(), |pair, arm| {
        tangents.of(pairs[pair]).1
            * (f64::from(pairs[pair][0] == arm) - f64::from(pairs[pair][1] == arm))
    });
    let mut mean = DVector::from_fn(pairs.len(), |pair, _| tangents.of(pairs[pair]).0);
    let mut covariance = STRENGTH_SPREAD * STRENGTH_SPREAD * &design * design.transpose()
        + PAIR_VARIANCE * DMatrix::identity(pairs.len(), pairs.len());
    for (pair, &[duels, wins]) in votes.counts().iter().enumerate().filter(|pair| pair.1[0] > 0.0) {
        let (smoothed, column) =
            ((wins + 2.0) / (duels + 4.0), covariance.column(pair).into_owned());
        let total = column[pair] + smoothed * (1.0 - smoothed) / duels;
        mean += &column * ((wins / duels - mean[pair]) / total);
        covariance -= &column * column.transpose() / total;
    }
    (mean, covariance)
}

/// What takes the pairs' chances, less ½, to the Borda scores `among` some arms, less ½.
pub(crate) fn to_scores(arms: usize, among: &[usize]) -> DMatrix<f64> {
    let pairs = Vec::from_iter(pairs_below(arms));
    DMatrix::from_fn(among.len(), pairs.len(), |arm, pair| {
        let ([i, j], arm) = (pairs[pair], among[arm]);
        let counts = among.contains(&i) && among.contains(&j);
        f64::from(counts) * (f64::from(i == arm) - f64::from(j == arm)) / among.len() as f64
    })
}

#[test]
fn it_matches_dense_gaussian_conditioning() {
    for seed in 0..40 {
        let arms = 3 + seed as usize % 9;
        let among: Vec<usize> = (0..arms).filter(|&arm| seed % 2 == 0 || arm != 1).collect();
        let votes = random_votes(arms, seed);
        let (posterior, (mean, covariance)) = (Posterior::new(&votes, &among), conditioned(&votes));
        for ([i, j], belief) in pairs_below(among.len()).zip(&posterior.beliefs) {
            let pair = slot(among[i], among[j]);
            assert_abs_diff_eq!(belief.chance, mean[pair], epsilon = 1e-12);
            assert_abs_diff_eq!(belief.variance, covariance[(pair, pair)], epsilon = 1e-14);
        }
        let map = to_scores(arms, &among);
        let scores = (&map * mean.add_scalar(-0.5)).add_scalar(0.5);
        assert_abs_diff_eq!(posterior.borda_scores(), scores.as_slice(), epsilon = 1e-12);
        let spread = &map * covariance * map.transpose();
        assert_abs_diff_eq!(&posterior.covariance[..], spread.as_slice(), epsilon = 1e-14);
    }
}

#[test]
fn the_tangents_follow_a_logistic_curve_where_a_straight_line_fails() {
    // The first arm beats the middle ones 4 times in 5, as they do the last. A line would pass 1.
    let mut votes = Votes::new(12);
    for middle in 1..11 {
        votes.add([0, middle], 1e4, 8e3);
        votes.add([middle, 11], 1e4, 8e3);
    }
    let chance =
        Posterior::new(&votes, &Vec::from_iter(0..12)).probability(Arm::new(0), Arm::new(11));
    assert_abs_diff_eq!(chance, 16.0 / 17.0, epsilon = 0.03);
}
