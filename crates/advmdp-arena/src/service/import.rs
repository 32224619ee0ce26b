//! Starting an arena from a log.

use std::collections::BTreeMap;
use std::ops::Range;

use advmdp_formats::{Cast, PairResults, Preferences, spelling};
use mdp_core::{Error, Random, Result, Stream};

use super::arena::Arena;
use super::options::voter_name;
use crate::engine::event::{
    Ballot, Change, Event, History, Meeting, Moment, Score, What, milliseconds,
};
use crate::engine::knowledge::Knowledge;
use crate::engine::states::States;
use crate::store::journal::clock;
use crate::store::tables::digest;
use crate::store::wait::check_interrupt;

/// The most votes that are replayed to find a log's changes. Those of a longer log are thinned.
const MOST_REPLAYED: f64 = 2e6;

/// The milliseconds from 1973 to 2100. A log's time outside them is no date, but perhaps a round's number.
const DATES: Range<i128> = 100_000_000_000..4_102_444_800_000;

/// Some of a log's results for one pair, in an arena's names.
struct Row {
    window: usize,
    /// Milliseconds since 1970.
    time: i64,
    history: History,
}

/// The date of a log's `instant`, which may have been written in a finer unit than seconds.
fn date(instant: i128) -> Option<i64> {
    let readings = [6, 9, 12, 15].map(|digits| instant / 10_i128.pow(digits));
    readings.into_iter().find(|time| DATES.contains(time))?.try_into().ok()
}

impl Arena {
    /// Counts the votes of a log or of ballots, for a warm start. A log that it
    /// [has counted](Self::has_counted) changes nothing, so every worker may call this as it starts.
    ///
    /// A log that was read in windows of time, as by
    /// [`Rereader::for_warm_start`](advmdp_formats::Rereader::for_warm_start), is replayed in order. Its
    /// changes join the arena's, and the votes from before them count for less, or nothing. In any other
    /// log, all votes weigh alike. The log's voters and dates are kept.
    ///
    /// The log's arms that are new to the arena join as retired ones, whose votes help to compare the
    /// others, and their names are returned. Rows with no state of their own count in `state`. If all
    /// the arena's states share their votes, the log's states needn't be among them.
    pub fn observe_log(&self, log: &Preferences, state: Option<&str>) -> Result<Vec<String>> {
        let digest = self.journal.read(|known| known.digest(log, state))?;
        if self.journal.has_log(&digest)? {
            return Ok(Vec::new());
        }
        let mut rows = self.journal.read(|known| known.rows(log, state))?;
        let mut changes = Vec::new();
        if log.windows() > 1 {
            let states = self.journal.read(|known| Ok(known.states.clone()))?;
            changes = weigh_by_changes(&mut rows, log.arms(), States { flow: None, ..states })?;
        }
        rows.retain(|row| row.history.score.duels > 0.0);
        self.journal.write(|transaction| {
            if transaction.has_log(&digest)? {
                return Ok(Vec::new());
            }
            let known = transaction.known()?;
            let mut new = log.arms().to_vec();
            new.retain(|arm| !known.numbers.contains_key(arm));
            known.check_room(&new)?;
            for arm in &new {
                transaction.append(&What::Add(arm.clone()), None)?;
                transaction.append(&What::Retire(arm.clone()), None)?;
            }
            for Row { time, history, .. } in rows {
                transaction.append_at(time, &What::History(history), None)?;
            }
            for change in changes {
                transaction.append_at(
                    milliseconds(change.time),
                    &What::ChangeInLog(change),
                    None,
                )?;
            }
            transaction.append(&What::EndOfLog, None)?;
            transaction.note_log(&digest)?;
            Ok(new)
        })
    }

    /// Whether [`observe_log`](Self::observe_log) has counted a log with just these wins for each
    /// pair in each state.
    pub fn has_counted(&self, log: &Preferences, state: Option<&str>) -> Result<bool> {
        self.journal.has_log(&self.journal.read(|known| known.digest(log, state))?)
    }
}

impl Knowledge {
    /// The arena's state for rows of a log that are in the state `own`, or else in `state`.
    fn state_of_rows(&self, own: Option<&str>, state: Option<&str>) -> Result<String> {
        let known = own.and_then(|own| {
            // A log's reader takes the state `3.0` for `3`.
            let names = [own.to_owned(), format!("{own}.0")];
            names.into_iter().find(|name| self.states.pools.contains_key(name))
        });
        let name = known.as_deref().or(own.filter(|_| !self.is_one_pool())).or(state);
        self.state(name).map_err(|error| match name {
            Some(_) => error,
            None => Error::invalid(format!(
                "the arena has {} states, and the log has rows with none; name the log's column of states with `by`, or give the `state` that those rows count in",
                self.states.pools.len()
            )),
        })
    }

