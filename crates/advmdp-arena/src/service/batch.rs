//! Calls in bulk, for a server: many in one commit, and the events a page at a time.

use std::time::SystemTime;

use mdp_core::{Error, ErrorKind, Result};
use preference::Vote;

use super::arena::{Arena, Ask, outcome, vote_in};
use super::options::Context;
use crate::engine::event::{Event, Meeting, Moment, What};
use crate::store::journal::Transaction;

/// Asks and votes that share one commit. [`Arena::batch`] gives one.
pub struct Batch<'a, 'b> {
    arena: &'a Arena,
    transaction: &'a mut Transaction<'b>,
    /// The error that has spoilt the commit.
    failure: Option<Error>,
}

/// When a vote was counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    /// By this call.
    Now,
    /// By an earlier call with the same ticket and the same vote. This one changed nothing.
    Already,
}

impl Batch<'_, '_> {
    /// [`Arena::ask`], as part of the batch.
    pub fn ask(&mut self, context: &Context) -> Result<Ask> {
        self.call(|arena, transaction| arena.ask_in(transaction, context))
    }

    /// [`Arena::vote_by`], as part of the batch. The same vote again is no error, so a client can retry.
    pub fn vote_by(
        &mut self,
        voter: Option<&str>,
        ticket: &str,
        vote: Vote<'_>,
    ) -> Result<Counted> {
        self.call(|_, transaction| match vote_in(transaction, voter, ticket, vote) {
            Err(error) if error.kind() == ErrorKind::AlreadyVoted => {
                let asked = transaction.find_ask(&ticket.to_ascii_lowercase())?;
                let is_repeat = asked.is_some_and(|asked| {
                    outcome(vote, &asked.meeting.arms).is_ok_and(|again| again == asked.outcome)
                });
                if is_repeat { Ok(Counted::Already) } else { Err(error) }
            }
            other => other.map(|()| Counted::Now),
        })
    }

    /// A call that is refused has appended nothing, so the others stand. After a failure of the file,
    /// SQLite may have ended the transaction, and would commit any later call by itself.
    fn call<T>(&mut self, work: impl FnOnce(&Arena, &mut Transaction) -> Result<T>) -> Result<T> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        work(self.arena, self.transaction).inspect_err(|error| {
            use ErrorKind::{Checkpoint, Interrupted, Io};
            if matches!(error.kind(), Io | Checkpoint | Interrupted) {
                self.failure = Some(error.clone());
            }
        })
    }
}

/// One event of an arena, as [`Arena::activity`] lists them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Activity {
    /// Its place among the events, from 1.
    pub id: u64,
    /// When it happened.
    pub time: SystemTime,
    /// What it was.
    pub deed: Deed,
}

/// What an event was.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Deed {
    /// An ask.
    Ask(Pairing),
    /// The vote for an ask.
    Answer(Pairing),
    /// Anything else, such as a new arm.
    Other,
}

/// The pair of an ask.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pairing {
    /// When it was asked for.
    pub time: SystemTime,
    /// The state of the ask.
    pub state: String,
    /// The arm on the left.
    pub left: String,
    /// The arm on the right.
    pub right: String,
}

fn activity(Event { at, what }: Event) -> Activity {
    let shown = |Meeting { state, arms: [left, right] }, asked: Moment| Pairing {
        time: asked.system_time(),
        state,
        left,
        right,
    };
    let deed = match what {
        What::Ask(meeting) => Deed::Ask(shown(meeting, at)),
        What::Vote(ballot, asked) => Deed::Answer(shown(ballot.meeting, asked)),
        _ => Deed::Other,
    };
    Activity { id: at.id.unsigned_abs(), time: at.system_time(), deed }
}

impl Arena {
    /// The most events that [`activity`](Self::activity) gives at once.
    pub const ACTIVITY_AT_ONCE: usize = 4096;

    /// Lets `work` make any number of asks and votes, and commits them together, which takes about as
    /// long as committing one. **Their results hold only once this has returned `Ok`.**
    ///
    /// A call that is refused, as for an unknown ticket, doesn't affect the others. If the file fails,
    /// none of them counts. `work` must not call the arena itself, which waits for the batch.
    pub fn batch<T>(&self, work: impl FnOnce(&mut Batch) -> T) -> Result<T> {
        self.journal.write(|transaction| {
            let mut batch = Batch { arena: self, transaction, failure: None };
            let results = work(&mut batch);
            batch.failure.map_or(Ok(results), Err)
        })
    }

    /// The events after the one with the id `after`, from all processes, oldest first. With 0, they
    /// start at the first. Ids rise by 1, but votes that are now retracted are left out.
    pub fn activity(&self, after: u64) -> Result<Vec<Activity>> {
        let after = after.try_into().unwrap_or(i64::MAX);
        let events = self.journal.events(after, Self::ACTIVITY_AT_ONCE as i64)?;
        Ok(events.into_iter().map(activity).collect())
    }
}
