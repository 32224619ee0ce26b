//! The tables of format 2, and the rows of `events`.
//!
//! A row of `events` is never changed or deleted. A new kind of event needs only a new `kind`, and
//! columns that may be null: every query names the columns that it uses.
//!
//! A change within a warm start has the kind `change`, or `common change` if it is in all segments. Its
//! arms are in `left_arm` and `right_arm`, its votes in `step`, and its shares before and after in
//! `probability` and `wins`. Like `history`, it has the log's time.

use std::collections::BTreeSet;

use mdp_core::{Result, ensure};
use rusqlite::{Connection, OptionalExtension, Row, named_params, params};
use sha2::{Digest, Sha256};

use super::errors::{damaged, failed};
use super::header::{APPLICATION, new_lineage};
use crate::engine::event::{
    Ballot, Change, Event, History, Meeting, Moment, Revision, Score, Selection, What,
};
use crate::engine::shares::Share;
use crate::engine::states::States;

/// The file's `user_version`.
pub(super) const FORMAT: u32 = 2;

/// The table that every format has.
const DEFINITION: &str = "CREATE TABLE arena (seed INTEGER NOT NULL, states TEXT NOT NULL) STRICT;";

const SCHEMA: &str = "
CREATE TABLE events (
    id INTEGER PRIMARY KEY, -- their order
    time INTEGER NOT NULL,  -- milliseconds since 1970, by a clock that may have been wrong
    kind TEXT NOT NULL,     -- add, retire, state, share, ask, vote, observe, history, change, common change, log (its end), retract or reinstate
    state TEXT,
    left_arm TEXT,          -- or the arm that is added, retired or given a share
    right_arm TEXT,
    duels REAL,             -- of a vote, an observation or history
    wins REAL,              -- the left arm's, with a tie as half
    ask INTEGER,            -- the id of a vote's ask
    ticket TEXT,            -- these four are an ask's
    step INTEGER,
    probability REAL,
    expires INTEGER,
    voter TEXT,             -- of a vote, or whose votes are retracted or reinstated
    since INTEGER,          -- the times of those votes
    until INTEGER,
    least REAL,             -- a share's bounds
    most REAL,
    pooled_with TEXT,       -- the state whose votes a new state shares
    has_sides INTEGER       -- 1 for history whose left arm was shown on the left
) STRICT;
CREATE INDEX voters ON events (voter) WHERE voter IS NOT NULL;
CREATE INDEX revisions ON events (id) WHERE kind IN ('retract', 'reinstate');
CREATE TABLE retracted (vote INTEGER PRIMARY KEY) STRICT; -- the ids of the votes that don't count
CREATE UNIQUE INDEX tickets ON events (ticket) WHERE ticket IS NOT NULL;
CREATE UNIQUE INDEX votes ON events (ask) WHERE ask IS NOT NULL;
CREATE TABLE logs (         -- the warm starts
    digest BLOB PRIMARY KEY,
    event INTEGER NOT NULL  -- the id of its last row of history
) STRICT, WITHOUT ROWID;
CREATE TABLE snapshot (     -- only a cache: its rows can be deleted
    part INTEGER PRIMARY KEY,
    version TEXT NOT NULL,
    event INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    bytes BLOB NOT NULL
) STRICT;";

/// In format 1, an ask names its vote, and a ticket is the ask's id and its secret.
const EVENTS_OF_FORMAT_1: &str = "
INSERT INTO events (id, time, kind, state, left_arm, right_arm, duels, wins, ask, ticket, step, probability, expires)
SELECT own.id, own.time, own.kind, own.state, own.left_arm, own.right_arm, own.duels, own.wins, asked.id,
    iif(own.kind = 'ask', format('%x-%s', own.id, lower(hex(own.secret))), NULL),
    own.step, own.probability, own.expires
FROM old_events AS own LEFT JOIN old_events AS asked ON asked.vote = own.id ORDER BY own.id;
DROP TABLE old_events;";

pub(super) fn check_format(format: u32) -> Result<()> {
    ensure!(
        format <= FORMAT,
        Checkpoint,
        "the arena has format {format}, and this release reads up to format {FORMAT}; a later release may have written it"
    );
    Ok(())
}

