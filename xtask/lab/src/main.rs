//! The tasks of `cargo xtask` that need the workspace's own crates, built with optimisation.

mod bench;
mod claims;
mod docs;
mod workspace;

use mdp_core::{Error, Result};

fn main() -> std::process::ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match task(&arguments) {
        Ok(()) => std::process::ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            std::process::ExitCode::FAILURE
        }
    }
}

fn task(arguments: &[String]) -> Result<()> {
    match arguments.split_first() {
        Some((task, rest)) if task == "bench" => bench::run(rest),
        Some((task, rest)) if task == "docs" => docs::run(rest == ["--check"]),
        Some((task, rest)) if task == "claims" => claims::run(rest),
        _ => Err(Error::invalid("run this through `cargo xtask`")),
    }
}
