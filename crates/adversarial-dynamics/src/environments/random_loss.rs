//! `random-loss`: an MDP whose losses are drawn anew in each phase.

use mdp_core::{
    EnvironmentKind, Layout, Mdp, Options, Random, Result, World, Worlds, ensure, limits,
};

/// `mdp` with `phases` sets of losses in turn, each for an equal share of `episodes`. Every mean
/// loss is drawn uniformly from [0, 1], and the learner sees Bernoulli outcomes.
pub fn random_loss(mdp: &Mdp, phases: usize, episodes: u64, random: &mut Random) -> Result<Worlds> {
    ensure!(phases > 0, "`phases` is 0, but must be at least 1");
    Worlds::equal_phases(mdp, phases, episodes, || {
        World::bernoulli(mdp, (0..mdp.layout().pair_count()).map(|_| random.uniform()).collect())
    })
}

mdp_core::options! {
    /// The options of `random-loss`.
    struct RandomLossOptions {
        /// H: the steps in an episode.
        #[range(1..=limits::HORIZON as u64)]
        horizon: usize,
        /// The states of each step after the first, which has one state.
        #[range(1..=limits::STATES as u64)]
        width: usize,
        /// A: the actions of a state.
        #[range(1..=limits::PAIRS as u64)]
        actions: usize,
        /// The states that can follow an action.
        #[range(1..=limits::STATES as u64)]
        successors: usize = 3,
        /// Equal parts of the run, each with new losses.
        #[range(1..=100_000)]
        phases: usize = 1,
    }
}

impl RandomLossOptions {
    fn layout(&self) -> Result<Layout> {
        Layout::grid(self.horizon, self.width, self.actions)
    }
}

pub(crate) fn kind() -> EnvironmentKind {
    EnvironmentKind::declared("random-loss", |options: RandomLossOptions, instance| {
        let mut random = instance.random();
        let layout = options.layout()?;
        let mdp = Mdp::random(&layout, options.successors, &mut random)?;
        random_loss(&mdp, options.phases, instance.episodes, &mut random)
    })
    .with_layout(RandomLossOptions::layout)
    .with_summary("Random transitions, and Bernoulli losses with means uniform in [0, 1].")
    .with_example(
        Options::new().with("horizon", 2).with("width", 3).with("actions", 3).with("phases", 2),
    )
}
