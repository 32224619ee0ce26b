//! The `tracker` learner.

mod clock;
mod moves;
mod planner;
mod pools;
mod saved;
mod skipping;

use mdp_core::checkpoint::{decode, encode};
use mdp_core::{
    Action, Behaviour, Choice, Episode, Feedback, Learner, LearnerKind, Objective, Options, Random,
    Result, Setting, State, ensure,
};

use super::guard::{Guard, TRUSTED};
use super::options::Transitions;
use super::v2;
use crate::choice::chooser::{Chooser, ChooserOptions};
use crate::estimate::charges::Sizes;
use crate::estimate::model::PreferenceModel;
use planner::Planner;
use skipping::Skipper;

/// `tracker`: the recommended learner for duels. It learns from every vote, and follows change.
///
/// Each state has a [`PreferenceModel`], and a plan is one backward pass in which a [`Chooser`] gives each
/// state its policy. A plan is held until the episodes or the duels have grown by 1% to 3%, or until an
/// alarm. After an alarm it favours the pair that was usually best, as far as earlier alarms left that
/// pair the best.
///
/// That planner alone has no regret bound, so a *guard* runs a [`soft_backup`](crate::soft_backup())
/// beside it. The guard audits both now and then, and falls back on `soft-backup` while the planner has
/// lost more. That gives `tracker` the same rate of regret, H·(SK)^⅓·T^⅔ up to logarithms, with a larger
/// constant. The guard needs known transitions and the Borda objective: **with unknown transitions or
/// another objective there is no guard, and no bound**.
///
/// It is in neither paper. It needs no number of episodes, episodes may overlap, and an unanswered duel
/// teaches the planner nothing. It takes at most [`PreferenceModel::ARMS`] arms. Its options are those of
/// [`TrackerOptions`] and of [`ChooserOptions`].
pub fn tracker() -> LearnerKind {
    LearnerKind::declared("tracker", Tracker::new)
        .with_summary("Learns from every vote, asks for the duels whose value of information exceeds their cost, and forgets when the votes show a change: the recommended learner for duels. With known transitions, a guard gives it `soft-backup`'s rate of regret.")
        .with_variant("transitions", Transitions::Unknown)
        .with_variant("guard", false)
        .with_variant("grace", 0)
        .with_feedback(Feedback::Duels)
        .with_objective(Objective::Borda)
        .with_transitions(Transitions::are_known)
        .with_overlap()
}

mdp_core::options! {
    /// The options of [`tracker`], besides its [`ChooserOptions`].
    pub struct TrackerOptions {
        /// Whether the learner is given the transitions, or learns them.
        transitions: Transitions = Transitions::Known,
        /// Which states share their votes: `names` for one named state at different steps, `none`,
        /// `all`, or further groups of names such as `"home, search; cart, pay"`.
        pool: String = "names".to_owned(),
        /// Which winner it aims at. An experiment gives it the environment's.
        objective: Objective = Objective::Borda,
        /// Whether to audit the planner, and fall back on `soft-backup` while that does better. By default,
        /// wherever that is possible, which is with known transitions and the Borda objective.
        guard: Option<bool>,
        /// The episodes for each state and arm after which the guard starts, unless an alarm starts it first.
        /// They add only a constant to the bound.
        #[range(0.0..=1e6)]
        grace: f64 = 300.0,
    }
}

struct Tracker {
    planner: Planner,
    /// The episode at which the guard starts at the latest, if there is to be one.
    guard_start: Option<u64>,
    guard: Option<Box<Guard>>,
    skipper: Skipper,
    episodes: u64,
}

impl Tracker {
    fn new(
        setting: &Setting,
        (options, chooser): (TrackerOptions, ChooserOptions),
    ) -> Result<Self> {
        let can_guard = options.transitions.is_known() && options.objective == Objective::Borda;
        ensure!(
            can_guard || options.guard != Some(true),
            "`guard` is true, but the guard needs known transitions and the objective `borda`"
        );
        let Sizes { states, arms, .. } = Sizes::new(setting);
        let model = PreferenceModel::new(arms as usize)?.with_objective(options.objective);
        Ok(Self {
            planner: Planner::new(
                setting,
                model,
                Chooser::new(chooser),
                &options.pool,
                options.transitions,
            )?,
            guard_start: options
                .guard
                .unwrap_or(can_guard)
                .then_some((options.grace * states * arms) as u64),
            guard: None,
            skipper: Skipper::default(),
            episodes: 0,
        })
    }

