//! `hard-loss`: one bandit in each state.

use mdp_core::{
    Domain, EnvironmentKind, Layout, Mdp, Options, Random, Result, Stream, World, Worlds, limits,
};

use crate::instances::checks::{check_gap, check_several};
use crate::instances::gaps::{WIDEST_LOSS_GAP, hard_loss_gap};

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

mdp_core::options! {
    /// The options of `hard-loss`.
    struct HardLossOptions {
        /// H: the steps in an episode.
        #[range(1..=limits::HORIZON as u64)]
        horizon: usize,
        /// The states of each step after the first, which has one state.
        #[range(1..=limits::STATES as u64)]
        width: usize,
        /// A: the actions of a state.
        #[range(1..=limits::PAIRS as u64)]
        actions: usize,
        /// ε: how much better the hidden choice is. By default, the theorem's hardest for this many episodes.
        #[range(Domain::Positive(WIDEST_LOSS_GAP))]
        gap: Option<f64>,
    }
}

pub(crate) fn kind() -> EnvironmentKind {
    EnvironmentKind::declared("hard-loss", |options: HardLossOptions, instance| {
        let gap = options.gap.unwrap_or(WIDEST_LOSS_GAP);
hard_loss(options.horizon, options.width, options.actions, gap, instance.seed)
    })
    .with_layout(|options: &HardLossOptions| {
        Layout::grid(options.horizon, options.width, options.actions)
    })
    .with_derived_defaults(|options: HardLossOptions, episodes| {
        Options::new().with("gap", hard_loss_gap(options.horizon, options.width, options.actions, episodes))
    })
    .with_summary("Uniform transitions, and one hidden action in each state that loses a little less (the preference paper's Theorem 1).")
    .with_example(Options::new().with("horizon", 2).with("width", 3).with("actions", 3))
}
