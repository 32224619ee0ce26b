//! The options that several learners share.

use mdp_core::support::LARGEST_RATE;
use mdp_core::{Key, Result, Setting, TuningRule, ensure, limits};
use serde::Deserialize;

pub(crate) fn learning_rate() -> Key {
    Key::positive(
        "learning_rate",
        LARGEST_RATE,
        "η: how strongly estimated losses move the policy.",
    )
}

pub(crate) fn exploration_rate() -> Key {
    Key::number("exploration_rate", 1e-12..=1.0, "γ: the chance of exploring.")
}

pub(crate) fn transitions() -> Key {
    Key::choice(
        "transitions",
        &["known", "unknown"],
        "Whether it is given the transitions (`known`, the default) or learns them.",
    )
}

pub(crate) fn batch() -> Key {
    Key::whole("batch", 1..=limits::EPISODES, "The episodes between plans.")
}

/// The keys of a learner that has only the two rates.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct RateKeys {
    #[serde(default)]
    pub(crate) tuning: TuningRule,
    pub(crate) learning_rate: Option<f64>,
    pub(crate) exploration_rate: Option<f64>,
}

/// The value of the `transitions` key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Transitions {
    #[default]
    Known,
    Unknown,
}

impl Transitions {
    pub(crate) fn is_known(self) -> bool {
        self == Self::Known
    }
}

/// Refuses a setting that isn't a dueling bandit.
pub(crate) fn check_one_step(setting: &Setting) -> Result<()> {
    let horizon = setting.layout().horizon();
    ensure!(
        horizon == 1,
        "it is for a horizon of 1, and the horizon is {horizon}; use `tracker` or `soft-backup`"
    );
    Ok(())
}
