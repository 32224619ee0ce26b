//! Reading and appending an arena's events, from any thread or process.
//!
//! A call only ever appends events. Knowledge is changed by reading them back, so a call that fails
//! leaves nothing behind, and every process comes to the same.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use mdp_core::{Error, Result, ensure};
use rusqlite::Connection;

use super::errors::replaced;
use super::file::{Database, copy_into};
use super::header::{Found, look};
use super::lock::Access;
use super::replica::{BATCH, Replica};
use super::tables::{self, Asked, Definition, Extras, Issue, Logged, Mark};
use super::wait::{Patience, check_interrupt};
use super::{repair, retractions};
use crate::engine::event::{Event, Revision, Selection, What};
use crate::engine::knowledge::Knowledge;

/// The most events that a writer takes in while it keeps the others waiting.
const NEAR: i64 = 256;

/// The time, in milliseconds since 1970.
pub(crate) fn clock() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// What a new arena starts from.
pub(crate) struct NewArena {
    pub(crate) definition: Definition,
    pub(crate) arms: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Journal {
    pub(crate) definition: Definition,
    /// How long a call may wait for the others.
    timeout: Duration,
    session: Mutex<Session>,
}

#[derive(Debug)]
struct Session {
    events: Events,
    replica: Replica,
}

/// The table of events, which only ever grows.
#[derive(Debug)]
struct Events {
    database: Database,
    /// The last event that this handle has seen there.
    seen: Mark,
}

impl Events {
    /// Does `work` under the lock, with the last event.
    fn with<T>(
        &mut self,
        access: Access,
        patience: &mut Patience,
        work: impl FnOnce(&Connection, &mut Mark) -> Result<T>,
    ) -> Result<T> {
        self.database.with(access, patience, |connection| {
            let last = Mark::at(connection, i64::MAX)?;
            if last != self.seen && !self.seen.is_in(connection)? {
                return Err(replaced());
            }
            self.seen = last;
            work(connection, &mut self.seen)
        })
    }
}

impl Session {
    /// Takes in all the events so far. It holds the lock only to read them.
    fn catch_up(&mut self, patience: &mut Patience) -> Result<()> {
        loop {
            let fetch = |connection: &Connection, _: &mut Mark| self.replica.fetch(connection);
            let backlog = self.events.with(Access::Read, patience, fetch)?;
            if self.replica.absorb(backlog)? {
                return Ok(());
            }
        }
    }
}

/// One commit in the making, which can hold any number of calls.
pub(crate) struct Transaction<'a> {
    connection: &'a Connection,
    replica: &'a mut Replica,
    last: i64,
}

impl Transaction<'_> {
    /// All that is known, from this transaction's events too.
    pub(crate) fn known(&mut self) -> Result<&mut Knowledge> {
        if self.replica.last < self.last {
            self.replica.replay(self.connection)?;
        }
        Ok(&mut self.replica.known)
    }

    /// The id of the last event.
    pub(crate) fn last_id(&self) -> i64 {
        self.last
    }

    pub(crate) fn append(&mut self, what: &What, issue: Option<&Issue>) -> Result<()> {
        self.append_at(clock(), what, issue)
    }

    /// Appends an event that happened at `time`, in milliseconds since 1970.
    pub(crate) fn append_at(
        &mut self,
        time: i64,
        what: &What,
        issue: Option<&Issue>,
    ) -> Result<()> {
        check_interrupt()?;
        self.last = tables::append(self.connection, time, what, issue)?;
        Ok(())
    }

    /// Retracts or reinstates the selected votes, and returns how many that changed.
    pub(crate) fn revise(&mut self, revision: Revision, selection: Selection) -> Result<f64> {
        let Some(votes) = retractions::revise(self.connection, revision, &selection)? else {
            return Ok(0.0);
        };
        self.append(&What::Revise(revision, selection), None).map(|()| votes)
    }

    pub(crate) fn find_ask(&self, ticket: &str) -> Result<Option<Asked>> {
        tables::find_ask(self.connection, ticket)
    }

    pub(crate) fn has_log(&self, digest: &[u8; 32]) -> Result<bool> {
        tables::has_log(self.connection, digest)
    }

    /// Notes that the events just appended were the log with this digest.
    pub(crate) fn note_log(&self, digest: &[u8; 32]) -> Result<()> {
        tables::note_log(self.connection, digest, self.last)
    }
}

impl Journal {
    /// The arena at `path` or in memory. If there is none yet, `new` says how to start it.
    pub(crate) fn open(
        path: Option<&Path>,
        timeout: Duration,
        new: impl Fn() -> Result<NewArena>,
    ) -> Result<Self> {
        let mut checked = None;
        let mut database = match path {
            None => Database::in_memory()?,
            Some(path) => {
                let found = look(path)?;
                ensure!(found != Found::Other, "it is not an arena, and is left as it is");
                if found == Found::Nothing {
                    // A refusal must leave no file behind.
                    repair::check_vacant(path)?;
                    checked = Some(new()?);
                }
                Database::at(path)?
            }
        };
        let patience = &mut Patience::new(timeout);
        let definition = match database.with(Access::Read, patience, tables::definition)? {
            Some(definition) => definition,
            None => {
                let new = checked.map_or_else(new, Ok)?;
                database.with(Access::Write, patience, |connection| create(connection, new))?
            }
        };
        let journal = Self::new(database, definition, timeout);
        journal.session(patience)?.catch_up(patience)?;
        Ok(journal)
    }

