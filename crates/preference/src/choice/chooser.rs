//! One state's policy: the favourite, the duels that are worth their cost, and forced exploration.

use mdp_core::math::arg_min;
use mdp_core::{Action, Domain};

use super::costs::arms_of;
use super::worth::{Rival, rivals, values_of_information};
use crate::estimate::dense::add_rows;
use crate::estimate::posterior::Posterior;

mdp_core::options! {
    /// The constants of a [`Chooser`].
    pub struct ChooserOptions {
        /// The standard deviations by which a state's value is optimistic, which leads episodes to the
        /// states that are little known.
        #[range(0.0..=100.0)]
        optimism: f64 = 1.5,
        /// The visits that a state is expected still to have, for each that it has had since its
        /// preferences last changed. A larger number raises the value of information.
        #[range(Domain::Positive(1e6))]
        future: f64 = 2.0,
        /// The factor on the rate of forced exploration, which is how a change gets noticed.
        #[range(0.0..=100.0)]
        watch: f64 = 2.5,
        /// The episodes until which a world that has never changed gets less forced exploration.
        #[range(1.0..=1e15)]
        maturity: f64 = 1e6,
    }
}

/// The highest rate of forced exploration.
const MOST_WATCH: f64 = 0.2;
/// The visits for each arm that a state is always expected still to have.
const LEAST_FUTURE: f64 = 8.0;

/// How often the preferences have changed, over all states.
#[derive(Clone, Copy, Debug)]
pub struct ChangeRecord {
    /// The episodes so far.
    pub episodes: u64,
    /// The changes in them.
    pub changes: u64,
    /// The episodes since the last change.
    pub calm: u64,
}

/// What a state's policy depends on, besides its preferences.
#[derive(Clone, Copy, Debug)]
pub struct Outlook<'a> {
    /// The state's visits so far. Its future is taken to be in proportion to its past.
    pub visits: u64,
    /// The state's alarms so far.
    pub alarms: u64,
    /// The chance of exploring, if any duel is worth its cost.
    pub exploration_rate: f64,
    /// The chance of forced exploration: see [`Chooser::watch_rate`].
    pub watch_rate: f64,
    /// For each arm, the factor on the value of its duels. With none, all are 1.
    pub discounts: &'a [f64],
}

/// The wish to know the best single arm, where the pairs that are shown are of two different arms. The
/// best two then meet for free, and nothing else would make it worth finding out which of them is better.
#[derive(Clone, Copy, Debug)]
pub struct Alone<'a> {
    /// Each arm's Q if it could be shown alone, which is infinite for one that can't be chosen.
    pub values: &'a [f64],
    /// The factor on the value of information about them.
    pub weight: f64,
    /// The expected loss of choosing among them at which that factor is halved. It falls fast below that.
    pub settled_loss: f64,
}

impl Alone<'_> {
    /// Adds each ordered pair's value of information about the best single arm to `worth`.
    fn add_worth(self, posterior: &Posterior, worth: &mut Vec<f64>) {
        let arms = posterior.arms();
        let best = arg_min(self.values);
        let mut costs = vec![f64::INFINITY; arms * arms];
        for (cost, value) in costs.iter_mut().step_by(arms + 1).zip(self.values) {
            *cost = value - self.values[best];
        }
        let rivals = rivals(posterior, &costs, [best, best]);
        let loss: f64 = rivals.iter().map(Rival::expected_lead).sum();
        if loss > 0.0 {
            let square = (self.settled_loss / loss) * (self.settled_loss / loss);
            let factor = self.weight / (1.0 + square * square);
            worth.resize(arms * arms, 0.0);
            add_rows(worth, &[factor], &values_of_information(posterior, &rivals, [best, best]), 0);
        }
    }
}

/// Chooses which pairs to show in one state, for [`tracker`](crate::tracker()) and for the arena.
///
/// It is given the state's posterior and each ordered pair's Q, which is the pair's
/// [expected loss](Posterior::add_losses) plus the value of what follows it. Its policy has three parts:
///
/// 1. the *favourite*, which is the pair with the least Q;
/// 2. the duels whose value of information is more than their extra Q. That value is how much a duel lowers
///    the expected loss of having the wrong favourite, over the visits that are still to come;
/// 3. forced exploration, in which one side of the favourite meets another arm, so that a change is noticed.
#[derive(Clone, Debug, Default)]
pub struct Chooser {
    options: ChooserOptions,
}

impl Chooser {
    /// The chooser with these constants.
    pub fn new(options: ChooserOptions) -> Self {
        Self { options }
    }

