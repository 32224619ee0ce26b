//! The tables of format 1, and the rows of `events`.

use mdp_core::{Result, ensure};
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::file::{APPLICATION, damaged, failed};
use crate::engine::event::{Event, Meeting, What};
use crate::engine::states::States;

/// The file's `user_version`.
const FORMAT: i32 = 1;

const SCHEMA: &str = "
CREATE TABLE arena (seed INTEGER NOT NULL, states TEXT NOT NULL) STRICT;
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,  -- milliseconds since 1970
    kind TEXT NOT NULL,     -- add, retire, ask, vote, observe or history
    state TEXT,
    left_arm TEXT NOT NULL, -- or the arm that is added or retired
    right_arm TEXT,
    duels REAL,             -- of a vote, an observation or history
    wins REAL,              -- the left arm's, with a tie as half
    step INTEGER,           -- these five are an ask's
    probability REAL,
    secret BLOB,
    expires INTEGER,
    vote INTEGER            -- the id of its vote
) STRICT;
CREATE TABLE snapshot (event INTEGER PRIMARY KEY, knowledge BLOB NOT NULL) STRICT;";

/// What only an ask has.
pub(crate) struct Issue {
    pub(crate) step: usize,
    pub(crate) probability: f64,
    pub(crate) secret: [u8; 16],
    pub(crate) expires: i64,
}

/// Makes the tables of an empty database.
pub(super) fn create(connection: &Connection, seed: u64, states: &States) -> Result<()> {
    let marks = format!("PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT};");
    connection.execute_batch(&(marks + SCHEMA)).map_err(failed)?;
    let states = serde_json::to_string(states).map_err(damaged)?;
    connection
        .execute("INSERT INTO arena VALUES (?, ?)", params![seed.cast_signed(), states])
        .map_err(failed)?;
    Ok(())
}

/// The seed and the states, unless the database is empty.
pub(super) fn definition(connection: &Connection) -> Result<Option<(u64, States)>> {
    let format: i32 =
        connection.query_row("PRAGMA user_version", [], |row| row.get(0)).map_err(failed)?;
    if format == 0 {
        return Ok(None);
    }
    ensure!(
        format == FORMAT,
        Checkpoint,
        "the arena has format {format}, and this release reads format {FORMAT}; a later release may have written it"
    );
    let (seed, states): (i64, String) = connection
        .query_row("SELECT seed, states FROM arena", [], |row| row.try_into())
        .map_err(failed)?;
    Ok(Some((seed.cast_unsigned(), serde_json::from_str(&states).map_err(damaged)?)))
}

/// Appends an event, and returns its id.
pub(crate) fn append(connection: &Connection, event: &Event, issue: Option<&Issue>) -> Result<i64> {
    let (kind, arm, meeting, result) = match &event.what {
        What::Add(arm) => ("add", arm, None, None),
        What::Retire(arm) => ("retire", arm, None, None),
        What::Ask(met) => ("ask", &met.arms[0], Some(met), None),
        What::Vote(met, wins) => ("vote", &met.arms[0], Some(met), Some([1.0, *wins])),
        What::Observe(met, wins) => ("observe", &met.arms[0], Some(met), Some([1.0, *wins])),
        What::History(met, result) => ("history", &met.arms[0], Some(met), Some(*result)),
    };
    let values = params![
        event.time,
        kind,
        meeting.map(|meeting| &meeting.state),
        arm,
        meeting.map(|meeting| &meeting.arms[1]),
        result.map(|result| result[0]),
        result.map(|result| result[1]),
        issue.map(|issue| issue.step as i64),
        issue.map(|issue| issue.probability),
        issue.map(|issue| issue.secret),
        issue.map(|issue| issue.expires),
    ];
    let insert = "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)";
    connection.prepare_cached(insert).and_then(|mut insert| insert.insert(values)).map_err(failed)
}

/// The state and the arms of a row that starts with them.
fn meeting(row: &Row) -> rusqlite::Result<Meeting> {
    Ok(Meeting { state: row.get(0)?, arms: [row.get(1)?, row.get(2)?] })
}

