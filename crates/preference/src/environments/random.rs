//! Bradley–Terry preferences that are drawn from a seed.

use mdp_core::{EnvironmentKind, Layout, Mdp, Options, Random, Result, World, Worlds, limits};

use crate::model::matrix::{PreferenceMatrix, check_arms};
use crate::model::world::{biased_world, duel_world};

/// Bradley–Terry utilities, uniform in [−2, 2].
pub(crate) fn random_utilities(arms: usize, random: &mut Random) -> Vec<f64> {
    (0..arms).map(|_| 4.0 * random.uniform() - 2.0).collect()
}

/// `random-preference`: `phases` equal shares of `episodes`, each with new Bradley–Terry
/// preferences in every state of `mdp`, from utilities that are uniform in [−2, 2].
pub fn random_preference(
    mdp: &Mdp,
    phases: usize,
    episodes: u64,
    random: &mut Random,
) -> Result<Worlds> {
    biased_preference(mdp, phases, 0.0, episodes, random)
}

/// [`random_preference`], with voters who add `left_bias` to the log-odds of every left arm: see
/// [`biased_world`].
pub fn biased_preference(
    mdp: &Mdp,
    phases: usize,
    left_bias: f64,
    episodes: u64,
    random: &mut Random,
) -> Result<Worlds> {
    let arms = mdp.layout().max_actions().isqrt();
    check_arms(arms)?;
    Worlds::equal_phases(mdp, phases, episodes, || {
        let fair = duel_world(mdp, None, |_| {
            PreferenceMatrix::bradley_terry(&random_utilities(arms, random))
        })?;
        if left_bias == 0.0 { Ok(fair) } else { biased_world(&fair, left_bias) }
    })
}

/// The world in which each state's arms have the next `arms` of `utilities`.
pub(crate) fn world_of(mdp: &Mdp, arms: usize, utilities: &[f64]) -> Result<World> {
    duel_world(mdp, None, |state| {
        PreferenceMatrix::bradley_terry(&utilities[state.index() * arms..][..arms])
    })
}

mdp_core::options! {
    /// The options of `random-preference`.
    struct RandomOptions {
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
        /// What voters add to the log-odds of the arm that is shown on the left. With 0.4, the left of two
        /// equal arms wins 60% of the votes.
        #[range(-100.0..=100.0)]
        left_bias: f64 = 0.0,
    }
}

pub(crate) fn kind() -> EnvironmentKind {
    EnvironmentKind::declared("random-preference", |options: RandomOptions, instance| {
        let mut random = instance.random();
        let layout = Layout::grid(options.horizon, options.width, options.arms * options.arms)?;
        let mdp = Mdp::random(&layout, options.successors, &mut random)?;
        biased_preference(&mdp, options.phases, options.left_bias, instance.episodes, &mut random)
    })
    .with_summary(
        "Random transitions, and Bradley–Terry preferences with utilities uniform in [−2, 2].",
    )
    .with_example(
        Options::new().with("horizon", 2).with("width", 3).with("arms", 3).with("phases", 2),
    )
}
