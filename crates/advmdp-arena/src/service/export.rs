//! The asks and votes as a comparison log.

use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use advmdp_formats::as_text;
use mdp_core::checkpoint::write_with;
use mdp_core::{Result, ensure};

use super::arena::Arena;
use super::backup::check_not_beside_arena;
use crate::engine::alarm::Weights;
use crate::engine::event::Score;
use crate::engine::voters::Voters;
use crate::store::header::{Found, look};
use crate::store::journal::Journal;
use crate::store::tables::{Extras, Logged};

/// The columns of an export.
const COLUMNS: [&str; 9] =
    ["time", "state", "left", "right", "winner", "count", "step", "probability", "ticket"];
/// How many of them a ranking needs. It needs the first only if it is by time.
const VOTE_COLUMNS: usize = 6;

impl Arena {
    /// Writes every ask and vote so far as CSV, which [`read_votes`](crate::read_votes) reads back.
    ///
    /// | column | holds |
    /// |---|---|
    /// | `time` | when it was asked or observed, in UTC; for a warm start, the date in its log |
    /// | `state` | where; empty if there is only one |
    /// | `left`, `right` | the arms. So that a spreadsheet takes no name for a formula, one that starts with `=`, `+`, `-`, `@` or `'` gets a `'` in front |
    /// | `winner` | `left`, `right` or `tie`; empty if there has been no vote |
    /// | `count` | 1, or the wins that a warm start gave that side |
    /// | `step` | the step of a flow, from 0 |
    /// | `probability` | the chance of the ask; empty for a vote that wasn't asked for |
    /// | `ticket` | the ask's ticket. Whoever reads it can vote on an ask that is still open |
    /// | `voter` | who voted. The column is only there if a vote has had a voter |
    ///
    /// A vote that is retracted is left out.
    pub fn export(&self, mut writer: impl Write) -> Result<()> {
        io::copy(&mut Log::new(&self.journal, Audience::People)?, &mut writer)?;
        Ok(writer.flush()?)
    }

    /// [`export`](Self::export), to a file that is replaced whole or not at all. An arena's own files
    /// are never written over.
    pub fn export_to(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let check = || {
            check_not_beside_arena(path)?;
            ensure!(look(path)? != Found::Arena, "it is an arena, and is left as it is");
            Ok(())
        };
        check().map_err(|error| error.at(path.display()))?;
        if path.exists() && !path.is_file() {
            // A pipe or a terminal can't be replaced.
            let stream = || self.export(File::create(path)?);
            return stream().map_err(|error| error.at(path.display()));
        }
        write_with(path, |file, _| self.export(file))
    }
}

/// Who reads a [`Log`].
pub(super) enum Audience {
    /// They get every column, guarded names, and the asks that have no vote.
    People,
    /// It gets only the votes that the `voters` admit. With `weights`, those stand in for their times.
    Ranking { weights: Option<Weights>, voters: Option<Voters> },
}

/// An arena's log as CSV, up to the event that was its last at the start.
pub(super) struct Log<'a> {
    journal: &'a Journal,
    audience: Audience,
    extras: Extras,
    after: i64,
    until: i64,
    text: Cursor<Vec<u8>>,
}

impl<'a> Log<'a> {
    pub(super) fn new(journal: &'a Journal, audience: Audience) -> Result<Self> {
        let columns = match audience {
            Audience::People => &COLUMNS[..],
            Audience::Ranking { weights: None, .. } => &COLUMNS[..VOTE_COLUMNS],
            Audience::Ranking { .. } => &COLUMNS[1..VOTE_COLUMNS],
        };
        let until = journal.last_event()?.id;
        let extras = journal.extras()?;
        let voter = if extras.has_voters { ",voter" } else { "" };
        let text = Cursor::new(format!("{}{voter}\n", columns.join(",")).into_bytes());
        Ok(Self { journal, audience, extras, after: 0, until, text })
    }

    /// How much of the vote in `row` counts.
    fn weight(&mut self, row: &Logged) -> f64 {
        let Audience::Ranking { weights, voters } = &mut self.audience else { return 1.0 };
        let is_vote = row.score.is_some() && row.meeting.arms[0] != row.meeting.arms[1];
        let is_limited = is_vote && !row.is_history;
        if is_limited && voters.as_mut().is_some_and(|voters| !voters.admit(row.voter.as_deref())) {
            return 0.0;
        }
        weights.as_ref().map_or(1.0, |weights| weights.of(&row.meeting, row.at.id))
    }

    fn write_row(&mut self, row: &Logged, writer: &mut csv::Writer<Vec<u8>>) -> io::Result<()> {
        let is_for_people = matches!(self.audience, Audience::People);
        let is_undated = matches!(self.audience, Audience::Ranking { weights: Some(_), .. });
        let weight = self.weight(row);
        let name = |name: &str| if is_for_people { as_text(name) } else { name.to_owned() };
        let time = jiff::Timestamp::from_millisecond(row.at.time).map_err(io::Error::other)?;
        let has_states =
            self.journal.definition.states.pools.len() > 1 || self.extras.has_added_states;
        let state = has_states.then(|| name(&row.meeting.state));
        let results = match row.score {
            None if is_for_people => vec![("", 1.0)],
            None => Vec::new(),
            Some(Score { duels: 1.0, wins: 0.5 }) => vec![("tie", 1.0)],
            Some(Score { duels, wins }) => vec![("left", wins), ("right", duels - wins)],
        };
        let [left, right] = row.meeting.arms.each_ref().map(|arm| name(arm));
        let results = results.into_iter().map(|(winner, count)| (winner, weight * count));
        for (winner, count) in results.filter(|&(_, count)| count >= 1e-12) {
            let time = (!is_undated).then(|| format!("{time:.3}"));
            let vote = (&state, &left, &right, winner, count.to_string());
            let ask = is_for_people.then_some((row.step, row.probability, &row.ticket));
            let voter = self.extras.has_voters.then(|| row.voter.as_deref().map(name));
            // An empty slice has no cells, where `None` would have an empty one.
            writer.serialize((time.as_slice(), vote, ask.as_slice(), voter.as_slice()))?;
        }
        Ok(())
    }
}

impl Read for Log<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.position() == self.text.get_ref().len() as u64 {
            let rows = self.journal.logged(self.after, self.until).map_err(io::Error::other)?;
            let Some(last) = rows.last() else { break };
            let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
            rows.iter().try_for_each(|row| self.write_row(row, &mut writer))?;
            self.after = last.at.id;
            self.text = Cursor::new(writer.into_inner().map_err(io::Error::other)?);
        }
        self.text.read(buffer)
    }
}
