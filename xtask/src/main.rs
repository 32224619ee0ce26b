//! `cargo xtask`: the checks, the benchmarks and the generated pages.

mod imports;
mod manual;
mod maths;
mod python;
mod rustdoc;
mod shell;
mod verify;

use std::process::ExitCode;

use shell::{Outcome, lab};

const USAGE: &str = "usage: cargo xtask TASK

  verify               format, lints, tests, docs, generated pages and a quick subset of the claims
  imports              checks only that imports run one way
  docs                 writes docs/reference, and the manual with the API's docs at target/doc/index.html
  claims [GROUP...]    measures every claim, or some groups, and writes docs/evidence and docs/claims.md
  claims --summary     writes docs/claims.md from docs/evidence, and measures nothing
  bench [--peers]      measures every speed target, and writes docs/evidence/speed.md; --peers adds the Python ones
  bench --growth       measures how costs grow with size, and writes docs/evidence/costs.md
  bench GROUP...       measures some of them, and only prints";

fn task(arguments: &[&str]) -> Outcome {
    match arguments {
        ["verify"] => verify::run(),
        ["imports"] => imports::check(),
        ["docs"] => lab(false, arguments).and_then(|()| rustdoc::build(false)),
        ["claims" | "bench", ..] => lab(true, arguments),
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match task(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
