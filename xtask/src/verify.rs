//! `cargo xtask verify`: every check, and a table of how each went.

use std::time::Instant;

use crate::shell::{Outcome, RUST_CRATES, cargo, lab, run as run_command};
use crate::{imports, python, rustdoc};

/// What a step found.
pub(crate) enum Verdict {
    Passed,
    /// It couldn't be run here, for this reason.
    Skipped(&'static str),
}

type Step = (&'static str, fn() -> Outcome<Verdict>);

fn passed(outcome: Outcome) -> Outcome<Verdict> {
    outcome.map(|()| Verdict::Passed)
}

const STEPS: &[Step] = &[
    ("format", || passed(run_command(&mut cargo(&["fmt", "--all", "--check"])))),
    ("imports", || passed(imports::check())),
    ("lints", || {
        passed(run_command(
            cargo(&["clippy", "--locked", "--all-targets"])
                .args(RUST_CRATES)
                .args(["--", "-D", "warnings"]),
        ))
    }),
    ("tests and the docs' examples", || {
        passed(run_command(cargo(&["test", "--locked", "--no-fail-fast"]).args(RUST_CRATES)))
    }),
    ("Python", python::verify),
    ("rustdoc", || passed(rustdoc::build(true))),
    ("generated pages", || passed(lab(false, &["docs", "--check"]))),
    ("quick claims", || passed(lab(false, &["claims", "--quick"]))),
];

pub(crate) fn run() -> Outcome {
    let in_ci = std::env::var_os("CI").is_some_and(|value| !value.is_empty() && value != "false");
    let (mut table, mut failures) = (format!("\n{:30}{:>8}  result", "step", "seconds"), 0);
    for (name, step) in STEPS {
        eprintln!("== {name}");
        let start = Instant::now();
        let result = match step() {
            Ok(Verdict::Passed) => Ok("passed".to_owned()),
            Ok(Verdict::Skipped(reason)) if !in_ci => Ok(format!("skipped: {reason}")),
            Ok(Verdict::Skipped(reason)) => {
                Err(format!("FAILED: CI may skip nothing, and {reason}"))
            }
            Err(cause) => Err(format!("FAILED: {cause}")),
        };
        failures += usize::from(result.is_err());
        table += &format!(
            "\n{name:30}{:8.0}  {}",
            start.elapsed().as_secs_f64(),
            result.unwrap_or_else(|failure| failure)
        );
    }
    println!("{table}");
    if failures == 0 {
        Ok(())
    } else {
        Err(format!("{failures} of the {} steps failed", STEPS.len()).into())
    }
}
