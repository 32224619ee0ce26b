//! `advmdp.run` in Python beside `advmdp run`, both built for release.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use advmdp_experiment::Example;
use mdp_core::{Error, Result, ensure};
use occupancy::Entropy;

use super::{Row, kit};
use crate::workspace::{command_line, output, root, virtual_environment};

const ROUNDS: usize = 15;
/// Prints the seconds that the call takes, with its progress bar and its files.
const SCRIPT: &str = "import sys, time, advmdp
start = time.perf_counter()
advmdp.run(sys.argv[1], out=sys.argv[2])
print(time.perf_counter() - start)";

/// A Python that has this checkout's module, built for release.
pub(super) fn interpreter() -> Result<PathBuf> {
    let target = root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    let python = virtual_environment(&target.join("python/bench"))?;
    output(Command::new(&python).args(["-m", "pip", "install", "."]).current_dir(root()))?;
    Ok(python)
}

pub(super) fn rows() -> Result<Vec<Row>> {
    let python = interpreter()?;
    let binary = command_line()?;

    let folder = tempfile::tempdir()?;
    let file = folder.path().join("demo.toml");
    std::fs::write(&file, Example::find("demo")?.toml)?;
    let mut fastest = [f64::INFINITY; 2];
    for round in 0..ROUNDS {
        let outs = ["python", "rust"].map(|name| folder.path().join(format!("{name}-{round}")));
        let printed = output(Command::new(&python).args(["-c", SCRIPT]).arg(&file).arg(&outs[0]))?;
        let seconds = printed.trim().parse().map_err(|_| Error::invalid(printed.as_str()))?;
        let start = Instant::now();
        output(Command::new(&binary).arg("run").arg(&file).arg("--out").arg(&outs[1]))?;
        fastest = [fastest[0].min(seconds), fastest[1].min(start.elapsed().as_secs_f64())];
        let [ours, theirs] = outs.map(|out| std::fs::read(out.join("curves.csv")));
        ensure!(ours? == theirs?, "Python and the command line gave different curves");
    }
    let work = "`advmdp.run` on the demonstration, once `advmdp` is imported";
    let printed = output(Command::new(&python).arg(root().join("xtask/lab/peers/hosted.py")))?;
    let [idle, batched, drawing, corrupting] =
        serde_json::from_str(&printed).map_err(|_| Error::invalid(printed.as_str()))?;
    Ok(vec![
        Row::within(work, "the command line", fastest, 1.1),
        Row::within(
            "an episode of a Python learner that does nothing (4 steps)",
            "a Python loop that makes the same calls",
            idle,
            10.0,
        ),
        Row::within("the same with `learn_batch`, in batches of 1,000", "`uniform`", batched, 3.0),
        Row::within(
            "an episode of `uniform` against a Python adversary that draws 5 new losses for each",
            "a Python loop that only calls the adversary",
            drawing,
            5.8,
        ),
        Row::within(
            "the same for `tracker` and an adversary that watches it and gives preferences on 5 arms",
            "a Python loop that only calls the adversary",
            corrupting,
            2.1,
        ),
        kit::row(&python, Entropy::Shannon)?,
        kit::row(&python, Entropy::Tsallis)?,
    ])
}
