//! Preferences that change a little all the time.

use mdp_core::{
    Environment, EnvironmentKind, Layout, Mdp, Options, Random, Result, Setting, Stage, World,
    ensure, limits,
};

use crate::environments::random::{random_utilities, world_of};
use crate::model::matrix::check_arms;

/// The equal parts of a run, in each of which the preferences hold still.
const STAGES: u64 = 1000;

/// `drifting-preference`: [`random_preference`](crate::random_preference) with two draws u and u′ of
/// the utilities. The `episodes` are cut into 1,000 equal stages, and stage k has the utilities
/// u·cos φ + u′·sin φ, with φ = 2π·`cycles`·k/1000. After the episodes, the last stage stays.
pub fn drifting_preference(
    mdp: &Mdp,
    cycles: f64,
    episodes: u64,
    random: &mut Random,
) -> Result<impl Environment + use<>> {
    ensure!(
        (0.0..=STAGES as f64).contains(&cycles),
        "`cycles` is {cycles}, but must be from 0 to {STAGES}"
    );
    ensure!(episodes > 0, "`episodes` is 0; preferences need at least 1 to drift over");
    let arms = mdp.layout().max_actions().isqrt();
    check_arms(arms)?;
    let draws = [(); 2].map(|()| random_utilities(mdp.layout().state_count() * arms, random));
    let world = world_of(mdp, arms, &draws[0])?;
    Ok(Drifting { setting: Setting::of(&world)?, arms, cycles, episodes, draws, stage: 0, world })
}

mdp_core::options! {
    /// The options of `drifting-preference`.
    struct DriftingOptions {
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
        /// How often the preferences come full circle in the run.
        #[range(0.0..=STAGES as f64)]
        cycles: f64 = 1.0,
    }
}

pub(crate) fn kind() -> EnvironmentKind {
    EnvironmentKind::declared("drifting-preference", |options: DriftingOptions, instance| {
        let mut random = instance.random();
        let layout = Layout::grid(options.horizon, options.width, options.arms * options.arms)?;
        let mdp = Mdp::random(&layout, options.successors, &mut random)?;
        drifting_preference(&mdp, options.cycles, instance.episodes, &mut random)
    })
    .with_summary("As `random-preference`, but the utilities turn smoothly between two draws, in 1,000 small steps.")
    .with_example(Options::new().with("horizon", 2).with("width", 3).with("arms", 3))
}

struct Drifting {
    setting: Setting,
    arms: usize,
    cycles: f64,
    episodes: u64,
    draws: [Vec<f64>; 2],
    /// The stage that was last asked for, and its world.
    stage: u64,
    world: World,
}

impl Environment for Drifting {
    fn setting(&self) -> &Setting {
        &self.setting
    }

    fn stage(&mut self, episode: u64) -> Result<Stage> {
        let (all, stages) = (u128::from(self.episodes), u128::from(STAGES));
        let stage = (u128::from(episode) * stages / all).min(stages - 1) as u64;
        if stage != self.stage {
            let (sine, cosine) =
                libm::sincos(std::f64::consts::TAU * self.cycles * stage as f64 / STAGES as f64);
            let both = self.draws[0].iter().zip(&self.draws[1]);
            let utilities: Vec<f64> = both.map(|(u, other)| u * cosine + other * sine).collect();
            (self.stage, self.world) = (stage, world_of(self.world.mdp(), self.arms, &utilities)?);
        }
        let end = if stage + 1 == STAGES {
            u64::MAX
        } else {
            (u128::from(stage + 1) * all).div_ceil(stages) as u64
        };
        Ok(Stage::new(self.world.clone(), end - episode))
    }

    fn instance_hash(&self) -> u64 {
        let utilities = self.draws.iter().flatten().map(|utility| utility.to_bits());
        utilities.fold(self.world.mdp().content_hash(), mdp_core::math::mix)
    }
}
