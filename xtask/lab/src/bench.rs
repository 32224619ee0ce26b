//! `cargo xtask bench`: each piece of work beside its peer, in one run.

mod dynamics;
mod measure;
mod optimization;
mod readers;
mod simulator;
mod solver;

use mdp_core::Result;

use measure::Row;

type Group = (&'static str, fn() -> Result<Vec<Row>>);

const GROUPS: &[Group] = &[
    ("solver", solver::rows),
    ("simulator", simulator::rows),
    ("dynamics", dynamics::rows),
    ("optimization", optimization::rows),
    ("readers", readers::rows),
];

/// Measures the named groups, or all of them.
pub(crate) fn run(names: &[String]) -> Result<()> {
    for (_, rows) in GROUPS
        .iter()
        .filter(|(name, _)| names.is_empty() || names.iter().any(|given| given == name))
    {
        rows()?.iter().for_each(|row| println!("{row}"));
    }
    Ok(())
}
