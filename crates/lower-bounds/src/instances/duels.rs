//! `hard-preference`: one dueling bandit in each state, in which learning costs regret.

use mdp_core::support::check_limit;
use mdp_core::{Layout, Mdp, Random, Result, Stream, Worlds, ensure, limits};
use preference::{PreferenceMatrix, duel_world};

use crate::instances::checks::check_gap;
use crate::instances::gaps::WIDEST_PREFERENCE_GAP;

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
    check_limit("arms", arms as f64, limits::ARMS)?;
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
