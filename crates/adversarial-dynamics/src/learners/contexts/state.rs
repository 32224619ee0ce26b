//! The parts together: what an episode teaches each, and when they plan.

use mdp_core::kit::Cadence;
use mdp_core::{Action, ContextPolicy, ContextTables, Episode, Result, Setting, Step};

use super::acting::{Turn, add_contexts, is_random, write_states};
use super::alarm;
use super::hedger::{Hedger, trace};
use super::level::Level;
use super::master::Master;
use super::memory::{Gains, MemoryTest};
use super::options::{ContextTrackerOptions, TrackerPart};
use super::planner::{Inputs, Plan};
use super::surprise::{Change, Later, Visit};

/// The cells past which a level that no layer trusts is dropped.
const MOST_UNUSED_CELLS: usize = 1 << 16;
/// The episodes that a layer's running mean loss is taken over.
const BASELINE_EPISODES: u64 = 10;

/// When things happened, by the number of the episode that came next.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clock {
    pub(super) learned: u64,
    pub(super) alarm: u64,
    pub(super) plan: u64,
    pub(super) waking: Option<u64>,
    /// The earliest next plan.
    pub(super) cadence: Cadence,
    /// Whether the counts have news for a plan.
    pub(super) is_stale: bool,
    /// Whether the limit on cells has been reached.
    pub(super) is_cramped: bool,
}

impl Clock {
    /// Makes the next episode start with a plan.
    #[inline]
    pub(super) fn hurry(&mut self) {
        self.is_stale = true;
        self.cadence.expire();
    }
}

pub(super) struct Tracker {
    pub(super) setting: Setting,
    without: TrackerPart,
    pub(super) max_cells: usize,
    /// With memories of 0, 1, 2, 4, … steps, and the one that each layer trusts. It acts on the deepest of those.
    pub(super) levels: Vec<Level>,
    pub(super) trusts: Vec<usize>,
    pub(super) acting: usize,
    pub(super) clock: Clock,
    /// L, at the last plan.
    pub(super) log: f64,
    /// Each state's Markov value, and each layer's running mean loss.
    pub(super) values: Vec<f64>,
    pub(super) baselines: Vec<f64>,
    pub(super) memory_test: MemoryTest,
    pub(super) hedger: Hedger,
    pub(super) master: Master,
    plan: Plan,
    pub(super) policy: ContextPolicy,
}

impl Tracker {
    pub(super) fn new(setting: &Setting, options: ContextTrackerOptions) -> Result<Self> {
        let ContextTrackerOptions { without, max_cells } = options;
        let layout = setting.layout();
        let horizon = layout.horizon();
        let mut levels = vec![Level::markov(layout)];
        while without != TrackerPart::MemoryTest && levels[levels.len() - 1].memory + 1 < horizon {
            levels.push(Level::new((1 << (levels.len() - 1)).min(horizon - 1), layout));
        }
        let mut tables = ContextTables::default();
        write_states(&mut tables, layout, &vec![Action::new(0); layout.state_count()]);
        Ok(Self {
            setting: setting.clone(),
            without,
            max_cells,
            memory_test: MemoryTest { gains: vec![vec![Gains::default(); horizon]; levels.len()] },
            levels,
            trusts: vec![0; horizon],
            acting: 0,
            clock: Clock { is_stale: true, ..Clock::default() },
            log: 0.0,
            values: vec![0.0; layout.state_count()],
            baselines: vec![0.0; horizon],
            hedger: Hedger::default(),
            master: Master::default(),
            plan: Plan::new(setting),
            policy: ContextPolicy::from_tables(layout, tables)?,
        })
    }

    #[inline]
    pub(super) fn is_plan_due(&self, number: u64) -> bool {
        (self.clock.is_stale || self.clock.waking.is_some()) && self.clock.cadence.is_due(number)
    }

