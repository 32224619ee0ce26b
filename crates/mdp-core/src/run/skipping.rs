//! Passing over the episodes that teach a learner nothing.

use crate::error::{Error, Result};
use crate::model::layout::Layout;
use crate::protocol::agent::Agent;
use crate::run::runner::Run;
use crate::world::law::Law;

/// After so many turns that together skipped fewer episodes than they played, the rest of a round is played
/// straight through, since trying to skip costs about as much as an episode.
const TRIAL_TURNS: u64 = 8;

/// The turns of skipping and playing before a run looks whether to stop. In a large MDP each can take long.
fn turns_in_a_round(layout: &Layout) -> u64 {
    ((1 << 22) / layout.pair_count() as u64).clamp(1, 1024)
}

impl Run {
    /// One round of skipping and playing by turns, towards the episode `end`. Where it ends never depends on
    /// where the caller wants to stop, or the draws would.
    pub(super) fn fast_forward(&mut self, layout: &Layout, law: &Law, end: u64) -> Result<()> {
        let first = self.played();
        let turns = turns_in_a_round(layout);
        for turn in 1..=turns {
            self.skip(law, end - self.played())?;
            let left = end - self.played();
            let is_futile = turn == TRIAL_TURNS && self.played() - first < 2 * TRIAL_TURNS;
            self.play(layout, law, left.min(if is_futile { turns - turn + 1 } else { 1 }), None)?;
            if is_futile || self.played() == end {
                break;
            }
        }
        let Agent { learner, ledger, .. } = &mut self.agent;
        learner.skip(ledger.begun, 0, &mut ledger.random);
        Ok(())
    }

    /// Lets the learner skip at most `most` episodes, and scores them.
    fn skip(&mut self, law: &Law, most: u64) -> Result<()> {
        let Agent { learner, ledger, .. } = &mut self.agent;
        if self.scorer.value(law.simplest(), learner.behaviour())?.is_none() {
            return Ok(());
        }
        let skipped = learner.skip(ledger.begun, most, &mut ledger.random).unwrap_or(0);
        let value = self.scorer.value(law.simplest(), learner.behaviour())?;
        let Some(value) = value.filter(|_| skipped <= most) else {
            return Err(Error::invalid(
                "the learner skipped too many episodes, or hid how it would have played them",
            ));
        };
        self.totals.played_loss.loss.add(value * skipped as f64);
        ledger.begun += skipped;
        Ok(())
    }
}
