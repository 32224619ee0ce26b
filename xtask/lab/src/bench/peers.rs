//! Against the Python packages that people use for the same work.

use std::path::{Path, PathBuf};
use std::process::Command;

use advmdp_formats::{PreferenceOptions, Ranking, read_preferences};
use mdp_core::{
    Error, Layout, Mdp, Options, Random, Result, Run, Stream, TableBuilder, Unrolled, Worlds,
    ensure,
};
use preference::{PreferenceMatrix, duel_world, soft_backup};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Row;
use super::measure::{seconds, side_by_side};
use crate::workspace::{output, root, virtual_environment};

pub(super) fn rows() -> Result<Vec<Row>> {
    let python = install("requirements")?;
    Ok(vec![taxi(&python)?, duels(&python)?, ratings(&install("ratings")?)?])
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

fn taxi(python: &Path) -> Result<Row> {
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
    let unrolled = Unrolled::new(&tables, &start, HORIZON)?;
    let solve = || unrolled.mdps()[0].optimum(&unrolled.losses()[0]);
    let value = -solve()?.value;
    ensure!(
        (value - peer.value).abs() < 1e-9,
        "Taxi is worth {value} here, and {} to the peer",
        peer.value
    );
    let [ours, unrolling] = side_by_side(20, solve, || Unrolled::new(&tables, &start, HORIZON))?;
    let mut row = Row::faster(
        "the optimum of Taxi (500 states, 6 actions, 200 steps)",
        "pymdptoolbox `FiniteHorizon.run`, sparse",
        [ours, peer.seconds],
        5.0,
    );
    row.detail += &format!("; unrolling the table first takes {:.1} ms", unrolling * 1e3);
    Ok(row)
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
    let [ours, _] = side_by_side(
        5,
        || {
            Run::new(Box::new(worlds.clone()), &soft_backup(), &Options::new(), DUELS, 0)?
                .complete()
        },
        || Ok(()),
    )?;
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
    let options = PreferenceOptions::new();
    let rank =
        || Ranking::new(&read_preferences(std::fs::File::open(&path)?, &options)?, &options, None);
    let best = rank()?.overall().arms()[0].rating.unwrap_or_default();
    ensure!(
        (best - peer.best).abs() < 1e-3,
        "the best rating is {best} here, and {} to the peer",
        peer.best
    );
    Ok(Row::faster(
        "from a CSV file of 10⁶ votes among 200 arms to ratings with intervals",
        "pandas `read_csv` and evalica `bradley_terry`, with no intervals",
        [(0..5).map(|_| seconds(rank)).fold(f64::INFINITY, f64::min), peer.seconds],
        3.0,
    ))
}
