//! `tracker` without its guard: a model of each state, and a backward pass over them.

use mdp_core::kit::{Passes, PolicySampler};
use mdp_core::{Action, Choice, Episode, Result, Setting, State};

use super::clock::Clock;
use super::moves::{Moves, News};
use super::pools::{NO_POOL, pools};
use crate::choice::chooser::{ChangeRecord, Chooser, Outlook};
use crate::choice::memory::Memory;
use crate::estimate::model::PreferenceModel;
use crate::learners::guard::Advice;
use crate::learners::options::Transitions;
use crate::model::pair::Pair;

/// A plan is held for at least one episode for every so many pairs in a layer, which bounds the
/// cost of planning in a large MDP.
const PAIRS_PER_EPISODE: usize = 256;

/// What is known of the states that share their votes.
#[derive(Clone)]
pub(super) struct Pool {
    pub(super) model: PreferenceModel,
    pub(super) memory: Memory,
    pub(super) visits: u64,
}

impl Pool {
    /// The most duels that one plan asks for here, before the next plan can use their outcomes.
    fn duels_for_one_plan(&self) -> f64 {
        let duels = self.model.duels();
        if self.model.alarms() > 0 { 6.0 + 0.1 * duels } else { 2.0 + 0.06 * duels }
    }
}

pub(super) struct Planner {
    pub(super) setting: Setting,
    pub(super) arms: usize,
    chooser: Chooser,
    /// Each state's place in `pools`.
    pool_of: Vec<u32>,
    pub(super) pools: Vec<Pool>,
    /// Only where the transitions are unknown.
    pub(super) moves: Option<Moves>,
    passes: Passes,
    pub(super) clock: Clock,
    /// The alarms that mattered, in all states, and the episode of the last.
    pub(super) changes: u64,
    pub(super) last_change: u64,
    /// The rate of forced exploration that the present plan would have without a guard.
    pub(super) watch_rate: f64,
    pub(super) favourites: Vec<u32>,
    pub(super) policy: PolicySampler,
}

impl Planner {
    /// Each pool starts from a copy of `model`.
    pub(super) fn new(
        setting: &Setting,
        model: PreferenceModel,
        chooser: Chooser,
        pool: &str,
        transitions: Transitions,
    ) -> Result<Self> {
        let layout = setting.layout();
        let (pool_of, count) = pools(layout, pool)?;
        let mut planner = Self {
            setting: setting.clone(),
            arms: model.arms(),
            chooser,
            pool_of,
            pools: vec![Pool { memory: Memory::of(&model), model, visits: 0 }; count],
            moves: (!transitions.is_known()).then(|| Moves::new(setting)),
            passes: Passes::default(),
            clock: Clock::default(),
            changes: 0,
            last_change: 0,
            watch_rate: 0.0,
            favourites: vec![0; layout.state_count()],
            policy: PolicySampler::uniform(layout),
        };
        planner.plan(0, 1.0);
        Ok(planner)
    }

    #[inline(always)]
    pub(super) fn advice(&self) -> Advice<'_> {
        Advice {
            policy: &self.policy,
            watch_rate: self.watch_rate,
            has_alarmed: self.clock.alarms > 0,
        }
    }

    pub(super) fn pool(&self, state: State) -> Option<&Pool> {
        self.pools.get(self.pool_of[state.index()] as usize)
    }

    /// Plans from the episode numbered `number` on, with `watch_share` of the usual forced exploration.
    #[inline(never)]
    pub(super) fn plan(&mut self, number: u64, watch_share: f64) {
        let layout = self.setting.layout();
        let shortest = layout.pair_count().div_ceil(PAIRS_PER_EPISODE * layout.horizon());
        let length = self.clock.start(number, self.arms, self.pools.len(), shortest as u64);
        let calm = number.saturating_sub(self.last_change);
        let record = ChangeRecord { episodes: number, changes: self.changes, calm };
        self.watch_rate = self.chooser.watch_rate(record, layout.horizon());

        self.policy.edit(|policy| {
            let mut plan_state = |state: State, values: &mut [f64]| {
                let Some(pool) = self.pools.get_mut(self.pool_of[state.index()] as usize) else {
                    return values[0] + self.setting.ended_loss();
                };
                let expected_visits =
                    length as f64 * (pool.visits + 1) as f64 / (number + 1) as f64;
                let outlook = Outlook {
                    visits: pool.visits,
                    alarms: pool.model.alarms(),
                    exploration_rate: (pool.duels_for_one_plan() / expected_visits).min(1.0),
                    watch_rate: watch_share * self.watch_rate,
                    discounts: &[],
                };
                let posterior = pool.model.fit();
                posterior.add_losses(values);
                if pool.memory.favour_the_usual(posterior, outlook.alarms, values) {
                    self.changes += 1;
                    self.last_change = number;
                }
                let value = self.chooser.value(posterior, values);
                let row = &mut policy[layout.pairs(state)];
                let favourite = self.chooser.write_policy(posterior, values, outlook, row);
                self.favourites[state.index()] = favourite.index() as u32;
                value
            };
            if let Some(moves) = &self.moves {
                moves.backward(plan_state);
            } else if let Some(mdp) = self.setting.transitions() {
                self.passes.backward(mdp, |state, _, values| plan_state(state, values));
            }
        });
    }

    /// Counts `visits` to `state` in which nothing was asked.
    pub(super) fn add_visits(&mut self, state: State, visits: u64) {
        if let Some(pool) = self.pools.get_mut(self.pool_of[state.index()] as usize) {
            pool.visits += visits;
        }
    }

    /// Takes note of a choice, whoever made it.
    #[inline(always)]
    pub(super) fn count(&mut self, state: State, choice: Choice) {
        self.clock.asks += u64::from(choice.action != self.favourite(state));
    }

    #[inline(always)]
    pub(super) fn favourite(&self, state: State) -> Action {
        Action::new(self.favourites[state.index()] as usize)
    }

    #[inline]
    pub(super) fn learn(&mut self, episode: &Episode) -> Result<()> {
        for step in episode.steps() {
            let pool = self.pool_of[step.state().index()];
            if pool == NO_POOL {
                break;
            }
            let pool = &mut self.pools[pool as usize];
            pool.visits += 1;
            let pair = Pair::from_action(step.action(), self.arms);
            if let Some(outcome) = step.outcome().filter(|_| pair.left != pair.right) {
                pool.memory.observe(pair, outcome);
                if pool.model.observe(pair, outcome)?.is_some() {
                    pool.memory.alarm(&pool.model);
                    self.clock.alarm(episode.number());
                }
            }
        }
        if let Some(moves) = &mut self.moves {
            for [step, next] in episode.steps().array_windows() {
                let pair = self.setting.layout().pairs(step.state()).start + step.action().index();
                match moves.add(pair, next.state()) {
                    News::Nothing => {}
                    News::Trial => self.clock.asks += 1,
                    News::Change => self.clock.alarm(episode.number()),
                }
            }
        }
        Ok(())
    }
}