fn format(connection: &Connection) -> Result<u32> {
    let format =
        connection.query_row("PRAGMA user_version", [], |row| row.get(0)).map_err(failed)?;
    check_format(format).map(|()| format)
}

/// Does `work` wholly or not at all.
pub(super) fn atomically<T>(
    connection: &Connection,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let transaction = connection.unchecked_transaction().map_err(failed)?;
    let result = work()?;
    transaction.commit().map_err(failed)?;
    Ok(result)
}

/// Brings the tables of an earlier format up to date.
pub(super) fn migrate(connection: &Connection) -> Result<()> {
    if format(connection)? != 1 {
        return Ok(());
    }
    atomically(connection, || {
        let statements = format!(
            "ALTER TABLE events RENAME TO old_events; DROP TABLE IF EXISTS snapshot;
            CREATE INDEX old_votes ON old_events (vote);
            {SCHEMA} {EVENTS_OF_FORMAT_1} PRAGMA user_version = {FORMAT};"
        );
        connection.execute_batch(&statements).map_err(failed)?;
        note_old_logs(connection)
    })
}

/// Format 1 didn't note its warm starts. Each is a run of history in which no pair comes twice.
fn note_old_logs(connection: &Connection) -> Result<()> {
    let query = "SELECT state, left_arm, right_arm, duels, wins, id FROM events WHERE kind = 'history' ORDER BY id";
    let mut query = connection.prepare(query).map_err(failed)?;
    let read = |row: &Row| Ok((meeting(row)?, score(row, 3)?, row.get::<_, i64>(5)?));
    let mut log = Vec::new();
    let mut met = BTreeSet::new();
    let mut last = 0;
    for row in query.query_map([], read).map_err(failed)? {
        let (meeting, score, id) = row.map_err(failed)?;
        if !log.is_empty() && (id != last + 1 || met.contains(&meeting)) {
            note_log(connection, &digest(&log), last)?;
            log.clear();
            met.clear();
        }
        met.insert(meeting.clone());
        log.push((meeting, score));
        last = id;
    }
    if log.is_empty() { Ok(()) } else { note_log(connection, &digest(&log), last) }
}

/// What is fixed when an arena is made.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub(crate) seed: u64,
    pub(crate) states: States,
}

/// Makes the tables of an empty database.
pub(super) fn create(connection: &Connection, definition: &Definition) -> Result<()> {
    let statements = format!(
        "PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT}; {DEFINITION} {SCHEMA} {}",
        new_lineage()?
    );
    connection.execute_batch(&statements).map_err(failed)?;
    let states = serde_json::to_string(&definition.states).map_err(damaged)?;
    let values = params![definition.seed.cast_signed(), states];
    connection.execute("INSERT INTO arena (seed, states) VALUES (?, ?)", values).map_err(failed)?;
    Ok(())
}

/// The definition, unless the database is empty.
pub(super) fn definition(connection: &Connection) -> Result<Option<Definition>> {
    if format(connection)? == 0 {
        return Ok(None);
    }
    let (seed, states): (i64, String) = connection
        .query_row("SELECT seed, states FROM arena", [], |row| row.try_into())
        .map_err(failed)?;
    let states = serde_json::from_str(&states).map_err(damaged)?;
    Ok(Some(Definition { seed: seed.cast_unsigned(), states }))
}

/// The first row of a query, if it has any.
pub(super) fn find<T>(
    connection: &Connection,
    query: &str,
    values: impl rusqlite::Params,
    read: impl FnOnce(&Row) -> rusqlite::Result<T>,
) -> Result<Option<T>> {
    let mut query = connection.prepare_cached(query).map_err(failed)?;
    query.query_row(values, read).optional().map_err(failed)
}

/// An event, with enough of it to tell whether another file has the same one.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Mark {
    pub(crate) id: i64,
    summary: String,
}

impl Mark {
    /// The last event whose id is at most `id`.
    pub(super) fn at(connection: &Connection, id: i64) -> Result<Self> {
        let query = "SELECT id, concat_ws(' ', time, kind, left_arm, right_arm, ticket) FROM events
            WHERE id <= ? ORDER BY id DESC LIMIT 1";
        let mark = |row: &Row| Ok(Self { id: row.get(0)?, summary: row.get(1)? });
        Ok(find(connection, query, [id], mark)?.unwrap_or_default())
    }

