//! Bradley–Terry preferences that are drawn from a seed.

use mdp_core::support::RawWorlds;
use mdp_core::{Mdp, Random, Result, World, Worlds};

use crate::model::matrix::{PreferenceMatrix, check_arms};
use crate::model::world::duel_world;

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
    let arms = mdp.layout().max_actions().isqrt();
    check_arms(arms)?;
    Worlds::equal_phases(mdp, phases, episodes, || {
        duel_world(mdp, None, |_| PreferenceMatrix::bradley_terry(&random_utilities(arms, random)))
    })
}

/// The world in which each state's arms have the next `arms` of `utilities`.
pub(crate) fn world_of(mdp: &Mdp, arms: usize, utilities: &[f64]) -> Result<World> {
    duel_world(mdp, None, |state| {
        PreferenceMatrix::bradley_terry(&utilities[state.index() * arms..][..arms])
    })
}
