//! The regret that the preference learners reach with their defaults, as a share of `uniform`'s.

use mdp_core::{Layout, LearnerKind, Mdp, Options, Random, Result, Run, Stream, Worlds, uniform};
use preference::{
    dueling_exp3, explore_then_commit, lock, policy_optimization, random_preference, soft_backup,
};

const MILLION: u64 = 1_000_000;
const SEEDS: u64 = 3;

/// The worlds for a seed and a number of episodes.
type Instance<'a> = &'a dyn Fn(u64, u64) -> Result<Worlds>;

fn random(
    [horizon, width, arms]: [usize; 3],
    phases: usize,
) -> impl Fn(u64, u64) -> Result<Worlds> {
    move |seed, episodes| {
        let random = &mut Random::new(seed, Stream::Instance);
        let mdp = Mdp::random(&Layout::grid(horizon, width, arms * arms)?, 3, random)?;
        random_preference(&mdp, phases, episodes, random)
    }
}

fn locked(horizon: usize) -> impl Fn(u64, u64) -> Result<Worlds> {
    move |seed, _| lock(horizon, 4, seed)
}

fn share(instance: Instance, kind: &LearnerKind, options: &Options, episodes: u64) -> Result<f64> {
    share_over(SEEDS, instance, kind, options, episodes)
}

fn share_over(
    seeds: u64,
    instance: Instance,
    kind: &LearnerKind,
    options: &Options,
    episodes: u64,
) -> Result<f64> {
    let per_episode = |kind: &LearnerKind, options: &Options, episodes: u64| -> Result<f64> {
        let regret = |seed| {
            Run::new(Box::new(instance(seed, episodes)?), kind, options, episodes, seed)?.complete()
        };
        Ok((0..seeds).map(regret).sum::<Result<f64>>()? / episodes as f64)
    };
    // Uniform play's regret is in proportion to the length of the run, so a short one will do.
    Ok(per_episode(kind, options, episodes)? / per_episode(&uniform(), &Options::new(), 100)?)
}

#[track_caller]
fn assert_within(share: f64, range: std::ops::RangeInclusive<f64>) {
    assert!(range.contains(&share), "{share} of uniform's regret is outside {range:?}");
}

fn unknown() -> Options {
    Options::new().with("transitions", "unknown")
}

#[test]
fn policy_optimization_learns_with_known_transitions() -> Result<()> {
    let kind = policy_optimization();
    assert_within(share(&random([5, 8, 6], 1), &kind, &Options::new(), MILLION)?, 0.0..=0.45);
    Ok(())
}

#[test]
fn policy_optimization_learns_with_unknown_transitions() -> Result<()> {
    let kind = policy_optimization();
    assert_within(share(&random([4, 4, 4], 1), &kind, &unknown(), MILLION)?, 0.0..=0.30);
    Ok(())
}

#[test]
fn it_takes_the_bonus_to_open_the_lock() -> Result<()> {
    let share = |options| share(&locked(4), &policy_optimization(), &options, MILLION);
    assert_within(share(unknown())?, 0.0..=0.45);
    assert_within(share(unknown().with("bonus_scale", 0))?, 0.8..=1.1);
    Ok(())
}

#[test]
fn the_printed_estimator_does_not_learn() -> Result<()> {
    let share = |estimator, episodes| {
        let options = Options::new().with("estimator", estimator);
        share(&random([3, 3, 4], 1), &policy_optimization(), &options, episodes)
    };
    assert_within(share("corrected", MILLION)?, 0.0..=0.15);
    assert_within(share("as-published", MILLION)?, 0.6..=1.5);
    Ok(())
}

#[test]
fn committing_has_linear_regret_when_preferences_switch() -> Result<()> {
    let share = |kind: LearnerKind, phases, episodes| {
        // With a switch, regret varies between seeds by more than its mean.
        share_over(24, &random([3, 3, 4], phases), &kind, &Options::new(), episodes)
    };
    assert_within(share(explore_then_commit(), 1, MILLION)?, 0.0..=0.1);
    // Linear regret is a share that doesn't fall. T^⅔ would leave a third of it.
    let fall = |kind: fn() -> LearnerKind| -> Result<f64> {
        Ok(share(kind(), 2, 5 * MILLION)? / share(kind(), 2, MILLION / 5)?)
    };
    let (committing, soft) = (fall(explore_then_commit)?, fall(soft_backup)?);
    assert!(committing > 0.8 && soft < 0.4, "{committing} and {soft}");
    Ok(())
}

#[test]
fn dueling_exp3_learns_a_bandit_that_switches() -> Result<()> {
    let share = |options| share(&random([1, 1, 8], 2), &dueling_exp3(), &options, MILLION / 5);
    assert_within(share(Options::new())?, -1.0..=0.15);
    assert_within(share(Options::new().with("learning_rate", 1e-9))?, 0.9..=1.1);
    Ok(())
}

#[test]
fn soft_backup_opens_short_locks() -> Result<()> {
    assert_within(share(&locked(4), &soft_backup(), &Options::new(), MILLION)?, 0.0..=0.12);
    assert_within(share(&locked(8), &soft_backup(), &Options::new(), MILLION)?, 0.0..=0.30);
    Ok(())
}

#[test]
fn soft_backup_keeps_a_tenth_of_uniforms_regret_elsewhere() -> Result<()> {
    let hard = |seed, _| lower_bounds::hard_preference(5, 4, 8, 0.05, seed);
    for instance in [&hard as Instance, &random([5, 8, 6], 1), &random([5, 8, 6], 2)] {
        assert_within(share(instance, &soft_backup(), &Options::new(), MILLION)?, -1.0..=0.10);
    }
    Ok(())
}
