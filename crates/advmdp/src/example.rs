//! `advmdp example`.

use advmdp_experiment::Example;
use mdp_core::Result;

use crate::console;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The experiment to print. Without it, they are listed
    name: Option<String>,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    if let Some(name) = arguments.name {
        return console::print(Example::find(&name)?.toml.trim_end());
    }
    let rows: Vec<_> = Example::all()
        .iter()
        .map(|example| vec![example.name.to_owned(), example.summary.to_owned()])
        .collect();
    console::print(&console::table(&["name", "what it shows"], &rows))
}
