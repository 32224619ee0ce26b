//! Giving a fair trial to an arm that comes late.
//!
//! The model takes a new arm for one more like those that it knows. But an arm is added in the hope that it
//! beats them, and against a leader with thousands of votes, a few unlucky ones would rule it out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The votes that a trial takes.
const VOTES: f64 = 50.0;
/// The asks after which an arm that gets few answers is no longer shown for its trial's sake.
pub(super) const MOST_ASKS: f64 = 4.0 * VOTES;

/// The votes that each arm on trial has yet to have, in any state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Trials(BTreeMap<usize, f64>);

impl Trials {
    pub(super) fn start(&mut self, arm: usize) {
        self.0.insert(arm, VOTES);
    }

    /// Counts so many `votes` between two different arms.
    pub(super) fn count(&mut self, pair: [usize; 2], votes: f64) {
        for arm in pair {
            let Some(remaining) = self.0.get_mut(&arm) else { continue };
            *remaining -= votes;
            if *remaining <= 0.0 {
                self.0.remove(&arm);
            }
        }
    }

    /// The share of its trial that `arm` has yet to have, which is 0 if it isn't on trial.
    pub(super) fn remaining(&self, arm: usize) -> f64 {
        self.0.get(&arm).map_or(0.0, |votes| votes / VOTES)
    }
}