    #[inline(never)]
    pub(super) fn replan(&mut self, number: u64) {
        let layout = self.setting.layout();
        self.log = libm::log(2.0 * layout.pair_count() as f64 * (number as f64 + 1.0));
        self.write_firm_rule(number);
        if self.without == TrackerPart::Planner {
            self.clock.waking.get_or_insert(number);
        }
        if self.clock.waking.is_some() {
            self.write_soft_rule(number);
        }
        // So a plan costs each episode about what four visits to each layer do.
        let pause = self.levels[self.acting].cells.len().div_ceil(4 * self.trusts.len());
        self.clock.cadence.hold(number, pause as u64);
        self.clock.plan = number;
        self.clock.is_stale = false;
    }

    /// Starts the policy afresh, with the planner's actions.
    fn write_firm_rule(&mut self, number: u64) {
        let layout = self.setting.layout();
        let since_alarm = number.saturating_sub(self.clock.alarm) as f64 + 1.0;
        let follows_up = !matches!(self.without, TrackerPart::FollowUp | TrackerPart::Alarm);
        let inputs = Inputs {
            setting: &self.setting,
            trusts: &self.trusts,
            confidence: libm::log(2.0 * layout.pair_count() as f64 * since_alarm),
            follows_up,
        };
        let tables = self.policy.edit();
        self.plan.pool(&self.levels[0]);
        let markov = Inputs { follows_up: follows_up && self.acting == 0, ..inputs };
        self.plan.make(markov, &mut self.levels[..1], &mut self.values);
        write_states(tables, layout, &self.plan.actions);
        if self.acting > 0 {
            self.plan.make(inputs, &mut self.levels[..=self.acting], &mut self.values);
            add_contexts(tables, &self.levels[self.acting], &self.plan.actions);
        }
        tables.quitting = 1.0 / (layout.horizon() as f64 * since_alarm.sqrt());
    }

    /// Adds the hedger's probabilities to the policy.
    fn write_soft_rule(&mut self, number: u64) {
        let layout = self.setting.layout();
        let level = &mut self.levels[self.acting];
        let tables = self.policy.edit();
        tables.soft_share =
            if self.without == TrackerPart::Planner { 1.0 } else { self.master.share() };
        let uniform = |actions: usize| std::iter::repeat_n(1.0 / actions as f64, actions);
        tables.soft.extend(layout.states().flat_map(|state| uniform(layout.action_count(state))));
        tables.soft.resize(tables.firsts.len() - 1, 0.0);
        let first = tables.soft.len() - level.cells.len();
        let elapsed = number.saturating_sub(self.clock.plan) as f64;
        self.hedger.plan(level, layout, elapsed, &mut tables.soft[first..]);
        trace(level, &self.policy);
    }

    /// Learns from an episode that has steps, all with outcomes.
    #[inline]
    pub(super) fn take(&mut self, episode: &Episode) {
        let steps = episode.steps();
        let may_grow = !self.clock.is_cramped || self.long_cells() < self.max_cells;
        self.clock.learned += 1;
        for depth in 0..self.levels.len() {
            let (shallower, rest) = self.levels.split_at_mut(depth);
            let has_news = rest[0].count(self.setting.layout(), steps, shallower, may_grow);
            self.clock.is_stale |= has_news && depth <= self.acting;
        }
        self.hedge(episode);
        let mut change = None;
        let mut acting = self.acting;
        for (layer, step) in steps.iter().enumerate() {
            let trusted = self.trusts[layer];
            let level = &mut self.levels[trusted];
            if let Some(cell) = level.cells.get_mut(level.played[layer] as usize) {
                change = change.max(alarm::test(cell, self.log));
                self.hedger.listen(cell, step.outcome().unwrap_or(0.0));
                if cell.follow_up.is_watched() {
                    change = change.max(self.follow_up(steps, layer));
                }
            }
            if let Some(depth) = self.memory_test.take(
                &mut self.levels,
                steps,
                layer,
                trusted,
                &self.values,
                self.log,
            ) {
                self.memory_test.clear(&mut self.levels, layer);
                self.trusts[layer] = depth;
                acting = acting.max(depth);
                self.clock.hurry();
            }
        }
        let change = change.filter(|_| self.without != TrackerPart::Alarm);
        self.respond(change, acting, episode.number().saturating_add(1));
        self.keep_within_limits();
    }