    pub(super) fn is_in(&self, connection: &Connection) -> Result<bool> {
        Ok(Self::at(connection, self.id)? == *self)
    }
}

/// What only an ask has.
pub(crate) struct Issue<'a> {
    pub(crate) ticket: &'a str,
    pub(crate) step: usize,
    pub(crate) probability: f64,
    pub(crate) expires: i64,
}

/// The cells of a row that say what happened.
#[derive(Default)]
struct Cells<'a> {
    kind: &'a str,
    state: Option<&'a str>,
    left: Option<&'a str>,
    right: Option<&'a str>,
    score: Option<Score>,
    ask: Option<i64>,
    voter: Option<&'a str>,
    since: Option<i64>,
    until: Option<i64>,
    share: Option<Share>,
    pooled_with: Option<&'a str>,
    has_sides: Option<bool>,
    change: Option<&'a Change>,
}

impl<'a> Cells<'a> {
    fn of(what: &'a What) -> Self {
        let of_arm = |kind, arm: &'a str| Self { kind, left: Some(arm), ..Self::default() };
        let of_meeting = |kind, Meeting { state, arms: [left, right] }: &'a Meeting| Self {
            state: Some(state),
            right: Some(right),
            ..of_arm(kind, left)
        };
        let of_ballot = |kind, ballot: &'a Ballot| Self {
            score: Some(Score { duels: 1.0, wins: ballot.outcome }),
            voter: ballot.voter.as_deref(),
            ..of_meeting(kind, &ballot.meeting)
        };
        match what {
            What::Add(arm) => of_arm("add", arm),
            What::Retire(arm) => of_arm("retire", arm),
            What::AddState { state, pooled_with } => Self {
                kind: "state",
                state: Some(state),
                pooled_with: pooled_with.as_deref(),
                ..Self::default()
            },
            What::Share(arm, share) => Self { share: Some(*share), ..of_arm("share", arm) },
            What::Ask(meeting) => of_meeting("ask", meeting),
            What::Vote(ballot, ask) => Self { ask: Some(ask.id), ..of_ballot("vote", ballot) },
            What::Observe(ballot) => of_ballot("observe", ballot),
            What::History(History { meeting, score, has_sides, voter }) => Self {
                voter: voter.as_deref(),
                score: Some(*score),
                has_sides: Some(*has_sides),
                ..of_meeting("history", meeting)
            },
            What::ChangeInLog(change) => Self {
                state: Some(&change.state),
                right: change.other.as_deref(),
                change: Some(change),
                ..of_arm(if change.is_common { "common change" } else { "change" }, &change.arm)
            },
            What::EndOfLog => Self { kind: "log", ..Self::default() },
            What::Revise(revision, selection) => Self {
                kind: if *revision == Revision::Retract { "retract" } else { "reinstate" },
                voter: selection.voter.as_deref(),
                since: selection.since,
                until: selection.until,
                ..Self::default()
            },
        }
    }
}

/// Appends an event that happened at `time`, and returns its id.
pub(super) fn append(
    connection: &Connection,
    time: i64,
    what: &What,
    issue: Option<&Issue>,
) -> Result<i64> {
    let cells = Cells::of(what);
    let values = named_params! {
        ":time": time,
        ":kind": cells.kind,
        ":state": cells.state,
        ":left": cells.left,
        ":right": cells.right,
        ":duels": cells.score.map(|score| score.duels),
        ":wins": cells.score.map(|score| score.wins).or(cells.change.map(|change| change.after)),
        ":ask": cells.ask,
        ":ticket": issue.map(|issue| issue.ticket),
        ":step": issue.map(|issue| issue.step as i64).or(cells.change.map(|change| change.votes as i64)),
        ":probability": issue.map(|issue| issue.probability).or(cells.change.map(|change| change.before)),
        ":expires": issue.map(|issue| issue.expires),
        ":voter": cells.voter,
        ":since": cells.since,
        ":until": cells.until,
        ":least": cells.share.map(|share| share.least),
        ":most": cells.share.map(|share| share.most),
        ":pooled_with": cells.pooled_with,
        ":has_sides": cells.has_sides,
    };
    let insert = "INSERT INTO events (time, kind, state, left_arm, right_arm, duels, wins, ask, ticket, step, probability, expires, voter, since, until, least, most, pooled_with, has_sides)
        VALUES (:time, :kind, :state, :left, :right, :duels, :wins, :ask, :ticket, :step, :probability, :expires, :voter, :since, :until, :least, :most, :pooled_with, :has_sides)";
    connection.prepare_cached(insert).and_then(|mut insert| insert.insert(values)).map_err(failed)
}

