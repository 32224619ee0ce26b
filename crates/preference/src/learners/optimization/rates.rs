//! The parameters of a plan.

use mdp_core::{Options, Tuning, TuningRule};
use serde::Deserialize;

use crate::estimate::charges::Sizes;
use crate::learners::keys::Transitions;

/// The factor c on the bonus, in both theorems and with `practical`.
const BONUS_SCALE: f64 = 2.0;
/// The theorems need γ to be at most this.
const MOST_EXPLORATION: f64 = 0.5;
/// What `practical` keeps of the box's width, and of the bonus for the doubt that the box leaves.
const PRACTICAL_DOUBT: f64 = 0.1;

#[derive(Clone, Copy, Debug, Deserialize)]
pub(super) struct Keys {
    #[serde(default)]
    pub(super) tuning: TuningRule,
    #[serde(default)]
    pub(super) transitions: Transitions,
    #[serde(default)]
    pub(super) estimator: Variant,
    pub(super) charge: Option<Sides>,
    learning_rate: Option<f64>,
    exploration_rate: Option<f64>,
    implicit_exploration: Option<f64>,
    bonus_scale: Option<f64>,
    confidence_scale: Option<f64>,
    batch: Option<f64>,
}

/// Which estimate of Q is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Variant {
    #[default]
    Corrected,
    AsPublished,
}

/// The formulas, and whatever was set by hand in their place. A formula that depends on another
/// parameter uses the one in force.
#[derive(Clone, Debug)]
pub(super) struct Formulas {
    sizes: Sizes,
    tuning: Tuning,
    known: bool,
    learning_rate: Option<f64>,
    exploration_rate: Option<f64>,
    implicit_exploration: Option<f64>,
    bonus_scale: f64,
    confidence_scale: Option<f64>,
    batch: Option<f64>,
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
    pub(super) fn new(sizes: Sizes, tuning: Tuning, keys: Keys) -> Self {
        Self {
            sizes,
            tuning,
            known: keys.transitions.is_known(),
            learning_rate: keys.learning_rate,
            exploration_rate: keys.exploration_rate,
            implicit_exploration: keys.implicit_exploration,
            bonus_scale: keys.bonus_scale.unwrap_or(BONUS_SCALE),
            confidence_scale: keys.confidence_scale,
            batch: keys.batch,
        }
    }

    /// The rates of a plan that starts at the episode numbered `number`, from 0.
    pub(super) fn at(&self, number: u64) -> Rates {
        let (Sizes { horizon, states, arms }, episodes) =
            (self.sizes, self.tuning.episodes(number));
        let learning_rate = self.learning_rate(episodes);
        let exploration_rate = self
            .exploration_rate
            .unwrap_or_else(|| self.exploration_formula(episodes).min(MOST_EXPLORATION));
        let (implicit_exploration, doubt, batch) = if self.tuning.is_theory() {
            let factor = if self.known { 4.0 } else { 2.0 };
            (factor * learning_rate * horizon * arms * arms * arms / exploration_rate, 1.0, 1.0)
        } else {
            (0.03 * learning_rate, PRACTICAL_DOUBT, libm::cbrt(states * arms * episodes) / 3.0)
        };
        Rates {
            episodes,
            learning_rate,
            exploration_rate,
            implicit_exploration: self.implicit_exploration.unwrap_or(implicit_exploration),
            scarcity_bonus: self.bonus_scale * horizon,
            doubt_bonus: self.bonus_scale / BONUS_SCALE * doubt * horizon,
            confidence_scale: self.confidence_scale.unwrap_or(doubt),
            batch: (self.batch.unwrap_or(batch) as u64).max(1),
        }
    }

    /// η: that of Theorem 4 or 11, or else 12·(log²A / (SK·T²))^⅓.
    fn learning_rate(&self, episodes: f64) -> f64 {
        let Sizes { horizon, states, arms } = self.sizes;
        let root = |log: f64, size: f64| libm::cbrt(log * log / (size * episodes * episodes));
        self.learning_rate.unwrap_or_else(|| {
            if self.tuning.is_theory() {
                let steps = libm::pow(horizon, if self.known { 3.0 } else { 4.0 });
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
            let factor = if self.known { 16.0 / (3.0 * horizon) } else { 0.5 };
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
            .with("bonus_scale", self.bonus_scale)
            .with("batch", rates.batch);
        if self.known {
            return parameters.with("transitions", "known");
        }
        parameters.with("transitions", "unknown").with("confidence_scale", rates.confidence_scale)
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.known && self.confidence_scale.is_some() {
            warnings.push("`confidence_scale` does nothing with known transitions".to_owned());
        }
        let rate = self.exploration_formula(self.tuning.episodes(0));
        if self.tuning.is_theory() && self.exploration_rate.is_none() && rate > MOST_EXPLORATION {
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

/// The value of the `charge` key.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Sides {
    TwoSided,
    OneSided,
}
