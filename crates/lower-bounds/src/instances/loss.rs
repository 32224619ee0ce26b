//! `hard-loss`: one bandit in each state.

use mdp_core::{Layout, Mdp, Random, Result, Stream, World, Worlds};

use crate::instances::checks::{check_gap, check_several};
use crate::instances::gaps::WIDEST_LOSS_GAP;

/// `hard-loss`: the instance of Theorem 1 of *Reinforcement Learning from Adversarial Preferences
/// in Tabular MDPs*.
///
/// One start state is followed by layers of `width` states, with uniform transitions. Every loss is
/// Bernoulli(½), except that one action a state, drawn from `seed`, has Bernoulli(½ − `gap`). The
/// gap is from 0 to ¼.
pub fn hard_loss(
    horizon: usize,
    width: usize,
    actions: usize,
    gap: f64,
    seed: u64,
) -> Result<Worlds> {
    check_several("actions", actions)?;
    check_gap(gap, WIDEST_LOSS_GAP)?;
    let layout = Layout::grid(horizon, width, actions)?;
    let mut random = Random::new(seed, Stream::Instance);
    let mut losses = vec![0.5; layout.pair_count()];
    losses.chunks_mut(actions).for_each(|state| state[random.below(actions)] -= gap);
    Worlds::fixed(World::bernoulli(&Mdp::uniform(&layout)?, losses)?)
}
