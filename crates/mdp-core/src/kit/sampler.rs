//! Drawing actions from a policy in constant time.

use crate::error::{Result, ensure};
use crate::math::alias::{AliasTable, AliasTables};
use crate::math::numerics::{arg_max, check_distribution};
use crate::math::random::{Random, threshold};
use crate::model::layout::{Action, Layout, State};
use crate::policy::choice::Choice;
use crate::policy::markov::Policy;

/// Stands in an alias table for a uniformly drawn action.
const EXPLORE: u32 = u32::MAX;

/// How one state is played. Most steps take the favourite, and then read nothing else.
#[derive(Clone, Copy, Debug, Default)]
struct StateDraw {
    favourite: u32,
    /// The favourite's probability, exploration included.
    probability: f64,
    /// Random bits up to this play the favourite without exploring.
    threshold: u64,
    /// Everything else, given that the favourite wasn't drawn.
    others: AliasTable,
}

/// What [`PolicySampler::draw`] gave.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drawn {
    /// The action, with its probability over both ways of drawing it.
    pub choice: Choice,
    /// Whether the action was drawn uniformly, as exploration.
    pub explored: bool,
}

/// A Markov policy that is ready to be drawn from in constant time.
///
/// Making it ready takes a pass over the policy, which pays when the policy is held for several
/// episodes. For a policy that changes with every episode, use [`Policy::choose`].
///
/// ```
/// use mdp_core::kit::PolicySampler;
/// use mdp_core::{Layout, Random, State, Stream};
///
/// // Action 1, but a uniformly drawn action in one step out of five.
/// let mut sampler = PolicySampler::uniform(&Layout::grid(1, 1, 2)?);
/// sampler.set(&[0.0, 1.0], 0.2);
/// assert_eq!(sampler.policy().probabilities(), [0.1, 0.9]);
///
/// let drawn = sampler.draw(State::new(0), &mut Random::new(0, Stream::Learner));
/// assert!(drawn.explored || drawn.choice.action.index() == 1);
/// # Ok::<(), mdp_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PolicySampler {
    policy: Policy,
    states: Vec<StateDraw>,
    tables: AliasTables,
    /// The outcomes of the alias table that is being built, and their weights.
    outcomes: Vec<u32>,
    weights: Vec<f64>,
}

impl PolicySampler {
    /// The sampler of the policy that plays every action equally often.
    pub fn uniform(layout: &Layout) -> Self {
        let mut sampler = Self {
            policy: Policy::uniform(layout),
            states: vec![StateDraw::default(); layout.state_count()],
            tables: AliasTables::default(),
            outcomes: Vec::new(),
            weights: Vec::new(),
        };
        sampler.edit(|_| {});
        sampler
    }

    /// The policy that it draws from, exploration included.
    #[inline(always)]
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Lets `change` write the probabilities of all pairs. Each state's must sum to 1.
    pub fn edit(&mut self, change: impl FnOnce(&mut [f64])) {
        change(self.policy.edit());
        self.prepare(0.0);
    }

    /// Takes a policy's `probabilities` of all pairs, and mixes them with a uniformly drawn action
    /// at `exploration_rate`. A slice of another length is a panic.
    pub fn set(&mut self, probabilities: &[f64], exploration_rate: f64) {
        self.policy.edit().copy_from_slice(probabilities);
        self.prepare(exploration_rate);
    }

    fn prepare(&mut self, exploration_rate: f64) {
        self.clear();
        for state in self.policy.layout().clone().states() {
            let row = self.policy.at(state);
            let favourite = arg_max(row);
            self.outcomes.clear();
            self.weights.clear();
            for (action, &probability) in row.iter().enumerate() {
                if probability > 0.0 && action != favourite {
                    self.outcomes.push(action as u32);
                    self.weights.push(probability);
                }
            }
            let probability = row[favourite];
            self.prepare_state(state, favourite, probability, 1.0, exploration_rate);
        }
    }

    /// Starts a new policy, in which every state must then be given to [`set_state`](Self::set_state).
    pub fn clear(&mut self) {
        self.tables.clear();
    }

    /// Sets one state of a policy that plays few actions, without a pass over those it never plays.
    ///
    /// The `favourite` has weight 1, and the `others` have their `weights`. That distribution is mixed
    /// with a uniformly drawn action at `exploration_rate`.
    #[inline]
    pub fn set_state(
        &mut self,
        state: State,
        favourite: Action,
        others: &[u32],
        weights: &[f64],
        exploration_rate: f64,
    ) {
        self.outcomes.clear();
        self.outcomes.extend_from_slice(others);
        self.weights.clear();
        self.weights.extend_from_slice(weights);
        let total = 1.0 + weights.iter().sum::<f64>();
        self.prepare_state(state, favourite.index(), 1.0, total, exploration_rate);
    }

