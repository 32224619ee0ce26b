//! What a duel is worth: how much it lowers the expected loss of choosing the wrong pair.

use super::costs::covariance;
use crate::estimate::dense::{add_rows, of_difference};
use crate::estimate::posterior::{Belief, Posterior};
use crate::estimate::strengths::PAIR_VARIANCE;
use crate::estimate::votes::pairs_below;

/// A rival this many standard deviations behind adds nothing that a double can hold beside a cost.
const HOPELESS: f64 = 9.0;

/// A pair that may be better than the favourite.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rival {
    pair: [usize; 2],
    /// s², the variance of its lead over the favourite, and (cost / s)².
    variance: f64,
    distance: f64,
}

impl Rival {
    /// φ(cost/s) / 2s, where φ is the normal density.
    fn weight(&self) -> f64 {
        libm::exp(-self.distance / 2.0) / (2.0 * (std::f64::consts::TAU * self.variance).sqrt())
    }
}

/// For each arm, the pair that holds it and is the fewest standard deviations behind the favourite.
pub(super) fn rivals(posterior: &Posterior, costs: &[f64], favourite: [usize; 2]) -> Vec<Rival> {
    let arms = posterior.scores.len();
    let own = covariance(posterior, favourite, favourite);
    let mut nearest =
        vec![Rival { pair: favourite, variance: 0.0, distance: HOPELESS * HOPELESS }; arms];
    // (i, i) and (i, favourite) can be equally far behind. The first is met first, and stays.
    for [i, j] in (0..arms).map(|arm| [arm, arm]).chain(pairs_below(arms)) {
        let variance = covariance(posterior, [i, j], [i, j])
            - 2.0 * covariance(posterior, [i, j], favourite)
            + own;
        if [i, j] == favourite || [j, i] == favourite || variance <= 0.0 {
            continue;
        }
        let cost = costs[i * arms + j].min(costs[j * arms + i]);
        let distance = cost * cost / variance;
        for arm in [i, j] {
            if distance < nearest[arm].distance * (1.0 - 1e-6) {
                nearest[arm] = Rival { pair: [i, j], variance, distance };
            }
        }
    }
    nearest.retain(|rival| rival.variance > 0.0);
    nearest.sort_by_key(|rival| rival.pair);
    nearest.dedup_by_key(|rival| rival.pair);
    nearest
}

/// The worth of each duel (x, y), in the order of `pairs_below`, for one more visit:
///
/// Σ over rivals of φ(cost/s) / 2s × Cov(the rival's lead, P(x, y))² / (p(1 − p) + V).
///
/// Summing the rivals into one matrix first makes that O(K³) in all.
pub(super) fn worths(posterior: &Posterior, rivals: &[Rival], favourite: [usize; 2]) -> Vec<f64> {
    let arms = posterior.scores.len();
    let gain = |arm: usize| &posterior.gain[arm * arms..][..arms];
    // A lead's covariance with P(x, y) is r·(g·shared + own)·(eₓ − e_y), where `shared` comes through
    // the strengths and `own` has 4 entries. Its square has three terms, which have a matrix each.
    let [mut squares, mut products, mut own_squares] = [(); 3].map(|()| vec![0.0; arms * arms]);
    let mut leads = vec![0.0; rivals.len() * arms];
    for (rival, shared) in rivals.iter().zip(leads.chunks_exact_mut(arms)) {
        let half = rival.weight().sqrt() / 2.0;
        let sides = [
            (rival.pair[0], half),
            (rival.pair[1], half),
            (favourite[0], -half),
            (favourite[1], -half),
        ];
        sides.iter().for_each(|&(arm, factor)| add_rows(shared, &[factor], gain(arm), arms));
        let own = sides.map(|(arm, factor)| (arm, factor * PAIR_VARIANCE / arms as f64));
        for (arm, factor) in own {
            add_rows(&mut products[arm * arms..][..arms], &[factor], shared, arms);
            own.iter().for_each(|&(other, more)| own_squares[arm * arms + other] += factor * more);
        }
    }
    let mut column = Vec::with_capacity(rivals.len());
    for arm in 0..arms {
        column.clear();
        column.extend(leads.iter().skip(arm).step_by(arms));
        add_rows(&mut squares[arm * arms..][..=arm], &column, &leads, arms);
    }
    let worth = |([x, y], belief): ([usize; 2], &Belief)| {
        let at = |row: usize, column: usize| products[row * arms + column];
        let product = (at(x, x) + at(y, y)) - (at(x, y) + at(y, x));
        let square = belief.slope
            * (belief.slope * of_difference(&squares, arms, [x, y]) + 2.0 * product)
            + of_difference(&own_squares, arms, [x, y]);
        let noise = belief.chance * (1.0 - belief.chance) + belief.variance;
        belief.reliance * belief.reliance * square / noise
    };
    pairs_below(arms).zip(&posterior.beliefs).map(worth).collect()
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use nalgebra::DVector;

    use super::*;
    use crate::estimate::posterior::tests::{conditioned, random_votes, to_scores};

    #[test]
    fn summing_the_rivals_first_gives_the_plain_formula() {
        let (arms, all, favourite) = (5, [0, 1, 2, 3, 4], [3, 1]);
        let votes = random_votes(arms, 1);
        let (posterior, (mean, covariance)) = (Posterior::new(&votes, &all), conditioned(&votes));
        let costs: Vec<f64> = (0..arms * arms).map(|pair| (pair % 7) as f64 / 500.0).collect();
        let (rivals, with_pairs) =
            (rivals(&posterior, &costs, favourite), to_scores(arms, &all) * &covariance);
        assert!(rivals.len() >= 3);
        for (pair, worth) in worths(&posterior, &rivals, favourite).into_iter().enumerate() {
            let term = |rival: &Rival| {
                let share = |pair: [usize; 2], arm| {
                    pair.iter().filter(|&&side| side == arm).count() as f64 / 2.0
                };
                let lead =
                    DVector::from_fn(arms, |arm, _| share(rival.pair, arm) - share(favourite, arm));
                let covariance = lead.dot(&with_pairs.column(pair));
                rival.weight() * covariance * covariance
            };
            let noise = mean[pair] * (1.0 - mean[pair]) + covariance[(pair, pair)];
            assert_relative_eq!(
                worth,
                rivals.iter().map(term).sum::<f64>() / noise,
                max_relative = 1e-7
            );
        }
    }
}