/// Gives `take` each event after the one with the id `after`, and its id.
pub(super) fn replay(
    connection: &Connection,
    after: i64,
    mut take: impl FnMut(i64, Event) -> Result<()>,
) -> Result<()> {
    let event = |row: &Row| {
        let what = match row.get_ref(3)?.as_str()? {
            "add" => What::Add(row.get(1)?),
            "retire" => What::Retire(row.get(1)?),
            "ask" => What::Ask(meeting(row)?),
            "vote" => What::Vote(meeting(row)?, row.get(5)?),
            "observe" => What::Observe(meeting(row)?, row.get(5)?),
            "history" => What::History(meeting(row)?, [row.get(4)?, row.get(5)?]),
            _ => return Err(rusqlite::Error::InvalidColumnName("kind".to_owned())),
        };
        Ok((row.get(7)?, Event { time: row.get(6)?, what }))
    };
    let query = "SELECT state, left_arm, right_arm, kind, duels, wins, time, id FROM events WHERE id > ? ORDER BY id";
    let mut query = connection.prepare_cached(query).map_err(failed)?;
    let mut rows = query.query_map([after], event).map_err(failed)?;
    rows.try_for_each(|row| row.map_err(failed).and_then(|(id, event)| take(id, event)))
}

/// The ask with this id and secret: its arms, when it was made and expires, and whether it has its vote.
pub(crate) fn find_ask(
    connection: &Connection,
    id: i64,
    secret: [u8; 16],
) -> Result<Option<(Meeting, [i64; 2], bool)>> {
    let query = "SELECT state, left_arm, right_arm, expires, vote NOT NULL, secret, time FROM events WHERE id = ? AND kind = 'ask'";
    let found = |row: &Row| {
        // One comparison of whole numbers takes the same time however many bytes agree.
        let is_right = u128::from_be_bytes(row.get(5)?) == u128::from_be_bytes(secret);
        Ok(is_right.then_some((meeting(row)?, [row.get(6)?, row.get(3)?], row.get(4)?)))
    };
    let found = connection
        .prepare_cached(query)
        .and_then(|mut query| query.query_row([id], found).optional());
    found.map(Option::flatten).map_err(failed)
}

pub(crate) fn close_ask(connection: &Connection, ask: i64, vote: i64) -> Result<()> {
    let update = connection.prepare_cached("UPDATE events SET vote = ? WHERE id = ?");
    update.and_then(|mut update| update.execute([vote, ask])).map(drop).map_err(failed)
}

/// An ask with its vote, or votes that weren't asked for.
pub(crate) struct Logged {
    pub(crate) id: i64,
    pub(crate) time: i64,
    pub(crate) meeting: Meeting,
    pub(crate) step: Option<i64>,
    pub(crate) probability: Option<f64>,
    /// The duels, and the left arm's wins.
    pub(crate) result: Option<(f64, f64)>,
}

/// Up to `most` of them, after the event with the id `after`.
pub(crate) fn logged(connection: &Connection, after: i64, most: i64) -> Result<Vec<Logged>> {
    let query = "SELECT own.state, own.left_arm, own.right_arm, own.id, own.time, own.step, own.probability,
            coalesce(vote.duels, own.duels), coalesce(vote.wins, own.wins)
        FROM events AS own LEFT JOIN events AS vote ON vote.id = own.vote
        WHERE own.id > ? AND own.kind IN ('ask', 'observe', 'history') ORDER BY own.id LIMIT ?";
    let logged = |row: &Row| {
        let result = row.get::<_, Option<f64>>(7)?.zip(row.get(8)?);
        let (id, time, step, probability) = (row.get(3)?, row.get(4)?, row.get(5)?, row.get(6)?);
        Ok(Logged { id, time, meeting: meeting(row)?, step, probability, result })
    };
    let query = connection.prepare_cached(query);
    query.and_then(|mut query| query.query_map([after, most], logged)?.collect()).map_err(failed)
}
