//! `random-loss`: an MDP whose losses are drawn anew in each phase.

use mdp_core::support::RawWorlds;
use mdp_core::{Mdp, Random, Result, World, Worlds, ensure};

/// `mdp` with `phases` sets of losses in turn, each for an equal share of `episodes`. Every mean
/// loss is drawn uniformly from [0, 1], and the learner sees Bernoulli outcomes.
pub fn random_loss(mdp: &Mdp, phases: usize, episodes: u64, random: &mut Random) -> Result<Worlds> {
    ensure!(phases > 0, "`phases` is 0, but must be at least 1");
    Worlds::equal_phases(mdp, phases, episodes, || {
        World::bernoulli(mdp, (0..mdp.layout().pair_count()).map(|_| random.uniform()).collect())
    })
}