    /// The arena at `path`, for reading its log without writing anything.
    pub(crate) fn read_only(path: &Path, timeout: Duration) -> Result<Self> {
        let mut database = Database::read_only(path)?;
        let definition = database
            .with(Access::Read, &mut Patience::new(timeout), tables::definition)?
            .ok_or_else(|| Error::invalid("the making of this arena was never finished"))?;
        Ok(Self::new(database, definition, timeout))
    }

    fn new(database: Database, definition: Definition, timeout: Duration) -> Self {
        let events = Events { database, seen: Mark::default() };
        let replica = Replica::new(definition.states.clone());
        Self { definition, timeout, session: Mutex::new(Session { events, replica }) }
    }

    fn try_session(&self) -> Option<MutexGuard<'_, Session>> {
        match self.session.try_lock() {
            Ok(session) => Some(session),
            Err(TryLockError::WouldBlock) => None,
            Err(TryLockError::Poisoned(session)) => {
                // A panic may have left an event half taken in.
                let mut session = session.into_inner();
                session.replica.reset();
                self.session.clear_poison();
                Some(session)
            }
        }
    }

    fn session(&self, patience: &mut Patience) -> Result<MutexGuard<'_, Session>> {
        patience.until(|| Ok(self.try_session()))
    }

    /// Does `work` with all that is known.
    pub(crate) fn read<T>(&self, work: impl FnOnce(&mut Knowledge) -> Result<T>) -> Result<T> {
        let patience = &mut Patience::new(self.timeout);
        let mut session = self.session(patience)?;
        session.catch_up(patience)?;
        work(&mut session.replica.known)
    }

    /// Lets `work` append events, alone among all processes. Either all its events are on the disk
    /// when this returns, or none is.
    pub(crate) fn write<T>(&self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        let patience = &mut Patience::new(self.timeout);
        let session = &mut *self.session(patience)?;
        let mut work = Some(work);
        loop {
            let replica = &mut session.replica;
            let done = session.events.with(Access::Write, patience, |connection, seen| {
                replica.check_revision(connection)?;
                let work = work.take_if(|_| seen.id - replica.last <= NEAR);
                work.map(|work| commit(connection, replica, seen, work)).transpose()
            })?;
            match done {
                Some(result) => return Ok(result),
                None => session.catch_up(patience)?,
            }
        }
    }

    /// Does `work` with the tables, which nobody writes to meanwhile, and their last event.
    fn query<T>(&self, work: impl FnOnce(&Connection, &mut Mark) -> Result<T>) -> Result<T> {
        check_interrupt()?;
        let patience = &mut Patience::new(self.timeout);
        self.session(patience)?.events.with(Access::Read, patience, work)
    }

    pub(crate) fn last_event(&self) -> Result<Mark> {
        self.query(|_, last| Ok(last.clone()))
    }

    pub(crate) fn has_event(&self, event: &Mark) -> Result<bool> {
        self.query(|connection, _| event.is_in(connection))
    }

    pub(crate) fn has_log(&self, digest: &[u8; 32]) -> Result<bool> {
        self.query(|connection, _| tables::has_log(connection, digest))
    }

    pub(crate) fn extras(&self) -> Result<Extras> {
        self.query(|connection, _| tables::extras(connection))
    }

    /// Up to `most` events after the one with the id `after`.
    pub(crate) fn events(&self, after: i64, most: i64) -> Result<Vec<Event>> {
        self.query(|connection, _| tables::events(connection, after, most))
    }

    /// The next rows of the log after the event `after`, as they were at the event `until`.
    pub(crate) fn logged(&self, after: i64, until: i64) -> Result<Vec<Logged>> {
        self.query(|connection, _| tables::logged(connection, after, until, BATCH))
    }

    /// Fills the empty file at `path` with a copy of the arena.
    pub(crate) fn copy_into(&self, path: &Path) -> Result<()> {
        self.query(|connection, _| copy_into(connection, path))
    }

    /// Whether `path` leads to this arena's own file.
    pub(crate) fn is_at(&self, path: &Path) -> Result<bool> {
        Ok(self.session(&mut Patience::new(self.timeout))?.events.database.is_at(path))
    }

    /// Closes the file until the next call, unless one is under way.
    pub(crate) fn disconnect(&self) {
        if let Some(mut session) = self.try_session() {
            session.events.database.disconnect();
        }
    }
}

/// Makes the tables, unless another process has just done so, and gives the definition that stands.
fn create(connection: &Connection, new: NewArena) -> Result<Definition> {
    tables::atomically(connection, || {
        if let Some(definition) = tables::definition(connection)? {
            return Ok(definition);
        }
        tables::create(connection, &new.definition)?;
        for arm in new.arms {
            tables::append(connection, clock(), &What::Add(arm), None)?;
        }
        Ok(new.definition)
    })
}

/// Commits what `work` appends after the event `seen`, which then becomes the last of those.
fn commit<T>(
    connection: &Connection,
    replica: &mut Replica,
    seen: &mut Mark,
    work: impl FnOnce(&mut Transaction) -> Result<T>,
) -> Result<T> {
    replica.replay(connection)?;
    replica.save_if_due(connection);
    let committed = tables::atomically(connection, || {
        let mut transaction = Transaction { connection, replica, last: seen.id };
        let result = work(&mut transaction)?;
        Ok((result, Mark::at(connection, transaction.last)?))
    });
    if committed.is_err() && replica.last > seen.id {
        replica.reset();
    }
    let (result, last) = committed?;
    *seen = last;
    Ok(result)
}
