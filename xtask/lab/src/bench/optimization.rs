//! Whole runs of `policy-optimization`, beside `soft-backup`'s.

use mdp_core::{Layout, LearnerKind, Mdp, Options, Random, Result, Run, Stream, Worlds};
use preference::{lock, policy_optimization, random_preference, soft_backup};

use super::Row;
use super::measure::side_by_side;

const EPISODES: u64 = 1_000_000;

fn random(horizon: usize, width: usize, arms: usize) -> Result<Worlds> {
    let random = &mut Random::new(0, Stream::Instance);
    let mdp = Mdp::random(&Layout::grid(horizon, width, arms * arms)?, 3, random)?;
    random_preference(&mdp, 1, EPISODES, random)
}

fn row(transitions: &str, instance: &str, worlds: &Worlds) -> Result<Row> {
    let run = |kind: LearnerKind, options: Options| {
        Run::new(Box::new(worlds.clone()), &kind, &options, EPISODES, 0)?
            .without_fast_forward()
            .complete()
    };
    let seconds = side_by_side(
        5,
        || run(policy_optimization(), Options::new().with("transitions", transitions)),
        || run(soft_backup(), Options::new()),
    )?;
    let work =
        format!("`policy-optimization`, {transitions} transitions, 10⁶ episodes of {instance}");
    Ok(Row::within(&work, "`soft-backup`", seconds, 20.0))
}

pub(super) fn rows() -> Result<Vec<Row>> {
    Ok(vec![
        row("known", "`random-preference` (H 5, width 8, K 6)", &random(5, 8, 6)?)?,
        row("unknown", "`random-preference` (H 4, width 4, K 4)", &random(4, 4, 4)?)?,
        row("unknown", "`lock` (H 4, K 4)", &lock(4, 4, 0)?)?,
    ])
}