    /// Takes the step of `layer`, which the planner's best way doesn't take.
    #[inline(never)]
    fn follow_up(&mut self, steps: &[Step], layer: usize) -> Option<Change> {
        let later = steps.get(layer + 1).map(|next| {
            let values = &self.values[self.setting.layout().layer_range(layer + 1)];
            Later {
                value: self.values[next.state().index()],
                least: values.iter().copied().fold(f64::INFINITY, f64::min),
                most: mdp_core::math::largest(values),
            }
        });
        let step = &steps[layer];
        let visit = Visit { loss: step.outcome()?, later, is_random: is_random(step) };
        let level = &mut self.levels[self.trusts[layer]];
        let cell = &mut level.cells[level.played[layer] as usize];
        let was_played = cell.follow_up.is_worth_playing();
        let change = cell.follow_up.take(visit, cell.evidence(&self.values), self.log);
        // Among many cells this happens all the time, so the new plan must wait for its turn.
        self.clock.is_stale |= cell.follow_up.is_worth_playing() != was_played;
        change
    }

    /// Moves the running means, and if the hedger has a plan, its charges and the master.
    #[inline]
    fn hedge(&mut self, episode: &Episode) {
        let steps = episode.steps();
        let share = self.policy.tables().soft_share;
        let waking = self.clock.waking.filter(|_| share > 0.0);
        let level = &mut self.levels[self.acting];
        let pace = 1.0 / self.clock.learned.min(BASELINE_EPISODES) as f64;
        let mut total = 0.0;
        for (layer, (step, baseline)) in steps.iter().zip(&mut self.baselines).enumerate() {
            let excess = step.outcome().unwrap_or(0.0) - *baseline;
            *baseline += pace * excess;
            total += excess;
            if waking.is_some()
                && let Some(cell) = level.cells.get_mut(level.played[layer] as usize)
            {
                let next = steps.get(layer + 1).map(|next| next.state().index() as u32);
                self.hedger.charge(cell, excess, next);
            }
        }
        if let Some(waking) = waking.filter(|_| self.without != TrackerPart::Master) {
            let awake = episode.number().saturating_sub(waking) as f64 + 1.0;
            self.master.take(total, Turn::read(episode).is_hedged, share, awake);
        }
    }

    /// Acts on the tests that fired before the episode numbered `next`.
    #[inline]
    fn respond(&mut self, change: Option<Change>, acting: usize, next: u64) {
        let clock = &mut self.clock;
        if let Some(change) = change {
            let cells = self.levels.iter_mut().flat_map(|level| &mut level.cells);
            cells.for_each(|cell| alarm::forget(cell, change));
            clock.alarm = next;
            clock.hurry();
        }
        if acting > self.acting {
            // What looked like change may have been a lack of memory.
            self.acting = acting;
            clock.waking = None;
            self.hedger = Hedger { learning_rate: self.hedger.learning_rate, ..Hedger::default() };
            self.master = Master::default();
        } else if clock.waking.is_none()
            && self.without != TrackerPart::Hedger
            && (change.is_some() || self.hedger.is_roused(self.log))
        {
            clock.waking = Some(next);
            clock.hurry();
        }
    }

    fn long_cells(&self) -> usize {
        self.levels[1..].iter().map(|level| level.cells.len()).sum()
    }

    #[inline]
    fn keep_within_limits(&mut self) {
        loop {
            let is_full = self.long_cells() >= self.max_cells;
            self.clock.is_cramped |= is_full;
            let unused = self.levels[self.acting + 1..].last();
            if !unused.is_some_and(|level| is_full || level.cells.len() > MOST_UNUSED_CELLS) {
                return;
            }
            self.levels.pop();
        }
    }
}
