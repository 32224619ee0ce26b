//! One decision, with the probability that it had.

use crate::math::random::Random;
use crate::model::layout::Action;

/// A learner's decision in one state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// What to play.
    pub action: Action,
    /// The probability that it had.
    pub probability: f64,
    /// Any finite number that the learner wants back with the outcome, such as an importance weight.
    pub note: f64,
}

impl Choice {
    /// An action that had the given probability, with a note of 0.
    #[inline]
    pub fn new(action: Action, probability: f64) -> Self {
        Self { action, probability, note: 0.0 }
    }

    /// An action drawn from a distribution over a state's actions.
    #[inline]
    pub fn draw(probabilities: &[f64], random: &mut Random) -> Self {
        let action = random.pick(probabilities);
        Self::new(Action::new(action), probabilities.get(action).copied().unwrap_or(0.0))
    }

    /// The same choice, with a note.
    #[inline]
    #[must_use]
    pub fn with_note(self, note: f64) -> Self {
        Self { note, ..self }
    }
}