/// The state and the arms of a row that starts with them.
fn meeting(row: &Row) -> rusqlite::Result<Meeting> {
    Ok(Meeting { state: row.get(0)?, arms: [row.get(1)?, row.get(2)?] })
}

/// The duels in a column, and the wins in the next.
fn score(row: &Row, column: usize) -> rusqlite::Result<Score> {
    Ok(Score { duels: row.get(column)?, wins: row.get(column + 1)? })
}

/// The id in a column, and the time in the next.
fn moment(row: &Row, column: usize) -> rusqlite::Result<Moment> {
    Ok(Moment { id: row.get(column)?, time: row.get(column + 1)? })
}

/// Up to `most` events after the one with the id `after`, but for the votes that are retracted.
pub(super) fn events(connection: &Connection, after: i64, most: i64) -> Result<Vec<Event>> {
    let query = "SELECT own.state, own.left_arm, own.right_arm, own.kind, own.duels, own.wins, own.id, own.time, ask.id, ask.time,
            own.voter, own.since, own.until, own.least, own.most, own.pooled_with, own.has_sides IS 1, own.step, own.probability
        FROM events AS own LEFT JOIN events AS ask ON ask.id = own.ask
        WHERE own.id > ? AND own.id NOT IN (SELECT vote FROM retracted) ORDER BY own.id LIMIT ?";
    let ballot = |row: &Row| -> rusqlite::Result<_> {
        Ok(Ballot { meeting: meeting(row)?, outcome: row.get(5)?, voter: row.get(10)? })
    };
    let selection = |row: &Row| -> rusqlite::Result<_> {
        Ok(Selection { voter: row.get(10)?, since: row.get(11)?, until: row.get(12)? })
    };
    let event = |row: &Row| {
        let what = match row.get_ref(3)?.as_str()? {
            "add" => What::Add(row.get(1)?),
            "retire" => What::Retire(row.get(1)?),
            "ask" => What::Ask(meeting(row)?),
            "state" => What::AddState { state: row.get(0)?, pooled_with: row.get(15)? },
            "share" => What::Share(row.get(1)?, Share { least: row.get(13)?, most: row.get(14)? }),
            "log" => What::EndOfLog,
            "retract" => What::Revise(Revision::Retract, selection(row)?),
            "reinstate" => What::Revise(Revision::Reinstate, selection(row)?),
            "vote" => What::Vote(ballot(row)?, moment(row, 8)?),
            "observe" => What::Observe(ballot(row)?),
            "history" => What::History(History {
                meeting: meeting(row)?,
                score: score(row, 4)?,
                has_sides: row.get(16)?,
                voter: row.get(10)?,
            }),
            kind @ ("change" | "common change") => What::ChangeInLog(Change {
                time: moment(row, 6)?.system_time(),
                state: row.get(0)?,
                arm: row.get(1)?,
                other: row.get(2)?,
                before: row.get(18)?,
                after: row.get(5)?,
                votes: row.get::<_, i64>(17)?.unsigned_abs(),
                is_common: kind != "change",
            }),
            other => {
                let cause = format!("an event has the unknown kind `{other}`");
                return Err(rusqlite::types::FromSqlError::Other(cause.into()).into());
            }
        };
        Ok(Event { at: moment(row, 6)?, what })
    };
    let query = connection.prepare_cached(query);
    query.and_then(|mut query| query.query_map([after, most], event)?.collect()).map_err(failed)
}

/// An ask, as its ticket finds it.
pub(crate) struct Asked {
    pub(crate) at: Moment,
    pub(crate) meeting: Meeting,
    pub(crate) expires: i64,
    /// The left arm's share of the win, once there is a vote.
    pub(crate) outcome: Option<f64>,
}

