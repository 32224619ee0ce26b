//! Keeping this process's knowledge level with the file.
//!
//! A call only ever appends events. Knowledge is changed by reading committed ones back, so a call that
//! fails leaves nothing behind, and every process comes to the same.

use std::path::Path;
use std::sync::{Arc, Mutex};

use mdp_core::{Result, ensure};
use rusqlite::{Connection, ErrorCode, TransactionBehavior, params};

use super::file::{Database, Found, damaged, failed, lock, look, wait};
use super::{snapshot, tables};
use crate::engine::event::Event;
use crate::engine::knowledge::Knowledge;
use crate::engine::states::States;

/// What a new arena starts from: its seed, its states and its first events.
pub(crate) type Founding = (u64, States, Vec<Event>);

#[derive(Debug)]
pub(crate) struct Journal {
    database: Arc<Database>,
    pub(crate) seed: u64,
    pub(crate) states: States,
    /// The knowledge, and the id of the last event in it.
    known: Mutex<(Knowledge, i64)>,
}

/// The events between snapshots. A large snapshot is written less often.
fn spacing(known: &Knowledge) -> i64 {
    (known.pools.len() * known.arms.len() * known.arms.len() / 16).max(128) as i64
}

impl Journal {
    /// The arena at `path` or in memory. If there is none yet, `found` says how to start it.
    pub(crate) fn open(path: Option<&Path>, found: impl Fn() -> Result<Founding>) -> Result<Self> {
        let database = match path {
            None => Database::in_memory()?,
            Some(path) => {
                let there = look(path)?;
                ensure!(there != Found::Other, "it is not an arena, and is left as it is");
                if there == Found::Nothing {
                    // Bad options must leave no file behind.
                    found()?;
                }
                Database::at(path)?
            }
        };
        let (seed, states) = database.with(|connection| {
            let definition = match tables::definition(connection)? {
                Some(definition) => definition,
                None => create(connection, found()?)?,
            };
            use_log(connection).map(|()| definition)
        })?;
        let known = Mutex::new((Knowledge::new(states.clone()), 0));
        let journal = Self { database, seed, states, known };
        journal.read(|_| Ok(())).map(|()| journal)
    }

    /// Does `work` with all that is known.
    pub(crate) fn read<T>(&self, work: impl FnOnce(&mut Knowledge) -> Result<T>) -> Result<T> {
        self.call(TransactionBehavior::Deferred, |_, known, _| work(known))
    }

    /// Lets `work` append events, alone among all processes. It gets all that is known, and the id of
    /// the last event. Either all its events are on the disk when this returns, or none is.
    pub(crate) fn write<T>(
        &self,
        work: impl FnOnce(&Connection, &mut Knowledge, i64) -> Result<T>,
    ) -> Result<T> {
        self.call(TransactionBehavior::Immediate, work)
    }

    /// Up to `most` rows of the log, after the event with the id `after`.
    pub(crate) fn logged(&self, after: i64, most: i64) -> Result<Vec<tables::Logged>> {
        self.database.with(|connection| tables::logged(connection, after, most))
    }

    fn call<T>(
        &self,
        behaviour: TransactionBehavior,
        work: impl FnOnce(&Connection, &mut Knowledge, i64) -> Result<T>,
    ) -> Result<T> {
        self.database.with(|connection| {
            let transaction = connection.transaction_with_behavior(behaviour).map_err(failed)?;
            let (known, last) = &mut *lock(&self.known);
            let saved = catch_up(&transaction, known, last).inspect_err(|_| {
                (*known, *last) = (Knowledge::new(self.states.clone()), 0);
            })?;
            let result = work(&transaction, known, *last)?;
            if matches!(behaviour, TransactionBehavior::Immediate)
                && *last - saved >= spacing(known)
            {
                let bytes = snapshot::to_bytes(known)?;
                transaction.execute("DELETE FROM snapshot", []).map_err(failed)?;
                transaction
                    .execute("INSERT INTO snapshot VALUES (?, ?)", params![*last, bytes])
                    .map_err(failed)?;
            }
            transaction.commit().map_err(failed).map(|()| result)
        })
    }
}

/// Makes the tables, unless another process has just done so, and gives the definition that stands.
fn create(connection: &mut Connection, (seed, states, events): Founding) -> Result<(u64, States)> {
    let transaction =
        connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failed)?;
    if let Some(definition) = tables::definition(&transaction)? {
        return Ok(definition);
    }
    tables::create(&transaction, seed, &states)?;
    events.iter().try_for_each(|event| tables::append(&transaction, event, None).map(drop))?;
    transaction.commit().map_err(failed).map(|()| (seed, states))
}

/// Turns on the write-ahead log, with which a call syncs once and readers hold nobody up. That comes
/// after the tables are made, so that the file's own header shows it to be an arena.
fn use_log(connection: &Connection) -> Result<()> {
    let mut tries = 0;
    loop {
        match connection.execute_batch("PRAGMA journal_mode = WAL") {
            // SQLite doesn't wait for this lock by itself.
            Err(cause)
                if cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && wait(tries) =>
            {
                tries += 1
            }
            other => return other.map_err(failed),
        }
    }
}

/// Takes in the events after `last`, from the snapshot if that is far ahead, and returns the snapshot's id.
fn catch_up(connection: &Connection, known: &mut Knowledge, last: &mut i64) -> Result<i64> {
    let latest = connection.prepare_cached("SELECT coalesce(max(event), 0) FROM snapshot");
    let saved: i64 =
        latest.and_then(|mut query| query.query_row([], |row| row.get(0))).map_err(failed)?;
    if saved > 0 && (*last == 0 || saved - *last > spacing(known)) {
        let query = "SELECT knowledge FROM snapshot WHERE event = ?";
        let bytes: Vec<u8> =
            connection.query_row(query, [saved], |row| row.get(0)).map_err(failed)?;
        (*known, *last) =
            (snapshot::from_bytes(known.states.clone(), &bytes).map_err(damaged)?, saved);
    }
    tables::replay(connection, *last, |id, event| {
        *last = id;
        known.apply(&event).map_err(|error| damaged(error.at(format_args!("event {id}"))))
    })?;
    Ok(saved)
}