    /// Who met where in some `results` of `log`.
    fn meeting(
        &self,
        log: &Preferences,
        results: &PairResults,
        state: Option<&str>,
    ) -> Result<Meeting> {
        let state = self.state_of_rows(results.state, state)?;
        Ok(Meeting { state, arms: results.arms.map(|arm| log.arms()[arm].clone()) })
    }

    fn rows(&self, log: &Preferences, state: Option<&str>) -> Result<Vec<Row>> {
        let state = state.map(spelling).transpose()?;
        let now = clock();
        let row = |Cast { results, voter, instant, .. }| {
            let PairResults { window, wins, has_sides, .. } = results;
            let history = History {
                meeting: self.meeting(log, &results, state.as_deref())?,
                score: Score { duels: wins[0] + wins[1], wins: wins[0] },
                has_sides,
                // No call could name a voter whose name isn't allowed.
                voter: voter.and_then(|voter| voter_name(voter).ok()),
            };
            Ok(Row { window, time: instant.and_then(date).unwrap_or(now), history })
        };
        log.casts().ok_or_else(no_counts)?.into_iter().map(row).collect()
    }

    /// The digest knows nothing of windows and sides, so it is the same however a log is read.
    fn digest(&self, log: &Preferences, state: Option<&str>) -> Result<[u8; 32]> {
        let state = state.map(spelling).transpose()?;
        let mut pairs = BTreeMap::new();
        for mut results in log.results().ok_or_else(no_counts)? {
            if results.arms[1] < results.arms[0] {
                results.arms.reverse();
                results.wins.reverse();
            }
            let [wins, losses] = results.wins;
            let first = (results, Score::default());
            let (_, total) = pairs.entry((results.state, results.arms)).or_insert(first);
            total.add(Score { duels: wins + losses, wins });
        }
        let line = |(results, score)| Ok((self.meeting(log, &results, state.as_deref())?, score));
        Ok(digest(&pairs.into_values().map(line).collect::<Result<Vec<_>>>()?))
    }
}

fn no_counts() -> Error {
    Error::invalid("the file holds probabilities, and a warm start needs votes")
}

/// Replays the `rows` in an arena of their own, and multiplies each by what its changes leave of it.
/// The order within a window is lost, so its votes are shuffled. It returns the changes.
fn weigh_by_changes(rows: &mut [Row], arms: &[String], states: States) -> Result<Vec<Change>> {
    let mut known = Knowledge::new(states);
    known.check_room(arms)?;
    let mut id = 0;
    let mut apply = |time, what| {
        id += 1;
        known.apply(&Event { at: Moment { id, time }, what }).map(|()| id)
    };
    for arm in arms {
        apply(0, What::Add(arm.clone()))?;
    }
    let random = &mut Random::new(0, Stream::Learner);
    let duels: f64 = rows.iter().map(|row| row.history.score.duels).sum();
    let thinning = (MOST_REPLAYED / duels).min(1.0);
    let mut replayed_at = vec![0; rows.len()];
    let places = Vec::from_iter(0..rows.len());
    let mut last = 0;
    for window in places.chunk_by(|&one, &other| rows[one].window == rows[other].window) {
        let mut votes = Vec::new();
        for &place in window {
            let count = thinning * rows[place].history.score.duels + random.uniform();
            votes.extend(std::iter::repeat_n(place, count as usize));
            replayed_at[place] = last;
        }
        while !votes.is_empty() {
            check_interrupt()?;
            let place = votes.swap_remove(random.below(votes.len()));
            let History { meeting, score, has_sides, .. } = &rows[place].history;
            let mut ballot =
                Ballot { meeting: meeting.clone(), outcome: score.wins / score.duels, voter: None };
            if !has_sides && random.chance(0.5) {
                ballot.meeting.arms.reverse();
                ballot.outcome = 1.0 - ballot.outcome;
            }
            last = apply(rows[place].time, What::Observe(ballot))?;
            replayed_at[place] = last;
        }
    }
    let weights = known.weights();
    for (Row { history, .. }, id) in rows.iter_mut().zip(replayed_at) {
        let weight = weights.of(&history.meeting, id);
        history.score =
            Score { duels: weight * history.score.duels, wins: weight * history.score.wins };
    }
    Ok(known.changes())
}
