//! How long a learner takes to follow a late change.

use advmdp_experiment::Estimate;
use advmdp_report::figure;
use mdp_core::{Layout, LearnerKind, Mdp, Options, Result, Run, Schedule, State, Worlds};
use preference::{Pair, PreferenceMatrix, duel_world, soft_backup, tracker};
use rayon::prelude::*;

use super::lab::Lab;
use super::page::{Section, table};
use super::verdict::shown;

const ARMS: usize = 4;
/// By how much more than ½ a better arm beats a worse one, before the change.
const OLD_EDGE: f64 = 0.15;
/// The same after it.
const NEW_EDGES: [f64; 2] = [OLD_EDGE, 0.45];
const CHANGES: [u64; 3] = [10_000, 100_000, 1_000_000];
const RECOVERY_SEEDS: u64 = 16;
/// How many times the episodes before the change a learner has to recover in.
const PATIENCE: u64 = 10;

pub(super) fn section(_: &mut Lab) -> Result<Section> {
    let mut section = Section::new(
        "Recovery after a late change",
        "",
        format!(
            "A learner plays one state with {ARMS} ranked arms, of which the better wins any duel \
             with probability {}. Then the ranking reverses. The figure is the number of further \
             episodes until its best pair first has the new best arm on both sides, over {RECOVERY_SEEDS} \
             seeds. It is checked after each thousandth of the episodes before the change.",
            0.5 + OLD_EDGE
        ),
    );
    let mut heads = vec!["learner".to_owned(), "episodes before the change".to_owned()];
    heads.extend(NEW_EDGES.map(|edge| {
        format!("then wins with {} ({:.0} × the old gap)", 0.5 + edge, edge / OLD_EDGE)
    }));
    let row = |(kind, change): (&LearnerKind, u64)| {
        let cells = NEW_EDGES.into_iter().map(|edge| delays(kind, change, edge));
        [format!("`{}`", kind.name()), figure(change as f64)]
            .map(Ok)
            .into_iter()
            .chain(cells)
            .collect()
    };
    let kinds = [tracker(), soft_backup()];
    let cases = kinds.iter().flat_map(|kind| CHANGES.map(|change| (kind, change)));
    section.details = table(&heads, cases.map(row).collect::<Result<Vec<_>>>()?);
    Ok(section)
}

fn delays(kind: &LearnerKind, change: u64, edge: f64) -> Result<String> {
    let delays = (0..RECOVERY_SEEDS).into_par_iter().map(|seed| delay(kind, change, edge, seed));
    Ok(match delays.collect::<Result<Option<Vec<f64>>>>()? {
        Some(delays) => shown(Estimate::of(&delays)),
        None => format!("over {} for some seeds", figure((PATIENCE * change) as f64)),
    })
}

fn delay(kind: &LearnerKind, change: u64, edge: f64, seed: u64) -> Result<Option<f64>> {
    let mdp = Mdp::uniform(&Layout::grid(1, 1, ARMS * ARMS)?)?;
    let ranked =
        |edge: f64| duel_world(&mdp, None, |_| PreferenceMatrix::from_fn(ARMS, |_, _| 0.5 + edge));
    let episodes = (1 + PATIENCE) * change;
    let phases = vec![(1.0, ranked(OLD_EDGE)?), (PATIENCE as f64, ranked(-edge)?)];
    let worlds = Worlds::new(phases, Schedule::Phases { episodes })?;
    let mut run =
        Run::new(Box::new(worlds), kind, &Options::new(), episodes, seed)?.without_fast_forward();
    run.advance(change)?;
    while !run.is_complete() {
        run.advance(change / 1000)?;
        let best = run.agent().best_action(State::new(0)).map(|best| Pair::from_action(best, ARMS));
        if best.is_some_and(|pair| pair.left == pair.right && pair.left.index() == ARMS - 1) {
            return Ok(Some((run.played() - change) as f64));
        }
    }
    Ok(None)
}
