//! The `context-tracker` learner.

mod acting;
mod alarm;
mod cells;
mod hedger;
mod level;
mod master;
mod memory;
mod options;
mod planner;
mod saved;
mod state;
mod stored;
mod surprise;
#[cfg(test)]
mod tests;

use mdp_core::checkpoint::{decode, encode};
use mdp_core::{
    Action, Behaviour, Choice, Episode, Feedback, Layout, Learner, LearnerKind, Options, Random,
    Result, State,
};

use crate::limits;
use acting::Turn;
pub use options::{ContextTrackerOptions, TrackerPart};
use state::Tracker;
use stored::{TrackerV1, TrackerV2};

/// `context-tracker`: the learner to start with for numeric losses. It needs neither T nor the transitions.
///
/// It starts as a Markov learner, remembers more only where the data show that the past matters, and
/// hedges when the losses change. A *context* is a state with the last 0, 1, 2, 4, … pairs before it, and a
/// *cell* is a context with an action. It has six parts:
///
/// | part | what it does |
/// |---|---|
/// | planner | optimistic value iteration on the contexts that each layer trusts. At each step it turns uniform with chance 1/(H√τ), where τ counts the episodes since the last alarm |
/// | memory test | makes a layer trust longer contexts, once those predict how two visits to one cell differ |
/// | alarm | clears the counts when a cell's last 8, 16, … visits differ from its others |
/// | follow-up | plays an action again at once when a try of it goes well, and raises the alarm if that goes on |
/// | hedger | a soft backup on importance-weighted losses. It wakes at an alarm, or when successive losses are alike |
/// | master | learns whether the planner or the hedger should play |
///
/// Where [one table holds at every step](mdp_core::Setting::has_one_table), the planner adds up the Markov
/// counts of all the steps of a state.
///
/// **It has no regret theorem**; [`ad_ftrl`](crate::ad_ftrl) has one. It is slow to notice a change that is
/// small beside the noise, or in a state that is seldom reached. Episodes may overlap, and an open one follows the latest plan.
pub fn context_tracker() -> LearnerKind {
    LearnerKind::declared("context-tracker", Tracker::new)
        .with_summary("The default for numeric losses: it remembers earlier steps only where that pays, and follows a change. It has no theorem.")
        .with_variant("without", TrackerPart::Planner)
        .with_feedback(Feedback::Losses)
        .with_size_check(check_size)
        .with_stand_ins()
        .with_overlap()
}

fn check_size(layout: &Layout) -> Result<()> {
    mdp_core::limits::check("state-action pairs", layout.pair_count() as f64, limits::CONTEXT_PAIRS)
}

impl Learner for Tracker {
    #[inline]
    fn begin(&mut self, number: u64, random: &mut Random) -> Result<u64> {
        if self.is_plan_due(number) {
            self.replan(number);
        }
        let share = self.policy.tables().soft_share;
        Ok(Turn { plan: self.clock.plan, is_hedged: share > 0.0 && random.chance(share) }.written())
    }

    #[inline]
    fn choose(&mut self, episode: &Episode, state: State, random: &mut Random) -> Result<Choice> {
        Ok(acting::choose(&self.policy, self.clock.plan, episode, state, random))
    }

    #[inline]
    fn learn(&mut self, episode: &Episode) -> Result<()> {
        // Stand-ins leave an outcome missing only until the first answer.
        if !episode.steps().is_empty()
            && episode.steps().iter().all(|step| step.outcome().is_some())
        {
            self.take(episode);
        }
        Ok(())
    }

    #[inline]
    fn behaviour(&self) -> Behaviour<'_> {
        Behaviour::Contexts(&self.policy)
    }

    /// The Markov plan's.
    fn best_action(&self, state: State) -> Option<Action> {
        Some(self.policy.firm(state.index()))
    }

    fn parameters(&self) -> Options {
        Options::new().with("max_cells", self.max_cells)
    }

    fn warnings(&self) -> Vec<String> {
        let warning = || {
            format!(
                "its contexts reached `max_cells`, {}, and stopped growing; it acts on a memory of {} steps",
                self.max_cells, self.levels[self.acting].memory
            )
        };
        Vec::from_iter(self.clock.is_cramped.then(warning))
    }

    fn save(&self) -> Result<Option<Vec<u8>>> {
        encode(&self.store()).map(Some)
    }

    fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        self.take_up(decode(bytes)?)
    }

    fn saved_version(&self) -> u32 {
        2
    }

    fn migrate(&self, _: u32, bytes: &[u8]) -> Result<Vec<u8>> {
        encode(&TrackerV2::from(decode::<TrackerV1>(bytes)?))
    }
}
