//! Against the Python packages that people use for the same work.

use std::path::{Path, PathBuf};
use std::process::Command;

use advmdp_experiment::Estimate;
use advmdp_formats::{PreferenceOptions, SideAdvantage, read_preferences};
use advmdp_ranking::Ranking;
use mdp_core::{
    Error, Layout, LearnerKind, Mdp, Options, Random, Result, Run, Stream, TableBuilder, Unrolled,
    Worlds, ensure,
};
use preference::{PreferenceMatrix, duel_world, soft_backup};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Row;
use super::measure::{Target, side_by_side};
use super::simulator::play;
use crate::workspace::{output, root, virtual_environment};

pub(super) fn rows() -> Result<Vec<Row>> {
    let python = install("requirements")?;
    let mut rows = Vec::from(taxi(&python)?);
    rows.push(duels(&python)?);
    for kind in [preference::double_thompson(), preference::rucb()] {
        rows.extend(condorcet(&python, &kind)?);
    }
    rows.extend([ratings(&install("ratings")?)?, poker(&install("games")?)?]);
    Ok(rows)
}

/// The interpreter of a virtual environment that has the peers of this `list`.
fn install(list: &str) -> Result<PathBuf> {
    let python = virtual_environment(&root().join("target/peers").join(list))?;
    let requirements = root().join(format!("xtask/lab/peers/{list}.txt"));
    output(
        Command::new(&python).args(["-m", "pip", "install", "--quiet", "-r"]).arg(requirements),
    )?;
    Ok(python)
}

fn ask<T: DeserializeOwned>(python: &Path, peer: &str, argument: &str) -> Result<T> {
    let printed = output(
        Command::new(python).arg(root().join("xtask/lab/peers/measure.py")).args([peer, argument]),
    )?;
    // The peers print warnings of their own first.
    serde_json::from_str(printed.lines().last().unwrap_or_default())
        .map_err(|cause| Error::invalid(cause.to_string()))
}

fn taxi(python: &Path) -> Result<[Row; 2]> {
    const HORIZON: usize = 200;
    #[derive(Deserialize)]
    struct Answer {
        seconds: f64,
        value: f64,
        rows: Vec<(u32, u32, Option<u32>, f64, f64)>,
        start: Vec<f64>,
    }
    let peer: Answer = ask(python, "taxi", &HORIZON.to_string())?;
    let mut table = TableBuilder::new();
    for (state, action, next, probability, reward) in peer.rows {
        table.add(
            &state.to_string(),
            &action.to_string(),
            next.map(|next| next.to_string()).as_deref(),
            probability,
            -reward,
        )?;
    }
    let names: Vec<String> = (0..peer.start.len()).map(|state| state.to_string()).collect();
    let (tables, start): (_, Vec<_>) =
        ([table.build()?], names.iter().map(String::as_str).zip(peer.start).collect());
    let solve = || tables[0].optimum(&start, HORIZON, 1.0);
    let by_copies = || {
        let unrolled = Unrolled::new(&tables, &start, HORIZON)?;
        unrolled.mdps()[0].optimum(&unrolled.losses()[0])
    };
    let value = -solve()?.value;
    ensure!(
        (value - peer.value).abs() < 1e-9,
        "Taxi is worth {value} here, and {} to the peer",
        peer.value
    );
    let row = |work, ours| {
        Row::faster(work, "pymdptoolbox `FiniteHorizon.run`, sparse", [ours, peer.seconds], 5.0)
    };
    Ok([
        row(
            "the optimum of Taxi (500 states, 6 actions, 200 steps), from its table to every step's policy",
            fastest(20, solve)?,
        ),
        row(
            "the same by way of `Unrolled`, which stores every step's transitions",
            fastest(20, by_copies)?,
        )
        .without_target(),
    ])
}

fn duels(python: &Path) -> Result<Row> {
    const ARMS: usize = 16;
    const DUELS: u64 = 1_000_000;
    #[derive(Deserialize)]
    struct Answer {
        seconds: f64,
    }
    let matrix = PreferenceMatrix::bradley_terry(&std::array::from_fn::<_, ARMS, _>(|arm| {
        arm as f64 / 4.0
    }))?;
    let peer: Answer = ask(
        python,
        "duels",
        &format!("{:?}", matrix.probabilities().chunks(ARMS).collect::<Vec<_>>()),
    )?;
    let worlds = Worlds::fixed(duel_world(
        &Mdp::uniform(&Layout::grid(1, 1, ARMS * ARMS)?)?,
        None,
        |_| Ok(&matrix),
    )?)?;
    let ours = fastest(5, || play(&worlds, &soft_backup(), DUELS))?;
    Ok(Row::faster(
        "a duel of `soft-backup` on 16 arms, with exact regret",
        "duelpy `SuccessiveElimination`",
        [ours / DUELS as f64, peer.seconds],
        50.0,
    ))
}

