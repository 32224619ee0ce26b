//! An adversary that reacts to what the learner plays.

use mdp_core::checkpoint::{decode, encode, restore_numbers};
use mdp_core::math::arg_min;
use mdp_core::{
    Environment, EnvironmentKind, Episode, Layout, Mdp, Options, Random, Result, Setting, Stage,
    World, Worlds, ensure, limits,
};

use crate::environments::random::{random_utilities, world_of};
use crate::model::matrix::check_arms;
use crate::model::pair::Pair;

/// `adaptive-preference`: [`random_preference`](crate::random_preference), except that after every
/// `period` episodes, in each state, the arm that was played most in them trades utilities with the
/// worst arm.
///
/// Both arms of a pair count as played, and of equally played arms the first is taken. A state that
/// wasn't visited stays as it is. A new phase starts from its own utilities. Regret is against the
/// best Markov policy for the preferences that came about.
pub fn adaptive_preference(
    mdp: &Mdp,
    phases: usize,
    period: u64,
    episodes: u64,
    random: &mut Random,
) -> Result<impl Environment + use<>> {
    ensure!(period > 0, "`period` is 0; it must be at least 1 episode");
    let (states, arms) = (mdp.layout().state_count(), mdp.layout().max_actions().isqrt());
    check_arms(arms)?;
    let mut drawn = Vec::new();
    let schedule = Worlds::equal_phases(mdp, phases, episodes, || {
        let utilities = random_utilities(states * arms, random);
        let world = world_of(mdp, arms, &utilities);
        drawn.push(utilities);
        world
    })?;
    let ends = schedule.counts(episodes).into_iter().take(phases - 1).scan(0, |end, length| {
        *end += length as u64;
        Some(*end)
    });
    let ends: Vec<u64> = ends.chain([u64::MAX]).collect();
    Ok(Adaptive {
        mdp: mdp.clone(),
        setting: schedule.setting().clone(),
        arms,
        period,
        episode: 0,
        utilities: drawn[ends.partition_point(|&end| end == 0)].clone(),
        plays: vec![0; states * arms],
        world: None,
        drawn,
        ends,
    })
}

mdp_core::options! {
    /// The options of `adaptive-preference`.
    struct AdaptiveOptions {
        /// H: the steps in an episode.
        #[range(1..=limits::HORIZON as u64)]
        horizon: usize,
        /// The states of each step after the first, which has one state.
        #[range(1..=limits::STATES as u64)]
        width: usize,
        /// K: the arms that duel.
        #[range(2..=limits::ARMS as u64)]
        arms: usize,
        /// The states that can follow an action.
        #[range(1..=limits::STATES as u64)]
        successors: usize = 3,
        /// Equal parts of the run, each with new preferences.
        #[range(1..=100_000)]
        phases: usize = 1,
        /// The episodes between its reactions.
        #[range(1..=limits::EPISODES)]
        period: u64,
    }
}

pub(crate) fn kind() -> EnvironmentKind {
    EnvironmentKind::declared("adaptive-preference", |options: AdaptiveOptions, instance| {
        let mut random = instance.random();
        let layout = Layout::grid(options.horizon, options.width, options.arms * options.arms)?;
        let mdp = Mdp::random(&layout, options.successors, &mut random)?;
        adaptive_preference(&mdp, options.phases, options.period, instance.episodes, &mut random)
    })
    .with_summary("As `random-preference`, but after each period the most played arm of each state becomes its worst.")
    .with_example(Options::new().with("horizon", 2).with("width", 3).with("arms", 3).with("period", 70))
}

struct Adaptive {
    mdp: Mdp,
    setting: Setting,
    arms: usize,
    period: u64,
    /// The utilities that each phase starts from, and the episode at which it ends.
    drawn: Vec<Vec<f64>>,
    ends: Vec<u64>,
    /// The episode that `utilities` hold for.
    episode: u64,
    utilities: Vec<f64>,
    /// How often each state's arms have been played in this period.
    plays: Vec<u64>,
    /// The world of `utilities`, once it has been asked for.
    world: Option<World>,
}

impl Adaptive {
    fn phase(&self, episode: u64) -> usize {
        self.ends.partition_point(|&end| end <= episode).min(self.ends.len() - 1)
    }

    fn period_end(&self) -> u64 {
        (self.episode / self.period + 1).saturating_mul(self.period)
    }

    /// Moves on to `episode`. Only the first period to end can have seen any play.
    fn catch_up(&mut self, episode: u64) {
        if episode >= self.period_end() {
            self.enter(self.period_end());
            self.react();
        }
        self.enter(episode.max(self.episode));
    }

    fn enter(&mut self, episode: u64) {
        let phase = self.phase(episode);
        if phase != self.phase(self.episode) {
            self.utilities.copy_from_slice(&self.drawn[phase]);
            self.world = None;
        }
        self.episode = episode;
    }

    fn react(&mut self) {
        for (utilities, plays) in
            self.utilities.chunks_mut(self.arms).zip(self.plays.chunks(self.arms))
        {
            let favourite = (0..self.arms).rev().max_by_key(|&arm| plays[arm]);
            if let Some(favourite) = favourite.filter(|&arm| plays[arm] > 0) {
                utilities.swap(favourite, arg_min(utilities));
            }
        }
        self.plays.fill(0);
        self.world = None;
    }
}

impl Environment for Adaptive {
    fn setting(&self) -> &Setting {
        &self.setting
    }

    fn stage(&mut self, episode: u64) -> Result<Stage> {
        self.catch_up(episode);
        let world = match &mut self.world {
            Some(world) => world,
            none => none.insert(world_of(&self.mdp, self.arms, &self.utilities)?),
        };
        let world = world.clone();
        let end = self.period_end().min(self.ends[self.phase(episode)]);
        Ok(Stage::new(world, end.saturating_sub(episode)))
    }

    fn is_adaptive(&self) -> bool {
        true
    }

    fn observe(&mut self, episode: &Episode) {
        self.catch_up(episode.number());
        let layout = self.mdp.layout();
        for step in episode.steps() {
            if layout.pair(step.state(), step.action()).is_some() {
                let Pair { left, right } = Pair::from_action(step.action(), self.arms);
                for arm in [left, right] {
                    self.plays[step.state().index() * self.arms + arm.index()] += 1;
                }
            }
        }
    }

    fn instance_hash(&self) -> u64 {
        let utilities = self.drawn.iter().flatten().map(|utility| utility.to_bits());
        utilities.fold(self.mdp.content_hash(), mdp_core::math::mix)
    }

    fn save(&self) -> Result<Option<Vec<u8>>> {
        encode(&(self.episode, &self.utilities, &self.plays)).map(Some)
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        let (episode, utilities, plays): (u64, Vec<f64>, Vec<u64>) = decode(saved)?;
        let counted = episode <= limits::EPISODES
            && plays.len() == self.plays.len()
            && plays.iter().all(|&plays| plays <= 2 * limits::EPISODES);
        ensure!(
            counted,
            Checkpoint,
            "the saved plays are {plays:?} at episode {episode}, but must be {} counts within the limit on episodes",
            self.plays.len()
        );
        restore_numbers(&mut self.utilities, &utilities)?;
        (self.episode, self.plays, self.world) = (episode, plays, None);
        Ok(())
    }
}
