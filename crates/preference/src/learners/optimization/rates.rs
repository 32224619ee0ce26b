//! The parameters of a plan.

use mdp_core::{Domain, Options, Tuning, TuningRule, limits};

use crate::estimate::charges::Sizes;
use crate::learners::options::{LEAST_EXPLORATION, Transitions};
use mdp_core::kit::LARGEST_RATE;

/// The factor c on the bonus, in both theorems and with `practical`.
const BONUS_SCALE: f64 = 2.0;
/// The theorems need γ to be at most this.
const MOST_EXPLORATION: f64 = 0.5;
/// What `practical` keeps of the box's width, and of the bonus for the doubt that the box leaves.
const PRACTICAL_DOUBT: f64 = 0.1;

mdp_core::options! {
    /// The options of [`policy_optimization`](crate::policy_optimization()).
    pub struct PolicyOptimizationOptions {
        /// Where the parameters that aren't set come from: the formulas that do best in trials, or the theorem's.
        tuning: TuningRule = TuningRule::Practical,
        /// Whether the learner is given the transitions, or learns them.
        transitions: Transitions = Transitions::Known,
        /// The estimate of Q: the corrected one, or the paper's printed one, which is biased.
        estimator: Estimate = Estimate::Corrected,
        /// Which arms of a duel get an estimated loss. By default both, but with `theory` or `as-published` only the left one.
        charge: Option<Charge>,
        /// η: how strongly estimated losses move the policy. By default, it follows from the tuning.
        #[range(Domain::Positive(LARGEST_RATE))]
        learning_rate: Option<f64>,
        /// γ: the chance of exploring. By default, it follows from the tuning.
        #[range(LEAST_EXPLORATION..=1.0)]
        exploration_rate: Option<f64>,
        /// δ: what is added to each chance that an estimate is divided by. By default, it follows from the tuning.
        #[range(0.0..=LARGEST_RATE)]
        implicit_exploration: Option<f64>,
        /// c: the size of the bonus for states that are seldom reached. 0 turns all of it off.
        #[range(0.0..=LARGEST_RATE)]
        bonus_scale: f64 = BONUS_SCALE,
        /// The factor on the width of the confidence box, with unknown transitions. By default, it follows from the tuning.
        #[range(0.0..=LARGEST_RATE)]
        confidence_scale: Option<f64>,
        /// The episodes between plans. By default, it follows from the tuning.
        #[range(1..=limits::EPISODES)]
        batch: Option<u64>,
    }
}

mdp_core::choices! {
    /// Which estimate of Q is used.
    pub enum Estimate {
        /// The one that has the means which the paper's lemmas state.
        Corrected = "corrected",
        /// The printed one, which is biased.
        AsPublished = "as-published",
    }
}

mdp_core::choices! {
    /// Which arms of a duel get an estimated loss.
    pub enum Charge {
        /// The loser, on whichever side.
        TwoSided = "two-sided",
        /// Only the left arm, as in the paper.
        OneSided = "one-sided",
    }
}

/// The formulas, and whatever was set by hand in their place. A formula that depends on another
/// parameter uses the one in force.
#[derive(Clone, Debug)]
pub(super) struct Formulas {
    sizes: Sizes,
    tuning: Tuning,
    options: PolicyOptimizationOptions,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rates {
    /// T.
    pub(super) episodes: f64,
    /// η.
    pub(super) learning_rate: f64,
    /// γ.
    pub(super) exploration_rate: f64,
    /// δ.
    pub(super) implicit_exploration: f64,
    /// The factor on δ in m(s), cH.
    pub(super) scarcity_bonus: f64,
    /// The factor in m(s) on the gap between upper and lower occupancy. It is H in the paper, and
    /// here is in proportion to c.
    pub(super) doubt_bonus: f64,
    pub(super) confidence_scale: f64,
    pub(super) batch: u64,
}

impl Formulas {
    pub(super) fn new(sizes: Sizes, tuning: Tuning, options: PolicyOptimizationOptions) -> Self {
        Self { sizes, tuning, options }
    }