fn ratings(python: &Path) -> Result<Row> {
    #[derive(Deserialize)]
    struct Answer {
        seconds: f64,
        best: f64,
    }
    let (folder, random) = (tempfile::tempdir()?, &mut Random::new(0, Stream::Environment));
    let (path, mut log) = (folder.path().join("votes.csv"), String::from("left,right,winner\n"));
    for _ in 0..1_000_000 {
        let left = random.below(200);
        let right = (left + 1 + random.below(199)) % 200;
        let wins = random.chance(1.0 / (1.0 + libm::exp((right as f64 - left as f64) / 100.0)));
        let winner = if random.chance(0.2) {
            "tie"
        } else if wins {
            "left"
        } else {
            "right"
        };
        log += &format!("model-{left},model-{right},{winner}\n");
    }
    std::fs::write(&path, log)?;
    let peer: Answer = ask(python, "ratings", &serde_json::json!(path).to_string())?;
    let rank_with = |options: &PreferenceOptions| {
        Ranking::new(&read_preferences(std::fs::File::open(&path)?, options)?, options, None)
    };
    let rank = || rank_with(&PreferenceOptions::new());
    let as_the_peer = PreferenceOptions::new().sides(SideAdvantage::Ignore);
    let best = rank_with(&as_the_peer)?.overall().arms()[0].rating.unwrap_or_default();
    ensure!(
        (best - peer.best).abs() < 1e-3,
        "the best rating is {best} here, and {} to the peer",
        peer.best
    );
    Ok(Row::faster(
        "from a CSV file of 10⁶ votes among 200 arms to ratings with intervals",
        "pandas `read_csv` and evalica `bradley_terry`, with no intervals",
        [fastest(5, rank)?, peer.seconds],
        5.0,
    ))
}

fn fastest<T>(rounds: usize, work: impl FnMut() -> Result<T>) -> Result<f64> {
    Ok(side_by_side(rounds, work, || Ok(()))?[0])
}

/// Six rankers of arXiv's search, from Yue and Joachims, *Beat the Mean Bandit* (2011).
const ARXIV: [[f64; 6]; 6] = [
    [0.50, 0.55, 0.55, 0.54, 0.61, 0.61],
    [0.45, 0.50, 0.55, 0.55, 0.58, 0.60],
    [0.45, 0.45, 0.50, 0.54, 0.51, 0.56],
    [0.46, 0.45, 0.46, 0.50, 0.54, 0.50],
    [0.39, 0.42, 0.49, 0.46, 0.50, 0.51],
    [0.39, 0.40, 0.44, 0.50, 0.49, 0.50],
];

/// The speed and the regret of a dueling baseline with its paper's α, beside duelpy's.
fn condorcet(python: &Path, kind: &LearnerKind) -> Result<[Row; 2]> {
    const DUELS: u64 = 10_000;
    #[derive(Deserialize)]
    struct Answer {
        seconds: f64,
        /// The regrets of duelpy as it is, and with the paper's rule put back.
        shipped: Vec<f64>,
        mended: Vec<f64>,
    }
    let peer: Answer =
        ask(python, "condorcet", &serde_json::json!([kind.name(), ARXIV, DUELS]).to_string())?;
    let matrix = PreferenceMatrix::new(6, ARXIV.as_flattened())?;
    let world = duel_world(&Mdp::uniform(&Layout::grid(1, 1, 36)?)?, None, |_| Ok(&matrix))?;
    let (worlds, options) = (
        Worlds::fixed(preference::scored_world(&world, mdp_core::Objective::Condorcet)?)?,
        Options::new().with("tuning", "theory"),
    );
    let run = |seed| Run::new(Box::new(worlds.clone()), kind, &options, DUELS, seed)?.complete();
    let ours = Estimate::of(&(0..200).map(run).collect::<Result<Vec<_>>>()?);
    let [shipped, mended] = [peer.shipped, peer.mended].map(|regrets| Estimate::of(&regrets));
    let reach = |estimate: Estimate| estimate.high.unwrap_or(f64::NAN) - estimate.mean;
    let agreement = Row {
        work: format!("the regret of `{}` after 10⁴ duels of the arXiv rankers", kind.name()),
        peer: "duelpy, with the paper's rule for the second arm put back".to_owned(),
        detail: format!("{ours} against {mended}; duelpy as it is has {shipped}"),
        measured: (ours.mean - mended.mean).abs() / (reach(ours) + reach(mended)),
        unit: " of the intervals apart",
        target: Target::AtMost(1.0),
    };
    let seconds = [fastest(5, || run(0))? / DUELS as f64, peer.seconds];
    Ok([
        agreement,
        Row::faster(
            &format!("a duel of `{}` there, with exact regret", kind.name()),
            "duelpy",
            seconds,
            20.0,
        ),
    ])
}

fn poker(python: &Path) -> Result<Row> {
    const EPISODES: u64 = 2_000_000;
    let (peer, game) =
        (ask::<f64>(python, "poker", "200000")?, advmdp_tests::instances::kuhn(|_| [0.5; 2])?);
    let run = || {
        Run::new(
            Box::new(game.clone()),
            &adversarial_dynamics::ad_ftrl(),
            &Options::new(),
            EPISODES,
            0,
        )?
        .complete()
    };
    Ok(Row::faster(
        "an episode of `ad-ftrl` on Kuhn poker against a uniform player, with exact regret",
        "OpenSpiel's outcome sampling, in C++",
        [fastest(7, run)? / EPISODES as f64, peer],
        20.0,
    ))
}
