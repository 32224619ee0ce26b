//! `soft-backup` and the runner, against the simulator alone.

use std::hint::black_box;

use advmdp_experiment::{Catalogue, Experiment, RunOptions};
use lower_bounds::{hard_preference, hard_preference_gap};
use mdp_core::{Layout, LearnerKind, Mdp, Options, Random, Result, Run, Stream, World, Worlds};
use preference::{global, soft_backup, tracker};

use super::Row;
use super::measure::{peak_bytes, seconds, side_by_side};

const EPISODES: u64 = 10_000_000;
const LONG: u64 = 1_000_000_000;

pub(super) fn rows() -> Result<Vec<Row>> {
    let (small, large) = ([5, 8, 6], [10, 1111, 4]);
    let (regret, bytes) = peak_bytes(|| play(&random_preference(large)?, &soft_backup(), EPISODES));
    regret?;
    let wide = |width| play(&hard_preference(5, width, 8, 0.05, 0)?, &soft_backup(), EPISODES);
    Ok(vec![
        against_bare_loop(
            "`soft-backup`, a played episode with exact regret (horizon 5, width 8, 6 arms, T = 10⁷)",
            small,
            15,
            1.6,
        )?,
        against_bare_loop(
            "`soft-backup` on 10,000 states (horizon 10, 4 arms, T = 10⁷)",
            large,
            2,
            4.0,
        )?,
        Row::memory("the same, with its environment", bytes / 1e6, " MB", 100.0),
        Row::within(
            "`soft-backup` on `hard-preference` at width 256 (horizon 5, 8 arms, T = 10⁷)",
            "itself at width 16",
            side_by_side(3, || wide(256), || wide(16))?.map(|time| time / EPISODES as f64),
            4.0,
        ),
        global_with_theory()?,
        threads()?,
    ])
}

pub(super) fn random_preference([horizon, width, arms]: [usize; 3]) -> Result<Worlds> {
    let random = &mut Random::new(0, Stream::Instance);
    let mdp = Mdp::random(&Layout::grid(horizon, width, arms * arms)?, 3, random)?;
    preference::random_preference(&mdp, 1, EPISODES, random)
}

/// A run that plays every episode.
pub(super) fn play(worlds: &Worlds, kind: &LearnerKind, episodes: u64) -> Result<f64> {
    start(worlds, kind, episodes)?.without_fast_forward().complete()
}

fn start(worlds: &Worlds, kind: &LearnerKind, episodes: u64) -> Result<Run> {
    Run::new(Box::new(worlds.clone()), kind, &Options::new(), episodes, 0)
}

/// Draws uniform actions, duels and transitions from the runner's own alias tables, and counts the
/// wins. It keeps no episode, checks nothing, and finds a pair by one multiplication.
fn bare_loop(world: &World, episodes: u64) -> f64 {
    let (layout, sampler) = (world.mdp().layout(), world.sampler());
    let (horizon, actions) = black_box((layout.horizon(), layout.max_actions()));
    let (mut choices, mut draws) =
        (Random::new(0, Stream::Learner), Random::new(0, Stream::Environment));
    let mut wins = 0.0;
    for _ in 0..episodes {
        let mut pair = choices.below(actions);
        for _ in 1..horizon {
            let next = sampler.next(pair, &mut draws);
            wins += sampler.outcome(pair, &mut draws);
            pair = next.index() * actions + choices.below(actions);
        }
        wins += sampler.outcome(pair, &mut draws);
    }
    wins
}

fn against_bare_loop(work: &str, sizes: [usize; 3], rounds: usize, target: f64) -> Result<Row> {
    let worlds = random_preference(sizes)?;
    let times = side_by_side(
        rounds,
        || play(&worlds, &soft_backup(), EPISODES),
        || Ok(bare_loop(&worlds.worlds()[0], EPISODES)),
    )?;
    Ok(Row::within(work, "a bare loop", times.map(|time| time / EPISODES as f64), target))
}

/// Nearly all of its time goes to the entropy solver, which runs after each duel that teaches.
fn global_with_theory() -> Result<Row> {
    const EPISODES: u64 = 300_000;
    let worlds = random_preference([5, 8, 6])?;
    let options = Options::new().with("tuning", "theory");
    let times = side_by_side(
        3,
        || Run::new(Box::new(worlds.clone()), &global(), &options, EPISODES, 0)?.complete(),
        || Ok(bare_loop(&worlds.worlds()[0], EPISODES)),
    )?;
    Ok(Row::within(
        "`global` with `theory`, an episode (horizon 5, width 8, 6 arms, T = 3·10⁵)",
        "a bare loop",
        times.map(|time| time / EPISODES as f64),
        180.0,
    ))
}

fn threads() -> Result<Row> {
    let toml = "episodes = 2_000_000
        seeds = 8
        fast_forward = false
        environment = { kind = 'random-preference', horizon = 5, width = 8, arms = 6 }
        learner = [{ kind = 'soft-backup' }]";
    let experiment = Experiment::from_toml(toml, "", &Catalogue::new())?;
    let on = |threads| experiment.run(&RunOptions::new().threads(threads));
    Ok(Row::faster("8 seeds on 2 threads", "1 thread", side_by_side(15, || on(2), || on(1))?, 1.8))
}

/// A run of 10⁹ episodes takes over a minute without skipping, so each side of those rows is timed once.
pub(super) fn skipping() -> Result<Vec<Row>> {
    let worlds = random_preference([5, 8, 6])?;
    let skipping = |episodes| start(&worlds, &soft_backup(), episodes)?.complete();
    let [fast, plain] = side_by_side(1, || skipping(LONG), || play(&worlds, &soft_backup(), LONG))?;
    let bare = seconds(|| bare_loop(&worlds.worlds()[0], LONG));
    let work = "`soft-backup`, skipping (horizon 5, width 8, 6 arms, T = 10⁹)";
    let mut rows = vec![
        Row::faster(work, "itself playing every episode", [fast, plain], 12.0),
        Row::faster(work, "a bare loop", [fast, bare], 5.0),
        Row::within(
            work,
            "itself at T = 10⁸",
            side_by_side(3, || skipping(LONG), || skipping(LONG / 10))?,
            6.0,
        ),
    ];
    rows.extend(tracker_skipping()?);
    Ok(rows)
}

/// The gap changes only the chances of the outcomes, so one bare loop serves both rows.
fn tracker_skipping() -> Result<Vec<Row>> {
    let worlds = |gap| hard_preference(5, 4, 8, gap, 0);
    let widest = worlds(0.05)?;
    let bare = seconds(|| bare_loop(&widest.worlds()[0], LONG));
    let row = |name: &str, worlds: &Worlds| {
        let mut regret = Ok(0.0);
        let taken =
            seconds(|| regret = start(worlds, &tracker(), LONG).and_then(|mut run| run.complete()));
        let work = format!(
            "`tracker`, skipping, on `hard-preference` with {name} (horizon 5, width 4, 8 arms, T = 10⁹)"
        );
        regret.map(|_| Row::within(&work, "a bare loop", [taken, bare], 0.5))
    };
    Ok(vec![
        row("the hardest gap", &worlds(hard_preference_gap(5, 4, 8, LONG))?)?,
        row("a gap of 0.05", &widest)?,
    ])
}