pub(super) fn find_ask(connection: &Connection, ticket: &str) -> Result<Option<Asked>> {
    let query =
        "SELECT own.state, own.left_arm, own.right_arm, own.id, own.time, own.expires, vote.wins
        FROM events AS own LEFT JOIN events AS vote ON vote.ask = own.id WHERE own.ticket = ?";
    find(connection, query, [ticket], |row| {
        Ok(Asked {
            at: moment(row, 3)?,
            meeting: meeting(row)?,
            expires: row.get(5)?,
            outcome: row.get(6)?,
        })
    })
}

/// What tells one warm start from another: its results, in any order. **It is frozen.**
pub(crate) fn digest(log: &[(Meeting, Score)]) -> [u8; 32] {
    let line = |(Meeting { state, arms: [left, right] }, score): &(Meeting, Score)| {
        format!(
            "{state}\t{left}\t{right}\t{:x}\t{:x}\n",
            score.duels.to_bits(),
            score.wins.to_bits()
        )
    };
    let mut lines: Vec<String> = log.iter().map(line).collect();
    lines.sort_unstable();
    Sha256::digest(lines.concat()).into()
}

pub(super) fn has_log(connection: &Connection, digest: &[u8; 32]) -> Result<bool> {
    Ok(find(connection, "SELECT 1 FROM logs WHERE digest = ?", [digest], |_| Ok(()))?.is_some())
}

pub(super) fn note_log(connection: &Connection, digest: &[u8; 32], event: i64) -> Result<()> {
    let insert = "INSERT OR IGNORE INTO logs (digest, event) VALUES (?, ?)";
    connection.execute(insert, params![digest, event]).map(drop).map_err(failed)
}

/// An ask with its vote, or votes that weren't asked for.
pub(crate) struct Logged {
    pub(crate) at: Moment,
    pub(crate) meeting: Meeting,
    pub(crate) score: Option<Score>,
    pub(crate) step: Option<i64>,
    pub(crate) probability: Option<f64>,
    pub(crate) ticket: Option<String>,
    pub(crate) voter: Option<String>,
    /// Whether it is from a warm start.
    pub(crate) is_history: bool,
}

/// Which of a log's optional columns have anything to say.
#[derive(Clone, Copy)]
pub(crate) struct Extras {
    pub(crate) has_added_states: bool,
    pub(crate) has_voters: bool,
}

pub(super) fn extras(connection: &Connection) -> Result<Extras> {
    let query = "SELECT EXISTS (SELECT 1 FROM events WHERE kind = 'state'), EXISTS (SELECT 1 FROM events WHERE voter IS NOT NULL)";
    let read = |row: &Row| Ok(Extras { has_added_states: row.get(0)?, has_voters: row.get(1)? });
    connection.query_row(query, [], read).map_err(failed)
}

/// Up to `most` of them after the event with the id `after`, as they were at the event `until`.
/// The votes that are now retracted are left out.
pub(super) fn logged(
    connection: &Connection,
    after: i64,
    until: i64,
    most: i64,
) -> Result<Vec<Logged>> {
    let query = "SELECT own.state, own.left_arm, own.right_arm, own.id, own.time, own.step, own.probability, own.ticket,
            coalesce(vote.duels, own.duels), coalesce(vote.wins, own.wins), coalesce(vote.voter, own.voter), own.kind = 'history'
        FROM events AS own LEFT JOIN events AS vote ON vote.ask = own.id AND vote.id <= ?2
            AND vote.id NOT IN (SELECT vote FROM retracted)
        WHERE own.id NOT IN (SELECT vote FROM retracted)
            AND own.id > ?1 AND own.id <= ?2 AND own.kind IN ('ask', 'observe', 'history') ORDER BY own.id LIMIT ?3";
    let logged = |row: &Row| {
        Ok(Logged {
            at: moment(row, 3)?,
            meeting: meeting(row)?,
            score: row.get::<_, Option<f64>>(8)?.map(|_| score(row, 8)).transpose()?,
            step: row.get(5)?,
            probability: row.get(6)?,
            ticket: row.get(7)?,
            voter: row.get(10)?,
            is_history: row.get(11)?,
        })
    };
    let mut query = connection.prepare_cached(query).map_err(failed)?;
    query.query_map([after, until, most], logged).and_then(Iterator::collect).map_err(failed)
}
