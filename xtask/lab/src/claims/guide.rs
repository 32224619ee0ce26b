//! The tables to choose a learner by.

use advmdp_experiment::Estimate;
use advmdp_experiment::support::figure;
use mdp_core::{Feedback, Layout, Mdp, Options, Result, Run, Schedule, State, Worlds};
use preference::{Pair, PreferenceMatrix, duel_world, soft_backup};
use rayon::prelude::*;

use super::lab::{Entrant, Instance, Lab};
use super::page::{Section, table};
use super::verdict::shown;

const EPISODES: u64 = 1_000_000;
const SEEDS: usize = 8;

pub(super) fn learners(lab: &mut Lab) -> Result<Section> {
    let lock = |horizon: u32| Instance::new("lock").with("horizon", horizon).with("arms", 4);
    let adaptive =
        |period: u32| Instance::grid("adaptive-preference", [3, 3, 4]).with("period", period);
    let duels = [
        Instance::grid("hard-preference", [5, 4, 8]).with("gap", 0.05),
        Instance::grid("random-preference", [5, 8, 6]),
        Instance::grid("random-preference", [5, 8, 6]).with("phases", 2),
        Instance::grid("random-preference", [4, 4, 4]),
        adaptive(1_000),
        adaptive(100_000),
        lock(4),
        lock(8),
        lock(40),
    ];
    let losses = [
        Instance::grid("hard-dynamics", [3, 4, 4]).with("gap", 0.25),
        Instance::new("history-example"),
        Instance::grid("random-loss", [4, 4, 4]),
        Instance::grid("random-loss", [4, 4, 4]).with("phases", 2),
    ];
    let mut section = Section::new(
        "Which learner when",
        "",
        format!(
            "Final regret as a share of that of `uniform` on the same instance, at T = {} over \
             {SEEDS} seeds. Less is better. A share is negative where a learner follows a change \
             and so beats every fixed policy.",
            figure(EPISODES as f64)
        ),
    );
    section.details = format!(
        "From preferences:\n\n{}\nFrom numeric losses:\n\n{}",
        shares(lab, &duels, Feedback::Duels)?,
        shares(lab, &losses, Feedback::Losses)?
    );
    Ok(section)
}

fn shares(lab: &mut Lab, instances: &[Instance], feedback: Feedback) -> Result<String> {
    let mut entrants = Entrant::all(feedback);
    entrants.retain(|entrant| !entrant.is_bandit());
    let (mut heads, mut rows) = (vec!["instance".to_owned()], Vec::new());
    heads.extend(entrants.iter().map(Entrant::to_string));
    for instance in instances {
        let mut row = vec![instance.to_string()];
        for entrant in &entrants {
            row.push(shown(lab.share(instance, entrant, EPISODES, SEEDS)?));
        }
        rows.push(row);
    }
    Ok(table(&heads, rows))
}

const ARMS: usize = 4;
/// By how much more than ½ a better arm beats a worse one, before the change.
const OLD_EDGE: f64 = 0.15;
/// The same after it.
const NEW_EDGES: [f64; 2] = [OLD_EDGE, 0.45];
const CHANGES: [u64; 3] = [10_000, 100_000, 1_000_000];
const RECOVERY_SEEDS: u64 = 16;
/// How many times the episodes before the change a learner has to recover in.
const PATIENCE: u64 = 10;

pub(super) fn recovery(_: &mut Lab) -> Result<Section> {
    let mut section = Section::new(
        "Recovery after a late change",
        "",
        format!(
            "`soft-backup` plays one state with {ARMS} ranked arms, of which the better wins any duel \
             with probability {}. Then the ranking reverses. The figure is the number of further \
             episodes until its best pair first has the new best arm on both sides, over {RECOVERY_SEEDS} \
             seeds. It is checked after each hundredth of the episodes before the change.",
            0.5 + OLD_EDGE
        ),
    );
    let mut heads = vec!["episodes before the change".to_owned()];
    heads.extend(NEW_EDGES.map(|edge| {
        format!("then wins with {} ({:.0} × the old gap)", 0.5 + edge, edge / OLD_EDGE)
    }));
    let row = |change: u64| {
        let cells = NEW_EDGES.into_iter().map(|edge| delays(change, edge));
        std::iter::once(Ok(figure(change as f64))).chain(cells).collect()
    };
    section.details = table(&heads, CHANGES.into_iter().map(row).collect::<Result<Vec<_>>>()?);
    Ok(section)
}

fn delays(change: u64, edge: f64) -> Result<String> {
    let delays = (0..RECOVERY_SEEDS).into_par_iter().map(|seed| delay(change, edge, seed));
    Ok(match delays.collect::<Result<Option<Vec<f64>>>>()? {
        Some(delays) => shown(Estimate::of(&delays)),
        None => format!("over {} for some seeds", figure((PATIENCE * change) as f64)),
    })
}

fn delay(change: u64, edge: f64, seed: u64) -> Result<Option<f64>> {
    let mdp = Mdp::uniform(&Layout::grid(1, 1, ARMS * ARMS)?)?;
    let ranked =
        |edge: f64| duel_world(&mdp, None, |_| PreferenceMatrix::from_fn(ARMS, |_, _| 0.5 + edge));
    let episodes = (1 + PATIENCE) * change;
    let phases = vec![(1.0, ranked(OLD_EDGE)?), (PATIENCE as f64, ranked(-edge)?)];
    let worlds = Worlds::new(phases, Schedule::Phases { episodes })?;
    let mut run = Run::new(Box::new(worlds), &soft_backup(), &Options::new(), episodes, seed)?;
    run.advance(change)?;
    while !run.is_complete() {
        run.advance(change / 100)?;
        let best = run.agent().best_action(State::new(0)).map(|best| Pair::from_action(best, ARMS));
        if best.is_some_and(|pair| pair.left == pair.right && pair.left.index() == ARMS - 1) {
            return Ok(Some((run.played() - change) as f64));
        }
    }
    Ok(None)
}