    /// Writes the probabilities and the table of `state`, whose other actions are in `self.outcomes`.
    /// Their weights and the favourite's `weight` sum to `total`.
    #[inline]
    fn prepare_state(
        &mut self,
        state: State,
        favourite: usize,
        weight: f64,
        total: f64,
        exploration_rate: f64,
    ) {
        let pairs = self.policy.layout().pairs(state);
        let row = &mut self.policy.edit()[pairs];
        let exploration_rate = if row.len() > 1 { exploration_rate } else { 0.0 };
        let scale = (1.0 - exploration_rate) / total;
        row.fill(exploration_rate / row.len() as f64);
        row[favourite] += scale * weight;
        let mut rest = exploration_rate;
        for (&action, weight) in self.outcomes.iter().zip(&mut self.weights) {
            *weight *= scale;
            row[action as usize] += *weight;
            rest += *weight;
        }
        if exploration_rate > 0.0 {
            self.outcomes.push(EXPLORE);
            self.weights.push(exploration_rate);
        }
        let others = if rest > 0.0 {
            self.weights.iter_mut().for_each(|weight| *weight /= rest);
            self.tables.push(&self.outcomes, &self.weights)
        } else {
            self.tables.push(&[favourite as u32], &[1.0])
        };
        self.states[state.index()] = StateDraw {
            favourite: favourite as u32,
            probability: row[favourite],
            threshold: threshold(scale * weight),
            others,
        };
    }

    /// Draws an action for `state`.
    #[inline(always)]
    pub fn choose(&self, state: State, random: &mut Random) -> Choice {
        self.draw(state, random).choice
    }

    /// Draws an action for `state`, and says whether that was exploration.
    #[inline(always)]
    pub fn draw(&self, state: State, random: &mut Random) -> Drawn {
        if self.states[state.index()].threshold > random.bits() {
            return Drawn { choice: self.favourite(state), explored: false };
        }
        self.draw_other(state, random)
    }

    /// The likeliest action of `state`, with its probability.
    #[inline(always)]
    pub fn favourite(&self, state: State) -> Choice {
        let draw = &self.states[state.index()];
        Choice::new(Action(draw.favourite), draw.probability)
    }

    /// Draws an action for `state`, given that it isn't the [favourite](Self::favourite) unless by exploring.
    #[inline(always)]
    pub fn draw_other(&self, state: State, random: &mut Random) -> Drawn {
        match self.tables.draw(self.states[state.index()].others, random.bits()) {
            EXPLORE => self.explore(state, random),
            action => Drawn { choice: self.choice(state, action as usize), explored: false },
        }
    }

    /// Draws an action for a step that is known to explore, or known not to. A state with one action
    /// has nothing to explore. With an exploration rate of 1, every step explores.
    #[inline(always)]
    pub fn draw_given(&self, explores: bool, state: State, random: &mut Random) -> Drawn {
        let has_choice = self.policy.at(state).len() > 1;
        if has_choice && (explores || self.states[state.index()].threshold == 0) {
            return self.explore(state, random);
        }
        loop {
            let drawn = self.draw(state, random);
            if !drawn.explored {
                return drawn;
            }
        }
    }

    #[inline(always)]
    fn explore(&self, state: State, random: &mut Random) -> Drawn {
        let action = random.below(self.policy.at(state).len());
        Drawn { choice: self.choice(state, action), explored: true }
    }

    #[inline(always)]
    fn choice(&self, state: State, action: usize) -> Choice {
        Choice::new(Action::new(action), self.policy.at(state)[action])
    }

    /// The pairs that can be played, with their probabilities, for a checkpoint. Restoring them gives
    /// the same draws, if the policy was set without exploration.
    pub fn store(&self) -> Vec<(u32, f64)> {
        let pairs = (0..).zip(self.policy.probabilities().iter().copied());
        pairs.filter(|&(_, probability)| probability > 0.0).collect()
    }

    /// Takes up what [`store`](Self::store) gave, after checking it.
    pub fn restore(&mut self, stored: &[(u32, f64)]) -> Result<()> {
        let layout = self.policy.layout();
        let mut probabilities = vec![0.0; layout.pair_count()];
        for &(pair, probability) in stored {
            ensure!(
                (pair as usize) < probabilities.len(),
                Checkpoint,
                "the saved policy plays pair {pair}, and there are only {}",
                probabilities.len()
            );
            probabilities[pair as usize] = probability;
        }
        for state in layout.states() {
            check_distribution(&probabilities[layout.pairs(state)])?;
        }
        self.set(&probabilities, 0.0);
        Ok(())
    }
}