    /// The rates of a plan that starts at the episode numbered `number`, from 0.
    pub(super) fn at(&self, number: u64) -> Rates {
        let (Sizes { horizon, states, arms }, episodes) =
            (self.sizes, self.tuning.episodes(number));
        let learning_rate = self.learning_rate(episodes);
        let exploration_rate = self
            .options
            .exploration_rate
            .unwrap_or_else(|| self.exploration_formula(episodes).min(MOST_EXPLORATION));
        let (implicit_exploration, doubt, batch) = if self.tuning.is_theory() {
            let factor = if self.options.transitions.is_known() { 4.0 } else { 2.0 };
            (factor * learning_rate * horizon * arms * arms * arms / exploration_rate, 1.0, 1.0)
        } else {
            (0.03 * learning_rate, PRACTICAL_DOUBT, libm::cbrt(states * arms * episodes) / 3.0)
        };
        Rates {
            episodes,
            learning_rate,
            exploration_rate,
            implicit_exploration: self.options.implicit_exploration.unwrap_or(implicit_exploration),
            scarcity_bonus: self.options.bonus_scale * horizon,
            doubt_bonus: self.options.bonus_scale / BONUS_SCALE * doubt * horizon,
            confidence_scale: self.options.confidence_scale.unwrap_or(doubt),
            batch: self.options.batch.unwrap_or(batch as u64).max(1),
        }
    }

    /// η: that of Theorem 4 or 11, or else 12·(log²A / (SK·T²))^⅓.
    fn learning_rate(&self, episodes: f64) -> f64 {
        let Sizes { horizon, states, arms } = self.sizes;
        let root = |log: f64, size: f64| libm::cbrt(log * log / (size * episodes * episodes));
        self.options.learning_rate.unwrap_or_else(|| {
            if self.tuning.is_theory() {
                let steps =
                    libm::pow(horizon, if self.options.transitions.is_known() { 3.0 } else { 4.0 });
                root(libm::log(arms), steps * states * libm::pow(arms, 5.0))
            } else {
                12.0 * root(2.0 * libm::log(arms), states * arms)
            }
        })
    }

    /// γ before it is clipped: that of Theorem 4 or 11, or else (4/H)·(SK·log A / T)^⅓.
    fn exploration_formula(&self, episodes: f64) -> f64 {
        let Sizes { horizon, states, arms } = self.sizes;
        if self.tuning.is_theory() {
            let factor =
                if self.options.transitions.is_known() { 16.0 / (3.0 * horizon) } else { 0.5 };
            (factor * self.learning_rate(episodes) * states * libm::pow(arms, 5.0)).sqrt()
        } else {
            4.0 / horizon * libm::cbrt(states * arms * 2.0 * libm::log(arms) / episodes)
        }
    }

    pub(super) fn describe(&self, rates: Rates) -> Options {
        let parameters = self
            .tuning
            .rule()
            .parameters()
            .with("learning_rate", rates.learning_rate)
            .with("exploration_rate", rates.exploration_rate)
            .with("implicit_exploration", rates.implicit_exploration)
            .with("batch", rates.batch);
        if self.options.transitions.is_known() {
            return parameters;
        }
        parameters.with("confidence_scale", rates.confidence_scale)
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.options.transitions.is_known() && self.options.confidence_scale.is_some() {
            warnings.push("`confidence_scale` does nothing with known transitions".to_owned());
        }
        let rate = self.exploration_formula(self.tuning.episodes(0));
        if self.tuning.is_theory()
            && self.options.exploration_rate.is_none()
            && rate > MOST_EXPLORATION
        {
            warnings.push(format!(
                "the theorem doesn't cover so few episodes: its `exploration_rate` is {rate:.2}, and was clipped to {MOST_EXPLORATION}"
            ));
        }
        warnings
    }
}

/// An importance weight. A visit that the plan held impossible gets none, which can only arise with
/// δ = 0, and keeps every total finite.
#[inline]
pub(super) fn inverse(chance: f64) -> f64 {
    if chance > 1e-200 { 1.0 / chance } else { 0.0 }
}
