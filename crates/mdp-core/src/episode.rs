//! An episode as a value that its caller owns.

use serde::{Deserialize, Serialize};

use crate::numerics::check_unit;
use crate::{Action, Error, ErrorKind, Random, Result, State, ensure};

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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Answer {
    Awaited,
    Missing,
    Given(f64),
}

/// One step of an [`Episode`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    state: State,
    action: Action,
    probability: f64,
    note: f64,
    answer: Answer,
}

impl Step {
    #[inline]
    pub(crate) fn new(state: State, choice: Choice, answer: Answer) -> Self {
        Self {
            state,
            action: choice.action,
            probability: choice.probability,
            note: choice.note,
            answer,
        }
    }

    /// Where it was.
    #[inline]
    pub fn state(&self) -> State {
        self.state
    }

    /// What was played.
    #[inline]
    pub fn action(&self) -> Action {
        self.action
    }

    /// The probability that the action had when it was chosen.
    #[inline]
    pub fn probability(&self) -> f64 {
        self.probability
    }

    /// The learner's [`Choice::note`].
    #[inline]
    pub fn note(&self) -> f64 {
        self.note
    }

    /// What came of it, if there was an answer. See [`Feedback`](crate::Feedback).
    #[inline]
    pub fn outcome(&self) -> Option<f64> {
        match self.answer {
            Answer::Given(outcome) => Some(outcome),
            Answer::Awaited | Answer::Missing => None,
        }
    }
}

/// The version of an episode's stored form, which is the only one that this release reads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
struct Format1;

impl From<Format1> for u8 {
    fn from(_: Format1) -> Self {
        1
    }
}

impl TryFrom<u8> for Format1 {
    type Error = String;

    fn try_from(format: u8) -> Result<Self, String> {
        (format == 1)
            .then_some(Self)
            .ok_or(format!("the episode has format {format}, and this release reads format 1"))
    }
}

/// One episode: its steps so far, the probabilities that were used, and the outcomes that are in.
///
/// [`Agent::begin`](crate::Agent::begin) makes one. It borrows nothing, so it can be stored or sent
/// with any `serde` format while it waits for its outcomes. The agent checks it when it comes back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    format: Format1,
    pub(crate) agent: u32,
    pub(crate) number: u64,
    pub(crate) note: u64,
    pub(crate) steps: Vec<Step>,
}

impl Episode {
    pub(crate) fn new(agent: u32, number: u64, note: u64) -> Self {
        Self { format: Format1, agent, number, note, steps: Vec::new() }
    }

    /// How many episodes began before this one.
    #[inline]
    pub fn number(&self) -> u64 {
        self.number
    }

    /// What [`Learner::begin`](crate::Learner::begin) returned for it.
    #[inline]
    pub fn note(&self) -> u64 {
        self.note
    }

    /// Its steps so far. Step `h` is in layer `h`.
    #[inline]
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Records the outcome of a step, from 0 to 1, or `None` for no answer. Outcomes may come in
    /// any order, once each. A step that never gets one counts as unanswered.
    pub fn record(&mut self, step: usize, outcome: Option<f64>) -> Result<()> {
        let (number, steps) = (self.number, self.steps.len());
        let missing = || {
            Error::new(
                ErrorKind::Protocol,
                format!("episode {number} has no step {step} yet; it has made {steps}"),
            )
        };
        let answer = &mut self.steps.get_mut(step).ok_or_else(missing)?.answer;
        ensure!(*answer == Answer::Awaited, Protocol: "step {step} of episode {number} already has its outcome");
        outcome.map_or(Ok(()), |outcome| check_unit("outcome", outcome))?;
        *answer = outcome.map_or(Answer::Missing, Answer::Given);
        Ok(())
    }
}
