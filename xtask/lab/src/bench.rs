//! `cargo xtask bench`: each piece of work beside its peer, in one run.

mod arena;
mod dynamics;
mod growth;
mod kit;
mod measure;
mod numeric;
mod optimization;
mod peers;
mod python;
mod readers;
mod server;
mod simulator;
mod solver;
mod tracker;

use std::process::Command;

use mdp_core::{Result, unknown_name};

use crate::workspace::{output, root};
use measure::Row;

type Group = (&'static str, fn() -> Result<Vec<Row>>);

const GROUPS: &[Group] = &[
    ("solver", solver::rows),
    ("simulator", simulator::rows),
    ("skipping", simulator::skipping),
    ("dynamics", dynamics::rows),
    ("optimization", optimization::rows),
    ("tracker", tracker::rows),
    ("numeric", numeric::rows),
    ("arena", arena::rows),
    ("server", server::rows),
    ("readers", readers::rows),
    ("python", python::rows),
];

/// These need Python, and packages from PyPI.
const PYTHON_GROUPS: &[Group] = &[("peers", peers::rows)];

const METHOD: &str = "\
Each piece of work and its peer are timed in turn in one run of a release build, and the fastest of
several rounds counts. Memory is the peak of a counting allocator. A bare loop draws uniform actions,
outcomes and transitions, one episode after another, and uses them all. A Python peer times itself,
just before our side is timed. The code is in `xtask/lab/src/bench/`. On a shared machine a ratio can
move by a tenth from run to run. [Another page](costs.md) shows how costs grow with size.";

/// Measures the named groups. With none, it measures them all and writes the page.
pub(crate) fn run(arguments: &[String]) -> Result<()> {
    if arguments == ["--growth"] {
        let page = format!(
            "# How costs grow\n\nWritten by `cargo xtask bench --growth`, on {}.\n\n{}\n\n{}",
            hardware()?,
            growth::OPENING,
            growth::table()?
        );
        return mdp_core::checkpoint::write(root().join("docs/evidence/costs.md"), page.as_bytes());
    }
    let all = || GROUPS.iter().chain(PYTHON_GROUPS);
    let find = |name: &String| {
        all()
            .find(|group| group.0 == name)
            .ok_or_else(|| unknown_name("group", name, all().map(|group| group.0)))
    };
    let (groups, writes): (Vec<&Group>, _) = match arguments {
        [] => (GROUPS.iter().collect(), true),
        [flag] if flag == "--peers" => (all().collect(), true),
        names => (names.iter().map(find).collect::<Result<_>>()?, false),
    };
    let mut table = String::new();
    for (_, rows) in groups {
        for row in rows()? {
            println!("{row}");
            table += &format!("{row}\n");
        }
    }
    if !writes {
        return Ok(());
    }
    let command = [&["cargo xtask bench".to_owned()], arguments].concat().join(" ");
    let page = format!(
        "# Speed\n\nWritten by `{command}`, on {}.\n\n{METHOD}\n\n\
         | work | peer | raw figures | measured | target | verdict |\n|---|---|---|---|---|---|\n{table}",
        hardware()?
    );
    mdp_core::checkpoint::write(root().join("docs/evidence/speed.md"), page.as_bytes())
}

fn hardware() -> Result<String> {
    let processors = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = processors
        .lines()
        .find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim()));
    let compiler = output(Command::new("rustc").arg("--version"))?;
    Ok(format!(
        "{} cores of {} ({}, {}), with {}",
        std::thread::available_parallelism()?,
        model.unwrap_or("an unnamed processor"),
        std::env::consts::ARCH,
        std::env::consts::OS,
        compiler.split(" (").next().unwrap_or_default().trim()
    ))
}
