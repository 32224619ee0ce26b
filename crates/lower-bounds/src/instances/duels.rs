//! `hard-preference`: one dueling bandit in each state, in which learning costs regret.

use mdp_core::{
    Domain, EnvironmentKind, Layout, Mdp, Options, Random, Result, Stream, Worlds, ensure, limits,
};
use preference::{PreferenceMatrix, duel_world};

use crate::instances::checks::check_gap;
use crate::instances::gaps::{WIDEST_PREFERENCE_GAP, hard_preference_gap};

/// `hard-preference`: the instance of Theorem 2 of *Reinforcement Learning from Adversarial
/// Preferences in Tabular MDPs*.
///
/// One start state is followed by layers of `width` states, with uniform transitions. The first
/// half of the `arms` are good and the rest bad. Within a half, duels are fair. A good arm beats a
/// bad one with 0.9, except that one good arm a state, drawn from `seed`, does with 0.9 + 2·`gap`.
/// So the best arm shows itself only in duels with bad arms, which are costly. The gap is from 0 to
/// 1/20.
pub fn hard_preference(
    horizon: usize,
    width: usize,
    arms: usize,
    gap: f64,
    seed: u64,
) -> Result<Worlds> {
    limits::check("arms", arms as f64, limits::ARMS)?;
    ensure!(
        arms >= 2 && arms.is_multiple_of(2),
        "`arms` is {arms}, but must be even and at least 2"
    );
    check_gap(gap, WIDEST_PREFERENCE_GAP)?;
    let mdp = Mdp::uniform(&Layout::grid(horizon, width, arms * arms)?)?;
    let (good, mut random) = (arms / 2, Random::new(seed, Stream::Instance));
    Worlds::fixed(duel_world(&mdp, None, |_| {
        let hidden = random.below(good);
        PreferenceMatrix::from_fn(arms, |left, right| match (left.index(), right.index()) {
            (left, right) if (left < good) == (right < good) => 0.5,
            (left, _) if left == hidden => 0.9 + 2.0 * gap,
            _ => 0.9,
        })
    })?)
}

mdp_core::options! {
    /// The options of `hard-preference`.
    struct HardPreferenceOptions {
        /// H: the steps in an episode.
        #[range(1..=limits::HORIZON as u64)]
        horizon: usize,
        /// The states of each step after the first, which has one state.
        #[range(1..=limits::STATES as u64)]
        width: usize,
        /// K: the arms that duel.
        #[range(2..=limits::ARMS as u64)]
        arms: usize,
        /// ε: how much better the hidden choice is. By default, the theorem's hardest for this many episodes.
        #[range(Domain::Positive(WIDEST_PREFERENCE_GAP))]
        gap: Option<f64>,
    }
}

pub(crate) fn kind() -> EnvironmentKind {
    EnvironmentKind::declared("hard-preference", |options: HardPreferenceOptions, instance| {
        let gap = options.gap.unwrap_or(WIDEST_PREFERENCE_GAP);
        hard_preference(options.horizon, options.width, options.arms, gap, instance.seed)
    })
    .with_derived_defaults(|options: HardPreferenceOptions, episodes| {
        Options::new().with("gap", hard_preference_gap(options.horizon, options.width, options.arms, episodes))
    })
    .with_summary("Uniform transitions, and one hidden arm in each state that only duels against bad arms reveal (the preference paper's Theorem 2). The arms must be even.")
    .with_example(Options::new().with("horizon", 2).with("width", 3).with("arms", 4))
}