    /// The chance of forced exploration at a step. It grows as the root of how often things change.
    pub fn watch_rate(&self, record: ChangeRecord, horizon: usize) -> f64 {
        let episodes = record.episodes as f64;
        let spells = 1.0 + record.changes as f64;
        let overall = spells / (episodes + 100.0);
        let lately = 1.0 / (record.calm as f64 + 100.0 + episodes / (8.0 * spells));
        // Until there has been a change, a young run has little to lose by noticing one late.
        let age = if record.changes == 0 {
            ((episodes + 1.0) / self.options.maturity).min(1.0)
        } else {
            1.0
        };
        let youth = age.sqrt().sqrt();
        (self.options.watch * youth * (overall.max(lately) / horizon as f64).sqrt()).min(MOST_WATCH)
    }

    /// The optimistic value of a state whose pairs have the Q `values`: the least of Q(a) − c·√Var(a's loss).
    pub fn value(&self, posterior: &Posterior, values: &[f64]) -> f64 {
        let arms = posterior.arms();
        let mut least = f64::INFINITY;
        for i in 0..arms {
            for j in 0..=i {
                let value = values[i * arms + j].min(values[j * arms + i]);
                let deviation = posterior.loss_covariance([i, j], [i, j]).max(0.0).sqrt();
                least = least.min(value - self.options.optimism * deviation);
            }
        }
        least
    }

    /// Writes the `policy` of a state whose pairs have the Q `values`, and returns its favourite. The
    /// values become costs, by subtracting the favourite's. A pair with an infinite value is never played,
    /// and some pair must have a finite one.
    pub fn write_policy(
        &self,
        posterior: &Posterior,
        values: &mut [f64],
        outlook: Outlook,
        policy: &mut [f64],
    ) -> Action {
        self.write_policy_for(None, posterior, values, outlook, policy)
    }

    /// [`write_policy`](Self::write_policy), which also plans as if one arm could be shown `alone`. Each
    /// duel's cost is still measured from the favourite pair.
    pub fn write_policy_for(
        &self,
        alone: Option<Alone>,
        posterior: &Posterior,
        values: &mut [f64],
        outlook: Outlook,
        policy: &mut [f64],
    ) -> Action {
        let arms = posterior.arms();
        let favourite = arg_min(values);
        let least = values[favourite];
        values.iter_mut().for_each(|value| *value -= least);
        let costs = &*values;

        let watched = watched(costs, arms, arms_of(favourite, arms));
        let watch_rate = if watched.is_empty() { 0.0 } else { outlook.watch_rate };
        let mut worth = Vec::new();
        let rivals = rivals(posterior, costs, arms_of(favourite, arms));
        if !rivals.is_empty() {
            worth = values_of_information(posterior, &rivals, arms_of(favourite, arms));
        }
        if let Some(alone) = alone {
            alone.add_worth(posterior, &mut worth);
        }
        let total = self.write_weights(&worth, costs, arms, outlook, policy);
        let explored =
            if total > 0.0 { (1.0 - watch_rate) * outlook.exploration_rate } else { 0.0 };
        if total > 0.0 {
            policy.iter_mut().for_each(|weight| *weight *= explored / total);
        }
        watched.iter().for_each(|&action| policy[action] += watch_rate / watched.len() as f64);
        policy[favourite] += (1.0 - watch_rate - explored).max(0.0);
        Action::new(favourite)
    }

    /// Gives each duel whose value v is more than its cost the weight (v / (cost + v/10))², and returns
    /// their sum.
    fn write_weights(
        &self,
        values: &[f64],
        costs: &[f64],
        arms: usize,
        outlook: Outlook,
        weights: &mut [f64],
    ) -> f64 {
        weights.fill(0.0);
        let past = (outlook.visits as f64 + arms as f64) / (1.0 + outlook.alarms as f64);
        let future = self.options.future * past + LEAST_FUTURE * arms as f64;
        let discount = |arm: usize| outlook.discounts.get(arm).copied().unwrap_or(1.0);
        let mut total = 0.0;
        for (action, (&value, &cost)) in values.iter().zip(costs).enumerate() {
            if future * value > cost {
                let [left, right] = arms_of(action, arms);
                let value = future * value * discount(left).min(discount(right));
                let bargain = if value > cost { 1.0 / (cost / value + 0.1) } else { 0.0 };
                weights[action] = bargain * bargain;
                total += weights[action];
            }
        }
        total
    }
}

/// The duels in which one side of the favourite meets another arm.
fn watched(costs: &[f64], arms: usize, [left, right]: [usize; 2]) -> Vec<usize> {
    let duels = (0..arms).flat_map(|other| [[left, other], [other, right]]);
    let actions = duels.filter(|[x, y]| x != y).map(|[x, y]| x * arms + y);
    actions.filter(|&action| costs[action].is_finite()).collect()
}
