//! The options that several learners share.

use mdp_core::support::LARGEST_RATE;
use mdp_core::{Key, limits};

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

pub(crate) fn batch() -> Key {
    Key::whole("batch", 1..=limits::EPISODES, "The episodes between plans.")
}
