//! Preferences from any of the formats that hold them.

use std::io::Read;

use mdp_core::{Error, Result};

use crate::ballots::preflib;
use crate::logs::duels;
use crate::matrices::{pairs, square};
use crate::options::PreferenceOptions;
use crate::preferences::entries::Preferences;
use crate::rows::format::{Format, open};
use crate::rows::header::Kind;

/// Reads a preference table, a matrix, a comparison log (CSV, JSON Lines or a JSON array) or
/// PrefLib ballots.
///
/// In a log, P(i, j) is i's share of the wins against j, with a tie as half. A pair that never met,
/// or that a table doesn't list, is ½. Memory grows with the pairs that met and not with the rows,
/// except in a replay, which keeps a count for each pair at each different time.
pub fn read_preferences(reader: impl Read, options: &PreferenceOptions) -> Result<Preferences> {
    options.check()?;
    match open(
        reader,
        &[Kind::Outcomes, Kind::Scores, Kind::Wins, Kind::Pairs, Kind::Winners],
        options,
    )? {
        Format::Ballots(head, rest) => preflib::read(head, rest, options),
        Format::OldBallots(head, rest) => preflib::read_old(head, rest, options),
        Format::Headless(file) => square::read(file, options),
        Format::Table(rows) => match rows.kind {
            Kind::Pairs => pairs::read(*rows, options),
            Kind::Outcomes | Kind::Scores | Kind::Wins | Kind::Winners => {
                duels::read(*rows, options)
            }
            Kind::Mdp | Kind::DuelMdp => Err(Error::invalid(format!(
                "this is {}, which holds transitions, not preferences",
                rows.kind.title()
            ))),
        },
    }
}
