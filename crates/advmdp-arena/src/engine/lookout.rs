//! Looking out for an also-ran that has improved.
//!
//! An also-ran is shown so rarely that its old votes would long outweigh an improvement. So each one is
//! tried now and then, and tried much more while its latest votes go better than expected. Those votes soon
//! end a rise that was luck.

use mdp_core::math::arg_min;

use super::pool::Pool;
use super::trials::{MOST_ASKS, Trials};

/// The most regret per ask that is spent on trying the also-rans. It is reached after `MATURITY` asks,
/// and then falls as their root.
const BUDGET: f64 = 0.003;
const MATURITY: f64 = 50_000.0;
/// It is added to each cost, so that an arm that costs almost nothing doesn't take all the asks.
const LEAST_COST: f64 = 0.02;
/// The surprise at which an arm's latest votes are followed up, and the share of the asks that this takes.
const PROMISING: f64 = 2.0;
const FOLLOW_UP: f64 = 0.1;

pub(super) struct Lookout {
    budget: f64,
    /// By how much each active arm has lately done better than expected, if that is surprising enough.
    /// An arm on trial may have any rise.
    rises: Vec<f64>,
}

impl Lookout {
    pub(super) fn new(pool: &Pool, active: &[usize], trials: &Trials) -> Self {
        let age = pool.asks as f64 / MATURITY;
        let rise = |&arm: &usize| {
            if trials.remaining(arm) > 0.0 && pool.counts[arm].asks < MOST_ASKS {
                return f64::INFINITY;
            }
            let run = pool.runs[arm].strongest(1.0);
            if run.surprise() > PROMISING { run.shift() } else { 0.0 }
        };
        Self {
            budget: BUDGET * 2.0 * age.sqrt() / (1.0 + age),
            rises: active.iter().map(rise).collect(),
        }
    }

    /// Mixes each also-ran's cheapest pair into `policy`. Each of them gets an equal part of the budget.
    pub(super) fn add_to(&self, policy: &mut [f64], costs: &[f64]) {
        let arms = self.rises.len();
        let cheapest = (0..arms).map(|arm| arm * arms + arg_min(&costs[arm * arms..][..arms]));
        let pairs =
            Vec::from_iter(cheapest.filter(|&pair| 0.0 < costs[pair] && costs[pair].is_finite()));
        // A rise in one of its two arms lowers a pair's cost by half as much.
        let is_promising = |pair: usize| costs[pair] < self.rises[pair / arms] / 2.0;
        let promising = pairs.iter().filter(|&&pair| is_promising(pair)).count().max(1);
        let chance = |pair: usize| {
            let tried = self.budget / (pairs.len() as f64 * (costs[pair] + LEAST_COST));
            tried + f64::from(is_promising(pair)) * FOLLOW_UP / promising as f64
        };
        let total: f64 = pairs.iter().map(|&pair| chance(pair)).sum();
        policy.iter_mut().for_each(|chance| *chance *= 1.0 - total);
        pairs.iter().for_each(|&pair| policy[pair] += chance(pair));
    }
}
