//! One state's policy: the favourite, the duels that are worth their cost, and a watch for change.

use super::costs::subtract_least;
use super::worth::{rivals, worths};
use crate::estimate::posterior::Posterior;
use crate::estimate::votes::pairs_below;

/// The visits that a state is expected still to have, for each that it has had.
const FUTURE: f64 = 2.0;
/// The factor on the chance of watching.
const WATCH: f64 = 2.5;

/// What a state's policy depends on, besides its preferences.
#[derive(Clone, Copy, Debug)]
pub struct Outlook<'a> {
    /// The state's visits and alarms so far. Its future is taken to be in proportion to its past.
    pub visits: u64,
    /// See `visits`.
    pub alarms: u64,
    /// The chance of exploring, if any duel is worth its cost.
    pub exploration_rate: f64,
    /// The chance of watching for a change.
    pub watch_rate: f64,
    /// For each arm, the factor on the worth of its duels. With none, all are 1.
    pub discounts: &'a [f64],
}

/// The chance of watching at a step, after `episodes` episodes with `alarms` alarms in all states,
/// the last of them `calm` episodes ago. It grows as the root of how often things change.
pub fn watch_rate(episodes: u64, alarms: u64, calm: u64, horizon: usize) -> f64 {
    let (t, spells) = (episodes as f64, 1.0 + alarms as f64);
    let hazard = (spells / (t + 100.0)).max(1.0 / (calm as f64 + 100.0 + t / (8.0 * spells)));
    (WATCH * (hazard / horizon as f64).sqrt()).min(0.2)
}

/// Writes the `policy` of a state whose pairs have the Q `values`, and returns its favourite. A pair
/// with an infinite value is never played, and some pair must have a finite one.
pub fn write_policy(
    posterior: &Posterior,
    values: &mut [f64],
    outlook: Outlook,
    policy: &mut [f64],
) -> usize {
    let (arms, favourite) = (posterior.scores.len(), subtract_least(values));
    let pair = [favourite / arms, favourite % arms];
    let watched = watched(values, arms, pair);
    let watch_rate = if watched.is_empty() { 0.0 } else { outlook.watch_rate };

    let total = write_weights(posterior, values, pair, outlook, policy);
    let explored = if total > 0.0 { (1.0 - watch_rate) * outlook.exploration_rate } else { 0.0 };
    if total > 0.0 {
        policy.iter_mut().for_each(|weight| *weight *= explored / total);
    }
    watched.iter().for_each(|&action| policy[action] += watch_rate / watched.len() as f64);
    policy[favourite] += (1.0 - watch_rate - explored).max(0.0);
    favourite
}

/// The duels in which one side of the favourite meets another arm.
fn watched(costs: &[f64], arms: usize, [left, right]: [usize; 2]) -> Vec<usize> {
    let duels = (0..arms).flat_map(|other| [[left, other], [other, right]]);
    let actions = duels.filter(|[x, y]| x != y).map(|[x, y]| x * arms + y);
    actions.filter(|&action| costs[action].is_finite()).collect()
}

/// Gives each duel that is worth more than its cost the weight (worth / (cost + worth/10))², and
/// returns their sum.
fn write_weights(
    posterior: &Posterior,
    costs: &[f64],
    favourite: [usize; 2],
    outlook: Outlook,
    weights: &mut [f64],
) -> f64 {
    weights.fill(0.0);
    let (arms, rivals) = (posterior.scores.len(), rivals(posterior, costs, favourite));
    if rivals.is_empty() {
        return 0.0;
    }
    let future = FUTURE * (outlook.visits as f64 + arms as f64) / (1.0 + outlook.alarms as f64);
    let mut total = 0.0;
    for ([x, y], worth) in pairs_below(arms).zip(worths(posterior, &rivals, favourite)) {
        let discount = |arm: usize| outlook.discounts.get(arm).copied().unwrap_or(1.0);
        let worth = future * worth * discount(x).min(discount(y));
        for action in
            [x * arms + y, y * arms + x].into_iter().filter(|&action| worth > costs[action])
        {
            let bargain = 1.0 / (costs[action] / worth + 0.1);
            weights[action] = bargain * bargain;
            total += weights[action];
        }
    }
    total
}