    /// The guard starts only with a plan, which comes at once after an alarm and otherwise within 3%.
    #[inline(never)]
    fn plan(&mut self, number: u64, random: &mut Random) -> Result<()> {
        self.skipper.close(&mut self.planner, random);
        let is_due = |start: u64| number >= start || self.planner.clock.alarms > 0;
        if self.guard.is_none() && self.guard_start.is_some_and(is_due) {
            self.guard =
                Some(Box::new(Guard::new(&self.planner.setting, number, self.planner.advice())?));
        }
        self.planner.plan(number, self.guard.as_deref().map_or(1.0, Guard::watch_share));
        if let Some(guard) = &mut self.guard {
            guard.take_advice(number, self.planner.advice());
        }
        Ok(())
    }
}

impl Learner for Tracker {
    #[inline(always)]
    fn begin(&mut self, number: u64, random: &mut Random) -> Result<u64> {
        if self.planner.clock.is_due(number) {
            self.plan(number, random)?;
        }
        self.episodes = number + 1;
        Ok(match &mut self.guard {
            Some(guard) => {
                let draw = self.skipper.draw_for_guard(random);
                guard.begin(number, self.planner.advice(), draw, random)
            }
            None => TRUSTED,
        })
    }

    #[inline(always)]
    fn choose(&mut self, episode: &Episode, state: State, random: &mut Random) -> Result<Choice> {
        let choice = match &mut self.guard {
            Some(guard) if episode.note() != TRUSTED => {
                guard.choose(episode, state, &self.planner.policy, random)?
            }
            _ => self.skipper.choose(&self.planner.policy, episode.steps().len(), state, random),
        };
        self.planner.count(state, choice);
        Ok(choice)
    }

    #[inline]
    fn learn(&mut self, episode: &Episode) -> Result<()> {
        if let Some(guard) = &mut self.guard {
            guard.learn(episode)?;
        }
        self.planner.learn(episode)
    }

    fn skip(&mut self, number: u64, most: u64, random: &mut Random) -> Option<u64> {
        if most == 0 {
            self.skipper.draw_visits(&mut self.planner, random);
        }
        let mdp = self.planner.setting.transitions().filter(|_| self.planner.moves.is_none())?;
        let guard = self.guard.as_deref();
        let due = self.planner.clock.due().min(guard.map_or(u64::MAX, Guard::steady_until));
        let most = most.min(due.saturating_sub(number));
        if most == 0 {
            return Some(0);
        }
        let guarded = guard.map_or(0.0, Guard::chance_of_stepping_in);
        let skipped = self.skipper.skip(&self.planner, mdp, guarded, most, random);
        if let Some(guard) = &mut self.guard {
            guard.pass(skipped);
        }
        self.episodes = number + skipped;
        Some(skipped)
    }

    #[inline(always)]
    fn behaviour(&self) -> Behaviour<'_> {
        match &self.guard {
            Some(guard) => guard.behaviour(),
            None => Behaviour::Markov(self.planner.policy.policy()),
        }
    }

    fn best_action(&self, state: State) -> Option<Action> {
        Some(self.planner.favourite(state))
    }

    fn borda_scores(&self, state: State) -> Option<Vec<f64>> {
        let model = &self.planner.pool(state)?.model;
        let all = Vec::from_iter(0..model.arms());
        (model.duels() > 0.0).then(|| model.fit_among(&all).scores().to_vec())
    }

    fn parameters(&self) -> Options {
        Options::new().with("guard", self.guard_start.is_some())
    }

    fn diagnostics(&self) -> Options {
        let figures = Options::new().with("alarms", self.planner.clock.alarms);
        if self.guard_start.is_none() {
            return figures;
        }
        let fallbacks = self.guard.as_deref().map_or(0, Guard::fallbacks);
        figures.with("fallback_share", fallbacks as f64 / self.episodes.max(1) as f64)
    }

    fn save(&self) -> Result<Option<Vec<u8>>> {
        encode(&self.planner.store(self.episodes, self.guard.as_deref())).map(Some)
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        let stored: v2::Tracker = decode(saved)?;
        ensure!(
            stored.guard.is_none() || self.guard_start.is_some(),
            Checkpoint,
            "a guard is saved, but these options have none"
        );
        self.episodes = stored.episodes;
        self.guard = self.planner.restore(stored)?.map(Box::new);
        Ok(())
    }

    fn saved_version(&self) -> u32 {
        2
    }

    fn migrate(&self, _: u32, saved: &[u8]) -> Result<Vec<u8>> {
        encode(&self.planner.migrated(decode(saved)?)?)
    }
}
