//! A plan: the policy for a batch of episodes, ready to be sampled in constant time.

use mdp_core::support::{AliasTable, AliasTables, threshold};
use mdp_core::{Action, Choice, Layout, Policy, Random, State};

use super::backup::Weights;
use super::rates::Rates;
use crate::estimate::charges::Charges;
use crate::learners::cue::quiet;
use crate::learners::notes::{ChanceNote, PlanNote};
use crate::learners::plans::Batch;

/// Stands in an alias table for a uniform pair.
const EXPLORE: u32 = u32::MAX;

/// What a plan is computed from, and all that a checkpoint keeps of it.
#[derive(Clone, Debug)]
pub(super) struct Inputs {
    /// The number of its first episode, which is also its name.
    pub(super) first: u64,
    pub(super) charges: Charges,
    /// How many episodes that follow it are open.
    pub(super) open: u64,
}

/// How one state is played. Most steps take the favourite, and then read nothing else.
#[derive(Clone, Copy, Debug, Default)]
struct StateDraw {
    favourite: u32,
    /// The favourite's probability under π°.
    probability: f64,
    /// The threshold for playing it without exploring.
    threshold: u64,
    /// Everything else, given that the favourite wasn't drawn.
    others: AliasTable,
}

/// The tables that draw from π°.
#[derive(Clone, Debug)]
pub(super) struct Draws {
    tables: AliasTables,
    states: Vec<StateDraw>,
}

impl Draws {
    pub(super) fn clear(&mut self) {
        self.tables.clear();
    }

    pub(super) fn set_ended(&mut self, state: State) {
        let others = self.tables.push(&[0], &[1.0]);
        self.states[state.index()] =
            StateDraw { favourite: 0, probability: 1.0, threshold: u64::MAX, others };
    }

    #[inline]
    pub(super) fn set(
        &mut self,
        state: State,
        weights: &mut Weights,
        exploration_rate: f64,
        policy: &[f64],
    ) {
        weights.condition(exploration_rate, EXPLORE);
        self.states[state.index()] = StateDraw {
            favourite: weights.favourite as u32,
            probability: policy[weights.favourite],
            threshold: threshold(weights.favourite_chance(exploration_rate)),
            others: self.tables.push(&weights.actions, &weights.weights),
        };
    }
}

#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub(super) inputs: Inputs,
    pub(super) rates: Rates,
    /// π°, exploration included.
    pub(super) policy: Policy,
    pub(super) draws: Draws,
    /// The chance that an episode visits each state and plays a given uniform pair there.
    pub(super) chances: Vec<f64>,
    /// Whether an open episode may have played a uniform pair. Most haven't, and teach nothing.
    pub(super) explored: bool,
}

impl Batch for Plan {
    #[inline(always)]
    fn name(&self) -> PlanNote {
        PlanNote(self.inputs.first)
    }

    #[inline(always)]
    fn open(&mut self) -> &mut u64 {
        &mut self.inputs.open
    }
}

impl Plan {
    /// The memory for a plan.
    pub(super) fn blank(layout: &Layout, inputs: Inputs) -> Self {
        let states = vec![StateDraw::default(); layout.state_count()];
        Self {
            inputs,
            rates: Rates::default(),
            policy: Policy::uniform(layout),
            draws: Draws { tables: AliasTables::default(), states },
            chances: vec![0.0; layout.state_count()],
            explored: true,
        }
    }

    #[inline(always)]
    pub(super) fn choose(&mut self, state: State, random: &mut Random) -> Choice {
        let play = &self.draws.states[state.index()];
        if random.bits() < play.threshold {
            return Choice::new(Action::new(play.favourite as usize), play.probability);
        }
        match self.draws.tables.draw(play.others, random.bits()) {
            EXPLORE => self.explore(state, random),
            action => {
                Choice::new(Action::new(action as usize), self.policy.at(state)[action as usize])
            }
        }
    }

    #[inline]
    fn explore(&mut self, state: State, random: &mut Random) -> Choice {
        let (probabilities, note) =
            (self.policy.at(state), ChanceNote(self.chances[state.index()]));
        let action = random.below(probabilities.len());
        self.explored = true;
        note.on(Choice::new(Action::new(action), probabilities[action]))
    }

    /// A step that is known to explore, or known not to. An ended state has nothing to explore.
    #[inline(never)]
    pub(super) fn choose_given(
        &mut self,
        explores: bool,
        state: State,
        random: &mut Random,
    ) -> Choice {
        if explores && self.policy.at(state).len() > 1 {
            self.explore(state, random)
        } else {
            quiet(|| self.choose(state, random))
        }
    }
}
