//! The `advmdp` command.

mod console;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use mdp_core::{ErrorKind, Result};

/// Online learning in tabular MDPs whose preferences or transitions change.
#[derive(Parser)]
#[command(name = "advmdp", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {}

fn execute(command: Command) -> Result<()> {
    match command {}
}

fn main() -> ExitCode {
    let Err(error) = Arguments::try_parse()
        .map_or_else(|usage| usage.exit(), |arguments| execute(arguments.command))
    else {
        return ExitCode::SUCCESS;
    };
    console::say(&format!("error: {error}"));
    let bad_input = matches!(
        error.kind(),
        ErrorKind::Invalid | ErrorKind::UnknownName | ErrorKind::Limit | ErrorKind::Checkpoint
    );
    ExitCode::from(if bad_input { 2 } else { 1 })
}
